"""Choosing the command, and turning whatever stops it into a message and an exit status."""

import argparse
import contextlib
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

import symreg
from symreg.cli.console import Exit, warn
from symreg.errors import InputError, SoundnessError
from symreg.script.catalogue import did_you_mean

# Each is a module here, with a docstring, EXAMPLES, add_arguments(parser) and run(options).
COMMANDS = ["list", "derive", "report", "verify", "check"]

EXAMPLES = r"""examples:
  symreg list
  symreg derive early_stopping
  symreg report ridge --format tex
  symreg verify '\nabla_x x^T A x = 2Ax'
  symreg check notes.tex

exit status:
  0  nothing failed
  1  something was refuted, or a cross-check failed
  2  the input could not be used
  3  something is unknown
"""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    # A stream that was closed before the start is None.
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    # The matrices are small: threads only add start-up time and make last digits vary.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # terms form no cycles, so most collections would find nothing
    try:
        status = _run(sys.argv[1:] if arguments is None else list(arguments))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        warn("symreg: interrupted")
        return Exit.INTERRUPTED
    except BrokenPipeError:
        return Exit.CLOSED_PIPE
    except InputError as error:
        warn(f"symreg: {error}")
        return Exit.BAD_INPUT
    except OSError as error:
        warn(": ".join(map(str, filter(None, ["symreg", error.filename, error.strerror or error]))))
        return Exit.BAD_INPUT
    except SoundnessError as error:
        warn(f"symreg: this is a bug, and no verdict is given. {error}")
        return Exit.BUG
    finally:
        _drop_unwritable_output()


def _run(arguments: list[str]) -> int:
    parser = _parser()
    if arguments and arguments[0][:1] != "-" and arguments[0] not in COMMANDS:
        hint = did_you_mean(arguments[0], COMMANDS) or f"; the commands: {', '.join(COMMANDS)}"
        raise InputError(f"no command is called {arguments[0]!r}{hint}")
    try:
        options = parser.parse_args(_guard_minus_signs(arguments) or ["--help"])
    except SystemExit as stop:
        return Exit.BAD_INPUT if stop.code else Exit.OK
    return options.run(options)


def _parser() -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        "symreg", description=symreg.__doc__, epilog=EXAMPLES, formatter_class=layout
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        module = import_module(f"symreg.cli.{name}")
        command = commands.add_parser(
            name,
            help=(module.__doc__ or "").partition("\n")[0],
            description=module.__doc__,
            epilog=module.EXAMPLES,
            formatter_class=layout,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


class _Version(argparse.Action):
    """argparse's own action would need the version, which is slow to find, on every run."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("symreg", version("symreg-derive"))
        parser.exit()


def _guard_minus_signs(arguments: list[str]) -> list[str]:
    """Put a space before a formula such as -x=-x, which argparse would take for an option."""
    formula = re.compile(r"-(?![a-z]?$|-$|-[a-z][a-z-]+(=|$))")
    return [
        " " + word
        if formula.match(word) and (arguments[0] == "verify" or before == "--assume")
        else word
        for before, word in zip(["", *arguments], arguments)
    ]


def _drop_unwritable_output() -> None:
    """Python would try to write it once more on leaving, and print the error."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            with contextlib.suppress(OSError):
                stream.close()

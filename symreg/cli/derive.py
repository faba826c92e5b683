"""Run derivations: prove each step, and cross-check the results numerically."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from symreg.cli.console import Exit, progress, say, say_json, width
from symreg.cli.options import add_json, add_numbers
from symreg.errors import InputError

if TYPE_CHECKING:
    from symreg.script.record import Record

EXAMPLES = """examples:
  symreg derive early_stopping
  symreg derive bagging --set k=20 --set c=0.1
  symreg derive my.py --seed 7
  symreg derive --all --json
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME | FILE.py", help="a name from `symreg list`, or a script"
    )
    parser.add_argument("--all", action="store_true", help="every built-in derivation")
    add_numbers(parser)
    add_json(parser)


def run(options: Namespace) -> int:
    from symreg.render import data, terminal
    from symreg.script.catalogue import catalogue
    from symreg.script.load import derive_each

    if options.all == bool(options.names):
        raise InputError("give either names from `symreg list` and scripts, or --all")
    names = options.names or [header.name for header in catalogue()]
    records: list[Record] = []
    running = derive_each(names, dict(options.settings), options.seed)
    for record in progress(running, len(names), "derivations"):
        if not options.json:
            say("\n" * bool(records) + terminal.of_record(record, width()))
        records.append(record)
    if options.json:
        say_json([data.of_record(record) for record in records])
    elif len(records) > 1:
        say("\n" + terminal.overview(records))
    return exit_status(records)


def exit_status(records: Sequence[Record]) -> Exit:
    if any(record.failed for record in records):
        return Exit.FAILED
    return Exit.OK if all(record.ok for record in records) else Exit.UNDECIDED

"""Write derivations and lectures as HTML, LaTeX, slides, PDF or Markdown.

With no name, every built-in lecture is written, with an index.html.
A file that symreg did not write, or that was edited since, is never overwritten.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from symreg.cli.console import progress, say, warn
from symreg.cli.derive import exit_status
from symreg.cli.options import add_numbers
from symreg.render.formats import FORMATS

EXAMPLES = """examples:
  symreg report
  symreg report early_stopping --format pdf
  symreg report learning_from_data --format beamer --out slides
  symreg report course.toml --format md --templates my-templates
"""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME | LECTURE | FILE",
        help="a derivation or lecture from `symreg list`, a script (.py) or an outline (.toml)",
    )
    parser.add_argument("--format", choices=FORMATS, default="html", help="(default: html)")
    parser.add_argument(
        "--out", type=Path, default="reports", metavar="DIR", help="(default: reports)"
    )
    parser.add_argument(
        "--templates", type=Path, metavar="DIR", help="Jinja templates that replace symreg's own"
    )
    add_numbers(parser)


def run(options: Namespace) -> int:
    from symreg.render.report import report
    from symreg.render.terminal import problems

    written = report(
        *options.names,
        format=options.format,
        out=options.out,
        settings=dict(options.settings),
        seed=options.seed,
        templates=options.templates,
        progress=progress,
    )
    for path in written.paths:
        say(str(path))
    for record in written.records:
        for problem in problems(record):
            warn(problem)
    return exit_status(written.records)

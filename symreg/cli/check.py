"""Find the wrong step in LaTeX, Markdown and notebooks.

Lists the links (a relation sign with its two sides) that are refuted or hold only under a
condition, and counts the others. Nothing in a document is run or changed.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from symreg.cli.console import Exit, progress, say, say_json, warn
from symreg.cli.options import add_assume, add_json

EXAMPLES = """examples:
  symreg check notes.tex
  symreg check slides/ --assume 'Q orthogonal'
  symreg check notes.md --show unchecked
  symreg check notes.ipynb --html findings.html
"""

STATUSES = ("proved", "tested", "given", "unchecked")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file or a folder")
    add_assume(parser)
    parser.add_argument(
        "--strict", action="store_true", help="exit with 3 if a link is conditional or unchecked"
    )
    parser.add_argument(
        "--show",
        action="append",
        default=[],
        choices=(*STATUSES, "all"),
        help="also list the links that have this status; may be repeated",
    )
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="also write the findings as a page"
    )
    add_json(parser)


def run(options: Namespace) -> int:
    from symreg.documents import check
    from symreg.render import findings

    report = check(options.paths, assume=options.assume, parallel=True, progress=progress)
    for message in (*report.warnings, *report.errors):
        warn(message)
    if options.json:
        say_json(report.json())
    else:
        shown = STATUSES if "all" in options.show else options.show
        say(findings.as_text(report, [*shown, *(["unchecked"] if options.strict else [])]))
    if options.html:
        from symreg.render.files import save

        save({options.html: findings.as_page(report)})
    if report.having("refuted"):
        return Exit.FAILED
    if report.errors:
        return Exit.BAD_INPUT
    return (
        Exit.UNDECIDED if options.strict and report.having("conditional", "unchecked") else Exit.OK
    )

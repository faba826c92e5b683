"""List the built-in derivations, lecture by lecture."""

from argparse import ArgumentParser, Namespace
from itertools import groupby

from symreg.cli.console import Exit, say, say_json
from symreg.cli.options import add_json

EXAMPLES = """examples:
  symreg list
  symreg list --json
"""


def add_arguments(parser: ArgumentParser) -> None:
    add_json(parser)


def run(options: Namespace) -> int:
    from symreg.render.terminal import paint
    from symreg.script.catalogue import catalogue
    from symreg.show import plain_prose

    headers = catalogue()
    if options.json:
        say_json([{"name": h.name, "title": h.title, "lecture": h.lecture} for h in headers])
        return Exit.OK
    column = max((len(header.name) for header in headers), default=0)
    for lecture, parts in groupby(headers, lambda header: header.lecture):
        say(paint(lecture, "bold"))
        for part in parts:
            say(f"  {part.name:{column}}  {plain_prose(part.title)}")
    return Exit.OK

"""Prove or refute one claim, typed as LaTeX.

Shapes that are not declared are inferred, and the output shows how the claim was read.
"""

from argparse import ArgumentParser, Namespace

from symreg.cli.console import Exit, say, say_json, width
from symreg.cli.options import add_assume, add_json, formula

EXAMPLES = r"""examples:
  symreg verify '\nabla_x x^T A x = 2Ax'
  symreg verify '\nabla_x x^T A x = 2Ax' --assume 'A symmetric'
  symreg verify '(AB)^T = B^T A^T' --assume 'A \in \mathbb{R}^{m \times n}' --json
  symreg verify '-\log(p) > 0' --assume '0 < p < 1'
"""

EXITS = {"refuted": Exit.FAILED, "unknown": Exit.UNDECIDED}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "claim", type=formula, metavar="CLAIM", help="an equation or inequality, in single quotes"
    )
    add_assume(parser)
    add_json(parser)


def run(options: Namespace) -> int:
    from symreg.render import data, terminal
    from symreg.verdict.verify import verify

    verdict = verify(options.claim, assume=options.assume)
    if options.json:
        say_json(data.of_verdict(verdict))
    else:
        say(terminal.of_verdict(verdict, width()))
    return EXITS.get(verdict.status, Exit.OK)

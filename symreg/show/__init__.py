"""Terms as a textbook prints them. The layout is LaTeX; Unicode text is made from that."""

from symreg.show import algebra, calculus  # noqa: F401  (they fill the table of layouts)
from symreg.show.piece import latex
from symreg.show.source import renamed
from symreg.show.statements import clauses, declarations
from symreg.show.unicode import plain, plain_prose
from symreg.terms import Term

__all__ = ["clauses", "declarations", "latex", "plain", "plain_prose", "renamed", "text"]


def text(term: Term) -> str:
    """One line of Unicode, such as (H + αI)⁻¹Hw*."""
    return plain(latex(term))

"""LaTeX formulas and assumptions, read into terms and claims.

The stages, in order:
- `tokens` drops decoration, by the tables in `spellings`;
- `display` cuts a display into sides, and `parser` and `marks` make each a shapeless tree;
- `scope` keeps the assumptions as such trees;
- `calls`, `grouping` and `binders` settle what is a function and how far each operator reaches;
- `usage` and `kinds` guess what was not declared;
- `symbols`, `algebra`, `functions`, `calculus` and `statements` build the terms;
- `reading` runs the last three stages again with other `choices` until the shapes fit.
"""

from symreg.read.choices import Doubt
from symreg.read.claims import claim_reader, facts_about
from symreg.read.display import Chain, Sign, parse, related, split
from symreg.read.formula import Formula, Head
from symreg.read.reading import Reader, Reading, read, readings
from symreg.read.scope import Scope
from symreg.read.syntax import FormulaError, Misfit

__all__ = [
    *("Chain", "Doubt", "Formula", "FormulaError", "Head", "Misfit", "Reader", "Reading"),
    *("Scope", "Sign", "claim_reader", "facts_about", "parse", "read", "readings", "related"),
    "split",
]

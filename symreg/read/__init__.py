"""LaTeX formulas and assumptions, read into terms and claims.

The stages, in order:
- `grammar` makes a shapeless tree of each side that `display` has cut out, by the tables in
  `vocabulary`; a `scope` keeps the assumptions as such trees, and their `declarations`;
- `structure` settles what is a function and how far each operator reaches;
- `inference` guesses what was not declared;
- `meaning` builds the terms;
- `reading` runs the last three again with other `choices` until the shapes fit.
"""

from symreg.read.choices import Doubt
from symreg.read.claims import claim_reader, facts_about
from symreg.read.display import Chain, Sign, parse, related, split
from symreg.read.formula import Formula, Head
from symreg.read.reading import Reader, Reading, read, readings
from symreg.read.scope import Scope
from symreg.read.syntax import FormulaError, Misfit

__all__ = [
    "Chain",
    "Doubt",
    "Formula",
    "FormulaError",
    "Head",
    "Misfit",
    "Reader",
    "Reading",
    "Scope",
    "Sign",
    "claim_reader",
    "facts_about",
    "parse",
    "read",
    "readings",
    "related",
    "split",
]

"""From a grouped tree to a term. Each module has the rules for some kinds of node."""

from symreg.read.meaning import (
    algebra,
    assumptions,
    brackets,
    calculus,
    derivatives,
    functions,
    indexed,
    operators,
    powers,
    statements,
    symbols,
)
from symreg.read.meaning.context import Rule

_EXPRESSIONS = algebra, brackets, calculus, derivatives, functions, indexed, operators, powers
RULES: dict[str, Rule] = {}
for _module in (symbols, *_EXPRESSIONS, statements, assumptions):
    RULES |= _module.RULES

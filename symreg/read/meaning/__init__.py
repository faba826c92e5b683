"""From a grouped tree to a term. Each module has the rules for some kinds of node."""

from symreg.read.meaning import (
    algebra,
    assumptions,
    brackets,
    calculus,
    functions,
    indexed,
    operators,
    powers,
    statements,
    symbols,
)
from symreg.read.meaning.context import Rule

RULES: dict[str, Rule] = {
    **algebra.RULES,
    **assumptions.RULES,
    **brackets.RULES,
    **calculus.RULES,
    **functions.RULES,
    **indexed.RULES,
    **operators.RULES,
    **powers.RULES,
    **statements.RULES,
    **symbols.RULES,
}

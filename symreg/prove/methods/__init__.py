"""The general methods, in the order they are tried. None recognises a particular claim.

A method is a generator: for a world and a goal it yields plans, each a list of
(world, statement) pairs that together imply the goal. An empty plan is a finished proof.
`search` tries the plans.
"""

from collections.abc import Callable, Iterator

from symreg.prove.methods import (
    algebra,
    calculus,
    cases,
    extrema,
    induction,
    instances,
    positivity,
    termwise,
)
from symreg.prove.methods.plan import Plan
from symreg.prove.normal.world import World
from symreg.terms import Term

Method = Callable[[World, Term], Iterator[Plan]]

# Name, method, and how often it may be used on one path from the claim to a leaf.
METHODS: list[tuple[str, Method, int]] = [
    ("series", calculus.asymptotic, 2),
    ("instances of the assumptions", instances.of_facts, 3),
    ("replacing equals by equals", instances.by_replacing, 2),
    ("conditions for a minimum", extrema.attained, 5),
    ("completion", algebra.by_completion, 99),
    ("entries", algebra.by_entries, 99),
    ("real arithmetic", algebra.by_arithmetic, 99),
    ("clearing inverses", algebra.without_inverses, 2),
    ("sums of squares", positivity.as_squares, 2),
    ("a quadratic form", positivity.as_quadratic_form, 1),
    ("comparing parts", termwise.by_parts, 3),
    ("term by term", termwise.under_one_sum, 2),
    ("entries of the assumptions", instances.entry_by_entry, 1),
    ("cases", cases.by_cases, 6),
    ("the spectral theorem", positivity.in_eigenbasis, 1),
    ("a change of variables", positivity.by_new_variable, 2),
    ("induction", induction.on_a_count, 2),
    ("monotonicity", calculus.by_monotonicity, 3),
]

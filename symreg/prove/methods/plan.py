"""What a method hands to the search."""

from enum import Flag, auto
from functools import lru_cache

from symreg.prove.normal import randomness
from symreg.prove.normal.statements import gap_of
from symreg.prove.normal.world import World
from symreg.terms import ONE, Op, Term, build
from symreg.terms.chance import MOMENTS
from symreg.terms.conditions import conditions
from symreg.terms.term import EXTREMA, SCOPE

Plan = list[tuple[World, Term]]


class Kind(Flag):
    """What a goal says, once it has been taken apart. Each method takes some kinds."""

    EXTREMUM = auto()  # whatever has one left in it
    EQUATION = auto()  # this and the next two are between scalars
    INEQUALITY = auto()
    UNEQUAL = auto()
    MATRIX_EQUATION = auto()
    PROPERTY = auto()
    OTHER = auto()

    COMPARISON = EQUATION | INEQUALITY
    RELATION = COMPARISON | UNEQUAL | MATRIX_EQUATION
    PLAIN = RELATION | PROPERTY | OTHER
    ANY = PLAIN | EXTREMUM


def kind_of(goal: Term) -> Kind:
    if outermost_extremum(goal):
        return Kind.EXTREMUM
    if goal.op is not Op.RELATION:
        return Kind.PROPERTY if goal.op is Op.IS else Kind.OTHER
    if goal.data == "=":
        return Kind.EQUATION if goal.args[0].is_scalar else Kind.MATRIX_EQUATION
    return Kind.UNEQUAL if goal.data == "!=" else Kind.INEQUALITY


def normal_gap(world: World, relation: Term) -> tuple[Term, str]:
    gap, sign = gap_of(relation)
    return world.canonical(gap), sign


@lru_cache(maxsize=1024)
def outermost_extremum(term: Term) -> Term | None:
    """An extremum that no binder, choice or mean stands over."""
    if term.op in EXTREMA:
        return term
    if term.op in (*SCOPE, Op.CASES, *MOMENTS):
        return None
    return next(filter(None, map(outermost_extremum, term.args)), None)


def is_fixed(world: World, term: Term) -> bool:
    """Whether a method may split on the term, or tie a new symbol to it.

    A random quantity takes many values inside one expectation, and so does a term of a sum.
    """
    return not randomness.is_random(world, term) and not world.indices_in(term)


def against_zero(gap: Term, sign: str) -> Term:
    return build.relation(gap, sign, build.ZERO)


def any_index(world: World, first: Term, last: Term) -> tuple[Term, Term]:
    """A new symbol, and the fact that it lies in a range."""
    index = world.attempt.fresh()
    return index, build.in_range(index, first, last)


def any_entry(world: World, matrix: Term) -> tuple[Term, list[Term]]:
    """The entry at new indices, and the facts that they are in range."""
    i, j = (ONE if side is ONE else world.attempt.fresh() for side in matrix.shape)
    ranges = [build.in_range(k, ONE, side) for k, side in zip((i, j), matrix.shape) if k is not ONE]
    return build.entry(matrix, i, j) if ranges else matrix, ranges


def of_one_term(world: World, term_of_sum: Term, inside: Term) -> tuple[World, Term]:
    """A statement about one term of a sum, which is defined only if each of its terms is."""
    return world.branch(inside, *conditions(term_of_sum)), term_of_sum

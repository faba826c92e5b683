"""Limits of sequences from a few of their terms. These are estimates, with generous errors."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from gmpy2 import mpfr, mpq

from symreg.sample.evaluate.scope import Scope
from symreg.sample.numbers.ball import ZERO, Ball, Number, rounded, working_bits
from symreg.sample.numbers.formal import Polynomial, Series
from symreg.sample.trouble import NotPolynomial, Unsure

SAFETY = 32  # the error that is reported, over the last change that was seen
LENGTHS = (4, 8, 16, 32, 64, 128, 256)
FAR_LENGTHS = (256, 1001)  # looked at before a point convicts

Vector = list[Number]


def bulk(numbers: Sequence[Number]) -> Number:
    """The largest size among the numbers and their coefficients. Rounding noise counts as 0."""
    largest = rounded(0)
    for x in numbers:
        if type(x) is Polynomial:
            raise NotPolynomial("an estimate of an indeterminate")
        if type(x) is Ball:
            x = 0 if x.straddles_zero() else x.middle
        largest = max(largest, bulk(x.terms) if type(x) is Series else abs(rounded(x)))
    return largest


def underflows(values: Sequence[Vector]) -> bool:
    """Whether they are all too small to tell from 0, and yet not all exactly 0."""
    return not any(map(bulk, values)) and any(type(x) is Ball for row in values for x in row)


def change(a: Vector, b: Vector) -> Vector:
    return [y - x for x, y in zip(a, b)]


def blurred(values: Vector, *errors: Vector) -> Vector:
    for error in errors:
        values = [x + e * Ball(0, SAFETY) for x, e in zip(values, error)]
    return values


def tolerance() -> Number:
    """The relative change at which an estimate may stop. More working bits ask for more."""
    return mpfr(2) ** -min(working_bits() // 6, 70)


def shrinking(values: Sequence[Vector], ratio: int) -> bool:
    """Whether each step between the values is this many times smaller than the one before."""
    steps = [bulk(change(a, b)) for a, b in pairwise(values)]
    return all(after * ratio <= before for before, after in pairwise(steps))


def afar(measure: Callable[[Any], Vector], places: Sequence[Number]) -> list[Vector]:
    """The measurements that can be had at places much further out."""
    found = []
    for place in places:
        with suppress(ArithmeticError):
            found.append(measure(place))
    return found


def kept_to(limit: Vector, last: Vector, later: list[Vector]) -> Vector:
    if any(bulk(change(limit, values)) > bulk(change(limit, last)) for values in later):
        raise Unsure("values leave what seemed to be their limit")
    return limit


def sequence_limit(scope: Scope, term: Callable[[int], Vector]) -> Vector:
    """For a sequence that is costly far out, and converges geometrically or in powers of 1/n."""
    scope.resort_to_estimates()
    return kept_to(*_extrapolated(term), afar(term, FAR_LENGTHS * scope.point.recipe.fine))


def _extrapolated(term: Callable[[int], Vector]) -> tuple[Vector, Vector]:
    """The limit, and the last term that went into it."""
    values: list[Vector] = []
    for n in LENGTHS:
        values.append(term(n))
        if n < 64 or not shrinking(values[-3:], 50):
            continue
        last = change(*values[-2:])
        if n == LENGTHS[-1] or 0 < bulk(last) <= tolerance() * bulk(values[-1]):
            return blurred(values[-1], last, change(values[-1], term(n + 1))), values[-1]
    # Even lengths alone would take 1, -1, 1, ... for constant.
    early, late = (bulk(change(term(n), term(n + 1))) for n in (LENGTHS[2], LENGTHS[-1]))
    if late * 3 > early:
        raise Unsure("a sequence does not seem to converge")
    last = values[-1]
    for stage in range(1, len(values)):
        before, factor = values, mpq(1, 2**stage - 1)
        values = [[y + (y - x) * factor for x, y in zip(a, b)] for a, b in pairwise(values)]
    spread = change(*before)
    if bulk(spread) > 1e-7 * max(bulk(before[-1]), early, ZERO):
        raise Unsure("a sequence converges too slowly to tell its limit")
    return blurred(values[0], spread), last

"""Sums of a polynomial times rⁱ: geometric, exponential and binomial, by forward differences."""

from __future__ import annotations

from math import comb, factorial
from typing import TYPE_CHECKING

from symreg.prove.normal import scalars
from symreg.prove.poly import Monomial
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import INFINITY, add, div, function, mul, neg, number, power, sub

if TYPE_CHECKING:
    from symreg.prove.normal.world import World

MAX_DEGREE, MAX_LEFT_OUT = 12, 4


def closed(world: World, index: Term, body: Term) -> Term | None:
    first, last = world.ranges[index]
    with_factorials = any(
        scalars.is_call(atom, "gamma") and index in atom.free for atom in world.scalar(body).atoms
    )
    weight = ONE
    if with_factorials:
        if build.value_of(first) not in range(MAX_LEFT_OUT):
            return None
        counts = [index] if last is INFINITY else [index, sub(last, index)]
        weight = mul(*(function("factorial", count) for count in counts))
    parts = []
    for powers, coefficient in world.scalar(mul(body, weight)).split(index).items():
        found = _degree_and_ratio(world, index, powers)
        summer = _with_factorials if with_factorials else _geometric
        value = summer(world, *found, first, last) if found else None
        if value is None:
            return None
        parts.append(mul(coefficient.term, value))
    return add(*parts)


def _degree_and_ratio(world: World, index: Term, powers: Monomial) -> tuple[int, Term] | None:
    """k and a nonzero r with powers = iᵏ rⁱ."""
    degree, ratios = 0, []
    for atom, k in powers:
        if atom is index and k in range(MAX_DEGREE + 1):
            degree = int(k)
            continue
        base = (
            build.E
            if scalars.is_call(atom, "exp")
            else atom.args[0]
            if atom.op is Op.POW
            else index
        )
        if index in base.free or not world.is_(world.scalar(base), "!="):
            return None
        line = world.scalar(atom.args[-1]).linear_in(index)
        if line is None or line[1]:
            return None
        ratios.append(power(base, (line[0] * k).term))
    return degree, mul(*ratios)


def _difference(degree: int, order: int, at: Term) -> Term:
    """The forward difference of iᵏ of this order."""
    terms = (
        mul(number((-1) ** (order - j) * comb(order, j)), power(add(at, number(j)), degree))
        for j in range(order + 1)
    )
    return add(*terms)


def _geometric(world: World, degree: int, r: Term, first: Term, last: Term) -> Term | None:
    orders, ratio = range(degree + 1), world.scalar(r)

    def antidifference(at: Term) -> Term:
        terms = (
            div(mul(power(neg(r), j), _difference(degree, j, at)), power(sub(r, ONE), j + 1))
            for j in orders
        )
        return mul(add(*terms), power(r, at))

    if last is INFINITY:
        converges = world.is_(ratio - 1, "<") and world.is_(ratio + 1, ">")
        converges = converges or world.variant(careful=True).is_(ratio * ratio - 1, "<")
        return _by("the geometric series", world, neg(antidifference(first))) if converges else None
    if scalars.is_zero(world, ratio - 1):
        count = add(sub(last, first), ONE)
        choices = [function("binomial", count, number(j + 1)) for j in orders]
        return add(*(mul(_difference(degree, j, first), choices[j]) for j in orders))
    if not world.is_(ratio - 1, "!="):
        world.ask(ratio - 1, "=", "!=")
        return None
    total = sub(antidifference(add(last, ONE)), antidifference(first))
    return _by("the geometric sum", world, total)


def _with_factorials(world: World, degree: int, r: Term, first: Term, last: Term) -> Term | None:
    """Σ iᵏrⁱ/i! up to infinity, or Σ iᵏrⁱ/(i!(n − i)!) up to n."""
    n, skipped = last, range(int(first.data))

    def share(j: int) -> Term:
        """The sum with the binomial coefficient (i choose j) in place of iᵏ."""
        if n is INFINITY:
            return div(mul(power(r, j), function("exp", r)), number(factorial(j)))
        rest = mul(function("binomial", n, number(j)), power(add(ONE, r), sub(n, number(j))))
        return div(mul(power(r, j), rest), function("factorial", n))

    def early(i: int) -> Term:
        later = [] if n is INFINITY else [function("factorial", sub(n, number(i)))]
        return div(mul(number(i**degree), power(r, i)), mul(number(factorial(i)), *later))

    shares = [mul(_difference(degree, j, build.ZERO), share(j)) for j in range(degree + 1)]
    total = add(*shares, *(neg(early(i)) for i in skipped))
    if n is not INFINITY and not world.holds(build.relation(n, ">=", first)):
        return None
    if not world.defines(total):
        world.ask(world.scalar(r) + 1, "=", "!=")
        return None
    return _by("the exponential series" if n is INFINITY else "the binomial theorem", world, total)


def _by(theorem: str, world: World, value: Term) -> Term:
    world.uses(theorem)
    return value

"""Sums of a polynomial times rⁱ: geometric, exponential and binomial, by forward differences."""

from __future__ import annotations

from math import comb, factorial
from typing import TYPE_CHECKING

from symreg.prove.normal import scalars
from symreg.prove.poly import Monomial, Poly
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import INFINITY, add, div, function, mul, neg, number, power, sub

if TYPE_CHECKING:
    from symreg.prove.normal.world import World

MAX_DEGREE, MAX_LEFT_OUT = 12, 4


def closed(world: World, index: Term, body: Term) -> Term | None:
    first, last = world.ranges[index]
    if last is INFINITY and (value := _with_reciprocals(world, index, body)) is not None:
        return value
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


def _with_reciprocals(world: World, index: Term, body: Term) -> Term | None:
    """The series Σ rⁱ/i, Σ 1/i² and Σ 1/i⁴ from 1, and the telescoping Σ 1/((i + a)(i + b))."""
    first = world.ranges[index][0]
    if not any(
        k < 0 and (a is index or scalars.is_base(a)) for m in world.scalar(body) for a, k in m
    ):
        return None
    c, powers = scalars.factored(world.variant(careful=True), world.scalar(body))
    offsets = {atom: world.scalar(atom) - Poly.atom(index) for atom, _ in powers}
    below = [(offsets[atom], k) for atom, k in powers if not offsets[atom].mentions(index)]
    rest = _degree_and_ratio(
        world, index, tuple(p for p in powers if offsets[p[0]].mentions(index))
    )
    if c != 1 or rest is None:
        return None
    r = rest[1]
    match below:
        case [(offset, -1)] if not offset and first is ONE and _within_one(world, world.scalar(r)):
            return _by("the logarithmic series", world, neg(function("log", sub(ONE, r))))
        case [(offset, -2 | -4 as k)] if not offset and first is r is ONE:
            value = div(power(build.PI, int(-k)), number(6 if k == -2 else 90))
            return _by("Euler's sums of reciprocal powers", world, value)
        case [(a, -1), (b, -1)] if r is ONE and abs((a - b).value or 0) in range(1, MAX_DEGREE):
            low, width = (a if (a - b).constant < 0 else b), int(abs((a - b).constant))
            return div(
                add(*(div(ONE, add(first, (low + j).term)) for j in range(width))), number(width)
            )
    return None


def _within_one(world: World, ratio: Poly) -> bool:
    plainly = world.is_(ratio - 1, "<") and world.is_(ratio + 1, ">")
    return plainly or world.variant(careful=True).is_(ratio * ratio - 1, "<")


def _degree_and_ratio(world: World, index: Term, powers: Monomial) -> tuple[int, Term] | None:
    """k and a nonzero r with powers = iᵏ rⁱ."""
    degree, ratios = 0, []
    for atom, k in powers:
        if atom is index and k in range(MAX_DEGREE + 1):
            degree = int(k)
            continue
        if atom.op is not Op.POW and not scalars.is_call(atom, "exp"):
            return None
        base = atom.args[0] if atom.op is Op.POW else build.E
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
        converges = _within_one(world, ratio)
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

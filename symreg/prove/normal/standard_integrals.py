"""The integrals of xˢ (1 − x)ᵗ exp(ax² + bx) that Gauss and Euler found."""

from __future__ import annotations

from fractions import Fraction
from math import comb
from typing import TYPE_CHECKING

from symreg.prove.normal.scalars import is_call
from symreg.prove.poly import Monomial, Poly
from symreg.terms import ONE, Term, build
from symreg.terms.build import (
    INFINITY,
    MINUS_INFINITY,
    ZERO,
    add,
    div,
    function,
    mul,
    number,
    power,
    sub,
)

if TYPE_CHECKING:
    from symreg.prove.normal.world import World

MAX_MOMENT = 40


def value(world: World, x: Term, powers: Monomial, low: Term, high: Term) -> Term | None:
    """The integral of a monomial in x, in a world where x lies between the bounds."""
    found = _exponents(world, x, powers, unit=(low, high) == (ZERO, ONE))
    if found is None:
        return None
    sign, s, t, a, b = found
    whole = s.value in range(MAX_MOMENT)
    if (low, high) == (MINUS_INFINITY, INFINITY) and whole and world.is_(a, "<"):
        return _gaussian(world, int(s.constant), a, b)
    if (low, high) == (MINUS_INFINITY, ZERO) and whole:
        mirrored = _from_zero(world, s, a, -b)
        return mirrored and mul(number((-1) ** int(s.constant)), mirrored)
    if (low, high) == (ZERO, INFINITY) and world.is_(s + 1, ">"):
        return _from_zero(world, s, a, b)
    if (
        (low, high) == (ZERO, ONE)
        and not (a or b)
        and world.is_(s + 1, ">")
        and world.is_(t + 1, ">")
    ):
        world.uses("Euler's beta integral")
        top, other, both = (function("gamma", p.term) for p in (s + 1, t + 1, s + t + 2))
        return div(mul(number(sign), top, other), both)
    return None


def _exponents(
    world: World, x: Term, powers: Monomial, unit: bool
) -> tuple[int, Poly, Poly, Poly, Poly] | None:
    """A sign, s, t, a and b. The factor 1 − x is only looked for on the `unit` interval."""
    rest = world.scalar(sub(ONE, x))
    sign, s, t, exponent = 1, Poly(), Poly(), Poly()
    for atom, k in powers:
        if is_call(atom, "exp"):
            exponent += world.scalar(atom.args[0]) * k
        elif atom is x:
            s += k
        elif unit and (world.scalar(atom) == rest or (world.scalar(atom) == -rest and k % 1 == 0)):
            t += k
            sign *= 1 if world.scalar(atom) == rest else (-1) ** int(k % 2)
        else:
            return None
    parts = exponent.split(x)
    s += parts.pop(((function("log", x), 1),), Poly())
    t += parts.pop(((function("log", rest.term), 1),), Poly()) if unit else Poly()
    a, b = parts.pop(((x, 2),), Poly()), parts.pop(((x, 1),), Poly())
    return None if parts else (sign, s, t, a, b)


def _gaussian(world: World, k: int, a: Poly, b: Poly) -> Term:
    world.uses("the Gaussian integral")
    variance = div(ONE, (a * -2).term)
    mean = mul(b.term, variance)
    height = function("exp", div(mul(b.term, mean), number(2)))
    width = function("sqrt", mul(number(2), build.PI, variance))
    return mul(height, width, normal_moment(k, mean, variance))


def normal_moment(k: int, mean: Term, variance: Term) -> Term:
    """E[Xᵏ] for a normal X."""
    terms, pairings = [], 1
    for j in range(0, k + 1, 2):
        terms.append(
            mul(number(comb(k, j) * pairings), power(mean, k - j), power(variance, j // 2))
        )
        pairings *= j + 1
    return add(*terms)


def _from_zero(world: World, s: Poly, a: Poly, b: Poly) -> Term | None:
    """∫₀^∞ xˢ exp(−c xᵖ) dx for p = 1 or 2."""
    rate, p = (-a, 2) if a else (-b, 1)
    if (a and b) or not world.is_(rate, ">"):
        return None
    world.uses("Euler's gamma integral")
    shape = ((s + 1) * Poly.number(Fraction(1, p))).term
    return div(function("gamma", shape), mul(number(p), power(rate.term, shape)))

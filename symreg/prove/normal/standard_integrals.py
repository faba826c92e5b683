"""The integrals of xˢ (1 − x)ᵗ exp(ax² + bx) that Gauss and Euler found."""

from symreg.prove.normal import laws, scalars
from symreg.prove.normal.world import World
from symreg.prove.poly import Monomial, Poly
from symreg.terms import ONE, Term
from symreg.terms.build import INFINITY, MINUS_INFINITY, PI, ZERO, function


def value(world: World, x: Term, powers: Monomial, low: Term, high: Term) -> Term | None:
    """The integral of a monomial in x, in a world where x lies between the bounds."""
    exponent, others = scalars.split_exponent(world, powers)
    parts, plain = exponent.split(x), {world.scalar(atom): k for atom, k in others}
    s = parts.pop(((function("log", x), 1),), Poly()) + plain.pop(Poly.atom(x), 0)
    if (low, high) == (ZERO, ONE):
        rest = world.scalar(1 - x)
        flips = plain.pop(-rest, 0)
        t = parts.pop(((function("log", rest.term), 1),), Poly()) + plain.pop(rest, 0) + flips
        if parts or plain or flips % 1 or not (world.is_(s + 1, ">") and world.is_(t + 1, ">")):
            return None
        one, other, both = (function("gamma", p.term) for p in (s + 1, t + 1, s + t + 2))
        return world.by("Euler's beta integral", (-1) ** int(flips % 2) * one * other / both)
    a, b = parts.pop(((x, 2),), Poly()), parts.pop(((x, 1),), Poly())
    whole = s.value in range(laws.MAX_MOMENT)
    if parts or plain:
        return None
    if (low, high) == (MINUS_INFINITY, INFINITY) and whole and world.is_(a, "<"):
        variance = 1 / (a * -2).term
        area = function("exp", b.term**2 * variance / 2) * function("sqrt", 2 * PI * variance)
        moment = laws.normal_moment([ONE] * int(s.constant), b.term * variance, variance)
        return world.by("the Gaussian integral", area * moment)
    # ∫₀^∞ xˢ exp(−c xᵖ) dx for p = 1 or 2.
    rate, p = (-a, 2) if a else (-b, 1)
    if (low, high) != (ZERO, INFINITY) or (a and b):
        return None
    if not (world.is_(s + 1, ">") and world.is_(rate, ">")):
        return None
    shape = ((s + 1) / p).term
    return world.by("Euler's gamma integral", function("gamma", shape) / (p * rate.term**shape))

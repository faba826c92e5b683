"""Integrals: piece by piece, from a table of standard forms or a checked antiderivative."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from symreg.prove.attempt import Unsupported
from symreg.prove.normal import (
    derivatives,
    limits,
    matrices,
    randomness,
    scalars,
    standard_integrals,
    sums,
)
from symreg.prove.normal.scalars import is_call
from symreg.prove.normal.world import Rule, World
from symreg.prove.poly import UNITY, Poly, multiplied
from symreg.terms import Op, Term, build
from symreg.terms.build import INFINITE, INFINITY, MINUS_INFINITY, ZERO, add, sub
from symreg.terms.walk import contains, substitute, subterms, symbols


def between(world: World, x: Term, low: Term, high: Term) -> World | None:
    """The world in which x lies strictly between the bounds, if they are known to be in order."""
    if not _in_order(world, low, high):
        return None
    pairs = (pair for pair in ((low, x), (x, high)) if INFINITE.isdisjoint(pair))
    return world.assuming(*(build.relation(a, "<", b) for a, b in pairs))


def _in_order(world: World, low: Term, high: Term) -> bool:
    if low is INFINITY or high is MINUS_INFINITY:
        return False
    infinite = low is MINUS_INFINITY or high is INFINITY
    return infinite or world.holds(build.relation(low, "<", high))


def _integral(world: World, term: Term) -> Poly | Term | None:
    x, body, low, high = world.attempt.unbound(term)
    if not term.is_scalar:

        def cell(i: Term, j: Term) -> Term:
            return build.integral(x, build.entry(body, i, j), low, high)

        return matrices.tabulate(world, term.shape, cell, term)
    finite = INFINITE.isdisjoint((low, high))
    if finite and derivatives.is_smooth(world, body, x, x):
        with suppress(Unsupported):
            return _of_smooth(world, x, body, low, high)
    inside = between(world, x, low, high)
    if inside is None:
        if _in_order(world, high, low):
            return -build.integral(x, body, high, low)
        if finite and world.vanishes(low - high):
            return ZERO
        world.ask(world.scalar(high - low) if finite else UNITY)
        return None
    for cut in _kinks(inside, x, body):
        if not randomness.can_enter(world, cut, body):
            return None
        if _in_order(world, low, cut) and _in_order(world, cut, high):
            return build.integral(x, body, low, cut) + build.integral(x, body, cut, high)
        for end in (low, high):
            if end not in INFINITE:
                world.ask(world.scalar(cut - end))
    if not finite and (low, high) not in ((ZERO, INFINITY), (MINUS_INFINITY, INFINITY)):
        moved = low + x if high is INFINITY else high - x
        return build.integral(x, substitute(body, {x: moved}), ZERO, INFINITY)
    parts, rest = [], Poly()
    for powers, c in inside.scalar(body).split(x).items():
        if value := standard_integrals.value(inside, x, powers, low, high):
            parts.append(c.term * value)
        else:
            rest += c * Poly.of(powers)
    return add(*parts, _by_antiderivative(inside, x, rest.term, low, high) if rest else ZERO)


def _of_smooth(world: World, x: Term, body: Term, low: Term, high: Term) -> Poly | Term:
    """Over a finite range each smooth part has an integral, whatever the order of the bounds."""
    match body:
        case Term(Op.DERIVATIVE, (t, inner, point)) if point is x and x not in inner.free - {t}:
            world.uses("the fundamental theorem of calculus")
            return substitute(inner, {t: high}) - substitute(inner, {t: low})
    parts = []
    for powers, c in world.scalar(body).split(x).items():
        piece = multiplied(powers)
        if not derivatives.is_smooth(world, piece, x, x):
            return _by_antiderivative(world, x, body, low, high)
        if all(atom is x for atom, _ in powers):
            k = dict(powers).get(x, 0) + 1
            value = (high**k - low**k) / k
        elif flat := sums.flattened(world, sums.Piece(powers)):
            value = sums.over(world, flat[0], build.integral(x, flat[1], low, high))
        elif contains(piece, Op.APPLY, Op.EXPECTATION):
            value = _unknown(world, x, piece, low, high)
            if world.scalar(body) == Poly.of(powers):
                return world.atom(value)
        elif any(atom.op is Op.POW for atom, _ in powers):
            raise Unsupported  # a symbolic power is simpler where its base has a sign
        else:
            value = _by_antiderivative(world, x, piece, low, high)
        parts.append(c.term * value)
    return add(*parts)


def _unknown(world: World, x: Term, body: Term, low: Term, high: Term) -> Term:
    """One term for an integral that stays as it is."""
    ends = world.canonical(low), world.canonical(high)
    variable, body, *_ = scalars.renamed(build.integral(x, body, *ends)).args
    return build.integral(variable, world.scalar(body).term, *ends)


def _kinks(world: World, x: Term, body: Term) -> Iterator[Term]:
    """Where an absolute value or a condition that is linear in x turns."""
    for part in subterms(world.canonical(body)):
        if x in part.free and (part.op is Op.RELATION or is_call(part, "abs")):
            gap = world.scalar(sub(*part.args) if part.op is Op.RELATION else part.args[0])
            if (line := gap.linear_in(x)) and world.is_(line[0], "!="):
                yield scalars.quotient(world, -line[1], line[0]).term


def _by_antiderivative(world: World, x: Term, body: Term, low: Term, high: Term) -> Term:
    """SymPy proposes F; it counts if F is smooth on the range and its derivative is the body."""
    proposal = _proposal(world, x, body)

    def checks_out(checker: World) -> bool:
        smooth = derivatives.is_smooth(checker, proposal, x, x)
        return smooth and checker.vanishes(build.derivative(x, proposal) - body)

    if not (checks_out(world) or checks_out(world.variant(careful=True))):
        raise Unsupported
    world.uses("the fundamental theorem of calculus")
    ends = [_at_end(world, x, proposal, *end) for end in ((high, "-"), (low, "+"))]
    if INFINITE.intersection(ends):
        raise Unsupported
    return sub(*ends)


def _at_end(world: World, x: Term, body: Term, end: Term, side: str) -> Term:
    if end not in INFINITE and derivatives.is_smooth(world, body, x, end):
        return substitute(body, {x: end})
    return limits.value(world, build.limit(x, body, end, side))


def _proposal(world: World, x: Term, body: Term) -> Term:
    if any(not t.is_scalar or t.op in (Op.APPLY, Op.MEMBER, Op.SUM) for t in subterms(body)):
        raise Unsupported
    attempt = world.attempt
    names = {old: build.symbol(f"c{k}") for k, old in enumerate(dict.fromkeys([x, *symbols(body)]))}
    positive = tuple(new for old, new in names.items() if world.is_(old, ">"))
    attempt.spend(300)
    attempt.library("symreg.terms.sympy_bridge")
    found = attempt.guarded(lambda: _by_sympy(substitute(body, names), names[x], positive))
    if found is None:
        raise Unsupported
    return substitute(found, {new: old for old, new in names.items()})


@lru_cache(maxsize=256)
def _by_sympy(body: Term, x: Term, positive: tuple[Term, ...]) -> Term | None:
    import sympy

    from symreg.terms.sympy_bridge import from_sympy, to_sympy

    signed = {to_sympy(s): sympy.Symbol(s.data, positive=True) for s in positive}
    integrand, variable = (to_sympy(term).xreplace(signed) for term in (body, x))
    try:
        return from_sympy(sympy.integrate(integrand, variable, conds="none", meijerg=False))[0]
    except Exception:  # SymPy fails in many ways, and this is only a proposal
        return None


RULES: dict[str, Rule] = {Op.INTEGRAL: _integral}

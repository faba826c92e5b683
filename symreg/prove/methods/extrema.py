"""Minima and maxima: find the point, then show that every other point does worse."""

from collections.abc import Iterator
from contextlib import suppress

from symreg.prove import equations
from symreg.prove.attempt import Unsupported
from symreg.prove.methods.plan import Plan, against_zero, is_fixed, outermost_extremum
from symreg.prove.normal import derivatives, limits, quantifiers
from symreg.prove.normal.world import World
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import derivative, neg, relation, sub
from symreg.terms.conditions import conditions
from symreg.terms.walk import conjuncts, match, substitute, subterms, with_args

PLACES = (Op.ARGMIN, Op.ARGMAX)


def attained(world: World, goal: Term) -> Iterator[Plan]:
    extremum = outermost_extremum(goal)
    if extremum is None:
        return
    old, body, domain = extremum.args
    v = world.attempt.fresh(old.shape)
    body, domain = (substitute(part, {old: v}) for part in (body, domain))
    loss = body if extremum.op in (Op.MINIMUM, Op.ARGMIN) else neg(body)
    # The search is over the points where the body is defined.
    allowed = [*conjuncts(domain), *(c for c in conditions(body) if v in c.free)]
    inside = world.branch(*allowed)
    other = _other_side(goal, extremum)
    yield from _same_problem(inside, extremum, other, v, loss, domain)
    if other is (build.INFINITY if extremum.op is Op.MAXIMUM else limits.MINUS_INFINITY):
        yield from _unbounded(world, extremum)
        return
    given = (
        [other]
        if other is not None and extremum.op in PLACES and outermost_extremum(other) is None
        else None
    )
    for point in given or dict.fromkeys(_candidates(world, inside, v, loss, allowed)):
        at_point = {v: point}
        feasible = build.all_of(*conditions(point), *(substitute(c, at_point) for c in allowed))
        value = point if extremum.op in PLACES else substitute(body, at_point)
        rest = (world, _replaced(goal, extremum, value))
        for best in _is_least(world, inside, v, loss, point, allowed, extremum.op in PLACES):
            yield [rest, (world, feasible), *best]
    if other is None or extremum.op not in PLACES:
        # With no formula for the point, it still has a name, and no point does better.
        u = world.attempt.fresh(v.shape)
        least = build.for_all(
            v, relation(substitute(loss, {v: u}), "<=", loss), build.all_of(*allowed)
        )
        value = u if extremum.op in PLACES else substitute(body, {v: u})
        if _is_finite(domain, v) and is_fixed(world, extremum):
            facts = [substitute(c, {v: u}) for c in allowed]
            yield [(world.branch(*facts, least), _replaced(goal, extremum, value))]


def _is_finite(domain: Term, v: Term) -> bool:
    parts = list(conjuncts(domain))
    ends = [
        any(p.op is Op.RELATION and p.data == "<=" and p.args[k] is v for p in parts)
        for k in (0, 1)
    ]
    return build.has(v, "integer") in parts and all(ends)


def _replaced(term: Term, extremum: Term, value: Term) -> Term:
    if term is extremum or outermost_extremum(term) is None:
        return value if term is extremum else term
    return with_args(term, [_replaced(arg, extremum, value) for arg in term.args])


def _other_side(goal: Term, extremum: Term) -> Term | None:
    if goal.op is Op.RELATION and goal.data == "=" and extremum in goal.args:
        return goal.args[goal.args[0] is extremum]
    return None


def _same_problem(
    inside: World, extremum: Term, other: Term | None, v: Term, loss: Term, domain: Term
) -> Iterator[Plan]:
    """Two losses have one minimiser if they put any two points in the same order."""
    if other is None or extremum.op not in PLACES or other.op not in PLACES:
        return
    body, other_domain = (substitute(part, {other.args[0]: v}) for part in other.args[1:])
    if other_domain is not domain:
        return
    other_loss = body if other.op is Op.ARGMIN else neg(body)
    u = inside.attempt.fresh(v.shape)
    both = inside.branch(*(substitute(fact, {v: u}) for fact in inside.facts if v in fact.free))
    defined = inside.branch(*conditions(body))
    # Each must be defined exactly where the other is.
    only_other = World(
        inside.attempt, [*(f for f in inside.facts if v not in f.free), domain, *conditions(body)]
    )
    if not (inside.variant(careful=True).defines(body) and only_other.defines(loss)):
        return
    for first, second in _monotone_versions(defined, loss, other_loss):
        gaps = [both.scalar(sub(f, substitute(f, {v: u}))) for f in (first, second)]
        for powers in [m for m in gaps[0] if m][:1]:
            for factor in equations.ratios(both, gaps[0], gaps[1], powers, (u, v)):
                if both.is_(factor, ">") and both.vanishes(
                    sub(gaps[1].term, build.mul(factor.term, gaps[0].term))
                ):
                    yield []


def _monotone_versions(world: World, first: Term, second: Term) -> Iterator[tuple[Term, Term]]:
    """The losses, and the same with a logarithm or a square applied where that keeps order."""

    def versions(loss: Term) -> Iterator[Term]:
        yield loss
        value = world.scalar(loss)
        if world.is_(value, ">="):
            yield build.power(loss, 2)
        if world.is_(value, ">"):
            yield build.function("log", loss)
        if world.is_(value, "<"):
            yield neg(build.function("log", neg(loss)))

    return ((a, b) for a in versions(first) for b in versions(second))


def _unbounded(world: World, extremum: Term) -> Iterator[Plan]:
    """Look for a ray in one variable, with the others at zero, along which there is no bound."""
    variables, allowed, body = [], [], extremum
    while body.op is extremum.op and body.op not in PLACES:
        variables.append(world.attempt.fresh(body.args[0].shape))
        body, domain = (substitute(part, {body.args[0]: variables[-1]}) for part in body.args[1:])
        allowed.append(domain)
    gain = body if extremum.op is Op.MAXIMUM else neg(body)
    origin = {v: build.zeros(v.shape) for v in variables}
    indices = [i for fact in world.facts for kind, i in quantifiers.slots(fact) if kind == "index"]
    for v in variables:
        units = [build.unit(i, v.rows) for i in dict.fromkeys(indices) if v.columns is ONE]
        slope = substitute(derivative(v, gain), origin)
        for direction in [ONE, neg(ONE)] if v.is_scalar else [slope, *units]:
            t = world.attempt.fresh()
            ray = origin | {v: build.mul(t, direction)}
            feasible = substitute(build.all_of(*allowed, *conditions(body)), ray)
            rises = build.equal(
                build.limit(t, substitute(gain, ray), build.INFINITY), build.INFINITY
            )
            if world.defines(direction):
                yield [(world.branch(against_zero(t, ">")), feasible), (world, rises)]


def _candidates(
    world: World, inside: World, v: Term, loss: Term, allowed: list[Term]
) -> Iterator[Term]:
    body = loss.args[0] if loss.op is Op.NEG else loss
    for fact in world.facts:
        sides = fact.args if fact.op is Op.RELATION else ()
        found = [
            *(match(body, side, [v]) for side in sides),
            *(match(c, fact, [v]) for c in allowed),
        ]
        yield from (values[v] for values in found if values and body is not v)
    with suppress(Unsupported):
        yield equations.solve(inside, derivative(v, loss), v)
    for limit in allowed if v.is_scalar else ():
        if limit.op is Op.RELATION and limit.data in ("<=", ">="):
            with suppress(Unsupported):
                yield equations.solve(world, sub(*limit.args), v)
    yield build.zeros(v.shape)


def _is_least(
    world: World, inside: World, v: Term, loss: Term, point: Term, allowed: list[Term], unique: bool
) -> Iterator[Plan]:
    """Ways to show that the loss is smallest at the point, and only there if `unique`."""
    sign = ">" if unique else ">="
    elsewhere = inside.branch(relation(v, "!=", point)) if unique else inside
    convex = _is_convex(world, v, allowed)
    if convex and derivatives.is_smooth(inside.variant(careful=True), loss, v, v):
        slope = derivative(v, loss)
        curved = build.has(
            derivative(v, slope), "positive definite" if unique else "positive semidefinite"
        )
        if v.columns is ONE:
            yield [(world, against_zero(derivative(v, loss, point), "=")), (inside, curved)]
        if v.is_scalar:
            yield [(elsewhere, against_zero(build.mul(slope, sub(v, point)), sign))]
    yield [(elsewhere, relation(loss, sign, substitute(loss, {v: point})))]


def _is_convex(world: World, v: Term, allowed: list[Term]) -> bool:
    """Whether the conditions come down to inequalities that are linear in a scalar."""

    def linear(c: Term) -> bool:
        if (
            c.op is not Op.RELATION
            or c.data in ("=", "!=")
            or not v.is_scalar
            or not c.args[0].is_scalar
        ):
            return False
        raw = all(
            part.op in (Op.SYMBOL, Op.NUMBER, Op.ADD, Op.NEG, Op.MUL, Op.CONSTANT)
            or v not in part.free
            for side in c.args
            for part in subterms(side)
        )
        return raw and world.scalar(sub(*c.args)).linear_in(v) is not None

    bounds = [c for c in allowed if linear(c)]
    return len(bounds) == len(allowed) or world.branch(*bounds).variant(careful=True).holds(
        *allowed
    )

"""Minima and maxima: find the point, then show that every other point does worse."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from symreg.prove import equations
from symreg.prove.attempt import Unsupported
from symreg.prove.methods.plan import Plan, against_zero, is_fixed, outermost_extremum
from symreg.prove.normal import derivatives, quantifiers, randomness, scalars, statements
from symreg.prove.normal.world import World
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import INFINITY, ZERO, derivative, relation, sub
from symreg.terms.conditions import conditions
from symreg.terms.walk import (
    conjuncts,
    is_polynomial,
    match,
    rebound,
    replace,
    substitute,
    subterms,
    with_args,
)

PLACES = (Op.ARGMIN, Op.ARGMAX)


class Problem:
    """An extremum as a loss to minimise in a new variable v, over the points that are allowed."""

    def __init__(self, world: World, extremum: Term, v: Term) -> None:
        self.world, self.v = world, v
        self.unique = extremum.op in PLACES
        _, self.body, self.domain = rebound(extremum, v).args
        self.loss = self.body if extremum.op in (Op.MINIMUM, Op.ARGMIN) else -self.body
        needs = [[c for c in conditions(x) if v in c.free] for x in (self.domain, self.body)]
        self.allowed = [*needs[0], *conjuncts(self.domain), *needs[1]]

    @cached_property
    def inside(self) -> World:
        return self.world.branch(*self.allowed)

    @cached_property
    def easiest(self) -> Term:
        """The loss or, for a likelihood, its logarithm, which is lowest at the same point."""
        form = self.inside.scalar(self.body)
        exponential = len(form) == 1 and any(scalars.is_call(atom, "exp") for atom in form.atoms)
        if exponential and self.inside.is_(form, ">"):
            return replace(self.loss, self.body, build.function("log", self.body))
        return self.loss

    def at(self, term: Term, point: Term) -> Term:
        return substitute(term, {self.v: point})

    def admits(self, point: Term) -> Term:
        return build.all_of(*conditions(point), *(self.at(c, point) for c in self.allowed))

    def value(self, point: Term) -> Term:
        return point if self.unique else self.at(self.body, point)


def attained(world: World, goal: Term) -> Iterator[Plan]:
    extremum = outermost_extremum(goal)
    assert extremum
    problem = Problem(world, extremum, world.attempt.fresh(extremum.args[0].shape))
    is_side = goal.op is Op.RELATION and goal.data == "=" and extremum in goal.args
    other = goal.args[goal.args[0] is extremum] if is_side else None
    if other is (INFINITY if extremum.op is Op.MAXIMUM else build.MINUS_INFINITY):
        yield from _unbounded(world, extremum)
        return
    yield from _with_multiplier(problem, goal, extremum)
    if other and problem.unique and other.op in PLACES:
        yield from _same_order(problem, Problem(world, other, problem.v))
        yield from _at_a_point(problem, goal, extremum, _candidates(problem))
    elif other and problem.unique:
        yield from _at_a_point(problem, goal, extremum, iter([other]))
    else:
        if _is_finite(problem) and is_fixed(world, extremum):
            yield _at_some_point(problem, goal, extremum)
        if other or not _is_finite(problem):
            yield from _at_a_point(problem, goal, extremum, _candidates(problem))


def _at_a_point(
    problem: Problem, goal: Term, extremum: Term, points: Iterator[Term]
) -> Iterator[Plan]:
    world, tried = problem.world, set()
    for point in points:
        if not randomness.can_enter(world, point, extremum):
            continue
        feasible = problem.admits(point)
        if world.canonical(point) in tried or world.holds(statements.negated(feasible)):
            continue
        tried.add(world.canonical(point))
        rest = _replaced(goal, extremum, problem.value(point))
        for best in _is_least(problem, point):
            yield [(world, rest), (world, feasible), *best]


def _with_multiplier(problem: Problem, goal: Term, extremum: Term) -> Iterator[Plan]:
    """Under g(v) = 0 or g(v) ≤ 0, a point with g = 0 is best if it minimises loss + mᵀg, m ≥ 0."""
    world, v, bound = problem.world, problem.v, problem.domain
    one_bound = problem.allowed[-1:] == [bound] and bound.data in ("=", "<=", ">=")
    if v.is_scalar or not one_bound or not is_fixed(world, extremum):
        return
    low, high = bound.args[::-1] if bound.data == ">=" else bound.args
    g = low**2 - high**2 if low.op is Op.NORM else low - high
    m = world.attempt.fresh(g.shape)
    with suppress(Unsupported):
        lagrangian = problem.loss + build.trace(build.transpose(m) * g)
        flat = equations.solve(world, derivative(v, lagrangian), v)
        price = equations.solve(world, problem.at(g, flat), m)
        point = substitute(flat, {m: price})
        op = Op.ARGMIN if problem.unique else Op.MINIMUM
        free = Problem(world, build.extremum(op, v, substitute(lagrangian, {m: price})), v)
        tight = [*conditions(price), problem.admits(point), free.admits(point)]
        tight.append(build.equal(problem.at(g, point), ZERO))
        tight += [] if bound.data == "=" else [against_zero(price, ">=")]
        rest = _replaced(goal, extremum, problem.value(point))
        for best in _is_least(free, point):
            yield [(world, rest), (world, build.all_of(*tight)), *best]


def _at_some_point(problem: Problem, goal: Term, extremum: Term) -> Plan:
    """With no formula for the point, it still has a name, and no point does better."""
    u = problem.world.attempt.fresh(problem.v.shape)
    no_better = relation(problem.at(problem.loss, u), "<=", problem.loss)
    least = build.for_all(problem.v, no_better, build.all_of(*problem.allowed))
    named = problem.world.branch(problem.admits(u), least)
    return [(named, _replaced(goal, extremum, problem.value(u)))]


def _is_finite(problem: Problem) -> bool:
    bounds = [c.args for c in problem.allowed if c.op is Op.RELATION and c.data == "<="]
    ends = [(k, sides[1 - k]) for sides in bounds for k in (0, 1) if sides[k] is problem.v]
    fixed = {k for k, end in ends if problem.v not in end.free and INFINITY not in subterms(end)}
    return len(fixed) == 2 and build.has(problem.v, "integer") in problem.allowed


def _replaced(term: Term, extremum: Term, value: Term) -> Term:
    if term is extremum or outermost_extremum(term) is None:
        return value if term is extremum else term
    return with_args(term, [_replaced(arg, extremum, value) for arg in term.args])


def _candidates(problem: Problem) -> Iterator[Term]:
    """Points that a fact speaks of, where the slope is zero, on the boundary, and the origin."""
    world, v = problem.world, problem.v
    for fact in world.facts:
        sides = fact.args if fact.op is Op.RELATION and problem.body is not v else ()
        found = [match(problem.body, side, [v]) for side in sides]
        found += [match(condition, fact, [v]) for condition in problem.allowed]
        yield from (values[v] for values in found if values)
    edges = [c.args for c in problem.allowed if c.op is Op.RELATION and c.data in ("<=", ">=")]
    points: list[Term] = []
    for zero in (derivative(v, problem.easiest), *(sub(*sides) for sides in edges if v.is_scalar)):
        with suppress(Unsupported):
            points.append(equations.solve(problem.inside, zero, v))
            yield points[-1]
    if len(points) == 2:  # a flat point, held back by a bound
        yield from (build.function(name, *points) for name in ("max", "min"))
    yield build.zeros(v.shape)


def _is_least(problem: Problem, point: Term) -> Iterator[Plan]:
    """Ways to show that the loss is smallest at the point, and only there for an argmin."""
    inside, v, loss = problem.inside, problem.v, problem.easiest
    sign = ">" if problem.unique else ">="
    elsewhere = inside.branch(relation(v, "!=", point)) if problem.unique else inside
    if _is_convex(problem) and derivatives.is_smooth(inside.variant(careful=True), loss, v, v):
        flat = problem.world, against_zero(derivative(v, loss, point), "=")
        yield [flat, _curves_upward(inside, loss, v, sign)]
    yield [(elsewhere, relation(loss, sign, problem.at(loss, point)))]


def _curves_upward(inside: World, loss: Term, v: Term, sign: str) -> tuple[World, Term]:
    if v.columns is ONE:
        return inside, against_zero(derivative(v, derivative(v, loss)), ">" + sign)
    d, t = inside.attempt.fresh(v.shape), inside.attempt.fresh()
    along = derivative(t, derivative(t, substitute(loss, {v: v + t * d})), ZERO)
    return inside.branch(against_zero(d, "!=")), against_zero(along, sign)


def _is_convex(problem: Problem) -> bool:
    """Whether the conditions come down to inequalities that are linear in a scalar."""
    world, v = problem.world, problem.v

    def is_bound(c: Term) -> bool:
        ordered = c.op is Op.RELATION and c.data in ("<", "<=", ">", ">=") and c.args[0].is_scalar
        plain = ordered and v.is_scalar and all(is_polynomial(side, v) for side in c.args)
        return plain and world.scalar(sub(*c.args)).linear_in(v) is not None

    bounds = list(filter(is_bound, problem.allowed))
    others = [c for c in problem.allowed if c not in bounds]
    if not v.is_scalar and problem.domain is not build.TRUE:
        return False
    return not others or world.branch(*bounds).variant(careful=True).holds(*others)


def _same_order(first: Problem, second: Problem) -> Iterator[Plan]:
    """Two losses have one minimiser if they put any two points in the same order."""
    for one, other in ((first, second), (second, first)):
        if not one.inside.variant(careful=True).holds(*other.allowed):
            return
    u = first.world.attempt.fresh(first.v.shape)
    both = first.inside.branch(*second.allowed, first.admits(u), second.admits(u))
    for a in _rescalings(first):
        for b in _rescalings(second):
            gaps = [both.scalar(loss - first.at(loss, u)) for loss in (a, b)]
            ratio = equations.ratio(both, gaps[0], gaps[1], (u, first.v))
            if ratio and both.is_(ratio, ">") and scalars.is_zero(both, gaps[1] - gaps[0] * ratio):
                yield []


def _rescalings(problem: Problem) -> Iterator[Term]:
    """The loss, and the same with a square or a logarithm applied where that keeps order."""
    loss, inside = problem.loss, problem.inside
    yield loss
    if inside.is_(loss, ">="):
        yield loss**2
    if inside.is_(loss, ">"):
        yield build.function("log", loss)
    if inside.is_(loss, "<"):
        yield -build.function("log", -loss)


def _unbounded(world: World, extremum: Term) -> Iterator[Plan]:
    """Look for a ray in one variable, with the others at zero, along which there is no bound."""
    nested: list[Problem] = []
    body = extremum
    while body.op is extremum.op and body.op not in PLACES:
        nested.append(Problem(world, body, world.attempt.fresh(body.args[0].shape)))
        body = nested[-1].body
    allowed = build.all_of(*(c for problem in nested for c in problem.allowed))
    origin = {problem.v: build.zeros(problem.v.shape) for problem in nested}
    indices = [i for fact in world.facts for i in quantifiers.subscripts(fact)]
    for v in origin:
        gain = -nested[-1].loss
        units = [build.unit(i, v.rows) for i in dict.fromkeys(indices) if v.columns is ONE]
        slope = substitute(derivative(v, gain), origin)
        for direction in filter(world.defines, [ONE, -ONE] if v.is_scalar else [slope, *units]):
            t = world.attempt.fresh()
            ray = origin | {v: t * direction}
            rises = build.equal(build.limit(t, substitute(gain, ray), INFINITY), INFINITY)
            yield [(world.branch(against_zero(t, ">")), substitute(allowed, ray)), (world, rises)]

"""Orders of remainders, infinite limits, and inequalities from the sign of a derivative."""

from collections.abc import Iterator

from symreg.prove.attempt import Unsupported
from symreg.prove.methods.plan import Plan, against_zero, any_index, is_fixed, scalar_gap
from symreg.prove.normal import derivatives, limits
from symreg.prove.normal.world import World
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO, relation
from symreg.terms.walk import contains, substitute, subterms, symbols

MAX_ANCHORS = 5


def asymptotic(world: World, goal: Term) -> Iterator[Plan]:
    if goal.op is not Op.RELATION or goal.data != "=":
        return
    for limit, other in (goal.args, goal.args[::-1]):
        if limit.op is Op.LIMIT and other in (build.INFINITY, limits.MINUS_INFINITY):
            try:
                if limits.value(world, limit) is other:
                    yield []
            except Unsupported:
                return
    orders = [part for side in goal.args for part in _summands(side) if part.op is Op.ORDER]
    if len(orders) != 1:
        return
    variable, degree = orders[0].args
    sides = [
        build.add(build.zeros(s.shape), *(p for p in _summands(s) if p.op is not Op.ORDER))
        for s in goal.args
    ]
    gap = build.sub(*sides)
    if contains(gap, Op.ORDER):
        return
    (i, rows), (j, columns) = (
        (ONE, build.TRUE) if n is ONE else any_index(world, ONE, n) for n in gap.shape
    )
    cell = gap if gap.is_scalar else build.entry(gap, i, j)
    if limits.has_order(
        world.assuming(rows, columns), cell, variable, int(build.value_of(degree) or 0)
    ):
        yield []


def _summands(term: Term) -> list[Term]:
    if term.op is Op.NEG and term.args[0].op is Op.ORDER:
        return [term.args[0]]
    return [part for arg in term.args for part in _summands(arg)] if term.op is Op.ADD else [term]


def by_monotonicity(world: World, goal: Term) -> Iterator[Plan]:
    """f(x) ≥ 0 if f(a) ≥ 0 and f does not fall on the way from a to x: the mean value theorem."""
    found = scalar_gap(goal, ">", ">=", "=")
    if not found:
        return
    gap, sign = world.canonical(found[0]), found[1]
    inside = {s for part in subterms(gap) if part.op is Op.FUNCTION for s in part.free}
    inside |= {
        s for part in subterms(gap) if part.op is Op.POW and part.args[1].free for s in part.free
    }
    variables = [
        x for x in symbols(gap) if x in inside and x.is_scalar and not world.known.has(x, "integer")
    ]
    for x in variables if all(is_fixed(world, symbol) for symbol in gap.free) else ():
        others = [y for y in variables if y is not x]
        for a in [*others, ZERO, ONE, *_bounds(world, x)][:MAX_ANCHORS]:
            start = substitute(gap, {x: a})
            if not world.variant(careful=True).defines(start):
                continue
            if not world.holds(against_zero(start, "=" if sign == "=" else ">=")):
                continue
            t = world.attempt.fresh()
            moved = substitute(gap, {x: t})
            plan = (
                [(world.branch(build.equal(x, a)), against_zero(start, sign))]
                if sign == ">"
                else []
            )
            for low, high, slope_sign in ((a, x, sign), (x, a, sign.replace(">", "<"))):
                if world.holds(relation(low, ">=", high)):
                    continue
                closed = world.branch(
                    relation(low, "<", high), relation(low, "<=", t), relation(t, "<=", high)
                )
                if not derivatives.is_smooth(closed.variant(careful=True), moved, t, t):
                    break
                inner = closed.branch(relation(low, "<", t), relation(t, "<", high))
                plan.append((inner, against_zero(build.derivative(t, moved), slope_sign)))
            else:
                yield plan


def _bounds(world: World, x: Term) -> list[Term]:
    relations = [fact.args for fact in world.facts if fact.op is Op.RELATION and x in fact.args]
    return [
        side
        for sides in relations
        for side in sides
        if x not in side.free and is_fixed(world, side)
    ]

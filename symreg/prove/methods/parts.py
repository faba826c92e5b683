"""Proving a relation between wholes from the same relation between their parts."""

from collections.abc import Callable, Iterator

from symreg.prove.methods.plan import Plan, against_zero, any_index, of_one_term
from symreg.prove.normal import integrals, randomness, scalars
from symreg.prove.normal.world import World
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO, relation
from symreg.terms.term import SCOPE
from symreg.terms.walk import contains, substitute, subterms, with_args

INCREASING = ("exp", "log", "sqrt", "tanh", "arctan", "erf", "sinh")


def by_parts(world: World, goal: Term) -> Iterator[Plan]:
    """Equal arguments give equal values; sums, means and increasing functions keep order."""
    (left, right), sign = goal.args, goal.data
    yield from _inside_sums(world, goal)
    match left:
        case Term(Op.MUL, (row, matrix, x)) if row is build.transpose(x) and x.columns is ONE:
            if right is ZERO and sign == ">=":
                yield [(world, build.has(matrix, "positive semidefinite"))]
    yield from _inside_means(world, left - right, sign)
    yield from _inside_integrals(world, left - right, sign)
    if sign == "=" and (pairs := _differing_arguments(left, right)):
        yield [(world, build.equal(*pair)) for pair in pairs]
    elif left.is_scalar and (sides := _in_the_same_order(world, goal)):
        yield [(world, relation(sides[0], sign, sides[1]))]


def _inside_sums(world: World, goal: Term) -> Iterator[Plan]:
    ranges = {side.args[2:] for side in goal.args if side.op is Op.SUM}
    all_sums = all(side.op is Op.SUM or side is ZERO for side in goal.args)
    if all_sums and len(ranges) == 1 and "=" in goal.data:
        i, inside = any_index(world, *ranges.pop())
        terms = [substitute(s.args[1], {s.args[0]: i}) if s.args else s for s in goal.args]
        yield [of_one_term(world, with_args(goal, terms), inside)]


def _in_the_same_order(world: World, goal: Term) -> list[Term] | None:
    """Both sides with an increasing function taken off, or with exp, log or a square put on."""
    if any(all(scalars.is_call(side, name) for side in goal.args) for name in INCREASING):
        inner = [side.args[0] for side in goal.args]
        return None if any(scalars.is_call(side, "log") for side in inner) else inner
    if any(scalars.is_call(side, "log") and contains(side, Op.SUM) for side in goal.args):
        return [build.function("exp", side) for side in goal.args]
    forms = list(map(world.scalar, goal.args))
    larger = forms[1:] if "<" in goal.data else forms[:1] if ">" in goal.data else forms
    exponentials = any(scalars.is_call(a, "exp") and a.args[0].args for f in forms for a in f.atoms)
    if exponentials and all(world.variant(entries=True).is_(side, ">") for side in goal.args):
        return [build.function("log", side) for side in goal.args]
    roots = any(k % 1 or scalars.is_call(a, "abs") for form in forms for m in form for a, k in m)
    if roots and all(world.is_(form, ">=") for form in larger):
        return [side**2 for side in goal.args]
    return None


def _differing_arguments(a: Term, b: Term) -> list[tuple[Term, Term]]:
    """Where two terms of the same build differ, if that is inside a function."""
    alike = (a.op, a.data, [x.shape for x in a.args]) == (b.op, b.data, [x.shape for x in b.args])
    if not alike or a.op in (*SCOPE, Op.CASES) or not contains(a, Op.FUNCTION, Op.APPLY, Op.POW):
        return []
    pairs = [(x, y) for x, y in zip(a.args, b.args) if x is not y]
    if len(pairs) > 1 and a.op in (Op.ADD, Op.MUL):
        return []
    return [inner for pair in pairs for inner in _differing_arguments(*pair) or [pair]]


def _by_linearity(term: Term, op: Op, inside: Callable[[Term], Term]) -> Term:
    """The term with `inside` applied to each use of a linear operator that it is linear in."""
    if term.op is op:
        return inside(term)
    users = [arg for arg in term.args if contains(arg, op)]
    scaled = term.op is Op.MUL or (term.op is Op.DIV and term.args[1] not in users)
    if term.op in (Op.ADD, Op.NEG) or (scaled and len(users) == 1):
        return with_args(term, [_by_linearity(arg, op, inside) for arg in term.args])
    return term


def _inside_means(world: World, gap: Term, sign: str) -> Iterator[Plan]:
    gap = _by_linearity(gap, Op.VARIANCE, _as_mean)
    inner = _by_linearity(gap, Op.EXPECTATION, lambda mean: mean.args[0])
    # The constant in an O(·) may depend on the outcome, and have no mean.
    if inner is not gap and not randomness.is_random(world, gap) and not contains(gap, Op.ORDER):
        yield [(world, against_zero(inner, sign))]


def _as_mean(variance: Term) -> Term:
    deviation = variance.args[0] - build.expectation(variance.args[0])
    return build.expectation(deviation * build.transpose(deviation))


def _inside_integrals(world: World, gap: Term, sign: str) -> Iterator[Plan]:
    ranges = {part.args[2:] for part in subterms(gap) if part.op is Op.INTEGRAL}
    if len(ranges) != 1 or not (sign.endswith("=") and gap.is_scalar):
        return
    x, (low, high) = world.attempt.fresh(), ranges.pop()
    inner = _by_linearity(gap, Op.INTEGRAL, lambda t: substitute(t.args[1], {t.args[0]: x}))
    outside = _by_linearity(gap, Op.INTEGRAL, lambda t: build.zeros(t.shape))
    linear = inner is not gap and world.holds(against_zero(outside, sign))
    if linear and (between := integrals.between(world, x, low, high)):
        yield [(between, against_zero(inner - outside, sign))]

"""Proving a relation between wholes from the same relation between their parts."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, permutations, product
from math import factorial, prod

from symreg.prove.methods.plan import Plan, against_zero, any_index, gap_of, scalar_gap
from symreg.prove.normal import expectations, integrals, scalars, sums
from symreg.prove.normal.world import World
from symreg.prove.poly import Poly
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO, relation
from symreg.terms.conditions import conditions
from symreg.terms.term import SCOPE
from symreg.terms.walk import contains, substitute, subterms, with_args

MAX_ORDERINGS = 24
INCREASING = ("exp", "log", "sqrt", "tanh", "arctan", "erf", "sinh")
Range = tuple[Term, Term]


def by_parts(world: World, goal: Term) -> Iterator[Plan]:
    """Equal arguments give equal values; sums, means and increasing functions keep order."""
    if not gap_of(goal) or goal.data == "!=":
        return
    (left, right), sign = goal.args, goal.data
    for a, b, flip in ((left, right, 1), (right, left, -1)):
        same = (a.op, a.data) == (b.op, b.data)
        if a.op is Op.SUM and (b is ZERO or (same and a.args[2:] == b.args[2:])) and "=" in sign:
            i, inside = any_index(world, *a.args[2:])
            parts = [substitute(x.args[1], {x.args[0]: i}) if x.args else x for x in (a, b)[::flip]]
            yield [_where_defined(world, relation(parts[0], sign, parts[1]), inside)]
            return
    yield from _inside_means(world, build.sub(left, right), sign)
    yield from _inside_integrals(world, build.sub(left, right), sign)
    if sign == "=" and (pairs := _differing_arguments(left, right)):
        yield [(world, build.equal(*pair)) for pair in pairs]
    if (left.op, left.data) == (right.op, right.data) == (
        Op.FUNCTION,
        left.data,
    ) and left.data in INCREASING:
        yield [(world, relation(left.args[0], sign, right.args[0]))]
    elif left.is_scalar and any(
        scalars.is_call(s, "log") and contains(s, Op.SUM) for s in goal.args
    ):
        yield [(world, relation(build.function("exp", left), sign, build.function("exp", right)))]
    elif left.is_scalar and contains(goal, Op.NORM, Op.FUNCTION):
        sides = list(map(world.scalar, goal.args))
        large = sides[1:] if "<" in sign else sides[:1] if ">" in sign else sides
        roots = any(k % 1 or scalars.is_call(x, "abs") for p in sides for m in p for x, k in m)
        if roots and all(world.is_(side, ">=") for side in large):
            yield [(world, relation(build.power(left, 2), sign, build.power(right, 2)))]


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
    inner = _by_linearity(gap, Op.EXPECTATION, lambda mean: mean.args[0])
    if inner is not gap and not expectations.is_random(world, gap):
        yield [(world, against_zero(inner, sign))]


def _inside_integrals(world: World, gap: Term, sign: str) -> Iterator[Plan]:
    ranges = {part.args[2:] for part in subterms(gap) if part.op is Op.INTEGRAL}
    if len(ranges) != 1 or not (sign.endswith("=") and gap.is_scalar):
        return
    x, (low, high) = world.attempt.fresh(), ranges.pop()
    inner = _by_linearity(gap, Op.INTEGRAL, lambda t: substitute(t.args[1], {t.args[0]: x}))
    outside = _by_linearity(gap, Op.INTEGRAL, lambda t: build.zeros(t.shape))
    linear = inner is not gap and world.holds(against_zero(outside, sign))
    if linear and (between := integrals.between(world, x, low, high)):
        yield [(between, against_zero(build.sub(inner, outside), sign))]


def _where_defined(world: World, part: Term, inside: Term) -> tuple[World, Term]:
    """A sum is defined only if each of its terms is."""
    return world.branch(inside, *conditions(part)), part


def under_one_sum(world: World, goal: Term) -> Iterator[Plan]:
    """Write the gap as one sum over several indices, and compare the term made symmetric in them.

    This is how Lagrange's identity proves the Cauchy–Schwarz inequality.
    """
    found = scalar_gap(goal, "=", ">", ">=")
    if not found:
        return
    gap, sign = found
    entries = world.variant(entries=True)
    poly = entries.scalar(world.canonical(gap))
    outer = _without_summed_denominators(entries, poly, sign)
    for candidate in dict.fromkeys([outer.term, poly.term]):
        yield from _merged(world, entries, entries.scalar(candidate), sign)


def _without_summed_denominators(world: World, poly: Poly, sign: str) -> Poly:
    top, bottom = scalars.cleared(world, poly)
    usable = sign == "=" or world.is_(Poly.of(bottom), ">=")
    return top if usable and any(contains(atom, Op.SUM) for atom, _ in bottom) else poly


def _merged(world: World, entries: World, poly: Poly, sign: str) -> Iterator[Plan]:
    pieces = [
        piece for powers, c in poly.items() for piece in _opened(entries, (), Poly({powers: c}))
    ]
    most: Counter[Range] = Counter()
    for indices, _ in pieces:
        most |= Counter(entries.ranges[index] for index in indices)
    if not most or prod(map(factorial, most.values())) > MAX_ORDERINGS:
        return
    new = {span: [any_index(world, *span) for _ in range(count)] for span, count in most.items()}
    inside = build.all_of(*(fact for pairs in new.values() for _, fact in pairs))
    for pad in (_spread_evenly, _on_the_diagonal)[: 1 + (sign != "=" and max(most.values()) > 1)]:
        terms = []
        for indices, body in pieces:
            own = [[i for i in indices if entries.ranges[i] == span] for span in new]
            for ordering in product(*(permutations(i for i, _ in pairs) for pairs in new.values())):
                names = dict(chain(*map(zip, own, ordering)))
                weights = map(pad, new, ordering, map(len, own))
                terms.append(build.mul(substitute(body.term, names), *weights))
        yield [_where_defined(world, against_zero(build.add(*terms), sign), inside)]


def _spread_evenly(span: Range, indices: tuple[Term, ...], used: int) -> Term:
    """A weight that sums to 1 over the indices that a term does not use."""
    return build.power(build.add(span[1], build.neg(span[0]), ONE), used - len(indices))


def _on_the_diagonal(span: Range, indices: tuple[Term, ...], used: int) -> Term:
    if not used:
        return _spread_evenly(span, indices, used)
    return build.mul(*(build.indicator(build.equal(i, indices[0])) for i in indices[used:]))


def _opened(
    world: World, indices: tuple[Term, ...], poly: Poly
) -> Iterator[tuple[tuple[Term, ...], Poly]]:
    for powers, c in poly.items():
        flat = sums.flattened(world, sums.Piece(indices, powers, ()))
        if flat:
            yield from _opened(world, flat[0], world.scalar(flat[1]) * c)
        else:
            yield indices, Poly({powers: c})

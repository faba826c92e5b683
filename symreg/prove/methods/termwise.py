"""Comparing sums over indices by their general terms."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, permutations, product
from math import factorial, prod

from symreg.prove.methods.plan import Plan, against_zero, any_index, normal_gap, of_one_term
from symreg.prove.normal import definite, scalars, sums
from symreg.prove.normal.world import World
from symreg.prove.poly import Poly
from symreg.terms import Op, Term, build
from symreg.terms.walk import contains, substitute, subterms

MAX_ORDERINGS = 24
Range = tuple[Term, Term]
Indices = tuple[Term, ...]


def under_one_sum(world: World, goal: Term) -> Iterator[Plan]:
    """Write the gap as one sum over several indices, and compare the term made symmetric in them.

    This is how Lagrange's identity proves the Cauchy–Schwarz inequality.
    """
    gap, sign = normal_gap(world, goal)
    hidden = [t for t in subterms(gap) if t.op is Op.POW and not t.is_scalar]
    if not contains(gap, Op.SUM) and not all(definite.is_diagonal(world, t) for t in hidden):
        return  # the entries of an inverse say nothing
    entries = world.variant(entries=True)
    poly = entries.scalar(gap)
    outer = _without_summed_denominators(entries, poly, sign)
    for candidate in dict.fromkeys([outer.term, poly.term]):
        yield from _merged(world, entries, entries.scalar(candidate), sign)


def _without_summed_denominators(world: World, poly: Poly, sign: str) -> Poly:
    top, bottom = scalars.cleared(world, poly)
    usable = sign == "=" or world.is_(Poly.of(bottom), ">=")
    return top if usable and any(contains(atom, Op.SUM) for atom, _ in bottom) else poly


def _merged(world: World, entries: World, poly: Poly, sign: str) -> Iterator[Plan]:
    pieces = list(_opened(entries, (), poly))
    most: Counter[Range] = Counter()
    for indices, _ in pieces:
        most |= Counter(entries.ranges[index] for index in indices)
    if not most or prod(map(factorial, most.values())) > MAX_ORDERINGS:
        return
    new = {span: [any_index(world, *span) for _ in range(count)] for span, count in most.items()}
    inside = build.all_of(*(fact for pairs in new.values() for _, fact in pairs))
    has_diagonal = sign != "=" and max(most.values()) > 1
    for pad in (_spread_evenly, _on_the_diagonal) if has_diagonal else (_spread_evenly,):
        terms = []
        for indices, body in pieces:
            own = [[i for i in indices if entries.ranges[i] == span] for span in new]
            for ordering in product(*(permutations(i for i, _ in pairs) for pairs in new.values())):
                names = dict(chain(*map(zip, own, ordering)))
                weights = map(pad, new, ordering, map(len, own))
                terms.append(build.mul(substitute(body.term, names), *weights))
        yield [of_one_term(world, against_zero(build.add(*terms), sign), inside)]


def _spread_evenly(span: Range, indices: Indices, used: int) -> Term:
    """A weight that sums to 1 over the indices that a term does not use."""
    return (span[1] - span[0] + 1) ** (used - len(indices))


def _on_the_diagonal(span: Range, indices: Indices, used: int) -> Term:
    if not used:
        return _spread_evenly(span, indices, used)
    return build.mul(*(build.indicator(build.equal(i, indices[0])) for i in indices[used:]))


def _opened(world: World, indices: Indices, poly: Poly) -> Iterator[tuple[Indices, Poly]]:
    for powers, c in poly.items():
        if flat := sums.flattened(world, sums.Piece(powers, (), indices)):
            yield from _opened(world, flat[0], world.scalar(flat[1]) * c)
        else:
            yield indices, Poly({powers: c})

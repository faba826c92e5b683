"""Induction on a whole number that bounds a sum, counts the steps of a recurrence or is a power."""

from collections.abc import Iterator

from symreg.prove.methods.plan import Plan, has_extremum, is_fixed
from symreg.prove.normal.world import World
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO, add, relation
from symreg.terms.conditions import conditions
from symreg.terms.walk import size_symbols, substitute, subterms, symbols

HIGHEST_START = 5


def on_a_recurrence(world: World, goal: Term) -> Iterator[Plan]:
    if _has_recurrence(world, goal):
        yield from _induction(world, goal)


def on_a_count(world: World, goal: Term) -> Iterator[Plan]:
    if not _has_recurrence(world, goal) and not has_extremum(goal):
        yield from _induction(world, goal)


def _has_recurrence(world: World, goal: Term) -> bool:
    """Whether a sum counts steps, or a fact steps from t to t + 1 in a family the goal names."""
    bounds = {s for t in subterms(goal) if t.op in (Op.SUM, Op.PRODUCT) for s in t.args[3].free}
    if bounds & goal.free - set(size_symbols(goal)) and not has_extremum(goal):
        return True
    named = {(t.op, t.data) for t in subterms(goal) if t.args and t.args[0].op is Op.SYMBOL}
    for fact in world.known.universal:
        for part in subterms(fact.args[1]):
            stepped = part.args and part.args[0].op is Op.ADD and fact.args[0] in part.args[0].free
            if stepped and (part.op, part.data) in named and part.op in (Op.MEMBER, Op.FUNCTION):
                return True
    return False


def _induction(world: World, goal: Term) -> Iterator[Plan]:
    """The count is renamed, so that facts and shapes keep speaking of the value asked about."""
    counted = {
        symbol
        for part in subterms(goal)
        for place in _counting_places(part)
        for symbol in place.free
    }
    for n in symbols(goal):
        if n not in counted or not is_fixed(world, n) or not world.holds(build.has(n, "integer")):
            continue
        starts = map(build.number, range(HIGHEST_START, -1, -1))
        start = next((s for s in starts if world.holds(relation(n, ">=", s))), None)
        if start is None:
            continue
        for first in dict.fromkeys(
            [start, ZERO if start is ONE and n not in size_symbols(goal) else start]
        ):
            m = world.attempt.fresh()
            base, known, step = (substitute(goal, {n: at}) for at in (first, m, add(m, ONE)))
            before = world.branch(build.in_range(m, first, build.sub(n, ONE)))
            # Being defined at n says nothing about the steps on the way there.
            if world.defines(base) and before.variant(careful=True).holds(*conditions(step)):
                yield [
                    (world, base),
                    (before.branch(*conditions(known), *conditions(step), known), step),
                ]


def _counting_places(term: Term) -> tuple[Term, ...]:
    match term:
        case Term(Op.SUM | Op.PRODUCT, (_, _, _, last)) | Term(Op.POW, (_, last)):
            return (last,)
        case Term(Op.MEMBER, indices):
            return indices
        case Term(Op.FUNCTION, (count, *_), "legendre" | "factorial" | "binomial"):
            return (count,)
    return ()

"""Direct methods: reduce the gap between the two sides until it is plainly zero or positive."""

from collections.abc import Iterator
from itertools import product

from symreg.prove.methods.plan import (
    Plan,
    against_zero,
    any_index,
    gap_of,
    has_extremum,
    scalar_gap,
)
from symreg.prove.normal import arithmetic
from symreg.prove.normal.world import World
from symreg.terms import ONE, Op, Term, build
from symreg.terms.walk import contains, subterms

COMPLETION_ROUNDS = (8, 24, 80)
MAX_LISTED_ENTRIES = 36


def has_matrices(term: Term) -> bool:
    return any(not part.is_scalar for part in subterms(term))


def by_normal_form(world: World, goal: Term) -> Iterator[Plan]:
    if world.holds(goal):
        yield []


def by_completion(world: World, goal: Term) -> Iterator[Plan | None]:
    """Bounded Buchberger completion of the equations between matrices."""
    for rounds in COMPLETION_ROUNDS if has_matrices(goal) and not has_extremum(goal) else ():
        before = dict(world.rewriting.rules)
        if not world.rewriting.complete(rounds):
            return
        if world.rewriting.rules != before:
            world.forget()
            yield from by_normal_form(world, goal)
        yield None


def by_entries(world: World, goal: Term) -> Iterator[Plan]:
    found = gap_of(goal)
    if not found or not has_matrices(goal):
        return
    gap, sign = world.canonical(found[0]), found[1]
    if not any(_has_entries(world, part) for part in subterms(gap)):
        return
    if gap.is_scalar:
        yield from by_normal_form(world.variant(entries=True), against_zero(gap, sign))
        return
    if all(side.op is Op.NUMBER for side in gap.shape):
        places = list(product(*(range(1, int(side.data) + 1) for side in gap.shape)))
        if len(places) <= MAX_LISTED_ENTRIES:
            cells = [build.entry(gap, *map(build.number, place)) for place in places]
            yield [(world, against_zero(cell, sign)) for cell in cells]
            return
    (i, rows), (j, columns) = (
        (ONE, build.TRUE) if side is ONE else any_index(world, ONE, side) for side in gap.shape
    )
    yield [(world.branch(rows, columns), against_zero(build.entry(gap, i, j), sign))]


def _has_entries(world: World, part: Term) -> bool:
    """Whether writing out entries can show more of this part than its letter does."""
    explicit = any(side.op is Op.NUMBER and side is not ONE for side in part.shape)
    kinds = (Op.UNIT, Op.ONES, Op.SUM, Op.BLOCK)
    return (
        explicit
        or part.op in kinds
        or world.known.has(part, "diagonal")
        or any(part in fact.free for fact in world.known.universal if not part.is_scalar)
    )


def by_arithmetic(world: World, goal: Term) -> Iterator[Plan | None]:
    """Factor what logarithms and roots hold, and put the rest to z3."""
    if has_extremum(goal):
        return
    if found := gap_of(goal):
        gap = world.canonical(found[0])
        if found[1] == "=" and not _is_more_than_rational(world, gap):
            return
    careful = world.variant(careful=True)
    yield from by_normal_form(careful, goal)
    yield None
    if scalar_gap(goal, ">", ">=", "!=", "="):
        if arithmetic.entails_once(careful, careful.scalar(build.sub(*goal.args)), goal.data):
            yield []
        explicit = any(
            side.op is Op.NUMBER and side is not ONE for t in subterms(goal) for side in t.shape
        )
        for variant in [careful, careful.variant(entries=True)][: 1 + explicit]:
            if arithmetic.entails(variant, goal, lemmas=True):
                yield []
        if explicit:
            yield from by_normal_form(careful.variant(entries=True), goal)


def _is_more_than_rational(world: World, gap: Term) -> bool:
    """Otherwise the normal form has already said all there is to say about an equation."""
    roots = any((build.value_of(t.args[1]) or 0) % 1 for t in subterms(gap) if t.op is Op.POW)
    return (
        roots
        or bool(world.undecided)
        or contains(gap, Op.FUNCTION, Op.CASES, Op.INTEGRAL, Op.LIMIT)
        or any(
            fact.op is Op.OR or (fact.data == "=" and fact.args[0].is_scalar)
            for fact in world.facts
        )
    )


def without_inverses(world: World, goal: Term) -> Iterator[Plan]:
    """M = 0 if PM = 0 or MP = 0, for a P whose inverse stands at one end of a word of M."""
    found = gap_of(goal)
    if not found or found[1] != "=" or found[0].is_scalar:
        return
    form = world.matrix(found[0])
    gap = form.term(found[0].shape)
    for end in (0, -1):
        for letter in dict.fromkeys(word[end] for word in form if word):
            if letter in world.known.inverses:
                cleared = build.mul(*(letter.args[0], gap)[:: 1 if end == 0 else -1])
                yield [(world, against_zero(cleared, "="))]

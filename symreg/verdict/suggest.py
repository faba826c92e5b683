"""What would make a false claim true: one more assumption, or one edit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

from symreg.clock import now
from symreg.sample import Screen
from symreg.show import text
from symreg.terms import Claim, Op, Term, build
from symreg.terms.walk import conjuncts, resize, size_symbols, subterms, symbols
from symreg.verdict.edits import (
    OTHER_SIGNS,
    SLIPS,
    SLIPS_IN_A_BOUND,
    Edit,
    Slip,
    letters_in,
    single_edits,
)
from symreg.verdict.judge import judge
from symreg.verdict.status import Status

SECONDS = 2.0
MAX_EDITS = 4000
MAX_CANDIDATES = 8
MAX_PROOFS = 3  # of each kind
MAX_LETTERS = 8
# The weakest first.
QUALITIES = ("symmetric", "positive semidefinite", "positive definite", "diagonal", "orthogonal")


def suggest(claim: Claim, seconds: float = SECONDS) -> str | None:
    """A sentence on a change after which the claim is proved."""
    deadline = now() + seconds
    fact = _first_proved(claim, _properties(claim), deadline)
    if fact is None and (edit := _saving_edit(claim, deadline)):
        return f"did you mean {text(edit.new)}?"
    fact = fact or _first_proved(claim, _conditions(claim), deadline)
    return f"holds if {in_words(fact)}" if fact else None


def in_words(fact: Term) -> str:
    if fact.op is Op.IS:
        return f"{text(fact.args[0])} is {fact.data}"
    if fact.op is Op.INDEPENDENT:
        names = " and ".join(map(text, fact.args))
        return f"{names} are independent" if fact.args[1:] else f"the {names} are independent"
    if fact.op is Op.AND:
        return " and ".join(map(in_words, fact.args))
    return text(fact)


def holds(claim: Claim, seconds: float = SECONDS) -> bool | None:
    """Whether the claim survives a few points; None if there is no point to try it at."""
    return Screen(claim, now() + seconds).holds


def _saving_edit(claim: Claim, deadline: float) -> Edit | None:
    """An edit of the goal after which it is proved."""
    slips = SLIPS_IN_A_BOUND if claim.goal.data in OTHER_SIGNS else SLIPS
    found = islice(likely_edits(claim, (deadline - now()) / 2, slips), MAX_CANDIDATES)
    for edit in sorted(found, key=lambda edit: _awkwardness(claim.goal, edit))[:MAX_PROOFS]:
        if _status(replace(claim, goal=edit.whole), deadline) is Status.PROVED:
            return edit
    return None


def _awkwardness(goal: Term, edit: Edit) -> int:
    """A short edit is likelier than a long one, and one of the result than one of the start."""
    on_left = goal.op is Op.RELATION and edit.whole.args[0] is not goal.args[0]
    return max(edit.whole.size - goal.size, -1) + 2 * on_left


def likely_edits(
    claim: Claim, seconds: float = SECONDS, slips: Sequence[Slip] = SLIPS
) -> Iterator[Edit]:
    """The edits after which the goal holds at the sampled points, the likeliest first."""
    deadline = now() + seconds
    screen = Screen(claim, deadline, thorough=True)
    for edit in islice(
        single_edits(claim.goal, letters_in(claim.goal)[:MAX_LETTERS], slips), MAX_EDITS
    ):
        if now() > deadline:
            return
        goal = edit.whole
        trivial = goal.op is Op.RELATION and goal.args[0] is goal.args[1]
        if trivial or not screen.passes(goal):
            continue
        if holds(replace(claim, goal=goal), deadline - now()):
            yield edit


def saving_assumptions(
    claim: Claim, properties_only: bool = False, seconds: float = SECONDS
) -> Iterator[Term]:
    """The single facts under which the claim holds at the sampled points, the plainest first.

    With `properties_only`, a fact gives a property to one symbol that has none declared.
    """
    candidates = [*_properties(claim), *([] if properties_only else _conditions(claim))]
    return _likely(claim, iter(candidates), now() + seconds)


def _assuming(claim: Claim, fact: Term) -> Claim:
    if fact.data == "=" and set(fact.args) <= set(size_symbols(claim.expanded.goal)):
        same = {fact.args[0]: fact.args[1]}
        return Claim(resize(claim.goal, same), tuple(resize(x, same) for x in claim.facts))
    return replace(claim, facts=(*claim.facts, fact))


def _likely(claim: Claim, facts: Iterator[Term], deadline: float) -> Iterator[Term]:
    for fact in facts:
        if (left := deadline - now()) > 0 and holds(_assuming(claim, fact), left):
            yield fact


def _first_proved(claim: Claim, facts: Iterator[Term], deadline: float) -> Term | None:
    tried = islice(_likely(claim, facts, deadline), MAX_PROOFS)
    return next((f for f in tried if _status(_assuming(claim, f), deadline) is Status.PROVED), None)


def _status(claim: Claim, deadline: float) -> Status:
    return judge(claim, seconds=max(deadline - now(), SECONDS / 4)).status


def _unknowns(claim: Claim) -> tuple[list[Term], list[Term], set[Term]]:
    """The goal's plain symbols, its random ones, and those that some fact constrains."""
    goal, facts = claim.expanded.goal, list(conjuncts(*claim.expanded.facts))
    declared = [f for f in facts if f.op in (Op.INDEPENDENT, Op.DISTRIBUTED) or f.data == "random"]
    random = {x for f in declared for x in (f.args[:1] if f.op is Op.DISTRIBUTED else f.args)}
    sizes = size_symbols(goal)
    found = [x for x in symbols(goal) if x not in sizes][:MAX_LETTERS]
    constrained = {x for f in facts if f.data != "random" for x in f.args if x.op is Op.SYMBOL}
    return [x for x in found if x not in random], [x for x in found if x in random], constrained


def _qualities_of(x: Term) -> Iterator[Term]:
    if x.is_scalar:
        yield from (build.relation(x, sign, build.ZERO) for sign in ("!=", ">=", ">"))
    elif x.rows is x.columns:
        yield from (build.has(x, quality) for quality in QUALITIES)


def _properties(claim: Claim) -> Iterator[Term]:
    plain, random, constrained = _unknowns(claim)
    yield from (fact for x in plain if x not in constrained for fact in _qualities_of(x))
    if len(random) > 1 and not any(fact.op is Op.INDEPENDENT for fact in claim.expanded.facts):
        yield build.independent(*random)
    for x in random:
        if x not in constrained:
            yield build.equal(build.expectation(x), build.ZERO)


def _conditions(claim: Claim) -> Iterator[Term]:
    plain, random, constrained = _unknowns(claim)
    goal = claim.expanded.goal
    yield from (fact for x in plain if x in constrained for fact in _qualities_of(x))
    yield from (build.equal(build.expectation(x), build.ZERO) for x in random if x in constrained)
    for a, b in combinations(plain, 2):
        if a.shape == b.shape and not a.is_scalar:
            if a.rows is a.columns:
                yield build.equal(build.mul(a, b), build.mul(b, a))
            elif a.columns is build.ONE:
                yield build.equal(build.mul(build.transpose(a), b), build.ZERO)
        elif a.shape == b.shape:
            yield build.relation(build.mul(a, b), ">=", build.ZERO)
    squares = [x for x in plain if x.rows is x.columns and not x.is_scalar]
    if len(squares) > 1:
        yield build.all_of(*(build.has(x, "symmetric") for x in squares))
    yield from (build.equal(m, n) for m, n in combinations(size_symbols(goal)[:4], 2))
    for part in subterms(goal):
        if part.op is Op.FUNCTION and part.data in ("max", "min") and part.is_scalar:
            a, b = part.args[:2]
            if part.free <= goal.free:
                yield from (build.relation(a, sign, b) for sign in ("<=", ">="))

"""What would make a false claim true: one more assumption, or one edit."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, islice

from symreg.clock import now
from symreg.sample import Screen
from symreg.show import text
from symreg.terms import Claim, Op, Term, build
from symreg.terms.chance import MOMENTS, random_families
from symreg.terms.term import EXTREMA
from symreg.terms.walk import conjuncts, resize, size_symbols, subterms
from symreg.verdict.edits import OTHER_SIGNS, Edit, letters_in, single_edits
from symreg.verdict.judge import judge
from symreg.verdict.slips import RARE_SLIPS, SLIPS
from symreg.verdict.status import Status

SECONDS = 2.0
MAX_EDITS = 4000
MAX_CANDIDATES = 8
MAX_PROOFS = 3  # of each kind
MAX_LETTERS = 8
EFFORT = 3  # times the steps for one link of a document, since here there is only one claim
# The weakest first.
QUALITIES = ("symmetric", "positive semidefinite", "positive definite", "diagonal", "orthogonal")
# Most other edits would mend an inequality merely by making it slack.
SLIPS_IN_A_BOUND = ("transpose", "order", "factor")
COSTLY = (Op.INTEGRAL, Op.LIMIT, Op.SUM, *EXTREMA, *MOMENTS)

Change = tuple[Claim, str]  # another claim, and how to put it to the author


def suggest(claim: Claim, seconds: float = SECONDS) -> str | None:
    """A sentence on a change after which the claim is proved."""
    deadline, is_bound = now() + seconds, claim.goal.data in OTHER_SIGNS
    for changes in (
        _assumed(claim, _properties(claim), deadline),
        _edited(claim, SLIPS_IN_A_BOUND if is_bound else SLIPS, deadline),
        _assumed(claim, _conditions(claim), deadline),
        () if is_bound else _edited(claim, RARE_SLIPS, deadline),
        _weakened(claim, deadline),
    ):
        failed = 0
        for changed, sentence in changes:
            status = judge(changed, seconds=max(deadline - now(), SECONDS / 4)).status
            if status is Status.PROVED:
                return sentence
            if (failed := failed + (status is not Status.REFUTED)) == MAX_PROOFS:
                break
    return None


def _assumed(claim: Claim, facts: Iterable[Term], deadline: float) -> Iterator[Change]:
    for fact in _saving(claim, facts, deadline):
        yield _assuming(claim, fact), f"holds if {in_words(fact)}"


def _edited(claim: Claim, kinds: Iterable[str], deadline: float) -> Iterator[Change]:
    if not any(side.args for side in claim.goal.args):
        return  # x = 1 is no slip for an identity
    found = islice(likely_edits(claim, (deadline - now()) / 2, kinds, EFFORT), MAX_CANDIDATES)
    for edit in sorted(found, key=_awkwardness):
        yield replace(claim, goal=edit.whole), f"did you mean {text(edit.new)}?"


def _awkwardness(edit: Edit) -> int:
    """A short edit is likelier than a long one, and one of the result than one of the start."""
    on_left = edit.whole.op is Op.RELATION and edit.whole.args[0] is not edit.before.args[0]
    return max(edit.whole.size - edit.before.size, -1) + 2 * on_left


def _weakened(claim: Claim, deadline: float) -> Iterator[Change]:
    goal = claim.goal
    for sign in ("<=", ">=") if goal.data == "=" and goal.args[0].is_scalar else ():
        bound = replace(claim, goal=Term(goal.op, goal.args, sign))
        if holds(bound, deadline - now()):
            yield bound, f"only the inequality {text(bound.goal)} holds"


def in_words(fact: Term) -> str:
    if fact.op is Op.IS:
        return f"{text(fact.args[0])} is {fact.data}"
    if fact.op is Op.INDEPENDENT:
        names = " and ".join(map(text, fact.args))
        return f"{names} are independent"
    if fact.op is Op.AND:
        return " and ".join(map(in_words, fact.args))
    return text(fact)


def holds(claim: Claim, seconds: float = SECONDS) -> bool | None:
    """Whether the claim survives a few points; None if there is no point to try it at."""
    return Screen(claim, now() + seconds).holds


def likely_edits(
    claim: Claim, seconds: float = SECONDS, kinds: Iterable[str] = tuple(SLIPS), effort: int = 1
) -> Iterator[Edit]:
    """The edits after which the goal holds at the sampled points, the likeliest first."""
    goal, deadline = claim.goal, now() + seconds
    screen = Screen(claim, deadline, thorough=True, effort=effort)
    edits = single_edits(goal, letters_in(goal)[:MAX_LETTERS], kinds, claim.facts)
    for edit in _cheap_first(goal, islice(edits, MAX_EDITS)):
        if screen.is_spent or now() > deadline:
            return
        mended = replace(claim, goal=edit.whole)
        if screen.passes(edit.whole) and not edit.is_idle and holds(mended, deadline - now()):
            yield edit


def _cheap_first(goal: Term, edits: Iterable[Edit]) -> Iterator[Edit]:
    """An edit inside an integral takes as long as hundreds of others."""
    costly, later = {part for part in subterms(goal) if part.op in COSTLY}, []
    for edit in edits:
        if not costly or costly.issubset(subterms(edit.whole)):
            yield edit
        else:
            later.append(edit)
    yield from later


def saving_assumptions(
    claim: Claim, properties_only: bool = False, seconds: float = SECONDS
) -> Iterator[Term]:
    """The single facts under which the claim holds at the sampled points, the plainest first.

    With `properties_only`, a fact gives a property to one symbol that has none declared.
    """
    candidates = [*_properties(claim), *([] if properties_only else _conditions(claim))]
    return _saving(claim, candidates, now() + seconds)


def _assuming(claim: Claim, fact: Term) -> Claim:
    if fact.data == "=" and fact.args[0] in size_symbols(claim.expanded.goal):
        same = {fact.args[0]: fact.args[1]}
        return Claim(resize(claim.goal, same), tuple(resize(x, same) for x in claim.facts))
    return replace(claim, facts=(*claim.facts, fact))


def _saving(claim: Claim, facts: Iterable[Term], deadline: float) -> Iterator[Term]:
    for fact in facts:
        if (left := deadline - now()) > 0 and holds(_assuming(claim, fact), left):
            yield fact


def _unknowns(claim: Claim) -> tuple[list[Term], list[Term]]:
    """The goal's plain symbols, and its random ones."""
    goal, random = claim.expanded.goal, random_families(claim.expanded.facts)
    found = letters_in(goal)[len(size_symbols(goal)) :][:MAX_LETTERS]
    return [x for x in found if x not in random], [x for x in found if x in random]


def _properties(claim: Claim, declared: bool = False) -> Iterator[Term]:
    """Of the symbols that no fact constrains, or else of those that one does."""
    (plain, random), facts = _unknowns(claim), list(conjuncts(*claim.expanded.facts))
    constrained = {x for fact in facts if fact.data != "random" for x in fact.args}
    for x in (x for x in plain if (x in constrained) == declared):
        if x.is_scalar:
            yield from (build.relation(x, sign, build.ZERO) for sign in ("!=", ">=", ">"))
        elif x.rows is x.columns:
            yield from (build.has(x, quality) for quality in QUALITIES)
    if random[1:] and not declared and all(fact.op is not Op.INDEPENDENT for fact in facts):
        yield build.independent(*random)
    centred = (x for x in random if (x in constrained) == declared)
    yield from (build.equal(build.expectation(x), build.ZERO) for x in centred)


def _conditions(claim: Claim) -> Iterator[Term]:
    goal, plain = claim.expanded.goal, _unknowns(claim)[0]
    yield from _properties(claim, declared=True)
    for a, b in combinations(plain, 2):
        if a.is_scalar and b.is_scalar:
            yield build.relation(build.mul(a, b), ">=", build.ZERO)
        elif a.shape == b.shape and a.rows is a.columns:
            yield build.equal(build.mul(a, b), build.mul(b, a))
        elif a.shape == b.shape and a.columns is build.ONE:
            yield build.equal(build.mul(build.transpose(a), b), build.ZERO)
    squares = [x for x in plain if x.rows is x.columns and not x.is_scalar]
    if len(squares) > 1:
        yield build.all_of(*(build.has(x, "symmetric") for x in squares))
    sizes = [*size_symbols(goal)[:4], build.number(2)]
    yield from (build.equal(m, n) for m, n in combinations(sizes, 2))
    for part in subterms(goal):
        is_choice = part.op is Op.FUNCTION and part.data in ("max", "min")
        if is_choice and part.is_scalar and part.free <= goal.free:
            yield from (build.relation(part.args[0], sign, part.args[1]) for sign in ("<=", ">="))

"""The search for a small edit of a term that makes a link hold."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from symreg.clock import now
from symreg.documents.trial.attempt import SECONDS, holds
from symreg.documents.trial.likeness import atoms, differ_in_numbers
from symreg.errors import InputError
from symreg.sample import Screen
from symreg.terms import Claim, Op, Term, build
from symreg.terms.walk import rewrite, subterms, with_args
from symreg.verdict import suggest
from symreg.verdict.edits import Edit, letters_in, single_edits

MAX_EDITS, MAX_REPAIRS = 1500, 4
NUMERIC = ("sign", "number", "factor", "surplus", "twice")  # the slips in a sign or a number
_FIRST_INDEX = {Op.MEMBER: 0, Op.ENTRY: 1, Op.SUM: 2, Op.PRODUCT: 2}
_INDICES = (Op.SYMBOL, Op.NUMBER, Op.ADD, Op.MEMBER)
_PRODUCTS = (Op.NEG, Op.MUL, Op.DIV, Op.POW)

ClaimWith = Callable[[Term], Claim]  # the claim that is built on a part, or on an edit of it


def candidates(
    part: Term, claim_with: ClaimWith, kinds: Iterable[str], effort: float = 1
) -> Iterator[Edit]:
    """The edits of a part after which its claim passes a first look, the likeliest first."""
    claim = claim_with(part)
    screen = Screen(claim, deadline := now() + SECONDS, thorough=True, effort=effort)
    letters = letters_in(claim.goal)[: suggest.MAX_LETTERS]
    edits = single_edits(part, letters, kinds, [claim.goal, *claim.facts])
    for edit in islice(edits, int(effort * MAX_EDITS)):
        if screen.holds is None or screen.is_spent or now() > deadline:
            return
        with suppress(InputError):
            claim = claim_with(edit.whole)
            if screen.passes(claim.goal) and not _is_far_fetched(edit) and suggest.holds(claim):
                yield edit


def keeping_symbols(part: Term, claim_with: ClaimWith, kinds: Iterable[str]) -> Iterator[Edit]:
    """Those of the first few that lose no symbol, and make the claim true."""
    for edit in islice(candidates(part, claim_with, kinds), MAX_REPAIRS):
        if atoms(edit.whole) >= atoms(part) and holds(claim_with(edit.whole)):
            yield edit


def in_numbers(part: Term, claim_with: ClaimWith, or_transposes: bool = False) -> Iterator[Edit]:
    """Those that make a false claim true by its signs and factors alone."""
    if holds(claim_with(part)) is False:
        for edit in candidates(part, claim_with, NUMERIC + ("transpose",) * or_transposes):
            is_turned = or_transposes and _untransposed(part) is _untransposed(edit.whole)
            if (is_turned or differ_in_numbers(part, edit.whole)) and holds(claim_with(edit.whole)):
                yield edit


def with_side(claim: Claim, k: int, side: Term) -> Claim:
    sides = [side if place == k else old for place, old in enumerate(claim.goal.args)]
    return replace(claim, goal=with_args(claim.goal, sides))


def _untransposed(term: Term) -> Term:
    return rewrite(term, lambda part: part.args[0] if part.op is Op.TRANSPOSE else part)


def _is_far_fetched(edit: Edit) -> bool:
    """Whether it drops a derivative, call or case, or does more than shift an index or a bound."""

    def oddities(term: Term) -> int:
        parts = list(subterms(term))
        indices = [i for p in parts for i in p.args[_FIRST_INDEX.get(p.op, len(p.args)) :]]
        odd = [index for index in indices if index.op not in _INDICES]
        odd += [p for p in parts if p.op in (Op.INTEGRAL, Op.SUM) and p.args[2] is p.args[3]]
        odd += [p for p in parts if p.op is Op.CASES and len(set(p.args[::2])) == 1]
        odd += [p for p in parts if p.op in _PRODUCTS and build.ZERO in p.args]
        return len(odd) - sum(part.op in (Op.DERIVATIVE, Op.APPLY) for part in parts)

    return edit.is_idle or oddities(edit.whole) > oddities(edit.before)

"""Edits as evidence.

A link that needs a missed definition or condition is almost never one small edit away from an
identity, and a slip usually is.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from symreg.documents.evidence import unsaid
from symreg.documents.evidence.suspect import MARKED, Suspect
from symreg.documents.report import Outcome
from symreg.documents.text import cues
from symreg.documents.trial import likeness, mending
from symreg.documents.trial.attempt import holds, link_holds, may_hold, refutation
from symreg.documents.trial.likeness import atoms, differ_in_numbers, differ_once, exchanged
from symreg.documents.trial.mending import MAX_REPAIRS, NUMERIC
from symreg.read.retyping import regrouped, turned_products
from symreg.show import plain, text
from symreg.terms import Claim, Op, Term, build
from symreg.terms.chance import MOMENTS, NAMED
from symreg.terms.walk import contains, size_symbols, subterms, with_args
from symreg.verdict.edits import Edit
from symreg.verdict.slips import RARE_SLIPS, SLIPS, operands

LONG, LARGEST = 8, 150  # nodes in a side, and in a link
# Not a lost term, which is just what a step that uses xᵀy = 0 looks like.
_RARE = [kind for kind in RARE_SLIPS if kind != "lost term"]
_MISPRINTS = ("transpose", "order", "letter", "name", "swap")
_ON_THE_LEFT = [kind for kind in (*SLIPS, "nesting") if kind != "missing factor"]
_UNDER_A_GUESS = (*NUMERIC, "transpose", "order", "power", "function", "bracket", "recurring")
_SCALINGS = ("factor", "missing factor", "surplus")
_IN_ONE_TERM = ("missing factor", "lost factor", "power", "number")
_IN_A_DEFINITION = (*_SCALINGS[:2], "transpose", "sign", "order", "power", "operation", "letter")


def is_variant(suspect: Suspect) -> bool:
    """Whether the sides differ in one place, as in P² = P, or an old and a new f(x)."""
    is_remote = suspect.restated or suspect.is_distant
    left, right = (suspect.goal if is_remote else suspect.claim.goal).args
    if not suspect.left | suspect.right:
        return False
    if differ_in_numbers(left, right):
        if is_remote:
            return not (suspect.restated and cues.REWRITING.search(suspect.passage.lead))
        return not suspect.in_chain and differ_once(left, right)
    return differ_once(left, right)


def first(suspect: Suspect, is_variant: bool) -> Edit | None:
    """The likeliest edit that mends the link, and that nothing which was missed could explain."""
    if is_variant and not suspect.link.step:
        return None
    # The more edits are tried, the likelier one holds by chance; a lone link may be anything.
    sizes = [side.size for side in suspect.claim.goal.args]
    is_long = (max if suspect.left == suspect.right else min)(sizes) > LONG
    evaluates = suspect.computes or contains(suspect.claim.goal.args[0], Op.SUM, *MOMENTS)
    is_step = suspect.in_chain or evaluates or is_long
    on_right = NUMERIC if is_variant or sum(sizes) > LARGEST else [*SLIPS, *_RARE * is_step]
    if suspect.is_narrower or suspect.has_a_stale_law:  # a new letter could make use of those facts
        on_right = [kind for kind in on_right if kind in _UNDER_A_GUESS]
    is_left_trusted = on_right is NUMERIC or suspect.is_left_sound or suspect.is_narrower
    on_left = NUMERIC if is_left_trusted else _ON_THE_LEFT
    for edit in chain(_of_side(suspect, 1, on_right), _of_side(suspect, 0, on_left)):
        # Of sides that differ in one place, only a wrong sign or factor elsewhere tells.
        if is_variant and (not suspect.is_numeric(edit) or differ_in_numbers(*edit.whole.args)):
            continue
        is_mended = may_hold if edit.kind == "sign" else holds
        if _is_telling(suspect, edit) and is_mended(replace(suspect.claim, goal=edit.whole)):
            return edit
    return None


def _of_side(suspect: Suspect, k: int, kinds: Iterable[str]) -> Iterator[Edit]:
    claim, claim_with = suspect.claim, partial(mending.with_side, suspect.claim, k)
    # Between sides with different symbols, a repair turns up early or not at all.
    effort = 1 if suspect.left == suspect.right else 1 / 3
    edits = mending.candidates(claim.goal.args[k], claim_with, kinds, effort)
    for edit in islice(edits, MAX_REPAIRS):
        if edit.whole is not claim.goal.args[1 - k]:
            yield Edit(claim_with(edit.whole).goal, claim.goal, edit.kind)


def in_a_definition(suspect: Suspect) -> Outcome | None:
    """The slip may be in a definition that was given just before, or after "where"."""
    claim, since = suspect.claim, suspect.context.ledger.paragraph - 2
    beside = {old.head.name for old in suspect.definitions if old.paragraph >= since}
    lost, gained = likeness.unmatched(claim)
    if suspect.restated or gained or (lost and not suspect.computes):
        return None
    for fact in claim.facts:
        if fact.op is Op.DEFINE and fact.args[0].data in beside:
            (name, body), claim_with = fact.args, partial(_redefined, claim, fact)
            for edit in mending.keeping_symbols(body, claim_with, _IN_A_DEFINITION):
                return refutation(claim, f"{text(name)} = {text(edit.whole)}")
    return None


def in_the_text(suspect: Suspect) -> Outcome | None:
    """A slip that changes a shape, as an inner product for an outer one, is no edit of a term."""
    link = suspect.link
    sides = turned_products(link.right) if suspect.left == suspect.right else iter(())
    if suspect.attempt.reading.changes and suspect.is_comparable:  # its shapes only just fit
        sides = chain(sides, regrouped(link.right))
    for side in sides:
        if link_holds(link.between(link.left, side), suspect.attempt.scope):
            return refutation(suspect.claim, plain(side.text))
    return None


def _redefined(claim: Claim, definition: Term, body: Term) -> Claim:
    new = with_args(definition, (definition.args[0], body))
    return replace(claim, facts=tuple(new if f is definition else f for f in claim.facts)).expanded


def is_plain_slip(suspect: Suspect, edit: Edit) -> bool:
    """Whether it mends a misprint, or one term, which no dropped constant accounts for."""
    if edit.kind in (*_MISPRINTS, "function", "operation"):
        return suspect.is_on_right(edit)
    before, after = (
        sorted(len(part.args) for part in subterms(goal) if part.op is Op.ADD)
        for goal in (suspect.claim.goal, edit.whole)
    )
    is_factor = suspect.is_numeric(edit) or edit.kind in _IN_ONE_TERM
    return is_factor and before == after and not _rescales(suspect, edit)


def may_be_scale(suspect: Suspect, edit: Edit | None) -> bool:
    """Whether a constant that has moved into another symbol could account for it."""
    is_whole = edit is None or (edit.kind in _SCALINGS and _rescales(suspect, edit))
    return is_whole or suspect.is_numeric(edit)


def _rescales(suspect: Suspect, edit: Edit) -> bool:
    """Whether the edit multiplies a whole side, as when a loss gains a ½ or changes sign."""
    return all(map(likeness.is_multiple, suspect.claim.goal.args, edit.whole.args))


def _is_telling(suspect: Suspect, edit: Edit) -> bool:
    """Whether nothing that was missed could explain why this edit makes the link hold."""
    is_anew = suspect.restated and not cues.REWRITING.search(suspect.passage.lead)
    is_rescaled = is_anew and suspect.passage.joint != "row" and _rescales(suspect, edit)
    if is_rescaled or _gives_a_value(suspect, edit) or _empties(suspect, edit):
        return False
    is_lone = not (suspect.in_chain or suspect.computes)
    if (is_lone and _drops_a_matrix(edit)) or _kills_a_term(suspect, edit):
        return False
    is_plain = _roots(edit.before) == _roots(edit.whole)
    if suspect.is_numeric(edit) or (is_plain and edit.kind == "function"):
        return True  # no property of a symbol looks like a lost log
    if _mends_a_guess(suspect, edit) or _swaps_equals(suspect, edit):
        return False
    if is_plain and edit.kind == "operation":
        return True
    if edit.kind == "surplus" and suspect.computes and suspect.mentions(cues.DEPENDING):
        return False
    drops_small_term = edit.whole.size < edit.before.size - 2 and suspect.has_small_symbol
    involved = atoms(edit.old) ^ atoms(edit.new) or atoms(edit.old)
    return not drops_small_term and not unsaid.doubt(suspect, involved, properties_only=True)


def _gives_a_value(suspect: Suspect, edit: Edit) -> bool:
    """Whether it only shows that something may be 0 or 1, as Σp or a "unit variance" is."""
    claim = suspect.attempt.plain
    before, after = (replace(claim, goal=x).expanded.goal for x in (edit.before, edit.whole))
    strays = suspect.strays if edit.kind in _MISPRINTS else set()
    # Nobody writes a for b in one place of a side, and b in another.
    is_slip_of_pen = edit.kind in ("letter", "name") and atoms(after.args[1]) < suspect.right
    is_solving = suspect.context.premises and not (suspect.link.step or suspect.computes)
    is_slip_of_pen &= suspect.is_on_right(edit) and not is_solving
    if is_slip_of_pen and not suspect.mentions(cues.EQUATING):
        strays = strays | (atoms(edit.old) - suspect.left)
    wanted = likeness.quantities(before) - strays
    is_new_factor = edit.kind.endswith(" factor") and suspect.left - suspect.right
    if not atoms(after) >= wanted or (is_new_factor and suspect.mentions(cues.NORMING)):
        return True
    is_one_symbol = _count(edit.whole) == _count(edit.before) + 1
    is_small = is_one_symbol and edit.whole.size - edit.before.size < 6
    return edit.kind == "lost factor" and not is_small


def _empties(suspect: Suspect, edit: Edit) -> bool:
    """Whether it leaves 0 = 0, which many an edit can."""
    if not suspect.right or (suspect.is_on_right(edit) and suspect.is_numeric(edit)):
        return False
    vanishes = build.equal(edit.whole.args[0], build.ZERO)
    return holds(replace(suspect.claim, goal=vanishes)) is not False


def _kills_a_term(suspect: Suspect, edit: Edit) -> bool:
    """Whether it mends by making one term 0, as a fact that was not seen would."""
    old = {term for side in edit.before.args for term in operands(Op.ADD, side)}
    new = [term for side in edit.whole.args if side.op is Op.ADD for term in side.args]
    zeros = (build.equal(term, build.ZERO) for term in new if term not in old and atoms(term))
    return any(holds(replace(suspect.claim, goal=zero)) for zero in zeros)


def _drops_a_matrix(edit: Edit) -> bool:
    """As would make an identity of any equation for an eigenvector."""
    blocks = [sum(part.op is Op.BLOCK for part in subterms(x)) for x in (edit.before, edit.whole)]
    return blocks[1] < blocks[0]


def _mends_a_guess(suspect: Suspect, edit: Edit) -> bool:
    """A function that was not defined may have any property, and a guessed shape may be wrong."""
    if edit.kind in ("nesting", "bracket") and contains(suspect.goal, *MOMENTS):
        moves_a_mean = contains(edit.old, *MOMENTS) and len(edit.old.free) > 1
        if moves_a_mean or contains(edit.old, Op.SUM):
            return True  # what is constant or independent is seldom declared
    is_mild = suspect.link.step and edit.kind not in ("nesting", "lost factor", "surplus")
    calls = [{p for p in subterms(x) if p.op is Op.APPLY} for x in (edit.before, edit.whole)]
    is_mild = is_mild or (calls[0] == calls[1] and edit.kind not in ("lost factor", "surplus"))
    if contains(suspect.goal, Op.APPLY) and not is_mild:
        return True
    guessed = suspect.attempt.reading.inferred
    shaped = {part.data for part in suspect.goal.free if not part.is_scalar}
    arrays = {part.data for part in subterms(edit.new) if not part.is_scalar} - atoms(edit.old)
    sizes = {size.data for size in size_symbols(edit.before)} & exchanged(edit.before, edit.whole)
    adds_a_guess = edit.kind.endswith(" factor") and arrays & guessed
    return bool(adds_a_guess or (sizes and guessed & shaped))


def _swaps_equals(suspect: Suspect, edit: Edit) -> bool:
    """In some places y may stand for ŷ, X for a Y of the same law, or i for j by symmetry."""
    swapped = exchanged(edit.before, edit.whole)
    counters = {part.args[0].data for part in subterms(edit.before) if part.op is Op.SUM}
    is_marked = any(map(MARKED.search, swapped - suspect.strays))
    moments = [part for part in subterms(edit.old, edit.new) if part.op in MOMENTS]
    is_joint = any(swapped <= atoms(moment) for moment in moments)
    return bool(swapped and (is_marked or swapped <= counters or (moments and not is_joint)))


def _count(term: Term) -> int:
    return (term.op in NAMED) + sum(map(_count, term.args))


def _roots(term: Term) -> int:
    return sum(part.data in ("abs", "sqrt") for part in subterms(term))

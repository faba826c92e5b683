"""Whether a link that fails is a slip, or rests on something that was not understood.

It is a slip if a small edit mends it (`repairs`) or it is a step of a calculation that can have
used nothing else (`calculation`), unless it is meant loosely (`excuses`) or something that may
have been missed would save it (`unsaid`).
"""

from dataclasses import replace

from symreg.documents.evidence import calculation, densities, excuses, repairs, unsaid
from symreg.documents.evidence.suspect import Restatement, Suspect
from symreg.documents.report import FLAGS, Outcome, given, unchecked
from symreg.documents.text import cues
from symreg.documents.text.links import EQUALS, ORDERS
from symreg.documents.trial.attempt import holds, refutation, verdict_on
from symreg.terms import Op, Term
from symreg.terms.walk import contains

__all__ = ["Restatement", "Suspect", "excuses", "is_reversed", "weigh"]

FIRST_READINGS = 2
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "<<=": ">>=", ">>=": "<<="}


def weigh(suspect: Suspect) -> Outcome:
    attempt, passage = suspect.attempt, suspect.passage
    if reason := excuses.for_any_slip(passage):
        return reason
    if suspect.link.sign in EQUALS and not passage.is_supposed and densities.are_mixed_up(suspect):
        return refutation(suspect.claim)
    if reason := excuses.in_form(suspect):
        return reason
    is_posed = cues.POSING.search(passage.words) and suspect.link is passage.links[-1]
    is_worked_out = suspect.computes and suspect.left == suspect.right
    is_required = passage.is_supposed and not (suspect.in_chain or is_worked_out)
    if is_required or (is_posed and not suspect.computes):
        return given("a condition")
    # Other readings cost most, so only the likeliest are tried unless it looks wrong.
    outcome = attempt.under_other_readings(FIRST_READINGS if suspect.is_comparable else 0)
    outcome = outcome or (_inequality if suspect.link.sign in ORDERS else _equation)(suspect)
    return (outcome.status in FLAGS and attempt.under_other_readings()) or outcome


def _equation(suspect: Suspect) -> Outcome:
    is_variant = suspect.is_comparable and repairs.is_variant(suspect)
    repair = repairs.first(suspect, is_variant) if suspect.is_comparable else None
    if contains(suspect.goal, Op.ORDER) and not (
        suspect.has_small_symbol and suspect.is_numeric(repair)
    ):
        return unchecked("does not hold near 0, but another limit may be meant")
    is_plain = repair is not None and repairs.is_plain_slip(suspect, repair)
    if reason := excuses.in_words(suspect.passage, is_plain, repairs.may_be_scale(suspect, repair)):
        return reason
    if is_variant and not repair:
        return unchecked("its sides differ in one place, so it may state a property")
    if saved := suspect.is_comparable and unsaid.conditional(suspect, repair):
        return saved
    if not (repair or is_variant) and (narrower := unsaid.with_the_usual(suspect)):
        return _equation(narrower)
    doubt = unsaid.doubt(suspect)
    other = None
    if not (repair or doubt):
        other = repairs.in_a_definition(suspect) or repairs.in_the_text(suspect)
    if not (repair or other or calculation.is_bridged(suspect) or calculation.is_closed(suspect)):
        return unchecked(doubt or "does not hold for all values; it may need context")
    return unsaid.other_meaning(suspect, repair) or other or refutation(suspect.claim, repair)


def _inequality(suspect: Suspect) -> Outcome:
    outcome = excuses.in_words(suspect.passage) or is_reversed(suspect)
    return outcome or unchecked("does not hold for all values; it may be a condition")


def is_reversed(suspect: Suspect) -> Outcome | None:
    """An inequality whose reverse always holds cannot be meant as a condition."""
    link, passage = suspect.link, suspect.passage
    one_way = all(other.sign in (*EQUALS, link.sign) for other in passage.links)
    is_stated = link.step or (suspect.left and suspect.right and not passage.is_aside)
    if not (one_way and is_stated and passage.sides[-1].source.display) or passage.is_supposed:
        return None
    if link.sign not in _REVERSED or suspect.is_distant or excuses.in_words(passage):
        return None
    if not all(excuses.spreads_vary(suspect)):
        return None
    turned = Term(Op.RELATION, suspect.claim.goal.args, _REVERSED[link.sign])
    reverse = replace(suspect.attempt.plain, goal=turned)
    if contains(suspect.goal, Op.CASES) or not holds(reverse):
        return None
    if contains(suspect.goal, Op.APPLY) and not verdict_on(reverse).proof:
        return None  # drawn functions are steep, so they seldom meet a bound on their slope
    return replace(refutation(suspect.claim), suggestion="the reverse holds")

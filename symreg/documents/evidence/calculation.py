"""A link's place in a calculation as evidence, for slips that no single edit mends."""

import re

from symreg.documents.evidence import unsaid
from symreg.documents.evidence.suspect import MARKED, Suspect
from symreg.documents.text import cues
from symreg.documents.text.links import DERIVATIVE
from symreg.documents.trial.attempt import holds_between
from symreg.documents.trial.likeness import atoms, only_rearranges
from symreg.read import names
from symreg.terms import Op, Term, build
from symreg.terms.chance import MOMENTS
from symreg.terms.term import EXTREMA
from symreg.terms.walk import contains, subterms

MAX_CARRIED = 3  # sides through which a slip is followed


def is_bridged(suspect: Suspect) -> bool:
    """Whether the chain comes back to the left side's value, which singles out the right side."""
    link, context = suspect.link, suspect.context
    later = [other for other in suspect.passage.links if other.step > link.step]
    for other in later[: 0 if suspect.restated else MAX_CARRIED]:
        if other.sign != "=" or other.unread:
            break
        is_known = link.right.names <= context.reach(link.between(link.left, other.right).statement)
        if is_known and holds_between(link, link.left, other.right, context):
            return True
    return False


def is_closed(suspect: Suspect) -> bool:
    """Whether the link is a step in a calculation about which nothing can have been missed."""
    if suspect.is_distant or suspect.has_small_symbol:
        return False
    if not atoms(suspect.claim.expanded.goal):
        is_sum = not all(side.op is Op.NUMBER for side in suspect.claim.goal.args)
        return is_sum and not suspect.restated and not unsaid.doubt(suspect)
    parts, reading = list(subterms(suspect.goal)), suspect.attempt.reading
    # Its shapes do not fit, and broadcasting does not save it.
    is_broadcast = any("repeated for each" in note for note in reading.notes)
    if is_broadcast and suspect.is_left_sound and suspect.left == suspect.right:
        return True
    is_rounded = re.search(r"\d\.\d", suspect.link.latex)
    if not _is_step(suspect) or is_rounded or any(map(_depends_on_a_sign, parts)):
        return False
    if not suspect.is_understood or _may_be_misread(suspect):
        return False
    if only_rearranges(suspect.claim):
        is_equated = cues.EQUATING.search(suspect.passage.words)
        return not (is_equated or unsaid.said(suspect, properties_only=True))
    # A derivative without its variable may be a value at one point.
    is_value = any(p.op is Op.DERIVATIVE and atoms(p.args[2]) - suspect.right for p in parts)
    is_opaque = contains(suspect.goal, Op.CASES, *MOMENTS, *EXTREMA) or _may_be_special(suspect)
    if suspect.restated or is_value or is_opaque or not suspect.right <= suspect.left:
        return False
    if not suspect.computes and suspect.left != suspect.right:
        return False
    labels = [x for x in suspect.goal.free if not x.is_scalar and names.letter(x.data) in "yYtT"]
    if labels and any(part.data == "log" for part in parts):
        return False  # they may be one-hot
    if is_broadcast:  # here without a proved link before it
        return True
    is_declared = suspect.computes or not reading.inferred
    is_tied = suspect.mentions(cues.NORMING) or suspect.mentions(cues.DEPENDING)
    is_marked = any(map(MARKED.search, suspect.left))
    return is_declared and not (is_tied or is_marked or unsaid.doubt(suspect))


def _is_step(suspect: Suspect) -> bool:
    """Whether it is part of a calculation, and not an equation to solve or a property."""
    link, first, last = suspect.link, suspect.passage.links[0], suspect.passage.links[-1]
    if suspect.restated:
        return bool(cues.REWRITING.search(suspect.passage.lead))
    if suspect.passage.is_supposed and not suspect.in_chain:
        return False
    if link.step != last.step and last.sign == "=" and not last.right.names:
        return False  # what is set to 0 may be rescaled on the way
    is_result = first.left.head or DERIVATIVE.search(first.left.text) or len(suspect.left) > 1
    return bool(suspect.computes or 0 < link.step < last.step or (suspect.in_chain and is_result))


def _may_be_special(suspect: Suspect) -> bool:
    """Whether an undefined function may be a particular one. Its f′ would not stand in a result."""
    parts, right = list(subterms(suspect.goal)), suspect.goal.args[1]
    slopes = [part for part in subterms(right) if part.op is Op.DERIVATIVE]
    general = {p.data for p in subterms(*slopes) if p.op is Op.APPLY and len(p.args) == 1}
    if not (suspect.computes and all(part.is_scalar for part in parts)):
        general = set()
    return any(part.op is Op.APPLY and part.data not in general for part in parts)


def _may_be_misread(suspect: Suspect) -> bool:
    """Whether a word such as TP, an operator such as E, or a function was taken for a number."""
    scalars = {part.data for part in suspect.goal.free if part.is_scalar}
    words = re.findall(r"(?<![a-zA-Z\\])[A-Z]{2,}", suspect.link.latex)
    calls = {part.data for part in subterms(*suspect.claim.facts) if part.op is Op.APPLY}
    return bool(scalars & {"E", *calls}) or any(scalars.issuperset(word) for word in words)


def _depends_on_a_sign(part: Term) -> bool:
    """Whether words such as "on the left" or "for odd n" could simplify it."""
    alternates = part.op is Op.POW and part.args[0] is build.number(-1)
    return alternates or part.data in ("abs", "sign", "max", "min")

"""Why a link that fails may not be meant as an exact truth."""

import re

from symreg.documents.evidence.suspect import Suspect
from symreg.documents.report import Outcome, unchecked
from symreg.documents.text import cues
from symreg.documents.text.links import Passage
from symreg.documents.trial.attempt import verdict_on
from symreg.documents.trial.likeness import agree_roughly, atoms, only_rearranges
from symreg.terms import Op
from symreg.terms.chance import random_families, random_parts
from symreg.terms.term import EXTREMA
from symreg.terms.walk import contains, subterms

_MAY_BE_CONSTANT = re.compile(
    r"\+\s*(C(_\{?\w\}?|')?|c(_\{?\d\}?|')|\\\w+\{\s*const[^}]*\}|const\w*)\s*($|=)"
)
_CALL = re.compile(r"(?<![a-zA-Z\\])[A-Za-z](_\w|_\{\w+\})?\([01]\)")
_CALL_AT_A_LETTER = re.compile(r"(?<![a-zA-Z\\_^])([fgh])\([a-z]\)")
_SHAPES = re.compile(r"\([^()]+\\times[^()]+\).{0,9}\([^()]+\\times[^()]+\)\s*=[^=+-]+\\times")
_TIMES_ONE = re.compile(r"(?<![a-zA-Z\\])[a-zA-Z]\s*\\cdot\s*1(?![\d./])")
_DIFFERENTIAL = re.compile(r"(?<![a-zA-Z\\])d[a-z]\b")
_LONE_D = re.compile(r"(?<![a-zA-Z\\{^_])d\s*([-+)&=]|\\\\|\\end|$)")
_INCREMENT = re.compile(r"(\\Delta|Δ)\s*(?!\\(cdot|times|left|right|quad)\b)\\?[^\W\d_]")


def in_words(
    passage: Passage, is_plain_slip: bool = False, may_scale: bool = True
) -> Outcome | None:
    """What the words around it say.

    Leaving terms out does not account for a plain slip: a wrong sign or factor on one term.
    Nor does a change of scale account for a lost transpose or log; `may_scale` rules that out.
    """
    if cues.ASKING.search(passage.words):
        return unchecked("does not hold, but it is only asked")
    if word := cues.DENYING.search(passage.nearby):
        return unchecked(f'does not hold, but may be wrong on purpose ("{word[0]}")')
    loose = cues.INEXACT.search(passage.words) or cues.DROPPING.search(passage.nearby)
    scaled = cues.SCALING.search(passage.nearby) if may_scale else None
    word = cues.ABSORBING.search(passage.nearby) or scaled or (None if is_plain_slip else loose)
    return word and unchecked(f'does not hold exactly, and may not be meant to ("{word[0]}")')


def for_any_slip(passage: Passage) -> Outcome | None:
    """The words that excuse more than an approximation or a change of scale."""
    return in_words(passage, is_plain_slip=True, may_scale=False)


def in_form(suspect: Suspect) -> Outcome | None:
    """What authors do without saying so: they drop constants, round, and count in bits."""
    goal, typed, claim, passage = suspect.goal, suspect.link.latex, suspect.claim, suspect.passage
    is_solved = suspect.restated and not contains(goal.args[1], *EXTREMA)
    is_optimum = contains(claim.goal, *EXTREMA) or any(side.op in EXTREMA for side in goal.args)
    if (is_optimum and not is_solved) or _MAY_BE_CONSTANT.search(typed):
        return unchecked("does not hold exactly, but constants may have been dropped")
    if suspect.computes and suspect.definitions[1:] and suspect.mentions(cues.FIXING):
        return unchecked("does not hold, but something that was defined may be held fixed")
    head = suspect.link.left.head
    is_call = (head and head.kind == "function") or _CALL.search(typed)
    is_factor = {x.data for x in goal.free} & set(_CALL_AT_A_LETTER.findall(typed))
    if is_factor or (is_call and not contains(claim.goal, Op.APPLY)):
        return unchecked("a bracket may hold an argument")
    if contains(goal.args[0], Op.APPLY) and not contains(goal.args[1], Op.APPLY):
        return unchecked("may need to know a function on its left side")
    if _TIMES_ONE.search(typed) and not all(part.is_scalar for part in subterms(goal)):
        return unchecked("does not hold, but a factor 1 may add up the entries of a vector")
    if _SHAPES.search(typed):
        return unchecked("its sides may be shapes, not numbers")
    has_differential = _DIFFERENTIAL.search(typed) and not _LONE_D.search(typed)
    if _INCREMENT.search(typed) or ("d" in atoms(claim.goal) and has_differential):
        return unchecked("does not hold, but Δ or d may mark a small change")
    means = [part for part in subterms(goal) if part.op is Op.EXPECTATION]
    if (varying := spreads_vary(suspect)) and not any(varying):
        return unchecked("may need to know what is random")
    has_law = any(fact.op is Op.DISTRIBUTED for fact in claim.facts)
    has_chances = any(mean.args[0].op is Op.CASES for mean in means)
    if has_chances and not (has_law or only_rearranges(claim)):
        return unchecked("may need to know the distribution")
    in_bits = r"\ln" in typed or re.search(r"\bbits?\b|base.2", passage.nearby)
    if in_bits and re.search(r"\\log(?!_)", typed):
        return unchecked("does not hold for natural logarithms; another base may be meant")
    if not atoms(claim.expanded.goal) and (found := verdict_on(claim).counterexample):
        has_base = any(p.data in ("log", "sin", "cos", "tan") for p in subterms(goal))
        if has_base or cues.OTHER_ARITHMETIC.search(passage.nearby) or passage.has_remarks:
            return unchecked("the numbers differ, perhaps by a choice of base or unit")
        if agree_roughly(found.left, found.right, typed):
            return unchecked("the numbers agree only after rounding, or in other units")
    return None


def spreads_vary(suspect: Suspect) -> list[bool]:
    """For each variance or covariance, whether anything in it is known to be random."""
    random = random_families(suspect.claim.expanded.facts)
    spreads = [part for part in subterms(suspect.goal) if part.op in (Op.VARIANCE, Op.COVARIANCE)]
    return [any(random_parts(x, random) for x in part.args) for part in spreads]

"""Whether a link that fails is a slip, or rests on something that was not understood.

A link that needs a missed definition or condition is almost never one small edit away from an
identity, and a slip usually is. That, or agreement between the sides around it, is the evidence.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from symreg.documents import cues
from symreg.documents.attempt import SECONDS, Attempt, holds, link_holds, verdict_on
from symreg.documents.ledger import extended
from symreg.documents.likeness import (
    agree_roughly,
    atoms,
    differ_in_numbers,
    differ_in_transposes,
    differ_once,
    exchanged,
    is_multiple,
    quantities,
)
from symreg.documents.links import EQUALS, ORDERS, Passage
from symreg.documents.report import FLAGS, Outcome, given, unchecked
from symreg.read import names, parse
from symreg.show import plain, text
from symreg.terms import Claim, Op, Term, build
from symreg.terms.chance import MOMENTS
from symreg.terms.term import EXTREMA
from symreg.terms.walk import contains, subterms
from symreg.verdict.edits import Edit
from symreg.verdict.status import Status
from symreg.verdict.suggest import in_words, likely_edits, saving_assumptions

MAX_REPAIRS = 4
FIRST_READINGS = 2
_CALCULUS = (Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT)
_OPAQUE = (Op.APPLY, Op.CASES, *MOMENTS, *EXTREMA)
_MARKED = re.compile(r"hat|bar|tilde|[*']")
_SMALL = re.compile(r"\\(var)?epsilon|\\[dD]elta|(?<![{\\\w])d[a-z]\b(?!\s*\})|\bh\b")
_CONSTANT = re.compile(
    r"\+\s*(C(_\{?\w\}?|')?|c(_\{?\d\}?|')|\\\w+\{\s*const[^}]*\}|const\w*)\s*($|=)"
)
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "<<=": ">>=", ">>=": "<<="}


def excuse(passage: Passage, is_plain_slip: bool = False, may_scale: bool = True) -> Outcome | None:
    """Words that say the formula is not meant as an exact truth.

    Leaving terms out does not account for a plain slip: a wrong sign or factor on one term.
    Nor does a change of scale account for a lost transpose, which `may_scale` then rules out.
    """
    if cues.ASKING.search(passage.words):
        return unchecked("does not hold, but it is only asked")
    if word := cues.DENYING.search(passage.nearby):
        return unchecked(f'does not hold, but may be wrong on purpose ("{word[0]}")')
    loose = cues.INEXACT.search(passage.words) or cues.DROPPING.search(passage.nearby)
    scaled = cues.SCALING.search(passage.nearby) if may_scale else None
    if (
        word := cues.ABSORBING.search(passage.nearby)
        or scaled
        or (None if is_plain_slip else loose)
    ):
        return unchecked(f'does not hold exactly, and may not be meant to ("{word[0]}")')
    return None


def refutation(claim: Claim, edit: Edit | None = None, preface: str = "") -> Outcome:
    verdict = verdict_on(claim)
    if verdict.status is not Status.REFUTED:
        return unchecked(verdict.reason or "no certain counterexample was found")
    suggestion = f"did you mean {text(edit.new)}?" if edit else ""
    return Outcome(Status.REFUTED, f"{preface}{verdict.counterexample}", suggestion)


class Suspect:
    """A link that fails. `restated` says that its left side has just been defined otherwise."""

    def __init__(self, attempt: Attempt, passage: Passage, restated: bool = False) -> None:
        self.attempt, self.passage, self.restated = attempt, passage, restated
        self.link, self.context, self.claim = attempt.link, attempt.context, attempt.claim
        self.goal = attempt.plain.expanded.goal
        self.left, self.right = map(atoms, self.goal.args)
        self.in_chain = len(passage.links) > 1 or self.link.step > 0
        self.computes = contains(self.claim.goal.args[0], *_CALCULUS)
        self.definitions = [entry for entry in attempt.entries if entry.head]
        self.is_distant = any(entry.section != self.context.section for entry in self.definitions)

    @property
    def is_comparable(self) -> bool:
        """Whether one side has all the symbols of the other, given what is assumed."""
        left, right = map(quantities, self.claim.expanded.goal.args)
        if contains(self.goal, *MOMENTS):
            left = left.union(*map(atoms, self.claim.expanded.facts))
        return left <= right or right <= left

    def outcome(self) -> Outcome:
        """Other readings cost most, so only the likeliest are tried unless it looks wrong."""
        if reason := excuse(self.passage, is_plain_slip=True, may_scale=False) or self._looseness():
            return reason
        limit = FIRST_READINGS if self.is_comparable else 0
        outcome = self.attempt.under_other_readings(limit) or self._weighed()
        is_flag = outcome.status in FLAGS
        return (is_flag and self.attempt.under_other_readings()) or outcome

    def _weighed(self) -> Outcome:
        if self.link.sign in ORDERS:
            return excuse(self.passage) or self._inequality()
        repair = None
        if self.is_comparable:
            repairs, is_variant = self._repairs(), self._is_variant()
            if is_variant:
                repairs = filter(self._is_apart_from_difference, repairs if self.link.step else ())
            repair = min(repairs, key=self._awkwardness, default=None)
            transposes = repair is not None and differ_in_transposes(repair.old, repair.new)
            if reason := excuse(self.passage, self._is_plain_slip(repair), not transposes):
                return reason
            if is_variant and not repair:
                return unchecked("its sides differ in one place, so it may state a property")
            is_claimed = repair or self.computes or self.left == self.right
            is_claimed = is_claimed and not (self.restated or self.attempt.is_narrowed)
            if is_claimed and (saved := self._conditional(repair)):
                return saved
        elif reason := excuse(self.passage):
            return reason
        if not (repair or self._is_bridged() or self._is_closed()):
            return unchecked(self._doubt() or "does not hold for all values; it may need context")
        return self._other_meaning(repair) or refutation(self.claim, repair)

    def _looseness(self) -> Outcome | None:
        is_solved = self.restated and not contains(self.goal.args[1], *EXTREMA)
        if (contains(self.goal, *EXTREMA) and not is_solved) or _CONSTANT.search(self.link.latex):
            return unchecked("does not hold exactly, but constants may have been dropped")
        means = [part for part in subterms(self.goal) if part.op is Op.EXPECTATION]
        has_law = any(fact.op is Op.DISTRIBUTED for fact in self.claim.facts)
        if not has_law and any(mean.args[0].op is Op.CASES for mean in means):
            return unchecked("may need to know the distribution")
        in_bits = r"\ln" in self.link.latex or re.search(r"\bbits?\b|base.2", self.passage.nearby)
        if in_bits and re.search(r"\\log(?!_)", self.link.latex):
            return unchecked("does not hold for natural logarithms; another base may be meant")
        is_posed = cues.POSING.search(self.passage.words) and self.link is self.passage.links[-1]
        if (self.passage.is_supposed and not self.in_chain) or (is_posed and not self.computes):
            return given("a condition")
        if not atoms(self.claim.expanded.goal) and (found := verdict_on(self.claim).counterexample):
            has_base = any(p.op is Op.FUNCTION and p.data != "sqrt" for p in subterms(self.goal))
            is_unusual = cues.OTHER_ARITHMETIC.search(self.passage.nearby)
            if has_base or is_unusual or self.passage.has_remarks:
                return unchecked("the numbers differ, perhaps by a choice of base or unit")
            if agree_roughly(found.left, found.right, self.link.latex):
                return unchecked("the numbers agree only after rounding, or in other units")
        return None

    def _inequality(self) -> Outcome:
        link, passage = self.link, self.passage
        turned = replace(link, sign=_REVERSED.get(link.sign, link.sign))
        one_way = all(other.sign in (*EQUALS, link.sign) for other in passage.links)
        is_derived = one_way and passage.sides[-1].source.display and not passage.is_supposed
        if is_derived and link_holds(turned, self.context.scope(link.statement)):
            return replace(refutation(self.claim), suggestion="the reverse holds")
        return unchecked("does not hold for all values; it may be a condition")

    def _is_variant(self) -> bool:
        """Whether the sides differ in one place, as in P² = P, or an old and a new f(x)."""
        is_remote = self.restated or self.is_distant
        left, right = (self.goal if is_remote else self.claim.goal).args
        if not self.left | self.right:
            return False
        if differ_in_numbers(left, right):
            if is_remote:
                return not (self.restated and cues.REWRITING.search(self.passage.lead))
            return not self.in_chain and differ_once(left, right)
        return differ_once(left, right)

    def _repairs(self) -> Iterator[Edit]:
        for edit in islice(likely_edits(self.claim, SECONDS), MAX_REPAIRS):
            if self._is_telling(edit) and holds(replace(self.claim, goal=edit.whole)):
                yield edit

    def _is_apart_from_difference(self, edit: Edit) -> bool:
        """Whether a wrong sign or factor is mended without making the sides the same."""
        return self._is_numeric(edit) and not differ_in_numbers(*edit.whole.args)

    def _is_numeric(self, edit: Edit | None) -> bool:
        return edit is not None and differ_in_numbers(self.claim.goal, edit.whole)

    def _is_plain_slip(self, edit: Edit | None) -> bool:
        if edit is None or not self._is_numeric(edit):
            return False
        sides = zip(self.claim.goal.args, edit.whole.args)
        before, after = (
            sorted(len(part.args) for part in subterms(goal) if part.op is Op.ADD)
            for goal in (self.claim.goal, edit.whole)
        )
        return before == after and not all(is_multiple(old, new) for old, new in sides)

    def _awkwardness(self, edit: Edit) -> tuple[bool, int]:
        """The slip is likelier on the right side, and the shortest repair reads best."""
        return edit.whole.args[0] is not self.claim.goal.args[0], edit.whole.size

    def _is_telling(self, edit: Edit) -> bool:
        """Whether nothing that was missed could explain why this edit makes the link hold."""
        old, new = self.claim.goal, edit.whole
        # An edit that drops a symbol only shows that the symbol may have a value.
        before, after = (
            replace(self.attempt.plain, goal=goal).expanded.goal for goal in (old, new)
        )
        if not atoms(after) >= quantities(before):
            return False
        if _is_far_fetched(old, new) or (self.restated and self._rescales(edit)):
            return False
        vanishing = replace(self.claim, goal=build.equal(new.args[0], build.ZERO))
        if self.left and self.right and holds(vanishing):
            return False
        if differ_in_numbers(old, new):
            return True
        # In some places y may stand for ŷ, X for a Y of the same law, or i for j by symmetry.
        if swapped := exchanged(old, new):
            counters = {p.args[0].data for p in subterms(old) if p.op is Op.SUM}
            is_marked = any(map(_MARKED.search, swapped & (self.left | self.right)))
            if is_marked or swapped <= counters or contains(edit.old, *MOMENTS):
                return False
        drops_small_term = new.size < old.size - 2 and _SMALL.search(self.link.latex)
        involved = atoms(edit.old) ^ atoms(edit.new) or atoms(edit.old)
        return not drops_small_term and not self._doubt(involved, structural_only=True)

    def _rescales(self, edit: Edit) -> bool:
        """Whether the edit multiplies a whole side, as when a loss gains a ½ or changes sign."""
        sides = zip(self.claim.goal.args, edit.whole.args)
        return self.passage.joint != "row" and all(is_multiple(old, new) for old, new in sides)

    def _conditional(self, repair: Edit | None) -> Outcome | None:
        claim = self.attempt.plain
        for fact in saving_assumptions(claim, properties_only=True, seconds=SECONDS):
            assuming = replace(claim, facts=(*claim.facts, fact))
            # A property that hides a wrong sign or factor by making its term vanish is not meant.
            hides = (
                repair and self._is_numeric(repair) and holds(replace(assuming, goal=repair.whole))
            )
            if not hides and holds(assuming):
                return Outcome(Status.CONDITIONAL, f"holds if {in_words(fact)}")
        return None

    def _other_meaning(self, repair: Edit | None) -> Outcome | None:
        """The last things that could save the link."""
        scope = self.attempt.scope
        defined = {entry.head.name for entry in self.definitions if entry.head}
        for name in sorted(defined & self.link.names):
            latest = self.context.functions.get(names.letter(name), name)
            if latest != name and latest not in self.link.names:
                return unchecked(f"does not hold, but {plain(name)} may stand for {plain(latest)}")
        for entry in self.definitions:
            for old in self.context.ledger.former(entry.head) if entry.head else ():
                if link_holds(self.link, extended(scope, [old.statement], override=True)):
                    return unchecked(f"holds with the definition of line {old.place.line} only")
        if built := self.attempt.constraining():
            return unchecked(f"may hold by what is said of {plain(built.text)}")
        if not self._is_numeric(repair):
            for guess in _unsaid(replace(self.claim, goal=self.goal)):
                if link_holds(self.link, extended(scope, [parse(guess)])):
                    return unchecked(f"holds if {plain(guess)}, which may be meant")
        return None

    def _is_bridged(self) -> bool:
        """Whether the sides before and after the right one agree, which singles it out."""
        later = next((k for k in self.passage.links if k.step == self.link.step + 1), None)
        if not later or later.sign != "=" or later.unread or self.restated or self._doubt():
            return False
        around = self.link.between(self.link.left, later.right)
        known = self.context.reach(around.statement)
        scope = self.context.scope(around.statement)
        return self.link.right.names <= known and bool(link_holds(around, scope))

    def _is_closed(self) -> bool:
        """Whether the link is a step in a calculation about which nothing can have been missed."""
        if self.restated or self.is_distant or _SMALL.search(self.link.latex):
            return False
        if not self.left | self.right:
            is_sum = not all(side.op is Op.NUMBER for side in self.claim.goal.args)
            return is_sum and not self._doubt()
        # A derivative without its variable may be a value at one point.
        parts = list(subterms(self.goal))
        is_value = any(p.op is Op.DERIVATIVE and atoms(p.args[2]) - self.right for p in parts)
        same = self.right <= self.left if self.computes else self.left == self.right
        # A last link in one unknown may be an equation to solve; one set to 0 may be rescaled.
        first, last = self.passage.links[0], self.passage.links[-1]
        is_inner = self.link.step and (
            self.link is not last or first.left.head or len(self.left) > 1
        )
        is_zeroed = self.link is not last and last.sign == "=" and not last.right.names
        is_step = (is_inner or self.computes) and not is_zeroed
        if not same or not is_step or re.search(r"\d\.\d", self.link.latex):
            return False
        is_open = is_value or any(map(_MARKED.search, self.left))
        if is_open or any(p.op in _OPAQUE or _depends_on_a_sign(p) for p in parts):
            return False
        plain_scalars = all(p.is_scalar and p.op is not Op.MEMBER for p in parts)
        if plain_scalars and len(self.left) == 1 and not self.attempt.unused:
            return True  # no relation between symbols can have been missed
        is_declared = self.computes or not self.attempt.reading.inferred
        return ((plain_scalars and len(self.left) <= 3) or is_declared) and not self._doubt()

    def _doubt(self, about: Iterable[str] = (), structural_only: bool = False) -> str:
        """Something said of these symbols, or else of the link's, that could not be used."""
        stems, folded = self.context.reach(self.link.statement), set(map(names.folded, about))
        stems = {stem for stem in stems if names.folded(stem) in folded} or stems
        for stem in sorted(stems):
            hint = self.context.hints.get(stem)
            if hint and (hint.is_structural or not structural_only):
                return f"may need what is said of {plain(stem)}: {hint.text}"
        known = {part.data for part in subterms(self.goal) if part.op is Op.APPLY}
        known |= {fact.args[0].data for fact in self.claim.facts if fact.op is Op.DEFINE}
        for name in sorted(self.attempt.reading.unspecified - known):
            return f"may need to know what {plain(name)} stands for"
        for old in self.attempt.unused:
            if old.names & stems:
                return f"may need line {old.place.line}, which could not be used"
        declared = [fact.data for fact in self.claim.facts if fact.op is Op.IS]
        word = cues.APPEALING.search(self.passage.words)
        if word and not word[0].endswith(tuple(declared)):
            return f'may need what the text appeals to ("{word[0]}")'
        return "may need an earlier declaration that does not fit" * self.attempt.is_narrowed


def _is_far_fetched(old: Term, new: Term) -> bool:
    """Whether an edit drops a derivative, call or case, or does more than shift an index."""

    def oddities(term: Term) -> int:
        parts = list(subterms(term))
        indices = [
            i for p in parts if p.op in (Op.MEMBER, Op.ENTRY) for i in p.args[p.op is Op.ENTRY :]
        ]
        odd = [index for index in indices if index.op not in (Op.SYMBOL, Op.NUMBER, Op.ADD)]
        odd += [p for p in parts if p.op is Op.CASES and len(set(p.args[::2])) == 1]
        exponents = [p.args[1] for p in parts if p.op is Op.POW]
        odd += [p for p in exponents if p.op is Op.DIV and p.args[0] is p.args[1]]
        odd += [p for p in parts if p.op is Op.NEG and p.args[0] is build.ZERO]
        return len(odd) - sum(part.op in (Op.DERIVATIVE, Op.APPLY) for part in parts)

    return oddities(new) > oddities(old)


def _depends_on_a_sign(part: Term) -> bool:
    """Whether words such as "on the left" or "for odd n" could simplify it."""
    alternates = part.op is Op.POW and part.args[0] is build.number(-1)
    return alternates or part.data in ("abs", "sign", "max", "min")


def _unsaid(claim: Claim) -> Iterator[str]:
    """What is seldom declared in a form that can be read: labels, and the signs of eigenvalues."""
    parts = [p for p in subterms(claim.goal) if p.op in (Op.SYMBOL, Op.MEMBER)]
    said = {fact.args[0]: fact.data for fact in claim.facts if fact.op is Op.IS}
    for part in parts:
        name = part.data.replace("#", "i")
        if names.letter(name) in ("y", "t", "Y"):
            yield from (rf"{name} \in \{{0, 1\}}", rf"{name} \in \{{-1, 1\}}")
        elif said.get(part) == "diagonal" and contains(claim.goal, Op.FUNCTION, Op.NORM, Op.LIMIT):
            yield rf"{name} \text{{ is positive semidefinite}}"
        elif name == "q" and build.symbol("p") in parts:
            yield "q = 1 - p"
    squares = [p.data for p in parts if p.rows is p.columns and not p.is_scalar and p not in said]
    yield from [rf"{', '.join(squares)} \text{{ symmetric}}"] if len(squares) > 1 else []

"""Whether a link that fails is a slip, or rests on something that was not understood.

A link that needs a missed definition or condition is almost never one small edit away from an
identity, and a slip usually is. That, and agreement between the sides around it, is the evidence.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from symreg.documents import cues
from symreg.documents.attempt import SECONDS, Attempt, link_holds, verdict_on
from symreg.documents.links import EQUALS, ORDERS, Link, Passage
from symreg.documents.report import Outcome
from symreg.read import Scope, names, parse
from symreg.show import plain, text
from symreg.terms import Claim, Op, Term
from symreg.terms.walk import size_symbols, subterms
from symreg.verdict.edits import Edit, single_edits
from symreg.verdict.status import Status
from symreg.verdict.suggest import in_words, likely_edits, saving_assumptions

MAX_REPAIRS = 6
ROUNDING = Fraction(3, 100)
_WORKED_OUT = (Op.DERIVATIVE, Op.INTEGRAL, Op.LIMIT)
_EXTREMA = (Op.MINIMUM, Op.MAXIMUM, Op.ARGMIN, Op.ARGMAX)
_MOMENTS = (Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE)
_SMALL = re.compile(r"\\(var)?epsilon|\\[dD]elta|\bd[a-z]?\b|\bh\b")
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "<<=": ">>=", ">>=": "<<="}


def unchecked(reason: str) -> Outcome:
    return Outcome(Status.UNCHECKED, reason)


def atoms(term: Term) -> set[str]:
    """The symbols, families and unspecified functions that a term depends on."""
    named = {p.data for p in subterms(term) if p in term.free or p.op in (Op.MEMBER, Op.APPLY)}
    return named - {size.data for size in size_symbols(term)}


def excuse(passage: Passage) -> Outcome | None:
    """Words that say the formula is not meant as an exact truth."""
    if word := cues.DENYING.search(passage.nearby):
        return unchecked(f'does not hold, but may be wrong on purpose ("{word[0]}")')
    if word := cues.INEXACT.search(passage.words):
        return unchecked(f'does not hold exactly, and may not be meant to ("{word[0]}")')
    return None


def refutation(claim: Claim, edit: Edit | None = None, preface: str = "") -> Outcome:
    verdict = verdict_on(claim)
    if verdict.status is not Status.REFUTED:
        return unchecked(verdict.reason or "no certain counterexample was found")
    suggestion = f"did you mean {text(edit.new)}?" if edit else ""
    return Outcome(Status.REFUTED, f"{preface}{verdict.counterexample}", suggestion)


class Suspect:
    """A link that fails under every reading. `restated`: its left side is already defined."""

    def __init__(self, attempt: Attempt, passage: Passage, restated: bool = False) -> None:
        self.attempt, self.passage, self.restated = attempt, passage, restated
        self.link, self.context, self.claim = attempt.link, attempt.context, attempt.claim
        self.goal = attempt.plain.expanded.goal
        self.left, self.right = map(atoms, self.goal.args)
        self.in_chain = len(passage.links) > 1 or self.link.step > 0
        self.computes = any(part.op in _WORKED_OUT for part in subterms(self.claim.goal.args[0]))
        self.definitions = self.context.definitions_in(self.link)
        self.is_distant = any(d.section != self.context.section for d in self.definitions)

    def outcome(self) -> Outcome:
        if reason := excuse(self.passage) or self._loose():
            return reason
        if self.link.sign in ORDERS:
            return self._inequality()
        if self.attempt.holds_in(self._former_scopes()):
            return unchecked("holds with an earlier definition, not with the last one")
        repairs = self._repairs() if self.left <= self.right or self.right <= self.left else []
        if self._is_variant(repairs):
            return unchecked("its sides differ in one place, so it may state a property")
        repair = next((edit for edit in repairs if self._is_convincing(edit)), None)
        if not self.restated and (repairs or self.in_chain or self.left == self.right):
            if (saved := self._conditional(repair)) is not None:
                return saved
        if repair or self._is_bridged() or self._is_closed():
            return refutation(self.claim, repair)
        return unchecked(self._doubt() or "does not hold for all values; it may need context")

    def _loose(self) -> Outcome | None:
        parts = list(subterms(self.goal))
        if any(part.op in _EXTREMA for part in parts):
            return unchecked("does not hold exactly; constants are dropped freely in an optimum")
        if self.passage.is_supposed and not self.in_chain:
            return Outcome(Status.GIVEN, "a condition")
        found = (
            verdict_on(self.claim).counterexample if not atoms(self.claim.expanded.goal) else None
        )
        if found and not found.values:
            if any(part.op is Op.FUNCTION and part.data != "sqrt" for part in parts):
                return unchecked("the numbers differ, perhaps by a choice of base or unit")
            if _is_rounded(self.link, found.left, found.right):
                return unchecked("the numbers agree only after rounding, or in other units")
        return None

    def _inequality(self) -> Outcome:
        turned = replace(self.link, sign=_REVERSED.get(self.link.sign, self.link.sign))
        concludes = self.link.step > 0 and self.passage.sides[-1].source.display
        if concludes and not self.definitions and link_holds(turned, self.context.scope):
            if all(link.sign in (*EQUALS, self.link.sign) for link in self.passage.links):
                outcome = refutation(self.claim)
                return replace(outcome, suggestion="the reverse holds")
        return unchecked("does not hold for all values; taken as a condition")

    def _former_scopes(self) -> Iterator[Scope]:
        for stated in self.definitions:
            assert stated.link.left.head
            for former in islice(self.context.definitions[stated.link.left.head.name], 1, None):
                yield self.context.extended([former.link.statement], override=True)

    def _repairs(self) -> list[Edit]:
        """An edit that drops a symbol only shows that the symbol may have a value."""
        wanted = atoms(self.goal)
        edits = islice(likely_edits(self.claim, SECONDS), MAX_REPAIRS)
        return [edit for edit in edits if atoms(self._expanded(edit)) >= wanted]

    def _expanded(self, edit: Edit) -> Term:
        return replace(self.attempt.plain, goal=edit.whole).expanded.goal

    def _is_variant(self, repairs: list[Edit]) -> bool:
        """Whether one edit turns a side into the other, as in P² = P or a new f(x)."""
        goal = self.goal if self.restated or self.is_distant else self.claim.goal
        is_step = self.in_chain and not self.restated and not self.is_distant
        return differ_once(*goal.args, by_numbers=not is_step)

    def _is_convincing(self, edit: Edit) -> bool:
        if self.restated and self.passage.joint != "row" and is_rescaling(self.claim.goal, edit):
            return False
        if changes_only_numbers(self.claim.goal, edit.whole):
            return True
        if edit.whole.size < self.claim.goal.size - 2 and _SMALL.search(self.link.latex):
            return False
        return not self._doubt(atoms(edit.old) ^ atoms(edit.new) or atoms(edit.old))

    def _conditional(self, repair: Edit | None) -> Outcome | None:
        claim = self.attempt.plain
        for fact in saving_assumptions(claim, properties_only=True, seconds=SECONDS):
            status = verdict_on(replace(claim, facts=(*claim.facts, fact))).status
            if status in (Status.PROVED, Status.TESTED):
                return Outcome(Status.CONDITIONAL, f"holds if {in_words(fact)}")
        if repair and changes_only_numbers(self.claim.goal, repair.whole):
            return None
        for guess in self._guesses():
            if link_holds(self.link, self.context.extended([parse(guess)])):
                return unchecked(f"holds if {plain(guess)}, which may be meant")
        return None

    def _guesses(self) -> Iterator[str]:
        """Properties that authors seldom declare in a form that can be read."""
        for part in subterms(self.goal):
            if part.op in (Op.SYMBOL, Op.MEMBER) and names.letter(part.data) in ("y", "t", "Y"):
                name = part.data.replace("#", "i")
                yield from (rf"{name} \in \{{0, 1\}}", rf"{name} \in \{{-1, 1\}}")

    def _is_bridged(self) -> bool:
        """Whether the sides before and after the right one agree, which singles it out."""
        later = [link for link in self.passage.links if link.step == self.link.step + 1]
        if not later or later[0].sign != "=" or later[0].unread or self.restated or self._doubt():
            return False
        around = self.link.between(self.link.left, later[0].right)
        known = self.context.reach(around)
        return self.link.right.names <= known and bool(link_holds(around, self.attempt.scope))

    def _is_closed(self) -> bool:
        """Whether the link is a step in a calculation about which nothing can have been missed."""
        if self.restated or self.is_distant or self._doubt() or _SMALL.search(self.link.latex):
            return False
        parts = list(subterms(self.goal))
        if not self.left | self.right:
            return self.link.left.head is None and not self._has_bare_numbers()
        same = self.right <= self.left if self.computes else self.left == self.right
        if (
            not same
            or not (self.link.step or self.computes)
            or re.search(r"\d\.\d", self.link.latex)
        ):
            return False
        if any(part.op in (Op.APPLY, *_MOMENTS) for part in parts):
            return False
        if any(re.search(r"hat|bar|tilde|[*']", name) for name in self.left):
            return False
        few_scalars = len(self.left) <= 3 and all(
            part.is_scalar and part.op not in (Op.MEMBER, Op.ENTRY) for part in parts
        )
        return few_scalars or self.computes or not self.attempt.reading.inferred

    def _has_bare_numbers(self) -> bool:
        return all(side.op is Op.NUMBER for side in self.claim.goal.args)

    def _doubt(self, about: set[str] | None = None) -> str:
        """Something said of these symbols, or of the link's, that could not be used."""
        stems = self.context.reach(self.link)
        if about:
            folded = set(map(names.folded, about))
            stems = {stem for stem in stems if names.folded(stem) in folded} or stems
        for stem in sorted(stems):
            if stem in self.context.doubts:
                return f"may need what is said of {plain(stem)}: {self.context.doubts[stem]}"
        for old in self.attempt.unused:
            if old.names & stems:
                return f"may need line {old.place.line}, which could not be used"
        if word := cues.APPEALING.search(self.passage.words):
            return f'may need what the text appeals to ("{word[0]}")'
        return ""


def _outline(term: Term, numbers: bool) -> tuple[object, ...]:
    """The term's parts in order, without brackets, and perhaps without signs and factors."""
    found: list[object] = []
    stack = [term]
    while stack:
        part = stack.pop()
        if part.op is Op.POW:
            found.append(part.args[1] if part.args[1].size < 4 else Op.POW)
        elif part.op in (Op.SUM, Op.PRODUCT, Op.MEMBER):
            found.append((part.data, part.args[2:] if part.data is None else part.args))
        elif part.op not in (Op.ADD, Op.MUL, *(() if numbers else (Op.NUMBER, Op.NEG, Op.DIV))):
            found.append((part.op, part.data))
        stack.extend(reversed(part.args))
    return tuple(found)


def changes_only_numbers(old: Term, new: Term) -> bool:
    """A sign or a numeric factor, which no property of a symbol could account for."""
    return _outline(old, False) == _outline(new, False)


def differ_once(left: Term, right: Term, by_numbers: bool = True) -> bool:
    if changes_only_numbers(left, right):
        return by_numbers and bool(left.free or right.free)
    if abs(left.size - right.size) > 6 or left.size > 200:
        return False
    for one, other in ((left, right), (right, left)):
        wanted = _outline(other, True)
        if any(_outline(edit.whole, True) == wanted for edit in single_edits(one, ())):
            return True
    return False


def is_rescaling(goal: Term, edit: Edit) -> bool:
    """Whether the edit multiplies a whole side, as when a loss gains a ½ or changes sign."""
    return edit.old in goal.args and Op.ADD not in (edit.old.op, edit.new.op)


def _is_rounded(link: Link, left: object, right: object) -> bool:
    pairs = list(zip(_numbers(left), _numbers(right)))
    digits = [len(decimals) for decimals in re.findall(r"\d\.(\d+)", link.latex)]

    def close(a: Fraction, b: Fraction) -> bool:
        is_whole = a.denominator == b.denominator == 1
        unit = Fraction(1, 10 ** max(digits, default=0))
        if is_whole and not digits and max(abs(a), abs(b)) < 1000:
            return a == b
        in_units = any(a * k == b or b * k == a for k in (100, 1000, 1024, 10**6))
        last_digit = abs(a - b) <= unit and (bool(digits) or 1 in (a.denominator, b.denominator))
        return in_units or last_digit or abs(a - b) <= ROUNDING * max(abs(a), abs(b))

    return not pairs or all(close(a, b) for a, b in pairs)


def _numbers(shown: object) -> Iterator[Fraction]:
    if isinstance(shown, tuple):
        for part in shown:
            yield from _numbers(part)
    elif isinstance(shown, str) and re.fullmatch(r"-?[\d./]+(e[-+]?\d{1,3})?", shown):
        yield Fraction(shown)

"""The role of each link in a chain: declaration, definition, condition, update or claim."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symreg.documents import consequence, cues, shapes
from symreg.documents.attempt import Attempt, hidden_dependence, holds, link_holds
from symreg.documents.context import Context
from symreg.documents.evidence import Suspect, atoms, unchecked
from symreg.documents.links import EQUALS, ORDERS, Link, Passage
from symreg.documents.report import Finding, Outcome
from symreg.documents.sources import Place
from symreg.errors import InputError
from symreg.read import Formula, FormulaError, names, parse
from symreg.read.formula import Head
from symreg.show import text
from symreg.verdict.status import Status

HOLDING = (Status.PROVED, Status.TESTED, Status.CONDITIONAL)
_SPACE = re.compile(r"\\(math(bb|ds|bf|rm|cal)|Bbb)\s*\{?\s*[RNZS]|^\\?[RN]\b|\\Re|[ℝℕℤ]")
_DERIVATIVE = re.compile(r"\\nabla|\\partial|\\frac\s*\{\s*(\\\w+\{)?d|^\\?\w+'")


def given(role: str) -> Outcome:
    return Outcome(Status.GIVEN, role)


_BY_SIGN = {
    "gets": given("an update"),
    "!=": given("a condition"),
    "to": given("a map or a limit"),
    "approx": unchecked("an approximation"),
    "propto": unchecked("a proportionality"),
    "other": unchecked("a relation that symreg does not know"),
}


def is_declaration(link: Link) -> bool:
    return link.sign == "sim" or (link.sign == "in" and bool(_SPACE.search(link.right.text)))


def cause_of(error: InputError) -> str:
    return error.cause if isinstance(error, FormulaError) else str(error)


class ChainReader:
    """Takes the links of one passage in turn, and adds what they say to the context."""

    def __init__(self, passage: Passage, context: Context) -> None:
        self.passage, self.context = passage, context
        self.definition: Link | None = None  # made once the chain has been checked
        self.slip: Link | None = None  # the first link that is refuted
        self.misfits: dict[Formula, tuple[Place, Outcome]] = {}

    def findings(self) -> Iterator[Finding]:
        passage, context = self.passage, self.context
        if passage.ignored:
            for link in passage.links:
                yield _finding(link.place, link.latex, given("ignored by a comment"))
            return
        if self._is_bound():
            context.suppose(*passage.links, briefly=False)
            yield from (_finding(k.place, k.latex, given("a condition")) for k in passage.links)
            return
        self._check_shapes()
        for link in passage.links:
            if misfit := self.misfits.pop(link.left, None) or self.misfits.get(link.right):
                yield self._misfit_finding(link, *misfit)
                continue
            try:
                outcome = self._outcome(link)
            except InputError as error:
                outcome = self._unread(link, cause_of(error))
            self._follow(link, outcome)
            yield _finding(link.place, link.latex, outcome)
        if not passage.links:
            for formula, (place, outcome) in self.misfits.items():
                if outcome.status is Status.REFUTED:
                    yield _finding(place, formula.text, outcome)
        self._close()

    def _is_bound(self) -> bool:
        """Whether the chain only says where symbols lie, as 0 < p < 1 does."""
        links = self.passage.links
        if not links or any(link.sign not in ORDERS or link.unread for link in links):
            return False
        sides = [side.formula for side in self.passage.sides if side.formula.names]
        simple = all(side.head or side.parsed.kind == "list" for side in sides)
        defined = any(self.context.scope.is_defined(name) for side in sides for name in side.names)
        return bool(sides) and simple and (not defined or self.passage.is_one_case)

    def _check_shapes(self) -> None:
        sides = self.passage.sides
        for side in sides:
            formula = side.formula
            is_product = len(formula.names) > 1 or len(formula.text) > 5
            if formula.empty or formula.error or formula.head or not is_product:
                continue
            if any(map(self.context.may_be_array, formula.names)):
                if misfit := shapes.misfit_in(side, self.context.scope):
                    outcome = shapes.weigh_misfit(misfit, side, self.passage, self.context)
                    self.misfits[formula] = side.source.place(misfit.offset), outcome
                    continue
            with suppress(InputError):
                shapes.learn_from_use(formula, self.context)

    def _misfit_finding(self, link: Link, place: Place, outcome: Outcome) -> Finding:
        if link.left.head and link.step == 0:
            self.context.undefine(link.left.head, f"the shapes at line {place.line} do not fit")
        if link.right in self.misfits:  # the next link has this side too
            reason = unchecked(f"the shapes at line {place.line} do not fit")
            self.misfits[link.right] = link.place, reason
        self.definition = None
        return _finding(place, link.latex, outcome)

    def _unread(self, link: Link, cause: str) -> Outcome:
        reason = f"line {link.place.line} was not read"
        if link.left.head and link.sign in (*EQUALS, "gets", "approx", "propto"):
            self.context.undefine(link.left.head, reason)
        elif len(self.passage.links) == 1 and len(link.names) <= 3:
            self.context.doubts |= dict.fromkeys(link.names, reason)
        return unchecked(f"not read: {cause}")

    def _outcome(self, link: Link) -> Outcome:
        context = self.context
        if link.sign in _BY_SIGN:
            if link.left.head and link.step == 0 and link.sign in ("gets", "approx", "propto"):
                context.scope.undefine(link.left.head.name)
            return _BY_SIGN[link.sign]
        if is_declaration(link):
            return given("a declaration")
        if link.unread:
            return self._unread(link, link.unread)
        if link.sign == "in":
            context.suppose(link)
            return given("a condition")
        if link.sign == "=:" or (link.sign == ":=" and link.right.head and not link.left.head):
            link = replace(link.between(link.right, link.left), sign=":=")
            if link.left.head:
                context.define(link)
            return given("a definition")
        if link.sign in EQUALS and link.left.head and self._may_define(link, link.left.head):
            return self._definition(link, link.left.head)
        if link.sign == ":=" or "!" in link.note:
            self._take_as_hypothesis(link)
            return given("a definition" if link.sign == ":=" else "a condition")
        return self._claim(link)

    def _may_define(self, link: Link, head: Head) -> bool:
        if head.kind == "function" and any(map(self._is_special, head.parameters)):
            return False
        return link.step == 0 or not self.context.scope.is_defined(head.name)

    def _is_special(self, parameter: str) -> bool:
        """f(x*) is a value of f, and does not say what f is."""
        return "*" in parameter

    def _definition(self, link: Link, head: Head) -> Outcome:
        context, passage = self.context, self.passage
        stem = names.stem(head.symbol)
        if context.scope.is_circular(head, link.right.parsed):
            if link.right.head or stem not in link.right.names:
                return self._claim(link)
            context.scope.undefine(head.name)
            if head.kind != "symbol" or names.spelled(head.symbol) != stem:
                context.suppose(link)
            return given("an update or a recurrence")
        outcome = None
        if link.sign == "=" and not passage.is_aside and not cues.DEFINING.search(passage.lead):
            outcome = consequence.as_solution(link, passage, context)
            if outcome:
                context.premises.clear()
                context.gradient = None
        if not outcome and (old := context.definition(head.name)):
            outcome = self._restatement(link, old.link)
            if outcome.status in (*HOLDING, Status.REFUTED):
                return outcome
        if not outcome and context.scope.is_defined(head.name):  # by an assumption
            return self._claim(link)
        if link.step:
            context.define(link)
        else:
            self.definition = link
        return outcome or given("a definition")

    def _restatement(self, link: Link, old: Link) -> Outcome:
        if repr(link.statement.parsed) == repr(old.statement.parsed):
            return given(f"restates line {old.place.line}")
        with suppress(InputError):
            attempt = Attempt(link, self.context)
            if outcome := attempt.as_it_stands():
                return outcome
            passage = self.passage
            if passage.is_concluded and link.sign == "=" and not cues.DEFINING.search(passage.lead):
                suspect = Suspect(attempt, passage, restated=True)
                if suspect.left and suspect.left == suspect.right and not suspect.is_distant:
                    outcome = attempt.with_hypotheses() or attempt.under_other_readings()
                    outcome = outcome or Suspect(attempt, passage, restated=True).outcome()
                    if outcome.status in (*HOLDING, Status.REFUTED):
                        return outcome
        return given(f"a definition; it replaces that of line {old.place.line}")

    def _claim(self, link: Link) -> Outcome:
        attempt = Attempt(link, self.context)
        if symbol := hidden_dependence(attempt.plain):
            return unchecked(f"needs to know how {text(symbol)} depends on the variable")
        if outcome := attempt.as_it_stands() or attempt.with_hypotheses():
            return outcome
        if holds(attempt.claim) is None:
            self._take_as_hypothesis(link)
            return unchecked("no values were found at which to try it")
        left, right = map(atoms, attempt.plain.expanded.goal.args)
        typed = link.left.names, link.right.names
        if link.sign in EQUALS and left | right and not (all(typed) and left and right):
            if not self._is_worked_out(link):
                return self._condition(link, "a condition")
        if self.slip and link_holds(link.between(self.slip.left, link.right), attempt.scope):
            return unchecked(f"its left side has the slip of line {self.slip.place.line}")
        if left <= right or right <= left or link.step:
            outcome = attempt.under_other_readings()
        outcome = outcome or Suspect(attempt, self.passage).outcome()
        if outcome.status in (Status.UNCHECKED, Status.GIVEN) and link.step == 0:
            return self._condition(link, outcome)
        return outcome

    def _is_worked_out(self, link: Link) -> bool:
        """A derivative equal to a number other than 0 is a result, not a condition."""
        is_zero = not re.search(r"[1-9]", link.right.text) and not link.right.names - {
            r"\mathbf{0}"
        }
        return (
            bool(_DERIVATIVE.search(link.left.text))
            and not is_zero
            and not self.passage.is_supposed
        )

    def _condition(self, link: Link, otherwise: Outcome | str) -> Outcome:
        """An equation that is no identity: it may follow from the one before, or start afresh."""
        outcome = None
        if link.sign == "=" and link.step == 0:
            with suppress(InputError):
                outcome = consequence.as_rearrangement(link, self.passage, self.context)
        self._take_as_hypothesis(link)
        return outcome or (given(otherwise) if isinstance(otherwise, str) else otherwise)

    def _take_as_hypothesis(self, link: Link) -> None:
        self.context.suppose(link)

    def _follow(self, link: Link, outcome: Outcome) -> None:
        """Note what the link means for the rest of the chain, and for the next equation."""
        context = self.context
        if outcome.status is Status.REFUTED:
            self.slip = self.slip or link
            context.withdraw(link)
        elif link.sign == "=" and not link.unread and context.is_supposed(link):
            if link.left.head is None or link.left.head.kind == "function" or link.step:
                context.premises.append(self._explicit(link))
        if self.definition and link is not self.definition and link.sign == "=" and not link.unread:
            if not self._has_parameters(self.definition) and link.right.names:
                self.definition = self.definition.between(self.definition.left, link.right)

    def _explicit(self, link: Link) -> Link:
        """In 0 = ∇J = g, the equation to solve is 0 = g."""
        last = self.passage.links[-1]
        if not link.left.names and last is not link and last.sign == "=" and not last.unread:
            return last.between(link.left, last.right)
        return link

    def _has_parameters(self, definition: Link) -> bool:
        head = definition.left.head
        assert head
        used = self.context.reach(definition.between(definition.right, definition.right))
        letters = {names.folded(name) for name in used}
        return head.kind != "function" or any(names.folded(p) in letters for p in head.parameters)

    def _close(self) -> None:
        context, passage, definition = self.context, self.passage, self.definition
        links = passage.links
        if links and not self.slip and all(k.sign == "=" and not k.unread for k in links):
            if _DERIVATIVE.search(links[0].left.text) and links[-1].right.names:
                context.gradient = links[-1].between(links[-1].right, parse("0"))
        if definition is None:
            return
        head = definition.left.head
        assert head
        is_value = not definition.right.names and r"\begin" not in definition.right.text
        if self.slip:
            context.undefine(head, f"its definition has the slip of line {self.slip.place.line}")
        elif is_value or (passage.is_one_case and not passage.is_aside and head.kind != "function"):
            context.scope.undefine(head.name)
            context.suppose(definition, briefly=passage.is_one_case)
        elif self._has_parameters(definition):
            with suppress(InputError):
                context.define(definition)
        else:
            context.undefine(head, f"line {definition.place.line} defines it by other symbols")


def _finding(place: Place, latex: str, outcome: Outcome) -> Finding:
    return Finding(*place, latex, outcome.status, outcome.message, outcome.suggestion)

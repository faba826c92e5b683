"""The role of each link in a chain: declaration, definition, condition, update or claim."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symreg.documents.checks import consequence, constants, shapes, standard
from symreg.documents.checks.approximations import too_far_off
from symreg.documents.evidence import Suspect, is_reversed, weigh
from symreg.documents.memory.context import Context, Hint
from symreg.documents.memory.ledger import definitions, spellings
from symreg.documents.memory.record import ChainRecord
from symreg.documents.report import HOLDING, SETTLED, Finding, Outcome, given, unchecked
from symreg.documents.text import cues
from symreg.documents.text.links import DERIVATIVE, EQUALS, ORDERS, Link, Passage
from symreg.documents.trial.attempt import Attempt, confirmed, holds, link_holds
from symreg.documents.trial.likeness import atoms
from symreg.errors import InputError
from symreg.read import Formula, FormulaError, Head
from symreg.show import text
from symreg.verdict.status import Status

CONDITION = given("a condition")
DEFINITION = given("a definition", is_definition=True)
_DENSITIES = ("p", "q", "P")
_BY_SIGN = {
    "gets": given("an update"),
    "to": given("a map or a limit"),
    "approx": unchecked("an approximation"),
    "propto": unchecked("a proportionality"),
    "other": unchecked("a relation that symreg does not know"),
}


def cause_of(error: InputError) -> str:
    return error.cause if isinstance(error, FormulaError) else str(error)


class ChainReader:
    """Takes the links of one passage in turn, and adds what they say to the context."""

    def __init__(self, passage: Passage, context: Context) -> None:
        self.passage, self.context = passage, context
        self.record = ChainRecord(passage, context)
        self.outcomes: list[Outcome] = []

    def findings(self) -> Iterator[Finding]:
        passage = self.passage
        if passage.ignored or self._is_range():
            role = given("ignored by a comment") if passage.ignored else CONDITION
            yield from (role.about(link.latex, link.place) for link in passage.links)
            return
        misfits = shapes.misfits(passage, self.context)
        for link in passage.links:
            outcome = self._misfit(link, misfits) or self._outcome(link)
            if outcome.status not in SETTLED:
                outcome = self._continued(link) or outcome
            if outcome.status is Status.REFUTED:
                self.record.slip = self.record.slip or link
            self.outcomes.append(outcome)
            yield outcome.about(link.latex, link.place)
        if passage.links:
            self.record.close(is_definition=self.outcomes[0].is_definition)
        else:
            yield from self._lone_side(misfits)

    def _misfit(self, link: Link, misfits: dict[Formula, Outcome]) -> Outcome | None:
        """The outcome if the link's shapes do not fit. A side is blamed in its first link only."""
        outcome = misfits.get(link.left) or misfits.get(link.right)
        if not (outcome or link.unread or self.record.slip) and link.sign in EQUALS:
            with suppress(InputError):
                outcome = shapes.mismatch(link, self.passage, self.context)
        if outcome:
            reason = f"the shapes at line {(outcome.place or link.place).line} do not fit"
            self._lose(link, reason)
            if link.right in misfits:
                misfits[link.right] = unchecked(reason)
        return outcome

    def _lone_side(self, misfits: dict[Formula, Outcome]) -> Iterator[Finding]:
        """A formula with no link is reported if its shapes are wrong, or if it may hide one."""
        formula, place = self.passage.sides[0].formula, self.passage.sides[0].place
        if formula.error and "=" in formula.text:
            yield unchecked(f"not read: {formula.error.cause}").about(formula.text, place)
        elif formula in misfits and misfits[formula].status is Status.REFUTED:
            yield misfits[formula].about(formula.text, place)

    def _is_range(self) -> bool:
        """Whether the chain only says where symbols lie, as 0 < p < 1 and i = 1, ..., n do."""
        links = self.passage.links
        if not links or any(link.unread for link in links):
            return False
        if links[-1].right.parsed.kind == "list" and links[-1].sign == "=":
            return True
        sides = [side.formula for side in self.passage.sides if side.formula.names]
        if not sides or any(link.sign not in ORDERS for link in links):
            return False
        simple = all(side.head or side.parsed.kind == "list" for side in sides)
        ledger = self.context.ledger
        if simple and (self.passage.is_one_case or not definitions(ledger.reached(*sides))):
            self.context.suppose(*links)
            return True
        return False

    def _continued(self, link: Link) -> Outcome | None:
        """Compare with where the last chain ended, if that had the same left side."""
        old = self.context.last_chain
        if link.sign != "=" or link.step or link.unread or self.record.definition:
            return None
        if not (old and old.starts_like(link) and old.right.names):
            return None
        continued = link.between(old.right, link.right)
        return consequence.as_restatement(continued, self.passage, self.context)

    def _lose(self, link: Link, reason: str) -> None:
        if link.subject and link.sign in EQUALS:
            self.context.lose(link.subject, reason)

    def _outcome(self, link: Link) -> Outcome:
        with suppress(InputError):
            if outcome := constants.up_to_a_constant(link, self.passage, self.context):
                return outcome
            if link.sign == "approx" and (outcome := too_far_off(link, self.passage, self.context)):
                return outcome
        if link.sign in _BY_SIGN:
            if link.subject and link.sign in ("gets", "approx", "propto"):
                self.context.ledger.undefine(link.subject)
            return _BY_SIGN[link.sign]
        if link.is_declaration:
            return given("a declaration")
        try:
            if not (cause := link.unread):
                return self._role(link)
        except InputError as error:
            cause = cause_of(error)
        reason = f"line {link.place.line} was not read"
        self._lose(link, reason)
        if len(self.passage.links) == 1 and len(link.names) <= 3:
            is_constraint = not (link.left.names and link.right.names)
            self.context.hints |= dict.fromkeys(link.names, Hint(reason, is_constraint))
        return unchecked(f"not read: {cause}")

    def _role(self, link: Link) -> Outcome:
        head = link.left.head
        if link.sign in ("in", "!="):
            self.context.suppose(link)
            return CONDITION
        if link.sign == "=:" or (link.sign == ":=" and link.right.head and not head):
            if link.right.head:
                turned = replace(link.between(link.right, link.left), sign="=")
                self.context.define(turned, link.right.head)
            return DEFINITION
        if "!" in link.note or "?" in link.note:
            return self._open(link, CONDITION)
        if link.sign in EQUALS and head and self._may_define(link, head):
            return self._definition(link, head)
        if link.sign == ":=":
            return self._open(link, DEFINITION)
        return self._claim(link)

    def _may_define(self, link: Link, head: Head) -> bool:
        if any("*" in parameter for parameter in head.parameters):  # f(x*) is one value of f
            return False
        return link.step == 0 or not self.context.ledger.definition(head)

    def _definition(self, link: Link, head: Head) -> Outcome:
        context, passage = self.context, self.passage
        scope = context.scope(link.statement)
        if scope.is_circular(head, link.right.parsed):
            return self._circular(link, head, has_definitions=bool(scope.definitions))
        outcome, old = None, context.ledger.definition(head)
        if link.sign == "=" and not passage.is_aside and not passage.is_defining:
            outcome = consequence.as_solution(link, passage, context)
        if outcome:
            context.solved()
        elif old and old.head.kind == head.kind:
            line = old.link.place.line
            if link.says_the_same_as(old.link):
                return given(f"restates line {line}")
            claimed = link.between(old.link.right, link.right) if old.is_optimum else link
            outcome = consequence.as_restatement(claimed, passage, context)
            if outcome and not old.is_optimum:
                return outcome
            message = f"a definition; it replaces that of line {line}"
            outcome = outcome or given(message, is_definition=True)
        elif scope.is_defined(head.name):  # by a comment or an option
            return self._claim(link)
        elif outcome := standard.against_the_usual(link, head, passage, scope):
            return outcome
        if link.step and link.gives_value:
            self.record.supposed.append(link)
        elif link.step:
            context.define(link, head)
        else:
            self.record.definition = link
        return outcome or DEFINITION

    def _circular(self, link: Link, head: Head, has_definitions: bool) -> Outcome:
        """The right side speaks of the left: an identity, a recurrence or an update."""
        is_density = head.kind == "function" and head.name in _DENSITIES
        own = head.name if head.kind == "symbol" else head.symbol.stem
        if link.right.head or is_density or own not in spellings(link.right)[0]:
            return self._claim(link)
        context, is_iterate = self.context, head.symbol.kind == "index"
        is_known = is_iterate and (has_definitions or cues.UNROLLING.search(self.passage.lead))
        check = consequence.as_restatement if is_known else consequence.as_decomposition
        if outcome := check(link, self.passage, context):
            return outcome
        context.ledger.undefine(head)
        if head.kind == "function":
            context.declare(f"{head.name} function", head.name)
        if is_iterate:
            context.suppose(link)
        if head.kind == "symbol" and self.passage.starts_in_display:
            context.premises.append(link)  # it may be an equation for a fixed point
        return given("a recurrence" if is_iterate else "an update")

    def _claim(self, link: Link) -> Outcome:
        passage, attempt = self.passage, Attempt(link, self.context)
        if symbol := attempt.dependent():
            return unchecked(f"needs to know how {text(symbol)} depends on the variable")
        if outcome := link.sign == "=" and constants.as_optima(attempt, passage):
            return outcome
        attempt.simplify()
        if outcome := shapes.hidden_misfit(attempt, passage):
            return outcome
        is_derived = link.step > 0 or passage.is_concluded or passage.is_presented
        if outcome := confirmed(attempt.plain) or attempt.with_hypotheses(is_derived):
            borrowed = attempt.borrowed() if outcome.status in HOLDING else ()
            return replace(outcome, message="; ".join([outcome.message, *borrowed]))
        if link.sign in ORDERS:
            suspect = Suspect(attempt, passage)
            if link.step:
                return weigh(suspect)
            return self._open(link, is_reversed(suspect) or CONDITION)
        is_chosen = cues.DEFINING_NEXT.search(passage.lead) or cues.MODELLING.search(passage.lead)
        if link.step == 0 and (link.gives_a_square or is_chosen):
            return self._open(link, DEFINITION)
        if link.step == 0 and self._defines_a_logarithm(link):
            self.record.definition = link.exponentiated
            return DEFINITION
        if link.step == 0 and link.is_recurrence and not link.left.head:
            return self._open(link, given("a recurrence"))
        if self._is_condition(link, attempt):
            return self._open(link, CONDITION)
        slip = self.record.slip
        if holds(attempt.claim) is None:
            outcome = unchecked("too few values were found at which to try it")
        elif slip and link_holds(link.between(slip.left, link.right), attempt.scope):
            return unchecked(f"its left side has the slip of line {slip.place.line}")
        else:
            outcome = weigh(Suspect(attempt, passage, self.outcomes))
        is_open = outcome.status not in SETTLED and link.step == 0
        return self._open(link, outcome) if is_open else outcome

    def _defines_a_logarithm(self, link: Link) -> bool:
        head = link.exponentiated.left.head
        if link.left.head or not (head and link.right.names):
            return False
        is_new = not self.context.ledger.definition(head)
        return is_new and head.symbol.stem not in self.context.reach(link.right)

    def _is_condition(self, link: Link, attempt: Attempt) -> bool:
        """Whether it sets a quantity to a number. An example or a derivative works one out."""
        left, right = map(atoms, attempt.plain.expanded.goal.args)
        if not left | right or (left and right and link.right.names and link.left.names):
            return False
        is_example = link.step > 0 and not atoms(attempt.claim.expanded.goal)
        is_zero = re.sub(r"\\[a-z]+|[\s{}]", "", link.right.text) == "0"
        is_slope = DERIVATIVE.search(link.left.text) and not (is_zero or self.passage.is_supposed)
        return not (is_example or is_slope)

    def _open(self, link: Link, outcome: Outcome) -> Outcome:
        """A relation that is no identity. It follows from the one before, or is supposed."""
        context = self.context
        if link.sign == "=" and link.step == 0:
            solved = consequence.as_solution(link, self.passage, context)
            outcome = solved or consequence.as_rearrangement(link, self.passage, context) or outcome
        elif link.step == 0:
            outcome = consequence.as_moved_bound(link, self.passage, context) or outcome
        if outcome.status is Status.REFUTED:
            context.solved()
            return outcome
        self.record.supposed.append(link)
        if link.sign == "=":
            last = self.passage.links[-1]
            is_whole = all(other.sign == "=" for other in self.passage.links) and not last.unread
            if is_whole and link is not last and not link.step:
                context.premises += [link] if link.left.names else []
                link = last.between(link.left, last.right)  # 0 = ∇J = g asks for g = 0
            context.premises.append(link)
        return outcome

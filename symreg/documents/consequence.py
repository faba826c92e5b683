"""An equation that is said to follow from an earlier one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from symreg.clock import now
from symreg.documents import cues
from symreg.documents.attempt import SECONDS, Attempt, confirmed, hidden_dependence, holds
from symreg.documents.context import Context
from symreg.documents.evidence import MAX_REPAIRS, Suspect, excuse, refutation
from symreg.documents.likeness import atoms, differ_in_numbers, differ_once
from symreg.documents.links import EQUALS, Link, Passage
from symreg.documents.report import SETTLED, Outcome
from symreg.errors import InputError
from symreg.read import names, parse, read, related
from symreg.read.formula import head_of
from symreg.read.syntax import walk, whole_number
from symreg.sample import Screen
from symreg.terms import Claim, Op, Term, build
from symreg.terms.walk import contains, substitute
from symreg.verdict.edits import Edit, letters_in, single_edits
from symreg.verdict.suggest import MAX_LETTERS, likely_edits

MAX_EDITS = 1500
_FACTORS = [Fraction(k) ** p for k in (-1, 2, 3, 4) for p in (1, -1)]


def _premises(passage: Passage, context: Context) -> list[Link]:
    """The equations that this passage may be solving, newest first."""
    if not (passage.is_concluded or cues.SET_TO_ZERO.search(passage.words)):
        return []
    zeroed = context.gradient if cues.SET_TO_ZERO.search(passage.nearby) else None
    return [*reversed(context.premises), *filter(None, [zeroed])]


def as_restatement(link: Link, passage: Passage, context: Context) -> Outcome | None:
    """Check a new form of something that was given before. None if it is something new."""
    with suppress(InputError):
        attempt = Attempt(link, context)
        left, right = map(atoms, attempt.plain.expanded.goal.args)
        if not left & right or attempt.is_narrowed or hidden_dependence(attempt.plain):
            return None
        if outcome := attempt.as_it_stands():
            return outcome
        is_one_case = any(aside.links[0].sign not in EQUALS for aside in passage.asides)
        is_claimed = link.sign == "=" and not (
            passage.is_defining or passage.is_aside or is_one_case
        )
        if is_claimed and passage.is_concluded and left == right and holds(attempt.plain) is False:
            outcome = attempt.with_hypotheses()
            outcome = outcome or Suspect(attempt, passage, restated=True).outcome()
            return outcome if outcome.status in SETTLED else None
    return None


def as_solution(link: Link, passage: Passage, context: Context) -> Outcome | None:
    """Check `x = value` by putting the value into the equation that it is said to solve."""
    failures = []
    for premise in _premises(passage, context):
        with suppress(InputError):
            if solution := _solution(link, premise, context):
                if outcome := confirmed(solution.claim, f"it solves line {premise.place.line}"):
                    return outcome
                failures.append((premise, solution))
    for premise, solution in failures[:1]:
        if holds(solution.claim) is False and not excuse(passage) and (edit := solution.repair()):
            return refutation(solution.claim, edit, f"does not solve line {premise.place.line}: ")
    return None


def as_rearrangement(link: Link, passage: Passage, context: Context) -> Outcome | None:
    """Check an equation that has the symbols of the one before it."""
    for premise in _premises(passage, context)[:1]:
        if len(link.names) > 1 and link.names <= context.reach(premise.statement):
            with suppress(InputError):
                return _rearrangement(link, premise, context, bool(excuse(passage)))
    return None


def _rearrangement(link: Link, premise: Link, context: Context, excused: bool) -> Outcome | None:
    both = link.statement, premise.statement
    reading = read(context.scope(*both), *both)
    goal, fact = reading.terms
    claim, line = Claim(goal, (*reading.facts, fact)), premise.place.line
    # Moving terms across is an identity between differences, which needs no solving.
    orders = (1, -1) if goal.args[0].shape == fact.args[0].shape else ()
    differences = [build.sub(*fact.args[::order]) for order in orders]
    moved = [Claim(build.equal(build.sub(*goal.args), d), reading.facts) for d in differences]
    for candidate in (*moved, claim):
        if outcome := confirmed(candidate, f"it follows from line {line}"):
            return outcome
    if excused or _are_siblings(goal, fact):
        return None
    preface = f"does not follow from line {line}: "
    if holds(claim) is None:
        repairs = (
            (c, edit) for c in moved if holds(c) is False for edit in _inner_repairs(c, goal)
        )
        return next((refutation(c, edit, preface) for c, edit in repairs), None)
    for edit in islice(likely_edits(claim, SECONDS), MAX_REPAIRS):
        # An edit that holds without the premise has made some other identity of the link.
        is_identity = holds(Claim(edit.whole, reading.facts))
        keeps_symbols = atoms(edit.whole) >= atoms(goal) | atoms(fact)
        if keeps_symbols and not is_identity and holds(Claim(edit.whole, claim.facts)):
            return refutation(claim, edit, preface)
    return None


def _inner_repairs(moved: Claim, equation: Term) -> Iterator[Edit]:
    """Wrong signs and factors of single terms, which multiplying through cannot account for."""
    screen, difference = Screen(moved, now() + SECONDS), moved.goal.args[1]
    repairs = [
        edit
        for edit in islice(single_edits(equation, ()), MAX_EDITS)
        if differ_in_numbers(equation, edit.whole)
        and screen.passes(build.equal(build.sub(*edit.whole.args), difference))
    ]
    for edit in repairs:
        old, new = build.sub(*equation.args), build.sub(*edit.whole.args)
        scalings = (build.equal(new, build.mul(build.number(k), old)) for k in _FACTORS)
        if not any(map(screen.passes, scalings)) and holds(
            replace(moved, goal=build.equal(new, difference))
        ):
            yield edit


def _are_siblings(one: Term, other: Term) -> bool:
    """Whether two equations look like two cases, or two rows of a system."""
    return differ_in_numbers(one, other) or any(
        one.args[k] is other.args[k] and differ_once(one.args[1 - k], other.args[1 - k])
        for k in (0, 1)
    )


@dataclass(frozen=True)
class _Solution:
    equation: Claim
    unknown: Term
    value: Term
    is_square: bool  # the value is that of the unknown's square, as for a variance

    @property
    def claim(self) -> Claim:
        return self.at(self.value)

    def at(self, value: Term) -> Claim:
        facts = tuple(fact for fact in self.equation.facts if self.unknown not in fact.free)
        value = build.function("sqrt", value) if self.is_square else value
        return Claim(substitute(self.equation.goal, {self.unknown: value}), facts)

    def repair(self) -> Edit | None:
        goal, wanted = self.claim.goal, atoms(self.value)
        if not wanted or not wanted <= atoms(self.equation.goal):
            return None
        screen = Screen(self.claim, deadline := now() + SECONDS)
        for edit in islice(single_edits(self.value, letters_in(goal)[:MAX_LETTERS]), MAX_EDITS):
            if now() > deadline:
                break
            claim = self.at(edit.whole)
            if atoms(edit.whole) >= wanted and screen.passes(claim.goal) and holds(claim):
                return edit
        return None


def _solution(link: Link, premise: Link, context: Context) -> _Solution | None:
    left = link.left.parsed
    is_square = left.kind == "sup" and whole_number(left.args[1]) == 2
    head = head_of(left.args[0] if is_square else left)
    if head is None or head.kind != "symbol":
        return None
    present = {names.spelled(n) for n in walk(premise.statement.parsed) if names.is_symbol(n)}
    name = next((name for name in (head.name, _unmarked(head.name)) if name in present), None)
    if name is None or name in link.right.names:
        return None
    assignment = related(parse(name), "=", link.right)
    scope = context.scope(premise.statement, assignment)
    scope.undefine(name)
    reading = read(scope, premise.statement, assignment)
    written = Claim(build.all_of(*reading.terms), reading.facts).expanded
    equation, (unknown, value) = written.goal.args[0], written.goal.args[1].args
    if unknown not in equation.free or unknown in value.free or contains(equation, Op.APPLY):
        return None
    return _Solution(Claim(equation, written.facts), unknown, value, is_square)


def _unmarked(name: str) -> str:
    r"""The unknown that a solution is named after: p for \hat{p}, p^* and p_\mathrm{ML}."""
    name = re.sub(r"\^\*$|_\{\\(mathrm|operatorname|text)\{.*", "", name)
    return re.sub(r"^\\(?:hat|tilde)\{(.*?\}?)\}(_.*)?$", r"\1\2", name)

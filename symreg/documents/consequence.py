"""An equation that is said to follow from an earlier one."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from symreg.documents import cues
from symreg.documents.attempt import SECONDS, confirmed, holds
from symreg.documents.context import Context
from symreg.documents.evidence import atoms, differ_once, excuse, refutation
from symreg.documents.links import Link, Passage
from symreg.documents.report import Outcome
from symreg.errors import InputError
from symreg.read import names, parse, read, related
from symreg.read.syntax import walk
from symreg.sample import Screen
from symreg.terms import Claim, Term, build
from symreg.terms.walk import size_symbols, substitute, symbols
from symreg.verdict.edits import Edit, single_edits
from symreg.verdict.suggest import MAX_LETTERS, likely_edits

MAX_EDITS = 1500


def premises(passage: Passage, context: Context) -> list[Link]:
    """The equations that this passage may be solving, newest first."""
    found = list(reversed(context.premises))
    if context.gradient and cues.SET_TO_ZERO.search(passage.nearby):
        found.insert(0, context.gradient)
    return found if passage.is_concluded or cues.SET_TO_ZERO.search(passage.words) else []


def as_solution(link: Link, passage: Passage, context: Context) -> Outcome | None:
    """Check `x = value` by putting the value into the equation that it is said to solve."""
    failures = []
    for premise in premises(passage, context):
        with suppress(InputError):
            if solution := _Solution.of(link, premise, context):
                if outcome := confirmed(solution.claim, f"it solves line {premise.place.line}"):
                    return outcome
                failures.append((premise, solution))
    for premise, solution in failures[:1]:
        if holds(solution.claim) is False and not excuse(passage) and (edit := solution.repair()):
            return refutation(solution.claim, edit, f"does not solve line {premise.place.line}: ")
    return None


def as_rearrangement(link: Link, passage: Passage, context: Context) -> Outcome | None:
    """Look for a slip in an equation that has the symbols of the one before it."""
    for premise in premises(passage, context)[:1]:
        if not link.names <= context.reach(premise) or excuse(passage):
            return None
        reading = read(context.scope, link.statement, premise.statement)
        goal, fact = reading.terms
        claim = Claim(goal, (*reading.facts, fact))
        if outcome := confirmed(claim, f"it follows from line {premise.place.line}"):
            return outcome
        is_sibling = differ_once(goal, fact) or any(
            a is b and differ_once(c, d) for (a, c), (b, d) in _pairings(goal, fact)
        )
        if holds(claim) is False and not is_sibling:
            for edit in islice(likely_edits(claim, SECONDS), 6):
                # An edit that holds without the premise has made some other identity of it.
                alone = Claim(edit.whole, reading.facts)
                if atoms(edit.whole) >= atoms(goal) | atoms(fact) and not holds(alone):
                    return refutation(
                        claim, edit, f"does not follow from line {premise.place.line}: "
                    )
    return None


def _pairings(a: Term, b: Term) -> Iterator[tuple[tuple[Term, ...], tuple[Term, ...]]]:
    yield a.args, b.args
    yield a.args[::-1], b.args[::-1]


class _Solution:
    def __init__(self, equation: Claim, unknown: Term, value: Term) -> None:
        self.equation, self.unknown, self.value = equation, unknown, value
        self.claim = self._at(value)

    @staticmethod
    def of(link: Link, premise: Link, context: Context) -> _Solution | None:
        r"""The equation's unknown may lack the hat or star of the solution: p for \hat{p}."""
        head = link.left.head
        if head is None or head.kind != "symbol":
            return None
        bare = re.sub(r"\^\*$|_\{\\(mathrm|operatorname|text)\{.*", "", head.name)
        bare = re.sub(r"^\\(?:hat|tilde)\{(.*)\}(_.*)?$", r"\1\2", bare)
        reach = context.reach(premise)
        name = next(
            (n for n in (head.name, bare) if n in reach or _is_spelled_in(n, premise)), None
        )
        if name is None or name in link.right.names:
            return None
        scope = context.scope.copy()
        scope.undefine(name)
        reading = read(scope, premise.statement, related(parse(name), "=", link.right))
        written = Claim(build.all_of(*reading.terms), reading.facts).expanded
        equation, (unknown, value) = written.goal.args[0], written.goal.args[1].args
        if unknown not in equation.free or unknown in value.free:
            return None
        return _Solution(Claim(equation, written.facts), unknown, value)

    def _at(self, value: Term) -> Claim:
        facts = tuple(fact for fact in self.equation.facts if self.unknown not in fact.free)
        return Claim(substitute(self.equation.goal, {self.unknown: value}), facts)

    def repair(self) -> Edit | None:
        goal = self.claim.goal
        if not atoms(self.value) <= atoms(self.equation.goal) or not atoms(self.value):
            return None
        letters = list(dict.fromkeys([*size_symbols(goal), *symbols(goal)]))[:MAX_LETTERS]
        screen = Screen(self.claim, time.monotonic() + SECONDS)
        for edit in islice(single_edits(self.value, letters), MAX_EDITS):
            claim = self._at(edit.whole)
            if (
                atoms(edit.whole) >= atoms(self.value)
                and screen.passes(claim.goal)
                and holds(claim)
            ):
                return edit
        return None


def _is_spelled_in(name: str, link: Link) -> bool:
    return any(
        names.is_symbol(node) and names.spelled(node) == name
        for node in walk(link.statement.parsed)
    )

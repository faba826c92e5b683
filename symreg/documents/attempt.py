"""Trying to show that a link holds, under each reading and with what the document supposes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from symreg.documents.context import Context
from symreg.documents.links import EQUALS, Link
from symreg.documents.report import Outcome
from symreg.errors import InputError
from symreg.read import Scope, parse, read, readings
from symreg.show import plain
from symreg.terms import Claim, Op, Term
from symreg.terms.walk import conjuncts, subterms
from symreg.verdict import suggest
from symreg.verdict.judge import Verdict, judge
from symreg.verdict.status import Status

SECONDS = 1.0  # for one verdict


@lru_cache(maxsize=1024)  # slides repeat their formulas
def holds(claim: Claim) -> bool | None:
    return suggest.holds(claim, SECONDS)


@lru_cache(maxsize=1024)
def verdict_on(claim: Claim) -> Verdict:
    return judge(claim, seconds=SECONDS)


def confirmed(claim: Claim, proviso: str = "") -> Outcome | None:
    """The outcome for a claim that holds."""
    if not holds(claim):
        return None
    verdict = verdict_on(claim)
    if verdict.proof:
        grounds = (
            f"by {', '.join(verdict.proof.methods)}" if verdict.proof.methods else "as written"
        )
    elif verdict.status is Status.TESTED:
        grounds = f"held at {verdict.points} points"
    elif verdict.counterexample:
        return Outcome(Status.UNCHECKED, f"fails only at special points: {verdict.counterexample}")
    else:
        return Outcome(Status.UNCHECKED, verdict.reason)
    return Outcome(verdict.status, f"{grounds}; {proviso}" if proviso else grounds)


def claim_of(link: Link, scope: Scope) -> Claim:
    return general(read(scope, link.statement).claim)


def general(claim: Claim) -> Claim:
    """The claim without the definition of any variable that it differentiates by.

    After "w = (XᵀX)⁻¹Xᵀy", a gradient by w is still meant for every w.
    """
    variables = {part.args[2] for part in subterms(claim.goal) if part.op is Op.DERIVATIVE}
    facts = [
        f for f in conjuncts(*claim.facts) if f.op is not Op.DEFINE or f.args[0] not in variables
    ]
    return replace(claim, facts=tuple(facts))


def hidden_dependence(claim: Claim) -> Term | None:
    """A symbol that is differentiated by a variable on which it has not been said to depend."""
    for part in subterms(claim.expanded.goal):
        if part.op is Op.DERIVATIVE and part.args[1].free and part.args[0] not in part.args[1].free:
            return part.args[1]
    return None


class Attempt:
    """One link in its context. Raises FormulaError if it cannot be read."""

    def __init__(self, link: Link, context: Context) -> None:
        self.link, self.context = link, context
        self.reading = read(context.scope, link.statement)
        self.plain = self.claim = general(self.reading.claim)
        self.scope = context.scope
        self.unused: list[Link] = []  # hypotheses at which no point could be drawn

    def as_it_stands(self) -> Outcome | None:
        return confirmed(self.plain)

    def with_hypotheses(self) -> Outcome | None:
        """Leaves `claim` with as many of them as can be sampled."""
        context, own = self.context, repr(self.link.statement.parsed)
        hypotheses = context.hypotheses_on(self.link)
        if any(repr(old.statement.parsed) == own for old in hypotheses):
            return Outcome(Status.GIVEN, "restates an earlier line")
        conventions = list(context.conventions(self.link))
        equations = [old for old in hypotheses if old.sign in EQUALS]
        bounds = [old for old in hypotheses if old.sign not in EQUALS]
        self.unused = hypotheses
        for chosen in _selections(equations, bounds, bool(conventions)):
            scope = context.extended([*map(parse, conventions), *(h.statement for h in chosen)])
            try:
                claim = claim_of(self.link, scope)
                result = holds(claim)
            except InputError:
                continue
            if result:
                used = ", ".join(map(plain, [*conventions, *(old.latex for old in chosen)]))
                return confirmed(claim, f"using {used}")
            if result is False:
                if self.unused is hypotheses:
                    self.claim, self.scope = claim, scope
                self.unused = [old for old in self.unused if old not in chosen]
                if not self.unused:
                    break
        return None

    def under_other_readings(self) -> Outcome | None:
        for number, reading in enumerate(readings(self.scope, self.link.statement)):
            if number:
                notes = [note for note in reading.notes if note not in self.reading.notes]
                claim = general(reading.claim)
                if not hidden_dependence(claim) and (outcome := confirmed(claim, "; ".join(notes))):
                    return outcome
        return None

    def holds_in(self, scopes: Iterable[Scope]) -> bool:
        return any(link_holds(self.link, scope) for scope in scopes)


def link_holds(link: Link, scope: Scope) -> bool | None:
    try:
        return holds(claim_of(link, scope))
    except InputError:
        return None


def _selections(equations: list[Link], bounds: list[Link], always: bool) -> Iterator[list[Link]]:
    """All the hypotheses first; then fewer, since stale ones may contradict each other."""
    if equations or bounds or always:
        yield equations + bounds
    if len(equations) > 1 or (equations and bounds):
        yield from ([equation] for equation in equations)
    if equations and (bounds or always):
        yield bounds

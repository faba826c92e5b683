"""Sending each line to the judge as one claim."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from symreg.errors import SoundnessError
from symreg.script.errors import located
from symreg.script.line import Line
from symreg.script.record import Role, weakest
from symreg.script.support import Lemma, Terms, ancestry, relevant, support
from symreg.terms import Claim, Term, build
from symreg.terms.claim import expander
from symreg.terms.conditions import conditions
from symreg.terms.names import name_of
from symreg.terms.walk import conjuncts, size_symbols
from symreg.verdict.judge import Verdict, judge
from symreg.verdict.status import Status

# Searches stop by counting steps. The clock is only a guard, and must not trip on a busy machine.
SECONDS = 10.0
_ESTABLISHED = (Status.PROVED, Status.GIVEN)


@dataclass(frozen=True)
class Outcome:
    """A line holds, as surely as `trust` says, wherever its facts and conditions do."""

    trust: Status
    facts: Terms
    conditions: Terms = ()
    verdict: Verdict | None = None
    unused: tuple[Line, ...] = ()  # named, but too doubtful to have been relied on


class Judging:
    """The outcomes of one run. A line is judged only when it, or one that needs it, is asked."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._outcomes: dict[Line, Outcome] = {}
        self._verdicts: dict[Claim, Verdict] = {}

    def outcome(self, line: Line) -> Outcome:
        if line not in self._outcomes:
            for earlier in ancestry(line, skip=self._outcomes):
                with located(earlier.place):
                    self._outcomes[earlier] = self._decide(earlier)
        return self._outcomes[line]

    def under(self, line: Line) -> list[Line]:
        """The line, and every line that it rests on."""
        found = [line]
        for one in found:
            named = [f.line for f in one.using if f.line not in self.outcome(one).unused]
            assumed = [one.in_force[fact] for fact in self.outcome(one).facts]
            found += [other for other in dict.fromkeys(named + assumed) if other not in found]
        return found

    def strength(self, line: Line) -> Status:
        """The weakest status under the line. Only its own counterexample makes it refuted."""
        own, *below = (self.outcome(earlier).trust for earlier in self.under(line))
        return weakest([own, _in_doubt(weakest(below))])

    def refute(self, line: Line) -> Verdict:
        """The verdict on a pitfall, under every assumption that could bear on it."""
        facts = relevant(line.in_force, line.statement, widely=True)
        facts += _counts(line.sizes, line.statement, *facts)
        with located(line.place):
            claim = _claim(line, line.statement, facts)
            # A counterexample in plain numbers is easier to check than one built on an example.
            plain = self._judge(replace(claim, example=()))
            return plain if plain.status is Status.REFUTED else self._judge(claim)

    def _decide(self, line: Line) -> Outcome:
        facts, lemmas = support(line, self._holds_under)
        trusts = [self._outcomes[fact.line].trust for fact in line.using]
        if line.role is not Role.DEDUCTION:
            return self._accept(line, facts, lemmas, _in_doubt(weakest(trusts)))

        def relying_on(*accepted: Status) -> Outcome:
            usable = {lemma: trust for lemma, trust in zip(lemmas, trusts) if trust in accepted}
            unused = [fact.line for fact, trust in zip(line.using, trusts) if trust not in accepted]
            return replace(self._deduce(line, facts, usable), unused=tuple(unused))

        # A step after a wrong one is judged without it, so that a true step is not blamed.
        try:
            return relying_on(*_ESTABLISHED, Status.TESTED)
        except SoundnessError:
            if Status.TESTED not in trusts:
                raise
            return relying_on(*_ESTABLISHED)

    def _holds_under(self, line: Line) -> tuple[Terms, Terms]:
        return self._outcomes[line].facts, self._outcomes[line].conditions

    def _accept(self, line: Line, facts: Terms, lemmas: list[Lemma], trust: Status) -> Outcome:
        """A hypothesis, a theorem or an earlier result: as sure as what it names."""
        needs = [need for lemma in lemmas for need in lemma.conditions]
        claim = _claim(line, line.statement, facts)
        fresh = not line.hypothesis and not _repeats(line, facts)
        needs += conditions(claim.expanded.goal) if fresh else ()
        if line.role is not Role.EARLIER:
            return Outcome(trust, facts, self._open(needs, claim))
        shown = list(conjuncts(*[lemma.statement for lemma in lemmas[1:]]))
        needs += [premise for premise in lemmas[0].premises if premise not in shown]
        still_open = self._open(needs, claim)
        trust = weakest([trust, _in_doubt(self.strength(line.using[0].line))])
        if trust is not Status.UNKNOWN and fresh:
            # What is assumed may now contradict itself, as x ≠ 0 does at x = 0.
            here = replace(claim, facts=facts + still_open, lemmas=(line.statement,))
            trust = Status.UNKNOWN if self._judge(here).status is Status.UNKNOWN else trust
        return Outcome(trust, facts, still_open)

    def _deduce(self, line: Line, facts: Terms, lemmas: dict[Lemma, Status]) -> Outcome:
        claim = _claim(line, line.statement, facts)
        carried = [need for one in _theorems(line, facts) for need in self.outcome(one).conditions]
        carried += _counts(size_symbols(*[x.statement for x in lemmas]), line.statement, *facts)
        for lemma in lemmas:
            if unmet := self._open(lemma.premises, claim):
                premise = build.all_of(*unmet, *lemma.conditions)
                statement = build.implies(premise, lemma.statement)
            else:
                statement = lemma.statement
                carried += self._open(lemma.conditions, claim)
            added = () if statement in facts else (statement,)
            claim = replace(claim, facts=_distinct(facts, carried), lemmas=claim.lemmas + added)
        claim = replace(claim, facts=_distinct(facts, carried))
        verdict = self._judge(claim)
        if verdict.status is not Status.PROVED:
            everything = relevant(line.in_force, line.statement, *facts, widely=True)
            more = [*carried, *_counts(line.sizes, line.statement, *everything)]
            wider = _claim(line, line.statement, _distinct(everything, more), claim.lemmas)
            second = self._judge(wider)
            if verdict.status is not Status.TESTED or second.status is Status.PROVED:
                facts, carried, claim, verdict = everything, more, wider, second
        needs = conditions(claim.expanded.goal) if verdict.status is Status.TESTED else ()
        own = self._open(verdict.proof.conditions if verdict.proof else needs, claim)
        cited = [self.outcome(source).trust for source in _theorems(line, facts)]
        trust = weakest([verdict.status, *lemmas.values(), *cited])
        return Outcome(trust, facts, _distinct(carried, own), verdict)

    def _open(self, needs: Iterable[Term], claim: Claim) -> Terms:
        """Those of the needs that are not proved from the claim's facts and lemmas."""
        known = (*claim.facts, *claim.lemmas, *claim.expanded.facts, *claim.expanded.lemmas)
        pending, still_open = list(_distinct(needs)), []
        for need in pending:
            if need in known:
                continue
            whole = claim.expanded
            counts = _counts(size_symbols(whole.goal), need, *whole.facts)
            if proof := self._judge(replace(claim, goal=need, facts=claim.facts + counts)).proof:
                pending += [further for further in proof.conditions if further not in pending]
            if not proof or need in proof.conditions:
                still_open.append(need)
        return tuple(still_open)

    def _judge(self, claim: Claim) -> Verdict:
        if claim not in self._verdicts:
            self._verdicts[claim] = judge(claim, self._seed, SECONDS)
        return self._verdicts[claim]


def _claim(line: Line, goal: Term, facts: Terms, lemmas: Terms = ()) -> Claim:
    sources = dict.fromkeys(line.in_force[fact] for fact in facts if fact in line.in_force)
    defined = {name_of(definition.args[0]) for definition in line.definitions}
    expand = expander(line.definitions)
    example = [
        build.define(head, expand(body))
        for source in sources
        for head, body in (definition.args for definition in source.examples)
        if name_of(head) not in defined
    ]
    return Claim(goal, facts, lemmas, tuple(example))


def _repeats(line: Line, facts: Terms) -> bool:
    """Whether this is an earlier result just as it was judged, with nothing more assumed."""
    source = line.using[0] if line.role is Role.EARLIER else None
    return source is not None and not source.values and source.line.in_force.keys() >= set(facts)


def _theorems(line: Line, facts: Terms) -> list[Line]:
    """The lines behind those facts that a theorem put in force."""
    sources = dict.fromkeys(line.in_force[fact] for fact in facts)
    return [source for source in sources if source.role is Role.THEOREM]


def _counts(sizes: Iterable[Term], *terms: Term) -> Terms:
    """That the sizes in these terms are natural numbers, where no shape in them says so."""
    bare = {symbol for term in terms for symbol in term.free}.difference(size_symbols(*terms))
    return tuple(build.has(size, "natural") for size in sizes if size in bare)


def _in_doubt(status: Status) -> Status:
    """What follows from a false statement may still be true."""
    return Status.UNKNOWN if status is Status.REFUTED else status


def _distinct(*groups: Iterable[Term]) -> Terms:
    return tuple(dict.fromkeys(term for group in groups for term in group))

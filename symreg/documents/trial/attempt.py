"""Trying to show that a link holds, under each reading and with what the document supposes."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from symreg.documents.memory.context import Context, reading_of
from symreg.documents.memory.ledger import definitions, extended
from symreg.documents.report import Outcome, given, unchecked
from symreg.documents.text.links import EQUALS, Link
from symreg.documents.trial.likeness import quantities, unmatched
from symreg.errors import InputError
from symreg.read import Doubt, Formula, Reading, Scope, names, parse, read, readings
from symreg.read.retyping import transposed_once
from symreg.read.syntax import walk
from symreg.read.vocabulary.spellings import IDENTITIES
from symreg.show import plain, plain_prose, text
from symreg.terms import Claim, Op, Term
from symreg.terms.chance import MOMENTS
from symreg.terms.term import SCOPE
from symreg.terms.walk import conjuncts, contains, subterms
from symreg.verdict import suggest
from symreg.verdict.edits import Edit
from symreg.verdict.judge import Verdict, judge
from symreg.verdict.status import Status

# The judges count their work in steps. This clock only guards them, for one search.
SECONDS = 3.0
PROOF_STEPS = 12_000  # a proof that takes more seldom comes, and the link is then `tested`
MAX_EQUATIONS = 2  # that have to be solved, for one link
_LOOSE = (Doubt.GROUPING, Doubt.SHAPE)
_NOISE = re.compile(r"epsilon|^(\\mathbf\{)?e\b")
MAX_BUILT = 6  # definitions that use its symbols
MAX_RETYPED = 1500  # nodes, in all the sides that one search reads
FEWEST_POINTS = 8  # at which an unproved link must hold to count as tested


@lru_cache(maxsize=1024)  # slides repeat their formulas
def holds(claim: Claim) -> bool | None:
    """Whether the claim holds; None if that cannot be told."""
    if claim.goal.data == "=" and all(unmatched(claim)):
        return False  # as for most links, which say what something is
    if not (screened := suggest.holds(claim, SECONDS)):
        return screened
    verdict = verdict_on(claim)
    if verdict.status is Status.REFUTED:
        return False
    enough = verdict.points >= FEWEST_POINTS or (verdict.points and not claim.expanded.goal.free)
    return True if verdict.proof or enough else None


def may_hold(claim: Claim) -> bool:
    """Whether it held at some point and failed at none, which is too little to call it tested."""
    return bool(suggest.holds(claim, SECONDS)) and holds(claim) is not False


@lru_cache(maxsize=1024)
def verdict_on(claim: Claim) -> Verdict:
    return judge(claim, seconds=SECONDS, steps=PROOF_STEPS)


def confirmed(claim: Claim, proviso: str = "") -> Outcome | None:
    """The outcome for a claim that holds."""
    if not holds(claim):
        return None
    verdict = verdict_on(claim)
    grounds = f"held at {verdict.points} points"
    if verdict.proof:
        grounds = f"by {', '.join(verdict.proof.methods) or 'definition'}"
    qualities = [f for f in claim.facts if f.op is Op.INDEPENDENT or f.data in suggest.QUALITIES]
    if not proviso:  # which would name the equations
        qualities += [f for f in claim.facts if f.op is Op.RELATION and f.data == "="]
    premises = " and ".join(map(suggest.in_words, qualities))
    parts = grounds, premises and f"where {premises}", proviso
    return Outcome(verdict.status, "; ".join(filter(None, parts)))


def refutation(claim: Claim, repair: Edit | str | None = None, preface: str = "") -> Outcome:
    """The outcome for a claim that fails, with the edit or the formula that was likely meant."""
    verdict = verdict_on(claim)
    if verdict.status is not Status.REFUTED:
        return unchecked(verdict.reason or "no certain counterexample was found")
    meant = text(repair.new) if isinstance(repair, Edit) else repair
    suggestion = f"did you mean {meant}?" if meant else ""
    return Outcome(Status.REFUTED, f"{preface}{verdict.counterexample}", suggestion)


def general(reading: Reading) -> Claim:
    """The claim without the definitions that do not count under its derivatives.

    After "w = (XᵀX)⁻¹Xᵀy", a gradient by w is still meant for every w. After "y = Xw + ε", the
    data y still stay as they are.
    """
    claim = reading.claim
    points = {part.args[2] for part in subterms(claim.goal) if part.op is Op.DERIVATIVE}
    result = claim.goal.args[-1].free if claim.goal.args else frozenset()

    def counts(name: Term, body: Term) -> bool:
        has_noise = body.op is Op.ADD and _NOISE.search(str(body.args[-1].data))
        is_data = has_noise and name.op is not Op.APPLY and body.free & points
        is_spelt_out = name in points and name not in result and set() < body.free <= result
        return (name not in points or is_spelt_out) and not is_data

    facts = [f for f in conjuncts(*claim.facts) if f.op is not Op.DEFINE or counts(*f.args)]
    return replace(claim, facts=tuple(facts))


def link_holds(link: Link, scope: Scope) -> bool | None:
    try:
        return holds(general(read(scope, link.statement)))
    except InputError:
        return None


def holds_between(link: Link, left: Formula, right: Formula, context: Context) -> bool:
    """Whether the link holds with these sides for its own."""
    other = link.between(left, right)
    return bool(link_holds(other, context.scope(other.statement)))


def affordable(sides: Iterable[Formula]) -> Iterator[Formula]:
    """As many retyped sides as there is time to read. Reading a misfit tries dozens of shapes."""
    spent = 0
    for side in sides:
        if (spent := spent + len(list(walk(side.parsed)))) > MAX_RETYPED:
            return
        yield side


def hidden_dependence(claim: Claim) -> Term | None:
    """Something differentiated by a variable on which it has not been said to depend."""
    for part in subterms(claim.expanded.goal):
        if part.op is not Op.DERIVATIVE or part.args[0] in (body := part.args[1]).free:
            continue
        # A function that was defined without the variable does not depend on it.
        is_typed = body.op in (Op.SYMBOL, Op.MEMBER, Op.APPLY) or part in subterms(claim.goal)
        if is_typed and body.free:
            return body
    return None


class Attempt:
    """One link in its context. Raises InputError if it cannot be read.

    `plain` is its claim under the ledger alone, and `claim` that with hypotheses added.
    """

    def __init__(self, link: Link, context: Context) -> None:
        self.link, self.context = link, context
        self.entries, self.scope, self.reading, self.is_narrowed = context.read(link.statement)
        self.plain = self.claim = general(self.reading)
        if self.plain.goal.op is not Op.RELATION:
            raise InputError("a side is a list")
        self.unused: list[Link] = []  # hypotheses that may bear on it, and were not tried
        self._others: Iterator[Reading] | None = None

    def borrowed(self) -> Iterator[str]:
        """The definitions from other paragraphs, which its author may no longer have in mind."""
        used = {fact.args[0].data for fact in self.plain.facts if fact.op is Op.DEFINE}
        for old in definitions(self.entries):
            if old.head.name in used and old.paragraph != self.context.ledger.paragraph:
                yield f"with {plain(old.link.left.text)} as at line {old.link.place.line}"

    def dependent(self) -> Term | None:
        """Something under a derivative whose dependence on the variable is not known."""
        hints = self.context.hints.items()
        said = {stem for stem, hint in hints if hint.text.startswith('"depends on')}
        slopes = [part for part in subterms(self.plain.expanded.goal) if part.op is Op.DERIVATIVE]
        inside = (x for slope in slopes for x in slope.args[1].free - {slope.args[0]})
        return hidden_dependence(self.plain) or next((x for x in inside if x.data in said), None)

    def simplify(self) -> None:
        """If no values meet its definitions and laws, go on without. Algebra needs neither."""
        goal = self.plain.goal
        defined = {fact.args[0] for fact in self.plain.facts if fact.op is Op.DEFINE}
        # Under a derivative or a sum, what is defined need not be constant.
        is_bound = any(part.op in SCOPE and part.free & defined for part in subterms(goal))
        if holds(self.plain) is None and not (is_bound or contains(goal, *MOMENTS)):
            facts = [f for f in self.plain.facts if f.op is Op.IS and f.data != "random"]
            bare = Claim(goal, tuple(facts))
            if holds(bare) is not None:
                self.plain, self.claim, self.is_narrowed = bare, bare, True

    def with_a_transpose(self) -> Formula | None:
        """A side with one transpose changed, with which it holds without shrinking any symbol."""
        link = self.link
        for old in (link.right, link.left) if self.reading.shrunk else ():
            for new in affordable(transposed_once(old)):
                sides = (link.left, new) if old is link.right else (new, link.right)
                reading = reading_of(link.between(*sides).statement, self.scope)
                if reading and not reading.shrunk and holds(general(reading)):
                    return new
        return None

    def with_hypotheses(self, equations_too: bool = True) -> Outcome | None:
        """Leaves `claim` with as many of them as can be sampled."""
        self.unused = hypotheses = self.context.hypotheses_on(self.link)
        if old := next((old for old in hypotheses if old.says_the_same_as(self.link)), None):
            return given(f"restates line {old.place.line}")
        conventions = list(self.context.conventions(self.link, self.scope))
        base, reach = self.scope, {*self.context.reach(self.link.statement), *IDENTITIES}
        usable = [old for old in hypotheses if self.context.can_read(old.assumption)]
        simple = [old for old in usable if old.sign not in EQUALS or old.is_simple]
        hard = [old for old in usable if old not in simple and old.names <= reach]
        unusable = self.context.unusable
        hard = [old for old in hard if {old} not in unusable][:MAX_EQUATIONS]
        # Those that are easy to sample, then with one equation each, then with all.
        selections = [simple] if simple or conventions else []
        if equations_too:
            selections += [[old, *simple] for old in hard] + [hard + simple] * (len(hard) > 1)
        for chosen in (each for each in selections if set(each) not in unusable):
            scope = extended(base, [*map(parse, conventions), *(old.assumption for old in chosen)])
            with suppress(InputError):
                claim = general(read(scope, self.link.statement))
                used = ", ".join(map(plain, [*conventions, *(old.latex for old in chosen)]))
                if outcome := confirmed(claim, f"using {used}"):
                    for old in filter(self.context.may_have_ended, chosen):
                        return unchecked(f"holds if line {old.place.line} still applies")
                    return outcome
                if holds(claim) is None and holds(self.plain) is False:
                    is_one_more = len(chosen) == len(simple) + 1
                    unusable.add(frozenset(chosen[:1] if is_one_more else chosen))
                elif holds(claim) is False:
                    # A lone remark may give another value to the same thing.
                    is_other = self.link.is_remark and any(map(self.link.starts_like, chosen))
                    if self.scope is base and not is_other:
                        self.claim, self.scope = claim, scope
                    self.unused = [old for old in self.unused if old not in chosen]
        return None

    def assuming(self, statements: Iterable[Formula]) -> Claim:
        return general(read(extended(self.scope, statements), self.link.statement))

    def constraining(self) -> Formula | None:
        """A symbol through whose definition it may hold: what is said of H = QΛQᵀ binds Λ."""
        context, statement = self.context, self.link.statement
        built = [old.link.left for old in context.ledger.built_from(context.reach(statement))]
        # Definitions made by comments and options are in its scope already.
        pinned = [parse(s.tree.args[0].at.text) for s in self.scope.definitions.values()]
        for left in [*built[:MAX_BUILT], *pinned[-MAX_BUILT:]]:
            bounds = context.bounds_on(self.link.between(left, self.link.left))
            with suppress(InputError):
                reading = read(extended(context.scope(statement, left), bounds), statement, left)
                said = [fact for fact in reading.facts if fact.op is not Op.DEFINE]
                if not any(quantities(fact) & quantities(reading.terms[1]) for fact in said):
                    continue
                found = holds(general(replace(reading, terms=reading.terms[:1])))
                if found or (found is None and not self.is_narrowed):
                    return left
        return None

    def under_other_readings(self, limit: int | None = None) -> Outcome | None:
        """Goes on from where the last call stopped."""
        self._others = self._others or islice(readings(self.scope, self.link.statement), 1, None)
        for reading in islice(self._others, limit):
            claim = general(reading)
            with suppress(InputError):
                if not _is_degenerate(claim, self.claim) and not hidden_dependence(claim):
                    notes = [note for note in reading.notes if note not in self.reading.notes]
                    if outcome := confirmed(claim, said := plain_prose("; ".join(notes))):
                        # Scalars for arrays, or f as a factor, can make a false link trivial.
                        if any(choice.doubt in _LOOSE for choice in reading.changes):
                            return unchecked(f"holds if {said or 'read otherwise'}")
                        return outcome
        return None


def _is_degenerate(other: Claim, first: Claim) -> bool:
    """Whether a reading makes a scalar of what is bold, transposed, or a capital among arrays.

    Or a product of f(x), or a function that ignores its argument.
    """

    def oddities(claim: Claim) -> int:
        parts = list(subterms(claim.expanded.goal))
        scalars = [part for part in parts if part.is_scalar]
        letters = [part.data for part in scalars if part.op in (Op.SYMBOL, Op.MEMBER)]
        turned = [p.args[0] for p in scalars if p.op is Op.TRANSPOSE]
        turned = [p for p in turned if p.op is Op.ENTRY or all(s.is_scalar for s in p.free)]
        capitals = sum(map(names.is_capital, letters)) if len(scalars) < len(parts) else 0
        calls = {p.data for p in subterms(claim.goal) if p.op is Op.APPLY and p.size == 2}
        functions = [f.args for f in claim.facts if f.op is Op.DEFINE and f.args[0].op is Op.APPLY]
        idle = [x for head, body in functions for x in head.args if x not in body.free]
        return sum(map(names.is_bold, letters)) + len(turned + idle) + capitals - len(calls)

    return oddities(other) > oddities(first)

"""From formulas to terms: try the usual reading, and others where its shapes do not fit."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from symreg.read import names
from symreg.read.choices import Doubt, Picks
from symreg.read.explain import explained, guesses, is_certain, notes
from symreg.read.formula import Formula
from symreg.read.inference.kinds import MATRIX_LETTERS, R, S, V
from symreg.read.inference.survey import Survey
from symreg.read.meaning import implied
from symreg.read.meaning.assumptions import assumed
from symreg.read.meaning.context import Clash, Context, Findings
from symreg.read.meaning.conventions import conventional
from symreg.read.meaning.derivatives import GRADIENT
from symreg.read.scope import Scope, Statement, stems_in
from symreg.read.structure.calls import A_FUNCTION
from symreg.read.syntax import TOO_DEEP, FormulaError, Node, walk, whole_number
from symreg.terms import ONE, Claim, Term, build
from symreg.terms.walk import conjuncts, size_symbols

MAX_ATTEMPTS = 30  # at making the shapes fit
MAX_STEPS = 60_000  # nodes that those attempts may build, together
MAX_PASSES = 6  # in one attempt; the second is nearly always the last
MAX_READINGS = 24
_PARAMETERS = (r"\beta", r"\theta")
_UNTAKEN = [Doubt.RARE, Doubt.ABUSE]


@dataclass(frozen=True)
class Reading:
    """One way to read some formulas. In `notes`, formulas stand between dollar signs."""

    terms: tuple[Term, ...]
    facts: tuple[Term, ...]
    notes: tuple[str, ...]
    inferred: frozenset[str]  # the names whose shapes were guessed
    unspecified: frozenset[str]  # names that may have a meaning which was not given
    usual: tuple[str, ...]  # the definitions that some of those usually have
    has_arrays: bool  # something is bold, transposed or in a norm
    choices: Picks = field(compare=False, repr=False)
    changes: Picks = field(compare=False, repr=False)  # the choices that are not the usual ones

    @property
    def claim(self) -> Claim:
        return Claim(build.all_of(*self.terms), self.facts)

    @property
    def shrunk(self) -> dict[str, str]:
        """What fits only as a row, or as less than it looks. That can hide a lost transpose."""
        guesses = {c.subject: kind for c, kind in self.changes.items() if c.doubt is Doubt.SHAPE}
        less = {name: kind for name, kind in guesses.items() if kind in (R, S)}
        if not less or not self.has_arrays:
            return {}  # a capital is often a vector, and d/dx Ax² may well be about numbers
        return less | {x: k for x, k in guesses.items() if k == V and names.is_capital(x)}

    @property
    def loses_a_matrix(self) -> bool:
        """Whether a letter such as X, used as a matrix, fits only as a scalar."""
        return any(k == S and names.letter(x) in MATRIX_LETTERS for x, k in self.shrunk.items())

    @property
    def shrinking(self) -> str:
        """What is `shrunk`, in words."""
        said = (f"${name}$ is {kind}" for name, kind in self.shrunk.items())
        return f"its shapes fit only if {' and '.join(said)}".replace("#", "i")

    def has_the_shapes_of(self, other: Reading) -> bool:
        """Whether the other takes each undeclared array for the same kind of thing."""
        guesses = {c: kind for c, kind in self.choices.items() if c.doubt is Doubt.SHAPE}
        return all(kind in (S, other.choices.get(c, kind)) for c, kind in guesses.items())


class Reader:
    """Reads some trees in a scope.

    A `strict` reader takes in every assumption and allows no loose usage; the other kind takes
    only the assumptions that the trees reach.
    """

    def __init__(self, scope: Scope, trees: Sequence[Node], strict: bool) -> None:
        self.scope, self.trees, self.strict = scope, trees, strict
        self.statements = scope.everything() if strict else scope.about(stems_in(*trees))
        self._surveys: list[Survey] = []

    def likeliest(self, picks: Picks | None = None) -> Reading:
        """The reading with these picks and the fewest other departures from the usual."""
        return next(self._fitting(picks or {}, _UNTAKEN + [Doubt.LENIENT] * self.strict))

    def loosely(self) -> Iterator[Reading]:
        """The readings whose shapes fit once any loose usage is allowed, but for a gradient's."""
        with suppress(FormulaError):
            yield from (x for x in self._fitting({}, []) if GRADIENT not in x.changes)

    def _survey(self, picks: Picks) -> Survey:
        if not any(survey.serves(picks) for survey in self._surveys):
            self._surveys.append(Survey(self.scope, self.trees, self.statements, picks))
        return next(survey for survey in self._surveys if survey.serves(picks))

    def _fitting(self, fixed: Picks, barred: list[Doubt]) -> Iterator[Reading]:
        """The readings that fit, and in the end the error that kept the others from it."""
        queue: list[tuple[int, int, int, int, Picks]] = [(0, 0, 1, 0, fixed)]
        seen = {frozenset(fixed.items())}
        failures: list[tuple[Clash, Context]] = []
        steps = 0
        while queue and len(failures) < MAX_ATTEMPTS and steps < MAX_STEPS:
            stalls, _, reached, _, picks = heapq.heappop(queue)
            try:
                context = Context(self._survey(picks), picks)
                yield self._attempt(context)
                continue
            except Clash as clash:
                failures.append((clash, context))
                steps += context.progress
            except FormulaError:
                if not failures:
                    raise
                continue
            except RecursionError:
                at = (*self.trees, *(statement.tree for statement in self.statements))[0].at
                raise FormulaError(f"with its definitions, {TOO_DEEP}", at) from None
            # A change that got further is built on before one that did not.
            stalls += context.progress <= -reached
            for other in self._neighbours(*failures[-1], barred) if stalls < 2 else ():
                if frozenset(other.items()) not in seen:
                    seen.add(frozenset(other.items()))
                    rank = stalls, _cost(other), -context.progress, len(seen)
                    heapq.heappush(queue, (*rank, other))
        if failures:
            furthest = max(failures, key=lambda failure: failure[1].progress)
            raise explained(*(failures[0] if is_certain(*failures[0]) else furthest))

    def _neighbours(self, clash: Clash, context: Context, barred: list[Doubt]) -> Iterator[Picks]:
        """Each single change: conventions before shapes, and the latest choices first."""
        picks, made, found = context.picks, context.made, context.found
        involved = {guess.data for operand in clash.operands for guess in guesses(operand, found)}
        bystanders = found.guessed.keys() - involved if clash.operands else set()
        latest = [choice for choice in reversed(made) if choice.subject not in bystanders]
        for choice in sorted(latest, key=lambda choice: choice.doubt is Doubt.SHAPE):
            # An unknown function would make any shapes fit, so none is invented for that.
            excluded = made[choice], A_FUNCTION
            if choice not in picks and choice.doubt not in barred:
                yield from ({**picks, choice: o} for o in choice.options if o not in excluded)

    def others(self, first: Reading, *doubts: Doubt) -> Iterator[Reading]:
        """The readings that differ from `first` in one or two choices of these kinds."""
        made = {choice: taken for choice, taken in first.choices.items() if choice.doubt in doubts}
        changes = [(c, other) for c in made for other in c.options if other != made[c]]
        singles = [{c: other} for c, other in changes if c.doubt is not Doubt.SHAPE]
        pairs = [a | b for k, a in enumerate(singles) for b in singles[:k] if a.keys() != b.keys()]
        shapes = [{c: other} for c, other in changes if S in (other, made[c])]
        scalars = {choice: S.value for choice in made if S in choice.options}
        seen = {(first.terms, first.facts)}
        for picks in [*singles, scalars, *pairs[:8], *shapes][:MAX_READINGS]:
            with suppress(FormulaError):
                reading = self.likeliest(picks)
                if (reading.terms, reading.facts) not in seen:
                    seen.add((reading.terms, reading.facts))
                    yield reading

    def may_mean_more(self, name: str) -> bool:
        """Whether an unspecified function may be a particular one, such as Φ or an entropy H."""
        if any(s.tree.kind == "chain" and not s.head for s in self.scope.said_of(name)):
            return name not in self.scope.shapes  # f(x) ≥ 0 may be meant for every x
        if self.scope.signature(name).is_narrowed:
            return True  # the sampler's functions keep to neither set
        stem = names.in_font(name, "").partition("_")[0]
        is_overloaded = "," in name or "|" in name
        generic = stem in tuple("fghuv") and not (is_overloaded or self.scope.is_defined(stem))
        return not (generic or self.scope.is_declared(name) or self.scope.is_function(name))

    def _attempt(self, context: Context) -> Reading:
        """A first pass fixes the sizes that are open; a second builds the terms with them."""
        in_goal = set(map(names.folded, context.usage.in_goal))
        for _ in range(MAX_PASSES):
            # A definition such as p_i = ... must be known before p is written out.
            for statement in self.statements:
                head = statement.head
                if head and head.kind == "family" and names.folded(head.name) in in_goal:
                    assumed(context, statement)
            terms = [context.meaning(tree) for tree in context.goals]
            waiting = self.statements
            while ready := [s for s in waiting if self.strict or _is_reached(context, s)]:
                waiting = [statement for statement in waiting if statement not in ready]
                for statement in ready:
                    assumed(context, statement)
            if not context.sizes.unsettled:
                break
            taken = context.usage.occurrences.keys() | context.usage.sizes
            context.sizes.settle(_size_letters(context, terms), taken)
            context.found = Findings()
        else:
            raise context.trees[0].error("the sizes cannot be inferred; declare them")
        unsaid = implied.facts(context, terms)
        found = context.found
        facts = tuple(dict.fromkeys(conjuncts(*found.facts.values(), *unsaid)))
        guessed = frozenset(name.removesuffix("()") for name in found.guessed)
        usual, said = conventional(context, facts), tuple(notes(context, terms, facts))
        unspecified = frozenset(found.unspecified | usual.keys())
        meant = tuple(filter(None, usual.values()))
        has_arrays = bool(context.kinds.arrays) or any(map(names.is_bold, guessed))
        how = has_arrays, context.made, context.picks
        return Reading(tuple(terms), facts, said, guessed, unspecified, meant, *how)


def _cost(picks: Picks) -> int:
    """In (Y - Xβ)ᵀ, Y is a vector sooner than β is a scalar."""
    return sum(2 + (kind == S and c.subject in _PARAMETERS) for c, kind in picks.items())


def _is_reached(context: Context, statement: Statement) -> bool:
    if statement.head and statement.head.symbol.kind == "name":
        return False  # a definition is taken in where its name is met
    stems = context.found.stems
    return any(names.folded(subject) in stems for subject in statement.subjects)


def _size_letters(context: Context, terms: list[Term]) -> list[Term]:
    """The letter in the formula that may be a size which nothing else has fixed, as in 1/n Σᵢ."""
    usage, found = context.usage, context.found
    taken = {x.data for x in (*context.sizes.fixed(), *found.counts, *size_symbols(*terms))}
    likely = {node.args[1].data for node in walk(*context.trees) if node.kind == "frac"}
    if "tr" in usage.operators:  # tr(I) = k
        likely |= {side.data for goal in context.goals for side in goal.args if side.is_symbol}
    only_constants = all(guess.is_scalar for guess in found.guessed.values())
    letters = [x for x in "nNmMkKTdDp" if x in likely] + [*"nNdD", *"mMkp" * only_constants]
    for letter in letters:
        said = [statement.tree for statement in context.scope.said_of(letter)]
        whole = all(map(_allows_a_size, said))
        spare = any(build.symbol(letter) in term.free for term in (*terms, *found.facts.values()))
        spare = spare and letter not in taken | usage.counters
        if spare and whole and found.guessed.get(letter, ONE).is_scalar:
            return [build.symbol(letter)]
    return []


def _allows_a_size(tree: Node) -> bool:
    """Whether this is n ∈ ℕ, or a bound such as n > 1."""
    sides = tree.args if tree.kind == "chain" else ()
    return any(side.data == r"\mathbb{N}" or whole_number(side) is not None for side in sides)


def read(scope: Scope, *formulas: Formula) -> Reading:
    """The likeliest reading. The formulas share the shapes that are inferred."""
    return next(readings(scope, *formulas))


def readings(scope: Scope, *formulas: Formula) -> Iterator[Reading]:
    """The likeliest reading, then the other reasonable ones. Raises only if none fits."""
    reader = Reader(scope, [formula.parsed for formula in formulas], strict=False)
    first = reader.likeliest()
    yield first
    yield from reader.others(first, *set(Doubt) - set(_UNTAKEN))

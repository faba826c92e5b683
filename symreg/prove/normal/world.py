"""A set of facts, and the normal form of any term under them.

The rules import this module, so it reaches them late, through the package `normal`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar, TypeVarTuple

from symreg.prove import normal
from symreg.prove.attempt import Attempt, Unsupported
from symreg.prove.normal.known import Known
from symreg.prove.poly import Poly
from symreg.prove.words import Matrix
from symreg.terms import Op, Term, build
from symreg.terms.conditions import conditions
from symreg.terms.walk import conjuncts, contains, free_in, size_symbols, substitute

# A rule gives a normal form, or a simpler term to go on with, or None to leave the term whole.
# The key is the term's operation or, for a function, its name.
Rule = Callable[["World", Term], Poly | Matrix | Term | None]
Args = TypeVarTuple("Args")
T = TypeVar("T")


def remembered(compute: Callable[[World, *Args], T]) -> Callable[[World, *Args], T]:
    """Keep a function's results in the world, until that learns more."""

    def look_up(world: World, *args: *Args) -> T:
        key = compute, args
        if key not in world._memo:
            world._memo[key] = compute(world, *args)
        return world._memo[key]

    return look_up


class World:
    """`careful` also factors polynomials and asks z3 about signs, which is slower.

    With `entries`, products of matrices are written out as sums over their entries;
    without, such sums are folded back into products.
    """

    def __init__(
        self,
        attempt: Attempt,
        known: Iterable[Term],
        careful: bool = False,
        entries: bool = False,
        parent: World | None = None,
        idle: Iterable[Term] = (),
    ) -> None:
        self.attempt = attempt
        self.facts = dict.fromkeys(conjuncts(*known))
        self.careful, self.entries = careful, entries
        # Scalars whose sign would have let a rule go on, each with the cases to tell apart.
        self.undecided: dict[Term, tuple[str, ...]] = parent.undecided if parent else {}
        self.ranges = attempt.ranges
        self._spoken_of = self._symbols_behind(*self.facts)
        # Equations that reduced to 0 = 0 tell nothing, here or where more is known.
        self.idle = set(idle)
        self.solved: dict[Term, Term] = {}
        self.rewriting = normal.rewriting.Rewriting(self)
        self.known = Known()
        self._memo: dict[Any, Any] = {}
        self._relatives: dict[Any, World] = {}
        attempt.spend(10 + len(self.facts))
        normal.facts.load(self)

    def assuming(self, *more: Term) -> World:
        """A world for a rule's own use, whose undecided signs count as this one's."""
        return self._relative(more, self.careful, self.entries) if more else self

    def variant(self, careful: bool = False, entries: bool | None = None) -> World:
        flags = self.careful or careful, self.entries if entries is None else entries
        return self if flags == (self.careful, self.entries) else self._relative((), *flags)

    def bare(self, term: Term) -> World:
        """The world, shared by the whole attempt, that knows only that sizes count from 1."""
        known = tuple(build.has(n, "natural") for n in size_symbols(term))
        if known not in self.attempt.shared:
            self.attempt.shared[known] = World(self.attempt, known)
        return self.attempt.shared[known]

    def branch(self, *more: Term) -> World:
        """A world for one case or one part of a proof."""
        return World(self.attempt, [*self.facts, *more], idle=self.idle)

    def _relative(self, more: tuple[Term, ...], careful: bool, entries: bool) -> World:
        key = more, careful, entries
        if key not in self._relatives:
            facts = [*self.plain_facts(), *more] if more else self.facts
            self._relatives[key] = World(self.attempt, facts, careful, entries, self, self.idle)
        return self._relatives[key]

    def plain_facts(self) -> list[Term]:
        """Without the facts whose own normal forms need a world of their own."""
        return [fact for fact in self.facts if not contains(fact, Op.LIMIT, Op.INTEGRAL)]

    def forget(self) -> None:
        """Drop the forms worked out so far, since more is known now."""
        self._memo = {}

    def solve(self, unknown: Term, value: Term) -> None:
        """Put the value for an atom or a letter from now on, and drop the forms that had it."""
        self.solved[unknown] = value
        stale = free_in(self.solved)
        kept = self._memo.items() if all(known.free for known in self.solved) else ()
        self._memo = {t: form for t, form in kept if type(t) is Term and t.free.isdisjoint(stale)}

    def scalar(self, term: Term) -> Poly:
        form = self._memo.get(term)
        if form is None:
            result = self._apply_rule(term)
            if isinstance(result, Term):
                form = self.scalar(result)
            else:
                poly = result.scalar if isinstance(result, Matrix) else result
                form = normal.scalars.tidy(self, poly)
            self._memo[term] = form
        return form

    def matrix(self, term: Term) -> Matrix:
        if term.is_scalar:
            return Matrix.of((), self.scalar(term))
        form = self._memo.get(term)
        if form is None:
            result = self._apply_rule(term)
            assert not isinstance(result, Poly)
            if isinstance(result, Term):
                form = self.matrix(result)
            else:
                form = normal.matrices.tidy(self, result)
            self._memo[term] = form
        return form

    def _apply_rule(self, term: Term) -> Poly | Matrix | Term:
        self.attempt.spend()
        if term.op is Op.FUNCTION and not term.is_scalar:
            return normal.matrices.entrywise(self, term)
        key = term.data if term.op is Op.FUNCTION else term.op
        try:
            result = normal.RULES.get(key, normal.scalars.by_arguments)(self, term)
        except Unsupported:
            result = None
        return self.whole(term) if result is None else result

    def whole(self, term: Term) -> Poly | Matrix:
        """A term that no rule takes apart: an atom if it is a scalar, else a letter."""
        return self.atom(term) if term.is_scalar else normal.matrices.letter(self, term)

    def atom(self, term: Term) -> Poly:
        return self.scalar(self.solved[term]) if term in self.solved else Poly.atom(term)

    def canonical(self, term: Term) -> Term:
        """The normal form as a term, for use inside an atom or a letter."""
        if term.is_scalar:
            return normal.scalars.canonical(self, self.scalar(term))
        return self.matrix(term).term(term.shape)

    def vanishes(self, term: Term) -> bool:
        return all(normal.scalars.is_zero(self, c) for c in self.matrix(term).values())

    def signs(self, poly: Poly) -> int:
        """The signs that the polynomial may take, as far as a quick look tells."""
        return normal.signs.of(self, poly)

    def is_(self, x: Poly | Term, sign: str) -> bool:
        """Whether `x sign 0` follows from the facts."""
        return normal.signs.follows(self, x if isinstance(x, Poly) else self.scalar(x), sign)

    def needs(self, poly: Poly, sign: str) -> bool:
        """As `is_`, and if it does not follow, the search may split on it."""
        if not (follows := self.is_(poly, sign)):
            self.ask(poly, normal.statements.OPPOSITE[sign], sign)
        return follows

    def has(self, term: Term, quality: str) -> bool:
        return self.holds(build.has(term, quality))

    def holds(self, *claims: Term) -> bool:
        """Whether statements follow from the facts without a search."""
        return all(normal.statements.holds(self, claim) for claim in claims)

    def defines(self, term: Term) -> bool:
        return self.holds(*conditions(term))

    def ask(self, poly: Poly, *cases: str) -> None:
        """Note that a rule could go on in each of these cases, or else for each of the signs."""
        if poly.value is None:
            self.undecided.setdefault(poly.term, cases or (">", "=", "<"))

    def uses(self, theorem: str) -> None:
        self.attempt.theorems[theorem] = None

    def by(self, theorem: str, result: T) -> T:
        """The result, with a note of the theorem that it rests on."""
        self.uses(theorem)
        return result

    def index(self, first: Term, last: Term, *taken: Term, name: str = "") -> Term:
        """A symbol for any whole number in a range, not free in `taken`.

        Its name fixes its range and no fact speaks of it, so forms that contain it can be
        remembered.
        """
        count, used = 0, self._symbols_behind(*taken)
        while True:
            symbol = build.symbol(f"#{name}{count}:{first.key}:{last.key}")
            if symbol not in used and symbol not in self._spoken_of:
                self.ranges[symbol] = first, last
                return symbol
            count += 1

    def _symbols_behind(self, *terms: Term) -> frozenset[Term]:
        """The free symbols, and those in the ranges of the indices among them, as i in j ≤ i."""
        free = free_in(terms)
        bounds = [end for symbol in free for end in self.ranges.get(symbol, ())]
        return free | self._symbols_behind(*bounds) if bounds else free

    def indices_in(self, term: Term) -> frozenset[Term]:
        return frozenset(symbol for symbol in term.free if symbol in self.ranges)

    def opened(self, binder: Term, *taken: Term) -> tuple[Term, Term]:
        """A new index for a sum or a product, and the body at that index."""
        old, body, first, last = binder.args
        end = last if last is build.INFINITY else self.scalar(last).term
        index = self.index(self.scalar(first).term, end, binder, *taken)
        return index, substitute(body, {old: index})

"""Finding a value for one unknown that meets the facts which fall to it.

A proposal has the unknown's properties by construction. Equations that are affine in it are solved
exactly, and what still fails is repaired by moving along a line to where a statement changes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from symreg.sample.budget import PRODUCTS_PER_STEP
from symreg.sample.draw import forms
from symreg.sample.draw.clauses import gram_root
from symreg.sample.draw.dice import Dice
from symreg.sample.draw.forms import Form, Supply
from symreg.sample.evaluate.domains import Bounds
from symreg.sample.evaluate.landmarks import landmarks
from symreg.sample.evaluate.scope import Scope, Truth
from symreg.sample.evaluate.statements import parts, semidefinite, truth
from symreg.sample.numbers import matrices, spectra
from symreg.sample.numbers.ball import HALF, ONE, ZERO, Ball, Number, nearby_fraction
from symreg.sample.numbers.formal import Level, degree, monomials
from symreg.sample.numbers.functions import rational_near, sign
from symreg.sample.numbers.matrices import Matrix
from symreg.sample.trouble import Rejected, Unsure
from symreg.terms import Op, Term
from symreg.terms.walk import conjuncts

if TYPE_CHECKING:
    from symreg.sample.draw.point import Point

# After the temper that was asked for, the ones most likely to meet a bound.
FALLBACKS = ("positive", "plain", "small", "shares", "negative", "integers", "large", "squares")
REPAIRS = {False: (4, 8), True: (1, 4, 8)}  # after which attempts; sooner for a curved equation
MAX_MOVES = 12
MAX_ELIMINATION = 50_000  # products; enough for a commuting matrix of size 6
LINE = [mpq(k) for k in (-64, -3, -1, "-1/4", 0, "1/16", "1/2", 1, 2, 7, 1000)]


class Circular(Unsure):
    """A member was needed in order to draw one that it depends on."""


class Demand(NamedTuple):
    scope: Scope
    statement: Term
    subject: Term  # how the unknown is written in the statement
    hint: bool = False


@dataclass
class Unknown:
    point: Point
    form: Form
    place: Callable[[Matrix], list[Demand]]  # gives the unknown a value
    counter: bool = False
    draw: Callable[[Supply], Matrix] | None = None  # in place of the form's own way


class Settler:
    def __init__(self, unknown: Unknown, dice: Dice) -> None:
        self.unknown, self.form, self.dice = unknown, unknown.form, dice
        self.certain = True  # no demand had to be passed over
        self.curved = False  # there is an equation that cannot be solved
        self.solved: set[Term] = set()  # equations that hold by construction
        self.bounds = Bounds()
        self.equations = False
        self.first_kind = dice.pick(range(forms.KINDS))

    def settle(self, wish: Matrix | None, temper: str, firm: bool = False) -> tuple[Matrix, Truth]:
        """The value, and how surely it meets the facts."""
        blank = wish or self.form.matrix([ONE] * len(self.form.cells))
        demands = self.unknown.place(blank)
        self.equations = any(_has_equation(demand.statement) for demand in demands)
        if wish and (found := self._accept(wish, hints=False)):
            return found
        if wish and firm:
            raise Rejected
        self._read_bounds(self.unknown.place(blank) if wish else demands)
        # Against a fact that is itself only sampled, a repair would be slow and mean little.
        repairable = not any(_is_sampled(demand.statement) for demand in demands)
        for attempt, mood in enumerate((temper, *FALLBACKS, *FALLBACKS[:3])):
            self.solved.clear()
            with suppress(ArithmeticError):
                value = self._propose(mood, attempt)
                found = self._accept(value, hints=attempt % 4 < 3)
                if not found and repairable and attempt in REPAIRS[self.curved]:
                    self.solved.clear()
                    found = self._repair(value)
                if found:
                    return found
        raise Rejected

    def _read_bounds(self, demands: list[Demand]) -> None:
        bounds, qualities = self.bounds, self.form.qualities
        for scope, statement, subject, _ in demands:
            with suppress(ArithmeticError):
                bounds.read(scope, [statement], subject)
        declared = "integer" in qualities or "natural" in qualities
        if "natural" in qualities:
            bounds.low = max(bounds.low, ONE)
        if self.unknown.counter and not declared and bounds.high - bounds.low > 1:
            # Nothing says that it is whole, so it keeps to the values that a reader would expect.
            bounds.whole = True
            bounds.low = ONE if type(bounds.low) is float and bounds.high >= 1 else bounds.low
        bounds.whole |= declared
        if bounds.low > bounds.high:
            raise Rejected

    def _propose(self, temper: str, attempt: int) -> Matrix:
        supply = self.dice.numbers(temper, self.bounds, self.unknown.counter)
        if self.unknown.draw:
            return self.unknown.draw(supply)
        value = self.form.draw(self.dice, supply)
        for demand in self.unknown.place(value) if attempt % 3 < 2 else ():
            if built := self._construct(demand, supply):
                return built
        if self.curved and (attempt < forms.KINDS + 1 or self.dice.chance(0.5)):
            return forms.special(self.dice, self.form, supply, attempt + self.first_kind)
        return value

    def _construct(self, demand: Demand, supply: Supply) -> Matrix | None:
        """A value for X in XᵀX = M, XXᵀ = M or X ⪰ M."""
        scope, statement, subject, _ = demand
        if statement.op is not Op.RELATION or subject.is_scalar:
            return None
        rows, columns = self.form.rows, self.form.columns
        for side, other, direction in zip(statement.args, statement.args[::-1], (1, -1)):
            if subject in other.free:
                continue
            if side is subject and statement.data[:2] in ("<<", ">>"):
                slack = forms.semidefinite(rows, supply, self.dice.pick((rows, max(rows - 1, 1))))
                direction *= 1 if statement.data[0] == ">" else -1
                return matrices.plus(scope.matrix(other), matrices.scaled(direction, slack))
            if statement.data == "=" and gram_root(side) is subject and not self.form.mirror:
                gram, tall = scope.matrix(other), side.args[1] is subject
                if semidefinite(gram) is not Truth.YES:
                    raise Rejected
                if len(matrices.reduce_rows(gram, len(gram))[1]) > min(rows, columns):
                    raise Rejected
                if len(gram) == min(rows, columns) and len(self.form.cells) == rows * columns:
                    root = spectra.fractional_power(gram, HALF)
                    frame = forms.orthonormal(self.dice, rows, columns)
                    self.solved.add(statement)
                    return matrices.times(frame, root) if tall else matrices.times(root, frame)
        return None

    def _accept(self, value: Matrix, hints: bool) -> tuple[Matrix, Truth] | None:
        with suppress(ArithmeticError):
            value = self._project(value, hints)
            found = Truth.YES
            for scope, statement, _, hint in self.unknown.place(value):
                if hint and (statement.data == "=" or not hints):
                    continue
                try:
                    holds = truth(scope, statement)
                except Circular:
                    self.certain = False
                    continue
                if holds < Truth.LIKELY:
                    return None
                found = found if statement in self.solved else min(found, holds)
            return value, found if self.certain else Truth.LIKELY
        return None

    def _project(self, value: Matrix, hints: bool) -> Matrix:
        """The value, changed in as many coordinates as it takes to solve the affine equations."""
        if not self.equations or self.solved:
            return value
        rows, statements, order = self._affine_rows(hints)
        if not rows:
            self.equations = any(demand.hint for demand in self.unknown.place(value))
            return value
        start = self.form.coordinates(value)
        work = len(rows) * len(start) * min(len(rows), len(start))
        if work > MAX_ELIMINATION:
            raise Rejected
        self.unknown.point.budget.spend(work // PRODUCTS_PER_STEP)
        solution = matrices.solve_near(rows, [start[k] for k in order])
        if solution is None:
            if not hints or not any(demand.hint for demand in self.unknown.place(value)):
                raise Rejected
            return value
        if solution[1]:
            self.solved |= statements
        return self.form.matrix([x for _, x in sorted(zip(order, solution[0]), key=lambda p: p[0])])

    def _affine_rows(self, hints: bool) -> tuple[Matrix, set[Term], list[int]]:
        """A row for each scalar equation, the statements these exhaust, and the columns' order."""
        level, count = Level(max_degree=2), len(self.form.cells)
        order = list(range(count))
        if not self.unknown.draw:
            self.dice.random.shuffle(order)
        rows: Matrix = []
        statements, unsolved = set(), set()
        for demand in self.unknown.place(self.form.matrix(list(map(level.variable, range(count))))):
            if not _has_equation(demand.statement) or (demand.hint and not hints):
                continue
            try:
                gaps = list(equation_gaps(demand.scope, demand.statement))
            except ArithmeticError:
                gaps = None
            if gaps is None or any(degree(gap, level) > 1 for gap in gaps):
                self.curved |= not demand.hint
                unsolved.add(demand.statement)
                continue
            for terms in (monomials(gap, level) for gap in gaps):
                rows.append([*(terms.get((k,), ZERO) for k in order), terms.get((), ZERO)])
            if demand.statement.op is Op.RELATION:
                statements.add(demand.statement)
        return rows, statements - unsolved, order

    def _faults(self, value: Matrix) -> int:
        faults = 0
        for demand in self.unknown.place(value):
            for scope, statement in () if demand.hint else parts(demand.scope, demand.statement):
                try:
                    faults += scope.value(statement) < Truth.LIKELY
                except ArithmeticError:
                    faults += 1
        return faults

    def _repair(self, value: Matrix) -> tuple[Matrix, Truth] | None:
        """Moves along one line after another, to the place on it with the fewest faults."""
        faults = self._faults(value)
        for _, line in zip(range(MAX_MOVES), self._lines()):
            start = value

            def along(t: Number, start: Matrix = start, line: Line = line) -> Matrix:
                return line(start, t)

            marks = landmarks(self.unknown.point, lambda t: self._faults(along(t)), LINE)  # noqa: B023
            places = [*marks, *between(marks)] if marks else LINE
            self.dice.random.shuffle(places := list(places))
            for t in places[: 2 * MAX_MOVES]:
                if (now := self._faults(along(t))) < faults:
                    value, faults = along(t), now
                    self.solved = self._crossed(along, t) if type(t) is Ball else set()
                if not faults:
                    break
            if value is not start and (found := self._accept(value, hints=False)):
                return found
        return None

    def _crossed(self, along: Callable[[Number], Matrix], t: Ball) -> set[Term]:
        """The one scalar equation, if its gap changes sign in the ball and so has a root there."""
        signs, statements = list[int](), set[Term]()
        with suppress(ArithmeticError):
            for end in (t.middle - t.radius, t.middle + t.radius):
                for scope, statement, _, hint in self.unknown.place(along(mpq(end))):
                    if statement.data == "=" and not hint:
                        signs += map(sign, equation_gaps(scope, statement))
                        statements.add(statement)
            return statements if sorted(signs) == [-1, 1] else set()
        return set()

    def _lines(self) -> Iterator[Line]:
        form = self.form
        if len(form.cells) > 1:
            yield lambda a, t: matrices.scaled(t, a)
            if form.rows == form.columns and form.mirror >= 0:
                yield lambda a, t: matrices.plus(a, matrices.diagonal_matrix([t] * form.rows))
        for k in self.dice.random.sample(range(len(form.cells)), len(form.cells)):
            yield lambda a, t, k=k: with_coordinate(form, a, k, t)  # type: ignore[misc]


Line = Callable[[Matrix, Number], Matrix]


def with_coordinate(form: Form, a: Matrix, k: int, x: Number) -> Matrix:
    coordinates = form.coordinates(a)
    coordinates[k] = x
    return form.matrix(coordinates)


def between(marks: list[Number]) -> list[Number]:
    """A plain rational in each of the stretches that the marks cut the line into."""
    ends = [rational_near(x) for x in marks]
    found = [mpq(int(ends[0]) - 2), mpq(int(ends[-1]) + 2)]
    for a, b in pairwise(ends):
        plain = (nearby_fraction((a + b) / 2, limit) for limit in (1, 10, 10**4))
        found.append(next((x for x in plain if a < x < b), (a + b) / 2))
    return found


def _is_sampled(statement: Term) -> bool:
    return statement.op is Op.FORALL and not any(
        x.op is Op.IS for x in conjuncts(statement.args[2])
    )


def _has_equation(statement: Term) -> bool:
    while statement.op is Op.FORALL:
        statement = statement.args[1]
    return statement.op is Op.RELATION and statement.data == "="


def equation_gaps(scope: Scope, statement: Term) -> Iterator[Number]:
    """Left minus right, for each entry of each instance of an equation."""
    for inner, equation in parts(scope, statement):
        yield from (a - b for a, b in zip(*map(inner.entries, equation.args)))

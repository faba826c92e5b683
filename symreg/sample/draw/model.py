"""The random variables at one point: named laws, and finite tables with the declared moments."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from contextlib import suppress
from itertools import combinations
from math import prod
from typing import TYPE_CHECKING, Any

from gmpy2 import mpq

from symreg.sample.draw.clauses import Clause
from symreg.sample.draw.declarations import AVERAGES, law_pattern
from symreg.sample.draw.dice import MIXED, SIMPLE
from symreg.sample.draw.forms import Form
from symreg.sample.draw.solve import Demand, equation_gaps
from symreg.sample.draw.unknown import Unknown
from symreg.sample.evaluate import chance
from symreg.sample.evaluate.chance import Outcome, Unsettled
from symreg.sample.evaluate.convergence import Vector
from symreg.sample.evaluate.domains import bounds_of
from symreg.sample.evaluate.laws import LAWS, centred_normal, check_parameters
from symreg.sample.evaluate.scope import Scope, Truth
from symreg.sample.evaluate.statements import parts, truth
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import HALF, ONE, ZERO, Number, is_zero
from symreg.sample.numbers.formal import Formal, Level, monomials
from symreg.sample.numbers.functions import FUNCTIONS, sqrt
from symreg.sample.numbers.matrices import Matrix
from symreg.sample.trouble import NotPolynomial, Rejected, Unsure
from symreg.terms import Op, Term, build
from symreg.terms.walk import carrier, contains, free_in, replace, subterms

if TYPE_CHECKING:
    from symreg.sample.draw.point import Point

WEIGHTS = ((1, 1), (1, 2), (1, 1, 2), (1, 2, 3), (2, 1, 1), (1, 1, 1, 1), (1, 9), (1, 3, 4))
# The temper of free means and the share of free covariances, to try in turn.
FITS = (("integers", HALF), ("integers", ZERO), ("small", HALF), ("zero", HALF), ("zero", ZERO))
MEAN, SPREAD = "mean", "covariance"

Terms = dict[tuple[int, ...], Number]
Cell = tuple[str, tuple[Number, ...], int, int]  # a name, its indices, and an entry


class Table:
    """A source with finitely many results. Its rows are drawn as they are asked for."""

    discrete = True

    def __init__(self, model: Model) -> None:
        self.model, dice = model, model.point.dice
        weights = (1, 1) if dice.temper in SIMPLE else dice.pick(WEIGHTS)
        self.chances = [mpq(weight, sum(weights)) for weight in weights]
        self.rows: dict[Hashable, Vector] = {}

    def row(self, row: Hashable) -> Vector:
        if row not in self.rows:
            self.rows[row] = self.model.possible_values(row, len(self.chances))
        return self.rows[row]

    def moment(self, rows: list[Hashable]) -> Number:
        if level := self.model.fitting:
            if len(rows) > 2:
                raise NotPolynomial("only first and second moments can be fitted")
            means = prod(level.variable(_mean(self, row)) for row in rows)
            return means + level.variable(_spread(self, *rows)) if rows[1:] else means
        return sum(map(prod, zip(self.chances, *map(self.row, rows))), ZERO)

    def value(self, result: Number, row: Hashable) -> Number:
        return self.row(row)[result]

    def results(self, plain: bool = False) -> tuple[list[Number], bool]:
        return list(range(len(self.chances))), True

    def average(self, scope: Scope, function: Callable[[Number], Vector]) -> Vector:
        return matrices.times([self.chances], list(map(function, self.results()[0])))[0]

    def rebuild(self, means: dict[Hashable, Number], lower: Matrix, variances: Vector) -> None:
        """Rows with these means and the covariance LDLᵀ. A result moves along one column of L."""
        dice = self.model.point.dice
        active = [k for k, variance in enumerate(variances) if not is_zero(variance)]
        slots = len(active) + (not active or dice.temper not in SIMPLE and dice.chance(0.5))
        moves = [(ONE / slots, ZERO, 0)] * (slots - len(active))
        for k in active:
            variance = variances[k] * slots
            up = sqrt(variance)
            if type(up) is not mpq or (dice.temper not in SIMPLE and dice.chance(0.6)):
                up = abs(dice.number("integers")) + 1
            down = variance / up
            moves += [(down / (up + down) / slots, up, k), (up / (up + down) / slots, -down, k)]
        self.chances = [probability for probability, _, _ in moves]
        self.rows = {
            row: [mean + weights[k] * step for _, step, k in moves]
            for (row, mean), weights in zip(means.items(), lower)
        }


class Model:
    outcomes = staticmethod(chance.outcomes)

    def __init__(self, point: Point) -> None:
        self.point, self.laws = point, point.problem.laws
        self.tables: dict[Hashable, Table] = {}
        self.cells: dict[Cell, tuple[Hashable, Table, Hashable]] = {}  # source, table and row
        self.fitting: Level | None = None  # while set, the moments of tables are indeterminates
        self._checked: set[Hashable] | None = None
        self._coincide = point.dice.chance(0.3)

    def read(self, scope: Scope, term: Term, indices: tuple[Number, ...]) -> Matrix:
        """A law is taken as it stands at the mean: in ∂(X − μ)/∂μ, X is a fixed observation."""
        outcome, name = scope.outcome, term.data
        assert outcome is not None
        if term.op is Op.MEMBER:
            self.point.note_reading(indices)
        if law := self._law(outcome, name, indices, entrywise=False):
            return self._by_law(*law, (name, indices))

        def entry(i: int, j: int) -> Number:
            if law := self._law(outcome, name, (*indices, i + 1, j + 1), entrywise=True):
                return self._by_law(*law, (name, indices, i, j))[0][0]
            return outcome.read(*self._cell((name, indices, i, j)))

        return matrices.filled(*scope.sizes(term), entry)

    def _law(
        self, scope: Scope, name: str, indices: tuple[Number, ...], entrywise: bool
    ) -> tuple[Scope, Term] | None:
        clauses = self.laws.laws.get(name) or self.laws.laws.get(self.laws.twins.get(name, ""), [])
        for clause in clauses:
            subject = clause.statement.args[0]
            if (subject.op is Op.ENTRY) == entrywise:
                for inner in clause.matches(scope, law_pattern(subject), indices):
                    differs = free_in(clause.statement.args[1:]) & dict(clause.binders).keys()
                    if differs and name in self.laws.twins:
                        self.point.doubt()
                    return inner, clause.statement
        return None

    def _by_law(self, scope: Scope, law: Term, key: tuple[Hashable, ...]) -> Matrix:
        outcome, (subject, *parameters) = scope.outcome, law.args
        assert outcome is not None
        check_parameters(scope, law)
        if subject.is_scalar:
            values = tuple(map(scope.value, parameters))
            shift, scale, standard = LAWS[law.data](*values)
            # Variables of one law that are not said to be independent are sometimes one variable.
            own = slice(law.data == "normal", None)  # a normal law is only shifted by its mean
            if self._coincide and self.laws.may_coincide(carrier(subject).data):
                moves = any(x.free & self.point.problem.moving for x in parameters[own])
                formal = any(isinstance(x, Formal) for x in values[own])
                if not (moves or formal or any(map(self.laws.varies, parameters))):
                    key = law.data, values[own]
            return [[shift + scale * outcome.read(key, standard)]]
        factors = matrices.factor_semidefinite(scope.matrix(parameters[1]))
        assert factors is not None
        noise = [
            [ZERO if is_zero(v) else outcome.read((*key, k), centred_normal(v))]
            for k, v in enumerate(factors[1])
        ]
        return matrices.plus(scope.matrix(parameters[0]), matrices.times(factors[0], noise))

    def _cell(self, cell: Cell) -> tuple[Hashable, Table, Hashable]:
        if cell not in self.cells:
            laws, (name, indices, i, j) = self.laws, cell
            by_member, by_entry = name in laws.split_members, name in laws.split_entries
            part = indices if by_member else None, (i, j) if by_entry else None
            own = by_member or by_entry or name in laws.twins
            source: Hashable = (name, part) if own else laws.groups[name]
            table, row = source, cell
            if name in laws.twins:
                table = laws.twins[name]
                if laws.laws.get(name) or laws.laws.get(table):  # which it would have to share
                    self.point.doubt()
                row = table, () if by_member else indices, *((0, 0) if by_entry else (i, j))
            if table not in self.tables:
                self.tables[table] = Table(self)
            self.cells[cell] = source, self.tables[table], row
        return self.cells[cell]

    def possible_values(self, row: Hashable, count: int) -> Vector:
        """Values for one random number, which meet the facts that are about it alone."""
        assert isinstance(row, tuple)
        point, about = self.point, self._facts_about(row[0])

        def place(value: Matrix) -> list[Demand]:
            outcome = Outcome(point.root, {})
            outcome.known.update({subject: value[0][0] for _, subject in about})
            return [Demand(outcome, statement, subject) for statement, subject in about]

        unknown, temper = Unknown(point, Form(1, 1), place), point.dice.next_temper()
        try:
            return [unknown.settle(temper)[0][0][0] for _ in range(count)]
        except Unsettled:
            raise Unsure("a fact ties the entries of a random array together") from None

    def _facts_about(self, name: str) -> list[tuple[Term, Term]]:
        found = []
        for clause in self.point.problem.late:
            statement = clause.statement
            if not self.laws.varies(statement) or contains(statement, *AVERAGES):
                continue
            variables = self.laws.variables_in(statement)
            pieces = [x for x in subterms(statement) if x.is_scalar and carrier(x) in variables]
            if len(variables) != 1 or len(pieces) != 1 or variables[0].data != name:
                continue
            if replace(statement, pieces[0], build.ZERO).free.isdisjoint(dict(clause.binders)):
                found.append((statement, pieces[0]))
        return found

    def truth_of(self, clause: Clause) -> Truth:
        statement = clause.statement
        if statement.data == "random":
            return Truth.YES
        if statement in self.laws.constructed:
            return Truth.YES if self._is_in_range(statement) else Truth.LIKELY
        root = self.point.root
        found = truth(root, clause.fact)
        if found is not Truth.LIKELY or not all(bounds_of(root, *b).whole for b in clause.binders):
            return found
        if not self.laws.mentioned_in(statement) or self.laws.varies(statement) and self.laws.laws:
            return found
        # An endless family can go on as it began, so long as the goal reads no further than this.
        if statement.op is not Op.INDEPENDENT:
            self.point.endless[clause] = -1
            self._checked = self._members()
        return min([Truth.YES, *(scope.value(part) for scope, part in parts(root, clause.fact))])

    def _is_in_range(self, law: Term) -> bool:
        with suppress(ArithmeticError):
            facts = (clause.fact for clause in self.laws.unarranged[law])
            return all(truth(self.point.root, fact) >= Truth.LIKELY for fact in facts)
        return False

    def _members(self) -> set[Hashable]:
        """The random members so far, and the others that facts about those speak of."""
        tied = {x for c in self.point.endless if self.laws.mentioned_in(c.fact) for x in c.families}
        rows = {(table, row) for cell, (_, table, row) in self.cells.items() if cell[1]}
        return {*rows, *(key for key in self.point.values if type(key) is tuple and key[0] in tied)}

    def outran_facts(self, needed: int) -> bool:
        """Whether a member was read, or an index is needed, for which a fact was not checked."""
        if self._checked is None:
            return False
        alike = self.laws.split_members.intersection(self.laws.twins)  # one stands for them all
        for clause, reached in self.point.endless.items():
            repeats = clause.families and alike.issuperset(clause.families)
            if reached < needed and self.laws.mentioned_in(clause.fact) and not repeats:
                return True
        return not self._members() <= self._checked

    def fit(self) -> None:
        """Builds the tables anew, so that the equations between first and second moments hold."""
        self.fitting = level = Level()
        equations = []
        for clause in self.point.problem.late:
            if clause.statement.data == "=" and not self.laws.varies(clause.statement):
                with suppress(ArithmeticError):
                    gaps = list(equation_gaps(self.point.root, clause.fact))
                    equations += [terms for gap in gaps if any(terms := monomials(gap, level))]
        self.fitting = None
        self.point.root.known.clear()
        ways = (("zero", ONE), *FITS) if self.point.dice.temper == "ties" else FITS
        if equations and not any(self._fit(level, equations, *way) for way in ways):
            raise Rejected

    def _fit(self, level: Level, equations: list[Terms], temper: str, share: Number) -> bool:
        dice, names = self.point.dice, level.names
        self.point.budget.spend(len(equations) * len(names) // 3)
        rows: dict[Table, list[Hashable]] = defaultdict(list)
        moments: dict[Hashable, Number] = defaultdict(mpq)
        for table, (row, *_), kind in names:
            if kind == MEAN:
                rows[table].append(row)
                moments[_mean(table, row)] = ZERO if temper == "zero" else dice.number(temper)
                moments[_spread(table, row, row)] = abs(dice.number("integers")) or ONE
        if not all(_solve(equations, names, moments, kind) for kind in (MEAN, SPREAD)):
            return False
        # Free covariances are a share of the smaller variance, which keeps the matrix semidefinite.
        for table, found in rows.items() if share else ():
            signs = {row: dice.pick((1, 1, -1)) for row in found}
            for a, b in combinations(found, 2):
                smaller = FUNCTIONS["min"](*(moments[_spread(table, x, x)] for x in (a, b)))
                moments[_spread(table, a, b)] = smaller * share * signs[a] * signs[b]
        if share and not _solve(equations, names, moments, SPREAD):
            return False
        for table, found in rows.items():
            spread = [[moments[_spread(table, a, b)] for b in found] for a in found]
            if (factors := matrices.factor_semidefinite(spread)) is None:
                return False
            if len(found) > 1 and dice.temper in (MIXED, "thresholds"):
                factors = _entangled(spread, [dice.number("integers") for _ in found]) or factors
            table.rebuild({row: moments[_mean(table, row)] for row in found}, *factors)
        return True


def _entangled(spread: Matrix, weights: Vector) -> tuple[Matrix, Vector] | None:
    """L and D with one more column, so that variables that are uncorrelated also move together."""
    column = matrices.times(spread, matrices.folded(weights, 1))
    if not matrices.is_exact(spread) or not (size := matrices.times([weights], column)[0][0]):
        return None
    # By Cauchy-Schwarz, taking this part out leaves the rest semidefinite.
    part = matrices.scaled(HALF / size, matrices.times(column, matrices.transposed(column)))
    factors = matrices.factor_semidefinite(matrices.minus(spread, part))
    assert factors is not None
    return [row + last for row, last in zip(factors[0], column)], [*factors[1], HALF / size]


def _mean(table: Table, row: Hashable) -> Hashable:
    return table, frozenset([row]), MEAN


def _spread(table: Table, *rows: Hashable) -> Hashable:
    return table, frozenset(rows), SPREAD


def _solve(equations: list[Terms], names: list[Any], moments: dict[Any, Number], kind: str) -> bool:
    """Changes the moments of one kind so that the equations which are linear in them hold."""
    unknown = [name for name in names if name[2] == kind]
    places = {name: place for place, name in enumerate(unknown)}
    rows = []
    for terms in equations:
        row = [ZERO] * (len(unknown) + 1)
        for monomial, c in terms.items():
            inside = [places[names[k]] for k in monomial if names[k] in places]
            others = [moments[names[k]] for k in monomial if names[k] not in places]
            # The means come first, and cannot lean on covariances that are still to be found.
            if len(inside) > 1 or (others and kind == MEAN):
                break
            row[inside[0] if inside else -1] += prod(others, start=c)
        else:
            rows.append(row)
    solution = matrices.solve_near(rows, [moments[name] for name in unknown])
    moments.update(zip(unknown, solution[0] if solution else ()))
    return solution is not None

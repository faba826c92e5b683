"""Solving exactly the equations that are affine in an unknown."""

from contextlib import suppress

from symreg.sample.budget import PRODUCTS_PER_STEP
from symreg.sample.draw.unknown import Candidate, Demand, Unknown, equation_gaps
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import ZERO
from symreg.sample.numbers.formal import Level, degree, monomials
from symreg.sample.numbers.matrices import Matrix
from symreg.sample.trouble import Rejected
from symreg.terms import Op, Term

MAX_ELIMINATION = 50_000  # products; enough for a commuting matrix of size 6


class Equations:
    """The equations as rows in the unknown's coordinates, found by evaluating on polynomials."""

    def __init__(self, unknown: Unknown) -> None:
        self.unknown = unknown
        self.rows: Matrix = []
        self.hints: Matrix = []
        affine, curved = set[Term](), set[Term]()
        level, count = Level(max_degree=2), len(unknown.form.cells)
        for demand in unknown.place(unknown.form.matrix(list(map(level.variable, range(count))))):
            if demand.is_equation:
                rows = _rows(demand, level)
                (self.hints if demand.hint else self.rows).extend(rows or [])
                if not demand.hint:
                    (curved if rows is None else affine).add(demand.statement)
        self.curved = bool(curved)
        # The rows of a statement about all values are only those of a few instances.
        self._exhausted = frozenset(s for s in affine - curved if s.op is Op.RELATION)

    def project(self, value: Matrix, hints: bool) -> Candidate:
        """The value, changed in as many coordinates as it takes."""
        found = self._root(self.rows + self.hints, value) if hints and self.hints else None
        if found := found or self._root(self.rows, value):
            return found
        raise Rejected

    def _root(self, rows: Matrix, value: Matrix) -> Candidate | None:
        if not rows:
            return Candidate(value)
        point, form = self.unknown.point, self.unknown.form
        start = form.coordinates(value)
        work = len(rows) * len(start) * min(len(rows), len(start))
        if work > MAX_ELIMINATION:
            raise Rejected
        point.budget.spend(work // PRODUCTS_PER_STEP)
        # The first coordinates give way: for a function its lowest terms, otherwise any.
        order = list(range(len(start)))
        if not self.unknown.draw:
            point.dice.random.shuffle(order)
        shuffled = [[*(row[k] for k in order), row[-1]] for row in rows]
        if (solution := matrices.solve_near(shuffled, [start[k] for k in order])) is None:
            return None
        root, certain = solution
        for k, x in zip(order, root):
            start[k] = x
        return Candidate(form.matrix(start), self._exhausted if certain else frozenset())


def _rows(demand: Demand, level: Level) -> Matrix | None:
    with suppress(ArithmeticError):
        gaps = list(equation_gaps(demand.scope, demand.statement))
        if all(degree(gap, level) <= 1 for gap in gaps):
            columns = [*((k,) for k in range(len(level.names))), ()]
            return [[monomials(gap, level).get(column, ZERO) for column in columns] for gap in gaps]
    return None

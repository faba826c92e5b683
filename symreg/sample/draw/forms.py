"""Rational matrices that have a property by construction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from symreg.sample.draw.dice import SIMPLE, Dice
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import ONE, ZERO, Number
from symreg.sample.numbers.matrices import Matrix, filled, folded, times, transposed

KINDS = 7  # of special matrices

Supply = Callable[[], Number]


@dataclass(frozen=True)
class Form:
    """The matrices of one shape with some properties, and coordinates for their linear part."""

    rows: int
    columns: int
    qualities: frozenset[str] = frozenset()

    @property
    def definite(self) -> bool:
        return "positive definite" in self.qualities or "positive semidefinite" in self.qualities

    @property
    def whole(self) -> bool:
        return "integer" in self.qualities or "natural" in self.qualities

    @property
    def mirror(self) -> int:
        """1 if symmetric, -1 if skew-symmetric, and otherwise 0."""
        if self.definite or "symmetric" in self.qualities:
            return 1
        return -1 if "skew-symmetric" in self.qualities else 0

    @cached_property
    def cells(self) -> list[tuple[int, int]]:
        cells = [(i, j) for i in range(self.rows) for j in range(self.columns)]
        if "diagonal" in self.qualities:
            return [(i, j) for i, j in cells if i == j]
        return [(i, j) for i, j in cells if i + (self.mirror < 0) <= j] if self.mirror else cells

    @property
    def free_cells(self) -> int:
        """How many coordinates can be changed one at a time."""
        return 0 if "orthogonal" in self.qualities else len(self.cells)

    def coordinates(self, a: Matrix) -> list[Number]:
        return [a[i][j] for i, j in self.cells]

    def matrix(self, coordinates: Sequence[Number]) -> Matrix:
        a, mirror = [[ZERO] * self.columns for _ in range(self.rows)], self.mirror
        for (i, j), x in zip(self.cells, coordinates):
            if mirror:
                a[j][i] = x * mirror
            a[i][j] = x
        return a

    def with_coordinate(self, k: int, a: Matrix, x: Number) -> Matrix:
        coordinates = self.coordinates(a)
        coordinates[k] = x
        return self.matrix(coordinates)

    def draw(self, dice: Dice, supply: Supply) -> Matrix:
        n, qualities = self.rows, self.qualities
        if "orthogonal" in qualities:
            if "diagonal" in qualities or self.definite:
                return matrices.diagonal_matrix([dice.pick((ONE, -ONE)) for _ in range(n)])
            return with_spectrum(dice, n, (ONE, -ONE), True) if self.mirror else orthogonal(dice, n)
        if self.definite:
            singular = "positive definite" not in qualities and dice.chance(0.5)
            if "diagonal" in qualities or n == 1:
                values = [ZERO if singular and dice.chance(0.4) else supply() for _ in range(n)]
                return matrices.diagonal_matrix(list(map(abs, values)))
            return semidefinite(n, supply, dice.pick(range(1, n)) if singular else n)
        return self.matrix([supply() for _ in self.cells])


form_of = lru_cache(maxsize=256)(Form)  # so that the cells of one are listed once


def semidefinite(n: int, supply: Supply, rank: int) -> Matrix:
    root = filled(
        n, rank, lambda i, j: supply() or ONE if i == j else supply() if i > j or rank < n else ZERO
    )
    return times(root, transposed(root))


def orthogonal(dice: Dice, n: int) -> Matrix:
    """A signed permutation, mostly turned further by reflections. Both determinants occur."""
    order = dice.random.sample(range(n), n)
    q = filled(n, n, lambda i, j: dice.pick((ONE, -ONE)) if j == order[i] else ZERO)
    for _ in range(0 if dice.temper in SIMPLE or n == 1 else 1 + (n > 2)):
        v = [ONE * k * dice.pick((1, -1)) for k in dice.random.sample(range(1, n + 2), n)]
        along = times(times(q, folded(v, 1)), [v])
        q = matrices.minus(q, matrices.scaled(2 / matrices.dot(v, v), along))
    return q


def orthonormal(dice: Dice, rows: int, columns: int) -> Matrix:
    """Orthonormal columns if the matrix is tall, and rows if it is wide."""
    return [row[:columns] for row in orthogonal(dice, max(rows, columns))[:rows]]


def with_spectrum(dice: Dice, n: int, eigenvalues: Sequence[Number], symmetric: bool) -> Matrix:
    """A diagonalisable matrix with its eigenvalues among these: a projection, for 0 and 1."""
    start = dice.pick(range(len(eigenvalues)))
    values = [eigenvalues[(start + i) % len(eigenvalues)] for i in range(n)]
    basis = orthogonal(dice, n)
    if not symmetric:
        basis = times(basis, filled(n, n, lambda i, j: ONE * (i <= j)))
    return times(basis, times(matrices.diagonal_matrix(values), matrices.inverse(basis)))


def special(dice: Dice, form: Form, supply: Supply, kind: int) -> Matrix:
    """One of the kinds of matrix that solve the usual equations of higher degree."""
    rows, columns, symmetric = form.rows, form.columns, bool(form.mirror) or dice.chance(0.3)
    left, right = [supply() for _ in range(rows)], [supply() for _ in range(columns)]
    kinds: list[Callable[[], Matrix]] = [
        lambda: orthonormal(dice, rows, columns),
        lambda: folded(orthogonal(dice, rows * columns)[0], columns),
        lambda: filled(rows, columns, lambda i, j: left[i] * right[j]),
        lambda: filled(rows, columns, lambda i, j: left[i] if i == j else ZERO),
    ]
    if rows == columns:
        kinds += [
            lambda: with_spectrum(dice, rows, (ONE, ZERO), symmetric),
            lambda: with_spectrum(dice, rows, (ONE, -ONE), symmetric),
            lambda: filled(rows, rows, lambda i, j: left[0] * ((i, j) == (0, rows - 1))),
        ]
    return form.matrix(form.coordinates(kinds[kind % len(kinds)]()))

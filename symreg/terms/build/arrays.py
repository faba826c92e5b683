"""Operations on vectors and matrices, and their parts."""

from collections.abc import Sequence
from itertools import pairwise

from symreg.errors import InputError, ShapeError
from symreg.terms.build.values import ZERO, add, alike, mul, zeros
from symreg.terms.sizes import cannot, describe, need_scalars, need_square, size
from symreg.terms.term import ONE, SCALAR, Op, Term


def transpose(term: Term) -> Term:
    return Term(Op.TRANSPOSE, (term,), shape=(term.columns, term.rows))


def trace(term: Term) -> Term:
    return Term(Op.TRACE, (need_square("a trace", term),))


def det(term: Term) -> Term:
    return Term(Op.DET, (need_square("a determinant", term),))


def norm(term: Term, kind: str = "2") -> Term:
    if ONE not in term.shape and kind not in ("F", "2"):
        raise InputError("only the Frobenius and spectral norms of a matrix are known")
    return Term(Op.NORM, (term,), kind)


def diag(vector: Term) -> Term:
    if ONE not in vector.shape:
        raise ShapeError(f"diag needs a vector, not {describe(vector.shape)}")
    n = vector.shape[vector.rows is ONE]
    return Term(Op.DIAG, (vector,), shape=(n, n))


def diagonal(matrix: Term) -> Term:
    return Term(Op.DIAGONAL, (need_square("a diagonal", matrix),), shape=(matrix.rows, ONE))


def hadamard(left: Term, right: Term) -> Term:
    both = alike("multiply entry by entry", (left, right))
    return Term(Op.HADAMARD, both, shape=both[0].shape)


def kronecker(left: Term, right: Term) -> Term:
    shape = size(mul(left.rows, right.rows)), size(mul(left.columns, right.columns))
    return Term(Op.KRONECKER, (left, right), shape=shape)


def vec(matrix: Term) -> Term:
    return Term(Op.VEC, (matrix,), shape=(size(mul(*matrix.shape)), ONE))


def block(grid: Sequence[Sequence[Term]]) -> Term:
    """A matrix of scalars or blocks. A plain 0 takes the shape that its place needs."""
    if len({len(row) for row in grid}) != 1:
        raise ShapeError("the rows of a matrix have different lengths")
    heights = [_common_size(row, 0) for row in grid]
    widths = [_common_size(column, 1) for column in zip(*grid)]
    cells = [
        zeros((height, width)) if cell is ZERO else cell
        for row, height in zip(grid, heights)
        for cell, width in zip(row, widths)
    ]
    return Term(Op.BLOCK, tuple(cells), len(widths), (size(add(*heights)), size(add(*widths))))


def _common_size(line: Sequence[Term], axis: int) -> Term:
    shapes = [cell.shape for cell in line if cell is not ZERO] or [SCALAR]
    for a, b in pairwise(shapes):
        if a[axis] is not b[axis]:
            raise cannot("put", a, "above" if axis else "beside", b)
    return shapes[0][axis]


def entry(matrix: Term, i: Term, j: Term | None = None) -> Term:
    """An entry of a matrix or, with one index, of a vector."""
    if j is None:
        if ONE not in matrix.shape:
            raise ShapeError(f"an entry of {describe(matrix.shape)} needs two indices")
        i, j = (i, ONE) if matrix.columns is ONE else (ONE, i)
    need_scalars("an index", i, j)
    return Term(Op.ENTRY, (matrix, i, j))


def row(matrix: Term, i: Term) -> Term:
    return Term(Op.ROW, (matrix, i), shape=(ONE, matrix.columns))


def column(matrix: Term, j: Term) -> Term:
    return Term(Op.COLUMN, (matrix, j), shape=(matrix.rows, ONE))

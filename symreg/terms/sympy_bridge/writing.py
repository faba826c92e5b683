"""Terms as SymPy expressions. SymPy simplifies as it builds, so x/x arrives as 1."""

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import Any

import sympy

from symreg.errors import InputError
from symreg.terms.names import sympy_name
from symreg.terms.sympy_bridge.tables import CONSTANTS, FUNCTIONS, RELATIONS
from symreg.terms.term import Op, Term

# Operations that need only their converted arguments.
_PLAIN: dict[Op, Callable[..., Any]] = {
    Op.NEG: lambda x: -x,
    Op.DIV: lambda top, bottom: top / bottom,
    Op.POW: lambda base, exponent: base**exponent,
    Op.TRANSPOSE: lambda x: x.T if _is_matrix(x) else x,
    Op.TRACE: lambda x: sympy.Trace(x) if _is_matrix(x) else x,
    Op.DET: lambda x: sympy.Determinant(x) if _is_matrix(x) else x,
    Op.DIAG: lambda x: sympy.DiagMatrix(x) if _is_matrix(x) else x,
    Op.DIAGONAL: lambda x: sympy.DiagonalOf(x) if _is_matrix(x) else x,
    Op.HADAMARD: lambda a, b: sympy.HadamardProduct(a, b) if _is_matrix(a) else a * b,
    Op.KRONECKER: lambda a, b: sympy.KroneckerProduct(_matrix(a), _matrix(b)),
    Op.ENTRY: lambda x, i, j: _matrix(x)[i - 1, j - 1],
    Op.ROW: lambda x, i: x[i - 1, :],
    Op.COLUMN: lambda x, j: x[:, j - 1],
    Op.CASES: lambda *parts: sympy.Piecewise(*zip(parts[::2], parts[1::2])),
    Op.ORDER: lambda x, degree: sympy.Order(x**degree, x),
    Op.AND: sympy.And,
    Op.OR: sympy.Or,
    Op.NOT: sympy.Not,
}
_RANGED = {Op.SUM: sympy.Sum, Op.PRODUCT: sympy.Product, Op.INTEGRAL: sympy.Integral}
_MOMENTS = {Op.EXPECTATION: "E", Op.VARIANCE: "Var", Op.COVARIANCE: "Cov"}


def to_sympy(term: Term) -> Any:
    """A scalar becomes a SymPy scalar and anything else a matrix expression."""
    args = [to_sympy(arg) for arg in term.args]
    if term.op in _PLAIN:
        return _PLAIN[term.op](*args)
    shape = [1, 1] if term.is_scalar else [to_sympy(side) for side in term.shape]
    match term:
        case Term(Op.NUMBER, _, value):
            return sympy.Rational(value.numerator, value.denominator)
        case Term(Op.CONSTANT):
            return CONSTANTS[term]
        case Term(Op.SYMBOL, _, name):
            name = sympy_name(name)
            return sympy.Symbol(name) if term.is_scalar else sympy.MatrixSymbol(name, *shape)
        case Term(Op.MEMBER, _, family) if term.is_scalar:
            return sympy.IndexedBase(sympy_name(family.split("#")[0].rstrip("_^{(")))[tuple(args)]
        case Term(Op.MEMBER, _, family):
            name = family.replace("%", "%%").replace("#", "%s") % tuple(map(sympy.latex, args))
            return sympy.MatrixSymbol(name, *shape)
        case Term(Op.APPLY | Op.EXPECTATION | Op.VARIANCE | Op.COVARIANCE, _, name):
            # SymPy's own Expectation would take every symbol here for a constant.
            commuting = {"commutative": True} if any(map(_is_matrix, args)) else {}
            call = sympy.Function(_MOMENTS.get(term.op) or sympy_name(name), **commuting)(*args)
            return call if term.is_scalar else sympy.MatrixSymbol(sympy.latex(call), *shape)
        case Term(Op.ADD, parts) if any(part.op is Op.ORDER for part in parts):
            # SymPy searches without end for what a remainder absorbs in a matrix product.
            return sympy.Add(*args, evaluate=False)
        case Term(Op.ADD):
            return reduce(add, args)
        case Term(Op.IDENTITY):
            return sympy.Identity(shape[0])
        case Term(Op.ZEROS | Op.ONES as op):
            return (sympy.ZeroMatrix if op is Op.ZEROS else sympy.OneMatrix)(*shape)
        case Term(Op.UNIT):
            return sympy.Identity(shape[0])[:, args[0] - 1]
        case Term(Op.MUL):
            product = reduce(mul, args)
            return sympy.Trace(product) if term.is_scalar and _is_matrix(product) else product
        case Term(Op.FUNCTION, _, name):
            return _entrywise(FUNCTIONS[name], args, shape)
        case Term(Op.NORM, (x,), kind) if kind != "inf" and (kind == "F" or x.is_vector):
            return _norm(args[0], kind)
        case Term(Op.BLOCK, _, width):
            grid = [args[k : k + width] for k in range(0, len(args), width)]
            if any(map(_is_matrix, args)):
                return sympy.BlockMatrix([list(map(_matrix, row)) for row in grid])
            return args[0] if term.is_scalar else sympy.ImmutableMatrix(grid)
        case Term(op) if op in _RANGED:
            index, body, low, high = args
            if op is not Op.INTEGRAL and (high - low).is_negative:
                high = low - 1  # the only range that SymPy takes to be empty
            # SymPy does not take a sum of matrices for a matrix, so it is summed entry by entry.
            return _entrywise(lambda x: _RANGED[op](x, (index, low, high)), [body], shape)
        case Term(Op.LIMIT, _, side):
            return sympy.Limit(args[1], args[0], args[2], side or "+-")
        case Term(Op.DERIVATIVE):
            variable, body, point = args
            slope = sympy.Derivative(body, variable)
            if _is_matrix(variable) or _is_matrix(body):
                # SymPy cannot add or multiply such a derivative as a matrix, so it becomes a name.
                where = "" if point == variable else rf"\big|_{{{sympy.latex(point)}}}"
                return sympy.MatrixSymbol(sympy.latex(slope) + where, *shape)
            return slope if point == variable else sympy.Subs(slope, variable, point)
        case Term(Op.RELATION, _, sign) if sign in RELATIONS:
            return RELATIONS[sign](*args, evaluate=False)
    raise InputError(f"SymPy has no counterpart of this {term.op}")


def _is_matrix(x: Any) -> bool:
    return bool(getattr(x, "is_Matrix", False))


def _matrix(x: Any) -> Any:
    return x if _is_matrix(x) else sympy.ImmutableMatrix([[x]])


def _entrywise(function: Any, args: list[Any], shape: list[Any]) -> Any:
    if not any(map(_is_matrix, args)):
        return function(*args)
    i, j = sympy.Dummy("i"), sympy.Dummy("j")
    entry = function(*[arg[i, j] if _is_matrix(arg) else arg for arg in args])
    return sympy.FunctionMatrix(*shape, sympy.Lambda((i, j), entry))


def _norm(x: Any, kind: str) -> Any:
    if not _is_matrix(x):
        return sympy.Abs(x)
    if kind != "1":
        return sympy.sqrt(sympy.Trace(x.T * x))
    i, column = sympy.Dummy("i"), x if x.cols == 1 else x.T
    return sympy.Sum(sympy.Abs(column[i, 0]), (i, 0, column.rows - 1))

"""The two ways in which people check a claim with SymPy today."""

from functools import reduce
from operator import add, mul
from typing import Any

import sympy

from symreg.terms import Claim, Op, Term
from symreg.terms.sympy_bridge import to_sympy
from symreg.terms.sympy_bridge.tables import FUNCTIONS, RELATIONS
from symreg.terms.walk import size_symbols

SIZE = 2  # also the value of a whole number that counts terms or factors


def by_simplify(claim: Claim) -> bool:
    """At symbolic sizes, with the signs and the properties that SymPy can be told."""
    claim = claim.expanded
    signs = {to_sympy(x): value for x, value in _scalars(claim).items()}
    known = [
        getattr(sympy.Q, fact.data.replace(" ", "_"))(to_sympy(fact.args[0]))
        for fact in claim.facts
        if fact.op is Op.IS and hasattr(sympy.Q, fact.data.replace(" ", "_"))
    ]
    left, right = (to_sympy(side).xreplace(signs) for side in claim.goal.args)
    gap = sympy.refine((left - right).doit().expand(), sympy.And(*known))
    return _settles(claim.goal.data, sympy.simplify(gap))


def on_explicit_entries(claim: Claim) -> bool:
    """With every size 2, and a symbol for each entry."""
    claim = claim.expanded
    whole = [f.args[0] for f in claim.facts if f.op is Op.IS and f.data == "natural"]
    values = _scalars(claim) | dict.fromkeys([*size_symbols(claim.goal), *whole], sympy.S(SIZE))
    matrices = {x: sympy.Matrix([[value]]) for x, value in values.items()}
    for x in claim.goal.free - values.keys():
        matrices[x] = _entries(x, claim.facts, matrices)
    left, right = (_explicit(side, matrices) for side in claim.goal.args)
    return all(_settles(claim.goal.data, sympy.simplify(x)) for x in left - right)


def _settles(sign: str, gap: Any) -> bool:
    if sign == "=":
        return gap == 0 or bool(getattr(gap, "is_ZeroMatrix", False))
    return RELATIONS[sign](gap, 0) is sympy.true


def _scalars(claim: Claim) -> dict[Term, Any]:
    positive = {
        fact.args[fact.data == "<"]
        for fact in claim.facts
        if fact.data in ("<", ">") and fact.args[fact.data == ">"].op is Op.NUMBER
    }
    plain = [x for x in claim.goal.free if x.is_scalar and x not in size_symbols(claim.goal)]
    return {x: sympy.Symbol(x.data, real=True, positive=x in positive or None) for x in plain}


def _entries(x: Term, facts: tuple[Term, ...], values: dict[Term, Any]) -> Any:
    qualities = {fact.data for fact in facts if fact.op is Op.IS and fact.args[0] is x}
    rows, columns = _sizes(x, values)
    a = sympy.Matrix(rows, columns, lambda i, j: sympy.Symbol(f"{x.data}{i}{j}", real=True))
    orthonormal = any(
        f.data == "=" and f.free == {x} and f.args[1].op is Op.IDENTITY for f in facts
    )
    if "orthogonal" in qualities or orthonormal:
        return sympy.rot_axis3(a[0])[:2, :2]
    if "diagonal" in qualities:
        return sympy.diag(*a.diagonal())
    if qualities & {"symmetric", "positive definite", "positive semidefinite"}:
        return a.upper_triangular() + a.upper_triangular(1).T
    return a


def _sizes(term: Term, values: dict[Term, Any]) -> list[int]:
    sizes = dict.fromkeys(size_symbols(term), sympy.Matrix([[SIZE]]))
    return [int(_explicit(side, values | sizes)[0]) for side in term.shape]


def _times(a: Any, b: Any) -> Any:
    return a[0] * b if a.shape == (1, 1) else a * b[0] if b.shape == (1, 1) else a * b


_OF_MATRICES: dict[Op, Any] = {
    Op.ADD: lambda *parts: reduce(add, parts),
    Op.NEG: lambda a: -a,
    Op.MUL: lambda *parts: reduce(_times, parts),
    Op.DIV: lambda a, b: a / b[0],
    Op.POW: lambda a, k: (a[0] if a.shape == (1, 1) else a) ** k[0],
    Op.TRANSPOSE: lambda a: a.T,
    Op.TRACE: lambda a: a.trace(),
    Op.DET: lambda a: a.det(),
    Op.DIAG: lambda a: sympy.diag(*a),
    Op.HADAMARD: sympy.matrix_multiply_elementwise,
    Op.KRONECKER: sympy.kronecker_product,
    Op.ENTRY: lambda a, i, j: a[i[0] - 1, j[0] - 1],
    Op.ROW: lambda a, i: a[i[0] - 1, :],
    Op.COLUMN: lambda a, j: a[:, j[0] - 1],
}


def _explicit(term: Term, values: dict[Term, Any]) -> Any:
    """Always a matrix; a scalar is 1 × 1."""
    found = _node(term, values)
    return sympy.Matrix(found if isinstance(found, sympy.MatrixBase) else [[found]])


def _node(term: Term, values: dict[Term, Any]) -> Any:
    match term:
        case Term(Op.SYMBOL):
            return values[term]
        case Term(Op.NUMBER | Op.CONSTANT):
            return to_sympy(term)
        case Term(Op.IDENTITY | Op.ZEROS | Op.ONES as op):
            filler = {Op.IDENTITY: sympy.eye, Op.ZEROS: sympy.zeros, Op.ONES: sympy.ones}[op]
            return filler(*_sizes(term, values))
        case Term(Op.SUM | Op.PRODUCT as op, (index, body, first, last)):
            start, stop = (_explicit(end, values)[0] for end in (first, last))
            scopes = (values | {index: sympy.Matrix([k])} for k in range(start, stop + 1))
            return reduce(add if op is Op.SUM else mul, (_explicit(body, s) for s in scopes))
        case Term(Op.DERIVATIVE, (variable, body, _)):
            x, y = values[variable], _explicit(body, values)
            if variable.is_scalar:
                return y.diff(x[0])
            return x.applyfunc(y[0].diff) if body.is_scalar else y.jacobian(x)
    args = [_explicit(arg, values) for arg in term.args]
    match term:
        case Term(Op.FUNCTION, _, name):
            return args[0].applyfunc(lambda x: FUNCTIONS[name](x, *[a[0] for a in args[1:]]))
        case Term(Op.NORM):
            return sympy.sqrt(sum(x**2 for x in args[0]))
        case Term(Op.BLOCK, _, width):
            rows = [args[k : k + width] for k in range(0, len(args), width)]
            return sympy.Matrix.vstack(*(sympy.Matrix.hstack(*row) for row in rows))
    return _OF_MATRICES[term.op](*args)

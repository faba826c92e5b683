"""SymPy expressions as terms and back, with SymPy's own arithmetic as the reference."""

import numpy as np
import pytest
import sympy as sp

from symreg.errors import InputError, ShapeError
from symreg.script.evaluate import evaluate
from symreg.show import text
from symreg.terms import build
from symreg.terms.sympy_bridge import claim_from_sympy, from_sympy, to_sympy
from symreg.verdict.judge import judge

x, y, i, n, m = sp.symbols("x y i n m")
A, B = sp.MatrixSymbol("A", 2, 2), sp.MatrixSymbol("B", 2, 2)
u = sp.MatrixSymbol("u", 2, 1)
POINT = {
    **{x: sp.Rational(3, 5), y: sp.Rational(-7, 4)},
    **{A: sp.Matrix([[2, 1], [-3, 5]]), B: sp.Matrix([[1, 4], [0, 3]]), u: sp.Matrix([2, -1])},
}


def at_the_point(expression):
    value = expression.subs(POINT).doit()
    return np.array(sp.Matrix(value) if value.is_Matrix else value, dtype=float).squeeze()


@pytest.mark.parametrize(
    "expression",
    [
        -3 * x / (2 * y**2) + sp.sqrt(x) - 0.25,
        x ** sp.Rational(-3, 2) + 2**y * sp.pi - sp.E,
        sp.exp(-x) * sp.log(x) + sp.atan(y) + sp.Abs(y) * sp.sign(y) + sp.ceiling(y),
        sp.Max(x, y, 0) + sp.Heaviside(y) + sp.KroneckerDelta(x, y),
        sp.Piecewise((x, (x < 0) | (y > 0)), (y, x < 1), (0, True)),
        sp.Sum(i * x**i, (i, 1, 4)) + sp.Product(i + x, (i, 1, 3)),
        sp.Integral(x * y, (x, 0, 2)),
        (A + 2 * sp.Identity(2)).I * B.T * u - u / 3,
        sp.Trace(A * B) * sp.Determinant(A) * A**-2,
        A[0, 1] * u[1, 0],
        sp.HadamardProduct(A, B) + sp.OneMatrix(2, 2),
        sp.KroneckerProduct(A, B),
        sp.BlockMatrix([[A, u]]),
        sp.ImmutableMatrix([[x, 1], [y, 0]]),
        u.applyfunc(sp.exp),
        u.T * A * u,
    ],
    ids=str,
)
def test_both_ways_keep_the_value(expression):
    term, _ = from_sympy(expression)
    values = {symbol: np.array(value, dtype=float) for symbol, value in POINT.items()}
    np.testing.assert_allclose(evaluate(term, values), at_the_point(expression))
    np.testing.assert_allclose(at_the_point(to_sympy(term)), at_the_point(expression))


def test_an_empty_range_stays_empty_in_sympy():
    index, first, last = build.symbol("i"), build.number(5), build.number(2)
    assert to_sympy(build.total(index, index, first, last)).doit() == 0
    assert to_sympy(build.product(index, index, first, last)).doit() == 1


def test_a_sum_of_matrices_is_a_matrix():
    total = to_sympy(from_sympy(sp.Sum(i * A, (i, 1, 3)))[0])
    np.testing.assert_allclose(at_the_point((total * u).as_explicit()), at_the_point(6 * A * u))


@pytest.mark.parametrize(
    ("assumptions", "facts"),
    [
        ({}, []),
        ({"positive": True}, ["α > 0"]),
        ({"nonpositive": True}, ["α ≤ 0"]),
        ({"positive": True, "integer": True}, ["α ∈ ℕ"]),
        ({"nonzero": True, "integer": True}, ["α ∈ ℤ", "α ≠ 0"]),
    ],
)
def test_assumptions_become_facts(assumptions, facts):
    assert [text(fact) for fact in from_sympy(sp.Symbol("alpha", **assumptions))[1]] == facts


C, D = sp.MatrixSymbol("C", n, n), sp.MatrixSymbol("D", n, n)
v = sp.MatrixSymbol("v", n, 1)
c, f = sp.IndexedBase("c", positive=True), sp.Function("f")
k = sp.Symbol("k", integer=True, positive=True)


@pytest.mark.parametrize(
    ("claim", "status"),
    [
        ((sp.Trace(C * D), sp.Trace(D * C)), "proved"),
        (sp.Eq(C * D, D * C), "refuted"),
        ((sp.Derivative(sp.log(sp.Determinant(C)), C), C.I.T), "proved"),
        ((sp.Derivative(f(x) ** 2, x), 2 * f(x) * f(x).diff(x)), "proved"),
        ((sp.Sum(i, (i, 1, k)), k * (k + 1) / 2), "proved"),
        # A range that runs backwards: the values are SymPy's, by Karr's convention.
        ((sp.Sum(i, (i, 3, 1)), -2), "proved"),
        ((sp.Sum(i, (i, 3, 1)), 0), "refuted"),
        ((sp.Product(i, (i, 5, 2)), sp.Rational(1, 12)), "proved"),
        ((sp.Sum(i, (i, 1, m)), m * (m + 1) / 2), "proved"),
        ((sp.Sum(1, (i, 1, -k)), 0), "refuted"),
        ((sp.Product(2, (i, 1, m)), 2**m), "proved"),
        ((sp.Sum(C[i, i], (i, 0, n - 1)), sp.Trace(C)), "proved"),
        ((sp.Derivative(C * v, v), sp.diff(C * v, v)), "proved"),
        ((sp.Derivative(C * v, v), C), "refuted"),
        (sp.Gt(c[k] + c[1], 0, evaluate=False), "proved"),
        ((sp.Limit(sp.Abs(x) / x, x, 0, "-"), -1), "proved"),
        ((sp.exp(x), 1 + x + sp.O(x**2)), "proved"),
        ((sp.exp(x), 1 + sp.O(x**2)), "refuted"),
        (x**2 >= x, "refuted"),
        ((sp.Dummy("t"), sp.Dummy("t")), "refuted"),
    ],
    ids=str,
)
def test_claims(claim, status):
    assert judge(claim_from_sympy(claim)).status == status


@pytest.mark.parametrize(
    ("claim", "error", "message"),
    [
        (sp.Eq(C.I * C, sp.Identity(n)), InputError, "already made this relation True"),
        (False, InputError, "already made this relation False"),
        (x + 1, InputError, "states nothing"),
        ((x, x, x), InputError, "pair"),
        ((x, "x"), InputError, "not str"),
        ((x, float("nan")), InputError, "not supported"),
        ((sp.I * x, x), InputError, "not supported"),
        ((sp.exp(C), C), InputError, "not supported"),
        ((sp.Integral(x, x), x), InputError, "both its bounds"),
        ((x, sp.Symbol("x", positive=True)), InputError, "both called x"),
        ((sp.Symbol("P", commutative=False), x), InputError, "MatrixSymbol"),
        ((sp.Symbol("p", prime=True), x), InputError, "prime"),
        ((C, sp.MatrixSymbol("X", n, m)), ShapeError, "cannot compare"),
    ],
    ids=str,
)
def test_what_cannot_be_read_is_refused(claim, error, message):
    with pytest.raises(error, match=message):
        claim_from_sympy(claim)

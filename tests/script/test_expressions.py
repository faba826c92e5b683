"""Building expressions and evaluating them."""

import mpmath
import numpy as np
import pytest
import scipy.linalg
import scipy.special
import sympy

from symreg import script as s
from symreg.errors import InputError, ShapeError
from symreg.terms.names import latex_name, python_name, sympy_name

d = s.Derivation()
m, n, i, x, a = d.scalars("m n i x alpha")
A, X = d.matrix("A", n, n), d.matrix("X", m, n)
u, w = d.vector("u", n), d.vector("w^*", n)

rng = np.random.default_rng(0)
X_, u_, w_ = rng.normal(size=(4, 3)), rng.normal(size=3), rng.normal(size=3)
A_ = X_.T @ X_
VALUES = {"A": A_, "X": X_, "u": u_, "w_star": w_, "alpha": 0.3, "x": 0.6}


@pytest.mark.parametrize(
    ("expression", "printed"),
    [
        (A.inv() * A, "A⁻¹A"),
        (x / x, "x/x"),
        (w - u, "w* − u"),
        (-a * A @ u, "−αAu"),
        (x + u.T * A * u, "x + uᵀAu"),
        (1 / 3 * x + 0.1, "⅓x + 0.1"),
        (np.float64(2) * u, "2u"),
        (sympy.Symbol("beta") * A.inv() * A, "βA⁻¹A"),
        (sympy.MatrixSymbol("B", sympy.Symbol("n"), sympy.Symbol("n")) * u, "Bu"),
        (u * sympy.exp(a), "ue^α"),
        ((A * u).subs({A: X.T * X, u: w}), "XᵀXw*"),
        ((u + w).subs({u: w, w: u}), "w* + u"),
    ],
)
def test_operators_keep_what_was_written(expression, printed):
    assert repr(expression) == printed


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda: 0 < x < 1, InputError, "chain"),
        (lambda: u + 1, ShapeError, "cannot add"),
        (lambda: X * X, ShapeError, "cannot multiply"),
        (lambda: A ^ 2, InputError, "for a power"),
        (lambda: A * X, ShapeError, "A and X"),
        (lambda: d.say("With $\beta$."), InputError, "write r"),
        (lambda: d.say("With $$\beta$$."), InputError, "write r"),
        (lambda: d.scalar("\theta"), InputError, "write r"),
        (lambda: d.scalar(""), InputError, "needs a name"),
        (lambda: x > 0 & a > 0, InputError, "in brackets"),
        (lambda: x > a | a > 0, InputError, "in brackets"),
        (lambda: d.assume(x > 0, a > 0), InputError, "go in a list"),
        (lambda: s.Sum(u[i], i, 1, n), InputError, "both ends"),
        (lambda: s.Integral(x, x), InputError, "both ends"),
        (lambda: A.inv * A, InputError, "call it"),
        (lambda: d.then(x + x, 2 * x, ""), InputError, "earlier lines"),
        (lambda: d.pitfall("", lambda: X * X == X, ""), InputError, "printed="),
        (lambda: d.matrix("P", n, "a meaning"), InputError, "rows and columns"),
        (lambda: x.evaluate(x="abc"), InputError, "must be numbers"),
        (lambda: A.evaluate(a=A_), InputError, "did you mean 'A'"),
        (lambda: u[0], InputError, "counted from 1"),
        (lambda: x + "1", InputError, "not str"),
        (lambda: A * np.eye(2), InputError, "not ndarray"),
        (lambda: s.diff(x, 2 * x), InputError, "must be a symbol"),
        (lambda: (x > 0) * x, InputError, "write indicator"),
        (lambda: s.E(x > 0), InputError, "write indicator"),
        (lambda: s.equal(x > 0, 2 * x > 0), InputError, "not a value"),
        (lambda: s.let(a, x > 0), InputError, "not a value"),
        (lambda: s.indicator(x), InputError, "states nothing"),
        (lambda: s.cases((x > 0, 1), otherwise=0), InputError, "not a value"),
        (lambda: s.Limit(x, x, 0, "left"), InputError, "the side of a limit"),
        (lambda: A[1, ::-1], InputError, "not slice"),
        (lambda: s.let(d.function("f")(x, x), x), InputError, "can be defined"),
        (lambda: d.step(x + 1, ""), InputError, "states nothing"),
        (lambda: d.step(sympy.Symbol("y") == x, ""), InputError, "equal"),
        (lambda: d.step(x == 1, "", using=x > 0), InputError, "earlier lines"),
        (lambda: d.cite("spectral theorm"), InputError, "did you mean 'spectral theorem'"),
        (lambda: d.cite("spectral theorem", A), InputError, "takes 3 arguments"),
        (lambda: d.use("ridge", "weight"), InputError, "did you mean 'weights'"),
        (lambda: (A * u).evaluate(A=A_), InputError, "no value is given for u"),
        (lambda: (A * u).evaluate(A=A_, u=[1, 2]), InputError, "must have shape"),
        (lambda: A.inv().evaluate(A=np.ones((2, 2))), InputError, "not defined"),
        (lambda: s.diff(x, x).evaluate(x=1), InputError, "worked out"),
    ],
)
def test_a_mistake_is_explained(mistake, error, message):
    with pytest.raises(error, match=message):
        mistake()


EXPECTED = [
    (u * w.T, np.outer(u_, w_)),
    (u.T * w * A, u_ @ w_ * A_),
    ((A + a * s.identity(n)).inv() * u, np.linalg.solve(A_ + 0.3 * np.eye(3), u_)),
    (A**s.half, scipy.linalg.sqrtm(A_)),
    (A**3, A_ @ A_ @ A_),
    (s.diag(u) ** -2, np.diag(u_**-2)),
    (s.trace(A) * s.det(A), np.trace(A_) * np.linalg.det(A_)),
    (s.exp(u) - s.sign(w), np.exp(u_) - np.sign(w_)),
    (s.Max(u, 0), np.maximum(u_, 0)),
    (s.norm(u, 1) + s.norm(u, "inf"), abs(u_).sum() + abs(u_).max()),
    (s.norm(X, "F") - s.norm(X), np.linalg.norm(X_) - np.linalg.norm(X_, 2)),
    (s.kronecker(X, A), np.kron(X_, A_)),
    (s.vec(X), X_.ravel(order="F")),
    (s.hadamard(s.diagonal(A), u), np.diag(A_) * u_),
    (s.block([[A, u], [w.T, x]]), np.block([[A_, u_[:, None]], [w_, 0.6]])),
    (X[2, 3] * X[:, 1] + X * X[4, :].T, X_[1, 2] * X_[:, 0] + X_ @ X_[3]),
    (s.Sum(i * u[i] * s.unit(i, n), (i, 1, n)), np.arange(1, 4) * u_),
    (s.Product(u[i], (i, 1, n)) + s.Sum(x, (i, 5, 2)), u_.prod()),
    (s.Integral(s.sin(s.pi * x), (x, 0, 1)), 2 / np.pi),
    (s.cases((1, x < 0), (2, (x < 1) & (a != x)), otherwise=3), 2),
    (s.legendre(4, x), scipy.special.eval_legendre(4, 0.6)),
    (s.apply("erf", x) + s.apply("arctan", x), scipy.special.erf(0.6) + np.arctan(0.6)),
    (s.apply("binomial", 5, 2) + s.apply("factorial", 3), 16),
]


@pytest.mark.parametrize("digits", [None, 30])
@pytest.mark.parametrize(("expression", "expected"), EXPECTED, ids=[repr(e) for e, _ in EXPECTED])
def test_evaluation_agrees_with_numpy(expression, expected, digits):
    value = expression.evaluate(VALUES, digits=digits)
    assert np.shape(value) == np.shape(expected)
    np.testing.assert_allclose(np.array(value, dtype=float), expected, rtol=1e-11)


def test_mpmath_decides_what_float64_cannot():
    tiny = (1 + x) - 1
    assert tiny.evaluate(x=1e-30) == 0
    assert float(tiny.evaluate(x=1e-30, digits=60)) == pytest.approx(1e-30, rel=1e-15, abs=0)
    assert mpmath.mp.dps == 15


def test_leading_axes_evaluate_many_points():
    strengths = np.array([0.1, 1, 10])
    many = ((A + a * s.identity(n)).inv() * u).evaluate(A=A_, u=u_, alpha=strengths)
    one_by_one = [np.linalg.solve(A_ + strength * np.eye(3), u_) for strength in strengths]
    np.testing.assert_allclose(many, one_by_one)


@pytest.mark.parametrize("digits", [None, 30])
@pytest.mark.parametrize(
    "expression", [s.kronecker(a * A, a * X), s.det(a * A), (a * A).inv(), s.norm(a * X)], ids=repr
)
def test_leading_axes_pass_through_functions_of_matrices(expression, digits):
    many = expression.evaluate(VALUES, alpha=[1, 2, 3], digits=digits)
    one_by_one = [expression.evaluate(VALUES, alpha=k) for k in (1, 2, 3)]
    np.testing.assert_allclose(many.astype(float), one_by_one, rtol=1e-11)


def test_the_spectral_norm_has_all_the_digits_that_were_asked_for():
    golden = s.norm(A).evaluate(A=[[1, 1], [0, 1]], digits=40)
    assert abs(golden**2 - golden - 1) < 1e-38


@pytest.mark.parametrize("size", [3, 20])
def test_a_singular_semidefinite_matrix_has_a_root(size):
    root = (A**s.half).evaluate(A=np.ones((size, size)))
    np.testing.assert_allclose(root @ root, 1)
    assert np.isnan((A**s.half).evaluate(A=[[1, 2], [2, 1]])).all()


def test_the_value_of_a_part_holds_under_a_binder_that_leaves_it_alone():
    assert s.Sum(s.E(a) * i, (i, 1, 3)).evaluate({s.E(a): 2}) == 12
    assert (i**2 + s.Sum(i**2, (i, 1, 3))).evaluate({i**2: 100}) == 114


def test_values_for_functions_families_keywords_and_parts():
    f, b, lam = d.function("f"), d.family("b_{#}"), d.scalar("lambda")
    expression = f(u) + b[2] * lam + s.diff(f(u), u).T * u
    known = {s.diff(f(u), u): [1, 0, 0], u: [5, 1, 1]}
    assert expression.evaluate(known, f=sum, b={2: 10}, lambda_=3) == 7 + 30 + 5
    assert (b[0] - b[1]).evaluate(b_0=5, b_1=2) == 3


def test_two_symbols_with_one_python_name_are_told_apart_by_key():
    below, above = d.scalar("z_{1}"), d.scalar("z^{(1)}")
    assert (below - above).evaluate({below: 5, above: 3}) == 2
    with pytest.raises(InputError, match="could be"):
        (below - above).evaluate(z_1=5)


@pytest.mark.parametrize(
    ("typed", "latex", "python"),
    [
        ("alpha_12", r"\alpha_{12}", "alpha_12"),
        ("lamda", r"\lambda", "lambda"),
        ("w^*", "w^*", "w_star"),
        (r"\tilde{w}", r"\tilde{w}", "w_tilde"),
        (r"\hat{\beta}_0", r"\hat{\beta}_0", "beta_hat_0"),
        (r"\mathbf{x}^{(0)}", r"\mathbf{x}^{(0)}", "x_0"),
    ],
)
def test_names(typed, latex, python):
    assert (latex_name(typed), python_name(latex)) == (latex, python)
    assert latex_name(sympy_name(latex)) == latex

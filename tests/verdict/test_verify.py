import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sympy

from symreg import InputError, verify

DATA = Path(__file__).parent.parent / "data"
ROWS = [
    pytest.param(row, id=row["id"])
    for path in sorted(DATA.glob("*claims*.jsonl"))
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines())
]


@pytest.mark.parametrize("row", ROWS)
def test_no_claim_gets_a_wrong_verdict(row):
    assert verify(row["claim"], row["assume"]).status != ("refuted" if row["true"] else "proved")


def test_declared_shapes_that_do_not_fit_refute():
    verdict = verify("Ax = x", [r"A \in \mathbb{R}^{m \times n}", r"x \in \mathbb{R}^n"])
    assert (verdict.status, verdict.claim) == ("refuted", None)
    assert "m × 1" in verdict.reason and "n × 1" in verdict.reason


@pytest.mark.parametrize(
    "assume",
    [
        [r"A \in \mathbb{R}^{m \times n} symmetric"],
        [r"A \in \mathbb{R}^{m \times n}", r"A \in \mathbb{R}^n"],
    ],
)
def test_a_misfit_in_an_assumption_refutes_nothing(assume):
    with pytest.raises(InputError, match="in an assumption"):
        verify("A = A", assume)


def test_what_was_inferred_is_listed():
    assert verify(r"\nabla_x x^T A x = 2Ax").reading == ("x is n × 1", "A is n × n")


@pytest.mark.parametrize(
    ("claim", "assume", "reason"),
    [
        (r"\frac{\partial Ax}{\partial x} = A^T", [r"A \in \mathbb{R}^{n \times n}"], "Jacobian"),
        (r"\frac{\partial L}{\partial w} = 2w", [], "define"),
        (r"\frac{\partial}{\partial w} (y - \hat{y})^2 = 2(\hat{y} - y)", [], "define"),
        (r"f(a) \ge 0", [r"f(x) \ge 0"], "define"),
    ],
)
def test_a_claim_that_may_mean_something_else_is_not_refuted(claim, assume, reason):
    verdict = verify(claim, assume)
    assert (verdict.status, verdict.counterexample) == ("unknown", None)
    assert reason in verdict.reason


def test_one_assumption_needs_no_list_and_a_thread_may_ask():
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(verify, "|x| = x", "x > 0").result().status == "proved"


def test_sympy_expressions_take_assumptions_in_latex():
    n = sympy.Symbol("n", integer=True, positive=True)
    A, alpha = sympy.MatrixSymbol("A", n, n), sympy.Symbol("alpha")
    assert verify((A.T, A)).status == "refuted"
    assert verify((A.T, A), ["A symmetric"]).status == "proved"
    assert verify(sympy.Eq(abs(alpha), alpha), [r"\alpha > 0"]).status == "proved"


@pytest.mark.parametrize(("claim", "assume"), [(sympy.true, []), ("x = x", [1]), ("", []), (7, [])])
def test_what_is_no_claim_is_refused(claim, assume):
    with pytest.raises(InputError):
        verify(claim, assume)


@pytest.mark.parametrize(
    "line",
    [
        r"(I \otimes A)(B \otimes I) = B \otimes A; A \in R^{n \times m}; B \in R^{p \times q}",
        r"\mathbf{1}^T \mathbf{1} = n; x \in R^n",
        r"\arg\max_r n \log r - r s = n/s; r, s, n > 0",
        r"\lim_{x \to 0} |x|/x = 1; x > 0",
        r"\nabla_x \|x\|_p^p = p \operatorname{sign}(x) \odot |x|^{p-1}; x \in R^n; p > 1",
        r"\sum_i x_i > 0; x_i > 0",
        r"\max_i x_i \le \log \sum_i e^{x_i}",
        r"\nabla_\mu \ln \mathcal{N}(x | \mu, \Sigma) = \Sigma^{-1} (x - \mu)",
        r"e^T \sigma(z) + e^T \sigma(-z) = e^T \mathbf{1}; z \in R^n",
        r"\sqrt[3]{-8} = -2",
        r"\tanh^{-1}(\tanh x) = x",
        r"\sum_{i \ne j} 1 = n(n - 1)",
        r"\sum_{i=1}^n \sum_{j \ne i} c = n(n - 1) c",
        r"y^2 = 1; y = \pm 1",
        r"A^H = A^T",
        r"(AB)^t = B^t A^t",
        r"x^T A x \ge 0; A \ge 0; A symmetric",
        r"\frac{d}{dx} (x^2) x = 2x^2",
        r"\sum_{i=1}^n (x_i - \bar{x}) = 0",
        r"\operatorname{tr} A = \sum_i \lambda_i",
        r"\sigma_X^2 = E[X^2] - \mu_X^2",
        r"\partial L(y, f(x)) / \partial f(x) = f(x) - y; L(y, f(x)) = (y - f(x))^2 / 2",
    ],
)
def test_what_its_author_would_call_true_is_not_refuted(line):
    claim, *assume = line.split("; ")
    assert verify(claim, assume).status != "refuted"

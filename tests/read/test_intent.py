"""Loosely written claims get the verdict that their authors would expect."""

import pytest

from symreg import verify

SQUARE = r"A, B \in R^{n \times n}"


def status(line):
    claim, *assume = line.split("; ")
    return verify(claim, assume).status


@pytest.mark.parametrize(
    "line",
    [
        r"EX^2 - (EX)^2 = \mathrm{Var}(X)",
        r"(A + E)X = AX + EX",
        r"V(aX) = a^2 V(X)",
        r"\operatorname{Var}(c) = 0",
        r"E[(X - \mu)^2] = E[X^2] - \mu^2",
        r"\sum_{i=1}^n (x_i - \bar{x}) = 0",
        r"\frac{d}{dx} \tanh x = \operatorname{sech}^2 x",
        r"\operatorname{GELU}(x) - \operatorname{GELU}(-x) = x",
        r"\operatorname{clip}(x, -1, 1) \le 1",
        r"\sigma^2 (1 + \sigma(x)) \ge \sigma^2; \sigma > 0; \sigma(z) = 1/(1 + e^{-z})",
        r"\frac{\partial}{\partial d} d^2 = 2d",
        r"1 + x + x^2 + \cdots = \frac{1}{1 - x}; |x| < 1",
        r"e^x = 1 + x + \frac{x^2}{2!} + \frac{x^3}{3!} + \cdots",
        r"\Sigma_{i=1}^n i = \sum_1^n i",
        r"\sum_{x=0,1} x p^x = p; p > 0",
        r"\sum_{i=1 \atop i \ne k}^n x_i = \sum_{i=1}^n x_i - x_k; x \in R^n",
        r"\int_0^\infty dx \, e^{-x} = 1",
        r"\int_{[0,1]} x \, dx = \int_{x=0}^1 x \, dx",
        r"\|x\|_0 = \sum_i [x_i \ne 0]; x \in R^n",
        rf"A[i, j] = A^T(j, i); {SQUARE}",
        rf"A \bullet B = \operatorname{{tr}}(A^T B); {SQUARE}",
        r"x \otimes y = x y^T; x \in R^m; y \in R^n",
    ],
)
def test_true(line):
    assert status(line) == "proved"


@pytest.mark.parametrize(
    "line",
    [
        r"\log x/y = \log x - \log y; x, y > 0",
        r"\log (1 - p) p = \log p + \log(1 - p); 0 < p < 1",
        r"d(x^T x) = 2 x^T dx",
        r"(x + \Delta x)^2 - x^2 = 2 x \Delta x + \Delta x^2",
        "y' = 2x; y = x^2",
        "f_x = 2xy; f(x, y) = x^2 y",
        r"\|A\|_2^2 = \lambda_{\max}(A^T A)",
        r"E[X] = k \theta; X \sim Gamma(k, \theta)",
        r"\operatorname{Var}(X) = \sigma^2; X \sim N(0, \sigma)",
    ],
)
def test_true_only_in_another_reading(line):
    assert status(line) == "unknown"


@pytest.mark.parametrize(
    "line",
    [
        rf"|cA| = c |A|; c > 0; {SQUARE}",
        r"\operatorname{tr}(A^{-1}) = \operatorname{tr}(A)^{-1}; A positive definite",
        r"\frac{d}{dx} \sin(x) \cos(x) = \cos^2(x)",
        r"\frac{d}{dx} u(x) v(x) = u'(x) v(x)",
        r"E[ab] = E[a] E[b]",
        r"\operatorname{Cov}(a, b) = 0",
        r"\sum_{i=1}^n (x_i - \bar{x}) = \bar{x}",
        "x > 0, y > 0; xy > 0",
        r"x^T = x; x \in R; T \in N",
        r"E[X] = \lambda; X \sim Exp(\lambda)",
    ],
)
def test_no_guess_and_no_far_fetched_reading_saves_a_false_claim(line):
    assert status(line) == "refuted"


def test_a_usual_definition_is_listed():
    assert any("as usual" in line for line in verify(r"\sum_{i=1}^n x_i = n \bar{x}").reading)

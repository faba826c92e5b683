"""Formulas against terms built by hand, and loose spellings against fully bracketed ones."""

import pytest

from symreg import InputError, verify
from symreg.read import Scope, claim_reader, parse, read
from symreg.terms import ONE, Op
from symreg.terms import build as b
from symreg.terms.sizes import describe
from symreg.terms.walk import symbols

n, m, i, j, a, c = map(b.symbol, "nmijac")
x, y, A = b.symbol("x", n), b.symbol("y", n), b.symbol("A", n, n)
TWO = b.number(2)
SCOPE = Scope([r"x, y \in \mathbb{R}^n", r"A \in \mathbb{R}^{n \times n}", r"a, c \in \mathbb{R}"])


def term(text, scope=SCOPE):
    return read(scope, parse(text)).terms[0]


SPELLINGS = [
    (
        b.transpose(A),
        r"A^T; A^{T}; A^\top; A^{\mathrm{T}}; A^{\rm T}; A^\intercal; A'; Aᵀ; {A}^\mathsf T",
    ),
    (b.inverse(A), r"A^{-1}; A^-1; A⁻¹; \left(A\right)^{-1}"),
    (b.transpose(b.inverse(A)), r"A^{-T}; A^{-\top}; (A^{-1})^T"),
    (
        b.trace(A),
        r"\operatorname{tr}(A); \mathrm{Tr}\,A; \text{trace}[A]; tr(A); \tr A; {\rm tr}(A)",
    ),
    (b.det(A), r"\det A; \det(A); |A|; \left|A\right|; \begin{vmatrix} A \end{vmatrix}"),
    (b.norm(x), r"\|x\|; ||x||; \lVert x \rVert_2; \left\Vert x \right\Vert; \norm{x}; ‖x‖; |x|"),
    (b.power(b.norm(x, "1"), TWO), r"\|x\|_1^2; \|x\|^2_1; ||x||_{\ell_1}^2"),
    (b.norm(A, "F"), r"\|A\|_F; \|A\|_{\mathrm{F}}; \|A\|"),
    (b.mul(b.transpose(x), y), r"x^Ty; \langle x, y \rangle; x \cdot y; x'y; \left< x, y \right>"),
    (b.entry(A, i, j), r"A_{ij}; A_{i,j}; [A]_{ij}; a_{ij}; Aᵢⱼ"),
    (b.entry(A, ONE, TWO), r"A_{12}; A_{1,2}"),
    (b.entry(b.inverse(A), i, j), r"(A^{-1})_{ij}; A^{-1}_{ij}"),
    (b.power(b.entry(x, i), TWO), r"x_i^2; x^2_i; {x_i}^2; xᵢ²"),
    (b.row(A, i), r"A_{i,:}; A_{i:}; A_{i\cdot}; A_{i,\cdot}"),
    (b.div(ONE, TWO), r"\frac12; \tfrac{1}{2}; 1/2; {1 \over 2}; ½"),
    (
        b.total(i, b.entry(x, i), ONE, n),
        r"\sum_{i=1}^n x_i; \sum_i x_i; \sum x_i; x_1 + \dots + x_n",
    ),
    (b.total(i, b.entry(x, i), ONE, n), r"\sum\limits_{1 \le i \le n} x_i; \sum_{i \in [n]} x_i"),
    (b.derivative(a, b.power(a, TWO)), r"\frac{d}{da} a^2; \frac{\mathrm{d} a^2}{\mathrm{d} a}"),
    (b.derivative(a, b.power(a, TWO)), r"\partial_a a^2; \partial a^2 / \partial a; (a^2)'"),
    (
        b.derivative(a, b.power(a, TWO), ONE),
        r"\left.\frac{d}{da} a^2\right|_{a=1}; \frac{d}{da} a^2 \Big|_1",
    ),
    (
        b.indicator(b.relation(a, ">", c)),
        r"\mathbb{1}[a > c]; \mathbb{I}(a>c); 1_{\{a > c\}}; [a > c]",
    ),
    (b.expectation(a), r"\mathbb{E}[a]; E[a]; \mathrm{E}(a); \E a; \mathbb{E}_a\{a\}; 𝔼[a]"),
    (b.sub(a, c), r"a {\color{red} - c}; \underbrace{a}_{=1} - c \label{x}; a" + "\u00a0−\u200bc."),
]


@pytest.mark.parametrize(
    ("text", "expected"), [(text, made) for made, texts in SPELLINGS for text in texts.split("; ")]
)
def test_spelling(text, expected):
    assert term(text) is expected


@pytest.mark.parametrize(
    "names",
    [
        (r"\mathbf{w}", r"\bm w", r"\boldsymbol{w}", r"{\bf w}", "𝐰"),
        (r"\hat{\boldsymbol{\beta}}", r"\bm{\hat\beta}", r"\widehat{\mathbf\beta}"),
        (r"\hat{z}_0", r"\hat{z_0}", "z\N{COMBINING CIRCUMFLEX ACCENT}₀"),
        ("w^*", r"w^\star", r"w^{\ast}"),
        (r"\theta_{\mathrm{ML}}", r"\theta_{ML}", r"\theta_\text{ML}"),
    ],
)
def test_one_symbol_has_one_name(names):
    assert {term(name).data for name in names} == {names[0]}


@pytest.mark.parametrize(
    ("loose", "bracketed"),
    [
        ("a/2c", r"\frac{a}{2c}"),
        ("1/2 a", r"\frac{1}{2} a"),
        (r"1/n \sum_i x_i", r"\frac{1}{n} (\sum_i x_i)"),
        (r"\log ac", r"\log(ac)"),
        (r"\log a \log c", r"\log(a) \log(c)"),
        (r"\log a \, c", r"\log(a) c"),
        (r"\log (1 - a)^c", r"\log((1 - a)^c)"),
        (r"\sin^2 a", r"(\sin(a))^2"),
        (r"\det(A)^n", r"(\det A)^n"),
        (r"E(a - c)^2", r"E[(a - c)^2]"),
        (r"E[a]^2", r"(E[a])^2"),
        (r"\sum_i x_i + y_i + a", r"(\sum_i (x_i + y_i)) + a"),
        (r"\prod_i x_i \prod_j y_j", r"(\prod_i x_i) (\prod_j y_j)"),
        (r"\arg\min_a a^2 + c", r"\operatorname*{argmin}_a (a^2 + c)"),
        (r"\min_{y^T x = 1} \|x\|^2", r"\min_{x : y^T x = 1} \|x\|^2"),
        (r"\max_a -a^2", r"\max_a (-a^2)"),
        (r"\nabla_x x^T A x + y", r"(\nabla_x (x^T A x)) + y"),
        (r"\sum_{i<j} x_i x_j", r"\sum_{i=1}^n \sum_{j=i+1}^n x_i x_j"),
        (r"1 + a + a^2 + \dots + a^m", r"\sum_{i=0}^m a^i"),
        (r"1 + 3 + \dots + (2m - 1)", r"\sum_{i=1}^m (2i - 1)"),
        (r"A x \odot A y", r"(Ax) \odot (Ay)"),
        (r"||a| - |c||", r"\lvert \lvert a \rvert - \lvert c \rvert \rvert"),
        (r"|2|a| - 1|", r"\lvert 2 \lvert a \rvert - 1 \rvert"),
        (r"\int_0^1 a + c \, da", r"\int_0^1 (a + c) \mathrm{d}a"),
        (r"a(c + 1)", r"a \cdot (c + 1)"),
        (r"\log_2 a", r"\frac{\ln a}{\ln 2}"),
    ],
)
def test_reach(loose, bracketed):
    assert term(loose) is term(bracketed)


@pytest.mark.parametrize(
    ("claim", "shapes"),
    [
        ("(AB)^T = B^T A^T", {"A": "n × m", "B": "m × p"}),
        (r"\nabla_x c^T x = c", {"c": "n × 1", "x": "n × 1"}),
        (
            r"\|Xw - y\|^2 \ge \lambda",
            {"X": "n × m", "w": "m × 1", "y": "n × 1", r"\lambda": "scalar"},
        ),
        ("E[XY] = N", {"X": "scalar", "Y": "scalar", "N": "scalar"}),
        (r"\gamma^T \le 1", {r"\gamma": "scalar", "T": "scalar"}),
        (r"\|x - x'\|^2 = x^T x'", {"x": "n × 1", "x'": "n × 1"}),
        (r"\det(cA) = c^n \det A", {"c": "scalar", "A": "n × n", "n": "scalar"}),
    ],
)
def test_inferred_shapes(claim, shapes):
    reading = claim_reader(claim, []).likeliest()
    assert {x.data: describe(x.shape) for x in symbols(reading.claim.goal)} == shapes
    assert reading.notes


def facts(claim, *assumptions):
    return set(claim_reader(claim, assumptions).likeliest().facts)


def test_a_free_index_in_an_assumption_means_every_index():
    positive = b.for_all(i, b.relation(b.entry(x, i), ">", b.ZERO), b.in_range(i, ONE, n))
    for said in ("x_i > 0", r"x_i > 0 \forall i", "x_i > 0 for all i", r"x_1, \dots, x_n > 0"):
        assert facts("x^T x > 0", said, r"x \in \mathbb{R}^n") == {positive}


def test_a_recurrence_starts_at_its_first_member():
    t = b.symbol("t")
    for step, first in (("w_{t+1} = 2 w_t", b.ZERO), ("w_t = 2 w_{t-1}", ONE)):
        [rule] = [f for f in facts("w_3 = 8", step, "w_0 = 1") if f.op is Op.FORALL]
        assert rule.args[2] is b.in_range(t, first, b.INFINITY)


def test_a_free_index_stays_within_the_sum_over_its_family():
    assert b.relation(i, "<=", m) in facts(r"\sum_{j=1}^m z_j^2 \ge z_i^2")


def test_a_size_that_only_a_declaration_names_is_natural():
    assert b.has(n, "natural") in facts(r"\operatorname{tr} I_m + n > m", r"B \in R^{m \times n}")


def test_a_circular_equation_is_a_fact_and_no_definition():
    assert facts("a = c", "a = c", "c = a") == {b.define(a, c), b.equal(c, a)}


def test_side_conditions_of_a_claim_are_assumptions():
    for claim in (r"a^2 > a, \quad a > 1", r"a > 1 \implies a^2 > a", r"\forall a > 1: a^2 > a"):
        reading = claim_reader(claim, []).likeliest()
        assert reading.terms == (b.relation(b.power(a, TWO), ">", a),)
        assert reading.facts == (b.relation(a, ">", ONE),)


@pytest.mark.parametrize(
    ("text", "assumption", "expected"),
    [
        (r"\mathbf{1}", r"\mathbf{1} \in \mathbb{R}^n", b.ones((n, ONE))),
        ("e_i", r"e_i \in \mathbb{R}^n", b.unit(i, n)),
        ("I_{mn}", "m > 1", b.identity(b.mul(m, n))),
        ("x_i", r"x_0 \in \mathbb{R}^n", b.entry(x, i)),
        ("x_0", r"x_0 \in \mathbb{R}^n", b.symbol("x_0", n)),
        (
            "x_{t+1}",
            r"x_0 \in \mathbb{R}^n",
            b.member("x_{#}", [b.add(b.symbol("t"), ONE)], x.shape),
        ),
        ("E(a)", "E(a) = 0", b.expectation(a)),
        ("E(a)", "E(c) = c^2", b.apply("E", [a])),
        (r"y \odot |x|", "a > 0", b.hadamard(y, b.function("abs", x))),
    ],
)
def test_what_an_assumption_makes_of_a_name(text, assumption, expected):
    scope = SCOPE.copy()
    scope.assume(assumption)
    assert term(text, scope) is expected


def test_a_zero_block_takes_the_size_that_fits():
    stacked = term(r"\begin{bmatrix} A \\ I \end{bmatrix} x - \begin{bmatrix} y \\ 0 \end{bmatrix}")
    assert stacked.args[1] is b.neg(b.block([[y], [b.zeros((n, ONE))]]))


def test_an_open_size_in_a_function_named_without_its_arguments_settles():
    assert term("f", Scope([r"f(z) = \sum_j z"])) is b.apply("f", [b.symbol("z")])


STEP = r"w^{t+1} = w^t - \eta g^t"
BY_LAYER = r"\frac{\partial}{\partial w^{(l)}}"
VERDICTS = [
    ("refuted", BY_LAYER + r"(w^{(2)} w^{(1)} x) = 0 ; l \in \{1, 2\}"),
    ("proved", BY_LAYER + "(w^{(l)} w^{(1)}) = w^{(1)} ; l > 1"),
    ("unknown", BY_LAYER + "(w^{(l)} w^{(L)}) = w^{(L)}"),
    ("proved", BY_LAYER + "(w^{(l)} w^{(l-1)}) = w^{(l-1)}"),
    ("proved", r"\frac{\partial}{\partial x_m} x_n = \delta_{mn}"),
    ("refused", r"\frac{\partial}{\partial x_c} (x_1 x_2) = 0 ; c \in \{1, 2\}"),
    ("proved", r"\frac{\partial}{\partial s_x} (s_x s_y) = s_y ; x > 0"),
    ("refuted", "(1 - p)^T = 1 - p^T ; 0 < p < 1"),
    ("unknown", "(1 - p)^T = 1 - p^T"),
    ("unknown", r"(1 - p)^T \le 1 ; 0 < p < 1"),
    ("proved", "p^T x = x^T p ; 0 < p < 1"),
    ("unknown", "(x + y)^T = x^T + y^T ; 0 < x < 1 ; 0 < y < 1"),
    ("proved", r"\sum_{c \in \{0, 1\}} a_c = a_0 + a_1"),
    ("refuted", r"\sum_{c \in \{0, 1\}} a_c = 2 a_c"),
    ("proved", r"\sum_{c \in \{0, 1\}} f_c(x) = f_0(x) + f_1(x)"),
    ("proved", r"\sum_{c \in \{0, 1\}} \sum_{d \in \{2\}} a_{cd} = a_{0,2} + a_{1,2}"),
    ("proved", r"\sum_{c \in \{0, 1\}} a_c = 1 ; a_c = c"),
    ("unknown", r"\sum_{c \in \{0, 1\}} a_c > 0 ; a_c > 0"),
    ("refused", r"\sum_{c \in \{0, 1\}} z = 2 a_c ; z = a_c"),
    ("proved", "a_c |_{c = 0} = a_0"),
    ("proved", r"(\mu_x + x) |_{x = 1} = \mu_x + 1"),
    ("proved", rf"w^2 = w^0 - \eta (g^0 + g^1) ; {STEP}"),
    ("proved", rf"w^T = w^0 - \eta \sum_{{t=0}}^{{T-1}} g^t ; {STEP}"),
    ("refuted", f"w^0 = 1 ; {STEP}"),
    ("proved", "w^t = a^t w^0 ; w^{t+1} = a w^t"),
    ("proved", "w^1 = -w^0 ; w^{t+1} = w^t - f'(w^t) ; f(w) = w^2"),
    ("proved", "x^{n+1} = a x^n ; a = x"),
    ("proved", r"\sum_{i=1}^n (x_{ij} - \bar{x}_j) = 0"),
    ("refuted", r"\sum_{i=1}^n (x_{ij} - \bar{x}_j) = 1"),
    ("proved", r"\sum_{j=1}^{n_i} y_{ij} = n_i \bar{y}_i"),
    ("proved", r"\sum_{i=1}^k \sum_{j=1}^n (y_{ij} - \bar{y}) = 0"),
    ("proved", r"\sum_{i=1}^n (x_i - \bar{x}_n) = 0"),
    ("unknown", r"\sum_{j=1}^n y_{ij} = n \bar{y}_{i\cdot}"),
    ("unknown", r"\det A = \lambda_1 \lambda_2"),
    ("refuted", r"\lambda_1 A^T + \lambda_2 A^T = \lambda_1 \lambda_2 A^T"),
    ("unknown", r"\frac{d}{dx} e^0.5x = 0.5 e^0.5x"),
    ("refused", r"\frac{d}{dz_1} e^z_1 = e^z_1"),
    ("proved", "e^T_i x = x_i"),
    ("unknown", "|A| = a_{11} a_{22} - a_{12} a_{21}"),
    ("refuted", "|A| = a_{11} a_{22} + a_{12} a_{21}"),
    ("proved", "A e_j = a_j"),
    ("proved", r"\nabla f = (2x, 2y) ; f = x^2 + y^2"),
    ("refuted", r"\nabla f = (2x, y) ; f = x^2 + y^2"),
    ("proved", r"\nabla^2 (x y) = \begin{bmatrix} 0 & 1 \\ 1 & 0 \end{bmatrix}"),
]


@pytest.mark.parametrize(("expected", "line"), VERDICTS)
def test_a_reading_gives_the_verdict_that_is_meant(expected, line):
    claim, *assumptions = line.split(" ; ")
    try:
        status = verify(claim, assumptions).status
    except InputError:
        status = "refused"
    assert status == expected

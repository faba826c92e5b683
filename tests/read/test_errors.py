"""What cannot be read is refused, with a caret at the place."""

from itertools import islice

import pytest

from benchmarks import fuzz_formulas
from symreg.read import FormulaError, claim_reader, split


def refusal(claim, *assumptions):
    with pytest.raises(FormulaError) as raised:
        claim_reader(claim, assumptions).likeliest()
    return raised.value


@pytest.mark.parametrize(
    ("claim", "place", "cause"),
    [
        (r"a + \foo = b", r"\foo", "unknown command"),
        ("a + * b = c", "*", "expected an expression"),
        ("(a + b = c", "", "the formula ends"),
        ("a^{2 = b", "{", "never closed"),
        ("a + b", "", "needs a relation"),
        (r"a \approx b", r"\approx", "cannot be checked"),
        (r"\overline{ab} = 1", r"\overline", "cannot read"),
        ("a = 1e-3", "1e-3", "cannot read"),
        (r"a = b + \text{const}", r"\text", "absorbs"),
        (r"1 + 4 + \dots + n = 2", r"\dots", "dots"),
        (r"x_1 + x_3 + \dots + x_n = 2", r"\dots", "dots"),
        (r"x_n + x_{n-2} + \dots + x_1 = 2", r"\dots", "dots"),
        (r"x_2 + x_1 + \dots + x_n = 2", r"\dots", "dots"),
        (r"W_L \cdots W_1 = W_1 \cdots W_L", "W_L", "matrices"),
        (r"\frac{\partial}{\partial w_0} w^T x = 0", "w_0", "entry"),
        (r"x_m + \dots + x_n = 2", r"\dots", "dots"),
        (r"x_1 - \dots + x_n = 2", r"- \dots", "dots"),
        (r"x_1 - x_2 + x_3 - \dots + x_n = 2", r"- \dots", "dots"),
        (r"1 + x + x^2 - \dots = 2", r"- \dots", "dots"),
        (r"a - x_1 + \dots - x_n = 2", r"\dots", "dots"),
        (r"1 + x + x^2/2 + \dots = e^x", r"\dots", "dots"),
        (r"1 = \frac{d^n}{dx^n} e^x", "d^n", "order"),
        ("x^T y = y x^T", "x^T y", "declare"),
        (r"\bm{A} \bm{x} = \bm{x} \bm{A}", r"\bm{A}", "declare"),
        (r"1 = E[X \mid Y] - E[X]", "E", "conditional"),
        (r"1 = \sum_{x > y} x", "x >", "which values"),
    ],
)
def test_the_place_and_the_cause(claim, place, cause):
    error = refusal(claim)
    assert cause in error.cause
    assert error.offset == (claim.index(place) if place else len(claim))


def test_the_caret_stands_under_the_place_in_a_long_formula():
    _, line, caret = str(refusal("a + " * 100 + r"\foo = b")).splitlines()
    assert line[caret.index("^") :].startswith(r"\foo")


def test_a_mistyped_word_gets_a_suggestion():
    assert 'did you mean "symmetric"' in refusal("A = A^T", "A symetric").cause


def test_a_word_after_a_relation_is_not_taken_for_a_product():
    assert "small" in refusal("a > 0", "a > 1 small").cause


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("(" * 5000 + "x" + ")" * 5000, "nested"),
        ("{" * 5000 + "x" + "}" * 5000, "nested"),
        (r"\frac{1}{" * 2000 + "x" + "}" * 2000, "nested"),
        (r"\hat" * 5000 + " x", "nested"),
        (r"\log " * 400 + "x", "nested"),
        ("f" + "'" * 5000, "nested"),
        ("x + " * 20000 + "x", "longer"),
        ("|x|" * 1000, "factors"),
        ("9" * 2000, "digits"),
        ("9^{9^{9^9}}", "exponent"),
        ("(9^{9999})^{9999}", "exponent"),
        ("(10^9)!", "factorial"),
        ("I_{99999}", "size"),
    ],
    ids=lambda value: value[:12],
)
def test_past_a_limit(claim, cause):
    assert cause in refusal(claim + " = 1").cause
    assert split(claim)


def test_mangled_formulas_are_read_or_refused():
    cases = islice(fuzz_formulas.cases(seed=0), 300)
    assert {fuzz_formulas.attempt(*case, judged=False) for case in cases} == {"read", "refused"}


def test_two_values_are_not_taken_for_an_interval():
    assert "interval" in refusal("E[X^2] = 1/3", r"X \sim U\{-1, 1\}").cause


def test_a_plain_zero_takes_the_shape_of_its_mean():
    cause = refusal("x = x", r"0 \sim N(\mu, 1)", r"\mu \in R^n").cause
    assert "n × n and scalar" in cause

import pytest

from symreg.errors import InputError
from symreg.prove.propose import solve, worked_out
from symreg.read import claim_reader
from symreg.show import text


def read(latex, *assume):
    return claim_reader(latex, list(assume)).likeliest().claim


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (r"\nabla_x (x^T A x)", "Ax + Aᵀx"),
        (r"\frac{d}{dx} \log(1 + x^2)", "2x/(1 + x²)"),
        (r"\int_0^1 t^2 dt", "⅓"),
        (r"\lim_{t \to \infty} \log t", "∞"),
    ],
)
def test_work_is_written_as_a_textbook_would(expression, expected):
    claim = read(expression + " = 0")
    assert text(worked_out(claim.goal.args[0], claim.facts)) == expected


def test_a_matrix_equation_is_solved_with_an_inverse():
    claim = read("A x = b", r"A \in \mathbb{R}^{n \times n}", r"x, b \in \mathbb{R}^n")
    unknown = claim.goal.args[0].args[1]
    assert text(solve(claim.goal, unknown, claim.facts)) == "A⁻¹b"


def test_what_cannot_be_solved_says_so():
    claim = read(r"x + e^x = 2")
    with pytest.raises(InputError, match="cannot solve for x"):
        solve(claim.goal, claim.goal.args[0].args[0], claim.facts)

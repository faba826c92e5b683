import pytest

import symreg
from symreg.terms import build as b
from symreg.verdict.edits import edits
from symreg.verdict.suggest import holds, in_words, saving_assumptions

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"
EIGEN = [
    r"Q \in \mathbb{R}^{n \times n} orthogonal",
    r"\Lambda \in \mathbb{R}^{n \times n} diagonal",
]
ROTATED = r"(Q \Lambda Q + \alpha I)^{-1} = Q (\Lambda + \alpha I)^{-1} Q^T"


@pytest.mark.parametrize(
    "claim, assume, suggestion",
    [
        (r"\nabla_x x^T A x = 2Ax", [SQUARE], "holds if A is symmetric"),
        (ROTATED, EIGEN, "did you mean QΛQᵀ?"),
        ("(AB)^T = A^T B^T", [SQUARE], "did you mean BᵀAᵀ?"),
        (r"\sqrt{x^2} = x", [], "holds if x ≥ 0"),
        ("(a + b)^2 = a^2 + ab + b^2", [], "did you mean 2ab?"),
        ("E[XY] = E[X] E[Y]", ["X, Y random"], "holds if X and Y are independent"),
        (r"\sum_{k=1}^n k^2 = \frac{5n^2 - 7n + 4}{2}", [r"n \in \mathbb{N}"], None),
    ],
)
def test_suggestions(claim, assume, suggestion):
    verdict = symreg.verify(claim, assume=assume)
    assert (verdict.status, verdict.suggestion) == ("refuted", suggestion)


def test_a_symbol_with_a_declared_property_is_given_no_other():
    claim = symreg.verify(ROTATED, assume=EIGEN).claim
    assert not list(saving_assumptions(claim, properties_only=True))
    assert in_words(next(saving_assumptions(claim))) == "Q is symmetric"


def test_the_screen_has_three_answers():
    claims = [("x + x = 2x", []), ("x + x = x", []), ("x = x^2", ["x > 1", "x < 0"])]
    assert [holds(symreg.verify(*claim).claim) for claim in claims] == [True, False, None]


def test_edits_keep_the_shape_and_are_distinct():
    x, a = b.symbol("x", b.symbol("n")), b.symbol("A", b.symbol("m"), b.symbol("n"))
    term = b.mul(b.transpose(a), b.sub(b.mul(a, x), b.symbol("y", a.rows)))
    found = list(edits(term))
    assert b.neg(term) in found
    assert len(set(found)) == len(found)
    assert {edit.shape for edit in found} == {term.shape}


def test_one_slip_can_recur():
    x, c = b.symbol("x"), b.symbol("c")
    wrong, right = (b.mul(part, b.function("exp", part)) for part in (b.add(x, c), b.sub(x, c)))
    assert right in edits(wrong)

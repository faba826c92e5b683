import pytest

import symreg
from symreg.show import text
from symreg.terms import build as b
from symreg.verdict.edits import single_edits
from symreg.verdict.slips import RARE_SLIPS, SLIPS
from symreg.verdict.suggest import holds, in_words, likely_edits, saving_assumptions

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
        ("b (A_{ij} + c) = -b A_{ij} + bc", [SQUARE], "did you mean bAᵢⱼ + bc?"),
        (r"\sqrt{x^2} = x", [], "holds if x ≥ 0"),
        ("(a + b)^2 = a^2 + ab + b^2", [], "did you mean 2ab?"),
        (r"2p - 1 = \frac{1}{2} (p - \frac{1}{2})", [], "did you mean 2(p − ½)?"),
        (r"\sqrt{x} x^{-1} = x^{-2}", ["x > 0"], "did you mean x^(−1/2)?"),
        ("x = 1", [], None),
        ("E[XY] = E[X] E[Y]", ["X, Y random"], "holds if X and Y are independent"),
        (r"A^2 = \operatorname{tr}(A) A - \det(A) I", [SQUARE], "holds if n = 2"),
        ("|a + b| = |a| + |b| + c^2", [], "only the inequality |a + b| ≤ |a| + |b| + c² holds"),
        (r"\sum_{k=1}^n k^2 = 7n^2 - 17n + 19", [r"n \in \mathbb{N}"], None),
    ],
)
def test_suggestions(claim, assume, suggestion):
    verdict = symreg.verify(claim, assume=assume)
    assert (verdict.status, verdict.suggestion) == ("refuted", suggestion)


@pytest.mark.parametrize(
    "kind, claim, assume, new",
    [
        ("order", r"(A \otimes B)^T = B^T \otimes A^T", [SQUARE], "Aᵀ ⊗ Bᵀ"),
        ("operation", "Var(2X) + 1 = 1 + 4 E[X]", ["X random"], "4 Var(X)"),
        ("operation", "p - p^2 = p - (1 - p)", [], "p(1 - p)"),
        ("swap", r"\frac{1}{1/a + n/b} = \frac{ab}{a + nb}", [], "ab/(b + na)"),
        ("function", r"\log p - \log q = \frac{p}{q}", [], "log(p/q)"),
        ("bracket", "2a - 2b + c = c + 2a - b", [], "c + 2(a - b)"),
        ("bracket", "(1 + c)(1 - c) = (1 - c)^2", [], "1 - c²"),
        ("nesting", "Var(X) = E[X^2] - E[X^2]", ["X random"], "𝔼[X²] - 𝔼[X]²"),
        ("name", r"\frac{d}{dw} z^2 = 2 z y", ["z = w x + y"], "2zx"),
        ("name", "(1 + w)^2 = 1 + 2y + y^2", ["z = w", "y > z"], "1 + 2z + z²"),
        ("name", "b^{t-1} b = b^2", [], "bᵗ"),
        ("prime", r"\frac{d}{dv} f(v)^2 = 2 f(v) f(v)", [], "2f(v)f′(v)"),
        ("prime", r"\frac{d}{dv} f(v)^2 = 2 f'(v) f'(v)", [], "2f′(v)f(v)"),
        ("other number", r"\frac{d}{dx} 3x^3 = 6x^2", [], "9x²"),
        ("lost factor", "Var(X) = np", [r"X \sim \operatorname{Bin}(n, p)"], "(1 - p)np"),
        ("lost factor", r"\|A^T x\|^2 = x^T A^T x", [SQUARE, r"x \in \mathbb{R}^n"], "xᵀAAᵀx"),
        ("lost term", "E[X^2] = v", [r"X \sim \mathcal{N}(m, v)"], "v + m²"),
        ("lost operator", "Var(X) = X^2 - E[X]^2", ["X random"], "𝔼[X²]"),
        ("lost operator", r"\log \prod_{i=1}^n p_i = \log p_i", ["p_i > 0"], "∑ᵢ₌₁ⁿ log(pᵢ)"),
        ("twice", "(a - b)(c - d) = ac + ad + bc + bd", [], "ac - ad - bc + bd"),
    ],
)
def test_each_kind_of_slip_is_mended(kind, claim, assume, new):
    edits = likely_edits(symreg.verify(claim, assume=assume).claim, kinds=[kind])
    assert new in [text(edit.new).replace("−", "-") for edit in edits]


def test_no_edit_makes_a_part_cancel_itself():
    claim = symreg.verify(r"1 + a^2 = b + a^2").claim
    assert "b/b + a²" in [text(edit.new) for edit in single_edits(claim.goal) if edit.is_idle]
    assert not any(edit.is_idle for edit in likely_edits(claim))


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
    found = [edit.whole for edit in single_edits(term, kinds=SLIPS | RARE_SLIPS)]
    assert b.neg(term) in found
    assert len(set(found)) == len(found)
    assert {edit.shape for edit in found} == {term.shape}


def test_one_slip_can_recur():
    x, c = b.symbol("x"), b.symbol("c")
    wrong, right = (b.mul(part, b.function("exp", part)) for part in (b.add(x, c), b.sub(x, c)))
    assert right in [edit.whole for edit in single_edits(wrong)]

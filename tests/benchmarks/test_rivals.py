import pytest

import symreg
from benchmarks import claims
from benchmarks.rivals import by_simplify, on_explicit_entries

SQUARE = [r"A, B \in \mathbb{R}^{n \times n}"]


@pytest.mark.parametrize(
    "claim, explicit, symbolic",
    [
        ("(AB)^T = B^T A^T", True, True),
        ("(AB)^T = A^T B^T", False, False),
        # True at size 2 and no other, which is why explicit entries are no proof.
        (r"\det(I + A) = 1 + \det(A) + \operatorname{tr}(A)", True, False),
    ],
)
def test_what_sympy_accepts(claim, explicit, symbolic):
    claim = symreg.verify(claim, assume=SQUARE).claim
    assert (on_explicit_entries(claim), by_simplify(claim)) == (explicit, symbolic)


def test_the_comparison_counts_verdicts_and_suggestions(tmp_path, capsys):
    lines = claims.CLAIMS.read_text(encoding="utf-8").splitlines()[:3]
    (tmp_path / "few.jsonl").write_text("\n".join(lines), encoding="utf-8")
    claims.main([str(tmp_path / "few.jsonl")])
    output = capsys.readouterr().out
    assert "1 false claims: 1 refuted, 1 with a suggestion" in output
    assert "true confirmed 2/2, false accepted 0/1" in output

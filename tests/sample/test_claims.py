"""The sampler alone on claims that are hard to draw or to evaluate."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from symreg.read import claim_reader
from symreg.sample import Screen, sample

LINES = Path(__file__).with_name("claims.txt").read_text(encoding="utf-8").splitlines()
SQUARE = r"A \in \mathbb{R}^{n \times n}"


def labelled(label):
    return [line.removeprefix(f"{label} ") for line in LINES if line.startswith(f"{label} ")]


def read(line):
    claim, *assumptions = line.split(" ; ")
    return claim_reader(claim, assumptions).likeliest().claim


@pytest.mark.parametrize("line", labelled("true"))
def test_a_true_claim_holds(line):
    found = sample(read(line), thorough=False)
    assert found.counterexample is None
    assert found.held


@pytest.mark.parametrize("line", labelled("false"))
def test_a_false_claim_is_refuted(line):
    assert sample(read(line)).counterexample


@pytest.mark.parametrize("line", labelled("neither"))
def test_a_claim_without_a_point_is_neither(line):
    found = sample(read(line), thorough=False)
    assert (found.held, found.counterexample) == (0, None)
    assert found.reason


@pytest.mark.parametrize("line", labelled("safe"))
def test_hunting_does_not_refute_a_true_claim(line):
    assert sample(read(line)).counterexample is None


@pytest.mark.parametrize(
    "line, reason",
    [("x = 1 ; x > 1 ; x < 0", "contradict"), (r"\log(-x^2) = 0", "nowhere defined")],
)
def test_the_reason_says_what_was_missing(line, reason):
    assert reason in sample(read(line), thorough=False).reason


def test_a_point_is_counted_once():
    assert sample(read(r"y^2 = y ; y \in \{0, 1\}")).held == 2


@pytest.mark.parametrize("line", [r"|x| \ge x", r"|x| = x", r"\log(-x^2) = 0"])
def test_a_screen_does_not_change_what_sampling_finds(line):
    claim = read(line)
    alone = sample(claim, thorough=False)
    Screen(claim)
    assert sample(claim, thorough=False) == alone


def test_a_passed_deadline_stops_the_search():
    found = sample(read(r"\int_0^1 \sin(x) \, dx = 1 - \cos(1)"), deadline=0)
    assert (found.held, found.reason) == (0, "sampling ran out of time before it found a point")


def test_a_counterexample_is_shrunk_and_has_three_forms():
    found = sample(read(rf"\det(2A) = 2 \det(A) ; {SQUARE}")).counterexample
    assert str(found) == "n = 2, A = [[1, 0], [0, 1]]: left 4, right 2"
    assert found.json()["values"] == {"n": 2, "A": [[1, 0], [0, 1]]}
    assert found.latex_parts()[1] == r"A = \begin{bmatrix}1 & 0 \\ 0 & 1\end{bmatrix}"


def test_decimals_are_shown_far_enough_to_differ():
    found = sample(read(r"\pi = 3.14159265359")).counterexample
    assert (found.left, found.right) == ("3.14159265358979", "3.14159265359")


def test_a_counterexample_on_a_kink_says_so():
    on = sample(read(r"\frac{d}{dx} (x |x| + x) = 2 |x| + \operatorname{sign}(x)^2"))
    off = sample(read(r"\frac{d}{dx} (x |x|) = 2x"))
    assert (on.counterexample.on_kink, off.counterexample.on_kink) == (True, False)


def test_a_seed_gives_the_same_result_in_every_thread():
    claim = read(r"\log(1 + e^x) = x ; x > 200")
    with ThreadPoolExecutor(4) as pool:
        found = set(pool.map(lambda _: sample(claim, seed=5), range(8)))
    assert found == {sample(claim, seed=5)}
    assert found.pop().counterexample


def test_a_counterexample_goes_from_sizes_to_scalars_and_leaves_out_mere_bounds():
    line = rf"c x^T A x = 1 ; x \in \mathbb{{R}}^n ; {SQUARE} ; \|x\| \le R"
    assert list(sample(read(line)).counterexample.json()["values"]) == ["n", "A", "x", "c"]


def test_a_long_family_is_shown_with_its_last_member_and_said_to_be_cut():
    found = str(sample(read(r"\sum_{k=1}^{12} a_k = \sum_{k=1}^{11} a_k")).counterexample)
    assert found.endswith("a₁₂ = 1: left 1, right 0, not all members are shown")


def test_a_rival_belongs_to_the_part_that_is_shown():
    line = r"\arg\min_x (x^2 - 1)^2 = 1 \land \arg\min_{w \in \mathbb{R}^2} \|w\|^4 = \mathbf{1}"
    assert sample(read(line)).counterexample.json()["values"] == {"x": -1}


@pytest.mark.parametrize(
    "wrong, rights, facts",
    [
        (r"\sum_{i=1}^n (a_i + 1) = \sum_{i=1}^n a_i", [r"\sum_{i=1}^n a_i + n"], ""),
        (r"\frac{d}{dx} |x|^3 = 3 x^2", [r"3 x |x|", r"\frac{d}{dx} (x^2 |x|)"], ""),
        (r"\mathbb{E}[(X + 1)^2] = \mathbb{E}[X^2]", [r"\mathbb{E}[X^2 + 2X] + 1"], " ; X random"),
    ],
)
def test_a_screen_tells_goals_apart_that_share_their_parts(wrong, rights, facts):
    claim, left = read(wrong + facts), wrong.partition(" = ")[0]
    screen = Screen(claim, thorough=True)
    for right in rights:
        assert screen.passes(read(f"{left} = {right}{facts}").goal)
        assert not screen.passes(claim.goal)

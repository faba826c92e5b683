"""The sampler alone on claims that are hard to draw or to evaluate."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from symreg.read import claim_reader
from symreg.sample import sample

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


@pytest.mark.parametrize(
    "line",
    [
        r"\lim_{k \to \infty} (\frac{1}{k} + (1 - \epsilon)^k) = 0 ; 0 < \epsilon < 1",
        r"\log(1 + e^x) > x",
        r"\frac{d}{dx} |x| = \operatorname{sign}(x)",
        r"\sum_{k=0}^\infty \gamma^k = \frac{1}{1 - \gamma} ; 0 < \gamma < 1",
        r"\arg\min_x |x^2 - a| = \sqrt{a} ; a = 0",
        r"\lim_{x \to 0^+} x^{0.001} \log x = 0",
        r"\lim_{x \to \infty} \frac{(\log x)^3}{x^{1/100}} = 0",
        r"\sum_{k=0}^\infty \mathbb{1}[k = 500] = 1",
        r"\int_{-\infty}^\infty \mathbb{1}[|x - 30| < 0.0005] \, dx = 0.001",
        r"\frac{d}{dt} \int_0^1 \mathbb{1}[x < t] \, dx = 1 ; 0 \le t \le 1",
        r"\frac{d}{dt} \int_0^9 \mathbb{1}[x^2 \le t] \, dx = \frac{1}{2 \sqrt{t}} ; 0 < t < 9",
        r"\max_{x > 0} (20 x - x \log x) = e^{19}",
        r"\min_x (\frac{x^4}{4} - 6 x^3 + \frac{101}{2} x^2 - 180 x) = -263.25",
        r"\arg\min_x (\frac{x^4}{4} - 6 x^3 + \frac{101}{2} x^2 - 180 x) = 9",
        r"c \le 0 ; x_{t+1} = x_t - c ; x_t \ge 0",
        r"a_{90} \le 1 ; a_i \le b_i ; b_i \le 1",
        r"a_9 \le 1 ; \forall i \in \mathbb{N}: a_i \le b_i ; \forall i \in \mathbb{N}: b_i \le 1",
    ],
)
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

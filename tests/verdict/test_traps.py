"""Claims on which SymPy 1.14 or a neighbour gives a wrong result, or misreads the text."""

import pytest

import symreg

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"
TALL = r"X \in \mathbb{R}^{n \times m}"
VECTORS = r"u, w \in \mathbb{R}^n"
REAL = r"x, a \in \mathbb{R}"
POSITIVE = ["p > 0", "q > 0"]
NATURAL = r"N \in \mathbb{N}"
SEQUENCES = r"c, d \in \mathbb{R}^N"
TRACE = r"\operatorname{tr}"

# The left side, the right answer, the wrong one, and the assumptions.
WRONG_RESULTS = [
    (rf"\nabla_A ({TRACE}(A) + {TRACE}(AB))", "I + B^T", "0", [SQUARE]),
    (r"\nabla_w \exp(u^T w)", r"\exp(u^T w) u", "0", [VECTORS]),
    (r"\nabla_w (w^T A w)", "(A + A^T) w", "0", [SQUARE, VECTORS]),
    (r"\nabla_A \log \det A", "(A^{-1})^T", "0", [SQUARE]),
    (
        rf"\nabla_A (\det(A) {TRACE}(A))",
        rf"\det(A) (I + {TRACE}(A) (A^{{-1}})^T)",
        r"\det(A) I",
        [SQUARE],
    ),
    (rf"\nabla_A {TRACE}(A^N)", "N (A^T)^{N-1}", "N A^{N-1}", [SQUARE, NATURAL]),
    (rf"\nabla_A {TRACE}(A \odot B)", r"I \odot B", "B", [SQUARE]),
    ("(AB)^T", "BA", "AB", [SQUARE + " symmetric"]),
    (r"|\det(A)|", "1", r"\det(A)", [SQUARE + " orthogonal"]),
    ("(A^2)^{1/2}", "-A", "A", [SQUARE, "A = -I"]),
    ("(A - A)^k", "I", "0", [SQUARE, "k = 0"]),
    (r"u^T w A", "(w^T u) A", "A", [SQUARE, VECTORS]),
    (r"\lim_{t \to 0^+} \frac{e^{p/t}}{e^{p/t} + e^{q/t}}", "1", "0", [*POSITIVE, "p > q"]),
    (r"\lim_{t \to 0^+} t \log(e^{p/t} + e^{q/t})", r"\max(p, q)", "q", POSITIVE),
    (
        r"\lim_{x \to 0^-} \begin{cases} 1 & x < 0 \\ -1 & \text{otherwise} \end{cases}",
        "1",
        "-1",
        [],
    ),
    (
        r"\frac{\partial}{\partial c_j} \sum_{i=1}^N c_i^2",
        "2 c_j",
        r"\sum_{i=1}^N 2 c_i",
        [SEQUENCES],
    ),
    (r"\sum_{i=1}^3 i j", "6 k", "14", [r"k \in \mathbb{N}", "j = k"]),
    (
        r"c_i \sum_{i=1}^N d_i + \sum_{i=1}^N c_i",
        r"\sum_{j=1}^N (c_i d_j + c_j)",
        r"\sum_{j=1}^N c_j (d_j + 1)",
        [SEQUENCES],
    ),
    (r"\sum_{i=1}^5 \mathbb{1}[2i = 3]", "0", "1", []),
    (r"\sum_{i=5}^2 1", "0", "-2", []),
    (r"\sum_{i=0}^N (-1)^i i \binom{N}{i}", r"-\mathbb{1}[N = 1]", "0", [NATURAL]),
    (r"\sum_{k=0}^2 \binom{2}{k} (2 - k)!", "5", "2e", []),
    (r"\int_{-1}^1 x \cdot x \, dx", r"\frac{2}{3}", "0", []),
    (r"\int_{-\pi/2}^0 |\cos x| \, dx", "1", "-1", []),
    (r"\int_0^{4\pi} |\sin x| \, dx", "8", "4", []),
    (r"\sin \frac{\pi N (N + 1)}{2}", "0", "1", [NATURAL]),
    (
        "f'(0)",
        "1",
        "0",
        [r"f(x) = \begin{cases} 0 & x = 0 \\ \sin x & \text{otherwise} \end{cases}"],
    ),
    (
        "f(7)",
        "2",
        "3",
        [r"f(x) = \begin{cases} 1 & x < 0 \\ 2 & \sin x > 0 \\ 3 & \text{otherwise} \end{cases}"],
    ),
    (r"\frac{d}{da} \mathbb{E}[G]", "1", "0", [r"G \sim \mathcal{N}(a, 1)"]),
    (
        r"\operatorname{Cov}(H, G)",
        "1",
        "0",
        [r"G \sim \mathcal{N}(0, 1)", r"H \sim \mathcal{N}(G, 1)"],
    ),
    (
        r"\operatorname{Var}(u + w) - \operatorname{Var}(u) - \operatorname{Var}(w)",
        r"\operatorname{Cov}(u, w) + \operatorname{Cov}(w, u)",
        r"2 \operatorname{Cov}(w, u)",
        [VECTORS + " random"],
    ),
    (r"\sum_{k=0}^{N-1} a^k", "N", "0", [NATURAL, "a = 1"]),
    (r"\arg\min_a \sum_{i=1}^N (c_i - a)^2", r"\frac{1}{N} \sum_{i=1}^N c_i", "0", [SEQUENCES]),
    (r"\lim_{t \to 0} \frac{a}{a + t}", r"\operatorname{sign}(a)^2", "1", [REAL]),
    ("u w^T", "(w u^T)^T", "(u^T w) I", [VECTORS]),
    (r"\int_{-\infty}^\infty e^{-(x - 100)^2 / 2} dx", r"\sqrt{2\pi}", "0", []),
    ("(AB)^T", "B^T A^T", "A^T B^T", [SQUARE]),
    ("2^{-99}", r"\frac{1}{2} 2^{-98}", "2^{-98}", []),
]
MISREADINGS = [
    ("AB - BA", "-(BA - AB)", "0", [SQUARE]),
    ("w^* + 1", "1 + w^*", "w", []),
    ("{g}_{k} + 1", "1 + g_k", "g", []),
    (r"\mathbf{w}^T \mathbf{w}", r"\|\mathbf{w}\|^2", r"\|\mathbf{w}\|", []),
    ("a(b + c)", "ab + ac", "ab + c", [r"a, b, c \in \mathbb{R}"]),
    ("A_{ij} - A_{ji}", "(A - A^T)_{ij}", "0", [SQUARE]),
    (r"\sum_{i=1}^2 x^{(i)}", "x^{(1)} + x^{(2)}", "x^{(1)} + (x^{(1)})^2", []),
    (r"\sum_{i=1}^3 x_i", "x_1 + x_2 + x_3", "3 x_1", []),
    ("E[X^2] - E[X]^2", r"\operatorname{Var}(X)", "0", ["X random"]),
    ("X - x", "-(x - X)", "0", [r"X, x \in \mathbb{R}"]),
    ("f'(x)", "2x", "f(x)", ["f(x) = x^2"]),
    (r"\log x", r"\ln x", r"\frac{\ln x}{\ln 10}", ["x > 0"]),
    (r"\gamma x", r"x \gamma", "0.5772156649 x", []),
    (
        r"\mathbb{E}[\sum_{i=1}^N G_i]",
        r"\frac{N(N + 1)}{2}",
        "N",
        [NATURAL, r"G_i \sim \mathcal{N}(i, 1)"],
    ),
    (r"\nabla_w (A w)", "A", "0", [SQUARE, VECTORS]),
    ("u^T w", rf"{TRACE}(u^T w)", "0", [VECTORS]),
]
FALSE = [
    (r"A \succ 0", [SQUARE + " orthogonal"]),
    (r"X X^T \succ 0", [TALL + " full column rank"]),
    ("x = 0", [REAL, r"\max(x, 0) = 0"]),
    ("x = 0", [REAL, "a x = 0"]),
    ("X X = X^2", [TALL]),
    ("A + X = X + A", [SQUARE, TALL]),
    ("X^{-1} X = I", [TALL]),
    (r"|x| = x + O(x^3)", [REAL]),
]
# A side has no value, so the claim is neither right nor wrong.
UNDEFINED = [
    ("(u u^T)^{-1} (u u^T) = I", [r"u \in \mathbb{R}^2"]),
    (r"\int_0^1 \frac{1}{(x - 1/2)^2} dx = -4", []),
    (r"\mathbb{E}[\frac{1}{G}] = 0", [r"G \sim \mathcal{N}(0, 1)"]),
    (r"\frac{1}{r} = 0", ["r = 0"]),
    (r"\sqrt{r} \ge 0", ["r < 0"]),
    (r"0 \cdot \frac{1}{r} = 0", ["r = 0"]),
    (r"\sum_{k=0}^\infty 2^k = -1", []),
    (r"f'(0) = \frac{1}{2}", [r"f(x) = \max(x, 0)"]),
    (r"\lim_{x \to 0} \frac{|x|}{x} = 1", []),
]


@pytest.mark.parametrize("left, right, wrong, assume", WRONG_RESULTS + MISREADINGS)
def test_the_right_answer_holds_and_the_wrong_one_is_refuted(left, right, wrong, assume):
    assert symreg.verify(f"{left} = {right}", assume=assume).status in ("proved", "tested")
    assert symreg.verify(f"{left} = {wrong}", assume=assume).status == "refuted"


@pytest.mark.parametrize("claim, assume", FALSE)
def test_a_false_claim_is_refuted(claim, assume):
    assert symreg.verify(claim, assume=assume).status == "refuted"


@pytest.mark.parametrize("claim, assume", UNDEFINED)
def test_a_side_without_a_value_settles_nothing(claim, assume):
    assert symreg.verify(claim, assume=assume).status == "unknown"


@pytest.mark.parametrize("claim", [r"\frac{x}{x} = 1", r"\exp(\log x) = x"])
def test_a_cancellation_keeps_its_condition(claim):
    assert symreg.verify(claim, assume=[REAL]).proof.conditions


def test_text_is_never_run(tmp_path):
    mark = tmp_path / "mark"
    with pytest.raises(symreg.InputError):
        symreg.verify(f"__import__('pathlib').Path({str(mark)!r}).touch() = 0")
    assert not mark.exists()

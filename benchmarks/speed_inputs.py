"""Inputs of any size for the speed benchmark. All are true, and no step repeats another."""

from itertools import count, cycle, islice

SETTING = (
    r"Let $A, B \in \mathbb{R}^{n \times n}$, $X \in \mathbb{R}^{m \times n}$, "
    r"$w, b \in \mathbb{R}^n$ and $y \in \mathbb{R}^m$, and let $t > 0$."
)
# Each # becomes a number that no other formula has.
DISPLAYS = [
    r"\nabla_w (\|Xw - y\|^2 + # w^T w) = 2 X^T (Xw - y) + 2 \cdot # w",
    r"(AB + # I)^T = B^T A^T + # I",
    r"\frac{d}{dt} \log(# + e^t) = \frac{e^t}{# + e^t}",
    r"\|w - # b\|^2 = (w - # b)^T (w - # b) = w^T w - 2 \cdot # b^T w + #^2 b^T b",
    r"\operatorname{tr}(# AB + w b^T) = # \operatorname{tr}(BA) + b^T w",
    r"\sum_{i=1}^n (w_i + # b_i)^2 = \|w + # b\|^2",
    r"J(w) = \frac{1}{2} \|Xw - y\|^2 + # \|w\|_1",
]
PARAGRAPH = (
    "The weights $w$ are fitted to the targets $y$, and each row of $X$ holds one example. A "
    "penalty on $w^T w$ keeps them small, at the price of a worse fit to the data at hand. How "
    "much worse depends on the curvature of the cost, which is why it pays to write the step "
    "out in full, even though every part of it has been met before in a simpler setting."
)
DISPLAYS_ON_A_PAGE = 5


def product(factors: int) -> list[str]:
    """A claim and its assumption."""
    names = [f"A_{{{k}}}" for k in range(1, factors + 1)]
    flipped = " ".join(f"{name}^T" for name in reversed(names))
    square = ", ".join(names) + r" \in \mathbb{R}^{n \times n}"
    return [f"({' '.join(names)})^T = {flipped}", square]


def long_sum(terms: int) -> list[str]:
    inside, outside = (" + ".join(f"{k}x^{{{k + j}}}" for k in range(1, terms + 1)) for j in (0, 1))
    return [f"x ({inside}) = {outside}"]


def chain(steps: int) -> list[str]:
    return [" = ".join(f"(x + {k})^2 - {2 * k}x - {k * k}" for k in range(1, steps + 2))]


def script(steps: int) -> str:
    """A derivation in which each step uses the one before."""
    return (
        "from symreg.script import Derivation\n"
        "d = Derivation('A long chain')\n"
        "x = d.scalar('x')\n"
        "line = d.step(x**2 == x * x, 'Start.')\n"
        f"for k in range(1, {steps}):\n"
        "    line = d.then(line, (x + k) ** 2 - 2 * k * x - k * k, 'Shift.')\n"
    )


def displays(number: int) -> list[str]:
    return [form.replace("#", str(k)) for form, k in islice(zip(cycle(DISPLAYS), count(2)), number)]


def chapter(pages: int) -> str:
    """LaTeX with about 350 words, 20 inline formulas and 5 displays on a page."""
    parts = [f"{PARAGRAPH}\n\\[ {formula} \\]" for formula in displays(pages * DISPLAYS_ON_A_PAGE)]
    return "\n\n".join([SETTING, *parts])


def book(formulas: int) -> str:
    """Markdown in which every formula is a display."""
    return "\n\n".join([SETTING, *(f"We have\n\n$$ {form} $$" for form in displays(formulas))])

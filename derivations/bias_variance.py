r"""Bias and variance

Train the same model on many samples, and it goes wrong in two ways. Its average fit may miss the
target, and each single fit strays from that average. For the squared error the two simply add. A
sample of two points then shows a model losing because it is the more flexible, and a small
penalty winning the loss back.

Lecture: learning_from_data, part 2
"""

from functools import partial
from typing import Any

import numpy as np

from symreg.script import (
    Cov,
    Derivation,
    E,
    Expr,
    Fact,
    Integral,
    Line,
    Panel,
    Points,
    Trial,
    Var,
    argmin,
    block,
    diff,
    distributed,
    equal,
    frac,
    half,
    independent,
    pi,
    sin,
)
from symreg.solvers.two_points import (
    Fit,
    fit_constant,
    fit_line,
    measure,
    quadrature_samples,
    random_samples,
    target,
)

d = Derivation()
x = d.scalar("x", "a new input, uniform on $[-1, 1]$")
D = d.scalar(r"\mathcal{D}", "the sample, which is random")
f = d.function("f", "the target")
g = d.function("g", "the prediction at an input, after training on a sample")
g_bar = d.function(r"\bar{g}", "the average fit")
E_out = d.scalar(r"E_{\mathrm{out}}", "the error on new data")
bias = d.scalar(r"\mathrm{bias}", "how far the average fit is from the target")
variance = d.scalar(r"\mathrm{var}", "how far a fit is from the average fit")
a, b = d.scalar("a", "the slope of the fit"), d.scalar("b", "its intercept")
lam = d.scalar("lambda", "the strength of the penalty")
x1, x2, y1, y2, s, t = d.scalars("x_1 x_2 y_1 y_2 s t")


def averaged(body: Expr) -> Expr:
    return half * Integral(body, (x, -1, 1))


with d.section("The decomposition"):
    d.assume(D.is_("random"), r"$\mathbb{E}$ averages over the samples that we might have drawn.")
    d.define(g_bar(x), E(g(x, D)), "Average the predictions at one input.")
    stray, miss = g(x, D) - g_bar(x), g_bar(x) - f(x)
    cross = d.step(
        E(stray * miss) == 0, "The second factor is not random, and the first has mean 0."
    )
    pointwise = d.step(
        E((g(x, D) - f(x)) ** 2) == miss**2 + E(stray**2),
        r"Add and subtract $\bar{g}(x)$, and expand the square. The cross term is gone.",
        cross,
    )
    d.define(
        E_out, averaged(pointwise.lhs), r"Now average over $x$, whose density is $\frac{1}{2}$."
    )
    d.define(bias, averaged(miss**2), "The first part is the fault of the model.")
    d.define(variance, averaged(E(stray**2)), "The second is the luck of the sample.")
    split = d.result(
        "decomposition",
        d.step(E_out == bias + variance, "An integral of a sum is the sum of the integrals."),
        "The error is bias plus variance",
        """A richer model usually lowers the bias and raises the variance, and regularization goes
        the other way. The split belongs to the squared error. Independent noise in the labels
        would add its own variance as a third term, which no model can remove.""",
    )

d.section("Two points of a sine wave")
d.say(
    r"""The sample is now two points $(x_1, y_1)$ and $(x_2, y_2)$ on the target, with no noise.
    Their inputs are independent and uniform on $[-1, 1]$, and the fit is a line $ax + b$."""
)
d.define(f(x), sin(pi * x), "One full wave.")
risk = d.work_out(
    averaged((s * x + t - f(x)) ** 2),
    r"The error of any fixed line. Odd terms cancel, and $x \sin(\pi x)$ is integrated by parts.",
)
with d.suppose():
    d.assume([a.is_("random"), b.is_("random")], "The fitted coefficients depend on the sample.")
    mean = d.step(E(a * x + b) == E(a) * x + E(b), "The average fit is a line too.")
    d.define(bias, averaged((mean.rhs - f(x)) ** 2), "The bias is its error.")
    line_bias = d.result(
        "bias",
        d.step(
            bias == risk.rhs.subs({s: E(a), t: E(b)}),
            "Put in its slope and intercept.",
            risk.at({s: E(a), t: E(b)}),
        ),
        "The bias of a fitted line",
        r"It is at least $\frac{1}{2} - 3 / \pi^2 \approx 0.196$, reached at the slope $3 / \pi$.",
    )
    spread = d.step(
        Var(a * x + b) == Var(a) * x**2 + 2 * Cov(a, b) * x + Var(b), "The variance at one input."
    )
    d.define(variance, averaged(spread.rhs), "Average it over $x$.")
    line_variance = d.result(
        "variance",
        d.step(variance == Var(a) / 3 + Var(b), "On average $x$ is 0 and $x^2$ is $1/3$."),
        "The variance of a fitted line",
        "What is left is to find $a$ and $b$ for each way of fitting.",
    )

with d.section("A constant"):
    level = d.step(
        argmin((b - y1) ** 2 + (b - y2) ** 2, b) == (y1 + y2) / 2,
        "With $a = 0$, the best level lies halfway between the labels.",
    )
    d.assume(
        [*(distributed(one, "uniform", -1, 1) for one in (x1, x2)), independent(x1, x2)],
        "Now draw the inputs.",
    )
    d.define(y1, f(x1), "The first label has no noise.")
    d.define(y2, f(x2), "Nor has the second.")
    d.define(b, level.rhs, "So the level is random.")
    centred = d.work_out(E(b), "The wave is as much below zero as above, and so is the level.")
    d.define(bias, averaged((E(b) - f(x)) ** 2), "The bias is the error of that average.")
    missed = d.step(
        equal(bias, averaged(f(x) ** 2), half),
        "The average fit is the horizontal axis, which misses the whole wave.",
        centred,
    )
    d.define(variance, Var(b), "With no slope, only the level varies.")
    halved = d.step(
        equal(variance, (Var(y1) + Var(y2)) / 4, frac(1, 4)),
        r"The labels are independent, and each has the mean square of the wave, $\frac{1}{2}$.",
    )
    constant = d.result(
        "constant",
        d.step(
            equal(bias + variance, half + frac(1, 4), frac(3, 4)), "Add them.", [missed, halved]
        ),
        "The error of a constant",
        "The model is plainly too simple, but two points cannot throw it far.",
    )

with d.section("A line through both points"):
    d.assume(x1 != x2, "The two inputs coincide with probability 0.")
    through = d.assume([a * x1 + b == y1, a * x2 + b == y2], "The error on the sample is zero.")
    rise = d.step(a * (x2 - x1) == y2 - y1, "Subtract one equation from the other.", through)
    slope = d.solve(rise, a, "Rise over run.", tidy=(y2 - y1) / (x2 - x1))
    line = d.result(
        "line",
        d.step(
            block([[a], [b]]) == 1 / (x2 - x1) * block([[y2 - y1], [x2 * y1 - x1 * y2]]),
            "Either equation then gives $b$.",
            [through, slope],
        ),
        "The line through two points",
        r"""The means and variances of $a$ and $b$ are integrals over $x_1$ and $x_2$ with no
        elementary form. By quadrature the bias is 0.207 and the variance 1.676, so the error is
        1.883. The figure usually printed for this example is 1.90, which is a little high.
        Either way the line loses badly to the constant: two close points can tilt it steeply.""",
    )

d.section("A line with a penalty")
J = d.function("J", "the summed squared error plus the penalty")
Delta = d.scalar("Delta", "the determinant of the two equations for $a$ and $b$")
d.assume(lam > 0, "Keep the line, but charge for its coefficients.")
d.settings({lam: 0.1})
d.define(
    J(a, b),
    (a * x1 + b - y1) ** 2 + (a * x2 + b - y2) ** 2 + lam * (a**2 + b**2),
    "The penalty is added to the sum of the squared errors, not to their mean.",
)
by_slope = d.step(
    diff(J(a, b), a) == 2 * ((x1**2 + x2**2 + lam) * a + (x1 + x2) * b - x1 * y1 - x2 * y2),
    "Differentiate by the slope.",
)
by_level = d.step(
    diff(J(a, b), b) == 2 * ((x1 + x2) * a + (2 + lam) * b - y1 - y2), "And by the intercept."
)
flat = d.assume([by_slope.rhs == 0, by_level.rhs == 0], "Choose $a$ and $b$ to make both zero.")
d.step(
    J(a + s, b + t) - J(a, b) == (s * x1 + t) ** 2 + (s * x2 + t) ** 2 + lam * (s**2 + t**2),
    "That is the minimum: any other line costs more, by a sum of squares.",
    flat,
)
top_a = (x2 - x1) * (y2 - y1) + lam * (x1 * y1 + x2 * y2)
top_b = (x2 - x1) * (x2 * y1 - x1 * y2) + lam * (y1 + y2)
d.define(
    Delta,
    (x2 - x1) ** 2 + lam * (x1**2 + x2**2 + 2) + lam**2,
    "The determinant of the two equations is positive, even if the inputs coincide.",
)
d.example(a, top_a / Delta)
d.example(b, top_b / Delta)
solved = d.step(
    block([[a], [b]]) == 1 / Delta * block([[top_a], [top_b]]), "Eliminate each in turn.", flat
)
held_line = d.result(
    "regularized_line",
    solved,
    "The line with a penalty",
    r"""The denominator can no longer be small, so close points no longer make steep lines. At
    $\lambda = 0.1$ the bias rises a little, to 0.231, and the variance falls to 0.330. Their sum,
    0.561, beats both the free line and the constant. With a large $\lambda$ the fit tends to the
    horizontal axis, and the error to $\frac{1}{2}$.""",
)


def coefficients(fitted: Fact, inputs: np.ndarray, strength: float) -> Any:
    """The derived slope and intercept, for each row of inputs."""
    values = dict(zip((x1, x2, y1, y2), (*inputs.T, *target(inputs).T)))
    return fitted.evaluate({**values, lam: strength})


def predicted(fitted: Fact, strength: float) -> np.ndarray:
    """The derived bias and variance, with the moments of $a$ and $b$ by quadrature."""
    samples = quadrature_samples()
    lines = coefficients(fitted, samples.inputs, strength)
    means = samples.weights @ lines
    moments = dict(
        zip((E(a), E(b), Var(a), Var(b)), (*means, *samples.weights @ (lines - means) ** 2))
    )
    return np.array([line_bias.evaluate(moments), line_variance.evaluate(moments)])


@d.check(split, line_bias, line_variance, constant, line, held_line)
def against_refitting(trial: Trial) -> None:
    nodes, draws = quadrature_samples(), random_samples(trial.rng, 20_000)

    def compare_error(name: str, key: str, error: float, fit: Fit) -> None:
        trial.value(f"e_out_{key}", error)
        trial.compare(
            f"{name}: error, by quadrature", error, measure(fit, nodes).error, condition=1e3
        )
        simulated = measure(fit, draws)
        trial.compare(
            f"{name}: error, by simulation",
            error,
            simulated.error,
            standard_error=simulated.standard_error,
        )

    compare_error("constant", "constant", constant.evaluate(), fit_constant)
    for name, key, fitted, strength in [
        ("line", "line", line, 0.0),
        ("penalised line", "regularized", held_line, trial["lambda"]),
    ]:
        fit, parts = partial(fit_line, penalty=strength), predicted(fitted, strength)
        measured = measure(fit, nodes)
        for part, formula, number in zip(
            ("bias", "variance"), parts, (measured.bias, measured.variance)
        ):
            trial.value(f"{part}_{key}", formula)
            trial.compare(f"{name}: {part}, by quadrature", formula, number, condition=1e3, scale=1)
        compare_error(name, key, split.evaluate(dict(zip((bias, variance), parts))), fit)


@d.figure(
    """Sixty samples of two points, each fitted with a free line and with a penalised one, from the
    derived formulas. The dots are the average of many refits. The two averages are close to each
    other; the fans around them are not.""",
    "Two fans of lines over a sine wave. Free lines point everywhere; penalised ones stay close.",
)
def fans(trial: Trial) -> list[Panel]:
    shown, nodes = random_samples(trial.rng, 60), quadrature_samples()
    grid, ends = np.linspace(-1, 1, 101), np.array([-1.0, 1.0])

    def fan(fitted: Fact, strength: float) -> Panel:
        lines = coefficients(fitted, shown.inputs, strength)
        average = nodes.weights @ coefficients(fitted, nodes.inputs, strength)
        refitted = nodes.weights @ fit_line(nodes.inputs, strength)
        marks: list[Line | Points] = [
            *(Line(ends, np.polyval(one, ends), faint=True) for one in lines),
            Line(grid, target(grid), "target", colour=1),
            Line(ends, np.polyval(average, ends), "average fit", colour=2),
            Points(grid[::10], np.polyval(refitted, grid[::10]), colour=2),
        ]
        title = rf"$\lambda = {strength:g}$: error {predicted(fitted, strength).sum():.3f}"
        return Panel("$x$", "$y$", marks, title, y_range=(-3, 3))

    return [fan(line, 0.0), fan(held_line, trial["lambda"])]

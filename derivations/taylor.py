r"""Taylor expansion and the gradient step

Nobody can picture a loss with a million weights, but close to any point it is almost a quadratic,
and quadratics we understand completely. Taylor's theorem says how good "almost" is. Here it tells
us what one step of gradient descent achieves and how long that step should be.

Lecture: deep_learning, part 5
"""

import numpy as np

from symreg.script import (
    Derivation,
    Limit,
    Line,
    O,
    Panel,
    Points,
    Rule,
    Sum,
    Trial,
    argmin,
    between,
    cases,
    diff,
    exp,
    frac,
    grad,
    half,
    hessian,
    let,
    oo,
)
from symreg.solvers.losses import exponentials
from symreg.solvers.problems import bowls
from symreg.solvers.search import line_search
from symreg.solvers.slopes import order

d = Derivation()
n, k, u, h, a, c = d.scalars("n k u h a c")
phi = d.function("phi", "a smooth function of one variable")
f = d.function("f", "a smooth function of $n$ variables")
chi, psi = d.function("chi"), d.function("psi")
x, b, A = d.vector("x", n), d.vector("b", n), d.matrix("A", n, n)
x0 = d.vector("x^{(0)}", n, "the point where we stand")
v = d.vector("v", n, "a direction")
g = d.vector("g", n, "the gradient there")
H = d.matrix("H", n, n, "the Hessian there")
eps = d.scalar("epsilon", "the length of the step, or learning rate")

d.section("One variable")
d.define(chi(h), phi(a + h), "Measure the distance $h$ from a point $a$.")
theorem = d.cite(
    "Taylor's theorem", chi(h), h, 3, reason="We stop at the cube, but any degree will do."
)
first = diff(phi(u), u, at=a)
second = hessian(phi(u), u, at=a)
third = diff(hessian(phi(u), u), u, at=a)
series = d.result(
    "series",
    d.step(
        phi(a + h)
        == phi(a) + first * h + half * second * h**2 + frac(1, 6) * third * h**3 + O(h, 4),
        r"Each derivative of $\chi$ at $0$ is the same derivative of $\phi$ at $a$.",
        theorem,
    ),
    "The Taylor series",
    """The term in $h^k$ is the $k$-th derivative over $k!$. What is left out shrinks like the
    next power of $h$: halve the distance, and the error here falls sixteenfold.""",
)
coefficient = d.family("c_{#}")
with d.suppose(between(k, 0)):
    d.step(
        Limit(exp(-1 / h**2) / h**k, h, 0) == 0,
        """A warning example: $e^{-1/h^2}$ vanishes faster than every power of $h$, so each of its
        Taylor coefficients at $0$ is zero.""",
    )
d.pitfall(
    "A differentiable function equals its Taylor series",
    phi(h) == Sum(coefficient[k] * h**k, (k, 0, oo)),
    """The theorem bounds the error of a fixed degree as $h$ shrinks. It does not promise that the
    error vanishes at a fixed $h$ as the degree grows; functions for which it does are called
    analytic. This one has derivatives of every order, and its series is $0$ everywhere.""",
    on=[let(phi(h), cases((exp(-1 / h**2), h != 0), otherwise=0)), let(coefficient[k], 0)],
)

d.section("Many variables")
d.define(g, grad(f(x), x, at=x0), "The gradient holds the slopes.")
d.define(H, hessian(f(x), x, at=x0), "The Hessian holds the curvatures.")
along = psi(eps)
line = d.define(along, f(x0 + eps * v), "Along a straight line, $f$ has only one variable.")
theorem = d.cite("Taylor's theorem", along, eps, 2, reason="So the theorem applies.")
slope = d.step(diff(along, eps, at=0) == v.T * g, "The chain rule gives the slope along the line.")
bend = d.step(hessian(along, eps, at=0) == v.T * H * v, "A second use of it gives the curvature.")
expansion = d.result(
    "expansion",
    d.step(
        line.rhs == f(x0) + eps * slope.rhs + half * eps**2 * bend.rhs + O(eps, 3),
        "Put both in.",
        [theorem, slope, bend],
    ),
    "The second-order expansion",
    r"""With $x - x^{(0)}$ for $\epsilon v$, this is the familiar $f(x) \approx f(x^{(0)})
    + (x - x^{(0)})^\top g + \frac{1}{2} (x - x^{(0)})^\top H (x - x^{(0)})$.
    The error is of third order in the distance.""",
)

d.section("One step of gradient descent")
predicted = f(x0) - eps * g.T * g + half * eps**2 * g.T * H * g
descent = d.result(
    "gradient_step",
    d.step(
        f(x0 - eps * g) == predicted + O(eps, 3),
        "Go against the gradient: take $v = -g$.",
        expansion.at({v: -g}),
    ),
    "What a gradient step achieves",
    """The three terms are the old value, the gain that the slope promises, and a correction for
    curvature. If the correction is the larger, the step goes uphill.""",
)
d.pitfall(
    "Writing $=$ for the second-order form",
    f(x0 - eps * g) == predicted,
    r"""The two sides differ by $O(\epsilon^3)$. That is small only for a small step, and zero for
    every step only in special cases such as the next one.""",
    on=[let(f(x), (x.T * x) ** 2), eps > 0],
)
with d.suppose(let(f(x), half * x.T * A * x + b.T * x + c)):
    d.step(f(x0 - eps * g) == predicted, "A quadratic has no third derivative, so nothing is lost.")

d.section("The best step")
d.assume(g.T * H * g > 0, "The loss curves upward along the gradient.")
rate = d.work_out(diff(predicted, eps), "The prediction is a parabola in the step. Differentiate.")
vertex = d.solution(rate.rhs == 0, eps)
best = d.result(
    "best_step",
    d.step(
        argmin(predicted, eps) == vertex, "It opens upward, so it is lowest where that is zero."
    ),
    "The best step",
    r"""This is one over the curvature along $g$. If $g$ is an eigenvector of $H$ with eigenvalue
    $\lambda$ the step is $1 / \lambda$, so the most curved direction limits the learning rate. If
    $g^\top H g \le 0$ the parabola has no lowest point, and only dropped terms stop the step.""",
)

# A step, in units of the distance over which the derivatives change. It bounds the ratio of one
# term of the series to the one before, and so the error of a measured order.
SMALL = 0.01


@d.check(series)
def order_in_one_variable(trial: Trial) -> None:
    point = trial.rng.uniform(-1, 1)
    # Every derivative of exp is exp.
    known = dict.fromkeys([phi(a), first, second, third], np.exp(point))
    errors = [np.exp(point + s) - series.evaluate(known, h=s) for s in (SMALL, SMALL / 2)]
    trial.compare("order of the remainder, one variable", 4, order(*errors), truncation=SMALL)


@d.check(expansion, descent)
def order_in_many_variables(trial: Trial) -> None:
    for size in (1, 10, 200):
        loss, start = exponentials(trial.rng, size), trial.rng.standard_normal(size)
        there = {"f": loss, "x_0": start, "g": loss.gradient(start), "H": loss.hessian(start)}
        ways = {"any line": (expansion, trial.rng.uniform(1, 2, size))}
        ways["gradient step"] = descent, -loss.gradient(start)
        for name, (result, way) in ways.items():
            steps = np.array([SMALL, SMALL / 2]) * loss.reach(way)
            actual = loss(start + steps[:, None] * way)
            measured = order(*actual - result.evaluate(there, v=way, epsilon=steps))
            name = f"order of the remainder, {name}, n = {size}"
            trial.compare(name, 3, measured, truncation=SMALL)


@d.check(best)
def against_line_search(trial: Trial) -> None:
    for label, loss in bowls(trial.rng):
        down = -loss.gradient(np.zeros_like(loss.centre))
        found = line_search(loss.gradient, 0, down, reach=1e10)
        formula = best.evaluate(g=-down, H=loss.hessian)
        trial.compare(f"line search, {label}", formula, found, condition=10 * max(found, 1))


@d.figure(
    """A gradient step on a loss that is not quadratic. The parabola is the derived prediction and
    the dots are the loss itself. On the right, their gap has slope 3 on logarithmic axes.""",
    "A parabola follows the loss for short steps and parts from it for long ones.",
)
def prediction(trial: Trial) -> list[Panel]:
    loss, start = exponentials(trial.rng, 3).lowest_at(np.zeros(3)), np.full(3, 0.5)
    down = -loss.gradient(start)
    there = {"f": loss, "x_0": start, "g": -down, "H": loss.hessian(start)}
    chosen = best.evaluate(there)
    steps, tiny = np.linspace(0, 2.4 * chosen, 97), chosen * np.geomspace(1e-3, 1, 10)
    gaps = abs(loss(start + tiny[:, None] * down) - descent.evaluate(there, epsilon=tiny))
    values = [
        Line(steps, descent.evaluate(there, epsilon=steps), "second-order prediction"),
        Points(steps[::6], loss(start + steps[::6, None] * down), "the loss", colour=1),
        Rule(x=chosen, label="best step"),
    ]
    cubic = Line(tiny, gaps[0] * (tiny / tiny[0]) ** 3, r"$\propto \epsilon^3$", dashed=True)
    errors = [cubic, Points(tiny, gaps, "measured", colour=1)]
    return [
        Panel(r"$\epsilon$", "loss after the step", values),
        Panel(r"$\epsilon$", "error of the prediction", errors, log_x=True, log_y=True),
    ]

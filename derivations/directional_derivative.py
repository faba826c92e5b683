r"""The directional derivative

A partial derivative is the slope along one axis, but an optimiser may step in any direction. It
turns out that the $n$ partial derivatives already fix the slope in all of them, and that one
direction is steeper than every other. That is why gradient descent follows the gradient.

Lecture: deep_learning, part 4
"""

import numpy as np

from symreg.script import (
    Derivation,
    Limit,
    Line,
    Panel,
    Points,
    Rule,
    Sum,
    Trial,
    argmin,
    diff,
    grad,
    half,
    norm,
)
from symreg.solvers.losses import logistic, logistics
from symreg.solvers.slopes import first_differences, restricted, slopes_along, steepest_way_down

d = Derivation()
n, i, h = d.scalars("n i h")
f = d.function("f", "a smooth function of $n$ variables")
x = d.vector("x", n, "the point where we stand")
v = d.vector("v", n, "a direction")
g = d.vector("g", n, "the gradient there")
D = d.function("D", r"the slope of $f$ at $x$ along a direction, also written $\nabla_v f(x)$")

d.section("The slope along a line")
quotient = (f(x + h * v) - f(x)) / h
d.define(D(v), Limit(quotient, h, 0), "Take the rise over the run, for ever shorter steps.")
d.define(g, grad(f(x), x), "The gradient lists the slopes along the axes.")
line = d.step(D(v) == diff(f(x + h * v), h, at=0), "The limit is an ordinary derivative, by $h$.")
chained = d.step(
    line.rhs == Sum(g[i] * v[i], (i, 1, n)),
    "Coordinate $i$ moves at speed $v_i$, and the chain rule adds up the effects.",
)
slope = d.result(
    "slope",
    d.step(D(v) == g.T * v, "That sum is a dot product.", chained),
    "The directional derivative",
    r"""The slope is linear in $v$, and zero at right angles to the gradient: that way lies the
    contour. It is not enough that the partial derivatives exist. At the origin
    $\sqrt{|x_1 x_2|}$ is flat along both axes, yet rises along the diagonal.""",
)

d.section("The steepest way down")
d.assume(g != 0, "We are not at a stationary point, where every direction is level.")
u = d.vector("u", n, "the unit vector against the gradient")
d.define(u, -(g / norm(g)), "The candidate points against the gradient.")
length = d.step(norm(u) == 1, "It has unit length.")
fall = d.step(g.T * u == -norm(g), "Its slope is minus the length of the gradient.")
with d.suppose(norm(v) == 1):
    square = d.step(
        g.T * v - g.T * u == half * norm(g) * norm(v - u) ** 2,
        "A fair rival has unit length too. Expand the square, and both squared lengths are $1$.",
        [length, fall],
    )
    with d.suppose(v != u):
        worse = d.step(g.T * v > g.T * u, "So every other direction has a greater slope.", square)
steepest = d.result(
    "steepest",
    d.step(
        argmin(D(v), v, where=norm(v) == 1) == -(g / norm(g)),
        "The candidate wins.",
        [length, worse.for_all(v)],
    ),
    "Steepest descent",
    """The loss falls fastest against the gradient. This is a statement about very short steps,
    measured by ordinary length. In a narrow valley the steepest direction points across the
    valley and not at the minimum, and rescaling one weight changes it.""",
)


@d.check(slope)
def against_difference_quotients(trial: Trial) -> None:
    for label, (loss, size) in logistics(trial.rng).items():
        point, ways = trial.rng.standard_normal(size), trial.rng.standard_normal((5, size))
        formula = [slope.evaluate(g=loss.gradient(point), v=way) for way in ways]
        value, error = first_differences(restricted(loss, point, ways), np.zeros(len(ways)))
        trial.compare(f"difference quotients, {label}", formula, value, truncation=error)


@d.check(steepest)
def against_a_search(trial: Trial) -> None:
    for size in (2, 7, 200):
        loss, point = logistic(trial.rng, 5, size), trial.rng.standard_normal(size)
        found, error = steepest_way_down(loss, point)
        formula = steepest.evaluate(g=loss.gradient(point))
        trial.compare(f"search over directions, n = {size}", formula, found, truncation=error)


@d.figure(
    """The slope of a logistic loss in two weights, as the direction turns through a full circle.
    The curve is the dot product with the gradient, and the dots are difference quotients.""",
    "A cosine wave that is highest along the gradient and lowest opposite to it.",
)
def all_round(trial: Trial) -> Panel:
    loss, point = logistic(trial.rng, 40, 2), np.array([1.0, -1.0])
    gradient = loss.gradient(point)
    degrees = np.linspace(0, 360, 121)
    angles = np.radians(degrees) + np.arctan2(gradient[1], gradient[0])
    ways = np.column_stack([np.cos(angles), np.sin(angles)])
    marks = [
        Line(degrees, slope.evaluate(g=gradient, v=ways), r"$g^\top v$"),
        Points(degrees[::5], slopes_along(loss, point, ways[::5]), "measured"),
        Rule(x=180, label="against the gradient"),
        Rule(y=0),
    ]
    return Panel("angle from the gradient, in degrees", "slope", marks)

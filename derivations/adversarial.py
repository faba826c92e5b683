r"""Adversarial training

A classifier can often be fooled by a change to its input that is too small to see. Adversarial
training defends against this by training on the worst such change instead of a random one. For a
linear model we can find that change exactly, and see why so little of it is enough.

Lecture: deep_learning, part 17
"""

from functools import partial

import numpy as np

from symreg.script import (
    Derivation,
    Landmark,
    Line,
    Panel,
    Points,
    Sum,
    Trial,
    between,
    chain,
    exp,
    grad,
    log,
    maximum,
    minimum,
    norm,
    sign,
)
from symreg.solvers.corners import logistic_fit, lowest_corner, margins

d = Derivation()
n, i, z, a = d.scalars("n i z a")
x = d.vector("x", n, "one input")
y = d.scalar("y", "its label")
w = d.vector("w", n, "the weights")
eps = d.scalar("epsilon", "how far the adversary may move each entry of the input")
delta = d.vector("delta", n, "a change to the input")
worst = d.vector(r"\delta^*", n, "the worst change")
loss = d.function(r"\ell", "the logistic loss of a margin")
allowed = norm(delta, "inf") <= eps
margin, clean = y * w.T * (x + delta), y * w.T * x

d.section("The worst small change")
d.assume(
    y**2 == 1, r"The label is $\pm 1$. The model is right if the margin $y w^\top x$ is positive."
)
d.assume(eps >= 0, r"The adversary may move every entry of $x$ by up to $\epsilon$.")
d.settings({eps: 0.1}, subject_to=[eps <= 2])
with d.suppose(allowed):
    with d.suppose(between(i, 1, n)):
        one = d.step(y * w[i] * delta[i] >= -eps * abs(w[i]), "One entry can do only so much harm.")
    terms = Sum(y * w[i] * delta[i], (i, 1, n))
    total = d.step(
        chain(y * w.T * delta, "=", terms, ">=", -eps * Sum(abs(w[i]), (i, 1, n))),
        "Add up the entries.",
        one.for_all(i),
    )
    bound = d.step(margin >= clean - eps * norm(w, 1), "That sum is the $L^1$ norm.", total)
d.define(worst, -eps * y * sign(w), "Push each entry all the way, in the direction that hurts.")
within = d.step(norm(worst, "inf") <= eps, "That is allowed.")
reached = d.step(
    margin.subs({delta: worst}) == bound.rhs,
    r"It reaches the bound, since $y^2 = 1$ and $w_i \operatorname{sign}(w_i) = |w_i|$.",
)
least = d.result(
    "margin",
    d.step(
        minimum(margin, delta, allowed) == bound.rhs,
        "So nothing is worse.",
        [bound.for_all(delta), within, reached],
    ),
    "The worst margin",
    r"""With $n$ weights of similar size the harm grows like $n$, while random changes of the same
    size mostly cancel and grow like $\sqrt{n}$. In an image with a million pixels, a change too
    small to see can outweigh the whole margin.""",
)

d.section("Training against it")
d.define(loss(z), log(1 + exp(-z)), "Take the logistic loss.")
with d.suppose(z >= a):
    falling = d.step(loss(z) <= loss(a), "It falls as the margin grows, and that is all we need.")
with d.suppose(allowed):
    capped = d.step(
        loss(margin) <= loss(bound.rhs),
        "So no change costs more than the worst margin does.",
        [bound, falling.at({z: margin, a: bound.rhs})],
    )
costliest = d.step(loss(reached.lhs) == loss(bound.rhs), r"And $\delta^*$ costs as much.", reached)
robust = d.result(
    "loss",
    d.step(
        maximum(loss(margin), delta, allowed) == loss(bound.rhs),
        "So this is the largest loss that the adversary can cause.",
        [capped.for_all(delta), within, costliest],
    ),
    "The adversarial loss",
    r"""Adversarial training minimises the sum of this over the examples. For a linear model there
    is nothing to search for: it is ordinary training with an $L^1$ term. A feature must add more
    than $\epsilon$ per unit of weight to the margins to be worth having.""",
)
d.pitfall(
    "The same as an $L^1$ penalty",
    robust.rhs == loss(clean) + eps * norm(w, 1),
    """The term stands inside the loss. An example with margin to spare hardly feels it, whereas a
    penalty is paid in full however well the model does.""",
)
with d.suppose(a >= 0):
    gentle = d.step(loss(z - a) <= loss(z) + a, "The slope of the loss is never below $-1$.")
d.step(
    robust.rhs <= loss(clean) + eps * norm(w, 1),
    "So the penalty is an upper bound.",
    gentle.at({z: clean, a: eps * norm(w, 1)}),
)

d.section("Finding the change from a gradient")
slope = d.work_out(grad(loss(clean), x), "Differentiate by the input, not by the weights.")
with d.suppose(between(i, 1, n)):
    signs = d.step(sign(slope.lhs[i]) == -y * sign(w[i]), "A positive factor changes no sign.")
attack = d.result(
    "attack",
    d.step(
        eps * sign(slope.lhs) == -eps * y * sign(w),
        r"So a full step in the direction of the gradient's signs is $\delta^*$.",
        signs.for_all(i),
    ),
    "The fast gradient sign method",
    """The left side can be computed for any network, with one backward pass. It is the worst
    change only as far as the network is linear near $x$; otherwise worse ones may exist.""",
)


@d.check(least, robust, attack)
def against_the_corners(trial: Trial) -> None:
    radius = trial["epsilon"]
    for size, label, zeros in [(1, 1, 0), (6, -1, 2), (12, 1, 0), (200, -1, 20)]:
        weights, point = trial.rng.standard_normal((2, size))
        weights[:zeros] = 0
        known = {"w": weights, "x": point, "y": label, "epsilon": radius}
        name = f"n = {size}" + (f", {zeros} weights zero" if zeros else "")
        scale = abs(weights) @ (abs(point) + radius)
        # Searching from the origin finds the same corner, and does not round a tiny change away.
        corner = lowest_corner(partial(margins, weights, 0 * point, label), size, radius)
        found = margins(weights, point, label, corner)
        trial.compare(f"worst margin, {name}", least.evaluate(known), found, scale=scale)
        # Where a weight is zero, any change is as bad as any other.
        formula = attack.evaluate(known)[zeros:]
        trial.compare(f"worst change, {name}", formula, corner[zeros:])
        likelihood = partial(logistic_fit, weights, point, label)
        largest = -likelihood(lowest_corner(likelihood, size, radius))
        trial.compare(f"worst loss, {name}", robust.evaluate(known), largest, scale=1 + scale)


@d.figure(
    r"""Left: the allowed changes form a square around $x$, and its worst corner lies across the
    boundary. Right: the worst margin for weights of length 1 and a clean margin of 1. Lines are
    the derived formula, and dots come from searching the corners.""",
    "A square of changes pokes across a decision boundary, and the worst margin falls faster in "
    "higher dimensions.",
)
def corners_and_margins(trial: Trial) -> list[Panel]:
    weights, point, radius = np.array([1.0, 2.0]), np.array([0.5, 0.35]), 0.5
    square = point + radius * np.array([[1, 1], [1, -1], [-1, -1], [-1, 1], [1, 1]])
    moved = point + attack.evaluate(w=weights, y=1, epsilon=radius)
    found = point + lowest_corner(partial(margins, weights, point, 1), 2, radius)
    plane: list[Line | Points | Landmark] = [
        Line([-0.8, 1.4], [0.4, -0.7], r"$w^\top x = 0$", colour=1, dashed=True),
        Line(square[:, 0], square[:, 1], colour=2),
        Line([point[0], moved[0]], [point[1], moved[1]], r"$\delta^*$"),
        Points(found[:1], found[1:]),
        Landmark(point[0], point[1], "$x$"),
    ]
    radii, lines = np.linspace(0, 0.2, 6), list[Line | Points]()
    for colour, size in enumerate([2, 20, 200]):
        even = np.full(size, size**-0.5)
        score = partial(margins, even, even, 1)
        formula = least.evaluate(w=even, x=even, y=1, epsilon=radii)
        lines.append(Line(radii, formula, f"$n = {size}$", colour))
        lines.append(
            Points(radii, [score(lowest_corner(score, size, r)) for r in radii], "", colour)
        )
    return [
        Panel("$x_1$", "$x_2$", plane, equal_axes=True),
        Panel(r"$\epsilon$", "worst margin", lines),
    ]

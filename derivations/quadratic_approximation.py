r"""Weight decay near a minimum

What does weight decay do to the weights that training ends with? For a real network there is no
formula. But near its minimum every smooth loss looks like a bowl, and for a bowl we can find the
penalised minimum exactly. The results on eigenvectors, $L^1$ and early stopping all start here.

Lecture: deep_learning, part 6
"""

import numpy as np

from symreg.script import (
    Contours,
    Derivation,
    Landmark,
    Line,
    O,
    Panel,
    Points,
    Trial,
    argmin,
    chain,
    for_all,
    grad,
    half,
    hessian,
    identity,
)
from symreg.solvers.descent import decayed_minimum
from symreg.solvers.losses import exponentials
from symreg.solvers.problems import bowls, plane, tilted_bowl
from symreg.solvers.slopes import order

d = Derivation()
n, eps = d.scalars("n epsilon")
w = d.vector("w", n, "the weights")
w_star = d.vector("w^*", n, "the best weights with no penalty")
w_tilde = d.vector(r"\tilde{w}", n, "the best weights with weight decay")
H = d.matrix("H", n, n, "the Hessian of the loss at $w^*$")
alpha = d.scalar("alpha", "the strength of weight decay")
J = d.function("J", "the loss")
J_hat = d.function(r"\hat{J}", "its quadratic approximation")
J_tilde = d.function(r"\tilde{J}", "that approximation plus the penalty")
I = identity(n)

with d.section("The loss near its minimum"):
    f, x, x0, v = d.function("f"), d.vector("x", n), d.vector("x^{(0)}", n), d.vector("v", n)
    d.assume(for_all(w, J(w) >= J(w_star)), "The loss is smooth, and lowest at $w^*$.")
    distance = (w - w_star).T * (w - w_star)
    d.example(J(w), distance + distance**2)
    d.define(H, hessian(J(w), w, at=w_star), "Take its curvature there.")
    level = d.cite("first-order condition", J(w), w, w_star, reason="Any slope would lead lower.")
    d.cite("second-order condition", J(w), w, w_star, reason="So would any downward curvature.")
    expansion = d.use(
        "taylor", "expansion", "Expand along a direction $v$.", at={f(x): J(x), x0: w_star}
    )
    near = d.result(
        "near_minimum",
        d.then(
            expansion,
            J(w_star) + half * eps**2 * v.T * H * v + O(eps, 3),
            "The linear term drops out.",
            level,
        ),
        "The loss near its minimum",
        """Up to an error of third order in the distance from $w^*$, the loss is a bowl whose shape
        is $H$. For linear regression with squared error there is no error at all.""",
    )

d.section("The quadratic model")
d.say("From here on we drop the remainder, and keep only one fact about $H$.")
d.assume(
    H.is_("positive semidefinite"),
    "At a minimum the loss curves upward or is flat, so $H$ may be singular.",
)
d.define(
    J_hat(w),
    J(w_star) + half * (w - w_star).T * H * (w - w_star),
    "Model the loss as a bowl around $w^*$.",
)
gradient = d.result(
    "gradient",
    d.work_out(grad(J_hat(w), w), "Differentiate; $H$ is symmetric.", tidy=H * (w - w_star)),
    "The gradient of the model",
    "It is linear in the distance from $w^*$, like the pull of a spring.",
)
with d.suppose(gradient.rhs == 0):
    d.step(
        chain(J_hat(w), "=", J(w_star), "<=", J_hat(v)),
        """Where the gradient vanishes the bowl is at its lowest: at $w^*$, and all along any flat
        direction through it.""",
    )

d.section("Adding weight decay")
d.assume(alpha > 0, "The penalty is switched on.")
d.settings({alpha: 0.1}, subject_to=[alpha <= 1e12])
d.define(J_tilde(w), J_hat(w) + alpha / 2 * w.T * w, "A second bowl, centred on the origin.")
slope = d.work_out(
    grad(J_tilde(w), w), "The two gradients add.", gradient, tidy=alpha * w + gradient.rhs
)
balance = d.assume(
    slope.rhs.subs({w: w_tilde}) == 0,
    r"Let $\tilde{w}$ be where the pull to the origin and the pull to $w^*$ cancel.",
)
collected = d.step(
    (H + alpha * I) * w_tilde == H * w_star, r"Collect the terms in $\tilde{w}$.", balance
)
definite = d.step(
    (H + alpha * I).is_("positive definite"),
    r"Adding $\alpha I$ lifts every eigenvalue of $H$ above zero.",
)
solved = d.solve(collected, w_tilde, "So the matrix has an inverse.", definite)
weights = d.result(
    "weights",
    solved,
    "The weights under weight decay",
    r"""The penalised weights are a linear function of the unpenalised ones. The formula is as good
    as the bowl: a large $\alpha$ can pull $\tilde{w}$ so far from $w^*$ that the dropped
    third-order terms matter.""",
)
excess = d.step(
    J_tilde(w) - J_tilde(w_tilde) == half * (w - w_tilde).T * (H + alpha * I) * (w - w_tilde),
    "A zero gradient is not yet a minimum, so compare with any other $w$ by completing the square.",
    collected,
)
d.step(
    argmin(J_tilde(w), w) == solved.rhs,
    r"That is positive unless $w = \tilde{w}$, so this is the one minimum.",
    [excess, definite],
)


@d.check(near)
def order_of_the_remainder(trial: Trial) -> None:
    small = 0.01
    for size in (1, 50):
        lowest, way = trial.rng.standard_normal(size), trial.rng.uniform(1, 2, size)
        loss = exponentials(trial.rng, size).lowest_at(lowest)
        steps = np.array([small, small / 2]) * loss.reach(way)
        model = near.evaluate(J=loss, w_star=lowest, H=loss.hessian(lowest), v=way, epsilon=steps)
        measured = order(*loss(lowest + steps[:, None] * way) - model)
        trial.compare(f"order of the remainder, n = {size}", 3, measured, truncation=small)


@d.check(gradient, weights)
def against_conjugate_gradients(trial: Trial) -> None:
    decay = trial["alpha"]
    for label, loss in bowls(trial.rng):
        size, known = len(loss.centre), {"H": loss.hessian, "w_star": loss.centre}
        # Central differences of a quadratic are exact, whatever the step.
        point, steps = trial.rng.standard_normal(size), np.eye(size)
        above, below = loss.loss(point + steps), loss.loss(point - steps)
        formula = gradient.evaluate(known, w=point)
        trial.compare(f"gradient, {label}", formula, (above - below) / 2, scale=max(*above, *below))
        trial.compare(
            f"minimum, {label}",
            weights.evaluate(known, alpha=decay),
            decayed_minimum(loss.gradient, size, decay),
            condition=loss.condition(decay),
            scale=np.linalg.norm(loss.centre) / (1 + decay),
        )


@d.figure(
    r"""Contours of the loss (solid) and of the penalty (dashed). They touch at $\tilde{w}$. The
    curve is the derived formula as $\alpha$ grows, and the dots come from an iterative minimiser.
    The weights give way first along the flat direction of the loss, where that costs least.""",
    "Ellipses around the unpenalised minimum meet circles around the origin.",
)
def contours(trial: Trial) -> Panel:
    loss, decay = tilted_bowl(), trial["alpha"]
    known = {"H": loss.hessian, "w_star": loss.centre}
    across, up = np.linspace(-1.6, 4.2, 81), np.linspace(-1.0, 2.8, 61)
    grid, best = plane(across, up), weights.evaluate(known, alpha=decay)
    path = weights.evaluate(known, alpha=np.geomspace(1e-3, 1e3, 120))
    found = np.array([decayed_minimum(loss.gradient, 2, a) for a in np.geomspace(0.02, 8, 8)])
    losses, sizes = loss.loss(best) * np.array([1, 4, 12]), best @ best * np.array([0.15, 0.5, 1])
    marks = [
        Contours(across, up, loss.loss(grid), losses, "loss"),
        Contours(across, up, (grid**2).sum(axis=-1), sizes, "penalty", colour=1, dashed=True),
        Line(path[:, 0], path[:, 1], "formula", colour=2),
        Points(found[:, 0], found[:, 1], "minimiser", colour=2),
        Landmark(loss.centre[0], loss.centre[1], "$w^*$"),
        Landmark(best[0], best[1], r"$\tilde{w}$"),
    ]
    return Panel("$w_1$", "$w_2$", marks, equal_axes=True)

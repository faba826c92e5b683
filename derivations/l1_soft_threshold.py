r"""The $L^1$ penalty and sparse weights

Weight decay makes weights small but never zero, because its pull fades as a weight shrinks. The
$L^1$ penalty pulls with the same force however small the weight is. A weight that the loss does
not defend with at least that force ends at exactly zero, so the penalty selects features.

Lecture: deep_learning, part 9
"""

import numpy as np

from symreg.script import (
    Derivation,
    Line,
    Max,
    Panel,
    Points,
    Sum,
    Trial,
    argmin,
    between,
    diff,
    equal,
    for_all,
    grad,
    half,
    hessian,
    norm,
    sign,
    unit,
)
from symreg.solvers.descent import decayed_minimum, separable
from symreg.solvers.losses import Exponentials, exponentials
from symreg.solvers.slopes import central_differences

d = Derivation()
N, n, i = d.scalars("N n i")
w = d.vector("w", n, "the weights")
w_star = d.vector("w^*", n, "the best weights with no penalty")
H = d.matrix("H", n, n, "the Hessian of the loss at $w^*$")
alpha = d.scalar("alpha", "the strength of the penalty")
J = d.function("J", "the loss")
J_tilde = d.function(r"\tilde{J}", "the quadratic model of the loss, plus the penalty")
phi = d.function("phi", "the part of that which depends on one weight")
u = d.scalar("u", "one weight $w_i$")
u_star = d.scalar("u^*", "its best value $w^*_i$ with no penalty")
h = d.scalar("h", "its curvature $H_{ii}$")

d.assume(alpha > 0, "The penalty is switched on.")
d.settings({alpha: 0.5}, subject_to=[alpha <= 1e12])

with d.section("A pull of constant size"):
    d.assume(abs(w) > 0, "No weight is zero, since $|w_i|$ has a corner there.")
    gradient = d.result(
        "gradient",
        d.work_out(
            grad(alpha * norm(w, 1) + J(w), w),
            "The slope of $|w_i|$ is the sign of $w_i$.",
            tidy=alpha * sign(w) + grad(J(w), w),
        ),
        "The gradient away from zero",
        r"""The penalty adds $\pm \alpha$, whatever the size of the weight. Setting this to zero
        cannot find the weights that end on the corner, and those are the interesting ones. We need
        a simpler loss, and a look at each case.""",
    )

with d.section("Making the Hessian diagonal"):
    X, y, z = (
        d.matrix("X", N, n, "the inputs, an example to a row"),
        d.vector("y", N),
        d.vector("z", N),
    )
    Q, Lambda = d.matrix("Q", n, n, "their principal directions"), d.matrix("Lambda", n, n)
    spectral = d.cite(
        "spectral theorem",
        X.T * X,
        Q,
        Lambda,
        reason=r"Principal component analysis (PCA) finds the eigenvectors of $X^\top X$.",
    )
    d.example(X, z * unit(1, n).T * Q.T)
    d.example(Lambda, z.T * z * unit(1, n) * unit(1, n).T)
    residual = X * Q * w - y
    d.step(
        equal(hessian(half * residual.T * residual, w), Q.T * X.T * X * Q, Lambda),
        "Least squares on the rotated inputs $XQ$ has a diagonal Hessian.",
        spectral,
    )
    d.pitfall(
        "Forgetting that the weights were rotated",
        norm(Q * w, 1) == norm(w, 1),
        """A rotation keeps the $L^2$ norm and changes the $L^1$ norm. After PCA the penalty is on
        the rotated weights, so it selects principal components and not the original features.""",
    )

d.section("One weight at a time")
d.assume(
    H.is_("diagonal", "positive definite"),
    "So let the Hessian be diagonal, with every $H_{ii} > 0$.",
)
d.define(
    J_tilde(w),
    J(w_star) + half * (w - w_star).T * H * (w - w_star) + alpha * norm(w, 1),
    "Replace the loss by the bowl around its minimum.",
)
one = half * h * (u - u_star) ** 2 + alpha * abs(u)
entries = {u: w[i], u_star: w_star[i], h: H[i, i]}
separated = d.step(
    J_tilde(w) == J(w_star) + Sum(one.subs(entries), (i, 1, n)),
    "Each term involves one weight, so each weight can be chosen on its own.",
)
d.assume(h > 0, "Take one term, and drop the index.")
d.define(phi(u), one, "A parabola plus a V.")

with d.suppose(u > 0):
    right = d.work_out(
        diff(phi(u), u),
        r"Right of the corner, the penalty adds $\alpha$ to the slope.",
        tidy=h * (u - u_star) + alpha,
    )
with d.suppose(u < 0):
    left = d.work_out(
        diff(phi(u), u),
        "Left of it, the penalty takes as much away.",
        tidy=h * (u - u_star) - alpha,
    )
lowest = argmin(phi(u), u)
with d.suppose(u_star > alpha / h):
    above = d.step(
        lowest == d.solution(right.rhs == 0, u), "The slope has its zero right of the corner."
    )
with d.suppose(u_star < -alpha / h):
    below = d.step(lowest == d.solution(left.rhs == 0, u), "The slope has its zero on the left.")
with d.suppose(abs(u_star) <= alpha / h):
    inside = d.step(lowest == 0, "It has no zero on either side: both sides fall to the corner.")
soft = sign(u_star) * Max(abs(u_star) - alpha / h, 0)
threshold = d.result(
    "threshold",
    d.step(lowest == soft, "One formula covers the three cases.", [above, below, inside]),
    "The soft threshold",
    r"""A weight within $\alpha / h$ of zero becomes exactly zero, and every other weight moves that
    far towards zero. Weight decay would multiply it by $h / (h + \alpha)$, which is never zero.""",
)

d.section("It is the global minimum")
w_tilde = d.vector(r"\tilde{w}", n, "the best weights with the penalty")
s = d.scalar("s", "the thresholded weight")
d.define(s, soft, "Give that value a name.")
margin = d.step(
    phi(u) >= phi(s) + half * h * (u - s) ** 2,
    "In each of the three cases, moving away from it costs at least a parabola.",
)
thresholded = d.assume(
    for_all(i, w_tilde[i] == soft.subs(entries), between(i, 1, n)),
    r"Let $\tilde{w}$ have every weight thresholded.",
)
d.example(w_tilde, Sum(soft.subs(entries) * unit(i, n), (i, 1, n)))
cost, best_cost = one.subs(entries), one.subs(entries | {u: w_tilde[i]})
distance = half * H[i, i] * (w[i] - w_tilde[i]) ** 2
with d.suppose(between(i, 1, n)):
    each = d.step(
        cost >= best_cost + distance,
        "The bound holds for each term.",
        [thresholded.at({i: i}), margin.at(entries)],
    )
summed = d.step(
    Sum(cost, (i, 1, n)) >= Sum(best_cost + distance, (i, 1, n)), "Add them up.", each.for_all(i)
)
least = d.result(
    "global_minimum",
    d.step(
        J_tilde(w) >= J_tilde(w_tilde) + Sum(distance, (i, 1, n)),
        "Put the terms back together.",
        [summed, separated, separated.at({w: w_tilde})],
    ),
    "Thresholding every weight is best",
    r"""The squares vanish only at $w = \tilde{w}$, so every other $w$ costs more. With a Hessian
    that is not diagonal the weights interact and there is no such formula, but solvers apply this
    one to each coordinate in turn.""",
)


@d.check(gradient)
def against_differences(trial: Trial) -> None:
    strength, step = trial["alpha"], 1e-5
    for size in (1, 40):
        loss = exponentials(trial.rng, size)
        point = trial.rng.uniform(0.1, 1, size) * trial.rng.choice([-1, 1], size)

        def total(at: np.ndarray, loss: Exponentials = loss) -> float:
            return float(loss(at) + strength * abs(at).sum())

        trial.compare(
            f"gradient, n = {size}",
            gradient.evaluate({grad(J(w), w): loss.gradient(point)}, w=point, alpha=strength),
            central_differences(total, point, step),
            scale=total(point) / step,
            truncation=step**2 * loss(point),
        )


@d.check(threshold, least)
def against_bisection(trial: Trial) -> None:
    strength = trial["alpha"]
    for label, size, condition in [
        ("n = 1", 1, 1),
        ("n = 20", 20, 10),
        ("n = 200, ill-conditioned", 200, 1e10),
    ]:
        curvatures = np.geomspace(1, 1 / condition, size)
        # In units of the threshold: both sides of it, and after the first, ties and a zero.
        multiples = np.concatenate([[2.5, 1, -1, 0], trial.rng.uniform(-3, 3, size)])[:size]
        centre = multiples * strength / curvatures
        bound = abs(centre) + strength / curvatures
        found = separable(curvatures, centre, strength)
        formula = threshold.evaluate(u_star=centre, h=curvatures, alpha=strength)
        trial.compare(f"soft threshold, {label}", formula, found, scale=bound)
        known = {"w_star": centre, "H": np.diag(curvatures), "alpha": strength, "J": lambda _: 0}
        reached = curvatures @ (found - centre) ** 2 / 2 + strength * abs(found).sum()
        floor = least.evaluate(known, w=found, w_tilde=formula)
        trial.compare(f"least cost, {label}", floor, reached)


@d.figure(
    r"""Where a weight ends, against where it would be with no penalty, for curvature 1. $L^1$
    shifts it and has a dead zone; $L^2$ scales it. Dots come from numerical minimisers.""",
    "The L1 curve is zero in the middle and rises with slope 1 outside; the L2 curve is a line.",
)
def shrinkage(trial: Trial) -> Panel:
    strength = trial["alpha"]
    centres = strength * np.linspace(-3, 3, 121)
    some = centres[::10]
    decayed = decayed_minimum(lambda at: at - some, len(some), strength)
    marks = [
        Line(centres, centres, "no penalty", colour=2, dashed=True),
        Line(centres, threshold.evaluate(u_star=centres, h=1, alpha=strength), "$L^1$"),
        Points(some, separable(np.ones_like(some), some, strength)),
        Line(
            centres,
            (h / (h + alpha) * u_star).evaluate(u_star=centres, h=1, alpha=strength),
            "$L^2$",
            1,
        ),
        Points(some, decayed, colour=1),
    ]
    return Panel("$w^*_i$", r"$\tilde{w}_i$", marks, equal_axes=True)

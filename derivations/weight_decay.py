r"""Weight decay

The most common penalty is the squared length of the weights, known as $L^2$, ridge or Tikhonov
regularization. Its everyday name, weight decay, comes from what it does to a single step of
gradient descent. Nothing here depends on the model: the loss only needs a gradient.

Lecture: deep_learning, part 2
"""

from functools import partial

import numpy as np

from symreg.script import (
    Derivation,
    Line,
    Panel,
    Points,
    Trial,
    between,
    for_all,
    grad,
    half,
    let,
    norm,
)
from symreg.solvers.descent import gradient_descent, with_decay
from symreg.solvers.losses import Logistic, logistic, logistics
from symreg.solvers.slopes import first_differences

d = Derivation()
n, t = d.scalars("n t")
w = d.vector("w", n, "the weights")
w_next = d.vector("w^+", n, "the weights one step later")
alpha = d.scalar("alpha", "the strength of the penalty")
eps = d.scalar("epsilon", "the learning rate")
J = d.function("J", "the loss")
Omega = d.function("Omega", "the penalty")
J_tilde = d.function(r"\tilde{J}", "the loss plus the penalty")
slope = grad(J(w), w)

d.section("The gradient")
d.assume([alpha > 0, eps > 0], "The penalty is switched on, and steps go downhill.")
d.settings({alpha: 0.1, eps: 0.5}, subject_to=[eps * (1 + alpha) < 2])
d.define(Omega(w), half * norm(w) ** 2, "The half is there to cancel when we differentiate.")
d.define(J_tilde(w), J(w) + alpha * Omega(w), "Training minimises the loss plus the penalty.")
d.step(J_tilde(w) == alpha / 2 * w.T * w + J(w), "A squared length is an inner product.")
pull = d.work_out(grad(Omega(w), w), r"Each weight enters the penalty as $\frac{1}{2} w_i^2$.")
gradient = d.result(
    "gradient",
    d.step(
        grad(J_tilde(w), w) == alpha * pull.rhs + slope,
        "The gradient of a sum is the sum of the gradients.",
        pull,
    ),
    "The penalised gradient",
    """The penalty pulls straight towards the origin, in proportion to the weight. A large weight
    is pulled hard and a small one hardly at all, so weights get small but seldom reach zero.""",
)
d.pitfall(
    "Losing the tilde",
    slope == gradient.rhs,
    r"""The left side must be the gradient of $\tilde{J}$. With $J$ on both sides, the equation
    says that $\alpha w = 0$.""",
    on=[let(J(w), w.T * w)],
)

d.section("One step")
d.define(w_next, w - eps * grad(J_tilde(w), w), "Gradient descent steps against that gradient.")
filled = d.step(w_next == w - eps * gradient.rhs, "Put the gradient in.", gradient)
update = d.result(
    "update",
    d.then(filled, (1 - eps * alpha) * w - eps * slope, "Collect the terms in $w$."),
    "The weight decay update",
    r"""First shrink every weight by the factor $1 - \epsilon \alpha$, then take the usual step,
    with the gradient measured before the shrinking. The two forms agree for plain gradient
    descent. A method that rescales each entry of the gradient, as Adam does, rescales $\alpha w$
    too, and then a penalty and a decay are different algorithms.""",
)

d.section("Where the loss is flat")
path = d.family("w^{(#)}", "the weights after $t$ steps", rows=n, index="t")
repeated = d.assume(
    for_all(t, path[t + 1] == (1 - eps * alpha) * path[t], where=between(t, 0)),
    "Where the data have no opinion the gradient of $J$ is zero, and only the shrinking is left.",
)
with d.suppose(between(t, 0)):
    decay = d.result(
        "decay",
        d.step(path[t] == (1 - eps * alpha) ** t * path[0], "Each step adds one factor.", repeated),
        "Unused weights decay",
        r"""For $\epsilon \alpha < 1$ a weight that the data do not hold up fades geometrically,
        over about $1 / (\epsilon \alpha)$ steps. Beyond that the factor is negative and the weight
        flips sign at each step, and for $\epsilon \alpha > 2$ it grows.""",
    )

STEPS = 40


def by_formula(loss: Logistic, start: np.ndarray, trial: Trial) -> np.ndarray:
    """The path that the derived update takes."""
    points = [start]
    for _ in range(STEPS):
        known = {w: points[-1], slope: loss.gradient(points[-1])}
        points.append(update.evaluate(known, alpha=trial["alpha"], epsilon=trial["epsilon"]))
    return np.array(points)


def by_descent(loss: Logistic, start: np.ndarray, trial: Trial) -> np.ndarray:
    """The path of plain gradient descent on the penalised loss."""
    penalised = with_decay(loss.gradient, trial["alpha"])
    return gradient_descent(penalised, start, trial["epsilon"], STEPS)


@d.check(gradient, update)
def on_a_logistic_loss(trial: Trial) -> None:
    strength = trial["alpha"]
    for label, (loss, size) in logistics(trial.rng).items():
        start = trial.rng.standard_normal(size)
        measured = first_differences(partial(loss.penalised, decay=strength), start)
        formula = gradient.evaluate({slope: loss.gradient(start)}, w=start, alpha=strength)
        trial.compare(f"gradient, {label}", formula, measured.value, truncation=measured.error)
        paths = by_formula(loss, start, trial), by_descent(loss, start, trial)
        trial.compare(f"both update forms, {label}", *paths, condition=STEPS)


@d.check(decay)
def with_no_signal(trial: Trial) -> None:
    start = trial.rng.standard_normal(10)
    known = {path[0]: start, alpha: trial["alpha"], eps: trial["epsilon"]}
    formula = decay.evaluate(known, t=np.arange(STEPS + 1), n=10)
    stepped = by_descent(Logistic(np.zeros((1, 10))), start, trial)
    trial.compare("decay on inputs that are all zero", formula, stepped, condition=STEPS)


@d.figure(
    """Four weights of a logistic model during training. Curves follow the shrink-then-step update,
    and dots are gradient descent on the penalised loss. The fourth input is always zero, so its
    weight only decays.""",
    "Three weights settle at values that the data support, and a fourth fades to zero.",
)
def training(trial: Trial) -> Panel:
    used = logistic(trial.rng, 60, 3, condition=2.0).examples
    loss, start = Logistic(np.pad(used, [(0, 0), (0, 1)])), np.array([1.0, -1.0, -2.0, 2.0])
    steps = np.arange(STEPS + 1)
    curves, dots = by_formula(loss, start, trial), by_descent(loss, start, trial)
    lines = [Line(steps, curves[:, k], f"$w_{k + 1}$", colour=k) for k in range(4)]
    points = [Points(steps[::4], dots[::4, k], colour=k) for k in range(4)]
    return Panel("step", "weight", [*lines, *points])

r"""Norm penalties

The simplest way to hold a model back is to charge it for the size of its parameters. Training then
has two aims, a good fit and a small bill, and one number sets the rate of exchange between them.
Before choosing any particular penalty, we ask what turning that dial must do.

Lecture: deep_learning, part 1
"""

import numpy as np

from symreg.script import (
    Derivation,
    Landmark,
    Line,
    Panel,
    Points,
    Trial,
    argmin,
    chain,
    diff,
    for_all,
    grad,
    minimum,
    norm,
    ones,
)
from symreg.solvers.descent import decayed_minimum, gradient_descent, with_decay
from symreg.solvers.least_squares import augmented
from symreg.solvers.losses import logistics
from symreg.solvers.problems import design

d = Derivation()
N, n = d.scalars("N n")
w = d.vector("w", n, "the weights")
w_star = d.vector("w^*", n, "the best weights with no penalty")
w_tilde = d.vector(r"\tilde{w}", n, "the best weights with the penalty")
alpha = d.scalar("alpha", "the strength of the penalty")
J = d.function("J", "the loss on the training set $X, y$")
Omega = d.function("Omega", "the penalty, a measure of the size of the weights")
J_tilde = d.function(r"\tilde{J}", "the loss plus the penalty")

d.define(
    J_tilde(w, alpha),
    J(w) + alpha * Omega(w),
    r"At $\alpha = 0$ only the fit counts. The larger $\alpha$ is, the more the size does.",
)

with d.section("Turning up the penalty"):
    weak, strong = d.scalar("alpha_1", "a weaker penalty"), d.scalar("alpha_2", "a stronger one")
    w1, w2 = d.vector("w^{(1)}", n), d.vector("w^{(2)}", n)
    d.assume(chain(0, "<=", weak, "<", strong), "Train twice, with two strengths.")
    first = d.assume(
        for_all(w, J_tilde(w1, weak) <= J_tilde(w, weak)), "The first run ends at a minimum."
    )
    second = d.assume(for_all(w, J_tilde(w2, strong) <= J_tilde(w, strong)), "So does the second.")
    one = d.step(
        J(w1) + weak * Omega(w1) <= J(w2) + weak * Omega(w2),
        "By its own objective, the first does at least as well as the second.",
        first.at({w: w2}),
    )
    two = d.step(
        J(w2) + strong * Omega(w2) <= J(w1) + strong * Omega(w1),
        "And the other way round.",
        second.at({w: w1}),
    )
    added = d.step(
        (strong - weak) * (Omega(w2) - Omega(w1)) <= 0,
        "Add the two, and the losses cancel.",
        [one, two],
    )
    smaller = d.result(
        "penalty_falls",
        d.step(Omega(w2) <= Omega(w1), "The first factor is positive.", added),
        "A stronger penalty cannot give larger weights",
        r"""This is about $\Omega$ as a whole: a single weight may well grow. The argument used no
        derivative and no convexity, so it covers $L^1$ and deep networks too, provided that each
        run finds a global minimum.""",
    )
    paid = d.step(
        chain(J(w2) - J(w1), ">=", weak * (Omega(w1) - Omega(w2)), ">=", 0),
        "Rearrange the first comparison, and use what we just found.",
        [one, smaller],
    )
    worse = d.result(
        "loss_rises",
        d.step(J(w2) >= J(w1), "So the smaller weights are paid for.", paid),
        "A stronger penalty cannot give a better fit",
        r"""The training loss will therefore always vote for $\alpha = 0$. The hope is that the
        error on new data falls, so $\alpha$ has to be chosen on data that were held out.""",
    )

with d.section("The price of the penalty"):
    d.assume(alpha > 0, "The penalty is switched on.")
    d.settings({alpha: 0.5}, subject_to=[alpha <= 1e12])
    pull = grad(Omega(w), w, at=w_tilde)
    with d.suppose(grad(J_tilde(w, alpha), w, at=w_tilde) == 0, pull != 0):
        balanced = d.step(
            grad(J(w), w, at=w_tilde) == -alpha * pull,
            "Where the total is lowest, the slopes of the loss and the penalty cancel.",
        )
        d.step(
            balanced.lhs != 0,
            "So the loss still slopes there: it could go lower, and this is not its minimum.",
            balanced,
        )
    d.define(J(w), norm(w - w_star) ** 2, "To see by how much, take a round bowl around $w^*$.")
    d.define(Omega(w), norm(w) ** 2, "Charge for the squared length.")
    d.work_out(grad(J_tilde(w, alpha), w), "Differentiate.")
    d.define(w_tilde, w_star / (1 + alpha), "This is where the gradient vanishes.")
    d.step(argmin(J_tilde(w, alpha), w) == w_tilde, "A sum of two bowls has no other minimum.")
    size = d.step(Omega(w_tilde) == norm(w_star) ** 2 / (1 + alpha) ** 2, "The penalty shrinks.")
    price = d.result(
        "price",
        d.step(J(w_tilde) == (alpha / (1 + alpha)) ** 2 * norm(w_star) ** 2, "And the loss grows."),
        "The fit that is given up",
        r"""For a small $\alpha$ the penalty falls in proportion to $\alpha$, while the loss rises
        only with $\alpha^2$, because a bowl is flat at the bottom. The first bit of
        regularization is almost free.""",
    )
    with d.suppose(w_star != 0):
        d.step(J(w_tilde) > J(w_star), "But it is never quite free.", price)
    d.pitfall(
        r"Minimising $\tilde{J}$ minimises $J$",
        J(w_tilde) == minimum(J(w), w),
        r"""In general $J(\tilde{w}) > J(w^*)$: giving up some fit is the whole point. The two
        agree only if a minimum of $J$ is one that the penalty has no wish to move.""",
    )

d.section("Leave the intercept alone")
X = d.matrix("X", N, n, "the inputs, a row for each of $N$ examples")
y = d.vector("y", N, "the targets")
b, b_tilde = d.scalar("b", "the intercept, or bias"), d.scalar(r"\tilde{b}")
c = d.scalar("c", "a shift of all the targets")
beta = d.scalar("beta", "the strength of a penalty on the intercept")
C = d.function("C", "the cost of a linear model")
B = d.function("B", "the best intercept for given targets")
shifted = y + c * ones(N)
d.say(
    """Adding a constant to every target, as in going from Celsius to Kelvin, makes the problem no
    harder. A sensible fit moves its intercept by that constant and changes nothing else."""
)
d.assume(beta >= 0, "Give the intercept a penalty of its own, which may be zero.")
d.settings({beta: 10})
d.define(
    C(w, b, y),
    norm(X * w + b * ones(N) - y) ** 2 + alpha * Omega(w) + beta * b**2,
    "The cost of a linear model is its squared error and both penalties.",
)
moved = d.step(
    C(w, b + c, shifted) == C(w, b, y) + beta * c * (2 * b + c),
    "Shift the targets and the intercept together. The residuals stay as they were.",
)
with d.suppose(beta == 0, C(w_tilde, b_tilde, y) <= C(w, b, y)):
    d.step(
        C(w_tilde, b_tilde + c, shifted) <= C(w, b + c, shifted),
        """With a free intercept no cost changes. A fit that beat all others still does, with the
        same weights and its intercept moved by $c$.""",
        [moved, moved.at({w: w_tilde, b: b_tilde})],
    )
d.assume(X.T * ones(N) == 0, "To measure what a penalty does, centre the features.")
d.step(
    diff(C(w, b, y), b) == 2 * (N + beta) * b - 2 * ones(N).T * y,
    "The weights then drop out of the derivative by $b$.",
)
d.define(B(y), ones(N).T * y / (N + beta), "This is where it vanishes.")
lowest = d.step(argmin(C(w, b, y), b) == B(y), "The cost is a parabola in $b$, and lowest there.")
follows = d.result(
    "intercept",
    d.step(
        B(shifted) - B(y) == N / (N + beta) * c,
        "Each of the $N$ targets adds $c$ to the sum.",
        lowest,
    ),
    "A penalised intercept lags behind",
    r"""With $\beta = 0$ the intercept follows the shift in full. With $\beta > 0$ it
    falls short, and the model underfits for no better reason than where the scale has its zero.
    So the penalty covers the weights of each layer, and leaves its biases alone.""",
)


@d.check(smaller, worse)
def along_a_path(trial: Trial) -> None:
    """An inequality holds if its right side is the larger, or the smaller, of the two."""
    for label, (loss, count) in logistics(trial.rng).items():
        # Each step leaves at most four fifths of the distance to the minimum.
        path = [
            gradient_descent(with_decay(loss.gradient, a), np.zeros(count), 1 / (1 + a), 100)[-1]
            for a in (0.25, 0.5, 1, 2, 4)
        ]
        sizes, losses = [u @ u for u in path], [loss(u) for u in path]
        known = {"J": loss, "Omega": lambda u: u @ u}
        bounds = [[r.evaluate(known, w_1=u) for u in path[:-1]] for r in (smaller, worse)]
        trial.compare(f"penalty falls, {label}", bounds[0], np.maximum(sizes[:-1], sizes[1:]))
        trial.compare(f"loss rises, {label}", bounds[1], np.minimum(losses[:-1], losses[1:]))


def in_a_round_bowl(centre: np.ndarray, strength: float) -> np.ndarray:
    return decayed_minimum(lambda u: u - centre, len(centre), strength)


@d.check(price)
def against_a_minimiser(trial: Trial) -> None:
    for count in (1, 200):
        centre = trial.rng.standard_normal(count)
        miss = in_a_round_bowl(centre, trial["alpha"]) - centre
        formula = price.evaluate(w_star=centre, alpha=trial["alpha"])
        trial.compare(f"price, n = {count}", formula, miss @ miss, scale=centre @ centre)


def intercept_moves(
    trial: Trial, rows: int, columns: int, shifts: np.ndarray, penalty: float
) -> np.ndarray:
    """Refit a ridge model, weights and intercept together, after each shift of its targets."""
    inputs, targets = design(trial.rng, rows, columns, 1e6), trial.rng.standard_normal((rows, 1))
    features = np.column_stack([inputs - inputs.mean(axis=0), np.ones(rows)])
    fits = augmented(features, targets + [0, *shifts], np.array([1] * columns + [penalty]))
    return fits[-1, 1:] - fits[-1, 0]


@d.check(follows)
def against_refits(trial: Trial) -> None:
    shifts = np.array([-3, 273.15])
    for rows, columns in [(5, 1), (20, 200)]:
        for name, penalty in [("free", 0), ("penalised", trial["beta"])]:
            trial.compare(
                f"{name} intercept, {rows} × {columns}",
                follows.evaluate(N=rows, beta=penalty, c=shifts),
                intercept_moves(trial, rows, columns, shifts, penalty),
                condition=rows,
                scale=shifts.max(),
            )


@d.figure(
    r"""Left: the trade-off in a round bowl. As $\alpha$ grows the fit moves up and to the left.
    Right: how the intercept of a model with ten examples answers a shift of its targets. Curves
    are the derived formulas, and dots come from minimisers.""",
    """The loss rises as the penalty falls. A free intercept follows a shift one for one, and a
    penalised one lags.""",
)
def trade_off(trial: Trial) -> list[Panel]:
    centre, strengths = np.array([0.6, 0.8]), np.geomspace(1e-3, 1e3, 120)
    curve = [fact.evaluate(w_star=centre, alpha=strengths) for fact in (size, price)]
    fits = np.array([in_a_round_bowl(centre, a) for a in np.geomspace(1 / 16, 16, 9)])
    dots = (fits**2).sum(axis=1), ((fits - centre) ** 2).sum(axis=1)
    ends = [Landmark(1, 0, r"$\alpha = 0$"), Landmark(0, 1, r"$\alpha \to \infty$")]
    shifts = np.linspace(-4, 4, 9)
    lags: list[Line | Points] = []
    for k, penalty in enumerate([0, trial["beta"]]):
        formula = follows.evaluate(N=10, beta=penalty, c=shifts)
        lags.append(Line(shifts, formula, rf"$\beta = {penalty:g}$", colour=k))
        lags.append(Points(shifts, intercept_moves(trial, 10, 3, shifts, penalty), colour=k))
    return [
        Panel(r"penalty $\Omega$", "loss $J$", [Line(*curve), Points(*dots), *ends]),
        Panel("shift of the targets", "shift of the intercept", lags),
    ]

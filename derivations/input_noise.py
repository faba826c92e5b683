r"""Noise on the inputs is a penalty on the weights

The simplest way to make more data is to copy each example, jiggle its inputs a little and keep its
label. A model that fits all the copies cannot react sharply to small changes of its input, and for
a linear model that means small weights. Here we find out exactly how small.

Lecture: deep_learning, part 11
"""

import numpy as np

from symreg.script import (
    Derivation,
    E,
    Line,
    Panel,
    Points,
    Trial,
    argmin,
    between,
    for_all,
    identity,
    independent,
    let,
    norm,
)
from symreg.solvers.copies import Copies, every_nudge, gaussian_copies
from symreg.solvers.problems import design

d = Derivation()
N, n, i, j = d.scalars("N n i j")
X = d.matrix("X", N, n, "the inputs, a row for each of $N$ examples")
y = d.vector("y", N, "the targets")
w = d.vector("w", n, "the weights")
Z = d.matrix("Z", N, n, "the noise that is added to the inputs")
sigma = d.scalar("sigma", "the standard deviation of one entry of the noise")
I = identity(n)
residual = X * w - y

d.section("The loss on noisy copies")
d.assume([N.is_("natural"), sigma > 0], "There are some examples, and there is some noise.")
d.settings({sigma: 0.3}, subject_to=[sigma >= 1e-4, sigma <= 1e4])
with d.suppose():
    d.assume(
        [Z.is_("random"), independent(Z), E(Z) == 0],
        "Every entry gets noise of its own, with mean zero. It need not be Gaussian.",
    )
    d.assume(
        for_all(i, for_all(j, E(Z[i, j] ** 2) == sigma**2, between(j, 1, n)), between(i, 1, N)),
        "All entries have the same variance.",
    )
    noisy = E(norm((X + Z) * w - y) ** 2)
    d.step(
        noisy == norm(residual) ** 2 + 2 * residual.T * E(Z) * w + w.T * E(Z.T * Z) * w,
        "The noise adds $Zw$ to the residual. Expand the square; only $Z$ is random.",
    )
    d.step(
        E(Z.T * Z) == N * sigma**2 * I,
        r"""Each entry is a sum over $N$ rows. On the diagonal every term has mean $\sigma^2$; off
        it, every term is a product of two independent numbers with mean zero.""",
    )
    loss = d.result(
        "loss",
        d.step(
            noisy == norm(residual) ** 2 + N * sigma**2 * norm(w) ** 2,
            "The middle term vanishes, and the last is a penalty.",
        ),
        "The expected loss",
        r"""Training on ever more noisy copies is ridge regression with $\alpha = N \sigma^2$. The
        factor $N$ is there because the loss is a sum: more examples do not wash this penalty out.
        For a network the same holds only for small noise, and the penalty is then on the slope of
        the output with respect to the input.""",
    )
    d.pitfall(
        "Noise with mean zero averages out",
        noisy == norm(residual) ** 2,
        "It averages out of the prediction. The loss squares it first, and squares do not cancel.",
    )
ridge = d.use(
    "ridge",
    "weights",
    "Ridge regression has told us where such a cost is lowest.",
    at={N: N, d.scalar("alpha"): N * sigma**2},  # naming N has ridge's own J written out
)
weights = d.result(
    "weights",
    d.step(argmin(loss.rhs, w) == ridge.rhs, "That cost is our expected loss.", ridge),
    "The weights that noise trains",
    """The inverse exists even if features outnumber examples. With finitely many copies the
    weights scatter around these, so for a linear model the penalty is the cheaper way.""",
)

d.section("Changes that alter the label")
d.say(
    """Noise is only one kind of change. Any changed copy that keeps its label, such as a shifted or
    a mirrored image, tells the model that the change does not matter, and it will believe us."""
)
T = d.matrix("T", n, n, "a change of the inputs, such as a shift or a mirror")
w_star = d.vector("w^*", n, "the weights of the true rule")
J = d.function("J", "the loss on the examples and their changed copies")
d.define(
    J(w),
    norm(residual) ** 2 + norm(X * T * w - y) ** 2,
    "Add a changed copy of every example, with the old label.",
)
with d.suppose(y == X * w_star):
    d.example(y, X * w_star)
    price = d.step(
        J(w_star) == norm(X * (T * w_star - w_star)) ** 2,
        "Even the true rule now pays for every label that the change should have altered.",
    )
    with d.suppose(T * w_star == w_star):
        d.step(J(w_star) == 0, "A change that the true rule cannot see does no harm.", price)
    d.pitfall(
        "Any change makes a valid example",
        J(w_star) == 0,
        """A change that alters the true label, as a mirror does to the letter b, puts wrong labels
        into the training set. The rule that we hope to learn then no longer fits it.""",
        on=[let(T, -I)],
    )
with d.suppose(X * T == -X):
    d.example(T, -I)
    mirrored = d.result(
        "mirrored",
        d.step(
            J(w) == 2 * norm(X * w) ** 2 + 2 * norm(y) ** 2,
            """Let the features say on which side of its stem a letter has its bowl, so that a
            mirror reverses their signs. The terms that link $w$ to $y$ cancel.""",
        ),
        "A mirror erases what there was to learn",
        """This is lowest at $w = 0$, whatever the labels. The model has been told that each shape
        is both a b and a d, and it stops telling them apart.""",
    )


@d.check(loss, weights)
def against_every_nudge(trial: Trial) -> None:
    spread = trial["sigma"]
    for rows, columns, condition in [(5, 1, 1.0), (3, 6, 10.0), (200, 5, 1e8)]:
        A, b = design(trial.rng, rows, columns, condition), trial.rng.standard_normal(rows)
        copies, tried = every_nudge(A, spread), trial.rng.standard_normal(columns)
        label = f"every pattern of ±σ, {rows} × {columns}"
        formula = loss.evaluate(X=A, y=b, w=tried, sigma=spread)
        trial.compare(f"loss, {label}", formula, copies.loss(b, tried)[0])
        formula, fitted = weights.evaluate(X=A, y=b, sigma=spread), copies.fit(b)[0]
        trial.compare(
            f"weights, {label}",
            formula,
            fitted,
            condition=1 + 1 / (rows * spread**2),
            scale=np.linalg.norm(b) + abs(fitted).max(),
        )


@d.check(loss, weights)
def against_gaussian_copies(trial: Trial) -> None:
    for rows, columns, count, spread in [(30, 4, 2000, 0.1), (8, 200, 250, 0.2)]:
        A, b = design(trial.rng, rows, columns), trial.rng.standard_normal(rows)
        copies, label = gaussian_copies(trial.rng, A, spread, count), f"{rows} × {columns}"
        tried = trial.rng.standard_normal(columns)
        measured, error = copies.loss(b, tried)
        formula = loss.evaluate(X=A, y=b, w=tried, sigma=spread)
        trial.compare(f"loss, noisy copies, {label}", formula, measured, standard_error=error)
        fitted, error = copies.fit(b)
        formula = weights.evaluate(X=A, y=b, sigma=spread)
        trial.compare(f"weights, noisy copies, {label}", formula, fitted, standard_error=error)


@d.check(mirrored)
def against_mirrored_copies(trial: Trial) -> None:
    for rows, columns in [(5, 1), (60, 200)]:
        A, b = design(trial.rng, rows, columns), trial.rng.standard_normal(rows)
        tried = trial.rng.standard_normal(columns)
        measured = Copies(np.array([A, -A]), np.ones(2)).loss(b, tried)[0]
        formula = mirrored.evaluate(X=A, y=b, w=tried)
        trial.compare(f"loss, mirrored copies, {rows} × {columns}", formula, measured)


@d.figure(
    r"""Left: three weights as the noise grows. Right: the loss of the weights that were best with
    no noise, and of those trained with it. Curves are the derived formulas, and dots come from
    plain least squares on 400 noisy copies of 30 examples.""",
    "Three weights shrink towards zero as the noise grows, and keep the loss on noisy inputs low.",
)
def training_on_copies(trial: Trial) -> list[Panel]:
    A = np.sqrt(30) * design(trial.rng, 30, 3, condition=2)
    b = A @ np.array([2, -1.5, 0.7]) + 0.3 * trial.rng.standard_normal(30)
    clean, spreads = np.linalg.lstsq(A, b, rcond=None)[0], np.linspace(0, 1.5, 61)
    some = spreads[4::8]
    samples = [gaussian_copies(trial.rng, A, spread, 400) for spread in some]
    curves = weights.evaluate(X=A, y=b, sigma=spreads)
    fits = np.array([copies.fit(b)[0] for copies in samples])
    paths = [Line(spreads, curves[:, k], f"$w_{k + 1}$", colour=k) for k in range(3)]
    dots = [Points(some, fits[:, k], colour=k) for k in range(3)]
    losses: list[Line | Points] = [
        Line(spreads, loss.evaluate(X=A, y=b, w=clean, sigma=spreads), "trained without noise"),
        Points(some, [copies.loss(b, clean)[0] for copies in samples]),
        Line(spreads, loss.evaluate(X=A, y=b, w=curves, sigma=spreads), "with noise", colour=1),
        Points(some, [copies.loss(b, fit)[0] for copies, fit in zip(samples, fits)], colour=1),
    ]
    return [
        Panel(r"$\sigma$", "weight", [*paths, *dots]),
        Panel(r"$\sigma$", "loss on noisy inputs", losses),
    ]

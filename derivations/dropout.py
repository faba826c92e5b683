r"""Dropout

Dropout switches off a random part of a network at every training step, so that no unit can rely on
any other. Each mask picks out a smaller network, and training on all of them is like bagging an
enormous ensemble whose members share their weights. Two questions follow. What does this do to the
weights? And how can we ask so many members for their vote?

Lecture: deep_learning, part 16
"""

import numpy as np

from symreg.script import (
    Derivation,
    E,
    Line,
    Panel,
    Points,
    Sum,
    Trial,
    between,
    chain,
    diag,
    diagonal,
    distributed,
    equal,
    exp,
    for_all,
    hadamard,
    independent,
    log,
    norm,
)
from symreg.solvers.copies import every_mask, masked_copies
from symreg.solvers.problems import design

d = Derivation()
N, n, i, j = d.scalars("N n i j")
X = d.matrix("X", N, n, "the inputs, a row for each of $N$ examples")
y = d.vector("y", N, "the targets")
w = d.vector("w", n, "the weights")
p = d.scalar("p", "the probability that an input is kept")
M = d.matrix("M", N, n, "the masks, a row of zeros and ones for each example")
D = d.matrix("D", n, n, r"$X^\top X$ with everything off its diagonal set to zero")
v = d.vector("v", n, "the weights scaled by $p$")

d.assume(chain(0, "<", p, "<=", 1), "With $p = 1$ nothing is dropped.")
d.settings({p: 0.8})

with d.section("Dropout in linear regression"):
    coins = for_all(j, distributed(M[i, j], "bernoulli", p), between(j, 1, n))
    d.assume(
        [for_all(i, coins, between(i, 1, N)), independent(M)],
        "Toss a coin for every input of every example.",
    )
    d.define(D, diag(diagonal(X.T * X)), r"Keep only the diagonal of $X^\top X$.")
    thinned = hadamard(M, X)
    expanded = d.step(
        E(norm(y - thinned * w) ** 2)
        == y.T * y - 2 * y.T * E(thinned) * w + w.T * E(thinned.T * thinned) * w,
        "Multiply the inputs by the masks, entry by entry, and expand the square.",
    )
    d.step(E(thinned) == p * X, "Each entry survives with probability $p$.")
    d.step(
        E(thinned.T * thinned) == p**2 * X.T * X + p * (1 - p) * D,
        """Two different inputs both survive with probability $p^2$. An input times itself needs
        only one coin, so the diagonal gets $p$.""",
    )
    loss = d.result(
        "loss",
        d.step(
            expanded.lhs == norm(y - p * X * w) ** 2 + p * (1 - p) * w.T * D * w,
            "Put both in, and complete the square.",
        ),
        "The expected loss",
        """On average, dropout fits the weights $pw$ to the full inputs and adds a squared penalty.
        So it is $pw$, not $w$, that should predict at test time, when nothing is dropped.""",
    )
    d.pitfall(
        "Replacing the mask by its mean",
        loss.lhs == norm(y - p * X * w) ** 2,
        "That gives the mean prediction, and loses its variance. The variance is the regularizer.",
    )
    d.step(
        loss.rhs.subs({w: v / p})
        == norm(y - X * v) ** 2 + (1 - p) / p * Sum(norm(X[:, j]) ** 2 * v[j] ** 2, (j, 1, n)),
        """In terms of $v = pw$ this is ridge regression, with each weight charged by the size of
        its feature. So unlike ridge, dropout does not care about the units of the features.""",
    )

d.section("One pass in place of the ensemble")
x = d.vector("x", n, "one input")
m = d.vector("m", n, "its mask")
b = d.scalar("b", "the bias, which is never dropped")
z = d.scalar("z", "the score that a logistic unit gives the masked input")
G_1 = d.scalar("G_1", "the geometric mean, over the masks, of the probability of class 1")
G_0 = d.scalar("G_0", "the same for class 0")
sigma, a = d.function("sigma", "the logistic function"), d.scalar("a")
d.say(
    """There are $2^n$ masks, far too many to try. The weight scaling rule runs the network once
    instead, with nothing dropped and the weights multiplied by $p$. For a single logistic unit
    this gives exactly the ensemble's vote, if we average in the right way."""
)
d.assume(
    for_all(j, distributed(m[j], "bernoulli", p), between(j, 1, n)),
    "Each input is kept with probability $p$. Here the coins need not even be independent.",
)
d.define(sigma(a), 1 / (1 + exp(-a)), "A logistic unit turns a score into a probability.")
d.define(z, w.T * hadamard(m, x) + b, "Each mask gives a score of its own.")
d.define(G_1, exp(E(log(sigma(z)))), "A geometric mean averages the logarithms.")
d.define(G_0, exp(E(log(1 - sigma(z)))), "The two classes' means need not add up to 1.")
odds = d.step(log(sigma(a)) - log(1 - sigma(a)) == a, "The score is the logarithm of the odds.")
pooled = d.step(
    equal(log(G_1 / G_0), E(log(sigma(z)) - log(1 - sigma(z))), E(z)),
    "So the geometric mean averages the scores.",
    odds.at({a: z}),
)
average = d.step(E(z) == p * w.T * x + b, "The score is linear in the mask.")
normalised = d.step(
    equal(G_1 / (G_1 + G_0), sigma(log(G_1 / G_0))), "Normalise, and divide through by $G_1$."
)
scaling = d.result(
    "weight_scaling",
    d.then(normalised, sigma(average.rhs), "Put in the average score.", [pooled, average]),
    "Weight scaling",
    """One pass with the weights $pw$ gives the normalised geometric mean of all $2^n$ members.
    Behind a nonlinear hidden layer the score is no longer linear in the mask, and the rule is
    only an approximation.""",
)
d.pitfall(
    "The ordinary average",
    E(sigma(z)) == scaling.rhs,
    r"A mean does not pass through the curved function $\sigma$, so this is a different vote.",
)


@d.check(loss, scaling)
def against_the_masks(trial: Trial) -> None:
    for rows, columns, condition in [(5, 1, 1.0), (4, 10, 10.0), (200, 6, 1e8), (10, 200, 10.0)]:
        A, targets = design(trial.rng, rows, columns, condition), trial.rng.standard_normal(rows)
        tried, offset = trial.rng.standard_normal(columns), trial.rng.standard_normal()
        if columns <= 10:
            keep = trial["p"]
            copies, label = every_mask(A, keep), f"every mask, {rows} × {columns}"
        else:
            keep = 0.5
            copies, label = masked_copies(trial.rng, A, keep, 500), f"500 masks, {rows} × {columns}"
        measured, error = copies.loss(targets, tried)
        formula = loss.evaluate(X=A, y=targets, w=tried, p=keep)
        trial.compare(f"loss, {label}", formula, measured, standard_error=error)
        measured, error = copies.geometric_vote(tried, offset)
        formula = [scaling.evaluate(x=row, w=tried, b=offset, p=keep) for row in A]
        trial.compare(f"weight scaling, {label}", formula, measured, standard_error=error)


@d.figure(
    r"""Left: the loss of fixed weights as more inputs are kept; the gap between the curves is the
    penalty. Right: one logistic unit with eight inputs and $p = 1/2$. Curves are the derived
    formulas, and dots average over all 256 masks.""",
    "The expected loss lies above the loss of the mean. Weight scaling meets the geometric mean "
    "of the votes, while their ordinary average is flatter.",
)
def all_masks(trial: Trial) -> list[Panel]:
    A, tried = trial.rng.standard_normal((20, 8)), np.linspace(-2, 2, 8)
    targets, keeps = 0.6 * A @ tried, np.linspace(0, 1, 51)
    some = keeps[5::5]
    losses: list[Line | Points] = [
        Line(keeps, loss.evaluate(X=A, y=targets, w=tried, p=keeps), "with dropout"),
        Points(some, [every_mask(A, keep).loss(targets, tried)[0] for keep in some]),
        Line(
            keeps,
            loss.evaluate(X=A, y=targets, w=np.outer(keeps, tried), p=1),
            "$pw$, no dropout",
            1,
            True,
        ),
    ]
    row, offsets = np.full(8, 1.5), np.linspace(-6, 6, 97)
    masks, some = every_mask(row[None], 0.5), offsets[::8]
    votes: list[Line | Points] = [
        Line(offsets, scaling.evaluate(x=row, w=tried, b=offsets, p=0.5), "weight scaling"),
        Points(some, [masks.geometric_vote(tried, at)[0][0] for at in some], "geometric mean"),
        Points(some, [masks.mean(masks.votes(tried, at)[0])[0][0] for at in some], "average", 1),
    ]
    return [Panel("$p$", "loss", losses), Panel("bias $b$", "probability of class 1", votes)]

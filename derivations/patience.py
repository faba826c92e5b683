r"""Knowing when to stop

Train a flexible model for long enough and its training error keeps falling, while its error on new
data turns and climbs. Early stopping watches a validation set and keeps the weights from the bottom
of that U. We first set out the procedure, and then derive the U for least squares.

Lecture: deep_learning, part 13
"""

from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from symreg.script import (
    Derivation,
    E,
    Landmark,
    Line,
    Panel,
    Points,
    Rule,
    Sum,
    Trial,
    argmin,
    between,
    chain,
    equal,
    for_all,
    grad,
    half,
    identity,
    independent,
    let,
    norm,
    trace,
    zeros,
)
from symreg.solvers.patience import (
    balanced_noise,
    least_squares_update,
    retrain_afresh,
    squared_error,
    stop_early,
    train,
    train_onward,
)
from symreg.solvers.problems import design

d = Derivation()
N, k, t, i = d.scalars("N k t i")
n = d.scalar("n", "the number of steps between validations")
p = d.scalar("p", "the patience")
X = d.matrix("X", N, k, "the inputs, a row for each of $N$ examples")
y = d.vector("y", N, "the training targets")
w = d.vector("w", k, "the weights")
path = d.family("w^{(#)}", "the weights after $t$ steps", rows=k, index="t")
J = d.function("J", "the training loss")
eps = d.scalar("epsilon", "the learning rate")
Q = d.matrix("Q", N, N, r"the eigenvectors of $X X^\top$, as columns")
Lambda = d.matrix("Lambda", N, N, "its eigenvalues, on the diagonal")
R = d.family(
    "R_{#}", "the share of the targets not fitted after $t$ steps", rows=N, columns=N, index="t"
)
I = identity(N)

d.section("The procedure")
d.say(
    """Hold out some examples. Train for $n$ steps, and measure the error on them. If it is the
    lowest so far, save the weights and the step count, and set a counter to zero; if not, add one
    to the counter. Repeat until the counter reaches the patience $p$, and return the saved weights,
    not the last ones. The patience is there because a measured error wobbles."""
)
d.say(
    """The number of steps limits a model's capacity as any other setting might, but one run tries
    all its values, the loss needs no penalty, and training ends sooner. In return we pay for a
    validation every $n$ steps, a spare copy of the weights, the last $np$ steps, which are thrown
    away, and the held-out examples, which the model never learns from."""
)
d.say(
    """A second pass on all the data wins those examples back. One way is to start afresh and take
    as many steps as were best in the first pass, though more data may call for another number. The
    other is to go on from the saved weights until the error on the former validation set has fallen
    to the training error at the stop. That saves a restart, but it may never get there, so it needs
    a limit on the steps."""
)

d.section("The path of least squares")
spectral = d.cite("spectral theorem", X * X.T, Q, Lambda, reason="Take its eigenvectors.")
shrink = I - eps * Lambda
d.define(R[t], Q * shrink**t * Q.T, "This matrix will describe the whole path.")
d.assume(between(t, 0), "Take any number of steps.")
with d.suppose():
    origin = d.assume(path[0] == 0, "Start at the origin.")
    d.define(J(w), half * norm(X * w - y) ** 2, "The loss is half the squared error.")
    update = d.assume(
        for_all(t, path[t + 1] == path[t] - eps * grad(J(w), w, at=path[t]), between(t, 0)),
        "Each step goes against its gradient.",
    )
    before, after = y - X * path[t], y - X * path[t + 1]
    one_step = d.step(
        after == (I - eps * X * X.T) * before,
        r"The gradient is $X^\top (Xw - y)$, so a step multiplies the residual by one matrix.",
        update.at({t: t}),
    )
    turned = d.step(
        Q.T * after == shrink * Q.T * before,
        "Along the eigenvectors that matrix is diagonal.",
        [one_step, spectral],
    )
    unrolled = d.step(
        Q.T * before == shrink**t * Q.T * (y - X * path[0]),
        "By induction, $t$ steps multiply by its $t$-th power.",
        turned.for_all(t),
    )
    fit = d.result(
        "fit",
        d.step(X * path[t] == y - R[t] * y, "Put in the start, and turn back.", [unrolled, origin]),
        "The fitted values along the path",
        r"""Directions with a large eigenvalue are fitted first. The model cannot tell signal from
        noise in the targets, and takes in the same share of each.""",
    )

d.section("Bias and variance along the path")
f = d.vector("f", N, "the true values at the inputs")
c = d.vector("c", N, "their components along the eigenvectors")
noise, fresh = d.vector("xi", N, "the training noise"), d.vector(r"\xi'", N, "the validation noise")
sigma = d.scalar("sigma", "the standard deviation of the noise")
lam = d.family(r"\lambda_{#}", "one eigenvalue")
r = d.family("r_{#,#}", "the share of direction $i$ not fitted after $t$ steps", index="it")
B = d.family("B_{#}", "the squared bias after $t$ steps", index="t")
V = d.family("V_{#}", "the variance after $t$ steps", index="t")
d.define(lam[i], Lambda[i, i], "Name the eigenvalues.")
d.define(r[i, t], (1 - eps * lam[i]) ** t, "These are the eigenvalues of $R_t$.")
d.define(f, Q * c, "Write the true values along the eigenvectors. They need not be linear in $X$.")
d.define(B[t], norm(R[t] * f) ** 2, "The bias is the signal that has not been fitted yet.")
d.define(V[t], sigma**2 * trace((I - R[t]) ** 2), "The variance will be the noise that has been.")
bias = d.result(
    "bias",
    d.step(
        equal(B[t], norm(shrink**t * c) ** 2, Sum(r[i, t] ** 2 * c[i] ** 2, (i, 1, N))),
        "$Q$ keeps lengths, and the rest is diagonal.",
    ),
    "The squared bias",
    "It starts as the whole signal. What lies in a direction with eigenvalue zero is never fitted.",
)
variance = d.result(
    "variance",
    d.step(
        V[t] == Sum(sigma**2 * (1 - r[i, t]) ** 2, (i, 1, N)),
        "A trace is the sum of the eigenvalues.",
    ),
    "The variance",
    r"It starts at zero. Each direction that has been fitted in full adds $\sigma^2$.",
)
missed = d.step(
    fit.rhs.subs({y: f + noise}) - (f + fresh) == -R[t] * f + (I - R[t]) * noise - fresh,
    r"""Train on the targets $f + \xi$, and validate on $f + \xi'$ at the same inputs. The fit
    misses those by unfitted signal, fitted noise and new noise.""",
)
with d.suppose():
    for draw, reason in [
        (noise, "The noise has mean zero, equal variances and no correlations."),
        (fresh, "So has the validation noise."),
    ]:
        d.assume([draw.is_("random"), E(draw) == 0, E(draw * draw.T) == sigma**2 * I], reason)
    d.assume(independent(noise, fresh), "It is drawn afresh.")
    validation = d.result(
        "validation",
        d.step(
            E(norm(missed.lhs) ** 2) == B[t] + V[t] + N * sigma**2,
            r"""Square the miss. Cross terms have mean zero, and $\|A \xi\|^2$ has mean
            $\sigma^2 \operatorname{tr}(A^\top A)$ for any matrix $A$.""",
        ),
        "The expected validation error",
        """Bias, variance, and noise that no model can predict. On new inputs the directions would
        be weighted differently, so this is the simplest case of the U and not the only one.""",
    )
    training = d.result(
        "training",
        d.step(
            equal(
                E(norm(R[t] * (f + noise)) ** 2),
                B[t] + sigma**2 * trace(R[t] ** 2),
                B[t] + sigma**2 * Sum(r[i, t] ** 2, (i, 1, N)),
            ),
            "The fit misses its own targets by just the share that it has left.",
        ),
        "The expected training error",
        "Fitting the noise lowers this error as it raises the other, so this one never says stop.",
    )

d.section("Why the curve is a U")
d.assume(
    for_all(i, chain(0, "<=", eps * lam[i], "<=", 1), between(i, 1, N)),
    "The steps go downhill, and are short enough not to overshoot.",
)
d.settings(
    {eps: 0.5, sigma: 0.3, t: 20, n: 5, p: 3},
    # The problems below have 1 for their largest eigenvalue.
    subject_to=[
        chain(0, "<", eps, "<=", 1),
        chain(0, "<=", sigma, "<=", 10**6),
        t <= 10_000,
        between(n, 1),
        between(p, 1),
    ],
)
a, s = d.scalars("a s")
d.step(
    bias.rhs.subs({t: t + 1}) <= bias.rhs,
    "Powers of a number between 0 and 1 fall. So every $r_{i,t}$ does, and the bias falls.",
)
d.step(
    variance.rhs.subs({t: t + 1}) >= variance.rhs,
    "Their distance from 1 grows, so the variance rises.",
)
with d.suppose(sigma > 0):
    d.step(
        argmin(a**2 * s**2 + sigma**2 * (1 - a) ** 2, a) == sigma**2 / (s**2 + sigma**2),
        """Take one direction, with signal $s$, of which the share $a$ is left. Training takes $a$
        from 1 towards 0, but the best value is above 0, and far above if the signal is weak.""",
    )
d.pitfall(
    "More training is always better",
    B[t + 1] + V[t + 1] <= B[t] + V[t],
    """Once the strong directions are fitted, further steps take in more noise than signal. If there
    is no signal at all, even the first step does harm.""",
    on=[let(c, zeros(N))],
)

LIMIT = 2000


def problem(trial: Trial, rows: int, columns: int, condition: float) -> tuple[Any, Any, Any]:
    """Inputs, true values that are weak where the inputs are, and what the formulas need."""
    inputs = design(trial.rng, rows, columns, condition)
    truth = inputs @ trial.rng.standard_normal(columns)
    values, vectors = np.linalg.eigh(inputs @ inputs.T)
    known = {"Q": vectors, "Lambda": np.diag(values), "c": truth @ vectors}
    return inputs, truth, known | {"epsilon": trial["epsilon"], "sigma": trial["sigma"]}


@d.check(bias, variance, validation, training)
def against_many_runs(trial: Trial) -> None:
    rate, spread, steps = trial["epsilon"], trial["sigma"], trial["t"]
    for rows, columns, condition in [(3, 1, 1.0), (10, 30, 1e6), (200, 20, 10.0)]:
        inputs, truth, known = problem(trial, rows, columns, condition)
        exact = rows < 100
        draws = balanced_noise(2 * rows, 1) if exact else trial.rng.standard_normal((2 * rows, 200))
        seen, unseen = np.split(np.tile(truth, 2)[:, None] + spread * draws, 2)
        start = np.zeros((columns, seen.shape[1]))
        runs = train(least_squares_update(inputs, seen, rate), start, steps)
        clean = train(least_squares_update(inputs, truth, rate), start[:, 0], steps)
        for result, errors in [
            (bias, squared_error(inputs, truth, clean)),
            (variance, squared_error(inputs, (inputs @ clean)[:, None], runs)),
            (validation, squared_error(inputs, unseen, runs)),
            (training, squared_error(inputs, seen, runs)),
        ]:
            trial.compare(
                f"{result.key}, {'balanced' if exact else 'Gaussian'} noise, {rows} × {columns}",
                result.evaluate(known, t=steps),
                errors.mean(),
                condition=1 + steps,
                scale=truth @ truth + rows * spread**2,
                standard_error=0 if exact else errors.std() / np.sqrt(errors.size),
            )


@d.check(fit)
def against_the_procedure(trial: Trial) -> None:
    inputs, truth, known = problem(trial, 40, 40, 30)
    seen, unseen = truth + trial["sigma"] * trial.rng.standard_normal((2, 40))
    start, rate, every = np.zeros(40), trial["epsilon"], trial["n"]
    validate = partial(squared_error, inputs, unseen)
    update = least_squares_update(inputs, seen, rate)
    stop = stop_early(update, validate, start, every, trial["p"], LIMIT)
    # With every input there twice, half the rate is the same descent on the average targets.
    on_all = least_squares_update(np.vstack([inputs, inputs]), np.hstack([seen, unseen]), rate / 2)
    target = squared_error(inputs, seen, stop.weights)
    onward = train_onward(on_all, validate, stop, target, every, LIMIT)
    kept, average = inputs @ stop.weights, (seen + unseen) / 2
    for name, targets, steps, fitted in [
        ("kept at the stop", seen, stop.steps, kept),
        ("retrained afresh", average, stop.steps, inputs @ retrain_afresh(on_all, start, stop)),
        ("trained onward", average - kept, onward.steps, inputs @ onward.weights - kept),
    ]:
        formula, scale = fit.evaluate(known, y=targets, t=steps), np.linalg.norm([seen, unseen])
        trial.compare(
            f"fit {name}, {steps} steps", formula, fitted, condition=1 + steps, scale=scale
        )
    trial.value("best_step", stop.steps)
    trial.value("steps_spent", stop.spent)
    trial.value("steps_onward", onward.steps)


@d.figure(
    """Left: the two errors, with the step that is kept and the one at which patience runs out.
    Right: the two parts of the validation error that change. Curves are the derived formulas, and
    dots average 1000 real runs with 40 examples and 40 features.""",
    "The training error falls steadily, while the validation error falls and then rises, since "
    "the bias falls and the variance rises.",
)
def learning_curves(trial: Trial) -> list[Panel]:
    inputs, truth, known = problem(trial, 40, 40, 30)
    seen, unseen = truth[:, None] + trial["sigma"] * trial.rng.standard_normal((2, 40, 1000))
    update, start = least_squares_update(inputs, seen, trial["epsilon"]), np.zeros((40, 1000))
    stop = stop_early(
        update,
        lambda at: squared_error(inputs, unseen, at).mean(),
        start,
        trial["n"],
        trial["p"],
        LIMIT,
    )
    steps = np.unique(np.geomspace(1, max(256, stop.spent), 30).round().astype(int))
    some = 2 ** np.arange(9)
    _, *runs = accumulate(np.diff(some, prepend=0), partial(train, update), initial=start)
    centres = [inputs @ run.mean(axis=1, keepdims=True) for run in runs]

    def marks(result: Any, colour: int, errors: list[Any]) -> list[Line | Points]:
        curve = [result.evaluate(known, t=count) for count in steps]
        return [
            Line(steps, curve, result.key, colour),
            Points(some, np.mean(errors, 1), "", colour),
        ]

    curves = [
        *marks(validation, 0, [squared_error(inputs, unseen, run) for run in runs]),
        *marks(training, 1, [squared_error(inputs, seen, run) for run in runs]),
        Landmark(max(stop.steps, 1), stop.error, "kept"),
        Rule(x=max(stop.spent, 1), label="stop"),
    ]
    parts = [
        *marks(bias, 2, [((centre - truth[:, None]) ** 2).sum(axis=0) for centre in centres]),
        *marks(variance, 3, [squared_error(inputs, *pair) for pair in zip(centres, runs)]),
    ]
    return [Panel("steps $t$", "squared error", panel, log_x=True) for panel in (curves, parts)]

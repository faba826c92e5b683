r"""Multitask learning

Related tasks can lend each other their data. A network does this by sharing its lower layers among
the tasks and giving each a head of its own. We take the smallest model of that idea: every task has
one weight and a noisy estimate of it, and a penalty pulls the weights towards one another.

Lecture: deep_learning, part 12
"""

import numpy as np

from symreg.script import (
    Cov,
    Derivation,
    E,
    Limit,
    Line,
    Panel,
    Points,
    Sum,
    Trial,
    Var,
    argmin,
    between,
    chain,
    diff,
    for_all,
    grad,
    hessian,
    independent,
    ones,
    oo,
)
from symreg.solvers.tasks import fit_together, propagated_variance, simulated_weights

d = Derivation()
T = d.scalar("T", "the number of tasks")
t, s = d.scalars("t s")
w = d.vector("w", T, "the weights, one for each task")
w_hat = d.vector(r"\hat{w}", T, "what each task would choose from its own data")
w_tilde = d.vector(r"\tilde{w}", T, "the best weights with the penalty")
alpha = d.scalar("alpha", "how strongly the tasks are tied together")
v = d.scalar("v", "the variance of one task's own estimate")
mean = d.function(r"\operatorname{mean}", "the average over the tasks")
J = d.function("J", "the cost of all the tasks together")
rho = d.function("rho", "the share of the variance that is left")

d.section("Tying the tasks together")
d.assume([T.is_("natural"), alpha >= 0], r"With $\alpha = 0$ each of the $T$ tasks is on its own.")
d.settings({T: 5, alpha: 1, v: 1}, subject_to=[v >= 0, v <= 1e12, T <= 500, alpha <= 1e12])
d.define(mean(w), 1 / T * Sum(w[s], (s, 1, T)), "The average plays the part of the shared layers.")
d.define(
    J(w),
    Sum((w[t] - w_hat[t]) ** 2, (t, 1, T)) + alpha * Sum((w[t] - mean(w)) ** 2, (t, 1, T)),
    "Each weight should stay near its own estimate, and near the others.",
)
slope = d.step(
    grad(J(w), w) == 2 * (w - w_hat) + 2 * alpha * (w - mean(w) * ones(T)),
    "The mean moves with $w$ too, but that adds nothing: deviations from a mean sum to zero.",
)
with d.suppose():
    flat = d.assume(slope.rhs.subs({w: w_tilde}) == 0, r"Let $\tilde{w}$ be where it vanishes.")
    shared = flat.lhs.subs({mean(w_tilde): mean(w_hat)}) == 0
    d.example(w_tilde, d.solution(shared, w_tilde))
    kept = d.step(
        mean(w_tilde) == mean(w_hat),
        "Average the entries. The penalty drops out, so it leaves the mean where it was.",
        flat,
    )
    solved = d.solve(
        d.step(shared, "Put that back in.", [flat, kept]),
        w_tilde,
        r"Solve for $\tilde{w}$.",
        tidy=(w_hat + alpha * mean(w_hat) * ones(T)) / (1 + alpha),
    )
curved = d.step(
    hessian(J(w), w).is_("positive definite"),
    "The first sum curves upward in every direction, and the second never curves downward.",
)
weights = d.result(
    "weights",
    d.step(argmin(J(w), w) == solved.rhs, "So this is the one minimum.", curved),
    "The tied weights",
    r"""Each weight is a blend of one part its own estimate and $\alpha$ parts the average of all
    the estimates. This pulls towards the other tasks just as weight decay pulls towards zero.""",
)

d.section("What sharing buys")
d.define(w_tilde, solved.rhs, "From here on, these are the weights.")
d.assume(between(t, 1, T), "Follow any one task.")
d.step(w_tilde[t] == (w_hat[t] + alpha * mean(w_hat)) / (1 + alpha), "This is its weight.")
d.assume([w_hat.is_("random"), independent(w_hat)], "Each task has noisy data of its own.")
d.assume(for_all(s, Var(w_hat[s]) == v, between(s, 1, T)), "The estimates are equally noisy.")
averaged = d.step(Var(mean(w_hat)) == v / T, "The variances of independent terms add.")
overlap = d.step(
    Cov(w_hat[t], mean(w_hat)) == v / T, "Only one term of the mean is this task's own."
)
expanded = d.step(
    Var(w_tilde[t]) == (v + 2 * alpha * overlap.lhs + alpha**2 * averaged.lhs) / (1 + alpha) ** 2,
    "Expand the variance of the blend.",
)
factor = (1 + (2 * alpha + alpha**2) / T) / (1 + alpha) ** 2
variance = d.result(
    "variance",
    d.then(expanded, v * factor, "Put in the two values.", [averaged, overlap]),
    "The variance of a tied weight",
    """Independence is what makes this work. Tasks that are measured on the same examples share
    some of their noise, and what is shared does not average out.""",
)
d.define(rho(alpha), factor, "Name the factor.")
falling = d.work_out(
    diff(rho(alpha), alpha), "Differentiate it.", tidy=-(2 * (T - 1) / (T * (1 + alpha) ** 3))
)
d.step(falling.lhs <= 0, "So a tighter tie never adds variance.", falling)
d.step(chain(1 / T, "<=", rho(alpha), "<=", 1), "It starts at 1, and cannot get below $1 / T$.")
floor = d.result(
    "floor",
    d.work_out(Limit(rho(alpha), alpha, oo), "Tie the tasks ever more tightly."),
    "The most that sharing can do",
    "In the limit there is one weight for all tasks, and it is fitted to $T$ times as much data.",
)

d.section("What sharing costs")
d.pitfall(
    "Sharing is free",
    E(w_tilde[t]) == E(w_hat[t]),
    "The variance falls whether or not the tasks are related. If they are not, the answer moves.",
)
bias = d.result(
    "bias",
    d.step(
        E(w_tilde[t]) - E(w_hat[t]) == alpha / (1 + alpha) * (mean(E(w_hat)) - E(w_hat[t])),
        "The blend is linear, so take the mean of each part.",
    ),
    "The bias of a tied weight",
    r"""A task is pulled in proportion to how unusual it is. So sharing pays when the tasks differ
    by little compared with the noise $\sqrt{v}$, and it harms a task that does not belong.""",
)


@d.check(weights, variance, floor)
def against_least_squares(trial: Trial) -> None:
    noise = trial["v"]
    trial.value("variance", variance.evaluate(T=trial["T"], alpha=trial["alpha"], v=noise))
    for tasks, strength in dict.fromkeys(
        [(trial["T"], trial["alpha"]), (1, 2), (3, 0), (200, 1e6)]
    ):
        own, label = trial.rng.standard_normal(tasks), f"T = {tasks}, α = {strength:g}"
        formula, fitted = weights.evaluate(w_hat=own, alpha=strength), fit_together(own, strength)
        condition = np.sqrt(tasks * (1 + strength))
        trial.compare(
            f"weights, {label}", formula, fitted, condition=condition, scale=abs(own).max()
        )
        formula = variance.evaluate(T=tasks, alpha=strength, v=noise)
        refitted = propagated_variance(tasks, noise, strength)
        trial.compare(f"variance, {label}", formula, refitted, condition=condition, scale=noise)
    # At a finite strength, a task keeps the share 1 / (1 + α) of its own deviation.
    refitted = propagated_variance(7, 1, 1e4)
    trial.compare("floor, T = 7, α = 10000", floor.evaluate(T=7), refitted, truncation=1e-8)


@d.check(variance, bias)
def against_simulation(trial: Trial) -> None:
    for tasks, strength, draws in [(2, 0.5, 40_000), (20, 3, 10_000), (200, 30, 1000)]:
        truths, label = np.linspace(0, 50, tasks), f"T = {tasks}, α = {strength:g}"
        found = simulated_weights(trial.rng, truths, 2, strength, draws)
        squares = (found - found.mean()) ** 2 * draws / (draws - 1)
        moved = bias.evaluate({E(w_hat): truths, E(w_hat[t]): truths[0]}, T=tasks, alpha=strength)
        for name, formula, samples in [
            ("variance", variance.evaluate(T=tasks, alpha=strength, v=2), squares),
            ("bias", moved, found - truths[0]),
        ]:
            error = samples.std() / np.sqrt(draws)
            trial.compare(
                f"simulated {name}, {label}", formula, samples.mean(), standard_error=error
            )


@d.figure(
    r"""Left: five weights are drawn towards their mean. Right: the share of the variance that is
    left, which levels off at $1 / T$. Curves are the derived formulas; dots are least-squares
    fits and simulations.""",
    "Five weights merge as the tie grows, and variance curves fall from 1 to one over T.",
)
def sharing(trial: Trial) -> list[Panel]:
    own, strengths = np.array([2.5, 1.6, 1.1, 0.3, -1.0]), np.geomspace(1e-2, 1e2, 81)
    some = strengths[::10]
    curves = weights.evaluate(w_hat=own, alpha=strengths)
    fits = np.array([fit_together(own, strength) for strength in some])
    paths, dots = [Line(strengths, path) for path in curves.T], [Points(some, f) for f in fits.T]
    shares: list[Line | Points] = []
    for colour, tasks in enumerate([2, 5, 20]):
        left = variance.evaluate(T=tasks, alpha=strengths, v=1)
        runs = [simulated_weights(trial.rng, np.zeros(tasks), 1, a, 10_000).var() for a in some]
        shares += [Line(strengths, left, f"$T = {tasks}$", colour), Points(some, runs, "", colour)]
    return [
        Panel(r"$\alpha$", "weight", [*paths, *dots], log_x=True),
        Panel(r"$\alpha$", r"variance left, $\rho$", shares, log_x=True),
    ]

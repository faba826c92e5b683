r"""Bagging: why averaging models helps

Bagging trains several models, each on its own resample of the data, and averages their
predictions. The members are no better than before, so where does the gain come from? It comes
from their disagreement: errors that differ cancel in the average, and errors that are shared stay.

Lecture: deep_learning, part 15
"""

import numpy as np

from symreg.script import (
    Derivation,
    E,
    Limit,
    Line,
    Panel,
    Points,
    Sum,
    Trial,
    between,
    cases,
    chain,
    for_all,
    let,
    oo,
)
from symreg.solvers.ensembles import least_covariance, squared_error_of_mean

d = Derivation()
i, j = d.scalars("i j")
k = d.scalar("k", "the number of models")
error = d.family(r"\epsilon_{#}", "the error of model $i$ on a random example")
mean = d.scalar(r"\bar{\epsilon}", "the error of their average")
v = d.scalar("v", "the variance of one model's error")
c = d.scalar("c", "the covariance of two models' errors")

d.section("The error of the average")
d.assume([k.is_("natural"), error[i].is_("random")], "There are $k$ models, each with an error.")
d.assume(
    for_all(i, (E(error[i]) == 0) & (E(error[i] ** 2) == v), between(i, 1, k)),
    "Each is right on average, and they are equally noisy.",
)
others = between(j, 1, k) & (j != i)
d.assume(
    for_all(i, for_all(j, E(error[i] * error[j]) == c, others), between(i, 1, k)),
    "Any two different ones are equally correlated. We assume nothing else about the distribution.",
)
d.pitfall(
    r"Leaving out $i \ne j$",
    E(error[i] * error[j]) == c,
    """For $i = j$ the left side is $v$. Asking this of all pairs forces $c = v$, which is the one
    case in which averaging gains nothing.""",
    on=[let(k, 2), let(i, 1), let(j, 1)],
)
d.define(mean, 1 / k * Sum(error[i], (i, 1, k)), "The average prediction has the average error.")
cross = Sum(cases((error[i] * error[j], j != i), otherwise=0), (j, 1, k))
expanded = d.step(
    E(mean**2) == 1 / k**2 * E(Sum(error[i] ** 2 + cross, (i, 1, k))),
    "Multiply out the square, and set apart the products of an error with itself.",
)
counted = d.then(
    expanded,
    1 / k**2 * (k * v + k * (k - 1) * c),
    "There are $k$ terms with mean $v$, and $k (k - 1)$ with mean $c$.",
)
mse = d.result(
    "mse",
    d.then(counted, v / k + (k - 1) / k * c, "Sort by $v$ and $c$."),
    "The squared error of an ensemble",
    """A model's own variance is divided by $k$, while what the models share is hardly reduced. If
    all of them have the same bias, its square is added to this, and no averaging removes it.""",
)

d.section("Three special cases")
with d.suppose(c == v):
    d.then(mse, v, "Models that make the same mistakes are no better than one of them.")
with d.suppose(c == 0):
    d.then(mse, v / k, "With uncorrelated mistakes, the error falls in proportion to $k$.")
floor = d.result(
    "floor",
    d.work_out(Limit(mse.rhs, k, oo), "Let the ensemble grow without end."),
    "The floor",
    """More models cannot get below $c$. That is why bagging resamples the data, and why random
    forests also hide features from each tree: both make the members less alike.""",
)

d.section("How different can models be?")
with d.suppose(k >= 2):
    positive = d.step(
        chain(mse.rhs, "=", mse.lhs, ">=", 0), "The mean of a square is not negative.", mse
    )
    bound = d.result(
        "least_covariance",
        d.step(c >= -v / (k - 1), "Solve for $c$.", positive),
        "The least possible covariance",
        """Two models can err in opposite directions, but many cannot all oppose each other. At this
        bound the errors cancel exactly, and for a large ensemble the bound is almost zero.""",
    )
    apart = d.step(
        chain(0, "<=", E((error[1] - error[2]) ** 2), "=", 2 * v - 2 * c),
        "The squared difference of two errors is not negative either.",
    )
    d.step(mse.rhs <= v, r"So $c \le v$, and the average is never worse than one model.", apart)
d.settings({k: 10, v: 1, c: 0.3}, subject_to=[v >= 0, v <= 1e12, c <= v, bound])

LARGEST_SIMULATED = 1000


@d.check(mse)
def against_simulation(trial: Trial) -> None:
    trial.value("mse", mse.evaluate(k=trial["k"], v=trial["v"], c=trial["c"]))
    chosen = min(trial["k"], LARGEST_SIMULATED), trial["v"], trial["c"]
    special = [(1, 2, 0), (5, 2, 2), (5, 2, -0.4), (5, 2, -0.5), (200, 1, 0)]
    for members, variance, covariance in dict.fromkeys([chosen, *special]):
        measured, spread = squared_error_of_mean(trial.rng, members, variance, covariance)
        trial.compare(
            f"simulation, k = {members}, v = {variance:g}, c = {covariance:g}",
            mse.evaluate(k=members, v=variance, c=covariance),
            measured,
            standard_error=spread,
            scale=variance,
        )


@d.check(floor)
def against_a_large_ensemble(trial: Trial) -> None:
    measured, spread = squared_error_of_mean(trial.rng, 200, 1, 0.5)
    # Each of the 200 members has a variance of 0.5 to itself, and that has not all averaged out.
    formula = floor.evaluate(v=1, c=0.5)
    trial.compare("floor, k = 200", formula, measured, standard_error=spread, truncation=0.5 / 200)


@d.check(bound)
def against_the_eigenvalues(trial: Trial) -> None:
    variance = trial.rng.uniform(0.5, 2)
    for members in (2, 7, 30):
        least = least_covariance(members, variance)
        formula = bound.evaluate(k=members, v=variance)
        trial.compare(f"least covariance, k = {members}", formula, least, scale=variance)


@d.figure(
    """The error of the average against the number of models, for $v = 1$. Curves are the derived
    formula and dots are simulations. Each curve levels off at its $c$.""",
    "Error curves start at 1 and fall to the covariance; with covariance 1 the curve is flat.",
)
def error_against_size(trial: Trial) -> Panel:
    sizes, some = np.linspace(1, 30, 117), [1, 2, 3, 5, 8, 12, 20, 30]
    marks: list[Line | Points] = []
    for colour, shared in enumerate([1, 0.6, 0.3, 0]):
        simulated = [squared_error_of_mean(trial.rng, size, 1, shared)[0] for size in some]
        marks.append(Line(sizes, mse.evaluate(k=sizes, v=1, c=shared), f"$c = {shared}$", colour))
        marks.append(Points(some, simulated, colour=colour))
    return Panel("number of models $k$", "mean squared error", marks)

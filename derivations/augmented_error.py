r"""The augmented error, and choosing $\lambda$

A constraint is awkward to optimise under, and a penalty is not. Adding a price for large weights
to the error gives the same solutions as a budget does, with one dial, $\lambda$, in place of $C$.
The sample cannot set that dial by its own error, which always prefers $\lambda = 0$. Leaving out
one example at a time can, and for a linear model it costs little more than one fit.

Lecture: learning_from_data, part 5
"""

from functools import partial

import numpy as np
from numpy.polynomial.legendre import legvander

from symreg.script import (
    Derivation,
    Landmark,
    Limit,
    Line,
    Panel,
    Points,
    Trial,
    argmin,
    between,
    diff,
    grad,
    identity,
    norm,
    oo,
)
from symreg.solvers.least_squares import augmented, left_out_residuals
from symreg.solvers.problems import design

d = Derivation()
i = d.scalar("i")
N = d.scalar("N", "the number of examples")
k = d.scalar("k", "the number of weights, $Q + 1$ for a polynomial")
Z = d.matrix("Z", N, k, "the features, a row for each example")
y = d.vector("y", N, "the targets")
w, v = d.vector("w", k, "the weights"), d.vector("v", k)
w_reg = d.vector(r"w_{\mathrm{reg}}", k, "the regularized weights")
A = d.matrix("A", k, k, r"short for $Z^\top Z + \lambda I$")
C = d.scalar("C", r"the budget for $w^\top w$")
lam = d.scalar("lambda", "the strength of the penalty")
E_in = d.function(r"E_{\mathrm{in}}", "the error on the sample")
E_aug = d.function(r"E_{\mathrm{aug}}", "the augmented error")
I = identity(k)

d.section("Minimising it")
d.say(
    r"""In general $E_{\mathrm{aug}}(h) = E_{\mathrm{in}}(h) + \frac{\lambda}{N} \Omega(h)$. The
    regularizer $\Omega$ says which hypotheses we distrust, and $\lambda$ says how much. The factor
    $1/N$ lets the penalty fade as data accumulate. Weight decay takes $\Omega = w^\top w$."""
)
d.assume(lam > 0, "The penalty is switched on, and $Z$ may be any matrix.")
d.settings({lam: 0.1}, subject_to=[lam >= 1e-12, lam <= 1e12])
d.define(E_in(w), 1 / N * norm(Z * w - y) ** 2, "The mean squared error.")
d.define(E_aug(w), E_in(w) + lam / N * w.T * w, "The error plus the penalty.")
slope = d.work_out(
    grad(E_aug(w), w), "Differentiate.", tidy=2 / N * ((Z.T * Z + lam * I) * w - Z.T * y)
)
definite = d.step(
    (Z.T * Z + lam * I).is_("positive definite"),
    "So the error curves upward in every direction, and the matrix has an inverse.",
)
ridge = d.solution(slope.rhs == 0, w)
weights = d.result(
    "weights",
    d.step(argmin(E_aug(w), w) == ridge, "The minimum is where the gradient is zero.", definite),
    "The minimum of the augmented error",
    "The two factors $1/N$ cancel, and we have ridge regression on the features.",
)
unscaled = argmin(E_in(w) + lam * w.T * w, w)
d.pitfall(
    r"One $\lambda$ for two penalties",
    unscaled == ridge,
    r"""The penalty is written both as $\lambda w^\top w$ and as $\frac{\lambda}{N} w^\top w$.
    Either will do, but they are not the same $\lambda$: next to a mean error, the first is $N$
    times as strong.""",
)
d.step(unscaled == ridge.subs({lam: N * lam}), "This is what the undivided penalty gives.")

d.section("Each penalty is a budget")
d.define(A, Z.T * Z + lam * I, "A name for the matrix.")
d.define(w_reg, A.inv() * Z.T * y, "And for the solution.")
with d.suppose():
    d.define(C, w_reg.T * w_reg, r"See how much it spends. This depends on $\lambda$.")
    tied = d.use(
        "soft_constraint",
        "boundary",
        "Given that much as a budget, the soft constraint picks the same weights.",
        at={w_reg: w_reg, C: C},
        carry=False,
    )
    d.step(
        diff(w_reg, lam) == -A.inv() * w_reg,
        r"Differentiate $A w_{\mathrm{reg}} = Z^\top y$, whose right side is constant.",
    )
    falls = d.result(
        "budget_slope",
        d.step(diff(C, lam) == -2 * w_reg.T * A.inv() * w_reg, "Then use the chain rule."),
        "The budget falls as the penalty grows",
        r"""The slope is negative unless the weights are zero, as the next step shows. So $\lambda$
        and $C$ match one to one: more penalty means a smaller set $\mathcal{H}(C)$.""",
    )
    with d.suppose(w_reg != 0):
        d.step(diff(C, lam) < 0, "The inverse is positive definite too.", [falls, definite])
    d.step(Limit(C, lam, oo) == 0, "A heavy penalty leaves nothing to spend.")
    with d.suppose(Z.is_("full column rank")):
        d.step(
            Limit(C, lam, 0, "+") == norm((Z.T * Z).inv() * Z.T * y) ** 2,
            r"A light one allows least squares. Every budget in between has its $\lambda$.",
        )

d.section("Leaving one out")
H = d.matrix("H", N, N, "the hat matrix, which turns targets into fitted values")
e = d.vector("e", N, "the residuals of the fit to all examples")
z = d.vector("z", k, "the features of example $i$")
r = d.scalar("r", "the residual of example $i$ when the fit has not seen it")
u = d.vector("u", k, "the weights fitted without example $i$")
hat = d.define(H, Z * A.inv() * Z.T, "The fitted values are $Hy$.")
residuals = d.define(e, y - Z * w_reg, "These flatter the fit, which has seen every target.")
d.assume(between(i, 1, N), "Pick an example to leave out.")
d.define(z, Z[i, :].T, "Its row of $Z$, as a column.")
rest = d.step(
    identity(N) - H == lam * (Z * Z.T + lam * identity(N)).inv(),
    r"Use $A^{-1} Z^\top = Z^\top (Z Z^\top + \lambda I)^{-1}$. The result is positive definite.",
)
leverage = d.step(
    (identity(N) - H)[i, i] > 0,
    "So its diagonal is positive: no target wholly decides its own fit.",
    rest,
)
without = norm(Z * w - y) ** 2 - (z.T * w - y[i]) ** 2 + lam * w.T * w
d.define(u, A.inv() * (Z.T * y - r * z), "Try the full fit, with target $i$ lowered by some $r$.")
miss = d.step(y[i] - z.T * u == e[i] + H[i, i] * r, "That lowers the fit there by $H_{ii} r$.")
pull = d.step(
    grad(without, w, at=u) == 2 * (y[i] - z.T * u - r) * z,
    """Take example $i$ out of the summed error. The gradient is zero if the lowered target lies on
    the fit, for then it pulls on nothing.""",
)
consistent = d.assume(r == miss.rhs, "So choose $r$ to be the residual that it causes.")
solved = d.solve(consistent, r, "Solve for it.", leverage, tidy=e[i] / (1 - H[i, i]))
d.step(grad(without, w, at=u) == 0, "The gradient vanishes at $u$.", [pull, miss])
d.step(
    (A - z * z.T).is_("positive definite"),
    "Half the Hessian is this matrix, so $u$ is the one fit to the other examples.",
)
left_out = d.result(
    "left_out_residual",
    d.step(
        y[i] - z.T * u == solved.rhs,
        "Its residual on the example that it never saw.",
        [miss, solved, leverage],
    ),
    "The leave-one-out residual",
    r"""One fit gives all $N$ of them. Their mean square $E_{\mathrm{cv}}$ estimates the error on
    new data, and $\lambda^*$ is the $\lambda$ that makes it least. That least value is a little
    optimistic, because we chose it. For a loss or penalty that is not quadratic, refit instead.""",
)


def shortcut(features: np.ndarray, targets: np.ndarray, strength: float | np.ndarray) -> np.ndarray:
    """Every leave-one-out residual from the derived formula, with the example on the first axis."""
    values = {Z: features, y: targets, lam: strength}
    once = {H: hat.evaluate(values), e: residuals.evaluate(values)}
    return np.array([left_out.evaluate(once, i=row + 1) for row in range(len(features))])


@d.check(weights, falls)
def against_refitting(trial: Trial) -> None:
    strength = trial["lambda"]
    for rows, columns, condition, note in [
        (5, 1, 1, ""),
        (20, 60, 10, ", singular"),
        (250, 200, 1e8, ", ill-conditioned"),
    ]:
        X, b = design(trial.rng, rows, columns, condition), trial.rng.standard_normal(rows)
        values, size = {Z: X, y: b, lam: strength}, f"{rows} × {columns}{note}"
        fitted = augmented(X, b, strength)
        # A heavy penalty leaves a residual that is large beside the fit, and that costs digits too.
        hardness = 1 / strength + np.sqrt(1 + strength)
        scale = max(np.linalg.norm(b) / (1 + strength), abs(fitted).max())
        trial.compare(
            f"weights, {size}", weights.evaluate(values), fitted, condition=hardness, scale=scale
        )
        step = 1e-5 * strength
        less, more = (np.sum(augmented(X, b, strength + s) ** 2) for s in (-step, step))
        trial.compare(
            f"slope of the budget, {size}",
            falls.evaluate(values),
            (more - less) / (2 * step),
            condition=hardness,
            scale=scale * np.sqrt(less) / step,
            # The third derivative is at most 24 C / λ³.
            truncation=4 * less * step**2 / strength**3,
        )


@d.check(left_out)
def against_leaving_each_out(trial: Trial) -> None:
    strength = trial["lambda"]
    for rows, columns, condition, note in [
        (2, 1, 1, ""),
        (20, 60, 10, ", singular"),
        (200, 12, 1e8, ", ill-conditioned"),
    ]:
        X, b = design(trial.rng, rows, columns, condition), trial.rng.standard_normal(rows)
        trial.compare(
            f"{rows} refits, {rows} × {columns}{note}",
            shortcut(X, b, strength),
            left_out_residuals(X, b, strength),
            # Once for the inverse, and once for dividing by 1 − H_ii.
            condition=(1 + 1 / strength) ** 2,
        )


@d.figure(
    r"""The leave-one-out error of a sixth-order fit, averaged over 300 random targets with noise of
    size $\sigma$. Curves use the derived residual, with their lowest point marked, and open dots
    come from $N$ refits. More noise calls for more penalty. More data call for a smaller
    $\lambda / N$, while $\lambda^*$ itself hardly moves.""",
    "U-shaped curves whose lowest point moves right with more noise and left with more examples.",
)
def validation_curves(trial: Trial) -> list[Panel]:
    def curve(count: int, noise: float, label: str, colour: int) -> list[Line | Points | Landmark]:
        X = legvander(np.linspace(-1, 1, count), 6)
        b = trial.rng.normal(0, 0.5, (300, 7)) @ X.T + trial.rng.normal(0, noise, (300, count))
        shares = np.geomspace(1e-3, 3, 41)
        errors = np.mean(shortcut(X, b, count * shares[:, None]) ** 2, axis=(0, 2))
        refits = [np.mean(left_out_residuals(X, b.T, count * s) ** 2) for s in shares[::8]]
        lowest = errors.argmin()
        return [
            Line(shares, errors, rf"{label}: $\lambda^* = {count * shares[lowest]:.1f}$", colour),
            Points(shares[::8], refits, colour=colour),
            Landmark(shares[lowest], errors[lowest], ""),
        ]

    by_noise = [curve(15, s, rf"$\sigma = {s}$", c) for c, s in enumerate((0.25, 0.5, 0.75))]
    by_count = [curve(n, 0.5, f"$N = {n}$", c) for c, n in enumerate((12, 24, 96))]
    panel = partial(Panel, r"$\lambda / N$", r"$E_{\mathrm{cv}}$", log_x=True, y_range=(0, 1.4))
    return [panel(sum(by_noise, []), "$N = 15$"), panel(sum(by_count, []), r"$\sigma = 0.5$")]

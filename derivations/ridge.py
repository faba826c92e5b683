r"""Ridge regression

Linear regression is the one model for which weight decay can be followed to the end with no
approximation. Without a penalty the fit breaks down when features are nearly copies of each
other, or outnumber the examples. With one it always has a single answer, and we can say how many
parameters that answer really uses.

Lecture: deep_learning, part 8
"""

import numpy as np

from symreg.script import (
    Derivation,
    Line,
    Panel,
    Points,
    Sum,
    Trial,
    argmin,
    equal,
    grad,
    half,
    identity,
    trace,
    unit,
)
from symreg.solvers.least_squares import augmented, augmented_precisely, sensitivity
from symreg.solvers.problems import design

d = Derivation()
N, n, i = d.scalars("N n i")
X = d.matrix("X", N, n, "the inputs, a row for each of $N$ examples")
y = d.vector("y", N, "the targets")
w = d.vector("w", n, "the weights")
w_star = d.vector("w^*", n, "the best weights with no penalty")
w_tilde = d.vector(r"\tilde{w}", n, "the best weights with the penalty")
alpha = d.scalar("alpha", "the strength of the penalty")
J = d.function("J", "the summed squared error")
J_tilde = d.function(r"\tilde{J}", "the error plus the penalty")
I = identity(n)

d.define(J(w), (X * w - y).T * (X * w - y), "The cost adds up the squared residuals.")

with d.section("Least squares"):
    slope = d.work_out(grad(J(w), w), "Expand and differentiate.", tidy=2 * X.T * (X * w - y))
    d.assume(X.is_("full column rank"), "For now, no feature is a combination of the others.")
    flat = d.assume(slope.rhs.subs({w: w_star}) == 0, "The gradient vanishes at the best weights.")
    normal = d.step(X.T * X * w_star == X.T * y, "These are the normal equations.", flat)
    least_squares = d.result(
        "least_squares",
        d.solve(normal, w_star, r"Full column rank makes $X^\top X$ invertible."),
        "The least-squares weights",
        r"""Everything hangs on the inverse. If two features are nearly the same, $X^\top X$ has an
        eigenvalue near zero, and a little noise in $y$ moves the weights a long way.""",
    )

d.section("Adding the penalty")
d.assume(alpha > 0, "The penalty is switched on. From here $X$ may be any matrix at all.")
d.settings({alpha: 0.1}, subject_to=[alpha >= 1e-12, alpha <= 1e12])
d.define(J_tilde(w), J(w) + alpha * w.T * w, "Large weights now have a price.")
slope = d.work_out(
    grad(J_tilde(w), w),
    r"The penalty adds $2 \alpha w$ to the gradient.",
    tidy=2 * X.T * (X * w - y) + 2 * alpha * w,
)
flat = d.assume(slope.rhs.subs({w: w_tilde}) == 0, r"Let $\tilde{w}$ be where it vanishes.")
normal = d.step(
    (X.T * X + alpha * I) * w_tilde == X.T * y,
    r"The normal equations again, with $\alpha$ added along the diagonal.",
    flat,
)
definite = d.step(
    (X.T * X + alpha * I).is_("positive definite"),
    r"$X^\top X$ has no negative eigenvalue, and $\alpha$ lifts each of them above zero.",
)
solved = d.solve(normal, w_tilde, "So the matrix can be inverted.", definite)
lowest = d.step(
    argmin(J_tilde(w), w) == solved.rhs,
    "The cost curves upward in every direction, so this is its one minimum.",
    definite,
)
weights = d.result(
    "weights",
    lowest,
    "The ridge weights",
    r"""The penalty lays a ridge of $\alpha$ along the diagonal. It makes every feature
    look as if it varied more than it does, so features that barely vary get little weight.""",
)
d.pitfall(
    r"A stray $\frac{1}{2}$ in the penalty",
    argmin(J(w) + half * alpha * w.T * w, w) == solved.rhs,
    r"""Halving the penalty but not the error is ridge with $\alpha / 2$. For $X = y = 1$ and
    $\alpha = 2$ the cost is $(w - 1)^2 + w^2$, which is lowest at $1/2$; the formula says $1/3$.
    Halve both terms, or neither.""",
)
d.step(
    argmin(J(w) + half * alpha * w.T * w, w) == solved.rhs.subs({alpha: alpha / 2}),
    "This is what the halved penalty gives.",
    lowest.at({alpha: alpha / 2}),
)

d.section("The dual form")
pushed = d.step(
    (X.T * X + alpha * I) * X.T == X.T * (X * X.T + alpha * identity(N)),
    r"Both sides are $X^\top X X^\top + \alpha X^\top$.",
)
dual = d.result(
    "dual",
    d.then(
        solved,
        X.T * (X * X.T + alpha * identity(N)).inv() * y,
        "Multiply that by the inverse of one bracket on the left, and of the other on the right.",
        [pushed, definite],
    ),
    "The dual form",
    r"""The matrix to invert is now $N \times N$, which is cheaper when features outnumber
    examples. The weights are a combination of the rows of $X$, and the data enter the inverse
    only through inner products: this is where kernel methods start.""",
)

d.section("Effective degrees of freedom")
S = d.matrix("S", N, N, "the matrix that turns targets into fitted values")
Q = d.matrix("Q", n, n, r"the eigenvectors of $X^\top X$, as columns")
Lambda = d.matrix("Lambda", n, n, "its eigenvalues, on the diagonal")
lam = d.family(r"\lambda_{#}", "one eigenvalue")
d.say(
    """The fitted values are linear in $y$. The diagonal entry $S_{ii}$ says how far the fit at
    example $i$ follows its own target, so the trace counts how many things the model is free to
    copy from the data."""
)
d.define(S, X * (X.T * X + alpha * I).inv() * X.T, r"The fitted values are $X \tilde{w} = S y$.")
spectral = d.cite("spectral theorem", X.T * X, Q, Lambda, reason="Take its eigenvectors.")
u = d.vector("u", N)
d.example(X, u * unit(1, n).T * Q.T)
d.example(Lambda, u.T * u * unit(1, n) * unit(1, n).T)
d.define(lam[i], Lambda[i, i], "Name the eigenvalues.")
gram = d.step(Lambda == (X * Q).T * X * Q, r"Multiply by $Q^\top$ and by $Q$.", spectral)
signs = d.step(Lambda.is_("positive semidefinite"), "So they are squared lengths.", gram)
cycled = d.step(
    equal(
        trace(S),
        trace((X.T * X + alpha * I).inv() * X.T * X),
        trace((Lambda + alpha * I).inv() * Lambda),
    ),
    "A trace lets the factors go round in a cycle, and then $Q$ cancels.",
    [spectral, definite, signs],
)
freedom = d.result(
    "degrees_of_freedom",
    d.then(cycled, Sum(lam[i] / (lam[i] + alpha), (i, 1, n)), "Both matrices are diagonal.", signs),
    "Effective degrees of freedom",
    r"""A direction counts as a whole parameter if $\lambda_i \gg \alpha$, and as none if
    $\lambda_i \ll \alpha$. As $\alpha$ grows the count slides from the rank of $X$ to zero. It
    depends on the units of the features, so standardise them first.""",
)

SHAPES = [(5, 1, 1.0), (40, 10, 10.0), (20, 60, 10.0), (250, 200, 1e6)]


@d.check(least_squares)
def against_least_squares(trial: Trial) -> None:
    for rows, columns, condition in [(5, 1, 1.0), (40, 10, 10.0), (250, 200, 1e3)]:
        A, b = design(trial.rng, rows, columns, condition), trial.rng.standard_normal(rows)
        formula = least_squares.evaluate(X=A, y=b)
        name = f"least squares, {rows} × {columns}"
        scale = condition * np.linalg.norm(b)
        trial.compare(name, formula, augmented(A, b, 0), condition=condition**2, scale=scale)


@d.check(weights, dual, freedom)
def against_augmented_rows(trial: Trial) -> None:
    strength = trial["alpha"]
    # Least squares with a residual magnifies rounding in the targets by σ_max / σ_min² of the
    # augmented matrix. No singular value of the design is above 1.
    gain = np.sqrt(1 + strength) / strength
    for rows, columns, condition in SHAPES:
        A, b = design(trial.rng, rows, columns, condition), trial.rng.standard_normal(rows)
        size = f"{rows} × {columns}" + (", singular" if rows < columns else "")
        fitted = augmented(A, b, strength)
        scale = max(np.linalg.norm(b), abs(fitted).max())
        for name, result in [("ridge", weights), ("dual form", dual)]:
            formula = result.evaluate(X=A, y=b, alpha=strength)
            trial.compare(f"{name}, {size}", formula, fitted, condition=gain, scale=scale)
        count = freedom.evaluate(Lambda=np.diag(np.linalg.eigvalsh(A.T @ A)), alpha=strength)
        name, measured = f"degrees of freedom, {size}", sensitivity(A, strength)
        trial.compare(name, count, measured, condition=gain, scale=columns)


@d.check(weights)
def beyond_float64(trial: Trial) -> None:
    A, b = design(trial.rng, 8, 4, condition=1e12), trial.rng.standard_normal(8)
    formula = weights.evaluate(X=A, y=b, alpha=1e-24, digits=60)
    trial.compare(
        "ridge, condition 1e24, to 60 digits", formula, augmented_precisely(A, b, 1e-24, 60)
    )


@d.figure(
    r"""Ridge on five correlated features. Curves are the derived formulas and dots are refits.
    The weights shrink as a whole, though one may grow or change sign on the way, and none
    stays at zero.""",
    "Five weights tend to zero as the penalty grows, and the degrees of freedom fall from 5 to 0.",
)
def paths(trial: Trial) -> list[Panel]:
    A = design(trial.rng, 30, 5)
    b = A @ np.array([3, -2, 1.5, 0.5, -1]) + 0.05 * trial.rng.standard_normal(30)
    strengths = np.geomspace(1e-4, 1e2, 97)
    some = strengths[::8]
    curves = np.array([weights.evaluate(X=A, y=b, alpha=a) for a in strengths])
    refits = np.array([augmented(A, b, a) for a in some])
    lines = [Line(strengths, curves[:, k], f"$w_{k + 1}$", colour=k) for k in range(5)]
    dots = [Points(some, refits[:, k], colour=k) for k in range(5)]
    count = freedom.evaluate(Lambda=np.diag(np.linalg.eigvalsh(A.T @ A)), alpha=strengths)
    counted = [Line(strengths, count), Points(some, [sensitivity(A, a) for a in some])]
    return [
        Panel(r"$\alpha$", "weight", [*lines, *dots], log_x=True),
        Panel(r"$\alpha$", "degrees of freedom", counted, log_x=True),
    ]

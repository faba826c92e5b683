r"""Hard and soft constraints

A polynomial of high degree can pass through every noisy point and be far off in between. One cure
is to forbid the high degrees, but we must then know which ones to forbid. A gentler cure keeps
every degree and gives the weights a budget to share, which the data decide how to spend.

Lecture: learning_from_data, part 4
"""

import numpy as np
from numpy.polynomial.legendre import legval, legvander

from symreg.script import (
    Derivation,
    Line,
    Panel,
    Points,
    Rule,
    Sum,
    Trial,
    argmin,
    between,
    chain,
    for_all,
    grad,
    identity,
    legendre,
    norm,
    sign,
    zeros,
)
from symreg.solvers.least_squares import within_budget
from symreg.solvers.problems import design

d = Derivation()
x, q, C1, C2 = d.scalars("x q C_1 C_2")
N = d.scalar("N", "the number of examples")
k = d.scalar("k", "the number of weights, $Q + 1$ for a polynomial")
Z = d.matrix("Z", N, k, "the features, a row for each example")
y = d.vector("y", N, "the targets")
w, v = d.vector("w", k, "the weights"), d.vector("v", k)
w_lin = d.vector(r"w_{\mathrm{lin}}", k, "the least-squares weights")
w_reg = d.vector(r"w_{\mathrm{reg}}", k, "the regularized weights")
C = d.scalar("C", r"the budget for $w^\top w$")
lam = d.scalar("lambda", "the strength of the penalty")
E_in = d.function(r"E_{\mathrm{in}}", "the error on the sample")
I = identity(k)

with d.section("A hard constraint is a smaller model"):
    Q, weight = d.scalar("Q", "the highest degree"), d.family("w_{#}")
    d.assume(
        [between(Q, 3), for_all(q, weight[q] == 0, where=between(q, 3, Q))],
        r"In the polynomials $\mathcal{H}_Q$, say with $Q = 10$, fix the high weights at zero.",
    )
    term = weight[q] * legendre(q, x)
    hard = d.result(
        "hard",
        d.step(Sum(term, (q, 0, Q)) == Sum(term, (q, 0, 2)), "Those terms drop out."),
        "The hard constraint",
        r"""What is left is exactly $\mathcal{H}_2$. So choosing a degree is already a way to
        constrain weights, though one that moves only in whole steps.""",
    )

with d.section("A soft constraint gives nested models"):
    d.say(
        r"""Ask instead that $\sum_q w_q^2 = w^\top w \le C$. Call the hypotheses
        $h(x) = w^\top z$ that meet this $\mathcal{H}(C)$. No weight has to be zero, and $C$ can be
        any positive number."""
    )
    d.assume(chain(0, "<", C1, "<", C2), "Compare two budgets.")
    d.assume(v.T * v <= C1, r"Take any member $v$ of $\mathcal{H}(C_1)$.")
    nested = d.step(v.T * v <= C2, r"It is in $\mathcal{H}(C_2)$ too: the sets are nested.")
    d.say(
        r"Now classify by the sign of $w^\top z$, and let $y$ label the rows of $Z$ with $\pm 1$."
    )
    mistakes = norm(sign(Z * w) - y) ** 2
    missed = d.assume(
        for_all(w, mistakes >= 1, where=w.T * w <= C2),
        "Suppose that every member of the larger set gets some label wrong.",
    )
    d.example(Z, zeros(N, k))
    d.step(
        mistakes.subs({w: v}) >= 1,
        "Then so does every member of the smaller set.",
        [missed.at({w: v}), nested],
    )
    d.say(
        r"""So points that $\mathcal{H}(C_1)$ shatters, $\mathcal{H}(C_2)$ shatters too, and
        $d_{\mathrm{VC}}(\mathcal{H}(C_1)) \le d_{\mathrm{VC}}(\mathcal{H}(C_2))$: a smaller budget
        never worsens the VC bound. It need not improve it, since scaling $w$ down changes no sign.
        The gain shows where the size of a prediction matters, as it does in regression."""
    )

d.section("When the budget is enough")
d.define(E_in(w), 1 / N * norm(Z * w - y) ** 2, r"We minimise this over $\mathcal{H}(C)$.")
best = argmin(E_in(w), w, where=w.T * w <= C)
with d.suppose():
    d.assume(Z.is_("full column rank"), "Suppose that no feature is a combination of the others.")
    free = d.define(w_lin, (Z.T * Z).inv() * Z.T * y, "Least squares, with no budget.")
    excess = d.step(
        E_in(w) - E_in(w_lin) == 1 / N * norm(Z * (w - w_lin)) ** 2,
        "Its residual is orthogonal to the columns of $Z$, so the cross term vanishes.",
    )
    with d.suppose(v != 0):
        moves = d.step(norm(Z * v) ** 2 > 0, "Any change in the weights changes the fit.")
    with d.suppose(w != w_lin):
        worse = d.step(
            E_in(w) > E_in(w_lin),
            "So all other weights do worse.",
            [excess, moves.at({v: w - w_lin})],
        )
    d.assume(w_lin.T * w_lin <= C, "Suppose that we can afford least squares.")
    inside = d.result(
        "inside",
        d.step(
            best == free.rhs, "The best of all weights is then the best allowed.", worse.for_all(w)
        ),
        "The solution inside the ball",
        "A constraint that least squares already meets does nothing at all.",
    )

d.section("When the budget is too small")
d.say(
    """If least squares costs too much, we expect to spend the whole budget, and to stop where the
    error can only be lowered by going outward. There the gradient points against $w$."""
)
d.assume(lam > 0, r"Write the ratio of the two as $2 \lambda / N$, which will be convenient.")
slope = d.work_out(grad(E_in(w), w), "The gradient.", tidy=2 / N * Z.T * (Z * w - y))
balance = d.assume(slope.rhs.subs({w: w_reg}) == -(2 * lam / N * w_reg), "It points against $w$.")
solved = d.solve(
    balance,
    w_reg,
    "Collect the terms. The matrix is positive definite, whatever $Z$ is.",
    tidy=(Z.T * Z + lam * I).inv() * Z.T * y,
)
d.assume(w_reg.T * w_reg == C, r"Choose $\lambda$ so that exactly the budget is spent.")
d.example(C, w_reg.T * w_reg)
with d.suppose(v != 0):
    curved = d.step(v.T * (Z.T * Z + lam * I) * v > 0, r"It is $\|Zv\|^2 + \lambda \|v\|^2$.")
change = w - w_reg
excess = d.step(
    N * (E_in(w) - E_in(w_reg)) == change.T * (Z.T * Z + lam * I) * change + lam * (C - w.T * w),
    "To confirm the guess, compare it with any other $w$, and complete the square.",
)
with d.suppose(w.T * w <= C, w != w_reg):
    worse = d.step(
        E_in(w) > E_in(w_reg),
        "The first term is positive, and the second is not negative.",
        [excess, curved.at({v: change})],
    )
lowest = d.step(best == w_reg, "So nothing else within the budget does as well.", worse.for_all(w))
boundary = d.result(
    "boundary",
    d.then(lowest, solved.rhs, "Write the weights out.", solved),
    "The solution on the boundary",
    r"""These are the ridge weights. Every budget that is too small for least squares has such a
    $\lambda$, but it depends on the data and has to be searched for. That is a good reason to
    choose $\lambda$ directly, as the augmented error does.""",
)


@d.check(hard)
def against_the_full_series(trial: Trial) -> None:
    weights, points = np.pad(trial.rng.standard_normal(3), (0, 8)), trial.rng.uniform(-1, 1, 9)
    formula = hard.evaluate(w=dict(enumerate(weights)), x=points)
    trial.compare(
        "degree 10 with zeros", formula, legval(points, weights), scale=abs(weights).sum()
    )


@d.check(inside, boundary)
def against_projected_gradient(trial: Trial) -> None:
    for rows, columns in [(5, 1), (40, 10), (250, 200)]:
        A, b = design(trial.rng, rows, columns, 3), trial.rng.standard_normal(rows)
        formula = inside.evaluate(Z=A, y=b)
        found = within_budget(A, b, 2 * formula @ formula)
        trial.compare(f"inside, {rows} × {columns}", formula, found, condition=100)
    for rows, columns, condition, note in [
        (5, 1, 1, ""),
        (20, 60, 10, ", singular"),
        (250, 200, 1e8, ", ill-conditioned"),
    ]:
        A, b = design(trial.rng, rows, columns, condition), trial.rng.standard_normal(rows)
        formula = boundary.evaluate({lam: 0.2}, Z=A, y=b)
        found = within_budget(A, b, formula @ formula)
        trial.compare(f"boundary, {rows} × {columns}{note}", formula, found, condition=100)


@d.figure(
    """Left: fourth-order fits to five noisy points. The free fit hits them all and swings wide;
    the fit on a budget stays nearer the target. Right: the error on the sample falls as the budget
    grows, until least squares is affordable. Curves are the derived formulas, and dots on them
    come from projected gradient descent.""",
    "A wildly swinging fit and a calm one through five points, and an error that falls to zero.",
)
def free_and_restricted(trial: Trial) -> list[Panel]:
    inputs, grid = np.array([-0.9, -0.5, -0.1, 0.35, 0.8]), np.linspace(-1, 1, 121)
    target = np.array([0.3, 0.5, 0.4])
    A, b = legvander(inputs, 4), legval(inputs, target) + np.array([-0.2, 0.3, -0.3, 0.3, -0.2])
    free, held = inside.evaluate(Z=A, y=b), boundary.evaluate({lam: 0.5}, Z=A, y=b)
    fits: list[Line | Points] = [Line(grid, legval(grid, target), "target", 2, dashed=True)]
    for colour, (name, weights) in enumerate([("free", free), (f"$C = {held @ held:.2f}$", held)]):
        found = within_budget(A, b, weights @ weights)
        fits.append(Line(grid, legval(grid, weights), name, colour))
        fits.append(Points(grid[::20], legval(grid[::20], found), colour=colour))

    def error(weights: np.ndarray) -> np.ndarray:
        return np.mean((weights @ A.T - b) ** 2, axis=-1)

    path = np.vstack([boundary.evaluate({lam: np.geomspace(50, 1e-4, 80)}, Z=A, y=b), free])
    most = 1.4 * free @ free
    budgets = np.linspace(0.02, 1, 10) * most
    errors: list[Line | Points | Rule] = [
        Line([*(path**2).sum(axis=1), most], error(np.vstack([path, free])), colour=1),
        Points(budgets, error(np.array([within_budget(A, b, c) for c in budgets])), colour=1),
        Rule(x=free @ free, label="cost of least squares"),
    ]
    return [
        Panel("$x$", "$y$", [*fits, Points(inputs, b, "data", 3)]),
        Panel("$C$", r"$E_{\mathrm{in}}$", errors),
    ]

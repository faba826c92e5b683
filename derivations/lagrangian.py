r"""Penalties as constraints

Instead of charging for large weights we could forbid them. A constraint looks harder to handle
than a penalty, but Lagrange's trick turns one into the other: let an opponent set the price of
breaking each rule. This also explains what $\alpha$ is. It is the price at which the weights
choose, of their own accord, to stay within a budget.

Lecture: deep_learning, part 10
"""

import numpy as np

from symreg.script import (
    Derivation,
    Line,
    Max,
    Panel,
    Points,
    Rule,
    Sum,
    Trial,
    between,
    chain,
    diff,
    equal,
    for_all,
    grad,
    let,
    maximum,
    minimum,
    norm,
    ones,
    oo,
    unit,
    zeros,
)
from symreg.solvers.descent import decayed_minimum, onto_ball, onto_simplex, projected_gradient
from symreg.solvers.multipliers import dual_ascent, price_of_budget
from symreg.solvers.problems import Bowl, bowl, bowls, tilted_bowl

d = Derivation()
n, p, q, i, j, t = d.scalars("n p q i j t")
x, v = d.vector("x", n), d.vector("v", n)
x_star = d.vector("x^*", n, "the best feasible point")
f = d.function("f", "the objective")
g = d.function("g", "$p$ constraints that must be zero", rows=p)
h = d.function("h", "$q$ constraints that must not be positive", rows=q)
L = d.function("L", "the generalised Lagrangian")
lam = d.vector("lambda", p, "a multiplier for each equality")
alpha = d.vector("alpha", q, "a multiplier for each inequality")
feasible = (g(x) == 0) & (h(x) <= 0)

with d.section("The generalised Lagrangian"):
    d.say(
        r"We want the lowest $f(x)$ among the feasible points, where $g(x) = 0$ and $h(x) \le 0$."
    )
    d.define(
        L(x, lam, alpha),
        f(x) + lam.T * g(x) + alpha.T * h(x),
        r"Put a price on each constraint. The opponent picks any $\lambda$ and $\alpha \ge 0$.",
    )
    d.step(
        L(x, lam, alpha)
        == f(x) + Sum(lam[i] * g(x)[i], (i, 1, p)) + Sum(alpha[j] * h(x)[j], (j, 1, q)),
        "Written out, there is a term for each constraint.",
    )
    worst = maximum(maximum(L(x, lam, alpha), alpha, where=alpha >= 0), lam)
    with d.suppose(feasible):
        with d.suppose(alpha >= 0):
            capped = d.step(
                L(x, lam, alpha) <= f(x),
                "At a feasible point the first sum is zero, and no term of the second is positive.",
            )
        settled = d.step(
            maximum(L(x, lam, alpha), alpha, where=alpha >= 0) == f(x),
            r"The opponent can do no better than $\alpha = 0$.",
            capped.for_all(alpha),
        )
        inside = d.result(
            "inner_maximum",
            d.step(worst == f(x), r"And $\lambda$ makes no difference.", settled.for_all(lam)),
            "On the feasible set, the prices change nothing",
            "Whoever keeps the rules pays no fine, and is left with the objective itself.",
        )
    with d.suppose(g(x) != 0):
        ray = d.step(
            L(x, t * g(x), zeros(q)) == f(x) + t * norm(g(x)) ** 2,
            "If an equality fails, price it in proportion to its error.",
        )
        d.step(worst == oo, "That grows without bound with $t$.", ray.for_all(t))
    with d.suppose(between(j, 1, q), h(x)[j] > 0):
        ray = d.step(
            L(x, zeros(p), t * unit(j, q)) == f(x) + t * h(x)[j],
            "If an inequality fails, raise its price alone.",
        )
        d.step(worst == oo, "Again there is no bound.", ray.for_all(t))
    d.assume(
        [g(x_star) == 0, h(x_star) <= 0, for_all(x, f(x) >= f(x_star), where=feasible)],
        "Suppose that the constrained problem has a solution.",
    )
    walls = d.matrix("A", p, n) * (x - x_star)
    d.example(f(x), norm(x - x_star) ** 2 - ones(p).T * walls)
    d.example(g(x), walls)
    d.example(h(x), (x - x_star)[n] * ones(q) - ones(q))
    d.step(minimum(f(x), x, where=feasible) == f(x_star), "This is the value that we are after.")
    minimax = d.result(
        "minimax",
        d.step(
            minimum(worst, x, where=feasible) == f(x_star),
            "A point that costs infinity is never chosen, and every other costs $f(x)$.",
            inside.for_all(x),
        ),
        "The constrained problem as a game",
        r"""The opponent enforces the rules, so we may as well let $x$ be anything:
        $\min_x \max_\lambda \max_{\alpha \ge 0} L$ has the same value and the same solution. That
        value is the lowest $f$ on the feasible set, and usually not the lowest $f$ of all.""",
    )

    d.section("The conditions at a solution")
    lam_star, alpha_star = d.vector(r"\lambda^*", p), d.vector(r"\alpha^*", q)
    G, H = diff(g(x), x, at=x_star), diff(h(x), x, at=x_star)
    d.assume(
        [G.is_("full row rank"), G * v == 0, h(x_star) + H * v < 0],
        """A constraint qualification. To first order, no equality repeats the others, and some
        step $v$ keeps them all while leading strictly inside the inequalities.""",
    )
    d.example(v, zeros(n))
    kkt = d.cite(
        "KKT conditions",
        f(x),
        g(x),
        h(x),
        x,
        x_star,
        v,
        lam_star,
        alpha_star,
        reason="Then there are prices that meet the conditions of Karush, Kuhn and Tucker.",
    )
    d.example(lam_star, ones(p))
    d.example(alpha_star, zeros(q))
    d.step(
        grad(L(x, lam_star, alpha_star), x, at=x_star) == 0,
        "The first says that $L$ is level in $x$.",
        kkt,
    )
    d.step(
        equal(grad(L(x_star, lam, alpha_star), lam), g(x_star), 0), r"It is level in $\lambda$ too."
    )
    d.step(
        chain(grad(L(x_star, lam_star, alpha), alpha), "=", h(x_star), "<=", 0),
        r"In $\alpha$ it need not be.",
    )
    with d.suppose(between(j, 1, q)):
        slack = d.step(
            alpha_star[j] * h(x_star)[j] == 0, "In its place comes complementary slackness.", kkt
        )
        with d.suppose(h(x_star)[j] < 0):
            d.step(alpha_star[j] == 0, "An inequality with room to spare has no price.", slack)
    balance = d.result(
        "balance",
        d.step(
            grad(f(x), x, at=x_star) == -G.T * lam_star - H.T * alpha_star,
            "Only the others push back.",
            kkt,
        ),
        "The balance of forces",
        r"""The pull of the objective is balanced by the walls that $x^*$ touches. These conditions
        are necessary, but without convexity a saddle or a maximum can meet them too. Without the
        qualification they can fail: the only point with $x^2 \le 0$ minimises $f(x) = x$, and no
        price balances a slope of $1$ there.""",
    )

d.section("A budget for the weights")
theta = d.vector("theta", n, "the parameters")
theta_star = d.vector(r"\theta^*", n, "the best parameters within the budget")
theta_0 = d.vector(r"\theta^{(0)}", n)
J, Omega = d.function("J", "the loss"), d.function("Omega", "the size of the parameters")
k, price, price_star = d.scalar("k", "the budget"), d.scalar("alpha"), d.scalar(r"\alpha^*")
s = d.scalar("s")
within = Omega(theta) <= k
d.define(L(theta, price), J(theta) + price * (Omega(theta) - k), "One inequality has one price.")
d.settings({k: 1}, subject_to=[k > 0])
d.pitfall(
    r"Setting the gradient in $x$, $\lambda$ and $\alpha$ to zero",
    diff(L(theta_star, price), price) == 0,
    r"""That would force every inequality to hold with equality. Here the loss is lowest at the
    origin, well inside the budget, and the derivative by $\alpha$ is $-k$. The right conditions
    are $\alpha \ge 0$ and $\alpha h = 0$: either the price is zero or the constraint is tight.""",
    on=[
        let(J(theta), norm(theta) ** 2),
        let(Omega(theta), norm(theta) ** 2),
        k > 0,
        let(theta_star, zeros(n)),
    ],
)
d.assume(
    [Omega(theta_star) <= k, for_all(theta, J(theta) >= J(theta_star), where=within)],
    r"""Let $\theta^*$ be best within the budget. We allow $\Omega = k$, since a strict limit
    could be approached and never reached.""",
)
d.example(J(theta), norm(theta - (1 + Max(s, 0)) * theta_star) ** 2)
d.example(Omega(theta), norm(theta) ** 2)
d.example(k, norm(theta_star) ** 2 + Max(-s, 0))
worst = maximum(L(theta, price), price, where=price >= 0)
with d.suppose(within):
    kept = d.step(worst == J(theta), r"As before, the opponent settles for $\alpha = 0$.")
with d.suppose(Omega(theta) > k):
    d.step(worst == oo, "Over budget, the fine has no limit.")
d.step(
    minimum(worst, theta, where=within) == J(theta_star),
    r"So $\theta^*$ solves $\min_\theta \max_{\alpha \ge 0} L$.",
    kept.for_all(theta),
)

d.section("The budget as a penalty")
theta_tilde = d.vector(r"\tilde{\theta}", n, "the best parameters under a penalty")
no_better = J(theta) + price * Omega(theta) >= J(theta_tilde) + price * Omega(theta_tilde)
with d.suppose(price >= 0, no_better, Omega(theta) <= Omega(theta_tilde)):
    d.step(
        J(theta) >= J(theta_tilde),
        """Every penalty sets a budget: its minimum has the lowest loss for its size or less. The
        way back, from a budget to a penalty, needs convexity.""",
    )
slope, normal = grad(J(theta), theta, at=theta_star), grad(Omega(theta), theta, at=theta_star)
move = theta - theta_star
convex_loss = d.assume(
    for_all(theta, J(theta) >= J(theta_star) + slope.T * move),
    r"The loss is convex, so it lies above its tangent plane at $\theta^*$.",
)
convex_size = d.assume(
    for_all(theta, Omega(theta) >= Omega(theta_star) + normal.T * move), "So is the penalty."
)
d.assume(Omega(theta_0) < k, "Some parameters are strictly within the budget.")
d.example(theta_0, zeros(n))
kkt = d.cite(
    "KKT conditions for inequalities",
    *(J(theta), Omega(theta) - k, theta, theta_star, theta_0 - theta_star, price_star),
    reason="The step towards them leads inside, so there is a price that meets the conditions.",
    using=convex_size.at({theta: theta_0}),
)
penalised = J(theta) + price_star * Omega(theta)
at_best = penalised.subs({theta: theta_star})
tangent = d.step(
    penalised >= at_best + (slope + price_star * normal).T * move,
    r"Add the two tangent planes, the second times $\alpha^* \ge 0$.",
    [convex_loss, convex_size, kkt],
)
equivalent = d.result(
    "penalty",
    d.step(penalised >= at_best, "The gradients cancel.", [tangent, kkt]),
    "A budget is a penalty",
    r"""The best parameters within the budget also minimise $J + \alpha^* \Omega$ with no budget
    at all. Choosing $k$ and choosing $\alpha$ are two ways to turn one dial, though which
    $\alpha$ goes with which $k$ depends on the data. For a loss that is not convex there can be
    budgets that no penalty imitates.""",
)
with d.suppose(Omega(theta_star) < k):
    free = d.step(price_star == 0, "An inactive constraint: there is room left, at no price.", kkt)
    d.step(J(theta) >= J(theta_star), "Then nothing is regularized.", [free, equivalent])
with d.suppose(price_star > 0):
    d.step(Omega(theta_star) == k, "An active one: at any other price the budget is spent.", kkt)
with d.suppose(normal != 0):
    multiplier = d.result(
        "multiplier",
        d.step(
            price_star == -(normal.T * slope / norm(normal) ** 2),
            r"To find the price, multiply the balance of the gradients by $\nabla \Omega^\top$.",
            kkt,
        ),
        "The price of the budget",
        r"""This is how fast the loss would fall for each extra unit of budget. A tight budget has a
        high price, which is a strong penalty, and the price drops to zero once the budget covers
        the unconstrained minimum.""",
    )


@d.check(inside, minimax, balance)
def on_the_simplex(trial: Trial) -> None:
    """The weights add up to 1 and none is negative: one equality, and an inequality for each."""
    for size in (2, 10, 200):
        shape = bowl(trial.rng, np.linspace(1, 0.5, size))
        loss = Bowl(shape.axes, shape.curvatures, (1 + 2 * shape.centre) / size)
        best = projected_gradient(loss.gradient, onto_simplex, np.zeros(size), 1)
        rows = np.vstack([np.ones(size) / np.sqrt(size), -np.eye(size)])
        bounds = np.eye(size + 1)[0] / np.sqrt(size)
        prices, value = dual_ascent(loss, rows, bounds, equalities=1)
        # The dual problem is at worst this ill-conditioned, when one weight alone is not zero.
        margin = {"condition": 8 * size, "scale": 1 + abs(prices).max()}
        formula = minimax.evaluate(f=loss.loss, x_star=best)
        trial.compare(f"value of the game, n = {size}", formula, value, **margin)
        known = {G: rows[:1], H: rows[1:], lam_star: prices[:1], alpha_star: prices[1:]}
        formula = balance.evaluate(known, n=size)
        trial.compare(f"balance, n = {size}", formula, loss.gradient(best), **margin)
        point = trial.rng.dirichlet(np.ones(size))
        bids = np.linspace(0, 9, 50)[:, None] * trial.rng.exponential(size=(50, size + 1))
        highest = loss.loss(point) + (bids @ (rows @ point - bounds)).max()
        formula = inside.evaluate(f=loss.loss, x=point)
        trial.compare(f"highest of 50 prices, n = {size}", formula, highest, scale=bids.max())


def within_budget(loss: Bowl, budget: float) -> tuple[np.ndarray, float]:
    """The best weights with half their squared length at most `budget`, and the derived price."""
    start = np.zeros_like(loss.centre)
    best = projected_gradient(loss.gradient, onto_ball(2 * budget), start, 1)
    return best, multiplier.evaluate({slope: loss.gradient(best), normal: best, n: len(best)})


@d.check(equivalent, multiplier)
def against_projected_gradient(trial: Trial) -> None:
    problems = [
        (label, loss, 0.01 * (loss.hessian @ loss.centre) @ loss.centre)
        for label, loss in bowls(trial.rng)
    ]
    roomy = bowl(trial.rng, np.linspace(1, 0.2, 10))
    problems.append(("inactive", roomy, roomy.centre @ roomy.centre))
    problems.append(("budget k", tilted_bowl(), trial["k"]))
    for label, loss, budget in problems:
        best, formula = within_budget(loss, budget)
        found = price_of_budget(loss, budget)
        trial.compare(f"price, {label}", formula, found, condition=100, scale=1 + found)
        free = decayed_minimum(loss.gradient, len(best), found)
        known = {"J": loss.loss, "Omega": lambda u: u @ u / 2, "theta_star": best}
        lowest = loss.loss(free) + found * free @ free / 2
        formula = equivalent.evaluate(known, alpha_star=found)
        trial.compare(f"minimum, {label}", formula, lowest, condition=10, scale=1 + lowest)


@d.figure(
    r"""The price of a budget on $\frac{1}{2} \lVert \theta \rVert^2$, for a loss in two weights.
    The curve is the derived formula at the constrained minimum. Dots are the penalties that a
    search finds to give the same size.""",
    "The price falls as the budget grows, and is zero once the unconstrained minimum fits.",
)
def price_against_budget(trial: Trial) -> Panel:
    loss, budgets = tilted_bowl(), np.linspace(0.25, 4.5, 69)
    marks = [
        Line(budgets, [within_budget(loss, budget)[1] for budget in budgets], "formula"),
        Points(budgets[::4], [price_of_budget(loss, budget) for budget in budgets[::4]], "search"),
        Rule(x=loss.centre @ loss.centre / 2, label="inactive from here"),
    ]
    return Panel("budget $k$", r"price $\alpha^*$", marks)

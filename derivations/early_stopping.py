r"""Early stopping is weight decay in disguise

Stopping gradient descent before it converges is the cheapest regularizer there is, and it adds no
penalty to the loss. Why should it work? Starting from zero, descent learns the steep directions of
the loss quickly and the flat ones slowly. Stop early and the flat ones are still near zero, which
is just what weight decay does. We now make that comparison exact.

Lecture: deep_learning, part 14
"""

import numpy as np

from symreg.script import (
    Contours,
    Derivation,
    Landmark,
    Limit,
    Line,
    O,
    Panel,
    Points,
    Rule,
    Trial,
    between,
    chain,
    diff,
    exp,
    for_all,
    grad,
    half,
    identity,
    let,
    log,
    oo,
)
from symreg.solvers.descent import decayed_minimum, gradient_descent
from symreg.solvers.problems import bowls, plane, tilted_bowl
from symreg.solvers.search import bisect
from symreg.solvers.stopping import flow_gap, matching_steps

d = Derivation()
n, t, i, alpha = d.scalars("n t i alpha")
w, w_star, w_tilde = d.vector("w", n), d.vector("w^*", n), d.vector(r"\tilde{w}", n)
H, Q, Lambda = d.matrix("H", n, n), d.matrix("Q", n, n), d.matrix("Lambda", n, n)
J, J_hat = d.function("J"), d.function(r"\hat{J}")
path = d.family("w^{(#)}", "the weights after $t$ steps", rows=n, index="t")
eps = d.scalar("epsilon", "the learning rate")
lam = d.scalar("lambda", "any one eigenvalue of $H$")
tau = d.scalar("tau", "the number of steps that matches weight decay")
x = d.scalar("x", r"training time in units of one direction's time scale, $\epsilon \tau \lambda$")
I = identity(n)

d.section("Where weight decay ends up")
decayed = d.use("eigen_rescaling", "components", "Recall the components of the penalised minimum.")
decay_form = d.then(
    decayed,
    (I - alpha * (Lambda + alpha * I).inv()) * Q.T * w_star,
    "Write each factor as one minus the share that is held back.",
)
ridge = d.result(
    "weight_decay",
    decay_form,
    "What weight decay holds back",
    r"Of each component it holds back the share $\alpha / (\lambda + \alpha)$.",
)

with d.section("Where gradient descent has got to"):
    gradient = d.use("quadratic_approximation", "gradient", "We descend the same bowl.")
    d.pitfall(
        "A column where a row is needed",
        lambda: J_hat(w) == J(w_star) + half * (w - w_star) * H * (w - w_star),
        r"A column cannot multiply a matrix from the left. The first factor is $(w - w^*)^\top$.",
        printed=r"\hat{J}(w) = J(w^*) + \frac{1}{2} (w - w^*) H (w - w^*)",
    )
    origin = d.assume(path[0] == 0, "Start at the origin.")
    update = d.assume(
        for_all(t, path[t + 1] == path[t] - eps * grad(J_hat(w), w, at=path[t]), between(t, 0)),
        "Each step goes against the gradient, with no penalty.",
    )
    d.assume(between(t, 0), "Take any number of steps.")
    error = d.step(
        path[t + 1] - w_star == (I - eps * H) * (path[t] - w_star),
        "Put in the gradient and subtract $w^*$: each step multiplies the error by one matrix.",
        [update.at({t: t}), gradient.at({w: path[t]})],
    )
    shrink = I - eps * Lambda
    turned = d.step(
        Q.T * (path[t + 1] - w_star) == shrink * Q.T * (path[t] - w_star),
        "Along the eigenvectors that matrix is diagonal.",
        error,
    )
    unrolled = d.step(
        Q.T * (path[t] - w_star) == shrink**t * Q.T * (path[0] - w_star),
        "By induction, $t$ steps multiply by its $t$-th power.",
        turned.for_all(t),
    )
    descent = d.result(
        "descent",
        d.step(
            Q.T * path[t] == (I - shrink**t) * Q.T * w_star,
            "Put in the start, and move $w^*$ to the right.",
            [unrolled, origin],
        ),
        "What early stopping holds back",
        r"""This has the same form as weight decay. After $t$ steps, the share of a component that
        is still missing is $(1 - \epsilon \lambda)^t$.""",
    )
    with d.suppose(between(i, 1, n)):
        d.step(
            (Q.T * path[t])[i] == (1 - (1 - eps * Lambda[i, i]) ** t) * (Q.T * w_star)[i],
            r"Each component moves at a pace set by its own eigenvalue $\lambda = \Lambda_{ii}$.",
            descent,
        )

d.section("When descent converges")
converges = abs(1 - eps * lam) < 1
with d.suppose(converges):
    d.step(
        Limit(abs(1 - eps * lam) ** t, t, oo) == 0,
        r"""The missing share dies away. This must hold for every eigenvalue, so the largest one
        sets the limit $\epsilon < 2 / \lambda$. Past it, each step overshoots by more.""",
    )

d.section("Matching the two")
d.say("It is tempting to set the two matrices of held-back shares equal.")
first = (1 - eps * Lambda[1, 1]) ** t
d.pitfall(
    r"One $\alpha$ for all directions",
    shrink**t == alpha * (Lambda + alpha * I).inv(),
    r"""The matrix equation is $n$ equations in one unknown. Here $\alpha$ is chosen to match the
    first eigenvalue, and another one is then missed. The rule $\tau \approx 1 / (\epsilon \alpha)$
    below needs $\epsilon \lambda \ll 1$ and $\lambda \ll \alpha$ in every direction.""",
    on=[
        t.is_("natural"),
        chain(0, "<", eps * Lambda[1, 1], "<", 1),
        let(alpha, Lambda[1, 1] * first / (1 - first)),
    ],
)
d.assume(
    [eps > 0, lam > 0],
    "Follow one curved direction. In a flat one, both methods leave the component at zero.",
)
d.settings(
    {eps: 0.1, lam: 1, alpha: 0.1, t: 100}, subject_to=[converges, between(t, 0), alpha <= 1e12]
)
d.assume(eps * lam < 1, "The steps are short enough not to overshoot.")
same = (1 - eps * lam) ** tau == alpha / (lam + alpha)
d.say(r"We want both to hold back the same share, so we take the logarithm of each share.")
missing = d.step(log(same.lhs) == tau * log(1 - eps * lam), "The exponent comes down.")
held = d.step(log(same.rhs) == -log(1 + lam / alpha), "Turn the fraction over.")
with d.suppose():
    logged = d.assume(missing.rhs == held.rhs, "Ask that they be equal.")
    steps = d.result(
        "steps",
        d.solve(logged, tau, r"Solve for $\tau$."),
        "The matching number of steps",
        r"""This is exact, though seldom a whole number. It depends on $\lambda$, so in general
        each direction asks for a different stopping time.""",
    )
d.define(tau, steps.rhs, "From now on, stop there.")
d.step(same, "Putting it back shows that the shares do match.")

d.section("The rule of thumb")
leading = d.work_out(Limit(tau, lam, 0, "+"), r"For flat directions, $\lambda$ drops out.")
rule = d.result(
    "rule_of_thumb",
    d.step(
        tau == (1 - lam * (eps + 1 / alpha) / 2) / (eps * alpha) + O(lam, 2),
        "Expand both logarithms to see the first correction.",
    ),
    r"The rule $\tau \approx 1 / (\epsilon \alpha)$",
    r"""The rule is off by a share of about $(\epsilon \lambda + \lambda / \alpha) / 2$, so it needs
    both $\epsilon \lambda \ll 1$ and $\lambda \ll \alpha$. Training for longer, or with a larger
    rate, is like using less weight decay.""",
)
d.step(
    Limit(1 / (tau * eps), lam, 0, "+") == alpha,
    r"Turned round, stopping after $\tau$ steps acts as $\alpha \approx 1 / (\tau \epsilon)$.",
    leading,
)

d.section("How far apart can they be?")
d.say(
    r"""Suppose that we use $\alpha = 1 / (\tau \epsilon)$ in every direction anyway. With small
    steps, each method's factor depends on the one number $x = \epsilon \tau \lambda$."""
)
d.assume(x > 0, "Training has begun.")
stopped = d.work_out(
    Limit(1 - (1 - eps * lam) ** (x / (eps * lam)), eps, 0, "+"),
    "The share that descent has learned, as the steps get smaller and more numerous.",
    tidy=1 - exp(-x),
)
penalised = d.step(
    (lam / (lam + alpha)).subs({alpha: lam / x}) == x / (1 + x),
    "The share that weight decay keeps.",
)
gap = d.result(
    "gap",
    d.step(stopped.rhs - penalised.rhs == 1 / (1 + x) - exp(-x), "Subtract."),
    "The gap between the two",
    """The gap vanishes for very flat and for very steep directions. Solving numerically for the
    zero of the slope below puts its peak at $x = 2.51$, where it is $0.204$. So the two methods
    never differ by much more than a fifth of a component.""",
)
slope = d.work_out(
    diff(gap.rhs, x), "The peak is where this is zero.", tidy=exp(-x) - 1 / (1 + x) ** 2
)

LONGEST_RUN = 20_000


@d.check(descent, ridge)
def against_real_descent(trial: Trial) -> None:
    rate, decay, count = trial["epsilon"], trial["alpha"], min(trial["t"], LONGEST_RUN)
    for label, loss in bowls(trial.rng, largest=trial["lambda"]):
        size, scale = len(loss.centre), np.linalg.norm(loss.centre)
        known = {"Q": loss.axes, "Lambda": np.diag(loss.curvatures), "w_star": loss.centre}
        walked = gradient_descent(loss.gradient, np.zeros(size), rate, count)[-1] @ loss.axes
        formula = descent.evaluate(known, epsilon=rate, t=count)
        trial.compare(
            f"descent for {count} steps, {label}", formula, walked, condition=1 + count, scale=scale
        )
        found = decayed_minimum(loss.gradient, size, decay) @ loss.axes
        formula, condition = ridge.evaluate(known, alpha=decay), loss.condition(decay)
        trial.compare(f"weight decay, {label}", formula, found, condition=condition, scale=scale)


@d.check(steps, rule)
def against_descent_that_passes_ridge(trial: Trial) -> None:
    rate = trial["epsilon"]
    for name, result, ratio in [("exact", steps, 3.0), ("rule of thumb", rule, 0.01)]:
        # With these the match comes after some tens of steps, whatever the rate.
        decay = trial.rng.uniform(0.02, 0.04) / rate
        known = {"epsilon": rate, "alpha": decay, "lambda": ratio * decay}
        counted = matching_steps(rate, ratio * decay, decay)
        dropped = ratio**2 * counted if result is rule else 0
        name = f"steps until descent passes ridge, {name}"
        trial.compare(name, result.evaluate(known), counted, condition=1e4, truncation=dropped)
    if rate * trial["lambda"] < 1:
        trial.value(
            "tau", steps.evaluate(epsilon=rate, alpha=trial["alpha"], lambda_=trial["lambda"])
        )


@d.check(gap)
def against_many_small_steps(trial: Trial) -> None:
    peak = float(bisect(lambda at: -slope.evaluate(x=at), 1, 5))
    trial.value("max_gap", gap.evaluate(x=peak))
    trial.value("x_at_max_gap", peak)
    times, count = np.linspace(0.01, 10, 1000), 2000
    measured = flow_gap(times, count)
    # Euler's method is off by less than 1 / count, and the grid misses the peak by less still.
    trial.compare("gap between the factors", gap.evaluate(x=times), measured, truncation=1 / count)
    trial.compare("largest gap", gap.evaluate(x=peak), measured.max(), truncation=1 / count)


@d.figure(
    r"""Left: from the origin to $w^*$, by taking more steps or by lowering $\alpha$. Right: the
    share of a component that each method keeps. Curves are the derived formulas, and dots are
    real runs.""",
    "Two nearby curves lead from the origin to the minimum, and two factors rise from 0 to 1.",
)
def two_paths(trial: Trial) -> list[Panel]:
    loss, rate = tilted_bowl(), 0.1
    known = {"Q": loss.axes, "Lambda": np.diag(loss.curvatures), "w_star": loss.centre}
    walk = np.array([descent.evaluate(known, epsilon=rate, t=k) for k in range(400)]) @ loss.axes.T
    relax = ridge.evaluate(known, alpha=np.geomspace(1e3, 1e-3, 120)) @ loss.axes.T
    counts = np.array([2, 5, 10, 20, 40, 80, 160])
    walked = gradient_descent(loss.gradient, np.zeros(2), rate, 160)[counts]
    found = np.array([decayed_minimum(loss.gradient, 2, 1 / (rate * k)) for k in counts])
    across, up = np.linspace(-0.5, 3, 61), np.linspace(-0.4, 2.4, 61)
    paths = [
        Contours(across, up, loss.loss(plane(across, up)), [0.02, 0.1, 0.3, 0.8, 1.6], colour=2),
        Line(walk[:, 0], walk[:, 1], "early stopping"),
        Points(walked[:, 0], walked[:, 1]),
        Line(relax[:, 0], relax[:, 1], "weight decay", colour=1),
        Points(found[:, 0], found[:, 1], colour=1),
        Landmark(loss.centre[0], loss.centre[1], "$w^*$"),
    ]
    times, some = np.linspace(0, 10, 101), np.arange(0.5, 10, 1.0)
    shares = [
        Line(times, stopped.evaluate(x=times), "$1 - e^{-x}$"),
        Line(times, penalised.evaluate(x=times), "$x / (1 + x)$", colour=1),
        Line(times, gap.evaluate(x=times), "gap", colour=2),
        Points(some, flow_gap(some, 2000), colour=2),
        Rule(x=float(bisect(lambda at: -slope.evaluate(x=at), 1, 5))),
    ]
    return [
        Panel("$w_1$", "$w_2$", paths, equal_axes=True),
        Panel(r"$x = \epsilon \tau \lambda$", "share kept", shares),
    ]

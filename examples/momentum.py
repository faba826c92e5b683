r"""Momentum on a quadratic

Along a flat direction of curvature $h$, gradient descent with learning rate $\eta$ keeps
$1 - \eta h$ of its error at each step. The right momentum lowers that to about
$1 - \sqrt{\eta h}$.
"""

import numpy as np

from symreg.script import Derivation, Trial, between, for_all, sqrt

d = Derivation()
t = d.scalar("t")
h = d.scalar("h", "the curvature")
eta = d.scalar("eta", "the learning rate")
beta = d.scalar("beta", "the momentum")
r = d.scalar("r", "the rate of convergence")
x = d.family("x_{#}", "the point after $t$ steps", index="t")

d.assume([h > 0, eta > 0, eta * h < 1], "The cost is $h x^2 / 2$, and the learning rate is small.")
d.assume(x[1] == x[0] - eta * h * x[0], "The first step starts from rest.")
update = x[t + 2] == x[t + 1] - eta * h * x[t + 1] + beta * (x[t + 1] - x[t])
rule = d.assume(for_all(t, update, between(t, 0)), "Each later step repeats part of the last.")
d.define(r, 1 - sqrt(eta * h), "This will be the rate.")
d.define(beta, r**2, "Choose the momentum that just avoids overshooting.")
d.assume(between(t, 0), "Take any number of steps.")

gap = x[t + 1] - r * x[t]
shrinks = d.step(x[t + 2] - r * x[t + 1] == r * gap, "The update has $r$ as a double root.", rule)
start = d.step(x[1] - r * x[0] == r * (1 - r) * x[0], r"Since $\eta h = (1 - r)^2$.")
once = d.step(gap == r ** (t + 1) * (1 - r) * x[0], "By induction.", [start, shrinks.for_all(t)])
closed = d.step(x[t] == (1 + (1 - r) * t) * r**t * x[0], "By induction again.", once.for_all(t))
path = d.result("path", closed, "Critically damped momentum", "The error shrinks like $t r^t$.")
d.pitfall("A purely geometric path", x[t] == r**t * x[0], "A double root adds a linear factor.")
d.settings({h: 1, eta: 0.01})


@d.check(path)
def against_a_velocity_loop(trial: Trial) -> None:
    curvature, rate = trial["h"], trial["eta"]
    momentum = (1 - np.sqrt(rate * curvature)) ** 2
    points, velocity = [trial.rng.standard_normal()], 0.0
    for _ in range(50):
        velocity = momentum * velocity - rate * curvature * points[-1]
        points.append(points[-1] + velocity)
    formula = path.evaluate(h=curvature, eta=rate, x={0: points[0]}, t=np.arange(51))
    trial.compare("50 steps", formula, points, condition=50)

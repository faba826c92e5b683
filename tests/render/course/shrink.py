r"""Shrinking by $\alpha$: 100% <b>bold</b> & a_b, café

One weight with a penalty. It costs $5 or $6, {braces} #1 ~ ^ \input{x} *stars* [a](b) α ≤ 中.
"""

import numpy as np

from symreg.script import Derivation, Line, Panel, Points, diff, equal

d = Derivation()
a = d.scalar("a", "the minimum without a penalty")
alpha = d.scalar("alpha", "the strength of the penalty")
w = d.scalar("w")
d.assume(alpha > 0, "The penalty is positive.")
d.settings({alpha: 0.5})

slope = d.step(
    equal(diff((w - a) ** 2 + alpha * w**2, w), 2 * (w - a) + 2 * alpha * w), "Differentiate."
)
best = a / (1 + alpha)
root = d.step(equal(2 * (best - a) + 2 * alpha * best, 0), "The slope vanishes here.", slope)
ratio = d.step(equal(a - alpha * best, best), "Rearrange.", root)
shrunk = d.result("shrunk", ratio, "The shrunk weight", r"It falls as $\alpha$ grows.")

d.section("A long line")
terms = [k * w**k for k in range(1, 25)]
d.step(equal(sum(terms[1:], terms[0]), sum(terms[-2::-1], terms[-1])), "Reverse the sum.")
d.pitfall("A square of a sum", equal((a + w) ** 2, a**2 + w**2), "The term $2aw$ is missing.")


def descend(penalty):
    weight = 0.0
    for _ in range(200):
        weight -= 0.5 * (weight - 1 + penalty * weight) / (1 + penalty)
    return weight


@d.check(shrunk)
def descent(trial):
    trial.compare("Descent", shrunk.evaluate(a=1.0, alpha=trial["alpha"]), descend(trial["alpha"]))
    trial.value("draw", trial.rng.uniform())


@d.figure(r"The weight against $\alpha$.", 'A "falling" curve & points')
def curve(trial):
    x = np.sort(trial.rng.uniform(0, 4, 12))
    derived = Line(x, [shrunk.evaluate(a=1.0, alpha=value) for value in x], "formula & 5%")
    return Panel(r"$\alpha$", r"$\lVert w \rVert$", [derived, Points(x, descend(x), "descent")])

"""The elastic net in one coordinate

Coordinate descent fits an elastic net one weight at a time. With the other weights held fixed
and the feature scaled to unit length, each update has a closed form.
"""

import numpy as np

from symreg.script import Derivation, Max, Trial, argmin, half, sign

d = Derivation()
w = d.scalar("w", "the weight")
z = d.scalar("z", "the best weight with no penalty")
l1 = d.scalar("lambda_1", "the strength of the lasso penalty")
l2 = d.scalar("lambda_2", "the strength of the ridge penalty")
J = d.function("J", "the cost")

d.assume([l1 >= 0, l2 >= 0], "Neither penalty is a reward.")
d.define(J(w), half * (w - z) ** 2 + l1 * abs(w) + l2 / 2 * w**2, "Error plus two penalties.")
best = argmin(J(w), w)
with d.suppose(z > l1):
    right = d.step(best == (z - l1) / (1 + l2), "The slope vanishes right of the kink.")
with d.suppose(z < -l1):
    left = d.step(best == (z + l1) / (1 + l2), "The slope vanishes left of the kink.")
with d.suppose(abs(z) <= l1):
    kink = d.step(best == 0, "The cost rises on both sides of the kink.")
thresholded = sign(z) * Max(abs(z) - l1, 0)
joined = d.step(best == thresholded / (1 + l2), "Join the cases.", [right, left, kink])
update = d.result("update", joined, "The elastic net update", "Threshold first, then shrink.")
d.pitfall(
    "Shrinking before the threshold",
    best == sign(z) * Max(abs(z) / (1 + l2) - l1, 0),
    "In that order the threshold must be shrunk too.",
)
d.settings({l1: 1.0, l2: 0.5})


@d.check(update)
def against_a_grid(trial: Trial) -> None:
    lasso, ridge = trial["lambda_1"], trial["lambda_2"]
    targets = trial.rng.uniform(-3, 3, size=20)
    grid, spacing = np.linspace(-3, 3, 6001, retstep=True)
    cost = (grid - targets[:, None]) ** 2 / 2 + lasso * abs(grid) + ridge / 2 * grid**2
    formula = update.evaluate(z=targets, lambda_1=lasso, lambda_2=ridge)
    trial.compare("grid search", formula, grid[cost.argmin(axis=1)], truncation=spacing)

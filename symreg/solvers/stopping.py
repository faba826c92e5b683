"""Gradient descent against weight decay, on parabolas that are lowest at 1."""

import numpy as np

from symreg.solvers.descent import gradient_descent
from symreg.solvers.search import bisect


def _penalised(curvature: float | np.ndarray, decay: float) -> np.ndarray:
    return bisect(lambda w: curvature * (w - 1) + decay * w, 0.0, 1.0)


def matching_steps(rate: float, curvature: float, decay: float) -> float:
    """How many steps descent takes to reach the penalised minimum.

    The last step counts in part, by the logarithm of the distance still to go.
    """
    target = 1 - _penalised(curvature, decay)
    steps, before, after = -1, 1.0, 1.0
    while after > target:
        steps, before, after = steps + 1, after, after - rate * curvature * after
    return float(steps + np.log(before / target) / np.log(before / after))


def flow_gap(curvatures: np.ndarray, steps: int) -> np.ndarray:
    """How far descent for one unit of time gets beyond the minimum under unit weight decay."""
    start = np.zeros_like(curvatures)
    stopped = gradient_descent(lambda w: curvatures * (w - 1), start, 1 / steps, steps)[-1]
    return stopped - _penalised(curvatures, 1.0)

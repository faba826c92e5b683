"""Minimising a quadratic plus an L1 penalty, without the threshold formula."""

import numpy as np

from symreg.solvers.search import bisect


def separable(curvatures: np.ndarray, centre: np.ndarray, penalty: float) -> np.ndarray:
    """Where the slope of each ½·curvature·(w − centre)² + penalty·|w| changes sign."""
    return bisect(
        lambda w: curvatures * (w - centre) + penalty * np.sign(w), -abs(centre), abs(centre)
    )

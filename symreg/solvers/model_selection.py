"""Least squares within a budget, and validation by leaving out each example in turn."""

import numpy as np

from symreg.solvers.least_squares import augmented
from symreg.solvers.projected import onto_ball, projected_gradient


def within_budget(Z: np.ndarray, y: np.ndarray, budget: float) -> np.ndarray:
    """Minimise ‖Zw − y‖² over wᵀw ≤ `budget`, with no penalty or multiplier."""
    rate, start = 1 / np.linalg.norm(Z, 2) ** 2, np.zeros(Z.shape[1])
    return projected_gradient(lambda w: (Z @ w - y) @ Z, onto_ball(budget), start, rate)


def left_out_residuals(Z: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    """Refit once for each row, without it. `y` may have a column for each of several problems."""
    others = ~np.eye(len(Z), dtype=bool)
    return y - np.array([z @ augmented(Z[rest], y[rest], penalty) for z, rest in zip(Z, others)])

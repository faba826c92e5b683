"""Least squares with a penalty or a budget, never through the normal equations."""

from typing import Any

import numpy as np

from symreg.solvers.descent import onto_ball, projected_gradient


def augmented(X: np.ndarray, y: np.ndarray, penalty: float | np.ndarray) -> np.ndarray:
    """Minimise ‖Xw − y‖² + penalty·‖w‖² as plain least squares with one more row per weight.

    `y` may have a column for each of several problems, and each weight its own penalty.
    """
    return np.linalg.lstsq(*_stacked(X, y, penalty**0.5), rcond=None)[0]


def augmented_precisely(X: np.ndarray, y: np.ndarray, penalty: float, digits: int) -> np.ndarray:
    """The same, with this many digits in every operation."""
    import mpmath

    mp = mpmath.MPContext()
    mp.dps = digits
    rows, targets = (mp.matrix(part.tolist()) for part in _stacked(X, y, mp.sqrt(penalty)))
    return np.array(list(mp.qr_solve(rows, targets)[0]))


def sensitivity(X: np.ndarray, penalty: float) -> float:
    """How much the fitted values follow the targets: each target is nudged, and the fit redone."""
    return float(np.trace(X @ augmented(X, np.eye(len(X)), penalty)))


def _stacked(X: np.ndarray, y: np.ndarray, root: Any) -> tuple[np.ndarray, np.ndarray]:
    size = X.shape[1]
    return np.vstack([X, np.eye(size) * root]), np.concatenate([y, np.zeros((size, *y.shape[1:]))])


def within_budget(Z: np.ndarray, y: np.ndarray, budget: float) -> np.ndarray:
    """Minimise ‖Zw − y‖² over wᵀw ≤ `budget`, with no penalty or multiplier."""
    rate, start = 1 / np.linalg.norm(Z, 2) ** 2, np.zeros(Z.shape[1])
    return projected_gradient(lambda w: (Z @ w - y) @ Z, onto_ball(budget), start, rate)


def left_out_residuals(Z: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    """Refit once for each row, without it. `y` may have a column for each of several problems."""
    others = ~np.eye(len(Z), dtype=bool)
    return y - np.array([z @ augmented(Z[rest], y[rest], penalty) for z, rest in zip(Z, others)])

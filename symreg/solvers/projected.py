"""Minimising over a convex set, by stepping downhill and returning to the set."""

from collections.abc import Callable

import numpy as np

from symreg.solvers.descent import Gradient

Projection = Callable[[np.ndarray], np.ndarray]

_MAX_STEPS = 20_000
_PATIENCE = 20
_SMALL = 1e-10


def projected_gradient(
    gradient: Gradient, project: Projection, start: np.ndarray, rate: float
) -> np.ndarray:
    """Where the steps stop moving. `rate` is at most one over the largest curvature."""
    point, shortest, stalled = project(start), np.inf, 0
    for _ in range(_MAX_STEPS):
        point, before = project(point - rate * gradient(point)), point
        move = float(np.linalg.norm(point - before))
        shortest, stalled = min(move, shortest), 0 if move < shortest else stalled + 1
        # Small steps that no longer shrink are rounding noise.
        if not move or (stalled > _PATIENCE and move < _SMALL * np.linalg.norm(point)):
            break
    return point


def onto_ball(squared_radius: float) -> Projection:
    """To the nearest w with wᵀw ≤ `squared_radius`."""
    return lambda w: w if w @ w <= squared_radius else w * np.sqrt(squared_radius / (w @ w))


def onto_simplex(w: np.ndarray) -> np.ndarray:
    """The nearest point whose entries are not negative and add up to 1."""
    levels = (np.cumsum(np.sort(w)[::-1]) - 1) / np.arange(1, len(w) + 1)
    return np.maximum(w - levels.max(), 0)

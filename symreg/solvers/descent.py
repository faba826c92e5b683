"""Iterative minimisers. They are told the gradient and nothing else."""

from collections.abc import Callable

import numpy as np

from symreg.solvers.search import bisect

Gradient = Callable[[np.ndarray], np.ndarray]
Projection = Callable[[np.ndarray], np.ndarray]

_MAX_STEPS = 20_000
_PATIENCE = 20
_SMALL = 1e-10
_RESTARTS = 3


def gradient_descent(gradient: Gradient, start: np.ndarray, rate: float, steps: int) -> np.ndarray:
    """The whole path, with the point after t steps in row t."""
    path = [start]
    for _ in range(steps):
        path.append(path[-1] - rate * gradient(path[-1]))
    return np.array(path)


def with_decay(gradient: Gradient, decay: float) -> Gradient:
    """The gradient once `decay` times half the squared norm is added to the loss."""
    return lambda w: gradient(w) + decay * w


def decayed_minimum(loss_gradient: Gradient, size: int, decay: float) -> np.ndarray:
    """The shortest minimiser of a convex quadratic plus weight decay, by conjugate gradients."""
    gradient, w = with_decay(loss_gradient, decay), np.zeros(size)
    at_zero = gradient(w)
    noise = 10 * np.finfo(float).eps * np.linalg.norm(at_zero)
    for _ in range(_RESTARTS):
        residual = direction = -gradient(w)
        # Keeping the residuals orthogonal makes `size` steps enough however ill the condition.
        seen = np.zeros((0, size))
        while len(seen) < size and (length := np.linalg.norm(residual)) > noise:
            seen = np.vstack([seen, residual / length])
            stretch = 2.0**40 / np.linalg.norm(direction)
            bent = (gradient(stretch * direction) - at_zero) / stretch
            step = length**2 / (direction @ bent)
            w = w + step * direction
            residual = residual - step * bent
            residual = residual - seen.T @ (seen @ residual)
            direction = residual + (residual @ residual) / length**2 * direction
    return w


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


def separable(curvatures: np.ndarray, centre: np.ndarray, penalty: float) -> np.ndarray:
    """Where the slope of each ½·curvature·(w − centre)² + penalty·|w| changes sign."""
    return bisect(
        lambda w: curvatures * (w - centre) + penalty * np.sign(w), -abs(centre), abs(centre)
    )

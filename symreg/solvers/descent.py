"""Iterative minimisers. They are told the gradient and nothing else."""

from collections.abc import Callable

import numpy as np

Gradient = Callable[[np.ndarray], np.ndarray]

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


def conjugate_gradients(gradient: Gradient, size: int) -> np.ndarray:
    """The minimum of a convex quadratic, from zero; of several minima, the nearest."""
    w = np.zeros(size)
    at_zero = gradient(w)
    scale = np.linalg.norm(at_zero)
    if not scale:
        return w
    noise = 10 * np.finfo(float).eps * scale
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


def decayed_minimum(gradient: Gradient, size: int, decay: float) -> np.ndarray:
    """The minimum of a convex quadratic loss plus weight decay."""
    return conjugate_gradients(with_decay(gradient, decay), size)

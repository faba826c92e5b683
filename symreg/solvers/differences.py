"""Derivatives from values alone."""

from collections.abc import Callable
from typing import Any

import numpy as np


def central_differences(
    function: Callable[[np.ndarray], Any], at: np.ndarray, step: float
) -> np.ndarray:
    """The gradient, or the Jacobian of a vector function. The error is of order step²."""
    moves = step * np.eye(len(at))
    return np.array([function(at + move) - function(at - move) for move in moves]).T / (2 * step)

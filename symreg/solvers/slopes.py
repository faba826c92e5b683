"""Finite differences that choose their own step and say how far they can be trusted."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from symreg.solvers.search import ternary_search

Function = Callable[[np.ndarray], Any]

# These balance truncation against rounding, for a function that changes over distances near 1.
_FIRST_STEP, _SECOND_STEP = 2.0**-16, 2.0**-11
_ROUNDING = 20 * np.finfo(float).eps


class Measured(NamedTuple):
    value: np.ndarray
    error: float


def central_differences(function: Function, at: np.ndarray, step: float) -> np.ndarray:
    """The gradient, or the Jacobian of a vector function. The error is of order step²."""
    moves = step * np.eye(len(at))
    return np.array([function(at + move) - function(at - move) for move in moves]).T / (2 * step)


def first_differences(function: Function, x: np.ndarray) -> Measured:
    """The gradient, or the Jacobian of a vector function."""
    rounding = _noise(function, x) / _FIRST_STEP
    return _measured(lambda h: central_differences(function, x, h), _FIRST_STEP, rounding)


def second_differences(function: Function, x: np.ndarray) -> Measured:
    """The Hessian, from values alone."""

    def twice(h: float) -> np.ndarray:
        return central_differences(lambda at: central_differences(function, at, h), x, h)

    return _measured(twice, _SECOND_STEP, _noise(function, x) / _SECOND_STEP**2)


def restricted(function: Function, x: np.ndarray, directions: np.ndarray) -> Function:
    """The function of how far one goes from x along each row of `directions`."""
    return lambda distances: function(x + distances @ directions)


def slopes_along(function: Function, x: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """A difference quotient for each row of `directions`. The function takes rows of points."""
    moves = _FIRST_STEP * directions
    return (function(x + moves) - function(x - moves)) / (2 * _FIRST_STEP)


def steepest_way_down(function: Function, x: np.ndarray) -> Measured:
    """The unit direction in which the function falls fastest, by comparing slopes alone.

    The axes meet in pairs, as in a tournament, and the best blend of each pair goes on.
    """
    ways = np.eye(len(x))
    ways[slopes_along(function, x, ways) > 0] *= -1
    while pairs := len(ways) // 2:
        winners = _best_blends(function, x, ways[:pairs], ways[pairs : 2 * pairs])
        ways = np.vstack([winners, ways[2 * pairs :]])
    # The slope is level at the best angle, so noise in it moves the angle by its square root.
    noise = _noise(function, x) / _FIRST_STEP / abs(slopes_along(function, x, ways[0]))
    return Measured(ways[0], float(np.sqrt(len(x) * noise)))


def _best_blends(function: Function, x: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    def blend(angles: np.ndarray) -> np.ndarray:
        return np.cos(angles)[:, None] * a + np.sin(angles)[:, None] * b

    ends = np.zeros(len(a)), np.full(len(a), np.pi / 2)
    return blend(ternary_search(lambda angles: slopes_along(function, x, blend(angles)), *ends))


def _measured(quotient: Callable[[float], np.ndarray], step: float, rounding: float) -> Measured:
    """Doubling the step quadruples the truncation error, so the change is three times that."""
    fine = quotient(step)
    return Measured(fine, float(abs(quotient(2 * step) - fine).max()) + rounding)


def _noise(function: Function, x: np.ndarray) -> float:
    return float(_ROUNDING * (1 + np.abs(function(x)).max()))


def order(at_step: float, at_half_step: float) -> float:
    """The power of the step at which an error falls."""
    return float(np.log2(abs(at_step / at_half_step)))

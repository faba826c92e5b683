"""Finite differences that choose their own step and say how far they can be trusted."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from symreg.solvers.differences import central_differences

Function = Callable[[np.ndarray], Any]

# These balance truncation against rounding, for a function that changes over distances near 1.
_FIRST_STEP, _SECOND_STEP = 2.0**-16, 2.0**-11
_ROUNDING = 20 * np.finfo(float).eps


class Measured(NamedTuple):
    value: np.ndarray
    error: float


def first_differences(function: Function, x: np.ndarray) -> Measured:
    """The gradient, or the Jacobian of a vector function."""
    rounding = _noise(function, x) / _FIRST_STEP
    return _measured(lambda h: central_differences(function, x, h), _FIRST_STEP, rounding)


def second_differences(function: Function, x: np.ndarray) -> Measured:
    """The Hessian, from values alone."""

    def twice(h: float) -> np.ndarray:
        return central_differences(lambda at: central_differences(function, at, h), x, h)

    return _measured(twice, _SECOND_STEP, _noise(function, x) / _SECOND_STEP**2)


def _measured(quotient: Callable[[float], np.ndarray], step: float, rounding: float) -> Measured:
    """Doubling the step quadruples the truncation error, so the change is three times that."""
    fine = quotient(step)
    return Measured(fine, float(abs(quotient(2 * step) - fine).max()) + rounding)


def _noise(function: Function, x: np.ndarray) -> float:
    return float(_ROUNDING * (1 + np.abs(function(x)).max()))

"""Searches along a line. Each works on whole arrays of independent problems at once."""

from collections.abc import Callable
from typing import Any

import numpy as np

_ROUNDS = 100


def bisect(rising: Callable[[Any], Any], low: Any, high: Any) -> Any:
    """Where a function that is negative at `low` and positive at `high` changes sign."""
    for _ in range(_ROUNDS):
        middle = (low + high) / 2
        above = rising(middle) > 0
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    return (low + high) / 2


def line_search(gradient: Callable[[Any], Any], start: Any, direction: Any, reach: float) -> Any:
    """The step, up to `reach`, at which a convex function stops falling along `direction`."""
    return bisect(lambda step: gradient(start + step * direction) @ direction, 0, reach)


def ternary_search(function: Callable[[Any], Any], low: Any, high: Any) -> Any:
    """Where a function with one valley is lowest, from its values alone.

    Near a smooth minimum the values differ by less than rounding, so only about half of the
    digits are right.
    """
    for _ in range(_ROUNDS):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        falls = function(left) > function(right)
        low, high = np.where(falls, left, low), np.where(falls, high, right)
    return (low + high) / 2

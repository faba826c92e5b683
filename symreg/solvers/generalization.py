"""The gap between two errors that the VC inequality rules out, found by search."""

from typing import Any

import numpy as np

from symreg.solvers.search import bisect


def log_ceiling(examples: Any, dimension: float, gap: Any) -> Any:
    """The inequality's ceiling on the chance of a wider gap; as a logarithm, lest it overflow."""
    labellings = np.logaddexp(dimension * np.log(2.0 * examples), 0)
    return np.log(4) + labellings - examples * gap**2 / 8


def guaranteed_gap(examples: Any, dimension: float, risk: float) -> Any:
    """The gap at which the ceiling comes down to `risk`."""

    def room(gap: Any) -> Any:
        return np.log(risk) - log_ceiling(examples, dimension, gap)

    high = 1.0
    while np.any(room(high) <= 0):
        high *= 2
    return bisect(room, 0.0, high)

"""The corners of a cube: listing them all, and searching among them."""

from collections.abc import Callable

import numpy as np

# Takes a row for each point, and gives a number for each.
Score = Callable[[np.ndarray], np.ndarray]

MOST_LISTED = 12  # dimensions


def corners(size: int) -> np.ndarray:
    """Every vector of zeros and ones, a row for each."""
    return np.arange(2**size)[:, None] >> np.arange(size) & 1


def lowest_corner(score: Score, size: int, radius: float) -> np.ndarray:
    """The corner of [−radius, radius]^size with the lowest score.

    A small cube has all its corners tried. On a large one the search moves to the best neighbour
    until none is better, which is enough for a score that is monotone in a linear one.
    """
    if size <= MOST_LISTED:
        every = radius * (2.0 * corners(size) - 1)
        return every[score(every).argmin()]
    flips, corner = 1 - 2 * np.eye(size), np.full(size, float(radius))
    # The score must fall strictly, or rounding could lead the search round in a circle.
    lowest = score(corner)
    while (scores := score(corner * flips)).min() < lowest:
        corner, lowest = corner * flips[scores.argmin()], scores.min()
    return corner


def margins(w: np.ndarray, x: np.ndarray, label: int, changes: np.ndarray) -> np.ndarray:
    """How far a linear classifier is on the right side, after each change to its input."""
    return label * ((x + changes) @ w)


def logistic_fit(w: np.ndarray, x: np.ndarray, label: int, changes: np.ndarray) -> np.ndarray:
    """The logarithm of the probability that it then gives to the label."""
    return -np.logaddexp(0, -margins(w, x, label, changes))

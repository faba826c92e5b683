"""Early stopping as it is run in practice, and the two ways to go on with all the data."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Update = Callable[[np.ndarray], np.ndarray]  # one step of training, which returns new weights
Error = Callable[[np.ndarray], float]


@dataclass(frozen=True)
class Stop:
    weights: np.ndarray
    error: float  # of these weights, on the validation set
    steps: int  # that led to these weights
    spent: int  # steps in all, including those that were thrown away


def train(update: Update, w: np.ndarray, steps: int) -> np.ndarray:
    for _ in range(steps):
        w = update(w)
    return w


def stop_early(
    update: Update, validate: Error, start: np.ndarray, every: int, patience: int, limit: int
) -> Stop:
    """The best weights seen, once `patience` validations in a row have failed to beat them.

    The error may also fall for ever, so no run takes more than `limit` steps.
    """
    w, spent, misses = start, 0, 0
    best = start, validate(start), 0
    while misses < patience and spent + every <= limit:
        w, spent, misses = train(update, w, every), spent + every, misses + 1
        if (error := validate(w)) < best[1]:
            best, misses = (w, error, spent), 0
    return Stop(*best, spent)


def retrain_afresh(update_on_all: Update, start: np.ndarray, first_pass: Stop) -> np.ndarray:
    """Start again, and take as many steps as were best in the first pass."""
    return train(update_on_all, start, first_pass.steps)


def train_onward(
    update_on_all: Update, validate: Error, first_pass: Stop, target: float, every: int, limit: int
) -> Stop:
    """Go on from the first pass until the validation error is down to `target`, if it ever is.

    The target is the training error at the stop. The steps of the first pass are not counted.
    """
    w, spent = first_pass.weights, 0
    while (error := validate(w)) > target and spent + every <= limit:
        w, spent = train(update_on_all, w, every), spent + every
    return Stop(w, error, spent, spent)


def least_squares_update(X: np.ndarray, y: np.ndarray, rate: float) -> Update:
    """A gradient step on ½‖Xw − y‖². With a column of `y` for each run, all advance together."""
    return lambda w: w - rate * (X.T @ (X @ w - y))


def squared_error(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> Any:
    """A number, or one for each column."""
    return ((X @ w - y) ** 2).sum(axis=0)


def balanced_noise(size: int, spread: float) -> np.ndarray:
    """Columns with exactly the mean and covariance of noise, so that squares average exactly."""
    return spread * np.sqrt(size) * np.hstack([np.eye(size), -np.eye(size)])

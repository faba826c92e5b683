"""Several tasks fitted together, with a penalty on how far their weights lie apart."""

import numpy as np
from numpy.random import Generator


def fit_together(estimates: np.ndarray, strength: float) -> np.ndarray:
    """Least squares with two rows per task: stay near its estimate, and near the average weight.

    `estimates` has a row for each task, and may have a column for each of several problems.
    """
    eye = np.eye(len(estimates))
    rows = np.vstack([eye, np.sqrt(strength) * (eye - eye.mean(axis=0))])
    return np.linalg.lstsq(rows, np.vstack([eye, 0 * eye]), rcond=None)[0] @ estimates


def simulated_weights(
    rng: Generator, truths: np.ndarray, variance: float, strength: float, draws: int
) -> np.ndarray:
    """The first task's weight in many experiments. The estimates have uniform noise."""
    noise = np.sqrt(3 * variance) * rng.uniform(-1, 1, (len(truths), draws))
    return fit_together(truths[:, None] + noise, strength)[0]


def propagated_variance(tasks: int, variance: float, strength: float) -> float:
    """The first task's variance, from nudging each estimate in turn and fitting again."""
    return float(variance * (fit_together(np.eye(tasks), strength)[0] ** 2).sum())

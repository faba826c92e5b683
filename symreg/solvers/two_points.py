"""Lines fitted to two noiseless points of sin(πx), over many samples, and how they err."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.random import Generator

# From the inputs of many samples, a row for each, to a row of slope and intercept for each.
Fit = Callable[[np.ndarray], np.ndarray]

_NODES = 16
_GAP_EDGES = np.array([0, *np.geomspace(2e-6, 2, 11)])


def target(x: np.ndarray) -> np.ndarray:
    return np.sin(np.pi * x)


def fit_line(inputs: np.ndarray, penalty: float = 0.0) -> np.ndarray:
    """Least squares by QR, with the penalty as two more rows."""
    rows, labels = np.zeros((len(inputs), 4, 2)), np.zeros((len(inputs), 4, 1))
    rows[:, :2, 0], rows[:, :2, 1], rows[:, 2:] = inputs, 1, np.sqrt(penalty) * np.eye(2)
    labels[:, :2, 0] = target(inputs)
    q, r = np.linalg.qr(rows)
    return np.linalg.solve(r, q.swapaxes(1, 2) @ labels)[..., 0]


def fit_constant(inputs: np.ndarray) -> np.ndarray:
    level = np.linalg.lstsq(np.ones((2, 1)), target(inputs).T, rcond=None)[0][0]
    return np.column_stack([np.zeros_like(level), level])


@dataclass(frozen=True)
class Samples:
    """Pairs of inputs, a row for each, with weights that add up to 1."""

    inputs: np.ndarray
    weights: np.ndarray


def random_samples(rng: Generator, count: int) -> Samples:
    return Samples(rng.uniform(-1, 1, (count, 2)), np.full(count, 1 / count))


def quadrature_samples() -> Samples:
    """A Gauss rule for x₁ < x₂, finer where the two are close and a penalised fit turns fast."""
    nodes, weights = leggauss(_NODES)
    half_widths = np.diff(_GAP_EDGES)[:, None] / 2
    gaps = (_GAP_EDGES[:-1, None] + half_widths * (nodes + 1)).ravel()
    room = 1 - gaps / 2
    middles = np.outer(room, nodes)
    inputs = np.stack([middles - gaps[:, None] / 2, middles + gaps[:, None] / 2], axis=-1)
    shares = np.outer((half_widths * weights).ravel() * room, weights) / 2
    return Samples(inputs.reshape(-1, 2), shares.ravel())


@dataclass(frozen=True)
class Measured:
    bias: float
    variance: float
    error: float
    standard_error: float  # of the error, if the samples are random


def measure(fit: Fit, samples: Samples) -> Measured:
    """Fit every sample, and compare the predictions with the target and with their average."""
    x, weights = leggauss(_NODES)
    predictions = fit(samples.inputs) @ np.array([x, np.ones_like(x)])
    average = samples.weights @ predictions
    errors = (predictions - target(x)) ** 2 @ weights / 2
    return Measured(
        bias=(average - target(x)) ** 2 @ weights / 2,
        variance=samples.weights @ (predictions - average) ** 2 @ weights / 2,
        error=samples.weights @ errors,
        standard_error=errors.std() / np.sqrt(len(errors)),
    )

"""Smooth convex losses that are not quadratic, so that no formula gives their minimum."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from symreg.solvers.problems import design


@dataclass(frozen=True)
class Exponentials:
    """The sum over the rows a of `slopes` of exp(a·x), less `tilt`·x."""

    slopes: np.ndarray
    tilt: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return np.exp(x @ self.slopes.T).sum(axis=-1) - x @ self.tilt

    def gradient(self, x: np.ndarray) -> np.ndarray:
        return np.exp(self.slopes @ x) @ self.slopes - self.tilt

    def hessian(self, x: np.ndarray) -> np.ndarray:
        return self.slopes.T * np.exp(self.slopes @ x) @ self.slopes

    def reach(self, direction: np.ndarray) -> float:
        """How far along `direction` the fastest exponent changes by 1."""
        return float(1 / abs(self.slopes @ direction).max())

    def lowest_at(self, x: np.ndarray) -> "Exponentials":
        return Exponentials(self.slopes, self.tilt + self.gradient(x))


def exponentials(rng: Generator, size: int) -> Exponentials:
    """The slopes are positive, so along a positive direction no derivative vanishes by chance."""
    return Exponentials(rng.uniform(0.5, 1.5, (size + 2, size)) / size, np.zeros(size))


@dataclass(frozen=True)
class Logistic:
    """The mean of log(1 + exp(−margin)). A row of `examples` is an input times its label, ±1."""

    examples: np.ndarray

    def __call__(self, w: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, -w @ self.examples.T).mean(axis=-1)

    def penalised(self, w: np.ndarray, decay: float) -> np.ndarray:
        return self(w) + decay * (w**2).sum(axis=-1) / 2

    def gradient(self, w: np.ndarray) -> np.ndarray:
        doubt = (1 - np.tanh(w @ self.examples.T / 2)) / 2
        return -doubt @ self.examples / len(self.examples)


def logistic(rng: Generator, rows: int, columns: int, condition: float = 10.0) -> Logistic:
    """Noisy labels from a random rule, on inputs scaled so that no curvature exceeds 1."""
    inputs = 2 * np.sqrt(rows) * design(rng, rows, columns, condition)
    scores = inputs @ rng.standard_normal(columns) + rng.logistic(size=rows)
    return Logistic(np.sign(scores)[:, None] * inputs)


def logistics(rng: Generator) -> dict[str, tuple[Logistic, int]]:
    """Labelled losses from small to large, each with its number of weights."""
    shapes = {
        "n = 1": (20, 1, 1.0),
        "n = 30, singular": (10, 30, 10.0),
        "n = 200, ill-conditioned": (220, 200, 1e5),
    }
    return {label: (logistic(rng, *shape), shape[1]) for label, shape in shapes.items()}

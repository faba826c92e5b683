"""Logistic regression: a convex loss whose minimum has no formula."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from symreg.solvers.problems import design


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

"""Simulated errors of an ensemble whose members are correlated."""

import numpy as np
from numpy.random import Generator


def correlated_errors(
    rng: Generator, members: int, variance: float, covariance: float, draws: int
) -> np.ndarray:
    """A row for each draw. The covariance matrix is factored numerically, and may be singular."""
    matrix = np.where(np.eye(members, dtype=bool), variance, covariance)
    eigenvalues, vectors = np.linalg.eigh(matrix)
    return rng.standard_normal((draws, members)) @ (vectors * np.sqrt(eigenvalues.clip(0))).T


def squared_error_of_mean(
    rng: Generator, members: int, variance: float, covariance: float, draws: int = 10_000
) -> tuple[float, float]:
    """The mean squared error of the members' average, and its standard error."""
    squares = correlated_errors(rng, members, variance, covariance, draws).mean(axis=1) ** 2
    return float(squares.mean()), float(squares.std() / np.sqrt(draws))


def is_covariance(members: int, variance: float, covariance: float) -> bool:
    matrix = np.where(np.eye(members, dtype=bool), variance, covariance)
    return bool(np.linalg.eigvalsh(matrix)[0] >= 0)

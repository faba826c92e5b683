"""A loss that is smooth and not quadratic, and the measured order of an approximation to it."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator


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


def order(at_step: float, at_half_step: float) -> float:
    """The power of the step at which an error falls."""
    return float(np.log2(abs(at_step / at_half_step)))

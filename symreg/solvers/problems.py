"""Random problems with a spectrum of one's choosing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator


def orthonormal(rng: Generator, rows: int, columns: int) -> np.ndarray:
    return np.linalg.qr(rng.standard_normal((rows, columns)))[0]


def design(rng: Generator, rows: int, columns: int, condition: float = 10.0) -> np.ndarray:
    """A matrix whose singular values fall evenly, on a log scale, from 1 to 1 / `condition`."""
    rank = min(rows, columns)
    spectrum = np.geomspace(1, 1 / condition, rank)
    return orthonormal(rng, rows, rank) * spectrum @ orthonormal(rng, columns, rank).T


@dataclass(frozen=True)
class Bowl:
    """A quadratic loss with these curvatures along the columns of `axes`, lowest at `centre`."""

    axes: np.ndarray
    curvatures: np.ndarray
    centre: np.ndarray

    @cached_property
    def hessian(self) -> np.ndarray:
        return self.axes * self.curvatures @ self.axes.T

    def loss(self, w: np.ndarray) -> np.ndarray:
        return ((w - self.centre) @ self.axes) ** 2 @ self.curvatures / 2

    def gradient(self, w: np.ndarray) -> np.ndarray:
        return self.hessian @ (w - self.centre)

    def condition(self, decay: float) -> float:
        """The condition number of the problem with this much weight decay."""
        return float((self.curvatures.max() + decay) / (self.curvatures.min() + decay))


def bowl(rng: Generator, curvatures: np.ndarray) -> Bowl:
    size = len(curvatures)
    return Bowl(orthonormal(rng, size, size), curvatures, rng.standard_normal(size))


def bowls(rng: Generator, largest: float = 1.0) -> Iterator[tuple[str, Bowl]]:
    """Labelled problems from small to large, one of them ill-conditioned and one singular."""
    spectra = {
        "n = 1": np.ones(1),
        "n = 10": np.linspace(1, 0.1, 10),
        "n = 30, singular": np.maximum(np.linspace(1, -0.5, 30), 0),
        "n = 200, ill-conditioned": np.geomspace(1, 1e-10, 200),
    }
    return ((label, bowl(rng, largest * spectrum)) for label, spectrum in spectra.items())


def tilted_bowl() -> Bowl:
    """A loss in two weights, steep in one direction and flat in the other, to draw."""
    axes = np.array([[0.28, 0.96], [0.96, -0.28]])
    return Bowl(axes, np.array([1.0, 0.15]), np.array([2.0, 1.5]))


def plane(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Every point of a grid, as an array of shape (len(y), len(x), 2)."""
    return np.stack(np.meshgrid(x, y), axis=-1)

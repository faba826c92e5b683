"""Training and predicting on corrupted copies of the inputs, either all of them or a sample."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from symreg.solvers.corners import corners

# A value and its standard error, which is zero if nothing was left to chance.
Estimate = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Copies:
    """`inputs[k]` is a copy of the whole data set. A random sample has no `chances`."""

    inputs: np.ndarray
    chances: np.ndarray | None = None

    def mean(self, values: np.ndarray) -> Estimate:
        """The average of something that has a value, or a row of them, for each copy."""
        if self.chances is None:
            return values.mean(axis=0), values.std(axis=0, ddof=1) / np.sqrt(len(values))
        return self.chances @ values, np.zeros(values.shape[1:])

    def loss(self, y: np.ndarray, w: np.ndarray) -> Estimate:
        return self.mean(((self.inputs @ w - y) ** 2).sum(axis=1))

    def fit(self, y: np.ndarray) -> Estimate:
        """Plain least squares on all the copies at once, with the sandwich standard error."""
        count, _, size = self.inputs.shape
        roots = np.sqrt(np.full(count, 1 / count) if self.chances is None else self.chances)
        rows = (roots[:, None, None] * self.inputs).reshape(-1, size)
        w = np.linalg.lstsq(rows, np.outer(roots, y).ravel(), rcond=None)[0]
        slopes = np.einsum("kij,ki->kj", self.inputs, self.inputs @ w - y)
        return w, self.mean(np.linalg.solve(rows.T @ rows, slopes.T).T)[1]

    def votes(self, w: np.ndarray, bias: float) -> np.ndarray:
        """What a logistic unit says of each row of each copy: the chances of class 1 and of 0."""
        scores = self.inputs @ w + bias
        return 1 / (1 + np.exp([-scores, scores]))

    def geometric_vote(self, w: np.ndarray, bias: float) -> Estimate:
        """For each row, the geometric mean of the votes, scaled so that the classes add up to 1."""
        (for_one, one_error), (for_zero, zero_error) = map(self.mean, np.log(self.votes(w, bias)))
        share = np.exp(for_one) / (np.exp(for_one) + np.exp(for_zero))
        return share, share * (1 - share) * (one_error + zero_error)


# A loss that sums over rows cannot tell how rows are paired, so a full list of outcomes for one
# row serves for all rows at once.


def every_nudge(X: np.ndarray, spread: float) -> Copies:
    """Each entry moved up or down by `spread`, in every combination."""
    signs = 2 * corners(X.shape[1])[:, None, :] - 1
    return Copies(X + spread * signs, np.full(len(signs), 1 / len(signs)))


def every_mask(X: np.ndarray, keep: float) -> Copies:
    masks = corners(X.shape[1])
    return Copies(X * masks[:, None, :], np.where(masks, keep, 1 - keep).prod(axis=1))


def gaussian_copies(rng: Generator, X: np.ndarray, spread: float, count: int) -> Copies:
    return Copies(X + spread * rng.standard_normal((count, *X.shape)))


def masked_copies(rng: Generator, X: np.ndarray, keep: float, count: int) -> Copies:
    return Copies(X * (rng.random((count, *X.shape)) < keep))

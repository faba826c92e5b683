"""The prices of constraints on a quadratic loss, found by adjusting them until the rules hold."""

import numpy as np

from symreg.solvers.descent import projected_gradient
from symreg.solvers.problems import Bowl
from symreg.solvers.search import bisect


def dual_ascent(
    loss: Bowl, rows: np.ndarray, bounds: np.ndarray, equalities: int
) -> tuple[np.ndarray, float]:
    """Prices for rows·x ≤ bounds, of which the first few are equations, and the cost with fines.

    Each round finds the best x at the current prices, and raises those of the rules it breaks.
    """
    response = np.linalg.solve(loss.hessian, rows.T)
    floor = np.where(np.arange(len(rows)) < equalities, -np.inf, 0)

    def slack(prices: np.ndarray) -> np.ndarray:
        return bounds - rows @ (loss.centre - response @ prices)

    rate = 1 / np.linalg.eigvalsh(rows @ response)[-1]
    prices = projected_gradient(slack, lambda u: np.maximum(u, floor), np.zeros(len(rows)), rate)
    return prices, float(loss.loss(loss.centre - response @ prices) - prices @ slack(prices))


def price_of_budget(loss: Bowl, budget: float) -> float:
    """The least weight decay that brings half the squared length of the weights within budget."""
    pulls = loss.axes.T @ loss.gradient(np.zeros_like(loss.centre))

    def room(decay: float) -> float:
        return budget - np.sum((pulls / (loss.curvatures + decay)) ** 2) / 2

    return float(bisect(room, 0.0, np.linalg.norm(pulls) / np.sqrt(budget)))

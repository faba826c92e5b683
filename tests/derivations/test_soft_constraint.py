"""The constrained solutions against a case worked by hand and against SciPy's SLSQP."""

import numpy as np
import pytest
from scipy.optimize import minimize

import symreg
from symreg.solvers.least_squares import within_budget


@pytest.mark.parametrize(("budget", "nearest"), [(100, [3, 4]), (1, [0.6, 0.8])])
def test_the_solver_finds_the_nearest_point_of_the_ball(budget, nearest):
    assert within_budget(np.eye(2), np.array([3.0, 4.0]), budget) == pytest.approx(nearest)


def test_both_solutions_agree_with_scipy():
    record, rng = symreg.derive("soft_constraint"), np.random.default_rng(0)
    Z, y = rng.standard_normal((12, 4)), rng.standard_normal(12)
    inside = record["inside"].evaluate(Z=Z, y=y)
    boundary = record["boundary"].evaluate(Z=Z, y=y, lambda_=5)
    for formula, budget in [(inside, 3 * inside @ inside), (boundary, boundary @ boundary)]:
        found = minimize(
            lambda w: np.mean((Z @ w - y) ** 2),
            np.zeros(4),
            constraints={"type": "ineq", "fun": lambda w, C: C - w @ w, "args": [budget]},
            tol=1e-14,
        )
        assert formula == pytest.approx(found.x, abs=1e-6)

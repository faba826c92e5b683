"""The multipliers and the solvers that check them, against SciPy and values worked by hand."""

import numpy as np
import pytest
from scipy.optimize import minimize

from symreg.errors import InputError
from symreg.script import Derivation, grad
from symreg.script.load import load
from symreg.script.settings import settle
from symreg.solvers.descent import onto_ball, onto_simplex, projected_gradient
from symreg.solvers.multipliers import dual_ascent, price_of_budget
from symreg.solvers.problems import Bowl, tilted_bowl

draft = load("lagrangian").draft
ROUND = Bowl(np.eye(2), np.ones(2), np.array([3.0, 4.0]))


def test_the_price_of_the_unit_circle():
    d = Derivation()
    theta, best = (d.vector(name, d.scalar("n")) for name in ("theta", r"\theta^*"))
    slope, normal = (grad(d.function(name)(theta), theta, at=best) for name in ("J", "Omega"))
    # The nearest point to (3, 4) is a fifth of it, which a decay of 4 gives.
    known = {slope: [-2.4, -3.2], normal: [0.6, 0.8], "n": 2}
    assert draft.result("multiplier").evaluate(known) == pytest.approx(4)
    assert price_of_budget(ROUND, 0.5) == pytest.approx(4)


def test_a_roomy_budget_is_free():
    assert price_of_budget(ROUND, 13) == pytest.approx(0)


def test_dual_ascent_prices_only_the_rules_that_bind():
    # x₁ = 5 pulls upward, x₂ ≤ 1 binds, and x₁ + x₂ ≤ 9 has room.
    rows, bounds = np.array([[1.0, 0], [0, 1], [1, 1]]), np.array([5.0, 1, 9])
    prices, value = dual_ascent(ROUND, rows, bounds, equalities=1)
    np.testing.assert_allclose([*prices, value], [-2, 3, 0, 6.5], atol=1e-12)


@pytest.mark.parametrize(
    ("point", "nearest"),
    [([0.2, 0.8], [0.2, 0.8]), ([0, 0], [0.5, 0.5]), ([1, 0.5, -2], [0.75, 0.25, 0])],
)
def test_the_nearest_point_of_the_simplex(point, nearest):
    np.testing.assert_allclose(onto_simplex(np.array(point)), nearest)


@pytest.mark.parametrize("budget", [0.1, 3, 50])
def test_projected_gradient_agrees_with_scipy(budget):
    loss, rule = tilted_bowl(), {"type": "ineq", "fun": lambda w: budget - w @ w}
    expected = minimize(loss.loss, np.zeros(2), jac=loss.gradient, constraints=rule, tol=1e-14).x
    found = projected_gradient(loss.gradient, onto_ball(budget), np.zeros(2), 1)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_an_empty_budget_is_refused():
    with pytest.raises(InputError, match="breaks the assumption"):
        settle(draft, {"k": 0})

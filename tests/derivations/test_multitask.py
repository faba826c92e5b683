"""Tied weights, by hand and against a general minimiser."""

import numpy as np
import pytest
from scipy.optimize import minimize

from symreg.errors import InputError
from symreg.script.load import load
from symreg.script.settings import settle
from symreg.solvers.tasks import fit_together, propagated_variance

draft = load("multitask").draft


def test_two_tasks_by_hand():
    # With α = 1 the first weight is 3/4 of its own estimate and 1/4 of the other's.
    np.testing.assert_allclose(draft.result("weights").evaluate(w_hat=[0, 4], alpha=1), [1, 3])
    by_hand = (3 / 4) ** 2 + (1 / 4) ** 2
    assert draft.result("variance").evaluate(T=2, alpha=1, v=1) == pytest.approx(by_hand)
    assert propagated_variance(2, 1, 1) == pytest.approx(by_hand)


def test_the_solver_minimises_the_cost():
    own = np.array([3.0, -1.0, 0.5, 2.0])
    found = minimize(lambda w: ((w - own) ** 2).sum() + 2.5 * ((w - w.mean()) ** 2).sum(), own)
    np.testing.assert_allclose(fit_together(own, 2.5), found.x, atol=1e-5)


@pytest.mark.parametrize(("tasks", "strength"), [(1, 7), (9, 0)])
def test_nothing_is_gained_alone_or_untied(tasks, strength):
    assert draft.result("variance").evaluate(T=tasks, alpha=strength, v=3) == pytest.approx(3)


@pytest.mark.parametrize("setting", [{"T": 2.5}, {"T": 0}, {"alpha": -1}, {"v": -1}])
def test_settings_outside_the_assumptions_are_refused(setting):
    with pytest.raises(InputError, match="breaks the assumption"):
        settle(draft, setting)

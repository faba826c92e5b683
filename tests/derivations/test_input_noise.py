"""Noise as a penalty, by hand and against scikit-learn."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge

from symreg.errors import InputError
from symreg.script.load import load
from symreg.script.settings import settle
from symreg.solvers.copies import every_nudge, gaussian_copies

draft = load("input_noise").draft
X, y = np.array([[1.0], [2.0]]), np.array([1.0, 0.0])


def test_the_loss_by_hand():
    # The residuals are 2 ± 1.5 and 6 ± 1.5.
    by_hand = (0.5**2 + 3.5**2) / 2 + (4.5**2 + 7.5**2) / 2
    assert draft.result("loss").evaluate(X=X, y=y, w=[3], sigma=0.5) == pytest.approx(by_hand)
    assert every_nudge(X, 0.5).loss(y, np.array([3])) == (by_hand, 0)


def test_the_weights_are_scikit_learns_ridge():
    inputs, targets = load_diabetes(return_X_y=True)
    ridge = Ridge(alpha=len(inputs) * 0.05**2, fit_intercept=False).fit(inputs, targets)
    formula = draft.result("weights").evaluate(X=inputs, y=targets, sigma=0.05)
    np.testing.assert_allclose(formula, ridge.coef_)


def test_a_mirror_makes_opposite_labels_cost_the_same():
    mirrored = draft.result("mirrored")
    assert mirrored.evaluate(X=X, y=y, w=[3]) == pytest.approx(2**2 + 6**2 + 4**2 + 6**2)
    assert mirrored.evaluate(X=X, y=-y, w=[3]) == mirrored.evaluate(X=X, y=y, w=[3])


def test_standard_errors_match_the_scatter_of_repeated_runs():
    rng = np.random.default_rng(0)
    runs = [gaussian_copies(rng, X, 0.5, 100) for _ in range(300)]
    for estimates in ([run.fit(y) for run in runs], [run.loss(y, np.ones(1)) for run in runs]):
        values, errors = zip(*estimates)
        assert np.mean(errors) == pytest.approx(np.std(values), rel=0.15)


def test_noise_of_negative_size_is_refused():
    with pytest.raises(InputError, match="σ > 0"):
        settle(draft, {"sigma": -1})

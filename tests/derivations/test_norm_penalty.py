"""The trade-off and the intercept, against values worked by hand and scikit-learn."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge

from symreg.errors import InputError
from symreg.script.load import load
from symreg.script.settings import settle

draft = load("norm_penalty").draft
X, y = load_diabetes(return_X_y=True)


def test_a_penalty_of_one_halves_the_weights():
    # (3, 4) moves to (1.5, 2), at a distance of 2.5.
    assert draft.result("price").evaluate(w_star=[3, 4], alpha=1) == pytest.approx(6.25)


def test_a_free_intercept_moves_as_in_scikit_learn():
    before, after = (Ridge(2.0).fit(X, y + shift).intercept_ for shift in (0, 273.15))
    formula = draft.result("intercept").evaluate(N=len(y), beta=0, c=273.15)
    assert formula == pytest.approx(after - before)


def test_a_penalised_intercept_lags_as_in_scikit_learn():
    features = np.column_stack([X, np.ones(len(y))])
    model = Ridge(50.0, fit_intercept=False)
    before, after = (model.fit(features, y + shift).coef_[-1] for shift in (0, 273.15))
    formula = draft.result("intercept").evaluate(N=len(y), beta=50, c=273.15)
    assert formula == pytest.approx(after - before)


@pytest.mark.parametrize("settings", [{"alpha": 0}, {"beta": -1}])
def test_a_setting_outside_the_assumptions_is_refused(settings):
    with pytest.raises(InputError, match="breaks the assumption"):
        settle(draft, settings)

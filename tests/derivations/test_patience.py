"""The stopping procedure on scripted errors, and the errors along the path by hand."""

import numpy as np
import pytest

from symreg.errors import InputError
from symreg.script.load import load
from symreg.script.settings import settle
from symreg.solvers.patience import (
    Stop,
    balanced_noise,
    retrain_afresh,
    stop_early,
    train_onward,
)

draft = load("patience").draft
# The "weights" count the steps, so that they can index a list of errors.
ERRORS = [9, 7, 8, 5, 6, 5, 4, 6, 7, 8, 9, 1]


def count(steps):
    return steps + 1


@pytest.mark.parametrize(
    ("every", "patience", "limit", "kept", "spent"),
    [
        pytest.param(1, 1, 11, 1, 2, id="the first rise ends it"),
        pytest.param(1, 2, 11, 3, 5, id="a tie is no improvement"),
        pytest.param(1, 3, 11, 6, 9, id="an improvement resets the counter"),
        pytest.param(2, 2, 11, 6, 10, id="steps between validations are not seen"),
        pytest.param(2, 9, 5, 4, 4, id="the limit is never passed"),
    ],
)
def test_the_best_weights_are_kept(every, patience, limit, kept, spent):
    stop = stop_early(count, ERRORS.__getitem__, 0, every, patience, limit)
    assert stop == Stop(kept, ERRORS[kept], kept, spent)


def test_the_start_is_kept_if_training_only_harms():
    assert stop_early(count, float, 0, every=5, patience=3, limit=100) == Stop(0, 0, 0, 15)


def test_retraining_afresh_takes_the_best_number_of_steps():
    assert retrain_afresh(count, 100, Stop(weights=6, error=4, steps=6, spent=9)) == 106


@pytest.mark.parametrize(("target", "limit", "steps"), [(4, 100, 0), (2, 100, 5), (0, 3, 3)])
def test_training_onward_ends_at_the_target_or_the_limit(target, limit, steps):
    first_pass = Stop(weights=6, error=4, steps=6, spent=9)
    onward = train_onward(count, ERRORS.__getitem__, first_pass, target, 1, limit)
    assert onward == Stop(6 + steps, ERRORS[6 + steps], steps, steps)


def test_balanced_noise_has_the_moments_of_noise():
    draws = balanced_noise(3, 0.5)
    np.testing.assert_allclose(draws.mean(axis=1), 0, atol=1e-15)
    np.testing.assert_allclose(np.cov(draws, bias=True), 0.25 * np.eye(3))


def test_one_direction_by_hand():
    # Two steps that each halve the residual fit 3/4 of the target 4 + ξ.
    known = {"Q": [[1]], "Lambda": [[1]], "c": [4], "epsilon": 0.5, "sigma": 2, "t": 2}
    found = [draft.result(key).evaluate(known) for key in ("bias", "variance", "validation")]
    assert found == pytest.approx([1, 2.25, 1 + 2.25 + 4])
    assert draft.result("training").evaluate(known) == pytest.approx((16 + 4) / 16)


@pytest.mark.parametrize("setting", [{"epsilon": 1.5}, {"n": 0}, {"p": 0.5}, {"t": -1}])
def test_settings_outside_the_assumptions_are_refused(setting):
    with pytest.raises(InputError, match="breaks the assumption"):
        settle(draft, setting)

"""Dropout's loss and vote, by hand and against SciPy."""

from itertools import product

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import gmean

from symreg.errors import InputError
from symreg.script.load import load
from symreg.script.settings import settle
from symreg.solvers.copies import every_mask

draft = load("dropout").draft


def test_the_loss_by_hand():
    # The four masks predict 0, 1, 2 and 3.
    formula = draft.result("loss").evaluate(X=[[1, 2]], y=[3], w=[1, 1], p=0.5)
    assert formula == pytest.approx((9 + 4 + 1 + 0) / 4)


def test_one_mask_for_all_rows_gives_the_loss_of_a_mask_for_each():
    X, y, w = np.array([[1, 2], [-3, 0.5]]), np.array([1, -2]), np.array([0.7, -1.2])
    masks = [np.reshape(bits, X.shape) for bits in product([0, 1], repeat=X.size)]
    total = sum(0.3 ** m.sum() * 0.7 ** (1 - m).sum() * ((y - m * X @ w) ** 2).sum() for m in masks)
    assert every_mask(X, 0.3).loss(y, w)[0] == pytest.approx(total)
    assert draft.result("loss").evaluate(X=X, y=y, w=w, p=0.3) == pytest.approx(total)


def test_weight_scaling_is_the_geometric_mean_and_not_the_average():
    votes = expit(np.array([0, 1, 4, 5]) + 0.5)
    geometric = gmean(votes) / (gmean(votes) + gmean(1 - votes))
    formula = draft.result("weight_scaling").evaluate(x=[1, 2], w=[1, 2], b=0.5, p=0.5)
    solver, _ = every_mask(np.array([[1, 2]]), 0.5).geometric_vote(np.array([1, 2]), 0.5)
    assert [formula, *solver] == pytest.approx([geometric, geometric])
    assert abs(formula - votes.mean()) > 0.05


@pytest.mark.parametrize("keep", [0, 1.5])
def test_a_probability_out_of_range_is_refused(keep):
    with pytest.raises(InputError, match="breaks the assumption"):
        settle(draft, {"p": keep})

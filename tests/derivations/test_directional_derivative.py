"""The slope and the steepest direction, on planes where both are known."""

import numpy as np
import pytest

from symreg.script.load import load
from symreg.solvers.slopes import slopes_along, steepest_way_down

draft = load("directional_derivative").draft


def test_the_formulas_on_a_plane_with_slopes_three_and_four():
    assert draft.result("slope").evaluate(g=[3, 4], v=[4, -3]) == 0
    assert draft.result("slope").evaluate(g=[3, 4], v=[1, 2]) == 11
    np.testing.assert_allclose(draft.result("steepest").evaluate(g=[3, 4]), [-0.6, -0.8])


def test_quotients_along_several_directions():
    ways = np.array([[1.0, 0.0], [1.0, 1.0]])
    measured = slopes_along(lambda x: x.prod(axis=-1), np.array([2.0, 5.0]), ways)
    np.testing.assert_allclose(measured, [5, 7])


@pytest.mark.parametrize(
    ("slopes", "length"), [([-2], 2), ([3, 4], 5), ([2, -3, 6], 7), ([0, 0, 1, -4, 8], 9)]
)
def test_the_search_finds_the_way_down_a_plane(slopes, length):
    found, error = steepest_way_down(lambda x: x @ slopes, np.zeros(len(slopes)))
    assert abs(found + np.array(slopes) / length).max() <= error < 1e-4

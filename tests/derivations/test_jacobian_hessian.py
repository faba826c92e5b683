"""The formulas and the finite differences that check them, against known derivatives."""

import numpy as np
from scipy.optimize import rosen, rosen_der, rosen_hess

from symreg.script.load import load
from symreg.solvers.slopes import first_differences, second_differences

draft = load("jacobian_hessian").draft
point = np.array([0.3, -1.2, 0.8])


def test_a_composition_has_the_last_map_on_the_left():
    # F(x) = (x₁x₂, x₂) at (2, 3), and then G(u) = (u₁, u₁ + u₂).
    formula = draft.result("composition").evaluate(J_F=[[3, 2], [0, 1]], J_G=[[1, 0], [1, 1]])
    assert formula.tolist() == [[3, 2], [3, 3]]


def test_only_the_symmetric_part_of_a_quadratic_curves():
    assert draft.result("quadratic").evaluate(B=[[2, 6], [0, 4]]).tolist() == [[2, 3], [3, 4]]


def test_a_measured_jacobian_has_a_row_for_each_output():
    value, _ = first_differences(lambda x: x[:2] * x[2], point)
    np.testing.assert_allclose(value, [[0.8, 0, 0.3], [0, 0.8, -1.2]], atol=1e-9)


def test_first_differences_bound_their_own_error():
    value, error = first_differences(rosen, point)
    assert abs(value - rosen_der(point)).max() <= error < 1e-5


def test_second_differences_bound_their_own_error():
    value, error = second_differences(rosen, point)
    assert abs(value - rosen_hess(point)).max() <= error < 1e-2

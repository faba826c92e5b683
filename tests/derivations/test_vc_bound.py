"""The VC bound against its published value, and against what happens on real samples."""

import numpy as np
import pytest
from scipy.optimize import brentq

import symreg
from symreg.script.load import load
from symreg.solvers.generalization import guaranteed_gap


@pytest.fixture(scope="module")
def record():
    return symreg.derive("vc_bound")


def test_the_reference_value(record):
    assert record.values["penalty"] == pytest.approx(0.848160, abs=5e-7)


def test_settings_whose_power_overflows_a_float():
    record = symreg.derive("vc_bound", {"N": 10**6, "d": 400, "delta": 0.01})
    assert record.ok
    assert record.values["penalty"] == pytest.approx((8e-6 * np.log([2e6, 400]) @ [400, 1]) ** 0.5)


@pytest.mark.parametrize("setting", [{"delta": 0}, {"delta": 1}, {"N": 2.5}, {"d": -1}])
def test_settings_outside_the_assumptions_are_refused(setting):
    with pytest.raises(symreg.InputError, match="breaks the assumption"):
        load("vc_bound").run(setting)


def test_the_solver_agrees_with_scipy():
    root = brentq(lambda gap: 4 * (100**3 + 1) * np.exp(-50 * gap**2 / 8) - 0.05, 0, 10)
    assert guaranteed_gap(50, 3, 0.05) == pytest.approx(root)


def test_the_bound_holds_for_thresholds_on_a_line(record):
    # With every label negative, the widest gap of the rules "x < t" is Kolmogorov's statistic.
    points = np.sort(np.random.default_rng(0).uniform(size=(200, 1000)))
    widest = abs(points - (np.arange(1000) + 0.5) / 1000).max(axis=1) + 0.5 / 1000
    assert widest.max() < record["penalty"].evaluate(N=1000, d=1, delta=0.1) < 1

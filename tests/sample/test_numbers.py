"""The sampler's arithmetic against mpmath and NumPy."""

from random import Random

import mpmath
import numpy as np
import pytest
from gmpy2 import mpfr, mpq

from symreg.sample.evaluate.laws import LAWS
from symreg.sample.numbers import matrices, spectra
from symreg.sample.numbers.ball import Ball, ball, precision
from symreg.sample.numbers.formal import Level, Series
from symreg.sample.numbers.functions import FUNCTIONS, power, sign
from symreg.sample.trouble import NotPolynomial, Tie
from symreg.terms import build

PIECEWISE = ("abs", "sign", "floor", "ceil")
SMOOTH = [name for name, count in build.FUNCTIONS.items() if count == 1 and name not in PIECEWISE]


def oracle(name):
    return getattr(mpmath, name.replace("arc", "a"))


def precisely(x):
    top, bottom = map(int, x.as_integer_ratio())
    return mpmath.mpf(top) / bottom


def encloses(found, wanted):
    found = ball(found)
    return abs(precisely(found.middle) - wanted) <= precisely(found.radius) < 1e-20


def random_matrix(seed, rows, columns):
    random = Random(seed)
    return matrices.filled(rows, columns, lambda i, j: mpq(random.randint(-9, 9), 2))


@pytest.fixture(autouse=True)
def digits():
    with precision(128), mpmath.workdps(80):
        yield


def test_every_function_and_law_is_known():
    assert FUNCTIONS.keys() == build.FUNCTIONS.keys()
    assert LAWS.keys() == build.LAWS.keys()


@pytest.mark.parametrize("name", SMOOTH)
def test_a_ball_encloses_the_value(name):
    for x in (mpq(1, 7), mpq(5, 6)):
        assert encloses(FUNCTIONS[name](x), oracle(name)(precisely(x)))


@pytest.mark.parametrize("name", SMOOTH)
def test_a_series_has_the_taylor_coefficients(name):
    length = 2 if name in ("gamma", "factorial") else 5
    found = FUNCTIONS[name](Series(Level(), [mpq(2, 5), mpq(1), *[mpq(0)] * (length - 2)]))
    wanted = mpmath.taylor(oracle(name), mpmath.mpf(2) / 5, length - 1)
    assert all(encloses(found[k], c) for k, c in enumerate(wanted))


def test_legendre_polynomials():
    for q in range(7):
        wanted = mpmath.legendre(q, mpmath.mpf(3) / 7)
        assert abs(precisely(FUNCTIONS["legendre"](mpq(q), mpq(3, 7))) - wanted) < 1e-70


def test_rounding_a_rational_counts_as_error():
    third = Ball(mpq(mpfr(1) / 3))
    gap = mpq(third.middle) - mpq(1, 3)
    assert encloses(third - mpq(1, 3), precisely(gap))
    assert encloses(third * mpq(3, 7), precisely(mpq(third.middle) * mpq(3, 7)))


def test_an_inexact_zero_has_no_sign():
    root = FUNCTIONS["sqrt"](mpq(2))
    with pytest.raises(Tie):
        sign(root * root - 2)
    assert sign(root * root - 2 + mpq(1, 10**30)) == 1


@pytest.mark.parametrize("n", [1, 2, 3, 5])
def test_determinants_and_inverses(n):
    a = random_matrix(n, n, n)
    wanted = np.linalg.det(np.array(a, dtype=float))
    assert float(matrices.determinant(a)) == pytest.approx(wanted)
    assert float(matrices.determinant(matrices.each(Ball, a)).middle) == pytest.approx(wanted)
    assert matrices.times(a, matrices.inverse(a)) == matrices.identity(n)


@pytest.mark.parametrize("seed", range(3))
def test_spectral_norms_and_roots(seed):
    a = random_matrix(seed, 4, 3)
    wanted = np.linalg.norm(np.array(a, dtype=float), 2)
    assert float(spectra.spectral_norm(a).middle) == pytest.approx(wanted)
    singular = matrices.times(a, matrices.transposed(a))
    root = spectra.fractional_power(singular, mpq(1, 2))
    gaps = matrices.entries(matrices.minus(matrices.times(root, root), singular))
    assert all(gap.straddles_zero() and gap.radius < 1e-8 for gap in gaps)


def test_long_coefficients_count_towards_the_size_of_a_polynomial():
    x = Level().variable("x")
    assert len(power(3 * x + 1, mpq(60)).terms) == 61
    with pytest.raises(NotPolynomial):
        power(mpq(3) ** 5000 * Level().variable("x") + 1, mpq(60))


@pytest.mark.parametrize("name", ["log", "exp", "sqrt"])
def test_the_image_of_a_wide_ball_holds_both_ends(name):
    for middle, radius in ((1, 0.49), (0.01, 0.004), (3, 0.2)):
        found = FUNCTIONS[name](Ball(middle, radius))
        for end in (middle - radius, middle + radius):
            assert abs(precisely(found.middle) - oracle(name)(end)) <= precisely(found.radius)

"""The named distributions, each as a standard variable that is then shifted and scaled."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import comb, factorial, inf, prod

from gmpy2 import double_fac, mpq

from symreg.sample.numbers.ball import HALF, ONE, ZERO, Number
from symreg.sample.numbers.functions import absolute, binomial, exp, gamma, pi, power, sqrt
from symreg.terms import Term, build


@dataclass(frozen=True)
class Standard:
    """A variable with this weight on `support`: a density, or masses on the whole numbers."""

    moment: Callable[[int], Number]
    weight: Callable[[Number], Number]
    support: tuple[Number, Number]
    discrete: bool = False


@dataclass(frozen=True)
class Law:
    valid: Callable[..., list[Term]]  # of the parameters as terms
    form: Callable[..., tuple[Number, Number, Standard]]  # shift, scale and standard variable


def _rising(x: Number, k: int) -> Number:
    return prod((x + j for j in range(k)), start=ONE)


def centred_normal(variance: Number) -> Standard:
    """Left unscaled, so that its moments stay rational."""
    height = cache(lambda: ONE / sqrt(2 * pi() * variance))
    return Standard(
        lambda k: ZERO if k % 2 else power(variance, mpq(k // 2)) * mpq(double_fac(max(k - 1, 0))),
        lambda x: exp(x * x * (-HALF / variance)) * height(),
        (-inf, inf),
    )


def _binomial(n: Number, p: Number) -> Standard:
    def mass(k: Number) -> Number:
        return binomial(n, k) * power(p, k) * power(1 - p, n - k)

    def moment(k: int) -> Number:
        # Newton's series writes x^k in the binomials C(x, j), whose means are C(n, j) p^j.
        weights = [
            sum((-1) ** (j - i) * comb(j, i) * i**k for i in range(j + 1)) for j in range(k + 1)
        ]
        return sum(
            [binomial(n, mpq(j)) * power(p, mpq(j)) * w for j, w in enumerate(weights)], ZERO
        )

    return Standard(moment, mass, (ZERO, n), discrete=True)


def _poisson(rate: Number) -> Standard:
    def moment(k: int) -> Number:
        found = [ONE]
        for n in range(k):
            found.append(rate * sum([comb(n, j) * x for j, x in enumerate(found)], ZERO))
        return found[k]

    return Standard(
        moment, lambda k: power(rate, k) * exp(-rate) / gamma(k + 1), (ZERO, inf), discrete=True
    )


def _gamma(shape: Number) -> Standard:
    return Standard(
        lambda k: _rising(shape, k),
        lambda x: power(x, shape - 1) * exp(-x) / gamma(shape),
        (ZERO, inf),
    )


def _beta(a: Number, b: Number) -> Standard:
    return Standard(
        lambda k: _rising(a, k) / _rising(a + b, k),
        lambda x: power(x, a - 1) * power(1 - x, b - 1) * gamma(a + b) / (gamma(a) * gamma(b)),
        (ZERO, ONE),
    )


_UNIFORM = Standard(lambda k: mpq(1, k + 1), lambda x: ONE, (ZERO, ONE))
_LAPLACE = Standard(
    lambda k: ZERO if k % 2 else mpq(factorial(k)), lambda x: exp(-absolute(x)) * HALF, (-inf, inf)
)


def _positive(*parameters: Term) -> list[Term]:
    return [build.relation(x, ">", build.ZERO) for x in parameters]


def _probability(p: Term) -> list[Term]:
    return [build.relation(p, ">=", build.ZERO), build.relation(p, "<=", build.number(1))]


def _spread(variance: Term) -> list[Term]:
    if variance.is_scalar:
        return _positive(variance)
    return [build.has(variance, "positive semidefinite")]


LAWS = {
    "normal": Law(lambda m, v: _spread(v), lambda m, v: (m, ONE, centred_normal(v))),
    "uniform": Law(lambda a, b: [build.relation(a, "<", b)], lambda a, b: (a, b - a, _UNIFORM)),
    "bernoulli": Law(_probability, lambda p: (ZERO, ONE, _binomial(ONE, p))),
    "binomial": Law(
        lambda n, p: [build.has(n, "natural"), *_probability(p)],
        lambda n, p: (ZERO, ONE, _binomial(n, p)),
    ),
    "poisson": Law(_positive, lambda rate: (ZERO, ONE, _poisson(rate))),
    "exponential": Law(_positive, lambda rate: (ZERO, ONE / rate, _gamma(ONE))),
    "gamma": Law(_positive, lambda shape, rate: (ZERO, ONE / rate, _gamma(shape))),
    "beta": Law(_positive, lambda a, b: (ZERO, ONE, _beta(a, b))),
    "laplace": Law(lambda m, b: _positive(b), lambda m, b: (m, b, _LAPLACE)),
}

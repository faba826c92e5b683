"""The real functions, on every kind of number. Results are exact where that is easy to see."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import gmpy2
from gmpy2 import mpq

from symreg.sample.numbers.ball import HALF, ONE, ZERO, Ball, Number, ball, is_whole, is_zero
from symreg.sample.numbers.formal import Formal, Polynomial, Series
from symreg.sample.trouble import NotPolynomial, Tie, Undefined, Unsure

MAX_EXACT_BITS = 100_000
MAX_FACTORS = 3000
MAX_DEGREE = 200
NEGLIGIBLE_EXPONENT = -(2**24)  # below this, e^x is only bounded, so that it cannot underflow
FLAT_ORDER = 16  # e^(-1/ε) is smaller than every power of ε; this one stands for them all


def sign(x: Number) -> int:
    if type(x) is mpq:
        return (x > ZERO) - (x < ZERO)
    if type(x) is Polynomial:
        raise NotPolynomial("the sign of an indeterminate")
    return sign(x.leading()) if type(x) is Series else x.sign()


def estimate(x: Number) -> Any:
    """A plain number near x, for choosing and searching. Nothing is decided on it."""
    if type(x) is Polynomial:
        raise NotPolynomial("the size of an indeterminate")
    if type(x) is Series:
        if x.start < 0:
            raise Unsure("the size of an unbounded series")
        return estimate(x[0])
    return x.middle if type(x) is Ball else x


def rational_near(x: Number) -> Number:
    """The estimate as a fraction. One of extreme size would take megabytes to write."""
    near = estimate(x)
    if type(near) is not mpq and near and abs(gmpy2.get_exp(near)) > MAX_EXACT_BITS:
        raise Unsure("a number is out of range")
    return mpq(near)


def bits(x: Number) -> int:
    """The length of an exact number; 0 for any other."""
    return x.numerator.bit_length() + x.denominator.bit_length() if type(x) is mpq else 0


def whole(x: Number) -> int:
    if type(x) is not mpq:
        raise NotPolynomial("an index or a bound is not known exactly")
    if x.denominator != 1:
        raise Undefined("an index or a bound is not a whole number")
    return int(x)


def divide(top: Number, bottom: Number) -> Number:
    if is_zero(bottom):
        raise Undefined("division by zero")
    return top / bottom


def absolute(x: Number) -> Number:
    if type(x) is Ball:
        return Ball(abs(x.middle), x.radius)
    if type(x) is Series and not x.terms:
        x.level.kinked = True
        return x
    return -x if sign(x) < 0 else x


def larger(a: Number, b: Number) -> Number:
    try:
        return a if sign(a - b) > 0 else b
    except Tie:
        return (a + b + absolute(a - b)) * HALF


def floor(x: Number) -> Number:
    nearest = mpq(round(rational_near(x)))
    return nearest - 1 if sign(x - nearest) < 0 else nearest


def pi() -> Ball:
    return Ball(gmpy2.const_pi())


def _compose(x: Formal, value: Callable[[Number], Number], slope: Callable[..., Number]) -> Series:
    """f(x) as f(x₀) + ∫ f′(x) dx, where f′ needs one term fewer."""
    if not isinstance(x, Series):
        raise NotPolynomial("a function of an indeterminate")
    if x.start < 0:
        raise Unsure("a function of an unbounded series")
    x = x.cut(FLAT_ORDER)
    terms = [value(x[0])]
    if x.order == 2:
        terms.append(slope(x[0]) * x[1])
    elif x.order > 2:
        change = Series(x.level, [k * x[k] for k in range(1, x.order)]) * slope(x.cut(x.order - 1))
        terms += [change[k] / (k + 1) for k in range(min(change.order, x.order - 1))]
    return Series(x.level, terms)


@dataclass(frozen=True)
class Smooth:
    """A function given by its values, its derivative and one rational point. Most are monotone."""

    at: Callable[[Any], Any]  # on plain numbers
    slope: Callable[[Number], Number]
    known: tuple[int, int] | None = (0, 0)
    inside: Callable[[Number], bool] = lambda x: True
    on_ball: Callable[[Ball, Callable], Ball] = Ball.through

    def __call__(self, x: Number) -> Number:
        if not self.inside(x):
            raise Undefined("a function is used outside its domain")
        if isinstance(x, Formal):
            return _compose(x, self, self.slope)
        if self.known and type(x) is mpq and x == self.known[0]:
            return mpq(self.known[1])
        return self.on_ball(ball(x), self.at)


def _unit_slope(x: Ball, function: Callable) -> Ball:
    return Ball(function(x.middle), x.radius)


def _exponential(x: Ball, function: Callable) -> Ball:
    if x.middle + 2 * x.radius < NEGLIGIBLE_EXPONENT:
        return Ball(0, function(NEGLIGIBLE_EXPONENT))
    if x.radius > 0.25:
        return x.through(function)
    middle = function(x.middle)
    return Ball(middle, 2 * middle * x.radius)


def _logarithm(x: Ball, function: Callable) -> Ball:
    # A ball with a sign keeps half its middle from 0, which bounds the slope.
    return Ball(function(x.middle), 2 * x.radius / x.middle)


def _off_poles(x: Ball, function: Callable) -> Ball:
    if x.radius > 2.0**-30 or (x.middle < 0.5 and (x - int(round(x.middle))).straddles_zero()):
        raise Unsure("too close to a pole")
    # The square covers a turning point inside the ball.
    return x.through(function) * Ball(1, 64 * x.radius**2)


def _unknown_slope(x: Number) -> Number:
    raise Unsure("a second derivative of the gamma function")


def _within_one(x: Number) -> bool:
    return sign(1 - x * x) >= 0


def exp(x: Number) -> Number:
    if type(x) is Series and x.start < 0 and sign(x) < 0:
        return Series(x.level, [], FLAT_ORDER)
    return _exp(x)


def gamma(x: Number) -> Number:
    if is_whole(x) and x <= 0:
        raise Undefined("a pole of the gamma function")
    return mpq(gmpy2.fac(int(x) - 1)) if is_whole(x) and x <= MAX_FACTORS else _gamma(x)


_exp = Smooth(gmpy2.exp, exp, (0, 1), on_ball=_exponential)
_digamma = Smooth(gmpy2.digamma, _unknown_slope, None, on_ball=_off_poles)
_gamma = Smooth(gmpy2.gamma, lambda x: gamma(x) * _digamma(x), (1, 1), on_ball=_off_poles)
log = Smooth(gmpy2.log, lambda x: ONE / x, (1, 0), lambda x: sign(x) > 0, _logarithm)
sin: Smooth = Smooth(gmpy2.sin, lambda x: cos(x), on_ball=_unit_slope)
cos: Smooth = Smooth(gmpy2.cos, lambda x: -sin(x), (0, 1), on_ball=_unit_slope)
tanh: Smooth = Smooth(gmpy2.tanh, lambda x: 1 - power(tanh(x), mpq(2)))
arcsin = Smooth(gmpy2.asin, lambda x: power(1 - x * x, -HALF), inside=_within_one)
arccos = Smooth(gmpy2.acos, lambda x: -power(1 - x * x, -HALF), (1, 0), _within_one)
arctan = Smooth(gmpy2.atan, lambda x: ONE / (1 + x * x))
erf = Smooth(gmpy2.erf, lambda x: 2 * exp(-x * x) / sqrt(pi()))


def sqrt(x: Number) -> Number:
    return power(x, HALF)


def power(base: Number, exponent: Number) -> Number:
    if is_whole(exponent):
        return _whole_power(base, int(exponent))
    if type(base) is Series and base.start and type(exponent) is mpq and sign(base) > 0:
        if not is_whole(start := base.start * exponent):
            raise Unsure("a fractional power of an infinitesimal")
        unit = power(Series(base.level, base.terms), exponent)
        return Series(base.level, unit.terms, int(start))
    if type(exponent) is Polynomial:  # it may yet be whole, as in a sum of (-1)^k
        raise NotPolynomial("an indeterminate exponent")
    side = sign(base)
    if side < 0 or (side == 0 and sign(exponent) < 0):
        raise Undefined("a fractional power of a negative number, or a negative power of zero")
    if side == 0:
        if type(exponent) is Series:
            exponent.level.kinked = True
        return ZERO
    if type(exponent) is mpq and type(base) is Series:
        value = partial(power, exponent=exponent)
        return _compose(base, value, lambda x: exponent * power(x, exponent - 1))
    if type(exponent) is mpq and type(base) is mpq and exponent.denominator <= 64:
        roots = [gmpy2.iroot(part, exponent.denominator) for part in base.as_integer_ratio()]
        if all(exact for _, exact in roots):
            return _whole_power(mpq(roots[0][0], roots[1][0]), int(exponent.numerator))
    if exponent is HALF and not isinstance(base, Formal):
        return ball(base).through(gmpy2.sqrt)
    return exp(exponent * log(base))


def _whole_power(base: Number, k: int) -> Number:
    if k < 0:
        return _whole_power(divide(ONE, base), -k)
    if type(base) is mpq:
        if base in (0, 1, -1):
            return base ** min(k, 2 + k % 2)
        if k * bits(base) <= MAX_EXACT_BITS:
            return base**k
    if k > MAX_DEGREE:
        if type(base) is Polynomial:
            raise NotPolynomial("a polynomial is too large")
        return (sign(base) if k % 2 else 1) * exp(mpq(k) * log(absolute(base)))
    if k < 2:
        return base if k else ONE
    half = _whole_power(base if type(base) is not mpq else Ball(base), k // 2)
    return half * half * base if k % 2 else half * half


def factorial(x: Number) -> Number:
    if sign(x) < 0:
        raise Undefined("the factorial of a negative number")
    return gamma(x + 1)


def binomial(n: Number, k: Number) -> Number:
    if not is_whole(k) or k > MAX_FACTORS:
        return gamma(n + 1) / (gamma(k + 1) * gamma(n - k + 1))
    if k < 0:
        return ZERO
    if is_whole(n):
        return mpq(gmpy2.comb(int(n), int(k)))
    return reduce(lambda product, j: product * (n - j) / mpq(j + 1), range(int(k)), ONE)


def legendre(q: Number, x: Number) -> Number:
    """By the explicit sum, which owes nothing to the recurrences that proofs cite."""
    if (n := whole(q)) < 0:
        raise Undefined("a Legendre polynomial of negative degree")
    if n > MAX_DEGREE:
        raise Unsure("a degree is too large")
    value, step = ZERO, (x - 1) * HALF
    for k in range(n, -1, -1):
        value = value * step + mpq(gmpy2.comb(n, k) * gmpy2.comb(n + k, k))
    return value


FUNCTIONS: dict[str, Callable[..., Number]] = {
    **{"exp": exp, "log": log, "sqrt": sqrt, "abs": absolute, "floor": floor, "erf": erf},
    **{"sin": sin, "cos": cos, "arcsin": arcsin, "arccos": arccos, "arctan": arctan, "tanh": tanh},
    **{"gamma": gamma, "factorial": factorial, "binomial": binomial, "legendre": legendre},
    "sign": lambda x: mpq(sign(x)),
    "ceil": lambda x: -floor(-x),
    "tan": lambda x: sin(x) / cos(x),
    "sinh": lambda x: (exp(x) - exp(-x)) * HALF,
    "cosh": lambda x: (exp(x) + exp(-x)) * HALF,
    "max": lambda *xs: reduce(larger, xs),
    "min": lambda *xs: -reduce(larger, [-x for x in xs]),
}

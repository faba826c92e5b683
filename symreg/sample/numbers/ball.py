"""Inexact real numbers with a bound on their error."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, TypeAlias

import gmpy2
from gmpy2 import mpfr, mpq

from symreg.sample.trouble import Tie

# An exact mpq, a Ball, or a Series or Polynomial over these. They mix freely under + - * /.
Number: TypeAlias = Any

ZERO, ONE, HALF = mpq(0), mpq(1), mpq(1, 2)
_INEXACT_ZERO = mpfr(0)


def precision(bits: int) -> Any:
    """A `with` block's working precision. It is private to the thread."""
    return gmpy2.context(
        precision=bits,
        trap_overflow=True,
        trap_underflow=True,
        trap_invalid=True,
        trap_divzero=True,
    )


def working_bits() -> int:
    return gmpy2.get_context().precision


def rounded(x: Any) -> Any:
    """A plain number at the working precision, in a fifth of the time that `mpfr(x)` takes."""
    return _INEXACT_ZERO + x


@cache
def _roundoff(bits: int) -> Any:
    return gmpy2.mul_2exp(mpfr(1), 2) / 2**bits


class Arithmetic:
    """The operators that follow from +, ×, negation and the reciprocal."""

    __slots__ = ()

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self: Any, other: Number) -> Number:
        return -self + other

    def __truediv__(self, other: Number) -> Number:
        return self * (ONE / other)


class Ball(Arithmetic):
    """A number within `radius` of `middle`. Rounding the middle is added to the radius."""

    __slots__ = ("middle", "radius")

    def __init__(self, middle: Any, radius: Any = 0) -> None:
        self.middle = middle = middle if type(middle) is mpfr else rounded(middle)
        self.radius = radius + abs(middle) * _roundoff(middle.precision)

    def __repr__(self) -> str:
        return f"{float(self.middle)} ± {float(self.radius)}"

    def __neg__(self) -> Ball:
        return Ball(-self.middle, self.radius)

    def __add__(self, other: Number) -> Number:
        if type(other) is not Ball:
            if not isinstance(other, (mpq, int)):
                return NotImplemented
            if not other:
                return self
            other = Ball(other)
        return Ball(self.middle + other.middle, self.radius + other.radius)

    def __mul__(self, other: Number) -> Number:
        if type(other) is not Ball:
            if not isinstance(other, (mpq, int)):
                return NotImplemented
            if not other or other == 1:
                return self if other else ZERO
            # This rounds twice, which the roundoff allows for.
            return Ball(self.middle * other, self.radius * abs(other))
        spread = (abs(self.middle) + self.radius) * other.radius + abs(other.middle) * self.radius
        return Ball(self.middle * other.middle, spread)

    __radd__, __rmul__ = __add__, __mul__

    def __rtruediv__(self, other: Number) -> Number:
        self.sign()
        return other * Ball(1 / self.middle, 2 * self.radius / self.middle**2)

    def straddles_zero(self) -> bool:
        # The factor covers the rounding of the radius itself.
        return abs(self.middle) <= 2 * self.radius

    def sign(self) -> int:
        if self.straddles_zero():
            raise Tie("a sign could not be decided")
        return 1 if self.middle > 0 else -1

    def through(self, monotone: Callable[[Any], Any]) -> Ball:
        """The image under a function that is monotone on the ball."""
        reach = 1.5 * self.radius
        low, high = monotone(self.middle - reach), monotone(self.middle + reach)
        return Ball((low + high) / 2, abs(high - low) / 2)


def ball(x: Number) -> Ball:
    return x if type(x) is Ball else Ball(x)


def is_zero(x: Number) -> bool:
    """Exactly zero, as opposed to too small to tell."""
    return type(x) is mpq and not x


def is_whole(x: Number) -> bool:
    return type(x) is mpq and x.denominator == 1


def nearby_fraction(x: Any, denominator: int = 10**9) -> Number:
    """The closest fraction with at most this denominator."""
    top, bottom = (x.middle if type(x) is Ball else x).as_integer_ratio()
    return mpq(Fraction(int(top), int(bottom)).limit_denominator(denominator))

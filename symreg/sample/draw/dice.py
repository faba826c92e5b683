"""Random rationals in several tempers, from commonplace to extreme."""

from collections.abc import Callable, Sequence
from math import ceil, floor, inf
from random import Random

from gmpy2 import mpq

from symreg.sample.evaluate.domains import Bounds
from symreg.sample.numbers.ball import HALF, ONE, ZERO, Number


def _both_signs(*numbers: Number) -> list[Number]:
    return [side * mpq(x) for x in numbers for side in (1, -1)]


_SHARES = [mpq(k, n) for n in (3, 4, 5, 7) for k in range(1, n)]
_POSITIVE = [*map(mpq, (1, 2, 2, 3, 3, 4, 5, 7)), HALF, mpq(3, 2), mpq(5, 2), mpq(2, 3), mpq(7, 3)]
POOLS = {
    "plain": _both_signs(*_POSITIVE),
    "positive": _POSITIVE,
    "negative": [-x for x in _POSITIVE],
    "shares": _SHARES,
    "fractions": _both_signs(*_SHARES),
    "small": [x / 16 for x in _SHARES],
    "ties": [ZERO, ZERO, ONE, ONE, -ONE],
    "integers": [ZERO, *_both_signs(1, 1, 2, 3)],
    "squares": [*map(mpq, (1, 4, 9, 16)), mpq(1, 4), mpq(9, 4)],
    "large": _both_signs(10, 17, 30, 64, 100, 250, 1000, 2000),
    "extreme": _both_signs(*(mpq(10) ** k for k in (-40, -15, -9, -6, -4, -3, 3, 4, 6, 9, 15, 40))),
}
# The steps from the first whole number that is allowed.
STRIDES = {
    "ties": (0, 0, 1),
    "large": (6, 9, 14, 23),
    "extreme": (100, 499, 1000, 4097, 10**4, 10**6),
}
LONG_COUNTS = (33, 60, 130)  # a sum or a recurrence cannot run much further
SIMPLE = ("ties", "integers")  # tempers in which matrices and tables are kept simple too
MIXED = "mixed"  # a temper of its own for each unknown
_EDGES = [mpq(10) ** -k for k in (2, 4, 9, 30)]


class Dice:
    def __init__(self, seed: int, temper: str, thresholds: Sequence[Number] = ()) -> None:
        self.random = Random(seed)
        self.temper, self.thresholds = temper, thresholds

    def pick(self, options: Sequence[Number]) -> Number:
        return options[int(self.random.random() * len(options))]

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def next_temper(self) -> str:
        return self.pick([*POOLS, "plain", "thresholds"]) if self.temper == MIXED else self.temper

    def number(self, temper: str) -> Number:
        if temper not in POOLS:
            if not self.thresholds:
                return self.pick(POOLS["integers"])
            near = self.pick(self.thresholds) * self.pick((1, 1, 1, -1, 2))
            return near + self.pick((0, 0, 1, -1, mpq(1, 1000), mpq(-1, 1000)))
        return self.pick(POOLS[temper])

    def numbers(self, temper: str, bounds: Bounds, counter: bool = False) -> Callable[[], Number]:
        """A supply of numbers between the bounds or, now and then, on them."""
        if bounds.whole:
            return lambda: mpq(self._whole(temper, bounds, counter))
        return lambda: self._real(temper, bounds.low, bounds.high)

    def _whole(self, temper: str, bounds: Bounds, counter: bool) -> int:
        if temper == "thresholds" and not counter:
            near = round(self.number(temper))
            if bounds.low <= near <= bounds.high:
                return near
        strides = LONG_COUNTS if counter and temper == "extreme" else STRIDES.get(temper)
        stride = self.pick(strides or (0, 1, 1, 2, 2, 3, 4))
        if bounds.low == -inf:
            return floor(bounds.high) - stride if bounds.high < inf else stride * self.pick((1, -1))
        if bounds.high < inf:
            stride %= max(floor(bounds.high) - ceil(bounds.low) + 1, 1)
        return ceil(bounds.low) + stride

    def _real(self, temper: str, low: Number, high: Number) -> Number:
        x = self.number(temper)
        if low == -inf or high == inf:
            return x if low <= x <= high else low + abs(x) if low > -inf else high - abs(x)
        if temper == "ties":
            share = self.pick((ZERO, ONE, HALF))
        elif low < x < high:
            return x
        else:
            share = self.pick(_EDGES if temper in ("extreme", "large") else _SHARES)
        return low + (high - low) * share if self.chance(0.5) else high - (high - low) * share

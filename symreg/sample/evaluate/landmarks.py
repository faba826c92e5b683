"""Where something happens along a line: the kinks, poles, ties and thresholds of an evaluation."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import combinations, pairwise
from math import inf

from gmpy2 import mpq, sqrt

from symreg.sample.evaluate.scope import Scope
from symreg.sample.numbers.ball import Ball, Number, is_zero, nearby_fraction, rounded, working_bits
from symreg.sample.numbers.formal import Series
from symreg.sample.numbers.functions import estimate, rational_near
from symreg.sample.trouble import Unsure
from symreg.terms import Op, Term

MAX_MARKS = 12
MAX_ROOT_STEPS = 60
WATCHED = {Op.ADD, Op.RELATION, Op.FUNCTION, Op.NORM, Op.DIV, Op.POW}
BREAKING = ("abs", "sign", "max", "min")

NEAR = mpq(1, 10**12)
TINY = [mpq(1, 10**k) for k in (3, 6, 12, 30, 100)]  # for the far reaches of a fine grid

Grid = Sequence[Number]
Gap = tuple[Term, int]  # a node, and which of the quantities that it has shown


def _gaps(scope: Scope, term: Term) -> Iterator[Number]:
    """The quantities whose zeros matter to a node that has just been evaluated."""
    if term.op is Op.ADD:
        yield from scope.entries(term)
    elif term.op is Op.RELATION or term.data in ("max", "min"):
        for left, right in combinations(map(scope.entries, term.args), 2):
            width = max(len(left), len(right))
            yield from (left[k % len(left)] - right[k % len(right)] for k in range(width))
    elif term.data in ("floor", "ceil"):
        pairs = zip(scope.entries(term.args[0]), scope.entries(term))
        yield from (x - y + step for x, y in pairs for step in (-1, 0, 1))
    else:
        yield from scope.entries(term.args[term.op is Op.DIV])


def _watched(scope: Scope, evaluate: Callable[[Number], object], x: Number) -> dict[Gap, Number]:
    found: dict[Gap, Number] = {}
    seen: dict[Term, int] = defaultdict(int)
    point = scope.point

    def watch(inner: Scope, term: Term) -> None:
        if term.op not in WATCHED:
            return
        watcher, point.watcher = point.watcher, None
        with suppress(ArithmeticError):
            for gap in _gaps(inner, term):
                estimate(gap)
                found[term, seen[term]] = gap
                seen[term] += 1
        point.watcher = watcher

    outer, point.watcher = point.watcher, watch
    try:
        with suppress(ArithmeticError):
            evaluate(x)
    finally:
        point.watcher = outer
    return found


def landmarks(
    scope: Scope, evaluate: Callable[[Number], object], grid: Grid, closer: Grid = ()
) -> list[Number]:
    """The x at which a gap in `evaluate(x)` vanishes, in order.

    An affine gap gives its root wherever it lies; any other must change sign along the grid.
    Given `closer` places, those others are followed along them too, and also marked where they
    come closest to 0, since a spike or a pair of roots can hide there.
    """
    watched, marks = cache(partial(_watched, scope, evaluate)), dict[Number, Number]()
    curved = []
    for key in dict.fromkeys(key for x in grid for key in watched(x)):
        root = _affine_root([(x, watched(x)[key]) for x in grid if key in watched(x)])
        curved += [key] if root is None else []
        for x in root or ():
            refuse_parting(x, marks.setdefault(rational_near(x), x))

    def follow(key: Gap, is_break: bool) -> None:
        def gap(x: Number) -> Number:
            return watched(x)[key]

        def course() -> Iterator[tuple[tuple[Number, Number], ...]]:
            places = [x for x in sorted({*grid, *closer, *marks}) if key in watched(x)]
            known = [(x, estimate(gap(x))) for x in places]
            return zip(known, known[1:], [*known[2:], (None, 0)])

        def mark(function: Callable[[Number], Number], a: Number, b: Number) -> None:
            if len(marks) < MAX_MARKS:
                with suppress(ArithmeticError, KeyError):
                    x = root_between(function, a, b)
                    marks.setdefault(rational_near(x), x)
            elif closer and is_break:
                raise Unsure("there are too many breaks")

        if (
            not is_break
            and sum((p < 0) != (q < 0) for (_, p), (_, q), _ in course()) > MAX_MARKS // 2 + 1
        ):
            return  # a smooth wave, which the nodes follow better than the grid does
        for (a, p), (x, q), (b, r) in course() if closer else ():
            if q and x not in marks and is_valley(p / q, 1, r / q, depth=0.001):
                mark(lambda x: gap(x + NEAR * (abs(x) + NEAR)) - gap(x), a, b)
        for (a, p), (x, q), (_, r) in course():
            if p < 0 < q or q < 0 < p:
                mark(gap, a, x)
            elif p and r and not q:
                marks.setdefault(x, x)
            elif closer and is_break and q and min(p / q, r / q) > 1 / NEAR:
                raise Unsure("a condition may hold at a single point")

    for key in curved:
        is_break = key[0].op is Op.RELATION or key[0].data in BREAKING
        if is_break and any(type(watched(x).get(key)) is Series for x in grid):
            raise Unsure("a break moves along a curve")
        follow(key, is_break)
    return [marks[x] for x in sorted(marks)]


def is_valley(before: Number, height: Number, after: Number, depth: float = 0) -> bool:
    """None is a wall."""
    rises = [inf if other is None else estimate(other - height) for other in (before, after)]
    return min(rises) >= 0 and max(rises) > depth


def refuse_parting(a: Number, b: Number) -> None:
    """Two places that coincide only at this value of a differentiated variable have no order."""
    if type(gap := a - b) is Series and any(map(estimate, gap.terms)) and not estimate(gap):
        raise Unsure("two breaks pass each other")


def _affine_root(known: list[tuple[Number, Number]]) -> list[Number] | None:
    """The root of a line through the points, none if it is level, and None if there is no line."""
    if len(known) < 3:
        return None
    (a, p), (b, q), *rest = known
    slope = (q - p) / (b - a)
    for x, gap in rest:
        off = estimate(gap - p - slope * (x - a))
        if off and abs(off) > abs(estimate(gap)) / 2 ** (working_bits() // 2):
            return None
    try:
        return [a - p / slope] if estimate(slope) else []
    except Unsure:
        return []


def root_between(function: Callable[[Number], Number], a: Number, b: Number) -> Number:
    """Where the function changes sign: a rational if one is found exactly, or else a ball."""
    p, q = estimate(function(a)), estimate(function(b))
    for step in range(MAX_ROOT_STEPS):
        width = (abs(a) + abs(b) + NEAR) / 2 ** min(working_bits() // 2, 100)
        # The Illinois rule, with a bisection now and then for functions of wild scale.
        middle = b * sqrt(a / b) if a * b > 0 else (a + b) / 2
        x = middle if step % 4 == 3 else b - (b - a) * q / (q - p)
        x = x if type(x) is mpq and step == 0 else mpq(rounded(x))
        if abs(b - a) <= width:
            break
        x = min(max(x, min(a, b) + width / 2), max(a, b) - width / 2)
        value = function(x)
        if is_zero(value):
            return x
        if type(value) is Ball and value.straddles_zero():
            a, b = x - width, x + width
            break
        a, p = (b, q) if estimate(value) * q < 0 else (a, p / 2)
        b, q = x, estimate(value)
    simple = nearby_fraction(b, 10**6)
    if abs(simple - b) <= 2 * width and is_zero(function(simple)):
        return simple
    return Ball((a + b) / 2, rounded(abs(b - a)))


def between(marks: list[Number]) -> list[Number]:
    """A plain rational in each of the stretches that the marks cut the line into."""
    ends = list(map(rational_near, marks))
    found = [mpq(int(ends[0]) - 2), mpq(int(ends[-1]) + 2)] if ends else []
    for a, b in pairwise(ends):
        plain = (nearby_fraction((a + b) / 2, limit) for limit in (1, 10, 10**4))
        found.append(next((x for x in plain if a < x < b), (a + b) / 2))
    return found

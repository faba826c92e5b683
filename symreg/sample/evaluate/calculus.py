"""Derivatives, limits and orders of remainders: by series where possible, or else by measuring."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise

from gmpy2 import mpq

from symreg.sample.evaluate import convergence
from symreg.sample.evaluate.convergence import Vector, afar, blurred, bulk, change, shrinking
from symreg.sample.evaluate.scope import (
    FORMAL_EFFORT,
    Diverges,
    Scope,
    Truth,
    Value,
    as_value,
    rule,
)
from symreg.sample.evaluate.statements import SPECIAL_RELATIONS, compare, truth
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import ONE, ZERO, Number, working_bits
from symreg.sample.numbers.formal import Level, Series, coefficient
from symreg.sample.numbers.functions import estimate, sign
from symreg.sample.trouble import NoValue, Undefined, Unsure
from symreg.terms import Op, Term
from symreg.terms.walk import subterms

LENGTHS = (5, 12)  # how many terms of a series to try with
MAX_RUNG = 40  # a measurement is taken at about 16 to the power of its rung
FAR = (mpq(10**300), mpq(10**3000))  # looked at before a point convicts
RUNGS = 4  # how many of the last measurements must show the trend


def beside(x: Number, side: int, length: int, level: Level) -> Series:
    """Infinitely close to x, on one side. x may be infinite."""
    if type(x) is float:
        return Series(level, [mpq(-side), *[ZERO] * length], -1)
    return Series(level, [x, mpq(side), *[ZERO] * (length - 2)])


@rule(Op.DERIVATIVE)
def _derivative(scope: Scope, term: Term) -> Value:
    variable, body, place = term.args
    numbers = scope.entries(place)

    def along(k: int) -> tuple[Scope, Level]:
        level = Level(differentiates=True)
        moved = [*numbers[:k], beside(numbers[k], 1, 2, level), *numbers[k + 1 :]]
        return scope.bind(variable, scope.shaped(variable, moved), FORMAL_EFFORT), level

    slopes = []
    for k, x in enumerate(numbers):
        inner, level = scope.shared((variable, place, k), partial(along, k))
        if level.kinked:  # by another body
            inner, level = along(k)
        try:
            slopes.append([coefficient(value, level, 1) for value in inner.entries(body)])
        except ArithmeticError:
            if not level.kinked:
                raise
        if level.kinked:
            # Partial derivatives at a kink do not make a gradient.
            if len(numbers) > 1:
                raise Undefined("a gradient at a kink")
            slopes = [_slopes_at_kink(scope, variable, body, x)]
    if variable.is_scalar or body.is_scalar:
        return scope.shaped(term, matrices.entries(slopes))
    return matrices.transposed(slopes)


def _slopes_at_kink(scope: Scope, variable: Term, body: Term, x: Number) -> Vector:
    centre, sides = scope.bind(variable, x).entries(body), []
    for side in (1, -1):
        level = Level(differentiates=True)
        values = scope.bind(variable, beside(x, side, LENGTHS[0], level)).entries(body)
        step = beside(ZERO, side, LENGTHS[0], level)
        quotients = [rise / step for rise in change(centre, values)]
        if any(quotient.start < 0 for quotient in quotients):
            raise Undefined("a derivative at a jump")
        sides.append([quotient[0] for quotient in quotients])
    if any(compare(a, "=", b) is not Truth.YES for a, b in zip(*sides)):
        raise Undefined("a derivative at a kink")
    scope.point.on_kink = True
    return sides[0]


@rule(Op.LIMIT)
def _limit(scope: Scope, term: Term) -> Value:
    target = scope.extended(term.args[2])
    if type(target) is float:
        sides = [-1 if target > 0 else 1]
    else:
        sides = {"+": [1], "-": [-1], "": [1, -1]}[term.data]
    found: list[Vector] = []
    for side in sides:
        with suppress(_Outside):
            found.append(_one_sided_limit(scope, term, target, side))
    if not found or any(compare(a, "=", b) < Truth.LIKELY for a, b in zip(found[0], found[-1])):
        raise Undefined("a limit does not exist")
    for x in found[0]:
        if type(x) is float:
            raise Diverges(term, int(x > 0) * 2 - 1) if term.is_scalar else Undefined("no limit")
    return scope.shaped(term, found[0])


class _Outside(Undefined):
    """The body is undefined on this side, so that the limit is taken from the other."""


def _one_sided_limit(scope: Scope, term: Term, target: Number, side: int) -> Vector:
    (variable, body, _), is_far = term.args, type(target) is float

    def at(x: Number) -> Vector:
        return scope.bind(variable, x).entries(body)

    if is_far and _counts_with(variable, body):
        return convergence.sequence_limit(scope, lambda n: at(mpq(-side * n)))
    for length in LENGTHS:
        with suppress(ArithmeticError):
            level = Level()
            values = at(beside(target, side, length, level))
            return [_standard_part(scope, value, level) for value in values]
    rungs, later = _ladder(scope, lambda n: at(-side * n if is_far else target + side / n))
    if shrinking(rungs, 3):
        step = change(*rungs[-2:])
        # Measurements that agree within their own errors need no wider margin on top of those.
        limit = blurred(rungs[-1], step) if bulk(step) else change(step, rungs[-1])
        return convergence.kept_to(limit, rungs[-1], later)
    if term.is_scalar and _grows(scope, rungs, later):
        return [sign(rungs[-1][0]) * float("inf")]
    raise Unsure("a limit could not be measured")


def _counts_with(variable: Term, body: Term) -> bool:
    """Whether the variable is a bound of a sum or an index, and so cannot be very large."""
    parts = (x for x in subterms(body) if x.op in (Op.SUM, Op.PRODUCT, Op.MEMBER))
    return any(variable in k.free for x in parts for k in x.args[0 if x.op is Op.MEMBER else 2 :])


def _standard_part(scope: Scope, x: Number, level: Level) -> Number:
    for power in range(x.start if type(x) is Series and x.level is level else 0, 0):
        vanishes = compare(x[power], "=", ZERO)
        if vanishes is Truth.NO:
            return sign(x[power]) * float("inf")
        scope.point.estimated |= vanishes is not Truth.YES
    return coefficient(x, level, 0)


def _ladder(scope: Scope, measure: Callable[[Number], Vector]) -> tuple[list[Vector], list[Vector]]:
    """The last few measurements at ever larger whole numbers, odd and even, and the far ones."""
    scope.resort_to_estimates()
    rungs: list[Vector] = []
    trouble: Exception | None = None
    for k in range(1, min(working_bits() // 6, MAX_RUNG)):
        try:
            values = measure(mpq(16**k * 3 + k % 2))
        except ArithmeticError as error:
            if len(rungs) >= RUNGS:
                break
            rungs, trouble = [], error
        else:
            rungs.append(values)
            far_enough = len(rungs) >= RUNGS and k >= working_bits() // 18
            if far_enough and bulk(change(*rungs[-2:])) <= convergence.tolerance() / 256:
                break
    if len(rungs) < RUNGS:
        outside = not rungs and isinstance(trouble, Undefined)
        raise _Outside("a limit of nothing") if outside else Unsure("a limit could not be measured")
    if isinstance(trouble, Unsure) and not any(map(bulk, rungs)):
        raise Unsure("a peak that was too narrow to resolve may have slipped out of sight")
    return rungs[-RUNGS:], afar(measure, FAR * scope.point.recipe.fine)


def _grows(scope: Scope, rungs: list[Vector], later: list[Vector]) -> bool:
    """Growth that is neither a logarithm's nor a power's may end, as that of log x / x^0.001."""
    heights = [estimate(x) * sign(rungs[-1][0]) for x, *_ in rungs]
    steps = [b - a for a, b in pairwise(heights)]
    if heights[-1] <= 8 or not all(0 < a <= b * 1.01 for a, b in pairwise(steps)):
        return False
    first, second, third = steps[-3:]
    logarithm = abs(third / first - 1) < 1e-6
    power = third > 2 * second and third * first > 0.995 * second**2
    leaps = (change(a, b)[0] * sign(rungs[-1][0]) for a, b in pairwise([rungs[-1], *later]))
    if not (logarithm or power) or any(estimate(leap) < third for leap in leaps):
        scope.point.doubt()
    return True


@rule(Op.ORDER)
def _order(scope: Scope, term: Term) -> Value:
    small, k = scope.value(term.args[0]), scope.whole(term.args[1])
    if type(small) is not Series or small.start != 1 or small.level.differentiates:
        raise Unsure("an order symbol outside an equation")
    return matrices.filled(*scope.sizes(term), lambda i, j: Series(small.level, [], k))


def orders_in(relation: Term) -> tuple[Term, ...]:
    return tuple(part for part in subterms(relation) if part.op is Op.ORDER)


def _equal_up_to_order(scope: Scope, relation: Term) -> Truth | None:
    if not (orders := scope.point.problem.has_orders and orders_in(relation)):
        return None
    variable = orders[0].args[0]
    if relation.data != "=" or any(order.args[0] is not variable for order in orders):
        raise Unsure("only an equation with orders in one variable can be sampled")
    try:
        found = leading_error(scope, relation)[0]
    except NoValue:
        found = _measured_order(scope, relation)
    # The other values were drawn for another value of the variable, so they have to stay valid.
    near = scope.bind(variable, beside(ZERO, _side(scope, variable), LENGTHS[0], Level()))
    for fact in scope.point.problem.facts if found is Truth.NO else ():
        if variable in fact.free and truth(near, fact) is not Truth.YES:
            return Truth.UNLIKELY
    return found


SPECIAL_RELATIONS.append(_equal_up_to_order)


def _side(scope: Scope, variable: Term) -> int:
    return sign(scope.value(variable)) or 1


def leading_error(scope: Scope, relation: Term) -> tuple[Truth, int, Vector]:
    """Whether the sides agree up to their order; if not, the power that differs and by how much."""
    orders = orders_in(relation)
    variable, degree = orders[0].args[0], min(scope.whole(order.args[1]) for order in orders)
    side, reached = _side(scope, variable), None
    for extra in (0, 2, 6):
        level = Level()
        small = beside(ZERO, side, max(degree + extra, 2), level)
        gaps = change(*map(scope.bind(variable, small, FORMAL_EFFORT).entries, relation.args[::-1]))
        series = [gap for gap in gaps if type(gap) is Series and gap.level is level]
        order = min((gap.order for gap in series), default=1)
        found = Truth.YES
        for power in range(min([0, *(gap.start for gap in series)]), order):
            errors = [coefficient(gap, level, power) * mpq(side) ** power for gap in gaps]
            found = min(found, *(compare(error, "=", ZERO) for error in errors))
            if found is Truth.NO:
                return found, power, errors
        # Once more terms no longer help, it is the order symbol that ends the series.
        if order == reached or order >= degree:
            return found, order, []
        reached = order
    raise Unsure("a series is too short")


def _measured_order(scope: Scope, relation: Term) -> Truth:
    """Compares the gap with what the order symbol allows, for gaps such as √x or x log x."""
    orders = orders_in(relation)
    variable, side = orders[0].args[0], _side(scope, orders[0].args[0])

    def gap(x: Number, factor: Number) -> Vector:
        inner = scope.bind(variable, x)
        for order in orders:
            size, (rows, columns) = factor * x ** scope.whole(order.args[1]), scope.sizes(order)
            inner.known[order] = as_value(order, [[size] * columns] * rows)
        return change(*map(inner.entries, relation.args))

    def ratio(n: Number) -> Vector:
        bare = gap(side / n, ZERO)
        return [mpq(bulk(bare) / bulk(change(bare, gap(side / n, ONE))))]

    ratios, later = _ladder(scope, ratio)
    if _grows(scope, ratios, later):
        return Truth.NO
    if shrinking(ratios, 2) or ratios[-1][0] <= ratios[0][0]:
        return Truth.LIKELY
    raise Unsure("the order of a remainder could not be measured")

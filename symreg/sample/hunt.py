"""Moving from a point toward a failure: onto thresholds, and down an inequality's margin."""

from collections.abc import Callable
from contextlib import suppress
from random import Random

from gmpy2 import mpq

from symreg.sample.draw.point import Key, Recipe
from symreg.sample.draw.repair import LINE, between
from symreg.sample.evaluate.landmarks import landmarks
from symreg.sample.evaluate.statements import SIGNS, parts, truth
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import Number, nearby_fraction
from symreg.sample.numbers.functions import estimate
from symreg.sample.trial import Trial
from symreg.sample.trouble import Rejected
from symreg.terms import Op

MAX_PLACES = 10
DESCENT_STEPS = 24
WIDE_LINE = [mpq(-(10**6)), *LINE, mpq(40), mpq(10**6)]

Attempt = Callable[[Recipe], Trial]


def around(trial: Trial, attempt: Attempt, random: Random) -> None:
    if _movable(trial):
        _onto_landmarks(trial, attempt, random)
        _downhill(trial, attempt, random)


def _movable(trial: Trial) -> list[Key]:
    point = trial.point
    return [
        key
        for key, value in point.values.items()
        if key not in point.problem.sizes
        and key not in point.problem.counters
        and matrices.is_exact(value)
        and point.drawn[key][1].cells
        and "orthogonal" not in point.drawn[key][1].qualities
    ]


def _onto_landmarks(trial: Trial, attempt: Attempt, random: Random) -> None:
    point, key = trial.point, random.choice(_movable(trial))
    form, value = point.drawn[key][1], point.values[key]
    k = random.randrange(len(form.cells))

    def evaluate(x: Number) -> None:
        point.assign(key, form.with_coordinate(k, value, x))
        for statement in (point.problem.goal, *point.problem.facts):
            with suppress(ArithmeticError, Rejected):
                truth(point.root, statement)

    marks = landmarks(point, evaluate, WIDE_LINE)
    point.assign(key, value)
    places = [*(x for x in marks if type(x) is mpq), *between(marks)] if marks else []
    places += random.sample(WIDE_LINE, 3)
    if form.whole:
        places = [mpq(round(x)) for x in places]
    for x in random.sample(places, min(len(places), MAX_PLACES)):
        attempt(trial.varied({key: form.with_coordinate(k, value, x)}))


def _margin(trial: Trial, relative: bool) -> Number | None:
    """By how much the tightest inequality in the goal holds."""
    margins = []
    with suppress(ArithmeticError):
        for scope, part in parts(trial.point.root, trial.point.problem.goal) if trial.holds else ():
            if part.op is Op.RELATION and part.data in SIGNS and part.data[0] in "<>":
                for a, b in zip(*map(scope.entries, part.args)):
                    gap = estimate(a - b) * (1 if part.data[0] == ">" else -1)
                    scale = abs(estimate(a)) + abs(estimate(b)) if relative else 1
                    margins.append(gap / (scale or 1))
    return min(margins, default=None)


def _downhill(trial: Trial, attempt: Attempt, random: Random) -> None:
    relative, stride = random.random() < 0.5, 0.5
    margin = _margin(trial, relative)
    for _ in range(DESCENT_STEPS):
        if margin is None or not (keys := _movable(trial)):
            return
        key = random.choice(keys)
        form, value = trial.point.drawn[key][1], trial.point.values[key]
        start = form.coordinates(value)
        step = [(abs(x) + mpq(1, 8)) * mpq(random.gauss(0, stride)) for x in start]
        for side in (1, -1):
            moved = [
                nearby_fraction(x + side * d, 1 if form.whole else 10**6)
                for x, d in zip(start, step)
            ]
            other = attempt(trial.varied({key: form.matrix(moved)}))
            if (found := _margin(other, relative)) is not None and found < margin:
                trial, margin, stride = other, found, min(stride * 2, 4)
                break
        else:
            stride *= 0.6

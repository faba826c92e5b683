"""Making a counterexample small enough to check by hand."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import inf

from gmpy2 import mpq

from symreg.sample.draw.dice import SIMPLE
from symreg.sample.draw.forms import Form
from symreg.sample.draw.point import Key, Recipe
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import HALF, ONE, ZERO, Number, nearby_fraction
from symreg.sample.numbers.matrices import Matrix
from symreg.sample.trial import Trial, try_at
from symreg.sample.trouble import Exhausted

INEXACT = 1000  # the intricacy of a number that is not rational
PLAIN = 9  # above that of 2/3 and of whole numbers of two digits
ROUNDS = 5
FRESH_TRIES = 3
MAX_CELLS = 60


def _intricacy(x: Number) -> float:
    if type(x) is not mpq:
        return INEXACT
    digits = abs(x.numerator).bit_length() + 3 * (x.denominator - 1).bit_length()
    return digits + (x < 0) / 2 + float(abs(x) / (1 + abs(x))) / 4


def _cost(trial: Trial) -> tuple[float, ...]:
    point = trial.point
    sizes = sum(point.values[size][0][0] for size in point.problem.sizes)
    numbers = [x for value in point.values.values() for x in matrices.entries(value)]
    tables = point.model.tables.values()
    chances = [x for t in tables for row in (t.chances, *t.rows.values()) for x in row]
    return point.on_kink, sizes, sum(map(_intricacy, numbers)), sum(map(_intricacy, chances))


class _Shrinker:
    def __init__(self, trial: Trial) -> None:
        self.best, self.problem, self.cost = trial, trial.point.problem, _cost(trial)

    def offer(self, recipe: Recipe) -> bool:
        trial = try_at(self.problem, recipe, self.best.point.budget, self.best.bits)
        if trial.fails and (cost := _cost(trial)) < self.cost:
            self.best, self.cost = trial, cost
            return True
        return False

    def is_plain(self) -> bool:
        values = self.best.point.values.values()
        return all(_intricacy(x) < PLAIN for value in values for x in matrices.entries(value))

    def afresh(self, sizes: dict[Key, Matrix], tempers: tuple[str, ...]) -> bool:
        recipe = self.best.point.recipe
        kept = {size: self.best.point.values[size] for size in self.problem.sizes}
        return any(
            self.offer(
                replace(
                    recipe,
                    seed=recipe.seed + self.best.point.budget.steps,
                    temper=temper,
                    wishes=kept | sizes,
                    firm=False,
                )
            )
            for temper in tempers
        )

    def sizes(self) -> None:
        for size in self.problem.sizes:
            for smaller in range(1, min(int(self.best.point.values[size][0][0]), 8)):
                change: dict[Key, Matrix] = {size: [[mpq(smaller)]]}
                if self.offer(self.best.varied(change)) or self.afresh(
                    change, ("plain", "integers")
                ):
                    break

    def values(self) -> None:
        for key in list(self.best.point.values):
            if key in self.problem.sizes or key not in self.best.point.values:
                continue
            form = self.best.point.drawn[key][1]
            for plain in _plain_matrices(form) if len(form.cells) > 1 else ():
                if plain == self.best.point.values[key] or self.offer(
                    self.best.varied({key: plain}, firm=True)
                ):
                    break
            if "orthogonal" not in form.qualities:
                for k in range(min(len(form.cells), MAX_CELLS)):
                    self._cell(key, form, k)

    def _cell(self, key: Key, form: Form, k: int) -> None:
        value = self.best.point.values.get(key)
        if value and matrices.is_exact(value) and self.best.point.drawn[key][1] == form:
            # A count that nothing is said of is meant to be at least 1.
            lowest = ONE if key in self.problem.counters and not form.qualities else -inf
            for x in (x for x in _simpler(form.coordinates(value)[k]) if x >= lowest):
                if self.offer(
                    self.best.varied({key: form.with_coordinate(k, value, x)}, firm=True)
                ):
                    return

    def tables(self) -> None:
        """Tables are not wished for, so simpler ones can only be drawn."""
        for seed, temper in enumerate(SIMPLE * FRESH_TRIES):
            self.offer(replace(self.best.varied({}), seed=seed, temper=temper))


def _plain_matrices(form: Form) -> list[Matrix]:
    n = form.rows
    unit = matrices.filled(n, form.columns, lambda i, j: ONE * (i == j))
    if "orthogonal" not in form.qualities:
        return [unit] if form.qualities else [matrices.scaled(ZERO, unit), unit]
    turn = matrices.filled(n, n, lambda i, j: ONE * (i == (j + 1) % n))
    return [unit, turn, *([[-x for x in a[0]], *a[1:]] for a in (unit, turn))]


def _simpler(x: Number) -> Iterator[Number]:
    if not x:
        return
    leading = mpq(10) ** (len(str(abs(x.numerator))) - len(str(x.denominator)))
    options = [ZERO, ONE, -ONE, 2 * ONE, HALF, mpq(round(x)), -2 * ONE, 3 * ONE, 4 * ONE]
    options += [mpq(round(x / leading)) * leading, nearby_fraction(x, 10), nearby_fraction(x, 1000)]
    options += [leading / 10, leading, *(mpq(round(x * share)) for share in (0.5, 0.8, 0.95))]
    yield from (y for y in dict.fromkeys(options) if _intricacy(y) < _intricacy(x))


def shrunk(trial: Trial) -> Trial:
    shrinker = _Shrinker(trial)
    with suppress(Exhausted):
        shrinker.sizes()
        for _ in range(ROUNDS):
            before = shrinker.best
            shrinker.values()
            if trial.point.model.tables:
                shrinker.tables()
            if shrinker.is_plain() or trial.point.estimated:
                break
            if not shrinker.afresh({}, SIMPLE * 3 * FRESH_TRIES) and shrinker.best is before:
                break
    return shrinker.best

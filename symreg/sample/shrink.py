"""Making a counterexample small enough to check by hand."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from gmpy2 import mpq

from symreg.sample.draw.point import Key, Recipe
from symreg.sample.draw.settle import with_coordinate
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import HALF, ONE, ZERO, Number, nearby_fraction
from symreg.sample.numbers.matrices import Matrix
from symreg.sample.trial import Trial, try_at
from symreg.sample.trouble import Exhausted
from symreg.terms import Term

INEXACT = 1000  # the intricacy of a number that is not rational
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
    for table in point.model.tables.values() if point.problem.laws.names else ():
        numbers += [*table.chances, *matrices.entries(list(table.rows.values()))]
    return point.on_kink, sizes, sum(map(_intricacy, numbers))


class _Shrinker:
    def __init__(self, trial: Trial) -> None:
        self.best, self.problem, self.cost = trial, trial.point.problem, _cost(trial)

    def offer(self, recipe: Recipe) -> bool:
        trial = try_at(self.problem, recipe, self.best.point.budget, self.best.bits)
        if trial.fails and (cost := _cost(trial)) < self.cost:
            self.best, self.cost = trial, cost
            return True
        return False

    def afresh(self, sizes: dict[Key, Matrix], tempers: tuple[str, ...]) -> bool:
        recipe = self.best.point.recipe
        kept = {size: self.best.point.values[size] for size in self.problem.sizes}
        return any(
            self.offer(
                replace(recipe, seed=recipe.seed + k + 1, temper=temper, wishes=kept | sizes)
            )
            for k, temper in enumerate(tempers)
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
            term, form = self.best.point.drawn[key]
            if len(form.cells) > 1 and any(map(self.offer, self._wholesale(key, term))):
                pass
            for k in range(
                min(len(form.cells), MAX_CELLS) if "orthogonal" not in form.qualities else 0
            ):
                value = self.best.point.values.get(key)
                if value is None or self.best.point.drawn[key][1] != form:
                    break
                for x in _simpler(form.coordinates(value)[k]):
                    changed = with_coordinate(form, value, k, x)
                    if matrices.is_exact(changed) and self.offer(self.best.varied({key: changed})):
                        break

    def _wholesale(self, key: Key, term: Term) -> Iterator[Recipe]:
        form = self.best.point.drawn[key][1]
        rows, columns = form.rows, form.columns
        plain = [matrices.filled(rows, columns, lambda i, j: ONE * (i == j))]
        if not form.qualities:
            plain.insert(0, matrices.filled(rows, columns, lambda i, j: ZERO))
        elif "orthogonal" in form.qualities:
            turn = matrices.filled(rows, rows, lambda i, j: ONE * (i == (j + 1) % rows))
            plain += [
                turn,
                [[-x for x in turn[0]], *turn[1:]],
                [[-x for x in plain[0][0]], *plain[0][1:]],
            ]
        return (self.best.varied({key: a}) for a in plain)


def _simpler(x: Number) -> Iterator[Number]:
    if type(x) is not mpq or not x:
        return
    leading = mpq(10) ** (len(str(abs(x.numerator))) - len(str(x.denominator)))
    options = [ZERO, ONE, -ONE, 2 * ONE, HALF, mpq(round(x)), -2 * ONE, 3 * ONE, 4 * ONE]
    options += [mpq(round(x / leading)) * leading, nearby_fraction(x, 10), nearby_fraction(x, 1000)]
    yield from (y for y in dict.fromkeys(options) if _intricacy(y) < _intricacy(x))


def shrunk(trial: Trial) -> Trial:
    shrinker = _Shrinker(trial)
    with suppress(Exhausted):
        shrinker.sizes()
        if trial.point.problem.laws.names:
            shrinker.afresh({}, ("ties",) * FRESH_TRIES + ("integers",) * FRESH_TRIES)
        shrinker.values()
    return shrinker.best

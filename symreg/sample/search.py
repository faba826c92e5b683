"""Choosing the points to try."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count, cycle
from math import inf
from random import Random

from gmpy2 import mpq

from symreg.sample import hunt
from symreg.sample.budget import Budget
from symreg.sample.draw.dice import MIXED
from symreg.sample.draw.point import Key, Point, Recipe
from symreg.sample.draw.problem import Problem
from symreg.sample.evaluate.scope import Truth
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import Number, precision
from symreg.sample.numbers.functions import estimate
from symreg.sample.numbers.matrices import Matrix
from symreg.sample.shrink import shrunk
from symreg.sample.trial import BITS, MAX_BITS, Trial, try_at
from symreg.sample.trouble import Exhausted, NoValue, Undefined
from symreg.terms import Op, Term
from symreg.terms.term import SCOPE
from symreg.terms.walk import subterms

# The quick pass: a temper, and the values that the sizes take in turn.
OPENING = (
    ("plain", (1,)),
    ("plain", (2, 3, 2)),
    ("fractions", (3, 2, 1)),
    ("ties", (2,)),
    ("positive", (2, 1, 3)),
    ("negative", (1, 2)),
    ("integers", (3, 3, 2)),
    ("shares", (2,)),
)
HUNTING = (MIXED, "ties", "plain", "thresholds", MIXED, "integers", "large", "extreme", "fractions")
SIZES = (1, 2, 2, 2, 3, 3, 3, 4, 4, 5)
LARGE_SIZES = (6, 7, 9, 12)

# The quick pass ends once this many points have held and this many steps are spent.
ENOUGH = ((len(OPENING), 0), (4, 400), (3, 700), (2, 1000), (1, 2000))
QUICK_STEPS, QUICK_TRIALS = 40_000, 40
THOROUGH_STEPS, THOROUGH_TRIALS = 40_000, 300
MAX_REPEATS = 60
REORDERED = 0.3  # the share of hunted points whose unknowns are drawn in a random order
DESPERATE = 4  # how many times as much may be spent while no point has held
SHRINKING_STEPS, CONFIRMING_STEPS = 10_000, 200_000
# The scales at which estimated errors are trusted to convict; a series is summed to 256 terms.
ORDINARY = (mpq(1, 1000), 200)
ESTIMATING = {*SCOPE, Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE} - {Op.DERIVATIVE, Op.FORALL}


class Found(Exception):
    def __init__(self, trial: Trial) -> None:
        self.trial = trial


class Search:
    def __init__(
        self, problem: Problem, seed: int, deadline: float, steps: int = THOROUGH_STEPS
    ) -> None:
        self.problem, self.random = problem, Random(seed)
        self.hunting_steps = steps
        self.budget = Budget(QUICK_STEPS, deadline)
        self.held = self.trials = self.admissible = 0
        self.doubtful = 0  # failures that could not be confirmed
        self.close = 0  # strict relations whose sides could not be told apart
        self.troubles: Counter[tuple[bool, str]] = Counter()
        self.seen: set[Hashable] = set()
        self.repeated = False  # the last point had been tried before
        self.stopped = ""
        self.order = problem.order
        self.costly = False  # the claim needs numerical integrals or limits

    def run(self, thorough: bool) -> Trial | None:
        """The failing point, if one is found."""
        try:
            self._hunt() if thorough else self._open()
        except Found as found:
            return found.trial
        except Exhausted as exhausted:
            self.stopped = str(exhausted)
        return None

    def _open(self) -> None:
        for temper, sizes in cycle(OPENING):
            self.attempt(self._recipe(temper, sizes))
            done = any(self.held >= held and self.budget.steps >= steps for held, steps in ENOUGH)
            most = 2 * len(OPENING) if self.held else QUICK_TRIALS
            if done or self._has_no_unknowns() or self.trials >= most:
                return

    def _has_no_unknowns(self) -> bool:
        return self.seen == {()}

    def _hunt(self) -> None:
        self.budget.limit, repeats = self.hunting_steps * DESPERATE, 0
        for turn, (temper, sizes) in enumerate(self._plans()):
            sharp = turn % 5 == 1 and not self.costly
            bits = 3 * BITS if self.costly and turn % 4 == 1 else MAX_BITS if sharp else BITS
            trial = self.attempt(self._recipe(temper, sizes, self.thresholds), bits)
            repeats = repeats + 1 if self.repeated else 0
            if trial.admissible and turn % 4 == 0 and not self.costly:
                with precision(BITS), suppress(ArithmeticError, RecursionError):
                    hunt.around(trial, self.attempt, self.random)
            if repeats > (0 if self._has_no_unknowns() else MAX_REPEATS):
                return
            allowance = 1 if self.held > 1 else DESPERATE
            if self.budget.steps > self.hunting_steps * allowance or turn > THOROUGH_TRIALS:
                return

    def _plans(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        yield from OPENING
        for turn in count():
            sizes = [self.random.choice(SIZES) for _ in self.problem.sizes]
            if sizes and turn % 16 == 11:
                sizes[self.random.randrange(len(sizes))] = self.random.choice(LARGE_SIZES)
            temper = HUNTING[turn % len(HUNTING)]
            tame = self.costly and temper in (MIXED, "large", "extreme")
            yield "plain" if tame else temper, tuple(sizes)

    def _recipe(
        self, temper: str, sizes: tuple[int, ...], thresholds: list[Number] | None = None
    ) -> Recipe:
        wishes: dict[Key, Matrix] = {
            x: [[mpq(n)]] for x, n in zip(self.problem.sizes, cycle(sizes))
        }
        order, first = self.order, len(self.problem.sizes)
        # Which unknown is solved for decides which solutions can turn up, and whether any does.
        struggling = self.trials > 2 * self.admissible + 1
        if struggling or (thresholds and self.random.random() < REORDERED):
            order = order[:first] + tuple(self.random.sample(order[first:], len(order) - first))
        return Recipe(self.random.getrandbits(30), temper, order, wishes, thresholds or ())

    def attempt(self, recipe: Recipe, bits: int = BITS) -> Trial:
        trial = try_at(self.problem, recipe, self.budget, bits)
        self.trials += 1
        self.admissible += trial.admissible
        self.costly |= trial.point.estimated
        self.repeated = (signature := trial.signature()) in self.seen
        self.seen.add(signature)
        if trial.holds:
            self.order = self.order if self.held else recipe.order
            self.held += not (self.held and self.repeated)
        elif trial.fails and (confirmed := self.confirmed(trial)):
            raise Found(confirmed)
        elif trial.trouble:
            known = isinstance(trial.trouble, NoValue)
            why = str(trial.trouble) if known else "a number is out of range"
            self.troubles[isinstance(trial.trouble, Undefined), why] += 1
        else:
            self.doubtful += trial.truth is Truth.NO
            self.close += trial.truth is Truth.UNLIKELY
        return trial

    def confirmed(self, trial: Trial) -> Trial | None:
        """The failing point shrunk, if it stands up to finer estimates."""
        limit = self.budget.limit
        found = self._with_finer_estimates(trial)
        self.budget.limit = self.budget.steps + SHRINKING_STEPS // (1 + trial.point.estimated)
        if found or not self._is_ordinary(trial.point):
            with suppress(Exhausted):
                small = shrunk(trial)
                found = found if small is trial else self._with_finer_estimates(small) or found
        self.budget.limit = limit
        return found

    def _with_finer_estimates(self, trial: Trial) -> Trial | None:
        if not trial.point.estimated:
            return trial
        if not self._is_ordinary(trial.point):
            return None
        self.budget.limit = self.budget.steps + CONFIRMING_STEPS
        recipe = replace(trial.varied({}), fine=True)
        again = try_at(self.problem, recipe, self.budget, trial.bits + BITS // 2)
        return again if again.fails and self._is_ordinary(again.point) else None

    def _is_ordinary(self, point: Point) -> bool:
        numbers = [x for value in point.values.values() for x in matrices.entries(value)]
        inside = [part for part in self.problem.parts if part.op in ESTIMATING]
        sizes = [abs(estimate(x)) for x in (*numbers, *self._constants(*inside))]
        return all(not size or ORDINARY[0] <= size <= ORDINARY[1] for size in sizes)

    @cached_property
    def thresholds(self) -> list[Number]:
        return list(
            dict.fromkeys([mpq(1), *self._constants(self.problem.goal, *self.problem.facts)])
        )

    def _constants(self, *terms: Term) -> Iterator[Number]:
        """The numbers that are written in the terms, with those such as 10^-12 worked out."""
        root = Point(self.problem, Recipe(0, "plain", ()), Budget(inf, inf)).root
        arithmetic = (Op.NUMBER, Op.NEG, Op.DIV, Op.POW, Op.MUL, Op.ADD)
        for part in subterms(*terms):
            if not part.free and all(inner.op in arithmetic for inner in subterms(part)):
                with suppress(ArithmeticError), precision(BITS):
                    root.value(part)
                if type(value := root.known.get(part)) is mpq:
                    yield value

    def reason(self) -> str:
        """Why no point held, or why those that did say little."""
        if self.doubtful:
            return "it failed at points where the assumptions or the values could not be confirmed"
        if self.held:
            return ""
        if self.close:
            return "the two sides could not be told apart at any point"
        if self.troubles:
            (undefined, why), _ = self.troubles.most_common(1)[0]
            if not self.admissible:
                return f"the assumptions could not be evaluated: {why}"
            if undefined:
                return f"a side seems to be nowhere defined: {why}"
            return f"the claim could not be evaluated: {why}"
        if self.stopped and (self.trials < len(OPENING) or self.stopped == "time"):
            return f"sampling ran out of {self.stopped} before it found a point"
        return "no values were found that meet the assumptions; they may contradict each other"

"""Choosing the points to try."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from itertools import count, cycle
from random import Random

from gmpy2 import mpq

from symreg.sample import hunt
from symreg.sample.budget import Budget
from symreg.sample.draw.dice import MIXED
from symreg.sample.draw.point import BITS, MAX_BITS, Recipe
from symreg.sample.draw.problem import Problem
from symreg.sample.evaluate.scope import Truth
from symreg.sample.numbers.ball import ONE, Number, precision
from symreg.sample.trial import Trial, constants, try_at
from symreg.sample.trouble import Exhausted, NoValue, Undefined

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
STEPS, QUICK_TRIALS, THOROUGH_TRIALS = 40_000, 40, 300
MAX_REPEATS = 60
REORDERED = 0.3  # the share of hunted points whose unknowns are drawn in a random order
DESPERATE = 4  # how many times as much may be spent until two points have held


class Search:
    def __init__(
        self, problem: Problem, seed: int, deadline: float, steps: int, sharpest: int = MAX_BITS
    ) -> None:
        self.sharpest = sharpest  # the bits at which some points look for very slight failures
        self.problem, self.random, self.budget = problem, Random(seed), Budget(steps, deadline)
        self.held = self.trials = 0
        self.admissible: list[Trial] = []
        self.troubles: Counter[tuple[bool, str]] = Counter()
        self.seen: set[Hashable] = set()
        self.stopped = ""
        self.order = problem.order
        self.costly = False  # the claim needs numerical integrals or limits

    def failures(self, thorough: bool) -> Iterator[Trial]:
        """The points at which the goal fails, as they turn up."""
        try:
            yield from (x for x in (self._hunt() if thorough else self._open()) if x.fails)
        except Exhausted as exhausted:
            self.stopped = str(exhausted)

    def _open(self) -> Iterator[Trial]:
        for temper, sizes in cycle(OPENING):
            yield self._attempt(self._recipe(temper, sizes))
            done = any(self.held >= held and self.budget.steps >= steps for held, steps in ENOUGH)
            most = 2 * len(OPENING) if self.held else QUICK_TRIALS
            if done or self._has_no_unknowns() or self.trials >= most:
                return

    def _has_no_unknowns(self) -> bool:
        return self.seen == {()}

    def _hunt(self) -> Iterator[Trial]:
        steps, repeats, problem = self.budget.limit, 0, self.problem
        thresholds = list(dict.fromkeys([ONE, *constants(problem, problem.goal, *problem.facts)]))
        for turn, (temper, sizes) in zip(range(THOROUGH_TRIALS), self._plans()):
            self.budget.limit, seen = steps * (1 if self.held > 1 else DESPERATE), len(self.seen)
            period, sharp = (4, 3 * BITS) if self.costly else (5, MAX_BITS)
            bits = min(sharp, self.sharpest) if turn % period == 1 else BITS
            yield (trial := self._attempt(self._recipe(temper, sizes, thresholds, bits)))
            repeats = repeats + 1 if len(self.seen) == seen else 0
            if trial.admissible and turn % 4 == 0 and not (self.costly or trial.fails):
                with precision(BITS), suppress(ArithmeticError, RecursionError):
                    yield from hunt.around(trial, self._attempt, self.random)
            if repeats > (0 if self._has_no_unknowns() else MAX_REPEATS):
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
        self,
        temper: str,
        sizes: tuple[int, ...],
        thresholds: Sequence[Number] = (),
        bits: int = BITS,
    ) -> Recipe:
        wishes: dict = {x: [[mpq(n)]] for x, n in zip(self.problem.sizes, cycle(sizes))}
        order, first = self.order, len(self.problem.sizes)
        # Which unknown is solved for decides which solutions can turn up, and whether any does.
        struggling = self.trials > 2 * len(self.admissible) + 1
        if struggling or (thresholds and self.random.random() < REORDERED):
            order = order[:first] + tuple(self.random.sample(order[first:], len(order) - first))
        return Recipe(self.random.getrandbits(30), temper, order, wishes, thresholds, bits)

    def _attempt(self, recipe: Recipe) -> Trial:
        trial = try_at(self.problem, recipe, self.budget)
        self.trials += 1
        self.admissible += [trial] if trial.admissible else []
        self.costly |= trial.estimated
        signature = trial.signature()
        if trial.holds:
            self.order = self.order if self.held else recipe.order
            self.held += not (self.held and signature in self.seen)
        elif trial.trouble:
            known = isinstance(trial.trouble, NoValue)
            why = str(trial.trouble) if known else "a number is out of range"
            self.troubles[isinstance(trial.trouble, Undefined), why] += 1
        self.seen.add(signature)
        return trial

    def reason(self) -> str:
        """Why no point held, or why those that did say little."""
        truths = {trial.truth for trial in self.admissible}
        if Truth.NO in truths:
            return "it failed at points where the assumptions or the values could not be confirmed"
        if self.held:
            return ""
        if Truth.UNLIKELY in truths:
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

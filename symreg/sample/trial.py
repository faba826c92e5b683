"""Trying a claim at one point."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, replace

from symreg.sample.budget import Budget
from symreg.sample.draw.point import Key, Point, Recipe
from symreg.sample.draw.problem import Problem
from symreg.sample.evaluate.scope import Truth
from symreg.sample.evaluate.statements import truth
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import precision
from symreg.sample.numbers.matrices import Matrix
from symreg.sample.trouble import Rejected, Tie, Unsure

BITS = 128
MAX_BITS = 4096
STEPS_PER_UNKNOWN = 4


@dataclass
class Trial:
    point: Point
    bits: int
    admissible: bool = False  # the point meets the facts
    truth: Truth | None = None  # of the goal, where it has one
    trouble: Exception | None = None

    @property
    def holds(self) -> bool:
        return self.truth is not None and self.truth >= Truth.LIKELY

    @property
    def fails(self) -> bool:
        certain = self.point.certainty is Truth.YES
        return self.truth is Truth.NO and certain and not self.point.model.outran_facts()

    def signature(self) -> Hashable:
        """Equal for two trials at one point, and empty if the claim has no unknowns."""
        point = self.point
        if not self.admissible or point.problem.laws.names:
            return point.recipe.seed if point.drawn or point.problem.laws.names else ()
        return tuple(x for value in point.values.values() for row in value for x in row)

    def varied(self, changes: dict[Key, Matrix], firm: bool = False) -> Recipe:
        """The recipe for this point with some values changed."""
        kept = {key: a for key, a in self.point.values.items() if matrices.is_exact(a)}
        return replace(self.point.recipe, wishes=kept | changes, firm=firm)


def try_at(problem: Problem, recipe: Recipe, budget: Budget, bits: int = BITS) -> Trial:
    trial = Trial(Point(problem, recipe, budget), bits)
    budget.spend(STEPS_PER_UNKNOWN * (1 + len(recipe.order)))
    try:
        with precision(bits):
            trial.point.meet_facts()
            trial.admissible = True
            trial.truth = truth(trial.point.root, problem.goal)
            if trial.truth is Truth.NO and problem.couplings:
                trial.point.meet_facts_further()
    except Rejected:
        trial.admissible, trial.truth = False, None
    except RecursionError:
        trial.truth, trial.trouble = None, Unsure("the claim is nested too deeply")
    except ArithmeticError as error:
        if isinstance(error, Tie) and bits == BITS and not trial.point.estimated:
            return try_at(problem, recipe, budget, 8 * BITS)
        trial.truth, trial.trouble = None, error
    return trial

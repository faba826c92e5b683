"""A quick look at many goals under the same facts. It only sorts out; it convicts nothing."""

from math import inf

from symreg.errors import InputError
from symreg.sample.draw.point import Recipe
from symreg.sample.draw.problem import Problem, opened, written_out
from symreg.sample.evaluate.scope import Truth
from symreg.sample.evaluate.statements import truth
from symreg.sample.numbers.ball import precision
from symreg.sample.search import OPENING, Search
from symreg.sample.trial import BITS, Trial
from symreg.sample.trouble import Exhausted, Rejected
from symreg.terms import Claim, Term
from symreg.terms.claim import expander
from symreg.terms.walk import conjuncts

STEPS_PER_GOAL = 10_000


class _Collector(Search):
    """Keeps the first points, and stops at one that fails without shrinking it."""

    def __init__(self, problem: Problem, deadline: float) -> None:
        super().__init__(problem, 0, deadline)
        self.kept: list[Trial] = []

    def attempt(self, recipe: Recipe, bits: int = BITS) -> Trial:
        trial = super().attempt(recipe, bits)
        self.kept += [trial] if trial.admissible and len(self.kept) < len(OPENING) else []
        return trial

    def confirmed(self, trial: Trial) -> Trial | None:
        return trial


class Screen:
    def __init__(self, claim: Claim, deadline: float = inf, thorough: bool = False) -> None:
        whole = written_out(claim)
        self._facts = whole.facts
        self._expand = expander(conjuncts(*claim.facts, *claim.example))
        search = _Collector(Problem(*opened(whole.goal, whole.facts)), deadline)
        failure = search.run(thorough)
        self._trials = [failure, *reversed(search.kept)] if failure else search.kept
        # Of the claim's own goal; None if no point decided it.
        self.holds = False if failure else bool(search.held) or None

    def passes(self, goal: Term) -> bool:
        """Whether another goal in the same unknowns holds at some point and fails at none."""
        try:
            goal = opened(self._expand(goal), self._facts)[0]
        except InputError:
            return False
        held = False
        for trial in self._trials:
            budget = trial.point.budget
            budget.limit = budget.steps + STEPS_PER_GOAL
            try:
                with precision(trial.bits):
                    if truth(trial.point.root, goal) < Truth.LIKELY:
                        return False
            except (ArithmeticError, Rejected):
                # Making a side undefined where it was wrong does not mend it.
                if trial.fails:
                    return False
            except (Exhausted, RecursionError):
                return False
            else:
                held = True
        return held

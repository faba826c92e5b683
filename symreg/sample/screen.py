"""A quick look at many goals under the same facts. It only sorts out; it convicts nothing."""

from itertools import islice
from math import inf

from symreg.errors import InputError
from symreg.sample.draw.point import BITS
from symreg.sample.draw.problem import opened, problem_of, written_out
from symreg.sample.evaluate.domains import is_over_reals
from symreg.sample.evaluate.scope import Truth
from symreg.sample.evaluate.statements import truth
from symreg.sample.numbers.ball import precision
from symreg.sample.search import OPENING, Search
from symreg.sample.trouble import Exhausted, Rejected
from symreg.terms import Claim, Term
from symreg.terms.claim import expander
from symreg.terms.walk import conjuncts

# To find the points: usually, with sums, integrals or means, and with a fact about all reals.
STEPS = (5_000, 12_000, 40_000)
STEPS_PER_GOAL, STEPS_IN_ALL = 10_000, 60_000  # for one other goal, and for all of them
FAILURES = 3


class Screen:
    def __init__(
        self, claim: Claim, deadline: float = inf, thorough: bool = False, effort: float = 1
    ) -> None:
        whole = written_out(claim)
        self._facts = whole.facts
        self._expand = expander(conjuncts(*claim.facts, *claim.example))
        problem = problem_of(*opened(whole.goal, whole.facts))
        hardness = 2 if any(map(is_over_reals, problem.facts)) else bool(problem.estimable)
        search = Search(problem, 0, deadline, STEPS[hardness], sharpest=BITS)
        # Most edits that hold by chance at one failing point are caught at the next.
        failures = list(islice(search.failures(thorough), FAILURES if thorough else 1))
        failures.sort(key=lambda trial: len(trial.numbers()))  # the smallest costs least
        others = search.admissible[: len(OPENING)]
        if failures:  # then a doubtful failure, which the right edit may share, is not needed
            others = [trial for trial in others if trial.truth is not Truth.NO or trial.fails]
        self._trials = list(dict.fromkeys([*failures, *others]))
        for trial in self._trials:
            trial.kept_scopes = {}
        self._budget, self._end = search.budget, search.budget.steps + effort * STEPS_IN_ALL
        if not (thorough or search.stopped or search.reason()):
            problem.held_at_opening = search.held
        # Of the claim's own goal; None if no point decided it.
        self.holds = False if failures else bool(search.held) or None

    @property
    def is_spent(self) -> bool:
        return self._budget.steps > self._end

    def passes(self, goal: Term) -> bool:
        """Whether another goal in the same unknowns holds at some point and fails at none."""
        try:
            goal = opened(self._expand(goal), self._facts)[0]
        except InputError:
            return False
        held = False
        for trial in () if self.is_spent else self._trials:
            try:
                with precision(trial.recipe.bits), self._budget.apart(STEPS_PER_GOAL):
                    if truth(trial.root, goal) < Truth.LIKELY:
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

"""The numeric judge: points at which a claim holds, or one at which it certainly fails."""

from collections.abc import Iterator
from math import inf

from symreg.sample.describe import counterexample
from symreg.sample.draw.problem import Problem, opened, written_out
from symreg.sample.outcome import Counterexample, Sampling
from symreg.sample.screen import Screen
from symreg.sample.search import Search
from symreg.terms import Claim
from symreg.terms.conditions import conditions

__all__ = ["Counterexample", "Sampling", "Screen", "sample"]


def sample(
    claim: Claim, *, thorough: bool = True, seed: int = 0, deadline: float = inf
) -> Sampling:
    """Try the claim at points that meet its facts. `deadline` is a time on `time.monotonic`."""
    reason = ""
    for problem in _problems(claim, thorough):
        if problem.rebinds_a_size:
            return Sampling(0, reason="a bound variable is also the size of a matrix")
        search = Search(problem, seed, deadline)
        if failure := search.run(thorough):
            search.budget.lift()
            return Sampling(search.held, counterexample(failure, claim.example))
        if search.held:
            return Sampling(search.held)
        reason = reason or search.reason()
    return Sampling(0, reason=reason)


def _problems(claim: Claim, thorough: bool) -> Iterator[Problem]:
    """The claim, and then other ways to put it that may make a point easier to find."""
    whole = written_out(claim)
    goal, facts = opened(whole.goal, whole.facts)
    yield Problem(goal, facts)
    if needed := conditions(goal):
        yield Problem(goal, facts + needed)
    if thorough and goal is not whole.goal:
        yield Problem(whole.goal, whole.facts)

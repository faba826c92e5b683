"""The numeric judge: points at which a claim holds, or one at which it certainly fails."""

from collections.abc import Iterator
from math import inf

from symreg.sample.densities import normalised
from symreg.sample.describe import counterexample
from symreg.sample.draw.problem import Problem, opened, problem_of, written_out
from symreg.sample.outcome import Counterexample, Sampling
from symreg.sample.screen import Screen
from symreg.sample.search import STEPS, Search
from symreg.sample.shrink import confirmed
from symreg.terms import Claim, Op, Term, build
from symreg.terms.conditions import conditions
from symreg.terms.walk import rewrite

__all__ = ["Counterexample", "Sampling", "Screen", "sample"]

LARGEST_SIZE = 12
DENSITY_STEPS = 10_000


def sample(
    claim: Claim, *, thorough: bool = True, seed: int = 0, deadline: float = inf, steps: int = STEPS
) -> Sampling:
    """Try the claim at points that meet its facts. `deadline` is a time on `clock.now`."""
    whole, reason = written_out(claim), ""
    for problem, convicts in _problems(whole, thorough):
        if problem.rebinds_a_size:
            return Sampling(0, reason="a bound variable is also the size of a matrix")
        if problem.rebinds_a_draw:
            return Sampling(0, reason="a bound variable is also random, inside a mean")
        if problem.held_at_opening and not (thorough or seed):
            return Sampling(problem.held_at_opening)
        search = Search(problem, seed, deadline, steps)
        for failure in search.failures(thorough):
            if not convicts:
                break
            if found := confirmed(failure):
                if _needs_improper_densities(whole, deadline):
                    return Sampling(0, reason="it may hold because a density adds up to 1")
                search.budget.limit = search.budget.deadline = inf  # so that it is written down
                return Sampling(search.held, counterexample(found, claim.example))
        else:
            if search.held:
                return Sampling(search.held, reason=search.reason())
        reason = reason or search.reason()
    return Sampling(0, reason=reason)


def _needs_improper_densities(claim: Claim, deadline: float) -> bool:
    """Whether a claim that has failed stops failing once its densities add up to 1."""
    if (proper := normalised(claim)) is None:
        return False
    return sample(proper, deadline=deadline, steps=DENSITY_STEPS).counterexample is None


def _problems(claim: Claim, thorough: bool) -> Iterator[tuple[Problem, bool]]:
    """The claim, then other ways to put it that may have a point, and whether each can convict."""
    goal, facts = opened(claim.goal, claim.facts)
    problem = problem_of(goal, facts)
    sides = {side for part in problem.parts for side in part.shape if side.op is Op.NUMBER}
    if large := {side for side in sides if side.data > LARGEST_SIZE}:
        small = Problem(_miniature(goal, large), [_miniature(fact, large) for fact in facts])
        yield from [(small, False), (problem, True)][:: -1 if thorough else 1]
        return
    yield problem, True
    if needed := conditions(goal):
        yield Problem(goal, facts + needed), True
    if thorough and goal is not claim.goal:
        yield Problem(claim.goal, claim.facts), True


def _miniature(term: Term, large: set[Term]) -> Term:
    """The term with a letter for each size, such as 784, that is too large to draw."""

    def small(part: Term) -> Term:
        if part in large:
            return build.symbol(f"size {part.data}")
        rows, columns = (
            rewrite(side, small) if side.args or side in large else side for side in part.shape
        )
        return Term(part.op, part.args, part.data, (rows, columns))

    return rewrite(term, small)

"""The search: take a statement apart, and try each method's plans on the pieces."""

from collections import Counter

from symreg.prove.attempt import OutOfBudget, Unsupported
from symreg.prove.methods import METHODS, Method
from symreg.prove.normal import scalars, statements
from symreg.prove.normal.world import World
from symreg.terms import Op, Term
from symreg.terms.walk import substitute

MAX_DEPTH = 8
# Every method gets a few steps before any gets many, so that one that goes nowhere costs little.
FIRST_ALLOWANCE, GROWTH, LARGEST_SHARE = 700, 5, 0.7


def establish(world: World, goal: Term, path: tuple[str, ...] = ()) -> bool:
    """Whether the goal follows from the world's facts. `path` names the methods above it."""
    if world.known.absurd or goal in world.facts:
        return True
    match goal:
        case Term(Op.AND, parts):
            return all(establish(world, part, path) for part in parts)
        case Term(Op.FORALL, (variable, body, domain)):
            new = {variable: world.attempt.fresh(variable.shape)}
            return establish(world.branch(substitute(domain, new)), substitute(body, new), path)
        case Term(Op.OR, (*others, last)):
            rest = map(statements.negated, others)
            return world.holds(goal) or establish(world.branch(*rest), last, path)
    if (basic := statements.simpler(goal)) is not None:
        return (goal.op is Op.IS and world.holds(goal)) or establish(world, basic, path)
    try:
        if world.holds(goal):
            return True
    except scalars.NotANumber:
        pass
    return len(path) < MAX_DEPTH and _by_some_method(world, goal, path)


def _by_some_method(world: World, goal: Term, path: tuple[str, ...]) -> bool:
    attempt, used = world.attempt, Counter(path)
    waiting = [(name, method) for name, method, most in METHODS if used[name] < most]
    allowance = FIRST_ALLOWANCE
    while waiting:
        cut_short = []
        for name, method in waiting:
            share = attempt.steps if len(waiting) == 1 else int(attempt.steps * LARGEST_SHARE)
            try:
                with attempt.within(min(allowance, share)):
                    if _succeeds(world, goal, method, (*path, name)):
                        return True
            except OutOfBudget:
                attempt.spend(0)
                cut_short.append((name, method))
        if cut_short and allowance > attempt.steps:
            raise attempt.exhausted()
        waiting, allowance = cut_short, allowance * GROWTH
    return False


def _succeeds(world: World, goal: Term, method: Method, path: tuple[str, ...]) -> bool:
    attempt = world.attempt
    before, stop = dict(attempt.methods), None
    try:
        for plan in method(world, goal):
            attempt.methods[path[-1]] = None
            try:
                with attempt.within(int(attempt.steps * LARGEST_SHARE)):
                    if all(establish(case, part, path) for case, part in plan):
                        before = attempt.methods
                        return True
            except OutOfBudget as error:
                stop = error
            attempt.methods = dict(before)
    except (Unsupported, scalars.NotANumber):
        pass
    finally:
        attempt.methods = before
    if stop:
        raise stop
    return False

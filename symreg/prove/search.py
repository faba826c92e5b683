"""The search: take a statement apart, and try each method's plans on the pieces."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from symreg.prove.attempt import Attempt, OutOfBudget, Unsupported
from symreg.prove.methods import METHODS, Method
from symreg.prove.normal import scalars, statements
from symreg.prove.normal.world import World
from symreg.terms import Op, Term
from symreg.terms.walk import substitute

MAX_DEPTH = 8
SHARE = 0.6  # of the steps that are left, which one method may take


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
    used = Counter(path)
    return len(path) < MAX_DEPTH and any(
        _try(world, goal, method, (*path, name))
        for name, method, most in METHODS
        if used[name] < most
    )


def _try(world: World, goal: Term, method: Method, path: tuple[str, ...]) -> bool:
    attempt = world.attempt
    with _share_of(attempt, 1.0 if path[-1] == "normal form" else SHARE):
        for plan in method(world, goal):
            before = dict(attempt.methods)
            attempt.methods[path[-1]] = None
            if all(establish(case, part, path) for case, part in plan):
                return True
            attempt.methods = before
    return False


@contextmanager
def _share_of(attempt: Attempt, share: float) -> Iterator[None]:
    """Keep back some steps, so that a method that goes nowhere leaves room for the next."""
    reserve = int(attempt.steps * (1 - share))
    attempt.steps -= reserve
    methods = dict(attempt.methods)
    try:
        yield
    except (OutOfBudget, Unsupported, scalars.NotANumber) as stop:
        attempt.methods = methods
        if isinstance(stop, OutOfBudget):
            attempt.stopped = str(stop)
    finally:
        attempt.steps += reserve
    attempt.spend(0)

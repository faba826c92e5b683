"""The search: take a statement apart, and try the methods' plans on the pieces.

The plans for a goal run side by side, and the one that has cost least so far goes next, so
one that leads nowhere cannot starve the others. Each is a generator that pauses between steps.
"""

import heapq
import itertools
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress

from symreg.prove.attempt import Attempt, NotANumber, OutOfBudget, Unsupported
from symreg.prove.methods import METHODS, Method
from symreg.prove.methods.plan import Plan, kind_of
from symreg.prove.normal import statements
from symreg.prove.normal.world import World
from symreg.terms import Op, Term

MAX_DEPTH = 8
HEAD_START = 100  # steps that a method is ahead of the next in the list
SHARE = 0.5  # of the steps that are left, which one step of one method may take

Names = tuple[str, ...]
Search = Generator[None, None, Names | None]  # ends with the methods used, or None


def establish(world: World, goal: Term, between: Callable[[], None] = lambda: None) -> Names | None:
    """The methods that prove the goal from the world's facts, if any do.

    `between` is called at each pause.
    """
    search = _goal(world, goal, ())
    try:
        while True:
            next(search)
            between()
    except StopIteration as end:
        return end.value


def _goal(world: World, goal: Term, path: Names) -> Search:
    if world.known.absurd or goal in world.facts:
        return ()
    match goal:
        case Term(Op.AND, parts):
            return (yield from _all([(world, part) for part in parts], path))
        case Term(Op.FORALL):
            _, body, domain = world.attempt.unbound(goal)
            return (yield from _goal(world.branch(domain), body, path))
        case Term(Op.OR, (*others, last)) if not world.holds(goal):
            return (yield from _goal(world.branch(*map(statements.negated, others)), last, path))
    with suppress(NotANumber):
        if world.holds(goal):
            return ()
    if (basic := statements.simpler(goal)) is not None:
        return (yield from _goal(world, basic, path))
    return (yield from _any(world, goal, path)) if len(path) < MAX_DEPTH else None


def _all(plan: Plan, path: Names) -> Search:
    used: Names = path[-1:]
    for k, (world, part) in enumerate(plan):
        if k:
            yield
        found = yield from _goal(world, part, path)
        if found is None:
            return None
        used += found
    return used


def _any(world: World, goal: Term, path: Names) -> Search:
    attempt, order, kind = world.attempt, itertools.count(), kind_of(goal)
    usable = [method for method in METHODS if path.count(method.name) < method.most]
    queue: list[tuple[int, int, Method | None, Iterator[Plan | None]]] = [
        (k * HEAD_START, next(order), method, method.plans(world, goal))
        for k, method in enumerate(usable)
        if kind in method.takes
    ]
    while queue:
        cost, _, method, task = heapq.heappop(queue)
        before = attempt.spent
        try:
            plan = _advance(attempt, task, leaf=method is not None)
        except StopIteration as end:
            if end.value is not None:
                return end.value
            continue
        cost += attempt.spent - before + 1
        if method and plan is not None:
            if not plan:
                return (method.name,)
            heapq.heappush(queue, (cost, next(order), None, _all(plan, (*path, method.name))))
            cost += HEAD_START
        if method and plan and method.decisive:
            queue = sorted(entry for entry in queue if entry[2] is None)
        else:
            heapq.heappush(queue, (cost, next(order), method, task))
        yield
    return None


def _advance(attempt: Attempt, task: Iterator[Plan | None], leaf: bool) -> Plan | None:
    try:
        with attempt.share(SHARE if leaf else 1):
            return next(task)
    except (OutOfBudget, Unsupported, NotANumber):
        attempt.spend(0)
        raise StopIteration from None

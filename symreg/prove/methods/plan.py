"""What a method hands to the search."""

from symreg.prove.normal.world import World
from symreg.terms import Op, Term, build

Plan = list[tuple[World, Term]]


def gap_of(goal: Term) -> tuple[Term, str] | None:
    """A relation as `gap sign 0`, with < and ≤ turned round."""
    if goal.op is not Op.RELATION:
        return None
    left, right = goal.args[::-1] if "<" in goal.data else goal.args
    gap = left if right is build.zeros(right.shape) else build.sub(left, right)
    return gap, goal.data.replace("<", ">")


def scalar_gap(goal: Term, *signs: str) -> tuple[Term, str] | None:
    found = gap_of(goal)
    return found if found and found[0].is_scalar and found[1] in signs else None


def against_zero(gap: Term, sign: str) -> Term:
    return build.relation(gap, sign, build.ZERO)


def any_index(world: World, first: Term, last: Term) -> tuple[Term, Term]:
    """A new symbol, and the fact that it lies in a range."""
    index = world.attempt.fresh()
    return index, build.in_range(index, first, last)

"""Splitting on a sign that a rule could not decide, or on the alternatives of a fact."""

from collections.abc import Iterator

from symreg.prove.methods.plan import Plan, against_zero
from symreg.prove.normal import expectations, statements
from symreg.prove.normal.world import World
from symreg.terms import Op, Term
from symreg.terms.walk import size_symbols, subterms


def by_cases(world: World, goal: Term) -> Iterator[Plan]:
    """Only the first split that applies is offered: the others come up again inside its cases."""
    reach = goal.free.union(size_symbols(goal))
    for _ in range(2):
        reach = reach.union(*(fact.free for fact in world.facts if fact.free & reach))
    for fact in world.facts:
        if _lists_values(fact) and fact.free & goal.free and _is_fixed(world, fact):
            if not any(map(world.holds, fact.args)):
                yield [(world.branch(part), goal) for part in fact.args]
                return
    ranked = sorted(
        world.undecided.items(), key=lambda pair: (not pair[0].free & goal.free, pair[0].size)
    )
    for quantity, signs in ranked:
        if (
            not quantity.free <= reach
            or not _is_fixed(world, quantity)
            or not world.defines(quantity)
        ):
            continue
        options = [against_zero(quantity, sign) for sign in signs]
        if any(option in world.facts for option in options):
            continue
        possible = [
            o for o in options if not world.variant(careful=True).holds(statements.negated(o))
        ]
        yield [(world.branch(option), goal) for option in possible]
        return


def _lists_values(fact: Term) -> bool:
    return fact.op is Op.OR and all(p.op is Op.RELATION and p.data == "=" for p in fact.args)


def _is_fixed(world: World, term: Term) -> bool:
    """A random quantity can take both signs at once, inside one expectation."""
    return not expectations.is_random(world, term) and not any(
        p in world.ranges and p in term.free for p in subterms(term)
    )

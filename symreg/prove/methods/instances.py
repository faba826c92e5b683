"""Using facts that hold "for all" or only under a condition."""

from collections.abc import Iterator

from symreg.prove.methods.plan import Plan
from symreg.prove.normal import derivatives, quantifiers
from symreg.prove.normal.world import World
from symreg.terms import Op, Term, build
from symreg.terms.walk import conjuncts, substitute, subterms


def of_facts(world: World, goal: Term) -> Iterator[Plan]:
    """Go on with the instances that speak of the goal's own indices, arguments and integrals."""
    targets = quantifiers.slots(goal)
    if goal.op is Op.RELATION:
        targets += quantifiers.slots(world.canonical(build.sub(*goal.args)))
    found = [fact for fact in world.facts if fact.op is Op.OR]
    for fact in world.known.universal:
        if not _is_about_indices(fact):
            found += quantifiers.instances(world, fact, dict.fromkeys(targets))
            found += _integrated(world, fact, goal)
    settled = conjuncts(*(quantifiers.resolved(world, fact) for fact in found))
    new = [fact for fact in settled if fact not in world.facts and _adds_something(world, fact)]
    if new:
        yield [(world.branch(*new), goal)]


def _is_about_indices(fact: Term) -> bool:
    """Such a fact only says that an index is in range, which is looked up without a search."""
    variables, body = quantifiers.prefix(fact)
    return not quantifiers.slots(body) and any(variable in body.args for variable in variables)


def _adds_something(world: World, fact: Term) -> bool:
    if fact.op is Op.RELATION and fact.data == "=":
        return not world.holds(fact)
    return fact.op is not Op.OR and not world.holds(fact)


def _integrated(world: World, fact: Term, goal: Term) -> Iterator[Term]:
    """Functions that are equal everywhere have equal integrals."""
    x, statement, domain = fact.args
    statement = (
        quantifiers.resolved(world, statement) if _guards_ignore(statement, x) else statement
    )
    if (
        domain is not build.TRUE
        or not x.is_scalar
        or (statement.op, statement.data) != (Op.RELATION, "=")
    ):
        return
    new = world.attempt.fresh()
    sides = [substitute(side, {x: new}) for side in statement.args]
    ranges = [part.args[2:] for part in subterms(goal) if part.op is Op.INTEGRAL]
    for low, high in dict.fromkeys(ranges):
        usable = build.INFINITY not in subterms(low, high) and low.free | high.free <= goal.free
        if usable and all(derivatives.is_smooth(world, side, new, new) for side in sides):
            yield build.equal(*(build.integral(new, side, low, high) for side in sides))


def _guards_ignore(statement: Term, x: Term) -> bool:
    return statement.op is Op.OR and not any(x in part.free for part in statement.args[:-1])

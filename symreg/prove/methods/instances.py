"""Using facts that hold "for all", under a condition, or of whole matrices."""

from collections.abc import Iterator

from symreg.prove.methods.plan import Plan
from symreg.prove.normal import derivatives, quantifiers, scalars, statements
from symreg.prove.normal.world import World
from symreg.terms import Op, Term, build
from symreg.terms.claim import instance
from symreg.terms.conditions import smooth_at
from symreg.terms.term import SCOPE
from symreg.terms.walk import (
    conjuncts,
    contains,
    match,
    rebound,
    substitute,
    subterms,
    symbols,
    with_args,
)


def of_facts(world: World, goal: Term) -> Iterator[Plan]:
    """Go on with the instances that speak of the goal's own indices, arguments and integrals."""
    universal = [fact for fact in world.known.universal if not _is_about_indices(fact)]
    found = [fact for fact in world.facts if fact.op is Op.OR]
    targets = quantifiers.slots(goal)
    if universal and goal.op is Op.RELATION and not contains(goal, Op.ORDER):
        targets += quantifiers.slots(world.canonical(build.sub(*goal.args)))
    for fact in universal:
        found += quantifiers.instances(world, fact, dict.fromkeys(targets))
        found += _by_likeness(world, fact, goal)
        found += _integrated(world, fact, goal)
    settled = list(conjuncts(*(quantifiers.resolved(world, fact) for fact in dict.fromkeys(found))))
    new = [fact for fact in settled if fact.op is not Op.OR and _is_news(world, fact)]
    if new:
        waiting = [fact for fact in settled if fact.op is Op.OR and fact not in world.facts]
        yield [(world.branch(*new, *waiting), goal)]


def _is_about_indices(fact: Term) -> bool:
    """Such a fact only says that an index is in range, which is looked up without a search."""
    variables, body = quantifiers.prefix(fact)
    plain = body.op in (Op.RELATION, Op.IS) and all(not arg.args for arg in body.args)
    return plain and build.has(variables[0], "integer") in conjuncts(fact.args[2])


def _is_news(world: World, fact: Term) -> bool:
    """Instances at an index are known to the rules for signs, but equations must be loaded."""
    if fact.op is Op.RELATION and fact.data == "=":
        return fact not in world.facts and bool(world.matrix(build.sub(*fact.args)))
    return not world.holds(fact)


def _by_likeness(world: World, fact: Term, goal: Term) -> Iterator[Term]:
    """Instances in which a side is a part of the goal, or the variable is one of its own."""
    variables, body = quantifiers.prefix(fact)
    for side in (side for claim in _conclusions(body) for side in claim.args if side.args):
        for part in subterms(goal):
            values = match(side, part, variables)
            if values and len(values) == len(variables) and part.free <= goal.free:
                yield quantifiers.instance_at(world, fact, *(values[v] for v in variables))
    if len(variables) == 1 and build.has(variables[0], "integer") not in conjuncts(fact.args[2]):
        for x in symbols(goal):
            if x.shape == variables[0].shape and (x.data[0] == "%" or x is variables[0]):
                yield quantifiers.instance_at(world, fact, x)


def _conclusions(statement: Term) -> Iterator[Term]:
    if statement.op in (Op.OR, Op.AND):
        for part in statement.args[-1:] if statement.op is Op.OR else statement.args:
            yield from _conclusions(part)
    elif statement.op in (Op.RELATION, Op.IS):
        yield statement


def _integrated(world: World, fact: Term, goal: Term) -> Iterator[Term]:
    """Functions that are equal everywhere have equal integrals."""
    ranges = [part.args[2:] for part in subterms(goal) if part.op is Op.INTEGRAL]
    if not ranges or not fact.args[0].is_scalar:
        return
    x = world.attempt.fresh()
    for statement in conjuncts(quantifiers.resolved(world, instance(fact, x))):
        if (statement.op, statement.data) != (Op.RELATION, "="):
            continue
        if not all(derivatives.is_smooth(world, side, x, x) for side in statement.args):
            continue
        for low, high in dict.fromkeys(ranges):
            if build.INFINITY not in subterms(low, high) and low.free | high.free <= goal.free:
                sides = (build.integral(x, side, low, high) for side in statement.args)
                yield build.equal(*map(scalars.renamed, sides))


def by_replacing(world: World, goal: Term) -> Iterator[Plan]:
    """Put one side of a "for all" equation in place of the other, also under a binder."""
    slopes = (part for part in subterms(goal) if part.op is Op.DERIVATIVE)
    if world.known.universal and any(derivatives.moving_laws(world, part) for part in slopes):
        return  # the facts speak of the laws as they are, not as they move
    for direction in (1, -1):
        rules = []
        for fact in world.known.universal:
            variables, body = quantifiers.prefix(fact)
            for claim in _conclusions(body):
                if claim.data == "=" and not contains(claim, Op.ORDER):
                    old, other = claim.args[::direction]
                    rules += [(fact, variables, old, other)] if old.args else []
        if rules and contains(goal, *SCOPE) and (new := _replaced(world, goal, rules)) is not goal:
            yield [(world, new)]


def _replaced(world: World, term: Term, rules: list[tuple[Term, list[Term], Term, Term]]) -> Term:
    for fact, variables, old, new in rules:
        values = match(old, term, variables)
        if values and len(values) == len(variables):
            sides = substitute(old, values), substitute(new, values)
            each = quantifiers.instance_at(world, fact, *(values[v] for v in variables))
            found = quantifiers.resolved(world, each)
            if any(set(part.args) == set(sides) and part.data == "=" for part in conjuncts(found)):
                return sides[1]
    if term.op not in SCOPE:
        return with_args(term, [_replaced(world, arg, rules) for arg in term.args])
    counts = term.op in (Op.SUM, Op.PRODUCT)
    variable = world.opened(term)[0] if counts else world.attempt.fresh(term.args[0].shape)
    _, body, *rest = rebound(term, variable).args
    changed = _replaced(world, body, rules)
    if changed is body:
        return term
    if term.op is Op.DERIVATIVE:
        # A smooth f may equal max(x, 0) − max(−x, 0), whose slope by the rules is wrong at 0.
        kinks = smooth_at(changed, variable, *rest)
        if not world.holds(*(c for c in kinks if c not in smooth_at(body, variable, *rest))):
            return term
    return with_args(term, [variable, changed, *rest])


def entry_by_entry(world: World, goal: Term) -> Iterator[Plan]:
    """Use an equation between matrices as equations between their entries instead."""
    equations = [fact for fact in world.facts if fact.data == "="]
    whole = [fact for fact in equations if not fact.args[0].is_scalar]
    if whole and contains(goal, Op.ENTRY, Op.UNIT):
        others = [fact for fact in world.facts if fact not in whole]
        yield [(World(world.attempt, [*others, *map(statements.for_all_entries, whole)]), goal)]

"""Instances of "for all" facts, at the indices and arguments that some terms mention."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice, product
from typing import TYPE_CHECKING

from symreg.prove.normal import facts, statements
from symreg.terms import ONE, Op, Term, build
from symreg.terms.claim import instance
from symreg.terms.term import SCOPE
from symreg.terms.walk import conjuncts, substitute, subterms

if TYPE_CHECKING:
    from symreg.prove.normal.world import World

MAX_INSTANCES = 40  # of one fact
Slot = tuple[str, Term]  # a kind of place, and what stands in it


@lru_cache(maxsize=4096)
def slots(term: Term) -> tuple[Slot, ...]:
    """The indices and function arguments in a term that do not depend on a bound variable."""
    found = [slot for arg in term.args for slot in slots(arg)]
    match term:
        case Term(op, (variable, *rest)) if op in SCOPE:
            if op is Op.DERIVATIVE:
                found += [(k, substitute(t, {variable: rest[1]})) for k, t in slots(rest[0])]
            found = [slot for slot in found if variable not in slot[1].free - term.free]
        case Term(Op.MEMBER | Op.UNIT, indices) | Term(
            Op.ENTRY | Op.ROW | Op.COLUMN, (_, *indices)
        ):
            found += [("index", i) for i in indices if i is not ONE or term.op is not Op.ENTRY]
        case Term(Op.FUNCTION, (degree, x), "legendre"):
            found += [("index", degree), ("argument", x)]
        case Term(Op.APPLY, arguments):
            found += [("argument", x) for x in arguments]
    return tuple(dict.fromkeys(found))


def prefix(fact: Term) -> tuple[list[Term], Term]:
    """The variables of nested FORALLs, and what is said of them."""
    variables = []
    while fact.op is Op.FORALL:
        variables.append(fact.args[0])
        fact = fact.args[1]
    return variables, fact


def instances(world: World, fact: Term, targets: Iterable[Slot]) -> Iterator[Term]:
    """Instances in which some index or argument of the fact becomes one of the targets."""
    variables, body = prefix(fact)
    targets = list(targets)
    choices = [dict.fromkeys(_values(world, v, body, targets)) for v in variables]
    for values in islice(product(*choices), MAX_INSTANCES):
        world.attempt.spend(5)
        yield instance(fact, *values)


def _values(world: World, variable: Term, body: Term, targets: list[Slot]) -> Iterator[Term]:
    own = [(kind, term) for kind, term in slots(body) if variable in term.free]
    if not own and variable.is_scalar:
        own = [("index", variable)]
    for (kind, pattern), (target_kind, target) in product(own, targets):
        if kind != target_kind or target.shape != variable.shape or pattern.shape != target.shape:
            continue
        if pattern is variable:
            yield target
        elif kind == "index":
            offset = (world.scalar(pattern) - world.scalar(variable)).value
            if offset is not None:
                yield (world.scalar(target) - offset).term


def resolved(world: World, fact: Term) -> Term:
    """An OR without the alternatives that the facts rule out; TRUE if one of them holds."""
    if fact.op is not Op.OR:
        return fact
    left = [part for part in fact.args[:-1] if not world.holds(statements.negated(part))]
    if any(part.op is Op.NOT and world.holds(part) for part in left):
        return build.TRUE
    return (
        build.any_of(*left, *fact.args[-1:])
        if left or not fact.args
        else resolved(world, fact.args[-1])
    )


def at_indices(world: World, terms: Iterable[Term]) -> list[facts.Signs]:
    """What the ranges and the universal facts say at the indices of these terms."""
    terms = list(terms)
    found = []
    for index in sorted(
        {s for t in terms for s in t.free if s in world.ranges}, key=lambda s: s.key
    ):
        first, last = world.ranges[index]
        found.append(_learned(world, index, lambda: [build.in_range(index, first, last)]))  # noqa: B023
        found += at_indices(world, (first, last))
        terms.append(build.unit(index, index))
    if world.known.universal:
        targets = tuple(dict.fromkeys(slot for term in terms for slot in slots(term)))
        if targets:
            found.append(_learned(world, targets, lambda: _scalar_instances(world, targets)))
    return found


def _scalar_instances(world: World, targets: tuple[Slot, ...]) -> Iterator[Term]:
    if world.known.busy("instances"):
        return
    with world.known.working_on("instances"):
        for fact in world.known.universal:
            if not any(
                part.op is Op.RELATION and not part.args[0].is_scalar and part.data == "="
                for part in subterms(fact)
            ):
                for found in instances(world, fact, targets):
                    yield from conjuncts(resolved(world, found))


def _learned(world: World, key: object, find: Callable[[], Iterable[Term]]) -> facts.Signs:
    local = world.known.local
    if key not in local:
        signs = facts.Signs()
        if isinstance(key, Term) or not world.known.busy("instances"):
            local[key] = signs
        for fact in find():
            facts.learn_at_index(world, fact, signs)
        return signs
    return local[key]

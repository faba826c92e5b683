"""What a proof of a claim may start from."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from symreg.prove.attempt import Attempt, NotANumber, OutOfBudget, Unsupported
from symreg.prove.normal import randomness, statements
from symreg.prove.normal.world import World
from symreg.prove.search import establish
from symreg.terms import ONE, Claim, Op, Term, build
from symreg.terms.chance import MOMENTS
from symreg.terms.conditions import conditions
from symreg.terms.term import SCOPE
from symreg.terms.walk import (
    conjuncts,
    contains,
    size_symbols,
    subterms,
    symbols,
)

CONDITION_STEPS, MAX_SEARCHED = 6000, 6
TINY = Fraction(1, 10**30)
Facts = list[Term]


def premises(claim: Claim) -> Facts:
    """The facts of an expanded claim. A fact that holds is defined, so its conditions hold too."""
    sizes = size_symbols(claim.goal, *claim.facts, *claim.lemmas)
    found = [build.has(n, "natural") for n in sizes]
    # A size such as n − 1 is at least 1 too.
    shapes = [x.shape for x in symbols(claim.goal, *claim.facts)]
    found += [build.relation(n, ">=", ONE) for shape in shapes for n in shape if n.op is Op.ADD]
    # Said apart, since a rule may set aside a law whose parameters are hard to work out.
    laws = [part for part in subterms(*claim.facts) if part.op is Op.DISTRIBUTED]
    found += [build.has(law.args[0], "random") for law in laws]
    for fact in claim.facts:
        # "For all x" said of 1/x leaves 0 out, rather than claiming that x is never 0.
        guarded = _over_reals(fact)
        found += [where_defined(fact, set(found))] if guarded else [*conditions(fact), fact]
    return found


def _over_reals(fact: Term) -> bool:
    if fact.op is not Op.FORALL:
        return False
    whole = {build.has(fact.args[0], quality) for quality in ("integer", "natural")}
    return whole.isdisjoint(conjuncts(fact.args[2])) or _over_reals(fact.args[1])


def is_tangled(world: World, claim: Claim) -> bool:
    """Whether the claim mixes what the rules keep apart.

    They take a bound variable to be fixed inside a mean, laws and sizes to stay as they are,
    and what they assume of a random quantity, such as i ≤ N, to hold always.
    """
    parts = list(subterms(claim.goal, *claim.facts))
    binders, sizes = [part for part in parts if part.op in SCOPE], size_symbols(*parts)
    if any(b.args[0] in sizes and b.args[0] in size_symbols(b.args[1]) for b in binders):
        return True
    if not any(part.op in MOMENTS for part in parts):
        return False
    averaging = [binder for binder in binders if contains(binder.args[1], *MOMENTS)]
    outside = subterms(claim.goal, closed=(Op.CASES, *MOMENTS))
    events = [x for t in outside if t.op is Op.OR for x in t.args[:-1] if x.op is not Op.NOT]
    means_known = any(contains(fact, *MOMENTS) for fact in claim.facts)
    ranges = [binder for binder in binders if means_known and binder.op is not Op.DERIVATIVE]
    events += [end for binder in averaging + ranges for end in binder.args[2:]]
    movers = averaging + [part for part in parts if part.op is Op.ORDER]
    return any(randomness.is_random(world, event) for event in events) or any(
        _moves_a_law(world, mover, fact) for mover in movers for fact in world.facts
    )


def avoids_zero(world: World, goal: Term) -> bool:
    """With n ∈ ℕ or x > 1, an author's O(·) is about large values."""
    return any(
        world.is_(world.scalar(x) - TINY, ">")
        or world.is_(world.scalar(x) + TINY, "<")
        or world.known.has(x, "integer")
        for x in (part.args[0] for part in subterms(goal) if part.op is Op.ORDER)
    )


def _moves_a_law(world: World, mover: Term, fact: Term) -> bool:
    if mover.args[0] not in fact.free or mover.op in (Op.DERIVATIVE, Op.FORALL):
        return False  # a derivative takes the laws along
    sweeps = mover.op in (Op.LIMIT, Op.INTEGRAL, Op.ORDER)
    return randomness.is_about_law(world, fact) if sweeps else contains(fact, Op.DISTRIBUTED)


def obligations(attempt: Attempt, known: Facts, goal: Term) -> Iterator[tuple[Facts, Term]]:
    """The plain statements inside a goal, each with what may be assumed where it is defined."""
    match goal:
        case Term(Op.FORALL):
            _, body, domain = attempt.unbound(goal)
            yield from obligations(attempt, [*known, *conditions(domain), domain], body)
        case Term(Op.OR, (first, *others)) if others:
            failed = [*conditions(first), statements.negated(first)]
            yield from obligations(attempt, [*known, *failed], build.any_of(*others))
        case Term(Op.AND, parts):
            plain = build.all_of(*(p for p in parts if p.op in (Op.RELATION, Op.IS)))
            for part in parts:
                yield from obligations(attempt, [*known, *conditions(plain)], part)
        case _:
            yield [*known, *conditions(goal)], goal


def where_defined(lemma: Term, known: set[Term]) -> Term:
    """A lemma was proved wherever it is defined, which is all that it may be used for."""
    match lemma:
        case Term(Op.FORALL, (variable, body, domain)):
            outside = {fact for fact in known if variable not in fact.free}
            inside = outside.union(conjuncts(domain))
            return build.for_all(variable, where_defined(body, inside), domain)
        case Term(Op.AND, parts):
            return build.all_of(*(where_defined(part, known) for part in parts))
        case Term(Op.OR, (*others, last)):
            lemma = build.any_of(*others, where_defined(last, known))
            needed = [c for other in others for c in conditions(other) if c not in known]
        case _:
            needed = [c for c in conditions(lemma) if c not in known]
    return build.implies(build.all_of(*needed), lemma) if needed else lemma


def open_conditions(claim: Claim) -> tuple[Term, ...]:
    """The conditions of the goal that follow neither from the facts nor from earlier conditions."""
    claim = claim.expanded
    known = premises(claim)
    known += [where_defined(lemma, set(known)) for lemma in claim.lemmas]
    left: list[Term] = []
    world, listed = None, set(known)
    for condition in (c for c in conditions(claim.goal) if c not in listed):
        # Past a few open conditions, no more time goes into shortening the list.
        searching = len(left) < MAX_SEARCHED
        with suppress(OutOfBudget, Unsupported, NotANumber, RecursionError):
            world = world or World(Attempt(CONDITION_STEPS), [*known, *left])
            world.attempt.limit = world.attempt.spent + CONDITION_STEPS
            if establish(world, condition) is not None if searching else world.holds(condition):
                continue
        left.append(condition)
        world = None if searching else world
    return tuple(left)

"""Expectations: linearity, then independence, declared moments and named laws.

All of it happens on entries, where a random monomial is a product of scalars.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from typing import TYPE_CHECKING

from symreg.prove.normal import laws, matrices, quantifiers, scalars, statements, sums
from symreg.prove.poly import Monomial, Poly, factors
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import expectation, mul, sub, transpose
from symreg.terms.claim import instance
from symreg.terms.walk import conjuncts, contains, substitute, subterms

if TYPE_CHECKING:
    from symreg.prove.normal.world import Rule, World

MOMENTS = (Op.EXPECTATION, Op.VARIANCE, Op.COVARIANCE)
Apart = frozenset[frozenset[Term]]  # pairs of variables taken to be different ones


@dataclass(frozen=True)
class Variable:
    """One random scalar or member: where it comes from, and at which indices."""

    source: Term  # a symbol, or a member of a family
    family: object
    indices: tuple[Term, ...]


@dataclass(frozen=True)
class Moment:
    """E[body] = value, for all values of the variables at which the guard holds."""

    variables: tuple[Term, ...]
    guard: tuple[Term, ...]
    body: Term
    value: Term


def _family(term: Term) -> object:
    """What all the members of a family, or all the entries of a matrix, share."""
    while term.op in (Op.ENTRY, Op.ROW, Op.COLUMN, Op.TRANSPOSE):
        term = term.args[0]
    return term.data if term.op in (Op.MEMBER, Op.APPLY) else term


def _statements(world: World) -> Iterator[Term]:
    for fact in world.facts:
        yield from conjuncts(quantifiers.prefix(fact)[1])


def _random_families(world: World) -> set[object]:
    found: set[object] = set()
    for fact in _statements(world):
        if fact.op is Op.INDEPENDENT or (fact.op is Op.IS and fact.data == "random"):
            found.update(map(_family, fact.args))
        elif fact.op is Op.DISTRIBUTED:
            found.add(_family(fact.args[0]))
    # A definition may have been written out into a fact; then all that it names is random.
    whole = [f for f in found if isinstance(f, Term) and f.op is not Op.SYMBOL]
    for term in whole:
        sources = [p for p in subterms(term) if p.op in (Op.SYMBOL, Op.MEMBER, Op.APPLY)]
        if not any(_family(source) in found for source in sources):
            found.update(map(_family, sources))
    return found


def _sources(world: World, term: Term) -> list[Term]:
    random = world.remember("random", lambda: _random_families(world))
    if not random or term.op in MOMENTS:
        return []
    name = term.data[0] if isinstance(term.data, tuple) else _family(term)
    own = [term] if term.op in (Op.SYMBOL, Op.MEMBER, Op.APPLY) and name in random else []
    return own + [source for arg in term.args for source in _sources(world, arg)]


def is_random(world: World, term: Term) -> bool:
    return bool(_sources(world, term))


def has_randomness(world: World) -> bool:
    return bool(world.remember("random", lambda: _random_families(world)))


def is_about_law(world: World, fact: Term) -> bool:
    return contains(fact, Op.DISTRIBUTED, *MOMENTS) or is_random(world, fact)


def _variables(world: World, term: Term) -> list[Variable]:
    """The random variables in an atom. One that stands for many has no indices."""
    if not is_random(world, term):
        return []
    letters = term.args if term.op is Op.MUL and not term.args[0].is_scalar else (term,)
    units = [matrices.unit_index(letter) for letter in letters]
    inner = [letter for letter, index in zip(letters, units) if index is None]
    plain = inner[0].args[0] if len(inner) == 1 and inner[0].op is Op.TRANSPOSE else inner[0]
    if len(inner) == 1 and plain.op in (Op.SYMBOL, Op.MEMBER):
        place = [index for index in units if index is not None][:: 1 if plain is inner[0] else -1]
        if not any(is_random(world, index) for index in (*place, *plain.args)):
            return [Variable(plain, _family(plain), (*plain.args, *place))]
    if term.op in (Op.FUNCTION, Op.ADD, Op.NEG, Op.POW, Op.CASES, Op.RELATION, Op.DIV) or (
        term.op is Op.MUL and all(arg.is_scalar for arg in term.args)
    ):
        return [variable for arg in term.args for variable in _variables(world, arg)]
    return [Variable(term, _family(source), ()) for source in _sources(world, term)]


def _expectation(world: World, term: Term) -> Poly | Term:
    x = term.args[0]
    if not is_random(world, x):
        return x
    if not x.is_scalar:
        return matrices.tabulate(world, x.shape, lambda i, j: expectation(build.entry(x, i, j)), x)
    if world.entries:
        return _of_poly(world, world.scalar(x), frozenset())
    found = world.variant(entries=True).scalar(term)
    return world.atom(term) if found == Poly.atom(term) else found.term


def _of_poly(world: World, poly: Poly, apart: Apart) -> Poly:
    parts = []
    for powers, c in poly.items():
        random = tuple(pair for pair in powers if is_random(world, pair[0]))
        fixed = Poly.of([pair for pair in powers if pair not in random], c)
        parts.append(fixed * _of_monomial(world, random, apart) if random else fixed)
    return scalars.tidy(world, Poly.sum(parts))


def _of_monomial(world: World, powers: Monomial, apart: Apart) -> Poly:
    world.attempt.spend(5)
    body = mul(*factors(powers))
    flat = sums.flattened(world, sums.Piece((), powers, ()))
    if flat and not any(is_random(world, end) for end in world.ranges[flat[0][0]]):
        return world.scalar(sums.over(world, flat[0], expectation(flat[1])))
    variables = list(dict.fromkeys(v for atom, _ in powers for v in _variables(world, atom)))
    for find in (_declared, _by_law, _by_independence, _by_coincidence):
        if (value := find(world, powers, variables, apart)) is not None:
            return value
    return world.atom(expectation(body))


def _differ(world: World, a: tuple[Term, ...], b: tuple[Term, ...], apart: Apart) -> bool:
    return any(
        frozenset((i, j)) in apart or world.is_(world.scalar(sub(i, j)), "!=") for i, j in zip(a, b)
    )


def _declared(
    world: World, powers: Monomial, variables: list[Variable], apart: Apart
) -> Poly | None:
    indices = list(dict.fromkeys(index for variable in variables for index in variable.indices))

    def granted(guard: Term) -> bool:
        unequal = guard.op is Op.RELATION and guard.data == "!="
        return (unequal and frozenset(guard.args) in apart) or world.holds(guard)

    for moment in world.known.moments:
        for chosen in product(indices, repeat=len(moment.variables)):
            values = dict(zip(moment.variables, chosen))
            if world.scalar(substitute(moment.body, values)) != Poly.of(powers):
                continue
            if all(granted(substitute(guard, values)) for guard in moment.guard):
                return world.scalar(substitute(moment.value, values))
    return None


def law_of(world: World, x: Term) -> Term | None:
    """The DISTRIBUTED fact about a symbol, a member or an entry."""
    for fact in world.facts:
        if _family((quantifiers.prefix(fact)[1].args or (ONE,))[0]) != _family(x):
            continue
        found = (
            quantifiers.instances(world, fact, quantifiers.slots(x))
            if fact.op is Op.FORALL
            else [fact]
        )
        for law in (quantifiers.resolved(world, each) for each in found):
            if law.op is Op.DISTRIBUTED and (
                law.args[0] is x or world.vanishes(sub(law.args[0], x))
                if law.args[0].shape == x.shape
                else False
            ):
                return law
    return None


def _by_law(world: World, powers: Monomial, variables: list[Variable], apart: Apart) -> Poly | None:
    source = variables[0].source
    if any(v.source is not source for v in variables) or source.op not in (Op.SYMBOL, Op.MEMBER):
        return None
    subjects = [source]
    if len(variables) == 1 and (place := variables[0].indices[len(source.args) :]):
        subjects.append(build.entry(source, *place))
    for subject in subjects:
        law = law_of(world, subject)
        if law and not any(is_random(world, parameter) for parameter in law.args[1:]):
            mean = laws.mean(world, law, powers)
            return world.scalar(mean) if mean is not None else None
    return None


def _blocks(
    world: World, variables: list[Variable], apart: Apart
) -> Iterator[dict[Variable, object]]:
    """Each way that a fact sorts all these variables into independent blocks."""
    for fact in world.facts:
        if fact.op is not Op.INDEPENDENT:
            continue
        families = list(map(_family, fact.args))
        if len(fact.args) == 1:
            # Members of a family are independent as wholes; otherwise single entries are.
            width = len(fact.args[0].args) if fact.args[0].op is Op.MEMBER else 2
            places = {v: v.indices[:width] for v in variables}
            pairs = combinations(dict.fromkeys(places.values()), 2)
            within = all(v.family == families[0] and v.indices for v in variables)
            if within and all(_differ(world, a, b, apart) for a, b in pairs):
                yield dict(places)
        elif len(set(families)) == len(families):
            whole = [
                f
                for f, arg in zip(families, fact.args)
                if arg.op is Op.SYMBOL or arg.free and arg.op is Op.MEMBER
            ]
            exact = [arg for arg in fact.args]
            if all(v.family in whole or v.source in exact for v in variables):
                yield {v: v.family for v in variables}
        elif all(v.source in fact.args for v in variables):
            yield {v: v.source for v in variables}


def _by_independence(
    world: World, powers: Monomial, variables: list[Variable], apart: Apart
) -> Poly | None:
    for block_of in _blocks(world, variables, apart):
        used = [{block_of[v] for v in _variables(world, atom)} for atom, _ in powers]
        group = set(used[0])
        for blocks in used * len(used):
            group |= blocks if blocks & group else set()
        halves = [
            tuple(p for p, blocks in zip(powers, used) if bool(blocks & group) is side)
            for side in (True, False)
        ]
        if halves[1]:
            return scalars.product(world, (_of_monomial(world, half, apart) for half in halves))
    return None


def _by_coincidence(
    world: World, powers: Monomial, variables: list[Variable], apart: Apart
) -> Poly | None:
    """Tell apart the case in which two indices are equal from the case in which they are not."""
    for a, b in combinations(variables, 2):
        if (
            a.family != b.family
            or _differ(world, a.indices, b.indices, apart)
            and a.source.op is not Op.MEMBER
        ):
            continue
        for i, j in zip(a.indices, b.indices):
            i, j = (i, j) if j.op is Op.SYMBOL else (j, i)
            if i is j or j.op is not Op.SYMBOL or _differ(world, (i,), (j,), apart):
                continue
            body = mul(*factors(powers))
            different = _of_monomial(world, powers, apart | {frozenset((i, j))})
            if different == Poly.atom(expectation(body)):
                return None
            merged = frozenset(frozenset(substitute(k, {j: i}) for k in pair) for pair in apart)
            if any(len(pair) == 1 for pair in merged):
                return different
            same = _of_poly(world, world.scalar(substitute(body, {j: i})), merged)
            delta = world.scalar(build.indicator(build.equal(i, j)))
            return scalars.tidy(world, different + delta * (same - different))
    return None


def learn_moments(world: World, facts: list[Term]) -> None:
    """Read each equation about moments as the value of its highest one; low orders go first."""
    equations = [pair for fact in facts for pair in _moment_equations(world, fact, (), ())]
    pending = [(variables, guard, gap, _highest(world, gap)) for variables, guard, gap in equations]
    for variables, guard, gap, _ in sorted(pending, key=lambda row: row[3].size if row[3] else 0):
        atom = _highest(world, gap)
        parts = world.scalar(gap).by_degree(atom) if atom else {}
        if atom and parts.keys() <= {0, 1} and world.is_(parts[1], "!="):
            value = build.div(build.neg(parts.get(0, Poly()).term), parts[1].term)
            if set(variables) <= atom.free and atom not in subterms(value):
                world.known.moments.append(Moment(variables, guard, atom.args[0], value))
                world.forget()


def _highest(world: World, gap: Term) -> Term | None:
    moments = [atom for atom in world.scalar(gap).atoms if atom.op is Op.EXPECTATION]
    return max(moments, key=lambda atom: (atom.size, atom.key), default=None)


def _moment_equations(
    world: World, fact: Term, variables: tuple[Term, ...], guard: tuple[Term, ...]
) -> Iterator[tuple[tuple[Term, ...], tuple[Term, ...], Term]]:
    if not contains(fact, *MOMENTS):
        return
    match fact:
        case Term(Op.FORALL, (variable, _, _)) if variable.is_scalar:
            new = world.attempt.fresh()
            yield from _moment_equations(world, instance(fact, new), (*variables, new), guard)
        case Term(Op.OR, (*premises, conclusion)):
            more = tuple(conjuncts(*map(statements.negated, premises)))
            yield from _moment_equations(world, conclusion, variables, guard + more)
        case Term(Op.AND, parts):
            for part in parts:
                yield from _moment_equations(world, part, variables, guard)
        case Term(Op.RELATION, (left, right), "=") if left.is_scalar:
            yield variables, guard, sub(left, right)
        case Term(Op.RELATION, (left, right), "="):
            entries = statements.for_all_entries(
                sub(left, right),
                lambda x: build.equal(*(build.entry(side, *x.args[1:]) for side in (left, right))),
            )
            yield from _moment_equations(world, entries, variables, guard)


def _covariance(world: World, term: Term) -> Term:
    x, y = term.args[0], transpose(term.args[-1])
    spread = sub(expectation(mul(x, y)), mul(expectation(x), expectation(y)))
    if term.is_scalar and x is term.args[-1]:
        world.known.note_square(world, spread)
    return spread


RULES: dict[str, Rule] = {
    Op.EXPECTATION: _expectation,
    Op.VARIANCE: _covariance,
    Op.COVARIANCE: _covariance,
}

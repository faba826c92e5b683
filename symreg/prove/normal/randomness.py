"""What is random, which law it has, and what is independent of what."""

from collections.abc import Iterator
from itertools import combinations

from symreg.prove.normal import matrices, quantifiers
from symreg.prove.normal.known import Apart, Variable
from symreg.prove.normal.world import World, remembered
from symreg.prove.words import untransposed, word_of
from symreg.terms import Op, Term, build
from symreg.terms.chance import MOMENTS, NAMED, family_of, random_families, random_parts
from symreg.terms.term import SCOPE
from symreg.terms.walk import contains


@remembered
def families(world: World) -> set[object]:
    """All that is random."""
    return random_families(world.facts)


@remembered
def is_random(world: World, term: Term) -> bool:
    return bool(families(world) and random_parts(term, families(world)))


def can_enter(world: World, value: Term, term: Term) -> bool:
    """Whether a value may be put for a variable of the term: inside a mean that stays fixed."""
    return not (is_random(world, value) and contains(term, Op.DISTRIBUTED, *MOMENTS))


def is_about_law(world: World, fact: Term) -> bool:
    return contains(fact, Op.DISTRIBUTED, *MOMENTS) or limits_outcomes(world, fact)


def limits_outcomes(world: World, statement: Term) -> bool:
    """What holds of any value, as 1 + exp(wX) > 0 does, rules out no outcome."""
    return is_random(world, statement) and not world.bare(statement).holds(statement)


@remembered
def variables(world: World, term: Term) -> list[Variable]:
    """The random variables in an atom."""
    if not is_random(world, term):
        return []
    if term.op not in (*NAMED, *SCOPE) and all(arg.is_scalar for arg in term.args):
        return [variable for arg in term.args for variable in variables(world, arg)]
    letters = word_of(term) if term.op is Op.MUL else (term,)
    inner = [letter for letter in letters if matrices.unit_index(letter) is None]
    if len(inner) == 1 and (plain := untransposed(inner[0])).op in (Op.SYMBOL, Op.MEMBER):
        place = [i for letter in letters if (i := matrices.unit_index(letter))]
        indices = (*plain.args, *place[:: 1 if plain is inner[0] else -1])
        if not any(is_random(world, index) for index in indices):
            return [Variable(plain, family_of(plain), indices)]
    return [Variable(term, family_of(source), ()) for source in random_parts(term, families(world))]


def differ(world: World, a: tuple[Term, ...], b: tuple[Term, ...], apart: Apart) -> bool:
    pairs = zip(a, b)
    return any({i, j} in apart or world.holds(build.relation(i, "!=", j)) for i, j in pairs)


def law_of(world: World, x: Term) -> Term | None:
    """The DISTRIBUTED fact about a symbol, a member or an entry."""
    for fact in world.facts:
        if not contains(fact, Op.DISTRIBUTED):
            continue
        general = fact.op is Op.FORALL
        for each in quantifiers.instances(world, fact, quantifiers.slots(x)) if general else [fact]:
            law = quantifiers.resolved(world, each)
            about = law.args[0] if law.op is Op.DISTRIBUTED else None
            alike = about and about.shape == x.shape and family_of(about) == family_of(x)
            if about is x or (about and alike and world.vanishes(build.sub(about, x))):
                return law
    return None


def independent_blocks(
    world: World, found: list[Variable], apart: Apart
) -> Iterator[dict[Variable, object]]:
    """Each way that a fact sorts all these variables into independent blocks."""
    for fact in (fact for fact in world.facts if fact.op is Op.INDEPENDENT):
        listed = list(map(family_of, fact.args))
        if len(listed) == 1:
            # Members of a family, rows or columns are independent as wholes; else single entries.
            unit = fact.args[0]
            width = {Op.MEMBER: len(unit.args), Op.ROW: 1}.get(unit.op, 2)
            places = {v: v.indices[unit.op is Op.COLUMN : width] for v in found}
            pairs = combinations(dict.fromkeys(places.values()), 2)
            within = all(v.family == listed[0] and places[v] for v in found)
            if within and all(differ(world, a, b, apart) for a, b in pairs):
                yield dict(places)
        elif all(v.source in fact.args for v in found):
            yield {v: v.source for v in found}
        elif len(set(listed)) == len(listed):
            whole = [family_of(x) for x in fact.args if x.op in (Op.SYMBOL, Op.MEMBER) and x.free]
            if all(v.family in whole for v in found):
                yield {v: v.family for v in found}

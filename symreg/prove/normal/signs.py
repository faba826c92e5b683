"""A quick look at the signs that a polynomial may take, as a set of three bits."""

from collections.abc import Callable
from functools import reduce
from itertools import chain

from symreg.prove.normal import arithmetic, definite, elementary, integrals, quantifiers, scalars
from symreg.prove.normal.known import Signs
from symreg.prove.normal.world import World, remembered
from symreg.prove.poly import Monomial, Poly, Rational
from symreg.prove.words import rotations, word_of
from symreg.terms import Op, Term, build
from symreg.terms.build import is_indicator
from symreg.terms.walk import free_in

NEGATIVE, ZERO, POSITIVE, ANY = 1, 2, 4, 7
ALLOWED = {"<": 1, "=": 2, "<=": 3, ">": 4, "!=": 5, ">=": 6}
_PLAIN = (Op.SYMBOL, Op.MEMBER, Op.APPLY, Op.MUL)
CHAIN = 3  # facts that one comparison may go through, as in 1 ≤ i ≤ k ≤ n


def follows(world: World, poly: Poly, sign: str) -> bool:
    if sign == "=" and scalars.is_zero(world, poly):
        return True
    if not (possible := of(world, poly)) & ~ALLOWED[sign]:
        return True
    if not world.careful or not possible & ALLOWED[sign] or world.known.busy("z3"):
        return False
    return not _is_linear(world, poly) and arithmetic.entails_once(world, poly, sign)


def _is_linear(world: World, poly: Poly) -> bool:
    """If it and the facts about it are linear in plain unknowns, z3 would add little."""

    def linear(p: Poly) -> bool:
        return all(len(m) < 2 and all(k == 1 and a.op in _PLAIN for a, k in m) for m in p)

    reach = free_in(poly.atoms)
    sources = _sources(world, poly)
    bounds = (p for source in sources for p, sign in source.relations if sign != ALLOWED["!="])
    curved = (atom for p in bounds if not linear(p) for atom in p.atoms)
    others = chain(*(source.others for source in sources), curved)
    return linear(poly) and not any(term.free & reach for term in others)


def _sources(world: World, poly: Poly) -> list[Signs]:
    return [world.known.signs, *quantifiers.at_indices(world, poly.atoms)]


@remembered
def _answers(world: World) -> dict[Poly | Term, int]:
    return {}


def forget(world: World) -> None:
    _answers(world).clear()


def of(world: World, poly: Poly) -> int:
    if (value := poly.value) is not None:
        return _of_number(value)
    answers = _answers(world)
    if (possible := answers.get(poly)) is None:
        if world.known.busy(poly):
            return ANY
        with world.known.working_on(poly):
            possible = answers[poly] = _look(world, poly)
    return possible


def _look(world: World, poly: Poly) -> int:
    world.attempt.spend(len(poly))
    possible = _through_facts(world, poly, _sources(world, poly), CHAIN if len(poly) < 5 else 1)
    if possible in (NEGATIVE, ZERO, POSITIVE) or len(poly) == 1:
        return possible
    if scalars.is_zero(world, poly):
        return ZERO
    if all(len(m) == 1 and m[0][1] == 1 and scalars.is_call(m[0][0], "log") for m in poly):
        return possible & of(world, elementary.exponential(world, poly) - 1)
    # Only factor quickly here: careful factoring is for forms, not for every question of sign.
    c, powers = scalars.factored(world, poly, deeply=False)
    return possible & _times(_of_number(c), _of_monomial(world, powers))


def _through_facts(world: World, poly: Poly, sources: list[Signs], depth: int) -> int:
    """Term by term, and after taking away a multiple of a fact that shares a term."""
    single = len(poly) == 1 and len(powers := next(iter(poly))) == 1 and powers[0][1] == 1
    if single and world.known.busy(Poly.atom(powers[0][0])):
        possible = _times(_of_number(poly.lead), _intrinsic(world, powers[0][0]))
    else:
        parts = (_times(_of_number(c), _of_monomial(world, m)) for m, c in poly.items())
        possible = reduce(_plus, parts, ZERO)
    for powers, c in poly.items() if depth else ():
        for source in sources if powers else ():
            for fact, allowed in source.by_monomial.get(powers, ()):
                if possible in (NEGATIVE, ZERO, POSITIVE):
                    return possible
                ratio = c / fact[powers]
                rest = poly - fact * ratio
                if len(rest) <= len(poly) + 1:
                    world.attempt.spend()
                    left = _through_facts(world, rest, sources, depth - 1)
                    possible &= _plus(_times(_of_number(ratio), allowed), left)
    return possible


def _of_number(value: Rational) -> int:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO


def _of_monomial(world: World, powers: Monomial) -> int:
    result, answers = POSITIVE, _answers(world)
    for atom, k in powers:
        possible = answers.get(atom)
        if possible is None:
            poly = world.scalar(atom) if scalars.is_base(atom) else Poly.atom(atom)
            possible = of(world, poly)
            if poly in answers:
                answers[atom] = possible
        if k < 0:
            possible &= ~ZERO
        if k % 2 != 1:
            possible = possible & ZERO | POSITIVE
        result = _times(result, possible)
    return result


def _times(a: int, b: int) -> int:
    flipped = (a & NEGATIVE) << 2 | a >> 2
    return (a | b) & ZERO | (a & ~ZERO if b & POSITIVE else 0) | (flipped if b & NEGATIVE else 0)


def _plus(a: int, b: int) -> int:
    if (a & NEGATIVE and b & POSITIVE) or (a & POSITIVE and b & NEGATIVE):
        return ANY
    return (a | b) & ~ZERO | a & b & ZERO


def _intrinsic(world: World, atom: Term) -> int:
    rule = _INTRINSIC.get(atom.data if atom.op is Op.FUNCTION else atom.op)
    return rule(world, atom) if rule else ANY


def _of_term(world: World, term: Term) -> int:
    return of(world, world.scalar(term))


_OF_LEVEL = (ANY, ZERO | POSITIVE, POSITIVE)


def _of_product(world: World, atom: Term) -> int:
    if atom.op is Op.TRACE:
        turns = rotations(word_of(atom))
        pairs = [(turn[:k], turn[k:]) for turn in turns for k in range(len(turn))]
        # The trace of a product of two semidefinite matrices is not negative.
        square = [pair for pair in pairs if pair[1][0].rows is pair[1][-1].columns]
        level = max(min(definite.of_word(world, part) for part in p) for p in square)
        return _OF_LEVEL[max(level, *(definite.of_trace(world, turn) for turn in turns))]
    return _OF_LEVEL[definite.of_word(world, atom.args)]


def _of_determinant(world: World, atom: Term) -> int:
    form, n = world.matrix(atom.args[0]), atom.args[0].rows
    nonzero = definite.is_invertible(world, form, n)
    return _OF_LEVEL[definite.level(world, form, n)] & (~ZERO if nonzero else ANY)


def _of_range(world: World, atom: Term) -> int:
    index, body = world.opened(atom)
    finite = atom.args[3] is not build.INFINITY
    if atom.op is Op.PRODUCT:
        return _of_term(world, body) | POSITIVE if finite else ANY
    nonempty = finite and world.is_(build.sub(*world.ranges[index]), "<=")
    return _of_many(world, body) | (0 if nonempty else ZERO)


def _of_power(world: World, atom: Term) -> int:
    base = _of_term(world, atom.args[0])
    even = world.has(atom.args[1] / 2, "integer")
    return base & (~NEGATIVE if even else ANY) | POSITIVE


def _of_many(world: World, term: Term) -> int:
    """The signs of a sum, a mean or an integral of such terms."""
    possible = _of_term(world, term)
    return _plus(possible, possible)


def _of_integral(world: World, atom: Term) -> int:
    x, body, low, high = world.attempt.unbound(atom)
    inside = integrals.between(world, x, low, high)
    return _of_many(inside, body) if inside else ANY


def _of_argument(world: World, atom: Term) -> int:
    return _of_term(world, atom.args[0])


_INTRINSIC: dict[str, Callable[[World, Term], int]] = {
    Op.NUMBER: lambda world, atom: POSITIVE,
    Op.CONSTANT: lambda world, atom: POSITIVE,
    Op.NORM: lambda world, atom: ZERO | POSITIVE,
    Op.CASES: lambda world, atom: ZERO | POSITIVE if is_indicator(atom) else ANY,
    Op.MUL: _of_product,
    Op.TRACE: _of_product,
    Op.DET: _of_determinant,
    Op.SUM: _of_range,
    Op.PRODUCT: _of_range,
    Op.POW: _of_power,
    Op.EXPECTATION: lambda world, atom: _of_many(world, atom.args[0]),
    Op.INTEGRAL: _of_integral,
    "exp": lambda world, atom: POSITIVE,
    "abs": lambda world, atom: _of_argument(world, atom) & ZERO | POSITIVE,
    "log": lambda world, atom: of(world, world.scalar(atom.args[0]) - 1),
    "gamma": lambda world, atom: POSITIVE if _of_argument(world, atom) == POSITIVE else ANY,
    **dict.fromkeys(["arcsin", "arctan", "erf"], _of_argument),
}

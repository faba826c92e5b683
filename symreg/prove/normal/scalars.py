"""Arithmetic on scalars: sums, products, quotients and the test for zero.

A denominator or a radicand that is a sum becomes an atom of its own, a *base*. The test for
zero multiplies bases out, which is sound because each is nonzero where the form is defined.
"""

from collections.abc import Iterable
from functools import lru_cache
from math import ceil, floor, lcm

from symreg.prove.attempt import NotANumber, Unsupported
from symreg.prove.normal.world import Rule, World
from symreg.prove.poly import UNITY, Monomial, Poly, Rational, factors, monomial, partition, scaled
from symreg.prove.words import Matrix
from symreg.terms import ONE, Op, Term, build
from symreg.terms.term import SCOPE
from symreg.terms.walk import rebound, subterms, with_args

MAX_BITS = 200_000  # of a power of a number
MAX_FACTORED_TERMS, MAX_FACTORED_DEGREE = 40, 12


def is_base(atom: Term) -> bool:
    return atom.op is Op.ADD or atom.op is Op.NEG


def is_call(atom: Term, name: str) -> bool:
    return atom.op is Op.FUNCTION and atom.data == name


def is_comparison(atom: Term) -> bool:
    """Whether it is the indicator [x > 0] or [x = 0] of a scalar x."""
    when = atom.args[1] if build.is_indicator(atom) else atom
    return when.op is Op.RELATION and when.data in (">", "=") and when.args[1] is build.ZERO


def split_exponent(world: World, powers: Monomial) -> tuple[Poly, Monomial]:
    """x and the other factors, for a monomial that is exp(x) times them."""
    exponentials, others = partition(powers, lambda atom: is_call(atom, "exp"))
    return Poly.sum(world.scalar(atom.args[0]) * k for atom, k in exponentials), others


def by_arguments(world: World, term: Term) -> Poly | Matrix:
    """A term with no rule stands for itself, with its arguments in normal form."""
    if term.op in SCOPE:
        return world.whole(renamed(term))
    return world.whole(with_args(term, map(world.canonical, term.args)))


def renamed(binder: Term) -> Term:
    """The binder with a standard name for its variable."""
    standard = Term(Op.SYMBOL, (), f"#bound{height(binder)}", binder.args[0].shape)
    return binder if standard in binder.free else rebound(binder, standard)


@lru_cache(maxsize=1024)
def height(term: Term) -> int:
    """How deeply binders nest in a term."""
    return max((1 + height(t.args[1]) for t in subterms(term) if t.op in SCOPE), default=0)


def product(world: World, parts: Iterable[Poly]) -> Poly:
    result = UNITY
    for part in parts:
        world.attempt.spend(len(result) * len(part) // 4)
        result = tidy(world, result * part)
    return result


def power(world: World, poly: Poly, exponent: int) -> Poly:
    """A whole power."""
    if exponent >= 0 and len(poly) != 1:
        world.attempt.spend(exponent // 4)
        return product(world, [poly] * exponent)
    coefficient, powers = factored(world, poly)
    bits = max(coefficient.numerator.bit_length(), coefficient.denominator.bit_length()) - 1
    if bits * abs(exponent) > MAX_BITS:
        raise Unsupported
    return tidy(world, Poly.of([(a, k * exponent) for a, k in powers], coefficient**exponent))


def quotient(world: World, top: Poly, bottom: Poly) -> Poly:
    return product(world, (top, power(world, bottom, -1)))


def tidy(world: World, poly: Poly) -> Poly:
    """Bring each exponent into its atom's range: √2·√2 = 2, |x|² = x², cos² = 1 − sin²."""
    for powers in poly:
        for atom, exponent in powers:
            if atom.op is not Op.SYMBOL and _excess(world, atom, exponent) is not None:
                parts = (_tidy_monomial(world, powers) * c for powers, c in poly.items())
                return Poly.sum(parts)
    return poly


def _tidy_monomial(world: World, powers: Monomial) -> Poly:
    for place, (atom, exponent) in enumerate(powers):
        if excess := _excess(world, atom, exponent):
            times, value, kept = excess
            rest = Poly.of([*powers[:place], (atom, kept), *powers[place + 1 :]])
            return product(world, (power(world, value, times), rest))
    return Poly.of(powers)


def _excess(world: World, atom: Term, k: Rational) -> tuple[int, Poly, Rational] | None:
    """(times, value, kept) with atom^k = value^times · atom^kept, unless k is in range."""
    if (is_base(atom) and k >= 1) or (atom.op is Op.NUMBER and not 0 < k < 1):
        return int(floor(k)), world.scalar(atom), k - floor(k)
    if k == 1:
        return None
    if build.is_indicator(atom):
        return 0, UNITY, 1
    if is_call(atom, "abs") and not 0 < k < 2:
        return 2 * int(k // 2), world.scalar(atom.args[0]), k % 2
    if is_call(atom, "cos") and k >= 2:
        sine = world.scalar(build.function("sin", *atom.args))
        return int(k // 2), UNITY - sine * sine, k % 2
    if not 0 < k < 2 and _is_plus_or_minus_one(world, atom):
        return 0, UNITY, k % 2
    return None


def _is_plus_or_minus_one(world: World, atom: Term) -> bool:
    if atom.op is Op.POW:
        return build.value_of(atom.args[0]) == -1
    return atom.op is Op.DET and world.known.has(atom.args[0], "orthogonal")


def cleared(world: World, poly: Poly) -> tuple[Poly, Monomial]:
    """The numerator and denominator over one denominator."""
    lowest: dict[Term, Rational] = {}
    for powers in poly:
        for atom, exponent in powers:
            if exponent < lowest.get(atom, 0):
                lowest[atom] = exponent
    if not lowest:
        return poly, ()
    bottom = monomial((a, ceil(-k) if is_base(a) else -k) for a, k in lowest.items())
    return product(world, (poly, Poly.of(bottom))), bottom


def factored(world: World, poly: Poly, deeply: bool = True) -> tuple[Rational, Monomial]:
    """A number times powers of atoms and bases. Zero has no such form."""
    if len(poly) == 1:
        return poly.lead, next(iter(poly))
    top, bottom = cleared(world, poly)
    if not top:
        raise Unsupported
    rows = [dict(powers) for powers in top]
    common = monomial((atom, min(row.get(atom, 0) for row in rows)) for atom in rows[0])
    rest = top * Poly.of((atom, -k) for atom, k in common)
    powers = [*common, *((atom, -k) for atom, k in bottom)]
    coefficient = rest.lead
    if len(rest) > 1:
        split = deeply and world.careful and _irreducible_factors(world, rest)
        coefficient, parts = split or (UNITY.constant, [(rest, 1)])
        for part, times in parts:
            coefficient *= part.lead**times
            powers.append(((part / part.lead).term, times))
    return coefficient, monomial(powers)


def _irreducible_factors(
    world: World, poly: Poly
) -> tuple[Rational, list[tuple[Poly, int]]] | None:
    if len(poly) > MAX_FACTORED_TERMS:
        return None
    atoms = poly.atoms
    degrees = [poly.by_degree(atom) for atom in atoms]
    if any(d.keys() == {0, 1} and min(map(len, d.values())) == 1 for d in degrees):
        return None
    steps = [lcm(*(int(k.denominator) for k in d)) for d in degrees]
    if max(max(d) * step for d, step in zip(degrees, steps)) > MAX_FACTORED_DEGREE:
        return None
    sympy = world.attempt.library("sympy")
    world.attempt.spend(50 * len(poly))
    terms = {
        tuple(int(dict(powers).get(atom, 0) * step) for atom, step in zip(atoms, steps)): c
        for powers, c in poly.items()
    }
    polynomials = sympy.ring([f"x{k}" for k in range(len(atoms))], sympy.QQ)[0]
    content, found = world.attempt.guarded(polynomials.from_dict(terms).factor_list)

    def back(degree: tuple[int, ...], c: Rational) -> Poly:
        return Poly.of([(a, UNITY.constant * k / s) for a, k, s in zip(atoms, degree, steps)], c)

    parts = [(Poly.sum(back(*pair) for pair in part.items()), times) for part, times in found]
    return UNITY.constant * content, parts


def canonical(world: World, poly: Poly) -> Term:
    """One term for a value, also when it can be split over its denominators in many ways."""
    if not any(is_base(atom) for atom in poly.atoms):
        return poly.term
    if is_zero(world, poly):
        return build.ZERO
    coefficient, powers = factored(world, poly)
    whole = tidy(world, Poly.of(powers, coefficient))
    return scaled(coefficient, factors(powers)) if any(map(is_base, whole.atoms)) else whole.term


def is_zero(world: World, poly: Poly) -> bool:
    if len(poly) < 2:
        return not poly
    top, _ = cleared(world, poly)
    if not any(is_call(a, "exp") and any(map(is_base, subterms(a))) for a in top.atoms):
        return not top
    # Exponents with denominators may be equal in different forms.
    groups: dict[Poly, Poly] = {}
    for powers, coefficient in top.items():
        exponent, others = split_exponent(world, powers)
        same = next((known for known in groups if is_zero(world, exponent - known)), exponent)
        groups[same] = groups.get(same, Poly()) + Poly.of(others, coefficient)
    return not any(groups.values())


def _sum(world: World, term: Term) -> Poly | Matrix:
    if term.is_scalar:
        return Poly.sum(map(world.scalar, term.args))
    return Matrix.sum(map(world.matrix, term.args))


def _reciprocal(world: World, term: Term) -> Poly:
    """1/term, factor by factor, so that (a + b)² is not multiplied out first."""
    if term.op is Op.MUL and all(factor.is_scalar for factor in term.args):
        return product(world, [_reciprocal(world, factor) for factor in term.args])
    if term.op is Op.POW and (k := build.value_of(term.args[1])) and k.denominator == 1:
        return power(world, _reciprocal(world, term.args[0]), int(k))
    return power(world, world.scalar(term), -1)


def _constant(world: World, term: Term) -> Term | None:
    if term is build.INFINITY or term.op is Op.ORDER:
        raise NotANumber
    return build.function("exp", ONE) if term is build.E else None


RULES: dict[str, Rule] = {
    Op.NUMBER: lambda world, term: Poly.number(term.data),
    Op.CONSTANT: _constant,
    Op.ORDER: _constant,
    Op.ADD: _sum,
    Op.NEG: lambda world, term: -world.matrix(term.args[0]),
    Op.DIV: lambda world, term: world.matrix(term.args[0]) * _reciprocal(world, term.args[1]),
}

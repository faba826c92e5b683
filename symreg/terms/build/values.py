"""Numbers, names, arithmetic and functions."""

from collections.abc import Sequence
from fractions import Fraction

from symreg.errors import InputError
from symreg.terms.sizes import cannot, misfit, need_scalars, need_square, size
from symreg.terms.term import ONE, SCALAR, Op, Shape, Term

# Name and number of arguments; 0 means two or more. legendre(q, x) is the polynomial of degree q.
FUNCTIONS = {
    **dict.fromkeys(["exp", "log", "sqrt", "abs", "sign", "floor", "ceil"], 1),
    **dict.fromkeys(["sin", "cos", "tan", "arcsin", "arccos", "arctan"], 1),
    **dict.fromkeys(["sinh", "cosh", "tanh", "erf", "gamma", "factorial"], 1),
    **{"binomial": 2, "legendre": 2, "max": 0, "min": 0},
}

ZERO = Term(Op.NUMBER, (), Fraction(0))
PI, E, INFINITY = (Term(Op.CONSTANT, (), name) for name in ("pi", "e", "infinity"))
MINUS_INFINITY = Term(Op.NEG, (INFINITY,))
INFINITE = frozenset([INFINITY, MINUS_INFINITY])
TRUE = Term(Op.AND)


def number(value: Fraction | int) -> Term:
    """A rational number, as a fraction with its sign in front."""
    if value < 0:
        return neg(number(-value))
    top = Term(Op.NUMBER, (), Fraction(int(value.numerator)))
    return top if value.denominator == 1 else div(top, number(int(value.denominator)))


def decimal(digits: str) -> Term:
    """An unsigned number as typed, such as "0.25", exactly."""
    return Term(Op.NUMBER, (), Fraction(digits))


def value_of(term: Term) -> Fraction | None:
    """The number that a literal such as -1/2 stands for."""
    match term:
        case Term(Op.NUMBER, _, value):
            return value
        case Term(Op.NEG, (part,)) if (value := value_of(part)) is not None:
            return -value
        case Term(Op.DIV, (top, bottom)) if (value := value_of(top)) is not None:
            return value / divisor if (divisor := value_of(bottom)) else None
    return None


def is_whole(term: Term) -> bool:
    return (value := value_of(term)) is not None and value.denominator == 1


def symbol(name: str, rows: Term | int = ONE, columns: Term | int = ONE) -> Term:
    return Term(Op.SYMBOL, (), name, (size(rows), size(columns)))


def member(family: str, indices: Sequence[Term], shape: Shape = SCALAR) -> Term:
    need_scalars("an index", *indices)
    return Term(Op.MEMBER, tuple(indices), family, shape)


def apply(name: str, arguments: Sequence[Term], shape: Shape = SCALAR) -> Term:
    return Term(Op.APPLY, tuple(arguments), name, shape)


def identity(rows: Term | int) -> Term:
    n = size(rows)
    return ONE if n is ONE else Term(Op.IDENTITY, shape=(n, n))


def zeros(shape: Shape) -> Term:
    return ZERO if shape == SCALAR else Term(Op.ZEROS, shape=shape)


def ones(shape: Shape) -> Term:
    return ONE if shape == SCALAR else Term(Op.ONES, shape=shape)


def unit(index: Term, rows: Term) -> Term:
    return ONE if rows is ONE else Term(Op.UNIT, (index,), shape=(rows, ONE))


def add(*terms: Term) -> Term:
    if len(terms) < 2:
        return terms[0] if terms else ZERO
    terms = alike("add", terms)
    return Term(Op.ADD, terms, shape=terms[0].shape)


def neg(term: Term) -> Term:
    return Term(Op.NEG, (term,), shape=term.shape)


def sub(left: Term, right: Term) -> Term:
    left, right = alike("subtract", (left, right))
    return add(left, neg(right))


def mul(*factors: Term) -> Term:
    """A product. Where it would not fit otherwise, a run such as xᵀAy is bracketed as a scalar."""
    if len(factors) < 2:
        return factors[0] if factors else ONE
    if clash := misfit(factors):
        factors = _bracket_scalars(factors)
        if misfit(factors):
            raise cannot("multiply", clash[0], "by", clash[1])
    chain = [factor for factor in factors if factor.shape != SCALAR]
    return Term(Op.MUL, factors, shape=(chain[0].rows, chain[-1].columns) if chain else SCALAR)


def _bracket_scalars(factors: Sequence[Term]) -> tuple[Term, ...]:
    done: list[Term] = []
    for factor in factors:
        done.append(factor)
        rows = [i for i, part in enumerate(done) if part.is_vector and part.rows is ONE]
        if factor.is_column and rows and not misfit(done[rows[-1] :]):
            done[rows[-1] :] = [Term(Op.MUL, tuple(done[rows[-1] :]))]
    return tuple(done)


def div(top: Term, bottom: Term) -> Term:
    need_scalars("a denominator", bottom)
    return Term(Op.DIV, (top, bottom), shape=top.shape)


def power(base: Term, exponent: Term | int) -> Term:
    exponent = number(exponent) if isinstance(exponent, int) else exponent
    need_scalars("an exponent", exponent)
    need_square("a power or an inverse", base)
    return Term(Op.POW, (base, exponent), shape=base.shape)


def inverse(term: Term) -> Term:
    return power(term, -1)


def function(name: str, *arguments: Term) -> Term:
    wanted = FUNCTIONS[name]
    if len(arguments) != wanted if wanted else len(arguments) < 2:
        raise InputError(f"{name} takes {wanted or 'two or more'} argument(s)")
    arrays = alike(f"take {name} of", [a for a in arguments if not a.is_scalar] or [ONE])
    return Term(Op.FUNCTION, arguments, name, arrays[0].shape)


def cases(*branches: tuple[Term, Term]) -> Term:
    """Each branch is a value and its condition; TRUE stands for "otherwise"."""
    values = alike("choose between", [value for value, _ in branches])
    args = [part for value, (_, when) in zip(values, branches) for part in (value, when)]
    return Term(Op.CASES, tuple(args), shape=values[0].shape)


def indicator(condition: Term) -> Term:
    return cases((ONE, condition), (ZERO, TRUE))


def is_indicator(term: Term) -> bool:
    return term.op is Op.CASES and term is indicator(term.args[1])


def alike(verb: str, terms: Sequence[Term]) -> tuple[Term, ...]:
    """The terms, which must share a shape; a plain 0 takes that shape."""
    shapes = [term.shape for term in terms if term is not ZERO] or [SCALAR]
    for shape in shapes:
        if shape != shapes[0]:
            raise cannot(verb, shapes[0], "and", shape)
    return tuple([zeros(shapes[0]) if term is ZERO else term for term in terms])

"""The slips that people make. Each gives what may have been meant at one place in a term."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

from symreg.errors import InputError
from symreg.terms import ONE, Op, Term, build, unlisted, walk
from symreg.terms.chance import MOMENTS, NAMED, random_families, random_parts
from symreg.terms.term import SCOPE, STATEMENTS
from symreg.terms.walk import rewrite, size_symbols, substitute, subterms, symbols, with_args

TWO = build.number(2)
MAX_SWAPPED, MAX_PIECES, LARGEST_PIECE = 8, 16, 8
COUNTING = (Op.POW, Op.SUM, Op.PRODUCT, Op.MEMBER, Op.DIV)  # where n may be off by one
NAMES = (*NAMED, Op.ENTRY)
BRACKETING = (Op.MUL, Op.DIV, Op.POW, Op.FUNCTION, Op.APPLY, Op.TRANSPOSE, Op.SUM, *MOMENTS)
OTHER_OPERATORS = {
    **{Op.SUM: Op.PRODUCT, Op.PRODUCT: Op.SUM},
    **{Op.EXPECTATION: Op.VARIANCE, Op.VARIANCE: Op.EXPECTATION},
}
OTHER_FUNCTIONS = {"max": "min", "min": "max", "sin": "cos", "cos": "sin", "exp": "log"}


class Stock:
    """What a claim has elsewhere, and so may have lost in one place."""

    def __init__(self, *terms: Term) -> None:
        parts = list(subterms(*terms))
        found = [x for part in parts if part.op in (Op.ADD, Op.MUL, Op.DIV) for x in part.args]
        found += [part for part in parts if part.op in (*NAMES, Op.DET, Op.TRACE, Op.NORM)]
        found += [build.sub(ONE, x) for x in symbols(*terms) if x.is_scalar]
        small = (x for x in found if x.size <= LARGEST_PIECE and x.op not in (Op.NUMBER, Op.NEG))
        self.pieces = list(dict.fromkeys(small))[:MAX_PIECES]
        ranges = [part.args[2:] for part in parts if part.op in (Op.SUM, Op.PRODUCT)]
        self.ranges = list(dict.fromkeys([*ranges, *((ONE, n) for n in size_symbols(*terms))]))
        self.random = random_families(terms)


@dataclass(frozen=True)
class Place:
    term: Term
    parent: Term
    letters: Sequence[Term]  # the symbols that may be brought in
    stock: Stock

    @property
    def is_side(self) -> bool:
        return self.parent.op in STATEMENTS

    @property
    def stands_alone(self) -> bool:
        """A side, a summand or an argument, as opposed to a factor or a matrix with a script."""
        scripted = (Op.TRANSPOSE, Op.ENTRY, Op.ROW, Op.COLUMN)
        is_scripted = self.parent.op in scripted and self.term is self.parent.args[0]
        return not (is_scripted or self.parent.op in (Op.MUL, Op.NEG, Op.DIV))


Slip = Callable[[Place], Iterable[Term]]


def _negated(term: Term) -> Term:
    return term.args[0] if term.op is Op.NEG else build.neg(term)


def _flipped(term: Term) -> Term:
    return term.args[0] if term.op is Op.TRANSPOSE else build.transpose(term)


def operands(op: Op, term: Term) -> tuple[Term, ...]:
    return term.args if term.op is op else (term,)


def _times(factor: Term, term: Term) -> Term:
    if term.op in (Op.NEG, Op.DIV):
        return with_args(term, (_times(factor, term.args[0]), *term.args[1:]))
    first, *rest = operands(Op.MUL, term)
    if first.op is not Op.NUMBER:
        return build.mul(factor, first, *rest)
    if factor.op is Op.NUMBER:
        return build.mul(build.number(factor.data * first.data), *rest)
    return build.mul(*([] if first is ONE else [first]), factor, *rest)


def _over(term: Term, divisor: Term) -> Term:
    if term.op is Op.NEG:
        return build.neg(_over(term.args[0], divisor))
    if term.op is Op.DIV:
        return _in_lowest_terms(build.div(term.args[0], _times(divisor, term.args[1])))
    if term.is_scalar:
        return _in_lowest_terms(build.div(term, divisor))
    return _times(build.div(ONE, divisor), term)


def _joined(op: Op, *lists: Sequence[Term]) -> Iterator[Term]:
    """The sums or the products of those lists whose shapes fit."""
    for parts in lists:
        with suppress(InputError):
            yield build.add(*parts) if op is Op.ADD else build.mul(*parts)


def _arrays(term: Term) -> list[int]:
    """Where a product has factors that are not scalars."""
    return [k for k, x in enumerate(term.args) if term.op is Op.MUL and not x.is_scalar]


def _transposes(place: Place) -> Iterator[Term]:
    term, arrays = place.term, _arrays(place.term)
    if not term.is_scalar and place.parent.op is not Op.TRANSPOSE:
        yield _flipped(term)
    for chosen in (*zip(arrays), *zip(arrays, arrays[1:])):
        factors = [_flipped(x) if k in chosen else x for k, x in enumerate(term.args)]
        yield from _joined(Op.MUL, factors)


def _signs(place: Place) -> Iterator[Term]:
    match place.term:
        case Term(Op.ADD, (a, Term(Op.NEG, (b,)))):
            yield build.sub(b, a)
        case term if place.stands_alone and (term.op is Op.NEG or place.parent.op is not Op.SUM):
            yield _negated(term)


def _orders(place: Place) -> Iterator[Term]:
    term = place.term
    for i, j in combinations(_arrays(term)[:MAX_SWAPPED], 2):
        first, *between, last = term.args[i : j + 1]
        runs = (last, *between, first), (*between, last, first), (last, first, *between)
        yield from _joined(Op.MUL, *(term.args[:i] + run + term.args[j + 1 :] for run in runs))
    match term:
        case Term(Op.DIV | Op.COVARIANCE | Op.MEMBER, (a, b)) if a.shape == b.shape:
            yield with_args(term, (b, a))
        case Term(Op.KRONECKER, (a, b)):
            yield build.kronecker(b, a)
        case Term(Op.ENTRY, (matrix, row, column)) if not matrix.is_vector:
            yield build.entry(matrix, column, row)


def _dropped(place: Place) -> Iterator[Term]:
    term, args = place.term, place.term.args
    if term.op in (Op.MUL, Op.ADD):
        yield from _joined(term.op, *(args[:k] + args[k + 1 :] for k in range(len(args))))
        if term.op is Op.ADD and len(args) == 2 and args[1].op is Op.NEG:
            yield args[1].args[0]
    elif term.op in (Op.DIV, Op.POW, Op.FUNCTION):
        yield args[0]


def _numbers(place: Place) -> Iterator[Term]:
    term, parent = place.term, place.parent
    if term.op is Op.NUMBER:
        x = term.data
        nearby = (round(x), x + 1, x - 1, 2 * x, x / 2, x / 4, 4 * x)
        yield from (build.number(y) for y in nearby if y.denominator == 1)
    elif parent.op in COUNTING and term.op is Op.SYMBOL and term.is_scalar:
        counts = parent.op is Op.MEMBER or term is not parent.args[0]
        yield from (build.add(term, ONE), build.sub(term, ONE)) if counts else ()


def _other_numbers(place: Place) -> Iterable[Term]:
    return map(build.number, range(13)) if place.term.op is Op.NUMBER else ()


def _scalings(place: Place, factors: Iterable[Term]) -> Iterator[Term]:
    if place.stands_alone and place.term is not build.zeros(place.term.shape):
        for factor in factors:
            yield from (_times(factor, place.term), _over(place.term, factor))


def _factors(place: Place) -> Iterable[Term]:
    return () if place.term.op is Op.NUMBER else _scalings(place, [TWO])


def _missing_factors(place: Place) -> Iterator[Term]:
    letters = [x for x in place.letters if x.is_scalar]
    lasts = [x.args[3] for x in subterms(place.term) if x.op is Op.SUM]
    counts = [n for n in lasts if n.free <= place.term.free and n is not build.INFINITY]
    return _scalings(place, [*letters, *counts, build.number(3), build.number(4)])


def _lost_factors(place: Place) -> Iterator[Term]:
    pieces, factors = place.stock.pieces, operands(Op.MUL, place.term)
    yield from _scalings(place, (x for x in pieces if x.is_scalar))
    arrays = [y for x in pieces if not x.is_scalar for y in (x, _flipped(x))]
    for k in range(len(factors) + 1) if place.parent.op is not Op.MUL else ():
        yield from _joined(Op.MUL, *((*factors[:k], lost, *factors[k:]) for lost in arrays))


def _lost_terms(place: Place) -> Iterator[Term]:
    pieces, summands = place.stock.pieces, operands(Op.ADD, place.term)
    if place.term.op is Op.ADD or place.is_side:
        squares = [build.mul(x, _flipped(x)) for x in pieces if x.is_vector]
        squares += [build.power(x, 2) for x in pieces if x.is_scalar and x.op in NAMES]
        for lost in (*pieces, *squares, build.identity(place.term.rows)):
            yield from _joined(Op.ADD, (*summands, lost), (*summands, build.neg(lost)))


def _lost_operators(place: Place) -> Iterator[Term]:
    """A mean of what is random, or a sum over an index that is left free."""
    term, stock = place.term, place.stock
    if random_parts(term, stock.random):
        yield build.expectation(term)
    indices = (i for x in subterms(term) if x.op in (Op.MEMBER, Op.ENTRY, Op.ROW) for i in x.args)
    for index in dict.fromkeys(i for i in indices if i in term.free and i.is_scalar):
        yield from (build.total(index, term, *ends) for ends in stock.ranges if index not in ends)


def _operations(place: Place) -> Iterator[Term]:
    match term := place.term:
        case Term(op, args) if op in OTHER_OPERATORS and term.is_scalar and args[-1].is_scalar:
            yield Term(OTHER_OPERATORS[op], args)
        case Term(Op.ADD, (a, Term(Op.NEG, (b,))) | (a, b)):
            yield from _joined(Op.MUL, (a, b))
        case Term(Op.DIV, (a, b)) if b.data == "log":
            yield from _joined(Op.ADD, (a, _negated(b)))
        case Term(Op.MUL, parts):
            for k in range(1, len(parts)):
                a, b = build.mul(*parts[:k]), build.mul(*parts[k:])
                yield from _joined(Op.ADD, (a, b), (a, _negated(b)))


def _constants(place: Place) -> Iterator[Term]:
    term = place.term
    if term.rows is term.columns and place.is_side:
        one = build.identity(term.rows)
        yield from (build.add(one, term), build.sub(term, one), build.add(one, _negated(term)))
    elif term.op in NAMED and term.is_scalar and place.parent.op in (Op.MUL, Op.DIV, Op.FUNCTION):
        yield build.sub(ONE, term)


def _powers(place: Place) -> Iterator[Term]:
    term = place.term
    plain = term.op not in (Op.NUMBER, Op.NEG, Op.POW, Op.IDENTITY)
    if term.rows is term.columns and plain and place.parent.op is not Op.POW:
        yield from (build.inverse(term), build.power(term, 2))


def _letters(place: Place) -> Iterable[Term]:
    return place.letters if place.term.op is Op.SYMBOL else ()


def _names(place: Place) -> Iterator[Term]:
    """Another name: in one place, for a number in an exponent, or throughout a side."""
    term, names = place.term, [x for x in place.stock.pieces if x.op in NAMES or unlisted.role(x)]
    if term in names or term.op in NAMES or (term.op is Op.NUMBER and place.parent.op is Op.POW):
        yield from names
    for old in (x for x in names if x in subterms(term)) if place.is_side else ():
        yield from (walk.replace(term, old, new) for new in names if new.shape == old.shape)


def _primes(place: Place) -> Iterator[Term]:
    match term := place.term:
        case Term(Op.APPLY, (x,)) if x.is_scalar:
            variable = walk.fresh(build.symbol("t"), term)
            yield build.derivative(variable, with_args(term, [variable]), x)
        case Term(Op.DERIVATIVE, (variable, body, point)) if body.op is Op.APPLY:
            yield substitute(body, {variable: point})


def _swaps(place: Place) -> Iterator[Term]:
    if place.is_side or place.term.op in (Op.ADD, Op.DIV):
        for a, b in combinations(symbols(place.term)[:MAX_SWAPPED], 2):
            if a.shape == b.shape:
                yield substitute(place.term, {a: b, b: a})


def _functions(place: Place) -> Iterator[Term]:
    term = place.term
    if term.op is Op.FUNCTION and term.data in OTHER_FUNCTIONS:
        yield Term(term.op, term.args, OTHER_FUNCTIONS[term.data], term.shape)
    if term.is_scalar and term.op not in (Op.NUMBER, Op.NEG):
        yield from (build.function(name, term) for name in ("abs", "sqrt", "log", "exp"))
        yield from (build.power(term, x) for x in place.letters if x.is_scalar and x is not term)


def _brackets(place: Place) -> Iterator[Term]:
    """f(a) + b or a + f(b) for f(a + b), and the other way round. Likewise with products."""
    term, op, args = place.term, place.term.op, place.term.args
    for k, inner in _enclosed(term):
        if inner.op in (Op.ADD, Op.MUL):
            join, (first, *between, last) = inner.op, inner.args
            narrower = _refilled(term, k, join, first, *between)
            yield from _joined(join, *((x, last) for x in narrower))
            sign, rest = _unsigned(next(_joined(join, (*between, last)), last))
            yield from _joined(join, *((first, sign(x)) for x in _refilled(term, k, join, rest)))
    for at, pair in enumerate(pairwise(args)) if op in (Op.ADD, Op.MUL) else ():
        # -2a + b becomes -2(a + b), and a - 2b becomes 2(a - b).
        (sign, a), (other_sign, b) = map(_unsigned, pair)
        wider = [sign(y) for k, x in _enclosed(a) for y in _refilled(a, k, op, x, pair[1])]
        wider += [y for k, x in _enclosed(b) for y in _refilled(b, k, op, pair[0], other_sign(x))]
        yield from _joined(op, *((*args[:at], both, *args[at + 2 :]) for both in wider))


def _nesting(place: Place) -> Iterator[Term]:
    """f(g(x)) for g(f(x)), as E[X²] for E[X]² and 1/log p for log(1/p)."""
    for k, inner in _enclosed(term := place.term):
        for j, core in _enclosed(inner):
            if core.free and core.shape == inner.shape == term.shape:
                yield _replaced(inner, j, _replaced(term, k, core))


def _enclosed(term: Term) -> list[tuple[int, Term]]:
    written = ((k, x) for k, x in enumerate(term.args) if _is_written(term, k))
    return list(written) if term.op in BRACKETING else []


def _refilled(term: Term, k: int, op: Op, *parts: Term) -> list[Term]:
    return [_replaced(term, k, x) for x in _joined(op, parts) if x.shape == term.args[k].shape]


def _unsigned(term: Term) -> tuple[Callable[[Term], Term], Term]:
    """How to put the sign back, and the term without it."""
    return (build.neg, term.args[0]) if term.op is Op.NEG else (lambda x: x, term)


def _recurring(place: Place) -> Iterator[Term]:
    """One slip, made wherever a part of a side recurs."""
    parts = list(subterms(place.term)) if place.is_side else []
    uses = Counter(part for whole in parts for part in whole.args)
    bound = {whole.args[0] for whole in parts if whole.op in SCOPE}
    for old, count in uses.items():
        if count > 1 and old.op not in STATEMENTS and old not in bound:
            for slip in (_transposes, _signs, _orders, _dropped, _factors, _powers, _letters):
                for new in applied(slip, replace(place, term=old)):
                    yield with_part(place.term, old, new)


def _twice(place: Place) -> Iterator[Term]:
    """Two slips of one kind in a side, or a term that has lost its −2."""
    for slip in (_signs, _transposes, _powers) if place.is_side else ():
        for once in applied(slip, place):
            yield from applied(slip, replace(place, term=once))
    if place.parent.op is Op.ADD:
        yield _negated(_times(TWO, place.term))


# The likeliest come first.
SLIPS: dict[str, Slip] = {
    **{"transpose": _transposes, "sign": _signs, "order": _orders, "surplus": _dropped},
    **{"number": _numbers, "factor": _factors, "power": _powers, "operation": _operations},
    **{"letter": _letters, "swap": _swaps, "missing factor": _missing_factors},
    **{"constant": _constants, "function": _functions, "recurring": _recurring},
}
# These are many, so that one of them mends a claim by chance more often.
RARE_SLIPS: dict[str, Slip] = {
    **{"bracket": _brackets, "nesting": _nesting, "name": _names, "prime": _primes},
    **{"other number": _other_numbers, "lost factor": _lost_factors, "lost term": _lost_terms},
    **{"lost operator": _lost_operators, "twice": _twice},
}


def applied(slip: Slip, place: Place) -> Iterator[Term]:
    """The term with the slip at each of its parts in turn, from the right."""
    term = place.term
    for k in reversed(range(len(term.args))):
        if _is_written(term, k):
            counted = term.op in (Op.SUM, Op.PRODUCT) and k == 1
            letters = [*place.letters, term.args[0]] if counted else place.letters
            for new in applied(slip, Place(term.args[k], term, letters, place.stock)):
                yield _replaced(term, k, new)
    if term.op not in STATEMENTS and term is not build.INFINITY:
        others = map(_in_lowest_terms, slip(place))
        yield from (new for new in others if new is not term and new.shape == term.shape)


def _is_written(term: Term, k: int) -> bool:
    """Whether an argument is an expression that the author wrote, and not a name or implied."""
    if unlisted.role(term):
        return False
    if term.op is Op.ENTRY:
        return k == 0 or term.args[0].shape[k - 1] is not ONE
    if term.op is Op.DERIVATIVE and k == 2:
        return term.args[2] is not term.args[0]
    return k > 0 or not (term.op in SCOPE or term.op is Op.ORDER)


def _replaced(term: Term, k: int, part: Term) -> Term:
    """The term with another argument, and without the 1·x, x¹ or −−x that this may leave."""
    if part is ONE and (term.op is Op.MUL or (term.op in (Op.POW, Op.DIV) and k == 1)):
        return build.mul(*term.args[:k], *term.args[k + 1 :])
    if term.op is Op.NEG:
        return _negated(part)
    return _in_lowest_terms(with_args(term, (*term.args[:k], part, *term.args[k + 1 :])))


def _in_lowest_terms(term: Term) -> Term:
    match term:
        case Term(Op.DIV, (Term(Op.NUMBER, _, top), Term(Op.NUMBER, _, bottom))) if bottom:
            return build.number(top / bottom)
    return term


def with_part(term: Term, old: Term, new: Term) -> Term:
    return rewrite(term, lambda part: new if part is old else part)

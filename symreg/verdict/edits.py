"""The slips that people make, as single edits of a term. Each keeps the term's shape."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import chain, combinations

from symreg.errors import InputError
from symreg.terms import ONE, Op, Term, build
from symreg.terms.term import SCOPE
from symreg.terms.walk import rewrite, size_symbols, substitute, subterms, symbols, with_args

TWO = build.number(2)
SMALLEST_SHOWN = 4  # nodes; a smaller part is shown with its surroundings
STATEMENTS = (Op.RELATION, Op.IS, Op.AND, Op.OR, Op.NOT, Op.FORALL, Op.INDEPENDENT, Op.DISTRIBUTED)
COUNTING = (Op.POW, Op.SUM, Op.PRODUCT, Op.MEMBER, Op.DIV)  # where n may be off by one
OTHER_SIGNS = {
    **{"<": ("<=", ">"), ">": (">=", "<"), "<=": (">=",), ">=": ("<=",)},
    **{"<<": ("<<=", ">>"), ">>": (">>=", "<<"), "<<=": (">>=",), ">>=": ("<<=",)},
}
OTHER_FUNCTIONS = {"max": "min", "min": "max", "sin": "cos", "cos": "sin", "exp": "log"}


@dataclass(frozen=True)
class Edit:
    whole: Term  # the edited term
    old: Term
    new: Term


@dataclass(frozen=True)
class Place:
    term: Term
    parent: Term | None
    letters: Sequence[Term]  # the symbols that may be brought in

    @property
    def stands_alone(self) -> bool:
        """A side, a summand or an argument, as opposed to a factor or a transposed matrix."""
        return self.parent is None or self.parent.op not in (Op.MUL, Op.NEG, Op.TRANSPOSE, Op.DIV)


Slip = Callable[[Place], Iterator[Term]]


def _negated(term: Term) -> Term:
    return term.args[0] if term.op is Op.NEG else build.neg(term)


def _times(factor: Term, term: Term) -> Term:
    if term.op is Op.NEG:
        return build.neg(_times(factor, term.args[0]))
    if term.op is Op.DIV:
        return build.div(_times(factor, term.args[0]), term.args[1])
    factors = term.args if term.op is Op.MUL else () if term is ONE else (term,)
    if factors and factors[0].op is Op.NUMBER:
        if factor.op is Op.NUMBER:
            return build.mul(build.number(factor.data * factors[0].data), *factors[1:])
        return build.mul(factors[0], factor, *factors[1:])
    return build.mul(factor, *factors)


def _over(term: Term, divisor: Term) -> Term:
    if term.op is Op.NEG:
        return build.neg(_over(term.args[0], divisor))
    if term.op is Op.DIV:
        return build.div(term.args[0], _times(divisor, term.args[1]))
    return build.div(term, divisor) if term.is_scalar else _times(build.div(ONE, divisor), term)


def _flipped(term: Term) -> Term:
    return term.args[0] if term.op is Op.TRANSPOSE else build.transpose(term)


def _products(*factor_lists: Sequence[Term]) -> Iterator[Term]:
    for factors in factor_lists:
        with suppress(InputError):
            yield build.mul(*factors)


def _transposes(place: Place) -> Iterator[Term]:
    term = place.term
    if not term.is_scalar and not (place.parent and place.parent.op is Op.TRANSPOSE):
        yield _flipped(term)
    if term.op is Op.MUL:
        arrays = [k for k, factor in enumerate(term.args) if not factor.is_scalar]
        for chosen in (*([k] for k in arrays), *zip(arrays, arrays[1:])):
            yield from _products(
                [_flipped(x) if k in chosen else x for k, x in enumerate(term.args)]
            )


def _signs(place: Place) -> Iterator[Term]:
    if place.stands_alone or place.term.op is Op.ADD:
        term = place.term
        if term.op is Op.ADD and len(term.args) == 2 and term.args[1].op is Op.NEG:
            yield build.sub(term.args[1].args[0], term.args[0])
        elif place.stands_alone:
            yield _negated(term)
        if term.op is Op.ADD:
            yield build.add(*term.args[:-1], _negated(term.args[-1]))


def _orders(place: Place) -> Iterator[Term]:
    term = place.term
    if term.op is Op.MUL:
        factors = list(term.args)
        for i, j in combinations([k for k, x in enumerate(factors) if not x.is_scalar][:8], 2):
            swapped, (first, *between, last) = list(factors), factors[i : j + 1]
            swapped[i], swapped[j] = last, first
            before, after = factors[:i], factors[j + 1 :]
            moved = (
                [*before, *between, last, first, *after],
                [*before, last, first, *between, *after],
            )
            yield from _products(swapped, *moved)
    elif term.op in (Op.DIV, Op.KRONECKER, Op.COVARIANCE, Op.MEMBER):
        if len(term.args) == 2 and term.args[0].shape == term.args[1].shape:
            yield with_args(term, term.args[::-1])
    elif term.op is Op.ENTRY and term.args[0].rows is term.args[0].columns:
        yield with_args(term, (term.args[0], *term.args[:0:-1]))


def _dropped(place: Place) -> Iterator[Term]:
    term = place.term
    if term.op in (Op.MUL, Op.ADD):
        for k in range(len(term.args)):
            rest = term.args[:k] + term.args[k + 1 :]
            yield from _products(rest) if term.op is Op.MUL else [build.add(*rest)]
        if term.op is Op.ADD and len(term.args) == 2 and term.args[1].op is Op.NEG:
            yield term.args[1].args[0]
    elif term.op in (Op.DIV, Op.POW, Op.FUNCTION):
        yield term.args[0]


def _numbers(place: Place) -> Iterator[Term]:
    term, parent = place.term, place.parent
    if term.op is Op.NUMBER:
        x = term.data
        nearby = (Fraction(round(x)), x + 1, x - 1, 2 * x, x / 2, x / 4, 4 * x)
        yield from (build.number(y) for y in nearby if y.denominator == 1)
    elif parent and parent.op in COUNTING and term.op is Op.SYMBOL and term.is_scalar:
        counts = parent.op is Op.MEMBER or term is not parent.args[0]
        yield from (build.add(term, ONE), build.sub(term, ONE)) if counts else ()


def _factors(place: Place) -> Iterator[Term]:
    if place.stands_alone and place.term.op not in (Op.NUMBER, Op.ZEROS):
        yield from (_times(TWO, place.term), _over(place.term, TWO))


def _operations(place: Place) -> Iterator[Term]:
    term = place.term
    if term.op in (Op.SUM, Op.PRODUCT) and term.is_scalar:
        yield Term(Op.PRODUCT if term.op is Op.SUM else Op.SUM, term.args)
    elif term.op in (Op.ADD, Op.MUL) and len(term.args) == 2:
        with suppress(InputError):
            yield (build.mul if term.op is Op.ADD else build.add)(*term.args)


def _constants(place: Place) -> Iterator[Term]:
    term = place.term
    if term.rows is term.columns and (not place.parent or place.parent.op is Op.RELATION):
        one = build.identity(term.rows)
        yield from (build.add(one, term), build.sub(term, one), build.add(one, _negated(term)))


def _powers(place: Place) -> Iterator[Term]:
    term, in_power = place.term, place.parent and place.parent.op is Op.POW
    plain = term.op not in (Op.NUMBER, Op.NEG, Op.POW, Op.IDENTITY)
    if term.rows is term.columns and plain and not in_power:
        yield from (build.inverse(term), build.power(term, 2))


def _letters(place: Place) -> Iterator[Term]:
    term = place.term
    if term.op is Op.SYMBOL:
        yield from (letter for letter in place.letters if letter.shape == term.shape)
    elif not place.parent or place.parent.op is Op.RELATION:
        alike = [(a, b) for a, b in combinations(symbols(term)[:8], 2) if a.shape == b.shape]
        yield from (substitute(term, {a: b, b: a}) for a, b in alike)


def _missing_factors(place: Place) -> Iterator[Term]:
    term = place.term
    if place.stands_alone and term.op is not Op.ZEROS and term is not build.ZERO:
        letters = [x for x in place.letters if x.is_scalar]
        counts = [
            x.args[3] for x in subterms(term) if x.op is Op.SUM and x.args[3].free <= term.free
        ]
        for factor in dict.fromkeys([*letters, *counts, build.number(3), build.number(4)]):
            if factor is not build.INFINITY:
                yield from (_times(factor, term), _over(term, factor))


def _functions(place: Place) -> Iterator[Term]:
    term = place.term
    if term.op is Op.FUNCTION and term.data in OTHER_FUNCTIONS:
        yield Term(term.op, term.args, OTHER_FUNCTIONS[term.data], term.shape)
    if term.is_scalar and term.op not in (Op.NUMBER, Op.NEG):
        yield from (build.function(name, term) for name in ("abs", "sqrt"))
        yield from (build.power(term, x) for x in place.letters if x.is_scalar and x is not term)


# The likeliest slips come first.
SLIPS: tuple[Slip, ...] = (
    *(_transposes, _signs, _orders, _dropped, _numbers),
    *(_factors, _powers, _operations, _letters, _missing_factors, _constants, _functions),
)


# Most other edits would mend an inequality merely by making it slack.
SLIPS_IN_A_BOUND: tuple[Slip, ...] = (_transposes, _orders, _factors)
RECURRING: tuple[Slip, ...] = (_transposes, _signs, _orders, _dropped, _factors, _powers)


def _applied(
    slip: Slip, term: Term, parent: Term | None, letters: Sequence[Term]
) -> Iterator[Edit]:
    inner = [*letters, term.args[0]] if term.op in (Op.SUM, Op.PRODUCT) else letters
    for k in filter(partial(_is_written, term), reversed(range(len(term.args)))):
        for edit in _applied(slip, term.args[k], term, inner if k == 1 else letters):
            whole = _replaced(term, k, edit.whole)
            if term.op not in STATEMENTS and edit.new is edit.whole and _needs_context(term, edit):
                yield Edit(whole, term, whole)
            else:
                yield Edit(whole, edit.old, edit.new)
    if term.op not in STATEMENTS and term is not build.INFINITY:
        for new in slip(Place(term, parent, letters)):
            if new is not term and new.shape == term.shape:
                yield Edit(new, term, new)


def _is_written(term: Term, k: int) -> bool:
    """Whether an argument is an expression that the author wrote, and not a name or implied."""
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
    return with_args(term, (*term.args[:k], part, *term.args[k + 1 :]))


def _needs_context(parent: Term, edit: Edit) -> bool:
    """A factor, a sign or a lone letter would not tell the reader where it belongs."""
    signed = Op.NEG in (edit.old.op, edit.new.op)
    return signed or edit.new.size < SMALLEST_SHOWN or parent.op in (Op.MUL, Op.NEG, Op.DIV)


def letters_in(term: Term) -> list[Term]:
    return list(dict.fromkeys([*size_symbols(term), *symbols(term)]))


def single_edits(
    term: Term, letters: Sequence[Term] | None = None, slips: Sequence[Slip] = SLIPS
) -> Iterator[Edit]:
    """Each edit once, the likeliest first. `letters` default to the term's symbols and sizes."""
    letters = letters_in(term) if letters is None else letters
    for sign in OTHER_SIGNS.get(term.data, ()) if term.op is Op.RELATION else ():
        turned = Term(term.op, term.args, sign)
        yield Edit(turned, term, turned)
    seen = {term}
    once = (edit for slip in slips for edit in _applied(slip, term, None, letters))
    for edit in chain(once, _repeated_edits(term, letters) if slips is SLIPS else ()):
        if edit.whole not in seen:
            seen.add(edit.whole)
            yield edit


def _repeated_edits(term: Term, letters: Sequence[Term]) -> Iterator[Edit]:
    """One slip, made wherever a part of one side recurs."""
    if term.op is Op.RELATION:
        for k in (1, 0):
            for edit in _repeated_edits(term.args[k], letters):
                sides = [edit.whole if i == k else side for i, side in enumerate(term.args)]
                yield Edit(with_args(term, sides), edit.old, edit.new)
        return
    uses = Counter(part for whole in subterms(term) for part in whole.args)
    bound = {whole.args[0] for whole in subterms(term) if whole.op in SCOPE}
    for old, count in uses.items():
        if count > 1 and old.op not in STATEMENTS and old not in bound:
            for new in (new for slip in RECURRING for new in slip(Place(old, None, letters))):
                if new.shape == old.shape:
                    whole = with_part(term, old, new)
                    yield Edit(whole, term, whole)


def with_part(term: Term, old: Term, new: Term) -> Term:
    return rewrite(term, lambda part: new if part is old else part)


def edits(term: Term) -> Iterator[Term]:
    return (edit.whole for edit in single_edits(term))

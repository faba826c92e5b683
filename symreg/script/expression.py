"""The expressions and statements of a script: terms with operators that evaluate nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, Self

from symreg import show
from symreg.errors import InputError, ShapeError
from symreg.terms import Op, Term, build
from symreg.terms.chance import NAMED
from symreg.terms.term import STATEMENTS
from symreg.terms.walk import conjuncts, rewrite, substitute

# An Expr, a Python or NumPy number, or a SymPy expression.
Operand = Any


@dataclass(repr=False, unsafe_hash=True)
class Written:
    """A term, with the facts that SymPy symbols in it were declared with."""

    term: Term
    facts: tuple[Term, ...] = ()

    @classmethod
    def of(cls, make: Callable[..., Term], *operands: Operand) -> Self:
        """Apply a constructor of terms to values."""
        return cls.joining(make, *map(expr, operands))

    @classmethod
    def joining(cls, make: Callable[..., Term], *parts: Written) -> Self:
        """The same for parts that `expr` or `statement` has converted."""
        facts = dict.fromkeys(fact for part in parts for fact in part.facts)
        try:
            return cls(make(*[part.term for part in parts]), tuple(facts))
        except ShapeError as error:
            raise ShapeError(f"{error}: {' and '.join(map(repr, parts))}") from None

    def to_sympy(self) -> Any:
        from symreg.terms.sympy_bridge import to_sympy

        return to_sympy(self.term)

    def __repr__(self) -> str:
        return show.text(self.term)

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {show.latex(self.term)}$"


def _operator(make: Callable[[Term, Term], Term]) -> tuple[Callable[[Any, Operand], Expr], ...]:
    """The method for an operator, and its reflection."""
    return (lambda a, b: Expr.of(make, a, b)), (lambda a, b: Expr.of(make, b, a))


def _comparison(sign: str) -> Callable[[Any, Operand], Statement]:
    return lambda a, b: Statement.of(lambda x, y: build.relation(x, sign, y), a, b)


def _plus(left: Term, right: Term) -> Term:
    return build.add(*_parts(Op.ADD, left), right)


def _minus(left: Term, right: Term) -> Term:
    return _plus(left, build.sub(left, right).args[1])


def _times(*factors: Term) -> Term:
    if factors[0].op is Op.NEG:
        return build.neg(_times(*factors[0].args, *factors[1:]))
    return build.mul(*[part for factor in factors for part in _parts(Op.MUL, factor)])


def _over(top: Term, bottom: Term) -> Term:
    if top.op is Op.NEG:
        return build.neg(build.div(top.args[0], bottom))
    return build.div(top, bottom)


def _both(left: Term, right: Term) -> Term:
    return build.all_of(*conjuncts(left, right))


def _either(left: Term, right: Term) -> Term:
    return build.any_of(*_parts(Op.OR, left), right)


def _parts(op: Op, term: Term) -> tuple[Term, ...]:
    return term.args if term.op is op else (term,)


class Expr(Written):
    """A scalar, vector or matrix. `*` and `@` are both the matrix product."""

    # These make SymPy's and NumPy's operators hand over to ours.
    _op_priority = 100.0
    __array_ufunc__ = None
    __iter__ = None

    __add__, __radd__ = _operator(_plus)
    __sub__, __rsub__ = _operator(_minus)
    __mul__, __rmul__ = _operator(_times)
    __matmul__, __rmatmul__ = _operator(_times)
    __truediv__, __rtruediv__ = _operator(_over)
    __pow__, __rpow__ = _operator(build.power)
    __eq__ = _comparison("=")  # type: ignore[assignment]
    __ne__ = _comparison("!=")  # type: ignore[assignment]
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))
    __hash__ = Written.__hash__

    def __xor__(self, other: Operand) -> Expr:
        raise InputError("write ** for a power and .T for a transpose, not ^")

    def __and__(self, other: Operand) -> Expr:
        raise InputError("put each comparison in brackets, as in (x > 0) & (y > 0)")

    __rand__ = __or__ = __ror__ = __and__

    def __neg__(self) -> Expr:
        return Expr.of(build.neg, self)

    def __abs__(self) -> Expr:
        return Expr.of(lambda x: build.function("abs", x), self)

    def __getitem__(self, index: Any) -> Expr:
        """`x[i]`, `A[i, j]`, `A[i, :]` or `A[:, j]`, counted from 1 as on the board."""
        indices = index if isinstance(index, tuple) else (index,)
        if any(isinstance(i, int) and i < 1 for i in indices):
            raise InputError("entries are counted from 1")
        match indices:
            case (i, slice(start=None, stop=None, step=None)):
                return Expr.of(build.row, self, i)
            case (slice(start=None, stop=None, step=None), j):
                return Expr.of(build.column, self, j)
        return Expr.of(build.entry, self, *indices)

    @property
    def T(self) -> Expr:
        return Expr.of(build.transpose, self)

    def inv(self) -> Expr:
        return Expr.of(build.inverse, self)

    def is_(self, *qualities: str) -> Statement:
        """Such as `H.is_("symmetric", "invertible")` or `k.is_("natural")`."""
        return Statement.of(lambda x: build.all_of(*[build.has(x, q) for q in qualities]), self)

    def subs(self, values: Mapping[Operand, Operand]) -> Expr:
        """This with symbols, or whole parts such as `w[0]`, replaced all at once."""
        pairs = replacements(values)
        return Expr.of(lambda term, *_: replaced(term, pairs), self, *values.values())

    def evaluate(
        self, values: Mapping | None = None, definitions: Iterable[Term] = (), /, **named: Any
    ) -> Any:
        """The value at these numbers and NumPy arrays, such as `alpha=0.1, w_star=array`."""
        from symreg.script.evaluate import evaluate

        return evaluate(self.term, {**(values or {}), **named}, definitions)

    def _sympy_(self) -> Any:
        """Lets SymPy's functions take a scalar. A refusal sends its operators back to ours."""
        from sympy import SympifyError

        try:
            if not self.term.is_scalar:
                raise InputError("convert a matrix with to_sympy()")
            return self.to_sympy()
        except InputError as error:
            raise SympifyError(self, error) from error


class Statement(Written):
    """Something true or false. Join statements with `&`, `|` and `~`."""

    def __and__(self, other: Operand) -> Statement:
        return Statement.joining(_both, self, statement(other))

    def __or__(self, other: Operand) -> Statement:
        return Statement.joining(_either, self, statement(other))

    def __invert__(self) -> Statement:
        return Statement.joining(build.negation, self)

    def __bool__(self) -> bool:
        # A dict asks this of `key == key`. Any other answer would lose half of `0 < p < 1`.
        if self.term.data == "=" and self.term.args[0] is self.term.args[1]:
            return True
        raise InputError(
            f"Python cannot decide {self}: for a < b < c write chain(a, '<', b, '<', c), "
            "join statements with & or |, and use Max and Min for max and min"
        )

    @property
    def lhs(self) -> Expr:
        """The left side; of a chain, where it starts."""
        return self._side(0)

    @property
    def rhs(self) -> Expr:
        """The right side; of a chain, where it ends."""
        return self._side(-1)

    def _side(self, end: int) -> Expr:
        term = self.term
        while term.op in (Op.AND, Op.FORALL) and term.args:
            term = term.args[end if term.op is Op.AND else 1]
        if term.op not in (Op.RELATION, Op.DEFINE):
            raise InputError(f"{self} has no sides")
        return Expr(term.args[end], self.facts)


def expr(operand: Operand) -> Expr:
    part = _written(operand)
    if part.term.op in STATEMENTS:
        raise InputError(f"{part} is a statement, not a value: for 1 or 0 write indicator(...)")
    return Expr(part.term, part.facts)


def statement(operand: Operand) -> Statement:
    part = _written(operand)
    if part.term.op not in STATEMENTS:
        raise InputError(f"{part} states nothing: compare it with ==, <= or the like")
    return Statement(part.term, part.facts)


def _written(operand: Operand) -> Written:
    if isinstance(operand, Written):
        return operand
    if isinstance(operand, bool):
        raise InputError(
            f"Python or SymPy has already made this comparison {operand}; write equal(left, right)"
        )
    if type(operand).__module__.startswith("sympy") or hasattr(operand, "free_symbols"):
        from symreg.terms.sympy_bridge import from_sympy

        return Written(*from_sympy(operand))
    if isinstance(operand, Rational):
        return Written(build.number(Fraction(operand)))
    if isinstance(operand, Real) and math.isfinite(operand):
        return Written(_as_typed(float(operand)))
    hint = ": call it, as in f(x) or A.inv()" * callable(operand)
    raise InputError(f"expected an expression or a number, not {type(operand).__name__}{hint}")


def several(one_or_more: Any) -> tuple[Any, ...]:
    """Wherever a list is taken, one item may stand alone."""
    return tuple(one_or_more) if isinstance(one_or_more, list | tuple) else (one_or_more,)


def is_head(term: Term) -> bool:
    """Whether this can be defined: a symbol, or f(x) or w[t] with distinct symbols inside."""
    inside = {arg for arg in term.args if arg.op is Op.SYMBOL}
    return term.op in NAMED and len(inside) == len(term.args)


def _as_typed(value: float) -> Term:
    """0.1 is a tenth exactly, and Python's 1 / 3 is a third."""
    if value < 0:
        return build.neg(_as_typed(-value))
    simple = Fraction(value).limit_denominator(1000)
    if float(simple) == value and simple != Fraction(repr(value)):
        return build.number(simple)
    if float(f"{value:.15g}") != value:
        raise InputError(f"Python has rounded {value!r}: write it with frac, sqrt, pi and the like")
    return build.decimal(repr(value))


def replacements(values: Mapping[Operand, Operand]) -> dict[Term, Term]:
    """The pairs as terms of the same shape."""
    pairs = (build.equal(expr(old).term, expr(new).term).args for old, new in values.items())
    return {pair[0]: pair[1] for pair in pairs}


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    # Whole parts go through stand-in symbols, so that everything is replaced at once.
    marks = {old: build.symbol(f"#{k}", *old.shape) for k, old in enumerate(values) if old.args}
    marked = rewrite(term, lambda part: marks.get(part, part)) if marks else term
    done = substitute(marked, {marks.get(old, old): new for old, new in values.items()})
    return rewrite(done, lambda part: _times(*part.args) if part.op is Op.MUL else part)

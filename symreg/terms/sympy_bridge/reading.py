"""SymPy expressions as terms. Nothing is evaluated, and no text is parsed."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from numbers import Real
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import BooleanAtom
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction

from symreg.errors import InputError
from symreg.terms import build
from symreg.terms.claim import Claim
from symreg.terms.names import latex_name, sympy_name
from symreg.terms.sympy_bridge.tables import CONSTANTS, FUNCTIONS, RELATIONS
from symreg.terms.term import ONE, STATEMENTS, Op, Term
from symreg.terms.walk import size_symbols, substitute

_CONSTANTS = {value: term for term, value in CONSTANTS.items()}
_FUNCTIONS = {function: name for name, function in FUNCTIONS.items()}
_RELATIONS = {kind: sign for sign, kind in RELATIONS.items()}
# The first of these that SymPy knows of a symbol says all about its sign.
_SIGNS = {
    **{"zero": "=", "positive": ">", "negative": "<"},
    **{"nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="},
}
# Classes that are read by passing their arguments on. A subclass stands before its base.
_PLAIN: dict[Any, Callable[..., Term]] = {
    sympy.UnevaluatedExpr: lambda x: x,
    sympy.Inverse: lambda x, *_: build.inverse(x),
    sympy.MatPow: build.power,
    (sympy.Transpose, sympy.Adjoint): build.transpose,
    sympy.Trace: build.trace,
    sympy.Determinant: build.det,
    sympy.Identity: build.identity,
    sympy.ZeroMatrix: lambda *shape: build.zeros(build.symbol("", *shape).shape),
    sympy.OneMatrix: lambda *shape: build.ones(build.symbol("", *shape).shape),
    sympy.HadamardProduct: lambda *factors: reduce(build.hadamard, factors),
    sympy.KroneckerProduct: lambda *factors: reduce(build.kronecker, factors),
    sympy.DiagMatrix: build.diag,
    sympy.DiagonalOf: build.diagonal,
    sympy.KroneckerDelta: lambda i, j: build.indicator(build.equal(i, j)),
    sympy.And: build.all_of,
    sympy.Or: build.any_of,
    sympy.Not: build.negation,
    sympy.Implies: build.implies,
}
_RANGED = {
    sympy.Sum: (build.total, build.sub),
    sympy.Product: (build.product, build.div),
    sympy.Integral: (build.integral, None),
}


def from_sympy(expression: Any) -> tuple[Term, tuple[Term, ...]]:
    """The term, and the facts that the assumptions on its SymPy symbols amount to."""
    reader = _Reader()
    term = reader.read(expression)
    return term, reader.facts_about(term)


def claim_from_sympy(source: Any) -> Claim:
    """The claim that a relation makes, or that the two sides of a pair are equal."""
    reader = _Reader()
    if isinstance(source, tuple | list):
        if len(source) != 2:
            raise InputError(f"a claim is a pair (left, right), not {len(source)} expressions")
        goal = build.equal(*map(reader.read, source))
    else:
        goal = reader.read(source)
        if goal.op not in STATEMENTS:
            raise InputError(f"{source} states nothing: give a relation or a pair (left, right)")
    return Claim(goal, reader.facts_about(goal))


class _Reader:
    def __init__(self) -> None:
        self._owners: dict[str, Any] = {}
        self._facts: dict[Term, None] = {}

    def facts_about(self, term: Term) -> tuple[Term, ...]:
        free = term.free.union(size_symbols(term))
        return tuple(fact for fact in self._facts if fact.free <= free)

    def read(self, x: Any) -> Term:
        if isinstance(x, bool | BooleanAtom):
            raise InputError(
                f"SymPy has already made this relation {x}; give its sides as a pair (left, right)"
            )
        if isinstance(getattr(x, "term", None), Term):  # an expression of a script
            self._facts.update(dict.fromkeys(x.facts))
            return x.term
        if isinstance(x, sympy.MatrixBase):
            return build.block([list(map(self.read, row)) for row in x.tolist()])
        if isinstance(x, sympy.Basic):
            if term := self._leaf(x) or self._algebra(x) or self._binder(x):
                return term
            raise InputError(f"SymPy's {type(x).__name__} is not supported: {x}")
        if isinstance(x, Real):
            return self.read(sympy.Float(repr(float(x))) if x % 1 else sympy.Integer(x))
        raise InputError(f"expected a SymPy expression, not {type(x).__name__}")

    def _leaf(self, x: Any) -> Term | None:
        match x:
            case sympy.Rational():
                return build.number(Fraction(x.p, x.q))
            case sympy.Float():
                digits = build.decimal(str(abs(x)))
                return build.neg(digits) if x < 0 else digits
            case sympy.Symbol():
                symbol = build.symbol(self._name(x))
                self._facts.update(dict.fromkeys(_assumed(x, symbol)))
                return symbol
            case sympy.MatrixSymbol():
                return build.symbol(self._name(x), *map(self.read, x.shape))
            case sympy.Indexed() | AppliedUndef():
                return self._named(x)
        return build.MINUS_INFINITY if x is -sympy.oo else _CONSTANTS.get(x)

    def _name(self, x: Any) -> str:
        name = latex_name(x.name)
        while isinstance(x, sympy.Dummy) and self._owners.setdefault(name, x) != x:
            name += "'"
        if self._owners.setdefault(name, x) != x:
            raise InputError(f"two different SymPy symbols are both called {x.name}")
        return name

    def _named(self, x: Any) -> Term:
        """A member of a family, or the value of an unspecified function."""
        indexed = isinstance(x, sympy.Indexed)
        name = latex_name(x.base.name if indexed else x.name)
        arguments = [self.read(part) for part in (x.indices if indexed else x.args)]
        places = [build.symbol("i" + "'" * k) for k in range(len(arguments))]
        make = build.member if indexed else build.apply
        if indexed:
            name += "_{" + ",".join("#" * len(arguments)) + "}"
        for fact in _assumed(x, make(name, places)):
            for place in places:
                domain = build.has(place, "integer") if indexed else build.TRUE
                fact = build.for_all(place, fact, domain)
            self._facts[fact] = None
        return make(name, arguments)

    def _algebra(self, x: Any) -> Term | None:
        read = self.read
        match x:
            case sympy.MatAdd():
                return build.add(*map(read, x.args))
            case sympy.Add():
                return self._sum(x)
            case sympy.Mul() | sympy.MatMul():
                return self._product(x.args)
            case sympy.Pow(base=base, exp=exponent):
                if exponent.is_Number and exponent < 0:
                    return self._product([x])
                if exponent is sympy.S.Half:
                    return build.function("sqrt", read(base))
                return build.power(read(base), read(exponent))
            case sympy.matrices.expressions.matexpr.MatrixElement(args=(matrix, i, j)):
                return build.entry(read(matrix), read(i + 1), read(j + 1))
            case sympy.BlockMatrix():
                return read(x.blocks)
            case sympy.Piecewise():
                whens = [build.TRUE if when is sympy.true else read(when) for _, when in x.args]
                return build.cases(*zip([read(value) for value, _ in x.args], whens))
            case sympy.Heaviside(args=(argument, *_)):
                return read(x.rewrite(sympy.Piecewise)) if read(argument).is_scalar else None
            case ElementwiseApplyFunction(function=function, expr=matrix):
                name = _FUNCTIONS.get(function.expr.func)
                plain = name and function.expr.args == function.variables
                return build.function(str(name), read(matrix)) if plain else None
        if type(x) in _RELATIONS:
            return build.relation(read(x.lhs), _RELATIONS[type(x)], read(x.rhs))
        if type(x) in _FUNCTIONS:
            arguments = list(map(read, x.args))
            # SymPy's exp(A) is the matrix exponential, and ours acts entry by entry.
            scalar = all(argument.is_scalar for argument in arguments)
            return build.function(_FUNCTIONS[type(x)], *arguments) if scalar else None
        make = next((make for kind, make in _PLAIN.items() if isinstance(x, kind)), None)
        return make(*map(read, x.args)) if make else None

    def _sum(self, x: Any) -> Term:
        parts = [self.read(part) for part in x.as_ordered_terms()]
        # SymPy would print w − w* as −w* + w.
        lead = next((k for k, part in enumerate(parts) if part.op not in (Op.NEG, Op.ORDER)), 0)
        return build.add(parts.pop(lead), *parts)

    def _product(self, factors: Any) -> Term:
        top: list[Term] = []
        bottom: list[Term] = []
        negative = False
        for factor in factors:
            if factor.is_Number and factor < 0:
                factor, negative = -factor, not negative
            if factor.is_Rational:
                top += [build.number(factor.p)] if factor.p != 1 else []
                bottom += [build.number(factor.q)] if factor.q != 1 else []
            elif isinstance(factor, sympy.Pow) and factor.exp.is_Number and factor.exp < 0:
                base = factor.base
                raised = base if factor.exp == -1 else sympy.Pow(base, -factor.exp, evaluate=False)
                bottom.append(self.read(raised))
            else:
                top.append(self.read(factor))
        term = build.mul(*top)
        if bottom and term.is_scalar:
            term = build.div(term, build.mul(*bottom))
        elif bottom:
            term = build.mul(build.div(ONE, build.mul(*bottom)), *top)
        return build.neg(term) if negative else term

    def _binder(self, x: Any) -> Term | None:
        read = self.read
        match x:
            case sympy.Sum() | sympy.Product() | sympy.Integral():
                term = read(x.function)
                for bounds in x.limits:
                    if len(bounds) != 3:
                        raise InputError(f"an integral needs both its bounds: {x}")
                    term = self._over_range(x, term, *bounds)
                return term
            case sympy.Limit(args=(body, variable, point, side)):
                way = "" if point.is_infinite or str(side) == "+-" else str(side)
                return build.limit(read(variable), read(body), read(point), way)
            case sympy.Derivative() if all(count.is_Integer for _, count in x.variable_count):
                term = read(x.expr)
                for variable in map(read, x.variables):
                    if variable.op is not Op.SYMBOL:
                        return None
                    # SymPy's derivative of Ax by x is Aᵀ: the transpose of the Jacobian.
                    jacobian = variable.is_column and term.is_column
                    term = build.derivative(variable, term)
                    term = build.transpose(term) if jacobian else term
                return term
            case sympy.Subs():
                pairs = zip(map(read, x.variables), map(read, x.point))
                return substitute(read(x.expr), dict(pairs))
            case sympy.Order(variables=(variable,), point=(0,)):
                base, degree = x.expr.as_base_exp()
                if base == variable and degree.is_Integer:
                    return build.order(read(variable), int(degree))
        return None

    def _over_range(self, x: Any, body: Term, index: Any, low: Any, high: Any) -> Term:
        """SymPy follows Karr: a range that runs backwards takes away the terms between its ends."""
        make, undo = _RANGED[type(x)]
        forwards = make(self.read(index), body, self.read(low), self.read(high))
        sizes = [sympy.Symbol(sympy_name(n.data)) for n in size_symbols(body)]
        natural = {s: sympy.Dummy(positive=True, integer=True) for s in sizes}
        endless = high is sympy.oo or low is -sympy.oo
        if not undo or endless or (high - low + 1).xreplace(natural).is_nonnegative:
            return forwards
        return undo(forwards, make(self.read(index), body, self.read(high + 1), self.read(low - 1)))


def _assumed(x: Any, term: Term) -> list[Term]:
    if x.is_real is False or x.is_commutative is False:
        raise InputError(f"{x} is not a real number; for a matrix use MatrixSymbol")
    if x.is_prime or x.is_composite or x.is_integer is False:
        raise InputError(f"{x} is declared prime, composite or not whole, which is not supported")
    sign = next((sign for word, sign in _SIGNS.items() if getattr(x, f"is_{word}")), None)
    if x.is_integer and sign == ">":
        facts = [build.has(term, "natural")]
    else:
        facts = [build.has(term, "integer")] if x.is_integer else []
        facts += [build.relation(term, sign, build.ZERO)] if sign else []
    if x.is_even or x.is_odd:
        even = term if x.is_even else build.add(term, ONE)
        facts.append(build.has(build.div(even, build.number(2)), "integer"))
    return facts

"""The functions that a script writes formulas with. None of them evaluates anything."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

from symreg.errors import InputError, refuse_unknown
from symreg.script.expression import Expr, Operand, Statement, expr, is_head, statement
from symreg.terms import Op, Shape, Term, build
from symreg.terms.term import EXTREMA

__all__ = ["half", "frac", "pi", "oo", "apply", "exp", "log", "sqrt", "sign", "sin", "cos", "tanh"]
__all__ += ["Max", "Min", "legendre", "cases", "indicator", "identity", "zeros", "ones", "unit"]
__all__ += ["block", "trace", "det", "diag", "diagonal", "hadamard", "kronecker", "vec", "norm"]
__all__ += ["Sum", "Product", "Integral", "Limit", "O", "diff", "grad", "hessian"]
__all__ += ["minimum", "maximum", "argmin", "argmax"]
__all__ += ["E", "Var", "Cov", "independent", "iid", "distributed"]
__all__ += ["equal", "chain", "between", "for_all", "implies", "let"]


@dataclass(frozen=True)
class Function:
    """A smooth function, unspecified until it is defined: `f(x)`."""

    name: str
    shape: Shape

    def __call__(self, *arguments: Operand) -> Expr:
        return Expr.of(lambda *terms: build.apply(self.name, terms, self.shape), *arguments)


@dataclass(frozen=True)
class Family:
    """Values with whole-number indices: `w[t]`."""

    name: str
    shape: Shape

    def __getitem__(self, index: Any) -> Expr:
        indices = index if isinstance(index, tuple) else (index,)
        if len(indices) != self.name.count("#"):
            raise InputError(f"{self.name} takes one index for each # in its name, as in x_#")
        return Expr.of(lambda *terms: build.member(self.name, terms, self.shape), *indices)


def apply(name: str, *arguments: Operand) -> Expr:
    """A built-in function such as "erf" or "binomial", entry by entry."""
    refuse_unknown(name, build.FUNCTIONS, "function")
    return Expr.of(partial(build.function, name), *arguments)


exp, log, sqrt, sign, sin, cos, tanh, Max, Min, legendre = (
    partial(apply, name)
    for name in ("exp", "log", "sqrt", "sign", "sin", "cos", "tanh", "max", "min", "legendre")
)
trace = partial(Expr.of, build.trace)
det = partial(Expr.of, build.det)
diag = partial(Expr.of, build.diag)
diagonal = partial(Expr.of, build.diagonal)
hadamard = partial(Expr.of, build.hadamard)
kronecker = partial(Expr.of, build.kronecker)
vec = partial(Expr.of, build.vec)
identity = partial(Expr.of, build.identity)
frac = partial(Expr.of, build.div)
E = partial(Expr.of, build.expectation)
Var = partial(Expr.of, build.variance)
Cov = partial(Expr.of, build.covariance)
pi, oo, half = Expr(build.PI), Expr(build.INFINITY), frac(1, 2)
_ALWAYS = Statement(build.TRUE)


def shape_of(rows: Operand = 1, columns: Operand = 1) -> Shape:
    if isinstance(rows, str) or isinstance(columns, str):
        raise InputError("a size is a number or a symbol; a matrix takes rows and columns")
    return build.symbol("", expr(rows).term, expr(columns).term).shape


def zeros(rows: Operand, columns: Operand = 1) -> Expr:
    return Expr(build.zeros(shape_of(rows, columns)))


def ones(rows: Operand, columns: Operand = 1) -> Expr:
    return Expr(build.ones(shape_of(rows, columns)))


def unit(index: Operand, rows: Operand) -> Expr:
    return Expr.of(partial(build.unit, rows=shape_of(rows)[0]), index)


def norm(x: Operand, kind: int | str = 2) -> Expr:
    """`kind` is 1, 2 or "inf" for a vector, and "F" or 2 (spectral) for a matrix."""
    refuse_unknown(str(kind), ("F", "1", "2", "inf"), "norm")
    return Expr.of(lambda term: build.norm(term, str(kind)), x)


def block(grid: Sequence[Sequence[Operand]]) -> Expr:
    """A matrix of scalars or blocks, row by row."""

    def make(*terms: Term) -> Term:
        cells = iter(terms)
        return build.block([[next(cells) for _ in row] for row in grid])

    return Expr.of(make, *[cell for row in grid for cell in row])


def cases(*branches: tuple[Operand, Statement], otherwise: Operand = None) -> Expr:
    """The value of the first `(value, condition)` whose condition holds."""
    branches += () if otherwise is None else ((otherwise, _ALWAYS),)
    parts = [part for value, when in branches for part in (expr(value), statement(when))]
    return Expr.joining(lambda *terms: build.cases(*zip(terms[::2], terms[1::2])), *parts)


def indicator(condition: Operand) -> Expr:
    return cases((1, condition), otherwise=0)


def _symbol(variable: Operand) -> Expr:
    if expr(variable).term.op is not Op.SYMBOL:
        raise InputError(f"the variable must be a symbol, not {variable}")
    return expr(variable)


def _ranged(make: Callable[..., Term], body: Operand, *over: Sequence[Operand]) -> Expr:
    match over:
        case [(variable, first, last)]:
            return Expr.of(make, _symbol(variable), body, first, last)
    raise InputError("give one range, with its variable and both ends, as in Sum(x[i], (i, 1, n))")


Sum, Product, Integral = (partial(_ranged, f) for f in (build.total, build.product, build.integral))


def Limit(body: Operand, variable: Operand, point: Operand, side: str = "") -> Expr:
    """From both sides, unless `side` is "+" or "-"."""
    if side not in ("", "+", "-"):
        raise InputError(f'the side of a limit is "+" or "-", not {side!r}')
    return Expr.of(partial(build.limit, side=side), _symbol(variable), body, point)


def diff(body: Operand, variable: Operand, *, at: Operand = None) -> Expr:
    """A derivative, a gradient (of its variable's shape) or a Jacobian.

    `at` must be named, since SymPy's diff(f, x, 2) is a second derivative.
    """
    return Expr.of(build.derivative, _symbol(variable), body, variable if at is None else at)


grad = diff


def hessian(body: Operand, variable: Operand, *, at: Operand = None) -> Expr:
    return diff(diff(body, variable), variable, at=at)


def _extremum(op: Op, body: Operand, variable: Operand, where: Operand = _ALWAYS) -> Expr:
    parts = _symbol(variable), expr(body), statement(where)
    return Expr.joining(partial(build.extremum, op), *parts)


minimum, maximum, argmin, argmax = (partial(_extremum, op) for op in EXTREMA)


def O(variable: Operand, degree: int, like: Operand = 1) -> Expr:  # noqa: E743
    """A remainder of order `variable ** degree` near 0, with the shape of `like`."""
    return Expr.of(lambda x, y: build.order(x, degree, y.shape), _symbol(variable), like)


def chain(*parts: Operand) -> Statement:
    """`chain(0, "<", p, "<=", 1)`. The signs "<<" and ">>=" and their like compare definiteness."""
    signs = parts[1::2]
    if len(parts) % 2 == 0 or not all(isinstance(s, str) and s in build.RELATIONS for s in signs):
        raise InputError(f"a chain has one of {' '.join(build.RELATIONS)} between expressions")

    def links(*sides: Term) -> Term:
        return build.all_of(*[build.relation(a, s, b) for (a, b), s in zip(pairwise(sides), signs)])

    return Statement.of(links, *parts[::2])


def equal(first: Operand, second: Operand, *more: Operand) -> Statement:
    """`first = second = ...`"""
    return chain(first, *[part for side in (second, *more) for part in ("=", side)])


def between(index: Operand, first: Operand, last: Operand = oo) -> Statement:
    """`index` is a whole number from `first` to `last`."""
    return Statement.of(build.in_range, index, first, last)


def for_all(variable: Operand, claim: Operand, where: Operand = _ALWAYS) -> Statement:
    return Statement.joining(build.for_all, _symbol(variable), statement(claim), statement(where))


def implies(premise: Operand, conclusion: Operand) -> Statement:
    return Statement.joining(build.implies, statement(premise), statement(conclusion))


def let(head: Operand, body: Operand) -> Statement:
    """A definition of a symbol, of `f(x)` or of `w[t]`."""
    if not is_head(expr(head).term):
        raise InputError(
            f"only a symbol, f(x) or w[t] can be defined, not {head}; "
            "for a recurrence write assume(for_all(t, w[t + 1] == ..., between(t, 0)))"
        )
    return Statement.of(build.define, head, body)


# These are independent; of one vector or family, its entries or members are.
independent = partial(Statement.of, build.independent)
iid = partial(Statement.of, partial(build.independent, identical=True))


def distributed(variable: Operand, law: str, *parameters: Operand) -> Statement:
    """`distributed(x, "normal", mean, variance)`"""
    refuse_unknown(law, build.LAWS, "distribution")
    return Statement.of(lambda x, *terms: build.distributed(x, law, *terms), variable, *parameters)

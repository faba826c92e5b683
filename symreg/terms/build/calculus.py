"""Sums, integrals, limits, derivatives, extrema and moments."""

from symreg.errors import InputError, ShapeError
from symreg.terms.build.values import TRUE, alike, number
from symreg.terms.sizes import describe, need_scalars
from symreg.terms.term import ONE, SCALAR, Op, Shape, Term


def total(index: Term, body: Term, first: Term, last: Term) -> Term:
    need_scalars("the index or a bound of a sum", index, first, last)
    return Term(Op.SUM, (index, body, first, last), shape=body.shape)


def product(index: Term, body: Term, first: Term, last: Term) -> Term:
    need_scalars("each part of an indexed product", index, body, first, last)
    return Term(Op.PRODUCT, (index, body, first, last))


def integral(variable: Term, body: Term, low: Term, high: Term) -> Term:
    need_scalars("the variable or a bound of an integral", variable, low, high)
    return Term(Op.INTEGRAL, (variable, body, low, high), shape=body.shape)


def limit(variable: Term, body: Term, point: Term, side: str = "") -> Term:
    need_scalars("the variable or the point of a limit", variable, point)
    return Term(Op.LIMIT, (variable, body, point), side, body.shape)


def derivative(variable: Term, body: Term, point: Term | None = None) -> Term:
    """A gradient has its variable's shape; a Jacobian has a row for each entry of the body."""
    _, point = alike("differentiate between", (variable, point or variable))
    if variable.is_scalar or body.is_scalar:
        shape = body.shape if variable.is_scalar else variable.shape
    elif variable.columns is ONE and body.columns is ONE:
        shape = body.rows, variable.rows
    else:
        what = f"{describe(body.shape)} by {describe(variable.shape)}"
        raise InputError(f"the derivative of {what} is not a matrix")
    return Term(Op.DERIVATIVE, (variable, body, point), shape=shape)


def extremum(op: Op, variable: Term, body: Term, domain: Term = TRUE) -> Term:
    """`op` is MINIMUM, MAXIMUM, ARGMIN or ARGMAX."""
    need_scalars("what is minimised or maximised", body)
    shape = variable.shape if op in (Op.ARGMIN, Op.ARGMAX) else SCALAR
    return Term(op, (variable, body, domain), shape=shape)


def order(variable: Term, degree: int, shape: Shape = SCALAR) -> Term:
    need_scalars("a small quantity", variable)
    return Term(Op.ORDER, (variable, number(degree)), shape=shape)


def expectation(term: Term) -> Term:
    return Term(Op.EXPECTATION, (term,), shape=term.shape)


def variance(term: Term) -> Term:
    return Term(Op.VARIANCE, (term,), shape=covariance(term, term).shape)


def covariance(left: Term, right: Term) -> Term:
    for term in (left, right):
        if term.columns is not ONE:
            raise ShapeError(f"a covariance needs scalars or columns, not {describe(term.shape)}")
    return Term(Op.COVARIANCE, (left, right), shape=(left.rows, right.rows))

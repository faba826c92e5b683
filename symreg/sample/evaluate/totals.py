"""Sums, products and integrals."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from math import comb, prod
from operator import add, mul

from gmpy2 import mpq

from symreg.sample.evaluate.convergence import (
    Vector,
    afar,
    bulk,
    change,
    sequence_limit,
    underflows,
)
from symreg.sample.evaluate.landmarks import landmarks
from symreg.sample.evaluate.quadrature import integrate
from symreg.sample.evaluate.scope import Scope, Truth, Value, rule
from symreg.sample.evaluate.statements import compare, with_indeterminates
from symreg.sample.numbers.ball import ONE, ZERO, Number
from symreg.sample.numbers.formal import Series, degree, monomials
from symreg.sample.numbers.functions import MAX_DEGREE, estimate, power, whole
from symreg.sample.trouble import NotPolynomial, Undefined, Unsure
from symreg.terms import Op, Term

LONG, MAX_TERMS = 200, 3000
FAR_TERMS = (1001, 4096, 100_003)

Summand = Callable[[Number], Vector]


@rule(Op.SUM, Op.PRODUCT)
def _total(scope: Scope, term: Term) -> Value:
    index, body = term.args[:2]
    start, stop = map(scope.extended, term.args[2:])
    combine, unit = (add, ZERO) if term.op is Op.SUM else (mul, ONE)

    def at(k: int) -> Vector:
        return scope.shared((index, k), lambda: scope.bind(index, mpq(k))).entries(body)

    if type(start) is float or type(stop) is float:
        return scope.shaped(term, _endless(scope, at, start, stop, combine))
    count = whole(stop) - whole(start) + 1
    if count > LONG and term.op is Op.SUM:
        with suppress(NotPolynomial):
            inner, level = with_indeterminates(scope, index, LONG)
            highest = max(degree(x, level) for x in inner.entries(body))
            first_terms = [at(start + k) for k in range(highest + 1)]
            sums = (newton(x, lambda j: comb(count, j + 1)) for x in zip(*first_terms))
            return scope.shaped(term, list(sums))
    if count > MAX_TERMS:
        raise Unsure("a sum has too many terms")
    total = [unit] * prod(scope.sizes(term))
    for k in range(int(start), int(stop) + 1):
        total = list(map(combine, total, at(k)))
        scope.point.budget.spend(1)
    return scope.shaped(term, total)


def newton(first: Sequence[Number], weight: Callable[[int], Number]) -> Number:
    """A sum or mean of the polynomial with these first values, given that of each C(x, j)."""
    total, steps = ZERO, list(first)
    for j in range(len(first)):
        total, steps = total + weight(j) * steps[0], change(steps, steps[1:])
    return total


def _endless(scope: Scope, at: Summand, start: Number, stop: Number, combine: Callable) -> Vector:
    if (type(start) is float and start > 0) or (type(stop) is float and stop < 0):
        raise Undefined("a sum runs backwards from infinity")
    if type(start) is not float:
        return infinite_total(scope, lambda k: at(whole(start) + k), combine)
    top = 0 if type(stop) is float else whole(stop)
    below = infinite_total(scope, lambda k: at(top - k), combine)
    if type(stop) is float:
        return list(map(combine, below, _endless(scope, at, ONE, stop, combine)))
    return below


def infinite_total(scope: Scope, term: Summand, combine: Callable = add) -> Vector:
    """The terms from 0 on."""
    term = term_by_term(term)
    partials = [term(0)]

    def partial(n: int) -> Vector:
        while len(partials) < n:
            partials.append(list(map(combine, partials[-1], term(len(partials)))))
        return partials[n - 1]

    total = sequence_limit(scope, partial)
    if underflows(partials):
        raise Unsure("all of a series may lie beyond its first terms")
    last = max(bulk(term(len(partials) - k)) for k in range(4))
    if combine is add and any(bulk(values) > last for values in afar(term, FAR_TERMS)):
        raise Unsure("the terms of a series grow again")
    marks = landmarks(scope, term, list(map(mpq, FAR_TERMS)) * scope.point.recipe.fine)
    if marks and estimate(marks[-1]) > len(partials):
        raise Unsure("the terms of a series change their course far out")
    return total


def term_by_term(function: Summand) -> Summand:
    """Refuses to move a derivative inside an endless total where the body vanishes."""

    def checked(x: Number) -> Vector:
        values = function(x)
        if any(type(value) is Series and value.terms and value.start > 0 for value in values):
            raise Unsure("a derivative may not be taken inside here")
        return values

    return checked


@rule(Op.INTEGRAL)
def _integral(scope: Scope, term: Term) -> Value:
    variable, body = term.args[:2]
    low, high = map(scope.extended, term.args[2:])
    if type(low) is not float and type(high) is not float:
        with suppress(NotPolynomial):
            return scope.shaped(term, _polynomial_area(scope, term, low, high))
    if compare(low, "=", high) is Truth.YES:
        return scope.shaped(term, [ZERO] * prod(scope.sizes(term)))
    forwards = compare(low, "<", high) is Truth.YES
    integrand = term_by_term(lambda x: scope.bind(variable, x).entries(body))
    total = integrate(scope, integrand, *((low, high) if forwards else (high, low)))
    return scope.shaped(term, [x if forwards else -x for x in total])


def _polynomial_area(scope: Scope, term: Term, low: Number, high: Number) -> Vector:
    variable, body = term.args[:2]
    inner, level = with_indeterminates(scope, variable, MAX_DEGREE)

    def area(exponent: Number) -> Number:
        return (power(high, exponent) - power(low, exponent)) / exponent

    return [
        sum([c * area(mpq(len(m) + 1)) for m, c in monomials(x, level).items()], ZERO)
        for x in inner.entries(body)
    ]

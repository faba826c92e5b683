"""Writing down a failing point for a reader."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from gmpy2 import mpfr, mpq

from symreg.sample.draw import functions
from symreg.sample.draw.point import Point
from symreg.sample.evaluate.calculus import leading_error, orders_in
from symreg.sample.evaluate.extrema import DIRECTION, rival
from symreg.sample.evaluate.scope import Scope, Truth, Value, as_value, folded
from symreg.sample.evaluate.statements import compare, parts
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import Ball, Number, precision
from symreg.sample.numbers.functions import estimate
from symreg.sample.numbers.matrices import Matrix
from symreg.sample.outcome import Counterexample, Distribution, Shown
from symreg.sample.trial import Trial
from symreg.terms import ONE, Op, Term, build

DIGITS = 6
MAX_DIGITS = 80
MAX_FRACTION = 14  # characters; a longer value of a side is shown as a decimal
MAX_MEMBERS = 8


def counterexample(trial: Trial, example: tuple[Term, ...]) -> Counterexample:
    point = trial.point
    with precision(trial.bits):
        scope, statement = (
            next(
                (scope, statement)
                for scope, statement in parts(point.root, point.problem.goal)
                if scope.value(statement) is Truth.NO
            )
            if point.problem.goal.op is not Op.FORALL
            else (point.root, point.problem.goal)
        )
        found = _failure(scope, statement)
        chosen = [(fact.args[0], fact.args[1]) for fact in example if fact.op is Op.DEFINE]
        small = orders_in(statement)[0].args[0] if orders_in(statement) else None
        values = [pair for pair in (*_values(point), *_bound(scope)) if pair[0] is not small]
        values += found.pop("values", [])
        laws = tuple(_distributions(point))
        return Counterexample(
            (*chosen, *values), distributions=laws, on_kink=point.on_kink, **found
        )


def _failure(scope: Scope, statement: Term) -> dict[str, Any]:
    if statement.op is Op.IS:
        subject = statement.args[0]
        return {"left": _shown(subject, scope.value(subject)), "remark": f"not {statement.data}"}
    if statement.op is not Op.RELATION:
        return {"remark": "the statement is false"}
    if orders_in(statement):
        with suppress(ArithmeticError):
            _, power, errors = leading_error(scope, statement)
            error = _numeral(max(errors, key=lambda x: abs(estimate(x))), DIGITS)
            return {"remark": f"the sides differ at order {power}, with coefficient {error}"}
        return {"remark": "the remainder is larger than the order allows"}
    try:
        left, right = map(scope.extended, statement.args)
    except ArithmeticError:
        term, place = rival(scope, statement) or (statement, None)
        variable = term.args[0]
        remark = "the claimed optimum is not the only one, or not one at all"
        if term.op in (Op.MINIMUM, Op.MAXIMUM):
            remark = f"the objective is {'lower' if DIRECTION[term.op] > 0 else 'higher'} there"
        return {
            "values": [(variable, _shown(variable, as_value(variable, place)))],
            "remark": remark,
        }
    digits, gap = _digits(left, right)
    shape = statement.args[0]
    remark = "" if gap is None else f"they differ by {_numeral(gap, 2, exact=False)}"
    if statement.data[:2] in ("<<", ">>"):
        remark = f"the difference is not {'semi' * statement.data.endswith('=')}definite"
    sides = (_shown(shape, side, digits, exact=False) for side in (left, right))
    return {**dict(zip(("left", "right"), sides)), "remark": remark}


def _digits(left: Value, right: Value) -> tuple[int, Number | None]:
    """How many digits tell the sides apart; and their gap, if that is too many to show."""
    flat = [matrices.entries(side) if type(side) is list else [side] for side in (left, right)]
    pairs = [(a, b) for a, b in zip(*flat) if compare(a, "=", b) is Truth.NO]
    for digits in range(DIGITS, MAX_DIGITS):
        if not pairs or any(_decimal(a, digits) != _decimal(b, digits) for a, b in pairs):
            return digits + (digits > DIGITS), None
    return DIGITS, pairs[0][0] - pairs[0][1]


def _decimal(x: Number, digits: int) -> str:
    if type(x) is float:
        return "∞" if x > 0 else "-∞"
    if type(x) is Ball and x.straddles_zero():
        return "0"
    text = format(mpfr(estimate(x), 4 * MAX_DIGITS + 16), f".{digits}g")
    mantissa, _, exponent = text.partition("e")
    mantissa = mantissa.removesuffix(".0")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def _numeral(x: Number, digits: int, exact: bool = True) -> str:
    """Values of unknowns stay exact however long they are, so that they can be checked."""
    if type(x) is not mpq:
        return _decimal(x, digits)
    if x.numerator.bit_length() + x.denominator.bit_length() < 40 * MAX_DIGITS:
        fraction = str(x)
        decimal = _decimal(x, len(fraction))
        terminates = x.denominator >= 100 and mpq(decimal) == x
        shortest = min(fraction, decimal, key=len) if terminates else fraction
        if len(fraction) > MAX_FRACTION and mpq(short := _decimal(x, DIGITS)) == x:
            return short
        if exact or len(shortest) <= max(MAX_FRACTION, digits + 2):
            return shortest
    return _decimal(x, digits)


def _shown(term: Term, value: Value, digits: int = DIGITS, exact: bool = True) -> Shown:
    if type(value) is not list:
        return _numeral(value, digits, exact)
    rows = tuple(tuple(_numeral(x, digits, exact) for x in row) for row in value)
    if term.is_scalar:
        return rows[0][0]
    return tuple(row[0] for row in rows) if term.columns is ONE else rows


def _values(point: Point) -> Iterator[tuple[Term, Shown]]:
    problem = point.problem
    place = {part: k for k, part in enumerate(problem.parts)}
    symbols = [key for key in point.values if isinstance(key, Term)]
    for x in sorted(symbols, key=lambda x: (x not in problem.sizes, place.get(x, -1))):
        yield x, _shown(x, point.values[x])
    members = defaultdict(list)
    for key, value in point.values.items():
        term = point.drawn[key][0]
        if term.op is Op.APPLY:
            yield _formula(point, term, value)
        elif isinstance(key, tuple):
            members[term.data].append((key[1], term, value))
    for found in members.values():
        for indices, term, value in sorted(found, key=lambda member: member[0])[:MAX_MEMBERS]:
            yield _member(term, indices), _shown(term, value)


def _bound(scope: Scope) -> Iterator[tuple[Term, Shown]]:
    if scope.parent:
        yield from _bound(scope.parent)
    for term, value in scope.known.items():
        is_random = (
            term.op in (Op.SYMBOL, Op.MEMBER) and term.data in scope.point.problem.laws.names
        )
        if term is scope.variable or (scope.outcome is scope and is_random):
            yield term, _shown(term, value)


def _member(term: Term, indices: tuple[Number, ...]) -> Term:
    if term.op is Op.SYMBOL:
        return term
    numbers = [_constant(mpq(k)) for k in indices]
    return Term(term.op, tuple(numbers), term.data, term.shape)


def _constant(x: Number) -> Term:
    return (
        build.number(Fraction(*map(int, x.as_integer_ratio()))) if type(x) is mpq else _rounded(x)
    )


def _rounded(x: Ball) -> Term:
    digits = build.decimal(_decimal(Ball(abs(x.middle)), DIGITS))
    return build.neg(digits) if x.middle < 0 else digits


def _formula(point: Point, call: Term, coefficients: Matrix) -> tuple[Term, Term]:
    """A drawn function as a call on its own variables, and the polynomial that it stands for."""
    names = ["t"] if len(call.args) == 1 else [f"t_{k + 1}" for k in range(len(call.args))]
    heads = [build.symbol(name, *x.shape) for name, x in zip(names, call.args)]
    cells = [cell for head in heads for cell in _cells(head, *point.root.sizes(head))]

    def polynomial(row: list[Number]) -> Term:
        summands = []
        for monomial, c in zip(functions.powers(len(cells)), row):
            counts = {k: monomial.count(k) for k in monomial}
            factors = [cells[k] if n == 1 else build.power(cells[k], n) for k, n in counts.items()]
            size = _constant(c if estimate(c) > 0 else -c)
            product = build.mul(*([] if size is ONE else [size]), *factors)
            summands += [product if estimate(c) > 0 else build.neg(product)] if estimate(c) else []
        return build.add(*summands)

    grid = folded(list(map(polynomial, coefficients)), point.root.sizes(call)[1])
    return build.apply(call.data, heads, call.shape), build.block(grid) if grid[1:] or grid[0][
        1:
    ] else grid[0][0]


def _cells(term: Term, rows: int, columns: int) -> list[Term]:
    return [_cell(term, i, j) for i in range(rows) for j in range(columns)]


def _cell(term: Term, i: int, j: int) -> Term:
    return term if term.is_scalar else build.entry(term, build.number(i + 1), build.number(j + 1))


def _distributions(point: Point) -> Iterator[Distribution]:
    sources: dict[Hashable, list[Any]] = defaultdict(list)
    for (name, indices, i, j), (source, table, row) in point.model.cells.items():
        if row in table.rows:
            variable = _cell(_member(point.problem.laws.names[name], indices), i, j)
            sources[source].append((variable, table.rows[row], table.chances))
    for found in sources.values():
        names, rows, chances = zip(*found)
        merged: dict[tuple[Shown, ...], Number] = defaultdict(mpq)
        for values, probability in zip(zip(*rows), chances[0]):
            merged[tuple(_numeral(x, DIGITS) for x in values)] += probability
        yield Distribution(names, tuple((v, _numeral(p, DIGITS)) for v, p in merged.items()))

"""Writing down a failing point for a reader."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf
from typing import Any

from gmpy2 import mpfr, mpq

from symreg.sample.draw import functions
from symreg.sample.draw.point import Point
from symreg.sample.evaluate.calculus import leading_error, orders_in
from symreg.sample.evaluate.domains import inside
from symreg.sample.evaluate.scope import Scope, Truth, Value
from symreg.sample.evaluate.statements import compare, parts
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import Ball, Number, precision
from symreg.sample.numbers.functions import FUNCTIONS, absolute, bits, estimate
from symreg.sample.numbers.matrices import Matrix
from symreg.sample.outcome import Counterexample, Distribution, Shown
from symreg.show import latex
from symreg.terms import ONE, Op, Term, build, unlisted
from symreg.terms.names import name_of
from symreg.terms.walk import with_args

DIGITS = 6
MAX_DIGITS = 80
MAX_FRACTION = 14  # characters; a longer value of a side is shown as a decimal
MAX_MEMBERS = 8


def counterexample(point: Point, example: tuple[Term, ...]) -> Counterexample:
    goal = point.problem.goal
    with precision(point.recipe.bits):
        # Members beyond those that the claim reads were only drawn to check the facts.
        last_index = point.last_read if point.last_read >= 0 else inf
        scope, statement = next(_failing(point), (point.root, goal))
        failure = _failure(scope, statement)
        chosen = [(fact.args[0], fact.args[1]) for fact in example if fact.op is Op.DEFINE]
        small = [order.args[0] for order in orders_in(statement)]
        families = _families(point, last_index)
        drawn = [pair for pair in _values(point, families) if pair[0] not in small]
        values = (*chosen, *drawn, *_bound(scope), *failure.values)
        laws = tuple(_distributions(point, last_index))
        if any(len(keys) > MAX_MEMBERS for keys in families.values()):
            remarks = filter(None, [failure.remark, "not all members are shown"])
            failure = replace(failure, remark=", ".join(remarks))
        return replace(failure, values=values, distributions=laws, on_kink=point.on_kink)


def _failing(point: Point) -> Iterator[tuple[Scope, Term]]:
    """The parts of the goal that fail, at plain outcomes of its random variables if there are."""
    for point.plain_outcomes in (True, False):
        with suppress(ArithmeticError):
            for scope, statement in parts(point.root, point.problem.goal):
                with suppress(ArithmeticError):
                    if scope.value(statement) is Truth.NO:
                        yield scope, statement


def _failure(scope: Scope, statement: Term) -> Counterexample:
    if statement.op is Op.IS:
        shown = _shown(statement.args[0], scope.value(statement.args[0]))
        return Counterexample(left=shown, remark=f"not {statement.data}")
    if statement.op is Op.DISTRIBUTED:
        return Counterexample(remark="the moments are not those of that distribution")
    if statement.op is not Op.RELATION:
        return Counterexample(remark="the statement is false")
    if orders_in(statement):
        return Counterexample(remark=_remainder(scope, statement))
    try:
        left, right = map(scope.extended, statement.args)
    except ArithmeticError:
        return _rival(scope, statement)
    digits, gap = _digits(left, right)
    remark = "" if gap is None else f"they differ by {_decimal(absolute(gap), 2)}"
    if statement.data[:2] in ("<<", ">>"):
        remark = f"the difference is not {'semi' * statement.data.endswith('=')}definite"
    sides = [_shown(statement.args[0], x, digits, exact=False) for x in (left, right)]
    # Two numbers are easier to compare in one notation.
    if statement.args[0].is_scalar and "." in f"{sides}" and "/" in f"{sides}":
        sides = [_decimal(x, digits) for x in (left, right)]
    return Counterexample((), sides[0], sides[1], remark=remark)


def _remainder(scope: Scope, relation: Term) -> str:
    with suppress(ArithmeticError, ValueError):
        _, power, errors = leading_error(scope, relation)
        error = _numeral(max(errors, key=lambda x: abs(estimate(x))), DIGITS, exact=False)
        return f"the sides differ at order {power}, with coefficient {error}"
    return "the remainder is larger than the order allows"


def _rival(scope: Scope, relation: Term) -> Counterexample:
    term, place = scope.point.rivals[relation]
    variable, body, domain = term.args
    claimed = scope.value(relation.args[relation.args[0] is term])
    there = scope.bind(variable, place)
    if inside(there, domain) is Truth.NO:
        return Counterexample(_bound_only(there), remark="the claimed point is outside the domain")
    if term.op in (Op.ARGMIN, Op.ARGMAX):
        claimed = scope.bind(variable, claimed).value(body)
    found = there.value(body)
    heights = (_numeral(x, _digits(found, claimed)[0], exact=False) for x in (found, claimed))
    remark = "the objective is {} there, against {} for the claim".format(*heights)
    return Counterexample(_bound_only(there), remark=remark)


def _bound_only(scope: Scope) -> tuple[tuple[Term, Shown], ...]:
    """The scope's own variable or, for an outcome, its random variables."""
    names = scope.point.problem.laws.names if scope.outcome is scope else ()
    return tuple(
        (term, _shown(term, value))
        for term, value in scope.known.items()
        if term is scope.variable or (term.op in (Op.SYMBOL, Op.MEMBER) and term.data in names)
    )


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
    if bits(x) < 40 * MAX_DIGITS:
        fraction = str(x)
        decimal = _decimal(x, len(fraction))
        terminates = x.denominator >= 100 and mpq(decimal) == x
        shortest = decimal if terminates and len(decimal) <= len(fraction) + 2 else fraction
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


def _values(point: Point, families: dict[str, list[Any]]) -> Iterator[tuple[Term, Shown]]:
    """Sizes, matrices, vectors and scalars; then functions, and members of families."""
    problem = point.problem
    place = {part: k for k, part in enumerate(problem.parts)}
    drawn = {key: point.drawn[key][0] for key in point.values}
    drawn = {key: term for key, term in drawn.items() if name_of(term) in problem.relevant}
    symbols = [x for x in drawn.values() if x.op is Op.SYMBOL]
    symbols.sort(key=lambda x: (x not in problem.sizes, x.is_scalar, x.is_vector, place.get(x, -1)))
    yield from ((x, _shown(x, point.values[x])) for x in symbols if not unlisted.role(x))
    yield from (_formula(point, x, point.values[k]) for k, x in drawn.items() if x.op is Op.APPLY)
    for family, keys in families.items():
        role, name = unlisted.role_of(family)
        found = {key: point.values[key] for key in (*keys[: MAX_MEMBERS - 1], keys[-1])}
        if role == unlisted.WEIGHT:
            found = {key: [[FUNCTIONS["exp"](value[0][0])]] for key, value in found.items()}
        shown = {_member(drawn[key], key[1]): _shown(drawn[key], x) for key, x in found.items()}
        listed = build.symbol(rf"\text{{{role}s of }} {name}"), tuple(shown.values())
        yield from [listed] if role else shown.items()


def _families(point: Point, last_index: float) -> dict[str, list[Any]]:
    """The keys of the members that matter, in order."""
    members = defaultdict(list)
    for key in point.values:
        term = point.drawn[key][0]
        matters = term.op is Op.MEMBER and name_of(term) in point.problem.relevant
        if matters and isinstance(key, tuple) and max(key[1], default=0) <= last_index:
            members[term.data].append(key)
    return {family: sorted(keys) for family, keys in members.items()}


def _bound(scope: Scope) -> tuple[tuple[Term, Shown], ...]:
    return (*_bound(scope.parent), *_bound_only(scope)) if scope.parent else ()


def _member(term: Term, indices: tuple[Number, ...]) -> Term:
    return with_args(term, [_constant(mpq(k)) for k in indices])


def _constant(x: Number) -> Term:
    if type(x) is mpq:
        return build.number(x)
    digits = build.decimal(_decimal(Ball(abs(x.middle)), DIGITS))
    return build.neg(digits) if x.middle < 0 else digits


def _formula(point: Point, call: Term, coefficients: Matrix) -> tuple[Term, Term]:
    """A drawn function as a call on its own variables, and the polynomial that it stands for."""
    names = ["t"] if len(call.args) == 1 else [f"t_{k + 1}" for k in range(len(call.args))]
    role, typed = unlisted.role_of(call.data)
    own = [latex(x) for x in call.args if x.op is Op.SYMBOL or unlisted.role(x)]
    names = own if role and len(set(own)) == len(names) else names
    heads = [build.symbol(name, *x.shape) for name, x in zip(names, call.args)]
    grids = (matrices.filled(*point.root.sizes(head), partial(_cell, head)) for head in heads)
    cells = [cell for grid in grids for cell in matrices.entries(grid)]

    def polynomial(row: list[Number]) -> Term:
        summands = []
        for monomial, c in zip(functions.powers(len(cells)), row):
            counts = {k: monomial.count(k) for k in monomial}
            factors = [cells[k] if n == 1 else build.power(cells[k], n) for k, n in counts.items()]
            size = _constant(c if estimate(c) > 0 else -c)
            product = build.mul(*([] if size is ONE else [size]), *factors)
            summands += [product if estimate(c) > 0 else build.neg(product)] if estimate(c) else []
        return build.add(*summands)

    grid = point.root.shaped(call, list(map(polynomial, coefficients)))
    formula = build.block(grid) if len(coefficients) > 1 else grid[0][0]
    head = build.apply(call.data, heads, call.shape)
    if role == unlisted.SET:
        condition = rf"\{{{names[0]} : {latex(formula)} > 0\}}"
        return build.symbol(typed.replace(r"\cdot", names[-1])), build.symbol(condition)
    if role == unlisted.DENSITY:
        usual = {build.ZERO: ONE, ONE: build.E}
        return build.function("exp", head), usual.get(formula, build.function("exp", formula))
    return head, formula


def _cell(term: Term, i: int, j: int) -> Term:
    return term if term.is_scalar else build.entry(term, build.number(i + 1), build.number(j + 1))


def _distributions(point: Point, last_index: float) -> Iterator[Distribution]:
    sources: dict[Hashable, list[Any]] = defaultdict(list)
    for (name, indices, i, j), (source, table, row) in point.model.cells.items():
        if row in table.rows and max(indices, default=0) <= last_index:
            variable = _cell(_member(point.problem.laws.names[name], indices), i, j)
            sources[source].append((variable, table.rows[row], table.chances))
    for found in sources.values():
        names, rows, chances = zip(*found)
        merged: dict[tuple[Shown, ...], Number] = defaultdict(mpq)
        for values, probability in zip(zip(*rows), chances[0]):
            merged[tuple(_numeral(x, DIGITS) for x in values)] += probability
        yield Distribution(names, tuple((v, _numeral(p, DIGITS)) for v, p in merged.items()))

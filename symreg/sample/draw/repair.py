"""Mending a value by moving it along lines, to where fewer statements fail."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from gmpy2 import mpq

from symreg.sample.draw.solve import Candidate, equation_gaps
from symreg.sample.evaluate.landmarks import between, landmarks
from symreg.sample.evaluate.scope import Truth
from symreg.sample.evaluate.statements import parts
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import Ball, Number
from symreg.sample.numbers.functions import sign
from symreg.sample.numbers.matrices import Matrix
from symreg.terms import Term

if TYPE_CHECKING:
    from symreg.sample.draw.unknown import Unknown

MAX_LINES, MAX_PLACES = 12, 24
LINE = [mpq(k) for k in (-64, -3, -1, "-1/4", 0, "1/16", "1/2", 1, 2, 7, 1000)]

Line = Callable[[Number], Matrix]


def repairs(unknown: Unknown, value: Matrix) -> Iterator[Candidate]:
    """Ever better values."""
    faults = _faults(unknown, value)
    for direction in islice(_directions(unknown), MAX_LINES):
        if not faults:
            return
        line = partial(direction, value)
        if best := _best_on(unknown, line, faults):
            faults, t = best
            value = line(t)
            yield Candidate(value, _crossed(unknown, line, t) if type(t) is Ball else frozenset())


def _directions(unknown: Unknown) -> Iterator[Callable[[Matrix, Number], Matrix]]:
    form = unknown.form
    if len(form.cells) > 1:
        yield lambda a, t: matrices.scaled(t, a)
        if form.rows == form.columns and form.mirror >= 0:
            yield lambda a, t: matrices.plus(a, matrices.diagonal_matrix([t] * form.rows))
    for k in unknown.point.dice.random.sample(range(len(form.cells)), len(form.cells)):
        yield partial(form.with_coordinate, k)


def _best_on(unknown: Unknown, line: Line, faults: int) -> tuple[int, Number] | None:
    marks = landmarks(unknown.point.root, lambda t: _faults(unknown, line(t)), LINE)
    places, best = [*marks, *between(marks)] or LINE, None
    for t in unknown.point.dice.random.sample(places, min(len(places), MAX_PLACES)):
        if faults and (fewer := _faults(unknown, line(t))) < faults:
            faults, best = fewer, (fewer, t)
    return best


def _faults(unknown: Unknown, value: Matrix) -> int:
    faults = 0
    for demand in unknown.place(value):
        for scope, statement in () if demand.hint else parts(demand.scope, demand.statement):
            try:
                faults += scope.value(statement) < Truth.LIKELY
            except ArithmeticError:
                faults += 1
    return faults


def _crossed(unknown: Unknown, line: Line, t: Ball) -> frozenset[Term]:
    """The one scalar equation, if its gap changes sign in the ball and so has a root there."""
    signs, statements = list[int](), set[Term]()
    with suppress(ArithmeticError):
        for end in (t.middle - t.radius, t.middle + t.radius):
            for scope, statement, _, hint in unknown.place(line(mpq(end))):
                if statement.data == "=" and not hint:
                    signs += map(sign, equation_gaps(scope, statement))
                    statements.add(statement)
        if sorted(signs) == [-1, 1]:
            return frozenset(statements)
    return frozenset()

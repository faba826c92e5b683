"""One unknown while it is being drawn, and what is asked of it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from symreg.sample.draw.forms import Form, Supply
from symreg.sample.evaluate.scope import Scope
from symreg.sample.evaluate.statements import parts
from symreg.sample.numbers.ball import Number
from symreg.sample.numbers.matrices import Matrix
from symreg.terms import Op, Term

if TYPE_CHECKING:
    from symreg.sample.draw.point import Point


class Demand(NamedTuple):
    scope: Scope
    statement: Term
    subject: Term  # how the unknown is written in the statement
    hint: bool = False

    @property
    def is_equation(self) -> bool:
        statement = self.statement
        while statement.op is Op.FORALL:
            statement = statement.args[1]
        return statement.op is Op.RELATION and statement.data == "="


class Candidate(NamedTuple):
    value: Matrix
    solved: frozenset[Term] = frozenset()  # equations that hold by construction, if inexactly


@dataclass
class Unknown:
    point: Point
    form: Form
    place: Callable[[Matrix], list[Demand]]  # gives the unknown a value
    counter: bool = False
    draw: Callable[[Supply], Matrix] | None = None  # in place of the form's own way


def equation_gaps(scope: Scope, statement: Term) -> Iterator[Number]:
    """Left minus right, for each entry of each instance of an equation."""
    for inner, equation in parts(scope, statement):
        yield from (a - b for a, b in zip(*map(inner.entries, equation.args)))

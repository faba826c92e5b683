"""Bound variables, remembered values, and the table of what each node means."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from enum import IntEnum
from math import inf
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from symreg.sample.numbers.ball import Number
from symreg.sample.numbers.formal import Series
from symreg.sample.numbers.functions import whole
from symreg.sample.numbers.matrices import Matrix, entries, folded
from symreg.sample.trouble import NotPolynomial, Undefined, Unsure
from symreg.terms import SCALAR, Op, Term
from symreg.terms.build import INFINITY

if TYPE_CHECKING:
    from symreg.sample.draw.point import Point
    from symreg.sample.evaluate.chance import Outcome

MAX_ENTRIES = 10_000
FORMAL_EFFORT = 3  # how much longer a node takes on series or polynomials

# A Number for a scalar term, a Matrix for any other (even at size 1), a Truth for a statement.
Value: TypeAlias = Any
Rule: TypeAlias = Callable[["Scope", Term], Value]
Inner = TypeVar("Inner")

RULES: dict[Op, Rule] = {}


class Truth(IntEnum):
    """`min` is "and" and `max` is "or". Only NO convicts, and only where every fact is YES."""

    NO = 0
    UNLIKELY = 1
    LIKELY = 2  # as far as the digits, or the instances that were tried, can tell
    YES = 3

    @property
    def opposite(self) -> Truth:
        return Truth(Truth.YES - self)

    @staticmethod
    def of(certain: bool) -> Truth:
        return Truth.YES if certain else Truth.NO


class Diverges(Undefined):
    """A limit or an extremum is infinite: it can be compared, but not computed with."""

    def __init__(self, term: Term, sign: int) -> None:
        super().__init__("a limit or an extremum is infinite")
        self.term, self.sign = term, sign


def rule(*ops: Op) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(ops, function))
        return function

    return register


class Scope:
    """One bound variable on top of another scope. A part without it is worked out further down."""

    def __init__(self, point: Point, parent: Scope | None = None, variable: Term | None = None):
        self.point, self.parent, self.variable = point, parent, variable
        self.known: dict[Term, Value] = {}
        self.effort: int = parent.effort if parent else 1  # steps for one node

    @property
    def outcome(self) -> Outcome | None:
        return self.parent.outcome if self.parent else None

    def bind(self, variable: Term, value: Value, effort: int = 1) -> Scope:
        kind = _ParameterScope if variable in self.point.problem.laws.parameters else Scope
        inner = kind(self.point, self, variable)
        inner.known[variable] = as_value(variable, value)
        inner.effort *= effort
        return inner

    def shared(self, key: Hashable, make: Callable[[], Inner]) -> Inner:
        """An inner scope. A screen keeps it, so that only the edited part of a goal costs work."""
        kept = self.point.kept_scopes
        if kept is None or self.point.is_busy:
            return make()
        if (self, key) not in kept:
            kept[self, key] = make()
        return kept[self, key]

    def ignores(self, term: Term) -> bool:
        return self.variable not in term.free

    def value(self, term: Term) -> Value:
        found = self.known.get(term)
        if found is not None:
            return found
        if self.parent and self.ignores(term):
            return self.parent.value(term)
        point = self.point
        point.budget.spend(self.effort)
        try:
            found = RULES[term.op](self, term)
        except NotPolynomial:
            if self.outcome is None or (found := self.outcome.stand_in(self, term)) is None:
                raise
        if type(found) is list and term.shape == SCALAR:
            found = found[0][0]
        self.known[term] = found
        if point.watcher:
            point.watcher(self, term)
        return found

    def matrix(self, term: Term) -> Matrix:
        value = self.value(term)
        return value if type(value) is list else [[value]]

    def entries(self, term: Term) -> list[Number]:
        value = self.value(term)
        return entries(value) if type(value) is list else [value]

    def whole(self, term: Term) -> int:
        return whole(self.value(term))

    def sizes(self, term: Term) -> tuple[int, int]:
        if term.shape == SCALAR:
            return 1, 1
        rows, columns = map(self.point.root.whole, term.shape)
        if min(rows, columns) < 1:
            raise Undefined("a size is below 1")
        if rows * columns > MAX_ENTRIES:
            raise Unsure("a matrix is too large")
        return rows, columns

    def shaped(self, term: Term, numbers: list[Number]) -> Matrix:
        """The numbers, row by row, as a matrix of the term's shape."""
        return folded(numbers, self.sizes(term)[1])

    def extended(self, term: Term) -> Value:
        """The value where it may be infinite, as a float then."""
        if term is INFINITY:
            return inf
        try:
            return self.value(term)
        except Diverges as divergence:
            if divergence.term is term:
                return divergence.sign * inf
            if term.op is Op.NEG:
                return -self.extended(term.args[0])
            if term.op is Op.CASES:
                return self.extended(self.branch(term))
            raise

    def resort_to_estimates(self) -> None:
        """A grid never reaches what moves off to infinity, so no limit is taken under one."""
        numbers = self.entries(self.variable) if self.variable else ()
        if any(type(x) is Series and not x.level.differentiates for x in numbers):
            raise Unsure("a limit may not be taken inside here")
        if self.parent:
            self.parent.resort_to_estimates()
        self.point.estimated = True

    def branch(self, cases: Term) -> Term:
        """The value of the first case that holds."""
        for value, condition in zip(cases.args[::2], cases.args[1::2]):
            truth = self.value(condition)
            if truth is Truth.YES:
                return value
            if truth is not Truth.NO:
                raise Unsure("a condition is too close to call")
        raise Undefined("no case applies")


class _ParameterScope(Scope):
    """Binds a parameter of a named law, so that E[X] follows μ in the derivative by μ."""

    def ignores(self, term: Term) -> bool:
        return super().ignores(term) and not self.point.problem.laws.mentioned_in(term)


def as_value(term: Term, value: Value) -> Value:
    """A 1 × 1 matrix or a number, in the form that the term's shape calls for."""
    if term.shape == SCALAR:
        return value[0][0] if type(value) is list else value
    return value if type(value) is list else [[value]]

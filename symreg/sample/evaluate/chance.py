"""Expectations. A random variable is a function of independent sources, which `draw` supplies."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations, islice
from math import prod
from typing import Protocol

from gmpy2 import mpq

from symreg.sample.evaluate.convergence import Vector
from symreg.sample.evaluate.laws import LAWS, MAX_OUTCOMES, check_parameters
from symreg.sample.evaluate.scope import FORMAL_EFFORT, Scope, Truth, Value, rule
from symreg.sample.evaluate.statements import related
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import ZERO, Number
from symreg.sample.numbers.formal import Level, monomials
from symreg.sample.numbers.functions import power
from symreg.sample.trouble import NotPolynomial, Undefined, Unsure
from symreg.terms import Op, Term, build
from symreg.terms.walk import carrier, contains, with_args

COMPARED = (1, 2, 3, 4)  # the moments by which two laws are told apart
NUDGE = 10**9 + 7
FUNCTIONS_OF_SOURCES = (Op.FUNCTION, Op.POW, Op.DIV, Op.CASES, Op.NORM)


class Source(Protocol):
    """A random quantity, independent of all others, with one or more named rows."""

    @property
    def discrete(self) -> bool: ...
    def moment(self, rows: list[Hashable]) -> Number: ...
    def value(self, result: Number, row: Hashable) -> Number: ...
    def average(self, scope: Scope, function: Callable[[Number], Vector]) -> Vector: ...
    def results(self, plain: bool = False) -> tuple[list[Number], bool]:
        """Some possible results, and whether they are all."""


class Unsettled(Exception):
    """A source was read whose result has not been chosen yet."""

    def __init__(self, key: Hashable, source: Source) -> None:
        self.key, self.source = key, source


@dataclass(frozen=True)
class _Function:
    """A random term, with the variables that were bound around it inside the expectation."""

    scope: Scope
    term: Term

    def value(self, results: dict[Hashable, Number]) -> Number:
        return _replayed(self.scope, results).value(self.term)


def _replayed(scope: Scope, results: dict[Hashable, Number]) -> Scope:
    assert scope.parent is not None
    if scope.variable is None:
        return Outcome(scope.parent, results)
    return _replayed(scope.parent, results).bind(scope.variable, scope.known[scope.variable])


class Outcome(Scope):
    """Inside an expectation. Sources have the given results, or else stay indeterminate."""

    def __init__(self, parent: Scope, results: dict[Hashable, Number] | None = None) -> None:
        super().__init__(parent.point, parent)
        self.results, self.level = results, Level()
        self.effort *= FORMAL_EFFORT if results is None else 1
        self.sources: dict[Hashable, Source] = {}
        self._moments: dict[tuple[Hashable, ...], Number] = {}

    @property
    def outcome(self) -> "Outcome":
        return self

    def ignores(self, term: Term) -> bool:
        return not self.point.problem.laws.varies(term)

    def read(self, key: Hashable, source: Source, row: Hashable = None) -> Number:
        if self.results is None:
            self.sources[key] = source
            return self.level.variable((key, row))
        if key not in self.results:
            raise Unsettled(key, source)
        return source.value(self.results[key], row)

    def stand_in(self, scope: Scope, term: Term) -> Number | None:
        """An indeterminate for a function of one source, which is then averaged on its own."""
        if self.results is not None or term.op not in FUNCTIONS_OF_SOURCES or not term.is_scalar:
            return None
        if self.point.model.fitting or not self.point.problem.laws.varies(term):
            return None
        function = _Function(scope, term)
        try:
            function.value({})
        except Unsettled as first:
            with suppress(Unsettled, Undefined):
                function.value({first.key: first.source.results()[0][0]})
                return self.read(first.key, first.source, function)
        return None

    def mean(self, x: Number) -> Number:
        total, names = ZERO, self.level.names
        for monomial, product in monomials(x, self.level).items():
            rows = defaultdict(list)
            for position in monomial:
                rows[names[position][0]].append(names[position][1])
            for key, factors in rows.items():
                product = product * self._moment(key, factors)
            total = total + product
            self.point.budget.spend(2)
        return total

    def _moment(self, key: Hashable, rows: list[Hashable]) -> Number:
        source, functions = self.sources[key], [x for x in rows if isinstance(x, _Function)]

        def product(result: Number) -> Vector:
            try:
                values = [x.value({key: result}) for x in functions]
            except Unsettled:
                raise NotPolynomial("a function of several sources") from None
            return [prod([*values, *(source.value(result, x) for x in rows if x not in functions)])]

        if (key, *rows) not in self._moments:
            found = source.average(self, product)[0] if functions else source.moment(rows)
            self._moments[key, *rows] = found
        return self._moments[key, *rows]

    def sources_of(self, numbers: Vector) -> set[Hashable]:
        used = {k for x in numbers for monomial in monomials(x, self.level) for k in monomial}
        return {self.level.names[k][0] for k in used}


def expected(scope: Scope, function: Callable[[Scope], Vector]) -> Vector:
    """From moments for a polynomial; otherwise by summing or integrating over each source."""
    with suppress(NotPolynomial):
        outcome = scope.shared(Outcome, lambda: Outcome(scope))
        outcome.level.products = 0  # the limit is for one mean
        return list(map(outcome.mean, function(outcome)))
    if scope.point.model.fitting:
        raise NotPolynomial("only first and second moments can be fitted")

    def average(results: dict[Hashable, Number]) -> Vector:
        try:
            return function(Outcome(scope, results))
        except Unsettled as unsettled:
            key, source = unsettled.key, unsettled.source
        return source.average(scope, lambda result: average({**results, key: result}))

    return average({})


def outcomes(scope: Scope, statement: Term) -> tuple[list[Scope], bool]:
    """Possible outcomes of all that the statement reads, and whether there are no others."""
    complete = True

    def explore(results: dict[Hashable, Number], continuous: list[Hashable]) -> Iterator[Scope]:
        nonlocal complete
        outcome: Scope = Outcome(scope, results)
        try:
            fails = outcome.value(statement) is Truth.NO
        except Unsettled as unsettled:
            key, source = unsettled.key, unsettled.source
            possible, all_of_them = source.results(scope.point.plain_outcomes)
            complete &= all_of_them
            for result in possible:
                yield from explore(
                    {**results, key: result}, continuous + [key] * (not source.discrete)
                )
            return
        if fails and continuous:
            # A coincidence such as X = Y has probability 0, and ends when each moves a little.
            moved = {key: results[key] + mpq(1, NUDGE + k**3) for k, key in enumerate(continuous)}
            beside = next(explore(results | moved, []))
            outcome = outcome if beside.value(statement) is Truth.NO else beside
        yield outcome

    found = list(islice(explore({}, []), MAX_OUTCOMES))
    return found, complete and len(found) < MAX_OUTCOMES


@rule(Op.EXPECTATION)
def _expectation(scope: Scope, term: Term) -> Value:
    return scope.shaped(term, expected(scope, lambda inner: inner.entries(term.args[0])))


@rule(Op.VARIANCE, Op.COVARIANCE)
def _covariance(scope: Scope, term: Term) -> Value:
    def with_products(inner: Scope) -> Vector:
        left, right = inner.entries(term.args[0]), inner.entries(term.args[-1])
        return [*left, *right, *(x * y for x in left for y in right)]

    (m, n), means = scope.sizes(term), expected(scope, with_products)
    return matrices.filled(m, n, lambda i, j: means[m + n + i * n + j] - means[i] * means[m + j])


def _powers(x: Number) -> Vector:
    return [power(x, mpq(k)) for k in COMPARED]


@rule(Op.INDEPENDENT)
def _independent(scope: Scope, term: Term) -> Truth:
    """Can only be confirmed, by the parts having no source in common."""
    outcome, first = Outcome(scope), term.args[0]
    if len(term.args) > 1:
        units = list(map(outcome.entries, term.args))
    elif first.op is Op.MEMBER:
        members = (with_args(first, [build.number(k)] * len(first.args)) for k in (1, 2))
        units = list(map(outcome.entries, members))
    else:
        units = [[x] for x in outcome.entries(carrier(first))]
    if any(a & b for a, b in combinations(map(outcome.sources_of, units), 2)):
        raise Unsure("independence could not be confirmed")
    if contains(term, Op.MEMBER) and scope.point.problem.laws.has_random_parameters(term):
        scope.point.doubt()  # members other than those tried may have a source in common
    if not term.data:
        return Truth.YES
    laws = [[list(map(outcome.mean, _powers(x))) for x in unit] for unit in units]
    return Truth.of(all(related(law, "=", laws[0]) >= Truth.LIKELY for law in laws))


@rule(Op.DISTRIBUTED)
def _distributed(scope: Scope, term: Term) -> Truth:
    """Holds by construction where the law defines the variable; otherwise moments are compared."""
    if term in scope.point.problem.laws.constructed:
        return Truth.YES
    subject, *parameters = term.args
    if not subject.is_scalar:
        claimed = zip((build.expectation(subject), build.variance(subject)), parameters)
        return min(Truth.LIKELY, *(scope.value(build.equal(*pair)) for pair in claimed))
    check_parameters(scope, term)
    shift, scale, standard = LAWS[term.data](*map(scope.value, parameters))
    found = expected(scope, lambda inner: _powers((inner.value(subject) - shift) / scale))
    return min(Truth.LIKELY, related([found], "=", [list(map(standard.mean_of_power, COMPARED))]))

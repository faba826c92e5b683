"""The truth of statements."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from gmpy2 import mpq

from symreg.sample.evaluate.domains import instances
from symreg.sample.evaluate.scope import FORMAL_EFFORT, RULES, Scope, Truth, Value, rule
from symreg.sample.numbers import matrices
from symreg.sample.numbers.ball import HALF, ONE, ZERO, Ball, Number
from symreg.sample.numbers.formal import Level, monomials
from symreg.sample.numbers.functions import MAX_DEGREE, estimate, rational_near, sign
from symreg.sample.numbers.matrices import Matrix, entries, transposed
from symreg.sample.trouble import Tie, Undefined, Unsure
from symreg.terms import Op, Term

TIE_WIDTH = 1e-4  # inexact values pass for equal only if they are known this well
# The signs of left − right that each relation allows.
SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}

# Relations that are more than a comparison of two values. Each gives None if it does not apply.
SPECIAL_RELATIONS: list[Callable[[Scope, Term], Truth | None]] = []


def truth(scope: Scope, statement: Term) -> Truth:
    """A statement about random variables has to hold at every outcome."""
    if statement.op in (Op.AND, Op.FORALL) or not _needs_outcomes(scope, statement):
        return scope.value(statement)
    cases, complete = scope.point.model.outcomes(scope, statement)
    return min([Truth.YES if complete else Truth.LIKELY, *(s.value(statement) for s in cases)])


def _needs_outcomes(scope: Scope, statement: Term) -> bool:
    return scope.point.problem.laws.varies(statement) and scope.outcome is None


def parts(scope: Scope, statement: Term) -> Iterator[tuple[Scope, Term]]:
    """The single statements that a conjunction over parts, instances and outcomes comes to."""
    if statement.op is Op.AND:
        for part in statement.args:
            yield from parts(scope, part)
    elif statement.op is Op.FORALL:
        variable, body, domain = statement.args
        for inner in instances(scope, variable, domain)[0]:
            yield from parts(inner, body)
    elif _needs_outcomes(scope, statement):
        yield from ((s, statement) for s in scope.point.model.outcomes(scope, statement)[0])
    else:
        yield scope, statement


RULES[Op.AND] = lambda scope, term: min([truth(scope, s) for s in term.args], default=Truth.YES)
RULES[Op.NOT] = lambda scope, term: scope.value(term.args[0]).opposite


@rule(Op.OR)
def _any(scope: Scope, term: Term) -> Truth:
    best, trouble = Truth.NO, None
    for part in term.args:
        try:
            best = max(best, scope.value(part))
        except ArithmeticError as error:
            trouble = error
        if best is Truth.YES:
            break
    if trouble and best < Truth.LIKELY:
        raise trouble
    return best


@rule(Op.FORALL)
def _for_all(scope: Scope, term: Term) -> Truth:
    variable, body, domain = term.args
    if not any(part.op is Op.IS for part in domain.args):
        with suppress(ArithmeticError):
            decided = _for_all_reals(scope, variable, body)
            if decided is Truth.YES or (decided is Truth.NO and domain is Term(Op.AND)):
                return decided
    cases, complete = instances(scope, variable, domain)
    found = []
    for inner in cases:
        try:
            found.append(truth(inner, body))
        except Undefined:
            complete = False
        if found and found[-1] is Truth.NO:
            break
    if not found and not complete:
        raise Undefined("no instance of a statement about all values could be tried")
    return min([Truth.YES if complete else Truth.LIKELY, *found])


def _for_all_reals(scope: Scope, variable: Term, body: Term) -> Truth | None:
    """Decides polynomial identities and quadratic inequalities exactly."""
    if body.op is not Op.RELATION or body.data not in ("=", "<=", ">="):
        return None
    inner, level = with_indeterminates(scope, variable, MAX_DEGREE if body.data == "=" else 2)
    gaps = [a - b for a, b in zip(*map(inner.entries, body.args))]
    if body.data == "=":
        return min(compare(c, "=", ZERO) for gap in gaps for c in monomials(gap, level).values())
    signed = [gap if body.data == ">=" else -gap for gap in gaps]
    return min(semidefinite(quadratic_form(gap, level)) for gap in signed)


def with_indeterminates(scope: Scope, variable: Term, max_degree: int = 2) -> tuple[Scope, Level]:
    level = Level(max_degree=max_degree)
    unknowns = matrices.filled(*scope.sizes(variable), lambda i, j: level.variable((i, j)))
    return scope.bind(variable, unknowns, FORMAL_EFFORT * 2), level


def quadratic_form(quadratic: Number, level: Level) -> Matrix:
    """The symmetric M for which the quadratic is (x, 1)ᵀ M (x, 1)."""
    n = len(level.names)
    form = matrices.filled(n + 1, n + 1, lambda i, j: ZERO)
    for monomial, c in monomials(quadratic, level).items():
        i, j = (*monomial, n, n)[:2]
        form[i][j] = form[j][i] = c if i == j else c * HALF
    return form


@rule(Op.RELATION)
def _relation(scope: Scope, term: Term) -> Truth:
    for special in SPECIAL_RELATIONS:
        if (found := special(scope, term)) is not None:
            return found
    return related(scope.extended(term.args[0]), term.data, scope.extended(term.args[1]))


def related(left: Value, relation: str, right: Value) -> Truth:
    if relation not in SIGNS:
        left, right = (side if type(side) is list else [[side]] for side in (left, right))
        gap = matrices.minus(left, right) if relation[0] == ">" else matrices.minus(right, left)
        return semidefinite(gap, strictly=relation[-1] != "=")
    if type(left) is not list:
        return compare(left, relation, right)
    if relation == "!=":
        return related(left, "=", right).opposite
    if left == right and matrices.is_exact(left):
        return Truth.of(0 in SIGNS[relation])
    return min([compare(a, relation, b) for a, b in zip(entries(left), entries(right))])


def compare(left: Number, relation: str, right: Number) -> Truth:
    if type(left) is float or type(right) is float:
        left, right = (x if type(x) is float else 0.0 for x in (left, right))
        return Truth.of((left > right) - (left < right) in SIGNS[relation])
    gap = left - right
    try:
        return Truth.of(sign(gap) in SIGNS[relation])
    except Tie:
        if type(gap) is Ball and gap.radius > TIE_WIDTH * (1 + abs(estimate(left))):
            raise
        return Truth.LIKELY if 0 in SIGNS[relation] else Truth.UNLIKELY


def semidefinite(a: Matrix, strictly: bool = False) -> Truth:
    symmetric = related(a, "=", transposed(a))
    if symmetric < Truth.LIKELY:
        return symmetric
    try:
        factors = matrices.factor_semidefinite(a)
    except Tie:
        blur = max((x.radius for x in entries(a) if type(x) is Ball), default=0)
        nudge = matrices.diagonal_matrix([mpq(blur) * 2**40] * len(a))
        if matrices.factor_semidefinite(matrices.plus(a, nudge)) is None:
            return Truth.NO
        return Truth.UNLIKELY if strictly else Truth.LIKELY
    holds = factors is not None and not (strictly and 0 in map(sign, factors[1]))
    return min(symmetric, Truth.of(holds))


def _full_column_rank(a: Matrix) -> Truth:
    try:
        return Truth.of(len(matrices.reduce_rows(a, len(a[0]))[1]) == len(a[0]))
    except Tie:
        return Truth.UNLIKELY


def _integers(a: Matrix) -> Truth:
    return related(a, "=", matrices.each(lambda x: mpq(round(rational_near(x))), a))


def _orthogonal(a: Matrix) -> Truth:
    return related(matrices.times(transposed(a), a), "=", matrices.identity(len(a)))


PROPERTIES: dict[str, Callable[[Matrix], Truth]] = {
    "symmetric": lambda a: related(a, "=", transposed(a)),
    "skew-symmetric": lambda a: related(a, "=", matrices.scaled(-ONE, transposed(a))),
    "diagonal": lambda a: related(a, "=", matrices.diagonal_matrix(matrices.diagonal(a))),
    "orthogonal": _orthogonal,
    "invertible": _full_column_rank,
    "positive definite": lambda a: semidefinite(a, strictly=True),
    "positive semidefinite": semidefinite,
    "full column rank": _full_column_rank,
    "full row rank": lambda a: _full_column_rank(transposed(a)),
    "integer": _integers,
    "natural": lambda a: min(_integers(a), *(compare(x, ">", ZERO) for x in entries(a))),
}


@rule(Op.IS)
def _has_property(scope: Scope, term: Term) -> Truth:
    if term.data == "random":
        return Truth.YES
    return PROPERTIES[term.data](scope.matrix(term.args[0]))


@rule(Op.DEFINE)
def _definition(scope: Scope, term: Term) -> Truth:
    raise Unsure("a definition is not something to test")

"""Relations, properties, logic, definitions and laws."""

from symreg.errors import InputError
from symreg.terms.build.arrays import diag, diagonal, transpose
from symreg.terms.build.calculus import variance
from symreg.terms.build.values import INFINITY, TRUE, alike, neg
from symreg.terms.sizes import need_scalars, need_square
from symreg.terms.term import Op, Term

# The last four compare matrices by definiteness: A >>= B says that A - B is semidefinite.
RELATIONS = ("=", "!=", "<", "<=", ">", ">=", "<<", "<<=", ">>", ">>=")
SQUARE_PROPERTIES = (
    *("symmetric", "skew-symmetric", "diagonal", "orthogonal", "invertible"),
    *("positive definite", "positive semidefinite"),
)
# "natural" counts from 1. "random" on a MEMBER is said of its whole family.
PROPERTIES = (
    *SQUARE_PROPERTIES,
    *("full column rank", "full row rank", "integer", "natural", "random"),
)
# Name and parameters. A normal column takes a mean vector and a covariance matrix.
LAWS = {
    "normal": ("mean", "variance"),
    "uniform": ("low", "high"),
    "bernoulli": ("p",),
    "binomial": ("n", "p"),
    "poisson": ("rate",),
    "exponential": ("rate",),
    "gamma": ("shape", "rate"),
    "beta": ("a", "b"),
    "laplace": ("mean", "scale"),
}


def relation(left: Term, sign: str, right: Term) -> Term:
    left, right = alike("compare", (left, right))
    if sign.startswith(("<<", ">>")):
        need_square("a comparison by definiteness", left)
    return Term(Op.RELATION, (left, right), sign)


def equal(left: Term, right: Term) -> Term:
    return relation(left, "=", right)


def says_nothing(statement: Term) -> bool:
    """Nobody means a = a."""
    return statement.op is Op.RELATION and statement.args[0] is statement.args[1]


def has(term: Term, quality: str) -> Term:
    if quality not in PROPERTIES:
        raise InputError(f"unknown property {quality!r}; the known ones: {', '.join(PROPERTIES)}")
    if quality in SQUARE_PROPERTIES:
        need_square(f"being {quality}", term)
    return Term(Op.IS, (term,), quality)


def as_equation(x: Term, quality: str) -> Term | None:
    """What a linear property says of a square matrix."""
    if quality == "diagonal":
        return equal(x, diag(diagonal(x)))
    signed = {"symmetric": x, "skew-symmetric": neg(x)}.get(quality)
    return signed and equal(signed, transpose(x))


def all_of(*statements: Term) -> Term:
    return statements[0] if len(statements) == 1 else Term(Op.AND, statements)


def any_of(*statements: Term) -> Term:
    return statements[0] if len(statements) == 1 else Term(Op.OR, statements)


def negation(statement: Term) -> Term:
    return Term(Op.NOT, (statement,))


def implies(premise: Term, conclusion: Term) -> Term:
    return any_of(negation(premise), conclusion)


def for_all(variable: Term, statement: Term, domain: Term = TRUE) -> Term:
    return Term(Op.FORALL, (variable, statement, domain))


def in_range(index: Term, first: Term, last: Term) -> Term:
    """The domain of an index: a whole number from `first` to `last`, which may be INFINITY."""
    upper = [] if last is INFINITY else [relation(index, "<=", last)]
    return all_of(has(index, "integer"), relation(first, "<=", index), *upper)


def define(head: Term, body: Term) -> Term:
    return Term(Op.DEFINE, alike("equate", (head, body)))


def independent(*terms: Term, identical: bool = False) -> Term:
    return Term(Op.INDEPENDENT, terms, "iid" if identical else "")


def distributed(term: Term, law: str, *parameters: Term) -> Term:
    if len(parameters) != len(LAWS[law]):
        raise InputError(f"the {law} distribution takes: {', '.join(LAWS[law])}")
    if law == "normal":
        term, mean = alike("centre", (term, parameters[0]))
        parameters = mean, alike("spread", (variance(term), parameters[1]))[1]
    else:
        need_scalars(f"each part of a {law} distribution", term, *parameters)
    return Term(Op.DISTRIBUTED, (term, *parameters), law)

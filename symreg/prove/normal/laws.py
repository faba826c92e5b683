"""The named distributions: what their parameters satisfy, and means under them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from symreg.prove.normal import matrices, scalars, standard_integrals
from symreg.prove.poly import Monomial, Poly, factors
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import INFINITY, PI, ZERO, add, div, function, mul, neg, number, power, sub
from symreg.terms.chance import MOMENTS
from symreg.terms.walk import contains, replace

if TYPE_CHECKING:
    from symreg.prove.normal.world import World

TWO = number(2)


@dataclass(frozen=True)
class Law:
    density: Term
    low: Term
    high: Term
    positive: tuple[Term, ...] = ()
    nonnegative: tuple[Term, ...] = ()
    discrete: bool = False


def _exp(x: Term) -> Term:
    return function("exp", x)


def _gamma(x: Term, a: Term, rate: Term) -> Law:
    density = mul(power(rate, a), power(x, sub(a, ONE)), _exp(neg(mul(rate, x))))
    return Law(div(density, function("gamma", a)), ZERO, INFINITY, (a, rate))


def _beta(x: Term, a: Term, b: Term) -> Law:
    shape = mul(
        power(x, sub(a, ONE)), power(sub(ONE, x), sub(b, ONE)), function("gamma", add(a, b))
    )
    return Law(div(shape, mul(function("gamma", a), function("gamma", b))), ZERO, ONE, (a, b))


def _binomial(x: Term, n: Term, p: Term) -> Law:
    chance = mul(function("binomial", n, x), power(p, x), power(sub(ONE, p), sub(n, x)))
    return Law(chance, ZERO, n, (), (n, p, sub(ONE, p)), discrete=True)


def _poisson(x: Term, rate: Term) -> Law:
    chance = div(mul(power(rate, x), _exp(neg(rate))), function("factorial", x))
    return Law(chance, ZERO, INFINITY, (rate,), discrete=True)


def _normal(x: Term, mean: Term, variance: Term) -> Law:
    bell = _exp(neg(div(power(sub(x, mean), 2), mul(TWO, variance))))
    density = div(bell, function("sqrt", mul(TWO, PI, variance)))
    return Law(density, build.MINUS_INFINITY, INFINITY, (), (variance,))


def _laplace(x: Term, mean: Term, scale: Term) -> Law:
    density = div(_exp(neg(div(function("abs", sub(x, mean)), scale))), mul(TWO, scale))
    return Law(density, build.MINUS_INFINITY, INFINITY, (scale,))


LAWS: dict[str, Callable[..., Law]] = {
    "normal": _normal,
    "uniform": lambda x, a, b: Law(div(ONE, sub(b, a)), a, b, (sub(b, a),)),
    "bernoulli": lambda x, p: _binomial(x, ONE, p),
    "binomial": _binomial,
    "poisson": _poisson,
    "exponential": lambda x, rate: _gamma(x, ONE, rate),
    "gamma": _gamma,
    "beta": _beta,
    "laplace": _laplace,
}


def implied_by(fact: Term) -> list[Term]:
    """What having a law says of its parameters and of the variable."""
    x = fact.args[0]
    if not x.is_scalar:
        return [build.has(fact.args[2], "positive semidefinite")]
    law = LAWS[fact.data](*fact.args)
    found = [build.relation(p, ">", ZERO) for p in law.positive]
    found += [build.relation(p, ">=", ZERO) for p in law.nonnegative]
    if law.low is not build.MINUS_INFINITY:
        found.append(build.relation(law.low, "<=", x))
    if law.high is not INFINITY:
        found.append(build.relation(x, "<=", law.high))
    whole = [term for term in (x, law.high) if law.discrete and term is not INFINITY]
    return found + [build.has(term, "integer") for term in whole]


def mean(world: World, fact: Term, powers: Monomial) -> Term | None:
    """The mean of a monomial in one variable, or in the entries of one normal vector."""
    world.uses(f"the {fact.data} distribution")
    subject, *parameters = fact.args
    if not subject.is_scalar:
        return _of_normal_entries(powers, *parameters)
    if any(contains(atom, *MOMENTS) for atom, _ in powers):
        return None  # the variable inside an inner mean is not the one to sum over
    atom, x = world.scalar(subject).term, world.attempt.fresh()
    body = replace(mul(*factors(powers)), atom, x)
    if fact.data == "normal" and (tilted := _of_normal(world, x, body, *parameters)) is not None:
        return tilted
    law = LAWS[fact.data](x, *parameters)
    if fact.data == "normal" and not world.holds(build.relation(parameters[1], ">", ZERO)):
        world.ask(world.scalar(parameters[1]), "=", "!=")
        return None
    total = build.total if law.discrete else build.integral
    return total(x, mul(body, law.density), law.low, law.high)


def _of_normal(world: World, x: Term, body: Term, mean: Term, variance: Term) -> Term | None:
    """E[xᵏ exp(tx)], which also holds for variance 0."""
    parts = []
    for powers, c in world.scalar(body).split(x).items():
        k = dict(powers).get(x, 0)
        others = [(atom, j) for atom, j in powers if atom is not x]
        if k not in range(standard_integrals.MAX_MOMENT) or not all(
            scalars.is_call(atom, "exp") for atom, _ in others
        ):
            return None
        exponent = Poly.sum(world.scalar(atom.args[0]) * j for atom, j in others)
        line = exponent.linear_in(x) if exponent else (Poly(), Poly())
        if line is None:
            return None
        t = line[0].term
        tilt = _exp(add(line[1].term, mul(t, mean), div(mul(t, t, variance), TWO)))
        moment = standard_integrals.normal_moment(int(k), add(mean, mul(t, variance)), variance)
        parts.append(mul(c.term, tilt, moment))
    return add(*parts)


def _of_normal_entries(powers: Monomial, mean: Term, covariance: Term) -> Term | None:
    """Isserlis' theorem: each entry gives its mean or pairs off with another."""
    indices = []
    for atom, k in powers:
        if atom.op is not Op.MUL or k not in range(9):
            return None
        indices += [i for letter in atom.args if (i := matrices.unit_index(letter))] * int(k)

    def moment(rest: list[Term]) -> Term:
        if not rest:
            return ONE
        i, *others = rest
        pairs = [
            mul(build.entry(covariance, i, j), moment(others[:k] + others[k + 1 :]))
            for k, j in enumerate(others)
        ]
        return add(mul(build.entry(mean, i), moment(others)), *pairs)

    return moment(indices) if len(indices) <= 8 else None

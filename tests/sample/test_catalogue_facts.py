"""Facts of the kinds that derivations use: each has a true goal that holds and a false twin."""

import pytest

from symreg.sample import sample
from symreg.terms import ONE, Claim, Op
from symreg.terms import build as b
from symreg.terms.build import INFINITY, ZERO, add, div, equal, has, mul, number, power, sub
from symreg.terms.build import expectation as E
from symreg.terms.build import transpose as T

n, m, k, t, s, i, j, alpha, eps, lam, v, c, sigma = map(
    b.symbol, ["n", "m", "k", "t", "s", "i", "j", "alpha", "epsilon", "lambda", "v", "c", "sigma"]
)
H, Q, L = (b.symbol(name, n, n) for name in "HQL")
w, best, u, g, noise = (b.symbol(name, n) for name in ("w", "w^*", "u", "g", "z"))
X, Noise, y = b.symbol("X", m, n), b.symbol("E", m, n), b.symbol("y", m)
I, TWO, HALF = b.identity(n), number(2), div(ONE, number(2))


def positive(*terms):
    return [b.relation(x, ">", ZERO) for x in terms]


def each(index, statement, first=ONE, last=INFINITY):
    return b.for_all(index, statement, b.in_range(index, first, last))


def step(index):
    return b.member("w^{(#)}", [index], w.shape)


def error(index):
    return b.member(r"\epsilon_{#}", [index])


def speed(index):
    return b.member("v_{#}", [index])


def J(x):
    return b.apply("J", [x])


def gradient(at):
    return b.derivative(u, J(u), at)


def hessian(at):
    return b.derivative(g, gradient(g), at)


def square(x):
    return power(b.norm(x), 2)


def minimises(point, objective):
    return b.for_all(u, b.relation(objective(point), "<=", objective(u)))


def ridge(x):
    return add(square(sub(mul(X, x), y)), mul(alpha, square(x)))


def taylor(half, order):
    terms = J(w), b.neg(mul(eps, T(g), gradient(w))), mul(half, eps, eps, T(g), hessian(w), g)
    return equal(J(sub(w, mul(eps, g))), add(*terms, b.order(eps, order)))


def stopping_time(order):
    log = lambda x: b.function("log", x)  # noqa: E731
    exact = b.neg(div(log(add(ONE, div(lam, alpha))), log(sub(ONE, mul(eps, lam)))))
    top = sub(ONE, mul(HALF, lam, add(eps, div(ONE, alpha))))
    return equal(exact, div(add(top, b.order(lam, order)), mul(eps, alpha)))


def gram_integral(p, q):
    legendre = (b.function("legendre", degree, t) for degree in (p, q))
    return b.integral(t, mul(*legendre), number(-1), ONE)


DESCENT = [
    equal(step(ZERO), ZERO),
    each(s, equal(step(add(s, ONE)), sub(step(s), mul(eps, H, sub(step(s), best)))), ZERO),
]
ROTATED = [
    has(Q, "orthogonal"),
    equal(step(ZERO), ZERO),
    each(
        s,
        equal(
            mul(T(Q), sub(step(s), best)),
            mul(sub(I, mul(eps, L)), T(Q), sub(step(sub(s, ONE)), best)),
        ),
    ),
]
BAGGING = [
    *(has(k, "natural"), has(error(i), "random")),
    each(i, equal(E(error(i)), ZERO), last=k),
    each(i, equal(E(power(error(i), 2)), v), last=k),
    each(
        i,
        b.for_all(
            j,
            equal(E(mul(error(i), error(j))), c),
            b.all_of(b.in_range(j, ONE, k), b.relation(i, "!=", j)),
        ),
        last=k,
    ),
]
MEAN_ERROR = E(power(div(b.total(i, error(i), ONE, k), k), 2))
CELL = b.entry(Noise, i, j)
NOISE = [
    *(has(Noise, "random"), b.independent(Noise), *positive(sigma)),
    each(i, each(j, equal(E(CELL), ZERO), last=n), last=m),
    each(i, each(j, equal(E(power(CELL, 2)), power(sigma, 2)), last=n), last=m),
]
NOISY_LOSS = E(square(sub(mul(add(X, Noise), w), y)))
LOSS = square(sub(mul(X, w), y))
KEPT = [
    b.independent(noise),
    each(i, b.distributed(b.entry(noise, i), "bernoulli", v), last=n),
]
RIDGE_POINT = mul(b.inverse(add(mul(T(X), X), mul(alpha, I))), T(X), y)
DESCENDED = [sub(I, power(sub(I, mul(eps, H)), steps)) for steps in (t, add(t, ONE))]

CASES = {
    "recurrence": (
        [*DESCENT, has(t, "natural")],
        *(equal(step(t), mul(factor, best)) for factor in DESCENDED),
    ),
    "implicit recurrence": (
        [*ROTATED, has(t, "natural")],
        *(
            equal(mul(T(Q), step(t)), mul(sub(I, power(sub(I, mul(eps, L)), t)), turn, best))
            for turn in (T(Q), Q)
        ),
    ),
    "coupled recurrences without a range": (
        [
            *(has(t, "natural"), equal(speed(ZERO), ZERO)),
            b.for_all(s, equal(speed(add(s, ONE)), sub(mul(c, speed(s)), error(s)))),
            b.for_all(s, equal(error(add(s, ONE)), add(error(s), speed(add(s, ONE))))),
        ],
        *(
            equal(error(add(t, TWO)), mul(c, combine(error(add(t, ONE)), error(t))))
            for combine in (sub, add)
        ),
    ),
    "limit of a recurrence": (
        [*DESCENT, equal(H, I), equal(eps, HALF)],
        *(equal(b.limit(t, step(t), INFINITY), end) for end in (best, ZERO)),
    ),
    "exchangeable errors": (
        BAGGING,
        equal(MEAN_ERROR, add(div(v, k), div(mul(sub(k, ONE), c), k))),
        equal(MEAN_ERROR, div(v, k)),
    ),
    "noise matrix": (
        NOISE,
        *(equal(NOISY_LOSS, add(LOSS, mul(rows, sigma, sigma, square(w)))) for rows in (m, n)),
    ),
    "dropout mask": (
        KEPT,
        equal(b.variance(mul(T(noise), w)), mul(v, sub(ONE, v), square(w))),
        equal(b.variance(mul(T(noise), w)), mul(v, square(w))),
    ),
    "stationary point": (
        [equal(gradient(best), ZERO)],
        *(equal(mul(T(w), gradient(at)), ZERO) for at in (best, w)),
    ),
    "minimum of an unspecified function": (
        [minimises(best, J)],
        has(hessian(best), "positive semidefinite"),
        equal(J(best), ZERO),
    ),
    "minimum of a given function": (
        [minimises(w, ridge), *positive(alpha)],
        equal(w, RIDGE_POINT),
        equal(w, mul(TWO, RIDGE_POINT)),
    ),
    "remainder": (positive(eps), taylor(HALF, 3), taylor(ONE, 3)),
    "order of a remainder": (positive(eps), taylor(HALF, 2), taylor(HALF, 4)),
    "order inside a fraction": (
        [*positive(eps, alpha, lam), b.relation(mul(eps, lam), "<", ONE)],
        stopping_time(2),
        stopping_time(3),
    ),
    "eigendecomposition of a Gram matrix": (
        [has(Q, "orthogonal"), has(L, "diagonal"), equal(mul(T(X), X), mul(Q, L, T(Q)))],
        *(equal(mul(T(turned), turned), L) for turned in (mul(X, Q), mul(X, T(Q)))),
    ),
    "Legendre polynomials": (
        [has(i, "natural"), has(j, "natural"), b.relation(i, "!=", j)],
        equal(gram_integral(i, j), ZERO),
        equal(gram_integral(i, i), div(ONE, add(i, ONE))),
    ),
    "weights on the simplex": (
        [
            has(k, "natural"),
            each(i, b.relation(error(i), ">=", ZERO), last=k),
            equal(b.total(i, error(i), ONE, k), ONE),
        ],
        *(b.relation(b.total(i, power(error(i), 2), ONE, k), sign, ONE) for sign in ("<=", ">=")),
    ),
    "maximum over a cube": (
        positive(eps),
        *(
            equal(
                b.extremum(Op.MAXIMUM, u, mul(T(w), u), b.relation(b.norm(u, "inf"), "<=", eps)),
                mul(eps, b.norm(w, kind)),
            )
            for kind in ("1", "inf")
        ),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_true_goal_holds_in_the_quick_pass(name):
    facts, true, _ = CASES[name]
    for seed in range(3):
        found = sample(Claim(true, tuple(facts)), thorough=False, seed=seed)
        assert found.counterexample is None
        assert found.held


@pytest.mark.parametrize("name", CASES)
def test_the_false_goal_is_refuted(name):
    facts, _, false = CASES[name]
    assert sample(Claim(false, tuple(facts))).counterexample


def test_a_fact_that_can_only_be_sampled_never_convicts():
    bounded = b.for_all(t, b.relation(b.function("sin", t), "<=", c))
    found = sample(Claim(b.relation(c, ">=", TWO), (bounded,)))
    assert found.held
    assert found.counterexample is None
    assert "could not be confirmed" in found.reason


def test_an_example_is_added_to_the_facts_and_shown():
    claim = Claim(equal(J(c), ZERO), example=(b.define(J(t), b.function("exp", t)),))
    assert str(sample(claim).counterexample) == "J(t) = eᵗ, c = 0: left 1, right 0"

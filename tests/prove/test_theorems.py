"""Every citable theorem holds on the sampler's values, and a spoilt copy does not."""

import pytest

from symreg.prove.theorems import THEOREMS
from symreg.sample import sample
from symreg.terms import Claim, Op
from symreg.terms.build import (
    ONE,
    add,
    apply,
    block,
    decimal,
    function,
    has,
    mul,
    neg,
    number,
    power,
    sub,
    symbol,
    transpose,
)
from symreg.terms.claim import instance
from symreg.terms.walk import conjuncts, with_args

n, t, x, q = map(symbol, "ntxq")
w, c = symbol("w", n), symbol("c", n)
A = symbol("A", n, n)
p = symbol("p", 2)


def column(*values):
    return block([[number(value)] for value in values])


bowl = add(
    mul(transpose(sub(w, c)), transpose(A), A, sub(w, c)),
    power(mul(transpose(sub(w, c)), sub(w, c)), 2),
)
turn = block([[decimal("0.6"), neg(decimal("0.8"))], [decimal("0.8"), decimal("0.6")]])
spectrum = block([[number(25), number(0)], [number(0), number(50)]])
symmetric = block([[number(41), number(-12)], [number(-12), number(34)]])
# Minimise pᵀp with p₁ = p₂ and p₁ ≥ 1: the point is (1, 1), with multipliers 2 and 4.
square = mul(transpose(p), p)
level, floor = mul(transpose(column(1, -1)), p), sub(ONE, mul(transpose(column(1, 0)), p))

ARGUMENTS = {
    "spectral theorem": (symmetric, turn, spectrum),
    "Taylor's theorem": (mul(function("exp", t), apply("f", [t])), t, number(2)),
    "first-order condition": (bowl, w, c),
    "second-order condition": (bowl, w, c),
    "equality of mixed partials": (apply("f", [w]), w, c),
    "KKT conditions": (square, level, floor, p, column(1, 1), column(1, 1), number(2), number(4)),
    "KKT conditions for inequalities": (square, floor, p, column(1, 0), column(1, 0), number(2)),
    "Legendre's equation": (q, x),
    "Bonnet's recurrence": (q, x),
    "first Legendre polynomials": (x,),
}


def conclusions(name):
    _, conclusion = THEOREMS[name].state(*ARGUMENTS[name])
    return [instance(part, x) if part.op is Op.FORALL else part for part in conjuncts(conclusion)]


def sampled(goal):
    return sample(Claim(goal, (has(q, "natural"),)), thorough=False, seed=0, deadline=float("inf"))


@pytest.mark.parametrize("name", THEOREMS)
def test_conclusion_holds_at_every_sampled_point(name):
    for goal in conclusions(name):
        result = sampled(goal)
        assert result.held and result.counterexample is None


@pytest.mark.parametrize("name", ["Taylor's theorem", "Legendre's equation", "Bonnet's recurrence"])
def test_a_changed_sign_would_be_seen(name):
    [goal] = conclusions(name)
    assert sampled(with_args(goal, [neg(goal.args[0]), goal.args[1]])).counterexample

"""Unspecified functions, drawn as polynomials with a row of coefficients for each output."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement
from math import prod

from symreg.sample.draw.dice import Dice
from symreg.sample.draw.forms import Supply, semidefinite
from symreg.sample.numbers.ball import ONE, ZERO, Number, is_zero
from symreg.sample.numbers.matrices import Matrix

MAX_ARGUMENTS = 40


@cache
def powers(arguments: int) -> list[tuple[int, ...]]:
    """Every monomial up to degree 2, and a few higher ones, as positions among the arguments."""
    found = [m for k in range(3) for m in combinations_with_replacement(range(arguments), k)]
    last = arguments - 1
    higher = [(0, 0, 0), (0, last // 2, last), (last,) * 3, (0, 0, 0, last)] if arguments else []
    return list(dict.fromkeys([*found, *higher]))


def evaluate(coefficients: Matrix, arguments: Sequence[Number]) -> list[Number]:
    def output(row: list[Number]) -> Number:
        terms = ((c, m) for c, m in zip(row, powers(len(arguments))) if not is_zero(c))
        return sum([prod([arguments[k] for k in m], start=c) for c, m in terms], ZERO)

    return list(map(output, coefficients))


def draw(dice: Dice, outputs: int, arguments: int, constrained: bool, supply: Supply) -> Matrix:
    """Facts about a function mostly ask for a minimum, convexity or a sign: squares have them."""
    monomials = powers(arguments)
    if not constrained or dice.chance(0.3):
        return [[supply() for _ in monomials] for _ in range(outputs)]
    side = dice.pick((ONE, ONE, ONE, -ONE))
    if dice.chance(0.15):
        return [[supply() if len(m) < 2 else ZERO for m in monomials] for _ in range(outputs)]

    def square() -> list[Number]:
        gram = semidefinite(arguments + 1, supply, arguments + 1)
        pairs = [(*m, arguments, arguments)[:2] if len(m) < 3 else None for m in monomials]
        return [side * gram[p[0]][p[1]] * (1 + (p[0] != p[1])) if p else ZERO for p in pairs]

    return [square() for _ in range(outputs)]

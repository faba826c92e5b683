"""Products over an index: factor by factor, and through logarithms where a factor is positive."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symreg.prove.normal import scalars, sums
from symreg.prove.poly import Poly, Rational
from symreg.terms import Op, Term, build
from symreg.terms.build import add, div, function, mul, number, power

if TYPE_CHECKING:
    from symreg.prove.normal.world import Rule, World


def _product(world: World, term: Term) -> Poly | Term | None:
    if term.args[3] is build.INFINITY:
        return None
    if (parts := sums.written_out(world, term)) is not None:
        return mul(*parts)
    index, body = world.opened(term)
    coefficient, powers = scalars.factored(world, world.scalar(body))
    fixed = Poly.of([pair for pair in powers if index not in pair[0].free], coefficient)
    constant = world.scalar(
        power(scalars.tidy(world, fixed).term, sums.count_of(world, index).term)
    )
    varying = [_of_factor(world, index, atom, k) for atom, k in powers if index in atom.free]
    result = scalars.product(world, [constant, *varying])
    return result if sums.unless_empty(world, index, result.term) else None


def _of_factor(world: World, index: Term, atom: Term, k: Rational) -> Poly:
    first, last = world.ranges[index]
    factor = world.scalar(atom)
    line = factor.linear_in(index)
    if line and line[0].value == 1 and world.is_(world.scalar(first) + line[1], ">"):
        low, high = (add(end, line[1].term) for end in (first, last))
        value = div(function("factorial", high), function("gamma", low))
    elif world.is_(factor, ">"):
        value = function("exp", build.total(index, function("log", atom), first, last))
    elif atom.op is Op.POW and index not in atom.args[0].free and _adds_up(world, atom):
        value = power(atom.args[0], build.total(index, atom.args[1], first, last))
    elif (moved := _with_standard_bounds(world, index, atom)) is not None:
        value = moved
    elif (whole := scalars.renamed(build.product(index, atom, first, last))) in world.solved:
        value = world.solved[whole]
    else:
        return Poly.of([(whole, k)])
    return world.scalar(power(value, number(k)))


def _adds_up(world: World, atom: Term) -> bool:
    base, exponent = map(world.scalar, atom.args)
    return world.is_(base, "!=") or world.is_(exponent, ">=")


def _with_standard_bounds(world: World, index: Term, body: Term) -> Term | None:
    parts = sums.restated(world, index, body)
    if parts is None:
        return None
    moved, first, last, extra, missing = parts
    if not all(world.is_(world.scalar(factor), "!=") for factor in missing):
        return None
    return div(mul(build.product(index, moved, first, last), *extra), mul(*missing))


RULES: dict[str, Rule] = {Op.PRODUCT: _product}

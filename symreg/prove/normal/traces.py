"""Traces: of all rotations of a word and of its transpose, the smallest stands for the rest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from symreg.prove.normal import matrices
from symreg.prove.poly import Poly
from symreg.prove.words import Matrix, Word
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import mul, trace

if TYPE_CHECKING:
    from symreg.prove.normal.world import Rule, World


def _of_form(world: World, form: Matrix, n: Term) -> Poly:
    return Poly.sum(_of_word(world, word, n) * c for word, c in form.items())


def _of_word(world: World, word: Word, n: Term) -> Poly:
    if not word:
        return world.scalar(n)
    return world.remember(("trace", word), lambda: _smallest(world, word))


def _smallest(world: World, word: Word) -> Poly:
    for k, letter in enumerate(word):
        if letter.rows is ONE:
            return world.scalar(mul(*word[k:], *word[:k]))
    if (outside := matrices.pull_sum(world, word, trace)) is not None:
        return world.scalar(outside)
    match word:
        case (Term(Op.KRONECKER, (a, b)),) if a.rows is a.columns:
            return world.scalar(mul(trace(a), trace(b)))
    for k in range(len(word)):
        turned = Matrix.of(word[k:] + word[:k])
        for reading in (turned, matrices.mirror(world, turned)):
            equal = matrices.settle(world, reading)
            if (value := matrices.smaller_form(world, word, equal)) is not None:
                return _of_form(world, value, word[k].rows)
    if world.entries:
        i = world.index(ONE, word[0].rows, *word)
        return world.scalar(build.total(i, build.entry(mul(*word), i, i), ONE, word[0].rows))
    return world.atom(trace(mul(*word)))


RULES: dict[str, Rule] = {
    Op.TRACE: lambda world, term: _of_form(world, world.matrix(*term.args), term.args[0].rows),
}

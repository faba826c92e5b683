"""Inequalities between vectors and matrices, by bringing them to sums of squares."""

from collections.abc import Iterator
from contextlib import suppress

from symreg.prove import equations
from symreg.prove.attempt import Unsupported
from symreg.prove.methods.plan import Plan, against_zero, gap_of, scalar_gap
from symreg.prove.normal import definite, expectations, matrices, statements
from symreg.prove.normal.world import World
from symreg.prove.poly import Poly
from symreg.prove.words import Matrix, Word, word_of
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import add, equal, has, mul, sub, transpose
from symreg.terms.walk import subterms, symbols


def as_squares(world: World, goal: Term) -> Iterator[Plan]:
    """A combination of products aᵀMb is not negative if it is not when a and b are numbers.

    Each M must be semidefinite: then aᵀMb is a sum over coordinates of such products.
    """
    found = scalar_gap(goal, ">", ">=")
    if not found:
        return
    poly = world.scalar(found[0])
    products = {atom: word for atom in poly.atoms if len(word := word_of(atom)) > 1}
    numbers: dict[tuple[Word, Word], Term] = {}
    for word in products.values():
        for turn in _turns(word):
            if definite.of_word(world, turn):
                half = len(turn) // 2
                side = turn[len(turn) - half :]
                numbers.setdefault((turn[half : len(turn) - half], side), world.attempt.fresh())
                break
    forms: dict[tuple[Word, Term, Term], list[Term]] = {}
    rest = []
    for powers, c in poly.items():
        inner = [pair for pair in powers if pair[0] in products]
        pair = (
            _as_pair(world, products[inner[0][0]], numbers)
            if len(inner) == 1 and inner[0][1] == 1
            else None
        )
        if pair is None:
            rest.append(Poly({powers: c}))
        else:
            weight = Poly.of([p for p in powers if p not in inner], c)
            shape = pair[0][1][0].rows, pair[0][1][-1].columns
            forms.setdefault((pair[0][0], *shape), []).append(
                mul(weight.term, *(numbers[p] for p in pair))
            )
    if forms:
        squares = [(world, against_zero(add(*terms), ">=")) for terms in forms.values()]
        yield [*squares, (world, against_zero(Poly.sum(rest).term, found[1]))]


def _turns(word: Word) -> list[Word]:
    return [word] if word[0].rows is ONE else [word[k:] + word[:k] for k in range(len(word))]


def _as_pair(
    world: World, word: Word, numbers: dict[tuple[Word, Word], Term]
) -> list[tuple[Word, Word]] | None:
    for middle, a in numbers:
        for other, b in numbers:
            product = matrices.mirror(world, Matrix.of(a)).between((), middle + b)
            if other == middle and any(product == Matrix.of(turn) for turn in _turns(word)):
                return [(middle, a), (middle, b)]
    return None


def as_quadratic_form(world: World, goal: Term) -> Iterator[Plan]:
    """Definiteness, as a statement about xᵀMx; a symmetric projection is a square."""
    if goal.op is not Op.IS or goal.args[0].is_scalar:
        return
    m = world.canonical(goal.args[0])
    symmetric = world, has(m, "symmetric")
    x = world.attempt.fresh((m.rows, ONE))
    if goal.data == "positive semidefinite":
        yield from _by_inverting(world, world.matrix(m), m.rows)
        if not world.matrix(sub(mul(m, m), m)):
            yield [symmetric]
        yield [symmetric, (world, against_zero(mul(transpose(x), m, x), ">="))]
    elif goal.data == "positive definite":
        yield [(world, has(m, "invertible")), (world, has(m, "positive semidefinite"))]
        yield [
            symmetric,
            (world.branch(against_zero(x, "!=")), against_zero(mul(transpose(x), m, x), ">")),
        ]
    elif goal.data == "invertible":
        yield [(world, against_zero(build.det(m), "!="))]


def _by_inverting(world: World, form: Matrix, n: Term) -> Iterator[Plan]:
    """A ⪰ B if both are definite and B⁻¹ ⪰ A⁻¹."""
    small = Matrix({word: -c for word, c in form.items() if world.is_(c, "<")})
    sides = [small, form + small]
    if any(letter in world.known.inverses for letter in form.letters) and all(
        len(side) == 1 and definite.level(world, side, n) == definite.DEFINITE for side in sides
    ):
        world.uses("inversion reverses the order of definite matrices")
        yield [
            (
                world,
                has(sub(*(build.inverse(s.term((n, n))) for s in sides)), "positive semidefinite"),
            )
        ]


def in_eigenbasis(world: World, goal: Term) -> Iterator[Plan]:
    """Write a symmetric matrix as QΛQᵀ, and each vector in the columns of Q."""
    found = gap_of(goal)
    if not found or expectations.has_randomness(world):
        return
    gap = world.canonical(found[0])
    for matrix in _symmetric_parts(world, gap):
        q, values = world.attempt.fresh(matrix.shape), world.attempt.fresh(matrix.shape)
        level = definite.level(world, world.matrix(matrix), matrix.rows)
        facts = [
            has(q, "orthogonal"),
            has(values, "diagonal"),
            equal(matrix, mul(q, values, transpose(q))),
        ]
        facts += [has(values, definite.NAMES[level])] if level else []
        yield [(world.branch(*facts, *_rotated(world, gap, q)), _seen_from(goal, q))]
        return
    for q in symbols(gap):
        if world.known.has(q, "orthogonal") and (facts := _rotated(world, gap, q)):
            yield [(world.branch(*facts), goal)]


def _symmetric_parts(world: World, gap: Term) -> Iterator[Term]:
    for part in subterms(gap):
        if part.op is Op.SYMBOL and world.known.has(part, "symmetric"):
            if not part.is_scalar and not world.known.has(part, "diagonal"):
                yield part
    for part in subterms(gap):
        if part.op is Op.POW and not part.is_scalar:
            words = [word for word in world.matrix(part.args[0]) if word]
            if len(words) == 1 and len(words[0]) == 2 and definite.of_word(world, words[0]):
                yield mul(*words[0])


def _rotated(world: World, gap: Term, q: Term) -> list[Term]:
    vectors = [x for x in symbols(gap) if x.shape == (q.rows, ONE)]
    return [equal(x, mul(q, world.attempt.fresh(x.shape))) for x in vectors]


def _seen_from(goal: Term, q: Term) -> Term:
    if goal.data != "=" or goal.args[0].is_scalar:
        return goal
    gap = sub(*goal.args)
    gap = mul(transpose(q), gap) if gap.rows is q.rows else gap
    return against_zero(mul(gap, q) if gap.columns is q.rows else gap, "=")


def by_new_variable(world: World, goal: Term) -> Iterator[Plan]:
    """Name a semidefinite gap, clear an inverse from a vector, or complete a square."""
    found = gap_of(goal)
    if not found or expectations.has_randomness(world):
        return
    gap = world.canonical(found[0])
    for fact in world.facts:
        if fact.op is Op.RELATION and fact.data.startswith(("<<", ">>")) and fact.free & gap.free:
            known = statements.as_property(fact)
            if len(world.matrix(known.args[0])) > 1:
                name = world.attempt.fresh(known.args[0].shape)
                yield [(world.branch(has(name, known.data), equal(known.args[0], name)), goal)]
    if not scalar_gap(goal, ">", ">="):
        return
    for x in symbols(gap):
        if not x.is_vector or x.columns is not ONE:
            continue
        new = world.attempt.fresh(x.shape)
        beside = (
            atom.args[k - 1]
            for atom in world.scalar(gap).atoms
            if atom.op is Op.MUL
            for k in [-1]
            if atom.args[k] is x
        )
        for letter in dict.fromkeys(beside):
            if letter in world.known.inverses:
                yield [(world.branch(equal(x, mul(letter.args[0], new))), goal)]
        with suppress(Unsupported):
            centre = equations.solve(world, build.derivative(x, gap), x)
            if not world.vanishes(centre) and world.defines(centre):
                yield [(world.branch(equal(x, add(centre, new))), goal)]
        yield from _by_hessian(world, gap, found[1], x)


def _by_hessian(world: World, gap: Term, sign: str, x: Term) -> Iterator[Plan]:
    """If the gap is xᵀMx and nothing else, ask whether M is semidefinite."""
    hessian = world.canonical(build.derivative(x, build.derivative(x, gap)))
    if sign == ">=" and x not in hessian.free:
        if world.vanishes(sub(mul(build.number(2), gap), mul(transpose(x), hessian, x))):
            yield [(world, has(build.div(hessian, build.number(2)), "positive semidefinite"))]

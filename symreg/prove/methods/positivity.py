"""Inequalities between vectors and matrices, by bringing them to sums of squares."""

from collections.abc import Iterator

from symreg.prove.methods.plan import Plan, against_zero, scalar_gap
from symreg.prove.normal import definite, matrices
from symreg.prove.normal.world import World
from symreg.prove.poly import Poly
from symreg.prove.words import Matrix, Word, word_of
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import add, has, mul, sub, transpose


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
    entrywise = goal.args[0].op is Op.HADAMARD and goal.data in definite.NAMES.values()
    if entrywise and world.holds(*(has(x, goal.data) for x in goal.args[0].args)):
        world.uses("the Schur product theorem")
        yield []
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

"""Turning facts into what the rules look up: properties, signs, values and equations."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from symreg.prove.normal import definite, expectations, laws, matrices, scalars, signs, statements
from symreg.prove.poly import Monomial, Poly
from symreg.prove.words import Matrix
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO, mul, relation, sub, transpose
from symreg.terms.walk import conjuncts, contains, subterms

if TYPE_CHECKING:
    from symreg.prove.normal.world import World

IMPLIED = {
    "positive definite": ("positive semidefinite", "invertible"),
    "positive semidefinite": ("symmetric",),
    "diagonal": ("symmetric",),
    "orthogonal": ("invertible",),
    "natural": ("integer",),
}
UNKNOWNS = (Op.SYMBOL, Op.MEMBER, Op.APPLY)


@dataclass
class Signs:
    """Polynomials with the signs they may take, and scalar statements of other kinds."""

    by_monomial: dict[Monomial, list[tuple[Poly, int]]] = field(default_factory=dict)
    relations: list[tuple[Poly, int]] = field(default_factory=list)
    others: list[Term] = field(default_factory=list)


@dataclass
class Known:
    properties: dict[Term, set[str]] = field(default_factory=dict)
    signs: Signs = field(default_factory=Signs)
    local: dict[Any, Signs] = field(default_factory=dict)  # what holds at particular indices
    universal: list[Term] = field(default_factory=list)
    definite: list[tuple[Matrix, int]] = field(default_factory=list)
    invertible: dict[Term, list[Matrix]] = field(default_factory=dict)  # by size
    inverses: dict[Term, None] = field(default_factory=dict)
    moments: list[expectations.Moment] = field(default_factory=list)
    absurd: bool = False  # the facts contradict each other, as they do in a case that cannot be
    _busy: set[Any] = field(default_factory=set)

    def has(self, term: Term, quality: str) -> bool:
        return quality in self.properties.get(term, ())

    def declare(self, term: Term, quality: str) -> None:
        self.properties.setdefault(term, set()).add(quality)
        square_full_rank = quality.startswith("full") and term.rows is term.columns
        for implied in ("invertible",) if square_full_rank else IMPLIED.get(quality, ()):
            self.declare(term, implied)

    def note(self, world: World, poly: Poly, sign: str, into: Signs | None = None) -> None:
        allowed = signs.ALLOWED[sign]
        if poly.value is not None:
            self.absurd |= into is None and not signs.of(world, poly) & allowed
            return
        if sign in ("<", ">") and statements.is_integer(world, poly):
            poly, allowed = poly + (1 if sign == "<" else -1), allowed | signs.ZERO
        into = into or self.signs
        if (poly, allowed) not in into.relations:
            into.relations.append((poly, allowed))
            for powers in poly:
                into.by_monomial.setdefault(powers, []).append((poly, allowed))
            world.remember("signs", dict).clear()

    def note_square(self, world: World, term: Term) -> None:
        """Keep the sign of a sum of squares, which multiplying it out would hide."""
        if world.defines(term):
            self.note(world, world.scalar(term), ">=")

    def busy(self, task: Any) -> bool:
        return task in self._busy

    @contextmanager
    def working_on(self, task: Any) -> Iterator[None]:
        """Mark a question as open, so that it is not asked again on the way to its answer."""
        self._busy.add(task)
        try:
            yield
        finally:
            self._busy.discard(task)


def load(world: World) -> None:
    """Values come before equations and those before signs, since each changes the next's form."""
    facts = [part for fact in world.facts for part in _restated(world, fact)]
    world.known.universal = [fact for fact in facts if fact.op is Op.FORALL]
    for fact in facts:
        if fact.op is Op.IS:
            world.known.declare(fact.args[0], fact.data)
    _learn_all(world, [fact for fact in facts if _is_bound(fact)])
    if world.entries:
        expectations.learn_moments(world, facts)
    equations = [fact for fact in facts if fact.op is Op.RELATION and fact.data == "="]
    equations = [fact for fact in equations if not _solve(world, fact, UNKNOWNS)]
    if world.solved:
        world.rewriting, world.known.inverses = type(world.rewriting)(world), {}
        world.known.signs, world.known.local = Signs(), {}
        _learn_all(world, [fact for fact in facts if _is_bound(fact)])
    for fact in facts:
        if fact.op is Op.IS:
            _learn_property(world, fact.args[0], fact.data)
    for fact in equations:
        if not fact.args[0].is_scalar:
            _share_definiteness(world, *fact.args)
            _learn_zero(world, sub(*fact.args))
    if world.rewriting.rules or world.known.definite or world.known.invertible:
        world.forget()
    for fact in equations:
        if fact.args[0].is_scalar:
            _solve(world, fact, tuple(Op))
    asked = len(world.undecided)
    _learn_all(world, facts)
    if len(world.undecided) > asked:
        world.forget()
        _learn_all(world, facts)


def _learn_all(world: World, facts: list[Term]) -> None:
    for fact in facts:
        learn(world, fact)


def _is_bound(fact: Term) -> bool:
    """Whether the fact is an inequality between plain scalars, which no equation reshapes much."""
    plain = (Op.SYMBOL, Op.NUMBER, Op.NEG, Op.MUL, Op.ADD, Op.RELATION)
    simple = all(part.op in plain and part.is_scalar for part in subterms(fact))
    return simple and fact.data != "="


def _restated(world: World, fact: Term) -> Iterator[Term]:
    """The fact in the few kinds that are looked up, with what follows from it at once."""
    match fact:
        case Term(Op.NOT, (inner,)) if (opposite := statements.negated(inner)).op is not Op.NOT:
            restated = [opposite]
        case Term(Op.IS, (x,), "natural"):
            restated = [build.has(x, "integer"), relation(x, ">=", ONE)]
        case Term(Op.IS, (x,), "integer") if not x.is_scalar:
            restated = [statements.for_all_entries(x, lambda cell: build.has(cell, "integer"))]
        case Term(Op.IS, (x,), quality) if x.is_scalar and quality in statements.OF_A_SCALAR:
            restated = [statements.OF_A_SCALAR[quality](x)]
        case Term(Op.RELATION, (a, b), "<<" | "<<=" | ">>" | ">>="):
            restated = [statements.as_property(fact)]
        case Term(Op.RELATION, (a, b), "!=") if not a.is_scalar:
            gap = a if b.op is Op.ZEROS else sub(a, b)
            world.known.declare(gap, "nonzero")
            restated = [relation(build.trace(mul(transpose(gap), gap)), ">", ZERO)]
        case Term(Op.RELATION, (a, b), sign) if not a.is_scalar and sign != "=":
            restated = [statements.for_all_entries(sub(a, b), lambda x: relation(x, sign, ZERO))]
        case Term(Op.DISTRIBUTED):
            yield fact
            restated = laws.implied_by(fact)
        case _:
            yield fact
            restated = list(_consequences(fact))
    for part in conjuncts(*restated):
        yield from _restated(world, part)


def _consequences(fact: Term) -> Iterator[Term]:
    if statements.lists_values(fact) and len({part.args[0] for part in fact.args}) == 1:
        values = [build.value_of(part.args[1]) for part in fact.args]
        if None not in values:
            x, listed = fact.args[0].args[0], sorted(filter(None, values)) + [0] * (0 in values)
            yield relation(x, ">=", build.number(min(listed)))
            yield relation(x, "<=", build.number(max(listed)))
            yield from [relation(x, "!=", ZERO)] * (0 not in values)
    if fact.op is not Op.RELATION:
        return
    for (small, large), flipped in ((fact.args, False), (fact.args[::-1], True)):
        sign = statements.FLIPPED[fact.data] if flipped else fact.data
        inner = small.args[0] if scalars.is_call(small, "abs") else small
        if inner.op is Op.DET and large is ZERO and sign in ("<", ">", "!="):
            yield build.has(inner.args[0], "invertible")
        if small.op is Op.NORM and small.data == "inf" and sign in ("<", "<=", "="):
            yield statements.simpler(relation(small, "<" if sign == "<" else "<=", large)) or fact


def learn(world: World, fact: Term, into: Signs | None = None) -> None:
    """Record what a fact says about signs."""
    with suppress(scalars.NotANumber):
        if fact.op is Op.RELATION and fact.args[0].is_scalar and fact.data in signs.ALLOWED:
            left, right = map(world.scalar, fact.args)
            world.known.note(world, left - right, fact.data, into)
        elif fact.op is Op.OR and fact not in (others := (into or world.known.signs).others):
            world.known.absurd |= into is None and not fact.args
            others.append(fact)


def learn_at_index(world: World, fact: Term, into: Signs) -> None:
    """Record an instance of a universal fact, without changing any form already found."""
    for part in (p for conjunct in conjuncts(fact) for p in _restated(world, conjunct)):
        if part.op is Op.IS:
            world.known.declare(part.args[0], part.data)
            if part.data == "orthogonal":
                _learn_property(world, part.args[0], part.data)
        learn(world, part, into)


def _solve(world: World, equation: Term, kinds: tuple[Op, ...]) -> bool:
    """Read an equation as the value of one atom or letter, if one stands alone in it."""
    if contains(equation, Op.ORDER) or build.INFINITY in subterms(equation):
        return True
    gap = sub(*equation.args)
    form = world.matrix(gap)
    if gap.is_scalar:
        top = scalars.cleared(world, form.scalar)[0]
        options = {a: top.by_degree(a) for a in top.atoms if a.op in kinds}
        found = [
            (atom, parts[1], Matrix.of((), parts.get(0, Poly())))
            for atom, parts in options.items()
            if 1 in parts and parts.keys() <= {0, 1} and not scalars.is_base(atom)
        ]
    else:
        found = list(_lone_letters(world, form))
    for unknown, slope, rest in sorted(found, key=lambda f: _preference(world, equation, *f[:2])):
        others = rest.term(gap.shape)
        if unknown.op is Op.CONSTANT or unknown in subterms(others, slope.term):
            continue
        if unknown.free and world.is_(slope, "!=") and _may_stand_for(world, unknown, others):
            world.solved[unknown] = build.div(build.neg(others), slope.term)
            world.forget()
            if scalars.is_call(unknown, "exp"):
                logs = build.equal(unknown.args[0], build.function("log", world.solved[unknown]))
                learn(world, logs)
                _solve(world, logs, kinds)
            return True
    return False


def _lone_letters(world: World, form: Matrix) -> Iterator[tuple[Term, Poly, Matrix]]:
    """(x, c, R) such that form = 0 says cx + R = 0, also after turning Qᵀx back into x."""
    for word, c in form.items():
        rest = form - Matrix.of(word, c)
        if len(word) == 1 and word[0].op in UNKNOWNS:
            yield word[0], c, rest
        elif len(word) == 2 and word[1].op in UNKNOWNS and word[1].columns is ONE:
            plain = word[0].args[0] if word[0].op is Op.TRANSPOSE else word[0]
            if world.known.has(plain, "orthogonal"):
                yield word[1], c, matrices.mirror(world, Matrix.of(word[:1])) @ rest


def _may_stand_for(world: World, unknown: Term, value: Term) -> bool:
    """A random value would hide the law of a random unknown, or make a constant look random."""
    return not expectations.is_random(world, value) or (
        expectations.is_random(world, unknown) and not expectations.law_of(world, unknown)
    )


def _preference(world: World, equation: Term, unknown: Term, slope: Poly) -> tuple[Any, ...]:
    restricted = bool(world.known.properties.get(unknown))
    own = unknown.op is Op.SYMBOL and unknown.data.startswith("%")
    return (
        unknown is not equation.args[0],
        unknown not in subterms(equation.args[0]),
        slope.value is None,
        own,
        restricted,
        -unknown.size,
    )


def _share_definiteness(world: World, left: Term, right: Term) -> None:
    """An equation would rewrite XᵀX into a form that no longer shows it to be semidefinite."""
    for one, other in ((left, right), (right, left)) if left.rows is left.columns else ():
        if level := definite.level(world, world.matrix(one), one.rows):
            _learn_property(world, other, definite.NAMES[level])


def _learn_zero(world: World, term: Term) -> None:
    form = world.matrix(term)
    if form:
        mirror = matrices.mirror(world, form)
        world.rewriting.add(form)
        world.rewriting.add(mirror)


def _learn_property(world: World, x: Term, quality: str) -> None:
    known = world.known
    if quality == "random":
        return
    if quality == "integer":
        known.declare(world.scalar(x).term, quality)
        return
    if x.op in UNKNOWNS and x not in world.solved and quality != "orthogonal":
        return
    form = world.matrix(x)
    known.declare(form.term(x.shape), quality)
    if len(form) == 1:
        _learn_of_word(world, form, quality)
    if known.has(x, "invertible"):
        known.invertible.setdefault(x.rows, []).append(form)
    for level, name in definite.NAMES.items():
        if quality == name:
            known.definite.append((form, level))
    if quality == "orthogonal":
        for product in (mul(transpose(x), x), mul(x, transpose(x))):
            _learn_zero(world, sub(product, build.identity(x.rows)))
    elif quality == "skew-symmetric":
        _learn_zero(world, build.add(x, transpose(x)))
    elif known.has(x, "symmetric"):
        _learn_zero(world, sub(x, transpose(x)))


def _learn_of_word(world: World, form: Matrix, quality: str) -> None:
    """The square factors of an invertible product are invertible; QMQᵀ is as definite as M."""
    [(word, c)] = form.items()
    if quality in ("invertible", "positive definite") and all(a.rows is a.columns for a in word):
        for letter in word:
            world.known.declare(
                letter.args[0] if letter.op is Op.TRANSPOSE else letter, "invertible"
            )
    if quality in definite.NAMES.values() and len(word) == 3 and world.is_(c, ">"):
        congruent = matrices.mirror(world, Matrix.of(word[:1])) == Matrix.of(word[2:])
        if congruent and word[0].rows is word[0].columns and definite.is_injective(world, word[0]):
            world.known.declare(word[1], quality)

"""What z3 is told about atoms: each statement here is true wherever its atoms are defined."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, permutations
from typing import TYPE_CHECKING

from symreg.prove.normal import definite, expectations, quantifiers, scalars
from symreg.prove.normal.scalars import is_call
from symreg.prove.poly import UNITY, Poly
from symreg.prove.words import Word, word_of
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import expectation, function, mul, transpose
from symreg.terms.walk import replace, substitute, subterms

if TYPE_CHECKING:
    from symreg.prove.normal.arithmetic import Problem

MAX_POINTS = 7
_NUMERIC = {"exp": math.exp, "log": math.log, "erf": math.erf, "arctan": math.atan}
_NUMERIC |= {"sin": math.sin, "cos": math.cos}


def of_atom(problem: Problem, atom: Term, v: str) -> Iterator[str]:
    value = problem.value
    match atom:
        case Term(Op.ADD | Op.NEG | Op.NUMBER):
            yield f"(= {v} {value(atom)})"
        case Term(Op.CONSTANT):
            yield _near(problem, v, math.pi)
        case Term(Op.CASES, (_, when, *_)) if scalars.is_indicator(atom):
            yield f"(= {v} (ite {problem.statement(when)} 1.0 0.0))"
        case Term(Op.FUNCTION, (x,), "abs"):
            yield f"(= {v} (ite (>= {value(x)} 0.0) {value(x)} (- {value(x)})))"
        case Term(Op.FUNCTION, (x,), "floor"):
            yield f"(and (<= {v} {value(x)}) (< {value(x)} (+ {v} 1.0)))"
        case Term(Op.FUNCTION, (x,), "sin"):
            cosine = value(function("cos", x))
            yield f"(= (+ (* {v} {v}) (* {cosine} {cosine})) 1.0)"
            yield f"(<= (* {v} {v}) (* {value(x)} {value(x)}))"
        case Term(Op.FUNCTION, (x,), "cos"):
            value(function("sin", x))
        case Term(Op.FUNCTION, _, "erf"):
            yield f"(< (* {v} {v}) 1.0)"
        case Term(Op.POW, (base, exponent)):
            b, e = value(base), value(exponent)
            yield f"(=> (and (<= (* {b} {b}) 1.0) (>= {e} 0.0)) (<= (* {v} {v}) 1.0))"
        case Term(Op.EXPECTATION, (x,)) if all(map(scalars.is_indicator, _factors(x))):
            yield f"(<= {v} 1.0)"
    if atom.op is Op.FUNCTION and atom.data in _NUMERIC:
        argument = build.value_of(atom.args[0])
        if argument is not None and Fraction(float(argument)) == argument and abs(argument) < 500:
            yield _near(problem, v, _NUMERIC[atom.data](argument))


def _near(problem: Problem, v: str, value: float) -> str:
    """Bounds that are thousands of times wider than the rounding error of the C library."""
    middle = Fraction(f"{value:.13e}")
    slack = abs(middle) / 10**12
    return f"(<= {problem.number(middle - slack)} {v} {problem.number(middle + slack)})"


def between_atoms(problem: Problem, claim: Term) -> list[str]:
    """Add what relates several atoms, and name the theorems that say so."""
    used = []
    for name, source in _THEOREMS.items():
        found = list(source(problem, claim))
        for axiom in found:
            problem.add(axiom)
        used += [name] if found else []
    return used


def _with_logarithms(problem: Problem, claim: Term) -> dict[Term, Poly]:
    """Numbers whose logarithms are in use, as the argument of a log or as an exponential."""
    world = problem.world
    logs = [t for t in (*subterms(claim), *problem.atoms) if is_call(t, "log") and t.is_scalar]
    numbers = [world.scalar(t.args[0]) for t in logs if t.free <= claim.free or t in problem.names]
    for poly in list(problem.polys):
        numbers += [Poly.of(p for p in powers if is_call(p[0], "exp")) for powers in poly]
    return dict(list({poly.term: poly for poly in [UNITY, *numbers] if poly}.items())[:MAX_POINTS])


def _concavity(problem: Problem, claim: Term) -> Iterator[str]:
    """log a − log b < a/b − 1 unless a = b."""
    numbers = _with_logarithms(problem, claim).items()
    points = [(problem.poly(poly), problem.value(function("log", term))) for term, poly in numbers]
    for (a, log_a), (b, log_b) in permutations(points, 2):
        below = f"(< (* (- {log_a} {log_b}) {b}) (- {a} {b}))"
        yield f"(=> (and (> {a} 0.0) (> {b} 0.0)) (ite (= {a} {b}) (= {log_a} {log_b}) {below}))"


def _jensen(problem: Problem, claim: Term) -> Iterator[str]:
    """The same bound, weighted and then summed or averaged: Σ w (log a − log b) ≤ Σ w (a/b − 1)."""
    world = problem.world
    varying: dict[tuple[Term, Term], list[Term]] = {}
    hole = build.symbol("#hole")
    for atom in problem.atoms:
        if atom.op is Op.EXPECTATION:
            body, around = atom.args[0], expectation(hole)
        elif atom.op is Op.SUM and atom.args[3] is not build.INFINITY:
            index, body = world.opened(atom)
            around = build.total(index, hole, *atom.args[2:])
        else:
            continue
        for powers in world.scalar(body):
            for part, k in powers:
                if is_call(part, "exp") or (is_call(part, "log") and k == 1):
                    weight = Poly.of(pair for pair in powers if pair[0] is not part)
                    number = part.args[0] if part.data == "log" else Poly.of([(part, k)]).term
                    if world.is_(weight, ">=") and world.is_(world.scalar(number), ">"):
                        varying.setdefault((around, weight.term), []).append(number)
    fixed = [t for t, p in _with_logarithms(problem, claim).items() if world.is_(p, ">")]
    fixed = [t for t in fixed if not expectations.is_random(world, t)]
    for (around, weight), numbers in varying.items():
        others = dict.fromkeys([*numbers, *fixed, *map(build.inverse, fixed[1:])])
        for a, b in permutations(others, 2):
            if a in numbers or b in numbers:
                slack = build.add(
                    build.div(a, b), build.number(-1), build.neg(function("log", build.div(a, b)))
                )
                total = replace(around, hole, mul(weight, slack))
                if set(world.scalar(total).atoms) <= set(problem.atoms).union(
                    *(world.scalar(t).atoms for t in fixed)
                ):
                    yield f"(>= {problem.value(total)} 0.0)"


def _cauchy_schwarz(problem: Problem, claim: Term) -> Iterator[str]:
    triples = [(atom, *pair) for atom in problem.atoms for pair in _squares_beside(problem, atom)]
    for part in subterms(claim):
        if part.op is Op.COVARIANCE and part.is_scalar and part.free <= claim.free:
            triples.append((part, *map(build.variance, part.args)))
    for triple in dict.fromkeys(triples):
        v, first, second = map(problem.value, triple)
        yield f"(and (<= (* {v} {v}) (* {first} {second})) (>= {first} 0.0) (>= {second} 0.0))"


def _squares_beside(problem: Problem, atom: Term) -> Iterator[tuple[Term, Term]]:
    """⟨a, a⟩ and ⟨b, b⟩, for each way to read the atom as ⟨a, b⟩ in which both are in use."""
    world = problem.world

    def in_use(*squares: Term) -> bool:
        found = [a for square in squares for a in world.scalar(square).atoms]
        return all(a in problem.names for a in found) and atom not in found

    if atom.op is Op.EXPECTATION:
        parts = _factors(atom.args[0])
        for k in range(len(parts)):
            for chosen in combinations(range(len(parts)), k):
                a = mul(*(parts[i] for i in chosen))
                b = mul(*(part for i, part in enumerate(parts) if i not in chosen))
                if in_use(*(squares := (expectation(mul(a, a)), expectation(mul(b, b))))):
                    yield squares
    word = word_of(atom)
    for k in range(1, len(word)):
        left = transpose(mul(*word[:k]))
        weights: list[tuple[Word, Word]] = [((), word[k:])]
        if word[k + 1 :] and definite.of_word(world, word[k : k + 1]):
            weights.append((word[k : k + 1], word[k + 1 :]))
        for middle, rest in weights:
            first, second = (build.trace(mul(transpose(x), *middle, x)) for x in (left, mul(*rest)))
            if in_use(first, second):
                yield first, second


def _factors(term: Term) -> tuple[Term, ...]:
    if term.op is Op.POW and term.is_scalar and build.value_of(term.args[1]) in (2, 3, 4):
        return term.args[:1] * int(term.args[1].data)
    if term.op is Op.MUL and all(arg.is_scalar for arg in term.args):
        return tuple(factor for arg in term.args for factor in _factors(arg))
    return (term,)


def _terms_of_sums(problem: Problem, claim: Term) -> Iterator[str]:
    """A sum of terms that are not negative is at least each one; so is a largest entry."""
    world = problem.world
    indices = [term for kind, term in quantifiers.slots(claim) if kind == "index"]
    for atom in problem.atoms:
        v = problem.names[atom]
        for i in indices:
            match atom:
                case Term(Op.SUM, (index, body, first, last)) if world.holds(
                    build.in_range(i, first, last)
                ) and world.is_(world.scalar(world.opened(atom)[1]), ">="):
                    yield f"(<= {problem.value(substitute(body, {index: i}))} {v})"
                case Term(Op.NORM, (x,), "inf" | "2") if x.columns is ONE and world.holds(
                    build.in_range(i, ONE, x.rows)
                ):
                    yield f"(<= {problem.value(function('abs', build.entry(x, i)))} {v})"


_THEOREMS = {
    "the concavity of log": _concavity,
    "Jensen's inequality": _jensen,
    "the Cauchy–Schwarz inequality": _cauchy_schwarz,
    "a sum of non-negative terms bounds each term": _terms_of_sums,
}

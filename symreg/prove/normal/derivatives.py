"""Derivatives, from one table of differentials.

A gradient is Σᵢ eᵢ · d f[eᵢ], the differential along each unit vector; the rules for sums fold
that back into matrix form.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

from symreg.prove.attempt import Unsupported
from symreg.prove.normal import inverses, matrices, randomness, scalars
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import PI, add, div, function, mul, neg, number, power, sub, transpose
from symreg.terms.chance import MOMENTS
from symreg.terms.conditions import conditions, smoothness
from symreg.terms.term import SCOPE
from symreg.terms.walk import contains, is_polynomial, substitute, subterms, with_args

if TYPE_CHECKING:
    from symreg.prove.normal.world import Rule, World

TWO = number(2)
LEGENDRE = "#legendre"


class Partial(NamedTuple):
    """The name of a derivative of an unspecified function."""

    function: str
    by: tuple[int, ...]  # the places of the arguments it is differentiated by
    is_hessian: bool


def _one_minus_square(x: Term) -> Term:
    return sub(ONE, power(x, 2))


SLOPES: dict[str, Callable[[Term], Term]] = {
    "exp": lambda x: function("exp", x),
    "log": lambda x: div(ONE, x),
    "sqrt": lambda x: div(ONE, mul(TWO, function("sqrt", x))),
    "abs": lambda x: function("sign", x),
    "sign": lambda x: build.ZERO,
    "sin": lambda x: function("cos", x),
    "cos": lambda x: neg(function("sin", x)),
    "tan": lambda x: power(function("cos", x), -2),
    "sinh": lambda x: function("cosh", x),
    "cosh": lambda x: function("sinh", x),
    "tanh": lambda x: _one_minus_square(function("tanh", x)),
    "arctan": lambda x: div(ONE, add(ONE, power(x, 2))),
    "arcsin": lambda x: div(ONE, function("sqrt", _one_minus_square(x))),
    "arccos": lambda x: div(neg(ONE), function("sqrt", _one_minus_square(x))),
    "erf": lambda x: div(mul(TWO, function("exp", neg(power(x, 2)))), function("sqrt", PI)),
}
LINEAR = (Op.ADD, Op.NEG, Op.TRANSPOSE, Op.TRACE, Op.DIAG, Op.DIAGONAL, Op.VEC, Op.BLOCK)
INDEXED = (Op.ENTRY, Op.ROW, Op.COLUMN)
MULTILINEAR = (Op.MUL, Op.HADAMARD, Op.KRONECKER, Op.COVARIANCE)


class Differential:
    """The change of a term as `variable` moves along `direction`.

    `needs` collects what the formulas require beyond the term being smooth.
    """

    def __init__(self, world: World, variable: Term, direction: Term, needs: list[Term]) -> None:
        self.world, self.variable, self.direction, self.needs = world, variable, direction, needs
        self._done: dict[Term, Term] = {variable: direction}

    def __call__(self, term: Term) -> Term:
        if self.variable not in term.free:
            return build.zeros(term.shape)
        if term not in self._done:
            self.world.attempt.spend()
            self._done[term] = self._of(term)
        return self._done[term]

    def _moves(self, *terms: Term) -> bool:
        return any(self.variable in term.free for term in terms)

    def _jumps_at_random(self, term: Term) -> bool:
        """A step at a random place is flat almost surely, and yet its mean has a slope."""
        steps = term.args if scalars.is_call(term, "sign") else ()
        steps = term.args[1::2] if term.op is Op.CASES else steps
        return any(self._moves(x) and randomness.is_random(self.world, x) for x in steps)

    def _of(self, term: Term) -> Term:
        d = self
        if self._jumps_at_random(term):
            raise Unsupported
        match term:
            case Term(op, args) if op in LINEAR:
                return with_args(term, map(d, args))
            case Term(op, (x, *indices)) if op in INDEXED and not self._moves(*indices):
                return with_args(term, [d(x), *indices])
            case Term(op, args) if op in MULTILINEAR:
                moving = [k for k, arg in enumerate(args) if self._moves(arg)]
                return add(
                    *(with_args(term, [*args[:k], d(args[k]), *args[k + 1 :]]) for k in moving)
                )
            case Term(Op.DIV, (top, bottom)):
                if not self._moves(bottom):
                    return div(d(top), bottom)
                return sub(div(d(top), bottom), div(mul(d(bottom), top), power(bottom, 2)))
            case Term(Op.POW, (base, exponent)):
                return self._of_power(term, base, exponent)
            case Term(Op.DET, (x,)):
                self.needs.append(build.has(x, "invertible"))
                return mul(term, build.trace(mul(build.inverse(x), d(x))))
            case Term(Op.NORM):
                if (square := matrices.squared_norm(term)) is not None:
                    return div(d(square), mul(TWO, term))
                if term.data == "1" or term.args[0].is_scalar:
                    x = term.args[0]
                    return build.trace(mul(transpose(function("sign", x)), d(x)))
            case Term(Op.FUNCTION, args, name):
                return self._of_function(term, name, args)
            case Term(Op.APPLY, args):
                return add(
                    *(self._by_argument(term, k) for k, x in enumerate(args) if self._moves(x))
                )
            case Term(Op.CASES, args):
                return build.cases(*zip(map(d, args[::2]), args[1::2]))
            case Term(Op.SUM | Op.PRODUCT, (_, _, first, last)) if not self._moves(first, last):
                return self._of_range(term, first, last)
            case Term(Op.DERIVATIVE):
                return d(lowered(self.world, term, self.needs))
            case Term(Op.EXPECTATION, (x,)):
                return build.expectation(d(x))
            case Term(Op.VARIANCE, (x,)):
                return d(build.covariance(x, x))
            case Term(Op.INTEGRAL):
                return self._of_integral(term)
        raise Unsupported

    def _of_power(self, term: Term, base: Term, exponent: Term) -> Term:
        k = build.value_of(exponent)
        if k == 0:
            return build.zeros(term.shape)
        if k is not None and k % 2 == 0 and (square := matrices.squared_norm(base)) is not None:
            return self(power(square, number(k / 2)))
        if base.is_scalar and self._moves(exponent):
            return mul(term, self(mul(exponent, function("log", base))))
        if base.is_scalar:
            lower = power(base, sub(exponent, ONE) if k is None else number(k - 1))
            if k is None:
                self.needs += [c for c in conditions(lower) if c not in conditions(base)]
            return mul(exponent, lower, self(base))
        if k == -1:
            return neg(mul(term, self(base), term))
        if k is not None and k.denominator == 1 and abs(k) <= inverses.MAX_POWER:
            return self(mul(*[base if k > 0 else build.inverse(base)] * abs(int(k))))
        if k is not None or self._moves(exponent):
            raise Unsupported
        self.needs.append(build.has(exponent, "natural"))
        j = self.world.index(ONE, exponent, term, self.direction)
        body = mul(power(base, sub(j, ONE)), self(base), power(base, sub(exponent, j)))
        return build.total(j, body, ONE, exponent)

    def _of_function(self, term: Term, name: str, args: tuple[Term, ...]) -> Term:
        if not term.is_scalar:
            return self(matrices.entrywise(self.world, term))
        if name in ("max", "min"):
            a, b = args[0], reduce(lambda x, y: function(name, x, y), args[1:])
            wins = build.relation(a, ">" if name == "max" else "<", b)
            return build.cases((self(a), wins), (self(b), build.TRUE))
        if name == "legendre" and not self._moves(args[0]):
            return self(build.apply(LEGENDRE, args))
        if name not in SLOPES:
            raise Unsupported
        return mul(SLOPES[name](*args), self(*args))

    def _by_argument(self, term: Term, k: int) -> Term:
        """The chain rule, for one argument of an unspecified function."""
        x = term.args[k]
        name, by, _ = term.data if isinstance(term.data, Partial) else (term.data, (), False)
        if not (x.is_scalar or term.is_scalar or x.columns is term.columns is ONE):
            raise Unsupported
        places = (*by, k)
        if sum(not term.args[place].is_scalar for place in places) <= 1:
            places = tuple(sorted(places))
        # A vector that came from differentiating by this same vector is a gradient.
        hessian = [p for p in by if not term.args[p].is_scalar] == [k] and term.shape == x.shape
        shape = build.derivative(build.symbol("x", *x.shape), term).shape
        slope = Term(Op.APPLY, term.args, Partial(name, places, hessian), shape)
        if term.is_scalar and not x.is_scalar:
            return build.trace(mul(transpose(slope), self(x)))
        return mul(slope, self(x))

    def _of_range(self, term: Term, first: Term, last: Term) -> Term:
        if last is build.INFINITY:
            raise Unsupported
        index, body = self.world.opened(term, self.direction)
        if term.op is Op.SUM:
            return build.total(index, self(body), first, last)
        self.needs.append(build.relation(body, "!=", build.ZERO))
        return mul(term, build.total(index, div(self(body), body), first, last))

    def _of_integral(self, term: Term) -> Term:
        """Leibniz's rule, over a finite range and for an integrand that is smooth everywhere."""
        old, body, low, high = term.args
        x = self.world.attempt.fresh()
        body = substitute(body, {old: x})
        rough = [*conditions(body), *smoothness(body, x), *smoothness(body, self.variable)]
        if build.INFINITY in subterms(low, high) or not _has_rules(body, x):
            raise Unsupported
        self.needs += rough
        self.world.uses("Leibniz's integral rule")
        top, bottom = (mul(self(end), substitute(body, {x: end})) for end in (high, low))
        return add(build.integral(x, self(body), low, high), top, neg(bottom))


def lowered(world: World, term: Term, needs: list[Term]) -> Term:
    """A derivative carried out, before any simplifying."""
    old, body, point = term.args
    x = world.attempt.fresh(old.shape)
    body = _with_laws_applied(world, substitute(body, {old: x}), old, x, point)
    own: list[Term] = []

    def along(i: Term, j: Term) -> Term:
        direction = mul(build.unit(i, x.rows), transpose(build.unit(j, x.columns)))
        return Differential(world, x, direction, own)(body)

    if x.is_scalar:
        result = Differential(world, x, ONE, own)(body)
    elif body.is_scalar:
        result = matrices.tabulate(world, x.shape, along, term)
    else:
        j = world.index(ONE, x.rows, term)
        result = build.total(j, mul(along(j, ONE), transpose(build.unit(j, x.rows))), ONE, x.rows)
    needs += [substitute(need, {x: point}) for need in own]
    return substitute(result, {x: point})


def _with_laws_applied(world: World, body: Term, old: Term, x: Term, point: Term) -> Term:
    """Work out integrals and means first, near the point, since a law may depend on `old`."""
    about_laws = [f for f in world.facts if old in f.free and randomness.is_about_law(world, f)]
    about_laws = about_laws if contains(body, *MOMENTS) else []
    improper = contains(body, Op.LIMIT) or build.INFINITY in subterms(body)
    if not about_laws and not improper and not (contains(body, Op.INTEGRAL) and conditions(body)):
        return body
    strict = [f for f in world.facts if f.op is Op.RELATION and f.data in ("<", ">")]
    nearby = [f for f in strict if old in f.free and all(map(is_polynomial, f.args))]
    if about_laws and (point is not old or any(f.op is not Op.DISTRIBUTED for f in about_laws)):
        raise Unsupported
    kept = [
        f for f in world.plain_facts() if f not in about_laws and not contains(f, Op.DERIVATIVE)
    ]
    moved = [substitute(fact, {old: x}) for fact in (*about_laws, *nearby) if point is old]
    near = type(world)(world.attempt, [*kept, *moved], parent=world)
    worked = near.canonical(body)
    if about_laws and contains(worked, Op.EXPECTATION):
        raise Unsupported
    return worked


def _has_rules(term: Term, variable: Term) -> bool:
    """Whether every part that moves with the variable is smooth wherever its conditions hold."""
    for part in subterms(term):
        if variable not in part.free:
            continue
        match part:
            case Term(Op.FUNCTION, _, name) if name not in (*SLOPES, "max", "min", "legendre"):
                return False
            case Term(Op.FUNCTION, _, "arcsin" | "arccos") | Term(Op.MEMBER | Op.UNIT):
                return False
            case Term(Op.POW, (base, k)) if not base.is_scalar:
                if variable in k.free or (build.value_of(k) or 0) % 1:
                    return False
            case Term(Op.NORM) if part.data != "1" and matrices.squared_norm(part) is None:
                return False
            case Term(Op.SUM | Op.PRODUCT, (_, _, *ends)) | Term(
                Op.ENTRY | Op.ROW | Op.COLUMN, (_, *ends)
            ):
                if any(variable in end.free or end is build.INFINITY for end in ends):
                    return False
            case Term(op) if op is not Op.DERIVATIVE and op in SCOPE:
                return False
    return True


def is_smooth(world: World, term: Term, variable: Term, point: Term) -> bool:
    """Whether the term has derivatives of every order around the point."""
    required = [*conditions(term), *smoothness(term, variable)]
    at_point = (substitute(condition, {variable: point}) for condition in required)
    return _has_rules(term, variable) and all(map(world.holds, at_point))


def _gradient(world: World, term: Term) -> tuple[Term, list[Term]]:
    needs: list[Term] = []
    return world.matrix(lowered(world, term, needs)).term(term.shape), needs


def _derivative(world: World, term: Term) -> Term | None:
    needs: list[Term] = []
    if term.args[0].is_scalar or contains(term, Op.INTEGRAL, Op.LIMIT, *MOMENTS):
        result = lowered(world, term, needs)
    else:
        # Folding a gradient into matrix form is slow and needs no facts, so it is done once.
        bare = world.bare(term)
        result, needs = bare.remember(("gradient", term), lambda: _gradient(bare, term))
    return result if world.holds(*needs) else None


RULES: dict[str, Rule] = {
    Op.DERIVATIVE: _derivative,
    "legendre": lambda world, term: build.apply(LEGENDRE, term.args),
}

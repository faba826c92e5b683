"""Derivatives, from one table of differentials.

A gradient is Σᵢ eᵢ · d f[eᵢ], the differential along each unit vector; the rules for sums fold
that back into matrix form.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from symreg.prove.attempt import Unsupported
from symreg.prove.normal import inverses, matrices, randomness, scalars
from symreg.prove.normal.world import Rule, World, remembered
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import INFINITY, PI, add, function, mul, transpose
from symreg.terms.chance import MOMENTS
from symreg.terms.conditions import conditions, smooth_at, smoothness
from symreg.terms.term import PIECES, SCOPE
from symreg.terms.walk import contains, is_polynomial, rewrite, substitute, subterms, with_args

LEGENDRE = "#legendre"


class Partial(NamedTuple):
    """The name of a derivative of an unspecified function."""

    function: str
    by: tuple[int, ...]  # the places of the arguments it is differentiated by
    is_hessian: bool


SLOPES: dict[str, Callable[[Term], Term]] = {
    "exp": lambda x: function("exp", x),
    "log": lambda x: 1 / x,
    "sqrt": lambda x: 1 / (2 * function("sqrt", x)),
    "abs": lambda x: function("sign", x),
    "sign": lambda x: build.ZERO,
    "sin": lambda x: function("cos", x),
    "cos": lambda x: -function("sin", x),
    "tan": lambda x: function("cos", x) ** -2,
    "sinh": lambda x: function("cosh", x),
    "cosh": lambda x: function("sinh", x),
    "tanh": lambda x: 1 - function("tanh", x) ** 2,
    "arctan": lambda x: 1 / (1 + x**2),
    "arcsin": lambda x: 1 / function("sqrt", 1 - x**2),
    "arccos": lambda x: -1 / function("sqrt", 1 - x**2),
    "erf": lambda x: 2 * function("exp", -(x**2)) / function("sqrt", PI),
}
LINEAR = (Op.ADD, Op.NEG, Op.TRANSPOSE, Op.TRACE, Op.DIAG, Op.DIAGONAL, Op.VEC, Op.BLOCK)
MULTILINEAR = (Op.MUL, Op.HADAMARD, Op.KRONECKER, Op.EXPECTATION, Op.COVARIANCE)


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

    def _jumps_at_random(self, mean: Term) -> bool:
        """A step at a random place is flat almost surely, and yet its mean has a slope."""
        parts = [part for part in subterms(mean) if self._moves(part)]
        steps = [part.args[0] for part in parts if scalars.is_call(part, "sign")]
        steps += [when for part in parts if part.op is Op.CASES for when in part.args[1::2]]
        if any(self._moves(x) and randomness.is_random(self.world, x) for x in steps):
            return True
        # So may a quotient be a step, such as x/√x², even where the facts keep it off its pole.
        poles = (c for c in subterms(*conditions(mean)) if c.data in ("!=", "invertible"))
        return any(self._moves(c) and randomness.limits_outcomes(self.world, c) for c in poles)

    def _of(self, term: Term) -> Term:
        d = self
        if term.op in MOMENTS and self._jumps_at_random(term):
            raise Unsupported
        moving = [k for k, arg in enumerate(term.args) if self._moves(arg)]
        match term:
            case Term(op, args) if op in LINEAR:
                return with_args(term, map(d, args))
            case Term(op, (x, *indices)) if op in PIECES and moving == [0]:
                return with_args(term, [d(x), *indices])
            case Term(op, args) if op in MULTILINEAR:
                changed = ([*args[:k], d(args[k]), *args[k + 1 :]] for k in moving)
                return add(*(with_args(term, each) for each in changed))
            case Term(Op.DIV, (top, bottom)):
                plain = d(top) / bottom
                return plain - d(bottom) * top / bottom**2 if 1 in moving else plain
            case Term(Op.POW, (base, exponent)):
                return self._of_power(term, base, exponent)
            case Term(Op.DET, (x,)):
                self.needs.append(build.has(x, "invertible"))
                return term * build.trace(x**-1 * d(x))
            case Term(Op.NORM):
                if (square := matrices.squared_norm(term)) is not None:
                    return d(square) / (2 * term)
                if term.data == "1" or term.args[0].is_scalar:
                    x = term.args[0]
                    return build.trace(transpose(function("sign", x)) * d(x))
            case Term(Op.FUNCTION, args, name):
                return self._of_function(term, name, args)
            case Term(Op.APPLY):
                return add(*(self._by_argument(term, k) for k in moving))
            case Term(Op.CASES, args) if not _may_flicker(args[1::2], self.variable):
                return build.cases(*zip(map(d, args[::2]), args[1::2]))
            case Term(Op.SUM | Op.PRODUCT) if moving == [1] and term.args[3] is not INFINITY:
                return self._of_range(term, *term.args[2:])
            case Term(Op.DERIVATIVE):
                return d(_lowered(self.world, term, self.needs))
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
            return self(square ** (k / 2))
        if base.is_scalar and self._moves(exponent):
            return term * self(exponent * function("log", base))
        if base.is_scalar:
            lower = base ** (exponent - 1 if k is None else k - 1)
            if k is None:
                self.needs += [c for c in conditions(lower) if c not in conditions(base)]
            return mul(exponent, lower, self(base))
        if k == -1:
            return -mul(term, self(base), term)
        if k is not None and k.denominator == 1 and abs(k) <= inverses.MAX_POWER:
            return self(mul(*[base if k > 0 else build.inverse(base)] * abs(int(k))))
        if k is not None or self._moves(exponent):
            raise Unsupported
        self.needs.append(build.has(exponent, "natural"))
        j = self.world.index(ONE, exponent, term, self.direction)
        body = mul(base ** (j - 1), self(base), base ** (exponent - j))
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
        return SLOPES[name](*args) * self(*args)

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
            return build.trace(transpose(slope) * self(x))
        return slope * self(x)

    def _of_range(self, term: Term, first: Term, last: Term) -> Term:
        index, body = self.world.opened(term, self.direction)
        if term.op is Op.SUM:
            return build.total(index, self(body), first, last)
        self.needs.append(build.relation(body, "!=", build.ZERO))
        return term * build.total(index, self(body) / body, first, last)

    def _of_integral(self, term: Term) -> Term:
        """Leibniz's rule, over a finite range and for an integrand that is smooth everywhere."""
        x, body, low, high = self.world.attempt.unbound(term)
        rough = [*conditions(body), *smoothness(body, x), *smoothness(body, self.variable)]
        if INFINITY in subterms(low, high) or not _has_rules(body, x):
            raise Unsupported
        self.needs += rough
        self.world.uses("Leibniz's integral rule")
        top, bottom = (self(end) * substitute(body, {x: end}) for end in (high, low))
        return build.integral(x, self(body), low, high) + top - bottom


def _lowered(world: World, term: Term, needs: list[Term]) -> Term:
    """A derivative carried out, before any simplifying."""
    old, _, point = term.args
    x = world.attempt.fresh(old.shape)
    own: list[Term] = []
    body = _with_laws_applied(world, term, x, own)

    def along(i: Term, j: Term) -> Term:
        direction = build.unit(i, x.rows) * transpose(build.unit(j, x.columns))
        return Differential(world, x, direction, own)(body)

    if x.is_scalar:
        result = Differential(world, x, ONE, own)(body)
    elif body.is_scalar:
        result = matrices.tabulate(world, x.shape, along, term)
    else:
        j = world.index(ONE, x.rows, term)
        result = build.total(j, along(j, ONE) * transpose(build.unit(j, x.rows)), ONE, x.rows)
    needs += [substitute(need, {x: point}) for need in own]
    return substitute(result, {x: point})


def moving_laws(world: World, term: Term) -> list[Term]:
    """The facts through which the means in a derivative depend on its variable."""
    # `substitute` may have primed the variable, which must not cut it off from its laws.
    name = term.args[0].data.rstrip("'")
    facts = world.facts if contains(term.args[1], *MOMENTS) else ()
    about = (f for f in facts if any(symbol.data.rstrip("'") == name for symbol in f.free))
    return [fact for fact in about if randomness.is_about_law(world, fact)]


def _with_laws_applied(world: World, term: Term, x: Term, needs: list[Term]) -> Term:
    """The body of a derivative at x, with its integrals and means worked out near the point."""
    old, body, point = term.args
    about_laws = moving_laws(world, term)
    # Bound uses are renamed too, so that an inner derivative follows the laws to x.
    body = (
        rewrite(body, lambda t: x if t is old else t) if about_laws else substitute(body, {old: x})
    )
    improper = contains(body, Op.LIMIT) or INFINITY in subterms(body)
    if not about_laws and not improper and not (contains(body, Op.INTEGRAL) and conditions(body)):
        return body
    strict = [f for f in world.facts if f.op is Op.RELATION and f.data in ("<", ">")]
    nearby = [f for f in strict if old in f.free and all(map(is_polynomial, f.args))]
    if about_laws and (point is not old or any(f.op is not Op.DISTRIBUTED for f in about_laws)):
        raise Unsupported
    kept = [f for f in world.plain_facts() if not (f in about_laws or contains(f, Op.DERIVATIVE))]
    moved = [substitute(fact, {old: x}) for fact in (*about_laws, *nearby) if point is old]
    near = World(world.attempt, [*kept, *moved], parent=world)
    worked = near.canonical(body)
    if about_laws and contains(worked, Op.EXPECTATION):
        raise Unsupported
    # The claim's conditions leave out only the kinks of the body as it was written.
    needs += smoothness(worked, x)
    return worked


def is_wild(part: Term, variable: Term) -> bool:
    """Whether a moving part may fail to be smooth where `conditions` and `smoothness` hold."""
    match part:
        case Term(Op.FUNCTION, _, name):
            return name not in (*SLOPES, "max", "min", "legendre") or name in ("arcsin", "arccos")
        case Term(Op.POW, (base, k)) if not base.is_scalar:
            return variable in k.free or bool((build.value_of(k) or 0) % 1)
        case Term(Op.NORM):
            return part.data != "1" and matrices.squared_norm(part) is None
        case Term(op, args) if op in (Op.SUM, Op.PRODUCT, *PIECES):
            ends = args[1:] if op in PIECES else args[2:]
            return any(variable in end.free or end is INFINITY for end in ends)
        case Term(Op.RELATION, (side, _), sign):
            return not side.is_scalar and sign.startswith(("<<", ">>"))
        case Term(op) if op in MOMENTS:  # its values may come arbitrarily near a kink
            return any(smoothness(part, variable))
        case Term(Op.DERIVATIVE, (inner, body, point)):
            return not _has_rules(substitute(body, {inner: point}), variable)
    return part.op in (Op.MEMBER, Op.UNIT, Op.IS, *SCOPE)


def _may_flicker(whens: tuple[Term, ...], variable: Term) -> bool:
    """Whether a condition may change at a point that `smoothness` allows, as x ∈ ℤ does."""
    continuous = (Op.FUNCTION, Op.POW, Op.NORM)
    moving = (p for p in subterms(*whens) if variable in p.free and p.op not in continuous)
    return any(is_wild(part, variable) for part in moving)


def _has_rules(term: Term, variable: Term) -> bool:
    return not any(is_wild(part, variable) for part in subterms(term) if variable in part.free)


def is_smooth(world: World, term: Term, variable: Term, point: Term) -> bool:
    """Whether the term has derivatives of every order around the point."""
    return _has_rules(term, variable) and world.holds(*smooth_at(term, variable, point))


@remembered
def _gradient(world: World, term: Term) -> tuple[Term, list[Term]]:
    needs: list[Term] = []
    return world.matrix(_lowered(world, term, needs)).term(term.shape), needs


def _derivative(world: World, term: Term) -> Term | None:
    variable, body, point = term.args
    # Under a binder, nothing has assumed that the point is off the kinks.
    off_kinks = (substitute(c, {variable: point}) for c in smoothness(body, variable))
    if any(c not in world.facts and world.holds(build.negation(c)) for c in off_kinks):
        return None
    needs: list[Term] = []
    if variable.is_scalar or contains(term, Op.INTEGRAL, Op.LIMIT, *MOMENTS):
        result = _lowered(world, term, needs)
    else:
        # Folding a gradient into matrix form is slow and needs no facts, so it is done once.
        result, needs = _gradient(world.bare(term), term)
    return result if world.holds(*needs) else None


RULES: dict[str, Rule] = {
    Op.DERIVATIVE: _derivative,
    "legendre": lambda world, term: build.apply(LEGENDRE, term.args),
}

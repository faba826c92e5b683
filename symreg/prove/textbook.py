"""A normal form written as a textbook would: fractions, plain entries, the author's order."""

from math import lcm

from symreg.prove.normal import derivatives, matrices, scalars
from symreg.prove.normal.scalars import is_base, is_call
from symreg.prove.normal.world import World
from symreg.prove.poly import UNITY, Monomial, Poly, Rational
from symreg.prove.words import Word
from symreg.terms import ONE, SCALAR, Op, Term, build
from symreg.terms.build import add, div, mul, neg, number
from symreg.terms.term import SCOPE
from symreg.terms.walk import fresh, has_matrices, rebound, substitute, subterms, with_args


class Textbook:
    def __init__(self, world: World, *sources: Term) -> None:
        """Parts keep the order in which they first occur in `sources`."""
        self.world, self.sources = world, sources
        self.place = {part: k for k, part in enumerate(subterms(*sources))}

    def form(self, term: Term) -> Term:
        if term.is_scalar:
            return self._poly(self.world.scalar(term))
        form, parts = self.world.matrix(term), []
        for word in sorted(form, key=lambda word: (not word, self._order(*word))):
            letters = [self._letter(a) for a in word] or [build.identity(term.rows)]
            parts.append(_scaled(self._poly(form[word]), letters))
        return _sum(parts) if parts else build.zeros(term.shape)

    def _order(self, *terms: Term) -> list[int]:
        return [self.place.get(p, len(self.place)) for p in subterms(*terms) if p.op is Op.SYMBOL]

    def _poly(self, poly: Poly) -> Term:
        if scalars.is_zero(self.world, poly):
            return build.ZERO
        if len(poly) > 1 and any(is_base(a) and k < 0 for powers in poly for a, k in powers):
            c, powers = scalars.factored(self.world.variant(careful=True), poly)
            return self._monomial(powers, c)
        ordered = sorted(poly, key=lambda powers: self._order(*(atom for atom, _ in powers)))
        return _sum([self._monomial(powers, poly[powers]) for powers in ordered])

    def _monomial(self, powers: Monomial, c: Rational) -> Term:
        top: list[Term] = []
        bottom: list[Term] = []
        exponent, plain = scalars.split_exponent(self.world, powers)
        for atom, k in sorted(plain, key=lambda pair: (pair[0].size, self._order(pair[0]))):
            if is_base(atom):
                scale = self._tidy_scale(self.world.scalar(atom)) if k % 1 == 0 else UNITY.constant
                c, shown = c / scale ** int(k), self._poly(self.world.scalar(atom) * scale)
            else:
                shown = self._product(atom.args) if atom.op is Op.MUL else self._letter(atom)
            (top if k > 0 else bottom).append(_raised(shown, abs(k)))
        return _fraction(c, top + self._exponentials(exponent), bottom)

    def _tidy_scale(self, base: Poly) -> Rational:
        """What gives a sum whole coefficients, and a plus sign where it is known to be positive."""
        scale = UNITY.constant * lcm(*(int(c.denominator) for c in base.values()))
        flip = self.world.is_(base, "<=") or (base.constant < 0 and not self.world.is_(base, ">="))
        return -scale if flip else scale

    def _exponentials(self, exponent: Poly) -> list[Term]:
        """exp(k log b) is written bᵏ."""
        found = []
        for log in [atom for atom in exponent.atoms if is_call(atom, "log")]:
            if line := exponent.linear_in(log):
                found.append(self.form(log.args[0]) ** self._poly(line[0]))
                exponent = line[1]
        return found + ([build.function("exp", self._poly(exponent))] if exponent else [])

    def _product(self, word: Word) -> Term:
        """A product uᵀ…v in the author's order, or an entry if it starts or ends with eᵢ."""
        mirror = matrices.mirrored(self.world, word)
        if self._order(word[-1]) < self._order(word[0]) and [*mirror.values()] == [UNITY]:
            [word] = mirror
        i, j = matrices.unit_index(word[0]), matrices.unit_index(word[-1])
        inner = [self._letter(a) for a in word[bool(i) : len(word) - bool(j)]]
        if not (i or j):
            return mul(*inner)
        if len(inner) == 1 and inner[0].op is Op.TRANSPOSE:
            inner, i, j = [inner[0].args[0]], j, i
        return build.entry(mul(*inner), *(self.form(index) if index else ONE for index in (i, j)))

    def _letter(self, term: Term) -> Term:
        match term:
            case Term(Op.APPLY, args, derivatives.Partial(name, by, _)):
                return self._derivative(name, by, [self.form(arg) for arg in args])
            case Term(Op.APPLY, args, derivatives.LEGENDRE):
                return build.function("legendre", *map(self.form, args))
            case Term(Op.TRANSPOSE, (plain,)):
                return build.transpose(self._letter(plain))
            case Term(Op.CASES, args):
                values, whens = map(self.form, args[::2]), map(self._statement, args[1::2])
                return build.cases(*zip(values, whens))
            case Term(op) if op in SCOPE:
                return self._binder(term)
        return with_args(term, map(self.form, term.args))

    def _binder(self, term: Term) -> Term:
        counts = term.op in (Op.SUM, Op.PRODUCT)
        used = {symbol.data for whole in (term, *self.sources) for symbol in whole.free}
        name = next((name for name in ("ijklrs" if counts else "xtuv") if name not in used), "i")
        new = fresh(build.symbol(name, *term.args[0].shape), term)
        _, body, *rest = rebound(term, new).args
        inside = self.world.assuming(build.in_range(new, *rest)) if counts else self.world
        return with_args(term, [new, Textbook(inside, *self.sources).form(body), *rest])

    def _statement(self, term: Term) -> Term:
        written = self.form if term.op is Op.RELATION else self._statement
        return with_args(term, map(written, term.args))

    def _derivative(self, name: str, by: tuple[int, ...], args: list[Term]) -> Term:
        variables = list(args)
        for k in dict.fromkeys(by):
            if args[k].op is not Op.SYMBOL or sum(args[k] in a.free for a in args) > 1:
                variables[k] = fresh(build.symbol("u", *args[k].shape), *args, *variables)
        shape = next((p.shape for p in self.place if (p.op, p.data) == (Op.APPLY, name)), SCALAR)
        result = build.apply(name, variables, shape)
        if name == derivatives.LEGENDRE:
            result = build.function("legendre", *variables)
        for k in by:
            result = build.derivative(variables[k], result)
        return substitute(result, {variables[k]: args[k] for k in by})


def _raised(base: Term, k: Rational) -> Term:
    if k * 2 == 1:
        return build.function("sqrt", base)
    return base if k == 1 else base**k


def _fraction(c: Rational, top: list[Term], bottom: list[Term]) -> Term:
    top = [number(abs(c.numerator))] * (abs(c.numerator) != 1) + top
    if c.denominator != 1 and not bottom and any(map(has_matrices, top)):
        result = mul(div(ONE, number(c.denominator)), *top)
    else:
        bottom = [number(c.denominator)] * (c.denominator != 1) + bottom
        result = div(mul(*top), mul(*bottom)) if bottom else mul(*top)
    return result if c > 0 else neg(result)


def _scaled(c: Term, letters: list[Term]) -> Term:
    if c.op is Op.NEG:
        return neg(_scaled(c.args[0], letters))
    spread = c.op is Op.MUL and all(factor.is_scalar for factor in c.args)
    return mul(*(c.args if spread else [] if c is ONE else [c]), *letters)


def _sum(parts: list[Term]) -> Term:
    """A sum that starts with a plus sign if it can."""
    first = next((k for k, part in enumerate(parts) if part.op is not Op.NEG), 0)
    return add(*parts[first : first + 1], *parts[:first], *parts[first + 1 :])

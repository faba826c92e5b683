"""A normal form written as a textbook would: fractions, plain entries, the author's order."""

from symreg.prove.normal import derivatives, matrices, scalars
from symreg.prove.normal.world import World
from symreg.prove.poly import Monomial, Poly, Rational
from symreg.prove.words import Word
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import add, div, mul, neg, number
from symreg.terms.term import SCOPE
from symreg.terms.walk import fresh, substitute, subterms, with_args

INDEX_NAMES = "ijklrs"


class Textbook:
    def __init__(self, world: World, *sources: Term) -> None:
        """Parts keep the order in which they first occur in `sources`."""
        self.world = world
        self.place = {part: k for k, part in enumerate(subterms(*sources))}

    def form(self, term: Term) -> Term:
        if term.is_scalar:
            return self._poly(self.world.scalar(term))
        words = sorted(
            self.world.matrix(term).items(), key=lambda pair: (not pair[0], self._order(*pair[0]))
        )
        parts = [
            self._scaled(c, [self._letter(a) for a in word] or [build.identity(term.rows)])
            for word, c in words
        ]
        return _sum(parts) if parts else build.zeros(term.shape)

    def _order(self, *terms: Term) -> list[int]:
        return [self.place.get(p, len(self.place)) for p in subterms(*terms) if p.op is Op.SYMBOL]

    def _scaled(self, coefficient: Poly, letters: list[Term]) -> Term:
        c = self._poly(coefficient)
        sign, c = (neg, c.args[0]) if c.op is Op.NEG else (lambda x: x, c)
        return sign(
            mul(
                *(
                    []
                    if c is ONE
                    else c.args
                    if c.op is Op.MUL and all(a.is_scalar for a in c.args)
                    else [c]
                ),
                *letters,
            )
        )

    def _poly(self, poly: Poly) -> Term:
        if len(poly) > 1 and any(
            scalars.is_base(a) and k < 0 for powers in poly for a, k in powers
        ):
            if scalars.is_zero(self.world, poly):
                return build.ZERO
            return self._monomial(*scalars.factored(self.world.variant(careful=True), poly)[::-1])
        ordered = sorted(poly, key=lambda powers: self._order(*(atom for atom, _ in powers)))
        return _sum([self._monomial(powers, poly[powers]) for powers in ordered])

    def _monomial(self, powers: Monomial, c: Rational) -> Term:
        top: list[Term] = []
        bottom: list[Term] = []
        exponent = Poly.sum(
            self.world.scalar(a.args[0]) * k for a, k in powers if scalars.is_call(a, "exp")
        )
        plain = [pair for pair in powers if not scalars.is_call(pair[0], "exp")]
        for atom, k in sorted(plain, key=lambda pair: (pair[0].size, self._order(pair[0]))):
            if scalars.is_base(atom) and k % 1 == 0:
                base = self.world.scalar(atom)
                scale = self._tidy_scale(base)
                c, shown = c / scale ** int(k), self._poly(base * scale)
            else:
                shown = self._atom(atom)
            (top if k > 0 else bottom).append(_raised(shown, abs(k)))
        top += self._exponentials(exponent)
        top = [number(abs(c.numerator))] * (abs(c.numerator) != 1) + top
        if not bottom and c.denominator != 1 and any(not p.is_scalar for p in subterms(*top)):
            result = mul(div(ONE, number(c.denominator)), *top)
        else:
            bottom = [number(c.denominator)] * (c.denominator != 1) + bottom
            result = div(mul(*top), mul(*bottom)) if bottom else mul(*top)
        return result if c > 0 else neg(result)

    def _tidy_scale(self, base: Poly) -> Rational:
        """What gives a sum whole coefficients, and a plus sign where it is known to be positive."""
        from math import lcm

        scale = base.lead / base.lead * lcm(*(int(c.denominator) for c in base.values()))
        negative = self.world.is_(base, "<=") or (
            base.constant < 0 and not self.world.is_(base, ">=")
        )
        return -scale if negative else scale

    def _exponentials(self, exponent: Poly) -> list[Term]:
        """exp(k log b) is written bᵏ."""
        found = []
        for log in [atom for atom in exponent.atoms if scalars.is_call(atom, "log")]:
            parts = exponent.by_degree(log)
            if parts.keys() <= {0, 1} and 1 in parts:
                found.append(build.power(self.form(log.args[0]), self._poly(parts[1])))
                exponent = parts.get(0, Poly())
        return found + ([build.function("exp", self._poly(exponent))] if exponent else [])

    def _atom(self, atom: Term) -> Term:
        if atom.op is Op.MUL:
            return self._product(atom.args)
        return self._poly(self.world.scalar(atom)) if scalars.is_base(atom) else self._letter(atom)

    def _product(self, word: Word) -> Term:
        mirror = self.world.matrix(build.transpose(mul(*word[1:])))
        if (
            len(mirror) == 1
            and self._order(word[-1]) < self._order(word[0])
            and word[0].op is Op.TRANSPOSE
        ):
            word = (
                (*next(iter(mirror)), word[0].args[0]) if [*mirror.values()][0].value == 1 else word
            )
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
                return self._derivative(term, name, by, [self.form(arg) for arg in args])
            case Term(Op.APPLY, args, derivatives.LEGENDRE):
                return build.function("legendre", *map(self.form, args))
            case Term(Op.TRANSPOSE, (plain,)):
                return build.transpose(self._letter(plain))
            case Term(Op.CASES, args):
                return build.cases(
                    *zip(map(self.form, args[::2]), map(self._statement, args[1::2]))
                )
            case Term(op, (variable, body, *rest)) if op in SCOPE:
                used = {
                    part.data
                    for part in subterms(term, *self.place)
                    if part.op is Op.SYMBOL
                    and (part in term.free or part not in self.place or not part.is_scalar)
                }
                names = INDEX_NAMES if op in (Op.SUM, Op.PRODUCT) else "xtuv"
                new = fresh(
                    build.symbol(next((n for n in names if n not in used), "i"), *variable.shape),
                    term,
                )
                inner = self
                if op in (Op.SUM, Op.PRODUCT):
                    inner = Textbook(self.world.assuming(build.in_range(new, *rest)), *self.place)
                shown = inner.form(substitute(body, {variable: new}))
                return with_args(
                    term, [new, shown, *(substitute(r, {variable: new}) for r in rest)]
                )
        return with_args(term, map(self.form, term.args))

    def _statement(self, term: Term) -> Term:
        return with_args(
            term, map(self.form if term.op is Op.RELATION else self._statement, term.args)
        )

    def _derivative(self, term: Term, name: str, by: tuple[int, ...], args: list[Term]) -> Term:
        original = next((p for p in self.place if p.op is Op.APPLY and p.data == name), None)
        shape = original.shape if original else (ONE, ONE)
        variables = list(args)
        for k in dict.fromkeys(by):
            taken = args[k].op is not Op.SYMBOL or any(
                args[k] in a.free for a in args[:k] + args[k + 1 :]
            )
            variables[k] = (
                fresh(build.symbol("u", *args[k].shape), *args, *variables) if taken else args[k]
            )
        result = (
            build.function("legendre", *variables)
            if name == derivatives.LEGENDRE
            else build.apply(name, variables, shape)
        )
        for k in by:
            result = build.derivative(variables[k], result)
        return substitute(result, {variables[k]: args[k] for k in by})


def _raised(base: Term, k: Rational) -> Term:
    if k * 2 == 1:
        return build.function("sqrt", base)
    return base if k == 1 else build.power(base, number(k))


def _sum(parts: list[Term]) -> Term:
    """A sum that starts with a plus sign if it can."""
    first = next((k for k, part in enumerate(parts) if part.op is not Op.NEG), 0)
    return add(*parts[first : first + 1], *parts[:first], *parts[first + 1 :])

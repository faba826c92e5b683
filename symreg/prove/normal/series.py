"""Asymptotic series as h falls to 0, with a bound on what is left out.

A *gauge* is a product of powers of h, of log h and of exponentials that blow up or die out.
Any two gauges can be compared, given the signs of the constants in them.
"""

from collections.abc import Callable, Iterable
from functools import cmp_to_key, reduce
from math import factorial, prod
from typing import NamedTuple

from gmpy2 import mpq

from symreg.prove.attempt import Unsupported
from symreg.prove.normal import closed_sums, derivatives, elementary, randomness, scalars
from symreg.prove.normal.scalars import is_call
from symreg.prove.normal.world import World
from symreg.prove.poly import UNITY, Monomial, Poly, Rational, monomial
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import function
from symreg.terms.chance import MOMENTS
from symreg.terms.conditions import smooth_at
from symreg.terms.walk import substitute, subterms


class TooFewTerms(Exception):
    """All that was kept cancelled; a longer series may tell more."""


class Series(NamedTuple):
    terms: dict[Monomial, Poly]  # each gauge with its coefficient, all larger than the error
    error: Monomial | None = None  # None if nothing is left out

    @property
    def poly(self) -> Poly:
        return Poly.sum(c * Poly.of(gauge) for gauge, c in self.terms.items())


class Expansion:
    def __init__(self, world: World, h: Term, length: int) -> None:
        self.world, self.h, self.length = world, h, length
        self.log = function("log", h)

    def compare(self, a: Monomial, b: Monomial) -> int:
        """1 if a/b blows up, −1 if it dies out, 0 if the gauges are the same."""
        ratio = dict(monomial([*a, *((atom, -k) for atom, k in b)]))
        logs, degree = ratio.pop(self.log, 0), ratio.pop(self.h, 0)
        if ratio:
            exponent = scalars.split_exponent(self.world, tuple(ratio.items()))[0]
            total = self.exact(exponent + Poly.atom(self.log) * degree)
            if total.terms:
                return self.sign(total)
            if not logs:
                raise Unsupported  # one gauge in two forms
            degree = 0
        return -_sign(degree) or _sign(logs)

    def largest(self, gauges: Iterable[Monomial | None]) -> Monomial | None:
        known = [gauge for gauge in gauges if gauge is not None]
        return max(known, key=cmp_to_key(self.compare), default=None)

    def exact(self, poly: Poly, error: Monomial | None = None) -> Series:
        """A polynomial in gauges, less what the error swallows."""
        self.world.attempt.spend(len(poly))
        groups = scalars.tidy(self.world, poly).split(self.h).items()
        terms = {gauge: c for gauge, c in groups if not scalars.is_zero(self.world, c)}
        if not all(a in (self.h, self.log) or is_call(a, "exp") for g in terms for a, _ in g):
            raise Unsupported
        kept = {g: c for g, c in terms.items() if error is None or self.compare(g, error) > 0}
        return Series(kept, error)

    def lead(self, series: Series) -> tuple[Monomial, Poly]:
        gauge = self.largest(series.terms)
        if gauge is None:
            raise Unsupported if series.error is None else TooFewTerms
        return gauge, series.terms[gauge]

    def sign(self, series: Series) -> int:
        """The sign that the series ends up with."""
        gauge, c = self.lead(series)
        flips = (-1) ** int(dict(gauge).get(self.log, 0) % 2)
        for world in (self.world, self.world.variant(careful=True)):
            for sign, relation in ((1, ">"), (-1, "<")):
                if world.is_(c, relation):
                    return sign * flips
        self.world.ask(c)
        raise Unsupported

    def size(self, series: Series) -> Monomial | None:
        return self.largest([*series.terms, series.error])

    def plus(self, parts: list[Series]) -> Series:
        return self.exact(Poly.sum(p.poly for p in parts), self.largest(p.error for p in parts))

    def times(self, a: Series, b: Series) -> Series:
        pairs = [(x.error, self.size(y)) for x, y in ((a, b), (b, a)) if x.error is not None]
        errors = [monomial(error + size) for error, size in pairs if size is not None]
        return self.exact(a.poly * b.poly, self.largest(errors))

    def of(self, poly: Poly) -> Series:
        parts = []
        for powers, c in poly.split(self.h).items():
            exponent, others = scalars.split_exponent(self.world, powers)
            found = [self._exp(self.of(exponent))] if exponent else []
            found += [self._raised(self._atom(atom), k) for atom, k in others]
            parts.append(reduce(self.times, found, self.exact(c)))
        return self.plus(parts)

    def _composed(self, small: Series, coefficient: Callable[[int], Rational]) -> Series:
        """Σ coefficient(j) · smallʲ, for a power series that converges near 0."""
        size = self.size(small)
        if size is None:
            return self.exact(Poly.number(coefficient(0)))
        if self.compare(size, ()) >= 0:
            raise TooFewTerms
        error = monomial((atom, k * self.length) for atom, k in size)
        parts, power = [Series({}, error)], Series({(): UNITY})
        for j in range(self.length):
            if c := coefficient(j):
                parts.append(self.exact(power.poly * c, power.error))
            power = self.times(power, small)
            power = self.exact(power.poly, self.largest([power.error, error]))
        return self.plus(parts)

    def _relative(self, series: Series) -> tuple[Poly, Series]:
        """t and a small δ with series = t(1 + δ)."""
        gauge, c = self.lead(series)
        if not (self.world.is_(c, "!=") or self.world.variant(careful=True).needs(c, "!=")):
            raise Unsupported
        lead = c * Poly.of(gauge)
        rest = Series({g: d for g, d in series.terms.items() if g != gauge}, series.error)
        return lead, self.times(rest, self.exact(scalars.power(self.world, lead, -1)))

    def _raised(self, series: Series, k: Rational) -> Series:
        if k > 0 and k % 1 == 0:
            self.world.attempt.spend(int(k))
            return reduce(self.times, [series] * int(k))
        if k > 0 and not series.terms and series.error is not None:
            return Series({}, monomial((atom, j * k) for atom, j in series.error))
        lead, small = self._relative(series)
        raise_to = elementary.absolute_power if k % 1 else scalars.power
        front = self.exact(raise_to(self.world, lead, k if k % 1 else int(k)))
        rest = self._composed(small, lambda j: prod(mpq(k - i, i + 1) for i in range(j)))
        return self.times(front, rest)

    def _exp(self, series: Series) -> Series:
        small = {g: c for g, c in series.terms.items() if self.compare(g, ()) < 0}
        front = elementary.exponential(self.world, series.poly - Series(small).poly)
        rest = self._composed(Series(small, series.error), lambda j: mpq(1, factorial(j)))
        return self.times(self.exact(front), rest)

    def _log(self, series: Series) -> Series:
        lead, small = self._relative(series)
        rest = self._composed(small, lambda j: j and mpq((-1) ** (j + 1), j))
        return self.plus([self.exact(elementary.logarithm(self.world, lead)), rest])

    def _term(self, term: Term) -> Series:
        return self.of(self.world.scalar(term))

    def _atom(self, atom: Term) -> Series:
        match atom:
            case _ if atom is self.h or atom is self.log:
                return self.exact(Poly.atom(atom))
            case Term(Op.ADD | Op.NEG):
                return self._term(atom)
            case Term(Op.FUNCTION, (x,), "log"):
                return self._log(self._term(x.args[0] if is_call(x, "abs") else x))
            case Term(Op.FUNCTION, (x,), "abs"):
                inner = self._term(x)
                return self.exact(inner.poly * self.sign(inner), inner.error)
            case Term(Op.CASES, (_, when, *_)) if scalars.is_comparison(atom):
                positive = self.sign(self._term(when.args[0])) > 0
                return self.exact(Poly.number(int(positive and when.data == ">")))
            case Term(Op.POW, (base, exponent)):
                return self._power(base, exponent)
        if derivatives.is_smooth(self.world, atom, self.h, build.ZERO):
            return self._taylor(atom)
        match atom:
            case Term(Op.FUNCTION, _, "sin" | "cos"):
                return Series({}, ())
            case Term(Op.FUNCTION, (x,), "erf" | "arctan"):
                return self._saturated(atom.data, self._term(x))
        raise Unsupported

    def _taylor(self, atom: Term) -> Series:
        # However sure X ≠ 0 is, outcomes may come so near 0 that the mean of h/(X² + h²) stays.
        means = (part for part in subterms(atom) if part.op in MOMENTS and self.h in part.free)
        needs = (c for mean in means for c in smooth_at(mean, self.h, build.ZERO))
        if any(randomness.limits_outcomes(self.world, c) for c in needs):
            raise Unsupported
        self.world.uses("Taylor's theorem")
        parts, derivative = [], atom
        for j in range(self.length):
            at_zero = self.world.scalar(substitute(derivative, {self.h: build.ZERO}))
            parts.append(at_zero * Poly.of([(self.h, j)]) / factorial(j))
            derivative = build.derivative(self.h, derivative)
        return self.exact(Poly.sum(parts), ((self.h, self.length),))

    def _power(self, base: Term, exponent: Term) -> Series:
        b, e = self._term(base), self._term(exponent)
        if self.h in base.free and self.sign(b) > 0:
            return self._exp(self.times(e, self._log(b)))
        if build.value_of(base) == -1:
            return Series({}, ())
        shrinks = self.h not in base.free and closed_sums.within_one(self.world, base)
        if shrinks and self.sign(e) > 0 and self.compare(self.lead(e)[0], ((self.h, -1),)) >= 0:
            return Series({}, ((self.h, self.length),))
        raise Unsupported

    def _saturated(self, name: str, argument: Series) -> Series:
        gauge, _ = self.lead(argument)
        if self.compare(gauge, ()) <= 0:
            raise Unsupported
        top = build.PI / 2 if name == "arctan" else ONE
        speed = 1 if name == "arctan" else self.length
        error = monomial((atom, -k * speed) for atom, k in gauge)
        return self.exact(self.world.scalar(top) * self.sign(argument), error)


def _sign(value: Rational) -> int:
    return (value > 0) - (value < 0)

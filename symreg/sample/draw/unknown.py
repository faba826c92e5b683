"""Finding a value for one unknown that meets the facts which fall to it.

A proposal has the unknown's properties by construction. Equations that are affine in it are then
solved, and what still fails is repaired.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

from symreg.sample.draw import forms
from symreg.sample.draw.clauses import gram_root
from symreg.sample.draw.forms import Form, Supply
from symreg.sample.draw.repair import repairs
from symreg.sample.draw.solve import Candidate, Demand, Equations
from symreg.sample.evaluate.domains import Bounds, is_over_reals
from symreg.sample.evaluate.scope import Truth
from symreg.sample.evaluate.statements import semidefinite, truth
from symreg.sample.numbers import matrices, spectra
from symreg.sample.numbers.ball import HALF, ONE
from symreg.sample.numbers.matrices import Matrix
from symreg.sample.trouble import Circular, Rejected
from symreg.terms import Op

if TYPE_CHECKING:
    from symreg.sample.draw.point import Point

# After the temper that was asked for, the ones most likely to meet a bound.
FALLBACKS = (
    *("positive", "plain", "small", "shares", "negative", "integers"),
    *("large", "squares", "positive", "plain", "small"),
)
REPAIRS = {False: (4, 8), True: (1, 4, 8)}  # after which attempts; sooner for a curved equation


@dataclass
class Unknown:
    point: Point
    form: Form
    place: Callable[[Matrix], list[Demand]]  # gives the unknown a value
    counter: bool = False
    draw: Callable[[Supply], Matrix] | None = None  # in place of the form's own way

    def settle(
        self, temper: str, wish: Matrix | None = None, firm: bool = False
    ) -> tuple[Matrix, Truth]:
        """A value, and how surely it meets the facts. A firm wish is not traded for another."""
        self.demands = self.place(wish or self.form.matrix([ONE] * len(self.form.cells)))
        self.has_equations = any(demand.is_equation for demand in self.demands)
        self.first_kind = self.point.dice.pick(range(forms.KINDS))
        if wish and (found := self._accept(Candidate(wish), hints=False)):
            return found
        for attempt, mood in enumerate(() if wish and firm else (temper, *FALLBACKS)):
            with suppress(ArithmeticError):
                for candidate, hints in self._candidates(mood, attempt):
                    if found := self._accept(candidate, hints):
                        return found
                    if self.has_equations and self.equations.leave_no_choice:
                        raise Rejected
        raise Rejected

    @cached_property
    def equations(self) -> Equations:
        return Equations(self)

    @cached_property
    def bounds(self) -> Bounds:
        bounds = Bounds(low=ONE if "natural" in self.form.qualities else -inf)
        for scope, statement, subject, _ in self.demands:
            with suppress(ArithmeticError):
                bounds.read(scope, [statement], subject)
        if self.counter and not self.form.whole and bounds.high - bounds.low > 1:
            # Nothing says that it is whole, so it keeps to the values that a reader would expect.
            bounds.whole = True
            bounds.low = ONE if type(bounds.low) is float and bounds.high >= 1 else bounds.low
        bounds.whole |= self.form.whole
        if bounds.low > bounds.high:
            raise Rejected
        return bounds

    def _candidates(self, temper: str, attempt: int) -> Iterator[tuple[Candidate, bool]]:
        """A proposal and perhaps its repairs, each with whether hints are to be followed."""
        supply = self.point.dice.numbers(temper, self.bounds, self.counter)
        proposal = self._constructed(supply) if attempt % 3 < 2 else None
        proposal = proposal or Candidate(self._drawn(supply, attempt))
        yield proposal, attempt % 4 < 3
        # Against a fact that is itself only sampled, a repair would be slow and mean little.
        sampled = any(is_over_reals(demand.statement) for demand in self.demands)
        if attempt in REPAIRS[self.has_equations and self.equations.curved] and not sampled:
            yield from ((mended, False) for mended in repairs(self, proposal.value))

    def _drawn(self, supply: Supply, attempt: int) -> Matrix:
        if self.draw:
            return self.draw(supply)
        if 0 < attempt <= forms.KINDS and self.has_equations and self.equations.curved:
            return forms.special(self.point.dice, self.form, supply, attempt + self.first_kind)
        return self.form.draw(self.point.dice, supply)

    def _constructed(self, supply: Supply) -> Candidate | None:
        """A value for X in X ⪰ M, XᵀX = M or XXᵀ = M."""
        for scope, statement, subject, _ in self.demands:
            if statement.op is not Op.RELATION or subject.is_scalar:
                continue
            for side, other, direction in zip(statement.args, statement.args[::-1], (1, -1)):
                if subject in other.free:
                    continue
                if side is subject and statement.data[:2] in ("<<", ">>"):
                    n, upward = self.form.rows, direction * (1 if statement.data[0] == ">" else -1)
                    slack = forms.semidefinite(n, supply, self.point.dice.pick((n, max(n - 1, 1))))
                    value = matrices.plus(scope.matrix(other), matrices.scaled(upward, slack))
                    return Candidate(value)
                if statement.data == "=" and gram_root(side) is subject and not self.form.mirror:
                    factor = self._factor(scope.matrix(other), tall=side.args[1] is subject)
                    return Candidate(factor, frozenset([statement])) if factor else None
        return None

    def _factor(self, gram: Matrix, tall: bool) -> Matrix | None:
        rows, columns = self.form.rows, self.form.columns
        rank = len(matrices.reduce_rows(gram, len(gram))[1])
        if semidefinite(gram) is not Truth.YES or rank > min(rows, columns):
            raise Rejected
        if len(gram) > min(rows, columns) or len(self.form.cells) < rows * columns:
            return None
        root = spectra.fractional_power(gram, HALF)
        frame = forms.orthonormal(self.point.dice, rows, columns)
        return matrices.times(frame, root) if tall else matrices.times(root, frame)

    def _accept(self, candidate: Candidate, hints: bool) -> tuple[Matrix, Truth] | None:
        with suppress(ArithmeticError):
            if self.has_equations and not candidate.solved:
                candidate = self.equations.project(candidate.value, hints)
            found = Truth.YES
            for demand in self.place(candidate.value):
                if demand.hint and (demand.is_equation or not hints):
                    continue
                try:
                    holds = truth(demand.scope, demand.statement)
                except Circular:
                    holds = found = Truth.LIKELY
                if holds < Truth.LIKELY:
                    return None
                found = found if demand.statement in candidate.solved else min(found, holds)
            return candidate.value, found
        return None

"""Sizes that nobody wrote down, such as that of I: they are open until a use fixes them."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from itertools import islice, product

from symreg.errors import ShapeError
from symreg.terms import ONE, Op, Term, build
from symreg.terms.sizes import size
from symreg.terms.walk import substitute, symbols


def is_open(term: Term) -> bool:
    return term.op is Op.SYMBOL and term.data[0] == "?"


class Sizes:
    def __init__(self) -> None:
        self._open: dict[Hashable, Term] = {}
        self._values: dict[Term, Term] = {}
        self._likely: list[tuple[Term, Term]] = []
        self.unsettled = False  # whether a term built since `settle` may hold an open size

    def open(self, owner: Hashable) -> Term:
        if owner not in self._open:
            self._open[owner] = build.symbol(f"?{len(self._open):04}")
            self.unsettled = True
        return self.value(self._open[owner])

    def value(self, term: Term) -> Term:
        while known := {x: self._values[x] for x in term.free if x in self._values}:
            term = known.get(term) or size(substitute(term, known))
        return term

    def current(self, term: Term) -> Term:
        """The term with its shape brought up to date. Its parts are not, so it is only a draft."""
        if not self.unsettled:
            return term
        shape = self.value(term.rows), self.value(term.columns)
        return term if shape == term.shape else Term(term.op, term.args, term.data, shape)

    def unify(self, a: Term, b: Term) -> bool:
        a, b = self.value(a), self.value(b)
        if a is b:
            return True
        if ONE in (a, b):
            return False  # that would make a vector a scalar, which is for `kinds` to say
        if is_open(a) and is_open(b):
            a, b = sorted((a, b), key=repr)  # the older one stays
        for this, other in ((b, a), (a, b)):
            if is_open(this) and this not in other.free:
                self._values[this] = other
                return True
        return self._unify_compound(a, b)

    def _unify_compound(self, a: Term, b: Term) -> bool:
        """Sizes such as ?·n and mn, from Kronecker products and blocks."""
        opens = [part for part in symbols(a, b) if is_open(part)]
        known = [part for part in symbols(b, a) if not is_open(part)]
        small = [build.number(k) for k in (2, 3, 4)]
        for unknowns, candidates in (
            ([x for x in opens if x not in b.free], symbols(b) + small),
            ([x for x in opens if x not in a.free], symbols(a) + small),
            (opens, known + small),
        ):
            trials = islice(product(candidates, repeat=len(unknowns)), 200)
            for trial in (dict(zip(unknowns, values)) for values in trials):
                if size(substitute(a, trial)) is size(substitute(b, trial)):
                    self._values |= trial
                    return True
        return False

    def suggest(self, a: Term, b: Term) -> None:
        """Make two sizes equal in the end, if nothing speaks against it."""
        if self.unsettled and any(map(is_open, a.free | b.free)):
            self._likely.append((a, b))

    def settle(self, named: list[Term], taken: Iterable[str]) -> None:
        """Give each size that is still open one of the `named` letters, or else a fresh one."""
        for a, b in self._likely:
            with suppress(ShapeError):
                self.unify(size(a), size(b))
        used = set(taken)
        letters = [*"nmpdkqrs", *(f"n_{{{k}}}" for k in range(len(self._open)))]
        spare = iter([*named, *(build.symbol(name) for name in letters if name not in used)])
        for unknown in self._open.values():
            if is_open(value := self.value(unknown)):
                self._values[value] = next(spare)
        self._likely, self.unsettled = [], False

    def fixed(self) -> set[Term]:
        """The letters that open sizes have turned out to be, or soon will."""
        values = [*self._values.values(), *(side for pair in self._likely for side in pair)]
        return {part for value in values for part in value.free}

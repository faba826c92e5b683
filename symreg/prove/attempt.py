"""One try at a proof: its budget, and a record of what it used."""

import itertools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import FrameType, ModuleType
from typing import Any, TypeVar

from symreg.clock import now
from symreg.terms import SCALAR, Op, Shape, Term
from symreg.terms.walk import rebound

CO_GENERATOR = 0x20  # as in `inspect`, which is slow to import
STEPS_PER_LOOK = 16  # at the clock, which costs more than a step
SYMPY_CALLS_PER_STEP = 30
T = TypeVar("T")


class Unsupported(Exception):
    """A rule met something it cannot handle. Other rules and methods may still apply."""


class NotANumber(Exception):
    """Infinity or an O(·) reached arithmetic, where ∞ − ∞ must not cancel."""


class OutOfBudget(BaseException):
    """Not an Exception, so that a library's `except Exception` cannot swallow it."""


class Attempt:
    """Steps are counted, so a verdict does not depend on the machine; the clock is a guard."""

    def __init__(self, steps: int, deadline: float = float("inf")) -> None:
        self.spent, self.limit, self.deadline = 0, steps, deadline
        self.theorems: dict[str, None] = {}
        self.ranges: dict[Term, tuple[Term, Term]] = {}  # of the indices that sums are opened at
        self.shared: dict[Any, Any] = {}  # work that holds under any facts
        self._next_look = 0
        self._serial = itertools.count()

    def spend(self, steps: int = 1) -> None:
        self.spent += steps
        if self.spent > self.limit:
            raise OutOfBudget("the search for a proof used up its budget of steps")
        if self.spent >= self._next_look:
            if now() > self.deadline:
                raise OutOfBudget("the search for a proof ran out of time")
            self._next_look = self.spent + STEPS_PER_LOOK

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Keep back all but this fraction of the steps that are left."""
        whole = self.limit
        self.limit = self.spent + int((whole - self.spent) * fraction)
        try:
            yield
        finally:
            self.limit = whole

    def fresh(self, shape: Shape = SCALAR) -> Term:
        """A symbol that nothing is known about. No user can type its name."""
        return Term(Op.SYMBOL, (), f"%{next(self._serial)}", shape)

    def unbound(self, binder: Term) -> tuple[Term, ...]:
        """The arguments of a binder, with a fresh symbol for its variable."""
        return rebound(binder, self.fresh(binder.args[0].shape)).args

    def library(self, name: str) -> ModuleType:
        """Import a heavy library. The clock stands still, so a first claim fares like any other."""
        start = now()
        module = import_module(name)
        self.deadline += now() - start
        return module

    def guarded(self, call: Callable[[], T]) -> T:
        """Run SymPy code that may not return, without signals, so also in a thread."""

        calls = itertools.count()

        def check(frame: FrameType, *_: object) -> None:
            # Python ignores what a finaliser raises, and generators and weakrefs have those.
            if next(calls) % SYMPY_CALLS_PER_STEP or frame.f_code.co_flags & CO_GENERATOR:
                return
            if frame.f_globals.get("__name__", "").startswith("sympy"):
                self.spend()

        previous = sys.gettrace()
        sys.settrace(check)
        try:
            return call()
        finally:
            sys.settrace(previous)

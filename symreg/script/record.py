"""What running a derivation yields: plain, frozen, picklable data.

Every `str` meant for a reader (titles, prose, reasons, captions, labels) is text in which
`$...$` is inline LaTeX and a blank line starts a new paragraph. Nothing else in it is markup.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Any, TypeVar

from symreg import show
from symreg.errors import InputError
from symreg.script.figure import Figure
from symreg.show.notebook import Displayable
from symreg.terms import Op, Term
from symreg.terms.claim import expander
from symreg.terms.walk import contains
from symreg.verdict.status import Status

if TYPE_CHECKING:
    from symreg.script.expression import Expr
    from symreg.verdict.judge import Verdict

_WEAKEST_FIRST = (Status.REFUTED, Status.UNKNOWN, Status.TESTED, Status.PROVED)


def weakest(statuses: Iterable[Status]) -> Status:
    """How strong something is that rests on steps of these statuses. `given` does not weaken."""
    present = set(statuses)
    return next((status for status in _WEAKEST_FIRST if status in present), Status.GIVEN)


class Role(StrEnum):
    ASSUMPTION = auto()
    DEFINITION = auto()
    THEOREM = auto()  # the conclusion of a named theorem
    EARLIER = auto()  # a result of another derivation, with the status it has there
    DEDUCTION = auto()  # judged by the engine


@dataclass(frozen=True)
class Place:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Notation:
    symbol: Term
    meaning: str


@dataclass(frozen=True)
class Prose:
    text: str


@dataclass(frozen=True)
class Step:
    number: int  # from 1, through the whole derivation
    role: Role
    statement: Term  # a chain is an AND of RELATIONs, each starting where the last one ended
    reason: str
    status: Status
    place: Place
    verdict: Verdict | None = None  # of a DEDUCTION
    rests_on: tuple[int, ...] = ()  # the earlier steps it names
    supposing: tuple[Term, ...] = ()  # local assumptions, shown with it as "if ..."
    conditions: tuple[Term, ...] = ()  # what it needs beyond the assumptions, such as x ≠ 0
    source: str = ""  # the name of the theorem, or of the derivation that it comes from
    note: str = ""  # how a doubtful step under it bears on it


@dataclass(frozen=True)
class Result(Displayable):
    key: str  # its name in Python
    title: str
    statement: Term
    meaning: str
    status: Status  # that of the weakest step under it
    step: int  # the step that it states
    conditions: tuple[Term, ...]  # every assumption and side condition that it rests on
    given: tuple[int, ...]  # the given steps under it
    definitions: tuple[Term, ...]  # of the names in it

    @property
    def formula(self) -> Expr:
        """The right-hand side, which has `to_sympy()` and `evaluate(...)`."""
        from symreg.script.expression import Statement

        return Statement(self.statement).rhs

    def to_sympy(self) -> Any:
        """The right-hand side, with definitions written out unless they name a derivative."""
        from symreg.terms.sympy_bridge import to_sympy

        plain = [fact for fact in self.definitions if not contains(fact, Op.DERIVATIVE)]
        return to_sympy(expander(plain)(self.formula.term))

    def __repr__(self) -> str:
        conditions = ", ".join(map(show.text, self.conditions))
        return f"<{self.status}: {show.text(self.statement)}{conditions and ' if '}{conditions}>"

    def evaluate(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Any:
        """The right-hand side at these numbers and NumPy arrays."""
        from symreg.script.evaluate import evaluate

        return evaluate(self.formula.term, {**(values or {}), **named}, self.definitions)


@dataclass(frozen=True)
class Pitfall:
    """A statement that is often printed and is wrong."""

    title: str
    statement: Term | None  # None if its shapes do not fit; `verdict.reason` then has them
    latex: str  # the statement as printed, if there is no term
    explanation: str  # what is right instead
    verdict: Verdict
    place: Place
    supposing: tuple[Term, ...] = ()  # the instance on which it is refuted

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def passed(self) -> bool:
        return self.status is Status.REFUTED


@dataclass(frozen=True)
class Check:
    """A derived formula against a solver. Of arrays, the entry that fares worst is shown."""

    name: str
    symbolic: float
    numeric: float
    error: float
    tolerance: float
    results: tuple[str, ...]  # the keys of the results that it checks
    place: Place

    @property
    def passed(self) -> bool:
        return self.error <= self.tolerance


Item = Prose | Step | Result | Pitfall | Figure
_Kind = TypeVar("_Kind", Step, Result, Pitfall, Figure)


@dataclass(frozen=True)
class Section:
    title: str  # empty for what comes before the first heading
    items: tuple[Item, ...]


@dataclass(frozen=True)
class Record(Displayable):
    name: str
    title: str
    lecture: str  # empty for a script that belongs to none
    introduction: str
    notation: tuple[Notation, ...]
    sections: tuple[Section, ...]  # figures are among their items only if they were asked for
    checks: tuple[Check, ...]
    values: Mapping[str, float]
    settings: Mapping[str, float]  # every key that can be set, with the value used
    seed: int

    @property
    def steps(self) -> tuple[Step, ...]:
        return self._all(Step)

    @property
    def results(self) -> tuple[Result, ...]:
        return self._all(Result)

    @property
    def pitfalls(self) -> tuple[Pitfall, ...]:
        return self._all(Pitfall)

    @property
    def figures(self) -> tuple[Figure, ...]:
        return self._all(Figure)

    @property
    def status(self) -> Status:
        return weakest(step.status for step in self.steps)

    @property
    def failed(self) -> bool:
        """A step was refuted, a cross-check failed, or a pitfall was not refuted."""
        passed = [check.passed for check in self.checks] + [p.passed for p in self.pitfalls]
        return self.status is Status.REFUTED or not all(passed)

    @property
    def ok(self) -> bool:
        return not self.failed and self.status is not Status.UNKNOWN

    def __getitem__(self, key: str) -> Result:
        results = {result.key: result for result in self.results}
        if key not in results:
            raise InputError(f"{self.name} has no result {key!r}; it has: {', '.join(results)}")
        return results[key]

    def _all(self, kind: type[_Kind]) -> tuple[_Kind, ...]:
        return tuple(i for section in self.sections for i in section.items if isinstance(i, kind))

"""What running a derivation yields: plain, frozen, picklable data.

Every `str` meant for a reader (titles, prose, reasons, captions, labels) is text in which
`$...$` and `$$...$$` are LaTeX, a blank line starts a new paragraph and "- " a list item. Nothing
else in it is markup.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, TypeVar

from symreg.errors import refuse_unknown
from symreg.inputs import Place
from symreg.script.expression import Expr, Statement
from symreg.script.figure import Figure
from symreg.show.notebook import Displayable
from symreg.terms import Op, Term
from symreg.terms.claim import expander
from symreg.terms.walk import contains
from symreg.verdict.judge import Verdict
from symreg.verdict.status import Status

_WEAKEST_FIRST = (Status.REFUTED, Status.UNKNOWN, Status.TESTED, Status.PROVED)


def weakest(statuses: Iterable[Status]) -> Status:
    """How strong something is that rests on steps of these statuses. `given` does not weaken."""
    return min(set(statuses) - {Status.GIVEN}, key=_WEAKEST_FIRST.index, default=Status.GIVEN)


class Role(StrEnum):
    ASSUMPTION = auto()
    DEFINITION = auto()
    THEOREM = auto()  # the conclusion of a named theorem
    EARLIER = auto()  # a result of another derivation, with the status it has there
    DEDUCTION = auto()  # judged by the engine


@dataclass(frozen=True)
class Heading:
    title: str


@dataclass(frozen=True)
class Step:
    number: int  # from 1, through the whole derivation
    role: Role
    statement: Statement
    reason: str
    status: Status  # that of the weakest step under it, unless it is given
    place: Place
    verdict: Verdict | None = field(repr=False)  # of a DEDUCTION
    rests_on: tuple[int, ...]  # the earlier steps it names
    supposing: tuple[Statement, ...]  # local assumptions, shown with it as "if ..."
    conditions: tuple[Statement, ...]  # what it needs beyond the assumptions, such as x ≠ 0
    source: str  # the name of the theorem, or of the derivation that it comes from
    note: str  # how a doubtful step under it bears on it


@dataclass(frozen=True)
class Result(Displayable):
    key: str  # its name in Python
    title: str
    statement: Statement
    meaning: str
    status: Status  # that of the weakest step under it
    step: int  # the step that it states
    conditions: tuple[Statement, ...]  # every assumption and side condition that it rests on
    given: tuple[int, ...]  # the given steps under it
    definitions: tuple[Term, ...]  # of the names in it

    def __repr__(self) -> str:
        conditions = ", ".join(map(str, self.conditions))
        return f"<{self.status}: {self.statement}{conditions and ' if '}{conditions}>"

    def to_sympy(self) -> Any:
        """The right-hand side, with definitions written out unless they name a derivative."""
        plain = [fact for fact in self.definitions if not contains(fact, Op.DERIVATIVE)]
        return Expr.of(expander(plain), self.statement.rhs).to_sympy()

    def evaluate(self, values: Mapping[Any, Any] | None = None, /, **named: Any) -> Any:
        """The right-hand side at these numbers and NumPy arrays."""
        return self.statement.rhs.evaluate(values, self.definitions, **named)


@dataclass(frozen=True)
class Pitfall:
    """A statement that is often printed and is wrong."""

    title: str
    statement: Statement | str  # LaTeX if its shapes do not fit; `verdict.reason` then has them
    explanation: str  # what is right instead
    verdict: Verdict = field(repr=False)
    place: Place
    supposing: tuple[Statement, ...] = ()  # the instance on which it is refuted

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
    place: Place

    @property
    def passed(self) -> bool:
        return self.error <= self.tolerance


Item = str | Heading | Step | Result | Pitfall | Figure
_Kind = TypeVar("_Kind")


@dataclass(frozen=True)
class Record(Displayable):
    name: str
    title: str
    introduction: str
    notation: Mapping[Term, str]  # symbols with their meanings
    items: tuple[Item, ...]  # in reading order; figures only if they were asked for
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
    def outcome(self) -> Status:
        """Its status, or `refuted` if a cross-check failed or a pitfall was not refuted."""
        passed = [check.passed for check in self.checks] + [p.passed for p in self.pitfalls]
        return self.status if all(passed) else Status.REFUTED

    @property
    def ok(self) -> bool:
        return self.outcome not in (Status.REFUTED, Status.UNKNOWN)

    def __repr__(self) -> str:
        return f"<{self.name}: {'failed' if self.outcome is Status.REFUTED else self.status}>"

    def __getitem__(self, key: str) -> Result:
        results = {result.key: result for result in self.results}
        refuse_unknown(key, results, f"result of {self.name}")
        return results[key]

    def _all(self, kind: type[_Kind]) -> tuple[_Kind, ...]:
        return tuple(item for item in self.items if isinstance(item, kind))

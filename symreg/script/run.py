"""From a draft to its record."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from symreg.errors import InputError
from symreg.script.draft import CrossCheck, Draft, Drawing, Heading, Trap
from symreg.script.errors import located
from symreg.script.figure import Figure, Panel
from symreg.script.judging import Judging, Outcome
from symreg.script.line import Conclusion, Line
from symreg.script.record import (
    Item,
    Notation,
    Pitfall,
    Place,
    Prose,
    Record,
    Result,
    Role,
    Section,
    Step,
)
from symreg.script.settings import settle
from symreg.script.trial import Trial
from symreg.terms import Op, Term
from symreg.terms.walk import conjuncts
from symreg.verdict.judge import Verdict
from symreg.verdict.status import Status


def run(draft: Draft, settings: Mapping[str, Any], seed: int, figures: bool) -> Record:
    if seed < 0:
        raise InputError(f"a seed cannot be negative, and {seed} is")
    values = settle(draft, settings)
    recorder = _Recorder(draft, Judging(seed))
    sections: list[tuple[str, list[Item]]] = [("", [])]
    for entry in draft.entries:
        if isinstance(entry, Heading):
            sections.append((entry.title, []))
        elif not isinstance(entry, Drawing):
            sections[-1][1].append(recorder.item(entry))
        elif figures:
            sections[-1][1].append(_figure(entry, seed, values))
    trials = [cross_check(check, seed, values) for check in draft.checks]
    return Record(
        name=draft.name,
        title=draft.title or "Derivation",
        lecture=draft.lecture,
        introduction=draft.introduction,
        notation=tuple(Notation(*pair) for pair in draft.notation.items()),
        sections=tuple(Section(title, tuple(items)) for title, items in sections if items),
        checks=tuple(check for trial in trials for check in trial.checks),
        values={key: value for trial in trials for key, value in trial.values.items()},
        settings=values,
        seed=seed,
    )


def cross_check(check: CrossCheck, seed: int, settings: Mapping[str, float]) -> Trial:
    trial = Trial(check.function.__name__, seed, settings, check.results)
    with _computing(check.place):
        check.function(trial)
        if not trial.checks:
            raise InputError("this cross-check compares nothing: call trial.compare(...)")
    return trial


def _figure(drawing: Drawing, seed: int, settings: Mapping[str, float]) -> Figure:
    with _computing(drawing.place):
        drawn = drawing.function(Trial(drawing.function.__name__, seed, settings))
        panels = tuple(drawn) if isinstance(drawn, list | tuple) else (drawn,)
        if not all(isinstance(panel, Panel) for panel in panels):
            raise InputError("a figure's function returns a Panel, or a list of them")
    return Figure(drawing.caption, drawing.alt, panels)


@contextmanager
def _computing(place: Place) -> Iterator[None]:
    """Run a script's numerical code. On small matrices, BLAS threads only wait on each other."""
    import numpy  # noqa: F401  # only a library that is loaded can be limited
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"), located(place, users_code=True):
        yield


class _Recorder:
    def __init__(self, draft: Draft, judging: Judging) -> None:
        self._judging = judging
        self._numbers = {line: number for number, line in enumerate(draft.lines, 1)}

    def item(self, entry: Prose | Line | Conclusion | Trap) -> Item:
        match entry:
            case Line():
                return self._step(entry)
            case Conclusion():
                return self._result(entry)
            case Trap():
                return self._pitfall(entry)
        return entry

    def _step(self, line: Line) -> Step:
        outcome = self._judging.outcome(line)
        given = line.role not in (Role.DEDUCTION, Role.EARLIER)
        return Step(
            number=self._numbers[line],
            role=line.role,
            statement=line.statement,
            reason=line.reason,
            status=Status.GIVEN if given else outcome.trust,
            place=line.place,
            verdict=outcome.verdict,
            rests_on=self._numbered([fact.line for fact in line.using]),
            supposing=_supposed(line),
            conditions=outcome.conditions,
            source=line.source,
            note="" if given else _note(outcome),
        )

    def _result(self, conclusion: Conclusion) -> Result:
        line = conclusion.line
        outcome = self._judging.outcome(line)
        under = self._judging.under(line)
        assumed = [f for f in outcome.facts if f.op is not Op.DEFINE or line.in_force[f].supposed]
        return Result(
            key=conclusion.key,
            title=conclusion.title,
            statement=conclusion.term,
            meaning=conclusion.meaning,
            status=self._judging.strength(line),
            step=self._numbers[line],
            conditions=(*assumed, *outcome.conditions),
            given=self._numbered([u for u in under if u.hypothesis or u.role is Role.THEOREM]),
            definitions=tuple(fact for fact in outcome.facts if fact.op is Op.DEFINE),
        )

    def _pitfall(self, trap: Trap) -> Pitfall:
        line = trap.line
        return Pitfall(
            title=trap.title,
            statement=line.statement if line else None,
            latex=trap.printed,
            explanation=trap.explanation,
            verdict=(
                self._judging.refute(line)
                if line
                else Verdict(Status.REFUTED, None, reason=trap.misfit)
            ),
            place=trap.place,
            supposing=_supposed(line) if line else (),
        )

    def _numbered(self, lines: list[Line]) -> tuple[int, ...]:
        return tuple(sorted({self._numbers[line] for line in lines if line in self._numbers}))


def _note(outcome: Outcome) -> str:
    own = outcome.verdict.status if outcome.verdict else None
    if outcome.trust in (Status.TESTED, Status.UNKNOWN) and own is not outcome.trust:
        tested = outcome.trust is Status.TESTED
        return f"It follows from a step that is {'only tested' if tested else 'not established'}."
    return "It was judged without the failed step that it names." if outcome.unused else ""


def _supposed(line: Line) -> tuple[Term, ...]:
    return tuple(conjuncts(*[earlier.statement for earlier in line.context if earlier.supposed]))

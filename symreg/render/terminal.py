"""Verdicts and derivations as text for a terminal."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from symreg.render import wording
from symreg.render.colour import paint
from symreg.show import plain, plain_prose
from symreg.show.source import INLINE_MATHS

if TYPE_CHECKING:
    from symreg.script.record import Pitfall, Record, Result, Step
    from symreg.verdict.judge import Verdict

MARGIN = 11
WIDEST = 100
GLUE = "\ue000"  # stands for a space at which a line may not end
# The last word on a derivation and its style, by its outcome.
OUTCOMES = {"given": ("ok", "proved"), "proved": ("ok", "proved"), "refuted": ("FAILED", "refuted")}
OUTCOMES |= {"tested": ("only tested", "tested"), "unknown": ("undecided", "unknown")}


def of_verdict(verdict: Verdict, width: int | None = None) -> str:
    page = _Page(width, MARGIN)
    page.add(_grounds(verdict), verdict.status, verdict.status)
    page.add(verdict.suggestion or "")
    for label, line in wording.details(verdict):
        page.add(line, label, "dim")
    return str(page)


def of_record(record: Record, width: int | None = None) -> str:
    from symreg.script.record import Heading, Pitfall, Result, Step

    page = _Page(width, MARGIN + 3)
    page.heading(f"{record.title} ({record.name})")
    for item in record.items:
        match item:
            case str():
                for paragraph in item.split("\n\n"):
                    page.add(paragraph, style="dim")
                    page.gap()
            case Heading():
                page.heading(item.title)
            case Step():
                _step(page, item)
            case Result():
                _result(page, item)
            case Pitfall():
                _pitfall(page, item)
    if record.checks:
        page.heading("Cross-checks")
        page.lines += _checks(record)
    page.gap()
    for label, numbers in (("values", record.values), ("settings", record.settings)):
        shown = (f"{k} = {v if isinstance(v, int) else f'{v:.7g}'}" for k, v in numbers.items())
        page.add(", ".join(shown), label, "dim")
    page.add(wording.tally([record]), *OUTCOMES[record.outcome])
    return str(page)


def of_result(result: Result) -> str:
    page = _Page(None, MARGIN)
    _result(page, result)
    return str(page).strip()


def overview(records: Sequence[Record]) -> str:
    """The last lines of a run of several derivations."""
    lines = [problem for record in records for problem in problems(record)]
    return "\n".join([*lines, f"{len(records)} derivations; {wording.tally(records)}"])


def problems(record: Record, allow_tested: bool = True) -> Iterator[str]:
    """A `file:line:` message for everything in a derivation that did not go through."""
    for step in record.steps:
        if step.status not in wording.SOUND and not (allow_tested and step.status == "tested"):
            status = paint(step.status, step.status)
            yield f"{step.place}: {status}  {plain(wording.formula(step))}"
            yield from (f"    {line}" for line in _doubts(step))
    for pitfall in record.pitfalls:
        if not pitfall.passed:
            yield f"{pitfall.place}: pitfall not refuted  {plain_prose(pitfall.title)}"
    for check in record.checks:
        if not check.passed:
            excess = f"error {check.error:.1e}, tolerance {check.tolerance:.1e}"
            yield f"{check.place}: cross-check failed  {plain_prose(check.name)}: {excess}"


class _Page:
    """Lines of text, each wrapped beside a margin that holds its label."""

    def __init__(self, width: int | None, margin: int) -> None:
        self.room = max(min(width, WIDEST) - margin, 20) if width else None
        self.margin = margin
        self.lines: list[str] = []

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def gap(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def heading(self, title: str) -> None:
        self.gap()
        self.lines.append(paint(plain_prose(title), "bold"))

    def add(self, prose: str, label: str = "", label_style: str = "", style: str = "") -> None:
        inline = re.sub(r"\$\$\s*(.+?)\s*\$\$", r"$\1$", prose, flags=re.DOTALL)
        for item in re.split(r"\n(?=- )", INLINE_MATHS.sub(self._unbroken, inline)):
            text = " ".join(item.split())
            for line in textwrap.wrap(text, self.room or len(text) + 1, break_long_words=False):
                padding = " " * max(self.margin - len(label), 1)
                line = line.replace(GLUE, " ")
                self.lines.append(paint(label, label_style) + padding + paint(line, style))
                label = ""

    def _unbroken(self, maths: re.Match[str]) -> str:
        """A formula that takes at most half a line stays on one."""
        text = plain(maths[1])
        return text.replace(" ", GLUE) if self.room and len(text) <= self.room / 2 else text


def _step(page: _Page, step: Step) -> None:
    label = f"{step.number:>3} {step.status}"
    page.add(wording.reason(step) or step.role, label, step.status, "dim")
    page.add(f"${wording.formula(step)}$")
    page.add(wording.provisos(step))
    if step.status not in wording.SOUND:
        for line in (*_doubts(step), f"at {step.place}"):
            page.add(line, style=step.status)


def _doubts(step: Step) -> list[str]:
    verdict = step.verdict
    found = [_grounds(verdict), verdict.suggestion] if verdict and not verdict.proof else []
    return [plain_prose(line) for line in (*found, step.note) if line]


def _grounds(verdict: Verdict) -> str:
    return str(verdict.counterexample or wording.grounds(verdict))


def _result(page: _Page, result: Result) -> None:
    page.gap()
    page.add(f"{result.title} ({result.status})", "result", result.status)
    page.add(f"${wording.formula(result)}$", style="bold")
    page.add(wording.stated(result.conditions, "if "))
    page.add(result.meaning, style="dim")
    page.gap()


def _pitfall(page: _Page, pitfall: Pitfall) -> None:
    page.gap()
    page.add(pitfall.title, "pitfall", "pitfall")
    page.add(f"${wording.formula(pitfall)}$")
    page.add(wording.stated(pitfall.supposing, "with "))
    outcome = "refuted" if pitfall.passed else f"NOT REFUTED, but {pitfall.status}"
    page.add(f"{outcome}: {_grounds(pitfall.verdict)}", style="" if pitfall.passed else "refuted")
    page.add(pitfall.explanation, style="dim")
    page.gap()


def _checks(record: Record) -> Iterator[str]:
    yield paint(f"{'':6} {'symbolic':>13} {'numeric':>13} {'error':>8} {'tolerance':>9}", "dim")
    for check in record.checks:
        mark = paint("passed", "proved") if check.passed else paint("FAILED", "refuted")
        values = f"{check.symbolic:13.7g} {check.numeric:13.7g}"
        margins = f"{check.error:8.1e} {check.tolerance:9.1e}"
        yield f"{mark} {values} {margins}  {plain_prose(check.name)}"

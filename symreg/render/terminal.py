"""Verdicts and derivations as text for a terminal. Colour is always added; a pipe strips it."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from symreg.render import wording
from symreg.show import plain, plain_prose

if TYPE_CHECKING:
    from symreg.script.record import Pitfall, Record, Result, Step
    from symreg.verdict.judge import Verdict

STYLES = {"bold": 1, "dim": 2, "given": 2, "unchecked": 2, "refuted": 31, "proved": 32}
STYLES |= {"tested": 33, "conditional": 33, "unknown": 35}
MARGIN = 11
WIDEST = 100


def paint(text: str, style: str) -> str:
    return f"\x1b[{STYLES[style]}m{text}\x1b[0m" if style in STYLES and text else text


def unpainted(text: str) -> str:
    for code in {0, *STYLES.values()}:
        text = text.replace(f"\x1b[{code}m", "")
    return text


def of_verdict(verdict: Verdict, width: int | None = None) -> str:
    page = _Page(width, MARGIN)
    page.add(_grounds(verdict), verdict.status, verdict.status)
    page.add(verdict.suggestion or "")
    for label, line in wording.details(verdict):
        page.add(line, label, "dim")
    return str(page)


def of_record(record: Record, width: int | None = None) -> str:
    from symreg.script.record import Pitfall, Prose, Result, Step

    page = _Page(width, MARGIN + 3)
    page.heading(f"{record.title} ({record.name})")
    for section in record.sections:
        page.heading(section.title)
        for item in section.items:
            match item:
                case Prose():
                    for paragraph in item.text.split("\n\n"):
                        page.add(paragraph, style="dim")
                case Step():
                    _step(page, item)
                case Result():
                    _result(page, item, wording.standing(item, record.steps[item.step - 1]))
                case Pitfall():
                    _pitfall(page, item)
    if record.checks:
        page.heading("Cross-checks")
        page.lines += _checks(record)
    page.lines.append("")
    for label, numbers in (("values", record.values), ("settings", record.settings)):
        page.add(wording.numbers(numbers), label, "dim")
    outcome, style = _outcome(record)
    page.add(wording.tally([record]), outcome, style)
    return str(page)


def of_result(result: Result) -> str:
    page = _Page(None, MARGIN)
    _result(page, result, result.status)
    return str(page).strip()


def overview(records: Sequence[Record]) -> str:
    """The last lines of a run of several derivations."""
    lines = [problem for record in records for problem in problems(record)]
    return "\n".join([*lines, f"{len(records)} derivations; {wording.tally(records)}"])


def problems(record: Record) -> Iterator[str]:
    """A `file:line:` message for everything in a derivation that did not go through."""
    for step in record.steps:
        if step.status in ("refuted", "unknown") and step.verdict:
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
        if title:
            self.gap()
            self.lines.append(paint(plain_prose(title), "bold"))

    def add(self, prose: str, label: str = "", label_style: str = "", style: str = "") -> None:
        text = " ".join(plain_prose(prose).split())
        for line in textwrap.wrap(text, self.room or len(text) + 1, break_long_words=False):
            padding = " " * max(self.margin - len(label), 1)
            self.lines.append(paint(label, label_style) + padding + paint(line, style))
            label = ""


def _step(page: _Page, step: Step) -> None:
    page.add(step.reason or step.role, f"{step.number:>3} {step.status}", step.status, "dim")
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


def _result(page: _Page, result: Result, standing: str) -> None:
    page.gap()
    page.add(f"{result.title} ({standing})", "result", result.status)
    page.add(f"${wording.formula(result)}$", style="bold")
    page.add(f"if {wording.stated(result.conditions)}" if result.conditions else "")
    page.add(result.meaning, style="dim")
    page.gap()


def _pitfall(page: _Page, pitfall: Pitfall) -> None:
    page.gap()
    page.add(pitfall.title, "pitfall", "conditional")
    page.add(f"${wording.formula(pitfall)}$")
    page.add(f"with {wording.stated(pitfall.supposing)}" if pitfall.supposing else "")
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


def _outcome(record: Record) -> tuple[str, str]:
    if record.failed:
        return "FAILED", "refuted"
    if record.status in wording.SOUND:
        return "ok", "proved"
    return "only tested" if record.ok else "undecided", record.status

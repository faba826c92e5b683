"""Asserting a derivation in a test suite."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from symreg import show
from symreg.script.derivation import Derivation
from symreg.script.load import load
from symreg.script.record import Record
from symreg.verdict.status import Status


def assert_derivation(
    derivation: str | Path | Derivation,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    *,
    allow_tested: bool = False,
) -> Record:
    """Fail unless every step is proved, every pitfall is refuted and every cross-check passes."""
    __tracebackhide__ = True
    loaded = derivation if isinstance(derivation, Derivation) else load(derivation)
    record = loaded.run(settings, seed)
    if faults := list(_faults(record, allow_tested)):
        raise AssertionError("\n".join([f"{record.title} does not hold up:", *faults]))
    return record


def _faults(record: Record, allow_tested: bool) -> Iterator[str]:
    accepted = [Status.GIVEN, Status.PROVED, *([Status.TESTED] if allow_tested else [])]
    for step in record.steps:
        if step.status not in accepted:
            yield f"{step.place}: {step.status}: {show.text(step.statement)}"
            if verdict := step.verdict:
                details = (verdict.counterexample, verdict.suggestion, verdict.reason, step.note)
                yield from (f"    {detail}" for detail in details if detail)
    for pitfall in record.pitfalls:
        if not pitfall.passed:
            yield f"{pitfall.place}: the pitfall is {pitfall.status}, not refuted: {pitfall.title}"
    for check in record.checks:
        if not check.passed:
            excess = f"error {check.error:.3g} exceeds tolerance {check.tolerance:.3g}"
            yield f"{check.place}: {check.name}: {excess}"

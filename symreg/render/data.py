"""Verdicts and derivations as data for `--json`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from symreg.render.wording import formula
from symreg.show import latex

if TYPE_CHECKING:
    from symreg.script.record import Record, Step
    from symreg.verdict.judge import Verdict


def of_verdict(verdict: Verdict) -> dict[str, Any]:
    proof, claim = verdict.proof, verdict.claim
    return {
        "status": verdict.status,
        "counterexample": _counterexample(verdict),
        "suggestion": verdict.suggestion,
        "latex": latex(claim.goal) if claim else None,
        "assumptions": [latex(fact) for fact in claim.facts] if claim else [],
        "reading": verdict.reading,
        "methods": proof.methods if proof else [],
        "theorems": proof.theorems if proof else [],
        "conditions": [latex(condition) for condition in proof.conditions] if proof else [],
        "points": verdict.points,
        "reason": verdict.reason,
    }


def of_record(record: Record) -> dict[str, Any]:
    return {
        "name": record.name,
        "title": record.title,
        "ok": record.ok,
        "steps": [_step(step) for step in record.steps],
        "results": [
            {
                "key": result.key,
                "latex": formula(result),
                "status": result.status,
                "conditions": [latex(condition) for condition in result.conditions],
                "given": result.given,
            }
            for result in record.results
        ],
        "checks": [
            {
                "name": check.name,
                "symbolic": float(check.symbolic),
                "numeric": float(check.numeric),
                "error": float(check.error),
                "tolerance": float(check.tolerance),
                "passed": bool(check.passed),
            }
            for check in record.checks
        ],
        "pitfalls": [
            {
                "title": pitfall.title,
                "latex": formula(pitfall),
                "status": pitfall.status,
                "counterexample": _counterexample(pitfall.verdict),
            }
            for pitfall in record.pitfalls
        ],
        "values": dict(record.values),
        "settings": dict(record.settings),
        "seed": record.seed,
    }


def _step(step: Step) -> dict[str, Any]:
    verdict = step.verdict
    return {
        "number": step.number,
        "latex": formula(step),
        "reason": step.reason,
        "status": step.status,
        "role": step.role,
        "source": step.source,
        "conditions": [latex(condition) for condition in (*step.supposing, *step.conditions)],
        "file": step.place.file,
        "line": step.place.line,
        "counterexample": _counterexample(verdict) if verdict else None,
        "suggestion": verdict.suggestion if verdict else None,
    }


def _counterexample(verdict: Verdict) -> dict[str, Any] | None:
    if verdict.counterexample:
        return verdict.counterexample.json()
    # Shapes that do not fit refute a claim without any numbers.
    return {"text": verdict.reason, "values": {}} if verdict.status == "refuted" else None

"""A derivation as written: everything that its script recorded, with nothing judged or run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from symreg.errors import InputError
from symreg.script.catalogue import did_you_mean
from symreg.script.line import Conclusion, Line
from symreg.script.record import Place, Prose
from symreg.script.trial import Trial
from symreg.terms import Term


@dataclass(frozen=True)
class Heading:
    title: str


@dataclass
class Trap:
    """A pitfall: a line to refute, or else the reason why its shapes do not fit."""

    title: str
    explanation: str
    printed: str
    place: Place
    line: Line | None = None
    misfit: str = ""


@dataclass(frozen=True)
class Drawing:
    function: Callable[[Trial], Any]
    caption: str
    alt: str
    place: Place


@dataclass(frozen=True)
class CrossCheck:
    function: Callable[[Trial], Any]
    results: tuple[str, ...]
    place: Place


Entry = Heading | Prose | Line | Conclusion | Trap | Drawing


@dataclass
class Draft:
    name: str = "derivation"
    title: str = ""
    lecture: str = ""
    introduction: str = ""
    notation: dict[Term, str] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    checks: list[CrossCheck] = field(default_factory=list)
    defaults: dict[str, float] = field(default_factory=dict)  # of the settings
    limits: list[Term] = field(default_factory=list)  # statements that the settings must meet

    @property
    def lines(self) -> list[Line]:
        return [entry for entry in self.entries if isinstance(entry, Line)]

    @property
    def results(self) -> dict[str, Conclusion]:
        return {entry.key: entry for entry in self.entries if isinstance(entry, Conclusion)}

    def result(self, key: str) -> Conclusion:
        if key not in (results := self.results):
            hint = did_you_mean(key, list(results)) or f"; it has: {', '.join(results)}"
            raise InputError(f"{self.name} has no result {key!r}{hint}")
        return results[key]

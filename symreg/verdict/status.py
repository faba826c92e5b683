"""The words that symreg reports."""

from enum import StrEnum, auto


class Status(StrEnum):
    PROVED = auto()
    TESTED = auto()
    REFUTED = auto()
    UNKNOWN = auto()
    GIVEN = auto()
    CONDITIONAL = auto()
    UNCHECKED = auto()

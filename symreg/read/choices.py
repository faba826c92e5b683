"""The decisions that one reading of a formula rests on."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple


class Doubt(Enum):
    """How open a decision is."""

    SHAPE = auto()  # the shape of an undeclared symbol
    CONVENTION = auto()  # most authors mean the usual thing
    USUAL = auto()  # only the shapes can overrule it
    LAYOUT = auto()  # the same, and only then is it worth a note
    GROUPING = auto()  # careful authors differ, and brackets would settle it
    LENIENT = auto()  # loose usage, allowed in documents only


class Choice(NamedTuple):
    subject: str
    options: tuple[str, ...]
    doubt: Doubt


# A choice's subject and options: the option to take in place of the first.
Picks = Mapping[Choice, str]


class Choices:
    def __init__(self, picks: Picks) -> None:
        self.picks = picks
        self.made: dict[Choice, str] = {}

    def pick(self, subject: str, options: Sequence[str], doubt: Doubt, usual: str = "") -> str:
        """One of `options`: `usual` or else the first, unless this reading takes another."""
        choice = Choice(subject, tuple(options), doubt)
        taken = self.made.pop(choice, None) or self.picks.get(choice) or usual or options[0]
        self.made[choice] = taken  # the latest comes last
        return taken

    def prefers(self, subject: str, this: str, that: str, doubt: Doubt, usual: bool = True) -> bool:
        return self.pick(subject, (this, that), doubt, this if usual else that) == this

    def notes(self) -> list[str]:
        return [
            f"{choice.subject} is read as {taken}"
            for choice, taken in self.made.items()
            if choice.doubt is not Doubt.SHAPE
            and (choice.doubt not in (Doubt.LENIENT, Doubt.LAYOUT) or choice in self.picks)
        ]

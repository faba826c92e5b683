"""The shapeless tree of a formula, and errors that point into its source."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from symreg.errors import InputError, ShapeError

MAX_LENGTH = 50_000  # characters in one formula
MAX_NESTING = 50  # brackets and braces inside one another
MAX_FACTORS = 500  # in one product
MAX_SIZE = 10_000  # rows or columns, where a number gives them
MAX_DIGITS = 1_000
MAX_EXPONENT = 10_000
TOO_DEEP = f"the formula is nested more than {MAX_NESTING} deep"
ASSERTIONS = ("chain", "quality", "and", "or", "not", "implies", "iff", "forall", "where")


class Place(NamedTuple):
    source: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    def to(self, last: Place) -> Place:
        """From here to the end of a later place."""
        return Place(self.source, self.start, last.end) if last.source == self.source else self


class FormulaError(InputError):
    """What cannot be read, and where. Printed, it has a caret under the place."""

    def __init__(self, cause: str, at: Place) -> None:
        super().__init__(cause, at)
        self.cause, self.source, self.offset = cause, at.source, at.start

    def __str__(self) -> str:
        before = self.source[: self.offset].rpartition("\n")[2].expandtabs(1)
        after = self.source[self.offset :].partition("\n")[0].rstrip()
        before = before if len(before) <= 50 else "…" + before[-49:]
        after = after if len(after) <= 40 else after[:39] + "…"
        return f"{self.cause}\n  {before}{after}\n  {' ' * len(before)}^"


class Misfit(FormulaError, ShapeError):
    """Shapes that do not fit, whatever the undeclared symbols stand for."""


class Node:
    """A piece of a formula. `parser` and `grouping` list the kinds that they make."""

    __slots__ = ("kind", "args", "data", "at")
    __match_args__ = ("kind", "args", "data")

    def __init__(self, kind: str, args: Iterable[Node], data: Any, at: Place) -> None:
        self.kind, self.args, self.data, self.at = kind, tuple(args), data, at

    def __repr__(self) -> str:
        """Equal for nodes that say the same, wherever they stand."""
        return f"{self.kind}[{self.data}]{list(self.args) or ''}"

    def on(self, args: Iterable[Node]) -> Node:
        return Node(self.kind, args, self.data, self.at)

    def leaf(self, kind: str, data: Any = None) -> Node:
        """A node without parts that stands where this one does."""
        return Node(kind, (), data, self.at)

    def named(self, name: str) -> Node:
        return self.leaf("name", name)

    def is_a(self, kind: str, *data: Any) -> bool:
        return self.kind == kind and self.data in data


def spanning(kind: str, parts: Iterable[Node], data: Any = None) -> Node:
    """A node that reaches from its first part to its last."""
    args = tuple(parts)
    return Node(kind, args, data, args[0].at.to(args[-1].at))


def joined(kind: str, parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else spanning(kind, parts)


def walk(*nodes: Node) -> Iterator[Node]:
    stack = list(reversed(nodes))
    while stack:
        node = stack.pop()
        yield node
        stack.extend(reversed(node.args))


def stems(*nodes: Node) -> list[str]:
    """Every name that is written, without its indices."""
    return [node.data for node in walk(*nodes) if node.kind == "name"]


def unwrapped(node: Node) -> Node:
    """What stands inside any brackets that only group."""
    while node.kind == "group" and len(node.args) == 1 and node.data[0] in "([{":
        node = node.args[0]
    return node


def whole_number(node: Node) -> int | None:
    return int(node.data) if node.kind == "number" and node.data.isdigit() else None

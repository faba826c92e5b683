"""The shapeless tree of a formula, and errors that point into its source."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from symreg.errors import InputError, ShapeError
from symreg.read.names import scripted
from symreg.terms import Shape

MAX_LENGTH = 50_000  # characters in one formula
MAX_NESTING = 50  # brackets and braces inside one another
MAX_FACTORS = 500  # in one product
MAX_SIZE = 10_000  # rows or columns, where a number gives them
MAX_DIGITS = 1_000
MAX_EXPONENT = 10_000
TOO_DEEP = f"the formula is nested more than {MAX_NESTING} deep"
CONDITIONS = ("chain", "and", "or", "not")  # the statements that may stand inside brackets
ASSERTIONS = (*CONDITIONS, "quality", "implies", "iff", "forall", "where")
_POSTFIXES = frozenset(["sub", "sup", "transpose", "prime", "dagger", "factorial"])
_INDEX_LETTERS = frozenset([*"ijklmnt", r"\ell", r"\tau"])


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

    verb = ""  # these two are those of a `Mismatch`, if that is the cause
    shapes: Sequence[Shape] = ()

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
    """A piece of a formula. The modules of `grammar` and `structure` list the kinds they make.

    A symbol is a name, with or without indices. For x_i, its `stem` is x and its `key`, which all
    the members of its family share, is x_{#}.
    """

    __slots__ = ("kind", "args", "data", "at", "is_symbol", "stem", "key")
    __match_args__ = ("kind", "args", "data")

    def __init__(self, kind: str, args: Iterable[Node], data: Any, at: Place) -> None:
        self.kind, self.args, self.data, self.at = kind, tuple(args), data, at
        self.is_symbol, self.stem, self.key = kind == "name", data, data
        if kind == "index" and (base := self.args[0]).is_symbol:
            self.is_symbol, self.stem = True, base.stem
            self.key = scripted(base.key, data, ",".join("#" * len(self.args[1:])))

    def __repr__(self) -> str:
        """Equal for nodes that say the same, wherever they stand."""
        return f"{self.kind}[{self.data}]{list(self.args) or ''}"

    @property
    def text(self) -> str:
        return self.at.text

    @property
    def spelled(self) -> str:
        """A symbol with its indices as they stand, which is its name if they are only labels."""
        if self.kind in ("name", "number", "label"):
            return self.data
        if self.kind != "index":
            return re.sub(r"\s+", " ", self.text)
        base, *indices = (part.spelled for part in self.args)
        packed = all(len(index) == 1 for index in indices)
        return scripted(base, self.data, ("" if packed else ",").join(indices))

    @property
    def indices(self) -> list[Node]:
        return [*self.args[0].indices, *self.args[1:]] if self.kind == "index" else []

    @property
    def is_index_letter(self) -> bool:
        return self.kind == "name" and self.data.rstrip("'") in _INDEX_LETTERS

    @property
    def is_equation(self) -> bool:
        return self.is_a("chain", ("=",))

    @property
    def core(self) -> Node:
        """What carries the scripts."""
        return self.args[0].core if self.kind in _POSTFIXES else self

    @property
    def layers(self) -> list[Node]:
        """The scripts, from the inside out."""
        return [*self.args[0].layers, self] if self.kind in _POSTFIXES else []

    def is_a(self, kind: str, *data: Any) -> bool:
        return self.kind == kind and self.data in data

    def on(self, args: Iterable[Node]) -> Node:
        return Node(self.kind, args, self.data, self.at)

    def new(self, kind: str, *args: Node, data: Any = None) -> Node:
        """Another node that stands where this one does."""
        return Node(kind, args, data, self.at)

    def named(self, name: str) -> Node:
        return self.new("name", data=name)

    def number(self, value: int) -> Node:
        digits = self.new("number", data=str(abs(value)))
        return self.new("neg", digits) if value < 0 else digits

    def error(self, cause: str) -> FormulaError:
        return FormulaError(cause, self.at)


Nodes = list[Node]


def spanning(kind: str, parts: Iterable[Node], data: Any = None) -> Node:
    """A node that reaches from its first part to its last."""
    args = tuple(parts)
    return Node(kind, args, data, args[0].at.to(args[-1].at))


def joined(kind: str, parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else spanning(kind, parts)


def linked(left: Node, sign: str, right: Node) -> Node:
    return spanning("chain", [left, right], (sign,))


def set_of(items: list[Node]) -> Node:
    return spanning("group", items, "SS" + "," * (len(items) - 1))


def wrapped(core: Node, layers: Iterable[Node]) -> Node:
    """The core under the scripts that another has."""
    for layer in layers:
        at = core.at.to(layer.at) if layer.at.end > core.at.end else core.at
        core = Node(layer.kind, [core, *layer.args[1:]], layer.data, at)
    return core


def listed(node: Node, kind: str = "list") -> tuple[Node, ...]:
    """The undoing of `joined`."""
    return node.args if node.kind == kind else (node,)


def split_at(items: Iterable[Node], *signs: str) -> list[Nodes]:
    """The runs of items between the infixes with these signs."""
    parts: list[Nodes] = [[]]
    for item in items:
        if item.is_a("infix", *signs):
            parts.append([])
        else:
            parts[-1].append(item)
    if not all(parts):
        raise item.error("an operand is missing here")
    return parts


def walk(*nodes: Node) -> Iterator[Node]:
    stack = list(nodes[::-1])
    while stack:
        node = stack.pop()
        yield node
        stack += node.args[::-1]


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


def offset(node: Node) -> tuple[str, int]:
    """The letter and the step of an index such as t or t - 1. Anything else has no letter."""
    match node:
        case Node("name", _, name):
            return name, 0
        case Node("sum", (Node("name", _, name), step)):
            sign, step = (-1, step.args[0]) if step.kind == "neg" else (1, step)
            if (size := whole_number(step)) is not None:
                return name, sign * size
    return "", 0


def is_transposed(node: Node) -> bool:
    """Whether it is written as a transpose, though a raised T may also be a power."""
    return node.kind == "transpose" or (node.kind == "sup" and node.args[1].is_a("name", "T"))

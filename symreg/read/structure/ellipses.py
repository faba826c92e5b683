"""What the dots stand for in x_1 + ... + x_n, in a product, or in a list."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from symreg.read.structure.binders import number
from symreg.read.syntax import FormulaError, Node, joined, stems, unwrapped, walk, whole_number


class Pattern(NamedTuple):
    before: list[Node]  # items that are not part of the pattern
    counter: Node
    item: Node
    first: int
    last: Node
    after: list[Node]


def has_dots(items: Sequence[Node]) -> bool:
    return any(item.kind == "dots" for item in items)


def pattern(items: list[Node], endless: bool = False) -> Pattern:
    """The item after the dots, with a counter in place of one part, gives the items before them.

    Where they may be `endless`, the last of three or more items before them serves as well.
    """
    dots = next(k for k, item in enumerate(items) if item.kind == "dots")
    before, after = items[:dots], items[dots + 1 :]
    used = stems(*items)
    index = items[dots].named(next(i for i in [*"ijkl", "i''"] if i not in used))
    best: Pattern | None = None
    endless = endless and not after and len(before) > 2
    model = before[-1:] if endless else after[:1]
    for last in _candidates(model[0]) if before and model else ():
        item = _replaced(model[0], repr(last), index)
        last = index.leaf("infinity") if endless else last
        for value in range(5, -1, -1):
            count = _matches(before, item, index, value)
            if count and (best is None or len(before) - count < len(best.before)):
                rest = before[: len(before) - count]
                best = Pattern(rest, index, item, value - count + 1, last, after[1:])
    # In 1 + 3 + ... + (2n - 1), the 3 alone would pass for a count in steps of 1.
    if best is None or (best.before and (endless or not _has_subscript(best.item))):
        raise FormulaError("cannot tell what the dots stand for", items[dots].at)
    return best


def _candidates(item: Node) -> list[Node]:
    """The parts that may be the counter's last value."""
    found = [node for node in walk(item) if node.kind in ("name", "sum", "number")]
    return list({repr(node): node for node in found[:40]}.values())


def _has_subscript(item: Node) -> bool:
    return any(node.kind == "index" for node in walk(item))


def _matches(before: list[Node], item: Node, index: Node, value: int) -> int:
    """How many items, counted back from the dots, the pattern gives from `value` down."""
    count = 0
    for written in reversed(before):
        instance = _replaced(item, repr(index), number(value - count, index))
        if value < count or repr(_plain(instance)) != repr(_plain(written)):
            break
        count += 1
    return count


def _replaced(node: Node, old: str, new: Node) -> Node:
    if node.kind in ("name", "sum", "number") and repr(node) == old:
        return new
    return node.on([_replaced(part, old, new) for part in node.args]) if node.args else node


def _plain(node: Node) -> Node:
    """The node as an author would write it: x for x¹, 1 for x⁰, 3 for 2 · 2 - 1."""
    node = unwrapped(node)
    parts = [_plain(part) for part in node.args]
    values = [whole_number(part) for part in parts]
    one = number(1, node)
    match node.kind, values:
        case "sup", [_, 0]:
            return one
        case ("sup", [_, 1]) | ("frac", [_, 1]):
            return parts[0]
        case "sup", [int(base), int(exponent)] if max(base, exponent) < 10:
            return number(base**exponent, node)
        case "factorial", [int(k)] if k < 10:
            return number(math.factorial(k), node)
        case "product" | "dot", [int(a), int(b)]:
            return number(a * b, node)
        case "product" | "dot", _:
            factors = [part for part, value in zip(parts, values) if value != 1]
            return joined("product", factors or [one])
        case "sum", [int(a), b]:
            minus = whole_number(parts[1].args[0]) if parts[1].kind == "neg" else None
            if b is not None or minus is not None:
                return number(a + (b or 0) - (minus or 0), node)
        case "sum", [None, _] if repr(parts[1]) in ("number[0]", "neg[None][number[0]]"):
            return parts[0]
    return Node(node.kind, parts, None if node.kind == "sup" else node.data, node.at)

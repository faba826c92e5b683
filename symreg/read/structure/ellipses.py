"""What the dots stand for in x_1 + ... + x_n, in a product, or in a list."""

import math
from collections.abc import Sequence

from symreg.read.structure.binders import shifted
from symreg.read.structure.runs import linear, runs, written
from symreg.read.syntax import (
    FormulaError,
    Node,
    joined,
    listed,
    stems,
    unwrapped,
    walk,
    whole_number,
)
from symreg.read.vocabulary.spellings import IDENTITIES

_COUNTED = ("name", "sum", "number")  # what may be the last value of a counter

Pattern = tuple[list[Node], list[Node], list[Node]]


def has_dots(items: Sequence[Node]) -> bool:
    return any(listed(item, "neg")[0].kind == "dots" for item in items)


def operands(items: list[Node], in_sum: bool) -> Pattern:
    """The pattern among terms or factors, which may also count down, or up from a letter."""
    try:
        return pattern(items, in_sum)
    except FormulaError:
        dots, index = _dots_and_counter(items)
        before, after = items[:dots], items[dots + 1 :]
        is_negative = {item.kind == "neg" for item in items[: dots + 2]}
        is_between = before and after and len(is_negative) == 1
        for item, last in runs(before, after[0], index) if is_between else ():
            if _matches(before, item, index, dots - 1) == dots:
                return [], [index, item, index.number(0), last], after[1:]
        raise


def _dots_and_counter(items: list[Node]) -> tuple[int, Node]:
    dots = next(k for k, item in enumerate(items) if has_dots([item]))
    return dots, items[dots].named(next(i for i in [*"ijkl", "i''"] if i not in stems(*items)))


def pattern(items: list[Node], in_sum: bool = False) -> Pattern:
    """The items before a pattern; its counter, item, first and last value; the items after it.

    The item after the dots, with a counter in place of one part, gives the items before them.
    In a sum, which may be endless, the last of three or more items before them serves as well.
    """
    dots, index = _dots_and_counter(items)
    signs = "".join("-" if item.kind == "neg" else "+" for item in items[:dots])
    if in_sum and dots == len(items) - 1 > 2 and signs in "+-" * dots:
        return _alternating(items)
    before, after = items[:dots], items[dots + 1 :]
    endless = in_sum and not after and len(before) > 2
    model = before[-1:] if endless else after[:1]
    candidates = [node for node in walk(*model) if node.kind in _COUNTED][:40]
    guesses = [(_replaced(model[0], {repr(last): index}), last) for last in candidates]
    if endless:
        counting = (_counting(model[0], index, dots - 1, step) for step in (1, 2))
        guesses = [(item, index.new("infinity")) for item in (*dict(guesses), *counting)]
    best, parts = 0, [index, index]
    for item, last in guesses:
        for value in range(5, -1, -1):
            if (count := _matches(before, item, index, value)) > best:
                best, parts = count, [index, item, index.number(value - count + 1), last]
    # In 1 + 3 + ... + (2n - 1), the 3 alone would pass for a count in steps of 1.
    indexed = not endless and any(node.kind == "index" for node in walk(parts[1]))
    is_irregular = any(_matches(before[:-best], parts[1], index, value) for value in range(6))
    # A term's sign stands before the dots too: x_1 - ... + x_n alternates, or is a slip.
    changes_sign = in_sum and (items[dots].kind == "neg") != (parts[1].kind == "neg")
    if not best or (best < dots and not indexed) or is_irregular or changes_sign:
        raise items[dots].error("cannot tell what the dots stand for")
    if [item.kind for item in after[1:]] == ["dots"] and parts[3].kind == "name":  # ... + rⁿ + ...
        return before[:-best], [*parts[:3], index.new("infinity")], []
    return before[:-best], parts, after[1:]


def _alternating(items: list[Node]) -> Pattern:
    _, (index, item, first, last), _ = pattern([listed(x, "neg")[0] for x in items], in_sum=True)
    turns = shifted(index, (int(first.data) + (items[0].kind == "neg")) % 2)
    signed = item.new("product", item.new("sup", item.number(-1), turns), item)
    return [], [index, signed, first, last], []


def _counting(model: Node, index: Node, place: int, step: int) -> Node:
    """The item at this place with all its numbers counting together, as in 3x² or x⁵/5!."""
    numbers = {repr(x): k for x in walk(model) if (k := whole_number(x)) is not None}
    pace = index if step == 1 else index.new("product", index.number(step), index)
    return _replaced(model, {old: shifted(pace, k - step * place) for old, k in numbers.items()})


def _matches(before: list[Node], item: Node, index: Node, value: int) -> int:
    """How many items, counted back from the dots, the pattern gives from `value` down."""
    count = 0
    for typed in reversed(before):
        instance = _replaced(item, {repr(index): index.number(value - count)})
        if value < count or repr(_plain(instance)) != repr(_plain(typed)):
            break
        count += 1
    return count


def _replaced(node: Node, values: dict[str, Node]) -> Node:
    if node.kind in _COUNTED and repr(node) in values:
        return values[repr(node)]
    return node.on([_replaced(part, values) for part in node.args]) if node.args else node


def _plain(node: Node) -> Node:
    """The node as an author would write it: x for x¹, 1 for x⁰, 3 for 2 · 2 - 1."""
    node = unwrapped(node)
    if node.kind == "sum" and (count := linear(node)) is not None:
        return written(count, node)
    parts = [_plain(part) for part in node.args]
    values = [_integer(part) for part in parts]
    match node.kind, values:
        case "index", [_, int(both)] if 10 < both < 100:  # a_11 has two indices
            parts[1:] = map(node.number, divmod(both, 10))
        case "sup", [_, 0]:
            return node.number(1)
        case "name", _ if node.data in IDENTITIES:
            return node.number(1)
        case "sup" | "frac", [_, 1]:
            return parts[0]
        case "sup", [int(base), int(exponent)] if 0 <= base < 10 and 0 < exponent < 10:
            return node.number(base**exponent)
        case "factorial", [int(k)] if 0 <= k < 10:
            return node.number(math.factorial(k))
        case "sum", _:
            total = sum(filter(None, values))
            terms = [part for part, value in zip(parts, values) if value is None]
            return joined("sum", terms + [node.number(total)] * bool(total or not terms))
        case "product" | "dot", [int(a), int(b)]:
            return node.number(a * b)
        case "product" | "dot", _:
            factors = [part for part, value in zip(parts, values) if value != 1]
            return joined("product", factors or [node.number(1)])
    return node.new(node.kind, *parts, data=None if node.kind == "sup" else node.data)


def _integer(node: Node) -> int | None:
    return whole_number(node) if node.kind != "neg" else (k := _integer(node.args[0])) and -k

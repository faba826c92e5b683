"""Recognising d/dx and ∂²f/∂x∂y among fractions."""

from typing import NamedTuple

from symreg.read import names
from symreg.read.syntax import FormulaError, Node, joined, whole_number


class Quotient(NamedTuple):
    body: Node | None  # None where the operand follows the fraction
    variables: list[Node]


def quotient(top: Node, bottom: Node) -> Quotient | None:
    leader = top.args[0] if top.kind == "sum" else top
    mark, *rest = _items(leader)
    order = _order(mark)
    below = _items(bottom)
    if len(below) < 2 or not _is_mark(below[0]):
        return None
    if not order:
        if mark.kind == below[1].kind == "sup" and _is_mark(mark.args[0]):
            raise FormulaError("the order of a derivative must be a number below 10", mark.at)
        return None
    starts = [0]
    for place, item in enumerate(below):  # the second d of ∂/∂d is the variable
        starts += [place] if _is_mark(item) and place > starts[-1] + 1 else []
    parts = [below[k + 1 : end] for k, end in zip(starts, [*starts[1:], len(below)])]
    if not all(parts) or (mark.kind == "name" and len(parts[0]) > 1 and not _is_log(parts[0][0])):
        return None
    variables = [joined("run", part) for part in parts]
    if len(variables) < order:
        variables = [copy for variable in variables for copy in _repeated(variable)]
    if len(variables) != order or (top.kind == "sum" and not rest):
        return None
    body = joined("run", rest) if rest else None
    body = top.on([body, *top.args[1:]]) if body and top.kind == "sum" else body
    return Quotient(body, variables)


def stacked(items: list[Node]) -> list[Node]:
    """The items of a run, with ∂f/∂x written as a fraction."""
    for slash in range(1, len(items) - 2):
        variable = items[slash + 2]
        if items[slash].is_a("infix", "/") and _is_mark(items[slash + 1]):
            start = next((k for k in range(slash - 1, -1, -1) if _order(items[k])), None)
            if start is not None and (names.is_symbol(variable) or variable.args):
                called = [item.kind for item in items[slash + 3 : slash + 4]] == ["group"]
                end = slash + 3 + (called and variable.data in ("f", "g", "h"))
                while _order(items[start]) > 1 and end + 1 < len(items) and _is_mark(items[end]):
                    end += 2
                parts = joined("run", items[start:slash]), joined("run", items[slash + 1 : end])
                fraction = Node("frac", parts, None, items[start].at.to(items[end - 1].at))
                return [*items[:start], fraction, *stacked(items[end:])]
    return items


def _items(node: Node) -> list[Node]:
    return list(node.args) if node.kind == "run" else [node]


def _is_mark(node: Node) -> bool:
    return node.is_a("operator", "partial") or node.is_a("name", "d")


def _is_log(node: Node) -> bool:
    return node.is_a("operator", "log")


def _order(node: Node) -> int:
    if node.kind == "sup" and _is_mark(node.args[0]):
        order = whole_number(node.args[1]) or 0
        return order if order < 10 else 0
    return int(_is_mark(node))


def _repeated(variable: Node) -> list[Node]:
    times = whole_number(variable.args[1]) if variable.kind == "sup" else None
    return [variable.args[0]] * times if times and times < 10 else [variable]

"""Factors and the signs between them: which binds tighter, and how far a slash reaches.

The nodes made here: product, dot (a product with its signs written) and infixed (data: the sign).
"""

from symreg.read.choices import Choices
from symreg.read.structure.ellipses import has_dots, operands
from symreg.read.syntax import MAX_NESTING, TOO_DEEP, Node, joined, spanning, split_at

_TIMES = ("·", "•", "×", "*")
_LOOSEST = ("∪", "∩", "∖", "⊗", "⊙", "⊘")
OPEN = ("bigsum", "pairsum", "values", "extremum", "limit", "derivative")


def infixed(choices: Choices, items: list[Node]) -> Node:
    if len(items) == 1:
        return items[0]
    signs = "".join(item.data for item in items if item.kind == "infix")
    if sign := next((sign for sign in _LOOSEST if sign in signs), None):
        return spanning("infixed", [infixed(choices, part) for part in split_at(items, sign)], sign)
    if "/" in signs:
        return _divided(choices, items)
    factors = [joined("product", part) for part in split_at(items, *_TIMES)]
    if not has_dots(items):
        return spanning("dot", factors, signs) if signs else factors[0]
    factors = factors if has_dots(factors) else [item for item in items if item.kind != "infix"]
    return joined("product", continued("prod", factors))


def _divided(choices: Choices, items: list[Node]) -> Node:
    first, *others = split_at(items, "/")
    if len(others) > MAX_NESTING:
        raise items[0].error(TOO_DEEP)
    node = infixed(choices, first)
    for part in others:
        stops = ("infix", "apply", "integral", "call", "under", *OPEN)
        end = next((k for k, x in enumerate(part) if k and x.kind in stops), len(part))
        if end > 1:
            options = "divided by the whole product", "divided by the first factor"
            usual = not (node.kind == "number" and part[0].kind in ("number", "name"))
            end = end if choices.prefers(node.at.to(part[end - 1].at), options, usual) else 1
        node = spanning("frac", [node, joined("product", part[:end])])
        node = infixed(choices, [node, *part[end:]])
    return node


def continued(operator: str, items: list[Node]) -> list[Node]:
    """The terms or factors, with a sum or product in place of the dots."""
    while has_dots(items):
        before, parts, after = operands(items, in_sum=operator == "sum")
        whole = spanning("run", items)
        items = [*before, whole.new("bigsum", *parts, whole.new("none"), data=operator), *after]
    return items

"""Sums, products, limits, extrema and integrals: what their scripts bind, and over what.

The nodes made here have their variable first and their body second:
bigsum (then first, last, condition), extremum (then domain), limit (then point) and integral
(then from, to). A part that is not written is a node of kind "none".
"""

from symreg.read import names
from symreg.read.grammar.marks import is_index_letter
from symreg.read.syntax import FormulaError, Node, joined, spanning, unwrapped, walk

BINDERS = ("bigsum", "extremum", "limit", "integral", "spread")
EXTREMA = ("min", "max", "inf", "sup", "argmin", "argmax")
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}


def free_names(node: Node) -> set[str]:
    """The stems of the symbols that the node does not bind."""
    if node.kind == "name":
        return {node.data}
    found = set[str]().union(*map(free_names, node.args))
    if node.kind in (*BINDERS, "pairsum") and node.args[0].kind == "name":
        found.discard(node.args[0].data)
    if node.kind == "pairsum":
        found.discard(node.args[2].data)
    return found


def number(value: int, like: Node) -> Node:
    digits = Node("number", (), str(abs(value)), like.at)
    return Node("neg", [digits], None, like.at) if value < 0 else digits


def shifted(node: Node, step: int) -> Node:
    return spanning("sum", [node, number(step, node)]) if step else node


def bind(sign: Node, lower: list[Node], upper: Node | None, body: Node) -> Node:
    """The node for an operator with these scripts."""
    if sign.data in ("sum", "prod"):
        return _indexed(sign, lower, upper, body)
    if sign.data == "lim":
        return _limit(sign, lower, body)
    return _extremum(sign, lower, upper, body)


def _variable(node: Node) -> Node:
    if not names.is_symbol(node):
        raise FormulaError("expected a variable here", node.at)
    return node


def _sum(sign: Node, index: Node, body: Node, *rest: Node | None) -> Node:
    """`rest` is the first and last value and a condition."""
    first, last, condition = (part or sign.leaf("none") for part in (*rest, None, None, None)[:3])
    parts = [_variable(index), body, first, last, condition]
    return Node("bigsum", parts, sign.data, sign.at.to(body.at))


def _indexed(sign: Node, lower: list[Node], upper: Node | None, body: Node) -> Node:
    first = lower[0] if len(lower) == 1 and lower[0].kind == "number" else None
    if len(lower) > 1 and lower[0].is_a("chain", ("=",)) and not any(x.args for x in lower[1:]):
        index, *items = *lower[0].args, *lower[1:]  # x = 0, 1 or i = 1, ..., n
        if all(item.kind != "name" for item in items[:-1]) and not upper:
            listed = spanning("group", items, "SS" + "," * (len(items) - 1))
            lower = [spanning("chain", [index, listed], ("in",))]
    if first or not lower:
        indices = [i for node in walk(body) if node.kind in ("index", "sub") for i in node.args[1:]]
        indices = indices or [node for node in walk(body) if upper and node.data != upper.data]
        free = free_names(body)
        letters = {i.data: i for i in indices if is_index_letter(i) and i.data in free}
        if len(letters) != 1:
            raise FormulaError("say which index this runs over", sign.at)
        lower = list(letters.values())
    if lower[0].kind in ("run", "product"):
        lower = [*lower[0].args, *lower[1:]]
    lower = [item for item in lower if item.kind != "colon" or lower.index(item) == 0] or lower
    count = next((k for k, item in enumerate(lower) if item.kind in ("chain", "and")), len(lower))
    indices, statements = lower[:count], lower[count:]
    match statements:
        case [Node("chain", (Node("name") as index, start), ("=",)), *rest]:
            if index.data not in [other.data for other in indices]:
                indices, first, statements = [*indices, index], start, rest
        case [Node("chain", (Node("name") as index, values), ("in",)), *rest]:
            if (ends := span_of(values)) is None:
                return _over_set(sign, index, values, body)
            indices, (first, upper), statements = [*indices, index], ends, rest
        case [Node("chain") as chain, *rest] if not indices and not rest:
            return _ordered(sign, chain, upper, body)
    condition = joined("and", statements) if statements else None
    for index in reversed(indices):
        body, condition = _sum(sign, index, body, first, upper, condition), None
    if not indices:
        raise FormulaError("cannot tell what this runs over", lower[0].at)
    return body


def span_of(values: Node) -> tuple[Node, Node] | None:
    """The ends of {1, ..., n}, of {0, 1, ...} and of [n]."""
    items = values.args
    if values.kind == "group" and values.data == "[]":
        return number(1, values), items[0]
    if values.kind != "group" or values.data[0] != "S" or "dots" not in [i.kind for i in items[1:]]:
        return None
    start = [int(item.data) for item in items[:2] if item.kind == "number" and item.data.isdigit()]
    if len(start) == 2 and start[1] != start[0] + 1:
        raise FormulaError("only steps of 1 are understood", values.at)
    last = items[-1]
    return items[0], last.leaf("infinity") if last.kind == "dots" else last


def _over_set(sign: Node, index: Node, values: Node, body: Node) -> Node:
    if values.kind != "group" or values.data.strip(",") != "SS":
        raise FormulaError("a sum can run only over a range or a listed set", values.at)
    parts = [
        Node("at", [body, spanning("chain", [index, value], ("=",))], None, body.at)
        for value in values.args
    ]
    whole = joined("sum" if sign.data == "sum" else "product", parts)
    return Node("group", [whole], "()", sign.at.to(body.at))


def _ordered(sign: Node, chain: Node, upper: Node | None, body: Node) -> Node:
    """j ≠ i, j < i, 1 ≤ i ≤ n and 1 ≤ i < j ≤ n."""
    sides, signs = chain.args, chain.data
    if len(sides) == 2 and signs[0] in _FLIPPED:
        used = [side.data in free_names(body) for side in sides]
        if sides[1].kind == "name" and (used[1] or (not used[0] and is_index_letter(sides[1]))):
            parts = [_variable(sides[0]), body, sides[1], upper or sign.leaf("none"), chain]
            return Node("pairsum", parts, sign.data, sign.at.to(body.at))
        return _compared(sign, sides[0], signs[0], sides[1], upper, body)
    if not set(signs) <= {"<", "<="}:
        raise FormulaError("cannot tell what this runs over", chain.at)
    last = shifted(sides[-1], -(signs[-1] == "<"))
    for k in range(len(sides) - 2, 0, -1):
        body = _sum(sign, sides[k], body, shifted(sides[k - 1], signs[k - 1] == "<"), last)
    return body


def _compared(sign: Node, index: Node, how: str, to: Node, upper: Node | None, body: Node) -> Node:
    if how == "!=":
        return _sum(sign, index, body, None, upper, spanning("chain", [index, to], (how,)))
    if how[0] == "<":
        return _sum(sign, index, body, None, shifted(to, -(how == "<")))
    endless = sign.leaf("infinity") if to.kind == "number" else None
    return _sum(sign, index, body, shifted(to, how == ">"), upper or endless)


def settle_pairs(node: Node, taken: set[str]) -> Node:
    """A sum over i ≠ j or i < j runs over both, unless one of them has a meaning outside it."""
    if node.kind == "pairsum":
        left, body, right, last, chain = node.args
        sign, how = node.leaf("operator", node.data), chain.data[0]
        upper = None if last.kind == "none" else last
        if right.data in taken:
            node = _compared(sign, left, how, right, upper, body)
        else:
            node = _compared(sign, right, _FLIPPED[how], left, upper, body)
            if left.data not in taken:
                node = _sum(sign, left, node, None, upper)
    if node.kind in BINDERS:
        taken = taken | {names.stem(node.args[0])}
    return node.on([settle_pairs(part, taken) for part in node.args]) if node.args else node


def _limit(sign: Node, lower: list[Node], body: Node) -> Node:
    match lower:
        case [Node("chain", (variable, point), ("to",)) as chain]:
            text = chain.at.text
            side = "+" * ("downarrow" in text or "searrow" in text)
            side += "-" * ("uparrow" in text or "nearrow" in text)
            if point.kind in ("sup", "sub") and point.args[1].is_a("label", "+", "-"):
                point, side = point.args[0], point.args[1].data
            return Node("limit", [_variable(variable), body, point], side, sign.at.to(body.at))
    raise FormulaError(r"a limit needs a subscript such as x \to 0", sign.at)


def _extremum(sign: Node, lower: list[Node], upper: Node | None, body: Node) -> Node:
    if not lower:
        raise FormulaError("say in a subscript which variable this is over", sign.at)
    items = [item for item in lower if item.kind != "colon"]
    variables = [item for item in items if names.is_symbol(item)]
    statements = [item for item in items if not names.is_symbol(item)]
    match statements:
        case [Node("chain", (index, first), ("=",)), *rest] if upper or len(rest) > 1:
            ends = [first, sign.leaf("dots"), upper or rest[-1]]
            statements = [spanning("chain", [index, spanning("group", ends, "SS,,")], ("in",))]
    if statements and (not variables or len(items) == len(lower)):
        chain = unwrapped(statements[0])
        subject = chain.args[len(chain.args) == 3] if chain.args else chain
        found = next((part for part in walk(subject) if names.is_symbol(part)), subject)
        if repr(found) not in map(repr, variables):
            variables.append(found)
    if len(variables) > 1 and sign.data.startswith("arg"):
        raise FormulaError("only one variable at a time is understood here", lower[0].at)
    domain = joined("and", statements) if statements else sign.leaf("none")
    if len(variables) > 1 and statements:
        raise FormulaError("several variables under one condition are not understood", domain.at)
    for variable in reversed(variables):
        body = Node("extremum", [_variable(variable), body, domain], sign.data, sign.at.to(body.at))
    return body

"""Sums, products, limits, extrema and integrals: what their scripts bind, and over what.

The nodes made here have their variable first and their body second:
bigsum (then first, last, condition), values (a sum, product or integral over values that are not
listed; then a condition), extremum (then domain), limit (then point) and integral (then from,
to). A part that is not written is a node of kind "none", and "among" says that a variable is in a
named set.
"""

from symreg.read import names
from symreg.read.syntax import Node, joined, linked, set_of, spanning, unwrapped, walk, whole_number
from symreg.read.vocabulary.spellings import SPACES

BINDERS = ("bigsum", "values", "extremum", "limit", "integral", "spread")
EXTREMA = ("min", "max", "inf", "sup", "argmin", "argmax")
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}

_UNKNOWNS = (*"xwzuv", r"\theta", r"\beta")  # the variable of a minimum under aᵀx = 1
_SIDES = {"downarrow": "+", "searrow": "+", "uparrow": "-", "nearrow": "-"}


def free_names(*nodes: Node) -> set[str]:
    """The stems of the symbols that the nodes do not bind."""
    found = set()
    for node in nodes:
        if node.kind == "name":
            found.add(node.data)
        elif node.args:
            bound = node.args[:3:2] if node.kind == "pairsum" else node.args[: node.kind in BINDERS]
            found |= free_names(*node.args) - {variable.data for variable in bound}
    return found


def shifted(node: Node, step: int) -> Node:
    return spanning("sum", [node, node.number(step)]) if step else node


def bind(sign: Node, lower: list[Node], upper: Node | None, body: Node) -> Node:
    """The node for an operator with these scripts."""
    match lower:
        case [Node("chain", (index, first), ("=",)), *more] if more and not upper:
            if all(x.kind in ("number", "dots") for x in [first, *more[:-1]]) and not more[-1].args:
                lower = [linked(index, "in", set_of([first, *more]))]  # x = 0, 1
    if sign.data in ("sum", "prod"):
        return _indexed(sign, lower, upper, body)
    return _limit(sign, lower, body) if sign.data == "lim" else _extremum(sign, lower, upper, body)


def _binder(kind: str, sign: Node, variable: Node, *parts: Node | None) -> Node:
    if not variable.is_symbol:
        raise variable.error("expected a variable here")
    body, *rest = (part or sign.new("none") for part in parts)
    return Node(kind, [variable, body, *rest], sign.data, sign.at.to(body.at))


def _sum(sign: Node, index: Node, body: Node, first: Node | None, last: Node | None) -> Node:
    return _binder("bigsum", sign, index, body, first, last, None)


def _indexed(sign: Node, lower: list[Node], upper: Node | None, body: Node) -> Node:
    first = lower[0] if len(lower) == 1 and lower[0].kind == "number" else None
    if first or not lower:
        indices = _subscripts(body) or [x for x in walk(body) if upper and x.data != upper.data]
        free = free_names(body)
        letters = {i.data: i for i in indices if i.is_index_letter and i.data in free}
        if len(letters) != 1:
            raise sign.error("say which index this runs over")
        lower = list(letters.values())
    if lower[0].kind in ("run", "product"):
        lower = [*lower[0].args, *lower[1:]]
    lower = lower[:1] + [item for item in lower[1:] if item.kind != "colon"]
    count = next((k for k, item in enumerate(lower) if item.kind in ("chain", "and")), len(lower))
    indices, statements = lower[:count], lower[count:]
    match statements:
        case [Node("chain", (Node("name") as index, start), ("=",)), *rest]:
            if index.data not in [other.data for other in indices]:
                indices, first, statements = [*indices, index], start, rest
        case [Node("chain", (index, values), ("in",)) as chain] if is_named_set(values):
            indices, statements = [*indices, index], [chain.new("among", index, values)]
        case [Node("chain", (Node("name") as index, values), ("in",)), *rest]:
            if (ends := span_of(values)) is None:
                return _over_set(sign, index, values, body)
            indices, (first, upper), statements = [*indices, index], ends, rest
        case [Node("chain") as chain, *rest] if not indices and not rest:
            return _ordered(sign, chain, upper, body)
    condition = joined("and", statements) if statements else None
    for index in reversed(indices):
        if first or upper or index.is_index_letter or is_index(index, body):
            body = _binder("bigsum", sign, index, body, first, upper, condition)
        else:
            body = _binder("values", sign, index, body, condition)
        condition = None
    if not indices:
        raise lower[0].error("cannot tell what this runs over")
    return body


def _subscripts(body: Node) -> list[Node]:
    return [i for part in walk(body) if part.kind in ("index", "sub") for i in part.args[1:]]


def is_index(letter: Node, body: Node) -> bool:
    return letter.kind == "name" and letter.data in free_names(*_subscripts(body))


def is_named_set(node: Node) -> bool:
    """The Z of z ∈ Z is one, unless it is typed as ℤ."""
    return node.is_symbol and (node.stem not in SPACES or node.text == "Z")


def span_of(values: Node) -> tuple[Node, Node] | None:
    """The ends of {1, ..., n}, of {0, 1, ...} and of [n]."""
    items = values.args
    if values.kind == "group" and values.data == "[]":
        return values.number(1), items[0]
    if values.kind != "group" or values.data[0] != "S" or "dots" not in [i.kind for i in items[1:]]:
        return None
    first, second = map(whole_number, items[:2])
    if first is not None and second not in (None, first + 1):
        raise values.error("only steps of 1 are understood")
    return items[0], items[-1].new("infinity") if items[-1].kind == "dots" else items[-1]


def _over_set(sign: Node, index: Node, values: Node, body: Node) -> Node:
    if values.kind != "group" or values.data.strip(",") != "SS":
        raise values.error("a sum can run only over a range, or a listed or named set")
    parts = [body.new("at", body, linked(index, "=", x), data="listed") for x in values.args]
    whole = joined("sum" if sign.data == "sum" else "product", parts)
    return Node("group", [whole], "()", sign.at.to(body.at))


def _ordered(sign: Node, chain: Node, upper: Node | None, body: Node) -> Node:
    """j ≠ i, j < i, 1 ≤ i ≤ n and 1 ≤ i < j ≤ n."""
    sides, signs = chain.args, chain.data
    if len(sides) == 2 and signs[0] in _FLIPPED:
        used = [side.data in free_names(body) for side in sides]
        if sides[1].kind == "name" and (used[1] or (not used[0] and sides[1].is_index_letter)):
            return _binder("pairsum", sign, sides[0], body, sides[1], upper, chain)
        return _compared(sign, sides[0], signs[0], sides[1], upper, body)
    if not set(signs) <= {"<", "<="}:
        raise chain.error("cannot tell what this runs over")
    last = shifted(sides[-1], -(signs[-1] == "<"))
    for k in range(len(sides) - 2, 0, -1):
        body = _sum(sign, sides[k], body, shifted(sides[k - 1], signs[k - 1] == "<"), last)
    return body


def _compared(sign: Node, index: Node, how: str, to: Node, upper: Node | None, body: Node) -> Node:
    if how == "!=":
        return _binder("bigsum", sign, index, body, None, upper, linked(index, how, to))
    if how[0] == "<":
        return _sum(sign, index, body, None, shifted(to, -(how == "<")))
    endless = sign.new("infinity") if to.kind == "number" else None
    return _sum(sign, index, body, shifted(to, how == ">"), upper or endless)


def settle_pairs(node: Node, taken: set[str]) -> Node:
    """A sum over i ≠ j or i < j runs over both, unless one of them has a meaning outside it."""
    if node.kind == "pairsum":
        left, body, right, last, chain = node.args
        sign, how = node.new("operator", data=node.data), chain.data[0]
        upper = None if last.kind == "none" else last
        if right.data in taken:
            node = _compared(sign, left, how, right, upper, body)
        else:
            node = _compared(sign, right, _FLIPPED[how], left, upper, body)
            if left.data not in taken:
                node = _sum(sign, left, node, None, upper)
    if node.kind in BINDERS:
        taken = taken | {node.args[0].stem}
    return node.on([settle_pairs(part, taken) for part in node.args]) if node.args else node


def _limit(sign: Node, lower: list[Node], body: Node) -> Node:
    match lower:
        case [Node("chain", (variable, point), ("to",)) as chain]:
            side = "".join(side for arrow, side in _SIDES.items() if arrow in chain.text)
            if point.kind in ("sup", "sub") and point.args[1].is_a("label", "+", "-"):
                point, side = point.args[0], point.args[1].data
            elif point.kind == "name" and point.data[-1] in "+-":
                point, side = point.named(point.data[:-2]), point.data[-1]
            return _binder("limit", sign.new("operator", data=side), variable, body, point)
    raise sign.error(r"a limit needs a subscript such as x \to 0")


def _extremum(sign: Node, lower: list[Node], upper: Node | None, body: Node) -> Node:
    if not lower:
        raise sign.error("say in a subscript which variable this is over")
    items = [item for item in lower if item.kind != "colon"]
    variables = [item for item in items if item.is_symbol]
    statements = [item for item in items if not item.is_symbol]
    match statements:
        case [Node("chain", (index, first), ("=",)), *_] if upper:
            statements = [linked(index, "in", set_of([first, sign.new("dots"), upper]))]
    if statements and (not variables or len(items) == len(lower)):
        chain = unwrapped(statements[0])
        subject = chain.args[len(chain.args) == 3] if chain.args else chain
        symbols = [part for part in walk(subject) if part.is_symbol]
        used = [symbol for symbol in symbols if symbol.stem in free_names(body)]
        unknowns = [symbol for symbol in used if names.letter(symbol.stem) in _UNKNOWNS]
        found = (unknowns or used or symbols or [subject])[0]
        if repr(found) not in map(repr, variables):
            variables.append(found)
    if len(variables) > 1 and sign.data.startswith("arg"):
        raise lower[0].error("only one variable at a time is understood here")
    domain = joined("and", statements) if statements else sign.new("none")
    if len(variables) > 1 and statements:
        raise domain.error("several variables under one condition are not understood")
    for variable in reversed(variables):
        body = _binder("extremum", sign, variable, body, domain)
    return body

"""Dots between counts that are letters, as in x_n + x_{n-1} + ... + x_m."""

from collections import Counter
from collections.abc import Iterator

from symreg.read.syntax import Node, joined, unwrapped, whole_number

Linear = Counter[str]  # how often each letter is added; the number is under ""


def linear(node: Node) -> Linear | None:
    """A sum of letters and whole numbers, such as T - t - 1."""
    node = unwrapped(node)
    if node.kind == "name":
        return Counter([node.data])
    if (number := whole_number(node)) is not None:
        return Counter({"": number})
    total: Linear = Counter()
    for part in map(linear, node.args) if node.kind in ("sum", "neg") else [None]:
        if part is None:
            return None
        total = _plus(total, part, -1 if node.kind == "neg" else 1)
    return total


def written(count: Linear, at: Node) -> Node:
    """The same node for all equal counts."""
    terms = []
    for name, times in sorted(count.items(), key=lambda item: (not item[0], item[1] < 0, item)):
        letter = at.named(name) if times > 0 else at.new("neg", at.named(name))
        terms += [letter] * abs(times) if name else [at.number(times)] * bool(times)
    return joined("sum", terms or [at.number(0)])


def runs(before: list[Node], end: Node, index: Node) -> Iterator[tuple[Node, Node]]:
    """Items that lead from the last of `before` to `end` as the index goes up, with its last value.

    The index is 0 at the first of `before`.
    """
    done = Counter({"": len(before) - 1})
    step = _plus(Counter([index.data]), done, -1)
    for start, stop in list(_differences(before[-1], end))[:1]:
        for distance in (_plus(stop, start, -1), _plus(start, stop, -1)):
            leading = [times for name, times in distance.items() if name] or [distance[""]]
            # With no second item to show the direction, n - m may be either way round.
            is_forward = (any if before[1:] else all)(times > 0 for times in leading)
            if is_forward and (item := _moving(before[-1], end, distance, step)):
                yield item, written(_plus(distance, done), index)


def _plus(a: Linear, b: Linear, times: int = 1) -> Linear:
    total = {name: a[name] + times * b[name] for name in {*a, *b}}
    return Counter({name: count for name, count in total.items() if count})


def _as_powers(a: Node, b: Node) -> list[Node]:
    """Beside a power, x is x¹."""
    has_power = "sup" in (a.kind, b.kind)
    return [x.new("sup", x, x.number(1)) if has_power and x.kind != "sup" else x for x in (a, b)]


def _differences(a: Node, b: Node) -> Iterator[tuple[Linear, Linear]]:
    a, b = _as_powers(a, b)
    start, stop = linear(a), linear(b)
    if start is None or stop is None:
        yield from (pair for parts in zip(a.args, b.args) for pair in _differences(*parts))
    elif start != stop:
        yield start, stop


def _moving(a: Node, b: Node, distance: Linear, step: Linear) -> Node | None:
    """What is a at step 0 and b at `distance`, if each of its counts rises or falls by one."""
    a, b = _as_powers(a, b)
    start, stop = linear(a), linear(b)
    if start is not None and stop is not None:
        ways = (way for way in (0, 1, -1) if _plus(start, distance, way) == stop)
        return next((written(_plus(start, step, way), a) if way else a for way in ways), None)
    parts = [_moving(x, y, distance, step) for x, y in zip(a.args, b.args)]
    is_alike = (a.kind, len(a.args)) == (b.kind, len(b.args)) and (
        a.data == b.data or a.kind == "sup"
    )
    return a.on(filter(None, parts)) if is_alike and all(parts) else None

"""A formula typed again, for the slips and the other meanings that no edit of its term gives."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice, pairwise

from symreg.errors import InputError
from symreg.read.display import parse
from symreg.read.formula import Formula
from symreg.read.syntax import Node, listed, walk

MAX_FACTORS, MAX_BRACKETED = 12, 4  # factors that an edit may change; terms of a sum
_FACTORS = ("name", "index", "group", "transpose", "prime", "sup")
MAX_GAPS = 6
# Space between two operands, where a new formula may start.
_GAP = re.compile(r"(?<=[\w})\]|]) ?(?:\\[\s;:]|~|  ) *(?![ +*/)-]|\\cdot|\\times|\\right)")
_OTHERWISE = {
    r"[ -]{1,9}\([\d.]+[a-z]?\)$": "",  # the number of an equation
    r"(?<=\d)!$": "",  # an exclamation
    r"\\[dt]?binom\{([^{}]*)\}\{([^{}]*)\}": r"\\begin{pmatrix} \1 \\\\ \2 \\end{pmatrix}",
}

Change = tuple[Node, str]


def transposed(side: Formula) -> Iterator[Formula]:
    """The side with one or two of its factors transposed, nearest first, or neighbours swapped."""
    flips = _flips(side)
    swaps = [[(a, b.at.text), (b, a.at.text)] for a, b in _neighbours(side)]
    pairs = sorted(combinations(flips, 2), key=lambda p: abs(p[1][0].at.start - p[0][0].at.start))
    return _retyped(side, [*([flip] for flip in flips), *swaps, *pairs])


def transposed_once(side: Formula) -> Iterator[Formula]:
    """The side with one transpose added, dropped, or moved to its neighbour."""
    yield from _retyped(side, ([flip] for flip in _flips(side)))
    yield from turned_products(side)


def turned_products(side: Formula) -> Iterator[Formula]:
    """The side with abᵀ for an aᵀb, or the reverse."""
    pairs = [(a, b) for a, b in _neighbours(side) if _is_turned(a) != _is_turned(b)]
    return _retyped(side, [list(map(_flip, pair)) for pair in pairs])


def regrouped(side: Formula) -> Iterator[Formula]:
    """The side with a(b + c) for an ab + c, or (a + b)c for an a + bc."""
    edits = []
    for total in (node for node in walk(side.parsed) if node.kind == "sum"):
        for a, b in combinations(total.args[:MAX_BRACKETED], 2):
            firsts, lasts = (x.args[0] if x.kind == "neg" else x for x in (a, b))
            starts = [x for x in listed(firsts, "run")[1:] if x.kind in _FACTORS]
            ends = [x for x in listed(lasts, "run")[:-1] if x.kind in _FACTORS]
            for start, end in [*((x, b) for x in starts), *((a, x) for x in ends)]:
                edits.append([(start, f"({start.text}"), (end, f"{end.text})")])
    return _retyped(side, edits[: 2 * MAX_FACTORS])


def completed(side: Formula, other: Formula) -> Iterator[Formula]:
    """The side with a symbol of the other side after one of its products, or transposed before."""
    lost = dict.fromkeys(node.text for node in walk(other.parsed) if node.is_symbol)
    runs = [node for node in walk(side.parsed) if node.kind == "run"]
    typed = ("{run} {name}", "{name}^T {run}")
    edits = [[(r, t.format(run=r.text, name=x))] for r in runs for x in lost for t in typed]
    return _retyped(side, edits[: 4 * MAX_FACTORS])


def parted(side: Formula) -> Iterator[tuple[Formula, Formula]]:
    """The side as two formulas that were typed with no mark between them."""
    for gap in islice(_GAP.finditer(side.text), MAX_GAPS):
        with suppress(InputError):
            yield parse(side.text[: gap.start()]), parse(side.text[gap.end() :])


def otherwise(side: Formula) -> Iterator[Formula]:
    """The side with a mark in it taken for something else that is typed alike."""
    for mark, meaning in _OTHERWISE.items():
        if (text := re.sub(mark, meaning, side.text)) != side.text:
            with suppress(InputError):
                yield parse(text)


def _flips(side: Formula) -> list[Change]:
    runs = [node for node in walk(side.parsed) if node.kind in ("run", "sum")]
    factors = [part for run in runs for part in run.args if part.kind in _FACTORS]
    factors = [factor for factor in factors if factor.text != "E"]  # that of E[x]
    return list(map(_flip, factors[:MAX_FACTORS]))


def _neighbours(side: Formula) -> list[tuple[Node, Node]]:
    runs = [node for node in walk(side.parsed) if node.kind == "run"]
    pairs = [pair for run in runs for pair in pairwise(run.args)]
    return [(a, b) for a, b in pairs if a.kind in _FACTORS and b.kind in _FACTORS][:MAX_FACTORS]


def _is_turned(factor: Node) -> bool:
    has_t = factor.kind == "sup" and factor.args[1].data == "T"
    return has_t or factor.kind in ("transpose", "prime")


def _flip(factor: Node) -> Change:
    typed = factor.at.text
    if _is_turned(factor):
        return factor, factor.args[0].at.text
    return factor, f"{{{typed}}}^T" if "^" in typed[-6:] else f"{typed}^T"


def _retyped(side: Formula, edits: Iterable[Sequence[Change]]) -> Iterator[Formula]:
    source = side.parsed.at.source
    for changes in edits:
        text, position = "", side.start
        for node, new in sorted(changes, key=lambda change: change[0].at.start):
            if node.at.start < position:
                break
            text, position = f"{text}{source[position : node.at.start]} {new} ", node.at.end
        else:
            with suppress(InputError):
                yield parse(text + source[position : side.end])

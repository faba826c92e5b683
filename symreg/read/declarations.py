"""The shape that a set such as ℝⁿ, or a list of entries, declares."""

from typing import NamedTuple

from symreg.read import names
from symreg.read.formula import Head
from symreg.read.structure.binders import shifted
from symreg.read.syntax import (
    Node,
    joined,
    listed,
    split_at,
    unwrapped,
    walk,
    whole_number,
    wrapped,
)
from symreg.read.vocabulary.spellings import SPACES

_TENSOR = "only vectors and matrices are understood, not tensors"


class Declaration(NamedTuple):
    """No sizes for a scalar, one for a column, two for a matrix; None where a size is not said."""

    sizes: tuple[Node | None, ...]
    origin: int = 1  # the number of the first entry
    general: bool = True  # false where a family has its shape from one member, such as w_0


class Signature(NamedTuple):
    """The spaces of a function's argument and of its values, where they are declared."""

    domain: Declaration | None = None
    result: Declaration | None = None
    sets: tuple[Node, ...] = ()  # the factors of its domain, as written
    is_narrowed: bool = False  # whether some space is only a part of one, such as [0, 1]


def declared_by(space: Node) -> Declaration | None:
    """The shape of the members of a set, such as ℝⁿ, [0, 1] or 𝕊ⁿ₊."""
    core = space.core
    if core.kind != "group" and core.data not in SPACES:
        return None
    powers = [x.args[1] for x in space.layers if x.kind == "sup" and not _is_mark(x)]
    sizes = tuple(size for power in powers for size in sizes_in(power))
    if len(sizes) > 2:
        raise space.error(_TENSOR)
    is_square = core.kind == "name" and "S" in core.data and len(sizes) == 1
    return Declaration(sizes * 2 if is_square else sizes)


def is_whole_space(space: Node) -> bool:
    """Whether this is ℝ or ℝⁿ, and no part of one such as ℝ₊ or [0, 1]."""
    return space.core.data == r"\mathbb{R}" and not marks_on(space)


def is_narrow(space: Node) -> bool:
    return bool(declared_by(space)) and not is_whole_space(space)


def factors_of(product: Node) -> tuple[Node, ...]:
    """The a and b of a × b."""
    return tuple(joined("run", part) for part in split_at(listed(product, "run"), "×"))


def of_one_entry(space: Node) -> Node:
    """[0, 1] for [0, 1]², and ℝ₊ for ℝⁿ₊."""
    return wrapped(space.core, filter(_is_mark, space.layers))


def _is_mark(layer: Node) -> bool:
    return layer.kind == "sub" or layer.args[-1].kind == "label"


def marks_on(space: Node) -> list[str]:
    """The scripts on a set that are no size, such as "_+" or "^*"."""
    layers = filter(_is_mark, space.layers)
    return ["_^"[layer.kind == "sup"] + str(layer.args[-1].data) for layer in layers]


def sizes_in(power: Node) -> tuple[Node, ...]:
    """The m and n of m × n."""
    items = listed(power, "run")
    is_typed_x = len(items) == 3 and items[1].is_a("name", "x")
    sizes = items[::2] if is_typed_x else factors_of(power)
    if len(sizes) > 2:
        raise power.error(_TENSOR)
    if power.kind == "sum" and any(node.is_a("infix", "×") for node in walk(power)):
        raise power.error(r"put brackets round each size, as in (n + 1) \times d")
    return sizes


def listing_of(head: Head, body: Node) -> Declaration | None:
    """The shape that w = (w_0, ..., w_n)ᵀ declares: it names entries and defines nothing."""
    core = unwrapped(body.core)
    if core.kind not in ("group", "grid") or len(core.args) < 2 or head.symbol.kind != "name":
        return None
    if core.kind == "grid" and core.data not in (1, len(core.args)):
        return None
    entries = [listed(item, "run")[0] for item in core.args]
    if {x.key for x in entries if x.kind != "dots"} != {names.in_font(head.name, "") + "_{#}"}:
        return None
    first, last = (entry.args[-1] if entry.args else entry for entry in (entries[0], entries[-1]))
    origin = whole_number(first)
    if origin not in (0, 1) or last.kind == "dots":
        return None
    return Declaration((shifted(last, 1 - origin),), origin)

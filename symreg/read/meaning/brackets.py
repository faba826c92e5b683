"""The meaning of subscripted brackets, inner products, lists and matrices."""

from collections.abc import Sequence

from symreg.read.choices import Doubt
from symreg.read.meaning.algebra import inner_product
from symreg.read.meaning.context import Context, rule
from symreg.read.meaning.indices import count, filled, part
from symreg.read.meaning.norms import norm
from symreg.read.meaning.powers import positive_part
from symreg.read.syntax import CONDITIONS, Node, listed
from symreg.terms import ONE, Term, build
from symreg.terms.build import ZERO
from symreg.terms.sizes import size


@rule("sub")
def _subscript(context: Context, node: Node) -> Term:
    base, *scripts = node.args
    is_norm = base.kind == "norm" or (base.kind == "abs" and scripts[0].data in ("1", "2"))
    if is_norm and len(scripts) == 1:
        return norm(context, base, scripts[0])
    if scripts[0].kind == "label":
        return positive_part(context, node)
    if base.is_a("number", "0", "1"):
        return filled(context, base.data, scripts)
    if base.kind == "group" and base.data[0] == "⟨" and scripts[0].data == "F":
        return context.term(base)
    indices = scripts if scripts[1:] else listed(scripts[0], "product")
    return part(context, context.term(base), indices)


@rule("group")
def _group(context: Context, node: Node) -> Term:
    opening, separators = node.data[0], node.data[2:]
    if opening == "⟨" and separators not in (",", "|"):
        raise node.error("an inner product has two arguments")
    if opening == "⟨" or (node.data == "()," and context.departs("a pair", "an inner product")):
        return build.mul(*inner_product(context, *context.terms(node.args)))
    if not separators:
        if node.args[0].kind in CONDITIONS and opening == "[":
            return build.indicator(context.statement(node.args[0]))
        return context.meaning(node.args[0])
    if opening == "S" or len(set(separators)) > 1 or separators[0] not in ",;":
        raise node.error("expected a value here, not a set or a condition")
    return arranged(context, node, _is_upright(context, node))


def _is_upright(context: Context, node: Node) -> bool:
    """Whether a list is a column. (a, b) is one, but in (a, b)ᵀ it is a row."""
    if node.data[2] == ";":
        return True
    after = node.at.source[node.at.end :].lstrip()
    if after.startswith(("^", "'")):
        return False
    usual = node.data[0] == "(" or node.args[0].kind == "spread" and node.data[0] != "["
    return context.prefers(node.at, ("a column", "a row"), usual, Doubt.CONVENTION)


def arranged(context: Context, node: Node, upright: bool) -> Term:
    """The items of a list, one above the other or side by side."""
    cells = [_cell(context, item, upright) for item in node.args]
    grid = [[cell] for cell in cells] if upright else [cells]
    return _blocks(context, node, grid) if cells[1:] else cells[0]


def _cell(context: Context, node: Node, upright: bool) -> Term:
    """One item, or all those that dots stand for."""
    if node.kind != "spread":
        return context.term(node)
    index = build.symbol(node.args[0].data)
    first, last = context.terms(node.args[2:])
    count(context, last)
    with context.binding({index.data: index}):
        context.ranges[index] = first, last
        item = context.term(node.args[1])
    step = 1 - (build.value_of(first) or 0)
    length = size(build.add(last, build.number(step)))
    unit = build.unit(build.add(index, build.number(step)) if step else index, length)
    if item.is_scalar:
        column = build.total(index, build.mul(item, unit), first, last)
        return column if upright else build.transpose(column)
    if not item.is_vector or (upright and item.columns is ONE and node.text[0] == "\\"):
        raise node.error("dots between blocks are not understood")
    if item.rows is ONE:
        return build.total(index, build.mul(unit, item), first, last)
    return build.total(index, build.mul(item, build.transpose(unit)), first, last)


@rule("grid")
def _grid(context: Context, node: Node) -> Term:
    width = node.data
    if width in (1, len(node.args)):
        return arranged(context, node, upright=width == 1 and "&" not in node.text)
    cells = context.terms(node.args)
    return _blocks(context, node, [cells[k : k + width] for k in range(0, len(cells), width)])


def _blocks(context: Context, node: Node, grid: list[list[Term]]) -> Term:
    heights = [_side(context, node, row, 0, k) for k, row in enumerate(grid)]
    widths = [_side(context, node, column, 1, k) for k, column in enumerate(zip(*grid))]
    grid = [
        [build.zeros((height, width)) if cell is ZERO else cell for cell, width in zip(row, widths)]
        for row, height in zip(grid, heights)
    ]
    return build.block([context.current(*row) for row in grid])


def _side(context: Context, node: Node, line: Sequence[Term], axis: int, place: int) -> Term:
    """The height of a row of blocks, or the width of a column. Zeros alone do not tell it."""
    sides = [cell.shape[axis] for cell in line if cell is not ZERO]
    for side in sides[1:]:
        context.sizes.unify(sides[0], side)
    if sides:
        return sides[0]
    subject = f"a {('row', 'column')[axis]} of zeros in ${node.text}$"
    is_block = context.departs(subject, "a block", Doubt.LAYOUT)
    return context.sizes.open((node, axis, place, context.path)) if is_block else ONE

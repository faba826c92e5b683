"""The meaning of bars, norms, inner products, lists and matrices."""

from collections.abc import Sequence

from symreg.errors import InputError
from symreg.read import names
from symreg.read.choices import Doubt
from symreg.read.meaning.algebra import inner_product, multiply
from symreg.read.meaning.context import Context, rule
from symreg.read.meaning.indices import count, counter, filled, part
from symreg.read.meaning.powers import positive_part
from symreg.read.syntax import CONDITIONS, Node, listed
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO
from symreg.terms.sizes import size

_NORMS = {"1": "1", "2": "2", "F": "F", r"\operatorname{Fro}": "F", r"\operatorname{fro}": "F"}
_NORMS |= {r"\operatorname{op}": "2", r"\mathcal{F}": "F"}


@rule("abs")
def _bars(context: Context, node: Node) -> Term:
    if over := context.usage.sets.get(repr(node.args[0])):  # the size of a set is a sum of ones
        parts = over.args[0], node.number(1), *over.args[2:]
        return context.term(over.new(over.kind, *parts, data=over.data.replace("prod", "sum")))
    inside = context.term(node.args[0])
    if inside.is_scalar:
        return build.function("abs", inside)
    entrywise = context.usage.operators & {"sign", "max", "diag", "⊙", "⊘", "⊗"}
    options = ["its absolute values", "its length" if inside.is_vector else "its determinant"]
    usual = options[not (inside.is_vector and entrywise)]
    doubt = Doubt.GROUPING if inside.is_vector else Doubt.USUAL
    if context.pick(node.at, options, doubt, usual) == options[0]:
        return build.function("abs", inside)
    return build.norm(inside) if inside.is_vector else build.det(context.square(inside))


@rule("norm")
def _norm(context: Context, node: Node, script: Node | None = None) -> Term:
    inside = context.term(node.args[0])
    if script and script.kind in ("sub", "index") and script.args[0].data in (r"\ell", "L"):
        script = script.args[1]
    kind = "" if not script else "inf" if script.kind == "infinity" else _NORMS.get(script.data)
    if script and not kind:
        return _weighted_norm(context, inside, script)
    if inside.is_scalar:
        return build.function("abs", inside)
    if inside.is_vector:
        return build.norm(inside, kind if kind in ("1", "inf") else "2")
    if kind in ("1", "inf"):
        return _absolute_norm(context, inside, kind)
    if kind in ("", "2"):
        options = "the spectral norm", "the Frobenius norm"
        is_weights = names.letter(node.args[0].text) in ("W", r"\Theta")  # as in weight decay
        doubt = Doubt.LENIENT if kind and not is_weights else Doubt.GROUPING
        subject = f"${node.text}{'_2' * bool(kind)}$"
        kind = "2" if context.prefers(subject, options, bool(kind), doubt) else "F"
    return build.norm(inside, kind or "F")


def _absolute_norm(context: Context, matrix: Term, kind: str) -> Term:
    """The 1-norm or ∞-norm of a matrix: of all its entries, or of its largest column or row."""
    guesses = {x.data for x in matrix.free if ONE not in x.shape} & context.found.guessed.keys()
    if not all(_looks_like_a_matrix(context, name) for name in guesses):
        raise InputError("this norm needs a vector or a declared matrix")  # the V of ‖V‖_∞
    subject = f"the {kind.replace('inf', '∞')}-norm of a matrix"
    is_induced = context.prefers(subject, ("the induced one", "that of its entries"), kind == "inf")
    # With the author's own letters, a claim that spells the norm out would seem to say nothing.
    i, j = (counter(matrix, name=name) for name in ("i'", "j'"))
    term = build.function("abs", build.entry(matrix, i, j))
    inner, outer = [(i, matrix.rows), (j, matrix.columns)][:: 1 if kind == "1" else -1]
    term = _gathered(term, *inner, is_sum=is_induced or kind == "1")
    return _gathered(term, *outer, is_sum=not is_induced and kind == "1")


def _looks_like_a_matrix(context: Context, name: str) -> bool:
    uses = (x for group in context.usage.uses.values() for x in group)
    counts = {len(x.indices) for x in uses if names.folded(x.stem) == names.folded(name)}
    return 2 in counts if counts else names.letter(name) in "ABMW"


def _gathered(term: Term, index: Term, last: Term, is_sum: bool) -> Term:
    if is_sum:
        return build.total(index, term, ONE, last)
    return build.extremum(Op.MAXIMUM, index, term, build.in_range(index, ONE, last))


def _weighted_norm(context: Context, inside: Term, script: Node) -> Term:
    """The p-norm, and the norm that a matrix gives."""
    if script.kind == "label" or not inside.is_vector:
        raise script.error("this norm is not understood")
    weight = context.term(script)
    if not weight.is_scalar:
        return build.function("sqrt", multiply(context, [build.transpose(inside), weight, inside]))
    i = counter(inside, weight)
    entry, length = build.entry(inside, i), size(build.mul(*inside.shape))
    if weight is ZERO:
        return build.total(i, build.indicator(build.relation(entry, "!=", ZERO)), ONE, length)
    powers = build.total(i, build.power(build.function("abs", entry), weight), ONE, length)
    return build.power(powers, build.div(ONE, weight))


@rule("sub")
def _subscript(context: Context, node: Node) -> Term:
    base, *scripts = node.args
    is_norm = base.kind == "norm" or (base.kind == "abs" and scripts[0].data in ("1", "2"))
    if is_norm and len(scripts) == 1:
        return _norm(context, base, scripts[0])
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

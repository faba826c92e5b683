"""Taking an array apart by its indices, and putting one together from its entries."""

from collections.abc import Callable, Sequence

from symreg.errors import ShapeError
from symreg.read.inference.unify import is_open
from symreg.read.meaning.context import Context
from symreg.read.meaning.symbols import written_size
from symreg.read.ranges import ends_of
from symreg.read.syntax import Node, spanning, whole_number
from symreg.read.vocabulary.spellings import IDENTITIES
from symreg.terms import ONE, Op, Shape, Term, build
from symreg.terms.sizes import Mismatch, need_scalars
from symreg.terms.walk import fresh

AS_LISTED = "an array", "having only the entries that are named"


def filled(context: Context, stem: str, scripts: list[Node]) -> Term:
    """An identity, or an array of ones or zeros, of the size in its subscript."""
    if stem in IDENTITIES and len(scripts) > 1:  # I_{mn}
        scripts = [spanning("run", scripts)]
    sides = [side for s in scripts for side in (s.args if s.kind == "dot" else [s])]
    rows, columns, *_ = *(written_size(context, side) for side in sides), ONE
    if stem in IDENTITIES:
        return build.identity(rows)
    return (build.zeros if "0" in stem else build.ones)((rows, columns))


def index_terms(context: Context, nodes: list[Node]) -> list[Term]:
    terms = context.terms(nodes)
    count(context, *terms)
    return terms


def count(context: Context, *terms: Term) -> None:
    """Note that the symbols in these terms serve as whole numbers."""
    for term in terms:
        if term.op is Op.SYMBOL and term not in context.local.values():
            context.found.counts[term] = None
        elif term.op in (Op.ADD, Op.NEG, Op.MUL):
            count(context, *term.args)


def placed(context: Context, node: Node, length: Term, origin: int = 1) -> Term:
    """An index into something of this length, counted from 1."""
    [index] = index_terms(context, [node])
    first, last = context.ranges.get(index, (None, None))
    if first is None or last is None:
        if index.op is Op.SYMBOL and origin == 1:
            context.found.reaches.setdefault(index, []).append(length)
    elif index in context.unbounded:
        context.sizes.unify(last, length)
        return index
    elif last is not build.INFINITY and last.free.isdisjoint(context.ranges):
        context.sizes.suggest(length, last if origin else build.add(last, ONE))
        is_unsaid = last.op is Op.SYMBOL and not context.scope.said_of(last.data)
        if origin and is_unsaid and length.op is Op.NUMBER and context.departs(*AS_LISTED):
            context.assume(build.equal(last, length))
    if (value := whole_number(node)) is not None:
        if is_open(length) and context.departs(*AS_LISTED):
            context.sizes.suggest(length, build.number(context.usage.last_entry + 1 - origin))
        return build.number(value + 1 - origin)
    return index if origin else build.add(index, ONE)


def part(context: Context, array: Term, indices: Sequence[Node], origin: int = 1) -> Term:
    """An entry, row or column."""
    digits = indices[0].data if len(indices) == 1 and whole_number(indices[0]) is not None else ""
    if len(digits) == 2 and ONE not in array.shape:
        indices = [indices[0].new("number", data=digit) for digit in digits]
    if array.is_scalar:
        raise Mismatch("a scalar has no entries", [array.shape])
    if len(indices) > 2:
        raise ShapeError("too many indices")
    lengths = [side for side in array.shape if side is not ONE or len(indices) == 2]
    places = [
        None if node.kind == "colon" else placed(context, node, length, origin)
        for node, length in zip(indices, lengths)
    ]
    array = context.sizes.current(array)
    match places:
        case [Term() as i, None]:
            return build.row(array, i)
        case [None, Term() as j]:
            return build.column(array, j)
        case [Term() as i, *rest]:
            return build.entry(array, i, *rest)
    return array


def starts_at_zero(context: Context, key: str) -> bool:
    """Whether a sum, or a range such as j = 0, ..., n, takes an index of the family from 0."""
    letters = {use.args[-1].data for use in context.usage.uses.get(key, ())} - {None}
    said = (s.tree for x in letters - context.usage.counters for s in context.scope.said_of(x))
    firsts = (ends_of(tree)[0] for tree in said if tree.kind == "chain")
    return key in context.usage.from_zero or any(x and x.data == "0" for x in firsts)


def origin_of(context: Context, array: str, key: str) -> int:
    declared = context.scope.shapes.get(array)
    origin = 0 if starts_at_zero(context, key) else declared.origin if declared else 1
    numbers = [whole_number(use.args[-1]) for use in context.usage.uses.get(key, ())]
    other = AS_LISTED if 1 in numbers and not declared else ("an array", "counted from 0")
    if origin and 0 in numbers and context.departs(*other):
        origin = 0
    if origin == 0:
        context.note(f"the entries of ${array}$ are counted from 0")
    return origin


def counter(*taken: Term, name: str = "i") -> Term:
    return fresh(build.symbol(name), *taken, *[side for term in taken for side in term.shape])


def over_range(op: Op, term: Term, index: Term, last: Term) -> Term:
    """The sum, minimum or maximum of a term as its index runs from 1."""
    if op is Op.SUM:
        return build.total(index, term, ONE, last)
    return build.extremum(op, index, term, build.in_range(index, ONE, last))


def entrywise(array: Term, function: Callable[[Term], Term], *taken: Term) -> Term:
    """The array of what the function gives for each entry."""
    i = counter(array, *taken)
    j = counter(array, i, *taken, name="j")
    indices = [i] if array.is_vector else [i, j]
    return tabulated(indices, function(build.entry(array, *indices)), array.shape)


def tabulated(indices: list[Term], entry: Term, shape: Shape) -> Term:
    """The vector or matrix that has this entry at these indices."""
    need_scalars("an entry", entry)
    rows, columns = shape
    if rows is ONE:
        return build.transpose(tabulated(indices, entry, (columns, ONE)))
    unit = build.unit(indices[0], rows)
    if columns is ONE:
        return build.total(indices[0], build.mul(entry, unit), ONE, rows)
    row = tabulated(indices[1:], entry, (ONE, columns))
    return build.total(indices[0], build.mul(unit, row), ONE, rows)

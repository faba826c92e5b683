"""What x_i stands for: part of an array, a member of a family, or only a name."""

import re

from symreg.read import names
from symreg.read.choices import Doubt
from symreg.read.declarations import Declaration
from symreg.read.inference.kinds import M, S, V
from symreg.read.inference.usage import relatives
from symreg.read.meaning import symbols
from symreg.read.meaning.context import Context, rule
from symreg.read.meaning.indices import filled, index_terms, origin_of, part, placed, starts_at_zero
from symreg.read.meaning.symbols import FILLED, is_known, shape_of, symbol
from symreg.read.ranges import is_outside
from symreg.read.structure.binders import free_names
from symreg.read.syntax import Node, offset, spanning, walk, whole_number
from symreg.read.vocabulary.spellings import IDENTITIES
from symreg.terms import ONE, SCALAR, Op, Shape, Term, build

_ENTRY_LETTERS = ("i", "j", "k", "l")
_STATISTIC = re.compile(r"\\(mu|sigma|rho)_\{(.*[XYZ].*|[xyz],?[xyz])\}")  # of a random variable
_MOMENT_OF = re.compile(r"\\(mu|sigma)_\{?[xyz]\}?")
_UNITS = ("e", r"\mathbf{e}", r"\vec{e}")
_DESIGN_MATRICES = ("X", r"\Phi", "Z")  # their rows are the data points


@rule("index")
def indexed(context: Context, node: Node) -> Term:
    text, key = node.spelled, node.key
    if text in context.local:
        return context.local[text]
    family = context.scope.definitions.get(key)
    if family and node.args[-1].data == "0" and text in [x.spelled for x in walk(family.tree)]:
        return symbol(context, text, key)  # the x_0 of x_t = a x_0
    is_beyond = family and any(is_outside(node.args[-1], bound) for bound in family.domain)
    if is_beyond or text in context.usage.sizes:
        return symbol(context, text)
    if not family and (special := _special(context, node)):
        return special
    for index in node.args[1:]:
        if index.kind == "label":
            inside = {part.data for part in index.args}
            if inside & context.usage.counters or context.scope.is_array(node.stem):
                raise index.error("cannot read this index")
            if index.data[0] == "(" and not context.scope.is_known(text):  # an order statistic
                context.found.unspecified.add(text)
            return symbol(context, text, key)
    is_fixed = not (family or key in context.usage.summed or context.scope.is_known(text))
    is_slope = node.data == "_" and context.scope.is_function(node.stem)  # f_x may be ∂f/∂x
    is_special = is_slope or _STATISTIC.fullmatch(text)
    if is_special and is_fixed and not free_names(node) & context.local.keys():
        context.found.unspecified.add(text)
        return symbol(context, text, key)
    if is_fixed and _MOMENT_OF.fullmatch(text) and node.args[1].data in context.usage.integrated:
        context.note(f"${text}$ is a constant")
        return symbol(context, text, key)
    if part := _part_of_array(context, node):
        return part
    varies = key in context.usage.families or any(i.data in context.local for i in node.indices)
    if not (varies and context.usage.uses[key][1:]) and _is_power(context, node):
        return context.term(spanning("sup", node.args))
    if text in context.usage.dependents and not varies:
        return symbols.dependent(context, text)
    return _member(context, node) if varies else symbol(context, text, key)


def _is_power(context: Context, node: Node) -> bool:
    """Whether the brackets in p^(n-1) only group."""
    base = node.args[0].spelled
    scalar = _is_present(context, base) and context.kinds.of(base) in (S, None)
    if node.data == "_" or len(node.args) > 2 or is_known(context, node.key) or not scalar:
        return False
    return context.prefers(node.at, ("a power", "a member of a family"), bool(node.args[1].args))


def _is_present(context: Context, text: str) -> bool:
    return text in context.usage.bare or is_known(context, text)


def _special(context: Context, node: Node) -> Term | None:
    """I_n, 1_n, e_i and δ_ij."""
    base, *indices = node.args
    scope, stem = context.scope, base.data
    if node.data != "_" or base.kind != "name" or scope.is_defined(node.spelled):
        return None
    if stem != "e" and indices[0].data not in _ENTRY_LETTERS:
        stem = symbols.stands_for(context, stem) or stem
    if stem in FILLED:
        entry = stem in IDENTITIES and [i.data in _ENTRY_LETTERS for i in indices] == [True, True]
        return _delta(context, indices) if entry else filled(context, stem, indices)
    if is_known(context, stem) or stem in context.local:
        return None
    key = node.key
    if stem == r"\delta" and len(indices) == 2 and not is_known(context, key):
        return _delta(context, indices)
    if stem not in _UNITS or len(indices) != 1 or indices[0].data in ("0", "t"):
        return None
    constrained = any(s.tree.data != ("in",) for s in scope.said_of(stem))
    if constrained or not (names.is_bold(stem) or context.kinds.of(key) is V):
        return None
    context.note(f"${node.spelled}$ is a column of the identity")
    declared = scope.shapes.get(key)
    rows = shape_of(context, key, declared)[0] if declared else context.open(node)
    return build.unit(placed(context, indices[0], rows), rows)


def _delta(context: Context, indices: list[Node]) -> Term:
    return build.indicator(build.equal(*index_terms(context, indices)))


def _array(context: Context, text: str, at: Node) -> Term | None:
    if not _is_present(context, text) or context.scope.is_function(text) or text in context.path:
        return None
    if not is_known(context, text) and symbols.constant(context, at.named(text)):
        return None
    term = symbols.name(context, at.named(text))
    return None if term.is_scalar else term


def _part_of_array(context: Context, node: Node) -> Term | None:
    base, *indices = node.args
    text, key = node.spelled, node.key
    if base.kind == "index":
        known = _is_present(context, base.key)
        array = context.term(base) if known else _line_of_matrix(context, base)
        return part(context, array, indices) if array and not array.is_scalar else None
    if base.data in context.local and node.data == "_":
        return part(context, context.local[base.data], indices, origin_of(context, base.data, key))
    if any(index.kind == "colon" for index in indices):
        return part(context, context.term(base), indices)
    declared = context.scope.shapes.get(text) or _of_every_member(context, key)
    if node.data != "_" or (declared and declared.sizes):
        return _line_of_matrix(context, node)
    for other in relatives(base.data):
        if array := _array(context, other, node):
            origin = origin_of(context, other, key)
            if _names_a_part(context, node, array, other, origin):
                return part(context, array, indices, origin)
            if other == base.data and ONE not in array.shape and len(indices) == 1:
                return _singly_indexed(context, node, array)
    for other in relatives(base.data)[:2] if len(indices) == 2 else ():
        vector = node.on([base.named(other), indices[0]])  # x_ij, where x_i is a vector
        if vector.key in context.usage.uses and context.kinds.of(vector.key) is V:
            return part(context, context.term(vector), indices[1:])
    return _line_of_matrix(context, node)


def _of_every_member(context: Context, key: str) -> Declaration | None:
    """The shape declared for w_i. That of w_0 says nothing against entries w_i of a vector w."""
    declared = context.scope.shapes.get(key)
    return declared if declared and declared.general else None


def _names_a_part(context: Context, node: Node, array: Term, other: str, origin: int) -> bool:
    indices, key, usage, scope = node.args[1:], node.key, context.usage, context.scope
    value = whole_number(indices[0])
    two_digits = len(indices) == 1 and value is not None and 10 < value < 100
    if not two_digits and (len(indices) == 2) == (ONE in array.shape):
        return False
    if value == 0 and origin:
        if key in usage.varied and [x.spelled for x in usage.uses[key]].count(node.spelled) == 1:
            raise node.error(f"cannot tell whether {node.text} is an entry of {other}")
        return False
    definition = scope.definitions.get(other)
    if definition and node.spelled in (x.spelled for x in walk(definition.tree) if x.is_symbol):
        return False  # the x₁ of x = (1, x₁)
    labels = {i.data for i in indices if i.kind == "name" and not i.is_index_letter} - set("pqrs")
    counted = not labels.difference(usage.counters, usage.sizes, scope.shapes, context.local)
    if not counted and context.scope.is_declared(node.spelled):
        return False
    if _of_every_member(context, key):
        return counted
    stepped = len(indices) == 1 and offset(indices[0])[0] in ("t", r"\tau")
    stepped = stepped and key not in context.usage.summed
    started = names.scripted(node.args[0].data, "_", "0") in context.scope.definitions and origin
    array_like = context.kinds.of(key) in (V, M) and len(indices) == 1
    if context.scope.is_declared(key):  # as for w_0: then only a use as an array tells
        array_like = array_like and (key in context.kinds.arrays or indices[0].kind == "sum")
    elif two_digits and context.scope.is_array(other) and not context.scope.is_defined(other):
        array_like = key in context.kinds.arrays  # A_12 is a block only if it is used as one
    bold = names.is_bold(key) and (value is not None or other != node.args[0].data)
    usual = counted and not (stepped or array_like or bold or (started and value is None))
    if usual and not names.is_bold(key) and (other == node.args[0].data or len(indices) == 2):
        doubt = Doubt.LENIENT if context.scope.is_array(other) else Doubt.SHAPE
    else:
        doubt = Doubt.GROUPING if stepped else Doubt.CONVENTION
    subject = f"${context.usage.example(key)}$"
    options = f"an entry of ${other}$", f"no part of ${other}$"
    return context.prefers(subject, options, usual, doubt)


def _singly_indexed(context: Context, node: Node, matrix: Term) -> Term | None:
    """X_i, where X is a matrix."""
    stem, index = node.args[0].data, node.args[1]
    if not (index.is_index_letter or index.data in context.usage.counters):
        return None
    options = ["a matrix of its own", "a row, as a column vector", "a row", "a column"]
    usual = options[names.letter(stem) in _DESIGN_MATRICES and index.data != "t"]
    if "diagonal" in context.scope.properties(stem):
        options.append(usual := "a diagonal entry")
    taken = context.pick(f"${stem}_i$", options, Doubt.CONVENTION, usual)
    return None if taken == options[0] else _line(context, matrix, index, taken)


def _line(context: Context, matrix: Term, index: Node, which: str) -> Term:
    row = index.new("colon") if which.startswith("a column") else index
    column = index.new("colon") if which.startswith("a row") else index
    line = part(context, matrix, [row, column])
    return build.transpose(line) if line.op is Op.ROW and which != "a row" else line


def _line_of_matrix(context: Context, node: Node) -> Term | None:
    """x_i as a row or a column of X, and λ_i as an entry of a diagonal Λ."""
    stem, key = node.stem, node.key
    if len(node.args) != 2 or names.is_capital(stem) or context.scope.is_defined(key):
        return None
    index = node.args[1]
    is_counted = key in context.usage.families or index.is_index_letter
    if not (is_counted or whole_number(index)):
        return None
    for other in relatives(stem):
        used = names.is_capital(other) and other in context.usage.bare
        definition = context.scope.definitions.get(other)
        if not used or (definition and stem in definition.mentions):
            continue
        matrix = _array(context, other, node)
        if matrix is None or ONE in matrix.shape:
            continue
        if not (is_counted or context.departs(f"a numbered ${stem}$", f"a part of ${other}$")):
            return None
        entries = f"{key[:-1]}}}_{{#}}" in context.usage.uses or node.data != "_"
        if context.kinds.of(key) is V or names.is_bold(stem) or entries:
            return _row_or_column(context, node, matrix, other)
        if "diagonal" in context.scope.properties(other):
            context.note(f"${stem}_i$ is read as a diagonal entry of ${other}$")
            return part(context, matrix, [index, index])
    return None


def _row_or_column(context: Context, node: Node, matrix: Term, other: str) -> Term | None:
    key, index = node.key, node.args[1]
    declared = context.scope.shapes.get(key)
    length = shape_of(context, key, declared)[0] if declared else None
    fits = [side is length for side in matrix.shape]
    if length and not any(fits) and not context.sizes.unsettled:
        return None
    last = context.ranges.get(context.term(index), (None, None))[1]
    ends = [side is last for side in matrix.shape]
    by_rows = names.letter(other) in _DESIGN_MATRICES
    by_rows = fits[1] if fits[0] != fits[1] else ends[0] if ends[0] != ends[1] else by_rows
    options = f"a row of ${other}$", f"a column of ${other}$", f"no part of ${other}$"
    subject = f"${context.usage.example(key)}$"
    taken = context.pick(subject, options, Doubt.CONVENTION, options[not by_rows])
    if taken == options[2]:
        return None
    if length:
        context.sizes.unify(length, matrix.shape[taken == options[0]])
    return _line(context, matrix, index, taken)


def _member(context: Context, node: Node) -> Term:
    key, nodes = node.key, node.indices
    context.found.stems.add(names.folded(key))
    if context.scope.head(key, "family"):
        shape = symbols.defined(context, context.scope.definitions[key], key, key).shape
    else:
        shape = symbols.declared_or_guessed(context, key, key)
        if gathered := _gathered(context, node, shape):
            return gathered
    indices = index_terms(context, nodes)
    for position, (index, written) in enumerate(zip(indices, nodes)):
        (_, last), (letter, step) = context.ranges.get(index, (None, None)), offset(written)
        fixed = last and last is not build.INFINITY and last.free.isdisjoint(context.ranges)
        if last and fixed and context.usage.unbounded:
            context.sizes.suggest(context.sizes.open((key, "members", position)), last)
        elif last is None and letter and letter not in context.local:
            context.found.reaches.setdefault(build.symbol(letter), []).append((key, step))
    return build.member(key, indices, shape)


def _gathered(context: Context, node: Node, shape: Shape) -> Term | None:
    """A family that is differentiated by must be the entries or columns of one array."""
    key, nodes, stem, usage = node.key, node.indices, node.stem, context.usage
    if key not in usage.varied or len(nodes) + (shape != SCALAR) > 2 or shape[1] is not ONE:
        return None
    letters = {repr(index) for use in usage.uses[key] for index in use.indices}
    if key not in usage.summed and not {"name[i]", "name[j]", "name[k]"} & letters:
        return None
    sides = [context.sizes.open((key, "members", k)) for k in range(len(nodes))]
    if shape != SCALAR:
        sides, nodes = [shape[0], *sides], [node.new("colon"), *nodes]
    spare = [*relatives(stem)[2 * (len(sides) == 2) :], stem + "'"]
    text = next(other for other in spare if other not in usage.bare or other == spare[-1])
    from_zero = starts_at_zero(context, key) or any(x.args[-1].data == "0" for x in usage.uses[key])
    return part(context, build.symbol(text, *sides), nodes, origin=int(not from_zero))

"""What a name stands for: a constant, a symbol, a member of a family, or part of an array."""

from collections.abc import Hashable

from symreg.errors import ShapeError
from symreg.read import names
from symreg.read.choices import Doubt
from symreg.read.context import Context
from symreg.read.formula import indices_of
from symreg.read.kinds import M, R, S, V
from symreg.read.marks import is_index_letter, offset
from symreg.read.scope import Declaration, Statement
from symreg.read.syntax import FormulaError, Node, spanning, walk, whole_number
from symreg.read.usage import relatives
from symreg.terms import ONE, SCALAR, Op, Shape, Term, build
from symreg.terms.build import ZERO
from symreg.terms.sizes import size

IDENTITIES = ("I", r"\mathbf{I}", r"\mathbb{I}", r"\operatorname{Id}")
ONES = (r"\mathbf{1}", r"\mathbb{1}")
_UNITS = ("e", r"\mathbf{e}", r"\vec{e}")
_DESIGN_MATRICES = ("X", r"\Phi", "Z")  # their rows are the data points


def name(context: Context, node: Node) -> Term:
    text, scope = node.data, context.scope
    if text in context.local:
        return context.local[text]
    if scope.is_function(text) and not scope.is_declared(text) and text != r"\sigma":
        return context.term(at_parameters(context, node))
    if not _is_known(context, text) or text in IDENTITIES and not scope.is_defined(text):
        if constant := _constant(context, node):
            return constant
        text = _same_as(context, text)
    if names.is_word(text) and not _is_known(context, text):
        if names.letter(text).lower().startswith(("const", "cst")):
            raise FormulaError("a constant that absorbs terms cannot be checked", node.at)
        context.found.unspecified.add(text)
    if text in context.usage.dependents:
        return _dependent(context, text)
    return symbol(context, text)


def at_parameters(context: Context, function: Node) -> Node:
    """The call that the bare name of a function stands for."""
    definition = context.scope.definitions.get(function.data)
    if definition and definition.head:
        return Node("call", [function, *definition.head.arguments], (0, "()"), function.at)
    if call := context.usage.calls.get(function.data):
        return Node("call", call.args, (0, "()"), function.at)
    return Node("call", [function, Node("name", (), "x", function.at)], (0, "()"), function.at)


def _is_known(context: Context, text: str) -> bool:
    scope = context.scope
    return text in scope.shapes or text in scope.definitions or text in context.usage.shapes


def _constant(context: Context, node: Node) -> Term | None:
    text = node.data
    if text in IDENTITIES:
        if declared := context.scope.shapes.get(text):
            rows, columns = shape_of(context, text, declared)
            return build.identity(rows) if rows is columns is not ONE else None
        return build.identity(context.open(node))
    if text in ONES:
        return build.ones((context.open(node), ONE))
    if text == r"\mathbf{0}":
        return ZERO
    in_library = text in ("e", r"\pi") and text not in context.usage.bare
    if text in context.usage.constants or in_library:
        return build.E if text == "e" else build.PI
    if text.startswith(r"\mathbb") and names.letter(text) in "RNZC":
        raise FormulaError("expected a value here, not a set", node.at)
    return None


def _same_as(context: Context, text: str) -> str:
    """Authors slip between w and bold w."""
    other = names.in_font(text, "" if names.is_bold(text) else "bold")
    present = other in context.usage.bare
    if other == text or not (present or context.scope.is_array(other)):
        return text
    only_varied = text in context.usage.varied and context.usage.occurrences[text] == 1
    usual = only_varied or (not present and context.kinds.of(text) in (V, M))
    if not usual and names.is_bold(text) and not _is_known(context, other):
        return text
    doubt = Doubt.CONVENTION if usual else Doubt.LENIENT
    same = context.choices.prefers(f"${text}$", f"${other}$", "a symbol of its own", doubt, usual)
    return other if same else text


def _dependent(context: Context, text: str) -> Term:
    with context.binding({}, within=text):
        variables = [_whole(term) for term in context.terms(context.usage.dependents[text])]
    for variable, node in zip(variables, context.usage.dependents[text]):
        if variable.op is Op.APPLY:
            raise FormulaError(f"define {variable.data} to differentiate by it", node.at)
    variables = list(dict.fromkeys(variables))
    context.note(f"${text}$ is a function of ${', '.join(v.data for v in variables)}$")
    context.found.unspecified.add(text)
    return build.apply(text, variables, symbol(context, text).shape)


def _whole(term: Term) -> Term:
    return term.args[0] if term.op in (Op.ENTRY, Op.ROW, Op.COLUMN) else term


def symbol(context: Context, text: str, key: str = "") -> Term:
    """The symbol of this name. `key` is its family's, if it is spelled with an index."""
    context.found.stems.add(names.folded(text))
    definition = context.scope.definitions.get(text)
    if key and not definition and (general := context.scope.definitions.get(key)):
        definition = (
            general if general.head and names.spelled(general.head.symbol) == text else None
        )
    if definition and definition.head and definition.head.kind != "function":
        return defined(context, definition, text, key)
    return Term(Op.SYMBOL, (), text, _shape(context, text, key or text))


def defined(context: Context, definition: Statement, text: str, key: str) -> Term:
    """The head of the definition of a symbol or a family, which is added to the facts."""
    assert definition.head
    is_family = "#" in text
    indices = {letter: build.symbol(letter) for letter in definition.head.parameters * is_family}

    def define(context: Context, tree: Node) -> Term:
        body = context.term(tree.args[1])
        if text in context.usage.sizes:
            context.found.facts[definition.tree] = build.TRUE
            return body
        declared = body is ZERO or _declaration(context, text, key)
        shape = _shape(context, text, key) if declared else body.shape
        head = Term(Op.MEMBER if is_family else Op.SYMBOL, (*indices.values(),), text, shape)
        context.found.facts[definition.tree] = build.define(*context.alike([head, body]))
        return head

    if text not in context.found.defined:
        tree = context.grouped(definition)
        if text in context.path:
            raise FormulaError(f"{tree.args[0].at.text} is defined in terms of itself", tree.at)
        with context.binding(indices, within=text):
            context.found.defined[text] = context.blaming(tree, define)
    return context.sizes.current(context.found.defined[text])


def _declaration(context: Context, text: str, key: str) -> Declaration | None:
    shapes = context.scope.shapes
    return shapes.get(text) or shapes.get(key) or context.usage.shapes.get(text)


def shape_of(context: Context, owner: str, declared: Declaration) -> Shape:
    if not declared.sizes:
        return SCALAR
    if (owner, declared) not in context.found.shapes:
        if ("the shape of", owner) in context.path:
            raise ShapeError(f"the size of {owner} must be a scalar")
        with context.binding({}, within=("the shape of", owner)):
            rows, columns, *_ = (
                *(
                    written_size(context, side) if side else context.sizes.open((owner, axis))
                    for axis, side in enumerate(declared.sizes)
                ),
                ONE,
            )
        context.found.shapes[owner, declared] = rows, columns
    rows, columns = context.found.shapes[owner, declared]
    return context.sizes.value(rows), context.sizes.value(columns)


def written_size(context: Context, node: Node) -> Term:
    if node.kind == "name" and not context.scope.is_defined(node.data):
        if context.scope.is_array(node.data):
            raise FormulaError(f"{node.data} is an array, so it cannot be a size", node.at)
        context.found.stems.add(names.folded(node.data))
        return Term(Op.SYMBOL, (), node.data)
    try:
        return size(context.term(_as_product(node)))
    except ShapeError as error:
        raise FormulaError(str(error), node.at) from None


def _as_product(node: Node) -> Node:
    """A size is kept as it was parsed, and in it everything side by side is a product."""
    parts = [_as_product(part) for part in node.args if not part.is_a("infix", "·", "×")]
    return Node("product" if node.kind == "run" else node.kind, parts, node.data, node.at)


def _shape(context: Context, text: str, key: str) -> Shape:
    if declared := _declaration(context, text, key):
        return shape_of(context, text, declared)
    if text in context.usage.sizes:
        return SCALAR
    if text.endswith("'") and text[:-1] in context.usage.bare | context.scope.shapes.keys():
        shape = _shape(context, text[:-1], text[:-1])
    else:
        shape = guessed_shape(context, text, key or text)
    context.found.guessed[text] = Term(Op.SYMBOL, (), text, shape)
    return shape


def guessed_shape(context: Context, text: str, key: str) -> Shape:
    """By use, else like its plain relative (ŵ like w), else by convention."""
    plain = names.undecorated(text)
    related = plain != text and not key.endswith(("()", "#,#}")) and not _is_mean(text)
    kinds = context.kinds
    usual = kinds.of(key) or (kinds.of(plain) if related and _passes_on(text) else None)
    usual = usual or (S if not names.is_bold(text) else M if names.is_capital(text) else V)
    options = [V, R] if key in kinds.arrays else [S, V]
    options += [M] * (usual is M or names.is_capital(text))
    kind = context.choices.pick(text, options, Doubt.SHAPE, usual)
    if kind == S:
        return SCALAR
    rows = ONE if kind == R else context.sizes.open((text, 0))
    columns = ONE if kind == V else context.sizes.open((text, 1))
    if related and kinds.of(plain) == kind and not context.scope.is_function(plain):
        declared = _declaration(context, plain, plain)
        like = shape_of(context, plain, declared) if declared else ()
        like = like or [context.sizes.open((plain, axis)) for axis in range(1 + (kind == M))]
        for own, other in zip((rows, columns), like):
            context.sizes.suggest(own, other)
    return rows, columns


def _is_mean(text: str) -> bool:
    return text.startswith(r"\bar") and not names.is_bold(text)


def _passes_on(text: str) -> bool:
    """Whether the shape of w says anything of this relative: a plain w_0 is often a bias."""
    return names.is_bold(text) or names.is_capital(text) or not text.endswith("_0")


# Indexed names


def indexed(context: Context, node: Node) -> Term:
    text, key = names.spelled(node), names.key(node)
    if text in context.local:
        return context.local[text]
    if not _is_known(context, key) and (special := _special(context, node)):
        return special
    for index in node.args[1:]:
        if index.kind == "label":
            inside = {part.data for part in index.args}
            if inside & context.usage.counters or context.scope.is_array(names.stem(node)):
                raise FormulaError("cannot read this index", index.at)
            return symbol(context, text, key)
    if part := _part_of_array(context, node):
        return part
    if key in context.usage.families or any(i.data in context.local for i in indices_of(node)):
        return member(context, node)
    if node.data != "_" and _is_power(context, node):
        return context.term(spanning("sup", node.args))
    return symbol(context, text, key)


def _is_power(context: Context, node: Node) -> bool:
    """Whether the brackets in p^(n-1) only group."""
    base = names.spelled(node.args[0])
    scalar = _is_known(context, base) or base in context.usage.bare
    if len(node.args) > 2 or _is_known(context, names.key(node)) or not scalar:
        return False
    if context.kinds.of(base) not in (S, None):
        return False
    options = "a power", "a member of a family"
    return context.choices.prefers(
        f"${node.at.text}$", *options, Doubt.GROUPING, bool(node.args[1].args)
    )


def _special(context: Context, node: Node) -> Term | None:
    """I_n, 1_n, e_i and δ_ij."""
    base, *indices = node.args
    if node.data != "_" or base.kind != "name" or _is_known(context, names.spelled(node)):
        return None
    stem = base.data
    if stem in (*IDENTITIES, *ONES, r"\mathbf{0}"):
        if len(indices) == 2 and stem in IDENTITIES and all(map(is_index_letter, indices)):
            return _delta(context, node)
        return filled(context, stem, indices)
    if _is_known(context, stem) or stem in context.local:
        return None
    if stem == r"\delta" and len(indices) == 2:
        return _delta(context, node)
    vector = names.is_bold(stem) or context.kinds.of(names.key(node)) is V
    if stem in _UNITS and len(indices) == 1 and vector and indices[0].data not in ("0", "t"):
        context.note(f"${names.spelled(node)}$ is a column of the identity")
        rows = context.open(node)
        return build.unit(_placed(context, indices[0], rows), rows)
    return None


def filled(context: Context, stem: str, scripts: list[Node]) -> Term:
    """An identity, or an array of ones or zeros, of the size in its subscript."""
    sides = [side for s in scripts for side in (s.args if s.kind == "dot" else [s])]
    rows, columns, *_ = *(written_size(context, side) for side in sides), ONE
    if stem in IDENTITIES:
        return build.identity(rows)
    return (build.zeros if "0" in stem else build.ones)((rows, columns))


def _indices(context: Context, nodes: list[Node]) -> list[Term]:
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


def _placed(context: Context, node: Node, length: Term, origin: int = 1) -> Term:
    """An index into something of this length, counted from 1."""
    [index] = _indices(context, [node])
    first, last = context.ranges.get(index, (None, None))
    if first is None or last is None:
        if index.op is Op.SYMBOL and origin == 1:
            context.found.reaches.setdefault(index, []).append(length)
    elif index in context.unbounded:
        context.sizes.unify(last, length)
        return index
    elif last is not build.INFINITY and last.free.isdisjoint(context.ranges):
        context.sizes.suggest(length, last if origin else build.add(last, ONE))
    if origin == 0 and (value := whole_number(node)) is not None:
        return build.number(value + 1)
    return index if origin else build.add(index, ONE)


def part(context: Context, array: Term, indices: list[Node], origin: int = 1) -> Term:
    """An entry, row or column."""
    digits = indices[0].data if len(indices) == 1 and whole_number(indices[0]) else ""
    if len(digits) == 2 and ONE not in array.shape:
        indices = [Node("number", (), digit, indices[0].at) for digit in digits]
    if array.is_scalar or len(indices) > 2:
        raise ShapeError("a scalar has no entries" if array.is_scalar else "too many indices")
    lengths = [side for side in array.shape if side is not ONE or len(indices) == 2]
    places = [
        None if node.kind == "colon" else _placed(context, node, length, origin)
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


def _array(context: Context, text: str, at: Node) -> Term | None:
    if text in context.local:
        return context.local[text]
    present = text in context.usage.bare or _is_known(context, text)
    if not present or context.scope.is_function(text) or text in context.path:
        return None
    if not _is_known(context, text) and _constant(context, Node("name", (), text, at.at)):
        return None
    term = name(context, Node("name", (), text, at.at))
    return None if term.is_scalar else term


def _part_of_array(context: Context, node: Node) -> Term | None:
    base, *indices = node.args
    text, key = names.spelled(node), names.key(node)
    if base.kind == "index":
        whole = names.key(base)
        known = whole in context.usage.bare or _is_known(context, whole)
        row = _line_of_matrix(context, base) if not known else None
        array = row or (context.term(base) if known else None)
        return part(context, array, indices) if array and not array.is_scalar else None
    if base.data in context.local and node.data == "_":
        return part(context, context.local[base.data], indices, _origin(context, base.data, key))
    if any(index.kind == "colon" for index in indices):
        return part(context, context.term(base), indices)
    declared = context.scope.shapes.get(text) or context.scope.shapes.get(key)
    if node.data != "_" or (declared and declared.sizes):
        return _line_of_matrix(context, node)
    for other in relatives(base.data):
        if array := _array(context, other, node):
            origin = _origin(context, other, key)
            if _names_a_part(context, node, array, other, origin):
                return part(context, array, indices, origin)
            if other == base.data and ONE not in array.shape and len(indices) == 1:
                return _singly_indexed(context, node, array)
    if len(indices) == 2:  # x_ij, where x_i is a vector
        for other in relatives(base.data)[:2]:
            vector = Node("index", [Node("name", (), other, base.at), indices[0]], "_", node.at)
            if names.key(vector) in context.usage.uses and context.kinds.of(names.key(vector)) is V:
                return part(context, context.term(vector), indices[1:])
    return _line_of_matrix(context, node)


def _origin(context: Context, array: str, key: str) -> int:
    declared = context.scope.shapes.get(array)
    origin = 0 if key in context.usage.from_zero else declared.origin if declared else 1
    if origin == 0:
        context.note(f"the entries of ${array}$ are counted from 0")
    return origin


def _names_a_part(context: Context, node: Node, array: Term, other: str, origin: int) -> bool:
    indices, key = node.args[1:], names.key(node)
    value = whole_number(indices[0])
    two_digits = len(indices) == 1 and value is not None and 10 < value < 100
    if (len(indices) == 2 or two_digits) == (ONE in array.shape) and not (
        two_digits and ONE in array.shape
    ):
        return False
    if value == 0 and origin:
        return False
    labels = [i.data for i in indices if i.kind == "name" and not is_index_letter(i)]
    counted = all(
        label in context.usage.counters or label in context.usage.sizes or label in "pqrs"
        or context.scope.is_declared(label) or label in context.local
        for label in labels
    )  # fmt: skip
    if not counted and context.scope.is_declared(names.spelled(node)):
        return False
    if context.scope.is_declared(key):
        return counted
    stepped = len(indices) == 1 and (offset(indices[0]) or ("", 0))[0] in ("t", r"\tau")
    stepped = stepped and key not in context.usage.summed
    started = names.scripted(node.args[0].data, "_", "0") in context.scope.definitions and origin
    as_array = not context.scope.is_array(other) or key in context.usage.bare
    array_like = as_array and context.kinds.of(key) in (V, M) and len(indices) == 1
    bold = names.is_bold(key) and (value is not None or other != node.args[0].data)
    usual = counted and not (stepped or array_like or bold or (started and value is None))
    if usual and not names.is_bold(key) and (other == node.args[0].data or len(indices) == 2):
        doubt = Doubt.LENIENT if context.scope.is_array(other) else Doubt.SHAPE
    else:
        doubt = Doubt.CONVENTION
    subject = f"${key.replace('#', 'i', 1).replace('#', 'j')}$"
    options = f"an entry of ${other}$", f"no part of ${other}$"
    return context.choices.prefers(subject, *options, doubt, usual)


def _singly_indexed(context: Context, node: Node, matrix: Term) -> Term | None:
    """X_i, where X is a matrix."""
    stem, index = node.args[0].data, node.args[1]
    if not (is_index_letter(index) or index.data in context.usage.counters):
        return None
    options = ["a matrix of its own", "a row, as a column vector", "a row", "a column"]
    usual = options[names.letter(stem) in _DESIGN_MATRICES and index.data != "t"]
    if "diagonal" in context.scope.properties(stem):
        options.append(usual := "a diagonal entry")
    taken = context.choices.pick(f"${stem}_i$", options, Doubt.CONVENTION, usual)
    colon = Node("colon", (), None, node.at)
    if taken == options[0]:
        return None
    if taken in options[1:3]:
        row = part(context, matrix, [index, colon])
        return row if taken == "a row" else build.transpose(row)
    return part(context, matrix, [colon if taken == "a column" else index, index])


def _line_of_matrix(context: Context, node: Node) -> Term | None:
    """x_i as a row or a column of X, and λ_i as an entry of a diagonal Λ."""
    stem, key = names.stem(node), names.key(node)
    if len(node.args) != 2 or names.is_capital(stem) or context.scope.is_defined(key):
        return None
    index = node.args[1]
    if key not in context.usage.families and not is_index_letter(index):
        return None
    for other in relatives(stem):
        used = names.is_capital(other) and other in context.usage.bare
        definition = context.scope.definitions.get(other)
        if not used or (definition and stem in definition.mentions):
            continue
        matrix = _array(context, other, node)
        if matrix is None or ONE in matrix.shape:
            continue
        entries = f"{key[:-1]}}}_{{#}}" in context.usage.uses or node.data != "_"
        if context.kinds.of(key) is V or names.is_bold(stem) or entries:
            return _row_or_column(context, node, matrix, other)
        if "diagonal" in context.scope.properties(other):
            context.note(f"${stem}_i$ is read as a diagonal entry of ${other}$")
            return part(context, matrix, [index, index])
    return None


def _row_or_column(context: Context, node: Node, matrix: Term, other: str) -> Term | None:
    key, index = names.key(node), node.args[1]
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
    subject = f"${key.replace('#', 'i')}$"
    taken = context.choices.pick(subject, options, Doubt.CONVENTION, options[not by_rows])
    colon = Node("colon", (), None, node.at)
    if taken == options[2]:
        return None
    if length:
        context.sizes.unify(length, matrix.shape[taken == options[0]])
    if taken == options[0]:
        return build.transpose(part(context, matrix, [index, colon]))
    return part(context, matrix, [colon, index])


def member(context: Context, node: Node) -> Term:
    key, nodes = names.key(node), indices_of(node)
    context.found.stems.add(names.folded(key))
    if node.data != "_" and _is_power(context, node) and len(context.usage.uses[key]) == 1:
        return context.term(spanning("sup", node.args))
    definition = context.scope.definitions.get(key)
    if definition and definition.head and definition.head.kind == "family":
        shape = defined(context, definition, key, key).shape
    else:
        shape = _shape(context, key, key)
        if gathered := _gathered(context, node, shape):
            return gathered
    indices = _indices(context, nodes)
    for position, (index, written) in enumerate(zip(indices, nodes)):
        _, last = context.ranges.get(index, (None, None))
        _note_extent(context, (key, position), index)
        if last is not None and context.usage.unbounded and last is not build.INFINITY:
            members = context.sizes.open((key, "members", position))
            if index in context.unbounded:
                context.sizes.unify(last, members)
            elif last.free.isdisjoint(context.ranges):
                context.sizes.suggest(members, last)
        elif last is None and (step := offset(written)) and step[0] not in context.local:
            reach = context.found.reaches.setdefault(build.symbol(step[0]), [])
            reach.append((key, step[1]))
    return build.member(key, indices, shape)


def _note_extent(context: Context, place: Hashable, index: Term) -> None:
    """Where a sum runs through a family, a free index into it is one of the sum's values."""
    if index not in context.ranges:
        context.found.picked.append((index, place))
    elif (last := context.ranges[index][1]).free.isdisjoint(context.ranges):
        context.found.extents.setdefault(place, last)


def _delta(context: Context, node: Node) -> Term:
    indices = _indices(context, list(node.args[1:]))
    for index in indices:
        _note_extent(context, node, index)
    return build.indicator(build.equal(*indices))


def _gathered(context: Context, node: Node, shape: Shape) -> Term | None:
    """A family that is differentiated by must be the entries or columns of one array."""
    key, nodes = names.key(node), indices_of(node)
    usage = context.usage
    if key not in usage.varied or len(nodes) + (shape != SCALAR) > 2 or shape[1] is not ONE:
        return None
    letters = {repr(index) for use in usage.uses[key] for index in indices_of(use)}
    if key not in usage.summed and not {"name[i]", "name[j]", "name[k]"} & letters:
        return None
    sides = [context.sizes.open((key, "members", k)) for k in range(len(nodes))]
    if shape != SCALAR:
        sides, nodes = [shape[0], *sides], [Node("colon", (), None, node.at), *nodes]
    stem = names.stem(node)
    spare = [*relatives(stem)[2 * (len(sides) == 2) :], stem + "'"]
    text = next(other for other in spare if other not in usage.bare or other == spare[-1])
    origin = int(key not in usage.from_zero)
    return part(context, build.symbol(text, *sides), nodes, origin)


RULES = {"name": name, "index": indexed}

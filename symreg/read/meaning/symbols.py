"""What a name stands for, and its shape: declared, given by a definition, or guessed."""

from symreg.errors import ShapeError
from symreg.read import names
from symreg.read.choices import Doubt
from symreg.read.declarations import Declaration
from symreg.read.grammar.marks import plain_symbol
from symreg.read.inference.kinds import M, R, S, V
from symreg.read.meaning.context import Context, rule
from symreg.read.scope import Statement
from symreg.read.syntax import MAX_SIZE, Node, walk
from symreg.read.vocabulary.spellings import COUNTS, IDENTITIES
from symreg.terms import ONE, SCALAR, Op, Shape, Term, build
from symreg.terms.build import ZERO
from symreg.terms.sizes import size
from symreg.terms.walk import carrier

_SIGNED = ("_+", "_-", "^+", "^-")
ONES = (r"\mathbf{1}", r"\mathbb{1}")
FILLED = (*IDENTITIES, *ONES, r"\mathbf{0}")  # declaring one of these only gives its size


@rule("name")
def name(context: Context, node: Node) -> Term:
    text, scope = node.data, context.scope
    if text in context.local:
        return context.local[text]
    if scope.is_function(text) and not _is_also_a_number(context, text):
        return context.term(at_parameters(context, node))
    if usual := stands_for(context, text):
        return constant(context, node, usual) or symbol(context, text)
    if not is_known(context, text) or (text in FILLED and not scope.is_defined(text)):
        if fixed := constant(context, node):
            return fixed
        if text.endswith(_SIGNED) and _is_signed_part(context, text):
            sign = node.new("label", data=text[-1])
            return context.term(node.new("sub", node.named(text[:-2]), sign))
        text = _same_as(context, text)
    if names.is_word(text) and not is_known(context, text) and names.letter(text) not in COUNTS:
        if names.letter(text).lower().startswith(("const", "cst")):
            raise node.error("a constant that absorbs terms cannot be checked")
        context.found.unspecified.add(text)
    if text in context.usage.dependents:
        return dependent(context, text)
    return symbol(context, text)


def stands_for(context: Context, text: str) -> str:
    """Some authors write E for the identity, and ι or e for the vector of ones."""
    letter = names.letter(text) if text == names.undecorated(text) else ""
    if letter not in ("E", "e", r"\iota") or context.scope.is_defined(text):
        return ""
    if letter == "E" and M in map(context.kinds.of, context.usage.bare):
        return "I" * context.departs(f"${text}$", "the identity")
    return ONES[0] * (context.kinds.of(text) is V and context.departs(f"${text}$", "all ones"))


def _is_signed_part(context: Context, text: str) -> bool:
    """x₊ and x₋ without an x are two points, and x⁺ or x⁻ may come after x or before it."""
    whole, mark, bare = text[:-2], text[-2], context.usage.bare
    kinds = [context.kinds.of(name) for name in (text, whole) if mark == "^"]
    if f"{whole}{mark}-" not in bare:
        usual = whole != "e" and V not in kinds
    else:
        is_paired = mark == "_" or f"{whole}^+" in bare or names.is_capital(whole)
        usual = is_paired and whole in bare - {"e"} and M not in kinds
    return context.prefers(f"${text}$", (f"a part of ${whole}$", "a symbol of its own"), usual)


def _is_also_a_number(context: Context, text: str) -> bool:
    """As a size p may be beside a density p, or a σ that is bounded or called elsewhere."""
    usage, scope = context.usage, context.scope
    if text == r"\sigma" and not scope.is_declared(text):
        called = [node.args[0].data for node in walk(*context.goals) if node.kind == "call"]
        return text in called or len(scope.said_of(text)) > 1
    return scope.is_declared(text) or text in usage.sizes or usage.is_density(text)


def at_parameters(context: Context, function: Node, primes: int = 0) -> Node:
    """The call that the bare name of a function stands for."""
    head = context.scope.head(function.data, "function")
    call = context.usage.calls.get(function.data)
    arguments = head.arguments if head else call.args[1:] if call else [function.named("x")]
    return function.new("call", function, *arguments, data=(primes, "()"))


def is_known(context: Context, text: str) -> bool:
    return text in context.usage.shapes or text in context.scope.definitions


def constant(context: Context, node: Node, meaning: str = "") -> Term | None:
    text, declared = meaning or node.data, context.scope.shapes.get(node.data)
    shape = shape_of(context, node.data, declared) if declared and text in FILLED else None
    if text in IDENTITIES:
        rows, columns = shape or (context.open(node),) * 2
        return build.identity(rows) if rows is columns is not ONE else None
    if text in ONES:
        return build.ones(shape or (context.open(node), ONE))
    if text in FILLED:
        return build.zeros(shape) if shape else ZERO
    if text in context.usage.constants:
        return build.E if text == "e" else build.PI
    if text.startswith(r"\mathbb") and names.letter(text) in "RNZC":
        raise node.error("expected a value here, not a set")
    return None


def _same_as(context: Context, text: str) -> str:
    """Authors slip between w and bold w, and between two forms of a Greek letter."""
    twin = text.replace(r"\var", "\\")
    if twin != text and twin in context.usage.bare and context.departs(text, twin):
        return twin
    other = names.in_font(text, "" if names.is_bold(text) else "bold")
    present = other in context.usage.bare
    if other == text or not (present or context.scope.is_array(other)):
        return text
    only_varied = text in context.usage.varied and context.usage.occurrences[text] == 1
    usual = only_varied or (not present and context.kinds.of(text) in (V, M))
    if not usual and names.is_bold(text) and not is_known(context, other):
        return text
    doubt = Doubt.CONVENTION if usual else Doubt.LENIENT
    same = context.prefers(f"${text}$", (f"${other}$", "a symbol of its own"), usual, doubt)
    return other if same else text


def dependent(context: Context, text: str) -> Term:
    with context.binding({}, within=text):
        variables = list(map(carrier, context.terms(context.usage.dependents[text])))
    for variable, node in zip(variables, context.usage.dependents[text]):
        if variable.op not in (Op.SYMBOL, Op.MEMBER):
            raise node.error(f"define {node.text} to differentiate by it")
    variables = list(dict.fromkeys(variables))
    context.note(f"${text}$ is a function of ${', '.join(v.data for v in variables)}$")
    context.found.unspecified.add(text)
    return build.apply(text, variables, symbol(context, text).shape)


def symbol(context: Context, text: str, key: str = "") -> Term:
    """The symbol of this name. `key` is its family's, if it is spelled with an index."""
    context.found.stems.add(names.folded(text))
    definition = context.scope.definitions.get(text)
    if key and not definition and (general := context.scope.definitions.get(key)):
        definition = general if general.head and general.head.symbol.spelled == text else None
    if definition and definition.head and definition.head.kind != "function":
        return defined(context, definition, text, key)
    return Term(Op.SYMBOL, (), text, declared_or_guessed(context, text, key or text))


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
        declared = body is ZERO or text in context.usage.shapes or key in context.usage.shapes
        shape = declared_or_guessed(context, text, key or text) if declared else body.shape
        head = Term(Op.MEMBER if is_family else Op.SYMBOL, (*indices.values(),), text, shape)
        context.found.facts[definition.tree] = build.define(*context.alike([head, body]))
        return head

    if text not in context.found.defined:
        tree = context.grouped(definition)
        if text in context.path:
            raise tree.error(f"{tree.args[0].text} is defined in terms of itself")
        with context.binding(indices, within=text):
            context.found.defined[text] = context.blaming(tree, define)
    return context.sizes.current(context.found.defined[text])


def shape_of(context: Context, owner: str, declared: Declaration) -> Shape:
    if not declared.sizes:
        return SCALAR
    if (owner, declared) not in context.found.shapes:
        if ("the shape of", owner) in context.path:
            raise ShapeError(f"the size of {owner} must be a scalar")
        with context.binding({}, within=("the shape of", owner)):
            sides = [
                written_size(context, side) if side else context.sizes.open((owner, axis))
                for axis, side in enumerate(declared.sizes)
            ]
        context.found.shapes[owner, declared] = sides[0], sides[1] if sides[1:] else ONE
    rows, columns = context.found.shapes[owner, declared]
    return context.sizes.value(rows), context.sizes.value(columns)


def written_size(context: Context, node: Node) -> Term:
    node = _as_product(node)
    if node.is_symbol and not context.scope.head(node.spelled, "symbol"):
        if context.scope.is_array(node.spelled):
            raise node.error(f"{node.spelled} is an array, so it cannot be a size")
        context.found.stems.add(names.folded(node.stem))
        return Term(Op.SYMBOL, (), node.spelled)
    try:
        found = size(context.term(node))
    except ShapeError as error:
        raise node.error(str(error)) from None
    if (build.value_of(found) or 0) > MAX_SIZE:
        raise node.error(f"a size above {MAX_SIZE:,} is refused; use a letter")
    return found


def _as_product(node: Node) -> Node:
    """A size is kept as it was parsed, and in it everything side by side is a product."""
    parts = [_as_product(part) for part in node.args if not part.is_a("infix", "·", "×")]
    kind = "product" if node.kind == "run" else node.kind
    return plain_symbol(node) or node.new(kind, *parts, data=node.data)


def declared_or_guessed(context: Context, text: str, key: str) -> Shape:
    declared = context.usage.shapes.get(text) or context.usage.shapes.get(key)
    # W_1 lends its sizes to a family W_l, but only its kind to W_2.
    if declared and (declared.general or "#" in text):
        return shape_of(context, text, declared)
    if text in context.usage.sizes:
        return SCALAR
    if text.endswith("'") and text[:-1] in context.usage.bare | context.scope.shapes.keys():
        shape = declared_or_guessed(context, text[:-1], text[:-1])
    else:
        shape = guessed_shape(context, text, key)
    context.found.guessed[text] = Term(Op.SYMBOL, (), text, shape)
    return shape


def _are_data(context: Context) -> bool:
    """Whether the capitals are numbers, as the Y and Ŷ of a squared error are."""
    capitals = {names.letter(key) for key in context.usage.bare if names.is_capital(key)}
    return capitals <= set("GRVYZ") and context.departs("each capital", "a number")


def guessed_shape(context: Context, text: str, key: str) -> Shape:
    """By use, else like its plain relative (ŵ like w), else by convention."""
    plain = names.undecorated(text)
    kinds, bold, capital = context.kinds, names.is_bold(text), names.is_capital(text)
    is_mean = text.startswith(r"\bar") and not bold
    related = plain != text and not key.endswith(("()", "#,#}")) and not is_mean
    is_bias = text.endswith("_0") and not bold and not capital
    usual = kinds.of(key) or (kinds.of(plain) if related and not is_bias else None)
    usual = usual or (S if not bold else M if capital else V)
    options = ([V, R] if kinds.is_array(key) else [S, V]) + [M] * (usual is M or capital)
    kind = context.pick(text, options, Doubt.SHAPE, usual)
    if kind == S or (kind == M and not kinds.is_array(key) and _are_data(context)):
        return SCALAR
    in_regression = kind == M and names.letter(text) in "YWB" and context.usage.bare >= {"X", "Y"}
    is_column = kind == V or (in_regression and context.departs("$Y$", V))
    rows = ONE if kind == R else context.sizes.open((text, 0))
    columns = ONE if is_column else context.sizes.open((text, 1))
    if related and kinds.of(plain) == kind and not context.scope.is_function(plain):
        declared = context.usage.shapes.get(plain)
        like = shape_of(context, plain, declared or Declaration((None,) * (1 + (kind == M))))
        for own, other in zip((rows, columns), like):
            context.sizes.suggest(own, other)
    return rows, columns

"""The meaning of relations, sets, distributions and words, and of an assumption as a whole."""

from symreg.errors import ShapeError
from symreg.read import names, qualities, symbols
from symreg.read.algebra import counter, spread_over, tabulated
from symreg.read.binders import span_of
from symreg.read.calls import peeled
from symreg.read.context import Context
from symreg.read.marks import is_index_letter
from symreg.read.scope import Declaration, Statement, declared_by, listed
from symreg.read.syntax import FormulaError, Node, walk
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import INFINITY, TRUE, ZERO
from symreg.terms.sizes import describe
from symreg.terms.walk import conjuncts, subterms

_EQUALITIES = (":=", "=:", "equiv")
_LAWS = {
    spelling: law
    for law, spellings in {
        "normal": "n normal gaussian gauss norm",
        "uniform": "u uniform unif",
        "bernoulli": "bernoulli bern ber",
        "binomial": "binomial binom bin",
        "poisson": "poisson pois poi po",
        "exponential": "exponential exp expon",
        "gamma": r"gamma gam ga \gamma",
        "beta": "beta",
        "laplace": "laplace lap",
    }.items()
    for spelling in spellings.split()
}
# What a mark on ℝ, ℕ, ℤ or 𝕊 says of the members.
_MARKS = {"_+": ">=", "^+": ">", "_++": ">", "^++": ">", "_>0": ">", "_>=0": ">=", "^>=0": ">="}
_MARKS |= {"_-": "<=", "_--": "<", "_<0": "<", "_<=0": "<=", "^>0": ">", "^*": "!=", "_0": ">="}


def all_of(parts: list[Term]) -> Term:
    return build.all_of(*conjuncts(*parts))


def _chain(context: Context, node: Node) -> Term:
    return all_of(
        [
            _link(context, left, sign, right)
            for lefts, sign, rights in zip(node.args, node.data, node.args[1:])
            for left in listed(lefts)
            for right in listed(rights)
        ]
    )


def _link(context: Context, left: Node, sign: str, right: Node) -> Term:
    if sign == "in":
        return _member_of(context, left, right)
    if sign in ("sim", "iid", "drawn"):
        return _distributed(context, left, right, sign)
    sign = "=" if sign in _EQUALITIES else sign
    if sign not in build.RELATIONS:
        between = (
            right.at._replace(start=left.at.end) if left.at.source == right.at.source else None
        )
        cause = "this relation cannot be checked; state an equation or an inequality"
        at = between or right.at
        raise FormulaError(cause, at._replace(start=at.end - len(at.text.lstrip())))
    if left.kind == "apply" and left.data[0] == "rank" and sign == "=":
        return _rank(context, left, right)
    sides = context.terms([left, right])
    if sign[:2] in ("<<", ">>"):
        if all(side.is_scalar or side.is_vector for side in sides):
            sign = sign[1:]  # between vectors it compares the entries
        else:
            sides = [context.square(side) for side in sides]
    elif sign not in ("=", "!=") and ZERO in sides and any(_is_square(side) for side in sides):
        context.note("an order between matrices compares their entries")
    if sign in ("=", "!=") or sign[:2] in ("<<", ">>"):
        a, b = context.alike(sides)
    else:
        a, b = spread_over(context, sides, always=any(s.is_vector for s in sides))
    return build.relation(a, sign, b)


def _is_square(term: Term) -> bool:
    return term.rows is term.columns is not ONE


def _rank(context: Context, left: Node, right: Node) -> Term:
    matrix, rank = context.term(left.args[0]), context.term(right)
    if rank not in matrix.shape:
        raise FormulaError("a rank is understood only where it is full", left.at)
    return build.has(matrix, "full column rank" if rank is matrix.columns else "full row rank")


def _member_of(context: Context, subject: Node, space: Node) -> Term:
    x = context.term(subject)
    if space.is_a("infixed", "∖") and space.args[1].data == "SS":
        excluded = build.relation(x, "!=", context.term(space.args[1].args[0]))
        return all_of([_member_of(context, subject, space.args[0]), excluded])
    declared = declared_by(space)
    if declared is None:
        raise FormulaError(r"expected a set such as \mathbb{R}^n, [0, 1] or \{-1, 1\}", space.at)
    shape = symbols.shape_of(context, repr(space), declared)
    context.fit(x.shape, shape)
    x = context.sizes.current(x)
    if x.shape != tuple(map(context.sizes.value, shape)) and x is not ZERO:
        raise ShapeError(f"{subject.at.text} is {describe(x.shape)}, not {describe(shape)}")
    core, layers = peeled(space)
    if core.kind == "name":
        return _in_number_set(x, names.letter(core.data), layers, space)
    if x.is_scalar:
        return _in_listed_set(context, x, core)
    i, j = counter(x), counter(x, name="j")
    if x.columns is ONE:
        said = _in_listed_set(context, build.entry(x, i), core)
    else:
        said = _in_listed_set(context, build.entry(x, i, j), core)
        said = build.for_all(j, said, build.in_range(j, ONE, x.columns))
    return build.for_all(i, said, build.in_range(i, ONE, x.rows))


def _in_number_set(x: Term, letter: str, layers: list[Node], space: Node) -> Term:
    marks = [
        "_^"[layer.kind == "sup"] + str(layer.args[-1].data)
        for layer in layers
        if layer.kind == "sub" or layer.args[-1].kind == "label"
    ]
    if len(marks) > 1 or (marks and marks[0] not in _MARKS):
        raise FormulaError("cannot tell which set this is", space.at)
    sign = _MARKS[marks[0]] if marks else ""
    if letter == "S":
        definite = {"": "symmetric", ">=": "positive semidefinite", ">": "positive definite"}
        return build.has(x, definite.get(sign, "symmetric"))
    if letter == "N" and (not marks or marks[0] in ("_+", "^+", "^*", "_>0")):
        return build.has(x, "natural")
    said = [build.has(x, "integer")] if letter in "NZ" else []
    return all_of([*said, *([build.relation(x, sign, ZERO)] if sign else [])])


def _in_listed_set(context: Context, x: Term, values: Node) -> Term:
    if ends := span_of(values):
        first, last = context.terms(ends)
        symbols.count(context, last)
        return build.in_range(x, first, last)
    if values.data.strip(",") == "SS":
        return build.any_of(*[build.equal(x, value) for value in context.terms(values.args)])
    if values.data[2:] != "," or "S" in values.data:
        raise FormulaError("cannot tell which set this is", values.at)
    low, high = context.terms(values.args)
    above = build.relation(low, "<" if values.data[0] == "(" else "<=", x)
    below = build.relation(x, "<" if values.data[1] == ")" else "<=", high)
    return all_of([above] * (INFINITY not in subterms(low)) + [below] * (high is not INFINITY))


def _distributed(context: Context, subject: Node, law: Node, sign: str) -> Term:
    x = context.term(subject)
    written, parameters = "", law.args[1:]
    if law.kind == "apply":
        written, parameters = law.data[0], law.args
    elif law.kind == "call":
        written = names.letter(names.stem(law.args[0]))
    elif law.kind == "product" and law.args[-1].kind == "group":
        written = "".join(names.letter(str(part.data)) for part in law.args[:-1])
        parameters = law.args[-1].args
    name = _LAWS.get(written.lower())
    if name is None and sign == "drawn":
        return build.has(_whole(x), "random")
    if name is None:
        raise FormulaError(f"unknown distribution; the known ones: {', '.join(build.LAWS)}", law.at)
    if len(parameters) != len(build.LAWS[name]):
        raise FormulaError(f"the {name} distribution takes: {', '.join(build.LAWS[name])}", law.at)
    values = context.terms(parameters)
    if name == "normal":
        context.alike([x, values[0]])
        context.fit((x.rows, x.rows), values[1].shape)
    said = build.distributed(context.sizes.current(x), name, *map(context.sizes.current, values))
    if sign == "iid":
        context.found.facts[x, "iid"] = build.independent(_whole(x), identical=True)
    return said


def _whole(x: Term) -> Term:
    """What is random, where it is said of x_i."""
    return x.args[0] if x.op is Op.ENTRY and x.args[1].op is Op.SYMBOL else x


def _quality(context: Context, node: Node) -> Term:
    word, nodes = node.data, listed(node.args[0])
    if word in ("function", "real"):
        return TRUE
    subjects = context.terms(nodes)
    if word in qualities.SHAPES:
        return TRUE
    if word in qualities.JOINT:
        return _jointly(context, word, subjects)
    if word in qualities.WITH_VALUE:
        moment = build.expectation if word == "mean" else build.variance
        value = context.term(node.args[1])
        return all_of([build.equal(*context.alike([moment(x), value])) for x in subjects])
    if word in qualities.SQUARE:
        subjects = [context.square(subject) for subject in subjects]
    if word == "square" and any(x.rows is not x.columns for x in subjects):
        raise ShapeError("a square matrix has as many rows as columns")
    return all_of([qualities.MEANINGS[word](subject) for subject in subjects])


def _jointly(context: Context, word: str, subjects: list[Term]) -> Term:
    if word == "standard normal":
        laws = [build.distributed(x, "normal", ZERO, build.identity(x.rows)) for x in subjects]
        return all_of(laws)
    wholes = list(map(_whole, subjects))
    if word == "constant":
        context.found.constants |= {whole.data for whole in wholes}
        return TRUE
    said = [build.has(whole, "random") for whole in wholes if whole.op in _ATOMS]
    if word == "uncorrelated":
        if len(subjects) == 1:
            raise ShapeError("name the things that are uncorrelated")
        pairs = [(x, y) for k, x in enumerate(subjects) for y in subjects[k + 1 :]]
        said += [build.equal(build.covariance(x, y), ZERO) for x, y in pairs]
    elif word != "random":
        said.append(build.independent(*wholes, identical=word == "iid"))
    # These speak of whole families, so no "for all" may be put round them.
    context.found.facts |= {fact: fact for fact in said}
    return TRUE


_ATOMS = (Op.SYMBOL, Op.MEMBER, Op.ENTRY)


def _for_all(context: Context, node: Node) -> Term:
    body, *ranges = node.args
    variables: list[Node] = []
    for item in ranges:
        subjects = item.args[len(item.args) == 3] if item.kind == "chain" else item
        variables += [v for v in listed(subjects) if v.kind == "name"]
    if not variables:
        raise FormulaError("expected a variable after this", ranges[0].at)
    said = context.statement(body)
    domains = [context.statement(item) for item in ranges if item.kind not in ("name", "list")]
    domain = list(conjuncts(*domains))
    for variable in reversed(list(dict.fromkeys(context.terms(variables)))):
        own = [part for part in domain if variable in part.free]
        domain = [part for part in domain if part not in own]
        ranged = any(part.op is Op.IS for part in own)
        implied = _implied_range(context, variable)
        said = build.for_all(variable, said, all_of(own if ranged else [implied, *own]))
    return said


def _implied_range(context: Context, index: Term) -> Term:
    """The values for which what the index has been used on exists."""
    reaches = context.found.reaches.pop(index, [])
    lengths = [reach for reach in reaches if isinstance(reach, Term)]
    steps = [reach for reach in reaches if isinstance(reach, tuple)]
    if lengths:
        return build.in_range(index, ONE, context.sizes.value(lengths[0]))
    if not steps:
        return TRUE
    written = {use.args[-1].data for key, _ in steps for use in context.usage.uses[key]} | {
        "0" for key, _ in steps if key in context.usage.from_zero
    }
    recurs = len({step for _, step in steps}) > 1
    origin = 0 if "0" in written or (recurs and "1" not in written) else 1
    lowest = min(step for _, step in steps)
    return build.in_range(index, build.number(origin - lowest), INFINITY)


def assumed(context: Context, statement: Statement) -> None:
    """Add an assumption to the facts. One with a free index holds for each of its values."""
    found, head = context.found, statement.head
    if (head and head.kind == "function") or _only_declares(context, statement.tree):
        return

    def assume(context: Context, tree: Node) -> None:
        subject = context.term(tree.args[0]) if head else None
        if statement.tree not in found.facts:
            fact = _whole_definition(context, tree, subject) if subject else None
            found.facts[statement.tree] = fact or _quantified(context, tree)

    in_goal, found.reaches = found.reaches, {}
    context.blaming(context.grouped(statement), assume)
    found.reaches = in_goal


def _only_declares(context: Context, tree: Node) -> bool:
    """Whether this is the x ∈ ℝⁿ that the scope has its shape from, which adds no fact."""
    match tree:
        case Node("chain", (Node("name", _, name), Node("sup", (reals, size))), ("in",)):
            sizes = context.scope.shapes.get(name, Declaration(())).sizes
            return reals.data == r"\mathbb{R}" and bool(sizes) and sizes[0] in (size, *size.args)
    return False


def _is_one_index(context: Context, index: Term, tree: Node) -> bool:
    """Whether the k of y_k = 1 is a particular one."""
    name = index.data
    if name in context.usage.sizes or context.scope.is_defined(name):
        return not any(node.kind == "index" and node.args[-1].args for node in walk(tree))
    if not is_index_letter(Node("name", (), name, tree.at)) and name not in context.usage.counters:
        return context.scope.is_declared(name) or name in context.usage.in_goal
    fixed = tree.is_a("chain", ("=",)) and tree.args[1].kind == "number"
    return fixed and context.scope.is_declared(name)


def _quantified(context: Context, tree: Node) -> Term:
    said = context.statement(tree)
    for index in reversed(list(context.found.reaches)):
        if index in said.free and not _is_one_index(context, index, tree):
            said = build.for_all(index, said, _implied_range(context, index))
    return said


def _whole_definition(context: Context, tree: Node, subject: Term) -> Term | None:
    """p_i = ..., where p is a vector, defines p."""
    if subject.op is not Op.ENTRY or subject.args[0].op is not Op.SYMBOL:
        return None
    array, *indices = subject.args
    letters = [index for index in indices if index is not ONE]
    if not letters or len(set(letters)) < len(letters) or array.data in context.found.defined:
        return None
    if any(i.op is not Op.SYMBOL or _is_one_index(context, i, tree) for i in letters):
        return None
    value = context.term(tree.args[1])
    array = context.sizes.current(array)
    if array in value.free or context.scope.is_defined(array.data) or array.rows is ONE:
        return None
    for index, length in zip(letters, array.shape):
        for reach in context.found.reaches.get(index, ()):
            if isinstance(reach, Term):
                context.sizes.suggest(length, reach)
    context.found.defined[array.data] = array
    if array.columns is ONE:
        return build.define(array, tabulated(letters[0], value, array.rows))
    row = build.transpose(tabulated(letters[1], value, array.columns))
    rows = build.mul(build.unit(letters[0], array.rows), row)
    return build.define(array, build.total(letters[0], rows, ONE, array.rows))


def _connected(context: Context, node: Node) -> Term:
    parts = [context.statement(part) for part in node.args]
    if node.kind in ("and", "or"):
        return all_of(parts) if node.kind == "and" else build.any_of(*parts)
    if node.kind == "not":
        return build.negation(parts[0])
    forward, backward = build.implies(*parts), build.implies(*parts[::-1])
    return {"implies": forward, "where": backward}.get(node.kind) or build.all_of(forward, backward)


RULES = {"chain": _chain, "quality": _quality, "forall": _for_all}
RULES |= dict.fromkeys(["and", "or", "not", "implies", "iff", "where"], _connected)

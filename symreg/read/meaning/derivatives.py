"""The meaning of derivatives, and of a value taken at a point."""

from itertools import chain

from symreg.read import names
from symreg.read.choices import Choice, Doubt
from symreg.read.meaning import symbols
from symreg.read.meaning.context import Context, rule
from symreg.read.meaning.functions import Function
from symreg.read.meaning.operators import miscounted
from symreg.read.structure.binders import free_names
from symreg.read.syntax import Node, offset, stems, unwrapped, walk
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO
from symreg.terms.chance import MOMENTS
from symreg.terms.term import PIECES, SCOPE
from symreg.terms.walk import contains, fresh, rewrite, substitute, subterms
from symreg.terms.walk import symbols as symbols_in

GRADIENT = Choice("a gradient", ("having the shape of its variable", "transposed"), Doubt.LENIENT)
_JACOBIAN = Choice("a Jacobian", ("having a row for each output", "transposed"), Doubt.GROUPING)
_STEPS = ("l", "L", r"\ell", "t")
_USUAL_VARIABLES = (("w", r"\theta", r"\beta"), ("x",))


@rule("derivative")
def _derivative(context: Context, node: Node) -> Term:
    operand, *variables = node.args
    order, is_nabla = node.data
    operand = _as_call(context, _as_stated(context, operand, variables))
    if variables and _is_a_later_step(context, operand, variables[0]):
        raise node.error(f"say how {operand.text} depends on {variables[0].text}")
    result = _at_a_point(context, operand, variables, order) if operand.kind == "call" else None
    if result is None:
        result = context.term(operand)
        if not variables and (axes := _axes(context, result)):
            return _by_each(axes, result, order)
        variables = variables or [_implied_variable(context, node, result)] * order
        if len(variables) > 1 and all(term.is_scalar for term in context.terms(variables)):
            variables.reverse()  # the one written last acts first; in ∂x ∂yᵀ, x gives the rows
        _note_if_constant(context, result, variables[0])
        for variable in variables:
            result = _by(context, context.term(variable), result, variable)
    for part in subterms(context.expanded(result)) if context.found.laws else ():
        if part.op is Op.DERIVATIVE and contains(part.args[1], *MOMENTS):
            letter, laws = names.letter(part.args[0].data), context.found.laws
            if letter in laws or (letter == r"\theta" and r"\pi" in laws):
                raise node.error("this mean is over an unknown law that changes with the variable")
    if max(len(variables), order) == 1:
        return _laid_out(context, result, is_nabla)
    is_hessian = is_nabla and not result.is_scalar
    is_summed = is_hessian and context.departs("∇²", "the Laplacian", Doubt.ABUSE)
    return build.trace(context.square(result)) if is_summed else result


def _as_stated(context: Context, node: Node, variables: list[Node]) -> Node:
    """The node with the h_t of h_t = f(h_{t-1}) written out, since that is no definition."""
    if node.kind != "index":
        return node.on(_as_stated(context, x, variables) for x in node.args) if node.args else node
    facts = [context.grouped(fact) for fact in context.scope.said_of(node.stem) if not fact.head]
    steps = [x.args for x in facts if x.is_equation and x.args[0].key == node.key]
    varied = {x.key for x in variables if x.is_symbol} - {node.stem}
    steps = [step for step in steps if any(x.is_symbol and x.key in varied for x in walk(step[1]))]
    if not steps or repr(node) in map(repr, variables):
        return node
    for left, right in steps:
        if repr(left) == repr(node):
            return right
    raise node.error("a derivative is understood only through one step of a recurrence")


def _is_a_later_step(context: Context, operand: Node, variable: Node) -> bool:
    """Whether this is ∂z^{l+1}/∂z^l or ∂h_t/∂h_{t-1}, with nothing to say what links the two."""
    if not (operand.kind == variable.kind == "index" and operand.stem == variable.stem):
        return False
    pairs = zip(map(offset, operand.indices), map(offset, variable.indices))
    is_later = any(a == b and a in _STEPS and later > k for (a, later), (b, k) in pairs)
    return is_later and not context.scope.is_defined(operand.spelled)


def _as_call(context: Context, node: Node) -> Node:
    inner = unwrapped(node)
    if inner.kind != "name" or inner.data in context.local:
        return node
    called = context.scope.is_function(inner.data) or inner.data in context.usage.calls
    return symbols.at_parameters(context, inner) if called else node


def _at_a_point(context: Context, call: Node, variables: list[Node], order: int) -> Term | None:
    """∇f(a), and ∇ₓf(a) where a does not depend on x: the derivative of f, taken at a."""
    function = Function(context, call)
    written = call.args[1:]
    if call.data[0] or any(x.spelled != variables[0].spelled or not x.is_symbol for x in variables):
        return None
    if not variables:
        arguments = function.arguments()
        if len(arguments) == 1 or call.data[1][2:3] in (";", "|"):
            return function.slope(arguments, 0, order)
        return _by_all(function, arguments, order)
    name = variables[0].spelled
    inside = {part.spelled for part in walk(*written) if part.is_symbol}
    # Of an unspecified function, only ∇ₓf(x₀) is meant so.
    alike = not written[1:] and names.letter(name) in map(names.letter, inside)
    alike = alike and not any(map(context.scope.is_defined, inside))
    parameters = function.parameters or (name,) * alike
    if name not in parameters:
        return None
    place = parameters.index(name)
    arguments = function.arguments()
    variable = context.term(variables[0])
    if variable in context.expanded(build.all_of(*arguments)).free or variable.op is not Op.SYMBOL:
        return None
    fixed = context.scope.is_declared(name) and not context.sizes.unsettled
    if fixed and variable.shape != arguments[place].shape:
        return None
    context.alike([variable, arguments[place]])
    return function.slope(arguments, place, len(variables))


def _by_all(function: Function, arguments: list[Term], order: int) -> Term:
    """The gradient or Hessian of a function of several scalars."""
    if not all(argument.is_scalar for argument in arguments):
        raise function.call.error("say in a subscript which argument varies")
    if order == 1:
        return build.block([[function.slope(arguments, k, 1)] for k in range(len(arguments))])
    variables = [function.variable(arguments, k) for k in range(len(arguments))]
    hessian = _by_each(variables, function.at(variables), order)
    return substitute(hessian, dict(zip(variables, arguments)))


def _by_each(variables: list[Term], body: Term, order: int) -> Term:
    slopes = [build.derivative(x, body) for x in variables]
    if order == 1:
        return build.block([[slope] for slope in slopes])
    return build.block([[build.derivative(x, slope) for slope in slopes] for x in variables])


def _axes(context: Context, body: Term) -> list[Term]:
    """The scalars x, y and perhaps z, if a gradient that names no variable is written out."""
    drafts = context.found.facts.values() if context.sizes.unsettled else ()
    present = symbols_in(context.expanded(body), *drafts)
    axes = [x for x in map(build.symbol, "xyz") if x in present]
    is_listed = any(
        x.kind == "grid" or (x.kind == "group" and x.args[1:]) for x in walk(*context.goals)
    )
    has_weights = any(names.letter(x.data) in _USUAL_VARIABLES[0] for x in present)
    if not (is_listed and body.is_scalar and axes[1:]) or has_weights:
        return []
    context.note(f"the gradient is by ${', '.join(x.data for x in axes)}$")
    return axes


def _implied_variable(context: Context, node: Node, body: Term) -> Node:
    drafts = context.found.facts.values() if context.sizes.unsettled else ()
    present = [symbol.data for symbol in symbols_in(context.expanded(body), *drafts)]
    for letters in _USUAL_VARIABLES:
        found = [name for name in present if names.in_font(name, "") in letters]
        in_a_plane = found == ["x"] and {build.symbol("x"), build.symbol("y")} <= body.free
        if len(found) == 1 and not in_a_plane:
            context.note(f"the gradient is by ${found[0]}$")
            return node.named(found[0])
    raise node.error(r"say by which variable this differentiates, as in \nabla_x")


def _note_if_constant(context: Context, body: Term, variable: Node) -> None:
    """A body that lacks its variable may hold a symbol whose definition was not given."""
    is_defined = any(map(context.scope.is_defined, free_names(variable)))
    if is_defined or context.sizes.unsettled or contains(body, *MOMENTS):
        return  # the variable of a moment may be a parameter of a distribution
    parts = [part for part in subterms(context.expanded(body)) if part.op in (Op.SYMBOL, Op.MEMBER)]
    written = [variable.stem] if variable.is_symbol else free_names(variable)
    letters = set(map(names.folded, written))
    if not any(names.folded(part.data) in letters for part in parts):
        if body.op is Op.APPLY and body.data not in context.usage.dependents:
            raise variable.error(f"{body.data} does not depend on this")
        context.note(f"what is differentiated does not depend on ${variable.text}$")
        context.found.unspecified |= {part.data for part in parts} - context.scope.shapes.keys()


def _by(context: Context, variable: Term, body: Term, node: Node) -> Term:
    body = context.sizes.current(body)
    if variable.op is Op.TRANSPOSE and variable.args[0].op in (Op.SYMBOL, Op.ROW):
        result = _by(context, variable.args[0], body, node)
        return build.transpose(result) if body.is_scalar else result
    if variable.op is Op.SYMBOL:
        _refuse_a_namesake(context, node, body)
        if body.rows is ONE and not body.is_scalar and variable.is_vector:
            return build.transpose(build.derivative(variable, build.transpose(body)))
        return build.derivative(variable, body)
    if variable.op in PIECES and variable.args[0].op is Op.SYMBOL:
        return _by_part(context, variable, body, node)
    if variable.op is Op.MEMBER or (variable.op is Op.APPLY and variable in subterms(body)):
        stand_in = fresh(build.symbol(names.undecorated(variable.data), *variable.shape), body)
        body = context.expanded(body) if variable.op is Op.MEMBER else body
        return build.derivative(stand_in, _standing_in(context, body, variable, stand_in), variable)
    return _by_expression(context, variable, body, node)


def _refuse_a_namesake(context: Context, variable: Node, body: Term) -> None:
    """x_c and x_1 are two names, which they cannot be if c takes values."""
    for other in context.usage.uses.get(variable.key, ()) if variable.is_symbol else ():
        letters = {*stems(*variable.indices)} ^ {*stems(*other.indices)}
        is_open = letters and all(_is_counted(context, letter) for letter in letters)
        if is_open and other.spelled in [x.data for x in context.expanded(body).free]:
            raise variable.error(f"this may be {other.text}; use an index such as i")


def _is_counted(context: Context, letter: str) -> bool:
    sets = (s.tree.args[1] for s in context.scope.said_of(letter) if s.tree.data == ("in",))
    return any(x.data == r"\mathbb{N}" or (x.kind == "group" and x.data[0] == "S") for x in sets)


def _standing_in(context: Context, body: Term, member: Term, stand_in: Term) -> Term:
    """The body with a symbol for one member, and for any other where their indices agree."""
    running = {part.args[0] for part in subterms(body) if part.op in SCOPE}
    places = [build.symbol("#" * k) for k, _ in enumerate(member.args, 1)]  # safe from capture

    def varied(part: Term) -> Term:
        if part.op is not Op.MEMBER or part.data != member.data:
            return stand_in if part is member else part
        if part.free.isdisjoint(running):
            pairs = [(a, b) for a, b in zip(part.args, member.args) if a is not b]
            if not pairs:
                return stand_in
            if any(_are_apart(*pair) for pair in pairs):
                return part
            if context.departs("a member with other indices", "another one"):
                context.assume(build.any_of(*(build.relation(a, "!=", b) for a, b in pairs)))
                return part
        same = build.all_of(*map(build.equal, part.args, places))
        return build.cases((stand_in, same), (part, build.TRUE))

    return substitute(rewrite(body, varied), dict(zip(places, member.args)))


def _are_apart(*indices: Term) -> bool:
    """Whether two indices differ by a number other than 0, as t and t - 1 do."""
    summands = [x.args if x.op is Op.ADD else (x,) for x in indices]
    a, b = ([x for x in parts if build.value_of(x) is None] for parts in summands)
    steps = {sum(build.value_of(x) or 0 for x in parts) for parts in summands}
    return a == b and len(steps) > 1


def _by_expression(context: Context, variable: Term, body: Term, node: Node) -> Term:
    """By σ² or log σ, through the chain rule, and by Σ⁻¹."""
    inner, *others = variable.free or [variable]
    if inner.op is Op.SYMBOL and not others and variable.op is not Op.APPLY:
        if variable.is_scalar and inner.is_scalar:
            return build.div(build.derivative(inner, body), build.derivative(inner, variable))
        if variable.op is Op.POW and variable.args == (inner, build.number(-1)):
            precision = fresh(Term(Op.SYMBOL, (), "P", variable.shape), body)
            body = substitute(context.expanded(body), {inner: build.inverse(precision)})
            return build.derivative(precision, body, variable)
    raise node.error("cannot differentiate by this")


def _by_part(context: Context, part: Term, body: Term, node: Node) -> Term:
    whole, *indices = part.args
    if body.is_scalar:
        return Term(part.op, (build.derivative(whole, body), *indices), None, part.shape)
    if part.op is not Op.ENTRY:
        raise node.error("only a scalar can be differentiated by a row or a column")
    if body.columns is ONE and whole.columns is ONE:
        return build.column(build.derivative(whole, body), indices[0])
    body = context.expanded(body)
    step = fresh(build.symbol("t"), body, *indices)
    units = build.unit(indices[0], whole.rows), build.unit(indices[1], whole.columns)
    moved = build.add(whole, build.mul(step, units[0], build.transpose(units[1])))
    return build.derivative(step, substitute(body, {whole: moved}), ZERO)


def _laid_out(context: Context, result: Term, is_nabla: bool) -> Term:
    """Some books write gradients as rows, and Jacobians come in both layouts."""
    if result.op is not Op.DERIVATIVE or result.args[0].is_scalar:
        return result
    layout = GRADIENT if result.args[1].is_scalar else _JACOBIAN
    if layout is GRADIENT and result.is_vector and not is_nabla:
        layout = layout._replace(doubt=Doubt.LAYOUT)
    return build.transpose(result) if context.pick(*layout) == "transposed" else result


@rule("located")
def _located(context: Context, node: Node) -> Term:
    """∂f/∂x followed by a point."""
    derivative, *points = node.args
    function, *variables = derivative.args
    head = context.scope.head(function.data, "function")
    if not head:
        call = node.new("call", function, *points, data=(0, "()"))
        return context.term(derivative.on([call, *variables]))
    if len(points) != len(head.arguments):
        raise miscounted(function.data, len(head.arguments), node)
    values = dict(zip(context.terms(head.arguments), context.terms(points)))
    return _substituted(context, context.term(derivative), values, node)


def _substituted(context: Context, body: Term, values: dict[Term, Term], node: Node) -> Term:
    values = {old: context.shaped_like(old, new) for old, new in values.items()}
    if any(old.op is not Op.SYMBOL for old in values):
        raise node.error("only a variable can be given a value here")
    return context.sizes.current(substitute(context.expanded(body), values))


@rule("at")
def _evaluated(context: Context, node: Node) -> Term:
    """The body at x = a, or at a where it is plain which variable is meant."""
    body, labelled = node.args[0], set[str]()
    for letter, value in (x.args for x in node.args[1:] if x.is_equation):
        found = _labelled(context, letter.data) if letter.kind == "name" else {}
        subject, both = f"a subscript ${letter.data}$", ("an index", "a label")
        usual = letter.data not in tuple("xyz")  # as in μ_x
        if found and (node.data == "listed" or context.prefers(subject, both, usual)):
            body = _relabelled(body, {*found.values()}, letter.data, value)
            labelled.update(found)
    term = context.term(body)
    if hidden := labelled and labelled & {x.data for x in subterms(context.expanded(term))}:
        raise node.error(f"write out the definition that holds {min(hidden)}")
    values = {}
    for item in node.args[1:]:
        if item.is_equation:
            old, new = context.terms(item.args)
        else:
            old, new = _only_variable(term, item), context.term(item)
        if new in build.INFINITE:
            return build.limit(old, term, new)
        values[old] = new
    return _substituted(context, term, values, node.args[1])


def _labelled(context: Context, letter: str) -> dict[str, str]:
    """Names such as a_c, with their keys. Being in no family, their terms lack the letter."""
    scope, usage, found = context.scope, context.usage, {}
    functions = (call.args[0] for call in usage.calls.values())
    for x in chain(functions, *usage.uses.values()):
        is_named = x.key not in usage.families | usage.numbered and not scope.is_defined(x.spelled)
        if is_named and letter in stems(*x.indices):
            found[x.spelled] = x.key
            if any(letter in s.mentions and s.tree.data != ("in",) for s in scope.said_of(x.stem)):
                context.found.unspecified.add(x.spelled)  # that may be meant for every c
    return found


def _relabelled(node: Node, keys: set[str], letter: str, value: Node, inside: bool = False) -> Node:
    """The node with the value for the letter in the subscripts of these keys."""
    given = [x.args[0].data for x in node.args[1:] if x.is_equation] if node.kind == "at" else []
    if letter in given or letter not in free_names(node):
        return node
    if node.kind == "name":
        return value if inside else node
    inside |= node.is_symbol and node.key in keys
    return node.on(_relabelled(part, keys, letter, value, inside) for part in node.args)


def _only_variable(term: Term, value: Node) -> Term:
    found = {part.args[0] for part in subterms(term) if part.op is Op.DERIVATIVE} or term.free
    found = {symbol for symbol in found if symbol.data == "x"} if len(found) > 1 else found
    if len(found) != 1:
        raise value.error("say which variable takes this value, as in x = 0")
    return next(iter(found))


@rule("between")
def _between(context: Context, node: Node) -> Term:
    body, low, high = node.args
    if low.kind == "chain" and high.kind != "chain":
        high = low.on([low.args[0], high])
    return build.sub(*[_evaluated(context, node.on([body, end])) for end in (high, low)])

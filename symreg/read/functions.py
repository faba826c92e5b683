"""The meaning of named operators, and of calls to defined and unspecified functions."""

from collections.abc import Callable, Sequence
from functools import cache

from symreg.read import names, symbols
from symreg.read.algebra import arranged, counter, entrywise
from symreg.read.calls import STATEMENTS, Callers
from symreg.read.choices import Choices, Doubt
from symreg.read.context import Clash, Context
from symreg.read.formula import Head, indices_of
from symreg.read.grouping import grouped
from symreg.read.kinds import M, V
from symreg.read.library import LIBRARY
from symreg.read.marks import is_index_letter
from symreg.read.scope import Scope
from symreg.read.syntax import FormulaError, Node, unwrapped, walk
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO
from symreg.terms.walk import fresh, substitute


def _apply(context: Context, node: Node) -> Term:
    name, separators, primes = node.data
    if set(separators) - {","} and name != "P":
        cause = "conditional expectations are" if name in ("E", "Var") else "this separator is"
        raise FormulaError(f"{cause} not understood", node.at)
    if name in _SPECIAL and not primes:
        return _SPECIAL[name](context, node)
    if name not in build.FUNCTIONS and name not in _OPERATORS:
        raise FormulaError(f"{name} is not understood here", node.at)
    arguments = context.terms(node.args)
    if name in _OPERATORS:
        wanted, make = _OPERATORS[name]
        if len(arguments) != wanted or primes:
            raise FormulaError(f"{name} takes {wanted} argument{'s' * (wanted > 1)}", node.at)
        return make(*[context.square(a) if name in ("tr", "det") else a for a in arguments])
    if len(arguments) != 1:
        raise FormulaError(f"{name} takes one argument", node.at)
    [argument] = arguments
    if name in ("exp", "log", "sqrt") and ONE not in argument.shape:
        raise Clash(f"{name} of a matrix is not understood", node.at)
    if not primes:
        return build.function(name, argument)
    z = argument if argument.op is Op.SYMBOL and argument.is_scalar else build.symbol("z")

    def slope(point: Term) -> Term:
        return differentiated(z, build.function(name, z), point, primes)

    return slope(argument) if argument.is_scalar else entrywise(argument, slope)


def differentiated(variable: Term, body: Term, point: Term, order: int) -> Term:
    for _ in range(order - 1):
        body = build.derivative(variable, body)
    return build.derivative(variable, body, point)


def _deviation(x: Term) -> Term:
    return build.function("sqrt", build.variance(x))


def _correlation(x: Term, y: Term) -> Term:
    return build.div(build.covariance(x, y), build.mul(_deviation(x), _deviation(y)))


def _covariance(context: Context, node: Node) -> Term:
    arguments = context.terms(node.args)
    if len(arguments) > 2:
        raise FormulaError("a covariance takes one or two arguments", node.at)
    return build.covariance(*arguments) if arguments[1:] else build.variance(arguments[0])


def _diag(context: Context, node: Node) -> Term:
    if len(node.args) > 1 or node.args[0].kind == "spread":
        cells = [] if node.args[0].kind == "spread" else context.terms(node.args[:2])
        if any(ONE not in cell.shape for cell in cells):
            cells = context.terms(node.args)
            return build.block([[c if c is d else ZERO for d in cells] for c in cells])
        return build.diag(arranged(context, node, upright=True))
    inside = context.term(node.args[0])
    if ONE in inside.shape:
        return build.diag(inside)
    column = build.diagonal(context.square(inside))
    options = "its diagonal, as a vector", "its diagonal part"
    as_vector = context.choices.prefers("diag of a matrix", *options, Doubt.CONVENTION)
    return column if as_vector else build.diag(column)


def _extreme(context: Context, node: Node) -> Term:
    name = {"sup": "max", "inf": "min"}.get(node.data[0], node.data[0])
    if len(node.args) > 1:
        if any(item.kind == "spread" for item in node.args):
            raise FormulaError(f"write this as \\{name}_i", node.at)
        arguments = context.terms(node.args)
        context.alike([argument for argument in arguments if not argument.is_scalar])
        return build.function(name, *map(context.sizes.current, arguments))
    vector = arranged(context, node, upright=True)
    if not vector.is_vector:
        error = Clash if names.is_symbol(node.args[0]) else FormulaError
        raise error(f"{name} needs two arguments, a vector or a subscript", node.at)
    i, length = counter(vector), vector.columns if vector.rows is ONE else vector.rows
    op = Op.MAXIMUM if name == "max" else Op.MINIMUM
    return build.extremum(op, i, build.entry(vector, i), build.in_range(i, ONE, length))


def _order(context: Context, node: Node) -> Term:
    match context.terms(node.args):
        case [Term(Op.SYMBOL) as x] if x.is_scalar:
            return build.order(x, 1)
        case [Term(Op.POW, (Term(Op.SYMBOL) as x, Term(Op.NUMBER, _, k)))] if k.denominator == 1:
            return build.order(x, int(k))
    raise FormulaError("a remainder is understood only as O(x^k), with x a small scalar", node.at)


def _probability(context: Context, node: Node) -> Term:
    events = [_event(context, item) for item in node.args]
    given = node.data[1].find("|") + 1
    if set(node.data[1]) - set(",|") or node.data[1].count("|") > 1:
        raise FormulaError("cannot read this event", node.at)

    def chance(parts: list[Term]) -> Term:
        return build.expectation(build.indicator(build.all_of(*parts)))

    return build.div(chance(events), chance(events[given:])) if given else chance(events)


def _event(context: Context, node: Node) -> Term:
    node = node.args[0] if node.is_a("group", "SS") else unwrapped(node)
    if node.kind in STATEMENTS:
        return context.statement(node)
    if node.is_a("infixed", "∩", "∪", "∖"):
        first, *rest = (_event(context, part) for part in node.args)
        rest = list(map(build.negation, rest)) if node.data == "∖" else rest
        return (build.any_of if node.data == "∪" else build.all_of)(first, *rest)
    if node.kind == "sup" and node.args[1].is_a("name", "c", "C"):
        return build.negation(_event(context, node.args[0]))
    text = names.spelled(node)
    plain = names.is_symbol(node) and not context.scope.is_declared(text)
    if not plain or names.letter(text) not in "ABCDEFH" or text.startswith(r"\bar"):
        raise FormulaError("expected an event here, such as X > 0", node.at)
    context.note(f"${text}$ is an event, modelled as ${text} > 0$ for a random ${text}$")
    event = build.symbol(text)
    context.found.facts[event] = build.has(event, "random")
    return build.relation(event, ">", ZERO)


def _under(context: Context, node: Node) -> Term:
    """A moment with a subscript. Terms average over everything random at once."""
    moment, *scripts = node.args
    if len(context.usage.averages) > 1:
        raise FormulaError("expectations over different things are not understood", scripts[0].at)
    for script in scripts:
        if script.is_a("chain", ("sim",)):
            fact = context.statement(Node("chain", script.args, ("drawn",), script.at))
            context.found.facts[fact] = fact
    return context.term(moment)


_OPERATORS: dict[str, tuple[int, Callable[..., Term]]] = {
    "tr": (1, build.trace),
    "det": (1, build.det),
    "vec": (1, build.vec),
    "E": (1, build.expectation),
    "Var": (1, build.variance),
    "SD": (1, _deviation),
    "Corr": (2, _correlation),
}
_SPECIAL = {"diag": _diag, "Cov": _covariance, "order": _order, "P": _probability}
_SPECIAL |= dict.fromkeys(["max", "min", "sup", "inf"], _extreme)


_SCALAR_KINDS = "number sum neg product frac sup root group cases chain and indicator".split()


class Function:
    """The function in a call: how to apply it, and what its parameters are called."""

    def __init__(self, context: Context, call: Node) -> None:
        self.context, self.call = context, call
        self.node = node = call.args[0]
        scope = context.scope
        spellings = names.spelled(node), names.key(node), names.stem(node)
        self.name = next((name for name in spellings if scope.is_function(name)), spellings[0])
        context.found.stems.add(names.folded(self.name))
        self.statement = scope.definitions.get(self.name) if scope.is_function(self.name) else None
        self.definitions: Sequence[tuple[Head, Node]] = ()
        if self.statement and self.statement.head:
            self.definitions = [(self.statement.head, context.grouped(self.statement).args[1])]
        elif self.name in LIBRARY and self.name not in scope.signatures:
            if self.name != "N" or len(call.args) == 4:
                self.definitions = _library(self.name)
        self.parameters = self.definitions[0][0].parameters if self.definitions else ()

    def arguments(self) -> list[Term]:
        context, written = self.context, self.call.args[1:]
        if self.definitions and len(written) != len(self.parameters):
            count = len(self.parameters)
            raise FormulaError(
                f"{self.name} takes {count} argument{'s' * (count > 1)}", self.call.at
            )
        arguments = context.terms(written)
        for place, parameter in enumerate(self.parameters):
            if arguments[place] is ZERO and context.kinds.of(parameter) in (V, M):
                arguments[place] = build.zeros(symbols.symbol(context, parameter).shape)
        domain, _ = context.scope.signatures.get(self.name, (None, None))
        if domain and len(arguments) == 1 and domain.sizes:
            like = build.zeros(symbols.shape_of(context, f"{self.name}(", domain))
            arguments = [build.equal(*context.alike([like, arguments[0]])).args[1]]
        return arguments

    def variable(self, arguments: list[Term], place: int) -> Term:
        """A symbol to stand in one argument's place."""
        point, others = arguments[place], [*arguments[:place], *arguments[place + 1 :]]
        if not self.definitions and point.op is Op.SYMBOL:
            return fresh(point, *others)
        name = self.parameters[place] if self.parameters else "x"
        return fresh(Term(Op.SYMBOL, (), name, point.shape), *others)

    def slope(self, arguments: list[Term], place: int, order: int) -> Term:
        variable = self.variable(arguments, place)
        body = self.at([*arguments[:place], variable, *arguments[place + 1 :]])
        return differentiated(variable, body, arguments[place], order)

    def at(self, arguments: list[Term]) -> Term:
        if not self.definitions:
            return self._unspecified(arguments)
        if self.node.kind == "index" and self.name == names.stem(self.node):
            return symbols.part(self.context, self._defined(arguments), list(self.node.args[1:]))
        return self._defined(arguments)

    def acts_entrywise(self, arguments: list[Term]) -> bool:
        """Whether a function of a scalar has been given an array."""
        if len(arguments) != 1 or arguments[0].is_scalar:
            return False
        if not self.definitions:
            domain, _ = self.context.scope.signatures.get(self.name, (None, None))
            return domain is not None and not domain.sizes
        if names.is_capital(self.parameters[0]) and not arguments[0].is_vector:
            return False
        return self._is_scalar_formula(0)

    def _is_scalar_formula(self, depth: int) -> bool:
        context, parameter = self.context, self.parameters[0]
        on_arrays = bool(self.statement) and context.kinds.of(parameter) in (V, M)
        for node in walk(self.definitions[0][1]):
            if node.kind == "name":
                fits = node.data in (parameter, "e") or context.kinds.of(node.data) not in (V, M)
                fits = fits or context.scope.is_function(node.data)
            elif node.kind == "call":
                inner = Function(context, node)
                fits = bool(inner.definitions) and depth < 9 and inner._is_scalar_formula(depth + 1)
            elif node.kind == "apply":
                fits = node.data[0] in build.FUNCTIONS
            elif node.kind == "index":
                fits = names.stem(node) != parameter
            elif node.kind in ("abs", "dot"):
                fits = not on_arrays
            else:
                fits = node.kind in _SCALAR_KINDS and not node.at.text.endswith(("^T", "^{T}"))
            if not fits:
                return False
        return True

    def _defined(self, arguments: list[Term]) -> Term:
        context = self.context
        if self.acts_entrywise(arguments) and not self._is_plainly_entrywise():
            return entrywise(arguments[0], lambda entry: self._defined([entry]))
        indices = indices_of(self.node) if "#" in self.name else []
        arguments = [*arguments, *context.terms(indices)]
        parameters, body = self._body(arguments)
        arguments = [context.sizes.current(argument) for argument in arguments]
        definition = build.define(build.apply(self.name, parameters, body.shape), body)
        if not self.statement:
            text = LIBRARY[self.name][-1 if not arguments[0].is_scalar else 0]
            context.note(f"${text}$")
        key = self.statement.tree if self.statement else self.name
        if not indices and context.found.facts.setdefault(key, definition) is definition:
            return build.apply(self.name, arguments, body.shape)
        context.found.facts.setdefault(key, build.TRUE)
        return substitute(context.expanded(body), dict(zip(parameters, arguments)))

    def _is_plainly_entrywise(self) -> bool:
        """Whether the body, as it stands, means the same for an array."""
        return all(
            node.kind in ("name", "number") or (node.kind == "apply" and node.data[0] != "sqrt")
            for node in walk(self.definitions[0][1])
        )

    def _body(self, arguments: list[Term]) -> tuple[list[Term], Term]:
        context = self.context
        shapes = tuple(argument.shape for argument in arguments)
        head, tree = self.definitions[-1 if not arguments[0].is_scalar else 0]
        if (self.name, shapes) not in context.found.functions:
            if any(
                step[:2] == ("call", self.name) for step in context.path if isinstance(step, tuple)
            ):
                raise FormulaError(f"{self.name} is defined in terms of itself", self.call.at)
            letters = [*head.parameters, *(index.data for index in indices_of(head.symbol))]
            parameters = [Term(Op.SYMBOL, (), name, shape) for name, shape in zip(letters, shapes)]
            within = "call", self.name, self.call, arguments[0].is_scalar
            try:
                with context.binding(dict(zip(letters, parameters)), within):
                    body = context.term(tree)
            except Clash as clash:
                raise (clash if self.statement else Clash(clash.cause, self.call.at)) from None
            parameters = [context.sizes.current(parameter) for parameter in parameters]
            context.found.functions[self.name, shapes] = parameters, body
        parameters, body = context.found.functions[self.name, shapes]
        return parameters, context.sizes.current(body)

    def _unspecified(self, arguments: list[Term]) -> Term:
        context, node, name = self.context, self.node, self.name
        if "|" in self.call.data[1] or "‖" in self.call.data[1]:
            raise FormulaError(f"define {name} to use it with a bar among its arguments", node.at)
        if self.acts_entrywise(arguments):
            return entrywise(arguments[0], lambda entry: self._unspecified([entry]))
        scripts = indices_of(node)
        counted = [i for i in scripts if is_index_letter(i) or i.data in context.local or i.args]
        whole = names.stem(node)
        if counted and node.data == "_" and len(scripts) == 1:
            return self._component(arguments, scripts)
        if name == whole and scripts and context.scope.signatures[name][1].sizes:
            return self._component(arguments, scripts)
        known = [i for i in scripts if i.kind == "name" and context.usage.occurrences[i.data] > 1]
        varied = [i for i in known if i.data in context.usage.varied]
        arguments = [*arguments, *context.terms([*counted, *varied])]
        name = names.key(node).replace("#", r"\cdot") if counted else names.spelled(node)
        return self._opaque(name, arguments, None)

    def _component(self, arguments: list[Term], scripts: list[Node]) -> Term:
        """f_i(x) is an entry of a function with values in a space of vectors."""
        context, whole = self.context, names.stem(self.node)
        _, result = context.scope.signatures.get(whole, (None, None))
        bold = names.in_font(whole, "bold")
        taken = whole in context.usage.calls or context.scope.is_function(whole)
        if taken and not (result and result.sizes) and context.kinds.of(f"{whole}()") is not V:
            whole = bold if whole != bold else whole + "'"
        vector = self._opaque(whole, arguments, V)
        key = names.key(self.node)
        origin = 0 if key in context.usage.from_zero else result.origin if result else 1
        return symbols.part(context, vector, scripts, origin)

    def _opaque(self, name: str, arguments: list[Term], kind: str | None) -> Term:
        context = self.context
        _, result = context.scope.signatures.get(name, (None, None))
        if result:
            shape = symbols.shape_of(context, f"{name})", result)
        elif kind:
            shape = context.sizes.open((name, 0)), ONE
        else:
            shape = symbols.guessed_shape(context, name, f"{name}()")
        first = context.found.functions.setdefault(name, (arguments, ONE))[0]
        if len(first) != len(arguments):
            raise FormulaError(f"{name} is used with different numbers of arguments", self.call.at)
        arguments = [
            build.equal(*context.alike([like, argument])).args[1]
            for like, argument in zip(first, arguments)
        ]
        term = build.apply(name, arguments, shape)
        context.found.unspecified.add(name)
        if not result:
            context.found.guessed[f"{name}()"] = term
        return context.sizes.current(term)


@cache
def _library(name: str) -> list[tuple[Head, Node]]:
    found = []
    for text in LIBRARY[name]:
        scope = Scope([text])
        [statement] = scope.definitions.values()
        assert statement.head
        body = statement.tree.args[1]
        found.append((statement.head, grouped(body, Callers([body], scope, Choices({})))))
    return found


def _call(context: Context, node: Node) -> Term:
    function = Function(context, node)
    arguments, primes = function.arguments(), node.data[0]
    if not primes:
        return function.at(arguments)
    if function.acts_entrywise(arguments):
        return entrywise(arguments[0], lambda entry: function.slope([entry], 0, primes))
    return function.slope(arguments, 0, primes)


RULES = {"apply": _apply, "call": _call, "under": _under}

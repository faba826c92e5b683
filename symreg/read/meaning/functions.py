"""The meaning of calls to defined and unspecified functions."""

from collections.abc import Sequence
from functools import cache

from symreg.read import names
from symreg.read.declarations import is_narrow, of_one_entry
from symreg.read.display import parse
from symreg.read.formula import Head, head_of
from symreg.read.grammar.lists import LISTED
from symreg.read.inference.kinds import M, S, V
from symreg.read.inference.usage import TRAINING_DATA
from symreg.read.meaning import symbols
from symreg.read.meaning.chance import density, label, times
from symreg.read.meaning.context import Clash, Context, rule
from symreg.read.meaning.indices import entrywise, part
from symreg.read.meaning.operators import differentiated, miscounted
from symreg.read.meaning.statements import all_of, last_parameter
from symreg.read.scope import Statement
from symreg.read.structure.grouping import plainly_grouped
from symreg.read.syntax import Node, linked, stems, walk
from symreg.read.vocabulary.library import LIBRARY, LIBRARY_NAMES
from symreg.read.vocabulary.spellings import words
from symreg.terms import ONE, Op, Term, build, unlisted
from symreg.terms.build import ZERO
from symreg.terms.walk import fresh, substitute

_SCALAR_KINDS = words("number sum neg product frac sup root group cases chain and indicator")


class Function:
    """The function in a call: how to apply it, and what its parameters are called."""

    def __init__(self, context: Context, call: Node) -> None:
        self.context, self.call = context, call
        self.node = node = call.args[0]
        scope = context.scope
        spellings = [node.spelled, node.key]
        whole = scope.definitions.get(node.stem)
        if not whole or node.key not in [part.key for part in walk(whole.tree.args[1])]:
            spellings.append(node.stem)  # f_i is a component of f, unless f is made of it
        self.name = next((name for name in spellings if scope.is_function(name)), spellings[0])
        if self.name == r"\sigma" and not scope.is_known(self.name):
            is_of_vector = V in map(context.kinds.of, [r"\sigma()", *stems(call.args[1])])
            if is_of_vector and context.departs(r"$\sigma$", "the softmax"):
                self.name = LIBRARY_NAMES["softmax"]
        self.domain, self.result, self.sets, _ = scope.signature(self.name)
        context.found.stems.add(names.folded(self.name))
        self.is_density = context.usage.is_density(node.stem) and self.name not in scope.signatures
        own = scope.definitions.get(self.name) if scope.is_function(self.name) else None
        self.statement = None if own and self.is_density and not self._has_the_pattern(own) else own
        self.definitions: Sequence[tuple[Head, Node]] = ()
        if self.statement and self.statement.head:
            self.definitions = [(self.statement.head, context.grouped(self.statement).args[1])]
        elif self.name in LIBRARY and self.name not in scope.signatures:
            self.definitions = _library(self.name, len(call.args[1:]))
        self.parameters = self.definitions[0][0].parameters if self.definitions else ()

    def _has_the_pattern(self, definition: Statement) -> bool:
        """Whether p(y | x) is being called, and not p(x) or p(x | y). So too for x_t and x_0."""
        head = self.context.grouped(definition).args[0]
        pairs = zip(map(label, head.args[1:]), map(label, self.call.args[1:]))
        same = head.kind == "call" and _form(head) == _form(self.call)
        same = same and (not _form(head).count("|") or _lags(head) == _lags(self.call))
        return same and (not _form(head) or all(new in (old, r"\cdot") for old, new in pairs))

    def arguments(self) -> list[Term]:
        context, written = self.context, self.call.args[1:]
        if self.definitions and len(written) != len(self.parameters):
            raise miscounted(self.name, len(self.parameters), self.call)
        for place, x in enumerate(written):
            is_own = self.statement and self.parameters[place : place + 1] == (x.spelled,)
            if x.kind == "name" and LISTED in x.data and not is_own:
                raise x.error("dots among arguments are understood only as in a definition")
        arguments = context.terms([x.args[1] if x.is_equation else x for x in written])
        for place, parameter in enumerate(self.parameters):
            if self.definitions[0][0].arguments[place].kind == "sup":
                arguments[place] = _square_root(arguments[place])
            if arguments[place] is ZERO and context.kinds.of(parameter) in (V, M):
                arguments[place] = build.zeros(symbols.symbol(context, parameter).shape)
        for head, body in self.definitions if self.statement else ():
            if index := _moved_index(head, body, written):
                raise self.call.error(f"{self.name} also depends on {index}, which is no argument")
            called = {x.args[0].spelled for x in walk(body) if x.kind == "call"}
            for own, given in zip(head.arguments, written):
                if own.spelled in called - {given.spelled, "f", "h"}:  # see `_call` for these
                    raise given.error(f"{self.name} is understood only of the function {own.text}")
        if self.definitions and not self.statement and names.letter(self.name) == "N":
            arguments[2] = last_parameter(context, "normal", arguments[2])
        if self.domain and len(arguments) == 1 and self.domain.sizes:
            like = build.zeros(symbols.shape_of(context, f"{self.name}(", self.domain))
            arguments = [context.shaped_like(like, arguments[0])]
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
        body = self._anywhere([*arguments[:place], variable, *arguments[place + 1 :]])
        return self._within_its_domain(
            differentiated(variable, body, arguments[place], order), arguments
        )

    def at(self, arguments: list[Term]) -> Term:
        return self._within_its_domain(self._anywhere(arguments), arguments)

    def _anywhere(self, arguments: list[Term]) -> Term:
        if not self.definitions:
            return self._unspecified(arguments)
        if self.node.kind == "index" and self.name == self.node.stem:
            return part(self.context, self._defined(arguments), list(self.node.args[1:]))
        return self._defined(arguments)

    def _within_its_domain(self, value: Term, arguments: list[Term]) -> Term:
        """The value, which is undefined where the definition does not reach."""
        context, values = self.context, dict(zip(self.parameters, arguments))
        of_scalars = all(argument.is_scalar for argument in arguments)
        bounds = [*self.statement.domain] if self.statement and of_scalars else []
        sets = self.sets
        is_spread = of_scalars and set(self.call.data[1][2:]) == {","}
        if is_spread and self.domain and self.domain.sizes:
            sets = (of_one_entry(sets[0]),) * len(values)  # f(x, y) on [0, 1]²
        if len(sets) == len(values) and not self.acts_entrywise(arguments):
            pairs = ((self.node.named(name), space) for name, space in zip(values, sets))
            bounds += [linked(x, "in", space) for x, space in pairs if is_narrow(space)]
        if not bounds:
            return value
        with context.binding(values):
            inside = all_of([context.statement(plainly_grouped(bound)) for bound in bounds])
        if inside is build.TRUE:
            return value
        if any(given.data != x or x in context.local for x, given in values.items()):
            return build.cases((value, inside))
        context.assume(inside)
        return value

    def acts_entrywise(self, arguments: list[Term]) -> bool:
        """Whether a function of a scalar has been given an array."""
        if len(arguments) != 1 or arguments[0].is_scalar:
            return False
        if not self.definitions:
            return self.domain is not None and not self.domain.sizes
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
                fits = names.folded(node.stem) != names.folded(parameter)
            elif node.kind in ("abs", "dot"):
                fits = not on_arrays
            else:
                fits = node.kind in _SCALAR_KINDS and not node.text.endswith(("^T", "^{T}"))
            if not fits:
                return False
        return True

    def _defined(self, arguments: list[Term]) -> Term:
        context = self.context
        if self.acts_entrywise(arguments) and not self._is_plainly_entrywise():
            return entrywise(arguments[0], lambda entry: self._defined([entry]))
        indices = self.node.indices if "#" in self.name else []
        arguments = [*arguments, *context.terms(indices)]
        parameters, body = self._body(arguments)
        arguments = context.current(*arguments)
        definition = build.define(build.apply(self.name, parameters, body.shape), body)
        if not self.statement:
            context.note(f"${self.name}$ has its usual definition")
            if len(arguments) == 3 and not arguments[2].is_scalar:
                # A normal density has no other kind of matrix.
                context.assume(build.has(context.square(arguments[2]), "positive definite"))
        key = self.statement.tree if self.statement else self.name
        if not indices and context.found.facts.setdefault(key, definition) is definition:
            return build.apply(self.name, arguments, body.shape)
        context.found.facts.setdefault(key, build.TRUE)
        return substitute(context.expanded(body), dict(zip(parameters, arguments)))

    def _is_plainly_entrywise(self) -> bool:
        """Whether the body, as it stands, means the same for an array."""
        others = [x for x in walk(self.definitions[0][1]) if x.kind not in ("name", "number")]
        return all(node.kind == "apply" and node.data[0] != "sqrt" for node in others)

    def _body(self, arguments: list[Term]) -> tuple[list[Term], Term]:
        context = self.context
        shapes = tuple(argument.shape for argument in arguments)
        head, tree = self.definitions[-1 if not arguments[0].is_scalar else 0]
        if (self.name, shapes) not in context.found.functions:
            calls = [step[:2] for step in context.path if isinstance(step, tuple)]
            if ("call", self.name) in calls:
                raise self.call.error(f"{self.name} is defined in terms of itself")
            letters = [*head.parameters, *(index.data for index in head.symbol.indices)]
            parameters = [Term(Op.SYMBOL, (), name, shape) for name, shape in zip(letters, shapes)]
            within = "call", self.name, self.call.at, arguments[0].is_scalar
            constants = {} if self.statement else {"e": build.E, r"\pi": build.PI}
            try:
                with context.binding({**constants, **dict(zip(letters, parameters))}, within):
                    body = context.term(tree)
            except Clash as clash:
                raise (clash if self.statement else Clash(clash.cause, self.call.at)) from None
            context.found.functions[self.name, shapes] = context.current(*parameters), body
        parameters, body = context.found.functions[self.name, shapes]
        return parameters, context.sizes.current(body)

    def _unspecified(self, arguments: list[Term]) -> Term:
        context, node, name = self.context, self.node, self.name
        if self.acts_entrywise(arguments):
            return entrywise(arguments[0], lambda entry: self._unspecified([entry]))
        scripts = node.indices
        counted = [i for i in scripts if i.is_index_letter or i.data in context.local or i.args]
        numbered = (counted or node.key in context.usage.numbered) and node.data == "_"
        of_array = scripts and name == node.stem and self.result and self.result.sizes
        if (of_array or (numbered and len(scripts) == 1)) and not self.is_density:
            return self._component(arguments, scripts)
        known = [i for i in scripts if i.kind == "name" and context.usage.occurrences[i.data] > 1]
        varied = [i for i in known if i.data in context.usage.varied]
        hidden = [x for x in context.terms(varied) if x not in arguments] + context.terms(counted)
        hidden += self._training_data()
        name = node.key.replace("#", r"\cdot") if counted else node.spelled

        def positive(pattern: str, values: list[Term]) -> Term:
            logarithm = unlisted.named(unlisted.DENSITY, f"{name}({pattern})")
            return build.function("exp", self._opaque(logarithm, values + hidden, S))

        forms = context.usage.separators[node.stem]
        if self.is_density:
            return density(self.call, arguments, positive, any("|" in form for form in forms))
        if "|" in self.call.data[1] or (arguments[1:] and len(set(map(len, forms))) > 1):
            # H(X), H(X, Y) and H(X | Y) are three functions.
            marked = zip(["", *_form(self.call)], map(label, self.call.args[1:]))
            name = names.scripted(name, "_", "".join(mark + letter for mark, letter in marked))
        return self._opaque(name, arguments + hidden, None)

    def _training_data(self) -> list[Term]:
        """In E[f̂(x)] - f(x), the point x is fixed, so what is random is the fit."""
        context, usage = self.context, self.context.usage
        points = {x.key for x in self.call.args[1:] if x.is_symbol} & usage.unaveraged
        is_drawn = points & usage.drawn or any(map(names.is_capital, points))
        if is_drawn or not (points and usage.averages and self.node.stem.startswith(r"\hat")):
            return []
        data = build.symbol(TRAINING_DATA)
        context.found.constants |= points
        context.assume(build.has(data, "random"))
        context.note(f"${self.node.stem}$ is fitted to random data ${TRAINING_DATA}$")
        return [data]

    def _component(self, arguments: list[Term], scripts: list[Node]) -> Term:
        """f_i(x) is an entry of a function with values in a space of vectors."""
        context, whole = self.context, self.node.stem
        result, bold = context.scope.signature(whole).result, names.in_font(whole, "bold")
        taken = whole in context.usage.calls or context.scope.is_function(whole)
        if taken and not (result and result.sizes) and context.kinds.of(f"{whole}()") is not V:
            whole = bold if whole != bold else whole + "'"
        origin = 0 if self.node.key in context.usage.from_zero else result.origin if result else 1
        return part(context, self._opaque(whole, arguments, V), scripts, origin)

    def _opaque(self, name: str, arguments: list[Term], kind: str | None) -> Term:
        context = self.context
        if result := context.scope.signature(name).result:
            shape = symbols.shape_of(context, f"{name})", result)
        elif kind:
            shape = ONE if kind is S else context.sizes.open((name, 0)), ONE
        else:
            shape = symbols.guessed_shape(context, name, f"{name}()")
        first = context.found.functions.setdefault(name, (arguments, ONE))[0]
        if len(first) != len(arguments):
            raise self.call.error(f"{name} is used with different numbers of arguments")
        term = build.apply(name, list(map(context.shaped_like, first, arguments)), shape)
        context.found.unspecified.add(name)
        if not result:
            context.found.guessed[f"{name}()"] = term
        return context.sizes.current(term)


def _form(call: Node) -> str:
    return call.data[1][2:].replace(";", "|", "|" not in call.data[1]).replace(";", ",")


def _moved_index(head: Head, body: Node, arguments: Sequence[Node]) -> str:
    """The t of q(x_t) = a_t x_t, in a call such as q(x_{t-1}) that would leave a_t as it is."""
    others = [x for x in walk(body) if x.kind == "index" and x.spelled not in head.parameters]
    hidden = {name for x in others for name in stems(*x.indices)}
    for own, given in zip(head.arguments, arguments):
        if given.indices and repr(own.indices) != repr(given.indices):
            return min(hidden.intersection(stems(*own.indices)), default="")
    return ""


def _lags(call: Node) -> list[int | None]:
    """How many steps after the first argument each other one is, where that is known."""
    (runs, start), *others = times(call) or [(False, 0)]
    return [step - start if is_running == runs else None for is_running, step in others]


def _square_root(term: Term) -> Term:
    is_square = term.op is Op.POW and build.value_of(term.args[1]) == 2
    return term.args[0] if is_square else build.function("sqrt", term)


@cache
def _library(name: str, arity: int) -> list[tuple[Head, Node]]:
    sides = [parse(text).parsed.args for text in LIBRARY[name]]
    heads = [(head_of(left), body) for left, body in sides]
    return [(h, plainly_grouped(body)) for h, body in heads if h and len(h.arguments) == arity]


@rule("call")
def _call(context: Context, node: Node) -> Term:
    if node.args[0].data in ("f", "h") and node.args[0].data in context.local:
        return context.local[node.args[0].data]  # the prediction in the definition of L(y, f(x))
    function = Function(context, node)
    arguments, primes = function.arguments(), node.data[0]
    if not primes:
        return function.at(arguments)
    if function.acts_entrywise(arguments):
        return entrywise(arguments[0], lambda entry: function.slope([entry], 0, primes))
    return function.slope(arguments, 0, primes)

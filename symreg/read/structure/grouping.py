"""How far each operator reaches: from runs of items side by side to a tree of operations.

Beyond the kinds of `binders`, `calls` and `products`, this makes:
- derivative (the body, then the variables; data: the order if no variable is written, and
  whether it is a ∇) and located (a derivative, then a point);
- at and between (a body, then values), and under (a moment, then its subscripts);
- spread (like bigsum: a vector or matrix given by a pattern).
"""

from symreg.read import names
from symreg.read.choices import Doubt
from symreg.read.structure import leibniz
from symreg.read.structure.binders import BINDERS, EXTREMA, bind, free_names, number, settle_pairs
from symreg.read.structure.calls import INDICATORS, STATEMENTS, Callers, peeled, wrapped
from symreg.read.structure.ellipses import has_dots, pattern
from symreg.read.structure.operands import applied_to
from symreg.read.structure.products import OPEN, continued, infixed
from symreg.read.syntax import (
    MAX_NESTING,
    TOO_DEEP,
    FormulaError,
    Node,
    joined,
    spanning,
    walk,
    whole_number,
)
from symreg.read.vocabulary.spellings import SPACES


def grouped(tree: Node, callers: Callers) -> Node:
    grouper = _Grouper(callers)
    tree = grouper.visit(tree)
    return settle_pairs(tree, free_names(tree)) if grouper.has_pairs else tree


class _Grouper:
    def __init__(self, callers: Callers) -> None:
        self.callers, self.choices = callers, callers.choices
        self.has_pairs = False
        self.leading: set[int] = set()  # where a product starts that is a whole left side
        self.open: set[Node] = set()  # operators whose operand no bracket ends

    def visit(self, node: Node) -> Node:
        kind = node.kind
        if not node.args and kind != "operator":
            return node
        if kind in ("sub", "sup") and peeled(node)[0].data in SPACES:
            return node
        if kind == "run":
            return self.run(list(node.args))
        if kind == "chain" and node.args[0].kind == "run":
            self.leading.add(node.args[0].at.start)
        if kind == "sum":
            return self.sum([self.visit(term) for term in node.args])
        if kind == "frac" or peeled(node)[0].kind == "operator":
            return self.run([node])
        if kind == "integral":
            return self.integral(node)
        node = node.on(map(self.visit, node.args))
        if kind == "prime":
            return self.callers.primed(node)
        if kind == "sup" and node.args[0].kind == "name":
            return self.callers.iterate(node)
        if kind in ("group", "grid", "list") and has_dots(node.args):
            return self.spread(node)
        match node:
            case Node("sub", (Node("name" | "number", _, name), condition)):
                inner = condition.args[0] if condition.kind == "group" else condition
                if name in (*INDICATORS, "1") and inner.kind in STATEMENTS:
                    return Node("indicator", [inner], None, node.at)
            case Node("sup", (Node("sub", (Node("group", (body,), "[]"), low)), high)):
                if low.kind != "label" and (low.kind != "name" or high.kind != "number"):
                    return Node("between", [body, low, high], None, node.at)
        return node

    def integral(self, node: Node) -> Node:
        _, layers = peeled(node.args[0])
        variable, body = map(self.visit, node.args[1:])
        ends = [self.visit(layer.args[-1]) for layer in layers]
        if len(ends) == 1 and ends[0].is_a("group", "[],", "(),"):
            ends = list(ends[0].args)
        ends = [end.args[1] if end.is_a("chain", ("=",)) else end for end in ends]
        if not names.is_symbol(variable):
            raise FormulaError("expected the variable of the integral here", variable.at)
        if not ends or (len(ends) == 1 and ends[0].is_a("name", r"\mathbb{R}")):
            endless = node.leaf("infinity")
            everywhere = [variable, body, Node("neg", [endless], None, node.at), endless]
            return Node("integral", everywhere, "indefinite" * (not ends), node.at)
        if len(ends) != 2:
            raise FormulaError("an integral needs both of its limits", node.args[0].at)
        return Node("integral", [variable, body, *ends], "", node.at)

    # Dots

    def spread(self, node: Node) -> Node:
        if node.kind == "group" and node.data[0] == "S" and not any(a.args for a in node.args[:2]):
            return node
        if node.kind == "grid" and node.data not in (1, len(node.args)):
            raise FormulaError("dots are understood only in a single row or column", node.at)
        found = pattern(list(node.args))
        parts = [found.counter, found.item, number(found.first, node), found.last]
        middle = found.item if node.kind == "list" else Node("spread", parts, None, node.at)
        items = [*found.before, middle, *found.after]
        if node.kind == "group":
            data = node.data[:2] + node.data[2] * (len(items) - 1) + "," * (len(items) == 1)
        else:
            data = 1 if node.data == 1 else len(items)
        return Node(node.kind, items, data, node.at)

    # Sums

    def sum(self, terms: list[Node]) -> Node:
        terms = continued("sum", terms)
        if not self.open:
            return joined("sum", terms)
        rest: list[Node] = []
        mentioned: list[set[str]] = []
        for term in reversed(terms):
            term, count = self.extended(term, rest, mentioned)
            rest[:count], mentioned[:count] = [term], [free_names(term)]
        return joined("sum", rest)

    def extended(self, term: Node, rest: list[Node], mentioned: list[set[str]]) -> tuple[Node, int]:
        """An operator at the end of a term takes in the later terms that use its variable."""
        if term.kind in ("neg", "product", "dot"):
            last, count = self.extended(term.args[-1], rest, mentioned)
            return term.on([*term.args[:-1], last]) if count else term, count
        if term not in self.open or not rest:
            return term, 0
        place = int(term.kind != "derivative")
        bound = term.args[:1] if place else term.args[1:]
        variables = {names.stem(v) for v in bound if names.is_symbol(v)}
        body, count = (
            self.extended(term.args[place], rest, mentioned) if place else (term.args[0], 0)
        )
        reach = max((k + 1 for k, used in enumerate(mentioned) if used & variables), default=0)
        if term.data in ("argmin", "argmax"):
            reach = len(rest)
        elif reach > count:
            subject = f"${term.at.text}$"
            wide = "reaching over the terms after it", "ending there"
            if not self.choices.prefers(subject, *wide, Doubt.GROUPING, usual=bool(place)):
                reach = 0
        if reach > count:
            body, count = spanning("sum", [body, *rest[count:reach]]), reach
        parts = [*term.args[:place], body, *term.args[place + 1 :]]
        return term.on(parts) if count else term, count

    # Products

    def run(self, items: list[Node]) -> Node:
        items = self.callers.attach(leibniz.stacked(items))
        for place in range(len(items) - 1, 0, -1):
            if peeled(items[place])[0].kind == "bar":
                return self.evaluated(items[:place], items[place], items[place + 1 :])
        done: list[Node] = []  # from the right, since an operator needs what follows it
        applied: set[Node] = set()
        for place in range(len(items) - 1, -1, -1):
            item = items[place]
            core, layers = peeled(item)
            if core.is_a("operator", "arg"):
                continue
            if place and items[place - 1].is_a("operator", "arg") and core.data in ("min", "max"):
                core = Node("operator", (), "arg" + core.data, items[place - 1].at.to(core.at))
            elif place and peeled(items[place - 1])[0].is_a("operator", "arg"):
                raise FormulaError(r"write \arg\min or \arg\max", items[place - 1].at)
            parts = leibniz.quotient(*core.args) if core.kind == "frac" else None
            if core.kind == "operator" or (parts and not parts.body):
                done = self.applied(core, layers, parts, done, applied)
                applied.add(done[0])
                if len(applied) > MAX_NESTING and _depth(done[0]) > 2 * MAX_NESTING:
                    raise FormulaError(TOO_DEEP, item.at)
            elif parts and self.is_located(parts, layers, done):
                brackets, outer = peeled(done[0])
                pieces = [self.fraction(core, parts), *brackets.args]
                done[0] = wrapped(Node("located", pieces, None, core.at.to(brackets.at)), outer)
            elif core.kind == "frac":
                done.insert(0, wrapped(self.fraction(core, parts), self.scripts(layers)))
            else:
                done.insert(0, self.visit(item))
        if not done:
            raise FormulaError(r"write \arg\min or \arg\max", items[0].at)
        return infixed(self.choices, done)

    def is_located(self, parts: leibniz.Quotient, layers: list[Node], rest: list[Node]) -> bool:
        """Whether this is ∂f/∂x followed by the point where it is taken."""
        if layers or not rest or not parts.body or parts.body.kind != "name":
            return False
        brackets = peeled(rest[0])[0]
        if brackets.kind != "group" or brackets.data[:2] != "()":
            return False
        plain = len(brackets.args) > 1 or brackets.args[0].kind in ("name", "index", "number")
        return plain and (
            self.callers.known.is_function(parts.body.data) or parts.body.data in "fgh"
        )

    def scripts(self, layers: list[Node]) -> list[Node]:
        return [layer.on([layer.args[0], *map(self.visit, layer.args[1:])]) for layer in layers]

    def fraction(self, node: Node, parts: leibniz.Quotient | None) -> Node:
        if parts and parts.body:
            pieces = map(self.visit, [parts.body, *parts.variables])
            return Node("derivative", pieces, (0, False), node.at)
        return node.on(map(self.visit, node.args))

    def evaluated(self, before: list[Node], bar: Node, after: list[Node]) -> Node:
        layers = self.scripts(peeled(bar)[1])
        body = self.run(before)
        values = [value for layer in layers for value in layer.args[1:]]
        at = body.at.to(bar.at)
        if [layer.kind for layer in layers] == ["sub", "sup"]:
            node = Node("between", [body, *values], None, at)
        elif [layer.kind for layer in layers] == ["sub"]:
            node = _evaluated(body, values)
        else:
            raise FormulaError("expected a value under this bar, such as x = 0", bar.at)
        if not after:
            return node
        signs = after[:1] if after[0].kind == "infix" else []
        return infixed(self.choices, [node, *signs, self.run(after[len(signs) :])])

    def applied(
        self,
        sign: Node,
        layers: list[Node],
        parts: leibniz.Quotient | None,
        rest: list[Node],
        applied: set[Node],
    ) -> list[Node]:
        """The rest of a run, after the operator at its start has taken its operand."""
        if not rest or rest[0].kind == "infix":
            raise FormulaError(f"{sign.at.text} has nothing to act on", sign.at)
        layers = self.scripts(layers)
        lower = [part for layer in layers if layer.kind == "sub" for part in layer.args[1:]]
        upper = [layer for layer in layers if layer.kind != "sub"]
        if parts or sign.data in ("nabla", "partial"):
            variables = list(map(self.visit, parts.variables)) if parts else lower
            return self.derivative(sign, variables, upper, rest)
        bound = sign.data in ("sum", "prod", "lim", "argmin", "argmax")
        if not bound and not (sign.data in EXTREMA and lower):
            return applied_to(self.choices, sign, lower, upper, rest, applied)
        top = None
        if upper:
            top = upper[0].args[1] if upper[0].kind == "sup" else upper[0].named("T")
        letters = free_names(spanning("list", lower)) if lower else set()
        end = len(rest)
        for place in range(len(rest) - 1, 0, -1):
            if letters & free_names(rest[place]) or not letters:
                break
            if rest[place].kind in ("infix", *OPEN):
                end = place
        node = bind(sign, lower, top, infixed(self.choices, rest[:end]))
        self.has_pairs |= node.kind == "pairsum"
        self.open.add(node)
        return [node, *rest[end:]]

    def derivative(
        self, sign: Node, variables: list[Node], upper: list[Node], rest: list[Node]
    ) -> list[Node]:
        order = 1
        if upper and upper[0].kind == "sup" and whole_number(upper[0].args[1]) == 2:
            order, upper = 2, upper[1:]
        if len(variables) == 1 and variables[0].kind == "product":
            variables, order = list(variables[0].args), 1
        if sign.data == "partial" and not variables:
            raise FormulaError("say by which variable this differentiates", sign.at)
        is_nabla = sign.data == "nabla"
        core, layers = peeled(rest[0])
        known = names.is_symbol(core) and self.callers.known.is_function(names.key(core))
        named = core.kind == "call" or known or (is_nabla and not variables and not core.args)
        flipped = bool(layers) and (layers[0].kind != "sup" or layers[0].args[1].data == "T")
        end = next((k for k, x in enumerate(rest) if k and x.kind == "derivative"), len(rest))
        end -= rest[end - 1].kind == "infix"
        if named and is_nabla and (flipped or not variables):
            body, end, upper = core, 1, [*upper, *layers]
        else:
            closed = rest[0].kind == "group" and rest[0].data[0] in "[S"
            if end > 1 and (closed or (named and not layers) or rest[0].kind in ("apply", "group")):
                subject = f"the derivative in ${sign.at.to(rest[end - 1].at).text}$"
                options = "that of the first factor", "that of the whole product"
                usual = closed or (named and is_nabla)
                # With nothing else on its side, it is there to show the product rule.
                plain = (
                    sign.at.start in self.leading and not usual and not _is_bracketed(rest[:end])
                )
                doubt = Doubt.USUAL if plain else Doubt.GROUPING
                end = 1 if self.choices.prefers(subject, *options, doubt, usual) else end
            body = infixed(self.choices, rest[:end])
        data = (0 if variables else order, is_nabla)
        node = Node("derivative", [body, *variables * order], data, sign.at.to(body.at))
        if not named and rest[0].kind != "group":
            self.open.add(node)
        return [wrapped(node, upper), *rest[end:]]


def _is_bracketed(factors: list[Node]) -> bool:
    """Whether the first has brackets that a product does not need."""
    return factors[0].kind == "group" and factors[0].args[0].kind != "sum"


def _evaluated(body: Node, values: list[Node]) -> Node:
    """A bar after a product belongs to the derivative in it: (x - a)ᵀ ∇f |ₓ₌ₐ."""
    if body.kind in ("product", "dot") and peeled(body.args[-1])[0].kind == "derivative":
        return body.on([*body.args[:-1], _evaluated(body.args[-1], values)])
    return Node("at", [body, *values], None, body.at.to(values[-1].at))


def _depth(node: Node) -> int:
    return sum(part.kind in (*BINDERS, "apply", "derivative") for part in walk(node))

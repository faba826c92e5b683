"""How far each operator reaches: from runs of items side by side to a tree of operations.

Beyond the kinds of `binders`, `calls` and `products`, this makes:
- derivative (the body, then the variables; data: the order if no variable is written, and
  whether it is a ∇) and located (a derivative, then a point);
- at and between (a body, then values), and under (a moment, then its subscripts);
- spread (like bigsum: a vector or matrix given by a pattern).
"""

from symreg.read import names
from symreg.read.choices import Choices, Doubt
from symreg.read.grammar.marks import in_layer
from symreg.read.structure import leibniz
from symreg.read.structure.binders import (
    BINDERS,
    EXTREMA,
    bind,
    free_names,
    is_named_set,
    settle_pairs,
)
from symreg.read.structure.calls import DELTA, INDICATORS, Callers, Knowledge
from symreg.read.structure.einstein import contracted
from symreg.read.structure.ellipses import has_dots, pattern
from symreg.read.structure.operands import applied_to, unbraced
from symreg.read.structure.pairs import split
from symreg.read.structure.products import OPEN, continued, infixed
from symreg.read.syntax import (
    CONDITIONS,
    MAX_NESTING,
    TOO_DEEP,
    Node,
    Nodes,
    joined,
    listed,
    spanning,
    walk,
    whole_number,
    wrapped,
)
from symreg.read.vocabulary.library import LIBRARY
from symreg.read.vocabulary.spellings import SPACES


def grouped(tree: Node, callers: Callers) -> Node:
    grouper = _Grouper(callers)
    tree = grouper.visit(tree)
    return settle_pairs(tree, free_names(tree)) if grouper.has_pairs else tree


def plainly_grouped(tree: Node) -> Node:
    """As usual, with no name known, and so with Δx as two."""
    return grouped(tree, Callers([tree], Knowledge(), Choices({DELTA: DELTA.options[1]})))


class _Grouper:
    def __init__(self, callers: Callers) -> None:
        self.callers, self.choices = callers, callers.choices
        self.has_pairs = False
        self.leading: set[int] = set()  # where a product starts that is a whole left side
        self.open: set[Node] = set()  # operators whose operand no bracket ends

    def visit(self, node: Node) -> Node:
        if not node.args and node.kind != "operator":
            return node
        node = leibniz.recognised(node)
        if node.is_symbol and node.stem in self.callers.paired:
            node = split(node) or node
        kind, core = node.kind, node.core
        is_box = kind == "sup" and core.kind == "group" and core.data[2:] == ","
        if core.data in SPACES or (is_box and "×" in [part.data for part in node.args[1].args]):
            return node  # a set, such as ℝⁿ or [0, 1]^{m × n}
        if kind == "run" or core.kind == "operator":
            return self.run(list(listed(node, "run")))
        if kind == "int":
            return self.integral(node)
        if kind == "chain" and node.args[0].kind == "run":
            self.leading.add(node.args[0].at.start)
        match node := node.on(map(self.visit, node.args)):
            case Node("sum", terms):
                return self.sum(list(terms))
            case Node("chain", _, ("=", *_)):
                return contracted(self.choices, node)
            case Node("prime"):
                return self.callers.primed(node)
            case Node("sup") if (member := in_layer(node)) and self.callers.is_layer(node):
                return member
            case Node("sup", (Node("name"), _)):
                return self.callers.iterate(node)
            case Node("group" | "grid" | "list", items) if has_dots(items):
                return self.spread(node)
            case Node("group", (body,), "⟨⟩"):
                return node.new("apply", body, data=("E", "", 0))
            case Node("sub", (Node("apply", _, ("E", *_)), *_)) if core.kind == "group":
                return node.new("under", *node.args)
            case Node("sub", (Node("name" | "number", _, name), script)) if name in INDICATORS:
                if (condition := listed(script, "group")[0]).kind in CONDITIONS:
                    return node.new("indicator", condition)
            case Node("sup", (Node("sub", (Node("group", (body,), "[]"), low)), high)):
                if low.kind != "label" and (low.kind != "name" or high.kind != "number"):
                    return node.new("between", body, low, high)
        return node

    def integral(self, node: Node) -> Node:
        variable, body = map(self.visit, node.args[1:])
        if not variable.is_symbol:
            raise variable.error("expected the variable of the integral here")
        known = self.callers.known
        called = {part.args[0].stem for part in walk(body) if part.kind == "call"} - LIBRARY.keys()
        abstract = not all(map(known.is_known, called)) or names.is_bold(variable.stem)
        match [self.visit(layer.args[-1]) for layer in node.args[0].layers]:
            case [region] if is_named_set(region) and region.key != variable.key:
                inside = node.new("among", variable, region)
                return node.new("values", variable, body, inside, data="int")
            case [] | [Node("name", _, variable.data)] if abstract or known.is_array(variable.key):
                return node.new("values", variable, body, node.new("none"), data="int")
            case [Node("group", (low, high), "[]," | "(),")] | [low, high]:
                ends = [end.args[1] if end.is_equation else end for end in (low, high)]
            case [] | [Node("name", _, r"\mathbb{R}")]:
                ends = [node.new("neg", node.new("infinity")), node.new("infinity")]
            case _:
                raise node.args[0].error("an integral needs both of its limits")
        return node.new("integral", variable, body, *ends, data=bool(node.args[0].layers))

    # Dots

    def spread(self, node: Node) -> Node:
        if node.kind == "group" and node.data[0] == "S" and not any(a.args for a in node.args[:2]):
            return node
        if node.kind == "grid" and node.data not in (1, len(node.args)):
            raise node.error("dots are understood only in a single row or column")
        before, parts, after = pattern(list(node.args))
        middle = parts[1] if node.kind == "list" else node.new("spread", *parts)
        items = [*before, middle, *after]
        if node.kind == "group":
            data = node.data[:2] + node.data[2] * (len(items) - 1) + "," * (len(items) == 1)
        else:
            data = 1 if node.data == 1 else len(items)
        return node.new(node.kind, *items, data=data)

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
        variables = {v.stem for v in bound if v.is_symbol}
        body, count = self.extended(term.args[place], rest if place else [], mentioned)
        reach = max((k + 1 for k, used in enumerate(mentioned) if used & variables), default=0)
        options = "reaching over the terms after it", "ending there"
        if term.data in ("argmin", "argmax"):
            reach = len(rest)
        elif place and not reach and not variables & free_names(body):  # Σᵢ a − b, with no i at all
            reach = len(rest) * self.choices.prefers(term.at, options, False)
        elif reach > count and not self.choices.prefers(term.at, options, bool(place)):
            reach = 0
        if reach > count:
            body, count = spanning("sum", [body, *rest[count:reach]]), reach
        parts = [*term.args[:place], body, *term.args[place + 1 :]]
        return term.on(parts) if count else term, count

    # Products

    def run(self, items: list[Node]) -> Node:
        items = self.callers.attach(leibniz.stacked(unbraced(self.choices, items)))
        for place in range(len(items) - 1, 0, -1):
            if items[place].core.kind == "bar":
                return self.evaluated(items[:place], items[place], items[place + 1 :])
        done: list[Node] = []  # from the right, since an operator needs what follows it
        for item in reversed(items):
            head = leibniz.recognised(item.core)
            if head.core.kind == "operator":
                done = self.applied(head.core, [*head.layers, *item.layers], done)
                if len(items) > MAX_NESTING and _depth(done[0]) > 2 * MAX_NESTING:
                    raise item.error(TOO_DEEP)
            elif item.kind == "frac" and done and self.is_located(head, done[0].core):
                parts, at = [self.visit(head), *done[0].core.args], item.at.to(done[0].core.at)
                done[0] = wrapped(Node("located", parts, None, at), done[0].layers)
            else:
                done.insert(0, self.visit(item))
        return infixed(self.choices, done)

    def is_located(self, node: Node, point: Node) -> bool:
        """Whether this is ∂f/∂x followed by the point where it is taken."""
        match node, point:
            case Node("derivative", (Node("name", _, f), *_)), Node("group", (x, *more), brackets):
                plain = brackets[:2] == "()" and bool(more or x.kind in ("name", "index", "number"))
                return plain and (f in "fgh" or self.callers.known.is_function(f))
        return False

    def scripts(self, layers: list[Node]) -> list[Node]:
        return [layer.on([layer.args[0], *map(self.visit, layer.args[1:])]) for layer in layers]

    def evaluated(self, before: list[Node], bar: Node, after: list[Node]) -> Node:
        layers = self.scripts(bar.layers)
        body = self.run(before)
        values = [value for layer in layers for value in layer.args[1:]]
        at = body.at.to(bar.at)
        if [layer.kind for layer in layers] == ["sub", "sup"]:
            node = Node("between", [body, *values], None, at)
        elif [layer.kind for layer in layers] == ["sub"]:
            node = _evaluated(body, values)
        else:
            raise bar.error("expected a value under this bar, such as x = 0")
        signs = [item for item in after[:1] if item.kind == "infix"]
        rest = [*signs, self.run(after[len(signs) :])] if after else []
        return infixed(self.choices, [node, *rest])

    def applied(self, sign: Node, layers: list[Node], rest: list[Node]) -> list[Node]:
        """The rest of a run, after the operator at its start has taken its operand."""
        if not rest or rest[0].kind == "infix":
            raise sign.error(f"{sign.text} has nothing to act on")
        layers = self.scripts(layers)
        lower = [part for layer in layers if layer.kind == "sub" for part in layer.args[1:]]
        upper = [layer for layer in layers if layer.kind != "sub"]
        if sign.data in ("nabla", "partial"):
            return self.derivative(sign, lower, upper, rest)
        bound = sign.data in ("sum", "prod", "lim", "argmin", "argmax")
        if not bound and not (sign.data in EXTREMA and lower):
            return applied_to(self.choices, sign, lower, upper, rest)
        top = next((x.args[1] if x.kind == "sup" else x.named("T") for x in upper), None)
        letters = free_names(*lower)
        end = len(rest)
        for place in range(len(rest) - 1, 0, -1):
            if letters & free_names(rest[place]) or not letters:
                break
            if rest[place].kind in ("infix", *OPEN):
                end = place
        node = bind(sign, lower, top, infixed(self.choices, rest[:end]))
        self.has_pairs |= node.kind == "pairsum"
        self.open |= {x for x in walk(node) if x.kind in OPEN and x.at.start == sign.at.start}
        return [node, *rest[end:]]

    def derivative(self, sign: Node, variables: Nodes, upper: Nodes, rest: Nodes) -> Nodes:
        order = 1
        if upper and upper[0].kind == "sup" and whole_number(upper[0].args[1]) == 2:
            order, upper = 2, upper[1:]
        if len(variables) == 1 and variables[0].kind == "product":
            variables, order = list(variables[0].args), 1
        if sign.data == "partial" and not variables:
            raise sign.error("say by which variable this differentiates")
        is_nabla = sign.data == "nabla"
        core, layers = rest[0].core, rest[0].layers
        known = core.is_symbol and self.callers.known.is_function(core.key)
        named = core.kind == "call" or known or (is_nabla and not variables and not core.args)
        flipped = bool(layers) and (layers[0].kind != "sup" or layers[0].args[1].data == "T")
        if named and flipped and rest[1:] and not (known or variables) and core.data in ("x", "w"):
            named = not self.choices.departs(sign.at, "the gradient of the whole product")
        end = next((k for k, x in enumerate(rest) if k and x.kind == "derivative"), len(rest))
        end -= rest[end - 1].kind == "infix"
        if named and is_nabla and (flipped or not variables):
            body, end, upper = core, 1, [*upper, *layers]
        else:
            closed = rest[0].kind == "group" and rest[0].data[0] in "[S"
            closed |= end == 3 and rest[1].data == "/" and repr(rest[0]) == repr(rest[2])  # ∇Z/Z
            if end > 1 and (closed or (named and not layers) or rest[0].kind in ("apply", "group")):
                subject = f"the derivative in ${sign.at.to(rest[end - 1].at).text}$"
                options = "that of the first factor", "that of the whole product"
                usual = closed or (named and is_nabla)
                # With nothing else on its side, it is there to show the product rule.
                needless = rest[0].kind == "group" and rest[0].args[0].kind != "sum"  # brackets
                plain = sign.at.start in self.leading and not usual and not needless
                doubt = Doubt.USUAL if plain else Doubt.GROUPING
                end = 1 if self.choices.prefers(subject, options, usual, doubt) else end
            body = infixed(self.choices, rest[:end])
        data = (0 if variables else order, is_nabla)
        node = Node("derivative", [body, *variables * order], data, sign.at.to(body.at))
        if not named and rest[0].kind != "group":
            self.open.add(node)
        return [wrapped(node, upper), *rest[end:]]


def _evaluated(body: Node, values: list[Node]) -> Node:
    """A bar after a product belongs to the derivative in it: (x - a)ᵀ ∇f |ₓ₌ₐ."""
    if body.kind in ("product", "dot") and body.args[-1].core.kind == "derivative":
        return body.on([*body.args[:-1], _evaluated(body.args[-1], values)])
    return Node("at", [body, *values], None, body.at.to(values[-1].at))


def _depth(node: Node) -> int:
    return sum(part.kind in (*BINDERS, "apply", "derivative") for part in walk(node))

"""A census of how some statements use their symbols."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from symreg.read import names
from symreg.read.declarations import Declaration, declared_by
from symreg.read.grammar.marks import plain_symbol
from symreg.read.scope import Scope
from symreg.read.syntax import (
    Node,
    is_transposed,
    listed,
    offset,
    stems,
    unwrapped,
    walk,
    whole_number,
)
from symreg.read.vocabulary.library import OF_VECTORS
from symreg.read.vocabulary.qualities import OF_CHANCE
from symreg.read.vocabulary.spellings import MOMENTS

PROBABILITY = r"\Pr"
TRAINING_DATA = r"\mathcal{D}"
_PARAMETERS = (r"\theta", r"\phi", "t")
_OUTPUTS = (*"uvEJLR", r"\hat{y}")
_BASES = ("2", "10")


def given(moment: Node) -> tuple[Node, ...]:
    """What stands after the bar in E[Y | X]."""
    return moment.args[moment.data[1].index("|") + 1 :] if "|" in moment.data[1] else ()


def is_complement(event: Node) -> bool:
    return event.kind == "not" or (event.kind == "sup" and event.args[1].is_a("name", "c", "C"))


def _unaveraged(node: Node) -> Iterator[str]:
    """The names that stand outside every moment."""
    if node.is_symbol:
        yield node.key
    elif not (node.kind == "under" or (node.kind == "apply" and node.data[0] in MOMENTS)):
        for part in node.args:
            yield from _unaveraged(part)


def relatives(name: str) -> list[str]:
    """The names whose parts an indexed `name` may be: for x, these are x, bold x, X and bold X."""
    bold = names.in_font(name, "bold")
    found = [name, bold, names.capital(name), names.capital(bold), rf"\vec{{{name}}}"]
    return list(dict.fromkeys([*found, names.capital(names.in_font(name, ""))]))


class Usage:
    def __init__(self, goals: list[Node], assumptions: list[Node], scope: Scope) -> None:
        self.scope = scope
        self.bare: set[str] = set()  # keys that stand on their own, outside a declaration
        self.occurrences: Counter[str] = Counter()
        self.uses: dict[str, list[Node]] = defaultdict(list)  # the indexed symbols, by key
        self.counters: set[str] = set()  # letters that a sum or a "for all" runs through
        self.varied: set[str] = set()  # keys that are differentiated by
        self.integrated: set[str] = set()
        self.from_zero: set[str] = set()
        self.summed: set[str] = set()
        self.numbered: set[str] = set()  # keys of functions such as f_i
        self.calls: dict[str, Node] = {}
        self.shapes: dict[str, Declaration] = {}  # also those under a min or after a "for all"
        self.separators: dict[str, set[str]] = defaultdict(set)  # between a function's arguments
        self.valued: set[str] = set()  # functions with an argument such as y = 1
        self.events: set[str] = set()  # the letters of a probability such as P(¬T | S)
        self.shifts: set[Node] = set()  # the z + c of softmax(z + c)
        self.operators: set[str] = set()  # such as log
        self.sets: dict[str, Node] = {}  # for each named one, a sum that runs over it
        self.drawn: set[str] = set()  # what is said to be random, or is averaged over
        self.averages: dict[Node, str] = {}  # the subscripts of each moment
        self.givens: dict[str, tuple[Node, ...]] = {}  # what each moment is conditional on
        self.last_entry = 1  # the highest digit in an index
        self.bases: set[str] = set()  # 2 and 10, if a plain log may be to that base
        self.unbounded = False  # whether some sum leaves its last value unsaid
        self.transposes = False  # whether a transpose is written other than with a plain T
        self.factors: set[Node] = set()
        self.prefixes: Counter[str] = Counter()  # how often a name has a factor after it
        self._differentiated: list[Node] = []
        for tree in (*goals, *assumptions):
            self._visit(tree, {})
        self.counts_with_t = "T" in self.bare or scope.is_declared("T")
        self.constants = self._constants([*goals, *assumptions], assumptions)
        self.in_goal = set(stems(*goals))
        self.unaveraged = {name for goal in goals for name in _unaveraged(goal)}
        mentioned = [*self.shapes, *self.bare, *self.uses]
        self.shapes |= scope.shapes
        self.sizes = self._sizes(mentioned)
        self.families = self._families(assumptions)
        self.dependents = self._dependents()

    def example(self, key: str) -> str:
        """A name for a message: for a family, its first member that has a letter as its index."""
        members = [node for node in self.uses.get(key, ()) if node.args[-1].kind == "name"]
        return members[0].spelled if members else key.replace("#", "i").removesuffix("()")

    def is_density(self, function: str) -> bool:
        """Whether this letter is positive, and another function for each pattern of arguments."""
        letter, forms = names.letter(function), self.separators.get(function, ())
        barred = any("|" in form for form in forms)
        overloaded = len(set(map(len, forms))) > 1 or (bool(forms) and "log" in self.operators)
        if letter in ("f", "g", r"\pi"):  # f(x | θ) alone may be a model, of either sign
            return barred and (overloaded or letter == r"\pi")
        marked = barred or overloaded or function in self.valued
        return letter == PROBABILITY or (letter in tuple("pqP") and marked)

    def _visit(self, node: Node, starts: dict[str, Node]) -> None:
        kind, parts = node.kind, node.args
        if kind == "name":
            self.bare.add(node.data)
            self.occurrences[node.data] += 1
        elif node.is_symbol:
            self.bare.add(node.key)
            self._indexed(node, starts)
            parts = ()
        elif kind == "product":
            self.factors.update(parts)
            self.prefixes.update(part.data for part in parts[:-1] if part.kind == "name")
        elif kind in ("apply", "infixed"):
            self.operators.add(node.data[0])
            if node.data[0] in MOMENTS:
                self.givens[repr(given(node))] = given(node)
                self.averages.setdefault(node, "")
            if node.data[0] == "log" and not stems(node):
                self.bases.update(_BASES)
            if node.data[0] == "P" and (negated := [*filter(is_complement, walk(node))]):
                self.events |= {x.args[0].stem for x in negated}
            if node.data[0] == "P" and (negated or any(x.data in ("∩", "∪") for x in walk(node))):
                self.events |= set(filter(names.is_capital, stems(node))) - set("XYZ")
        elif node.is_a("chain", ("sim",), ("iid",)) or node.is_a("quality", *OF_CHANCE):
            self.givens[repr(())] = ()
            self.drawn.update(stems(parts[0]))
        elif node.is_a("quality", "random"):
            self.drawn.update(stems(parts[0]))
        elif is_transposed(node):
            self.transposes |= kind == "transpose"
            parts = parts[:1]
        elif kind == "sup" and parts[0].is_a("number", *_BASES):
            self.bases.add(parts[0].data)
        elif node.is_a("chain", ("in",)) and (shape := declared_by(parts[1])):
            self._declaration(node, shape, starts)
            parts = parts[1:]
        elif kind == "call":
            self.calls.setdefault(parts[0].spelled, node)
            self.shifts.update(parts[1:] if parts[0].stem in OF_VECTORS else ())
            self.separators[parts[0].stem].add(node.data[1][2:])
            self.valued |= {parts[0].stem for part in parts[1:] if part.kind == "chain"}
            for index in parts[0].indices:
                self._count(parts[0].key, index, starts)
                self.numbered |= {parts[0].key} if index.is_index_letter else set()
            parts = parts[1:]
        elif kind == "derivative":
            self._differentiated.append(node)
            self.varied |= {v.key for v in parts[1:] if v.is_symbol}
        elif kind == "under" and parts[0].data[0] != "log":
            self.averages[parts[0]] = repr(parts[1:])
            self.drawn.update(stems(*parts[1:]))
            parts = parts[:1]
        elif kind == "integral":
            self.integrated.add(parts[0].stem)
        elif kind == "forall":
            self.counters |= {part.data for part in walk(*parts[1:]) if part.is_index_letter}
        elif kind in ("bigsum", "spread") or (kind == "extremum" and parts[0].is_index_letter):
            self.counters.add(parts[0].data)
            self.unbounded |= kind == "extremum" or parts[3].kind == "none"
            starts = {**starts, parts[0].data: parts[2]}
        if kind in ("bigsum", "values") and parts[-1].kind == "among":
            self.sets[repr(parts[-1].args[1])] = node
        elif kind == "among":
            parts = (parts[0], *parts[1].indices)
        for part in parts:
            self._visit(part, starts)

    def _declaration(self, node: Node, shape: Declaration, starts: dict[str, Node]) -> None:
        for subject in listed(node.args[0]):
            if not subject.is_symbol:
                self._visit(subject, starts)
            elif subject.kind == "index":
                self._indexed(subject, starts)
            else:
                self.shapes.setdefault(subject.data, shape)

    def _indexed(self, node: Node, starts: dict[str, Node]) -> None:
        self.uses[node.key].append(node)
        self.occurrences[node.stem] += 1
        if node.args[0].kind == "index":
            self._indexed(node.args[0], starts)
        for index in node.args[1:]:
            self._count(node.key, index, starts)

    def _count(self, key: str, index: Node, starts: dict[str, Node]) -> None:
        self._visit(index, starts)
        letter, step = offset(index)
        if whole_number(index):
            self.last_entry = max(self.last_entry, *map(int, index.data))
        if letter in starts:
            self.summed.add(key)
            if (first := whole_number(starts[letter])) is not None and first + step == 0:
                self.from_zero.add(key)

    def _constants(self, trees: list[Node], assumptions: list[Node]) -> set[str]:
        """Which of e and π are the numbers: not a transposed e, nor a π with 0 < π < 1."""
        found = {"e", r"\pi"} & self.bare
        nodes = list(walk(*trees)) if found else []
        powers = {n.args[0].data for n in nodes if n.kind == "sup" and n.args[1].data != "T"}
        for node in nodes:
            if node.kind in ("transpose", "norm", "sup") and node.args[0].data not in powers:
                found.discard(node.args[0].data)
            elif node.kind == "product" and node.args[-1].data == "e" and "e" not in powers:
                found -= {"e"} if is_transposed(node.args[-2]) else set()
            elif node.kind == "derivative":
                found -= {variable.data for variable in node.args[1:]}
        for node in assumptions if found else ():
            if node.kind == "chain" and "number" in [side.kind for side in node.args]:
                found -= {side.data for side in node.args}
        return found

    def _sizes(self, mentioned: list[str]) -> set[str]:
        """The letters in the declared shapes of what is mentioned."""
        mentioned += [other for key in self.uses for other in relatives(key.partition("_")[0])]
        sides = {x for name in self.shapes.keys() & mentioned for x in self.shapes[name].sizes}
        letters = {node: x for node in walk(*filter(None, sides)) if (x := plain_symbol(node))}
        inner = {part for node in letters for part in node.args}
        return {x.spelled for node, x in letters.items() if node not in inner}

    def _families(self, assumptions: list[Node]) -> set[str]:
        """The keys whose indices vary. The others, such as a lone σ_n, are only names."""
        for tree in assumptions:
            if tree.kind == "chain" and tree.args[0].kind == "call":  # f_j(n) = ...
                self.counters |= {x.data for x in walk(tree.args[0]) if x.is_index_letter} - {"t"}
        assumed = [node for node in walk(*assumptions) if node.kind == "index"]
        while True:
            found = {key for key, nodes in self.uses.items() if self._varies(nodes)}
            members = [node for node in assumed if node.key in found or self._has_parent(node)]
            running = {i.data for x in members for i in x.args[1:] if i.is_index_letter} - {*"nm"}
            if running <= self.counters:
                return found
            self.counters |= running

    def _varies(self, nodes: list[Node]) -> bool:
        indices = [index for node in nodes for index in node.indices]
        if any(index.args or index.data in self.counters for index in indices):
            return True
        spellings = {node.spelled for node in nodes}
        shapes = {repr(self.scope.shapes[name]) for name in spellings if name in self.scope.shapes}
        return len(spellings) > 1 and len(shapes) < 2 and any(i.is_index_letter for i in indices)

    def _has_parent(self, node: Node) -> bool:
        return any(self.scope.is_array(name) or name in self.bare for name in relatives(node.stem))

    def _dependents(self) -> dict[str, list[Node]]:
        """For an undefined symbol such as the L of ∂L/∂w, what it is a function of."""
        found: dict[str, dict[str, Node]] = defaultdict(dict)
        scope = self.scope
        for node in self._differentiated:
            body = unwrapped(node.args[0])
            for x in (part.core for part in node.args[1:] if part.core.is_symbol):
                for name in self._may_follow(body, x):
                    constant = scope.is_declared(name) and self.occurrences[name] == 1
                    is_function = scope.is_function(name) or name in self.calls
                    if not (constant or is_function or scope.is_defined(name)):
                        found[name][x.spelled] = x
        return {name: list(variables.values()) for name, variables in found.items()}

    def _may_follow(self, body: Node, variable: Node) -> Iterator[str]:
        """The names in what is differentiated that authors would not take for constants."""
        inside = [x for x in walk(body) if x.is_symbol and not self.scope.is_defined(x.key)]
        letter, written = names.folded(variable.stem), stems(body)
        is_absent = not any(names.folded(x) == letter or self.scope.is_defined(x) for x in written)
        outputs = (*_OUTPUTS, "f", "g") if {"f", "g"} <= {*written} else _OUTPUTS
        for x in inside:
            if x.kind == "index" and letter in _PARAMETERS and x.args[-1].data == variable.data:
                yield x.spelled  # Z_θ
            elif x is body and names.folded(x.stem) != letter:
                yield x.stem
            elif x.kind == "name" and not self.scope.is_declared(x.data):
                is_mean = variable.kind == "index" and x.data == rf"\bar{{{variable.stem}}}"
                yield from [x.data] * (is_mean or (is_absent and x.data in outputs))

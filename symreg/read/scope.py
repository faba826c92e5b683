"""What has been assumed so far: shapes, definitions and other facts, kept as syntax."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from symreg.read import names
from symreg.read.declarations import (
    Declaration,
    Signature,
    declared_by,
    factors_of,
    is_narrow,
    listing_of,
    sizes_in,
)
from symreg.read.display import parse
from symreg.read.formula import Formula, Head, head_of
from symreg.read.grammar.marks import plain_symbol
from symreg.read.ranges import limited, parts, start_of
from symreg.read.structure.calls import Knowledge, is_weight
from symreg.read.structure.compounds import changes_in, words_called
from symreg.read.syntax import ASSERTIONS, Node, listed, stems, walk
from symreg.read.vocabulary import qualities

_DEFINING = ("=", ":=", "equiv")
_VARIABLES = (*"stuvwxyz", r"\theta", r"\mathbf{x}", r"\mathbf{w}")


class Statement(NamedTuple):
    tree: Node
    subjects: frozenset[str]  # the stems that it says something about
    mentions: frozenset[str]
    head: Head | None = None  # if it is a definition
    domain: tuple[Node, ...] = ()  # what the definition asks of its parameters


class Scope(Knowledge):
    """Assumptions under which formulas are read. Their order does not matter."""

    def __init__(self, assumptions: Iterable[str] = ()) -> None:
        self.shapes: dict[str, Declaration] = {}
        self.signatures: dict[str, Signature] = {}
        self.definitions: dict[str, Statement] = {}
        self.statements: dict[str, list[Statement]] = {}  # by each subject, folded
        self._order: dict[Node, int] = {}
        trees = [parse(text).parsed for text in assumptions]
        picking = [
            x for x in trees if x.is_a("chain", ("=",), ("!=",)) and x.args[0].is_index_letter
        ]
        for tree in trees:  # i ≠ j, though given apart, limits what is said of u_iᵀu_j
            own = [x for x in picking if x.data == ("=",) or {*stems(x)} <= stems_in(tree)]
            self.add(Formula(tree.at, limited(tree, own)))

    def copy(self) -> Scope:
        other = Scope()
        vars(other).update({name: dict(table) for name, table in vars(self).items()})
        return other

    def assume(self, text: str, override: bool = False) -> None:
        """With `override`, a new shape or definition replaces the old one."""
        self.add(parse(text), override)

    def add(self, formula: Formula, override: bool = False) -> None:
        for part in list(parts(formula.parsed)):
            self._add(part, override)

    def forget(self, name: str) -> None:
        """Drop the shape, the definition and the facts of a name."""
        self.shapes.pop(name, None)
        self.signatures.pop(name, None)
        self.undefine(name)
        for statement in self.statements.get(names.folded(name), ()):
            keys = {node.key for node in walk(statement.tree) if node.is_symbol}
            if name in statement.subjects or (name in keys and not statement.head):
                self._remove(statement)

    def is_declared(self, name: str) -> bool:
        return name in self.shapes

    def is_defined(self, name: str) -> bool:
        return name in self.definitions

    def is_array(self, name: str) -> bool:
        return name in self.shapes and bool(self.shapes[name].sizes)

    def is_matrix(self, name: str) -> bool:
        return name in self.shapes and len(self.shapes[name].sizes) == 2

    def is_known(self, name: str) -> bool:
        return name in self.shapes or name in self.definitions

    def is_function(self, *spellings: str) -> bool:
        return any(name in self.signatures or self.head(name, "function") for name in spellings)

    def head(self, name: str, kind: str) -> Head | None:
        """The left side of the name's definition, if it is of this kind."""
        head = self.definitions[name].head if name in self.definitions else None
        return head if head and head.kind == kind else None

    def signature(self, name: str) -> Signature:
        return self.signatures.get(name, Signature())

    def said_of(self, stem: str) -> list[Statement]:
        return [s for s in self.statements.get(names.folded(stem), ()) if stem in s.subjects]

    def properties(self, name: str) -> set[str]:
        """The words said of a symbol, such as "symmetric"."""
        said = {s.tree.data for s in self.said_of(name) if s.tree.kind == "quality"}
        return said - qualities.SHAPES.keys()

    def everything(self) -> list[Statement]:
        return self._sorted(s for group in self.statements.values() for s in group)

    def about(self, wanted: Iterable[str]) -> list[Statement]:
        """The statements that may bear on these names, however indirectly."""
        todo = list({names.folded(stem) for stem in wanted})
        seen, found = set(todo), []
        while todo:
            for statement in self.statements.get(todo.pop(), ()):
                found.append(statement)
                fresh = set(map(names.folded, statement.mentions)) - seen
                seen |= fresh
                todo += fresh
        return self._sorted(found)

    def _sorted(self, statements: Iterable[Statement]) -> list[Statement]:
        distinct = {statement.tree: statement for statement in statements}
        return sorted(distinct.values(), key=lambda statement: self._order[statement.tree])

    def _add(self, tree: Node, override: bool) -> None:
        if tree.kind not in (*ASSERTIONS, "signature"):
            raise tree.error("an assumption needs a relation, or a word such as symmetric")
        inner, *ranges = tree.args if tree.kind == "forall" else [tree]
        mentions = stems_in(tree)
        is_equation = inner.kind == "chain" and inner.data[0] in _DEFINING
        head = _generalised(head_of(inner.args[0]), inner.args[1]) if is_equation else None
        if inner.kind == "signature":
            self._sign(inner)
        elif inner.kind == "quality" or inner.is_a("chain", ("in",), ("sim",), ("iid",)):
            self._declare_subjects(inner, override)
            self._file(Statement(tree, stems_in(inner.args[0]), mentions))
        elif head and (listing := listing_of(head, inner.args[1])):
            self._declare_head(head, listing)
        elif head and self._defines(head, inner.args[1], ranges, override):
            subjects = frozenset([head.symbol.stem])
            domain = tuple(part for part in ranges if part.kind == "chain")
            self.definitions[head.name] = Statement(inner, subjects, mentions, head, domain)
            self._file(self.definitions[head.name])
        else:
            self._file(Statement(tree, mentions, mentions))

    def _file(self, statement: Statement) -> None:
        self._order.setdefault(statement.tree, len(self._order))
        for subject in set(map(names.folded, statement.subjects)) or {""}:
            self.statements[subject] = [*self.statements.get(subject, ()), statement]

    def _defines(self, head: Head, body: Node, ranges: list[Node], override: bool) -> bool:
        """Whether an equation is a definition, and not only a fact."""
        is_product = head.name.partition("{")[0] in self.shapes.keys() & names.CHANGES
        if is_product or _is_one_value(head, body) or self.is_circular(head, body):
            return False
        if override:
            self.undefine(head.name)
        # A "for all" may only name the head's own parameters and their sets.
        chains = [part for part in ranges if part.kind == "chain"]
        if head.kind != "function" and not all(map(start_of, chains)):
            return False
        letters = {x.text for part in ranges if part not in chains for x in listed(part)}
        is_own = letters <= {*head.parameters} and all(
            {*stems(x)} & {*head.parameters} for x in chains
        )
        return head.name not in self.definitions and is_own

    def _declare_head(self, head: Head, shape: Declaration) -> None:
        if head.kind == "function":
            self.signatures[head.name] = Signature(None, shape)
        else:
            self.shapes[head.name] = shape

    def _declare_subjects(self, tree: Node, override: bool) -> None:
        shape = declared_by(tree.args[1]) if tree.data == ("in",) else None
        if tree.data in qualities.SHAPES:
            unsaid = (None,) * qualities.SHAPES[tree.data]
            shape = Declaration(sizes_in(tree.args[1]) if tree.args[1:] else unsaid)
        for item in listed(tree.args[0]):
            head = head_of(item) if item.kind == "run" else None
            symbol = head.symbol if head and head.kind != "function" else plain_symbol(item)
            if symbol and tree.data == "function":
                self.signatures.setdefault(symbol.spelled, Signature(None, Declaration(())))
            elif symbol and shape:
                self._declare(symbol, shape, override)
            elif head and shape:
                self._declare_head(head, shape)

    def _declare(self, symbol: Node, shape: Declaration, override: bool) -> None:
        name = symbol.spelled
        old = self.shapes.get(name)
        if old and None in shape.sizes and (not override or len(old.sizes) == len(shape.sizes)):
            return
        if old and override and repr(old.sizes) != repr(shape.sizes):
            self.forget(name)
        if not old or override or None in old.sizes:
            self.shapes[name] = shape
        if symbol.kind == "index":
            general = not all(index.kind == "number" for index in symbol.args[1:])
            family = self.shapes.get(symbol.key)
            if override or not family or (general and not family.general):
                self.shapes[symbol.key] = shape._replace(general=general)

    def _sign(self, tree: Node) -> None:
        subject, domain, values = tree.args
        result = declared_by(values)
        if result is None or not all(function.is_symbol for function in listed(subject)):
            raise domain.error(r"expected a function's spaces, as in f: \R^n \to \R")
        sets = factors_of(domain)
        is_narrowed = any(map(is_narrow, (*sets, values)))
        signature = Signature(declared_by(domain), result, sets, is_narrowed)
        for function in listed(subject):
            self.signatures |= dict.fromkeys([function.spelled, function.key], signature)

    def is_circular(self, head: Head, body: Node) -> bool:
        own = {head.name, head.symbol.spelled}
        own |= {head.symbol.stem} if head.kind == "family" else set()
        todo, seen = [body], set(head.parameters if head.kind == "function" else ())
        while todo:
            tree = todo.pop()
            for name in _spellings(tree, with_starts=tree is not body) - seen:
                seen.add(name)
                if name in own:
                    return True
                if definition := self.definitions.get(name):
                    if definition.head and definition.head.kind == "function":
                        seen |= own & set(definition.head.parameters)
                    todo.append(definition.tree.args[1])
        return False

    def undefine(self, name: str) -> None:
        if name in self.definitions:
            self._remove(self.definitions[name])

    def _remove(self, statement: Statement) -> None:
        if statement.head:
            self.definitions.pop(statement.head.name, None)
        for subject in map(names.folded, statement.subjects):
            self.statements[subject] = [s for s in self.statements[subject] if s is not statement]


def stems_in(*trees: Node) -> frozenset[str]:
    return frozenset(words_called(*trees).union(stems(*trees), changes_in(*trees)))


def _generalised(head: Head | None, body: Node) -> Head | None:
    """μ^(N) = Σ^N ... is meant for every N, though N is no index letter."""
    if not head or head.kind != "symbol" or [i.kind for i in head.symbol.indices] != ["name"]:
        return head
    letter = head.symbol.args[1].data
    ends = [x.args[1].data for x in walk(body) if x.kind == "sup" and x.core.kind == "operator"]
    return Head(head.symbol.key, "family", (letter,), head.symbol) if letter in ends else head


def _is_one_value(head: Head, body: Node) -> bool:
    """E(ε) = 0 and f(a) = 0 each state one value, while E(w) = ‖Xw - y‖² defines a function."""
    is_constant = not stems(body) or body.data == "c"
    if (other := head_of(body)) and other.kind == "function" and other.name in tuple("fgh"):
        is_constant |= other.parameters == head.parameters  # f(a) = g(a): there the two meet
    points = ["*" in x or (is_constant and x not in _VARIABLES) for x in head.parameters]
    if points and all(points):
        return head.kind == "function"
    used = set(map(names.folded, stems_in(body)))
    unused = used.isdisjoint(map(names.folded, head.parameters))
    weights = any(map(is_weight, head.parameters))
    return head.kind == "function" and head.name in ("E", "V") and unused and not weights


def _spellings(tree: Node, with_starts: bool) -> set[str]:
    """The names in a tree. A start such as x_0 may or may not count as one of the x_t."""
    found, indexed = words_called(tree) | changes_in(tree), set()
    for node in walk(tree):
        if node.kind == "index":
            indexed.add(node.args[0])
            is_start = node.args[-1].is_a("number", "0")
            found |= {node.spelled, node.key} if with_starts or not is_start else {node.spelled}
        elif node.kind == "name" and node not in indexed:
            found.add(node.data)
    return found

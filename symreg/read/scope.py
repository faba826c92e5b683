"""What has been assumed so far: shapes, definitions and other facts, kept as syntax."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symreg.read import names
from symreg.read.declarations import Declaration, declared_by, listing_of, sizes_in
from symreg.read.display import parse
from symreg.read.formula import Formula, Head, head_of, plain_symbol, words_called
from symreg.read.structure.calls import Knowledge
from symreg.read.syntax import ASSERTIONS, FormulaError, Node, spanning, stems, walk
from symreg.read.vocabulary import qualities

_DEFINING = ("=", ":=", "equiv")


class Statement(NamedTuple):
    tree: Node
    subjects: frozenset[str]  # the stems that it says something about
    mentions: frozenset[str]
    head: Head | None = None  # if it is a definition


class Scope(Knowledge):
    """Assumptions under which formulas are read. Their order does not matter."""

    def __init__(self, assumptions: Iterable[str] = ()) -> None:
        self.shapes: dict[str, Declaration] = {}
        self.signatures: dict[str, tuple[Declaration | None, Declaration]] = {}
        self.definitions: dict[str, Statement] = {}
        self.statements: dict[str, tuple[Statement, ...]] = {}  # by each subject, folded
        self._order: dict[Node, int] = {}
        for text in assumptions:
            self.assume(text)

    def copy(self) -> Scope:
        other = Scope()
        other.shapes, other.signatures = dict(self.shapes), dict(self.signatures)
        other.definitions, other.statements = dict(self.definitions), dict(self.statements)
        other._order = self._order  # only ever added to
        return other

    def assume(self, text: str, override: bool = False) -> None:
        """With `override`, a new shape or definition replaces the old one."""
        self.add(parse(text), override)

    def add(self, formula: Formula, override: bool = False) -> None:
        self.add_tree(formula.parsed, override)

    def add_tree(self, tree: Node, override: bool = False) -> None:
        for part in list(_parts(tree)):
            self._add(part, override)

    def forget(self, name: str) -> None:
        """Drop the shape, the definition and the facts of a name."""
        for table in (self.shapes, self.signatures):
            table.pop(name, None)
        self.undefine(name)
        for statement in self.statements.get(names.folded(name), ()):
            keys = {names.key(node) for node in walk(statement.tree) if names.is_symbol(node)}
            if name in statement.subjects or (name in keys and not statement.head):
                self._remove(statement)

    def is_declared(self, name: str) -> bool:
        return name in self.shapes

    def is_defined(self, name: str) -> bool:
        return name in self.definitions

    def is_array(self, name: str) -> bool:
        return name in self.shapes and bool(self.shapes[name].sizes)

    def is_function(self, name: str) -> bool:
        return name in self.signatures or self.head(name, "function") is not None

    def head(self, name: str, kind: str) -> Head | None:
        """The left side of the name's definition, if it is of this kind."""
        head = self.definitions[name].head if name in self.definitions else None
        return head if head and head.kind == kind else None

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
            cause = "an assumption needs a relation, or a word such as symmetric"
            raise FormulaError(cause, tree.at)
        subjects = mentions = stems_in(tree)
        inner = tree.args[0] if tree.kind == "forall" else tree
        head = None
        if inner.kind == "signature":
            return self._sign(inner)
        if inner.kind == "quality" or inner.is_a("chain", ("in",), ("sim",), ("iid",)):
            subjects = stems_in(inner.args[0])
            self._declare_subjects(inner, override)
        elif inner.kind == "chain" and inner.data[0] in _DEFINING:
            head, body = head_of(inner.args[0]), inner.args[1]
            if head and (listing := listing_of(head, body)):
                return self._declare_listing(head, listing)
            if head and self._defines(head, body, () if inner is tree else tree.args[1:], override):
                tree, subjects = inner, frozenset([names.stem(head.symbol)])
            else:
                head = None
        statement = Statement(tree, subjects, mentions, head)
        if head:
            self.definitions[head.name] = statement
        self._order.setdefault(tree, len(self._order))
        for subject in {names.folded(subject) for subject in subjects} or {""}:
            self.statements[subject] = (*self.statements.get(subject, ()), statement)
        return None

    def _defines(self, head: Head, body: Node, ranges: tuple[Node, ...], override: bool) -> bool:
        """Whether an equation is a definition, and not only a fact."""
        if _is_moment(head, body) or self.is_circular(head, body):
            return False
        if override:
            self.undefine(head.name)
        return head.name not in self.definitions and _only_ranges(head, ranges)

    def _declare_listing(self, head: Head, listing: Declaration) -> None:
        if head.kind == "function":
            self.signatures[head.name] = None, listing
        else:
            self.shapes[head.name] = listing

    def _declare_subjects(self, tree: Node, override: bool) -> None:
        if tree.kind == "chain":
            shape = declared_by(tree.args[1]) if tree.data == ("in",) else None
        elif tree.data in qualities.SHAPES:
            unsaid = (None,) * qualities.SHAPES[tree.data]
            shape = Declaration(sizes_in(tree.args[1]) if tree.args[1:] else unsaid)
        else:
            shape = None
        for item in listed(tree.args[0]):
            symbol = plain_symbol(item)
            if symbol and tree.kind == "quality" and tree.data == "function":
                self.signatures.setdefault(names.spelled(symbol), (None, Declaration(())))
            elif symbol and shape:
                self._declare(symbol, shape, override)
            elif shape and item.kind == "run" and (head := head_of(item)):
                self.signatures[head.name] = None, shape

    def _declare(self, symbol: Node, shape: Declaration, override: bool) -> None:
        name = names.spelled(symbol)
        old = self.shapes.get(name)
        if old and None in shape.sizes and (not override or len(old.sizes) == len(shape.sizes)):
            return
        if old and override and repr(old.sizes) != repr(shape.sizes):
            self.forget(name)
        if not old or override or None in old.sizes:
            self.shapes[name] = shape
        if symbol.kind == "index":
            general = not all(index.kind == "number" for index in symbol.args[1:])
            family = self.shapes.get(names.key(symbol))
            if override or not family or (general and not family.general):
                self.shapes[names.key(symbol)] = shape._replace(general=general)

    def _sign(self, tree: Node) -> None:
        subject, domain, values = tree.args
        result = declared_by(values)
        if result is None or not all(map(names.is_symbol, listed(subject))):
            raise FormulaError(r"expected a function's spaces, as in f: \R^n \to \R", domain.at)
        for function in listed(subject):
            for name in (names.spelled(function), names.key(function)):
                self.signatures[name] = declared_by(domain), result

    def is_circular(self, head: Head, body: Node) -> bool:
        own = {head.name, names.spelled(head.symbol)}
        own |= {names.stem(head.symbol)} if head.kind == "family" else set()
        todo, seen = [body], set(head.parameters if head.kind == "function" else ())
        while todo:
            for name in _spellings(todo.pop()) - seen:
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
            self.statements[subject] = tuple(
                other for other in self.statements[subject] if other is not statement
            )


def stems_in(tree: Node) -> frozenset[str]:
    return frozenset(words_called(tree).union(stems(tree)))


def listed(node: Node) -> tuple[Node, ...]:
    return node.args if node.kind == "list" else (node,)


def _parts(tree: Node) -> Iterator[Node]:
    """The statements that an assumption is made of, each about as few symbols as it can be."""
    if tree.kind == "and":
        for part in tree.args:
            yield from _parts(part)
    elif tree.is_a("where", "where", "with"):
        yield from _parts(spanning("and", tree.args))
    elif tree.kind == "forall":
        yield from (tree.on([part, *tree.args[1:]]) for part in _parts(tree.args[0]))
    elif tree.kind == "chain" and len(tree.args) > 2:
        for left, sign, right in zip(tree.args, tree.data, tree.args[1:]):
            yield from _parts(spanning("chain", [left, right], (sign,)))
    elif tree.is_a("chain", ("=:",)):
        yield Node("chain", tree.args[::-1], (":=",), tree.at)
    elif tree.is_a("chain", ("in",)) and tree.args[0].kind == "list":
        items = tree.args[0].args
        whole = any(item.kind == "dots" for item in items)
        yield from [tree] if whole else (tree.on([item, tree.args[1]]) for item in items)
    else:
        yield tree


def _is_moment(head: Head, body: Node) -> bool:
    """E(ε) = 0 states an expectation, while E(w) = ‖Xw - y‖² defines a function."""
    used = set(map(names.folded, stems_in(body)))
    unused = used.isdisjoint(map(names.folded, head.parameters))
    weights = any(names.letter(name) in ("w", r"\theta") for name in head.parameters)
    return head.kind == "function" and head.name in ("E", "V") and unused and not weights


def _only_ranges(head: Head, ranges: tuple[Node, ...]) -> bool:
    """Whether "for all ..." only names the head's own parameters and their sets."""
    subjects = [part.args[0] if part.is_a("chain", ("in",)) else part for part in ranges]
    return all(item.data in head.parameters for subject in subjects for item in listed(subject))


def _spellings(tree: Node) -> set[str]:
    found, indexed = words_called(tree), set()
    for node in walk(tree):
        if node.kind == "index":
            indexed.add(node.args[0])
            found |= {names.key(node), names.spelled(node)}
        elif node.kind == "name" and node not in indexed:
            found.add(node.data)
    return found

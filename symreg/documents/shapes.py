"""Whether shapes that do not fit are a slip, or a looser way of writing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, pairwise

from symreg.documents.attempt import link_holds
from symreg.documents.context import Context
from symreg.documents.evidence import excuse
from symreg.documents.ledger import extended, scope_of
from symreg.documents.links import Passage, Side
from symreg.documents.report import Outcome, unchecked
from symreg.documents.sources import Place
from symreg.errors import InputError
from symreg.read import Doubt, Formula, Misfit, Reading, Scope, names, parse, read
from symreg.read.syntax import Node, walk
from symreg.show import plain
from symreg.terms import ONE, Op
from symreg.terms.walk import subterms
from symreg.verdict.status import Status

MAX_FACTORS = 12  # that a repair may change
MAX_REPAIRS = 3
_TRANSPOSE = re.compile(r"[T'ᵀ]|top|intercal")
_FACTORS = ("name", "index", "group", "transpose", "prime", "sup")


def misfits(passage: Passage, context: Context) -> dict[Formula, tuple[Place, Outcome]]:
    """The sides in which the declared shapes cannot fit."""
    found = {}
    for side in passage.sides:
        formula = side.formula
        if formula.empty or formula.error or formula.head or formula.parsed.kind == "index":
            continue
        scope = context.scope(formula)
        unknown = [n for n in formula.names if names.is_bold(n) and not scope.is_declared(n)]
        teaches = unknown and _TRANSPOSE.search(formula.text)
        if not teaches and not any(map(scope.is_array, scope.shapes)):
            continue
        try:
            _learn_from_use(context.read(formula, narrowing=False).reading, unknown, context)
        except Misfit as error:
            if error.source == side.source.text and formula.start <= error.offset < formula.end:
                outcome = _Misfit(error, side, passage, context).outcome()
                found[formula] = side.source.place(error.offset), outcome
        except InputError:
            continue
    return found


def _learn_from_use(reading: Reading, unknown: list[str], context: Context) -> None:
    """Keep that a bold symbol is a vector or a matrix, once a form such as xᵀAx has shown it."""
    for part in subterms(*reading.terms) if unknown else ():
        if part.op is Op.MUL and part.is_scalar and any(f.op is Op.TRANSPOSE for f in part.args):
            for symbol in sorted(part.free, key=repr):
                if symbol.data in unknown and symbol.rows is not ONE:
                    kind = "vector" if symbol.is_vector else "matrix"
                    context.declare(f"{symbol.data} {kind}", symbol.data)


class _Misfit:
    def __init__(self, error: Misfit, side: Side, passage: Passage, context: Context) -> None:
        self.cause, self.offset, self.formula = error.cause, error.offset, side.formula
        self.passage, self.context = passage, context
        self.entries = context.ledger.reached(self.formula)
        self.scope = scope_of(self.entries)

    def outcome(self) -> Outcome:
        if reason := excuse(self.passage):
            return reason
        repairs = self._repairs()
        repair = next(filter(self._mends_link, repairs), None)
        if not repair and (unless := self._looser_meaning()):
            return unchecked(f"{self.cause}, unless {unless}")
        if repairs:
            suggestion = f"did you mean {plain(repair or repairs[0])}?"
            return Outcome(Status.REFUTED, self.cause, suggestion)
        if self._is_bridged():
            return Outcome(Status.REFUTED, self.cause)
        return unchecked(f"{self.cause}; a declaration may have been missed")

    def _looser_meaning(self) -> str:
        formula, habits = self.formula, self.context.habits
        # A bold letter keeps its kind through a document; a plain one is often used anew.
        lasting = [
            entry
            for entry in self.entries
            if entry.pinned
            or entry.section == self.context.section
            or (not entry.definition and all(map(names.is_bold, entry.about)))
        ]
        if len(lasting) < len(self.entries) and _reading(formula, scope_of(lasting)):
            return "a symbol has changed since an earlier section"
        if "columns" not in habits and any(_reading(formula, scope) for scope in self._rows()):
            return "vectors are rows"
        nodes = list(walk(formula.parsed))
        products = [n for n in nodes if n.kind == "run" and n.at.start <= self.offset < n.at.end]
        if any(_may_be_call(a, b) for product in products for a, b in pairwise(product.args)):
            return "a bracket holds an argument"
        first, _, second = self.cause.removeprefix("cannot multiply ").partition(" by ")
        if not second:
            return "it is broadcast" * ("entrywise" in habits or "scalar" in self.cause)
        adds_number = any(p.kind == "number" for n in nodes if n.kind == "sum" for p in n.args)
        is_entrywise = first == second and ("entrywise" in habits or adds_number)
        return "the product is meant entry by entry" * is_entrywise

    def _rows(self) -> Iterator[Scope]:
        """Scopes in which all vectors are rows, or only the rows of a data matrix."""
        rows: dict[Node, str] = {}
        for node in filter(names.is_symbol, walk(self.formula.parsed)):
            shape = self.scope.shapes.get(names.key(node))
            if shape and len(shape.sizes) == 1:
                length = shape.sizes[0].at.text if shape.sizes[0] else "n"
                rows[node] = rf"{names.spelled(node)} \in \mathbb{{R}}^{{1 \times ({length})}}"
        indexed = [node for node in rows if node.kind == "index" and "rows" in self.context.habits]
        for nodes in filter(None, (list(rows), indexed)):
            turned = {name for node in nodes for name in (names.key(node), names.spelled(node))}
            others = scope_of(entry for entry in self.entries if turned.isdisjoint(entry.about))
            with suppress(InputError):
                yield extended(others, [parse(rows[node]) for node in nodes])

    def _repairs(self) -> list[str]:
        """The side with transposes moved so that it fits, the plainest readings first."""
        fitting: dict[str, tuple[int, int]] = {}
        for text in _transposed(self.formula):
            if reading := _reading(text, self.scope):
                choices = reading.choices.items()
                loose = [
                    c for c, taken in choices if c.doubt is Doubt.LENIENT and taken != c.options[0]
                ]
                fitting[text] = len(loose), len(reading.inferred)
                if sum(not looseness for looseness, _ in fitting.values()) == MAX_REPAIRS:
                    break
        return sorted(fitting, key=fitting.__getitem__)

    def _mends_link(self, text: str) -> bool:
        for link in self.passage.links:
            if self.formula in (link.left, link.right) and not link.unread:
                other = link.left if link.right is self.formula else link.right
                mended = link.between(other, parse(text))
                if link_holds(mended, self.context.scope(mended.statement)):
                    return True
        return False

    def _is_bridged(self) -> bool:
        for before, after in pairwise(self.passage.links):
            if before.right is self.formula and not (before.unread or after.unread):
                around = before.between(before.left, after.right)
                return bool(link_holds(around, self.context.scope(around.statement)))
        return False


def _reading(formula: Formula | str, scope: Scope) -> Reading | None:
    try:
        return read(scope, parse(formula) if isinstance(formula, str) else formula)
    except InputError:
        return None


def _may_be_call(first: Node, second: Node) -> bool:
    """Nobody brackets a lone symbol to multiply by it."""
    is_lone = (
        second.kind == "group" and second.data[0] == "(" and all(map(names.is_symbol, second.args))
    )
    return is_lone and first.kind in ("name", "index", "sup", "transpose", "prime")


def _transposed(formula: Formula) -> Iterator[str]:
    """The side with one or two of its factors transposed, or two neighbours swapped."""
    source = formula.parsed.at.source
    runs = [node for node in walk(formula.parsed) if node.kind in ("run", "sum")]
    factors = [part for run in runs for part in run.args if part.kind in _FACTORS][:MAX_FACTORS]
    flips = [(factor, _flipped(factor)) for factor in factors]
    neighbours = [pair for run in runs if run.kind == "run" for pair in pairwise(run.args)]
    swaps = [[(a, b.at.text), (b, a.at.text)] for a, b in neighbours if {a, b} <= set(factors)]
    for changes in (*([flip] for flip in flips), *swaps, *combinations(flips, 2)):
        text, position = "", formula.start
        for node, new in sorted(changes, key=lambda change: change[0].at.start):
            if node.at.start < position:
                break
            text, position = f"{text}{source[position : node.at.start]} {new} ", node.at.end
        else:
            yield text + source[position : formula.end]


def _flipped(factor: Node) -> str:
    if factor.kind in ("transpose", "prime"):
        return factor.args[0].at.text
    return f"{{{factor.at.text}}}^T" if "^" in factor.at.text[-6:] else f"{factor.at.text}^T"

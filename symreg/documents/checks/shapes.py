"""Whether shapes that do not fit are a slip, or a looser way of writing."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations, pairwise
from typing import TypeGuard

from symreg.documents.evidence import excuses
from symreg.documents.memory.context import Context, reading_of
from symreg.documents.memory.ledger import Definition, Entry, definitions, extended, scope_of
from symreg.documents.report import Outcome, unchecked
from symreg.documents.text import cues
from symreg.documents.text.links import DERIVATIVE, Link, Passage
from symreg.documents.trial.attempt import Attempt, affordable, holds_between, link_holds
from symreg.errors import InputError
from symreg.read import Doubt, Formula, FormulaError, Misfit, Reading, Scope, names, parse, read
from symreg.read.inference.kinds import R
from symreg.read.retyping import completed, regrouped, transposed
from symreg.read.syntax import Node, walk
from symreg.show import plain, plain_prose
from symreg.terms import ONE, SCALAR, Op
from symreg.terms.sizes import spell
from symreg.terms.walk import subterms
from symreg.verdict.status import Status

MAX_FITTING = 3  # repairs that are compared
MAX_SIZES = 6
_TRANSPOSE = re.compile(r"[T'ᵀ]|top|intercal")


def misfits(passage: Passage, context: Context) -> dict[Formula, Outcome]:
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
        except InputError as error:
            entries = context.ledger.reached(formula)
            if not _is_within(error, formula):  # perhaps only a definition is in doubt
                entries = [entry for entry in entries if not isinstance(entry, Definition)]
                error = _error(formula, scope_of(entries)) or error
            if not _is_within(error, formula):
                continue
            if outcome := _misfit(error, formula, entries, passage, context):
                found[formula] = replace(outcome, place=side.source.place(error.offset))
    return found


def mismatch(link: Link, passage: Passage, context: Context) -> Outcome | None:
    """For an equation whose sides are each in order, but cannot have the same shape."""
    entries, head = context.ledger.recent(context.ledger.reached(link.statement)), link.left.head
    if head:  # it is being defined anew, so only its declaration counts
        replaced = [old for old in definitions(entries) if old.head.name == head.name]
        entries = [entry for entry in entries if entry not in replaced]
    scope = scope_of(entries)
    sized = {name for name, shape in scope.shapes.items() if any(shape.sizes)}
    is_algebra = link.left.names == link.right.names and _TRANSPOSE.search(link.latex)
    if not (head.name in sized if head else sized or is_algebra or r"\begin" in link.latex):
        return None
    error = _error(link.statement, scope)
    if error is None or (verb := error.verb) not in ("add", "multiply", "compare"):
        return None
    if not reading_of(link.left, scope):  # no edit of the right side can help
        return None

    def fit(right: Formula) -> Reading | None:
        return reading_of(link.between(link.left, right).statement, scope)

    # A row may stand for a column, and a Jacobian has two layouts.
    turned = fit(parse(f"({link.right.text})^T"))
    if turned and (turned.terms[0].args[0].is_vector or DERIVATIVE.search(link.latex)):
        return None
    repairs = _repairs(affordable(transposed(link.right)), fit)
    others = () if head else chain(regrouped(link.right), completed(link.right, link.left))
    tried = chain(repairs, affordable(others))
    repair = next((r for r in tried if link_holds(link.between(link.left, r), scope)), None)
    is_certain = verb == "compare" and SCALAR not in error.shapes
    if verb == "add" and not (
        head or "entrywise" in context.habits or _adds_number(link.statement)
    ):
        is_certain = _is_within(error, link.right)  # broadcasting has been tried
    # What was declared has its shape, whatever had to be guessed in its definition.
    defining = [old for old in definitions(entries) if old.head.name in sized]
    declared = scope_of(entry for entry in entries if entry not in defining)
    if repair or (is_certain and _is_beyond_doubt(link.statement, declared)):
        return excuses.for_any_slip(passage) or _refutation(error, repair, *repairs)
    return None


def hidden_misfit(attempt: Attempt, passage: Passage) -> Outcome | None:
    """For a link that fits only because undeclared symbols can be taken for less than they look."""
    cause = plain_prose(attempt.reading.shrinking)
    if not (meant := attempt.with_a_transpose()):
        return unchecked(cause) if attempt.reading.loses_a_matrix else None
    suggestion = f"did you mean {plain(meant.text)}?"
    link, shrunk = attempt.link, attempt.reading.shrunk
    has_rows = all(kind == R and not names.is_capital(name) for name, kind in shrunk.items())
    turned = link.between(link.left, parse(f"({link.right.text})^T"))
    other = reading_of(turned.statement, attempt.scope)  # a row may stand for a column
    if has_rows or (other and not other.shrunk and other.terms[0].args[0].is_vector):
        return unchecked(f"{cause}; if not, {suggestion}")
    return excuses.for_any_slip(passage) or Outcome(Status.REFUTED, cause, suggestion)


def _misfit(
    error: Misfit, side: Formula, entries: list[Entry], passage: Passage, context: Context
) -> Outcome | None:
    if reason := excuses.for_any_slip(passage):
        return reason
    scope, links = scope_of(entries), [link for link in passage.links if not link.unread]
    others = [(link, link.left) for link in links if link.right is side]
    others += [(link, link.right) for link in links if link.left is side]
    repairs = _repairs(transposed(side), lambda new: reading_of(new, scope))
    for repair in chain(repairs, regrouped(side) if others else ()):
        if any(holds_between(link, other, repair, context) for link, other in others):
            return _refutation(error, repair)
    if context.mutes_for(side):
        return None
    is_used = passage.links or passage.starts_in_display
    if not is_used and cues.MENTIONING.search(passage.words):
        return unchecked(f"{error.cause}, but it may be only mentioned")
    if unless := next(_looser_meanings(error, side, entries, context), ""):
        return unchecked(f"{error.cause}, unless {unless}")
    # The sides before and after it agree.
    around = [(a, a.left, b.right) for a, b in pairwise(links) if a.right is b.left is side]
    if repairs or any(holds_between(*bridge, context) for bridge in around):
        return _refutation(error, *repairs)
    if is_used and _is_beyond_doubt(side, scope_of(context.ledger.recent(entries))):
        return _refutation(error)
    return unchecked(f"{error.cause}; a declaration may have been missed")


def _looser_meanings(
    error: Misfit, side: Formula, entries: list[Entry], context: Context
) -> Iterator[str]:
    if any(reading_of(side, scope) for scope in _with_rows(side, entries, context.habits)):
        yield "vectors are rows"
    for old, new in combinations(entries, 2):  # a "gain matrix" that is later a "gain vector"
        is_relabelled = old.about == new.about and new.statement.text.endswith(" vector")
        if is_relabelled and reading_of(side, scope_of(e for e in entries if e is not new)):
            yield f"{plain(min(new.about))} is no vector".replace("#", "i")
    nodes = list(walk(side.parsed))
    products = [n for n in nodes if n.kind == "run" and n.at.start <= error.offset < n.at.end]
    pairs = [pair for product in products for pair in pairwise(product.args)]
    if any(_may_be_call(a, b) and not scope_of(entries).is_function(a.text) for a, b in pairs):
        yield "a bracket holds an argument"
    shapes, is_entrywise = error.shapes, "entrywise" in context.habits
    if error.verb != "multiply":
        is_row_long = any(a[1] is not ONE and set(b) == {a[1], ONE} for a, b in pairwise(shapes))
        if is_entrywise or is_row_long or SCALAR in shapes:
            yield "it is broadcast"
    elif len(set(shapes)) == 1:
        has_power = any(n.kind == "sup" and n.args[1].args for n in nodes)
        is_plain = not _TRANSPOSE.search(side.text) and "^t" not in side.text
        if is_entrywise or _adds_number(side) or (has_power and is_plain and shapes[0][1] is ONE):
            yield "the product is meant entry by entry"


def _adds_number(formula: Formula) -> bool:
    sums = (node for node in walk(formula.parsed) if node.kind == "sum")
    return any(part.kind == "number" for total in sums for part in total.args)


def _with_rows(side: Formula, entries: list[Entry], habits: set[str]) -> Iterator[Scope]:
    """Scopes in which all vectors are rows, or only the rows of a data matrix."""
    shapes = scope_of(entries).shapes
    if "columns" in habits and any(any(shape.sizes) for shape in shapes.values()):
        return
    rows: dict[Node, str] = {}
    for node in walk(side.parsed):
        if node.is_symbol and (shape := shapes.get(node.key)) and len(shape.sizes) == 1:
            length = shape.sizes[0].at.text if shape.sizes[0] else "n"
            rows[node] = rf"{node.spelled} \in \mathbb{{R}}^{{1 \times ({length})}}"
    indexed = [node for node in rows if node.kind == "index" and "rows" in habits]
    for nodes in filter(None, (list(rows), indexed)):
        turned = {name for node in nodes for name in (node.key, node.spelled)}
        others = scope_of(entry for entry in entries if turned.isdisjoint(entry.about))
        with suppress(InputError):
            yield extended(others, [parse(rows[node]) for node in nodes])


def _is_within(error: InputError, side: Formula) -> TypeGuard[Misfit]:
    if not isinstance(error, Misfit):
        return False
    return error.source == side.parsed.at.source and side.start <= error.offset < side.end


def _refutation(error: FormulaError, *repairs: Formula | None) -> Outcome:
    suggestion = next((f"did you mean {plain(repair.text)}?" for repair in repairs if repair), "")
    return Outcome(Status.REFUTED, error.cause.partition("; declare")[0], suggestion)


def _error(formula: Formula, scope: Scope) -> FormulaError | None:
    try:
        read(scope, formula)
    except InputError as error:
        return error if isinstance(error, FormulaError) else None
    return None


def _is_beyond_doubt(formula: Formula, scope: Scope) -> bool:
    """Whether it misfits even if the author has two names for one size, as n and N, or d and 2."""
    shapes = [{size.at.text for size in shape.sizes if size} for shape in scope.shapes.values()]
    error = _error(formula, scope)
    if not isinstance(error, Misfit):
        return False
    met = set(map(spell, chain(*error.shapes))) - {"1"}
    numbers, declared = set(filter(str.isdigit, met)), set(map(plain, chain(*shapes)))
    if not met or not declared.issuperset(map(plain, met - numbers)):
        return False  # some of the sizes were guessed
    unequal = [{*map(spell, axis)} for axis in zip(*error.shapes) if len({*axis}) > 1]
    is_instance = all(axis & numbers and axis - numbers - {"1"} for axis in unequal)
    if error.verb == "compare" and is_instance:
        return False  # an example gives values to the sizes
    sizes = sorted(numbers.union(*shapes))[:MAX_SIZES]
    synonyms = (
        extended(scope, [parse(f"{b} = {a}")])
        for a, b in combinations(sizes, 2)
        if {a, b} not in shapes and not b.isdigit() and a.partition("_")[:2] != b.partition("_")[:2]
    )
    return all(isinstance(_error(formula, s), Misfit) for s in synonyms)


def _learn_from_use(reading: Reading, unknown: list[str], context: Context) -> None:
    """Keep that a bold symbol is a vector or a matrix, once a form such as xᵀAx has shown it."""
    for part in subterms(*reading.terms) if unknown else ():
        if part.op is Op.MUL and part.is_scalar and any(f.op is Op.TRANSPOSE for f in part.args):
            for symbol in sorted(part.free, key=repr):
                if symbol.data in unknown and symbol.rows is not ONE:
                    kind = "vector" if symbol.is_vector else "matrix"
                    context.declare(f"{symbol.data} {kind}", symbol.data)


def _repairs(sides: Iterable[Formula], fit: Callable[[Formula], Reading | None]) -> list[Formula]:
    """Those of the retyped sides that fit, the plainest readings first."""
    fitting: dict[Formula, tuple[int, int]] = {}
    for other in sides:
        if reading := fit(other):
            choices = reading.choices.items()
            loose = [c for c, way in choices if c.doubt is Doubt.LENIENT and way != c.options[0]]
            fitting[other] = len(loose) + len(reading.shrunk), len(reading.inferred)
            if sum(not looseness for looseness, _ in fitting.values()) == MAX_FITTING:
                break
    return sorted(fitting, key=fitting.__getitem__)


def _may_be_call(first: Node, second: Node) -> bool:
    """Nobody brackets a lone symbol to multiply by it."""
    is_bracket = second.kind == "group" and second.data[0] == "("
    is_lone = is_bracket and all(x.is_symbol or x.kind == "number" for x in second.args)
    return is_lone and first.kind in ("name", "index", "sup", "transpose", "prime")

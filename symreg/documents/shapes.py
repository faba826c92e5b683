"""Whether shapes that do not fit are a slip, or a looser way of writing."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, pairwise

from symreg.documents.attempt import link_holds
from symreg.documents.context import Context
from symreg.documents.evidence import excuse, unchecked
from symreg.documents.links import Passage, Side
from symreg.documents.report import Outcome
from symreg.errors import InputError
from symreg.read import Formula, Misfit, Scope, names, parse, read, readings
from symreg.read.syntax import Node, walk
from symreg.show import plain
from symreg.terms import ONE, Op
from symreg.terms.walk import subterms
from symreg.verdict.status import Status

MAX_FACTORS = 14
_FACTORS = ("name", "index", "group", "transpose", "prime", "sup")


def misfit_in(side: Side, scope: Scope) -> Misfit | None:
    """The product in a side that no reading makes fit."""
    try:
        next(readings(scope, side.formula))
    except Misfit as error:
        start, end = side.formula.start, side.formula.end
        return error if error.source == side.source.text and start <= error.offset < end else None
    except InputError:
        pass
    return None


def weigh_misfit(misfit: Misfit, side: Side, passage: Passage, context: Context) -> Outcome:
    formula = side.formula
    if reason := excuse(passage):
        return reason
    stale = [
        name
        for name in formula.names
        if context.declared_in.get(name, context.section) != context.section
        and not names.is_bold(name)
    ]
    if stale and _fits(formula, _without(stale, context.scope)):
        return unchecked(f"{misfit.cause}, by a declaration in an earlier section")
    if "columns" not in context.habits and any(_fits(formula, s) for s in _rows(formula, context)):
        return unchecked(f"{misfit.cause}, unless vectors are rows")
    repairs = [text for text in _transposed(formula) if _fits(text, context.scope)]
    if repairs and not _may_be_entrywise(misfit, formula, context):
        best = next((text for text in repairs if _mends(text, side, passage, context)), repairs[0])
        return Outcome(Status.REFUTED, misfit.cause, f"did you mean {plain(best)}?")
    if _is_bridged(side, passage, context):
        return Outcome(Status.REFUTED, misfit.cause)
    return unchecked(f"{misfit.cause}; a declaration may have been missed")


def learn_from_use(formula: Formula, context: Context) -> None:
    """Keep that a bold symbol is a vector or a matrix, once a product with a transpose shows it."""
    unknown = [n for n in formula.names if names.is_bold(n) and not context.scope.is_declared(n)]
    if not unknown or not any(node.kind == "transpose" for node in walk(formula.parsed)):
        return
    for product in subterms(*read(context.scope, formula).terms):
        if (
            product.op is Op.MUL
            and product.is_scalar
            and any(f.op is Op.TRANSPOSE for f in product.args)
        ):
            for symbol in product.free:
                if symbol.data in unknown and symbol.rows is not ONE:
                    context.assume(f"{symbol.data} {'vector' if symbol.is_vector else 'matrix'}")


def _fits(formula: Formula | str, scope: Scope) -> bool:
    try:
        read(scope, parse(formula) if isinstance(formula, str) else formula)
    except InputError:
        return False
    return True


def _without(symbols: list[str], scope: Scope) -> Scope:
    scope = scope.copy()
    for name in symbols:
        scope.forget(name)
    return scope


def _rows(formula: Formula, context: Context) -> Iterator[Scope]:
    """Scopes in which all vectors are rows, or only the rows of a data matrix."""
    lengths: dict[str, str] = {}
    for node in walk(formula.parsed):
        shape = context.scope.shapes.get(names.key(node)) if names.is_symbol(node) else None
        if shape and len(shape.sizes) == 1:
            lengths[node.at.text] = shape.sizes[0].at.text if shape.sizes[0] else "n"
    indexed = {name: size for name, size in lengths.items() if "_" in name or "(" in name}
    for chosen in (lengths, indexed if "rows" in context.habits else {}):
        if chosen:
            texts = [rf"{name} \in \mathbb{{R}}^{{1 \times ({n})}}" for name, n in chosen.items()]
            yield context.extended(map(parse, texts), override=True)


def _may_be_entrywise(misfit: Misfit, formula: Formula, context: Context) -> bool:
    if "multiply" not in misfit.cause:
        return "entrywise" in context.habits or "scalar" in misfit.cause
    first, _, second = misfit.cause.removeprefix("cannot multiply ").partition(" by ")
    plus_number = any(
        node.kind == "sum" and any(part.kind == "number" for part in node.args)
        for node in walk(formula.parsed)
    )
    return first.strip() == second.strip() and ("entrywise" in context.habits or plus_number)


def _transposed(formula: Formula) -> Iterator[str]:
    """The side with one or two of its factors transposed, or two neighbours swapped."""
    source = formula.parsed.at.source
    runs = [node for node in walk(formula.parsed) if node.kind in ("run", "sum")]
    factors = [part for run in runs for part in run.args if part.kind in _FACTORS][:MAX_FACTORS]
    flips = [(factor, _flipped(factor)) for factor in factors]
    swaps = [
        [(a, b.at.text), (b, a.at.text)]
        for run in runs
        for a, b in pairwise(run.args)
        if run.kind == "run" and a in factors and b in factors
    ]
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


def _mends(text: str, side: Side, passage: Passage, context: Context) -> bool:
    for link in passage.links:
        if side.formula in (link.left, link.right) and not link.unread:
            other = link.left if link.right is side.formula else link.right
            if link_holds(link.between(other, parse(text)), context.scope):
                return True
    return False


def _is_bridged(side: Side, passage: Passage, context: Context) -> bool:
    for before, after in pairwise(passage.links):
        if before.right is side.formula and not (before.unread or after.unread):
            return bool(link_holds(before.between(before.left, after.right), context.scope))
    return False

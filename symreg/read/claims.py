"""A claim as someone types it, with its side conditions among its assumptions."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile, pairwise

from symreg.read.display import parse
from symreg.read.formula import Formula
from symreg.read.reading import Reader, Reading
from symreg.read.scope import Scope, stems_in
from symreg.read.structure.binders import span_of
from symreg.read.syntax import ASSERTIONS, FormulaError, Node, joined, listed
from symreg.terms import ONE, Claim, Term
from symreg.terms.sizes import spell
from symreg.terms.walk import substitute, symbols


def claim_reader(claim: str, assumptions: Iterable[str]) -> Reader:
    scope = Scope(assumptions)
    goal = _lifted(parse(claim).parsed, scope)
    if goal.kind not in ASSERTIONS:
        at = goal.at._replace(start=goal.at.end)
        raise FormulaError("a claim needs a relation, such as = or \\le, and a second side", at)
    return Reader(scope, [goal], strict=True)


def facts_about(claim: Claim, assumptions: Iterable[str]) -> Reading:
    """What assumptions in LaTeX say of the symbols of a claim that was not typed."""
    scope = Scope(assumptions)
    own: dict[str, Term] = {}
    for symbol in symbols(claim.goal, *claim.facts):
        with suppress(FormulaError):
            if head := parse(symbol.data).head:
                own[head.symbol.spelled] = symbol
                sides = map(spell, symbol.shape[: 1 + (symbol.columns is not ONE)])
                space = "" if symbol.is_scalar else "^{" + r" \times ".join(sides) + "}"
                scope.assume(rf"{symbol.data} \in \mathbb{{R}}{space}")
    reading = Reader(scope, [], strict=True).likeliest()
    renamed = {x: own[x.data] for x in symbols(*reading.facts) if x.data in own}
    return replace(reading, facts=tuple(substitute(fact, renamed) for fact in reading.facts))


def _lifted(tree: Node, scope: Scope) -> Node:
    """What is claimed, once "if", "where" and "for all" have gone to the scope."""
    if tree.kind == "implies":
        conditions, tree = tree.args[:1], tree.args[1]
    elif tree.kind == "forall" and any(_rebinds(item, scope) for item in tree.args[1:]):
        return tree
    elif tree.kind in ("where", "forall"):
        conditions, tree = tree.args[1:], tree.args[0]
    elif tree.kind == "and" and (bounds := _bounds(*tree.args)):
        conditions, tree = tuple(bounds), joined("and", [p for p in tree.args if p not in bounds])
    else:
        return tree
    for condition in conditions:
        if condition.kind not in ("name", "list"):
            scope.add(Formula(condition.at, condition))
    return _lifted(tree, scope)


def _rebinds(item: Node, scope: Scope) -> bool:
    """Whether this is an i = 1, ..., 2n whose letter has a range in the assumptions too."""
    is_span = item.is_a("chain", ("in",)) and bool(span_of(item.args[1]))
    return is_span and scope.is_declared(item.args[0].data)


def _bounds(first: Node, *others: Node) -> list[Node]:
    """The statements after a comma that say where the first holds. In x > 0, y > 0 none does."""
    pairs = dropwhile(_are_joined, pairwise([first, *others]))
    bounds = [other for _, other in pairs if _is_bound(other)]
    unrelated = _is_bound(first) and all(stems_in(first).isdisjoint(stems_in(b)) for b in bounds)
    return [] if unrelated else bounds


def _are_joined(pair: tuple[Node, Node]) -> bool:
    """Whether an "and" stands between two statements, so that both are claimed."""
    before, after = (node.at for node in pair)
    return bool(re.search(r"and|wedge|∧|\\&", before.source[before.end : after.start]))


def _is_bound(tree: Node) -> bool:
    """Whether this is something like x > 0 or A symmetric, which after a comma is a condition."""
    if tree.kind == "and":
        return all(map(_is_bound, tree.args))
    if tree.kind == "quality":
        return all(subject.is_symbol for subject in listed(tree.args[0]))
    if tree.kind != "chain" or "=" in tree.data:
        return False
    subjects = [item for side in tree.args for item in listed(side) if item.kind != "number"]
    return "in" in tree.data or all(item.kind in ("name", "abs") for item in subjects)

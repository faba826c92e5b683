"""For which values a statement holds: "for all", said or only meant by a free index."""

from symreg.read.meaning.context import Context, rule
from symreg.read.meaning.indices import tabulated
from symreg.read.meaning.members import note_spans, orders
from symreg.read.meaning.statements import all_of
from symreg.read.scope import Statement
from symreg.read.syntax import Node, listed, walk
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import INFINITY, TRUE
from symreg.terms.walk import conjuncts


@rule("forall")
def _for_all(context: Context, node: Node) -> Term:
    body, *ranges = node.args
    variables: list[Node] = []
    for item in ranges:
        subjects = item.args[len(item.args) == 3] if item.kind == "chain" else item
        variables += [v for v in listed(subjects) if v.kind == "name"]
    if not variables:
        raise ranges[0].error("expected a variable after this")
    said = context.statement(body)
    domains = [context.statement(item) for item in ranges if item.kind not in ("name", "list")]
    domain = list(conjuncts(*domains))
    for variable in reversed(list(dict.fromkeys(context.terms(variables)))):
        own = [part for part in domain if variable in part.free]
        domain = [part for part in domain if part not in own]
        ranged = any(part.op is Op.IS for part in own)
        has_a_start = False
        for low, high, is_strict in orders(*own):
            has_a_start |= high is variable and not low.free
            if low is variable and not is_strict:
                _reach(context, variable, high)
        implied = _implied_range(context, variable, has_a_start)
        said = build.for_all(variable, said, all_of(own if ranged else [implied, *own]))
    return said


def _reach(context: Context, index: Term, last: Term) -> None:
    """What the index has been used on ends there, unless its size is known."""
    for reach in context.found.reaches.get(index, ()) if last.free else ():
        size = reach if isinstance(reach, Term) else context.sizes.open((reach[0], "members", 0))
        context.sizes.suggest(size, last)


def _implied_range(context: Context, index: Term, has_a_start: bool = False) -> Term:
    """The values for which what the index has been used on exists."""
    reaches = context.found.reaches.pop(index, [])
    lengths = [reach for reach in reaches if isinstance(reach, Term)]
    steps = [reach for reach in reaches if isinstance(reach, tuple)]
    if lengths:
        return build.in_range(index, ONE, context.sizes.value(lengths[0]))
    if not steps or has_a_start:
        return build.has(index, "integer") if steps else TRUE
    written = {use.args[-1].data for key, _ in steps for use in context.usage.uses[key]}
    written |= {"0" for key, _ in steps if key in context.usage.from_zero}
    recurs = len({step for _, step in steps}) > 1
    origin = 0 if "0" in written or (recurs and "1" not in written) else 1
    lowest = min(step for _, step in steps)
    return build.in_range(index, build.number(origin - lowest), INFINITY)


def assumed(context: Context, statement: Statement) -> None:
    """Add an assumption to the facts. One with a free index holds for each of its values."""
    found, head = context.found, statement.head
    if head and head.kind == "function":
        return

    def assume(context: Context, tree: Node) -> Term:
        subject = context.term(tree.args[0]) if head else None
        if statement.tree not in found.facts:
            fact = _whole_definition(context, tree, subject) if subject else None
            found.facts[statement.tree] = fact or quantified(context, tree)
        return found.facts[statement.tree]

    in_goal, found.reaches = found.reaches, {}
    context.blaming(context.grouped(statement), assume)
    found.reaches = in_goal
    note_spans(context, statement)


def _is_one_index(context: Context, index: Term, tree: Node) -> bool:
    """Whether the k of y_k = 1 is a particular one."""
    name = index.data
    if name in context.usage.sizes or context.scope.is_defined(name):
        return not any(node.kind == "index" and node.args[-1].args for node in walk(tree))
    if not tree.named(name).is_index_letter and name not in context.usage.counters:
        return context.scope.is_declared(name) or name in context.usage.in_goal
    fixed = tree.is_equation and tree.args[1].kind == "number"
    return fixed and context.scope.is_declared(name)


def quantified(context: Context, tree: Node) -> Term:
    """An assumption, for all values of its free indices."""
    outer, context.found.reaches = context.found.reaches, {}
    said = context.statement(tree)
    for index in reversed(list(context.found.reaches)):
        if index in said.free and not _is_one_index(context, index, tree):
            said = build.for_all(index, said, _implied_range(context, index))
    context.found.reaches = outer
    return said


def _whole_definition(context: Context, tree: Node, subject: Term) -> Term | None:
    """p_i = ..., where p is a vector, defines p."""
    if subject.op is not Op.ENTRY or subject.args[0].op is not Op.SYMBOL:
        return None
    array, *indices = subject.args
    letters = [index for index in indices if index is not ONE]
    if not letters or len(set(letters)) < len(letters) or array.data in context.found.defined:
        return None
    if any(i.op is not Op.SYMBOL or _is_one_index(context, i, tree) for i in letters):
        return None
    value = context.term(tree.args[1])
    array = context.sizes.current(array)
    if array in value.free or context.scope.is_defined(array.data) or array.rows is ONE:
        return None
    for index, length in zip(letters, array.shape):
        for reach in context.found.reaches.get(index, ()):
            if isinstance(reach, Term):
                context.sizes.suggest(length, reach)
    context.found.defined[array.data] = array
    return build.define(array, tabulated(letters, value, array.shape))

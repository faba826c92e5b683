"""Which members of a family a formula may name, where something is said of a₁, ..., aₙ only."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cache

from symreg.read import names
from symreg.read.choices import Doubt
from symreg.read.declarations import is_whole_space
from symreg.read.meaning.context import Context
from symreg.read.ranges import ends_of
from symreg.read.scope import Statement
from symreg.read.structure.ellipses import has_dots, pattern
from symreg.read.structure.grouping import plainly_grouped
from symreg.read.syntax import Node, listed, stems, walk
from symreg.read.vocabulary.qualities import SHAPES
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import INFINITY, ZERO
from symreg.terms.names import name_of
from symreg.terms.term import EXTREMA, SCOPE
from symreg.terms.walk import conjuncts, free_in, substitute, subterms

_COUNTERS = tuple("ijklcy")  # and the letters of a class


def note_spans(context: Context, statement: Statement) -> None:
    """A definition, or a list X₁, ..., Xₙ, is read as if it went on. Note where it really ends."""
    for subject, letters, *written in _spans(statement):
        with context.binding({}, within=statement):
            first, last = context.terms(list(map(plainly_grouped, written)))
        indices = ((x.key, k, i) for x in walk(subject) for k, i in enumerate(x.indices))
        for family, position in (place[:2] for place in indices if place[2].data in letters):
            context.found.spans[family, position, first, last] = None
            if context.usage.unbounded and last.op is Op.SYMBOL:
                context.sizes.suggest(context.sizes.open((family, "members", position)), last)


def _spans(statement: Statement) -> Iterator[tuple[Node, list[str], Node, Node]]:
    """What is spoken of, the letters that count it, and their first and last value."""
    tree = statement.tree
    if statement.head:
        for bound in statement.domain:
            first, last = ends_of(bound)
            letters = [x for x in stems(bound) if x in statement.head.parameters]
            if first:
                yield statement.head.symbol, letters, first, last or bound.new("infinity")
    elif tree.args and has_dots(items := listed(tree.args[0])) and not _is_only_a_shape(tree):
        _, (index, item, first, last), _ = pattern(list(items))
        yield item, [index.data], first, last


def _is_only_a_shape(tree: Node) -> bool:
    is_space = tree.is_a("chain", ("in",)) and is_whole_space(tree.args[1])
    return is_space or tree.is_a("quality", *SHAPES)


def index_bounds(context: Context, goals: list[Term]) -> list[Term]:
    """That the formulas name only members that there are."""
    if not (context.usage.uses or context.usage.counters):
        return []
    facts, spans = context.found.facts.values(), context.found.spans
    summed = list(_among_summed(context, [*goals, *facts]))
    needed = [*summed, *_numbered(context, goals), *_within_spans(context, goals)]
    # A j = 1, ..., 2n that the author gave must fit as a whole, and is not cut down to n.
    ends = {last for *_, last in spans} | {bound.args[1] for bound in summed}
    for low, high, is_strict in orders(*facts) if needed else ():
        if low.op is Op.SYMBOL and high not in ends:
            last = build.sub(high, ONE) if is_strict else high
            ranged = build.for_all(low, build.TRUE, build.relation(low, "<=", last))
            needed += [_at_its_worst(ranged, x) for x in needed if low in x.args[0].free]
    needed = [bound for bound in needed if not _counts_from_one(context, bound)]
    return [*_among_assumed(context, goals), *needed]


def _among_summed(context: Context, terms: list[Term]) -> Iterator[Term]:
    """Where a sum runs through a family, a free index into it is one of the sum's values."""
    free = free_symbols(terms)
    ends = _last_values(terms, Op.SUM, Op.PRODUCT, *EXTREMA)
    ends = {place: last for place, last in ends.items() if last.free <= free}
    loose = free - free_in(ends.values())
    said = [pair[:2] for pair in orders(*context.found.facts.values()) if pair[0].free]
    for term in terms if ends else ():
        for place, index in _places(term):
            is_free = set() < index.free <= loose & free_symbols([term])
            if place not in ends or not is_free or index.op not in (Op.SYMBOL, Op.MEMBER):
                continue
            last = ends[place]
            own = [pair for pair in said if index in pair and pair != (index, last)]
            has_its_own = own and last.data in context.usage.bare and (index, last) not in said
            is_a_value = not context.usage.uses and context.scope.is_declared(index.data)
            is_usual = names.letter(index.data) in _COUNTERS and not (has_its_own or is_a_value)
            both = "any member", "among those that are summed"
            if is_usual or not context.prefers("a free index", both, doubt=Doubt.CONVENTION):
                yield build.relation(index, "<=", last)
            is_label = isinstance(place, Term) and not context.scope.said_of(index.data)
            if is_label and context.departs("a label", "a natural number"):
                context.assume(build.has(index, "natural"))


def _numbered(context: Context, goals: list[Term]) -> Iterator[Term]:
    """Beside a sum from 1 to an undeclared n, x₂ and xₙ₋₁ are among its members."""
    ends = _last_values(goals, Op.SUM, Op.PRODUCT, *EXTREMA)
    free = free_in(goals)
    for place, index in _places(*goals) if ends else ():
        if (last := ends.get(place, ONE)) in free and not context.scope.said_of(last.data):
            match index:
                case Term(Op.NUMBER, _, value) if value > 1:
                    yield build.relation(index, "<=", last)
                case Term(Op.ADD, (n, Term(Op.NEG, (Term(Op.NUMBER) as back,)))) if (
                    n is last and not context.usage.from_zero
                ):
                    yield build.relation(build.number(back.data + 1), "<=", last)


def _among_assumed(context: Context, goals: list[Term]) -> Iterator[Term]:
    """The x₂ or xⱼ of a claim is among the x₁, ..., xₙ that are assumed, unless j has a range."""
    ends = _last_values(context.found.facts.values(), Op.FORALL)
    ends = {place: n for place, n in ends.items() if n.op is Op.SYMBOL and n.data not in "ijk"}
    for place, index in _places(*goals) if ends else ():
        is_number = index.op is Op.NUMBER and index.data > 1
        is_loose = index in free_in(goals) and not _has_range(context, index.data)
        if (is_number or is_loose) and ends.get(place, index) is not index:
            yield build.relation(index, "<=", ends[place])


def _last_values(terms: Iterable[Term], *ops: Op) -> dict[Hashable, Term]:
    """For each place that binders of these kinds run through, where the first of them ends."""
    found: dict[Hashable, Term] = {}
    for binder in (part for part in subterms(*terms) if part.op in ops):
        for place, index in _places(binder.args[1]):
            if index is binder.args[0] and (last := _ends(binder)[1]) is not INFINITY:
                found.setdefault(place, last)
    return found


def _places(*terms: Term) -> Iterator[tuple[Hashable, Term]]:
    """Each index, with its family and its position there, or with its Kronecker delta."""
    for part in subterms(*terms):
        if part.op is Op.MEMBER:
            yield from (((part.data, k), index) for k, index in enumerate(part.args))
        elif build.is_indicator(part) and part.args[1].data == "=":
            yield from ((part, index) for index in part.args[1].args)


def free_symbols(terms: Iterable[Term]) -> frozenset[Term]:
    """Without the index of a definition, or of a word that is said of a whole family."""
    found = frozenset[Term]()
    for term in terms:
        if term.op is Op.DEFINE:
            found |= term.args[1].free - term.args[0].free
        elif term.op is not Op.INDEPENDENT and (term.op, term.data) != (Op.IS, "random"):
            found |= term.free
    return found


def _within_spans(context: Context, goals: list[Term]) -> list[Term]:
    """That the formulas, their definitions written out, name no member beyond its span."""
    facts, spans = context.found.facts.values(), context.found.spans
    if not spans:
        return []
    meanings = {name_of(fact.args[0]): fact.args for fact in facts if fact.op is Op.DEFINE}

    @cache
    def bounds(term: Term) -> list[Term]:
        found = [bound for part in term.args for bound in bounds(part)]
        if term.op in SCOPE:
            found = [_at_its_worst(term, bound) for bound in found]
        for family, position, first, last in spans if term.op is Op.MEMBER else ():
            if family == term.data:
                index = term.args[position]
                found += [build.relation(first, "<=", index), build.relation(index, "<=", last)]
        if name_of(term) in meanings:
            head, body = meanings[name_of(term)]
            found += [substitute(x, dict(zip(head.args, term.args))) for x in bounds(body)]
        return [bound for bound in dict.fromkeys(found) if not _is_plain(bound)]

    return [bound for goal in goals for bound in bounds(goal)]


def _at_its_worst(binder: Term, bound: Term) -> Term:
    """The bound at that end of the binder's range where it is the hardest to meet."""
    variable, (low, high) = binder.args[0], bound.args
    if (variable in low.free) == (variable in high.free):
        return bound
    falls = any(part.op is Op.NEG and variable in part.free for part in subterms(bound))
    end = _ends(binder)[(variable in low.free) != falls]
    if end is not INFINITY:
        return substitute(bound, {variable: end})
    # A plain "for all j" means those j that there are.
    is_met = binder.op is Op.FORALL or (variable in high.free) != falls
    return build.relation(low, "<=", INFINITY) if is_met else build.relation(INFINITY, "<=", high)


def _ends(binder: Term) -> tuple[Term, ...]:
    variable, _, *rest = binder.args
    if SCOPE[binder.op] == 1:
        return rest[0], rest[-1]
    first, last = ONE, INFINITY
    for low, high, is_strict in orders(rest[0]):
        if high is variable:
            first = build.add(low, ONE) if is_strict else low
        elif low is variable:
            last = build.sub(high, ONE) if is_strict else high
    return first, last


def orders(*statements: Term) -> Iterator[tuple[Term, Term, bool]]:
    """The lower and the higher side of each order between scalars, and whether it is strict."""
    for x in conjuncts(*statements):
        if x.op is Op.RELATION and x.data in ("<", "<=", ">", ">=") and x.args[0].is_scalar:
            low, high = x.args if x.data[0] == "<" else reversed(x.args)
            yield low, high, "=" not in x.data


def _is_plain(bound: Term) -> bool:
    """Whether it is n ≤ n, n ≤ ∞ or 1 ≤ 2."""
    low, high = bound.args
    least, most = map(build.value_of, bound.args)
    return high in (low, INFINITY) or (least is not None and most is not None and least <= most)


def _counts_from_one(context: Context, bound: Term) -> bool:
    """Whether it is 1 ≤ 2j + 1, for a j of which nothing else is said."""
    low, high = bound.args
    rises = all(x.op in (Op.SYMBOL, Op.ADD, Op.MUL, Op.NUMBER) for x in subterms(high))
    is_loose = high is not ZERO and not any(_has_range(context, x.data) for x in high.free)
    return low in (ZERO, ONE) and rises and is_loose


def _has_range(context: Context, letter: str) -> bool:
    said = (statement.tree for statement in context.scope.said_of(letter))
    return any(tree.kind == "chain" and tree.data != ("!=",) for tree in said)

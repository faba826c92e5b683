"""Looking through terms and replacing their parts."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache

from symreg.terms.sizes import size
from symreg.terms.term import PIECES, SCOPE, Op, Term


def subterms(*terms: Term, closed: Container[Op] = ()) -> Iterator[Term]:
    """Each distinct part once, in reading order, a whole before its parts, unless it is closed."""
    seen: set[Term] = set()
    stack = list(reversed(terms))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            if term.op not in closed:
                stack.extend(reversed(term.args))


def contains(term: Term, *ops: Op) -> bool:
    return any(part.op in ops for part in subterms(term))


def has_matrices(term: Term) -> bool:
    return not all(part.is_scalar for part in subterms(term))


def is_polynomial(term: Term, *variables: Term) -> bool:
    """Whether only + and × are applied to scalars; with variables, only where those occur."""
    plain = (Op.SYMBOL, Op.NUMBER, Op.ADD, Op.NEG, Op.MUL)
    parts = (p for p in subterms(term) if not variables or not p.free.isdisjoint(variables))
    return all(part.op in plain and part.is_scalar for part in parts)


def carrier(term: Term) -> Term:
    """The array of which the term is an entry, a row or a column, or else the term."""
    return term.args[0] if term.op in PIECES else term


def free_in(terms: Iterable[Term]) -> frozenset[Term]:
    return frozenset[Term]().union(*[term.free for term in terms])


def symbols(*terms: Term) -> list[Term]:
    """The free symbols, in reading order."""
    free = free_in(terms)
    return [part for part in subterms(*terms) if part in free]


def size_symbols(*terms: Term) -> list[Term]:
    """The symbols that shapes name. Each is a natural number, with no assumption needed."""
    return symbols(*dict.fromkeys(side for part in subterms(*terms) for side in part.shape))


def conjuncts(*statements: Term) -> Iterator[Term]:
    for statement in statements:
        if statement.op is Op.AND:
            yield from conjuncts(*statement.args)
        else:
            yield statement


def with_args(term: Term, args: Iterable[Term]) -> Term:
    """The same node on other arguments, which must have the shapes of the old ones."""
    return Term(term.op, tuple(args), term.data, term.shape)


def rewrite(term: Term, rule: Callable[[Term], Term]) -> Term:
    """Apply a shape-keeping rule to every part, innermost first, blind to binders."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            done[part] = rule(with_args(part, map(visit, part.args)) if part.args else part)
        return done[part]

    return visit(term)


def replace(term: Term, old: Term, new: Term) -> Term:
    """Put `new` for a part of the same shape, except where a binder has taken its symbols."""

    @cache
    def visit(part: Term) -> Term:
        if part is old:
            return new
        return with_args(part, map(visit, part.args)) if old.free <= part.free else part

    return visit(term)


def fresh(like: Term, *taken: Term) -> Term:
    """A symbol named after `like`, of its shape, that is not free in `taken`."""
    names = {symbol.data for symbol in free_in(taken)}
    name = like.data
    while name in names:
        name += "'"
    return Term(Op.SYMBOL, (), name, like.shape)


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace free symbols, all at once, renaming a bound variable that would capture one."""
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part.free.isdisjoint(values):
            return part
        if part.op is Op.SYMBOL:
            return values[part]
        if part not in done:
            done[part] = with_args(part, bound(part) if part.op in SCOPE else map(visit, part.args))
        return done[part]

    def bound(part: Term) -> list[Term]:
        variable, end = part.args[0], 1 + SCOPE[part.op]
        inner = {old: new for old, new in values.items() if old in part.free and old != variable}
        if any(variable in new.free for new in inner.values()):
            inner[variable] = fresh(variable, *part.args, *inner.values())
        scoped = [substitute(arg, inner) for arg in part.args[:end]]
        return [*scoped, *map(visit, part.args[end:])]

    return visit(term)


def rebound(binder: Term, variable: Term) -> Term:
    """The binder over another variable, which must not be free in it."""
    end = 1 + SCOPE[binder.op]
    scoped = [substitute(arg, {binder.args[0]: variable}) for arg in binder.args[:end]]
    return with_args(binder, [*scoped, *binder.args[end:]])


def match(pattern: Term, term: Term, variables: Sequence[Term]) -> dict[Term, Term] | None:
    """Values of the variables that turn the pattern into the term, up to bound names."""
    values: dict[Term, Term] = {}

    def fits(a: Term, b: Term, bound: dict[Term, Term]) -> bool:
        if a in bound or b in bound.values():
            return bound.get(a) is b
        if a.shape != b.shape:
            return False
        if a in variables:
            return b.free.isdisjoint(bound.values()) and values.setdefault(a, b) is b
        if (a.op, a.data, len(a.args)) != (b.op, b.data, len(b.args)):
            return False
        end = 1 + SCOPE[a.op] if a.op in SCOPE else 0
        if end and a.args[0].shape != b.args[0].shape:
            return False
        inner = {k: v for k, v in bound.items() if not end or v is not b.args[0]}
        inner.update(zip(a.args[:1], b.args[:1]) if end else ())
        pairs = enumerate(zip(a.args, b.args))
        return all(fits(x, y, inner if k < end else bound) for k, (x, y) in pairs)

    return values if fits(pattern, term, {}) else None


def resize(term: Term, sizes: Mapping[Term, Term]) -> Term:
    """Replace size symbols everywhere, shapes included."""

    def resized(part: Term) -> Term:
        rows, columns = (size(substitute(side, sizes)) for side in part.shape)
        return Term(part.op, part.args, part.data, (rows, columns))

    return rewrite(substitute(term, sizes), resized)

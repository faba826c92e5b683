"""Limits and orders of remainders, read off the series in a small positive h."""

from collections.abc import Iterator
from contextlib import suppress

from symreg.prove.attempt import Unsupported
from symreg.prove.normal import definite, matrices, randomness, statements, sums
from symreg.prove.normal.series import Expansion, Series, TooFewTerms
from symreg.prove.normal.world import Rule, World
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import INFINITE, INFINITY, MINUS_INFINITY, ZERO, add, relation
from symreg.terms.conditions import conditions
from symreg.terms.walk import contains, has_matrices, substitute, subterms

LENGTHS = (1, 2, 3, 4, 6, 9)  # terms kept of each series, tried in turn
MAX_CASES = 2


def value(world: World, term: Term) -> Term:
    """The limit of a scalar, which may be INFINITY or MINUS_INFINITY."""
    variable, body, point = term.args
    found = [_one_sided(*side) for side in _sides(world, variable, body, point, term.data)]
    finite = INFINITE.isdisjoint(found)
    if found and (found[0] is found[-1] or (finite and world.vanishes(found[0] - found[-1]))):
        return found[0]
    raise Unsupported


def has_order(world: World, gap: Term, variable: Term, degree: Term) -> bool:
    """Whether a scalar is O(variable^degree), on each side of 0 that the facts leave open."""
    side = "+" if world.is_(variable, ">=") else "-" if world.is_(variable, "<=") else ""
    with suppress(Unsupported):
        sides = list(_sides(world, variable, gap, ZERO, side))
        return bool(sides) and all(_is_bounded(w, f / h**degree, h) for w, f, h in sides)
    return False


def _sides(
    world: World, variable: Term, body: Term, point: Term, side: str
) -> Iterator[tuple[World, Term, Term]]:
    """The body as a function of h, for each side of the point on which it may be defined."""
    h = world.attempt.fresh()
    small = world.assuming(relation(h, ">", ZERO))
    if point in INFINITE:
        if point is INFINITY and _counts(variable, body):
            n = world.attempt.fresh()
            whole = world.assuming(build.has(n, "natural"))
            variable, body = n, whole.canonical(substitute(body, {variable: n}))
        places = [1 / h if point is INFINITY else -1 / h]
    else:
        places = [point + step for sign, step in (("+", h), ("-", -h)) if side in ("", sign)]
    for place in places:
        moved = substitute(body, {variable: place})
        if not any(small.holds(statements.negated(c)) for c in conditions(moved)):
            yield small, moved, h


def _counts(variable: Term, body: Term) -> bool:
    """Whether the variable bounds a sum or raises a matrix, which only whole values can."""
    places = [t.args[3] for t in subterms(body) if t.op in (Op.SUM, Op.PRODUCT)]
    places += [t.args[1] for t in subterms(body) if t.op is Op.POW and not t.is_scalar]
    shifted = (place.args if place.op is Op.ADD else (place,) for place in places)
    return [variable] in ([p for p in parts if not build.is_whole(p)] for parts in shifted)


def _series(world: World, body: Term, h: Term) -> Iterator[tuple[Expansion, Series]]:
    for entries in dict.fromkeys([world.entries, world.entries or has_matrices(body)]):
        variant = world.variant(entries=entries)
        with suppress(Unsupported):
            for length in LENGTHS:
                expansion = Expansion(variant, h, length)
                with suppress(TooFewTerms):
                    yield expansion, expansion.of(variant.scalar(body))


def _one_sided(world: World, body: Term, h: Term) -> Term:
    for expansion, series in _series(world, body, h):
        large = [gauge for gauge in series.terms if expansion.compare(gauge, ()) > 0]
        if large:
            return INFINITY if expansion.sign(series) > 0 else MINUS_INFINITY
        if series.error is None or expansion.compare(series.error, ()) < 0:
            return series.terms[()].term if () in series.terms else ZERO
    raise Unsupported


def _is_bounded(world: World, body: Term, h: Term) -> bool:
    for expansion, series in _series(world, body, h):
        if any(expansion.compare(gauge, ()) > 0 for gauge in series.terms):
            return False
        if series.error is None or expansion.compare(series.error, ()) <= 0:
            return True
    return False


def _finite(world: World, term: Term, depth: int) -> Term | None:
    """A finite limit; inside a sum, where the search cannot split, by cases on a sign."""
    with suppress(Unsupported):
        found = value(world, term)
        return None if found in INFINITE else found
    for quantity, signs in list(world.undecided.items()) if depth else ():
        indexed = not quantity.free.isdisjoint(world.ranges) and quantity.free <= term.free
        options = [relation(quantity, sign, ZERO) for sign in signs]
        usable = indexed and randomness.can_enter(world, quantity, term)
        if usable and world.defines(quantity) and not any(map(world.holds, options)):
            options = [option for option in options if not world.holds(statements.negated(option))]
            values = [_finite(world.assuming(option), term, depth - 1) for option in options]
            if not all(values):
                return None
            return build.cases(*zip(filter(None, values), [*options[:-1], build.TRUE]))
    return None


def _term_by_term(world: World, term: Term) -> Term | None:
    x, body, point = world.attempt.unbound(term)
    if _counts(x, body) or not (term.data or point is INFINITY):
        return None
    sign = "<" if term.data == "-" else ">"
    side = relation(x, ">", ZERO) if point is INFINITY else relation(x, sign, point)
    near = world.assuming(side).variant(entries=True)
    parts = []
    for powers, c in near.scalar(body).split(x).items():
        flat = sums.flattened(near, sums.Piece(powers))
        if powers and (not flat or any(x in end.free for end in near.ranges[flat[0][0]])):
            return None
        inner = _limit(world, build.limit(x, flat[1], point, term.data)) if flat else ONE
        if inner is None:
            return None
        parts.append(build.mul(c.term, sums.over(world, flat[0] if flat else (), inner)))
    return add(*parts)


def _limit(world: World, term: Term) -> Term | None:
    variable, body, point = term.args
    factors = body.args if body.op is Op.MUL else ()
    moving = [k for k, factor in enumerate(factors) if variable in factor.free]
    if moving and not term.is_scalar:
        start, end = moving[0], moving[-1] + 1
        # A diagonal neighbour may cancel what grows, as in (Λ + αI)⁻¹Λ.
        while start and definite.is_diagonal(world, factors[start - 1]):
            start -= 1
        while end < len(factors) and definite.is_diagonal(world, factors[end]):
            end += 1
        inner = build.limit(variable, build.mul(*factors[start:end]), point, term.data)
        if end - start < len(factors) and not contains(world.canonical(inner), Op.LIMIT):
            return build.mul(*factors[:start], inner, *factors[end:])
    if term.is_scalar:
        return _finite(world, term, MAX_CASES) or _term_by_term(world, term)

    def cell(i: Term, j: Term) -> Term:
        found = _limit(world, build.limit(variable, build.entry(body, i, j), point, term.data))
        if found is None:
            raise Unsupported
        return found

    diagonal = definite.is_diagonal(world, body)
    shape = (term.rows, ONE) if diagonal else term.shape
    table = matrices.tabulate(world, shape, lambda i, j: cell(i, i if diagonal else j), term)
    return build.diag(table) if diagonal else table


RULES: dict[str, Rule] = {Op.LIMIT: _limit}

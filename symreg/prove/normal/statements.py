"""Whether a statement follows from the facts by normal forms and signs alone."""

from functools import lru_cache

from symreg.prove.normal import arithmetic, definite, quantifiers, scalars
from symreg.prove.normal.world import World
from symreg.prove.poly import Poly
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO, is_indicator, relation, transpose
from symreg.terms.walk import fresh, with_args

OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
OF_A_SCALAR = {"positive definite": ">", "positive semidefinite": ">=", "invertible": "!="}


def negated(statement: Term) -> Term:
    match statement:
        case Term(Op.NOT, (inner,)):
            return inner
        case Term(Op.AND, parts):
            return build.any_of(*map(negated, parts))
        case Term(Op.OR, parts):
            return build.all_of(*map(negated, parts))
        case Term(Op.RELATION, (left, right), sign) if left.is_scalar and sign in OPPOSITE:
            return relation(left, OPPOSITE[sign], right)
    return build.negation(statement)


def lists_values(fact: Term) -> bool:
    return fact.op is Op.OR and all(p.op is Op.RELATION and p.data == "=" for p in fact.args)


def gap_of(relation: Term) -> tuple[Term, str]:
    """A relation as `gap sign 0`, with < and ≤ turned round."""
    left, right = relation.args[::-1] if "<" in relation.data else relation.args
    gap = left if right is build.zeros(right.shape) else left - right
    return gap, relation.data.replace("<", ">")


def as_property(comparison: Term) -> Term:
    """A ⪰ B as "A − B is positive semidefinite"."""
    gap, sign = gap_of(comparison)
    return build.has(gap, "positive semidefinite" if "=" in sign else "positive definite")


def for_all_entries(statement: Term) -> Term:
    """A relation or a property, said of each entry of its matrices."""
    rows, columns = statement.args[0].shape
    i = ONE if rows is ONE else fresh(build.symbol("%i"), statement)
    j = ONE if columns is ONE else fresh(build.symbol("%j"), statement)
    cells = (x if x.is_scalar else build.entry(x, i, j) for x in statement.args)
    result = with_args(statement, cells)
    for index, last in ((j, columns), (i, rows)):
        if index is not ONE:
            result = build.for_all(index, result, build.in_range(index, ONE, last))
    return result


@lru_cache(maxsize=4096)
def simpler(statement: Term) -> Term | None:
    """An equivalent statement of a more basic kind."""
    match statement:
        case Term(Op.NOT, (inner,)) if (opposite := negated(inner)).op is not Op.NOT:
            return opposite
        case Term(Op.RELATION, _, "<<" | "<<=" | ">>" | ">>="):
            return as_property(statement)
        case Term(Op.RELATION, (a, b), "!=") if not a.is_scalar:
            return relation(build.trace(transpose(a - b) * (a - b)), ">", ZERO)
        case Term(Op.RELATION, (a, b), sign) if not a.is_scalar and sign != "=":
            return for_all_entries(statement)
        case Term(Op.RELATION, (Term(Op.NORM, (x,), "inf"), bound), "<" | "<="):
            return for_all_entries(with_args(statement, [build.function("abs", x), bound]))
        case Term(Op.RELATION, (a, Term(Op.NORM, _, "inf") as b), ">" | ">=" as sign):
            return relation(b, sign.replace(">", "<"), a)
        case Term(Op.IS, (x,), quality) if x.is_scalar and quality in OF_A_SCALAR:
            return relation(x, OF_A_SCALAR[quality], ZERO)
        case Term(Op.IS, (x,), "natural") if x.is_scalar:
            return build.all_of(build.has(x, "integer"), relation(x, ">=", ONE))
        case Term(Op.IS, (x,), quality) if equation := build.as_equation(x, quality):
            return equation
        case Term(Op.IS, (x,), "orthogonal"):
            return build.equal(transpose(x) * x, build.identity(x.rows))
        case Term(Op.IS, (x,), "full column rank"):
            return build.has(transpose(x) * x, "invertible")
        case Term(Op.IS, (x,), "full row rank"):
            return build.has(x * transpose(x), "invertible")
    return None


def holds(world: World, statement: Term) -> bool:
    if statement in world.facts or world.known.absurd:
        return True
    match statement:
        case Term(Op.IS, (x,), quality) if _is_declared(world, x, quality):
            return True
        case Term(Op.RELATION, (x, zero), ">=") | Term(Op.RELATION, (zero, x), "<="):
            if zero is ZERO and _is_a_square(x):
                return True
        case Term(Op.AND, parts):
            return world.holds(*parts)
        case Term(Op.OR, parts):
            by_z3 = world.careful and not world.known.busy("z3")
            return any(map(world.holds, parts)) or (by_z3 and arithmetic.entails(world, statement))
        case Term(Op.FORALL):
            return _holds_for_all(world, statement)
    if (basic := simpler(statement)) is not None:
        return holds(world, basic)
    match statement:
        case Term(Op.RELATION, (left, right), sign) if left.is_scalar:
            return world.is_(world.scalar(left) - world.scalar(right), sign)
        case Term(Op.RELATION, (left, right)):
            return world.vanishes(left - right)
        case Term(Op.IS, (x,), "integer"):
            return x.is_scalar and is_integer(world, world.scalar(x))
        case Term(Op.IS, (x,), "invertible"):
            return definite.is_invertible(world, world.matrix(x), x.rows)
        case Term(Op.IS, (x,), "positive definite" | "positive semidefinite" as quality):
            level = definite.level(world, world.matrix(x), x.rows)
            return level == definite.DEFINITE or definite.NAMES.get(level) == quality
    return False


def _is_a_square(term: Term) -> bool:
    """Whether the term, as written, is made of squares and magnitudes."""
    match term:
        case Term(Op.POW, (_, exponent)):
            return term.is_scalar and (build.value_of(exponent) or 1) % 2 == 0
        case Term(Op.SUM, (_, inner, _, _)) | Term(Op.EXPECTATION, (inner,)):
            return _is_a_square(inner)
        case Term(Op.ADD | Op.MUL | Op.DIV, parts):
            return all(map(_is_a_square, parts))
    return term.op in (Op.NUMBER, Op.NORM) or scalars.is_call(term, "abs")


def _is_declared(world: World, x: Term, quality: str) -> bool:
    if quality != "integer" and not world.known.has(x, quality):
        quantifiers.at_indices(world, [x])
    return world.known.has(x, quality)


def _holds_for_all(world: World, statement: Term) -> bool:
    variable, body, domain = statement.args
    match domain.args:
        case (_, Term(Op.RELATION, (first, _)), Term(Op.RELATION, (_, last))) if (
            variable not in first.free | last.free
            and domain is build.in_range(variable, first, last)
        ):
            return holds(world, world.opened(build.total(variable, body, first, last))[1])
    _, body, domain = world.attempt.unbound(statement)
    return holds(world.assuming(domain), body)


def is_integer(world: World, poly: Poly) -> bool:
    def whole(atom: Term) -> bool:
        declared = world.known.has(atom, "integer") or atom in world.ranges
        return declared or is_indicator(atom) or scalars.is_call(atom, "floor")

    natural_powers = all(k > 0 and k % 1 == 0 for powers in poly for _, k in powers)
    if natural_powers and all(c % 1 == 0 for c in poly.values()) and all(map(whole, poly.atoms)):
        return True
    return any(world.known.has((p - p.constant // 1).term, "integer") for p in (poly, -poly))

"""The meaning of relations, sets, distributions and words such as "symmetric"."""

from collections.abc import Iterable
from itertools import combinations, product

from symreg.errors import ShapeError
from symreg.read import names
from symreg.read.choices import Doubt
from symreg.read.declarations import declared_by, marks_on
from symreg.read.meaning import symbols
from symreg.read.meaning.algebra import spread_over
from symreg.read.meaning.context import Context, rule
from symreg.read.meaning.implied import is_given
from symreg.read.meaning.indices import count, counter
from symreg.read.structure.binders import free_names, span_of
from symreg.read.syntax import FormulaError, Node, listed
from symreg.read.vocabulary import qualities
from symreg.read.vocabulary.spellings import LAWS
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import INFINITY, TRUE, ZERO
from symreg.terms.sizes import Mismatch, describe, need_square
from symreg.terms.walk import conjuncts, subterms

_EQUALITIES = (":=", "=:", "equiv")
# A letter that may mean something else as a law's last parameter, and the power that converts it.
_DEVIATION = "the variance", "the standard deviation", 2
_PRECISION = "the variance", "the precision", -1
_SCALE = "a rate", "a scale", -1
_OTHER_PARAMETERS = {
    "normal": {r"\sigma": _DEVIATION, "s": _DEVIATION, r"\tau": _PRECISION},
    "exponential": dict.fromkeys([r"\theta", r"\beta", r"\mu", r"\tau"], _SCALE),
    "gamma": dict.fromkeys([r"\theta", r"\beta"], _SCALE),
}
# What a mark on ℝ, ℕ, ℤ or 𝕊 says of the members.
_MARKS = {"_+": ">=", "^+": ">", "_++": ">", "^++": ">", "_>0": ">", "_>=0": ">=", "^>=0": ">="}
_MARKS |= {"_-": "<=", "_--": "<", "_<0": "<", "_<=0": "<=", "^>0": ">", "^*": "!=", "_0": ">="}


def all_of(parts: Iterable[Term]) -> Term:
    return build.all_of(*conjuncts(*parts))


@rule("chain")
def _chain(context: Context, node: Node) -> Term:
    links = list(zip(node.args, node.data, node.args[1:]))
    if "order" in context.usage.operators and set(node.data) == {"="}:
        # A remainder may not be dropped on the way, though each link would allow it.
        links += [(node.args[0], "=", side) for side in node.args[2:]]
    return all_of(
        _link(context, left, sign, right)
        for lefts, sign, rights in links
        for left, right in product(listed(lefts), listed(rights))
    )


def _link(context: Context, left: Node, sign: str, right: Node) -> Term:
    if sign == "in":
        return _member_of(context, left, right)
    if sign in ("sim", "iid", "drawn"):
        return _distributed(context, left, right, sign)
    sign = "=" if sign in _EQUALITIES else sign
    if sign not in build.RELATIONS:
        cause = "this relation cannot be checked; state an equation or an inequality"
        at = right.at._replace(start=left.at.end) if left.at.source == right.at.source else right.at
        raise FormulaError(cause, at._replace(start=at.end - len(at.text.lstrip())))
    if left.kind == "apply" and left.data[0] == "rank" and sign == "=":
        return _rank(context, left, right)
    if left.is_a("integral", False) and sign == "=" and left.args[0].stem in free_names(right):
        context.note("an integral without limits is an antiderivative")
        left, right = left.args[1], right.new("derivative", right, left.args[0], data=(0, False))
    sides = context.terms([left, right])
    if sign[:2] in ("<<", ">>"):
        if all(side.is_scalar or side.is_vector for side in sides):
            sign = sign[1:]  # between vectors it compares the entries
        else:
            sides = [context.square(side) for side in sides]
    elif sign[0] in "<>" and ZERO in sides and any(x.rows is x.columns is not ONE for x in sides):
        by_entries = context.prefers("an order on a matrix", ("comparing entries", "definiteness"))
        sign = sign if by_entries else sign[0] + sign
    digits = right.data.partition(".")[2] if right.kind == "number" and sign == "=" else ""
    if digits and not sides[0].free and context.departs(right.at, "rounded"):
        gap = build.function("abs", build.sub(*sides))
        return build.relation(gap, "<=", build.decimal(f"0.{'0' * len(digits)}5"))
    vectors, is_order = any(x.is_vector for x in sides), sign in ("<", "<=", ">", ">=")
    a, b = spread_over(context, sides, vectors) if is_order or not vectors else context.alike(sides)
    return build.relation(a, sign, b)


def _rank(context: Context, left: Node, right: Node) -> Term:
    matrix, rank = context.term(left.args[0]), context.term(right)
    if rank not in matrix.shape:
        raise left.error("a rank is understood only where it is full")
    return build.has(matrix, "full column rank" if rank is matrix.columns else "full row rank")


def _member_of(context: Context, subject: Node, space: Node) -> Term:
    x = context.term(subject)
    if space.is_a("infixed", "∖") and space.args[1].data == "SS":
        excluded = build.relation(x, "!=", context.term(space.args[1].args[0]))
        return all_of([_member_of(context, subject, space.args[0]), excluded])
    declared = declared_by(space)
    if declared is None:
        raise space.error(r"expected a set such as \mathbb{R}^n, [0, 1] or \{-1, 1\}")
    shape = symbols.shape_of(context, repr(space), declared)
    context.fit(x.shape, shape)
    x = context.sizes.current(x)
    if x.shape != tuple(map(context.sizes.value, shape)) and x is not ZERO:
        raise Mismatch(
            f"{subject.text} is {describe(x.shape)}, not {describe(shape)}", [x.shape, shape]
        )
    if space.core.kind == "name":
        return _in_number_set(x, space)
    ranges = [(counter(x, name=i), side) for i, side in zip("ij", x.shape) if side is not ONE]
    entry = build.entry(x, *[index for index, _ in ranges]) if ranges else x
    said = _in_listed_set(context, entry, space.core)
    for index, side in reversed(ranges):
        said = build.for_all(index, said, build.in_range(index, ONE, side))
    return said


def _in_number_set(x: Term, space: Node) -> Term:
    letter = names.letter(space.core.data)
    marks = marks_on(space)
    marks = ["_0"] if {*marks} == {"_0", "^+"} else marks
    if len(marks) > 1 or (marks and marks[0] not in _MARKS):
        raise space.error("cannot tell which set this is")
    sign = _MARKS[marks[0]] if marks else ""
    if letter == "S":
        definite = {">=": "positive semidefinite", ">": "positive definite"}
        return build.has(x, definite.get(sign, "symmetric"))
    if letter == "N" and (not marks or marks[0] in ("_+", "^+", "^*", "_>0")):
        return build.has(x, "natural")
    said = [build.has(x, "integer")] if letter in "NZ" else []
    return all_of([*said, *([build.relation(x, sign, ZERO)] if sign else [])])


def _in_listed_set(context: Context, x: Term, values: Node) -> Term:
    if ends := span_of(values):
        first, last = context.terms(ends)
        count(context, last)
        return build.in_range(x, first, last)
    if values.data.strip(",") == "SS":
        return build.any_of(*[build.equal(x, value) for value in context.terms(values.args)])
    if values.data[2:] != "," or "S" in values.data:
        raise values.error("cannot tell which set this is")
    low, high = context.terms(values.args)
    above = build.relation(low, "<" if values.data[0] == "(" else "<=", x)
    below = build.relation(x, "<" if values.data[1] == ")" else "<=", high)
    return all_of([above] * (INFINITY not in subterms(low)) + [below] * (high is not INFINITY))


def _distributed(context: Context, subject: Node, law: Node, sign: str) -> Term:
    x = context.term(subject)
    *letters, call = listed(law, "product")
    letters += call.args[: call.kind == "call"]
    parameters = call.args[call.kind == "call" :]
    written = "".join(names.letter(str(part.stem)) for part in letters)
    name = LAWS.get(call.data[0] if call.kind == "apply" else written.lower())
    if written == "B" and parameters[-1].data in ("b", r"\beta"):
        name = "beta"
    if name == "uniform" and law.text.endswith(r"\}"):
        raise law.error("a uniform distribution is understood only on an interval")
    if any(str(part.stem).endswith("+") for part in letters):
        name = None  # as for a half-normal N₊
    if name is None and sign == "drawn":
        drawn = context.terms(listed(subject, "group"))
        return all_of(build.has(_whole(x), "random") for x in drawn)
    if name is None:
        raise law.error(f"unknown distribution; the known ones: {', '.join(build.LAWS)}")
    if len(parameters) != len(build.LAWS[name]):
        raise law.error(f"the {name} distribution takes: {', '.join(build.LAWS[name])}")
    values = context.terms(parameters)
    values[-1] = last_parameter(context, name, values[-1])
    if name == "normal":
        context.alike([x, values[0]])
        context.fit((x.rows, x.rows), values[1].shape)
    if sign == "iid":
        context.assume(build.independent(_whole(x), identical=True))
    return build.distributed(context.sizes.current(x), name, *context.current(*values))


def last_parameter(context: Context, law: str, written: Term) -> Term:
    letter = names.letter(written.data) if written.op is Op.SYMBOL else ""
    if letter not in _OTHER_PARAMETERS.get(law, ()):
        return written
    usual, other, power = _OTHER_PARAMETERS[law][letter]
    kept = context.prefers(f"${written.data}$", (usual, other), doubt=Doubt.CONVENTION)
    return written if kept else build.power(written, power)


def _whole(x: Term) -> Term:
    """What is random, where it is said of x_i."""
    return x.args[0] if x.op is Op.ENTRY and x.args[1].op is Op.SYMBOL else x


@rule("quality")
def _quality(context: Context, node: Node) -> Term:
    word, nodes = node.data, listed(node.args[0])
    subjects = [] if word in ("function", "real") else context.terms(nodes)
    if word in qualities.SHAPES or not subjects:
        return TRUE
    if word in qualities.JOINT:
        return _jointly(context, word, subjects)
    if word in qualities.WITH_VALUE:
        moment = build.expectation if word == "mean" else build.variance
        value = context.term(node.args[1])
        return all_of([build.equal(*context.alike([moment(x), value])) for x in subjects])
    if word in qualities.SQUARE:
        subjects = [need_square(f"being {word}", context.square(x)) for x in subjects]
    return all_of([qualities.MEANINGS[word](subject) for subject in subjects])


def _jointly(context: Context, word: str, subjects: list[Term]) -> Term:
    wholes = list(map(_whole, subjects))
    if word == "random":
        wholes = [whole for whole in wholes if not is_given(context, whole)]
    if word == "constant":
        context.found.constants |= {whole.data for whole in wholes}
        return TRUE
    said = [build.has(x, "random") for x in wholes if x.op in (Op.SYMBOL, Op.MEMBER, Op.ENTRY)]
    if word == "uncorrelated":
        if len(subjects) == 1:
            raise ShapeError("name the things that are uncorrelated")
        said += [build.equal(build.covariance(*pair), ZERO) for pair in combinations(subjects, 2)]
    elif word != "random":
        said.append(build.independent(*wholes, identical=word == "iid"))
    # These speak of whole families, so no "for all" may be put round them.
    context.found.facts |= {fact: fact for fact in said}
    return TRUE


@rule("and", "or", "not", "implies", "iff", "where")
def _connected(context: Context, node: Node) -> Term:
    parts = [context.statement(part) for part in node.args]
    if node.kind in ("and", "or"):
        return all_of(parts) if node.kind == "and" else build.any_of(*parts)
    if node.kind == "not":
        return build.negation(parts[0])
    forward, backward = build.implies(*parts), build.implies(*parts[::-1])
    return {"implies": forward, "where": backward}.get(node.kind) or build.all_of(forward, backward)

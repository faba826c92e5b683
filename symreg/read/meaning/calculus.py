"""The meaning of sums, products, integrals, limits and extrema."""

from collections.abc import Iterator
from contextlib import contextmanager

from symreg.read import names
from symreg.read.meaning.assumptions import quantified
from symreg.read.meaning.context import Context, rule
from symreg.read.meaning.indices import AS_LISTED, count
from symreg.read.meaning.members import orders
from symreg.read.meaning.statements import all_of
from symreg.read.structure.binders import free_names, is_index
from symreg.read.syntax import Node, listed, walk
from symreg.terms import ONE, Op, Term, build, unlisted
from symreg.terms.build import TRUE, ZERO
from symreg.terms.walk import fresh, substitute

_EXTREMA = {"min": Op.MINIMUM, "inf": Op.MINIMUM, "max": Op.MAXIMUM, "sup": Op.MAXIMUM}
_EXTREMA |= {"argmin": Op.ARGMIN, "argmax": Op.ARGMAX}
_MULTIPLIED = (*"ABHJMQUW", r"\Sigma", r"\Lambda")


@contextmanager
def _running(context: Context, node: Node, first: Term, last: Term | None) -> Iterator[Term]:
    """Bind an index. Without a last value, it runs through whatever it indexes."""
    if node.kind != "name":
        raise node.error("expected a letter as the index")
    index = build.symbol(node.data)
    with context.binding({node.data: index}):
        context.ranges[index] = first, last or context.open(node)
        context.unbounded = context.unbounded - {index} if last else context.unbounded | {index}
        if last is None:
            context.sizes.suggest(context.open(node), context.sizes.open(("index", node.data)))
        elif context.usage.unbounded and first is ONE and last.free.isdisjoint(context.ranges):
            context.sizes.suggest(context.sizes.open(("index", node.data)), last)
        yield index


@rule("bigsum")
def _indexed(context: Context, node: Node) -> Term:
    letter, body, first, last, condition = node.args
    start = ONE if first.kind == "none" else context.term(first)
    end = None if last.kind == "none" else context.term(last)
    if not (end and first.kind != "none") and not is_index(letter, body):
        if end is None and not letter.is_index_letter:
            raise letter.error(f"say which values {letter.text} takes")
        # No array shows which values are meant, as in Σₜ γᵗ.
        if first.kind == condition.kind == "none" and context.departs("a sum", "starting at 0"):
            start, end = ZERO, end or build.INFINITY
        elif last.kind == condition.kind == "none" and context.departs("a sum", "endless"):
            end = build.INFINITY
    elif first.kind == "none" and context.usage.from_zero:
        start = ZERO if context.departs("a sum", "starting at 0") else start
    elif end is None and context.usage.last_entry > 1 and context.departs(*AS_LISTED):
        end = build.number(context.usage.last_entry)
    count(context, start, end or ONE)
    if end and end.op is Op.MEMBER:
        context.assume(build.has(end, "natural"))
    for name in free_names(condition, first) if end is None else ():
        if outer := context.ranges.get(build.symbol(name)):  # j ≠ i runs as far as i does
            context.sizes.suggest(context.open(letter), outer[1])
    with _running(context, letter, start, end) as index:
        term = _counted(context, node)
    for x in listed(body, "product") if node.data == "prod" else ():
        _refuse_a_matrix(context, x.core)
    if end is None:
        end = context.open(letter)
        count(context, end)
        if letter.data in context.usage.counters:  # not in a built-in function
            context.found.ends[letter.data] = end
    return (build.total if node.data == "sum" else build.product)(index, term, start, end)


def _refuse_a_matrix(context: Context, factor: Node) -> None:
    """Factors that were guessed to be scalars would commute."""
    is_guessed = factor.kind == "index" and factor.key in context.found.guessed
    if is_guessed and len(factor.indices) == 1 and names.letter(factor.stem) in _MULTIPLIED:
        cause = f"a product of matrices over a range is not understood; is {factor.text} a scalar?"
        raise factor.error(cause)


def _counted(context: Context, node: Node) -> Term:
    """The body of a sum or product, where its condition holds."""
    term, condition = context.term(node.args[1]), node.args[-1]
    if condition.kind == "none":
        return term
    neutral = ONE if node.data == "prod" else ZERO
    return build.cases((term, context.statement(condition)), (neutral, TRUE))


@rule("among")
def _among(context: Context, node: Node) -> Term:
    element, region = node.args
    name = unlisted.named(unlisted.SET, region.key.replace("#", r"\cdot"))
    context.found.unspecified.add(region.spelled)
    return build.relation(build.apply(name, context.terms([element, *region.indices])), ">", ZERO)


@rule("values")
def _over_values(context: Context, node: Node) -> Term:
    """Any finite list of values. With a weight on each, it stands for any integral as well."""
    letter, is_integral = node.args[0], node.data == "int"
    densities = any(map(context.usage.is_density, context.usage.separators))
    if is_integral and not densities and letter.stem in free_names(*context.goals):
        raise node.error("an integral needs its limits")  # it may be an antiderivative
    with _bound(context, letter, scalar=False) as variable:
        term = context.expanded(build.for_all(variable, _counted(context, node))).args[1]
    name = letter.spelled.rstrip("'")
    k = fresh(build.symbol(unlisted.named(unlisted.INDEX, letter.spelled)), term)
    value = build.member(unlisted.named(unlisted.VALUE, f"{name}#"), [k], variable.shape)
    term = context.sizes.current(substitute(term, {variable: value}))
    if is_integral:
        weight = build.member(unlisted.named(unlisted.WEIGHT, f"{name}#"), [k])
        term = build.mul(term, build.function("exp", weight))
        context.note(f"an integral over ${name}$ is any weighted sum")
    length = build.symbol(unlisted.named(unlisted.LENGTH, name))
    context.assume(build.has(length, "natural"))
    context.found.unspecified.add(rf"\text{{range of }} {name}")
    return (build.product if node.data == "prod" else build.total)(k, term, ONE, length)


@contextmanager
def _bound(context: Context, node: Node, scalar: bool) -> Iterator[Term]:
    """The variable of an integral, a limit or an extremum."""
    name = node.spelled
    variable = build.symbol(name) if scalar else context.term(node)
    if variable.op is not Op.SYMBOL:
        variable = Term(Op.SYMBOL, (), name, variable.shape)
    if node.kind == "index" and node.key in context.usage.summed:
        raise node.error("cannot vary one member of a family that is summed over")
    if scalar and (context.scope.is_array(name) or names.is_bold(name)):
        raise node.error("only a scalar variable is understood here")
    with context.binding({name: variable}):
        yield variable


@rule("integral")
def _integral(context: Context, node: Node) -> Term:
    if not node.data:
        if node.args[0].stem in free_names(*context.goals):
            raise node.error("an integral needs its limits")
        context.note("an integral without limits is over all real numbers")
    low, high = context.terms(node.args[2:])
    with _bound(context, node.args[0], scalar=True) as variable:
        return build.integral(variable, context.term(node.args[1]), low, high)


def _assumed_of(context: Context, variable: Node) -> Term:
    """What the assumptions say of a variable that is now bound, which facts do not reach."""
    name, term = variable.stem, context.local[variable.spelled]
    about = [statement for statement in context.scope.said_of(name) if not statement.head]
    trees = [tree for tree in map(context.grouped, about) if name in free_names(tree)]
    if any(part.kind in ("extremum", "limit") for part in walk(*trees)):
        return TRUE
    said = [quantified(context, tree) for tree in trees]
    return all_of([fact for fact in said if term in fact.free])


@rule("limit")
def _limit(context: Context, node: Node) -> Term:
    point = context.term(node.args[2])
    with _bound(context, node.args[0], scalar=True) as variable:
        said = orders(_assumed_of(context, node.args[0]))
        below = {(low, high) for low, high, is_strict in said if is_strict}
        side = "+" if (point, variable) in below else "-" if (variable, point) in below else ""
        return build.limit(variable, context.term(node.args[1]), point, node.data or side)


@rule("extremum")
def _extremum(context: Context, node: Node) -> Term:
    letter, body, condition = node.args
    if is_index(letter, body) and (letter.is_index_letter or letter.data in "cpq"):
        with _running(context, letter, ONE, None) as variable:
            term = context.term(body)
            domain = TRUE if condition.kind == "none" else context.statement(condition)
        if not condition.is_a("chain", ("in",)) and len(condition.args) != 3:
            count(context, context.open(letter))
            whole = build.in_range(variable, ONE, context.open(letter))
            domain = whole if domain is TRUE else build.all_of(whole, domain)
        elif len(condition.args) == 3:
            domain = build.all_of(build.has(variable, "integer"), *domain.args)
    else:
        with _bound(context, letter, scalar=False) as variable:
            term = context.term(body)
            unsaid = condition.kind == "none"
            domain = _assumed_of(context, letter) if unsaid else context.statement(condition)
    return build.extremum(_EXTREMA[node.data], context.sizes.current(variable), term, domain)

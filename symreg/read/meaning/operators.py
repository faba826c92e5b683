"""The meaning of named operators, such as log, tr, diag, max and E."""

import re
from collections.abc import Callable

from symreg.read.choices import Doubt
from symreg.read.meaning.brackets import arranged
from symreg.read.meaning.chance import probability, unconditional
from symreg.read.meaning.context import Clash, Context, rule
from symreg.read.meaning.indices import counter, entrywise, over_range
from symreg.read.syntax import FormulaError, Node
from symreg.read.vocabulary.spellings import MOMENTS
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO

_LARGE = frozenset("dkmnKMNT")  # counts, of which O(n²) states a rate of growth


@rule("apply")
def _apply(context: Context, node: Node) -> Term:
    name, separators, primes = node.data
    if name in MOMENTS and name != "P" and "|" in separators:
        return context.term(unconditional(context, node))
    if set(separators) - {","} and name != "P":
        raise node.error("this separator is not understood")
    if name in _SPECIAL and not primes:
        return _SPECIAL[name](context, node)
    if name not in build.FUNCTIONS and name not in _OPERATORS:
        raise node.error(f"{name} is not understood here")
    arguments = context.terms(node.args)
    name = "Var" if name == "Cov" and len(arguments) == 1 else name
    wanted, make = _OPERATORS.get(name, (1, None))
    if len(arguments) != wanted or (make and primes):
        raise miscounted(name, wanted, node)
    if make:
        return make(*[context.square(a) if name in ("tr", "det") else a for a in arguments])
    [argument] = arguments
    if name in ("exp", "log", "sqrt") and ONE not in argument.shape:
        raise Clash(f"{name} of a matrix is not understood", node.at)
    if name == "log" and re.match(r"\W*log(?!_)", node.text) and context.usage.bases:
        options = ["natural", *(f"to base {base}" for base in sorted(context.usage.bases, key=int))]
        if (base := context.pick(r"$\log$", options, Doubt.RARE).split()[-1]) != "natural":
            return build.function(name, argument) / build.function(name, build.decimal(base))
    if not primes:
        return build.function(name, argument)
    z = argument if argument.op is Op.SYMBOL and argument.is_scalar else build.symbol("z")

    def slope(point: Term) -> Term:
        return differentiated(z, build.function(name, z), point, primes)

    return slope(argument) if argument.is_scalar else entrywise(argument, slope)


def miscounted(name: str, wanted: int, call: Node) -> FormulaError:
    return call.error(f"{name} takes {wanted} argument{'s' * (wanted > 1)}")


def differentiated(variable: Term, body: Term, point: Term, order: int) -> Term:
    for _ in range(order - 1):
        body = build.derivative(variable, body)
    return build.derivative(variable, body, point)


def _deviation(x: Term) -> Term:
    return build.function("sqrt", build.variance(x))


def _correlation(x: Term, y: Term) -> Term:
    return build.div(build.covariance(x, y), build.mul(_deviation(x), _deviation(y)))


def _diag(context: Context, node: Node) -> Term:
    if len(node.args) > 1 or node.args[0].kind == "spread":
        cells = [] if node.args[0].kind == "spread" else context.terms(node.args[:2])
        if any(ONE not in cell.shape for cell in cells):
            cells, places = context.terms(node.args), range(len(node.args))
            return build.block([[cells[i] if i == j else ZERO for j in places] for i in places])
        return build.diag(arranged(context, node, upright=True))
    inside = context.term(node.args[0])
    if ONE in inside.shape:
        return build.diag(inside)
    column = build.diagonal(context.square(inside))
    options = "its diagonal, as a vector", "its diagonal part"
    as_vector = context.prefers("diag of a matrix", options, doubt=Doubt.CONVENTION)
    return column if as_vector else build.diag(column)


def _extreme(context: Context, node: Node) -> Term:
    name = {"sup": "max", "inf": "min"}.get(node.data[0], node.data[0])
    if len(node.args) > 1:
        if any(item.kind == "spread" for item in node.args):
            raise node.error(f"write this as \\{name}_i")
        arguments = context.terms(node.args)
        context.alike([argument for argument in arguments if not argument.is_scalar])
        return build.function(name, *context.current(*arguments))
    vector = arranged(context, node, upright=True)
    if not vector.is_vector:
        error = Clash if node.args[0].is_symbol else FormulaError
        raise error(f"{name} needs two arguments, a vector or a subscript", node.at)
    i, length = counter(vector), vector.shape[vector.rows is ONE]
    op = Op.MAXIMUM if name == "max" else Op.MINIMUM
    return over_range(op, build.entry(vector, i), i, length)


def _order(context: Context, node: Node) -> Term:
    match context.terms(node.args):
        case [Term(Op.SYMBOL) as x] if x.is_scalar:
            degree = 1
        case [Term(Op.POW, (Term(Op.SYMBOL) as x, Term(Op.NUMBER, _, k)))] if k.denominator == 1:
            degree = int(k)
        case _:
            raise node.error("a remainder is understood only as O(x^k), with x a small scalar")
    if x.data in _LARGE:
        raise node.error(f"O(·) is understood only near 0, but {x.data} usually grows")
    context.note(f"${x.data}$ tends to 0")
    return build.order(x, degree)


_OPERATORS: dict[str, tuple[int, Callable[..., Term]]] = {
    "tr": (1, build.trace),
    "det": (1, build.det),
    "vec": (1, build.vec),
    "E": (1, build.expectation),
    "Var": (1, build.variance),
    "SD": (1, _deviation),
    "Cov": (2, build.covariance),
    "Corr": (2, _correlation),
}
_SPECIAL = {"diag": _diag, "order": _order, "P": probability}
_SPECIAL |= dict.fromkeys(["max", "min", "sup", "inf"], _extreme)

"""The meaning of what stands raised: powers, transposes, primes, and their limits in size."""

import math
import operator
from collections.abc import Callable

from symreg.errors import InputError
from symreg.read import names
from symreg.read.choices import Doubt
from symreg.read.meaning import symbols
from symreg.read.meaning.context import Context, rule
from symreg.read.meaning.indices import count, entrywise, part
from symreg.read.syntax import MAX_EXPONENT, Node, listed, stems, walk
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO
from symreg.terms.walk import subterms

_TURNS = ("H", "t", r"\tau")  # raised letters, other than T, that may mark a transpose


def _transposed(context: Context, written: Node, base: Term) -> Term:
    if written.is_a("number", "1"):
        return build.transpose(build.ones((context.open(written), ONE)))
    if base.op is Op.TRANSPOSE and written.kind == "index":
        return base.args[0]  # x_i stood for the transpose of a row
    if base.is_scalar and (written.kind == "sub" or written.is_a("index", "_")):
        whole, *indices = written.args
        indices = [index for script in indices for index in listed(script, "product")]
        options = "with its indices swapped", "a number that is its own transpose"
        is_entry = len(indices) == 2 and all(x.is_index_letter for x in indices)
        if is_entry and context.prefers(f"the transposed ${written.text}$", options):
            return context.term(written.on([whole, *reversed(indices)]))
    return base if base is ZERO else build.transpose(base)


@rule("transpose", "prime")
def _transpose(context: Context, node: Node) -> Term:
    """A prime that `calls` has not settled is a transpose, or the derivative of an expression."""
    inner, is_prime = node.args[0], node.kind == "prime"
    if is_prime and inner.kind == "name" and context.scope.is_function(inner.data):
        return context.term(symbols.at_parameters(context, inner, primes=1))
    base = context.term(inner)
    if not (is_prime and base.is_scalar):
        return _transposed(context, inner, base)
    if inner.is_symbol:
        raise InputError("a prime on a scalar is no transpose")
    if any(not symbol.is_scalar for symbol in base.free):
        return build.transpose(base)
    usual = [x for x in map(build.symbol, "xtz") if x in base.free]
    if not usual and len(base.free) != 1:
        raise node.error("write d/dx to say by which variable this differentiates")
    variable, *_ = usual or base.free
    context.note(f"the prime after a bracket is the derivative by ${variable.data}$")
    return build.derivative(variable, base)


@rule("dagger")
def _dagger(context: Context, node: Node) -> Term:
    matrix, inner = context.term(node.args[0]), node.args[0]
    said = context.scope.properties(inner.data) if inner.kind == "name" else set()
    turned = build.transpose(matrix)
    if "full column rank" in said:
        return build.mul(build.inverse(build.mul(turned, matrix)), turned)
    if "full row rank" in said:
        return build.mul(turned, build.inverse(build.mul(matrix, turned)))
    if said & {"invertible", "positive definite", "orthogonal"}:
        return build.inverse(matrix)
    cause = "a pseudo-inverse is understood only for a matrix of full column or row rank"
    raise node.error(cause)


def positive_part(context: Context, node: Node) -> Term:
    base, sign = context.term(node.args[0]), node.args[1].data
    text = node.args[0].text
    is_matrix = names.is_capital(text) and f"{text}^-" not in context.usage.bare
    is_matrix = ONE not in base.shape or (is_matrix and not context.scope.is_known(text))
    if node.kind == "sup" and is_matrix and sign == "+":
        return _dagger(context, node)
    if sign not in "+-" or (node.kind == "sup" and node.args[0].is_symbol and not base.is_scalar):
        raise node.args[1].error("cannot tell what this mark means here")
    context.note(f"${node.text}$ is the {'positive' if sign == '+' else 'negative'} part")
    return build.function("max", ZERO, base if sign == "+" else build.neg(base))


@rule("sup")
def _power(context: Context, node: Node) -> Term:
    inner, script = node.args
    if script.kind == "label":
        return positive_part(context, node)
    if _lacks_braces(context, node):
        raise script.error("put braces around an exponent that has a subscript, as in e^{z_1}")
    if whole := (node.data and _entry_of_power(context, node)) or _binomial(context, node):
        return whole
    is_mixed = inner.key == r"\delta_{#}" and script.is_a("name", "i", "j", "k")
    if is_mixed and context.departs(node.at, "Kronecker's delta"):
        return context.term(inner.on([*inner.args, script]))
    base = context.term(inner)
    is_turned = script.is_a("name", "T") and _is_transpose(context, node, base)
    if is_turned or (script.data in ("t", r"\tau") and context.kinds.is_transpose(node)):
        return _transposed(context, inner, base)
    if script.kind == "neg" and script.args[0].is_a("name", "T") and not base.is_scalar:
        return build.transpose(build.inverse(context.square(base)))
    if not base.is_scalar and (marked := _marked(context, node, base)):
        return marked
    exponent = context.term(script)
    turns = base is build.E and "i" in context.found.guessed and "i" not in context.usage.counters
    if turns and any(x.op is Op.MUL and build.symbol("i") in x.args for x in subterms(exponent)):
        raise script.error("complex numbers are not understood; declare i if it is real")
    _limit_size(base, exponent, node)
    if base is build.E and not exponent.is_scalar:
        if not exponent.is_vector:
            raise InputError("the exponential of a matrix is not understood")
        return build.function("exp", exponent)
    if base.is_vector:
        return _power_of_vector(context, base, exponent)
    is_unsaid = script.is_a("name", *"kntKNT") and not context.scope.said_of(script.data)
    is_unsaid = is_unsaid and base.is_scalar and script.data not in context.local
    is_horizon = is_unsaid and context.departs("an exponent", "a natural number")
    if is_horizon or not base.is_scalar or (build.value_of(base) or 0) < 0:
        count(context, exponent)
    return build.power(context.square(base), exponent)


def _lacks_braces(context: Context, node: Node) -> bool:
    """Whether this is e^z_1, where TeX gives the subscript to e."""
    inner, script = node.args
    if not (node.data and inner.args and script.kind == "name") or "^{" in node.text:
        return False
    base, known = inner.args[0], context.scope.is_known
    is_number = base.kind == "number" and base.data not in ("0", "1")
    is_e = base.data == "e" and not (known("e") or known(inner.key))
    is_mark = script.is_index_letter or names.is_capital(script.data)
    return (is_number or is_e) and (not is_mark or f"{script.data}_{{#}}" in context.usage.uses)


def _entry_of_power(context: Context, node: Node) -> Term | None:
    """A^{-1}_{ij} and A^T_{ij}: typed in this order, entries of the inverse or transpose."""
    match node.args:
        case Node("index", (Node("name") as matrix, i, j)) as entry, script:
            usual = names.is_capital(matrix.data) and (script.kind == "neg" or script.data == "T")
            usual = usual and not context.scope.is_array(entry.spelled)
            options = "an entry of the power", "the power of an entry"
            if usual and context.prefers(node.at, options):
                whole = context.term(node.new("sup", matrix, script))
                return None if whole.is_scalar else part(context, whole, [i, j])
    return None


def _binomial(context: Context, node: Node) -> Term | None:
    """C_n^k, with the scripts either way round."""
    entry, upper = node.args
    if entry.key != "C_{#}" or upper.kind == "neg" or upper.data == "T":
        return None
    if context.scope.is_known(entry.key) or "C" in context.usage.bare:
        return None
    scripts = [entry.args[1], upper]
    tops = [not {"n", "N"}.isdisjoint(stems(script)) for script in scripts]
    options = "a binomial coefficient", "one with its scripts swapped", "a power"
    usual = options[[*tops, True].index(True)]
    taken = context.pick("$C$ with two scripts", options, Doubt.CONVENTION, usual)
    scripts = scripts[::-1] if taken == options[1] else scripts
    return None if taken == options[2] else context.term(node.new("binom", *scripts))


def _marked(context: Context, node: Node, base: Term) -> Term | None:
    """A letter that stands only raised may be no power: A^H is a transpose, and x^F a name."""
    inner, letter = node.args[0], node.args[1].data
    is_label = base.op is Op.SYMBOL and node.args[1].kind == "name" and letter.isupper()
    if letter not in _TURNS and not (is_label and (base.is_vector or letter not in "DKLMNT")):
        return None
    raised = [part for part in walk(*context.trees) if part.kind == "sup"]
    elsewhere = context.usage.occurrences[letter] > sum(x.args[1].data == letter for x in raised)
    if elsewhere or context.scope.is_known(letter) or letter in context.local:
        return None
    mark = "a transpose" if letter in _TURNS else "a label"
    if not context.prefers(f"a raised ${letter}$", (mark, "a power"), letter.isupper()):
        return None
    if letter in _TURNS:
        return _transposed(context, inner, base)
    name = names.scripted(base.data, "^", letter)
    return context.found.guessed.setdefault(name, build.symbol(name, *base.shape))


def _is_transpose(context: Context, node: Node, base: Term) -> bool:
    scope, usage = context.scope, context.usage
    if base.is_scalar:
        arrays = base is ONE or any(not symbol.is_scalar for symbol in base.free)
        is_meant = arrays or (node in usage.factors and names.letter(node.core.text) in "uvwxyz")
        return context.kinds.is_transpose(node) or (is_meant and not usage.counts_with_t)
    if not usage.counts_with_t or base.rows is not base.columns:
        return True
    usual = "T" in usage.sizes or not (scope.is_declared("T") or usage.transposes)
    return context.prefers(node.at, ("a transpose", "a power"), usual)


def _power_of_vector(context: Context, base: Term, exponent: Term) -> Term:
    squared = build.value_of(exponent) == 2
    options = ["taken entry by entry", *["its squared length"] * squared]
    if context.pick("the power of a vector", options, Doubt.CONVENTION) != options[0]:
        return build.power(build.norm(base), exponent)
    if squared:
        return build.hadamard(base, base)
    return entrywise(base, lambda entry: build.power(entry, exponent), exponent)


def _limit_size(base: Term, exponent: Term, node: Node) -> None:
    times = abs(_estimate(exponent) or 1)
    while base.op is Op.POW:
        base, times = base.args[0], times * max(abs(_estimate(base.args[1])), 1)
    if times > MAX_EXPONENT and base is not build.E:
        raise node.args[-1].error(f"an exponent above {MAX_EXPONENT:,} is refused")


def _estimate(term: Term) -> float:
    """Roughly the value of a term made of numbers alone, or else 0."""
    try:
        return 0 if term.free else _value(term)
    except OverflowError:
        return math.inf
    except (KeyError, ValueError, ZeroDivisionError):
        return 0


def _value(term: Term) -> float:
    if term.op is Op.NUMBER:
        return float(term.data)
    values = [_value(part) for part in term.args]
    if term.op is Op.FUNCTION and term.data not in _ESTIMATES:
        return abs(values[0])
    return _ESTIMATES[term.data or term.op](*values)


_ESTIMATES: dict[object, Callable[..., float]] = {
    "pi": lambda: math.pi,
    "e": lambda: math.e,
    "exp": math.exp,
    "factorial": lambda x: math.gamma(x + 1),
    Op.ADD: lambda *values: sum(values),
    Op.MUL: lambda *values: math.prod(values),
    Op.NEG: operator.neg,
    Op.DIV: operator.truediv,
    Op.POW: math.pow,
}


@rule("factorial", "binom")
def _counting(context: Context, node: Node) -> Term:
    arguments = context.terms(node.args)
    if any(abs(_estimate(argument)) > MAX_EXPONENT for argument in arguments):
        raise node.error(f"the factorial of a number above {MAX_EXPONENT:,} is refused")
    if node.args[0].kind == node.kind == "factorial":
        raise node.error("the double factorial is not understood")
    count(context, *arguments)
    return build.function("binomial" if node.kind == "binom" else "factorial", *arguments)


@rule("root")
def _root(context: Context, node: Node) -> Term:
    radicand, *degree = context.terms(node.args)
    if degree and radicand.is_scalar and (build.value_of(degree[0]) or 0) % 2 == 1:
        size = build.power(build.function("abs", radicand), build.div(ONE, degree[0]))
        return build.mul(build.function("sign", radicand), size)
    if degree or ONE not in radicand.shape:
        exponent = build.div(ONE, degree[0] if degree else build.number(2))
        return build.power(context.square(radicand), exponent)
    return build.function("sqrt", radicand)

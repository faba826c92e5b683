"""The meaning of sums, products, powers, bars and matrices."""

import math
from collections.abc import Callable
from contextlib import suppress

from symreg.errors import InputError, ShapeError
from symreg.read import names, symbols
from symreg.read.calls import STATEMENTS
from symreg.read.choices import Doubt
from symreg.read.context import Context
from symreg.read.syntax import MAX_EXPONENT, FormulaError, Node, unwrapped
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO
from symreg.terms.sizes import size
from symreg.terms.walk import fresh

_NORMS = {"1": "1", "2": "2", "F": "F", r"\operatorname{Fro}": "F", r"\operatorname{fro}": "F"}
_NORMS |= {r"\operatorname{op}": "2", r"\mathcal{F}": "F"}


def spread_over(context: Context, terms: list[Term], always: bool = False) -> list[Term]:
    """The terms of a sum or a relation, with a scalar repeated where it meets an array."""
    terms = context.alike(terms)
    array = next((term for term in terms if not term.is_scalar), None)
    scalars = [term for term in terms if term.is_scalar and term is not ZERO]
    if array is None or not scalars:
        return terms
    literal = array.is_vector and all(build.value_of(term) is not None for term in scalars)
    options = "repeated for each entry", "a misfit"
    if not always and not (
        array.is_vector
        and context.choices.prefers("a scalar beside a vector", *options, _doubt(literal), literal)
    ):
        return terms
    ones = build.ones(array.shape)
    return [(ones if t is ONE else build.mul(t, ones)) if t in scalars else t for t in terms]


def _doubt(usual: bool) -> Doubt:
    return Doubt.CONVENTION if usual else Doubt.LENIENT


def _sum(context: Context, node: Node) -> Term:
    parts = [part.args[0] if part.kind == "neg" else part for part in node.args]
    terms = context.terms(parts)
    shape = next((term.shape for term in terms if term.op is not Op.ORDER), terms[0].shape)
    terms = [Term(t.op, t.args, None, shape) if t.op is Op.ORDER else t for t in terms]
    terms = spread_over(context, terms)
    shape = next((term.shape for term in terms if term is not ZERO), terms[0].shape)
    terms = [build.zeros(shape) if term is ZERO else term for term in terms]
    return build.add(*[build.neg(t) if p.kind == "neg" else t for t, p in zip(terms, node.args)])


def multiply(context: Context, factors: list[Term]) -> Term:
    if context.sizes.unsettled:
        arrays = [factor for factor in factors if not factor.is_scalar]
        for left, right in zip(arrays, arrays[1:]):
            context.sizes.unify(left.columns, right.rows)
        _unify_around_scalars(context, arrays)
    return build.mul(*map(context.sizes.current, factors))


def _unify_around_scalars(context: Context, arrays: list[Term]) -> None:
    """In A xᵀy z, the z meets the A."""
    kept: list[Term] = []
    for array in arrays:
        if kept:
            context.sizes.unify(kept[-1].columns, array.rows)
        kept.append(array)
        rows = [k for k, factor in enumerate(kept) if factor.rows is ONE]
        if (
            array.columns is ONE
            and rows
            and (rows[-1] == 0 or kept[rows[-1] - 1].columns is not ONE)
        ):
            del kept[rows[-1] :]


def _product(context: Context, node: Node) -> Term:
    return multiply(context, context.terms(node.args))


def _dot(context: Context, node: Node) -> Term:
    """A product with its signs written; between two columns it is their inner product."""
    factors: list[Term] = []
    for part, term in zip(node.args, context.terms(node.args)):
        column = next((k for k, f in reversed(list(enumerate(factors))) if not f.is_scalar), None)
        so_far = multiply(context, factors) if column is not None else ONE
        if _is_column(term) and _is_column(so_far):
            if r"\times" in node.at.text or "×" in node.at.text:
                raise FormulaError("cross products are not understood", node.at)
            options = "their inner product", "their product entry by entry"
            if context.choices.prefers("· between two vectors", *options, Doubt.CONVENTION):
                factors = [build.transpose(so_far), term]
            else:
                factors = [build.hadamard(*context.alike([so_far, term]))]
        else:
            factors += term.args if part.kind == "product" and term.op is Op.MUL else [term]
    return multiply(context, factors)


def _is_column(term: Term) -> bool:
    return term.columns is ONE and term.rows is not ONE


def _infixed(context: Context, node: Node) -> Term:
    if node.data not in "⊗⊙⊘":
        raise FormulaError("sets are understood only as events in a probability", node.at)
    result, *rest = context.terms(node.args)
    for term in rest:
        if node.data == "⊗":
            result = build.kronecker(result, term)
        elif r"\circ" in node.at.text and result.is_scalar and term.is_scalar:
            raise FormulaError("write a composition of functions as f(g(x))", node.at)
        elif result.is_scalar or term.is_scalar:
            result = build.mul(result, term) if node.data == "⊙" else _divide(context, result, term)
        else:
            term = term if node.data == "⊙" else _reciprocal(term)
            result = build.hadamard(*context.alike([result, term]))
    return result


def counter(*taken: Term, name: str = "i") -> Term:
    return fresh(build.symbol(name), *taken, *[side for term in taken for side in term.shape])


def entrywise(array: Term, function: Callable[[Term], Term], *taken: Term) -> Term:
    """The array of what the function gives for each entry."""
    i = counter(array, *taken)
    if array.is_vector:
        length = array.columns if array.rows is ONE else array.rows
        column = tabulated(i, function(build.entry(array, i)), length)
        return build.transpose(column) if array.rows is ONE else column
    j = counter(array, i, *taken, name="j")
    row = build.transpose(tabulated(j, function(build.entry(array, i, j)), array.columns))
    return build.total(i, build.mul(build.unit(i, array.rows), row), ONE, array.rows)


def tabulated(index: Term, entry: Term, length: Term) -> Term:
    if not entry.is_scalar:
        raise ShapeError("an entry must be a scalar")
    return build.total(index, build.mul(entry, build.unit(index, length)), ONE, length)


def _reciprocal(array: Term) -> Term:
    return entrywise(array, lambda entry: build.div(ONE, entry))


def _divide(context: Context, top: Term, bottom: Term) -> Term:
    if not bottom.is_vector or top.shape[::-1] == bottom.shape:
        return build.div(top, bottom)
    context.note("division by a vector is entry by entry")
    if top.is_scalar:
        return entrywise(bottom, lambda entry: build.div(top, entry), top)
    return build.hadamard(*context.alike([top, _reciprocal(bottom)]))


def _fraction(context: Context, node: Node) -> Term:
    return _divide(context, *context.terms(node.args))


def _transposed(written: Node, base: Term) -> Term:
    if base.op is Op.TRANSPOSE and written.kind == "index":
        return base.args[0]  # x_i stood for the transpose of a row
    return base if base is ZERO else build.transpose(base)


def _prime(context: Context, node: Node) -> Term:
    """What `calls` has not settled: a transpose, or the derivative of an expression."""
    inner = node.args[0]
    if inner.kind == "name" and context.scope.is_function(inner.data):
        call = symbols.at_parameters(context, inner)
        return context.term(Node("call", call.args, (1, "()"), node.at))
    base = context.term(inner)
    if not base.is_scalar:
        return _transposed(inner, base)
    if names.is_symbol(inner):
        raise InputError("a prime on a scalar is no transpose")
    if any(not symbol.is_scalar for symbol in base.free):
        return build.transpose(base)
    letters = {symbol.data: symbol for symbol in base.free}
    variable = next((letters[name] for name in "xtz" if name in letters), None)
    if variable is None and len(letters) != 1:
        raise FormulaError("write d/dx to say by which variable this differentiates", node.at)
    variable = variable or letters.popitem()[1]
    context.note(f"the prime after a bracket is the derivative by ${variable.data}$")
    return build.derivative(variable, base)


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
    raise FormulaError(cause, node.at)


def _positive_part(context: Context, node: Node) -> Term:
    base, sign = context.term(node.args[0]), node.args[1].data
    if node.kind == "sup" and ONE not in base.shape and sign == "+":
        return _dagger(context, node)
    if sign not in "+-" or (
        node.kind == "sup" and names.is_symbol(node.args[0]) and not base.is_scalar
    ):
        raise FormulaError("cannot tell what this mark means here", node.args[1].at)
    context.note(f"${node.at.text}$ is the {'positive' if sign == '+' else 'negative'} part")
    return build.function("max", ZERO, base if sign == "+" else build.neg(base))


def _power(context: Context, node: Node) -> Term:
    inner, script = node.args
    if script.kind == "label":
        return _positive_part(context, node)
    if node.data and inner.kind == "index" and len(inner.args) == 3:
        if whole := _entry_of_power(context, node):
            return whole
    base = context.term(inner)
    if script.is_a("name", "T") and _is_transpose(context, node, base):
        return _transposed(inner, base)
    if script.kind == "neg" and script.args[0].is_a("name", "T") and not base.is_scalar:
        return build.transpose(build.inverse(context.square(base)))
    exponent = context.term(script)
    _limit_size(base, exponent, node)
    if base is build.E and not exponent.is_scalar:
        if not exponent.is_vector:
            raise FormulaError("the exponential of a matrix is not understood", node.at)
        return build.function("exp", exponent)
    if base.is_vector and (build.value_of(exponent) or 0) > 0:
        return _power_of_vector(context, base, exponent)
    if not base.is_scalar or (build.value_of(base) or 0) < 0:
        symbols.count(context, exponent)
    return build.power(context.square(base), exponent)


def _entry_of_power(context: Context, node: Node) -> Term | None:
    """A^{-1}_{ij} and A^T_{ij}: typed in this order, they are entries of the inverse or transpose."""
    (matrix, *indices), script = node.args[0].args, node.args[1]
    if matrix.kind != "name" or not names.is_capital(matrix.data):
        return None
    if not (script.kind == "neg" or script.is_a("name", "T")):
        return None
    options = "an entry of the power", "the power of an entry"
    if not context.choices.prefers(f"${node.at.text}$", *options, Doubt.GROUPING):
        return None
    if context.scope.is_array(names.spelled(node.args[0])):
        return None
    whole = context.term(Node("sup", [matrix, script], False, node.at))
    return None if whole.is_scalar else symbols.part(context, whole, indices)


def _is_transpose(context: Context, node: Node, base: Term) -> bool:
    scope, usage = context.scope, context.usage
    if base.is_scalar:
        arrays = any(not symbol.is_scalar for symbol in base.free)
        return context.kinds.is_transpose(node) or (arrays and not usage.counts_with_t)
    if not usage.counts_with_t or base.rows is not base.columns:
        return True
    usual = "T" in usage.sizes or not (scope.is_declared("T") or usage.transposes)
    options = "a transpose", "a power"
    return context.choices.prefers(f"${node.at.text}$", *options, Doubt.GROUPING, usual)


def _power_of_vector(context: Context, base: Term, exponent: Term) -> Term:
    squared = build.value_of(exponent) == 2
    options = ["taken entry by entry", *["its squared length"] * squared]
    if context.choices.pick("the power of a vector", options, Doubt.CONVENTION) != options[0]:
        return build.power(build.norm(base), exponent)
    if squared:
        return build.hadamard(base, base)
    return entrywise(base, lambda entry: build.power(entry, exponent), exponent)


def _limit_size(base: Term, exponent: Term, node: Node) -> None:
    times = abs(_estimate(exponent) or 1)
    while base.op is Op.POW:
        base, times = base.args[0], times * max(abs(_estimate(base.args[1]) or 1), 1)
    if times > MAX_EXPONENT and base is not build.E:
        raise FormulaError(f"an exponent above {MAX_EXPONENT:,} is refused", node.args[-1].at)


def _estimate(term: Term) -> float | None:
    """Roughly the value of a term made of numbers alone."""
    if term.free:
        return None
    values = [_estimate(part) for part in term.args]
    known = [value for value in values if value is not None]
    if len(known) < len(values):
        return None
    with suppress(ValueError, ZeroDivisionError):
        try:
            return _ESTIMATES[term.op](term, known) if term.op in _ESTIMATES else None
        except OverflowError:
            return math.inf
    return None


_ESTIMATES: dict[Op, Callable[[Term, list[float]], float | None]] = {
    Op.NUMBER: lambda term, _: float(term.data),
    Op.CONSTANT: lambda term, _: {"pi": math.pi, "e": math.e}.get(term.data),
    Op.ADD: lambda _, values: sum(values),
    Op.NEG: lambda _, values: -values[0],
    Op.MUL: lambda _, values: math.prod(values),
    Op.DIV: lambda _, values: values[0] / values[1],
    Op.POW: lambda _, values: math.pow(*values),
    Op.FUNCTION: lambda term, values: {
        "exp": math.exp,
        "factorial": lambda x: math.gamma(x + 1),
    }.get(term.data, abs)(values[0]),
}


def _counting(context: Context, node: Node) -> Term:
    arguments = context.terms(node.args)
    if any(abs(_estimate(argument) or 0) > MAX_EXPONENT for argument in arguments):
        raise FormulaError(f"the factorial of a number above {MAX_EXPONENT:,} is refused", node.at)
    if node.args[0].kind == "factorial" and node.kind == "factorial":
        raise FormulaError("the double factorial is not understood", node.at)
    symbols.count(context, *arguments)
    return build.function("binomial" if node.kind == "binom" else "factorial", *arguments)


def _root(context: Context, node: Node) -> Term:
    radicand, *degree = context.terms(node.args)
    if degree or ONE not in radicand.shape:
        exponent = build.div(ONE, degree[0] if degree else build.number(2))
        return build.power(context.square(radicand), exponent)
    return build.function("sqrt", radicand)


def _bars(context: Context, node: Node) -> Term:
    inside = context.term(node.args[0])
    if inside.is_scalar:
        return build.function("abs", inside)
    options = ["its absolute values", "its length" if inside.is_vector else "its determinant"]
    taken = context.choices.pick(f"${node.at.text}$", options, Doubt.CONVENTION, options[1])
    if taken == options[0]:
        return build.function("abs", inside)
    return build.norm(inside) if inside.is_vector else build.det(context.square(inside))


def _norm(context: Context, node: Node, script: Node | None = None) -> Term:
    inside = context.term(node.args[0])
    if script is not None and script.kind == "sub" and script.args[0].is_a("name", r"\ell"):
        script = script.args[1]
    if script is not None and script.kind == "index" and names.stem(script) in (r"\ell", "L"):
        script = script.args[1]
    kind = "" if script is None else "inf" if script.kind == "infinity" else _NORMS.get(script.data)
    if kind is None and script is not None:
        return _weighted_norm(context, inside, script)
    if inside.is_scalar:
        return build.function("abs", inside)
    if inside.is_vector:
        return build.norm(inside, kind if kind in ("1", "inf") else "2")
    if kind in ("", "2"):
        options = "the spectral norm", "the Frobenius norm"
        doubt = Doubt.LENIENT if kind else Doubt.GROUPING
        subject = f"${node.at.text}{'_2' * bool(kind)}$"
        kind = "2" if context.choices.prefers(subject, *options, doubt, bool(kind)) else "F"
    return build.norm(inside, kind or "F")


def _weighted_norm(context: Context, inside: Term, script: Node) -> Term:
    """The p-norm, and the norm that a matrix gives."""
    if script.kind == "label" or script.is_a("number", "0") or not inside.is_vector:
        raise FormulaError("this norm is not understood", script.at)
    weight = context.term(script)
    if not weight.is_scalar:
        return build.function("sqrt", multiply(context, [build.transpose(inside), weight, inside]))
    i = counter(inside, weight)
    body = build.power(build.function("abs", build.entry(inside, i)), weight)
    return build.power(
        build.total(i, body, ONE, size(build.mul(*inside.shape))), build.div(ONE, weight)
    )


def _subscript(context: Context, node: Node) -> Term:
    base, *scripts = node.args
    if base.kind == "norm" and len(scripts) == 1:
        return _norm(context, base, scripts[0])
    if base.kind == "abs" and scripts[0].data in ("1", "2") and len(scripts) == 1:
        return _norm(context, base, scripts[0])
    if scripts[0].kind == "label":
        return _positive_part(context, node)
    if base.is_a("number", "0", "1"):
        return symbols.filled(context, base.data, scripts)
    if base.kind == "group" and base.data[0] == "⟨" and scripts[0].data == "F":
        return context.term(base)
    if len(scripts) == 1 and scripts[0].kind == "product":
        scripts = list(scripts[0].args)
    return symbols.part(context, context.term(base), scripts)


def _group(context: Context, node: Node) -> Term:
    opening, separators = node.data[0], node.data[2:]
    if opening == "⟨":
        if separators not in (",", "|"):
            raise FormulaError("an inner product needs two arguments", node.at)
        left, right = context.alike(context.terms(node.args))
        build.equal(left, right)
        if left.rows is ONE:
            return build.mul(left, right if right.is_scalar else build.transpose(right))
        inner = build.mul(build.transpose(left), right)
        return inner if inner.is_scalar else build.trace(inner)
    if not separators:
        if node.args[0].kind in STATEMENTS and opening == "[":
            return build.indicator(context.statement(node.args[0]))
        return context.meaning(node.args[0])
    if opening == "S" or len(set(separators)) > 1 or separators[0] not in ",;":
        raise FormulaError("expected a value here, not a set or a condition", node.at)
    return arranged(context, node, _is_upright(context, node))


def _is_upright(context: Context, node: Node) -> bool:
    """Whether a list is a column. (a, b) is one, but in (a, b)ᵀ it is a row."""
    if node.data[2] == ";":
        return True
    after = node.at.source[node.at.end :].lstrip()
    if after.startswith(("^", "'")):
        return False
    usual = node.data[0] == "(" or node.args[0].kind == "spread" and node.data[0] != "["
    return context.choices.prefers(
        f"${node.at.text}$", "a column", "a row", Doubt.CONVENTION, usual
    )


def arranged(context: Context, node: Node, upright: bool) -> Term:
    """The items of a list, one above the other or side by side."""
    cells = [
        _spread(context, item, upright) if item.kind == "spread" else context.term(item)
        for item in node.args
    ]
    if len(cells) == 1:
        return cells[0]
    return _blocks(context, [[cell] for cell in cells] if upright else [cells])


def _spread(context: Context, node: Node, upright: bool) -> Term:
    index = build.symbol(node.args[0].data)
    first, last = context.terms(node.args[2:])
    symbols.count(context, last)
    with context.binding({index.data: index}):
        context.ranges[index] = first, last
        item = context.term(node.args[1])
    step = 1 - (build.value_of(first) or 0)
    length = size(build.add(last, build.number(step)))
    unit = build.unit(build.add(index, build.number(step)) if step else index, length)
    if item.is_scalar:
        column = build.total(index, build.mul(item, unit), first, last)
        return column if upright else build.transpose(column)
    if not item.is_vector or (upright and item.columns is ONE and node.at.text[0] == "\\"):
        raise FormulaError("dots between blocks are not understood", node.at)
    if item.rows is ONE:
        return build.total(index, build.mul(unit, item), first, last)
    return build.total(index, build.mul(item, build.transpose(unit)), first, last)


def _grid(context: Context, node: Node) -> Term:
    width = node.data
    if width in (1, len(node.args)):
        return arranged(context, node, upright=width == 1 and "&" not in node.at.text)
    cells = context.terms(node.args)
    return _blocks(context, [cells[k : k + width] for k in range(0, len(cells), width)])


def _blocks(context: Context, grid: list[list[Term]]) -> Term:
    for axis, lines in enumerate((grid, list(zip(*grid)))):
        for line in lines:
            sides = [cell.shape[axis] for cell in line if cell is not ZERO]
            for side in sides[1:]:
                context.sizes.unify(sides[0], side)
    return build.block([[context.sizes.current(cell) for cell in row] for row in grid])


def _cases(context: Context, node: Node) -> Term:
    values = context.alike(context.terms(node.args[::2]))
    return build.cases(*zip(values, map(context.statement, node.args[1::2])))


def _indicator(context: Context, node: Node) -> Term:
    return build.indicator(build.all_of(*[context.statement(unwrapped(p)) for p in node.args]))


RULES = {
    "number": lambda _, node: build.decimal(node.data),
    "infinity": lambda _, node: build.INFINITY,
    "neg": lambda context, node: build.neg(context.term(node.args[0])),
    "floor": lambda context, node: build.function("floor", context.term(node.args[0])),
    "ceil": lambda context, node: build.function("ceil", context.term(node.args[0])),
    "sum": _sum,
    "product": _product,
    "dot": _dot,
    "infixed": _infixed,
    "frac": _fraction,
    "transpose": lambda context, node: _transposed(node.args[0], context.term(node.args[0])),
    "prime": _prime,
    "dagger": _dagger,
    "sup": _power,
    "sub": _subscript,
    "factorial": _counting,
    "binom": _counting,
    "root": _root,
    "abs": _bars,
    "norm": _norm,
    "group": _group,
    "grid": _grid,
    "cases": _cases,
    "indicator": _indicator,
}

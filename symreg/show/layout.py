"""The LaTeX for each kind of term: the author's order, and the brackets that matter."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import groupby

from symreg.show.piece import Level, Piece, enclosed, script, scripts_of
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import TRUE
from symreg.terms.walk import conjuncts, contains

CONSTANTS = {"pi": r"\pi", "e": "e", "infinity": r"\infty"}
RELATIONS = {"!=": r"\ne", "<=": r"\le", ">=": r"\ge"}
RELATIONS |= {"<<": r"\prec", "<<=": r"\preceq", ">>": r"\succ", ">>=": r"\succeq"}
FENCES = {"abs": "vert", "floor": "floor", "ceil": "ceil"}
TRIGONOMETRIC = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
BUILT_IN = (*TRIGONOMETRIC, "arcsin", "arccos", "arctan", "exp", "log", "max", "min", "det")
OPERATORS = {Op.TRACE: "tr", Op.DET: "det", Op.DIAG: "diag", Op.DIAGONAL: "diag", Op.VEC: "vec"}
OPERATORS |= {Op.VARIANCE: "Var", Op.COVARIANCE: "Cov"}
EXTREMA = {Op.MINIMUM: r"\min", Op.ARGMIN: r"\operatorname*{arg\,min}"}
EXTREMA |= {Op.MAXIMUM: r"\max", Op.ARGMAX: r"\operatorname*{arg\,max}"}
NUMBER_SETS = {"integer": r"\mathbb{Z}", "natural": r"\mathbb{N}"}


def latex(term: Term) -> str:
    """The term in LaTeX that needs only amsmath and amssymb."""
    return _piece(term).source


def declarations(symbols: Iterable[Term]) -> list[str]:
    r"""The shapes of these symbols, such as "w, b \in \mathbb{R}^n", one string a shape."""
    groups: dict[tuple[Term, Term], list[Term]] = {}
    for symbol in dict.fromkeys(symbols):
        groups.setdefault(symbol.shape, []).append(symbol)
    return [rf"{_listed(group)} \in {_space(group[0])}" for group in groups.values()]


def _space(term: Term) -> str:
    if term.columns is ONE:
        return r"\mathbb{R}" + ("" if term.is_scalar else script("^", latex(term.rows)))
    sides = (_within(side, Level.PRODUCT) for side in term.shape)
    return r"\mathbb{R}" + script("^", r" \times ".join(sides))


def _piece(term: Term) -> Piece:
    found = LAYOUTS[term.op](term)
    return Piece(found) if isinstance(found, str) else found


def _within(term: Term, level: Level) -> str:
    return _piece(term).within(level)


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(map(latex, terms))


def _call(name: str, arguments: Iterable[Term]) -> str:
    return name + enclosed(_listed(arguments))


def _operator(name: str) -> str:
    return f"\\{name}" if name in BUILT_IN else rf"\operatorname{{{name}}}"


# Numbers, names and arithmetic


def _number(term: Term) -> str | Piece:
    value: Fraction = term.data
    places = value.denominator.bit_length() - 1
    digits = value * 10**places
    if digits.denominator != 1:
        return _piece(build.number(value))
    exact = f"{Decimal((0, Decimal(digits.numerator).as_tuple().digits, -places)):f}"
    return exact.rstrip("0") if places else exact


def _member(term: Term) -> str:
    indices = iter(term.args)

    def filled(slot: re.Match[str]) -> str:
        index = next(indices)
        if slot[1] in ("_", "^"):
            return script(slot[1], _slashed(index))
        packed = "##" in term.data
        return f" {_within(index, Level.ATOM)}" if packed else slot[1] + _slashed(index)

    return re.sub(r"([_^]?)#", filled, term.data).replace("{ ", "{")


def _sum(term: Term) -> Piece:
    parts = []
    for k, summand in enumerate(term.args):
        level = Level.GREEDY if k == len(term.args) - 1 else Level.INFIX
        if summand.op is Op.NEG:
            parts.append((" - " if k else "-") + _within(summand.args[0], level))
        else:
            parts.append(" + " * bool(k) + _within(summand, level))
    return Piece("".join(parts), Level.SUM)


def _product(term: Term) -> Piece:
    *first, last = map(_piece, term.args)
    open_end = last.level in (Level.GREEDY, Level.OPEN) and term.args[-1].op is not Op.MUL
    factors = [piece.within(Level.FACTOR) for piece in first]
    factors.append(last.source if open_end else last.within(Level.FACTOR))
    source = factors[0]
    for before, factor in zip(factors, factors[1:]):
        # 2 · 3 is not 23, and 2 · ½ is not two and a half.
        mixed = before[-1].isdigit() and before[0].isdigit() and factor.startswith(r"\frac")
        source += (r" \cdot " if factor[0].isdigit() or mixed else " ") + factor
    return Piece(source, last.level if open_end else Level.PRODUCT)


def _fraction(top: str, bottom: str) -> Piece:
    return Piece(rf"\frac{{{top}}}{{{bottom}}}", Level.FACTOR)


def _slashed(term: Term) -> str:
    """A term for a script, where a fraction is written on one line."""
    match term:
        case Term(Op.NEG, (Term(Op.DIV) as part,)):
            return "-" + _slashed(part)
        case Term(Op.DIV, (top, bottom)) if not (contains(top, Op.DIV) or contains(bottom, Op.DIV)):
            return f"{_within(top, Level.PRODUCT)}/{_within(bottom, Level.FACTOR)}"
    return latex(term)


def _raised(base: Term, exponent: str) -> Piece:
    piece = _piece(base)
    taken = base.op is not Op.APPLY and "^" in _marks(base)
    return Piece(
        (enclosed(piece.source) if taken else piece.within(Level.ATOM)) + script("^", exponent),
        Level.FACTOR,
    )


def _marks(term: Term) -> set[str]:
    """The scripts that the term's last letter or bracket carries."""
    if term.op in (Op.SYMBOL, Op.MEMBER):
        return scripts_of(term.data)
    if term.op in (Op.ENTRY, Op.ROW, Op.COLUMN):
        return {"_"} | (_marks(term.args[0]) if _takes_subscript(term.args[0]) else set())
    return {"_"} if term.op in (Op.UNIT, Op.NORM) else set()


def _takes_subscript(term: Term) -> bool:
    return term.op in (Op.SYMBOL, Op.MEMBER, Op.IDENTITY) and "_" not in _marks(term)


def _power(term: Term) -> Piece:
    base, exponent = term.args
    if base.op is Op.FUNCTION and base.data in TRIGONOMETRIC and build.value_of(exponent) in (2, 3):
        return Piece(_call(f"\\{base.data}^{latex(exponent)}", base.args), Level.FACTOR)
    return _raised(base, _slashed(exponent))


def _function(term: Term) -> str | Piece:
    name, (x, *rest) = term.data, term.args
    match name:
        case "abs" | "floor" | "ceil":
            return enclosed(latex(x), rf"\l{FENCES[name]}", rf"\r{FENCES[name]}")
        case "exp" if x.is_scalar and x.size <= 12 and r"\frac" not in (exponent := _slashed(x)):
            return Piece("e" + script("^", exponent), Level.FACTOR)
        case "sqrt":
            return Piece(rf"\sqrt{{{latex(x)}}}", Level.FACTOR)
        case "factorial":
            return Piece(_within(x, Level.ATOM) + "!", Level.FACTOR)
        case "binomial":
            return rf"\binom{{{latex(x)}}}{{{latex(rest[0])}}}"
        case "legendre":
            return _call("L" + script("_", latex(x)), rest)
        case "gamma":
            return _call(r"\Gamma", term.args)
    # log(x)² could be read as log(x²).
    unclear = name in BUILT_IN and not rest
    return Piece(_call(_operator(name), term.args), Level.FACTOR if unclear else Level.ATOM)


def _indicated(term: Term) -> Term | None:
    """The condition, if the term is 1 where it holds and 0 elsewhere."""
    return term.args[1] if term.op is Op.CASES and term is build.indicator(term.args[1]) else None


def _cases(term: Term) -> str | Piece:
    if condition := _indicated(term):
        return r"\mathbb{I}" + enclosed(latex(condition), "[", "]")
    rows = (
        rf"{latex(value)} & \text{{ otherwise}}"
        if when is TRUE
        else rf"{latex(value)} & \text{{ if }} {latex(when)}"
        for value, when in zip(term.args[::2], term.args[1::2])
    )
    return Piece(_environment("cases", rows), Level.GREEDY)


def _environment(name: str, rows: Iterable[str]) -> str:
    # After \\, LaTeX takes a bracket or a star for an option.
    body = r" \\ ".join("{}" * row.startswith(("[", "*")) + row for row in rows)
    return rf"\begin{{{name}}} {body} \end{{{name}}}"


# Matrices


def _norm(term: Term) -> str:
    (x,), kind = term.args, term.data
    mark = "" if kind == "2" and ONE in x.shape else script("_", kind.replace("inf", r"\infty"))
    return enclosed(latex(x), r"\lVert", r"\rVert") + mark


def _infix(term: Term, sign: str) -> Piece:
    return Piece(sign.join(_within(part, Level.FACTOR) for part in term.args), Level.INFIX)


def _block(term: Term) -> str:
    cells, width = [latex(cell) for cell in term.args], term.data
    rows = (" & ".join(cells[k : k + width]) for k in range(0, len(cells), width))
    return _environment("bmatrix", rows)


def _subscripted(base: Term, index: str) -> str:
    if base.op is Op.APPLY and "_" not in scripts_of(base.data):
        return _call(base.data + script("_", index), base.args)
    source = latex(base)
    return (source if _takes_subscript(base) else enclosed(source)) + script("_", index)


def _indices(term: Term) -> str:
    """What follows the matrix in an ENTRY, ROW or COLUMN."""
    matrix, *indices = term.args
    if term.op is not Op.ENTRY:
        return ("{},:" if term.op is Op.ROW else ":,{}").format(latex(indices[0]))
    if matrix.is_vector and indices[matrix.columns is ONE] is ONE:
        return latex(indices[matrix.rows is ONE])
    i, j = map(latex, indices)
    return i + j if len(i + j) == 2 else f"{i},{j}"


def _part(term: Term) -> str | Piece:
    variables, body = [], term
    while partial := _partial(body):
        variables.append(partial)
        body = body.args[0].args[1]
    if variables:
        return _leibniz(r"\partial", variables, body)
    return _subscripted(term.args[0], _indices(term))


# Calculus


def _partial(term: Term) -> str | None:
    """The xⱼ of a part of a derivative that is ∂/∂xⱼ of its body."""
    match term:
        case Term(Op.ENTRY | Op.COLUMN, (Term(Op.DERIVATIVE, (x, body, point)), j, *_)):
            if point is x and not x.is_scalar and body.is_scalar == (term.op is Op.ENTRY):
                return _subscripted(x, _indices(term) if body.is_scalar else latex(j))
    return None


def _leibniz(d: str, variables: Sequence[str], body: Term) -> Piece:
    def times(source: str, count: int) -> str:
        guarded = f"{{{source}}}" if "^" in scripts_of(source) else source
        return guarded + script("^", str(count)) if count > 1 else source

    top = times(d, len(variables))
    bottom = r" \, ".join(f"{d} {times(x, len(list(run)))}" for x, run in groupby(variables))
    if body.op in (Op.SYMBOL, Op.MEMBER, Op.APPLY, Op.ENTRY) and body.size <= 8:
        return _fraction(f"{top} {latex(body)}", bottom)
    return Piece(f"{_fraction(top, bottom).source} {_operand(body)}", Level.OPEN)


def _operand(body: Term) -> str:
    return _within(body, Level.OPEN if body.op in (Op.SUM, Op.INTEGRAL) else Level.FACTOR)


def _derivative(term: Term) -> str | Piece:
    x, body, point = term.args
    inner, order = x, 1
    while body.op is Op.DERIVATIVE and body.args[2] is inner and body.args[0].shape == x.shape:
        if body.args[0] is not inner and inner in body.args[1].free:
            break
        if not (x.is_scalar or (order == 1 and body.args[1].is_scalar)):
            break
        inner, body, order = body.args[0], body.args[1], order + 1
    nabla = r"\nabla" + "^2" * (order == 2)
    if body.op is Op.APPLY and body.args == (inner,):
        if x.is_scalar and "^" not in scripts_of(body.data):
            return _call(body.data + ("'" * order if order < 4 else f"^{{({order})}}"), [point])
        if body.is_scalar and not x.is_scalar:
            return _call(f"{nabla} {body.data}", [point])
    if body.is_scalar and not x.is_scalar:
        piece = Piece(f"{nabla}{script('_', latex(inner))} {_operand(body)}", Level.OPEN)
    else:
        alone = x.is_scalar and body.op is not Op.APPLY or body.args == (inner,) and x.is_scalar
        piece = _leibniz("d" if alone else r"\partial", [latex(inner)] * order, body)
    if point is inner:
        return piece
    return Piece(
        rf"\left. {piece.source} \right|_{{{latex(inner)} = {latex(point)}}}", Level.FACTOR
    )


def _indexed(term: Term) -> Piece:
    index, body, first, last = term.args
    below = f"{latex(index)}={_slashed(first)}"
    match body:
        case Term(Op.CASES, (value, Term(Op.RELATION, (j, _), "!=") as when, rest, otherwise)):
            neutral = ONE if term.op is Op.PRODUCT else build.zeros(body.shape)
            if (j, rest, otherwise, first) == (index, neutral, TRUE, ONE):
                body, below = value, latex(when)
    sign = r"\sum" if term.op is Op.SUM else r"\prod"
    source = f"{sign}_{{{below}}}{script('^', _slashed(last))} {_within(body, Level.OPEN)}"
    return Piece(source, Level.OPEN)


def _integral(term: Term) -> Piece:
    x, body, low, high = term.args
    bounds = script("_", _slashed(low)) + script("^", _slashed(high))
    return Piece(rf"\int{bounds} {_within(body, Level.OPEN)} \, d {latex(x)}", Level.OPEN)


def _limit(term: Term) -> Piece:
    x, body, point = term.args
    target = _raised(point, term.data).source if term.data else _slashed(point)
    return Piece(rf"\lim_{{{latex(x)} \to {target}}} {_within(body, Level.GREEDY)}", Level.GREEDY)


def _extremum(term: Term) -> Piece:
    x, body, domain = term.args
    below = script("_", _ranging(x, domain))
    return Piece(f"{EXTREMA[term.op]}{below} {_within(body, Level.GREEDY)}", Level.GREEDY)


def _order(term: Term) -> str:
    x, degree = term.args
    return "O" + enclosed(latex(x) if degree is ONE else _raised(x, latex(degree)).source)


def _expectation(term: Term) -> str:
    if event := _indicated(term.args[0]):
        return _call(r"\Pr", [event])
    return r"\mathbb{E}" + enclosed(latex(term.args[0]), "[", "]")


# Statements


def _relation(term: Term) -> Piece:
    left, right = term.args
    return Piece(f"{latex(left)} {_sign(term)} {latex(right)}", Level.RELATION)


def _sign(relation: Term) -> str:
    return RELATIONS.get(relation.data, relation.data or "=")


def _property(term: Term) -> Piece:
    subject, quality = latex(term.args[0]), term.data
    if quality in NUMBER_SETS:
        return Piece(rf"{subject} \in {NUMBER_SETS[quality]}", Level.RELATION)
    verb = "has" if quality.endswith("rank") else "is"
    return Piece(rf"{subject} \text{{ {verb} {quality}}}", Level.RELATION)


def clauses(statement: Term) -> list[str]:
    """The statements that an AND joins. A chain such as 0 < p < 1 stays whole."""
    if statement.op is not Op.AND:
        return [latex(statement)]
    if counted := _index_range(statement):
        return [counted]
    parts: list[str] = []
    for before, part in zip((TRUE, *statement.args), statement.args):
        if before.op is part.op is Op.RELATION and before.args[1] is part.args[0]:
            parts[-1] += f" {_sign(part)} {latex(part.args[1])}"
        else:
            parts.append(_within(part, Level.RELATION))
    return parts


def _index_range(domain: Term) -> str | None:
    match domain.args:
        case (Term(Op.IS, (i,), "integer"), Term(Op.RELATION, (first, j), "<="), *upper) if i is j:
            match upper:
                case [Term(Op.RELATION, (k, last), "<=")] if k is i:
                    return rf"{latex(i)} = {latex(first)}, \dots, {latex(last)}"
                case [] if (start := build.value_of(first)) is not None:
                    return rf"{latex(i)} = {start}, {start + 1}, \dots"
    return None


def _conjunction(term: Term) -> Piece:
    parts = clauses(term) or [r"\text{true}"]
    return Piece(r" \text{ and } ".join(parts), Level.AND if parts[1:] else Level.RELATION)


def _disjunction(term: Term) -> str | Piece:
    match term.args:
        case ():
            return r"\text{false}"
        case (Term(Op.NOT, (premise,)), conclusion):
            sides = (_within(side, Level.OR) for side in (premise, conclusion))
            return Piece(r" \implies ".join(sides), Level.IMPLICATION)
    return Piece(r" \text{ or } ".join(_within(p, Level.RELATION) for p in term.args), Level.OR)


def _ranging(variable: Term, domain: Term) -> str:
    """A bound variable with its domain, which alone will do if it is plainly about it."""
    if domain is TRUE:
        return latex(variable)
    about_it = all(variable in part.args for part in conjuncts(domain))
    if about_it and (domain.op is not Op.RELATION or domain.args[0] is variable):
        return latex(domain)
    return rf"{latex(variable)} \,:\, {latex(domain)}"


def _for_all(term: Term) -> Piece:
    ranges = []
    while term.op is Op.FORALL:
        variable, term, domain = term.args
        ranges.append(_ranging(variable, domain).replace(r"\,:\,", r"\text{ with }", 1))
    everything = r" \text{ and } ".join(ranges)
    return Piece(rf"{latex(term)} \quad \text{{for all }} {everything}", Level.QUANTIFIED)


def _independent(term: Term) -> Piece:
    subject = _listed(term.args)
    if len(term.args) == 1:
        whose = "the" if term.args[0].op is Op.MEMBER else "the entries of"
        subject = rf"\text{{{whose} }} {subject}"
    words = "independent" + " and identically distributed" * bool(term.data)
    return Piece(rf"{subject} \text{{ are {words}}}", Level.AND)


def _distributed(term: Term) -> Piece:
    x, *parameters = term.args
    law = r"\mathcal{N}" if term.data == "normal" else _operator(term.data.title())
    return Piece(rf"{latex(x)} \sim {_call(law, parameters)}", Level.RELATION)


LAYOUTS: dict[Op, Callable[[Term], str | Piece]] = {
    Op.NUMBER: _number,
    Op.CONSTANT: lambda t: CONSTANTS[t.data],
    Op.SYMBOL: lambda t: t.data,
    Op.MEMBER: _member,
    Op.APPLY: lambda t: _call(t.data, t.args),
    Op.IDENTITY: lambda t: "I",
    Op.ZEROS: lambda t: "0",
    Op.ONES: lambda t: r"\mathbf{1}",
    Op.UNIT: lambda t: r"\mathbf{e}" + script("_", latex(t.args[0])),
    Op.ADD: _sum,
    Op.NEG: lambda t: Piece("-" + _within(t.args[0], Level.GREEDY), Level.NEGATIVE),
    Op.MUL: _product,
    Op.DIV: lambda t: _fraction(*map(latex, t.args)),
    Op.POW: _power,
    Op.FUNCTION: _function,
    Op.CASES: _cases,
    Op.TRANSPOSE: lambda t: _raised(t.args[0], r"\top"),
    **dict.fromkeys(OPERATORS, lambda t: _call(_operator(OPERATORS[t.op]), t.args)),
    Op.NORM: _norm,
    Op.HADAMARD: lambda t: _infix(t, r" \odot "),
    Op.KRONECKER: lambda t: _infix(t, r" \otimes "),
    Op.BLOCK: _block,
    **dict.fromkeys([Op.ENTRY, Op.ROW, Op.COLUMN], _part),
    **dict.fromkeys([Op.SUM, Op.PRODUCT], _indexed),
    Op.INTEGRAL: _integral,
    Op.LIMIT: _limit,
    Op.DERIVATIVE: _derivative,
    **dict.fromkeys(EXTREMA, _extremum),
    Op.ORDER: _order,
    Op.EXPECTATION: _expectation,
    **dict.fromkeys([Op.RELATION, Op.DEFINE], _relation),
    Op.IS: _property,
    Op.AND: _conjunction,
    Op.OR: _disjunction,
    Op.NOT: lambda t: Piece(r"\text{not } " + enclosed(latex(t.args[0])), Level.RELATION),
    Op.FORALL: _for_all,
    Op.INDEPENDENT: _independent,
    Op.DISTRIBUTED: _distributed,
}

"""The meaning of bars and norms."""

from symreg.errors import InputError
from symreg.read import names
from symreg.read.choices import Doubt
from symreg.read.meaning.algebra import multiply
from symreg.read.meaning.context import Context, rule
from symreg.read.meaning.indices import counter, over_range
from symreg.read.syntax import Node
from symreg.terms import ONE, Op, Term, build
from symreg.terms.build import ZERO
from symreg.terms.sizes import size

_NORMS = {"1": "1", "2": "2", "F": "F", r"\operatorname{Fro}": "F", r"\operatorname{fro}": "F"}
_NORMS |= {r"\operatorname{op}": "2", r"\mathcal{F}": "F"}


@rule("abs")
def _bars(context: Context, node: Node) -> Term:
    if over := context.usage.sets.get(repr(node.args[0])):  # the size of a set is a sum of ones
        parts = over.args[0], node.number(1), *over.args[2:]
        return context.term(over.new(over.kind, *parts, data=over.data.replace("prod", "sum")))
    inside = context.term(node.args[0])
    if inside.is_scalar:
        return build.function("abs", inside)
    entrywise = context.usage.operators & {"sign", "max", "diag", "⊙", "⊘", "⊗"}
    options = ["its absolute values", "its length" if inside.is_vector else "its determinant"]
    usual = options[not (inside.is_vector and entrywise)]
    doubt = Doubt.GROUPING if inside.is_vector else Doubt.USUAL
    if context.pick(node.at, options, doubt, usual) == options[0]:
        return build.function("abs", inside)
    return build.norm(inside) if inside.is_vector else build.det(context.square(inside))


@rule("norm")
def norm(context: Context, node: Node, script: Node | None = None) -> Term:
    inside = context.term(node.args[0])
    if script and script.kind in ("sub", "index") and script.args[0].data in (r"\ell", "L"):
        script = script.args[1]
    kind = "" if not script else "inf" if script.kind == "infinity" else _NORMS.get(script.data)
    if script and not kind:
        return _weighted_norm(context, inside, script)
    if inside.is_scalar:
        return build.function("abs", inside)
    if inside.is_vector:
        return build.norm(inside, kind if kind in ("1", "inf") else "2")
    if kind in ("1", "inf"):
        return _absolute_norm(context, inside, kind)
    if kind in ("", "2"):
        options = "the spectral norm", "the Frobenius norm"
        is_weights = names.letter(node.args[0].text) in ("W", r"\Theta")  # as in weight decay
        doubt = Doubt.LENIENT if kind and not is_weights else Doubt.GROUPING
        subject = f"${node.text}{'_2' * bool(kind)}$"
        kind = "2" if context.prefers(subject, options, bool(kind), doubt) else "F"
    return build.norm(inside, kind or "F")


def _absolute_norm(context: Context, matrix: Term, kind: str) -> Term:
    """The 1-norm or ∞-norm of a matrix: of all its entries, or of its largest column or row."""
    guesses = {x.data for x in matrix.free if ONE not in x.shape} & context.found.guessed.keys()
    if not all(_looks_like_a_matrix(context, name) for name in guesses):
        raise InputError("this norm needs a vector or a declared matrix")  # the V of ‖V‖_∞
    subject = f"the {kind.replace('inf', '∞')}-norm of a matrix"
    is_induced = context.prefers(subject, ("the induced one", "that of its entries"), kind == "inf")
    # With the author's own letters, a claim that spells the norm out would seem to say nothing.
    i, j = (counter(matrix, name=name) for name in ("i'", "j'"))
    term = build.function("abs", build.entry(matrix, i, j))
    inner, outer = [(i, matrix.rows), (j, matrix.columns)][:: 1 if kind == "1" else -1]
    over_all = Op.SUM if kind == "1" else Op.MAXIMUM
    term = over_range(Op.SUM if is_induced else over_all, term, *inner)
    return over_range(Op.MAXIMUM if is_induced else over_all, term, *outer)


def _looks_like_a_matrix(context: Context, name: str) -> bool:
    uses = (x for group in context.usage.uses.values() for x in group)
    counts = {len(x.indices) for x in uses if names.folded(x.stem) == names.folded(name)}
    return 2 in counts if counts else names.letter(name) in "ABMW"


def _weighted_norm(context: Context, inside: Term, script: Node) -> Term:
    """The p-norm, and the norm that a matrix gives."""
    if script.kind == "label" or not inside.is_vector:
        raise script.error("this norm is not understood")
    weight = context.term(script)
    if not weight.is_scalar:
        return build.function("sqrt", multiply(context, [build.transpose(inside), weight, inside]))
    i = counter(inside, weight)
    entry, length = build.entry(inside, i), size(build.mul(*inside.shape))
    if weight is ZERO:
        return build.total(i, build.indicator(build.relation(entry, "!=", ZERO)), ONE, length)
    powers = build.total(i, build.power(build.function("abs", entry), weight), ONE, length)
    return build.power(powers, build.div(ONE, weight))

"""Undeclared symbols that probably have a meaning which was not given: x̄, λ_i, σ_X, A^*."""

from collections.abc import Iterator, Sequence

from symreg.read import names
from symreg.read.inference.kinds import M, V
from symreg.read.meaning.context import Context
from symreg.read.syntax import Node, stems, walk
from symreg.terms import ONE, Op, Term
from symreg.terms.sizes import spell

_MOMENTS = {r"\mu": r"\E", r"\sigma": r"\sd", r"\Sigma": r"\Cov"}
_ESTIMATES = (r"\hat{\mu}", r"\mu_{\mathrm{ML}}", r"\mu_{\mathrm{MLE}}")


def conventional(context: Context, facts: Sequence[Term]) -> dict[str, str]:
    """Each such symbol, with its usual definition where the formula shows what that would be."""
    found = {}
    for name in context.found.guessed:
        plain = name.partition("_")[0]
        said = [s for s in context.scope.said_of(plain) if not _only_uses(s.tree, name)]
        if context.scope.is_function(plain) or not said:
            definition = _mean(context, name) or _moment(name, facts) or _complement(name, facts)
            definition = definition or _least_squares(context, name)
            if definition or _means_more(context, name):
                found[context.usage.example(name)] = definition
    return found


def _mean(context: Context, name: str) -> str:
    """x̄, μ̂ or x̄_j, where the x_i or x_ij are summed from 1 over the indices that it lacks."""
    is_estimate = names.in_font(name, "") in _ESTIMATES
    if not (is_estimate or name.startswith(r"\bar")):
        return ""
    data = ("x", r"\mathbf{x}", "X") if is_estimate else [names.undecorated(name)]
    mean = next(
        (x for x in walk(*context.trees) if x.is_symbol and name in (x.key, x.spelled)), None
    )
    own = [index.spelled for index in mean.indices] if mean else []
    for x, ends in (pair for tree in context.trees for pair in _summed(context, tree, {})):
        indices = [index.spelled for index in x.indices]
        kept = own if indices[1:] or "#" in name else []  # the n of x̄_n only names it
        lacking = {i: n for i, n in ends.items() if i in indices and i not in kept}
        if x.stem in data and lacking and sorted(indices) == sorted([*kept, *lacking]):
            sums = " ".join(rf"\sum_{{{i}=1}}^{{{n}}}" for i, n in lacking.items())
            count = f"{sums} 1" if len(lacking) > 1 else next(iter(lacking.values()))
            return rf"{mean.spelled if mean else name} = \frac{{1}}{{{count}}} {sums} {x.spelled}"
    return ""


def _summed(
    context: Context, node: Node, ends: dict[str, str]
) -> Iterator[tuple[Node, dict[str, str]]]:
    """Each symbol, with the indices that are summed from 1 around it and their last values."""
    match node:
        case Node("bigsum", (index, body, first, last, _), "sum") if first.data in ("1", None):
            end = context.found.ends.get(index.data)
            n = spell(end) if last.kind == "none" and end else last.text
            yield from _summed(context, body, {**ends, index.data: n})
        case _ if node.is_symbol:
            yield node, ends
        case _:
            for part in node.args:
                yield from _summed(context, part, ends)


def _moment(name: str, facts: Sequence[Term]) -> str:
    """μ_X, and the μ, σ or Σ beside a single random variable of which nothing else is said."""
    letter, script = names.letter(name), name.partition("_")[2]
    random = [fact.args[0] for fact in facts if fact.op is Op.IS and fact.data == "random"]
    if letter not in _MOMENTS or r"\hat" in name or any(fact.op is not Op.IS for fact in facts):
        return ""
    match [x for x in random if script.lower() in ("", str(x.data).lower())]:
        case [Term(Op.SYMBOL, _, x) as term] if x == names.undecorated(x) != name:
            if term.is_scalar or letter != r"\sigma":
                return rf"{name} = {_MOMENTS[letter]}({x})"
    return ""


def _least_squares(context: Context, name: str) -> str:
    """β̂, beside a matrix X and a vector y."""
    kinds = {(names.in_font(x, ""), context.kinds.of(x)): x for x in sorted(context.usage.bare)}
    x, y = kinds.get(("X", M)), kinds.get(("y", V))
    is_estimate = names.in_font(name, "") == r"\hat{\beta}" and x and y
    return rf"{name} = ({x}^\top {x})^{{-1}} {x}^\top {y}" if is_estimate else ""


def _only_uses(assumption: Node, name: str) -> bool:
    """Whether x̄ only stands somewhere in a longer equation."""
    sides = assumption.args if assumption.is_equation else ()
    is_side = any(x.is_symbol and name in (x.key, x.spelled) for x in sides)
    return name.startswith(r"\bar") and bool(sides) and not is_side


def _complement(name: str, facts: Sequence[Term]) -> str:
    chances = [fact.args[-1].data for fact in facts if fact.data in ("bernoulli", "binomial")]
    return "q = 1 - p" * (name == "q" and "p" in chances)


def _means_more(context: Context, name: str) -> bool:
    usage, scope = context.usage, context.scope
    plain, _, script = name.partition("_")
    base = names.undecorated(name)
    if name in ("i", "j"):  # the imaginary unit, unless it counts
        return name not in usage.counters and not {"i", "j"} <= usage.bare
    if name in (r"\bar{z}", "z^*") and "z" in usage.bare and context.found.guessed[name].is_scalar:
        return True  # a conjugate
    if name.startswith(r"\bar"):
        return any(uses[0].stem == base for uses in usage.uses.values() if uses) or (
            names.is_capital(name) and "n" in usage.bare
        )
    if name.endswith(("^*", "^-")) and ONE not in context.found.guessed[name].shape:  # an adjoint
        return name[:-2] in usage.bare
    if name.endswith("'") or name.startswith((r"\dot", r"\ddot")):  # a derivative
        return scope.is_defined(base) or base in ("f", "g", "h")
    if plain in ("e", r"\iota"):  # a column of the identity, or ones
        return context.found.guessed[name].is_vector
    if name.startswith(r"\Delta{") or name == r"\Delta_x":  # a change, or a Laplacian
        return True
    if name in names.CHANGES:  # a differential or a change, unless it is one of a, b, c, d
        return usage.prefixes[name] == usage.occurrences[name] and "c" not in usage.bare
    if name in (r"\theta", r"\phi", r"\varphi", r"\alpha") and "cos" in usage.operators:  # an angle
        return [context.kinds.of(other) for other in usage.bare].count(V) > 1
    sides = (side for goal in context.goals for side in goal.args)
    is_listed = script.isdigit() and any({*stems(side)} == {plain} for side in sides)
    if plain in (r"\lambda", r"\sigma") and (script == "{#}" or is_listed):  # eigenvalues
        return any(context.kinds.of(other) is M for other in usage.bare)
    if plain in ("s", "S"):  # a sample's variance
        return any(other.startswith(r"\bar") for other in usage.bare)
    if plain in (r"\mu", r"\sigma", r"\rho") and usage.averages:  # a moment of what is random
        inside = walk(*usage.averages, *context.trees[len(context.goals) :])
        return name not in {node.spelled for node in inside if node.is_symbol} | usage.varied
    moment = plain in (r"\mu", r"\sigma") and script.isupper()
    is_of_a_function = plain in ("H", "J") and scope.is_function(script)  # a Hessian or Jacobian
    return is_of_a_function or (script in usage.bare and (moment or scope.is_function(plain)))

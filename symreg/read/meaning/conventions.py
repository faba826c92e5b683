"""Undeclared symbols that probably have a meaning which was not given: x̄, λ_i, σ_X, A^*."""

from symreg.read import names
from symreg.read.inference.kinds import M
from symreg.read.meaning.context import Context
from symreg.read.syntax import Node, walk
from symreg.terms import ONE


def conventional(context: Context) -> dict[str, str]:
    """Each such symbol, with its usual definition where the formula shows what that would be."""
    found = {}
    for name in context.found.guessed:
        plain = name.partition("_")[0]
        if context.scope.is_function(plain) or not context.scope.said_of(plain):
            definition = _mean(context, name) or _moment(context, name)
            if definition or _means_more(context, name):
                found[context.usage.example(name)] = definition
    return found


def _mean(context: Context, name: str) -> str:
    """x̄, where the x_i are summed from 1 to n."""
    family = f"{names.undecorated(name)}_{{#}}"
    for node in walk(*context.goals) if name.startswith(r"\bar") else ():
        match node:
            case Node("bigsum", (Node("name", _, i), body, Node(_, _, "1"), Node("name", _, n), _)):
                if any(part in context.usage.uses.get(family, ()) for part in walk(body)):
                    total = rf"\sum_{{{i}=1}}^{{{n}}} {family.replace('#', i)}"
                    return rf"{name} = \frac{{1}}{{{n}}} {total}"
    return ""


def _moment(context: Context, name: str) -> str:
    """The μ and σ of an X that has no distribution, where X - μ is averaged."""
    if name not in (r"\mu", r"\sigma"):
        return ""
    means = [node for node in walk(*context.goals) if node.kind == "apply" and node.data[0] == "E"]
    for node in walk(*means):
        match node:
            case Node("sum", (Node("name", _, x), Node("neg", (Node("name", _, r"\mu"),)))):
                if all(said.tree.kind == "quality" for said in context.scope.said_of(x)):
                    return rf"{name} = \E[{x}]" if name == r"\mu" else rf"{name} = \sd({x})"
    return ""


def _means_more(context: Context, name: str) -> bool:
    usage, scope = context.usage, context.scope
    plain, _, script = name.partition("_")
    base = names.undecorated(name)
    if name.startswith(r"\bar"):
        return f"{base}_{{#}}" in usage.uses
    if name.endswith("^*") and ONE not in context.found.guessed[name].shape:  # an adjoint
        return name[:-2] in usage.bare
    if name.endswith("'") or name.startswith((r"\dot", r"\ddot")):  # a derivative
        return scope.is_defined(base)
    if plain == "e" and script:  # a column of the identity
        return context.found.guessed[name].is_vector
    if name in ("d", r"\Delta"):  # a differential or a change, unless it is one of a, b, c, d
        return usage.prefixes[name] == usage.occurrences[name] and "c" not in usage.bare
    if plain in (r"\lambda", r"\sigma") and script == "{#}":  # eigenvalues
        return any(context.kinds.of(other) is M for other in usage.bare)
    moment = plain in (r"\mu", r"\sigma") and script.isupper()
    return script in usage.bare and (moment or scope.is_function(plain))  # σ_X or f_x

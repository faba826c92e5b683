"""What an operator such as log, tr or E acts on, with or without brackets."""

import re
from itertools import pairwise, takewhile

from symreg.read import names
from symreg.read.choices import Choices, Doubt
from symreg.read.structure.binders import free_names
from symreg.read.structure.products import OPEN, infixed
from symreg.read.syntax import Node, Nodes, joined, spanning, whole_number, wrapped
from symreg.read.vocabulary.library import LIBRARY_NAMES
from symreg.read.vocabulary.spellings import MOMENTS

_UNBRACED = re.compile(r".*\^-|e\^-?([\d.]+|[a-z]|\\[a-z]+)")
_INVERSES = {name: f"arc{name}" for name in ("sin", "cos", "tan")}
_INVERSES |= {name: f"ar{name}" for name in ("sinh", "cosh", "tanh")}


def applied_to(choices: Choices, sign: Node, lower: Nodes, upper: Nodes, rest: Nodes) -> Nodes:
    """The rest of a run, after the operator at its start has taken its operand."""
    name = sign.data
    core, layers = rest[0].core, rest[0].layers
    arguments: tuple[Node, ...]
    if name in ("log", "sin", "cos", "tan") and _goes_on(choices, sign, rest):
        end = 3 if rest[1].kind == "infix" else 2
        arguments, separators, layers = (infixed(choices, rest[:end]),), "", []
    elif core.kind == "group" and _takes_brackets(choices, sign, core, layers):
        arguments, separators, end = core.args, core.data[2:], 1
    else:
        end, layers, separators = 1, [], ""
        while end < len(rest) and _joins(rest[end - 1], rest[end]):
            end += 1
        if end > 1 and name not in (*MOMENTS, "tr", "det") and rest[0].kind != "number":
            options = f"{name} of the whole product", f"{name} of the first factor"
            usual = rest[0].kind != "call" or _is_density(rest[1])  # log p(x) (f(x) - b)
            end = end if choices.prefers(sign.at.to(rest[end - 1].at), options, usual) else 1
        end = _past_a_stop(choices, sign, rest, end) if name == "log" else end
        arguments = (joined("product", rest[:end]),)
    at = sign.at.to(core.at if layers else rest[end - 1].at)
    if upper and upper[0].kind == "sup" and upper[0].args[1].kind == "neg":
        if name not in _INVERSES or upper[0].args[1].text != "-1":
            raise upper[0].error("the inverse of a function is not understood")
        name, upper = _INVERSES[name], upper[1:]
    primes = sum(layer.kind == "prime" for layer in upper)
    node = Node("apply", arguments, (name, separators, primes), at)
    if name in LIBRARY_NAMES:
        node = node.new("call", sign.named(LIBRARY_NAMES[name]), *arguments, data=(primes, "()"))
    if lower and name not in (*MOMENTS, "log"):
        raise lower[0].error(f"{name} takes no subscript")
    node = node.new("under", node, *lower) if lower else node
    return [wrapped(node, [x for x in upper if x.kind != "prime"] + layers), *rest[end:]]


def unbraced(choices: Choices, items: Nodes) -> Nodes:
    """The items of a run, with the exponents of e^-x and e^2x as plain text means them."""
    for place, (power, first) in enumerate(pairwise(items)):
        is_unbraced = power.kind in ("name", "sup") and _UNBRACED.fullmatch(power.text)
        if not (is_unbraced and power.at.end == first.at.start and first.kind != "infix"):
            continue
        lacks_one = power.text.endswith("-")  # only its minus sign is raised
        base = power.named(power.data[:-2]) if power.kind == "name" else power.args[0]
        options = "what TeX raises", "taking in one more factor", "taking in the product"
        usual = options[lacks_one and (base.data == "e" or base.kind == "number")]
        doubt = Doubt.RARE if usual == options[0] else Doubt.CONVENTION
        taken = choices.pick("an exponent without braces", options, doubt, usual)
        if taken == options[0] or not _may_be_raised(first):
            continue
        more = [first] if taken == options[1] else [*takewhile(_may_be_raised, items[place + 1 :])]
        exponent = joined("run", more if lacks_one else [power.args[1], *more])
        exponent = spanning("neg", [exponent]) if lacks_one else exponent
        rest = unbraced(choices, items[place + 1 + len(more) :])
        return [*items[:place], spanning("sup", [base, exponent]), *rest]
    return items


def _may_be_raised(item: Node) -> bool:
    is_factor = item.core.kind not in ("infix", "bar") or item.data == "/"
    return is_factor and not item.text.startswith("e^")


def _goes_on(choices: Choices, sign: Node, rest: list[Node]) -> bool:
    """Whether log x/y, log (1 - p)p or cos (m - n)θ is of more than the first factor."""
    if len(rest) < 2 or (sign.data == "log" and _is_operation(rest[-1])):
        return False
    is_angle = sign.data != "log" and rest[1].is_a("name", r"\theta", r"\pi")
    if rest[1].is_a("infix", "/", "·"):
        loose = len(rest) == 3 and rest[0].kind != "group" and not _is_operation(rest[-1])
    elif sign.data != "log":
        loose = rest[0].is_a("group", "()") and rest[0].args[0].kind == "sum" and rest[1].is_symbol
    else:
        loose = rest[0].kind in ("group", "frac") and len(rest) == 2
        loose = loose and free_names(rest[0]) >= free_names(rest[1])
    options = f"{sign.data} of the first factor", f"{sign.data} of the whole"
    return loose and not choices.prefers(sign.at.to(rest[-1].at), options, not is_angle)


def _past_a_stop(choices: Choices, sign: Node, rest: Nodes, end: int) -> int:
    """Where the operand ends in log 1/Z exp(x), though in log p/q Σx it ends at the fraction."""
    stops = (k for k, x in enumerate(rest) if x.kind == "infix" or _is_named(x, "log"))
    whole = next((k for k in stops if k >= end), len(rest))
    if whole == end or rest[0].kind in ("group", "abs", "norm", "number"):
        return end
    if _joins(rest[end - 1], rest[end]):
        return end  # that choice has been made
    is_exponential = _is_named(rest[end], "exp") or rest[end].core.data == "e"
    is_reciprocal = rest[0].kind == "frac" and rest[0].args[0].is_a("number", "1")
    usual = is_exponential or (is_reciprocal and rest[end].kind in ("frac", *OPEN))
    is_apart = rest[0].kind == "call" or _is_spaced(rest[end - 1], rest[end])
    usual &= rest[0].kind == "frac" or not is_apart
    options = "log of all that follows", "log of what stands next to it"
    return whole if choices.prefers(sign.at.to(rest[whole - 1].at), options, usual) else end


def _is_named(node: Node, operator: str) -> bool:
    core = node.core.args[0] if node.core.kind == "under" else node.core
    return core.kind == "apply" and core.data[0] == operator


def _takes_brackets(choices: Choices, sign: Node, brackets: Node, layers: list[Node]) -> bool:
    """Whether the scripts after the brackets belong to the result, as in det(A)²."""
    if not layers or len(brackets.args) > 1:
        return True
    name, script = sign.data, layers[0].args[-1]
    compound = brackets.args[0].kind == "sum"
    if layers[0].kind == "sub":
        return name not in ("log", "E", "Var")
    if layers[0].kind != "sup" or script.data == "T":
        return True
    squared = whole_number(script) == 2
    if name == "log":
        usual = squared and not compound
    elif name == "tr" and script.kind == "neg":
        usual = brackets.args[0].is_symbol
    elif name == "E" and compound:
        usual = brackets.data != "()"
    else:
        return True
    subject = f"the power in ${sign.at.to(layers[0].at).text}$"
    options = f"that of {name}", f"that of what {name} acts on"
    return choices.prefers(subject, options, usual)


def _joins(before: Node, factor: Node) -> bool:
    """Whether a factor still belongs to the operand of log or tr, which has no brackets."""
    closed = before.kind in ("abs", "norm", "frac") or _is_operation(before)
    apart = _is_spaced(before, factor) or _is_operation(factor) or factor.kind == "infix"
    return not (closed or apart)


def _is_spaced(before: Node, factor: Node) -> bool:
    gap = before.at.source[before.at.end : factor.at.start].replace(r"\!", "")
    return any(mark in gap for mark in (r"\,", r"\;", r"\:", "\\ ", "~"))


def _is_density(node: Node) -> bool:
    letter = names.letter(node.core.args[0].stem) if node.core.kind == "call" else ""
    return letter in ("p", "q", "P", "N", r"\pi")


def _is_operation(node: Node) -> bool:
    kind = node.core.kind
    is_named = kind == "call" and node.core.args[0].stem in LIBRARY_NAMES.values()
    return is_named or kind in ("apply", "under", "integral", *OPEN)

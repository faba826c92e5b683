"""The meaning of moments, probabilities and densities."""

import re
from collections.abc import Callable, Sequence

from symreg.read import names
from symreg.read.inference.usage import PROBABILITY, given, is_complement
from symreg.read.meaning.context import Context, rule
from symreg.read.syntax import Node, offset, stems, unwrapped, walk, whole_number
from symreg.terms import Op, Term, build
from symreg.terms.build import ZERO


def label(argument: Node) -> str:
    """Which variable an argument of a density is a value of."""
    if argument.is_equation:
        return argument.args[0].spelled.lower()
    return names.letter(argument.stem).lower() if argument.is_symbol else r"\cdot"


def times(call: Node) -> list[tuple[bool, int]] | None:
    """What orders x_0, x_{t-1} and x_t among its arguments. None if nothing does, as for x', x."""
    labels, found, letters = list(map(label, call.args[1:])), [], set()
    for name, argument in zip(labels, call.args[1:]):
        letter, step = "", 0
        if labels.count(name) > 1:
            if len(argument.indices) != 1:
                return None
            number = whole_number(argument.indices[0])
            letter, step = ("", number) if number is not None else offset(argument.indices[0])
            if not letter and number is None:
                return None
        letters.add(letter)
        found.append((bool(letter), step))
    is_ordered = len(letters - {""}) < 2 and len(set(zip(labels, found))) == len(labels)
    return found if is_ordered else None


def density(
    call: Node, values: Sequence[Term], unknown: Callable[[str, list[Term]], Term], has_a_bar: bool
) -> Term:
    """p(x | y) is p(x, y) / p(y). `unknown` gives the density that has this pattern.

    Unless some call `has_a_bar`, p(x_1, x_2) and p(x_2, x_1) may speak of exchangeability.
    """
    labels, order = list(map(label, call.args[1:])), times(call)
    bar = next((k for k, mark in enumerate(call.data[1][2:], 1) if mark != ","), len(labels))
    if order is None or (len(set(labels)) < len(labels) and not has_a_bar):
        # p(x' | x) is a kernel, and p(x | x') the same one.
        sides = (",".join(side) for side in (labels[:bar], labels[bar:]) if side)
        return unknown("|".join(sides), list(values))

    def joint(start: int) -> Term:
        places = sorted(range(start, len(labels)), key=lambda k: (labels[k], order[k]))
        named = [labels[k] for k in places]
        pattern = ",".join(name + "'" * named[:k].count(name) for k, name in enumerate(named))
        return unknown(pattern, [values[k] for k in places])

    return build.div(joint(0), joint(bar)) if labels[bar:] else joint(0)


def unconditional(context: Context, moment: Node) -> Node:
    """Where all moments have one condition, they are plain, and what is given is not random."""
    conditions = given(moment)
    if len(context.usage.givens) > 1:
        raise moment.error("conditional moments are understood only if all have one condition")
    for condition in conditions:
        symbol = condition.args[0] if condition.is_equation else condition
        if len({use.spelled for use in context.usage.uses.get(symbol.key, ())}) > 1:
            raise condition.error("a condition on some members of a family is not understood")
        if symbol is not condition or not symbol.is_symbol or context.scope.is_defined(symbol.key):
            context.found.unspecified.add(condition.spelled)
    context.note("every moment has the same condition, under which what is given is not random")
    name, _, primes = moment.data
    return moment.new("apply", *moment.args[: -len(conditions)], data=(name, "", primes))


def probability(context: Context, node: Node) -> Term:
    separators = node.data[1]
    if not all(_is_event(context, item) for item in node.args):
        call = node.new("call", node.named(PROBABILITY), *node.args, data=(0, "()" + separators))
        return context.term(call)
    if set(separators) - set(",|") or separators.count("|") > 1:
        raise node.error("cannot read this event")

    def chance(parts: Sequence[Node]) -> Term:
        events = [_event(context, part) for part in parts]
        return build.expectation(build.indicator(build.all_of(*events)))

    return build.div(chance(node.args), chance(given(node))) if given(node) else chance(node.args)


def _is_event(context: Context, node: Node) -> bool:
    """Whether this is no plain value, such as the x of P(y = 1 | x)."""
    plain = node.is_symbol and not context.scope.is_declared(node.spelled)
    letters = (*"ABCDEFH", *context.usage.events)
    return not node.is_symbol or (plain and names.letter(node.stem) in letters)


def _event(context: Context, node: Node) -> Term:
    node = node.args[0] if node.is_a("group", "SS") else unwrapped(node)
    if node.kind == "chain":
        return context.statement(node)
    if node.kind in ("product", "and", "or") or node.is_a("infixed", "∩", "∪", "∖"):
        first, *rest = (_event(context, part) for part in node.args)
        rest = list(map(build.negation, rest)) if node.data == "∖" else rest
        either = node.kind == "or" or node.data == "∪"
        return (build.any_of if either else build.all_of)(first, *rest)
    if node.kind == "prime" or is_complement(node):
        return build.negation(_event(context, node.args[0]))
    if not node.is_symbol or not _is_event(context, node):
        raise node.error("expected an event here, such as X > 0")
    text = re.sub(r"^\\bar\{(.)\}", r"\1", node.spelled)
    context.note(f"${text}$ is an event, modelled as ${text} > 0$ for a random ${text}$")
    context.assume(build.has(build.symbol(text), "random"))
    return build.relation(build.symbol(text), ">" if text == node.spelled else "<=", ZERO)


@rule("under")
def _under(context: Context, node: Node) -> Term:
    """log with a base, or a moment with a subscript. A moment is over everything random."""
    moment, *scripts = node.args
    if moment.data[0] == "log":
        return build.div(context.term(moment), build.function("log", *context.terms(scripts)))
    for script in scripts:
        if script.is_a("chain", ("sim",)):
            fact = context.statement(script.new("chain", *script.args, data=("drawn",)))
            context.assume(fact)
            if fact.op is Op.DISTRIBUTED:
                continue
        context.found.laws.update(map(names.letter, stems(script)))
    drawn = {names.folded(x) for script in scripts for x in stems(*_drawn(script))}
    averaged = set(map(names.folded, stems(moment)))
    if drawn & averaged and (averaged - drawn) & set("wxyz") and drawn.isdisjoint("xyz"):
        context.found.unspecified.add(rf"\text{{law of }} {scripts[0].text}")  # x may be held fixed
    drawn &= set("xyz")
    others = set("xyz") - drawn if drawn else ()  # the x of q(z | x) is held fixed
    fixed = {x.key for x in walk(moment) if x.is_symbol and names.folded(x.stem) in others}
    # A mean without a subscript is taken for the same one, unless that holds something fixed.
    if len({over for over in context.usage.averages.values() if over or fixed}) > 1:
        raise scripts[0].error("expectations over different things are not understood")
    context.found.constants |= fixed
    return context.term(moment)


def _drawn(script: Node) -> tuple[Node, ...]:
    if script.kind == "call":
        return script.args[1 : 2 + len(re.split("[|;]", script.data[1][2:])[0])]
    return script.args[:1] if script.kind == "chain" else (script,)

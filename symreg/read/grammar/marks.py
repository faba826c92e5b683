"""Scripts that belong to a name: labels such as * and ML join it, the others become indices.

This makes nodes of kind "index": a symbol and its indices, with data "_", "()" or "[]".
"""

import re

from symreg.read import names
from symreg.read.syntax import Node, whole_number
from symreg.read.vocabulary.library import LIBRARY_NAMES
from symreg.read.vocabulary.spellings import SPACES

INDEX_LETTERS = frozenset([*"ijklmnt", r"\ell", r"\tau"])
_BIG_LETTERS = {r"\Sigma": "sum", r"\Pi": "prod"}


def marked(node: Node) -> Node:
    if not node.args:
        if node.kind == "operator" and node.data in LIBRARY_NAMES:
            return node.named(LIBRARY_NAMES[node.data])
        return node
    node = node.on(map(marked, node.args))
    base = node.args[0]
    if node.kind == "sub" and base.data in _BIG_LETTERS and node.args[1].kind == "chain":
        return node.on([base.leaf("operator", _BIG_LETTERS[base.data]), *node.args[1:]])
    if node.kind == "group" and node.data == "{}" and names.is_symbol(base):
        return base
    if node.kind not in ("sub", "sup") or not names.is_symbol(base):
        return node
    if names.stem(base) in SPACES:
        return node
    return _lowered(node) if node.kind == "sub" else _raised(node)


def is_index_letter(node: Node) -> bool:
    return node.kind == "name" and node.data.rstrip("'") in INDEX_LETTERS


def offset(node: Node) -> tuple[str, int] | None:
    """The letter and the step of an index such as t or t - 1."""
    match node:
        case Node("name", _, name):
            return name, 0
        case Node("sum", (Node("name", _, name), step)):
            size = whole_number(step.args[0] if step.kind == "neg" else step)
            return None if size is None else (name, -size if step.kind == "neg" else size)
    return None


def renamed(symbol: Node, name: str) -> Node:
    """The symbol with another stem and the same indices."""
    if symbol.kind == "index":
        return symbol.on([renamed(symbol.args[0], name), *symbol.args[1:]])
    return symbol.named(name)


def _lowered(node: Node) -> Node:
    base, *scripts = node.args
    if any(script.kind in ("chain", "and", "group") or script.data == "+" for script in scripts):
        return node
    labels, indices = [], []
    for script in scripts:
        if label := _label(script, raised=False):
            labels.append(label)
        else:
            indices += _indices(script, alone=len(scripts) == 1)
    if labels:
        base = renamed(base, names.scripted(names.stem(base), "_", ",".join(labels)))
    if not indices:
        return Node(base.kind, base.args, base.data, node.at)
    return Node("index", [base, *indices], "_", node.at)


def _indices(script: Node, alone: bool) -> list[Node]:
    """ij is two indices, but 2i is one."""
    parts = script.args if script.kind == "run" and alone else [script]
    if parts[0].is_a("number", "2") or any(part.kind == "infix" for part in parts):
        parts = [script]
    return [
        part.named(part.args[0].data + "'")
        if part.kind == "prime" and part.args[0].kind == "name"
        else part
        for part in parts
    ]


def _raised(node: Node) -> Node:
    base, script = node.args
    if names.stem(base) == "e":
        return node
    if label := _label(script, raised=True):
        base = renamed(base, names.scripted(names.stem(base), "^", label))
        return Node(base.kind, base.args, base.data, node.at)
    if script.kind != "group" or script.data[:2] not in ("()", "[]"):
        return node
    if not all(offset(item) or item.kind == "number" for item in script.args):
        return node
    if base.kind == "index" and base.data == "_":
        member = Node("index", [base.args[0], *script.args], script.data[:2], node.at)
        return Node("index", [member, *base.args[1:]], "_", node.at)
    return Node("index", [base, *script.args], script.data[:2], node.at)


def _label(script: Node, raised: bool) -> str | None:
    if script.kind == "label" and not script.args and (script.data == "*" or not raised):
        return script.data
    if script.kind == "label" and script.data.isalpha() and not script.args:
        return rf"\mathrm{{{script.data}}}"
    if script.kind == "operator" or (script.kind == "name" and names.is_word(script.data)):
        return rf"\mathrm{{{names.letter(script.data) if script.kind == 'name' else script.data}}}"
    if script.kind == "infinity" and not raised:
        return r"\infty"
    if script.kind == "group" and len(script.args) == 1 and raised and script.data == "()":
        return _label(script.args[0], raised)
    word = script.at.text if script.kind == "run" else ""
    spoken = re.fullmatch("[a-z]{3,}", word) and re.search("[aeou]|^(min|lin|init)", word)
    capitals = re.fullmatch("[A-Z]{3,}|ML|LS" if raised else "[A-Z]{2,}", word)
    if spoken or capitals:
        return rf"\mathrm{{{word}}}"
    return None

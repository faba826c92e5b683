"""Scripts that belong to a name: labels such as * and ML join it, the others become indices.

This makes nodes of kind "index": a symbol and its indices, with data "_", "()" or "[]".
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from symreg.read import names
from symreg.read.grammar.lists import with_a_whole_list
from symreg.read.syntax import CONDITIONS, Node, offset, spanning, walk, whole_number, wrapped
from symreg.read.vocabulary.library import LIBRARY_NAMES
from symreg.read.vocabulary.spellings import SPACES

_LAYERED = (*"abhwxyzW", r"\delta", r"\mu", r"\theta")
_ESTIMATE = re.compile(r"\\(hat|mu|Sigma|mathbf)|[eP]$")  # a filter has x̂_k^- and x̂_k^+
_WEIGHTS = re.compile(r"W\}?(?:_\w|_\{\w+\})?\^\{?([QKVO])\b(?! *[+-] *\d)")
_OPERATOR = re.compile(r"[EPV]|\\(?!math(bf|it))\w+\{.*")  # E[n] is a mean
_BIG_LETTERS = {r"\Sigma": "sum", r"\Pi": "prod"}


def marked(node: Node) -> Node:
    if not node.args:
        if node.kind == "operator" and node.data in LIBRARY_NAMES:
            return node.named(LIBRARY_NAMES[node.data])
        return node
    node = node.on(map(marked, node.args))
    base = node.args[0]
    if node.kind == "sub" and base.data in _BIG_LETTERS and node.args[1].kind == "chain":
        return node.on([base.new("operator", data=_BIG_LETTERS[base.data]), *node.args[1:]])
    if node.kind == "run":
        items = _subscripted([base, *map(with_a_whole_list, node.args, node.args[1:])])
        return node.on(items) if items[1:] else items[0]
    if node.kind == "group" and node.data == "{}" and base.is_symbol:
        return base
    if node.kind not in ("sub", "sup") or not base.is_symbol or base.stem in SPACES:
        return node
    return _lowered(node) if node.kind == "sub" else _raised(node)


def _subscripted(items: list[Node]) -> list[Node]:
    """The items of a run, with the x[0], A[i][j] and x1 of a program as symbols with indices."""
    done = items[:1]
    for item in items[1:]:
        last, brackets = done[-1], item.core
        is_indexed = last.kind in ("index", "sub") and last.text.endswith("]")
        is_array = is_indexed or last.core.kind == "name" or last.core.is_a("group", "()")
        is_array &= last.at.end == brackets.at.start and brackets.is_a("group", "[]", "[],")
        is_plain = all(i.is_index_letter or whole_number(i) is not None for i in brackets.args)
        if is_array and is_plain and not _OPERATOR.fullmatch(last.core.stem):
            parts = [*(last.args if is_indexed else [last]), *brackets.args]
            whole = Node("sub", parts, None, last.at.to(brackets.at))
            done[-1] = wrapped(_lowered(whole) if parts[0].is_symbol else whole, item.layers)
        elif _is_numbered(last, brackets):
            done[-1] = wrapped(spanning("index", [last, brackets], "_"), item.layers)
        else:
            done.append(item)
    return done


def _is_numbered(letter: Node, number: Node) -> bool:
    """Whether this is the x1 of a formula that also has an x2."""
    is_joined = letter.kind == "name" and letter.at.end == number.at.start
    return is_joined and number.kind == "number" and letter.text in _numbered(letter.at.source)


@lru_cache(maxsize=8)
def _numbered(source: str) -> set[str]:
    firsts, seconds = (
        re.findall(rf"(?<![a-zA-Z\\_^])(?<!_\{{)([a-zA-Z]){k}(?![\d.])", source) for k in "12"
    )
    return {*firsts} & {*seconds}


def renamed(symbol: Node, name: str) -> Node:
    """The symbol with another stem and the same indices."""
    if symbol.kind == "index":
        return symbol.on([renamed(symbol.args[0], name), *symbol.args[1:]])
    return symbol.named(name)


def plain_symbol(node: Node) -> Node | None:
    """The node as a symbol, with any prime taken as part of its name and any layer as an index."""
    if node.kind == "prime" and (base := plain_symbol(node.args[0])):
        return renamed(base, base.stem + "'")
    return node if node.is_symbol else in_layer(node)


def in_layer(node: Node) -> Node | None:
    """z^l or w^{L-1}_j as a member of a family, as if its layer stood in brackets."""
    if node.kind != "sup" or offset(node.args[1])[0] not in ("l", "L", r"\ell"):
        return None
    base, layer = node.args
    is_layered = base.is_symbol and names.letter(base.stem) in _LAYERED
    return _member(node, [layer], "()") if is_layered else None


def _lowered(node: Node) -> Node:
    base, *scripts = node.args
    if scripts[0].is_a("group", "()", "(),") and scripts[0].args[0].kind not in CONDITIONS:
        letters = [part for part in walk(*scripts) if part.kind == "name"]  # x_(1) or E_(w,b)
        scripts = [node.new("label", *letters, data=scripts[0].spelled.replace(" ", ""))]
        return node.new("index", base, *scripts, data="_")
    if any(x.kind in ("chain", "and", "group") or (base.args and x.data == "+") for x in scripts):
        return node
    labels = {script: label for script in scripts if (label := _label(script, raised=False))}
    indices = [i for s in scripts if s not in labels for i in _indices(s, len(scripts) == 1)]
    if labels:
        base = _labelled(node, "_", ",".join(labels.values()))
    return node.new("index", base, *indices, data="_") if indices else base


def _labelled(node: Node, mark: str, label: str) -> Node:
    symbol = renamed(node.args[0], names.scripted(node.args[0].stem, mark, label))
    return node.new(symbol.kind, *symbol.args, data=symbol.data)


def _indices(script: Node, alone: bool) -> list[Node]:
    """ij is two indices, but 2i is one until `pairs` finds otherwise."""
    parts = script.args if script.kind == "run" and alone else [script]
    if parts[0].is_a("number", "2") or any(part.kind == "infix" for part in parts):
        parts = [script]
    return [plain_symbol(part) or part for part in parts]


def _raised(node: Node) -> Node:
    base, script = node.args
    signs = "-" if names.is_capital(base.stem) else "+-"  # A⁺ is a pseudo-inverse
    is_timed = base.indices and offset(base.indices[-1])[0] in ("k", "t")
    is_filtered = is_timed and _ESTIMATE.match(base.stem) and not _has_parts(node.at.source)
    if script.is_a("label", *signs) and (base.kind == "name" or is_filtered):
        return _labelled(node, "^", script.data)
    if base.stem == "e":
        return node
    is_weights = names.letter(base.stem) == "W" and script.is_a("name", *"QKVO")
    if is_weights and _is_attention(node.at.source):
        return _labelled(node, "^", rf"\mathrm{{{script.data}}}")
    if label := _label(script, raised=True):
        return _labelled(node, "^", label)
    if script.kind != "group" or (brackets := script.data[:2]) not in ("()", "[]", "⟨⟩"):
        return node
    if not all(offset(item)[0] or item.kind == "number" for item in script.args):
        return node
    return _member(node, script.args, brackets.replace("⟨⟩", "()"))


@lru_cache(maxsize=8)
def _is_attention(source: str) -> bool:
    """Whether W^K names the weights of the keys. A power has a plain W or another K beside it."""
    labels, rest = _WEIGHTS.findall(source), _WEIGHTS.sub("", source)
    return set(labels) != {"K"} or not re.search(r"W|K(?![^=]{0,4}=)|[_^]\{?K", rest)


@lru_cache(maxsize=8)
def _has_parts(source: str) -> bool:
    """Whether a positive and a negative part are added up, as in e_t^+ - e_t^-."""
    return bool(re.search(r"\^\{?\+\}?\s*[+-][^=+]{1,30}\^\{?-(?!\w)", source))


def _member(node: Node, indices: Sequence[Node], brackets: str) -> Node:
    """The raised indices choose the member, and any lower ones its entry."""
    base = node.args[0]
    if base.is_a("index", "_"):
        member = node.new("index", base.args[0], *indices, data=brackets)
        return node.new("index", member, *base.args[1:], data="_")
    return node.new("index", base, *indices, data=brackets)


def _label(script: Node, raised: bool) -> str | None:
    match script:
        case Node("label", (), text) if text == "*" or not raised:
            return text
        case Node("infinity") if not raised:
            return r"\infty"
        case Node("group", (inner,), "()") if raised:
            return _label(inner, raised)
        case Node("label", (), word) | Node("operator", _, word) if word.isalpha():
            return rf"\mathrm{{{word}}}"
        case Node("name", _, name) if names.is_word(name):
            return rf"\mathrm{{{names.letter(name)}}}"
    word = script.text if script.kind == "run" else ""
    spoken = re.fullmatch("[a-z]{3,}", word) and re.search("[aeou]|^(min|lin|init)", word)
    capitals = re.fullmatch("[A-Z]{3,}|ML|LS" if raised else "[A-Z]{2,}", word)
    return rf"\mathrm{{{word}}}" if spoken or capitals else None

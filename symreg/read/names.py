r"""The standard spelling of names: accents outside, then the font, then scripts.

A name is the LaTeX that a term carries, such as \hat{\mathbf{w}}_0. The key of an indexed name
has # for each index, such as x_{#}.
"""

import re
from functools import lru_cache

from symreg.read.syntax import Node
from symreg.read.vocabulary.spellings import GREEK

_PARTS = re.compile(
    r"(?P<accents>(?:\\(?:hat|tilde|bar|vec|dot|ddot|check|breve)\{)*)"
    r"(?:(?P<font>\\(?:mathbf|boldsymbol|mathbb|mathcal|mathfrak|operatorname))\{(?P<set>[^{}]*)\}"
    r"|(?P<letter>\\[A-Za-z]+|.?))(?P<rest>.*)",
    re.DOTALL,
)
_BOLD = (r"\mathbf", r"\boldsymbol")


@lru_cache(maxsize=4096)
def _parts(name: str) -> tuple[str, str, str, str]:
    found = _PARTS.match(name)
    assert found
    return (
        found["accents"],
        found["font"] or "",
        found["set"] or found["letter"] or "",
        found["rest"],
    )


def letter(name: str) -> str:
    """The name without accents, font and scripts."""
    return _parts(name)[2]


def in_font(name: str, font: str) -> str:
    """`font` is a font's command, "bold", or "" for plain."""
    accents, old, core, rest = _parts(name)
    if old and old not in _BOLD:
        return name
    if font == "bold":
        font = _BOLD[core.startswith("\\")]
    return accents + (f"{font}{{{core}}}" if font else core) + rest


def capital(name: str) -> str:
    accents, font, core, rest = _parts(name)
    upper = core.title() if core.title() in GREEK or len(core) == 1 else core
    return accents + (f"{font}{{{upper}}}" if font else upper) + rest


@lru_cache(maxsize=4096)
def is_bold(name: str) -> bool:
    accents, font, _, _ = _parts(name)
    return font in _BOLD or r"\vec" in accents


def is_word(name: str) -> bool:
    return _parts(name)[1] == r"\operatorname"


@lru_cache(maxsize=4096)
def is_capital(name: str) -> bool:
    return letter(name).lstrip("\\")[:1].isupper() and not is_word(name)


@lru_cache(maxsize=4096)
def undecorated(name: str) -> str:
    r"""The name with only its font: w for \hat{w}, w^* and w_0."""
    _, font, core, _ = _parts(name)
    return f"{font}{{{core}}}" if font else core


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """One key for the names that may speak of the same thing: x, X, bold x and x_i."""
    accents, _, core, _ = _parts(name)
    return accents + core.lower()


@lru_cache(maxsize=4096)
def scripted(name: str, mark: str, script: str) -> str:
    if mark in ("()", "[]"):
        mark, script = "^", mark[0] + script + mark[1]
    if mark in re.sub(r"\{[^{}]*\}", "", name):
        name = f"{{{name}}}"
    bare = script != "#" and (len(script) == 1 or script in GREEK)
    return name + mark + (script if bare else f"{{{script}}}")


def is_symbol(node: Node) -> bool:
    """A name, with or without indices."""
    return node.kind == "name" or (node.kind == "index" and is_symbol(node.args[0]))


def stem(node: Node) -> str:
    return stem(node.args[0]) if node.kind == "index" else node.data


def key(node: Node) -> str:
    """What all members of a symbol's family share."""
    if node.kind != "index":
        return node.data
    return scripted(key(node.args[0]), node.data, ",".join("#" * (len(node.args) - 1)))


def spelled(node: Node) -> str:
    """A symbol with its indices as they stand, which is its name if they are only labels."""
    if node.kind in ("name", "number", "label"):
        return node.data
    if node.kind != "index":
        return re.sub(r"\s+", " ", node.at.text)
    indices = [spelled(index) for index in node.args[1:]]
    packed = all(len(index) == 1 for index in indices)
    return scripted(spelled(node.args[0]), node.data, ("" if packed else ",").join(indices))

r"""The standard spelling of names: accents outside, then the font, then scripts.

A name is the LaTeX that a term carries, such as \hat{\mathbf{w}}_0. The key of an indexed name
has # for each index, such as x_{#}.
"""

import re
from functools import lru_cache

from symreg.read.vocabulary.spellings import GREEK

_PARTS = re.compile(
    r"(?P<accents>(?:\\(?:hat|tilde|bar|vec|dot|ddot|check|breve|Delta)\{|d\{)*)"
    r"(?:(?P<font>\\(?:mathbf|boldsymbol|mathbb|mathcal|mathfrak|operatorname))\{(?P<set>[^{}]*)\}"
    r"|(?P<letter>\\[A-Za-z]+|.?))(?P<rest>.*)",
    re.DOTALL,
)
_BOLD = (r"\mathbf", r"\boldsymbol")
CHANGES = (r"\Delta", "d")  # before a letter, these may act as an accent does


@lru_cache(maxsize=4096)
def _parts(name: str) -> tuple[str, str, str, str]:
    found = _PARTS.match(name)
    assert found
    accents, font, set_in_font, plain, rest = found.groups("")
    return accents, font, set_in_font or plain, rest


def letter(name: str) -> str:
    """The name without accents, font and scripts."""
    return _parts(name)[2]


def in_font(name: str, font: str) -> str:
    """`font` is a font's command, "bold", or "" for plain."""
    accents, old, core, rest = _parts(name)
    if old and old not in _BOLD:
        return name
    if font == r"\mathbb" and core in GREEK:
        return name  # that font has no Greek letters
    if font == "bold":
        font = _BOLD[core.startswith("\\")]
    return accents + (f"{font}{{{core}}}" if font else core) + rest


def changed(prefix: str, name: str) -> str:
    r"""\Delta{w}_0 for w_0, as \Delta w_0 is taken."""
    accents, _, _, rest = _parts(name)
    end = len(name) - len(rest) + accents.count("{")
    return f"{prefix}{{{name[:end]}}}{name[end:]}"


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

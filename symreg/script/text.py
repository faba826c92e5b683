"""The names and prose of a script, as Python's strings deliver them."""

import re

from symreg.errors import InputError
from symreg.show.source import INLINE_MATHS
from symreg.terms.names import latex_name


def symbol_name(name: str) -> str:
    _refuse_escapes(name)
    if not name.strip():
        raise InputError("a symbol needs a name")
    return latex_name(name)


def prose(text: str) -> str:
    """A line for each paragraph and list item, without the indentation of their source."""
    if not isinstance(text, str):
        raise InputError(f"expected text in quotes, not {text!r}")
    for maths in re.split(r"\$\$?", text)[1::2]:
        _refuse_escapes(maths)
    # A line that starts with a minus sign inside a formula is no list item.
    text = INLINE_MATHS.sub(lambda maths: maths[0].replace("\n", " "), text.strip())
    paragraphs = (re.split(r"\n(?=\s*- )", part) for part in re.split(r"\n\s*\n", text))
    return "\n\n".join("\n".join(" ".join(line.split()) for line in lines) for lines in paragraphs)


def _refuse_escapes(latex: str) -> None:
    r"""Python reads the start of "\beta" or "\theta" as a control character."""
    if found := re.search(r"[\a\b\f\v\r]|(?<!\s)\t[a-z]|\n(?:abla|eq?\b|u\b)", latex):
        raise InputError(f'Python turned a backslash into {found[0][0]!r}: write r"..." for LaTeX')

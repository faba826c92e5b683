"""Finding scripts and reading their headers, without running them."""

import ast
import difflib
import re
import tokenize
from dataclasses import dataclass
from pathlib import Path

from symreg.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
_LECTURE_LINE = re.compile(r"^ *Lecture: *(\S+), part (\d+) *$", re.MULTILINE)
_LAYOUT = (tokenize.COMMENT, tokenize.NL, tokenize.ENCODING)


@dataclass(frozen=True)
class Header:
    """A script's docstring: a title, an introduction, and perhaps "Lecture: NAME, part N"."""

    name: str
    title: str
    lecture: str
    part: int
    introduction: str
    path: Path


def catalogue() -> list[Header]:
    """The built-in derivations, in lecture order."""
    headers = map(read_header, _built_in().values())
    return sorted(headers, key=lambda header: (header.lecture, header.part, header.name))


def find(name_or_path: str | Path) -> Path:
    """The script of a built-in derivation, or the user's file if this ends in .py."""
    path, scripts = Path(name_or_path), _built_in()
    if path.suffix == ".py":
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        return path
    if (name := str(name_or_path)) not in scripts:
        hint = did_you_mean(name, list(scripts)) or "; `symreg list` shows them"
        raise InputError(f"no derivation is called {name!r}{hint}")
    return scripts[name]


def did_you_mean(word: str, known: list[str]) -> str:
    """The end of a message about a mistyped name, or nothing if no known name is like it."""
    close = difflib.get_close_matches(word.lower(), known, n=1)
    close = close or [name for name in known if word and word.lower() in name.lower()]
    return f"; did you mean {close[0]!r}?" if close else ""


def read_header(path: Path) -> Header:
    text = _docstring(path).strip()
    lecture = _LECTURE_LINE.search(text)
    title, _, introduction = _LECTURE_LINE.sub("", text).partition("\n")
    return Header(
        name=path.stem,
        title=title.strip().removesuffix(".") or path.stem,
        lecture=lecture[1] if lecture else "",
        part=int(lecture[2]) if lecture else 0,
        introduction=tidy_prose(introduction),
        path=path,
    )


def refuse_escapes(latex: str) -> None:
    r"""Python reads the start of "\beta" or "\theta" as a control character."""
    if found := re.search(r"[\a\b\f\v\r]|(?<!\s)\t[a-z]|\n(?:abla|eq?\b|u\b)", latex):
        raise InputError(
            f'Python has turned a backslash into {found[0][0]!r}: write r"..." for LaTeX'
        )


def tidy_prose(text: str) -> str:
    """Paragraphs of one line each, without the indentation of their source."""
    for maths in text.split("$")[1::2]:
        refuse_escapes(maths)
    return "\n\n".join(" ".join(part.split()) for part in re.split(r"\n\s*\n", text.strip()))


def _docstring(path: Path) -> str:
    # Reading one token instead of parsing the file keeps `symreg list` quick.
    with path.open("rb") as file:
        first = next(t for t in tokenize.tokenize(file.readline) if t.type not in _LAYOUT)
    return str(ast.literal_eval(first.string)) if first.type == tokenize.STRING else ""


def _built_in() -> dict[str, Path]:
    installed = _PACKAGE / "derivations"
    folder = installed if installed.is_dir() else _PACKAGE.parent / "derivations"
    return {path.stem: path for path in sorted(folder.glob("[!_]*.py"))}

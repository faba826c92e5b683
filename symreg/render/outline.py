"""Lecture outlines: a TOML file of sections, prose and the derivations that go in them."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from symreg.errors import InputError
from symreg.render.blocks import Table
from symreg.render.prose import mathml
from symreg.script.catalogue import catalogue, did_you_mean, find
from symreg.terms.names import latex_name

# The keys of each part of an outline, with an example of what they hold.
_LECTURE = {"title": "", "author": "", "date": "", "prose": "", "symbols": {}, "section": [{}]}
_SECTION = {"title": "", "prose": "", "points": [""], "table": {}, "derivations": [""]}
_SECTION |= {"symbols": {}}
_TABLE = {"caption": "", "header": [""], "rows": [[""]]}
# What TOML makes of \beta, \frac, \theta and \rho in double quotes.
_SWALLOWED_COMMAND = re.compile(r"[\b\f]|\$(?:[^$\s][^$\n]*)?[\t\r][a-z]|^[\t\r\n][a-z]+$")


@dataclass(frozen=True)
class Section:
    title: str = ""  # without one, it continues the section before
    prose: str = ""
    points: tuple[str, ...] = ()  # on slides, in place of the prose
    table: Table | None = None
    scripts: tuple[Path, ...] = ()
    symbols: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outline:
    name: str
    title: str = ""  # empty if this is just one derivation
    author: str = ""
    date: str = ""
    sections: tuple[Section, ...] = ()

    @property
    def scripts(self) -> list[Path]:
        return [script for section in self.sections for script in section.scripts]


def lectures() -> dict[str, Path]:
    """The built-in outlines, which lie beside the built-in derivations."""
    return {path.stem: path for path in sorted(catalogue()[0].path.parent.glob("*.toml"))}


def outline_of(target: str | Path) -> Outline:
    """The outline of a lecture, an outline file, a derivation or a script."""
    name, built_in = str(target), lectures()
    if name in built_in or Path(name).suffix.lower() == ".toml":
        return read_outline(built_in.get(name, Path(name)))
    known = [*built_in, *(header.name for header in catalogue())]
    if name not in known and not name.endswith(".py"):
        hint = did_you_mean(name, known) or "; give one from `symreg list`, a .py or a .toml file"
        raise InputError(f"no derivation or lecture is called {name!r}{hint}")
    script = find(name)
    return Outline(script.stem, sections=(Section(scripts=(script,)),))


def read_outline(path: Path) -> Outline:
    try:
        lecture = _checked(tomllib.loads(path.read_text(encoding="utf-8-sig")), _LECTURE)
        if not lecture.get("title", "").strip():
            raise InputError("an outline needs a title")
        names = _symbols(lecture)
        sections = [Section(prose=lecture.get("prose", ""))]
        for number, section in enumerate(lecture.get("section", []), 1):
            try:
                sections.append(_section(_checked(section, _SECTION), path.parent, names))
            except InputError as error:
                raise InputError(f"section {number}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text") from None
    except (InputError, tomllib.TOMLDecodeError) as error:
        hint = "; put LaTeX in 'single quotes'" if "Unescaped '\\'" in str(error) else ""
        raise InputError(f"{path}: {error}{hint}") from None
    author, date = lecture.get("author", ""), lecture.get("date", "")
    return Outline(path.stem, lecture["title"], author, date, tuple(sections))


def _section(section: dict[str, Any], folder: Path, names: dict[str, str]) -> Section:
    wanted = section.get("derivations", [])
    return Section(
        title=section.get("title", ""),
        prose=section.get("prose", ""),
        points=tuple(section.get("points", ())),
        table=_table(_checked(section["table"], _TABLE)) if "table" in section else None,
        scripts=tuple(find(folder / name if name.endswith(".py") else name) for name in wanted),
        symbols=names | _symbols(section),
    )


def _table(table: dict[str, Any]) -> Table:
    header, rows = table.get("header", []), table.get("rows", [])
    if not header or any(len(row) != len(header) for row in rows):
        raise InputError("a table needs a header, and as many cells in each row as in that")
    return Table(table.get("caption", ""), tuple(header), tuple(map(tuple, rows)))


def _symbols(part: dict[str, Any]) -> dict[str, str]:
    names: dict[str, str] = part.get("symbols", {})
    for symbol in (*names, *names.values()):
        _check_value("symbols", symbol, "")
        if not symbol.strip() or not mathml(symbol):
            raise InputError(f"symbols: '{symbol}' is not a symbol in LaTeX, such as '\\lambda'")
    return {latex_name(old): latex_name(new) for old, new in names.items()}


def _checked(part: dict[str, Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    for key, value in part.items():
        if key not in keys:
            hint = did_you_mean(key, list(keys)) or f"; the keys here: {', '.join(keys)}"
            raise InputError(f"unknown key {key!r}{hint}")
        _check_value(key, value, keys[key])
    return part


def _check_value(key: str, value: Any, example: Any) -> None:
    if not isinstance(value, type(example)):
        wanted = {"str": "text in quotes", "list": "a list in [brackets]", "dict": "a [table]"}
        raise InputError(f"{key}: expected {wanted[type(example).__name__]}, not {value}")
    if isinstance(value, list):
        for item in value:
            _check_value(key, item, example[0])
    elif isinstance(value, str) and _SWALLOWED_COMMAND.search(value):
        raise InputError(f"{key}: a backslash was read as an escape; put LaTeX in 'single quotes'")

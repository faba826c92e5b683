"""Filters for LaTeX templates, and the PDF that a TeX installation makes of them."""

import os
import re
import shutil
import subprocess
import tempfile
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from symreg.errors import InputError
from symreg.render import breaking
from symreg.render.blocks import Table
from symreg.render.prose import mathml, typeset
from symreg.show import plain_prose
from symreg.show.source import INLINE_MATHS, TOKEN
from symreg.show.unicode import ACCENTS, LETTERS, LOWERED, RAISED, SIGNS

ESCAPES = {sign: "\\" + sign for sign in "&%$#_{}"} | {sign: f"{{{sign}}}" for sign in "[]*"}
ESCAPES |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
ESCAPES |= {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}"}
ESCAPES |= {chr(code): "" for code in (*range(0x20), 0x7F)}

_LATIN_LOOKALIKES = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo"))
_TABLES = (LETTERS, *SIGNS.values())
# The maths for characters that pdfTeX does not know.
CHARACTERS = {shown: source for table in _TABLES for source, shown in reversed(table.items())}
CHARACTERS |= {small: f"{{}}_{{{CHARACTERS.get(c, c)}}}" for c, small in LOWERED.items()}
CHARACTERS |= {small: f"{{}}^{{{CHARACTERS.get(c, c)}}}" for c, small in RAISED.items()}
CHARACTERS |= _LATIN_LOOKALIKES | {"√": r"\surd", "′": r"{}^\prime"}
CHARACTERS |= {"\u2009": r"\,", "\u202f": r"\,"}
_ALPHABETS = {"DOUBLE-STRUCK CAPITAL": r"\mathbb", "SCRIPT CAPITAL": r"\mathcal", "BOLD": r"\bm"}
_ACCENTS = {mark: command for command, mark in reversed(ACCENTS.items())}
_ACCENTED = re.compile(rf"([^\W_])([{''.join(_ACCENTS)}])")
# Commands that the HTML notes understand, and LaTeX does not.
SHORTHANDS = {r"\lt": "<", r"\gt": ">"} | {f"\\{c}": rf"\mathbb{{{c}}}" for c in "NRZ"}
SHORTHANDS |= {rf"\arg{end}": rf"\operatorname*{{arg\,{end}}}" for end in ("min", "max")}

# In em of the type that each kind of table is set in.
TABLE_WIDTHS, GUTTER = {"lecture": 42.0, "notation": 42.0, "checks": 49.0}, 1.3
TIMEOUT_SECONDS = 300


def words(text: str) -> str:
    return _ACCENTED.sub(_accented, _escaped(text))


def _escaped(text: str) -> str:
    escaped = unicodedata.normalize("NFC", text).translate(str.maketrans(ESCAPES))
    return escaped.replace("--", "-{}-")


def _accented(found: re.Match[str]) -> str:
    """A symbol such as β̂, which has no character of its own."""
    return rf"\ensuremath{{{_ACCENTS[found[2]]}{{\text{{{found[1]}}}}}}}"


def prose(text: str) -> str:
    return typeset(text, words, lambda source: f"${source}$")


def cell(text: str) -> str:
    """Prose for a narrow column, into which a formula that cannot break is shrunk."""
    return typeset(text, words, _in_cell)


def _in_cell(source: str) -> str:
    return rf"\shrink{{\linewidth}}{{${source}$}}" if breaking.width(source) > 6 else f"${source}$"


def heading(text: str) -> str:
    """Prose that also goes into the PDF's bookmarks, where there is no maths."""
    shown, bookmark = prose(text), _escaped(plain_prose(text))
    return shown if shown == bookmark else rf"\texorpdfstring{{{shown}}}{{{bookmark}}}"


def display(source: str, room: float) -> str:
    """The inside of an equation for a line of `room` em: broken, and shrunk as a last resort."""
    if not mathml(source):
        return rf"\text{{{words(source)}}}"
    broken = breaking.aligned(source, room)
    return broken if breaking.width(broken) <= room + 1 else rf"\fit{{{broken}}}"


def columns(table: Table) -> str:
    """Paragraph columns: each has room for its longest word, and the rest goes where text wraps."""
    least, wanted = [], []
    for cells in zip(table.header, *table.rows):
        widths = [_word_widths(cell) for cell in cells]
        least.append(GUTTER + max(max(line, default=0) for line in widths))
        wanted.append(max(GUTTER + max(map(sum, widths)) - least[-1], 0.2))
    spare = max(TABLE_WIDTHS[table.role] - sum(least), 0)
    shares = [floor + spare * more / sum(wanted) for floor, more in zip(least, wanted)]
    return "".join(f"P{{{share / sum(shares) - 0.0005:.3f}}}" for share in shares)


def _word_widths(text: str) -> list[float]:
    parts = INLINE_MATHS.split(text)
    in_letters = [len(word) for part in parts[::2] for word in part.split()]
    return [0.52 * count + 0.3 for count in in_letters] + list(map(breaking.width, parts[1::2]))


def characters(body: str) -> list[tuple[str, str, str]]:
    """Each character beyond ASCII, its code point, and what to print if TeX does not know it."""
    found = []
    for character in sorted(set(re.findall(r"[^\x00-\x7f]", body))):
        code, maths = f"{ord(character):04X}", _as_maths(character)
        found.append((character, code, rf"\ensuremath{{{maths}}}" if maths else f"[U+{code}]"))
    return found


def _as_maths(character: str) -> str | None:
    name, letter = unicodedata.name(character, ""), unicodedata.normalize("NFKC", character)
    for alphabet, command in _ALPHABETS.items():
        if alphabet in name and (letter.isascii() or letter in CHARACTERS):
            return f"{command}{{{CHARACTERS.get(letter, letter)}}}"
    return CHARACTERS.get(character)


def shorthands(body: str) -> list[tuple[str, str]]:
    return [(name, SHORTHANDS[name]) for name in sorted(SHORTHANDS.keys() & TOKEN.findall(body))]


def pdflatex() -> str:
    if not (program := shutil.which("pdflatex")):
        raise InputError(
            "a PDF needs pdflatex, which is not on PATH; install TeX Live or MiKTeX, "
            "or use --format tex and compile it elsewhere"
        )
    return program


def compiled(source: str, files: Mapping[str, bytes]) -> bytes:
    """The PDF of a document that needs these files, made in a folder of its own."""
    command = [pdflatex(), "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
    environment = os.environ | {"SOURCE_DATE_EPOCH": "0"}
    with tempfile.TemporaryDirectory(prefix="symreg-") as name:
        folder = Path(name)
        for path, content in {"notes.tex": source.encode(errors="replace"), **files}.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_bytes(content)
        # The first pass finds the headings, and the second their pages after the contents.
        for options in (["-draftmode"], ["-draftmode"], []):
            try:
                subprocess.run(
                    [*command, *options, "notes.tex"],
                    cwd=folder,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=TIMEOUT_SECONDS,
                    check=True,
                )
            except subprocess.SubprocessError as error:
                raise InputError(f"pdflatex failed: {_complaint(error)}") from None
        return (folder / "notes.pdf").read_bytes()


def _complaint(error: subprocess.SubprocessError) -> str:
    log = (getattr(error, "output", None) or b"").decode(errors="replace")
    found = re.search(r"^! (.*?)(?:\n\n|\n!|\Z)", log, re.MULTILINE | re.DOTALL)
    return f"{found[1] if found else error}\n--format tex writes the source that it was given"

"""Running derivations and writing them out, alone or as lectures."""

import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symreg.errors import InputError
from symreg.parallel import spread
from symreg.render import files, tex
from symreg.render.blocks import Handout, Picture
from symreg.render.formats import FORMATS
from symreg.render.handout import handout, slug
from symreg.render.outline import Outline, lectures, outline_of
from symreg.render.pages import check_overrides, fill
from symreg.render.slides import slides
from symreg.script.load import derive_each
from symreg.script.record import Record

Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]


def _quietly(items: Iterable[Any], total: int, noun: str) -> Iterable[Any]:
    return items


@dataclass(frozen=True)
class Written:
    paths: tuple[Path, ...]  # the documents, without their figure files
    records: tuple[Record, ...]


@dataclass(frozen=True)
class Image:
    path: str  # from the document
    content: bytes


def report(
    *targets: str | Path,
    format: str = "html",
    out: str | Path = "reports",
    settings: Mapping[str, float | str] | None = None,
    seed: int = 0,
    templates: str | Path | None = None,
    progress: Progress = _quietly,
) -> Written:
    """Write each derivation, lecture, script or outline; with none, all lectures and an index."""
    if format not in FORMATS:
        raise InputError(f"no format is called {format!r}; the formats: {', '.join(FORMATS)}")
    folder, overrides = Path(out), None if templates is None else Path(templates).resolve()
    outlines = _outlines(targets or lectures(), folder, format)
    index = [] if targets else [folder / "index.html"]

    # What can be refused is refused before the long part.
    files.ensure_replaceable([*outlines, *index])
    if overrides:
        check_overrides(overrides)
    if format == "pdf":
        tex.pdflatex()

    scripts = list(dict.fromkeys(script for o in outlines.values() for script in o.scripts))
    running = derive_each(scripts, settings, seed, figures=True)
    records = dict(zip(scripts, list(progress(running, len(scripts), "derivations"))))
    notes = {path: handout(o, records, format == "beamer") for path, o in outlines.items()}
    contents: dict[Path, str | bytes] = {}
    for path, document in notes.items():
        images = images_of(document, _stem(outlines[path].name), format, progress)
        contents |= _document(path, document, images, format, overrides)
    for path in index:
        linked = {target.name: document for target, document in notes.items()}
        contents[path] = fill("index.html.j2", overrides, lectures=linked)
    files.save(contents)
    return Written((*outlines, *index), tuple(records.values()))


def _outlines(targets: Iterable[str | Path], folder: Path, format: str) -> dict[Path, Outline]:
    found: dict[Path, Outline] = {}
    for outline in map(outline_of, targets):
        path = folder / (outline.name + FORMATS[format].ending)
        if found.setdefault(path, outline) != outline:
            raise InputError(f"two reports would both be written to {path}")
    return found


def _stem(name: str) -> str:
    """A name for the figures' folder that TeX can read, and that no other report has."""
    return name if slug(name) == name else f"{slug(name)}-{zlib.crc32(ascii(name).encode()):08x}"


def images_of(
    notes: Handout, name: str = "", format: str = "html", progress: Progress = _quietly
) -> dict[int, list[Image]]:
    """The panels of each figure, by its number."""
    kind = FORMATS[format].figures
    pictures = [block for block in notes.blocks if isinstance(block, Picture)]
    if not pictures:
        return {}
    from symreg.render.figures import drawn

    jobs = [(panel, kind, len(p.panels) == 1) for p in pictures for panel in p.panels]
    contents = iter(list(progress(spread(drawn, jobs), len(jobs), "figures")))
    folder = f"{name}{'-slides' * (format == 'beamer')}-figures"
    return {
        picture.number: [
            Image(f"{folder}/{picture.number}-{k}.{kind}", next(contents))
            for k in range(1, len(picture.panels) + 1)
        ]
        for picture in pictures
    }


def _document(
    path: Path, notes: Handout, images: dict[int, list[Image]], format: str, overrides: Path | None
) -> dict[Path, str | bytes]:
    """The document, and the figure files that go beside it."""
    deck = slides(notes.blocks, notes.title) if format == "beamer" else []
    source = fill(FORMATS[format].template, overrides, notes=notes, images=images, slides=deck)
    source = re.sub(r"\n{3,}", "\n\n", source.lstrip())
    figures = {image.path: image.content for panels in images.values() for image in panels}
    if format == "html":
        return {path: source}
    if format == "pdf":
        return {path: tex.compiled(source, figures)}
    return {**{path.parent / name: content for name, content in figures.items()}, path: source}

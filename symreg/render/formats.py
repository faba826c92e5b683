"""The formats that `report` writes."""

from typing import NamedTuple


class Format(NamedTuple):
    template: str
    ending: str  # of the file's name
    figures: str  # the kind of image


FORMATS = {
    "html": Format("notes.html.j2", ".html", "svg"),
    "tex": Format("notes.tex.j2", ".tex", "pdf"),
    "beamer": Format("slides.tex.j2", "-slides.tex", "pdf"),
    "pdf": Format("notes.tex.j2", ".pdf", "pdf"),
    "md": Format("notes.md.j2", ".md", "svg"),
}

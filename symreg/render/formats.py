"""The formats that `report` writes."""

from typing import NamedTuple


class Format(NamedTuple):
    template: str
    ending: str  # of the file's name
    figures: str  # "inline" SVG, or files of this kind in a folder beside the document


FORMATS = {
    "html": Format("notes.html.j2", ".html", "inline"),
    "tex": Format("notes.tex.j2", ".tex", "pdf"),
    "beamer": Format("slides.tex.j2", "-slides.tex", "pdf"),
    "pdf": Format("notes.tex.j2", ".pdf", "pdf"),
    "md": Format("notes.md.j2", ".md", "svg"),
}

"""Drawing one panel of a figure, as SVG or PDF. The same panel gives the same bytes."""

import io
import math
import re
import warnings
from functools import cache
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

from symreg.inputs import Place
from symreg.render.prose import typeset
from symreg.script.expression import several
from symreg.script.figure import Contours, Landmark, Line, Mark, Panel, Points, Rule
from symreg.script.places import located
from symreg.script.text import prose
from symreg.show import plain, plain_prose

# After Okabe and Ito: distinct under colour blindness.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#aa4499", "#b8860b", "#56b4e9", "#555555")
MARKERS = "os^Dv<>"
STYLE = {
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 10.5,
    "mathtext.fontset": "stix",
    "axes.titlesize": "medium",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.labelsize": 9.5,
    "ytick.labelsize": 9.5,
    "legend.fontsize": 9.5,
    "lines.linewidth": 1.5,
    "svg.hashsalt": "symreg",
    "pdf.fonttype": 42,
}
# The axes, in inches: alone on a line, alone with equal scales, and beside another panel.
WIDE, SQUARE, NARROW = (3.9, 2.2), (3.9, 2.8), (2.35, 1.9)
METADATA = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
# Matplotlib's names for what it does not know by the usual one.
SPELLINGS = {"lVert": r"\Vert", "rVert": r"\Vert", "lvert": "|", "rvert": "|"}
SPELLINGS |= {"le": r"\leq", "ge": r"\geq", "tfrac": r"\frac"}


def drawn(job: tuple[Panel, str, bool, Place]) -> bytes:
    """The job is a panel, "svg" or "pdf", whether the panel stands alone, and where it is from."""
    panel, kind, alone, place = job
    # What Matplotlib refuses, such as coordinates of unequal lengths, is the script's mistake.
    with (
        located(place, users_code=True),
        style.context(["default", STYLE]),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore", UserWarning)  # a missing glyph or an empty range
        size = (SQUARE if panel.equal_axes else WIDE) if alone else NARROW
        figure = Figure(figsize=size)
        axes = figure.add_axes((0, 0, 1, 1))
        _frame(axes, panel)
        for mark in several(panel.marks):
            _draw(axes, mark)
        _legend(axes, size)
        image = io.BytesIO()
        figure.savefig(image, format=kind, metadata=METADATA[kind], bbox_inches="tight")
    return _compact(image.getvalue()) if kind == "svg" else image.getvalue()


def _compact(svg: bytes) -> bytes:
    """The same picture in half the bytes: no comments, layout or needless digits."""
    svg = re.sub(rb'(?s)<!.*?[-"]>|<metadata>.*?</metadata>|(?<=<g) id="[^"]*"', b"", svg)
    svg = re.sub(rb"(?<!\(0)(?<! 0)(?<!-0)(\.\d\d)\d+", rb"\1", svg)
    return re.sub(rb"\s*\n\s*([MLQCz]) ?|\s*\n\s*", rb"\1", svg)


def _frame(axes: Axes, panel: Panel) -> None:
    axes.set(xlabel=_label(panel.x_label), ylabel=_label(panel.y_label), title=_label(panel.title))
    axes.set(xscale="log" if panel.log_x else "linear", yscale="log" if panel.log_y else "linear")
    if panel.equal_axes:
        axes.set_aspect("equal")
    if panel.y_range:
        axes.set_ylim(*panel.y_range)


def _draw(axes: Axes, mark: Mark) -> None:
    if isinstance(mark, Landmark):
        axes.plot(mark.x, mark.y, "o", color="black", markersize=4, zorder=5)
        place = mark.x, mark.y
        name = axes.annotate(_label(mark.text), place, (4, 5), textcoords="offset points", zorder=6)
        name.set_bbox({"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.5})
        return
    look: dict[str, Any] = {"label": _label(mark.label)}
    if isinstance(mark, Rule):
        look |= {"color": "0.45", "linewidth": 0.8, "linestyle": ":"}
        _ = axes.axhline(mark.y or 0, **look) if mark.x is None else axes.axvline(mark.x, **look)
        return
    look["color"] = colour = PALETTE[mark.colour % len(PALETTE)]
    match mark:
        case Line():
            look |= {"linewidth": 0.6, "alpha": 0.25} if mark.faint else {}
            axes.plot(mark.x, mark.y, "--" if mark.dashed else "-", **look)
        case Points():
            look |= {"markersize": 4, "markerfacecolor": "white", "zorder": 4}
            axes.plot(mark.x, mark.y, MARKERS[mark.colour % len(MARKERS)], **look)
        case Contours():
            dash = "--" if mark.dashed else "-"
            lines: dict[str, Any] = {"colors": colour, "linestyles": dash, "linewidths": 0.8}
            axes.contour(mark.x, mark.y, mark.z, mark.levels, **lines)
            axes.plot([], [], dash, linewidth=0.8, **look)  # contours have no legend entry


def _legend(axes: Axes, size: tuple[float, float]) -> None:
    """Below the axes, where it hides nothing."""
    _, labels = axes.get_legend_handles_labels()
    if labels:
        inches = 0.45 + 0.06 * max(len(plain_prose(label)) for label in labels)
        rows = math.ceil(len(labels) / max(1, (size[0] + 0.4) // inches))
        axes.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, -0.49 / size[1]),
            ncols=math.ceil(len(labels) / rows),
            frameon=False,
            borderaxespad=0,
            columnspacing=1.2,
            handlelength=1.6,
            labelspacing=0.25,
        )


def _label(text: str) -> str:
    return typeset(prose(text), lambda words: words.replace("$", r"\$"), _mathtext)


@cache
def _mathtext(source: str) -> str:
    spelled = re.sub(r"\\([A-Za-z]+)", lambda match: SPELLINGS.get(match[1], match[0]), source)
    # By these names, a star or a transpose would be spaced as a sign between two terms.
    spelled = re.sub(
        r"\^(\*|\\top(?![a-z]))", lambda m: "^{∗}" if m[1] == "*" else r"^{\mathsf{T}}", spelled
    )
    try:
        MathTextParser("path").parse(f"${spelled}$")
    except ValueError:
        return plain(source)
    return f"${spelled}$"

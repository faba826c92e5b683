"""The hook by which verdicts and derivations display themselves in Jupyter."""

from typing import Any


class Displayable:
    """IPython calls these methods; until it does, the renderer above this layer is not loaded."""

    def _repr_html_(self) -> str:
        return _rendered(self, "html")

    def _repr_latex_(self) -> str:
        return _rendered(self, "latex")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(_rendered(self, "text"))


def _rendered(subject: Displayable, form: str) -> str:
    from symreg.render.notebook import rendered

    return rendered(subject, form)

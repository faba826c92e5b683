"""Running a script, built in or the user's own, to get its derivation."""

import runpy
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import redirect_stdout
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

from symreg.catalogue import find, read_header
from symreg.errors import InputError, refuse_unknown
from symreg.inputs import Place
from symreg.parallel import spread
from symreg.script.derivation import Derivation
from symreg.script.places import running
from symreg.script.record import Record
from symreg.script.settings import settle
from symreg.script.text import prose

Settings = Mapping[str, Any] | None
# The scripts that one call has met so far. None stands for one that is still running.
_loaded: ContextVar[dict[Path, Derivation | None] | None] = ContextVar("loaded", default=None)


def derive(
    name_or_path: str | Path, settings: Settings = None, seed: int = 0, *, figures: bool = False
) -> Record:
    """Run a built-in derivation, or the script at a path that ends in .py."""
    return load(name_or_path).run(settings, seed, figures=figures)


def derive_each(
    names: Iterable[str | Path], settings: Settings = None, seed: int = 0, *, figures: bool = False
) -> Iterator[Record]:
    """Run several, each with the settings that it knows. What they print goes to standard error."""
    paths = list(map(find, names))
    shares = [settings] * len(paths)
    if settings and len(paths) != 1:
        with redirect_stdout(sys.stderr):
            drafts = [load(path).draft for path in paths]
        for key in settings:
            refuse_unknown(key, {k: None for draft in drafts for k in draft.defaults}, "setting")
        shares = [settle(d, {k: v for k, v in settings.items() if k in d.defaults}) for d in drafts]
    return spread(partial(_derive_quietly, seed=seed, figures=figures), list(zip(paths, shares)))


def _derive_quietly(job: tuple[Path, Settings], seed: int, figures: bool) -> Record:
    with redirect_stdout(sys.stderr):
        return derive(*job, seed, figures=figures)


def load(source: str | Path | Derivation, beside: Path = Path()) -> Derivation:
    """The derivation that a script writes. A relative path starts from the folder `beside`."""
    if isinstance(source, Derivation):
        return source
    path = find(source, beside)
    loaded = _loaded.get() or {}
    if (key := path.resolve()) not in loaded:
        loaded[key] = None
        token = _loaded.set(loaded)
        try:
            loaded[key] = _execute(path)
        finally:
            _loaded.reset(token)
    if (derivation := loaded[key]) is None:
        raise InputError(f"{path.stem} uses a result of its own, directly or through others")
    return derivation


def _execute(path: Path) -> Derivation:
    with running(Place(str(path), 1)):
        namespace, header = runpy.run_path(str(path)), read_header(path)
        title, introduction = prose(header.title), prose(header.introduction)
    found = {id(value): value for value in namespace.values() if isinstance(value, Derivation)}
    if len(found) != 1:
        raise InputError(f"{path}: a script makes one Derivation(), and this makes {len(found)}")
    (derivation,) = found.values()
    draft = derivation.draft
    if not draft.lines:
        raise InputError(f"{path}: the derivation has no steps")
    draft.name, draft.title = header.name, draft.title or title
    draft.introduction = draft.introduction or introduction
    return derivation

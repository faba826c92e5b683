"""Running a script, built in or the user's own, to get its derivation."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

from symreg.errors import InputError
from symreg.parallel import spread
from symreg.script.catalogue import find, read_header
from symreg.script.derivation import Derivation
from symreg.script.errors import located
from symreg.script.record import Place, Record
from symreg.script.settings import refuse_unknown, settle

# The scripts that one call has met so far. None stands for one that is still running.
_loaded: ContextVar[dict[Path, Derivation | None] | None] = ContextVar("loaded", default=None)


def derive(
    name_or_path: str | Path,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    *,
    figures: bool = False,
) -> Record:
    """Run a built-in derivation, or the script at a path that ends in .py."""
    return load(name_or_path).run(settings, seed, figures=figures)


def derive_each(
    names: Iterable[str | Path],
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    *,
    figures: bool = False,
) -> Iterator[Record]:
    """Run several, each with the settings that it knows. What they print goes to standard error."""
    names, settings = list(names), settings or {}
    own: list[dict[str, Any]] = [{}] * len(names)
    paths = [find(name) for name in names]
    if len(names) == 1:
        own = [dict(settings)]
    elif settings:
        with redirect_stdout(sys.stderr):
            drafts = [load(path).draft for path in paths]
        refuse_unknown(settings, drafts)
        own = [{k: v for k, v in settings.items() if k in draft.defaults} for draft in drafts]
        for draft, values in zip(drafts, own):
            settle(draft, values)
    return spread(partial(_derive_quietly, seed=seed, figures=figures), list(zip(paths, own)))


def _derive_quietly(job: tuple[Path, dict[str, Any]], seed: int, figures: bool) -> Record:
    with redirect_stdout(sys.stderr):
        return derive(*job, seed, figures=figures)


def load(name_or_path: str | Path, beside: Path = Path()) -> Derivation:
    """The derivation that a script writes. A relative path starts from the folder `beside`."""
    is_file = Path(name_or_path).suffix == ".py"
    path = find(beside / name_or_path if is_file else name_or_path)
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
    namespace: dict[str, Any] = {"__name__": path.stem, "__file__": str(path)}
    with located(Place(str(path), 1), users_code=True), _importing_from(path.parent):
        exec(compile(path.read_bytes(), str(path), "exec"), namespace)
        header = read_header(path)
    found = {id(value): value for value in namespace.values() if isinstance(value, Derivation)}
    if len(found) != 1:
        raise InputError(f"{path}: a script makes one Derivation(), and this makes {len(found)}")
    (derivation,) = found.values()
    draft = derivation.draft
    if not draft.lines:
        raise InputError(f"{path}: the derivation has no steps")
    draft.name, draft.lecture = header.name, header.lecture
    draft.title = draft.title or header.title
    draft.introduction = draft.introduction or header.introduction
    return derivation


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """Let a script import the solver beside it, as it could under `python script.py`."""
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))

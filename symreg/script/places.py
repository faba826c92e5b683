"""Finding the place in a script that is being run, and naming it in errors."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from symreg.errors import InputError, SoundnessError, did_you_mean
from symreg.inputs import Place

_HERE = str(Path(__file__).parent)


class ScriptError(InputError):
    """An error that already names its place in a script."""


def caller() -> Place:
    """The line of the script that called into this package."""
    return next(
        Place(frame.f_code.co_filename, line)
        for frame, line in traceback.walk_stack(sys._getframe())
        if not frame.f_code.co_filename.startswith(_HERE)
    )


@contextmanager
def running(place: Place) -> Iterator[None]:
    """Run a script's own code. It can import a module beside it, as under `python script.py`."""
    sys.path.append(folder := str(Path(place.file).parent))
    try:
        with located(place, users_code=True):
            yield
    finally:
        sys.path.remove(folder)


@contextmanager
def located(place: Place, *, users_code: bool = False) -> Iterator[None]:
    """Turn a failure into an InputError at the innermost line of the script, or else at `place`."""
    try:
        yield
    except (ScriptError, SoundnessError):
        raise
    except (Exception, SystemExit) as error:
        if not users_code and not isinstance(error, InputError):
            raise
        frames = traceback.extract_tb(error.__traceback__)
        lines = [place.line, *(frame.lineno for frame in frames if frame.filename == place.file)]
        cause = str(error) if isinstance(error, InputError) else _explained(error)
        if isinstance(error, SyntaxError) and error.filename == place.file:
            lines, cause = [error.lineno], error.msg
        raise ScriptError(f"{place.file}:{lines[-1] or 1}: {cause}") from error


def _explained(error: BaseException) -> str:
    hint = ""
    if isinstance(error, AttributeError) and error.name:
        hint = did_you_mean(error.name, dir(error.obj))
    elif "does not support ufuncs" in str(error):
        hint = "; in a formula use the functions of symreg.script, not NumPy's"
    return f"{type(error).__name__}: {error}{hint}"

"""A script's numerical functions, and what each is handed: random numbers, settings, a score."""

import math
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from symreg.errors import InputError, refuse_unknown
from symreg.inputs import Place
from symreg.script.expression import Written, several
from symreg.script.figure import Figure, Panel
from symreg.script.places import caller, running
from symreg.script.record import Check
from symreg.script.text import prose

# Room for the constants that bounds on rounding error leave out.
_ROUNDING = 100 * sys.float_info.epsilon
# A normal estimate lies further out than this about twice in a billion draws.
_STANDARD_ERRORS = 6


class Trial:
    def __init__(self, name: str, seed: int, settings: Mapping[str, float]) -> None:
        import numpy as np

        # It depends on the function's name, so that adding a function changes no other's numbers.
        self.rng = np.random.default_rng([seed, zlib.crc32(name.encode())])
        self.checks: list[Check] = []
        self.values: dict[str, float] = {}
        self._settings = settings

    def __getitem__(self, key: str) -> Any:
        """The value of a setting."""
        refuse_unknown(key, self._settings, "setting")
        return self._settings[key]

    def value(self, key: str, number: float) -> None:
        """Report a number under this key."""
        self.values[key] = float(number)

    def compare(
        self,
        name: str,
        symbolic: Any,
        numeric: Any,
        *,
        condition: Any = 1.0,
        scale: Any = None,
        standard_error: Any = 0.0,
        truncation: Any = 0.0,
    ) -> None:
        """Compare a formula's value with a solver's, entry by entry.

        The tolerance adds up three causes of honest disagreement: rounding in numbers of size
        `scale` (by default the solver's largest), magnified by the problem's `condition` number;
        the `standard_error` of a simulation; and a bound on the solver's own `truncation` error.
        """
        import numpy as np

        ours, theirs = np.asarray(symbolic), np.asarray(numeric)
        if any(isinstance(side, Written) for side in (symbolic, numeric)):
            raise InputError(f"{name}: compare numbers, such as result.evaluate(...) gives")
        if theirs.size == 0 or (ours.shape != theirs.shape and ours.ndim):
            raise InputError(f"{name}: cannot compare shapes {ours.shape} and {theirs.shape}")
        with np.errstate(all="ignore"):
            size = float(abs(theirs).max()) if scale is None else scale
            allowed = _ROUNDING * condition * size + _STANDARD_ERRORS * standard_error + truncation
            columns = np.broadcast_arrays(ours, theirs, abs(ours - theirs), allowed)
            table = np.array([column.ravel() for column in columns], dtype=float)
            # A value or a tolerance that is not finite must fail, not pass.
            broken = ~np.isfinite(table).all(axis=0)
            table[2:, broken] = [[math.inf], [0.0]]
            worst = np.nan_to_num(table[2] / table[3], nan=0.0).argmax()
        first, second, error, tolerance = table[:, worst].tolist()
        self.checks.append(Check(prose(name), first, second, error, tolerance, caller()))


class CrossCheck(NamedTuple):
    function: Callable[[Trial], Any]
    place: Place
    results: tuple[str, ...]  # the keys of those that it checks

    def run(self, seed: int, settings: Mapping[str, float]) -> Trial:
        trial = Trial(self.function.__name__, seed, settings)
        with _computing(self.place):
            self.function(trial)
            if not trial.checks:
                raise InputError("this cross-check compares nothing: call trial.compare(...)")
        return trial


class Drawing(NamedTuple):
    function: Callable[[Trial], Any]
    place: Place
    caption: str
    alt: str

    def run(self, seed: int, settings: Mapping[str, float]) -> Figure:
        trial = Trial(self.function.__name__, seed, settings)
        with _computing(self.place):
            panels = several(self.function(trial))
            if not panels or not all(isinstance(panel, Panel) for panel in panels):
                raise InputError("a figure's function returns a Panel, or a list of them")
            if trial.checks:
                raise InputError("a comparison would be lost in a figure: move it to a @check")
        return Figure(self.caption, self.alt, panels, self.place)


@contextmanager
def _computing(place: Place) -> Iterator[None]:
    """Run a script's numerical code. On small matrices, BLAS threads only wait on each other."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"), running(place):
        yield

"""What a cross-check or a figure is handed: random numbers, the settings and the scoresheet."""

from __future__ import annotations

import math
import sys
import zlib
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from symreg.errors import InputError
from symreg.script.errors import caller
from symreg.script.record import Check

# Room for the constants that bounds on rounding error leave out.
_ROUNDING = 100 * sys.float_info.epsilon
# A normal estimate lies further out than this about twice in a billion draws.
_STANDARD_ERRORS = 6


class Trial:
    def __init__(
        self, name: str, seed: int, settings: Mapping[str, float], results: tuple[str, ...] = ()
    ) -> None:
        self._name, self._seed, self._settings, self._results = name, seed, settings, results
        self.checks: list[Check] = []
        self.values: dict[str, float] = {}

    @cached_property
    def rng(self) -> Any:
        """A NumPy generator that depends only on the run's seed and on this function's name."""
        import numpy as np

        return np.random.default_rng([self._seed, zlib.crc32(self._name.encode())])

    def __getitem__(self, key: str) -> Any:
        """The value of a setting."""
        if key not in self._settings:
            raise InputError(f"{key!r} is not among the settings: {', '.join(self._settings)}")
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
        self.checks.append(Check(name, first, second, error, tolerance, self._results, caller()))

"""Derive, prove and check the mathematics of machine learning."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symreg.errors import InputError

if TYPE_CHECKING:
    from symreg.documents import check
    from symreg.render.report import report
    from symreg.script.derivation import Derivation
    from symreg.script.load import derive
    from symreg.script.testing import assert_derivation
    from symreg.verdict.judge import Verdict
    from symreg.verdict.status import Status
    from symreg.verdict.verify import verify

__all__ = [
    "Derivation",
    "InputError",
    "Status",
    "Verdict",
    "assert_derivation",
    "check",
    "derive",
    "report",
    "verify",
]

# Each is imported on first use, so that `symreg --help` loads no mathematics.
_HOMES = {
    "Derivation": "script.derivation",
    "Status": "verdict.status",
    "Verdict": "verdict.judge",
    "assert_derivation": "script.testing",
    "check": "documents",
    "derive": "script.load",
    "report": "render.report",
    "verify": "verdict.verify",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symreg' has no attribute {name!r}")
    return getattr(import_module(f"symreg.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

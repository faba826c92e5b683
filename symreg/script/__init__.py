"""Writing and running derivations. A script imports all that it needs from here.

The names load on first use, so that listing the catalogue does not import the engine.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symreg.script.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return [n for n in vars(import_module("symreg.script.api")) if not n.startswith("_")]
    if name.startswith("_") or not hasattr(api := import_module("symreg.script.api"), name):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(api, name)

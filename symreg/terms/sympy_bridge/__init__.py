"""Terms from SymPy expressions and back. Importing this imports SymPy."""

from symreg.terms.sympy_bridge.reading import claim_from_sympy, from_sympy
from symreg.terms.sympy_bridge.writing import to_sympy

__all__ = ["claim_from_sympy", "from_sympy", "to_sympy"]

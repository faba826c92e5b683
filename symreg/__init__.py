"""Derive, prove and check the mathematics of machine learning."""

from symreg.errors import InputError

__all__ = ["InputError"]

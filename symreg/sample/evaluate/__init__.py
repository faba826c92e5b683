"""The value of a term at a point. Each module adds its rules to `scope.RULES` when imported."""

from symreg.sample.evaluate import algebra, calculus, chance, extrema, statements, totals

__all__ = ["algebra", "calculus", "chance", "extrema", "statements", "totals"]

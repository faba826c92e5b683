"""Numerical methods that the derived formulas are checked against. None of them sees a formula."""

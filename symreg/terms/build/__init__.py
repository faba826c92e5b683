"""Constructors for terms. They check shapes and simplify nothing."""

# ruff: noqa: F403
from symreg.terms.build.arrays import *
from symreg.terms.build.calculus import *
from symreg.terms.build.statements import *
from symreg.terms.build.values import *

"""Every name that a script can import from `symreg.script`."""

# ruff: noqa: F401, F403
from symreg.script.derivation import Derivation
from symreg.script.expression import Expr, Statement
from symreg.script.figure import Contours, Landmark, Line, Panel, Points, Rule
from symreg.script.line import Fact
from symreg.script.notation import *
from symreg.script.trial import Trial

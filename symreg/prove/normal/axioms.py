"""What z3 is told about each atom: every statement here is true wherever its atoms are defined."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from symreg.prove.normal import scalars
from symreg.terms import Op, Term, build
from symreg.terms.build import function

if TYPE_CHECKING:
    from symreg.prove.normal.arithmetic import Problem

_NUMERIC = {"exp": math.exp, "log": math.log, "erf": math.erf, "arctan": math.atan}
_NUMERIC |= {"sin": math.sin, "cos": math.cos}


def of_atom(problem: Problem, atom: Term, v: str) -> Iterator[str]:
    value = problem.value
    match atom:
        case Term(Op.ADD | Op.NEG | Op.NUMBER):
            yield f"(= {v} {value(atom)})"
        case Term(Op.CONSTANT):
            yield _near(problem, v, math.pi)
        case Term(Op.CASES, (_, when, *_)) if scalars.is_indicator(atom):
            yield f"(= {v} (ite {problem.statement(when)} 1.0 0.0))"
        case Term(Op.FUNCTION, (x,), "abs"):
            yield f"(= {v} (ite (>= {value(x)} 0.0) {value(x)} (- {value(x)})))"
        case Term(Op.FUNCTION, (x,), "floor"):
            yield f"(and (<= {v} {value(x)}) (< {value(x)} (+ {v} 1.0)))"
        case Term(Op.FUNCTION, (x,), "sin"):
            cosine = value(function("cos", x))
            yield f"(= (+ (* {v} {v}) (* {cosine} {cosine})) 1.0)"
            yield f"(<= (* {v} {v}) (* {value(x)} {value(x)}))"
        case Term(Op.FUNCTION, (x,), "cos"):
            value(function("sin", x))
        case Term(Op.FUNCTION, _, "erf"):
            yield f"(< (* {v} {v}) 1.0)"
        case Term(Op.POW, (base, exponent)):
            b, e = value(base), value(exponent)
            yield f"(=> (and (<= (* {b} {b}) 1.0) (>= {e} 0.0)) (<= (* {v} {v}) 1.0))"
        case Term(Op.EXPECTATION, (x,)):
            is_probability = all(map(scalars.is_indicator, problem.world.scalar(x).atoms))
            yield f"(<= {v} 1.0)" if is_probability else "true"
    if atom.op is Op.FUNCTION and atom.data in _NUMERIC:
        argument = build.value_of(atom.args[0])
        if argument is not None and abs(argument) < 500 and Fraction(float(argument)) == argument:
            yield _near(problem, v, _NUMERIC[atom.data](argument))


def _near(problem: Problem, v: str, value: float) -> str:
    """Bounds that are thousands of times wider than the rounding error of the C library."""
    middle = Fraction(f"{value:.13e}")
    slack = abs(middle) / 10**12
    return f"(<= {problem.number(middle - slack)} {v} {problem.number(middle + slack)})"

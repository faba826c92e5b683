"""Rules of probability with a variable in the wrong place, as in a garbled Bayes' rule."""

import re

from symreg.documents.evidence.suspect import Suspect
from symreg.documents.text import cues
from symreg.documents.trial.attempt import holds
from symreg.terms import Claim, Op, Term, build, unlisted
from symreg.terms.walk import conjuncts, contains, rewrite, subterms

_OVER_A_NORMALISER = re.compile(r"\\d?frac\s*\{([^()]+\([^()]+\)){2}[^()]+\([^()]+\)\W+")


def are_mixed_up(suspect: Suspect) -> bool:
    """Whether it fails even for independent variables, and not for want of a constant factor."""
    goal = suspect.goal
    joints = {part: found for part in subterms(goal) if (found := _variables(part))}
    is_rule = joints and suspect.link.latex.count("(") >= 3 and not contains(goal, Op.SUM)
    if not is_rule or suspect.mentions(cues.EQUATING):
        return False
    variables = dict.fromkeys(x for found in joints.values() for x in found)
    chances = {x: build.symbol(f"p_{k}") for k, x in enumerate(variables)}

    def with_chances(of: dict[Term, Term]) -> Claim:
        products = {joint: build.mul(*(of[x] for x in found)) for joint, found in joints.items()}
        return Claim(rewrite(goal, lambda part: products.get(part, part)), ())

    apart, alike = with_chances(chances), with_chances(dict.fromkeys(chances, build.symbol("p")))
    sides = [{x for part in subterms(side) for x in joints.get(part, ())} for side in goal.args]
    is_pure = apart.goal.free <= set(chances.values()) and sides[0] == sides[1]
    left, right = suspect.link.left.text, suspect.link.right.text
    has_all_of_bayes = left.count("(") == 1 and _OVER_A_NORMALISER.fullmatch(right.strip())
    return is_pure and holds(apart) is False and bool(has_all_of_bayes or holds(alike))


def _variables(term: Term) -> tuple[Term, ...]:
    """The arguments of a joint density, or the events of a joint probability."""
    if unlisted.role(term) == unlisted.DENSITY:
        return () if "|" in term.args[0].data else term.args[0].args
    if term.op is Op.EXPECTATION and term.args[0].op is Op.CASES:
        return tuple(conjuncts(term.args[0].args[1]))
    return ()

"""Working an expression out for a derivation. These are proposals: the judge checks each one."""

from collections.abc import Callable, Iterable

from symreg.errors import InputError
from symreg.prove import STEPS, equations
from symreg.prove.attempt import Attempt, OutOfBudget, Unsupported
from symreg.prove.normal import limits, scalars
from symreg.prove.normal.world import World
from symreg.prove.setting import premises
from symreg.prove.textbook import Textbook
from symreg.terms import Claim, Op, Term, build
from symreg.terms.conditions import conditions


def worked_out(term: Term, facts: Iterable[Term]) -> Term:
    """The term with derivatives, limits, integrals, sums and means carried out, and expanded."""

    def work(world: World, full: Term) -> Term:
        if full.op is Op.LIMIT and full.is_scalar:
            return limits.value(world, full)
        world.matrix(full)
        if world.rewriting.complete(24):
            world.forget()
        return full

    return _proposal(term, facts, work, "work out this expression")


def solve(equation: Term, unknown: Term, facts: Iterable[Term]) -> Term:
    """A solution of an equation in which the unknown occurs linearly, or in one place."""
    own = [
        f for f in facts if f is not equation and not (f.op is Op.DEFINE and f.args[0] is unknown)
    ]

    def work(world: World, gap: Term) -> Term:
        return equations.solve(world, gap, unknown)

    return _proposal(
        build.sub(*equation.args), own, work, f"solve for {unknown.data}", assume_defined=True
    )


def _proposal(
    term: Term,
    facts: Iterable[Term],
    work: Callable[[World, Term], Term],
    task: str,
    assume_defined: bool = False,
) -> Term:
    claim = Claim(term, tuple(facts)).expanded
    attempt = Attempt(STEPS, float("inf"))
    try:
        world = World(attempt, [*premises(claim), *conditions(claim.goal)])
        result = work(world, claim.goal)
        if result in (build.INFINITY, build.MINUS_INFINITY):
            return result
        world = world.assuming(*conditions(result)) if assume_defined else world
        return Textbook(world, term, claim.goal, *claim.facts).form(result)
    except (Unsupported, OutOfBudget, scalars.NotANumber):
        raise InputError(f"cannot {task}; state the result, and symreg will check it") from None

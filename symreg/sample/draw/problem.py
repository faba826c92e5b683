"""A claim, sorted into its unknowns and the facts that each has to meet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

from symreg.sample.draw.clauses import Clause, clauses_of, leading_member, premise_of
from symreg.sample.draw.declarations import Declarations, is_declaration
from symreg.sample.evaluate.domains import is_over_reals
from symreg.terms import Claim, Op, Term, build
from symreg.terms.chance import MOMENTS, random_families
from symreg.terms.names import Name, name_of, names
from symreg.terms.term import SCOPE
from symreg.terms.walk import (
    conjuncts,
    contains,
    fresh,
    size_symbols,
    substitute,
    subterms,
    symbols,
)

RIGID = ("orthogonal", "positive definite", "positive semidefinite")
ESTIMATING = {*SCOPE, *MOMENTS} - {Op.DERIVATIVE, Op.FORALL}
MOVING = {*SCOPE, Op.ORDER} - {Op.SUM, Op.PRODUCT, Op.FORALL}


def written_out(claim: Claim) -> Claim:
    whole = (Claim(claim.goal, claim.facts + claim.example) if claim.example else claim).expanded
    # A size stays a natural number even if its matrix is only in a definition that is not used.
    unused = [fact for fact in (*claim.facts, *claim.lemmas) if fact not in whole.facts]
    lost = set(size_symbols(*unused)) if unused else set()
    sizes = [x for x in symbols(whole.goal, *whole.facts) if x in lost] if lost else []
    return Claim(whole.goal, (*whole.facts, *(build.has(x, "natural") for x in sizes)))


def opened(goal: Term, facts: Sequence[Term]) -> tuple[Term, tuple[Term, ...]]:
    """The same claim, with the goal's quantifiers and premises moved to the facts."""
    while True:
        if goal.op is Op.FORALL:
            variable, body, domain = goal.args
            sizes = [side for part in subterms(goal, *facts) for side in part.shape]
            free = {variable: fresh(variable, goal, *facts, *sizes)}
            goal, facts = substitute(body, free), (*facts, substitute(domain, free))
        elif premise := premise_of(goal):
            goal, facts = goal.args[1], (*facts, premise)
        else:
            return goal, tuple(facts)


@lru_cache(maxsize=8)  # a claim is screened, and then sampled up to three times
def problem_of(goal: Term, facts: tuple[Term, ...]) -> Problem:
    return Problem(goal, facts)


class Problem:
    held_at_opening = 0  # if the quick pass has been run with seed 0, and found nothing amiss

    def __init__(self, goal: Term, facts: Sequence[Term]) -> None:
        self.goal, self.facts = goal, tuple(conjuncts(*facts))
        self.parts = parts = list(subterms(*self.facts, goal))
        clauses = [clause for fact in self.facts for clause in clauses_of(fact)]
        self.laws = Declarations(clauses)
        sides = list(dict.fromkeys([side for part in parts for side in part.shape]))
        self.sizes = symbols(*sides)
        clauses += self.laws.requirements
        clauses += [Clause(build.has(x, "natural")) for x in sides if x.op is Op.ADD]
        self.clauses = list(dict.fromkeys(clauses))
        self.counters = {x for part in parts for count in _counts(part) for x in count.free}
        self.estimable = [part for part in parts if part.op in ESTIMATING]
        self.has_orders = any(part.op is Op.ORDER for part in parts)
        # Facts about families are met as their members come up, and checked with the late ones.
        self.leads: dict[Clause, Term] = {}
        self.late: list[Clause] = []
        self.direct: list[tuple[Clause, list[Term]]] = []
        # One call stands for all calls of the same function.
        calls = [x for x in parts if x.op is Op.APPLY and x.data not in self.laws.names]
        self.functions = {call.data: call for call in reversed(calls)}
        for clause in self.clauses:
            self._file(clause)
        self._owned: dict[tuple[Term, ...], dict[Term, list[Clause]]] = {}

    def _file(self, clause: Clause) -> None:
        if not (is_declaration(clause.statement) or self.laws.mentioned_in(clause.fact)):
            parts = list(subterms(clause.fact))
            calls = [self.functions[part.data] for part in parts if part.op is Op.APPLY]
            if any(part.op is Op.MEMBER for part in parts):
                if lead := leading_member(clause):
                    self.leads[clause] = lead
            elif unknowns := [*clause.fact.free, *calls]:
                self.direct.append((clause, unknowns))
                return
        self.late += [] if clause.hint else [clause]

    @cached_property
    def constrained(self) -> set[str]:
        """The functions that the facts speak of."""
        return {part.data for part in subterms(*self.facts) if part.op is Op.APPLY}

    @cached_property
    def idle(self) -> set[str]:
        """The families of the recurrences, if the goal reads no member at all."""
        rules = () if contains(self.goal, Op.MEMBER) else self.leads
        return {name for rule in rules if rule.binders and rule.drifts for name in rule.families}

    @cached_property
    def moving(self) -> set[Term]:
        """The variables that change continuously, as in a derivative or a limit."""
        return {part.args[0] for part in self.parts if part.op in MOVING}

    @cached_property
    def determined(self) -> set[Term]:
        """What an equation has alone on one side, and what is said to minimise something."""
        equations = [clause for clause in self.clauses if clause.statement.data == "="]
        slopes = [clause.statement.args[0] for clause in equations if clause.hint]
        sides = [side for clause in equations for side in clause.statement.args]
        return {*sides, *(slope.args[2] for slope in slopes)}

    @cached_property
    def relevant(self) -> set[Name]:
        """The names in the goal, and those that facts tie them to."""
        found, sizes = set(names(self.goal)), set(map(name_of, self.sizes))
        ties = list(map(names, self._binding_facts()))
        while tied := [tie for tie in ties if (tie & found) - sizes and tie - found]:
            found.update(*tied)
        implied = (self.determined | self.counters) - self.goal.free
        return found - ({name_of(x) for x in implied if x.op is Op.SYMBOL} - sizes)

    def _binding_facts(self) -> list[Term]:
        """Without those that only say what a further symbol is, as ‖x‖ ≤ R does of R."""
        facts = list(self.facts)
        for place, x in reversed(list(enumerate(self.order))):
            ties = [fact for fact in facts if x in fact.free and len(fact.free) > 1]
            if x not in self.goal.free and x not in self.sizes and len(ties) == 1:
                tie, later = ties[0], self.order[place + 1 :]
                is_last = tie.op is Op.RELATION and tie.free.isdisjoint(later)
                if is_last and sum(x in side.free for side in tie.args) == 1:
                    facts.remove(tie)
        return facts

    @cached_property
    def order(self) -> tuple[Term, ...]:
        """The unknowns, with those last that are easiest to adjust to the others."""
        declared = [c.statement for c in self.clauses if c.statement.op is Op.IS]
        rigid = {s.args[0] for s in declared if s.data in RIGID}
        whole = {s.args[0] for s in declared if s.data in ("integer", "natural")}
        used = [c.fact for c in self.clauses if not is_declaration(c.statement)]
        found = [x for x in symbols(*used, self.goal) if x.data not in self.laws.names]

        def rank(x: Term) -> int:
            if x.op is Op.APPLY:
                return 3
            if x in self.determined:
                return 4
            return 0 if x in whole or x in self.counters else 2 - (x in rigid)

        others = [x for x in (*found, *self.functions.values()) if x not in self.sizes]
        return (*self.sizes, *sorted(others, key=rank))

    def owned(self, order: tuple[Term, ...]) -> dict[Term, list[Clause]]:
        """Each clause falls to the last of its unknowns."""
        if order not in self._owned:
            places = {unknown: place for place, unknown in enumerate(order)}
            owned = self._owned[order] = defaultdict[Term, list[Clause]](list)
            # A fact about all reals takes longest to check, and another may fail first.
            for clause, unknowns in sorted(
                self.direct, key=lambda pair: is_over_reals(pair[0].fact)
            ):
                owned[max(unknowns, key=places.__getitem__)].append(clause)
        return self._owned[order]

    @cached_property
    def rebinds_a_draw(self) -> bool:
        """In ∫ (x − E[x])² dx, the x of the mean may be the bound one or the random one."""
        random = random_families(self.facts)
        return any(
            part.args[0] in inner.free
            for part in self.parts
            if part.op in SCOPE and part.args[0] in random
            for inner in subterms(part.args[1])
            if inner.op in MOMENTS
        )

    @cached_property
    def rebinds_a_size(self) -> bool:
        """A binder cannot change the size of a matrix that is already drawn."""
        return any(
            part.args[0] in side.free
            for part in self.parts
            if part.op in SCOPE and part.args[0] in self.sizes
            for inner in subterms(*part.args[1 : 1 + SCOPE[part.op]])
            for side in inner.shape
        )


def _counts(part: Term) -> Sequence[Term]:
    """The arguments that count something, and so are whole and not large."""
    match part:
        case Term(Op.MEMBER | Op.UNIT, counts) | Term(Op.ENTRY | Op.ROW | Op.COLUMN, (_, *counts)):
            return counts
        case Term(Op.SUM | Op.PRODUCT, (_, _, *bounds)):
            return bounds
        case Term(Op.FUNCTION, args, "legendre" | "factorial" | "binomial" as name):
            return [args[name == "binomial"]]
    return ()

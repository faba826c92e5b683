"""A claim, sorted into its unknowns and the facts that each has to meet."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from symreg.sample.draw.clauses import Clause, clauses_of, leading_member, premise_of
from symreg.sample.draw.declarations import Declarations, is_declaration
from symreg.terms import Claim, Op, Term, build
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
# The arguments that count something, and so are whole and not large.
COUNTING = {
    Op.MEMBER: 0,
    Op.ENTRY: 1,
    Op.ROW: 1,
    Op.COLUMN: 1,
    Op.UNIT: 0,
    Op.SUM: 2,
    Op.PRODUCT: 2,
}
COUNTING_FUNCTIONS = ("legendre", "binomial", "factorial")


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


class Problem:
    def __init__(self, goal: Term, facts: Sequence[Term]) -> None:
        self.goal, self.facts = goal, tuple(conjuncts(*facts))
        self.parts = parts = list(subterms(*self.facts, goal))
        clauses = [clause for fact in self.facts for clause in clauses_of(fact)]
        self.laws = Declarations(clauses)
        sides = list(dict.fromkeys([side for part in parts for side in part.shape]))
        self.sizes = symbols(*sides)
        clauses += self.laws.requirements()
        clauses += [Clause(build.has(x, "natural")) for x in sides if x.op is Op.ADD]
        self.clauses = list(dict.fromkeys(clauses))
        self.counters = {x for part in parts for x in _counters(part)}
        self.has_orders = any(part.op is Op.ORDER for part in parts)
        # Facts about families are met as their members come up, and checked with the late ones.
        self.recurrences: dict[str, list[tuple[Clause, Term]]] = defaultdict(list)
        self.late: list[Clause] = []
        self.direct: list[tuple[Clause, list[Term]]] = []
        self._functions = {
            part.data: part
            for part in reversed(parts)
            if part.op is Op.APPLY and part.data not in self.laws.names
        }
        for clause in self.clauses:
            self._file(clause)
        self._owned: dict[tuple[Term, ...], dict[Term, list[Clause]]] = {}

    def _file(self, clause: Clause) -> None:
        fact = clause.fact
        parts = list(subterms(fact))
        if is_declaration(clause.statement) or self.laws.mentioned_in(fact):
            self.late.append(clause)
        elif any(part.op is Op.MEMBER for part in parts):
            if lead := leading_member(clause):
                self.recurrences[lead.data].append((clause, lead))
            self.late.append(clause)
        elif unknowns := [*fact.free, *(self.function(p) for p in parts if p.op is Op.APPLY)]:
            self.direct.append((clause, unknowns))
        else:
            self.late.append(clause)

    @cached_property
    def couplings(self) -> list[Clause]:
        """The facts that tie two families, by which further facts may pass between them."""
        clauses = [c for rules in self.recurrences.values() for c, _ in rules if c.binders]
        return [c for c in clauses if len(set(_families(c))) > 1] if clauses[1:] else []

    def may_run_out(self, clause: Clause) -> bool:
        """Whether the goal may say what it takes for a sequence to go on within its bounds.

        x_{t+1} = x_t - c and x_t ≥ 0 force c ≤ 0, which no number of first members shows.
        """
        if contains(self.goal, Op.MEMBER) or self.goal.free.isdisjoint(clause.fact.free):
            return False
        names = _families(clause)
        endless = [c for name in set(names) for c, _ in self.recurrences.get(name, ()) if c.binders]
        return len(set(names)) < len(names) and len(endless) > 1

    def function(self, call: Term) -> Term:
        """The call that stands for all calls of the same function."""
        return self._functions[call.data]

    @cached_property
    def constrained(self) -> set[str]:
        """The functions that the facts speak of."""
        return {part.data for part in subterms(*self.facts) if part.op is Op.APPLY}

    @cached_property
    def determined(self) -> set[Term]:
        """What an equation has alone on one side, and what is said to minimise something."""
        equations = [clause for clause in self.clauses if clause.statement.data == "="]
        slopes = [clause.statement.args[0] for clause in equations if clause.hint]
        sides = [side for clause in equations for side in clause.statement.args]
        return {*sides, *(slope.args[2] for slope in slopes)}

    @cached_property
    def relevant(self) -> set[Hashable]:
        """The names in the goal, and those that facts tie them to."""

        def names(term: Term) -> set[Hashable]:
            calls = [part.data for part in subterms(term) if part.op in (Op.MEMBER, Op.APPLY)]
            return {*term.free, *calls, *size_symbols(term)}

        found = names(self.goal)
        ties = [names(fact) for fact in self._binding_facts()]
        while tied := [tie for tie in ties if (tie & found).difference(self.sizes) and tie - found]:
            found.update(*tied)
        return found - ((self.determined | self.counters) - self.goal.free - set(self.sizes))

    def _binding_facts(self) -> list[Term]:
        """Without those that only say what a further symbol is, as ‖x‖ ≤ R does of R."""
        facts = list(self.facts)
        for place, x in reversed(list(enumerate(self.order))):
            ties = [fact for fact in facts if x in fact.free and len(fact.free) > 1]
            if x not in self.goal.free and x not in self.sizes and len(ties) == 1:
                is_last = ties[0].op is Op.RELATION and ties[0].free.isdisjoint(
                    self.order[place + 1 :]
                )
                if is_last and sum(x in side.free for side in ties[0].args) == 1:
                    facts.remove(ties[0])
        return facts

    @cached_property
    def order(self) -> tuple[Term, ...]:
        """The unknowns, with those last that are easiest to adjust to the others."""
        statements = [clause.statement for clause in self.clauses]
        rigid = {s.args[0] for s in statements if s.op is Op.IS and s.data in RIGID}
        whole = {
            s.args[0] for s in statements if s.op is Op.IS and s.data in ("integer", "natural")
        }
        used = [c.fact for c in self.clauses if not is_declaration(c.statement)]
        found = [x for x in symbols(*used, self.goal) if x.data not in self.laws.names]

        def rank(x: Term) -> int:
            if x.op is Op.APPLY:
                return 3
            if x in self.determined:
                return 4
            return 0 if x in whole or x in self.counters else 2 - (x in rigid)

        others = [x for x in (*found, *self._functions.values()) if x not in self.sizes]
        return (*self.sizes, *sorted(others, key=rank))

    def owned(self, order: tuple[Term, ...]) -> dict[Term, list[Clause]]:
        """Each clause falls to the last of its unknowns."""
        if order not in self._owned:
            places = {unknown: place for place, unknown in enumerate(order)}
            owned = self._owned[order] = defaultdict[Term, list[Clause]](list)
            for clause, unknowns in self.direct:
                owned[max(unknowns, key=places.__getitem__)].append(clause)
        return self._owned[order]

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


def _families(clause: Clause) -> list[str]:
    """The name of each member in the clause."""
    return [part.data for part in subterms(clause.statement) if part.op is Op.MEMBER]


def _counters(part: Term) -> Iterator[Term]:
    if part.op in COUNTING:
        for index in part.args[COUNTING[part.op] :]:
            yield from index.free
    elif part.op is Op.FUNCTION and part.data in COUNTING_FUNCTIONS:
        yield from part.args[part.data == "binomial"].free

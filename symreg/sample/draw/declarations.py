"""What the facts say about which things are random, and how they relate."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, permutations

from symreg.sample.draw.clauses import Clause
from symreg.sample.evaluate.laws import ranges
from symreg.terms import Op, Term, build
from symreg.terms.chance import MOMENTS, NAMED
from symreg.terms.walk import carrier, contains, subterms, symbols

AVERAGES = (*MOMENTS, Op.INDEPENDENT, Op.DISTRIBUTED)


def is_declaration(statement: Term) -> bool:
    return statement.op in (Op.INDEPENDENT, Op.DISTRIBUTED) or statement.data == "random"


class Declarations:
    """Random variables go by their names. All may depend on each other unless a fact forbids it."""

    def __init__(self, clauses: Sequence[Clause]) -> None:
        declared = [clause for clause in clauses if is_declaration(clause.statement)]
        self.names: dict[str, Term] = {}
        self.laws: dict[str, list[Clause]] = defaultdict(list)
        self.split_entries: set[str] = set()
        self.split_members: set[str] = set()
        self.twins: dict[str, str] = {}  # the name whose distribution a variable shares
        # The ranges of the parameters of the laws: those to draw by, and those to check afterwards.
        self.requirements: list[Clause] = []
        self.unarranged: dict[Term, list[Clause]] = defaultdict(list)
        self._apart: dict[str, set[str]] = defaultdict(set)
        self._varies: dict[Term, bool] = {}
        for clause in declared:
            statement = clause.statement
            subjects = statement.args[:1] if statement.op is Op.DISTRIBUTED else statement.args
            self.names |= {x.data: x for x in map(carrier, subjects) if x.op in NAMED}
        for clause in declared:
            if clause.statement.op is Op.INDEPENDENT:
                self._separate(clause.statement)
            elif clause.statement.op is Op.DISTRIBUTED:
                self._add_law(clause)
        self.groups: dict[str, int] = {}  # variables in one group share a source
        for name in self.names:
            taken = {self.groups.get(other) for other in self._apart[name]}
            self.groups[name] = next(group for group in count() if group not in taken)
        laws = [clause.statement for found in self.laws.values() for clause in found]
        sole = [found[0] for found in self.laws.values() if len(found) == 1]
        self.constructed = {
            c.statement for c in sole if c.is_steady(law_pattern(c.statement.args[0]))
        }
        self.parameters = {
            symbol
            for law in laws
            for symbol in symbols(*law.args[1:])
            if symbol not in law.args[0].free and symbol.data not in self.names
        }

    def _add_law(self, clause: Clause) -> None:
        subject = clause.statement.args[0]
        if carrier(subject).op in (Op.SYMBOL, Op.MEMBER) and subject.op not in (Op.ROW, Op.COLUMN):
            # A law with a free index is said of the whole family.
            bound = {variable for variable, _ in clause.binders}
            free = [i for i in symbols(*law_pattern(subject)) if i not in bound]
            binders = (*((index, build.TRUE) for index in free), *clause.binders)
            self.laws[carrier(subject).data].append(replace(clause, binders=binders))
            for valid in ranges(clause.statement):
                indexed = not valid.free.isdisjoint(bound)
                required = Clause(valid, clause.binders if indexed else ())
                # No drawing makes certain that t > 0 for all t, or that a random rate is positive.
                endless = required.has_bare_index and not contains(valid, Op.ENTRY)
                if endless or self.mentioned_in(valid):
                    self.unarranged[clause.statement].append(required)
                else:
                    self.requirements.append(required)

    def _separate(self, statement: Term) -> None:
        inside = [self.variables_in(part) for part in statement.args]
        # "Xᵢ, Yᵢ independent" is meant of all the members at once.
        indices = {part.args if part.op is Op.MEMBER else part for part in statement.args}
        for part, found in zip(statement.args, inside):
            for x in found:
                repeated = sum(any(y.data == x.data for y in other) for other in inside) > 1
                if len(indices) == 1 or repeated or (statement.data and x.op is Op.MEMBER):
                    by_member = x.op is Op.MEMBER and carrier(part) is part
                    (self.split_members if by_member else self.split_entries).add(x.data)
                if statement.data:
                    self.twins[x.data] = self.twins.get(inside[0][0].data, inside[0][0].data)
        for first, second in permutations(inside, 2):
            for x in first:
                self._apart[x.data] |= {y.data for y in second}

    def may_coincide(self, name: str) -> bool:
        """Whether nothing forbids the variable to depend on the others."""
        return not self._apart[name] and name not in self.split_entries | self.split_members

    def has_random_parameters(self, term: Term) -> bool:
        """Whether a variable in the term has a law that depends on other variables."""
        laws = (law for x in self.variables_in(term) for law in self.laws.get(x.data, ()))
        return any(any(map(self.varies, law.statement.args[1:])) for law in laws)

    def variables_in(self, term: Term) -> list[Term]:
        return [x for x in subterms(term) if x.op in NAMED and x.data in self.names]

    def mentioned_in(self, term: Term) -> bool:
        return bool(self.names and self.variables_in(term))

    def varies(self, term: Term) -> bool:
        """Whether the value depends on the outcome."""
        if not self.names:
            return False
        if term not in self._varies:
            is_variable = term.op in NAMED and term.data in self.names
            is_average = term.op in AVERAGES or term.data == "random"
            self._varies[term] = is_variable or (
                not is_average and any(map(self.varies, term.args))
            )
        return self._varies[term]


def law_pattern(subject: Term) -> tuple[Term, ...]:
    """The indices that pick the subject of a law out of its family and its matrix."""
    return carrier(subject).args + (subject.args[1:] if subject.op is Op.ENTRY else ())

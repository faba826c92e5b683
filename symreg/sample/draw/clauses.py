"""Facts in the form that drawing needs: one statement under its quantifiers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from symreg.sample.evaluate.domains import inside, instances
from symreg.sample.evaluate.scope import Scope, Truth
from symreg.sample.numbers.ball import ONE, ZERO
from symreg.terms import Op, Term, build
from symreg.terms.names import Name, name_of
from symreg.terms.walk import conjuncts, contains, substitute, subterms, symbols

Binder = tuple[Term, Term]  # a variable and its domain
VALUES = (Op.MEMBER, Op.APPLY, Op.ENTRY)  # a premise without these only narrows a domain


@dataclass(frozen=True)
class Clause:
    statement: Term
    binders: tuple[Binder, ...] = ()
    hint: bool = False  # not a fact, but a likely way to meet one

    @cached_property
    def fact(self) -> Term:
        fact = self.statement
        for variable, domain in reversed(self.binders):
            fact = build.for_all(variable, fact, domain)
        return fact

    @cached_property
    def families(self) -> list[str]:
        """The name of each member in the clause."""
        return [part.data for part in subterms(self.statement) if part.op is Op.MEMBER]

    @property
    def summands(self) -> list[Term]:
        """The statement, its sides and what they add up."""
        return list(subterms(self.statement, closed={*Op} - {Op.RELATION, Op.ADD, Op.NEG}))

    @property
    def drifts(self) -> bool:
        """Whether it leads from member to member, or changes with its index."""
        return len(set(self.families)) < len(self.families) or self.has_bare_index

    @property
    def has_bare_index(self) -> bool:
        """Whether a variable is used as a number, and not only to pick a member."""
        bare = set(subterms(self.statement, closed=[Op.MEMBER]))
        return any(x in bare for x, _ in self.binders)

    @property
    def functions_of_index(self) -> set[Name]:
        """The functions that it asks about at every index, as yᵢ² = f(i) does."""
        calls = (x for x in subterms(self.statement) if x.op is Op.APPLY)
        return {name_of(call) for call in calls if Clause(call, self.binders).has_bare_index}

    def matches(self, scope: Scope, pattern: Sequence[Term], indices: Sequence[int]) -> list[Scope]:
        """The instances in which the index terms of `pattern` have these values."""
        scopes = [scope]
        for variable, domain in self.binders:
            place = next((k for k, index in enumerate(pattern) if index.free == {variable}), None)
            if place is None:
                scopes = [case for s in scopes for case in instances(s, variable, domain)[0]]
                continue
            index = pattern[place]
            offset, next_one = (scope.bind(variable, k).value(index) for k in (ZERO, ONE))
            value = (indices[place] - offset) / (next_one - offset or 1)
            scopes = [s.bind(variable, value) for s in scopes]
            scopes = [s for s in scopes if inside(s, domain) is Truth.YES]
        return [s for s in scopes if all(s.value(i) == k for i, k in zip(pattern, indices))]

    def is_steady(self, pattern: Sequence[Term]) -> bool:
        """Whether each variable has an index such as 2i + 1, so that all instances match."""
        return all(any(_is_affine(i, x) for i in pattern) for x, _ in self.binders)


def _is_affine(index: Term, variable: Term) -> bool:
    if index.op in (Op.ADD, Op.MUL):
        varying = [part for part in index.args if part.free]
        return len(varying) == 1 and _is_affine(varying[0], variable)
    return index is variable


def clauses_of(fact: Term, binders: tuple[Binder, ...] = ()) -> Iterator[Clause]:
    for statement in conjuncts(fact):
        if statement.op is Op.FORALL:
            variable, body, domain = statement.args
            yield from clauses_of(body, (*binders, (variable, domain)))
        elif binders and (premise := premise_of(statement)) and not contains(premise, *VALUES):
            variable, domain = binders[-1]
            narrowed = variable, build.all_of(*conjuncts(domain, premise))
            yield from clauses_of(statement.args[1], (*binders[:-1], narrowed))
        else:
            clause = Clause(_as_equation(statement), tuple(_counted(b, statement) for b in binders))
            yield clause
            yield from _consequences(clause)


def _counted(binder: Binder, statement: Term) -> Binder:
    """An index without a range starts at member 0, so that a recurrence can be unrolled."""
    variable, domain = binder
    members = [x for x in _members(statement) if any(variable in i.free for i in x.args)]
    if len(members) < 2 or any(part.data != "integer" for part in conjuncts(domain)):
        return binder
    first = build.number(-int(min(map(_offset, members))))
    return variable, build.in_range(variable, first, build.INFINITY)


def premise_of(statement: Term) -> Term | None:
    if statement.op is Op.OR and len(statement.args) == 2 and statement.args[0].op is Op.NOT:
        return statement.args[0].args[0]
    return None


def _as_equation(statement: Term) -> Term:
    """An equation can be solved, where a property of a compound could only be hoped for."""
    match statement:
        case Term(Op.IS, (x,), quality) if x.op not in (Op.SYMBOL, Op.MEMBER):
            return build.as_equation(x, quality) or statement
        case Term(Op.RELATION, (Term(Op.POW, (Term(Op.NORM, (x,), "2"), k)), length), "="):
            if x.columns is build.ONE and build.value_of(k) == 2:
                return build.equal(build.mul(build.transpose(x), x), length)
    return statement


def _consequences(clause: Clause) -> Iterator[Clause]:
    """What follows from the clause and is easier to arrange beforehand."""
    match clause.statement:
        case Term(Op.IS, (x,), "full column rank" | "full row rank" as rank) if not clause.binders:
            yield Clause(build.relation(x.columns, "<=" if "column" in rank else ">=", x.rows))
        case Term(Op.RELATION, sides, "=") if not clause.binders:
            for side, other in (sides, sides[::-1]):
                if (root := gram_root(side)) and other.op is Op.IDENTITY:
                    yield Clause(build.relation(side.rows, "<=", side.args[0].columns))
                elif root and other.free and root not in other.free:
                    yield Clause(build.has(other, "positive semidefinite"), hint=True)
        case Term(Op.RELATION, sides, "<=" | "<" | ">=" | ">") if len(clause.binders) == 1:
            variable = clause.binders[0][0]
            fixed, varying = sorted(sides, key=lambda side: variable in side.free)
            for best in symbols(fixed) if varying.is_scalar and variable in varying.free else ():
                if best.shape == variable.shape and substitute(varying, {variable: best}) is fixed:
                    slope = build.derivative(variable, varying, best)
                    yield Clause(build.equal(slope, build.ZERO), hint=True)


def gram_root(term: Term) -> Term | None:
    """X, if the term is XᵀX or XXᵀ."""
    match term:
        case Term(Op.MUL, (Term(Op.TRANSPOSE, (x,)), y) | (y, Term(Op.TRANSPOSE, (x,)))) if x is y:
            return x
    return None


def leading_member(clause: Clause) -> Term | None:
    """The member of a family that the clause determines, once the other ones are known."""
    statement = clause.statement
    if statement.op is Op.RELATION and statement.data == "=" and statement.args[0].op is Op.MEMBER:
        left = statement.args[0]
        others = [m for m in _members(statement.args[1]) if m.data == left.data]
        if all(_offset(other) < _offset(left) for other in others):
            return left
    return max(_members(statement), key=lambda m: (_offset(m), m.data), default=None)


def _members(term: Term) -> Iterator[Term]:
    """The members in a term. A sum is taken at its last index."""
    if term.op is Op.MEMBER:
        yield term
    elif term.op in (Op.SUM, Op.PRODUCT):
        index, body, _, last = term.args
        if last is not build.INFINITY:
            yield from (substitute(member, {index: last}) for member in _members(body))
    else:
        for argument in term.args:
            yield from _members(argument)


def _offset(member: Term) -> float:
    parts = [p for index in member.args for p in (index.args if index.op is Op.ADD else [index])]
    return float(sum(build.value_of(part) or 0 for part in parts))

"""Refusing lines that the engine would read otherwise than their author does."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

from symreg.errors import InputError
from symreg.script.draft import Fact, Line, stated_by
from symreg.script.expression import Expr
from symreg.script.record import Role
from symreg.terms import Op, Term, build
from symreg.terms.chance import MOMENTS, NAMED, family_of, random_families
from symreg.terms.claim import expander
from symreg.terms.names import Name, name_of, names
from symreg.terms.term import SCOPE
from symreg.terms.walk import conjuncts, contains, size_symbols, subterms


def refuse_clashes(line: Line) -> None:
    """A name has one shape and at most one definition. A size or a witness has none."""
    before = stated_by(line.context)
    taken = [fact.args[0] for fact in before if fact.op is Op.DEFINE]
    if line.role is not Role.ASSUMPTION:  # which every result under it would state
        taken += [witness for earlier in line.context for witness in earlier.witnesses]
    for head in (fact.args[0] for fact in conjuncts(line.statement) if fact.op is Op.DEFINE):
        if name_of(head) in map(name_of, taken):
            raise InputError(f"{head.data} is defined already")
    sizes = {*line.sizes, *size_symbols(line.statement)}
    for head in (fact.args[0] for fact in line.in_force if fact.op is Op.DEFINE):
        if head in sizes:
            raise InputError(f"{head.data} is a size: write assume({head.data} == ...)")
    seen = {symbol.data: symbol for fact in before for symbol in fact.free}
    for symbol in line.statement.free:
        if seen.setdefault(symbol.data, symbol) is not symbol:
            raise InputError(f"{symbol.data} has two shapes here; give one of them another name")


def refuse_old_witnesses(theorem: Line, arguments: Sequence[Term] = ()) -> None:
    """What a theorem says exists needs a symbol of which nothing else is known."""
    taken = [*arguments, *(line.statement for line in theorem.context)]
    for witness in theorem.witnesses:
        if witness.op is not Op.SYMBOL or any(name_of(witness) in names(t) for t in taken):
            raise InputError(f"{theorem.source} needs a new symbol in place of {Expr(witness)}")
        taken.append(witness)


def refuse_dropped_remainder(statement: Term) -> None:
    """Each link of x = O(x) = 0 holds alone, and yet its ends are not equal."""
    for first, second in pairwise(conjuncts(statement)):
        if first.op is second.op is Op.RELATION and first.args[1] is second.args[0]:
            had, has = map(_remainders, second.args)
            if not all(any(y is x and k <= degree for y, k in has) for x, degree in had):
                raise InputError("the rest of a chain must keep its remainder, or a larger one")


def _remainders(term: Term) -> list[tuple[Term, Any]]:
    return [(p.args[0], build.value_of(p.args[1])) for p in subterms(term) if p.op is Op.ORDER]


def refuse_mean_of_constants(statement: Term, in_force: Collection[Term]) -> None:
    """With nothing random, 𝔼[xy] = 𝔼[x]𝔼[y] and Var(x) = 0 would be proved."""
    if contains(expander(in_force)(statement), *MOMENTS) and not random_names(*in_force):
        raise InputError('this has a mean, but nothing is random: assume(x.is_("random")) first')


def refuse_hidden_dependence(statement: Term, in_force: Mapping[Term, Line]) -> None:
    """Only a definition lets a binder, a remainder or a mean see what a symbol depends on."""
    expand = expander(in_force)
    ties = list(_dependent(in_force))
    for symbol, value, advice in ties:
        inputs = set(names(value) | names(expand(value)))
        for _ in ties:  # it also depends on what those depend on
            inputs.update(*(names(expand(v)) for s, v, _ in ties if name_of(s) in inputs))
        inputs.discard(name_of(symbol))
        for part in subterms(whole := expand(statement)):
            if part.op in MOMENTS and symbol in part.free and not contains(value, *MOMENTS):
                random = random_names(*in_force)
                hidden = name_of(symbol) not in random and not inputs.isdisjoint(random)
            elif part.op in SCOPE or part.op is Op.ORDER:
                body = whole if part.op is Op.ORDER else part.args[1]
                hidden = name_of(part.args[0]) in inputs and symbol in body.free
            else:
                continue
            if hidden:
                raise InputError(f"{Expr(symbol)} counts as constant in this step, but {advice}")


def _dependent(in_force: Mapping[Term, Line]) -> Iterator[tuple[Term, Term, str]]:
    """Each symbol that is tied to a term without being defined by it, and what to say of it."""
    for fact, line in in_force.items():
        for witness in line.witnesses:
            yield witness, build.all_of(*line.premises), f"it comes from the {line.source}"
        match fact:
            case Term(Op.RELATION, (Term(Op.SYMBOL) as symbol, value), "=") if not line.witnesses:
                advice = "use define() if it varies, or else swap the sides of that equation"
                yield symbol, value, f"it is assumed to equal {Expr(value)}: {advice}"


def refuse_if_changed(fact: Fact, whole: Term, here: Collection[Term]) -> None:
    """Refuse a lemma that took a name for constant which now varies, or is now random."""
    before = fact.line.in_force
    expand = expander(here)
    now = {
        name_of(old): (new, expand(new).free.difference(old.args or new.free))
        for old, new in fact.values.items()
    }
    for definition in (f for f in here if f.op is Op.DEFINE and f not in before):
        head = definition.args[0]
        now.setdefault(name_of(head), (head, expand(head).free - set(head.args)))
    if any(_remainders(expand(new)) for new in fact.values.values()):
        raise InputError("a remainder is not a value")
    fixed = {x for x, _ in _remainders(whole)}
    if clash := (fixed & {*fact.values}) or (fixed | {*size_symbols(whole)}) & {*fact.general}:
        raise InputError(f"{min(s.data for s in clash)} cannot be varied in this fact")
    for name, (value, hidden) in now.items():
        scopes = [p for p in subterms(whole) if p.op in SCOPE and p.args[0] in hidden]
        captured = any(name in names(p.args[1]) and name != name_of(p.args[0]) for p in scopes)
        if captured or (name in names(whole) and fixed & expand(value).free):
            raise InputError(f"the step on line {fact.line.place.line} took {name[1]} as constant")
    if contains(whole, *MOMENTS):
        random = random_names(*here)
        became = random | {name for name, (new, _) in now.items() if names(expand(new)) & random}
        for _, letter in sorted((became - random_names(*before)) & names(whole)):
            raise InputError(f"the step on line {fact.line.place.line} took {letter} as not random")


@lru_cache(maxsize=4096)
def random_names(*facts: Term) -> frozenset[Name]:
    """The names that these facts make random, directly or through a definition."""
    expand = expander(facts)
    stated = [form for fact in facts if fact.op is not Op.DEFINE for form in (fact, expand(fact))]
    families = random_families(stated)
    parts = subterms(*stated) if families else ()
    return frozenset(name_of(p) for p in parts if p.op in NAMED and family_of(p) in families)

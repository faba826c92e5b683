"""Refusing lines that the engine would read otherwise than their author does."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from symreg.errors import InputError
from symreg.script.expression import Expr
from symreg.script.line import Fact, Line
from symreg.terms import Op, Term, build
from symreg.terms.chance import MOMENTS
from symreg.terms.claim import expander
from symreg.terms.names import Name, name_of, names
from symreg.terms.term import SCOPE
from symreg.terms.walk import conjuncts, contains, size_symbols, subterms


def refuse_clashes(statement: Term, in_force: Collection[Term], sizes: Collection[Term]) -> None:
    """A name has one shape and at most one definition, and a size has none."""
    defined = {name_of(fact.args[0]) for fact in in_force if fact.op is Op.DEFINE}
    for head in (fact.args[0] for fact in conjuncts(statement) if fact.op is Op.DEFINE):
        if name_of(head) in defined:
            raise InputError(f"{head.data} is defined already")
        if head in sizes:
            raise InputError(f"{head.data} is a size: write assume({head.data} == ...)")
    seen = {symbol.data: symbol for fact in in_force for symbol in fact.free}
    for symbol in statement.free:
        if seen.setdefault(symbol.data, symbol) is not symbol:
            raise InputError(f"{symbol.data} has two shapes here; give one of them another name")


def refuse_old_witnesses(theorem: Line, arguments: Sequence[Term] = ()) -> None:
    """What a theorem says exists needs a symbol of which nothing else is known."""
    taken = [*arguments, *(line.statement for line in theorem.context)]
    for witness in theorem.witnesses:
        if witness.op is not Op.SYMBOL or any(name_of(witness) in names(t) for t in taken):
            raise InputError(f"{theorem.source} needs a new symbol in place of {Expr(witness)}")
        taken.append(witness)


def refuse_hidden_dependence(statement: Term, in_force: Mapping[Term, Line]) -> None:
    """Only a definition lets a derivative or an expectation see what a symbol depends on."""
    if not contains(build.all_of(statement, *in_force), Op.DERIVATIVE, Op.INTEGRAL, *MOMENTS):
        return
    expand, random = expander(in_force), random_names(in_force)
    for symbol, value, advice in _dependent(in_force):
        inputs = (names(value) | names(expand(value))) - {name_of(symbol)}
        chance = name_of(symbol) not in random and not contains(value, *MOMENTS)
        for part in subterms(expand(statement)):
            varied = part.op in (Op.DERIVATIVE, Op.INTEGRAL) and name_of(part.args[0]) in inputs
            averaged = part.op in MOMENTS and chance and inputs & random
            if (varied and symbol in part.args[1].free) or (averaged and symbol in part.free):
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
    fixed = {part.args[0] for part in subterms(whole) if part.op is Op.ORDER}
    if clash := (fixed & {*fact.values}) or (fixed | {*size_symbols(whole)}) & {*fact.general}:
        raise InputError(f"{min(s.data for s in clash)} cannot be varied in this fact")
    for name, (value, hidden) in now.items():
        scopes = [p for p in subterms(whole) if p.op in SCOPE and p.args[0] in hidden]
        captured = any(name in names(p.args[1]) and name != name_of(p.args[0]) for p in scopes)
        if captured or (name in names(whole) and fixed & expand(value).free):
            raise InputError(f"the step on line {fact.line.place.line} took {name[1]} as constant")
    if contains(whole, *MOMENTS):
        random = random_names(here)
        became = random | {
            name for name, (value, _) in now.items() if names(expand(value)) & random
        }
        if clash_names := (became - random_names(before)) & names(whole):
            _, letter = min(clash_names)
            raise InputError(f"the step on line {fact.line.place.line} took {letter} as not random")


def random_names(facts: Iterable[Term]) -> set[Name]:
    """The names that these facts make random."""
    return {
        name
        for fact in subterms(*facts)
        if fact.op in (Op.DISTRIBUTED, Op.INDEPENDENT) or (fact.op, fact.data) == (Op.IS, "random")
        for subject in (fact.args if fact.op is Op.INDEPENDENT else fact.args[:1])
        for name in _subjects(subject)
    }


def _subjects(term: Term) -> set[Name]:
    """The names in a term, without its indices and sizes."""
    if term.op in (Op.SYMBOL, Op.MEMBER):
        return {name_of(term)}
    indexed = term.op in (Op.ENTRY, Op.ROW, Op.COLUMN)
    return set().union(*map(_subjects, term.args[:1] if indexed else term.args))

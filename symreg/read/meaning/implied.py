"""Facts that authors leave unsaid: what counts, and what is random."""

from symreg.read import names
from symreg.read.meaning.context import Context
from symreg.terms import Op, Term, build
from symreg.terms.chance import MOMENTS
from symreg.terms.walk import size_symbols, subterms

_RANDOM_LETTERS = (*"xyzeXYZ", r"\epsilon", r"\varepsilon", r"\xi")
_CONSTANT_LETTERS = (*"abcnN", r"\mu", r"\sigma", r"\alpha", r"\lambda", r"\Sigma")


def facts(context: Context, goals: list[Term]) -> list[Term]:
    return [*_whole_numbers(context, goals), *_randomness(context, goals)]


def _whole_numbers(context: Context, goals: list[Term]) -> list[Term]:
    """An undeclared bound, index or power of a matrix is a natural number."""
    found, scope = context.found, context.scope
    terms = [*goals, *found.facts.values()]
    free = frozenset[Term]().union(*map(_free, terms))
    declared = sorted((x for x in free if x.data in context.usage.sizes), key=repr)
    if not found.counts and not declared:
        return []
    sizes = size_symbols(*terms)
    facts = [build.has(size, "natural") for size in declared if size not in sizes]
    for count in found.counts:
        found.guessed.pop(count.data, None)
        known = scope.is_declared(count.data) or scope.is_defined(count.data)
        if count not in free or count in (*sizes, *declared) or known or not count.is_scalar:
            continue
        from_zero = build.relation(count, ">=", build.ZERO), build.relation(build.ZERO, "<=", count)
        bounded = any(fact in terms for fact in from_zero)
        facts.append(build.has(count, "integer" if bounded else "natural"))
        context.note(f"${count.data}$ is {'an integer' if bounded else 'a natural number'}")
    ends = frozenset[Term]().union(*[last.free for last in found.extents.values()])
    for index, place in dict.fromkeys(found.picked):
        last = found.extents.get(place, build.INFINITY)
        if index in free - ends and index.data in "ijkl" and last is not build.INFINITY:
            facts.append(build.relation(index, "<=", last))
    return facts


def _free(fact: Term) -> frozenset[Term]:
    """Without the index of a definition, or of a word that is said of a whole family."""
    if fact.op is Op.DEFINE:
        return fact.args[1].free - fact.args[0].free
    whole = fact.op is Op.INDEPENDENT or (fact.op is Op.IS and fact.data == "random")
    return frozenset() if whole else fact.free


def _randomness(context: Context, goals: list[Term]) -> list[Term]:
    """In an expectation, capitals and the usual letters are random unless something else is."""
    facts = list(context.found.facts.values())
    if not any(part.op in MOMENTS for part in subterms(*goals, *facts)):
        return []
    stated = [fact for fact in facts if fact.op is not Op.DEFINE]
    parts = list(subterms(*map(context.expanded, [*goals, *stated])))
    random = {
        atom.data
        for part in parts
        if part.op in (Op.DISTRIBUTED, Op.INDEPENDENT)
        or (part.op is Op.IS and part.data == "random")
        for subject in (part.args if part.op is Op.INDEPENDENT else part.args[:1])
        for atom in _atoms(subject)
    }
    averaged = [argument for part in parts if part.op in MOMENTS for argument in part.args]
    # Beside a random X, a small x is a value that it takes, and A or C is a coefficient.
    capitals = {a.data for x in averaged for a in _atoms(x) if a.is_scalar and a.data[0] in "XYZ"}
    found: dict[str, Term] = {}
    for argument in averaged:
        atoms = [atom for atom in _atoms(argument) if atom.data not in context.found.constants]
        if random:
            atoms = [atom for atom in atoms if atom.data in context.found.guessed]
        atoms = [a for a in atoms if a.data not in random and a not in context.found.counts]
        alone = argument.op is not Op.ADD and len(_atoms(argument)) == 1
        fixed = tuple("xyz" if alone else "xyzABCK") if capitals else ()
        atoms = [atom for atom in atoms if atom.data not in fixed]
        found |= {atom.data: atom for atom in atoms if _looks_random(atom, alone, bool(random))}
    if not (found or random) and len(set(averaged)) > 1:
        # Nobody relates the moments of several things unless something is random.
        atoms = [atom for argument in averaged for atom in _atoms(argument)]
        found = {atom.data: atom for atom in atoms if atom.data in context.found.guessed}
        found = {name: atom for name, atom in found.items() if name not in context.found.constants}
    if found:
        listing = ", ".join(f"${context.usage.example(name)}$" for name in found)
        context.note(f"{listing} {'is' if len(found) == 1 else 'are'} random")
    return [build.has(atom, "random") for atom in found.values()]


def _atoms(term: Term) -> list[Term]:
    """The symbols and members that give the term its value; an index gives none."""
    if term.op in (Op.SYMBOL, Op.MEMBER):
        return [term]
    if term.op in (Op.ENTRY, Op.ROW, Op.COLUMN):
        return _atoms(term.args[0])
    parts = term.args[1:2] if term.op in (Op.SUM, Op.PRODUCT) else term.args
    return list(dict.fromkeys(atom for part in parts for atom in _atoms(part)))


def _looks_random(atom: Term, alone: bool, others_are: bool) -> bool:
    letter = names.letter(atom.data)
    if letter in _CONSTANT_LETTERS and not atom.data.startswith(r"\hat"):
        return False
    if alone or atom.data.startswith(r"\hat"):
        return True
    if names.is_capital(atom.data):
        usual = letter in "XYZ"
        return (usual or not others_are) if atom.is_scalar else usual and atom.is_vector
    return letter in _RANDOM_LETTERS and not others_are

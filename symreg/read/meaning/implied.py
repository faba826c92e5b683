"""Facts that authors leave unsaid: what counts, what is random, and what a letter may imply."""

from collections.abc import Iterator

from symreg.read import names
from symreg.read.choices import Doubt
from symreg.read.inference.usage import TRAINING_DATA
from symreg.read.meaning.context import Context
from symreg.read.meaning.members import free_symbols, index_bounds
from symreg.terms import ONE, Op, Term, build
from symreg.terms.chance import MOMENTS, made_random
from symreg.terms.term import PIECES
from symreg.terms.walk import carrier, size_symbols, subterms

_RANDOM_LETTERS = (*"xyzeXYZ", r"\epsilon", r"\varepsilon", r"\xi")
_TOTALS = (Op.SUM, Op.PRODUCT)
_DIAGONAL_LETTERS = (r"\Lambda", r"\Sigma", "D", "S")
_CONSTANT_LETTERS = (*"abcnN", r"\mu", r"\sigma", r"\alpha", r"\lambda", r"\Sigma")


def facts(context: Context, goals: list[Term]) -> list[Term]:
    finders = _whole_numbers, index_bounds, _randomness, _factors, _spreads, _shares, _ranges
    return [fact for find in finders for fact in find(context, goals)]


def _spreads(context: Context, _: list[Term]) -> Iterator[Term]:
    for x in context.found.guessed.values():
        letter = names.letter(x.data) if x.op is Op.SYMBOL and "#" not in x.data else ""
        if letter == r"\sigma" and x.is_scalar and context.departs(r"$\sigma$", "positive"):
            yield build.relation(x, ">", build.ZERO)
        is_square = x.rows is x.columns is not ONE
        if letter == r"\Sigma" and is_square and context.departs(r"$\Sigma$", "a covariance"):
            yield build.has(x, "positive definite")


def _ranges(context: Context, goals: list[Term]) -> Iterator[Term]:
    """Whoever sums from t + 1 to T may take it for granted that t < T."""
    free = frozenset().union(*(goal.free for goal in goals))
    for first, last in (part.args[2:] for part in subterms(*goals) if part.op in _TOTALS):
        letters = first.free | last.free
        starts_late = bool(first.free) or (build.value_of(first) or 0) > 1
        ends_early = [x.args[0] for x in last.args if x.op is Op.NEG] not in ([], [ONE])
        is_open = (starts_late or ends_early) and not last.free <= first.free and letters <= free
        if is_open and not any(context.scope.said_of(x.data) for x in letters):
            both = "perhaps empty", "not empty"
            if not context.prefers("a range between letters", both, doubt=Doubt.CONVENTION):
                yield build.relation(first, "<=", last)


def _shares(context: Context, goals: list[Term]) -> Iterator[Term]:
    """The pᵢ, qᵢ or πₖ under a sum may be probabilities, as may the yᵢ of a cross-entropy."""
    letters = ("p", "q", r"\pi", *"y" * ("log" in context.usage.operators))
    sums = [part.args for part in subterms(*goals) if part.op is Op.SUM and part.args[2] is ONE]
    for index, body, first, last in sums:
        for x in subterms(body, closed=[Op.SUM]):
            name = carrier(x).data
            is_term = x.is_scalar and index in x.args and x.free <= {index, carrier(x)}
            is_named = is_term and name in context.found.guessed and names.letter(name) in letters
            if is_named and context.departs("what is summed", "probabilities that add up to 1"):
                positive = build.relation(x, ">", build.ZERO)
                yield build.for_all(index, positive, build.in_range(index, first, last))
                yield build.equal(build.total(index, x, first, last), ONE)


def _factors(context: Context, goals: list[Term]) -> Iterator[Term]:
    """QΛQ⁻¹ and UΣVᵀ may be meant as decompositions, whose factors need no introduction."""
    products = (x.args for x in subterms(*goals, *context.found.facts.values()) if x.op is Op.MUL)
    for left, middle, right in [run for args in products for run in zip(args, args[1:], args[2:])]:
        named = (x for x in (middle, left, *right.args[:1]) if x.op is Op.SYMBOL)
        letters = {x: names.letter(x.data) for x in named if ONE not in x.shape}
        if letters.get(middle) in _DIAGONAL_LETTERS and middle.rows is middle.columns:
            bases = [x for x in letters if letters[x] in tuple("PQUV") and right.op is Op.TRANSPOSE]
            bases = [x for x in bases if x.data in context.found.guessed]
            meaning = "diagonal" + ", between factors with orthonormal columns" * bool(bases)
            if right.op in (Op.TRANSPOSE, Op.POW) and context.departs(f"${middle.data}$", meaning):
                yield build.has(middle, "diagonal")
                unit = build.identity(middle.rows)
                yield from (build.equal(build.transpose(x) * x, unit) for x in bases)


def _whole_numbers(context: Context, goals: list[Term]) -> list[Term]:
    """An undeclared bound, index or power of a matrix is a natural number."""
    found, scope = context.found, context.scope
    terms = [*goals, *found.facts.values()]
    free = free_symbols(terms)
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
    return facts


def is_given(context: Context, atom: Term) -> bool:
    """Whether it is constant, or the X on which all the moments are conditional."""
    givens = [x for items in context.usage.givens.values() for x in items]
    symbols = [x.args[0] if x.is_equation else x for x in givens]
    given = {name for x in symbols if x.is_symbol for name in (x.key, x.spelled)}
    is_fixed = atom.data in given and len(context.usage.givens) == 1
    return is_fixed or atom.data in context.found.constants


def _randomness(context: Context, goals: list[Term]) -> list[Term]:
    """In an expectation, capitals and the usual letters are random unless something else is."""
    facts, guessed = list(context.found.facts.values()), context.found.guessed
    if not any(part.op in MOMENTS for part in subterms(*goals, *facts)):
        return []
    stated = [fact for fact in facts if fact.op is not Op.DEFINE]
    terms = list(map(context.expanded, [*goals, *stated]))
    implied = {TRAINING_DATA} - context.usage.bare  # unless the author names the data
    random = {x.data for x in _atoms(*made_random(*subterms(*terms)))} - implied
    averaged = {x: _atoms(x) for part in subterms(*terms) if part.op in MOMENTS for x in part.args}
    atoms = [x for group in averaged.values() for x in group]
    lone = {xs[0] for x, xs in averaged.items() if x.op is not Op.ADD and len(xs) == 1}
    free = [x for x in atoms if x.data not in random | implied and not is_given(context, x)]
    free = [x for x in free if x not in context.found.counts and (x.data in guessed or not random)]
    # Beside a random X, a small x is a value that it takes, and A or C is a coefficient.
    if any(x.is_scalar and x.data[0] in "XYZ" for x in atoms):
        free = [x for x in free if x.data not in tuple("xyz" if x in lone else "xyzABCK")]
    found = [x for x in free if _looks_random(x, x in lone, bool(random))]
    # Nobody names the mean of a constant, or relates several moments in which nothing is random.
    found += [x for part in subterms(*facts) if part.op in MOMENTS for x in part.args if x in free]
    if len(averaged) > 1 and random.union(x.data for x in found) <= set("abc"):
        free = [x for x in free if x.data in guessed]
        found += [x for x in free if x in lone] or free * (not random)
    # Nor is a variance taken of a formula in constants. Greek letters and matrices are parameters.
    for part in subterms(*terms):
        inside = _atoms(part) if part.op in (Op.VARIANCE, Op.COVARIANCE) else []
        if not any(x.data in random or x in found for x in inside):
            plain = (x for x in inside if x in free and x.data in guessed and x.columns is ONE)
            found += [x for x in plain if names.letter(x.data) in tuple("rsuvwxyz")]
    found = list({x.data: x for x in found}.values())
    if found:
        listing = ", ".join(f"${context.usage.example(x.data)}$" for x in found)
        context.note(f"{listing} {'is' if len(found) == 1 else 'are'} random")
    return [build.has(x, "random") for x in found]


def _looks_random(atom: Term, alone: bool, others_are: bool) -> bool:
    letter, is_estimate = names.letter(atom.data), atom.data.startswith(r"\hat")
    if is_estimate or alone or letter in _CONSTANT_LETTERS:
        return is_estimate or letter not in _CONSTANT_LETTERS
    if names.is_capital(atom.data):
        usual = letter in "XYZ"
        return (usual or not others_are) if atom.is_scalar else usual and atom.is_vector
    return letter in _RANDOM_LETTERS and not others_are


def _atoms(*terms: Term) -> list[Term]:
    """The symbols and members that give the terms their values; an index gives none."""
    found = []
    for term in terms:
        parts = term.args[1:2] if term.op in (Op.SUM, Op.PRODUCT) else term.args
        parts = parts[:1] if term.op in PIECES else parts
        found += [term] if term.op in (Op.SYMBOL, Op.MEMBER) else _atoms(*parts)
    return list(dict.fromkeys(found))

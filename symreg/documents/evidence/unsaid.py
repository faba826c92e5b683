"""What may have been missed: said in words that symreg cannot use, or taken for granted."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import chain, islice, product

from symreg.documents.evidence import guesses
from symreg.documents.evidence.suspect import Suspect
from symreg.documents.memory.context import Hint
from symreg.documents.memory.ledger import extended
from symreg.documents.report import Outcome, unchecked
from symreg.documents.text import cues
from symreg.documents.trial.attempt import SECONDS, holds, holds_between, link_holds, may_hold
from symreg.documents.trial.likeness import atoms, free_indices
from symreg.errors import InputError
from symreg.read import names, parse
from symreg.read.retyping import otherwise, parted
from symreg.show import plain
from symreg.terms import Claim, Op, build
from symreg.terms.chance import MOMENTS
from symreg.terms.walk import contains, resize, rewrite, size_symbols, substitute, subterms, symbols
from symreg.verdict.edits import Edit
from symreg.verdict.status import Status
from symreg.verdict.suggest import in_words, saving_assumptions


def said(suspect: Suspect, about: Iterable[str] = (), properties_only: bool = False) -> str:
    """Something said of these symbols, or else of the link's, that could not be used."""
    stems = _stems(suspect, about)
    for stem in sorted(stems):
        hint = suspect.context.hints.get(stem)
        if hint and (hint.is_structural or not properties_only) and not _is_idle(hint, suspect):
            return f"may need what is said of {plain(stem)}: {hint.text}"
    used = [fact.data if fact.op is Op.IS else fact.op for fact in suspect.claim.facts]
    word = cues.APPEALING.search(suspect.passage.words)
    if word and not any(known[:7] in word["property"].lower() for known in used):
        return f'may need what the text appeals to ("{word[0]}")'
    for old in suspect.attempt.unused:
        if old.names <= stems:
            return f"may need line {old.place.line}, which could not be used"
    return "may need an earlier declaration that does not fit" * suspect.attempt.is_narrowed


def _is_idle(hint: Hint, suspect: Suspect) -> bool:
    """Whether it has been tried, or is about chance where there is none."""
    if hint.is_about_chance:
        return not contains(suspect.goal, *MOMENTS, Op.APPLY)
    return suspect.is_narrower and bool(cues.USUAL.search(hint.text))


def doubt(suspect: Suspect, about: Iterable[str] = (), properties_only: bool = False) -> str:
    """What was `said`, or else anything that could tie these symbols to others."""
    if reason := said(suspect, about, properties_only):
        return reason
    known = {part.data for part in subterms(suspect.goal) if part.op is Op.APPLY}
    known |= {fact.args[0].data for fact in suspect.claim.facts if fact.op is Op.DEFINE}
    bystanders = set(map(names.letter, atoms(suspect.goal))) - set(map(names.letter, about))
    for name in sorted(suspect.attempt.reading.unspecified - known):
        if not (about and names.letter(name) in bystanders):
            return f"may need to know what {plain(name)} stands for"
    stems = _stems(suspect, about)
    for old in suspect.attempt.unused:
        # An equation in many other symbols cannot account for an edit of these.
        if old.names & stems and not (about and len(old.names - stems) > 1):
            return f"may need line {old.place.line}, which could not be used"
    return ""


def _stems(suspect: Suspect, about: Iterable[str]) -> set[str]:
    stems, folded = suspect.context.reach(suspect.link.statement), set(map(names.folded, about))
    return {stem for stem in stems if names.folded(stem) in folded} or stems


def conditional(suspect: Suspect, repair: Edit | None) -> Outcome | None:
    """The property of one symbol under which a claimed identity holds."""
    # A lone equation in one symbol, as U⁻¹ = Uᵀ, is how the property is stated.
    states_it = len(suspect.left) == 1 and suspect.link.is_remark
    is_claimed = suspect.computes or (not states_it and (repair or suspect.left == suspect.right))
    # A property that hides a wrong sign or letter by making its term vanish is not meant.
    is_hidden = repair and (suspect.is_numeric(repair) or repair.kind in ("letter", "name"))
    if not is_claimed or is_hidden or suspect.restated or suspect.attempt.is_narrowed:
        return None
    claim = suspect.attempt.plain
    for fact in saving_assumptions(claim, properties_only=True, seconds=SECONDS):
        is_hidden = repair and repair.kind.endswith(" factor") and fact.data == "="
        narrower = replace(claim, facts=(*claim.facts, fact))
        if not is_hidden and holds(narrower) and not (repair and _is_void(narrower)):
            return Outcome(Status.CONDITIONAL, f"holds if {in_words(fact)}")
    return None


def _is_void(claim: Claim) -> bool:
    """Whether two sides that say something are both 0."""
    zero = replace(claim, goal=build.equal(claim.goal.args[0], build.ZERO))
    return all(map(atoms, claim.goal.args)) and bool(holds(zero))


def with_the_usual(suspect: Suspect) -> Suspect | None:
    """The link under all that its symbols usually satisfy, if it fails even so."""
    if (
        suspect.is_comparable
        and not suspect.is_narrower
        and (usual := guesses.usual(suspect.claim))
    ):
        with suppress(InputError):
            other = copy(suspect)
            other.claim, other.is_narrower = suspect.attempt.assuming(map(parse, usual)), True
            return other if holds(other.claim) is False else None
    return None


def other_meaning(suspect: Suspect, repair: Edit | None) -> Outcome | None:
    """The last things that could save the link."""
    others = chain(
        _other_extents(suspect), _other_definitions(suspect), _other_conventions(suspect)
    )
    return next(map(unchecked, chain(others, _guessed(suspect, repair))), None)


def _other_extents(suspect: Suspect) -> Iterator[str]:
    link = suspect.link
    lefts, rights = list(otherwise(link.left)), list(otherwise(link.right))
    if link.step:
        lefts += [end for _, end in parted(link.left)]
    if link is not suspect.passage.links[-1]:
        rights += [start for start, _ in parted(link.right)]
    for left, right in islice(product([link.left, *lefts], [link.right, *rights]), 1, None):
        if holds_between(link, left, right, suspect.context):
            yield f"holds if it is {plain(f'{left.text} = {right.text}')}"
    if link.is_remark and (word := cues.OPERATING.search(suspect.passage.words)):
        yield f'does not hold, but words may be part of it ("{word[0].strip("$, ")}")'


def _other_definitions(suspect: Suspect) -> Iterator[str]:
    link, context = suspect.link, suspect.context
    heads = [entry.head for entry in suspect.definitions]
    for name in sorted({head.name for head in heads} & link.names):
        latest = context.functions.get(names.letter(name), name)
        if latest != name and latest not in link.names:
            yield f"does not hold, but {plain(name)} may stand for {plain(latest)}"
    for entry in suspect.definitions:
        signs = [link.is_remark, entry.is_example, suspect.passage.is_one_case]
        if signs.count(True) >= 2 and entry.paragraph != context.ledger.paragraph:
            yield "does not hold, but it may be about another example"
    olds = [old for head in heads for old in context.ledger.former(head)]
    for new in (entry.link for entry in suspect.definitions):
        olds += [new.between(new.left, body) for body in otherwise(new.right)]
    for old in olds:
        if link_holds(link, extended(suspect.attempt.scope, [old.statement], override=True)):
            yield f"holds only with {plain(old.latex)}, of line {old.place.line}"
    if built := suspect.attempt.constraining():
        yield f"may hold by what is said of {plain(built.text)}"


def _other_conventions(suspect: Suspect) -> Iterator[str]:
    claim = suspect.attempt.plain.expanded
    unsigned = rewrite(claim.goal, lambda part: part.args[0] if part.data == "abs" else part)
    if unsigned is not claim.goal and holds(replace(claim, goal=unsigned)):
        yield "holds where what stands between the bars is positive"
    cut = () if suspect.computes else guesses.with_one_term(claim.goal)
    if any(holds(replace(claim, goal=goal)) for goal in cut):
        yield "holds if all but one term of a sum are 0, as for a one-hot label"
    sums = [part for part in subterms(claim.goal) if part.op is Op.SUM]
    ends = [total.args[3] for total in sums if total.args[3].free <= claim.goal.free]
    inside = [build.relation(i, "<=", end) for i, end in product(free_indices(claim.goal), ends)]
    if inside and suspect.computes and may_hold(replace(claim, facts=(*claim.facts, *inside))):
        yield "holds if its indices are within the range of its sums"
    counts = [x for x in symbols(claim.goal) if x.data in ("n", "N", "m", "d", "k")]
    shapes = suspect.attempt.scope.shapes.values()
    declared = {size.text for shape in shapes for size in shape.sizes if size}
    for size, count in product(size_symbols(claim.goal), counts):
        if size.data not in declared and count is not size:
            goal, *facts = (resize(part, {size: count}) for part in (claim.goal, *claim.facts))
            if holds(Claim(goal, tuple(facts))):
                yield f"holds if {count.data} is the size of its arrays"
    left, right = claim.goal.args
    at = {p.args[0]: p.args[2] for p in subterms(left) if p.op is Op.DERIVATIVE}
    there = substitute(right, at)
    if there is not right and holds(replace(claim, goal=build.equal(left, there))):
        yield "holds if its right side is taken at the same point"
    slopes = [part.args[:2] for part in subterms(claim.goal) if part.op is Op.DERIVATIVE]
    if any(x.op is not Op.SYMBOL or x.data not in suspect.link.names for x, _ in slopes):
        unsummed = rewrite(left, lambda p: build.zeros(p.shape) if p.op is Op.SUM else p)
        if unsummed is not left and holds(replace(claim, goal=build.equal(unsummed, right))):
            yield "holds if what it is differentiated by is not in the sum"
    has_jacobian = left.rows is left.columns and any(x.is_vector and f.is_vector for x, f in slopes)
    if has_jacobian and holds(replace(claim, goal=build.equal(left, build.transpose(right)))):
        yield "holds if a Jacobian is laid out the other way"


def _guessed(suspect: Suspect, repair: Edit | None) -> Iterator[str]:
    """What makes a term vanish would hide any slip in it, so fewer are tried beside a repair."""
    tried = [*guesses.of_symbols(suspect.claim), *guesses.of_families(suspect.goal)]
    if repair and suspect.is_on_right(repair):
        is_misprint = suspect.is_numeric(repair) or atoms(repair.whole) < atoms(repair.before)
        tried = [] if is_misprint else list(guesses.of_symbols(suspect.claim))
    elif not repair and (usual := guesses.usual(suspect.claim)):
        tried.append(", ".join(usual))
    for guess in dict.fromkeys([*tried, *suspect.attempt.reading.usual]):
        with suppress(InputError):
            if may_hold(suspect.attempt.assuming([parse(guess)])):
                yield f"holds if {plain(guess)}, which may be meant"

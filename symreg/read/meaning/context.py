"""The state of one attempt to give a tree its meaning as a term."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

from symreg.errors import InputError, ShapeError
from symreg.read.choices import Choices, Picks
from symreg.read.inference.survey import Survey
from symreg.read.inference.unify import Sizes
from symreg.read.syntax import FormulaError, Node
from symreg.terms import Shape, Term, build
from symreg.terms.build import ZERO, equal
from symreg.terms.claim import expander
from symreg.terms.sizes import Mismatch
from symreg.terms.term import STATEMENTS

Rule = Callable[["Context", Node], Term]

_Rule = TypeVar("_Rule", bound=Rule)
_RULES: dict[str, Rule] = {}


def rule(*kinds: str) -> Callable[[_Rule], _Rule]:
    """Marks the function that gives nodes of these kinds their meaning."""

    def register(function: _Rule) -> _Rule:
        _RULES.update(dict.fromkeys(kinds, function))
        return function

    return register


class Clash(FormulaError):
    """Shapes that do not fit under the present guesses."""

    operands: Sequence[Term] = ()

    @property
    def culprits(self) -> Sequence[Term]:
        """Of a product's factors, only the two that do not fit."""
        pairs = pairwise(operand for operand in self.operands if not operand.is_scalar)
        misfits = (pair for pair in pairs if pair[0].columns is not pair[1].rows)
        return next(misfits, self.operands) if self.verb == "multiply" else self.operands


@dataclass
class Findings:
    """What one pass over the trees has found besides their terms."""

    facts: dict[Hashable, Term] = field(default_factory=dict)
    defined: dict[str, Term] = field(default_factory=dict)  # a name's head, once it is defined
    functions: dict[Hashable, tuple[list[Term], Term]] = field(default_factory=dict)
    shapes: dict[Hashable, Shape] = field(default_factory=dict)  # of the declarations
    guessed: dict[str, Term] = field(default_factory=dict)  # the undeclared symbols, by name
    unspecified: set[str] = field(default_factory=set)
    stems: set[str] = field(default_factory=set)
    counts: dict[Term, None] = field(default_factory=dict)  # symbols used as whole numbers
    # For each free index: the sizes it runs up to, or its family's key and its step there.
    reaches: dict[Term, list[Term | tuple[str, int]]] = field(default_factory=dict)
    # A family and the position of an index, with the first and last value of which it was said.
    spans: dict[tuple[str, int, Term, Term], None] = field(default_factory=dict)
    laws: set[str] = field(default_factory=set)  # the letters of a law that is not known
    constants: set[str] = field(default_factory=set)
    ends: dict[str, Term] = field(default_factory=dict)  # of the sums that do not say theirs
    notes: dict[str, None] = field(default_factory=dict)


class Context(Choices):
    def __init__(self, survey: Survey, picks: Picks) -> None:
        super().__init__(picks)
        self.made |= survey.choices.made
        self.scope, self.usage, self.kinds = survey.scope, survey.usage, survey.kinds
        self.goals, self.trees, self.grouped = survey.goals, survey.trees, survey.grouped
        self.sizes = Sizes()
        self.found = Findings()
        self.local: dict[str, Term] = {}  # parameters and bound variables
        self.ranges: dict[Term, tuple[Term, Term]] = {}  # of the indices that are bound
        self.unbounded: frozenset[Term] = frozenset()  # those whose last value is not written
        self.path: tuple[Hashable, ...] = ()  # the definitions being written out
        self.progress = 0
        self._operands: list[Term] = []

    def term(self, node: Node) -> Term:
        """The meaning of an expression."""
        term = self.meaning(node)
        if term.op in STATEMENTS:
            raise node.error("expected a value here, not a statement")
        return term

    def statement(self, node: Node) -> Term:
        term = self.meaning(node)
        if term.op not in STATEMENTS:
            raise node.error("expected a statement here, such as a = b")
        return term

    def meaning(self, node: Node) -> Term:
        if node.kind not in _RULES:
            raise node.error(f"cannot read {node.text.strip()} here")
        term = self.blaming(node, _RULES[node.kind])
        self._operands.append(term)
        self.progress += 1
        return term

    def blaming(self, node: Node, rule: Rule) -> Term:
        """Run a rule, and give the errors of the term constructors a place in the source."""
        outer, self._operands = self._operands, []
        try:
            return rule(self, node)
        except FormulaError:
            raise
        except InputError as error:
            clash = Clash(str(error), node.at)
            clash.operands = self.current(*self._operands) if isinstance(error, ShapeError) else ()
            if isinstance(error, Mismatch):
                clash.verb, clash.shapes = error.verb, error.shapes
            raise clash from None
        finally:
            self._operands = outer

    def terms(self, nodes: Sequence[Node]) -> list[Term]:
        return self.current(*map(self.term, nodes))

    def current(self, *terms: Term) -> list[Term]:
        return list(map(self.sizes.current, terms))

    @contextmanager
    def binding(self, values: Mapping[str, Term], within: Hashable = None) -> Iterator[None]:
        """Give names a local meaning. `within` a definition, no other local name is seen."""
        outer = self.local, self.ranges, self.unbounded, self.path
        self.local = dict(values) if within else {**self.local, **values}
        self.ranges = {} if within else dict(self.ranges)
        self.path += (within,) if within else ()
        try:
            yield
        finally:
            self.local, self.ranges, self.unbounded, self.path = outer

    def open(self, node: Node) -> Term:
        """A size for this one occurrence of I or 1."""
        return self.sizes.open((node, self.path))

    def alike(self, terms: Sequence[Term]) -> list[Term]:
        """The terms, with open sizes fixed so that they share a shape if they can."""
        shaped = [term for term in terms if term is not ZERO] if self.sizes.unsettled else []
        for other in shaped[1:]:
            self.fit(shaped[0].shape, other.shape)
        return self.current(*terms)

    def shaped_like(self, model: Term, term: Term) -> Term:
        """The term, which must have the model's shape. A 0 is given it."""
        return equal(*self.alike([model, term])).args[1]

    def fit(self, shape: Shape, other: Shape) -> None:
        for a, b in zip(shape, other):
            self.sizes.unify(a, b)

    def square(self, term: Term) -> Term:
        self.sizes.unify(*term.shape)
        return self.sizes.current(term)

    def expanded(self, term: Term) -> Term:
        """The term with the definitions met so far written out."""
        return term if self.sizes.unsettled else expander(self.found.facts.values())(term)

    def note(self, line: str) -> None:
        self.found.notes[line] = None

    def assume(self, fact: Term) -> None:
        """For every value of the indices that are bound here."""
        for index, (first, last) in reversed(self.ranges.items()):
            if index in fact.free:
                fact = build.for_all(index, fact, build.in_range(index, first, last))
        self.found.facts[fact] = fact

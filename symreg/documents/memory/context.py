"""What a document has said so far, beyond its declarations and definitions."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from symreg.documents.memory.ledger import Definition, Entry, Ledger, definitions, scope_of
from symreg.documents.text.links import EQUALS, Link
from symreg.errors import InputError
from symreg.read import Formula, FormulaError, Head, Reading, Scope, names, parse, read
from symreg.read.formula import head_of
from symreg.read.scope import listed

MAX_HYPOTHESES = 40  # remembered
MAX_USED = 4  # equations, and as many bounds, for one link
MAX_PREMISES = 4
RECENT_PARAGRAPHS = 3
_KINDS = ("scalar", "vector", "matrix", "function", "random", "constant")


class Hypothesis(NamedTuple):
    link: Link
    section: int
    paragraph: int
    is_brief: bool  # it holds only there
    is_passing: bool  # it may hold only there


class Hint(NamedTuple):
    """Something said of a symbol that could not be used."""

    text: str
    is_structural: bool = False  # see cues.STRUCTURAL

    @property
    def is_about_chance(self) -> bool:
        return bool(re.fullmatch(r'"(independen\w+|unbiased|uncorrelated)"', self.text))


class Read(NamedTuple):
    entries: list[Entry]
    scope: Scope
    reading: Reading
    is_narrowed: bool  # some of the entries that it reaches had to be left out


class Context:
    """Every link is read under the ledger's declarations and definitions.

    A hypothesis (a bound, a value, an equation that is no identity) may hold for one example
    only, so it is brought in just for a link that fails without it.
    """

    def __init__(self, standing: Iterable[str] = (), uses: Counter[str] | None = None) -> None:
        self.ledger = Ledger()
        for text in standing:
            self.ledger.pin(parse(text), overriding=True)
        self.hypotheses: list[Hypothesis] = []
        self.unusable: set[frozenset[Link]] = set()  # hypotheses that no drawn values met
        self.premises: deque[Link] = deque(maxlen=MAX_PREMISES)  # equations to be solved next
        self.gradient: Link | None = None  # the last derivative, as if set to zero
        self.last_chain: Link | None = None  # the two ends of the last displayed chain
        self.objective: Link | None = None  # those of the last one that defined something
        self.functions: dict[str, str] = {}  # a letter, and the last function named after it
        self.hints: dict[str, Hint] = {}  # by stem
        self.habits: set[str] = set()  # keys of cues.HABITS
        self.uses = uses or Counter()  # in how many of the document's chains each name is
        self.last_sum: tuple[str, ...] = ()  # its index and its count

    @property
    def section(self) -> int:
        return self.ledger.section

    def move_to(self, section: int, paragraph: int) -> None:
        if section != self.section:
            self.solved()
            self.last_chain = self.objective = None
            self.hints = {stem: hint for stem, hint in self.hints.items() if hint.is_structural}
        self.ledger.section, self.ledger.paragraph = section, paragraph

    def solved(self) -> None:
        self.premises.clear()
        self.gradient = None

    def scope(self, *formulas: Formula) -> Scope:
        return scope_of(self.ledger.reached(*formulas))

    def read(self, formula: Formula, narrowing: bool = True) -> Read:
        """Read under the entries that it reaches; if they do not fit it, under the recent ones."""
        entries, is_narrowed = self.ledger.reached(formula), False
        while True:
            scope = scope_of(entries)
            try:
                return Read(entries, scope, read(scope, formula), is_narrowed)
            except FormulaError as error:
                culprit = next((e for e in entries if e.contains(error)), None)
                if isinstance(culprit, Definition) and not self.can_read(culprit.link.right):
                    line = culprit.link.place.line
                    self.lose(culprit.head, f"its definition at line {line} was not read")
                elif narrowing and self.mutes_for(formula):
                    return self.read(formula)
                elif narrowing:
                    is_narrowed = True
                else:
                    raise
                fewer = [e for e in entries if e != culprit] if culprit else self._newer(entries)
                if len(fewer) == len(entries):
                    raise
                entries = fewer

    def mutes_for(self, formula: Formula) -> bool:
        """Set aside, for this section, what earlier ones said, if only that keeps it from fitting.

        A bold letter keeps its kind through a document; a plain one is often used anew.
        """
        entries = self.ledger.reached(formula)
        old = [e for e in entries if not e.pinned and e.section != self.section]
        old = [e for e in old if isinstance(e, Definition) or not all(map(names.is_bold, e.about))]
        functions = [e for e in definitions(old) if e.head.kind == "function"]
        for stale in dict.fromkeys([frozenset(old) - set(functions), frozenset(old)]):
            if stale and reading_of(formula, scope_of(e for e in entries if e not in stale)):
                for entry in stale:
                    entry.muted_in = self.section
                return True
        return False

    def _newer(self, entries: list[Entry]) -> list[Entry]:
        since = self.ledger.paragraph - RECENT_PARAGRAPHS
        in_section = [entry for entry in entries if entry.pinned or entry.section == self.section]
        recent = [entry for entry in entries if entry.pinned or entry.paragraph >= since]
        return in_section if len(in_section) < len(entries) else recent

    def can_read(self, formula: Formula) -> bool:
        return reading_of(formula, self.scope(formula)) is not None

    def declare(self, assumption: str, subjects: str) -> None:
        """Take in what prose says of some symbols, if it can be read."""
        with suppress(InputError):
            self.ledger.declare(parse(assumption), heads_in(parse(subjects)))

    def start_afresh(self, head: Head) -> None:
        """The symbol is introduced anew, so nothing said of it before counts."""
        self.ledger.forget(head)
        self._drop_remarks(head)

    def take_back(self, stems: set[str]) -> None:
        """The properties that were declared of these symbols may no longer be meant."""
        for entry in self.ledger.reached(*map(parse, stems)):
            said = entry.statement.parsed
            is_property = said.kind in ("quality", "and") and said.data not in _KINDS
            if is_property and not entry.pinned and entry.about & stems:
                entry.in_force = False
                hint = Hint(f'"{entry.statement.text}", which may have ended', is_structural=True)
                self.hints |= dict.fromkeys(entry.about, hint)

    def define(self, link: Link, head: Head, is_example: bool = False) -> None:
        if self.ledger.definition(head):
            self._drop_remarks(head)
        self.hints.pop(head.symbol.stem, None)
        self.ledger.define(link, head, is_example)
        if head.kind == "function":
            self.functions[names.letter(head.name)] = head.name

    def lose(self, head: Head, reason: str) -> None:
        """The symbol has been given a meaning that cannot be used."""
        self.ledger.undefine(head)
        self.hints[head.symbol.stem] = Hint(reason)

    def suppose(self, *links: Link, briefly: bool = False, in_passing: bool = False) -> None:
        """Links of one chain, which replace what was supposed of the same subject."""
        subjects = set(map(_subject, links))
        kept = [old for old in self.hypotheses if _subject(old.link) not in subjects]
        now = self.section, self.ledger.paragraph
        new = [Hypothesis(link, *now, briefly, in_passing) for link in links]
        self.hypotheses = [*kept, *new][-MAX_HYPOTHESES:]

    def reach(self, *formulas: Formula) -> set[str]:
        """The formulas' names, and those in the definitions that they use."""
        bodies = [old.link.right for old in definitions(self.ledger.reached(*formulas))]
        return set().union(*(formula.names for formula in (*formulas, *bodies)))

    def hypotheses_on(self, link: Link) -> list[Link]:
        """The latest hypotheses that speak of this link's symbols, newest first."""
        exact = self.reach(link.statement)
        reach = set(map(names.folded, exact))

        def within(side: Formula) -> bool:
            return bool(side.names) and all(names.folded(name) in reach for name in side.names)

        current = [old.link for old in reversed(self.hypotheses) if self._is_current(old)]
        local = {old.link for old in self.hypotheses if old.section == self.section}
        found = [old for old in current if within(old.left) or within(old.right)]
        found = [old for old in found if old in local or old.is_simple or within(old.statement)]
        # A moment of X says nothing of x.
        found = [old for old in found if not old.gives_a_moment or old.left.names & exact]
        equations = [old for old in found if old.sign in EQUALS]
        bounds = [old for old in found if old.sign not in EQUALS and within(old.statement)]
        values = [old for old in equations[MAX_USED : 3 * MAX_USED] if old.gives_value]
        return equations[:MAX_USED] + values + bounds[:MAX_USED]

    def may_have_ended(self, link: Link) -> bool:
        """Whether it is an equation that an earlier paragraph gave only in passing."""
        earlier = (old for old in self.hypotheses if old.paragraph != self.ledger.paragraph)
        return link.sign in EQUALS and any(old.is_passing and old.link is link for old in earlier)

    def bounds_on(self, link: Link) -> list[Formula]:
        return [old.statement for old in self.hypotheses_on(link) if old.sign not in EQUALS]

    def conventions(self, link: Link, scope: Scope) -> Iterator[str]:
        """What a reader takes for granted: that x̄ is the mean of the xᵢ, and that σ > 0."""
        for name in sorted(self.reach(link.statement)):
            bar = re.fullmatch(r"\\bar\{(.*)\}", name)
            if name == r"\sigma" and re.search(r"\\sigma(?! *[_(\\'])", link.latex):
                yield from [r"\sigma > 0"] if not scope.is_function(name) else []
            elif bar and self.last_sum and not scope.is_defined(name):
                i, n = self.last_sum
                yield rf"{name} = \frac{{1}}{{{n}}} \sum_{{{i}=1}}^{n} {bar[1]}_{i}"

    def _is_current(self, old: Hypothesis) -> bool:
        if old.is_brief:
            return old.paragraph == self.ledger.paragraph
        return old.section == self.section or not old.link.gives_value

    def _drop_remarks(self, head: Head) -> None:
        stem = head.symbol.stem
        self.hints.pop(stem, None)
        self.hypotheses = [old for old in self.hypotheses if stem not in old.link.names]


def reading_of(formula: Formula, scope: Scope) -> Reading | None:
    with suppress(InputError):
        return read(scope, formula)
    return None


def heads_in(subjects: Formula) -> list[Head]:
    """The symbols in a list such as x, y."""
    if subjects.empty or subjects.error:
        return []
    return [head for item in listed(subjects.parsed) if (head := head_of(item))]


def _subject(link: Link) -> str:
    """What a bound or a value is about; an equation between expressions is its own subject."""
    if link.left.head and link.right.head and link.sign in ("=", "!="):  # i = j, then i ≠ j
        return " ".join(sorted([link.left.text.strip(), link.right.text.strip()]))
    if link.left.names and link.right.names:
        return link.latex
    return "".join((link.left if link.left.names else link.right).text.split())

"""What a document has said so far: shapes, definitions, open equations and vaguer hints."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from symreg.documents.links import EQUALS, Link
from symreg.errors import InputError
from symreg.read import Formula, Scope, names, parse
from symreg.read.formula import Head

MAX_HYPOTHESES = 60  # remembered
MAX_USED = 6  # for one link
MAX_FORMER = 8  # earlier definitions remembered for each name


class Stated(NamedTuple):
    link: Link
    section: int
    paragraph: int | None = None  # set if it holds only there


class Context:
    """Definitions and declarations are in `scope`, and every link is read under them.

    A hypothesis (a bound, a value, an equation that is no identity) may hold for one example
    only, so it is brought in just for a link that fails without it.
    """

    def __init__(self, standing: Iterable[str] = ()) -> None:
        self.standing = tuple(standing)  # from the command line; the document cannot undo these
        self.scope = Scope(self.standing)
        self.section = self.paragraph = 0
        self.definitions: dict[str, deque[Stated]] = {}  # the one in force comes first
        self.declared_in: dict[str, int] = {}
        self.hypotheses: deque[Stated] = deque(maxlen=MAX_HYPOTHESES)
        self.premises: deque[Link] = deque(maxlen=4)  # equations that may be solved next
        self.gradient: Link | None = None  # the last derivative, as if set to zero
        self.doubts: dict[str, str] = {}  # a name, and what was said of it that is not understood
        self.habits: set[str] = set()  # conventions that the author has spoken of
        self.last_sum: tuple[str, ...] = ()  # its index and count, for a mean that is only named
        self._fixed = {name for text in self.standing for name in parse(text).names}

    def move_to(self, section: int, paragraph: int) -> None:
        if section != self.section:
            self.premises.clear()
            self.gradient = None
        self.section, self.paragraph = section, paragraph

    def assume(self, text: str) -> None:
        self.declare(parse(text))

    def declare(self, statement: Formula) -> None:
        self.scope.add(statement, override=True)
        self.declared_in |= dict.fromkeys(statement.names, self.section)
        self._keep_standing(statement.names)

    def start_afresh(self, head: Head) -> None:
        """The symbol is introduced anew, so nothing said of it before counts."""
        for name in {head.name, names.spelled(head.symbol)}:
            self.scope.forget(name)
        self._drop_hints(names.stem(head.symbol))
        self._keep_standing({head.name})

    def define(self, link: Link) -> None:
        head = link.left.head
        assert head
        if self.scope.is_defined(head.name):
            self._drop_hints(names.stem(head.symbol))
        self.doubts.pop(names.stem(head.symbol), None)
        self.scope.add(link.statement, override=True)
        former = self.definitions.setdefault(head.name, deque(maxlen=MAX_FORMER))
        former.appendleft(Stated(link, self.section))

    def undefine(self, head: Head, reason: str) -> None:
        if head.name not in self._fixed:
            self.scope.undefine(head.name)
        self.doubts[names.stem(head.symbol)] = reason

    def definition(self, name: str) -> Stated | None:
        known = self.definitions.get(name)
        return known[0] if known and self.scope.is_defined(name) else None

    def suppose(self, *links: Link, briefly: bool = False) -> None:
        """Links of one chain, which replace what was supposed of the same subject."""
        subjects = {subject for link in links if (subject := _subject(link))}
        kept = [old for old in self.hypotheses if _subject(old.link) not in subjects]
        new = [Stated(link, self.section, self.paragraph if briefly else None) for link in links]
        self.hypotheses = deque([*kept, *new], maxlen=MAX_HYPOTHESES)

    def reach(self, link: Link) -> set[str]:
        """The link's names, and those in the definitions that it uses."""
        return set(link.names).union(*(d.link.names for d in self.definitions_in(link)))

    def definitions_in(self, link: Link) -> list[Stated]:
        heads = (statement.head for statement in self.scope.about(link.names))
        candidates = [d for head in heads if head and (d := self.definition(head.name))]
        found: list[Stated] = []
        reached = set(link.names)
        while fresh := [d for d in candidates if _stem(d.link) in reached and d not in found]:
            found += fresh
            reached.update(*(d.link.right.names for d in fresh))
        return found

    def hypotheses_on(self, link: Link) -> list[Link]:
        """The latest hypotheses that speak of this link's symbols, newest first."""
        reach = {names.folded(name) for name in self.reach(link)}

        def within(side: Formula) -> bool:
            return bool(side.names) and all(names.folded(name) in reach for name in side.names)

        current = [stated.link for stated in reversed(self.hypotheses) if self._is_current(stated)]
        found = [old for old in current if within(old.left) or within(old.right)]
        bounds = [old for old in found if old.sign not in EQUALS]
        return [old for old in found if old.sign in EQUALS][:MAX_USED] + bounds[:MAX_USED]

    def conventions(self, link: Link) -> Iterator[str]:
        r"""What a reader takes for granted: that an undefined \bar{x} is the mean of the x_i."""
        for name in sorted(self.reach(link)) if self.last_sum else ():
            if (bar := re.fullmatch(r"\\bar\{(.*)\}", name)) and not self.scope.is_defined(name):
                i, n = self.last_sum
                yield rf"{name} = \frac{{1}}{{{n}}} \sum_{{{i}=1}}^{n} {bar[1]}_{i}"

    def is_supposed(self, link: Link) -> bool:
        return bool(self.hypotheses) and self.hypotheses[-1].link is link

    def withdraw(self, link: Link) -> None:
        """Nothing is to be concluded from a link that is refuted."""
        if self.is_supposed(link):
            self.hypotheses.pop()
        self.premises.clear()

    def may_be_array(self, stem: str) -> bool:
        return stem in self.declared_in or stem in self._fixed or stem in self.definitions

    def extended(self, statements: Iterable[Formula], override: bool = False) -> Scope:
        scope = self.scope.copy()
        for statement in statements:
            with suppress(InputError):
                scope.add(statement, override)
        return scope

    def _is_current(self, stated: Stated) -> bool:
        if stated.paragraph is not None:
            return stated.paragraph == self.paragraph
        is_value = stated.link.sign in EQUALS and stated.link.left.head is not None
        return stated.section == self.section or not (is_value and not stated.link.right.names)

    def _drop_hints(self, stem: str) -> None:
        self.doubts.pop(stem, None)
        kept = [old for old in self.hypotheses if stem not in old.link.names]
        self.hypotheses = deque(kept, maxlen=MAX_HYPOTHESES)

    def _keep_standing(self, changed: Iterable[str]) -> None:
        if not self._fixed.isdisjoint(changed):
            for text in self.standing:
                if not parse(text).names.isdisjoint(changed):
                    self.scope.assume(text, override=True)


def _stem(definition: Link) -> str:
    assert definition.left.head
    return names.stem(definition.left.head.symbol)


def _subject(link: Link) -> str:
    """What a bound or a value is about; nothing for an equation between two expressions."""
    if link.left.names and link.right.names:
        return link.latex
    return "".join((link.left if link.left.names else link.right).text.split())

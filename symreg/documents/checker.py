"""One document, sentence by sentence."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from symreg.documents import cues
from symreg.documents.context import Context
from symreg.documents.links import Chains, Passage
from symreg.documents.prose import declarations
from symreg.documents.report import Finding
from symreg.documents.roles import ChainReader, cause_of, is_declaration
from symreg.documents.sentences import Sentence
from symreg.documents.sources import Directive, Problem
from symreg.errors import InputError
from symreg.read import parse
from symreg.read.formula import head_of
from symreg.read.scope import listed

_SUM = re.compile(r"\\sum(?:\\limits)?_\{\s*(\w)\s*=\s*1\s*\}\^\{?\s*(\w)\b")


class Checker:
    def __init__(self, sentences: Sequence[Sentence], assume: Sequence[str]) -> None:
        self.sentences, self.assume = sentences, assume
        self.context, self.chains = Context(assume), Chains()
        self.findings: list[Finding] = []
        self.problems: list[Problem] = []

    def run(self) -> Iterator[None]:
        """Yields once for each formula, so that the caller can show progress."""
        prose = ["", *(sentence.prose for sentence in self.sentences), ""]
        for before, sentence, after in zip(prose, self.sentences, prose[2:]):
            for directive in sentence.directives:
                self._obey(directive)
            self.context.move_to(sentence.section, sentence.paragraph)
            self.context.habits |= {
                h for h, cue in cues.HABITS.items() if cue.search(sentence.prose)
            }
            if sentence.formulas or re.search(r" (is|be) ", sentence.prose):
                self._read(sentence, self.chains.passages(before, sentence, after))
            yield from (None for _ in sentence.formulas)

    def _obey(self, directive: Directive) -> None:
        command, _, text = directive.text.partition(" ")
        try:
            if command == "reset":
                self.context = Context(self.context.standing)
            elif command == "assume":
                self.context.assume(text.strip().strip("$"))
            else:
                raise InputError("a symreg comment says assume TEXT, ignore or reset")
        except InputError as error:
            message = f"comment not used: {cause_of(error)}"
            self.problems.append(Problem(message, directive.place, is_error=False))

    def _read(self, sentence: Sentence, passages: list[Passage]) -> None:
        self._declare(sentence, passages)
        found: list[Finding] = []
        for passage in passages:
            self.context.last_sum = next(
                (m.groups() for side in passage.sides if (m := _SUM.search(side.formula.text))),
                self.context.last_sum,
            )
            found += ChainReader(passage, self.context).findings()
        self.findings += sorted(found, key=lambda finding: finding.line)

    def _declare(self, sentence: Sentence, passages: list[Passage]) -> None:
        """Take in a sentence's declarations first, wherever in it they stand."""
        context = self.context
        links = [k for p in passages if not p.ignored for k in p.links if is_declaration(k)]
        said = [d for d in declarations(sentence.text) if all(map(_is_symbol, d.subjects))]
        if cues.INTRODUCING.search(sentence.prose):
            subjects = [link.left for link in links if link.sign == "in" and not link.unread]
            subjects += [parse(subject) for d in said if d.has_shape for subject in d.subjects]
            for subject in subjects:
                for head in filter(None, map(head_of, listed(subject.parsed))):
                    context.start_afresh(head)
        for link in links:
            try:
                context.declare(link.statement)
            except InputError:
                context.doubts |= dict.fromkeys(
                    link.left.names, f"line {link.place.line} was not read"
                )
        for source in sentence.formulas:
            if re.search(r"(:|\\colon).*(\\to|\\rightarrow|→)", source.text):
                with suppress(InputError):
                    context.assume(source.text)
        for assumption in (text for declaration in said for text in declaration.assumptions):
            with suppress(InputError):
                context.assume(assumption)
        self._note_hints(
            sentence, {subject for d in said if d.has_property for subject in d.subjects}
        )

    def _note_hints(self, sentence: Sentence, understood: set[str]) -> None:
        """Remember a word such as "centred" beside a symbol, though it cannot be used."""
        for number, source in enumerate(sentence.formulas):
            before, after = sentence.words[number].split(), sentence.words[number + 1].split()
            word = cues.RESTRICTING.search(" ".join([*before[-4:], *after[:7]]))
            subject = re.split(r"=|\\in\b", source.text)[0].strip()
            if word and not source.display and len(subject) < 60 and subject not in understood:
                with suppress(InputError):
                    self.context.doubts |= dict.fromkeys(parse(subject).names, f'"{word[0]}"')


def _is_symbol(text: str) -> bool:
    try:
        head = parse(text).head
    except InputError:
        return False
    return head is not None and head.kind != "function"

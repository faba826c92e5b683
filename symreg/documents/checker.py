"""One document, sentence by sentence."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from symreg.documents.memory.context import Context, Hint, heads_in
from symreg.documents.report import Finding, unchecked
from symreg.documents.roles import ChainReader, cause_of
from symreg.documents.sources.pieces import Directive, Formula, Piece, Problem
from symreg.documents.text import cues
from symreg.documents.text.links import Chains, Passage
from symreg.documents.text.prose import declarations
from symreg.documents.text.sentences import Sentence, sentences
from symreg.errors import InputError
from symreg.read import Head, parse
from symreg.verdict.status import Status

_ANEW = "holds only if its symbols are not those of an earlier section"
BUG = "symreg has a bug"
_SUM = re.compile(r"\\sum(?:\\limits)?_\{\s*([a-z])\s*=\s*1\s*\}\^\{?\s*([a-zA-Z])\b")
# The words before a symbol that describe it, and not the symbol before them.
_NEXT_SUBJECT = re.compile(
    r"\b(?:the|an?|has|have|with)(?: (?!(?:the|an?|and|of|to|is|if)\b)[\w-]+)+$"
)
_LOSS = re.compile(r"\\partial\s*([JLE]|\\ell|\\mathcal\{[JLE]\})\s*(?:\}\s*\{|/)\s*\\partial")
_RENAMING = re.compile(
    r"\b(?:[Ww]rit\w+|[Ll]et) \$([^$=]{1,30})\$ (?:for|denote|stand for|be the)\b"
)
_SIGNATURE = re.compile(r"[^=]{1,40}(:|\\colon)[^=]*(\\to|\\rightarrow|→)")


class Checker:
    def __init__(self, pieces: Sequence[Piece], assume: Sequence[str]) -> None:
        self.sentences, self.assume = sentences(pieces), assume
        self.context = Context(assume)
        self.findings: list[Finding] = []
        self.problems = [piece for piece in pieces if isinstance(piece, Problem)]

    def run(self) -> Iterator[Formula]:
        """Yields each formula that is done, so that the caller can show progress."""
        prose = ["", *(sentence.prose for sentence in self.sentences), ""]
        chains = list(map(Chains().passages, prose, self.sentences, prose[2:]))
        self.context.uses.update(name for passages in chains for p in passages for name in p.names)
        for _, steps in groupby(zip(self.sentences, chains), lambda step: step[0].section):
            section, start = list(steps), len(self.findings)
            for sentence, passages in section:
                self._take(sentence, passages)
                yield from sentence.formulas
            if start and any(old.status is Status.REFUTED for old in self.findings[start:]):
                self._withdraw(start, section)

    def _take(self, sentence: Sentence, passages: list[Passage]) -> None:
        for directive in sentence.directives:
            self._obey(directive)
        context, words = self.context, sentence.prose
        context.move_to(sentence.section, sentence.paragraph)
        context.habits |= {habit for habit, cue in cues.HABITS.items() if cue.search(words)}
        self._declare(sentence, passages)
        self._check(passages)
        context.ledger.formulas += len(sentence.formulas)

    def _withdraw(self, start: int, section: list[tuple[Sentence, list[Passage]]]) -> None:
        """Take back the flags on links that hold if their section is read by itself."""
        alone = Checker((), self.assume)
        alone.context.uses = self.context.uses
        for statement in self.context.ledger.pinned:
            alone.context.ledger.pin(statement)
        for step in section:
            alone._take(*step)
        sound = {old.latex for old in alone.findings if old.may_hold}
        for k, old in enumerate(self.findings[start:], start):
            if old.status is Status.REFUTED and old.latex in sound:
                self.findings[k] = unchecked(_ANEW).about(old.latex, old.place)

    def _obey(self, directive: Directive) -> None:
        command, _, text = directive.text.partition(" ")
        try:
            if command == "reset":
                self.context = Context(self.assume, self.context.uses)
            elif command == "assume":
                self.context.ledger.pin(parse(text.strip().strip("$")))
            else:
                raise InputError("a symreg comment says assume TEXT, ignore or reset")
        except InputError as error:
            message = f"comment not used: {cause_of(error)}"
            self.problems.append(Problem(message, directive.place, is_error=False))

    def _check(self, passages: list[Passage]) -> None:
        found: dict[int, list[Finding]] = {}
        for passage in passages:
            if total := _SUM.search(passage.sides[-1].source.text):
                self.context.last_sum = total.groups()
            try:
                found[passage.position] = list(ChainReader(passage, self.context).findings())
            except Exception as error:  # it must not cost the user the other findings
                message = f"{BUG} ({type(error).__name__}), so this formula was not checked"
                self.problems.append(Problem(message, passage.sides[0].place))
        self.findings += [finding for position in sorted(found) for finding in found[position]]

    def _declare(self, sentence: Sentence, passages: list[Passage]) -> None:
        """Take in a sentence's declarations first, wherever in it they stand."""
        context = self.context
        links = [k for p in passages if not p.ignored for k in p.links if k.is_declaration]
        said = [d for d in declarations(sentence.text) if all(map(_symbol, d.subjects))]
        if cues.INTRODUCING.search(sentence.prose):
            heads = [head for link in links if link.sign == "in" for head in heads_in(link.left)]
            heads += filter(None, [_symbol(s) for d in said if d.has_shape for s in d.subjects])
            for head in heads:
                context.start_afresh(head)
        for passage in passages:
            if cues.QUANTIFYING.search(passage.lead) and not passage.is_aside:
                for link in (link for link in passage.links if link in links):
                    for head in heads_in(link.left):
                        context.ledger.undefine(head)
        if cues.GENERALISING.search(sentence.prose):
            context.take_back({name for passage in passages for name in passage.names})
        for head in filter(None, map(_symbol, _RENAMING.findall(sentence.text))):
            context.ledger.undefine(head)
        for link in links:
            try:
                context.ledger.declare(link.statement, heads_in(link.left))
            except InputError:
                reason = f"line {link.place.line} was not read"
                context.hints |= dict.fromkeys(link.left.names, Hint(reason, link.sign == "in"))
        for source in sentence.formulas:
            if signature := _SIGNATURE.match(source.text):
                context.declare(source.text, source.text[: signature.start(1)])
            for loss in _LOSS.findall(source.text):
                if not context.ledger.reached(parse(loss)):
                    context.declare(f"{loss} scalar", loss)
        for declaration in said:
            for assumption in declaration.assumptions:
                context.declare(assumption, ", ".join(declaration.subjects))
        self._note_hints(sentence, {s for d in said if d.has_property for s in d.subjects})

    def _note_hints(self, sentence: Sentence, understood: set[str]) -> None:
        """Remember a word such as "centred" beside a symbol, though it cannot be used."""
        subjects = [re.split(r"=|\\in\b", source.text)[0].strip() for source in sentence.formulas]
        for number, (source, subject) in enumerate(zip(sentence.formulas, subjects)):
            before, after = sentence.words[number].split(), sentence.words[number + 1].split()
            is_understood = understood.issuperset(map(str.strip, subject.split(",")))
            if source.display or len(subject) > 60 or is_understood or subject in understood:
                continue
            if number + 1 < len(subjects) and not sentence.formulas[number + 1].display:
                after = _NEXT_SUBJECT.sub("", " ".join(after)).split()
            near = " ".join([*(before[-4:] if before[-1:] != ["and"] else ()), *after[:7]])
            structural = cues.STRUCTURAL.search(near)
            if word := structural or cues.RELATING.search(near):
                with suppress(InputError):
                    for head in heads_in(parse(subject)):
                        stem, hints = head.symbol.stem, self.context.hints
                        if structural or stem not in hints:
                            hints[stem] = Hint(f'"{word[0]}"', bool(structural))


def _symbol(text: str) -> Head | None:
    with suppress(InputError):
        return head if (head := parse(text).head) and head.kind != "function" else None
    return None

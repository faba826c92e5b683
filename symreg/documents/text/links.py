"""Chains of links, each with what the words around it say it is for."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, pairwise

from symreg.documents.sources.pieces import Formula as Source
from symreg.documents.text import cues
from symreg.documents.text.sentences import Sentence
from symreg.errors import InputError
from symreg.inputs import Place
from symreg.read import Formula, Head, names, parse, related, split
from symreg.read.display import Chain, Sign

CHALLENGED_PARAGRAPHS = 12
ORDERS = ("<", "<=", ">", ">=", "<<", "<<=", ">>", ">>=")
EQUALS = ("=", ":=", "equiv")
DERIVATIVE = re.compile(r"\\nabla|\\partial|[∇∂]|\\[dt]?frac\s*\{\s*(\\\w+\{)?d|^\\?\w+'\s*\(")
_SPACE = re.compile(r"\\(math(bb|ds|bf|rm|cal)|Bbb)\s*\{?\s*[RNZS]|^\\?[RN]\b|\\Re|[ℝℕℤ]")
_SQUARED = [[letter] for letter in (r"\sigma", r"\tau", r"\eta", r"\chi", "s", "S", "R")]
_SQUARE = re.compile(r"[^-+(]{1,30}\^\{?2\}?(_.{1,20})?")
_LOGARITHM = re.compile(r"\\(?:log|ln)(?![a-z_])(?:\s|\\[,;])*([^({].*)", re.DOTALL)
_VALUE = re.compile(r"(\\[a-z]+\s*\{\s*)?(E|V|[Vv]ar|[Cc]ov)\b[^+]*$|\\?\w+\(\d\)\s*$")


@dataclass(frozen=True)
class Side:
    formula: Formula
    source: Source

    @property
    def place(self) -> Place:
        return self.source.place(self.formula.start)


@dataclass(frozen=True)
class Link:
    left: Formula
    sign: str
    right: Formula
    place: Place
    latex: str
    note: str = ""  # what stands over the sign
    step: int = 0  # how many links come before it in its chain
    is_remark: bool = False  # it stands alone, in running text

    @property
    def names(self) -> frozenset[str]:
        return (self.left.names | self.right.names) - {"T"}  # mostly a transpose

    @property
    def subject(self) -> Head | None:
        """The symbol that its chain starts with."""
        return None if self.step else self.left.head

    @property
    def unread(self) -> str:
        """Why a side could not be parsed, if so."""
        if self.left.empty or self.right.empty:
            return "a side is missing"
        return next((side.error.cause for side in (self.left, self.right) if side.error), "")

    @cached_property
    def statement(self) -> Formula:
        return related(self.left, "=" if self.sign in EQUALS else self.sign, self.right)

    @cached_property
    def assumption(self) -> Formula:
        """Its statement, but with σ² = a as a definition of σ, which needs no solving."""
        with suppress(InputError):
            if self.sign == "=" and self.gives_a_square:
                root = parse(re.sub(r"\^\{?2\}?(?=_|$)", "", self.left.text.strip()))
                if root.head and root.text not in self.right.text.replace(root.text + "_", ""):
                    return related(root, "=", parse(rf"\sqrt{{{self.right.text}}}"))
        return self.statement

    @cached_property
    def exponentiated(self) -> Link:
        """f = exp(a) for log f = a, which can be a definition; any other link as it is."""
        found = _LOGARITHM.fullmatch(self.left.text.strip())
        if not (found and (subject := parse(found[1])).head):
            return self
        return self.between(subject, parse(rf"\exp\left({self.right.text}\right)"))

    @property
    def is_declaration(self) -> bool:
        return self.sign == "sim" or (self.sign == "in" and bool(_SPACE.search(self.right.text)))

    @property
    def gives_value(self) -> bool:
        """Whether it sets a symbol to a number."""
        is_number = self.right.names <= {r"\mathbf{0}"}
        return self.sign in EQUALS and self.left.head is not None and is_number

    @property
    def gives_a_square(self) -> bool:
        """Whether it says what a square is, as σ² = ... does."""
        letters = [names.letter(name) for name in self.left.names]
        return letters in _SQUARED and bool(_SQUARE.fullmatch(self.left.text.strip()))

    @property
    def is_recurrence(self) -> bool:
        left = self.left.parsed
        return left.kind == "index" and left.is_symbol and left.stem in self.right.names

    @property
    def gives_a_moment(self) -> bool:
        return bool(_VALUE.match(self.left.text))

    @property
    def is_simple(self) -> bool:
        """Whether it gives a value to a symbol, its square, a moment, or a function at a number."""
        return bool(self.left.head or self.gives_a_square or self.gives_a_moment)

    def says_the_same_as(self, other: Link) -> bool:
        return repr(self.statement.parsed) == repr(other.statement.parsed)

    def starts_like(self, other: Link) -> bool:
        return self.left.text.split() == other.left.text.split()

    def between(self, left: Formula, right: Formula) -> Link:
        return replace(self, left=left, right=right, latex=f"{left.text} = {right.text}")


@dataclass
class Passage:
    """One chain in its sentence."""

    position: int  # among the chains of its sentence
    sides: list[Side]
    links: list[Link]
    joint: str
    lead: str  # the words just before it
    words: str  # its sentence, and the remarks beside it
    nearby: str  # the sentences before and after too
    has_remarks: bool
    ignored: bool
    is_aside: bool = False  # it explains or restricts the chain before it
    asides: list[Passage] = field(default_factory=list)

    @property
    def names(self) -> set[str]:
        return {name for side in self.sides for name in side.formula.names}

    @property
    def starts_in_display(self) -> bool:
        return self.sides[0].source.display

    @property
    def is_supposed(self) -> bool:
        return bool(cues.SUPPOSING.search(self.lead) or cues.REQUIRING.search(self.words))

    @property
    def is_defining(self) -> bool:
        return bool(cues.DEFINING.search(self.lead))

    @property
    def is_one_case(self) -> bool:
        return bool(cues.CASE.search(self.lead[-40:]))

    @property
    def is_passing(self) -> bool:
        """Whether it is said for the moment only, as either side of "if and only if" is."""
        typed = self.sides[0].source.text
        is_alias = any(link.is_remark and link.left.head and link.right.head for link in self.links)
        is_chosen = is_alias and not self.is_defining
        return bool(is_chosen or cues.EQUIVALENT.search(f"{self.words} {typed}"))

    @property
    def is_concluded(self) -> bool:
        if self.joint in ("=>", "<=>"):
            return True
        if self.joint == "row" or (self.starts_in_display and not self.lead.strip()):
            return not self.is_aside
        return bool(cues.CONCLUDING.search(self.lead)) and not self.is_supposed

    @property
    def is_presented(self) -> bool:
        """Whether a colon leads up to it, or it is a displayed calculation."""
        return self.lead.strip().endswith(":") or (self.starts_in_display and len(self.links) > 1)

    @property
    def introduces(self) -> bool:
        """Whether it could say what a symbol is, or which values it takes."""
        return any(first.sign not in EQUALS or first.left.head for first in self.links[:1])

    @property
    def may_be_a_reason(self) -> bool:
        """Algebra in the same scalars on both sides is a claim like any other."""
        if self.introduces or not self.links:
            return self.introduces
        first = self.links[0]
        return first.left.names != first.right.names or any(map(names.is_capital, first.names))


class Chains:
    """Cuts sentences into passages, joining a chain that runs over several displays."""

    def __init__(self) -> None:
        self.last_side: Side | None = None
        self.case_of: Side | None = None  # what the last row gave one case of
        self.open_sign: tuple[Sign, str] | None = None
        self.steps, self.is_asked = 0, False
        self.challenge: tuple[str, Sentence] | None = None

    def passages(self, before: str, sentence: Sentence, after: str) -> list[Passage]:
        """The passages in the order to take them: "where ..." before what it explains."""
        found: list[Passage] = []
        explained: Passage | None = None
        in_aside, positions, challenge = False, count(), self._challenge(sentence)
        for number, source in enumerate(sentence.formulas):
            lead, nearest = sentence.words[number], None
            if not number and len(lead.split()) < 3 and before.endswith(":"):
                lead = f"{before[-200:]} {lead}"
            in_aside = explained is not None and _opens_aside(lead, in_aside, source.display)
            chains = list(_chains(source.text))
            if chains and chains[0].sides[0].empty and not cues.RESUMING.search(lead[-40:]):
                self.last_side = None
            for chain, beside in pairwise([*chains, Chain("")]):
                sides, links = self._joined(chain, source, _is_one_case(chain, beside))
                words = " ".join([sentence.prose_around(number), *chain.remarks])
                nearby = f"{challenge} {before[-300:]} {words} {after[:300]}"
                said = lead, words, nearby, bool(chain.remarks), number in sentence.ignored
                passage = Passage(next(positions), sides, links, chain.joint, *said)
                follows_aside = chain.joint == "," and nearest is not None and nearest.asides
                is_reason = chain.joint in ("where", "reason") and passage.may_be_a_reason
                is_cited = passage.may_be_a_reason and cues.CITING.search(lead)
                if nearest and (is_reason or (follows_aside and passage.introduces)):
                    passage.lead, passage.is_aside = "for", True
                    nearest.asides.append(passage)
                elif explained and in_aside and (passage.introduces or is_cited):
                    passage.is_aside = True
                    explained.asides.append(passage)
                else:
                    found.append(passage)
                    if links and not in_aside and (nearest is None or explained is None):
                        explained = passage
                    nearest = passage
                if chain.remarks:
                    lead = chain.remarks[-1]
        return [part for passage in found for part in (*passage.asides, passage)]

    def _challenge(self, sentence: Sentence) -> str:
        """Words such as "true or false", or a question, which cover the list that follows."""
        is_option = len(re.findall(r"\w\w+", sentence.prose)) < 2
        if self.is_asked and is_option and not any(f.display for f in sentence.formulas):
            return "multiple choice"
        self.is_asked = bool(cues.ASKING.search(sentence.prose))
        if found := cues.CHALLENGING.search(sentence.prose):
            self.challenge = found[0], sentence
        words, start = self.challenge or ("", sentence)
        is_near = sentence.paragraph - start.paragraph <= CHALLENGED_PARAGRAPHS
        return words * (is_near and sentence.section == start.section)

    def _joined(self, chain: Chain, source: Source, is_case: bool) -> tuple[list[Side], list[Link]]:
        sides = [Side(formula, source) for formula in chain.sides]
        signs = [(sign, source.text[sign.start : sign.end]) for sign in chain.signs]
        first_step = 0
        if self.case_of and is_case and sides[0].formula.empty:
            sides[0] = self.case_of
        elif self.last_side and sides[0].formula.empty:
            sides[0], first_step = self.last_side, self.steps
        elif self.last_side and self.open_sign and chain.joint in ("", "row"):
            sides, signs = [self.last_side, *sides], [self.open_sign, *signs]
            first_step = self.steps
        self.open_sign = None
        for k in reversed(range(1, len(sides))):
            if sides[k].formula.empty:
                if k == len(signs) and source.display:
                    self.open_sign = signs[-1]
                del sides[k], signs[k - 1]
        links = list(_links(sides, signs, first_step))
        is_main = source.display or (links and not self.open_sign and links[0].sign == "=")
        if is_main and chain.joint != "reason":
            self.last_side, self.steps = sides[-1], first_step + len(links)
            self.case_of = sides[0] if is_case else None
        return sides, links


def _chains(display: str) -> Iterator[Chain]:
    """The display's chains. An arrow between two equations says "therefore"."""
    for chain in split(display):
        start, joint = 0, chain.joint
        for k, sign in enumerate(chain.signs[1:-1], 1):
            if sign.kind == "to" and chain.signs[k - 1].kind == chain.signs[k + 1].kind == "=":
                yield Chain(joint, chain.sides[start : k + 1], chain.signs[start:k])
                start, joint = k + 1, "=>"
        yield Chain(joint, chain.sides[start:], chain.signs[start:], chain.remarks)


def _is_one_case(chain: Chain, beside: Chain) -> bool:
    """Whether a row says when it holds, as the rows of a definition by cases do."""
    if chain.remarks:
        return bool(cues.BRANCH.match(chain.remarks[0]))
    return beside.joint == "reason" and all(sign.kind in ORDERS for sign in beside.signs)


def _links(sides: list[Side], signs: list[tuple[Sign, str]], first_step: int) -> Iterator[Link]:
    for step, (left, (sign, typed), right) in enumerate(zip(sides, signs, sides[1:]), first_step):
        latex = f"{_flat(left.formula.text)} {typed.strip()} {_flat(right.formula.text)}"
        kind = ":=" if re.search(r"def|triangle|Delta", sign.note) else sign.kind
        is_remark = len(sides) == 2 and not (step or right.source.display)
        said = latex.strip(), sign.note, step, is_remark
        yield Link(left.formula, kind, right.formula, right.place, *said)


def _flat(side: str) -> str:
    """A side without the line breaks and alignment marks of its display."""
    if r"\begin" not in side:
        side = re.sub(r"\\\\(\[\w+\])?|(?<!\\)&|\\nonumber|\\notag", " ", side)
    return " ".join(side.split())


def _opens_aside(lead: str, in_aside: bool, display: bool) -> bool:
    if cues.CONCLUDING.search(lead) and not re.match(r"\W*where we", lead):
        return False
    if cues.EXPLAINING.search(lead) or cues.CITING.search(lead):
        return True
    if cues.CASE.search(lead):  # in "A, and for x < 0 B" the case belongs to B
        is_brief = not display and len(lead.split()) < 6
        return is_brief and not re.search(r"\b(and|but|while|whereas)\b|;", lead)
    return in_aside and not (display and re.search(r"\bwe\b", lead))

"""LaTeX and Beamer documents."""

from __future__ import annotations

import re
from pathlib import Path

from symreg.documents.sources.files import Includes
from symreg.documents.sources.macros import Macros
from symreg.documents.sources.maths import ENVIRONMENTS, read_formula
from symreg.documents.sources.pieces import Directive, Heading, Piece, Place, Problem, Prose
from symreg.documents.sources.tokens import PARAGRAPH, Queue, Token, spelled, tokenize
from symreg.errors import InputError

_NOT_TEXT = re.compile(
    r"""(?P<kept>%[^\n]*|\\[\\%])
    | \\begin\{(?P<name>[vV]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?
        |tikzpicture|pgfpicture|knitrout|Schunk)\}.*?(?:\\end\{(?P=name)\}|\Z)
    | \\(?:verb\*?|lstinline)(?P<mark>[^\w\s{\[])[^\n]{0,500}?(?P=mark)
    | \\(?:url|href|lstinline)\{[^}\n]{0,500}\}
    | ^<<[^\n]*>>=.*?(?:^@|\Z)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_HEADING = re.compile(r"\\(part|chapter|(sub)*section)")
_SLIDE = re.compile(r"\w*frame\w?|slide")
_PARAGRAPH = {r"\item", r"\par", r"\framebreak", r"\newpage", r"\paragraph", r"\State"}
_LABEL = re.compile(
    r"\\(label|\w*ref|\w*cite\w*|includegraphics|[vh]space|(text)?color|index|sout|documentclass)"
)
_INPUTS = {r"\input", r"\include", r"\subfile"}
_PACKAGES = {r"\usepackage", r"\RequirePackage"}
_END_OF_FILE = r"\end of file"


def read_latex(text: str, includes: Includes, macros: Macros) -> list[Piece]:
    return _Reader(includes, macros).read(text)


class _Reader:
    def __init__(self, includes: Includes, macros: Macros) -> None:
        self.includes, self.macros = includes, macros
        self.queue = Queue()
        self.pieces: list[Piece] = []
        self.words: list[str] = []

    def read(self, text: str) -> list[Piece]:
        self.queue.push(_tokens(text, self.includes.root))
        while token := self.macros.read(self.queue):
            if token.text[0] in "\\$%":
                self._command(token)
            elif token.text not in "{}":
                self.words.append(" " if token.text == "~" else token.text)
        self._add()
        return self.pieces

    def _add(self, *pieces: Piece) -> None:
        if self.words:
            self.pieces.append(Prose("".join(self.words)))
            self.words.clear()
        self.pieces += pieces

    def _command(self, token: Token) -> None:
        text, queue = token.text, self.queue
        if text[0] == "%":
            self._add(*self.macros.directives(text, token.place))
        elif text == "$":
            display = bool(queue) and queue.stack[-1].text == "$" and queue.take("$")
            self._add(*read_formula(queue, self.macros, display, "$"))
        elif closer := {r"\[": r"\]", r"\(": r"\)"}.get(text):
            self._add(*read_formula(queue, self.macros, text == r"\[", closer))
        elif text == r"\ensuremath":
            self._add(*read_formula(Queue(queue.argument()), self.macros, False))
        elif text in (r"\begin", r"\end"):
            self._environment(spelled(queue.argument()), text == r"\begin")
        elif text in _INPUTS | _PACKAGES:
            self._input(token)
        elif text == _END_OF_FILE:
            self.includes.leave()
        elif _HEADING.fullmatch(text):
            self._add(Heading())
        elif _LABEL.fullmatch(text):
            queue.take("*")
            queue.optional()
            queue.argument()
        else:
            self.words.append(PARAGRAPH if text in _PARAGRAPH else " ")

    def _environment(self, name: str, begins: bool) -> None:
        if begins and re.fullmatch(ENVIRONMENTS, name):
            self._add(*read_formula(self.queue, self.macros, name != "math", environment=name))
        elif begins and _SLIDE.fullmatch(name):
            self._add(Heading())
        elif name != "document":
            self.words.append(f"{PARAGRAPH}{name if begins else ''}{PARAGRAPH}")
        elif not begins:
            while self.queue and self.queue.stack[-1].text != _END_OF_FILE:
                self.queue.pop()
        elif len(self.includes.open) == 1:  # formulas in a preamble are not part of the notes
            self.words.clear()
            self.pieces = [p for p in self.pieces if isinstance(p, Directive | Problem)]

    def _input(self, token: Token) -> None:
        self.queue.optional()
        if self.queue.peek() == "{":
            names = spelled(self.macros.expanded(self.queue.argument()))
        else:
            self.queue.push(self.queue.argument())
            names = spelled(self.queue.until(" "))
        if token.text in _PACKAGES and "," in names:
            names, others = names.split(",", 1)
            self.queue.push(list(tokenize(f"{token.text}{{{others}}}", token.place)))
        path = self.includes.find(names.strip(), ".sty" if token.text in _PACKAGES else ".tex")
        if path is None:
            if token.text in _INPUTS:
                self._add(Problem(f"cannot find {names} to include", token.place, is_error=False))
            return
        try:
            tokens = _tokens(self.includes.enter(path), path)
        except InputError as error:
            self._add(Problem(str(error), token.place))
        else:
            self.queue.outermost = None
            self.queue.push([*tokens, Token(_END_OF_FILE, token.place)])


def _tokens(text: str, path: Path) -> list[Token]:
    # Each dropped line leaves a comment behind, which keeps the count without ending a paragraph.
    text = _NOT_TEXT.sub(lambda found: found["kept"] or "%\n" * found[0].count("\n"), text)
    return list(tokenize(text, Place(str(path), 1)))

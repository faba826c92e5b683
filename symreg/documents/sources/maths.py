"""One formula: from its opening delimiter to its closing one, with macros written out."""

from collections.abc import Iterator

from symreg.documents.sources.macros import Macros
from symreg.documents.sources.pieces import Piece
from symreg.documents.sources.tokens import PARAGRAPH, Queue, Token, formula, spelled

ENVIRONMENTS = (
    r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math|dmath"
    r"|aligned|split|gathered|IEEEeqnarray)\*?"
)
# Commands that change when or how a part is shown. Beamer's take an overlay such as <2->.
_SILENT = {r"\ensuremath", r"\xspace", r"\protect", r"\relax", r"\pause"}
_OVERLAYS = {r"\onslide", r"\uncover", r"\visible", r"\alert", r"\action"}
# Commands that scale a formula to the page, and how many arguments come before it.
_BOXES = {r"\resizebox": 2, r"\scalebox": 1, r"\adjustbox": 1}


def read_formula(
    queue: Queue, macros: Macros, display: bool, closer: str = "", environment: str = ""
) -> Iterator[Piece]:
    """Read up to `closer`, or the end of the environment just begun, or the end of the queue."""
    tokens: list[Token] = []
    depth = 0
    while token := macros.read(queue):
        text = token.text
        if closer and (text == PARAGRAPH or (text == closer and depth <= 0)):
            if display and closer == "$":
                queue.take("$")
            break
        if environment and text == r"\end":
            name = queue.argument()
            if spelled(name) in (environment, "document"):
                break
            tokens += [token, Token("{", token.place), *name, Token("}", token.place)]
        elif text[0] == "%":
            yield from macros.directives(text, token.place)
        elif text in _OVERLAYS:
            queue.optional("<>")
        elif text in _BOXES:
            for _ in range(_BOXES[text]):
                queue.argument()
            queue.push([inner for inner in queue.argument() if inner.text != "$"])
        elif text not in _SILENT:
            depth += (text == "{") - (text == "}")
            tokens.append(token)
    if spelled(tokens):
        if environment:
            opening = Token(rf"\begin{{{environment}}}", tokens[0].place)
            tokens = [opening, *tokens, Token(rf"\end{{{environment}}}", tokens[-1].place)]
        yield formula(tokens, display)

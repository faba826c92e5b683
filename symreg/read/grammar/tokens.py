"""From LaTeX or pasted Unicode to tokens. Whatever only decorates a formula ends here."""

import re
from collections.abc import Callable
from typing import NamedTuple

from symreg.read import names
from symreg.read.grammar import words
from symreg.read.grammar.pasted import as_latex
from symreg.read.syntax import MAX_LENGTH, MAX_NESTING, TOO_DEEP, FormulaError, Place
from symreg.read.vocabulary import spellings as known


class Token(NamedTuple):
    """`kind` is number, name, operator, word, sign, infix, unknown, or one of spellings.MARKS."""

    kind: str
    text: str
    start: int
    end: int
    note: str = ""  # what stands over a sign

    @property
    def nesting(self) -> int:
        """1 if it opens a bracket, -1 if it closes one."""
        return (self.kind in known.OPENING) - (self.kind in known.CLOSING)

    def says(self, *words: str) -> bool:
        return self.kind == "word" and self.text in words


_LEXEME = re.compile(
    r"(?:\s|[\u200b-\u200d\u2060-\u2064\ufeff]|%[^\n]*\n|\\displaybreak(?:\s*\[\d\])?"
    r"|\\m?kern\s*-?[\d.]+\s*[a-z]{2})*"
    r"(\\[A-Za-z]+|\\.|[0-9]+(?:(?:\{,\}|\\,)[0-9]{3}(?![0-9]))*(?:(?:\.|\{,\})[0-9]+)?|\.[0-9]+"
    r"|i\.i\.d\.?|s\.t\.|[A-Za-z]+(?![\u0300-\u036f])|\.\.\.?|: ?=|=:|[=<>]=|.[\u0300-\u036f]?|$)",
    re.DOTALL,
)
_WORD = re.compile(r"\s*\{((?:[A-Za-z\s]|\\[,;! ])*[A-Za-z][A-Za-z0-9]*)(?:\s|\\[,;! ])*\}")
_PROSE = re.compile(r"\$([^$]*)\$|i\.i\.d\.?|s\.t\.|[^\W\d_]+|[0-9.]*[0-9]|[,=<>+]")
_OPTION = re.compile(r"\*?(?:\[[^\]]*\])?")
_LENGTH = re.compile(r"\*?(?:\s*\[\s*-?[\d.\s]+[a-z]\s*[a-z]\s*\])?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?(?![0-9])")
_WIDE_GAP = re.compile(
    r"(?:(?:\\[ ;]|~)\s*){3,}|\\hfill\b"
    r"|\\(?:hspace\*?|hskip)\s*\{?\s*(?:[\d.]+\s*(?:in|cm|em)|(?:\d\d|[5-9])[\d.]*\s*(?:mm|pt|ex))\}?"
)
# A full stop that stands for a product: between two operands, and with no space after it.
_LOW_DOT = re.compile(
    r"(?<=[^\s.\d])\.(?:\((?![\d.]+\))|[a-zA-SU-Z](?![a-zA-Z.])"
    r"|\\(?:left|frac|sum|exp|log|hat|vec|mathbf|boldsymbol|sigma|theta|alpha|delta|phi)\b)"
)
_RANGE_START = re.compile(r" ([ijklmnt] =|in (\[|\\\{)) [012]$")
_RANGE_END = re.compile(r"\s*(\w|\\(?!cdot|times)[A-Za-z])")
_SCRIPT = re.compile(r"\s*[_^]")
_OPEN_SCRIPTS = (["_", "{"], ["^", "{"])

_SIMPLE = (
    {spelling: (mark, mark) for spelling, mark in known.MARKS.items()}
    | {f"\\{spelling}": ("operator", name) for spelling, name in known.NAMED_OPERATORS.items()}
    | {f"\\{s.title()}": ("operator", name) for s, name in known.NAMED_OPERATORS.items()}
    | {spelling: ("operator", name) for spelling, name in known.OPERATORS.items()}
    | {spelling: ("name", name) for spelling, name in known.LETTERS.items()}
    | {spelling: ("sign", sign) for spelling, sign in known.SIGNS.items()}
    | {spelling: ("infix", infix) for spelling, infix in known.INFIXES.items()}
    | {spelling: ("word", word) for spelling, word in known.WORD_COMMANDS.items()}
    | {r"\ReLU": ("operator", "relu"), ": =": ("sign", ":=")}
)
del _SIMPLE[r"\vec"]


def tokenize(source: str) -> list[Token]:
    """Raises only past a limit: what is not understood becomes a token of kind "unknown"."""
    if len(source) > MAX_LENGTH:
        cause = f"the formula is longer than {MAX_LENGTH:,} characters"
        raise FormulaError(cause, Place(source, MAX_LENGTH, len(source)))
    scanner = _Scanner(source)
    scanner.scan_group()
    # A bar that opens or closes, with none to match it, is a plain one: p(y \lvert x).
    kinds = {token.kind for token in scanner.tokens}
    lone = {bar + side for bar in "|‖" for side in "()" if not kinds >= {bar + "(", bar + ")"}}
    return [t._replace(kind=t.kind[0]) if t.kind in lone else t for t in scanner.tokens]


class _Scanner:
    def __init__(self, source: str) -> None:
        self.source, self.position, self.depth = source, 0, 0
        self.tokens: list[Token] = []
        self.environments: list[bool] = []  # for each open one, whether it is a grid
        self.lefts: list[int | None] = []  # for each open \left, its token's place if it is \left.

    def emit(self, kind: str, text: str, start: int) -> None:
        self.tokens.append(Token(kind, text, start, self.position))

    def lexeme(self) -> tuple[str, int]:
        found = _LEXEME.match(self.source, self.position)
        assert found
        self.position = found.end()
        return found[1], found.start(1)

    def skip(self, pattern: re.Pattern[str] | str) -> re.Match[str] | None:
        found = re.compile(pattern).match(self.source, self.position)
        self.position = found.end() if found else self.position
        return found

    def surroundings(self, end: int) -> tuple[str, str]:
        """The kind of the last token, and the text from `end` on."""
        last = self.tokens[-1] if self.tokens else Token("", "", 0, 0)
        return "=" if last.text == "=" else last.kind, self.source[end : end + 20]

    def scan_group(self, opened: int | None = None) -> None:
        """Up to the brace that closes the one at `opened`, or to the end."""
        while (lexeme := self.lexeme())[0]:
            text, start = lexeme
            font = known.SWITCHES.get(text)
            if text == "}" and opened is not None:
                return None
            if font == "upright" and (word := self.skip(r"\s*([A-Za-z]{2,})\s*(?=\})")):
                self.emit(*words.named(word[1]), start)
            elif font:
                first = len(self.tokens)
                self.nested(self.scan_group, opened)
                return self.restyle(first, font)
            else:
                self.scan(text, start)
        if opened is not None:
            self.tokens.append(Token("unknown", "{", opened, opened + 1))
        return None

    def nested(self, scan: Callable[..., None], *arguments: object) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise FormulaError(TOO_DEEP, Place(self.source, self.position - 1, self.position))
        scan(*arguments)
        self.depth -= 1

    def argument(self, whole_number: bool = False) -> list[Token]:
        """Scan a command's argument, without braces, and give its tokens."""
        first = len(self.tokens)
        text, start = self.lexeme()
        if text == "{":
            self.nested(self.scan_group, start)
        elif text in ("", "}"):
            self.position = start
            self.emit("unknown", "", start)
        else:
            if text.isascii() and (text[0].isalpha() or (text[0].isdigit() and not whole_number)):
                text, self.position = text[0], start + 1
            self.nested(self.scan, text, start)
            if text == "-" and self.source[self.position : self.position + 1].isdigit():
                self.scan(*self.lexeme())
        return self.tokens[first:]

    def expand(self, template: str, start: int) -> None:
        """Scan a command's arguments into the tokens that spellings.COMMANDS has for it."""
        for piece in template.split():
            first = len(self.tokens)
            if piece == "#":
                is_base = self.source.endswith(r"\log_2", 0, self.position + 1)  # of log_24
                self.argument(whole_number=template[0] in "^_" and not is_base)
            elif piece == "?" or (piece == "_?" and self.skip(_SCRIPT)):
                self.skip(_OPTION)
                self.argument()
                del self.tokens[first:]
            elif piece == "[#" and self.source.startswith("[", self.position):
                self.scan_until(self.source.find("]", self.position) + 1)
            elif piece not in ("_?", "[#"):
                self.emit(piece, piece, start)
            start = self.position - (piece == "#")

    def scan_until(self, end: int) -> None:
        while self.position < end and (lexeme := self.lexeme())[0]:
            self.nested(self.scan, *lexeme)

    def scan(self, text: str, start: int) -> None:
        if wide := _WIDE_GAP.match(self.source, start):
            self.position = wide.end()
            self.emit("quad", "quad", start)
        elif text in known.COMMANDS:
            self.expand(known.COMMANDS[text], start)
        elif text in _SIMPLE:
            kind, meaning = _SIMPLE[text]
            if kind in ("&", "row") and any(self.environments):
                kind = "cell" if kind == "&" else "line"
            elif text == "." and _LOW_DOT.match(self.source, start):
                kind, meaning = "infix", "·"
            elif kind == "dots" and self.starts_a_range():
                self.emit(",", ",", start)
                self.emit(kind, meaning, start)
                kind = meaning = ","
            self.emit(kind, meaning, start)
            if meaning == "row":
                self.skip(_LENGTH)
        elif text[0] in "0123456789.":
            self.number(text, start)
        elif text.isascii() and text.isalpha():
            self.letters(text, start)
        elif text == "{":
            self.braces(start)
        elif text not in known.IGNORED:
            self.command(text, start)

    def starts_a_range(self) -> bool:
        """Whether these dots are those of a range without commas, such as i = 1..n."""
        before = "".join(f" {token.text}" for token in self.tokens[-3:])
        return bool(_RANGE_START.search(before) and _RANGE_END.match(self.source, self.position))

    def command(self, text: str, start: int) -> None:
        if text == r"\mathbb" and (found := self.skip(r"\{(V\}ar|C\}ov)")):
            self.emit(*words.named(found[1].replace("}", "")), start)
        elif text in known.FONTS:
            self.font(known.FONTS[text], start)
        elif text in known.ACCENTS:
            self.accent(known.ACCENTS[text], start)
        elif text in known.SIZED:
            self.delimiter(text, start)
        elif text in known.STACKS:
            self.stack(known.STACKS[text])
        elif text in known.DERIVATIVES and self.source.startswith("{", self.position):
            self.derivative(*known.DERIVATIVES[text], start)
        elif text == r"\substack":
            first, inside = len(self.tokens), self.argument()
            self.tokens[first:] = [t._replace(kind=",") if t.text == "row" else t for t in inside]
        elif text in (r"\begin", r"\end") and (found := self.skip(r"\s*\{([A-Za-z]+)\*?\}")):
            self.environment(text[1:], found[1], start)
        elif text == r"\not" and (found := self.skip(r"\s*(=|\\in\b)")):
            self.emit("sign", "!=" if found[1] == "=" else "other", start)
        elif pasted := as_latex(self.source, start, self.position):
            latex, self.position = pasted
            self.tokens += [t._replace(start=start, end=self.position) for t in tokenize(latex)]
        else:
            self.emit("unknown", text, start)

    def derivative(self, kind: str, d: str, start: int) -> None:
        """\\pdv{f}{x}, or \\pdv{x} before what it acts on."""
        first, groups = len(self.tokens), []
        while self.source.startswith("{", self.position):
            groups.append(self.argument())
        del self.tokens[first:]
        *body, variable = groups
        if len(body) > 1:
            return self.emit("unknown", self.source[start : self.position], start)
        self.emit("frac", "frac", start)
        for part in (body[0] if body else [], variable):
            self.emit("{", "{", start)
            self.emit(kind, d, start)
            self.tokens += part
            self.emit("}", "}", start)
        return None

    def number(self, text: str, start: int) -> None:
        grouped = _THOUSANDS.match(self.source, start)
        if grouped and sum(t.nesting for t in self.tokens[-200:]) <= 0:  # (1,100) has two numbers
            text, self.position = grouped[0], grouped.end()
        scientific = self.skip(r"e-?[0-9]+")  # 1e-3 or 1·e - 3: refused, since it is unclear
        text = re.sub(r"\{,\}(?![0-9]{3}\b)", ".", text)  # a decimal comma
        self.emit("unknown" if scientific else "number", re.sub(r"[^0-9.]", "", text), start)

    def letters(self, text: str, start: int) -> None:
        if text == "log" and (base := self.skip(r"(2|10)(?=\()")):  # as in a program
            typed = tokenize(rf"\log_{{{base[0]}}}")
            return self.tokens.extend(t._replace(start=start, end=self.position) for t in typed)
        is_braced = text in ("tr", "Tr") and self.source.startswith("{", self.position)
        if is_braced or re.fullmatch("ln[a-z]{1,2}|[tT]r[A-Z]{1,3}", text):
            self.position = start + 2
            return self.emit(*words.named(text[:2]), start)
        if len(text) > 1 and [token.kind for token in self.tokens[-2:]] not in _OPEN_SCRIPTS:
            spaced = self.source[start - 1 : start] == " "
            if text in known.COUNTS and sum(count in self.source for count in known.COUNTS) > 1:
                return self.emit(*words.named(text), start)
            if word := words.unmarked(text, *self.surroundings(self.position), spaced):
                return self.emit(*word, start)
        self.tokens += [Token("name", letter, k, k + 1) for k, letter in enumerate(text, start)]
        return None

    def braces(self, start: int) -> None:
        """Braces cannot be seen, so they group only where TeX or the author needs them to."""
        first = len(self.tokens)
        before = self.tokens[-1].kind if self.tokens else ""
        self.nested(self.scan_group, start)
        inside = self.tokens[first:]
        fraction = any(token.kind in ("over", "choose") for token in inside)
        scripted = _SCRIPT.match(self.source, self.position) and len(inside) > 1
        if fraction or scripted or (before in ("operator", "unknown") and len(inside) > 1):
            self.tokens.insert(first, Token("{", "{", start, start + 1))
            self.emit("}", "}", self.position - 1)

    def font(self, font: str, start: int) -> None:
        self.skip(r"\*")
        font = "bold" if self.skip(r"(?=\{\s*\\boldmath)") else font
        word = _WORD.match(self.source, self.position)
        text, end = (word[1], word.end()) if word else ("", 0)
        packed, first = re.sub(r"\s|\\.", "", text), len(self.tokens)
        if len(packed) > 1 and words.is_name(text, packed, font, *self.surroundings(end)):
            self.position = end
            self.emit(*words.named(packed), start)
        elif len(packed) != 1 and (font == "text" or (word and words.is_prose(text))):
            self.prose(start)
        else:
            self.argument()
            self.restyle(first, font)
            if len(self.tokens) == first + 1:
                self.tokens[first] = self.tokens[first]._replace(start=start, end=self.position)

    def restyle(self, first: int, font: str) -> None:
        scripts = 0
        raised = any(token.kind == "^" for token in self.tokens[max(first - 9, 0) : first])
        for place, token in enumerate(self.tokens[first:], first):
            if token.kind == "{" and (scripts or self.tokens[place - 1].kind in "^_"):
                scripts += 1
            scripts -= token.kind == "}" and scripts > 0
            if scripts:
                continue
            is_script = [before.kind for before in self.tokens[first - 2 : first]] == ["^", "{"]
            if font in ("upright", "text") or (token.text == "T" and is_script):
                if token.text == "T" and raised:
                    self.tokens[place] = token._replace(kind="transpose")
            elif token.kind == "name" or (token.kind == "number" and token.text in "01"):
                name = names.in_font(token.text, font)
                kind, name = _SIMPLE.get(name, ("name", name))
                self.tokens[place] = token._replace(kind=kind, text=name)

    def prose(self, start: int) -> None:
        opening = self.position
        self.expand("?", start)
        end, first = self.position, len(self.tokens)
        for found in _PROSE.finditer(self.source, opening, end):
            text, self.position = found[0], found.start()
            if found[1] is not None:
                self.scan_until(found.end())
            elif text.isalpha() and (len(text) > 1 or text == "a"):
                self.tokens.append(Token("word", text.lower(), *found.span()))
            else:
                self.position = found.end()
                self.scan(text, found.start())
        self.position = end
        if re.match(r"\s*\{\s*[(\[]", self.source[opening:end]):
            remark = self.source[opening:end].strip("{} ")
            self.tokens[first:] = [Token("word", remark, start, end)]
        elif self.tokens[first:] and self.tokens[first].kind == "word":
            self.tokens[first] = self.tokens[first]._replace(start=start)

    def accent(self, accent: str, start: int) -> None:
        first = len(self.tokens)
        inside = self.argument()
        kinds = [token.kind for token in inside]
        indexed = kinds[1:2] == ["_"] or kinds[1:4] == ["^", "{", "("]
        indexed |= accent == r"\hat" and [x.text for x in inside[:3]] == [r"\sigma", "^", "{"]
        one_symbol = len(kinds) == 1 or (indexed and kinds.index("}") == len(kinds) - 1)
        if one_symbol and kinds[0] == "name":
            end = self.position if len(kinds) == 1 else inside[0].end
            self.tokens[first] = Token("name", f"{accent}{{{inside[0].text}}}", start, end)
        elif accent == r"\vec" and [token.text for token in inside] in (["0"], ["1"]):
            self.restyle(first, "bold")
        else:
            self.tokens[first:] = []
            self.emit("unknown", self.source[start : self.position], start)

    def delimiter(self, size: str, start: int) -> None:
        side = known.SIZED[size]
        text, at = self.lexeme()
        text = {"<": "⟨", ">": "⟩"}.get(text, text)
        mark = known.MARKS.get(text, "")
        invisible = self.lefts.pop() if size == r"\right" and self.lefts else None
        if size == r"\left":
            self.lefts.append(len(self.tokens) if text == "." else None)
        if invisible is not None and mark[:1] == "|" and _SCRIPT.match(self.source, self.position):
            self.tokens.insert(invisible, Token("(", "(", start, start))
            self.emit(")", ")", start)
            self.emit("|", "|", start)
        elif mark in ("|", "‖"):
            self.emit(mark + side, mark, start)
        elif mark and text != ".":
            self.emit(mark, mark, start)
        elif text != ".":
            self.position = at

    def stack(self, script: str) -> None:
        """\\overset and \\underset: a note on a sign, the limits of an operator, or a remark."""
        first, start = len(self.tokens), self.position
        self.expand(known.COMMANDS[script], start)
        limits, note = self.tokens[first:], self.source[start : self.position]
        del self.tokens[first:]
        base, mark = self.argument(), known.STACKED.get(note.strip("{ }"))
        if base and base[-1].kind == "operator":
            self.tokens += limits
        elif [x.kind for x in base] == ["name"] and mark and script == "^":
            self.tokens[-1] = Token("name", f"{mark}{{{base[0].text}}}", start, self.position)
        elif len(base) == 1 and base[0].kind == "sign":
            note = re.sub(r"\\(?:text|math)[a-z]*|[{}\s.]", "", note)
            self.tokens[-1] = base[0]._replace(start=start, end=self.position, note=note)

    def environment(self, edge: str, name: str, start: int) -> None:
        if edge == "end":
            if self.environments and self.environments.pop():
                self.emit("end", name, start)
            return
        opened = bool(self.tokens) and self.tokens[-1].kind in ("(", "[", r"\{", "|(", "|")
        grid = name in known.GRIDS and (opened or name != "array")
        if opened and self.tokens[-1].kind == r"\{" and name != "Bmatrix":
            grid, name, start = True, "cases:" + name, self.tokens.pop().start
        if name.endswith(("array", "alignat", "alignedat")) and not name.endswith("eqnarray"):
            self.expand("?", start)
        self.environments.append(grid)
        if grid:
            self.emit("begin", "cases" if "cases" in name else name, start)

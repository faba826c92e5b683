"""From LaTeX or pasted Unicode to tokens. Whatever only decorates a formula ends here."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from symreg.read import names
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


_LEXEME = re.compile(
    r"(?:\s|[\u200b-\u200d\u2060-\u2064\ufeff]|%[^\n]*\n)*"
    r"(\\[A-Za-z]+|\\.|[0-9]+(?:(?:\{,\}|\\,)[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?|\.[0-9]+"
    r"|i\.i\.d\.?|s\.t\.|[A-Za-z]+(?![\u0300-\u036f])|\.\.\.|:=|=:|==|<=|>=|.|$)",
    re.DOTALL,
)
_WORD = re.compile(r"\s*\{((?:[A-Za-z\s]|\\[,;! ])*[A-Za-z][A-Za-z0-9]*)(?:\s|\\[,;! ])*\}")
_PROSE = re.compile(r"\$([^$]*)\$|i\.i\.d\.?|s\.t\.|[^\W\d_]+|[0-9.]*[0-9]|[,=<>+]")
_OPTION = re.compile(r"\*?(?:\[[^\]]*\])?")
_LENGTH = re.compile(r"\*?(?:\s*\[-?[\d.]+\s*[a-z]{2}\])?")
_STAR = re.compile(r"\*")
_SCIENTIFIC = re.compile(r"e-?[0-9]+")
_WIDE_GAP = re.compile(
    r"(?:(?:\\[ ;]|~)\s*){3,}|\\hfill\b"
    r"|\\(?:hspace\*?|hskip)\s*\{?\s*(?:[\d.]+\s*(?:in|cm|em)|(?:\d\d|[5-9])[\d.]*\s*(?:mm|pt|ex))\}?"
)
_SCRIPT = re.compile(r"\s*[_^]")
_ENVIRONMENT = re.compile(r"\s*\{([A-Za-z]+)\*?\}")

_SIMPLE = (
    {spelling: (mark, mark) for spelling, mark in known.MARKS.items()}
    | {f"\\{spelling}": ("operator", name) for spelling, name in known.NAMED_OPERATORS.items()}
    | {f"\\{s.title()}": ("operator", name) for s, name in known.NAMED_OPERATORS.items()}
    | {spelling: ("operator", name) for spelling, name in known.OPERATORS.items()}
    | {spelling: ("name", name) for spelling, name in known.LETTERS.items()}
    | {spelling: ("sign", sign) for spelling, sign in known.SIGNS.items()}
    | {spelling: ("infix", infix) for spelling, infix in known.INFIXES.items()}
    | {spelling: ("word", word) for spelling, word in known.WORD_COMMANDS.items()}
    | {r"\ReLU": ("operator", "relu"), "i.i.d.": ("word", "iid"), "i.i.d": ("word", "iid")}
    | {"s.t.": ("word", "where")}
)
for _command in (r"\vec", r"\sqrt", r"\abs"):
    del _SIMPLE[_command]


def tokenize(source: str) -> list[Token]:
    """Raises only past a limit: what is not understood becomes a token of kind "unknown"."""
    if len(source) > MAX_LENGTH:
        cause = f"the formula is longer than {MAX_LENGTH:,} characters"
        raise FormulaError(cause, Place(source, MAX_LENGTH, len(source)))
    scanner = _Scanner(source)
    while scanner.position < len(source):
        scanner.scan_group()
    return scanner.tokens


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

    def skip(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.source, self.position)
        self.position = found.end() if found else self.position
        return found

    def scan_group(self, opened: int | None = None) -> None:
        """Up to the brace that closes the one at `opened`, or to the end."""
        while True:
            text, start = self.lexeme()
            if text == "}" and opened is not None:
                return None
            if not text:
                if opened is not None:
                    self.tokens.append(Token("unknown", "{", opened, opened + 1))
                return None
            if text in known.SWITCHES:
                word = re.compile(r"\s*([A-Za-z]{2,})\s*(?=\})").match(self.source, self.position)
                if word and known.SWITCHES[text] == "upright":
                    self.position = word.end()
                    self.word(word[1], start)
                    continue
                first = len(self.tokens)
                self.nested(self.scan_group, opened)
                return self.restyle(first, known.SWITCHES[text])
            self.scan(text, start)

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
            if text[0].isalpha() or (text[0].isdigit() and not whole_number):
                text, self.position = text[0], start + 1
            self.nested(self.scan, text, start)
            if text == "-" and self.source[self.position : self.position + 1].isdigit():
                self.scan(*self.lexeme())
        return self.tokens[first:]

    def dropped_argument(self) -> str:
        first, start = len(self.tokens), self.position
        self.argument()
        del self.tokens[first:]
        return re.sub(r"\\[A-Za-z]+|[{}\s.]", "", self.source[start : self.position])

    def braced_argument(self, whole_number: bool = False) -> None:
        self.emit("{", "{", self.position)
        self.argument(whole_number)
        self.emit("}", "}", self.position - 1)

    def scan(self, text: str, start: int) -> None:
        if text in _SIMPLE:
            kind, meaning = _SIMPLE[text]
            if kind in ("&", "row") and any(self.environments):
                kind = "cell" if kind == "&" else "line"
            self.emit(kind, meaning, start)
            if meaning == "row":
                self.skip(_LENGTH)
        elif text[0] in "0123456789.":
            scientific = self.skip(_SCIENTIFIC)  # 1e-3 or 1·e - 3: refused, since it is unclear
            self.emit("unknown" if scientific else "number", re.sub(r"[^0-9.]", "", text), start)
        elif text.isascii() and text.isalpha():
            self.letters(text, start)
        elif text in ("^", "_"):
            self.emit(text, text, start)
            self.braced_argument(whole_number=True)
        elif text == "{":
            self.braces(start)
        elif wide := _WIDE_GAP.match(self.source, start):
            self.position = wide.end()
            self.emit("quad", "quad", start)
        elif text in known.GAPS or text in known.IGNORED:
            pass
        elif text.isascii() or text[0] == "\\":
            self.command(text, start)
        else:
            self.unicode(text, start)

    def command(self, text: str, start: int) -> None:
        if text in known.FONTS:
            self.font(known.FONTS[text], start)
        elif text in known.ACCENTS:
            self.accent(known.ACCENTS[text], start)
        elif text in known.FRACTIONS:
            self.emit(known.FRACTIONS[text], text, start)
            self.braced_argument()
            self.braced_argument()
        elif text == r"\sqrt":
            self.emit("root", text, start)
            if self.source.startswith("[", self.position):
                while (lexeme := self.lexeme())[0] not in ("]", ""):
                    self.nested(self.scan, *lexeme)
                self.emit("]", "]", lexeme[1])
            self.braced_argument()
        elif text in known.SIZED:
            self.delimiter(text, start)
        elif text in known.FENCED:
            self.emit(known.FENCED[text][0], text, start)
            self.argument()
            self.emit(known.FENCED[text][1], text, self.position - 1)
        elif text in known.ASIDES:
            self.skip(_OPTION)
            self.dropped_argument()
        elif text in known.WRAPPERS:
            self.wrapper(text)
        elif text in known.STACKS:
            self.stack(known.STACKS[text])
        elif text in (r"\begin", r"\end") and (found := self.skip(_ENVIRONMENT)):
            self.environment(text[1:], found[1], start)
        elif text == r"\not" and self.skip(re.compile(r"\s*=")):
            self.emit("sign", "!=", start)
        else:
            self.emit("unknown", text, start)

    def letters(self, text: str, start: int) -> None:
        """A run of letters is a product, unless it spells a word."""
        in_script = [token.kind for token in self.tokens[-2:]] in (["_", "{"], ["^", "{"])
        called = self.source[self.position :][:9].lstrip().startswith(("(", "[", r"\left"))
        lower = text.lower()
        operator = lower in known.NAMED_OPERATORS and (text[1:].islower() or len(text) > 3)
        if len(text) > 1 and not in_script:
            if operator and (called or (len(text) > 2 and lower not in known.WORDS)):
                return self.emit("operator", known.NAMED_OPERATORS[lower], start)
            if self.is_prose(text, start) and not (called and len(text) > 4):
                return self.emit("word", lower, start)
            if re.fullmatch(r"[A-Za-z][a-z]{3,}", text) and _is_pronounceable(lower):
                return self.word(text, start) if called else self.emit("word", lower, start)
        for offset, letter in enumerate(text, start):
            self.tokens.append(Token("name", letter, offset, offset + 1))
        return None

    def is_prose(self, text: str, start: int) -> bool:
        if len(text) > 2:
            return text.lower() in known.WORDS and (text[1:].islower() or text in ("PSD", "SPD"))
        # "an" and "be" are also products, so a word must follow them.
        after = re.match(r" +(\w*)", self.source[self.position : self.position + 20])
        if text not in known.WORDS or not after or self.source[start - 1 : start] != " ":
            return False
        before = self.tokens[-1].kind == "word" if self.tokens else False
        return before or text in ("if", "or", "is") or after[1] in known.WORDS

    def word(self, text: str, start: int) -> None:
        if operator := known.NAMED_OPERATORS.get(text.lower()):
            self.emit("operator", operator, start)
        else:
            self.emit("name", rf"\operatorname{{{text}}}", start)

    def braces(self, start: int) -> None:
        """Braces cannot be seen, so they group only where TeX or the author needs them to."""
        first = len(self.tokens)
        before = self.tokens[-1].kind if self.tokens else ""
        self.nested(self.scan_group, start)
        inside = self.tokens[first:]
        fraction = any(token.kind in ("over", "choose") for token in inside)
        scripted = _SCRIPT.match(self.source, self.position) and len(inside) > 1
        if fraction or scripted or (before == "operator" and len(inside) > 1):
            self.tokens.insert(first, Token("{", "{", start, start + 1))
            self.emit("}", "}", self.position - 1)

    def font(self, font: str, start: int) -> None:
        self.skip(_STAR)
        word = _WORD.match(self.source, self.position)
        packed = re.sub(r"\s|\\.", "", word[1]) if word else ""
        if word and len(packed) > 1 and self.is_name(word, packed, font):
            self.position = word.end()
            return self.word(packed, start)
        if len(packed) != 1 and (font == "text" or (word and _is_prose(word[1]))):
            return self.prose(start)
        first = len(self.tokens)
        self.argument()
        self.restyle(first, font)
        if len(self.tokens) == first + 1:
            self.tokens[first] = self.tokens[first]._replace(start=start, end=self.position)
        return None

    def is_name(self, word: re.Match[str], packed: str, font: str) -> bool:
        """Whether the letters in a font's braces name an operator or a quantity."""
        if packed.lower() in known.NAMED_OPERATORS and not (font == "bold" and packed.isupper()):
            return True
        if font in (r"\mathbb", r"\mathcal") and packed.isupper():
            return True
        if font not in ("text", "upright"):
            return re.fullmatch("[A-Z][a-z]{2,}|[a-z]{5,}", packed) is not None
        if not _is_prose(word[1]):
            return re.fullmatch("d.", packed) is None
        before = self.tokens[-1] if self.tokens else None
        operand = before and (before.kind in ("+", "-", "infix", "(") or before.text == "=")
        operand = operand or self.source[word.end() :].lstrip().startswith(("=", "&=", "+", "^"))
        called = self.source[word.end() :].startswith(("(", r"\left(")) and " " not in word[1]
        return bool(operand or called) and word[1].split()[0].lower() not in known.JOINING_WORDS

    def restyle(self, first: int, font: str) -> None:
        scripts = 0
        for place, token in enumerate(self.tokens[first:], first):
            if token.kind == "{" and (scripts or self.tokens[place - 1].kind in "^_"):
                scripts += 1
            scripts -= token.kind == "}" and scripts > 0
            if scripts:
                continue
            if font in ("upright", "text"):
                if token.text == "T" and first >= 2 and self.in_superscript(first):
                    self.tokens[place] = token._replace(kind="transpose")
            elif token.kind == "name" or (token.kind == "number" and token.text in "01"):
                name = names.in_font(token.text, font)
                kind, name = _SIMPLE.get(name, ("name", name))
                self.tokens[place] = token._replace(kind=kind, text=name)

    def in_superscript(self, place: int) -> bool:
        return any(token.kind == "^" for token in self.tokens[max(place - 9, 0) : place])

    def prose(self, start: int) -> None:
        opening = self.position
        self.dropped_argument()
        end, first = self.position, len(self.tokens)
        for found in _PROSE.finditer(self.source, opening, end):
            text, self.position = found[0], found.start()
            if found[1] is not None:
                while self.position < found.end() and (lexeme := self.lexeme())[0]:
                    self.nested(self.scan, *lexeme)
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
        one_symbol = len(kinds) == 1 or (kinds[1:2] == ["_"] and kinds.index("}") == len(kinds) - 1)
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

    def wrapper(self, command: str) -> None:
        for _ in range(known.WRAPPERS[command]):
            self.dropped_argument()
        first = len(self.tokens)
        self.argument()
        if command == r"\substack":
            self.tokens[first:] = [
                token._replace(kind=",") if token.kind in ("row", "line") else token
                for token in self.tokens[first:]
            ]
        if command.endswith("brace") and self.skip(_SCRIPT):
            self.dropped_argument()

    def stack(self, script: str) -> None:
        """\\overset and \\underset: a note on a sign, the limits of an operator, or a remark."""
        first, start = len(self.tokens), self.position
        self.emit(script, script, start)
        self.braced_argument()
        limits, note = self.tokens[first:], self.source[start : self.position]
        del self.tokens[first:]
        base = self.argument()
        if base and base[-1].kind == "operator":
            self.tokens += limits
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
            self.dropped_argument()
        self.environments.append(grid)
        if grid:
            self.emit("begin", "cases" if "cases" in name else name, start)

    def unicode(self, text: str, start: int) -> None:
        """One character: a Greek or styled letter, an accent, a raised or lowered one, or ½."""
        description = unicodedata.name(text[0], "")
        form = unicodedata.decomposition(text[0]).partition(" ")[0]
        plain = unicodedata.normalize("NFKD", text)
        if text in known.ACCENTS and self.tokens and self.tokens[-1].kind == "name":
            marked = self.tokens.pop()
            self.emit("name", f"{known.ACCENTS[text]}{{{marked.text}}}", marked.start)
        elif form in ("<super>", "<sub>"):
            self.small("^" if form == "<super>" else "_", plain, start)
        elif text == "√":
            self.emit("operator", "sqrt", start)
        elif form == "<fraction>":
            top, _, bottom = plain.partition("⁄")
            self.emit("frac", text, start)
            for part in (top, bottom):
                for kind in ("{", "number", "}"):
                    self.emit(kind, part, start)
        elif plain != text:
            first = len(self.tokens)
            for character in plain:
                self.scan(character, start)
            for style, font in _STYLES:
                if style in description:
                    self.restyle(first, font)
        elif "GREEK" in description and (letter := _greek(description)) in known.GREEK:
            self.emit("name", letter, start)
        else:
            self.emit("unknown", text, start)

    def small(self, script: str, plain: str, start: int) -> None:
        """Raised or lowered characters in a row are one script."""
        if self.tokens and self.tokens[-1][:2] == ("}", script) and self.tokens[-1].end == start:
            self.tokens.pop()
        else:
            self.emit(script, script, start)
            self.emit("{", "{", start)
        if plain.isdigit() and self.tokens[-1].kind == "number":
            plain = self.tokens.pop().text + plain
        self.scan(plain, start)
        self.emit("}", script, start)


_STYLES = (("BOLD", "bold"), ("DOUBLE-STRUCK", r"\mathbb"), ("SCRIPT", r"\mathcal"))


def _is_prose(text: str) -> bool:
    words = text.lower().split()
    return words[0] in known.WORDS or (len(words) > 1 and max(map(len, words)) > 2)


def _greek(description: str) -> str:
    letter = description.rpartition(" ")[2]
    return "\\" + (letter.title() if "CAPITAL" in description else letter.lower())


def _is_pronounceable(text: str) -> bool:
    """Whether a run of letters is likelier a word than a product, such as abcd."""
    return bool(re.search("[aeiou]", text)) and list(text) != sorted(set(text))

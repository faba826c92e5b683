"""From tokens to a tree that settles only what needs no knowledge of the symbols.

The kinds of node: number, name, operator, label, infinity, dots, colon, sum, neg, run (factors,
operators and infixes side by side), infix, bar (of evaluation), sub, sup, transpose, prime,
dagger, factorial, group (data: its brackets, then its separators), abs, norm, floor, ceil, frac,
binom, root, grid, cases and integral.
"""

import re
from collections.abc import Callable
from typing import TypeVar

from symreg.read.grammar.tokens import Token
from symreg.read.syntax import (
    MAX_DIGITS,
    MAX_FACTORS,
    MAX_NESTING,
    TOO_DEEP,
    FormulaError,
    Node,
    Place,
    joined,
    spanning,
)
from symreg.read.vocabulary import qualities
from symreg.read.vocabulary.spellings import OPENING

_Parsed = TypeVar("_Parsed")
_LEAVES = ("number", "name", "operator", "infinity", "dots")
STARTS = frozenset([*_LEAVES, *OPENING, "frac", "binom", "root", "|", "‖"])
_POSTFIXES = ("_", "^", "'", "!")
_FENCES = {"|": "abs", "‖": "norm", "⌊": "floor", "⌈": "ceil"}


class _Cursor:
    def __init__(self, source: str, tokens: list[Token]) -> None:
        end = tokens[-1].end if tokens else 0
        self.source, self.position, self.depth = source, 0, 0
        self.bar_counts: dict[int, int] = {}
        self.tokens = [*tokens, *[Token("stop", "", end, end)] * 4]

    @property
    def kind(self) -> str:
        return self.tokens[self.position].kind

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        self.position += self.kind != "stop"
        return self.tokens[self.position - 1]

    def accept(self, *kinds: str) -> Token | None:
        return self.take() if self.kind in kinds else None

    def accept_word(self, *words: str) -> Token | None:
        return self.take() if self.kind == "word" and self.peek().text in words else None

    def expect(self, *kinds: str) -> Token:
        if self.kind not in kinds:
            raise self.surprise("" if kinds[0] == "stop" else kinds[0].rstrip("()") or kinds[0])
        return self.take()

    def since(self, first: Token | Node) -> Place:
        start = first.at.start if isinstance(first, Node) else first.start
        return Place(self.source, start, self.tokens[self.position - 1].end)

    def surprise(self, wanted: str) -> FormulaError:
        token = self.peek()
        at = Place(self.source, token.start, token.end)
        if token.kind == "word":
            cause = qualities.unknown_word(token.text)
        elif token.kind == "unknown" and re.fullmatch(r"\\[A-Za-z]+", token.text):
            cause = f"unknown command {token.text}"
        elif token.kind == "unknown" and not token.text:
            cause = "an argument is missing"
        elif token.kind == "stop":
            cause = f"the formula ends where {wanted} should follow"
        else:
            cause = f"cannot read {at.text.strip() or token.text} here"
            cause += f": expected {wanted}" * bool(wanted and token.kind != "unknown")
        return FormulaError(cause, at)


class Expressions(_Cursor):
    bar = ""  # the bar that would close the innermost bracket
    in_integral = False

    def condition(self) -> Node:
        raise NotImplementedError

    def sum(self) -> Node:
        terms = [self.signed()]
        while self.kind in ("+", "-"):
            terms.append(self.signed())
        return joined("sum", terms)

    def signed(self) -> Node:
        first, negative = self.peek(), False
        while sign := self.accept("+", "-"):
            negative ^= sign.kind == "-"
        term = self.run()
        return Node("neg", [term], None, self.since(first)) if negative else term

    def run(self) -> Node:
        items = [self.factor()]
        while True:
            token = self.peek()
            if len(items) > MAX_FACTORS:
                raise FormulaError(f"a product has over {MAX_FACTORS} factors", items[-1].at)
            if token.kind == "-" and _ends_with_operator(items):
                return spanning("run", [*items, self.nested(self.signed)])
            if token.kind == "infix":
                self.take()
                items.append(Node("infix", (), token.text, self.since(token)))
                items.append(self.negated() if self.kind == "-" else self.factor())
            elif token.kind in ("|", "|)") and not self.bar and self.peek(1).kind in ("_", "^"):
                self.take()
                items.append(self.scripts(Node("bar", (), None, self.since(token))))
            elif token.kind == "number" and items[-1].kind == "number":
                raise self.surprise("a sign between the two numbers")
            elif self.starts_factor(items):
                items.append(self.factor())
            else:
                return joined("run", items)

    def negated(self) -> Node:
        sign = self.take()
        return Node("neg", [self.factor()], None, self.since(sign))

    def starts_factor(self, items: list[Node]) -> bool:
        if self.kind in ("|", "‖"):
            if _ends_with_operator(items):
                return True
            if self.kind == self.bar:  # as in |2|x| - 1|
                return len(items) == 1 and items[0].kind == "number" and self.opens_within()
            count = self.bars_ahead()
            return count % 2 == 0 and not (count == 2 and self.peek(1).kind == self.kind)
        return self.kind in STARTS and not self.at_differential()

    def opens_within(self) -> bool:
        first = self.tokens[self.position - 2].kind == self.bar
        return first and self.peek(1).kind == "name" and self.bars_ahead() > 2

    def bars_ahead(self) -> int:
        """How many bars like this one stand before the end of its bracket."""
        if self.position not in self.bar_counts:
            bars, depth = [], 0
            for place in range(self.position, len(self.tokens)):
                kind = self.tokens[place].kind
                depth += self.tokens[place].nesting
                if depth < 0 or (depth == 0 and kind in ("sign", "cell", "line")):
                    break
                bars += [place] if depth == 0 and kind == self.kind else []
            self.bar_counts |= {place: len(bars) - k for k, place in enumerate(bars)}
        return self.bar_counts[self.position]

    def at_differential(self) -> bool:
        return self.in_integral and self.peek().text == "d" and self.peek(1).kind == "name"

    def factor(self) -> Node:
        return self.scripts(self.nested(self.atom))

    def nested(self, rule: Callable[[], Node]) -> Node:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise FormulaError(TOO_DEEP, self.since(self.peek()))
        node = rule()
        self.depth -= 1
        return node

    def atom(self) -> Node:
        token = self.peek()
        if token.kind not in STARTS:
            raise self.surprise("an expression")
        self.take()
        if token.kind == "number" and len(token.text) > MAX_DIGITS:
            raise FormulaError(f"a number has over {MAX_DIGITS:,} digits", self.since(token))
        if token.kind in _LEAVES:
            leaf = Node(token.kind, (), token.text, self.since(token))
            return self.integral(leaf) if leaf.is_a("operator", "int") else leaf
        if token.kind in ("frac", "binom"):
            parts = [self.bracketed(self.expect("{")), self.bracketed(self.expect("{"))]
            return Node(token.kind, [part.args[0] for part in parts], None, self.since(token))
        if token.kind == "root":
            degree = self.bracketed(self.take()).args if self.kind == "[" else ()
            radicand = self.bracketed(self.expect("{")).args[0]
            return Node("root", [radicand, *degree], None, self.since(token))
        if token.kind == "begin":
            return self.inside(lambda: self.grid(token))
        return self.fenced(token) if token.kind[0] in _FENCES else self.bracketed(token)

    def inside(self, rule: Callable[[], _Parsed], bar: str = "") -> _Parsed:
        """Parse within a bracket, where an outer bar or differential ends nothing."""
        outer = self.depth, self.bar, self.in_integral
        self.bar, self.in_integral = bar, False
        try:
            return rule()
        finally:
            self.depth, self.bar, self.in_integral = outer

    def fenced(self, opening: Token) -> Node:
        mark = opening.kind[0]
        inside = self.inside(self.sum, mark)
        self.expect(OPENING.get(mark, mark + ")"), *[mark] * (mark in "|‖"))
        doubled = self.tokens[self.position - 2].kind in ("|", "|)")
        if mark == "|" and inside.kind == "abs" and doubled:
            return Node("norm", inside.args, None, self.since(opening))
        return Node(_FENCES[mark], [inside], None, self.since(opening))

    def bracketed(self, opening: Token) -> Node:
        both = opening.kind == r"\{" and self.accept("±")
        items, separators = [self.inside(self.condition)], ""
        if both:
            items, separators = [spanning("neg", items), *items], ","
        if opening.kind == "{" and (stacked := self.accept("over", "choose")):
            kind = "frac" if stacked.kind == "over" else "binom"
            items = [spanning(kind, [items[0], self.inside(self.sum)])]
        while opening.kind != "{" and (separator := self.accept(",", ";", "|", "‖", ":")):
            separators += "‖" if separator.kind == "|" and self.double_bar() else separator.kind
            items.append(self.inside(self.condition))
        half_open = [")", "]"] if opening.kind in "([" and separators == "," else []
        closing = self.expect(OPENING[opening.kind], *half_open)
        data = "SS" if opening.kind == r"\{" else opening.kind + closing.kind
        return Node("group", items, data + separators, self.since(opening))

    def double_bar(self) -> bool:
        """Take the second bar of KL(p || q)."""
        return self.kind == "|" and self.bars_ahead() == 1 and bool(self.take())

    def grid(self, opening: Token) -> Node:
        if opening.text == "cases":
            return self.cases(opening)
        rows: list[list[Node]] = [[]]
        while not self.accept("end"):
            rows[-1].append(self.sum())
            if self.kind != "end" and self.expect("cell", "line").kind == "line":
                rows.append([])
        rows = [row for row in rows if row]
        if not rows or len({len(row) for row in rows}) > 1:
            raise FormulaError("the rows of this matrix differ in length", self.since(opening))
        at = self.since(opening)
        grid = Node("grid", [cell for row in rows for cell in row], len(rows[0]), at)
        fence = {"vmatrix": "abs", "Vmatrix": "norm"}.get(opening.text)
        return Node(fence, [grid], None, at) if fence else grid

    def cases(self, opening: Token) -> Node:
        parts: list[Node] = []
        while not parts or not self.accept("end"):
            while self.accept("cell"):
                pass
            parts.append(self.sum())
            while self.accept("cell", ",", ":", "break") or self.accept_word("if", "for", "when"):
                pass
            if word := self.accept_word("otherwise", "else"):
                parts.append(Node("and", (), None, self.since(word)))
            else:
                parts.append(self.condition())
            while self.accept(",", ".", ";", "line"):
                pass
        return Node("cases", parts, None, self.since(opening))

    def integral(self, sign: Node) -> Node:
        limits = self.scripts(sign)
        outer, self.in_integral = self.in_integral, True
        body = sign.leaf("number", "1") if self.at_differential() else self.sum()
        if self.at_differential():
            self.take()
            variable = self.factor()
            if body.at is sign.at and self.starts_factor([variable]):  # ∫ dx f(x)
                self.in_integral = outer
                body = self.run()
        elif (found := _without_differential(body)) is None:
            raise FormulaError("this integral needs a differential, such as dx", sign.at)
        else:
            body, variable = found
        self.in_integral = outer
        return Node("integral", [limits, variable, body], None, self.since(sign))

    def scripts(self, base: Node) -> Node:
        """A subscript binds first, in whichever order the two were typed."""
        lower: list[Node] = []
        upper: list[tuple[str, list[Node]]] = []
        raised_first = self.kind == "^"
        while token := self.accept(*_POSTFIXES):
            if len(upper) > MAX_NESTING:
                raise FormulaError(TOO_DEEP, self.since(token))
            if token.kind == "^":
                upper += self.superscript()
            elif token.kind != "_":
                upper.append(("prime" if token.kind == "'" else "factorial", []))
            elif lower:
                raise FormulaError("a double subscript needs braces", self.since(token))
            else:
                lower = self.subscript()
        if not lower and not upper:
            return base
        at = self.since(base)
        node = Node("sub", [base, *lower], None, at) if lower else base
        for kind, exponent in upper:
            node = Node(kind, [node, *exponent], raised_first and bool(lower), at)
        return node

    def subscript(self) -> list[Node]:
        opening = self.expect("{")
        start = self.position
        try:
            return self.inside(self.indices)
        except FormulaError as error:
            if error.cause == TOO_DEEP:
                raise
            self.position = start
            return [self.label(opening, error)]

    def indices(self) -> list[Node]:
        items: list[Node] = []
        while not items or not self.accept("}"):
            token, after = self.peek(), self.peek(1)
            if token.kind == ":" and items and items[-1].kind == "number" and after.kind != "}":
                raise self.surprise("an index")
            if token.kind == ":" or token.text == "·" or (token.text == "*" and after.kind != "}"):
                items.append(Node("colon", (), None, self.since(self.take())))
            elif (
                token.kind in ("name", "number") and after.text in "·*" and self.peek(2).kind == "}"
            ):
                items += [self.atom(), Node("colon", (), None, self.since(self.take()))]
            else:
                items.append(self.condition())
                if self.kind not in (",", ":", "}"):
                    raise self.surprise("}")
            self.accept(",")
        return items

    def label(self, opening: Token, error: FormulaError) -> Node:
        """A script that is no expression, such as * or t|t-1."""
        inside, depth = [], 1
        while (depth := depth + (self.kind == "{") - (self.kind == "}")) and self.kind != "stop":
            inside.append(self.take())
        if not inside or self.kind == "stop" or any(t.kind == "unknown" for t in inside):
            raise error
        self.take()
        at = self.since(opening)
        letters = [Node("name", (), token.text, at) for token in inside if token.kind == "name"]
        if all(token.kind == "word" for token in inside):
            return Node("name", (), rf"\operatorname{{{''.join(t.text for t in inside)}}}", at)
        return Node("label", letters, "".join(token.text for token in inside), at)

    def superscript(self) -> list[tuple[str, list[Node]]]:
        """The marks in one superscript: w^{*T} has a star and then a transpose."""
        opening = self.expect("{")
        marks: list[tuple[str, list[Node]]] = []
        while not marks or self.kind != "}":
            token, after = self.peek(), self.peek(1)
            if token.kind in ("transpose", "dagger", "'"):
                marks.append(("prime" if self.take().kind == "'" else token.kind, []))
            elif token.kind == "-" and after.kind == "transpose":
                self.position += 2
                one = Node("number", (), "1", self.since(token))
                marks += [("sup", [Node("neg", [one], None, one.at)]), ("transpose", [])]
            elif token.text == "*" or (token.kind in ("+", "-", "perp") and after.kind == "}"):
                marks.append(("sup", [Node("label", (), token.text, self.since(self.take()))]))
            elif token.kind == "word" or (token.kind == "operator" and after.kind == "}"):
                return [("sup", [self.label(opening, self.surprise("an exponent"))])]
            else:
                marks += self.exponent()
        self.take()
        return marks

    def exponent(self) -> list[tuple[str, list[Node]]]:
        node = self.inside(self.sum)
        if self.kind not in ("}", "transpose", "'"):
            raise self.surprise("}")
        match node:
            case Node("run", (Node("group") as index, Node("name", _, "T") as last)):
                return [("sup", [index]), ("sup", [last])]
            case Node("sup", (Node("group", (Node("name"),)) as index, Node("name", _, "T") as t)):
                return [("sup", [index]), ("sup", [t])]
            case Node("transpose", (Node("group", (Node("name"),)) as index,)):
                return [("sup", [index]), ("transpose", [])]
        return [("sup", [node])]


def _ends_with_operator(items: list[Node]) -> bool:
    last = items[-1]
    while last.kind in ("sub", "sup"):
        last = last.args[0]
    return last.kind == "operator"


def _without_differential(body: Node) -> tuple[Node, Node] | None:
    r"""The integrand and the variable of \frac{x\,dx}{1 + x^2}."""
    match body:
        case Node("frac", (Node("run", (*rest, Node("name", _, "d"), variable)) as top, bottom)):
            top = joined("run", rest or [top.leaf("number", "1")])
            return body.on([top, bottom]), variable
    return None

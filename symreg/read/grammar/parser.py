"""Statements: relations between expressions, words, lists and side conditions.

The kinds of node: chain (data: its signs), list, quality, signature, and, or, not, implies, iff,
where and forall.
"""

from itertools import accumulate, count, takewhile

from symreg.read import names
from symreg.read.grammar.expressions import STARTS, Expressions
from symreg.read.grammar.tokens import Token
from symreg.read.syntax import FormulaError, Node, Place, joined, set_of, spanning
from symreg.read.vocabulary import qualities
from symreg.read.vocabulary.spellings import SPACES

_RANGES = ("for", "forall")
_CONDITIONS = (*_RANGES, "where", "with", "when", "whenever", "if", "such")


def parse_tokens(source: str, tokens: list[Token], is_set: bool = False) -> Node:
    """`is_set` says that the tokens follow ∈, or are the values in i = 1, ..., n."""
    if brace := next((t for t in tokens if t.kind == "unknown" and t.text == "{"), None):
        raise FormulaError("this brace is never closed", Place(source, brace.start, brace.end))
    parser = _Statements(source, [token for token in tokens if token.kind != "wrap"])
    tree = parser.space() if is_set else parser.statement()
    if is_set and parser.kind == ",":
        tree = parser.values(tree)
    parser.expect("stop")
    return tree


class _Statements(Expressions):
    def statement(self) -> Node:
        first = self.peek()
        if self.accept_word(*_RANGES):
            ranges = self.ranges()
            self.accept(",", ":", ".", "break")
            return self.node("forall", first, self.implication(), *ranges)
        node = self.implication()
        while True:
            ahead = self.separators()
            lead = self.peek(ahead)
            if not (lead.says(*_CONDITIONS) or (ahead and lead.kind == "(")):
                return node
            self.position += ahead + 1
            if lead.says(*_RANGES):
                node = self.node("forall", first, node, *self.ranges())
                continue
            self.accept_word("that", *_CONDITIONS * (lead.kind == "("))
            node = self.node("where", first, node, self.listed(), data=lead.text)
            if lead.kind == "(":
                self.expect(")")

    def separators(self) -> int:
        return next(k for k in count() if self.peek(k).kind not in (",", ";", "break"))

    def ranges(self) -> list[Node]:
        """The variables after "for all", each alone or with its domain."""
        self.accept_word("all", "any", "every", "each", "that")
        found = [self.clause()]
        while self.accept_word("and", "with", "such") or self.range_follows():
            self.accept(",")
            self.accept_word("that", "forall")
            found.append(self.clause())
        return found

    def range_follows(self) -> bool:
        """Whether a comma is followed by another range, not by the statement itself."""
        signs = sum(token.kind == "sign" for token in self.tokens[self.position :])
        trailing = self.tokens[0].kind != "word"
        member = signs > 1 and self.peek(2).text == "in"
        return self.kind == "," and (trailing or member or self.peek(1).says("forall"))

    def implication(self) -> Node:
        if word := self.accept_word("if"):
            premise = self.listed()
            self.accept(",")
            if not self.accept_word("then"):
                raise self.surprise('"then"')
            return self.node("implies", word, premise, self.listed())
        parts, links = [self.listed()], []
        while arrow := self.accept("=>", "<=>") or self.accept_word("iff"):
            parts.append(self.listed())
            links.append(spanning("implies" if arrow.kind == "=>" else "iff", parts[-2:]))
        return joined("and", links or parts)

    def listed(self) -> Node:
        """Statements parted by commas, "and" or "or"."""
        options = [[self.clause()]]
        while True:
            ahead = self.separators()
            after = self.peek(ahead)
            if after.says("and", "or"):
                ahead += 1
            elif not ahead or after.kind in ("stop", "=>", "<=>") or self.is_aside(ahead):
                self.position += ahead * (after.kind in ("=>", "<=>"))
                return joined("or", [joined("and", option) for option in options])
            self.position += ahead
            self.accept("break")
            if after.text == "or":
                options.append([])
            options[-1].append(self.clause())

    def is_aside(self, ahead: int) -> bool:
        """Whether what follows is a side condition: prose, or a last bracket with a sign in it."""
        if self.peek(ahead).kind == "word":
            return self.peek(ahead).text not in ("the", "not")
        rest = self.tokens[self.position + ahead : -4]
        bracketed = rest[0].kind == "(" and all(accumulate(token.nesting for token in rest[:-1]))
        return bracketed and any(token.kind == "sign" for token in rest)

    def clause(self) -> Node:
        """Subjects, then signs and words: A, B ∈ ℝⁿˣⁿ symmetric."""
        if word := self.accept_word("not"):
            return self.node("not", word, self.condition())
        self.skip(words=("let", "the", "entries", "of"))
        subject = self.subjects()
        if self.kind == "perp":
            self.skip("perp")
            return spanning("quality", [spanning("list", [subject, self.sum()])], "independent")
        if not self.tokens[0].says(*_RANGES) and self.accept(":"):
            domain = self.space()
            self.expect("sign")
            node = spanning("signature", [subject, domain, self.space()])
        else:
            node = self.chain(subject, lists=True)
        said = [node] * (node is not subject) + self.qualities(subject)
        return joined("and", said or [subject])

    def subjects(self) -> Node:
        items = [self.sum()]
        while (self.kind == "," or self.peek().says("and")) and self.peek(1).kind in STARTS:
            self.take()
            items.append(self.sum())
        return joined("list", items)

    def qualities(self, subject: Node) -> list[Node]:
        said: list[Node] = []
        while True:
            ahead = self.separators()
            rest = self.tokens[self.position + ahead : self.position + ahead + 40]
            words = [token.text for token in takewhile(_may_be_prose, rest)]
            if words[-1:] in (["a"], ["an"]) and self.peek(ahead + len(words) + 1).text == "×":
                self.position += ahead + len(words)
                said.append(spanning("quality", [subject, self.sum()], "matrix"))
                continue
            length, quality = qualities.starting(words)
            if not quality or (ahead and not said and self.peek(-1).kind == "word"):
                return said
            self.position += ahead + length
            value = [self.sum()] if quality in qualities.WITH_VALUE else []
            said.append(self.node("quality", rest[0], subject, *value, data=quality))

    def condition(self) -> Node:
        """An expression or a statement in which a comma ends it."""
        options = [[self.chain(self.sum())]]
        while word := self.accept_word("and", "or"):
            if word.text == "or":
                options.append([])
            options[-1].append(self.chain(self.sum()))
        return joined("or", [joined("and", option) for option in options])

    def chain(self, first: Node, lists: bool = False) -> Node:
        sides, signs = [first], list[str]()
        while token := self.accept("sign"):
            sign = token.text
            if sign == "sim" and (self.accept_word("iid") or "iid" in token.note.lower()):
                sign = "iid"
            if sign == "=" and self.accept("±"):
                value = self.run()
                sign, side = "in", set_of([value.new("neg", value), value])
            elif lists and not signs and first.kind == "number" and self.bounds_two(sign):
                side = self.subjects()
            else:
                side = self.space() if sign == "in" else self.sum()
            if sign == "=" and self.kind == "," and self.values_follow():
                sign, side = "in", self.values(side)
            sides.append(side)
            signs.append(sign)
        return spanning("chain", sides, tuple(signs)) if signs else first

    def bounds_two(self, sign: str) -> bool:
        """Whether this is 0 < p, q < 1."""
        return {sign, self.peek(3).text} <= {"<", "<="} and self.peek(1).kind == ","

    def values_follow(self) -> bool:
        kinds = [self.peek(ahead).kind for ahead in range(6)]
        return "dots" in kinds[1::2] and "sign" not in kinds[2::2]

    def space(self) -> Node:
        """A set. Here a plain or bold R is the real numbers."""
        depth = 0
        for place, token in enumerate(
            self.tokens[self.position : self.position + 40], self.position
        ):
            if depth < 0 or (depth == 0 and token.kind in ("sign", ",", "stop")):
                break
            if place == self.position or (depth == 0 and self.tokens[place - 1].text == "×"):
                self.tokens[place] = _as_space(token, self.tokens[place + 1])
            depth += token.nesting
        node = self.sum()
        is_range = node.kind == "group" and any(item.kind == "dots" for item in node.args[1:])
        return set_of(list(node.args)) if is_range and node.data[0] == "[" else node

    def values(self, first: Node) -> Node:
        """The set in i = 1, ..., n."""
        items = [first]
        while self.kind == "," and self.peek(1).kind in STARTS:
            if len(items) > 1 and items[-2].kind == "dots":
                break
            self.take()
            items.append(self.atom() if self.kind == "dots" else self.sum())
        if items[-1].kind == "dots" and self.kind in STARTS:
            items.append(self.sum())
        return set_of(items)


def _as_space(token: Token, after: Token) -> Token:
    space = rf"\mathbb{{{names.letter(token.text)}}}"
    plain = token.kind == "name" and not token.text.startswith(r"\mathcal")
    is_space = plain and space in SPACES and (space[-2] != "S" or after.kind in "_^")
    return token._replace(text=space) if is_space else token


def _may_be_prose(token: Token) -> bool:
    return token.kind in ("word", "-", ",") or token.text in ("a", "rank")

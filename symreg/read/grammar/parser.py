"""Statements: relations between expressions, words, lists and side conditions.

The kinds of node: chain (data: its signs), list, quality, signature, and, or, not, implies, iff,
where and forall.
"""

from itertools import accumulate, count

from symreg.read import names
from symreg.read.grammar.expressions import STARTS, Expressions
from symreg.read.grammar.tokens import Token
from symreg.read.syntax import FormulaError, Node, Place, joined, spanning
from symreg.read.vocabulary import qualities
from symreg.read.vocabulary.spellings import SPACES

_CONDITIONS = ("where", "with", "when", "whenever", "if", "such")
_FILLERS = ("all", "any", "every", "each", "that")


def parse_tokens(source: str, tokens: list[Token], is_set: bool = False) -> Node:
    """`is_set` says that the tokens follow ∈, or are the values in i = 1, ..., n."""
    if brace := next((t for t in tokens if t.kind == "unknown" and t.text == "{"), None):
        raise FormulaError("this brace is never closed", Place(source, brace.start, brace.end))
    parser = _Statements(source, [token for token in tokens if token.kind != "wrap"])
    if is_set:
        parser.name_space()
    tree = parser.sum() if is_set else parser.statement()
    if is_set and parser.kind == ",":
        tree = parser.values(tree)
    parser.expect("stop")
    return tree


class _Statements(Expressions):
    def statement(self) -> Node:
        first = self.peek()
        if self.accept_word("forall", "for"):
            ranges = self.ranges()
            self.accept(",", ":", ".", "break")
            return Node("forall", [self.implication(), *ranges], None, self.since(first))
        node = self.implication()
        while True:
            ahead = self.separators()
            if self.peek(ahead).kind == "(" and ahead:
                self.position += ahead + 1
                self.accept_word(*_CONDITIONS, "for", "forall")
                node = Node("where", [node, self.listed()], "if", self.since(first))
                self.expect(")")
                continue
            word = self.peek(ahead)
            if word.kind != "word" or word.text not in (*_CONDITIONS, "for", "forall"):
                return node
            self.position += ahead + 1
            if word.text in ("for", "forall"):
                node = Node("forall", [node, *self.ranges()], None, self.since(first))
            else:
                self.accept_word("that")
                node = Node("where", [node, self.listed()], word.text, self.since(first))

    def separators(self) -> int:
        return next(k for k in count() if self.peek(k).kind not in (",", ";", "break"))

    def ranges(self) -> list[Node]:
        """The variables after "for all", each alone or with its domain."""
        self.accept_word(*_FILLERS)
        found = [self.clause()]
        while self.accept_word("and", "with", "such") or (
            self.kind == "," and self.range_follows()
        ):
            self.accept(",")
            self.accept_word("that", "forall")
            found.append(self.clause())
        return found

    def range_follows(self) -> bool:
        """Whether a comma is followed by another range, not by the statement itself."""
        signs = sum(token.kind == "sign" for token in self.tokens[self.position :])
        trailing = self.tokens[0].kind != "word"
        member = signs > 1 and self.peek(2).text == "in"
        return trailing or member or self.peek(1).text == "forall"

    def implication(self) -> Node:
        if word := self.accept_word("if"):
            premise = self.listed()
            self.accept(",")
            if not self.accept_word("then"):
                raise self.surprise('"then"')
            return Node("implies", [premise, self.listed()], None, self.since(word))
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
            if after.kind == "word" and after.text in ("and", "or"):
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
            return Node("not", [self.condition()], None, self.since(word))
        while self.accept_word("let", "the", "entries", "of"):
            pass
        subject = self.subjects()
        if self.accept(":"):
            if self.tokens[0].kind == "word" and self.tokens[0].text in ("for", "forall"):
                self.position -= 1
                return subject
            self.name_space()
            domain = self.sum()
            self.expect("sign")
            self.name_space()
            node = spanning("signature", [subject, domain, self.sum()])
        elif self.accept("perp"):
            while self.accept("perp"):
                pass
            return spanning("quality", [spanning("list", [subject, self.sum()])], "independent")
        else:
            node = self.chain(subject, lists=True)
        said = [node] if node is not subject else []
        said += self.qualities(subject)
        return joined("and", said or [subject])

    def subjects(self) -> Node:
        items = [self.sum()]
        while self.kind == "," or (self.peek().text == "and" and self.kind == "word"):
            if self.peek(1).kind not in STARTS:
                break
            self.take()
            items.append(self.sum())
        return joined("list", items)

    def qualities(self, subject: Node) -> list[Node]:
        said: list[Node] = []
        while True:
            ahead = self.separators()
            words: list[str] = []
            while (token := self.peek(ahead + len(words))).kind in ("word", "-", ",") or (
                token.text in ("a", "rank")
            ):
                words.append(token.text)
            if words[-1:] in (["a"], ["an"]) and self.peek(ahead + len(words) + 1).text == "×":
                self.position += ahead + len(words)
                said.append(spanning("quality", [subject, self.sum()], "matrix"))
                continue
            length, quality = qualities.starting(words)
            if not quality or (ahead and not said and self.peek(-1).kind == "word"):
                return said
            self.position += ahead
            first = self.peek()
            self.position += length
            value = [self.sum()] if quality in qualities.WITH_VALUE else []
            said.append(Node("quality", [subject, *value], quality, self.since(first)))

    def condition(self) -> Node:
        """An expression or a statement in which a comma ends it."""
        options = [[self.chain(self.sum())]]
        while word := self.accept_word("and", "or"):
            if word.text == "or":
                options.append([])
            options[-1].append(self.chain(self.sum()))
        return joined("or", [joined("and", option) for option in options])

    def chain(self, first: Node, lists: bool = False) -> Node:
        sides, signs = [first], []
        while sign := self.accept("sign"):
            signs.append("iid" if sign.text == "sim" and "iid" in sign.note.lower() else sign.text)
            if sign.text == "sim" and self.accept_word("iid"):
                signs[-1] = "iid"
            between = lists and len(sides) == 1 and self.starts_list(first, sign.text)
            if sign.text == "=" and self.accept("±"):
                value = self.run()
                sides.append(spanning("group", [spanning("neg", [value]), value], "SS,"))
                signs[-1] = "in"
                break
            if sign.text == "in":
                self.name_space()
            sides.append(self.subjects() if between else self.sum())
            if sign.text == "=" and self.values_follow():
                sides[-1], signs[-1] = self.values(sides[-1]), "in"
        return spanning("chain", sides, tuple(signs)) if signs else first

    def values_follow(self) -> bool:
        kinds = [self.peek(ahead).kind for ahead in range(6)]
        return kinds[0] == "," and "dots" in kinds[1::2] and "sign" not in kinds[2::2]

    def name_space(self) -> None:
        """After ∈, a plain or bold R is the real numbers."""
        token = self.peek()
        space = rf"\mathbb{{{names.letter(token.text)}}}"
        plain = token.kind == "name" and not token.text.startswith(r"\mathcal")
        if plain and space in SPACES and (space[-2] != "S" or self.peek(1).kind in "_^"):
            self.tokens[self.position] = token._replace(text=space)

    def starts_list(self, first: Node, sign: str) -> bool:
        """Whether this is 0 < p, q < 1, which bounds both."""
        kinds = [self.peek(ahead).kind for ahead in range(4)]
        ordered = sign in ("<", "<=") and self.peek(3).text in ("<", "<=")
        return first.kind == "number" and ordered and kinds == ["name", ",", "name", "sign"]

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
        return spanning("group", items, "SS" + "," * (len(items) - 1))

"""Whether brackets after a name are a call, and whether a prime is a transpose.

The nodes made here: call (the function, then its arguments; data: how many primes, then the
brackets and separators), apply (data: an operator's name) and indicator.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from symreg.read import names
from symreg.read.choices import Choices, Doubt
from symreg.read.grammar.marks import is_index_letter, offset, renamed
from symreg.read.syntax import FormulaError, Node, stems, walk, whole_number
from symreg.read.vocabulary.library import LIBRARY, LIBRARY_NAMES

A_FUNCTION = "a function"
POSTFIXES = ("sub", "sup", "transpose", "prime", "dagger", "factorial")
STATEMENTS = ("chain", "and", "or", "not")
INDICATORS = ("I", r"\mathbb{I}", r"\mathbb{1}", r"\mathbf{1}", r"\mathbf{I}", r"\delta", r"\chi")
_FUNCTION_LETTERS = frozenset([*"fghFJ", r"\ell", r"\phi", r"\varphi", r"\psi", r"\Gamma"])
_OPERATOR_LETTERS = {"E": "E", r"\mathbf{E}": "E", r"\Gamma": "gamma", "P": "P", r"\mathbf{P}": "P"}
_OPERATOR_LETTERS |= {"O": "order", r"\mathcal{O}": "order", "V": "Var", r"\mathbb{D}": "Var"}
_RANDOM_LETTERS = ("X", "Y", "Z", r"\epsilon", r"\varepsilon")


class Knowledge:
    """What grouping needs of a scope. By itself, it knows no name."""

    def is_function(self, name: str) -> bool:
        return False

    is_declared = is_defined = is_array = is_function


def peeled(node: Node) -> tuple[Node, list[Node]]:
    """What carries the scripts, and the scripts from the inside out."""
    layers = []
    while node.kind in POSTFIXES:
        layers.append(node)
        node = node.args[0]
    return node, layers[::-1]


def wrapped(core: Node, layers: Iterable[Node]) -> Node:
    for layer in layers:
        at = core.at.to(layer.at) if layer.at.end > core.at.end else core.at
        core = Node(layer.kind, [core, *layer.args[1:]], layer.data, at)
    return core


def word_at(items: list[Node], start: int) -> tuple[str, int]:
    """The name that plain letters side by side would spell, such as SSR, and where they end."""
    end = start
    while (
        end < min(len(items), start + 9) and items[end].kind == "name" and len(items[end].data) == 1
    ):
        if end > start and items[end].at.start != items[end - 1].at.end:
            break
        end += 1
    return rf"\operatorname{{{''.join(item.data for item in items[start:end])}}}", end


def _looks_random(node: Node) -> bool:
    return any(names.letter(stem) in _RANDOM_LETTERS or r"\hat" in stem for stem in stems(node))


def _is_averaged(sign: Node, operand: Node | None) -> bool:
    """Whether this may be the expectation EX, written without brackets."""
    return _OPERATOR_LETTERS.get(names.stem(sign)) == "E" and bool(
        operand and _looks_random(operand)
    )


def _step(power: Node) -> int | None:
    letter, step = offset(power.args[1]) or ("", 0)
    return step if letter in ("k", "t") and power.args[0].kind == "name" else None


class Callers:
    """Decides for the names in some statements, from how all of them use each name."""

    def __init__(self, trees: Iterable[Node], known: Knowledge, choices: Choices) -> None:
        self.known, self.choices = known, choices
        self.bare: set[str] = set()  # used somewhere without brackets after it
        self.leading: set[str] = set()  # has a prime somewhere that looks like a transpose
        self.called: set[str] = set()  # stands somewhere before a bracket with one symbol in it
        self.steps: dict[str, set[int]] = defaultdict(set)  # the 0 and 1 of x^k and x^{k+1}
        self.transposes = False
        called: set[Node] = set()
        for node in walk(*trees):
            if node.kind == "run":
                called.update(self._survey(node.args))
            elif node.kind == "transpose" or (node.kind == "sup" and node.args[1].data == "T"):
                self.transposes = True
            elif node.kind == "sup" and (step := _step(node)) is not None:
                self.steps[node.args[0].data].add(step)
            elif node.kind == "index":
                called.add(node.args[0])
            if names.is_symbol(node) and node not in called:
                self.bare.add(names.key(node))

    def _survey(self, items: tuple[Node, ...]) -> Iterable[Node]:
        for before, item, after in zip((None, *items), items, (*items[1:], None)):
            core, layers = peeled(item)
            if not names.is_symbol(core):
                continue
            called = after is not None and peeled(after)[0].kind == "group"
            derived = before is not None and peeled(before)[0].is_a("operator", "nabla", "partial")
            derived |= core.data in _FUNCTION_LETTERS and before is not None and before.data == "d"
            applied = after is not None and core.data in LIBRARY and names.is_word(core.data)
            if called or derived or applied or (not layers and _is_averaged(core, after)):
                yield core
            if after and called and names.is_symbol(peeled(after)[0].args[0]):
                self.called.add(names.key(core))
            if item.kind == "prime" and (after or repr(before) == repr(core)):
                self.leading.add(names.key(core))

    def iterate(self, node: Node) -> Node:
        """x^{k+1} is a member of a family, not a power, if x is a vector or has an optimum x^*."""
        base, script = node.args
        if base.kind != "name" or not (script.is_a("number", "0") or _step(node) is not None):
            return node
        name, steps = base.data, self.steps.get(base.data, ())
        vector = names.is_bold(name) or self.known.is_array(name) or f"{name}^*" in self.bare
        vector |= name in "gdpuvwxyz" and any(f"{other}^*" in self.bare for other in self.steps)
        vector &= not self.known.is_declared(name) or self.known.is_array(name)
        if not vector or names.is_capital(name) or not steps:
            return node
        if steps == {0} and script.data == "t" and not self.known.is_declared("t"):
            return Node("transpose", [base], None, node.at)
        return Node("index", node.args, "()", node.at)

    def primed(self, node: Node) -> Node:
        """A transpose, or a new name."""
        base = node.args[0]
        if not names.is_symbol(base):
            return node
        name, stem = names.key(base), names.stem(base)
        other = renamed(base, stem + "'")
        if self.known.is_declared(names.key(other)) or self.known.is_defined(names.key(other)):
            return other
        if self.known.is_function(name):
            return node
        if self.known.is_declared(name) and not self.known.is_array(name):
            return other
        if names.is_capital(stem) and name in self.leading and self.known.is_array(name):
            return node
        usual = not self.transposes and (name in self.leading or names.is_capital(stem))
        subject = f"${names.spelled(base)}'$"
        if self.choices.prefers(subject, "a transpose", "a new symbol", Doubt.CONVENTION, usual):
            return node
        return other

    def attach(self, items: list[Node]) -> list[Node]:
        """The items of a run, with each function joined to its arguments."""
        items = self._operators(list(self._words(items)))
        done: list[Node] = []
        place = 0
        while place < len(items):
            head, place = items[place], place + 1
            call = self._call(head, items[place]) if place < len(items) else None
            done.append(call or head)
            place += call is not None
        return done

    def _words(self, items: list[Node]) -> Iterator[Node]:
        """The items, with letters that spell a function's name, such as MSE, made one."""
        place = 0
        while place < len(items):
            word, end = word_at(items, place)
            letters = [item.data for item in items[place:end]]
            brackets = peeled(items[end])[0] if end < len(items) else None
            inside = brackets.args if brackets and brackets.is_a("group", "()", "(),") else ()
            acronym = len(letters) > 2 and "".join(letters).isupper() and bool(inside)
            acronym &= all(map(names.is_symbol, inside))
            acronym &= not any(map(self.known.is_declared, letters))
            if len(letters) > 1 and (acronym or self.known.is_function(word)):
                yield Node("name", (), word, items[place].at.to(items[end - 1].at))
                place = end
            else:
                yield items[place]
                place += 1

    def _call(self, head: Node, follower: Node) -> Node | None:
        function, marks = peeled(head)
        brackets, layers = peeled(follower)
        if brackets.kind != "group" or not (names.is_symbol(function) or function.data == "1"):
            return None
        at, stem = head.at.to(brackets.at), names.stem(function)
        if brackets.args[0].kind in STATEMENTS and stem in (*INDICATORS, "1") and not marks:
            return wrapped(Node("indicator", brackets.args, None, at), layers)
        if stem == "1" or self._operator(function, brackets):
            return None
        if self._are_indices(function, brackets):
            return wrapped(Node("sub", [head, *brackets.args], None, at), layers)
        if not self._is_called(function, marks, brackets):
            return None
        primes = sum(mark.kind == "prime" for mark in marks)
        marks = [mark for mark in marks if mark.kind != "prime"]
        if function.kind == "index" and function.data == "()":
            order = whole_number(function.args[1])
            if order and order < 10 and self.known.is_function(names.key(function.args[0])):
                function, primes = function.args[0], order
        inverted = marks and marks[0].kind == "sup" and marks[0].args[1].kind == "neg"
        if inverted and not (names.is_capital(stem) and names.letter(stem) not in (r"\Phi", *"FG")):
            if stem != r"\sigma" or self.known.is_defined(stem) or marks[0].at.text[-2] != "1":
                raise FormulaError("the inverse of a function is not understood", head.at)
            function, marks = renamed(function, r"\operatorname{logit}"), marks[1:]
        if self._is_one_entry(stem, brackets.args[0]):
            whole, index = brackets.args[0].args
            call = Node("call", [function, whole], (primes, brackets.data), at)
            return wrapped(wrapped(Node("sub", [call, index], None, at), marks), layers)
        call = Node("call", [function, *brackets.args], (primes, brackets.data), at)
        return wrapped(wrapped(call, marks), layers)

    def _is_one_entry(self, function: str, argument: Node) -> bool:
        """Whether softmax(z_i) stands for softmax(z)_i."""
        if names.letter(function) != "softmax" or not argument.is_a("index", "_"):
            return False
        vector = names.is_bold(names.stem(argument)) or self.known.is_array(names.key(argument))
        options = "an entry of the softmax of all", "that of a vector"
        single = len(argument.args) == 2 and not vector and not self.known.is_function(function)
        subject = f"the softmax of ${argument.at.text}$"
        return single and self.choices.prefers(subject, *options, Doubt.GROUPING)

    def _operators(self, items: list[Node]) -> list[Node]:
        """The items, with letters such as the E of E[X] made operators."""
        done = list(items)
        for place, (item, follower) in enumerate(zip(items, items[1:])):
            function, marks = peeled(item)
            if names.is_symbol(function) and (
                name := self._operator(function, peeled(follower)[0])
            ):
                sign = function.leaf("operator", name)
                if function.kind == "index":
                    sign = Node("sub", [sign, *function.args[1:]], None, function.at)
                done[place] = wrapped(sign, marks)
        return done

    def _operator(self, function: Node, brackets: Node) -> str | None:
        stem = names.stem(function)
        name = _OPERATOR_LETTERS.get(stem)
        if brackets.kind != "group":
            if names.letter(stem).lower() in LIBRARY_NAMES and brackets.kind != "infix":
                name = names.letter(stem).lower()  # as in sec² x
            elif not _is_averaged(function, brackets):
                return None
        if not name or self.known.is_function(stem):
            return None
        if any(map(self.known.is_function, (names.spelled(function), names.key(function)))):
            return None
        if name == "P" and brackets.args[0].kind in STATEMENTS:
            return name
        if self.known.is_declared(stem) or self.known.is_defined(stem):
            return None
        if stem in self.bare or (stem == "V" and not _looks_random(brackets)):
            return None
        inside = stems(brackets)
        if name == "P" and not all(map(names.is_capital, inside)):
            return None
        weights = [names.letter(other) for other in inside] in (["w"], [r"\theta"])
        if name == "E" and brackets.data == "()" and weights and r"\hat" not in inside[0]:
            return None
        return name

    def _are_indices(self, array: Node, brackets: Node) -> bool:
        """Whether this is the x[i] or A(i, j) of a program."""
        key = names.key(array)
        if self.known.is_function(key) or not self.known.is_array(key):
            return False
        return brackets.data in ("[]", "[],", "(),") and all(map(is_index_letter, brackets.args))

    def _is_called(self, function: Node, marks: list[Node], brackets: Node) -> bool:
        key, stem = names.key(function), names.stem(function)
        spelling = names.spelled(function)
        if any(map(self.known.is_function, (key, spelling, stem))):
            match brackets.args[0]:
                case Node("sum", (_, Node("neg", (last,)))) if last.data == stem:
                    return False  # σ(1 - σ)
            if key in self.bare and marks and marks[0].kind == "sup":  # σ²(1 + σ(x)), with σ > 0
                return self._choose(function, names.is_symbol(brackets.args[0]), Doubt.GROUPING)
            is_value = self.known.is_declared(key) and brackets.data[2:] == ""
            return not is_value or self._choose(function, True)
        if len(function.args) > 2 and len(brackets.args) == 1:
            return False
        if names.is_word(stem) and (stem in LIBRARY or brackets.data[0] != "{"):
            return not (self.known.is_declared(key) or self.known.is_defined(key))
        if brackets.data[0] not in "([" or stem in ("I", r"\pi", "e", r"\mathbf{I}", r"\mathbf{1}"):
            policy = function.kind == "index" or len(brackets.args) > 1
            return stem == r"\pi" and policy and key not in self.bare
        transposed = any(mark.kind == "transpose" or mark.kind == "sup" for mark in marks)
        if set(brackets.data[2:]) - {","} or (len(brackets.args) > 1 and not transposed):
            return not self.known.is_array(key) or "|" in brackets.data
        lone = names.is_symbol(brackets.args[0]) and brackets.data == "()"
        is_value = any(map(self.known.is_declared, (key, spelling))) or self.known.is_defined(key)
        if is_value or key in self.bare or self.known.is_array(stem):
            loose = (lone or stem in _FUNCTION_LETTERS) and not marks
            return loose and self._choose(function, False, Doubt.LENIENT)
        usual = names.letter(stem) in _FUNCTION_LETTERS or key in (r"\sigma", *self.called)
        usual |= stem.endswith(("{max}}", "{min}}")) and any(map(names.is_capital, stems(brackets)))
        if not (lone or usual or brackets.args[0].kind == "number"):
            return not marks and self._choose(function, False, Doubt.GROUPING)
        return self._choose(function, True)

    def _choose(self, function: Node, usual: bool, doubt: Doubt = Doubt.LENIENT) -> bool:
        subject = f"${names.spelled(function)}$ before a bracket"
        return self.choices.prefers(subject, A_FUNCTION, "a factor", doubt, usual)

"""Whether brackets after a name are a call, and whether a prime is a transpose.

The nodes made here: call (the function, then its arguments; data: how many primes, then the
brackets and separators), apply (data: an operator's name) and indicator.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from symreg.read import names
from symreg.read.choices import Choice, Choices, Doubt
from symreg.read.grammar.marks import in_layer, renamed
from symreg.read.structure.compounds import change, word_at
from symreg.read.structure.pairs import doubly_indexed
from symreg.read.syntax import (
    CONDITIONS,
    Node,
    is_transposed,
    linked,
    listed,
    offset,
    spanning,
    stems,
    walk,
    whole_number,
    wrapped,
)
from symreg.read.vocabulary.library import LIBRARY, LIBRARY_NAMES
from symreg.read.vocabulary.spellings import words

A_FUNCTION = "a function"
DELTA = Choice(r"$\Delta$", ("part of the name after it", "a factor"), Doubt.GROUPING)
INDICATORS = words(r"1 I \mathbb{I} \mathbb{1} \mathbf{1} \mathbf{I} \delta \chi")
_FUNCTION_LETTERS = frozenset([*"fghFJ", r"\ell", r"\phi", r"\varphi", r"\psi", r"\Gamma"])
_OPERATOR_LETTERS = {"E": "E", r"\mathbf{E}": "E", r"\Gamma": "gamma", "P": "P", r"\mathbf{P}": "P"}
_OPERATOR_LETTERS |= {"O": "order", r"\mathcal{O}": "order", "V": "Var", r"\mathbb{D}": "Var"}
# Letters that some authors type for an operator with a subscript.
_STAND_INS = {"D": ("a derivative", "partial"), r"\Delta": ("a gradient", "nabla")}
_STAND_INS |= {r"\Sigma": ("a sum", "sum"), r"\Pi": ("a product", "prod")}
_COEFFICIENTS = (r"\beta", "b", "W")
_ITERATES = (*"dgmpsuvwxyz", r"\alpha", r"\eta", r"\theta")  # β^t and γ^t are powers
_RANDOM_LETTERS = ("X", "Y", "Z", r"\epsilon", r"\varepsilon")


class Knowledge:
    """What grouping needs of a scope. By itself, it knows no name."""

    def is_function(self, *spellings: str) -> bool:
        return False

    def is_declared(self, name: str) -> bool:
        return False

    is_known = is_array = is_matrix = is_declared


def _looks_random(node: Node) -> bool:
    return any(names.letter(stem) in _RANDOM_LETTERS or r"\hat" in stem for stem in stems(node))


def is_weight(name: str) -> bool:
    return names.letter(name) in ("w", r"\theta")


def _is_inequality(node: Node) -> bool:
    return node.kind == "chain" and node.data[0][0] in "<>"


def _is_energy(term: Node) -> bool:
    """Whether the term is the E(x) of exp(-E(x)), and no expectation."""
    match listed(term, "run"):
        case letter, Node("group", _, "()" | "(),") as point, *_ if letter.core.stem == "E":
            is_plain = all(x.is_symbol and not names.is_capital(x.stem) for x in point.args)
            return is_plain and any(mark in term.at.source for mark in ("exp", "e^"))
    return False


def _step(power: Node) -> int | None:
    letter, step = offset(power.args[1])
    return step if letter in ("k", "t") and power.args[0].kind == "name" else None


def _raised(*trees: Node) -> list[Node]:
    return [x for x in walk(*trees) if x.kind == "sup" and x.args[0].kind == "name"]


def _unraised(*trees: Node) -> set[str]:
    """The names that stand somewhere outside a plain x^t."""
    inside = {part for power in _raised(*trees) for part in power.args}
    return {x.data for x in walk(*trees) if x.kind == "name" and x not in inside}


def _recurring(tree: Node) -> set[str]:
    """The w and g of w^{t+1} = w^t - η g^t. In a law of powers, no other letter has a part."""
    left = tree.args[0] if tree.is_equation else tree
    if left.kind != "sup" or left.args[0].kind != "name":
        return set()
    name, (letter, step) = left.args[0].data, offset(left.args[1])
    powers = _raised(tree.args[1])
    steps = {
        (x.args[0].data, offset(x.args[1])[1]) for x in powers if offset(x.args[1])[0] == letter
    }
    others = {*stems(tree.args[1])} - {name, *stems(*(x.args[1] for x in powers))}
    if (
        letter not in tuple("iknt")
        or not others
        or not steps & {(name, step - 1), (name, step - 2)}
    ):
        return set()
    return {name} | {x for x, _ in steps if x in _ITERATES or names.is_bold(x)}


class Callers:
    """Decides for the names in some statements, from how all of them use each name."""

    def __init__(self, trees: Sequence[Node], known: Knowledge, choices: Choices) -> None:
        self.known, self.choices = known, choices
        self.bare: set[str] = set()  # used somewhere without brackets after it
        self.leading: set[str] = set()  # has a prime somewhere that looks like a transpose
        self.called: set[str] = set()  # stands somewhere before a bracket with one symbol or number
        self.energy = False  # whether E is that of exp(-E(x))
        self.steps: dict[str, set[int]] = defaultdict(set)  # the 0 and 1 of x^k and x^{k+1}
        self.transposes = False
        drawn = (x for x in trees if x.is_a("chain", ("sim",)) or x.is_a("quality", "random"))
        self.random = {name for statement in drawn for name in stems(statement.args[0])}
        called: set[Node] = set()
        for node in walk(*trees):
            if node.kind == "run":
                called.update(self._survey(node.args))
            elif is_transposed(node):
                self.transposes = True
            elif node.kind == "sup" and (step := _step(node)) is not None:
                self.steps[node.args[0].data].add(step)
            elif node.kind == "index" or in_layer(node):
                called.add(node.args[0])
            elif node.kind == "neg":
                self.energy |= _is_energy(node.args[0])
            if node.is_symbol and node not in called:
                self.bare.add(node.key)
        self.paired = set(doubly_indexed(trees, known.is_array, self._may_be_a_matrix, choices))
        self.iterates = self._iterates(trees)

    def _iterates(self, trees: Sequence[Node]) -> set[Node]:
        """The letters under a script that counts the steps of their recurrence."""
        found = [x for x in map(_recurring, walk(*trees)) if x]
        if not found:
            return set()
        # The w of f(w) = w², or of w ∈ ℝⁿ, is no value beside the iterates.
        defining = (x for x in trees if x.is_equation and x.args[0].kind == "run")
        apart = [x for x in defining if self.known.is_function(x.args[0].args[0].key)]
        trees = [x for x in trees if x not in apart and not x.is_a("chain", ("in",))]
        plain = _unraised(*trees) | {"e"}
        stepped = {x for group in found for x in group - plain if not self.known.is_matrix(x)}
        scripted = (x.args for x in _raised(*trees) if x.args[1].data != "T" or "T" in plain)
        return {
            x
            for x, script in scripted
            if x.data in stepped and script.kind not in ("neg", "frac", "label")
        }

    def _may_be_a_matrix(self, name: str) -> bool:
        return self.known.is_matrix(name) or (name in self.bare and not self.known.is_known(name))

    def _survey(self, items: tuple[Node, ...]) -> Iterable[Node]:
        """The symbols that may be functions, or the Δ of Δx."""
        edge = items[0].new("none")
        for before, item, after in zip((edge, *items), items, (*items[1:], edge)):
            if not (core := item.core).is_symbol:
                continue
            called = after.core.kind == "group"
            derived = before.core.is_a("operator", "nabla", "partial")
            derived |= core.data in _FUNCTION_LETTERS and before.data == "d"
            applied = after is not edge and core.data in LIBRARY and names.is_word(core.data)
            if called or derived or applied or (core is item and self._is_averaged(core, after)):
                yield core
            if called and (after.core.args[0].is_symbol or after.core.args[0].kind == "number"):
                self.called.add(core.key)
            if item.data == r"\Delta" and change(item, after):
                yield item
            if item.kind == "prime" and (after is not edge or repr(before) == repr(core)):
                self.leading.add(core.key)

    def _is_averaged(self, sign: Node, operand: Node) -> bool:
        """Whether this may be the expectation EX or E‖x‖², written without brackets."""
        if _OPERATOR_LETTERS.get(sign.stem) != "E":
            return False
        is_drawn = operand.core.kind in ("norm", "abs") or self.random.intersection(stems(operand))
        return bool(is_drawn) or _looks_random(operand)

    def iterate(self, node: Node) -> Node:
        """x^{k+1} is a member of a family, not a power, if x recurs, is a vector or has an x^*."""
        base, script = node.args
        if base in self.iterates:
            return node.new("index", base, script, data="()")
        if not (script.is_a("number", "0") or _step(node) is not None):
            return node
        name, steps = base.data, self.steps.get(base.data, ())
        vector = names.is_bold(name) or self.known.is_array(name) or f"{name}^*" in self.bare
        vector |= name in "gdpuvwxyz" and any(f"{other}^*" in self.bare for other in self.steps)
        vector &= not self.known.is_declared(name) or self.known.is_array(name)
        if not vector or names.is_capital(name) or not steps:
            return node
        if steps == {0} and script.data == "t" and not self.known.is_declared("t"):
            return node.new("transpose", base)
        return node.new("index", base, script, data="()")

    def is_layer(self, power: Node) -> bool:
        """Whether z^l is no power, as it would be of a z that stands on its own too."""
        key = power.args[0].key
        is_vector = self.known.is_array(key) and not names.is_capital(key)
        usual = is_vector or not (key in self.bare or self.known.is_known(key))
        subject = f"the raised letter of ${power.args[0].stem}$"
        return self.choices.prefers(subject, ("an index", "a power"), usual)

    def primed(self, node: Node) -> Node:
        """A transpose, or a new name."""
        base, known = node.args[0], self.known
        if not base.is_symbol:
            return node
        other, capital = renamed(base, base.stem + "'"), names.is_capital(base.stem)
        leading, array = base.key in self.leading, known.is_array(base.key)
        if known.is_known(other.key):
            return other
        if known.is_function(base.key) or (capital and leading and array):
            return node
        if known.is_declared(base.key) and not array:
            return other
        about, options = f"${base.spelled}'$", ("a transpose", "a new symbol")
        usual = not self.transposes and (leading or capital)
        return node if self.choices.prefers(about, options, usual, Doubt.CONVENTION) else other

    def attach(self, items: list[Node]) -> list[Node]:
        """The items of a run, with each function joined to its arguments."""
        items = list(self._words(items))
        items[:-1] = map(self._as_operator, items, items[1:])
        done = items[:1]
        for before, item in pairwise(items):
            if done[-1] is before and (call := self._call(before, item)):
                done[-1] = call
            else:
                done.append(item)
        return done

    def _words(self, items: list[Node]) -> Iterator[Node]:
        """The items, with letters that spell a name, such as MSE or Δx, made one."""
        place = 0
        while place < len(items):
            word, end = word_at(items, place)
            letters = [item.data for item in items[place:end]]
            brackets = items[min(end, len(items) - 1)].core
            acronym = len(letters) > 2 and "".join(letters).isupper()
            acronym &= brackets.is_a("group", "()", "(),")
            acronym &= all(x.is_symbol for x in brackets.args)
            acronym &= not any(map(self.known.is_declared, letters))
            if len(letters) > 1 and (acronym or self.known.is_function(word)):
                yield spanning("run", items[place:end]).named(word)
                place = end
            elif whole := self._change(*items[place : place + 2]):
                yield whole
                place += 2
            else:
                yield items[place]
                place += 1

    def _change(self, prefix: Node, item: Node | None = None) -> Node | None:
        """Δx is one name unless Δ is a symbol too; dz only if it was declared or defined."""
        if not (whole := item and change(prefix, item)):
            return None
        known = self.known.is_known(whole.core.spelled) or self.known.is_known(whole.core.key)
        if prefix.data == "d":
            options = "one name", "a product"
            return whole if known and self.choices.prefers(whole.core.at, options) else None
        is_symbol = self.known.is_known(prefix.data) or (prefix.data in self.bare and not known)
        return None if is_symbol or self.choices.pick(*DELTA) == "a factor" else whole

    def _call(self, head: Node, follower: Node) -> Node | None:
        function, brackets, stem = head.core, follower.core, head.core.stem
        of_functions = function.kind == "group" and head.kind == "prime" and brackets.data == "()"
        if of_functions and all(map(self.known.is_function, stems(head) or [""])):  # (fg)'(a)
            point = linked(head.named("x"), "=", brackets.args[0])
            return wrapped(spanning("at", [head, point]), follower.layers)
        if brackets.kind != "group" or not (function.is_symbol or stem == "1"):
            return None
        marks, layers, at = head.layers, follower.layers, head.at.to(brackets.at)
        if brackets.args[0].kind in CONDITIONS and stem in INDICATORS and not marks:
            return wrapped(Node("indicator", brackets.args, None, at), layers)
        if stem == "1":
            return None
        if self._are_indices(function, brackets):
            return wrapped(Node("sub", [head, *brackets.args], None, at), layers)
        if not self._is_called(function, marks, brackets):
            return None
        primes = sum(mark.kind == "prime" for mark in marks)
        marks = [mark for mark in marks if mark.kind != "prime"]
        order = function.is_a("index", "()") and whole_number(function.args[1])
        if order and order < 10 and self.known.is_function(function.args[0].key):
            function, primes = function.args[0], order
        inverted = marks and marks[0].kind == "sup" and marks[0].args[1].kind == "neg"
        if inverted and not (names.is_capital(stem) and names.letter(stem) not in (r"\Phi", *"FG")):
            if stem != r"\sigma" or self.known.is_known(stem) or marks[0].text[-2] != "1":
                raise head.error("the inverse of a function is not understood")
            function, marks = renamed(function, r"\operatorname{logit}"), marks[1:]
        call = Node("call", [function, *brackets.args], (primes, brackets.data), at)
        if self._is_one_entry(stem, brackets.args[0]):
            whole, index = brackets.args[0].args
            call = call.new("sub", call.on([function, whole]), index)
        return wrapped(call, [*marks, *layers])

    def _is_one_entry(self, function: str, argument: Node) -> bool:
        """Whether softmax(z_i) stands for softmax(z)_i."""
        if names.letter(function) != "softmax" or not argument.is_a("index", "_"):
            return False
        vector = names.is_bold(argument.stem) or self.known.is_array(argument.key)
        options = "an entry of the softmax of all", "that of a vector"
        single = len(argument.args) == 2 and not vector and not self.known.is_function(function)
        subject = f"the softmax of ${argument.text}$"
        return single and self.choices.prefers(subject, options)

    def _as_operator(self, item: Node, follower: Node) -> Node:
        """A letter such as the E of E[X], made an operator."""
        function = item.core
        if not function.is_symbol:
            return item
        name = self._operator(function, follower.core) or self._stands_in(function, follower.core)
        if not name:
            return item
        sign = function.new("operator", data=name)
        sign = sign.new("sub", sign, *function.args[1:]) if function.args else sign
        return wrapped(sign, item.layers)

    def _stands_in(self, letter: Node, operand: Node) -> str | None:
        """The operator that D_x, Df, Δ_w or Σ_i may be typed for."""
        if letter.stem not in _STAND_INS or self.known.is_known(letter.spelled):
            return None
        meaning, name = _STAND_INS[letter.stem]
        if letter.args:
            is_sum = name in ("sum", "prod")
            fits = letter.args[-1].kind == "name" and (letter.args[-1].data in "ijkn") == is_sum
        else:
            fits = letter.data == "D" and operand.data in ("()", "[]", *_FUNCTION_LETTERS)
            name = "nabla"
        return name if fits and self.choices.departs(f"${letter.stem}$", meaning) else None

    def _operator(self, function: Node, operand: Node) -> str | None:
        stem = function.stem
        name = _OPERATOR_LETTERS.get(stem)
        if stem == "p" and operand.is_a("group", "()") and _is_inequality(operand.args[0]):
            name = "P"
        if stem == r"\sigma" and {*stems(operand)} & {"X", "Y"} and operand.kind == "group":
            name = "SD" if self.choices.departs(r"$\sigma$", "a standard deviation") else None
        if operand.kind != "group":
            if names.letter(stem).lower() in LIBRARY_NAMES and operand.kind != "infix":
                name = names.letter(stem).lower()  # as in sec² x
            elif not self._is_averaged(function, operand):
                return None
        if not name or self.known.is_function(stem, function.spelled, function.key):
            return None
        if name == "order" and function.args and function.args[1].data not in ("p", "P"):
            return None  # O_2 is an output
        if stem == "E" and self.energy and operand.data in ("()", "(),"):
            return None
        if name == "P" and operand.args[0].kind in CONDITIONS:
            return name
        if self.known.is_known(stem) or stem in self.bare:
            return None
        inside = stems(operand)
        if name == "E" and operand.data == "()" and len(inside) == 1:  # an error function
            return name if r"\hat" in inside[0] or not is_weight(inside[0]) else None
        if name == "P":
            return name if all(names.is_capital(x) or x == "c" for x in inside) else None
        return name if stem != "V" or _looks_random(operand) else None

    def _are_indices(self, array: Node, brackets: Node) -> bool:
        """Whether this is the A(i, j) of a program."""
        is_array = self.known.is_array(array.key) and not self.known.is_function(array.key)
        letters = all(index.is_index_letter for index in brackets.args)
        return is_array and letters and brackets.data == "(),"

    def _is_called(self, function: Node, marks: list[Node], brackets: Node) -> bool:
        key, stem, spelling = function.key, function.stem, function.spelled
        if self.known.is_function(key, spelling, stem):
            match brackets.args[0]:
                case Node("sum", (_, Node("neg", (last,)))) if last.data == stem:
                    return False  # σ(1 - σ)
            if key in self.bare and marks and marks[0].kind == "sup":  # σ²(1 + σ(x)), with σ > 0
                return self._choose(function, brackets.args[0].is_symbol, Doubt.GROUPING)
            is_value = self.known.is_declared(key) and brackets.data[2:] == ""
            return not is_value or self._choose(function, True)
        if len(function.args) > 2 and len(brackets.args) == 1:
            return False
        if names.is_word(stem) and (stem in LIBRARY or brackets.data[0] != "{"):
            return not self.known.is_known(key)
        if brackets.data[0] not in "([" or stem in ("I", r"\pi", "e", r"\mathbf{I}", r"\mathbf{1}"):
            policy = function.kind == "index" or len(brackets.args) > 1
            policy = "|" in brackets.data or (policy and key not in self.bare)
            return (stem == r"\pi" and policy) or brackets.data == "();"
        transposed = any(mark.kind in ("transpose", "sup") for mark in marks)
        is_event = brackets.data[0] == "(" and brackets.args[0].kind in CONDITIONS
        is_density = is_event or set(brackets.data[2:]) - {","}
        if is_density or (len(brackets.args) > 1 and not transposed):
            return not self.known.is_array(key) or "|" in brackets.data
        lone = brackets.args[0].is_symbol and brackets.data == "()"
        is_value = self.known.is_known(key) or self.known.is_declared(spelling)
        if lone and key in ("p", "q") and not self.known.is_array(key):
            return True
        is_value |= self.known.is_array(stem)
        # p_θ(x) or Y_i(1). But a coefficient β_1 is also shown with a value put in beside it.
        is_level = brackets.data == "()" and brackets.args[0].is_a("number", "0", "1")
        is_marked = spelling != names.undecorated(stem) and not (marks or is_value)
        if is_marked and (is_level or (lone and key in self.bare)):
            return self._choose(function, names.letter(stem) not in _COEFFICIENTS, Doubt.GROUPING)
        if is_value or key in self.bare:
            loose = (lone or stem in _FUNCTION_LETTERS) and not marks
            return loose and self._choose(function, False, Doubt.LENIENT)
        if key == r"\sigma" and transposed and brackets.args[0].kind == "sum":  # σ²(a + b)
            return self._choose(function, False, Doubt.GROUPING)
        usual = names.letter(stem) in _FUNCTION_LETTERS or key in (r"\sigma", *self.called)
        usual |= stem.endswith(("{max}}", "{min}}")) and any(map(names.is_capital, stems(brackets)))
        usual &= r"\," not in function.at.source[function.at.end : brackets.at.start]
        if not (lone or usual or brackets.args[0].kind == "number"):
            return not marks and self._choose(function, False, Doubt.GROUPING)
        return lone or self._choose(function, True)  # nobody brackets a lone factor

    def _choose(self, function: Node, usual: bool, doubt: Doubt = Doubt.LENIENT) -> bool:
        subject = f"${function.spelled}$ before a bracket"
        return self.choices.prefers(subject, (A_FUNCTION, "a factor"), usual, doubt)

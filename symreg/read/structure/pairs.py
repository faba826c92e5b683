"""Whether the 12 of w_{12}, or the 2j of w_{2j}, is one index or two."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from symreg.read import names
from symreg.read.choices import Choices
from symreg.read.syntax import Node, walk, whole_number

Test = Callable[[str], bool]


def split(node: Node) -> Node | None:
    """The symbol with two indices, if its one can be read so."""
    if not node.is_a("index", "_") or len(node.args) != 2:
        return None
    base, script = node.args
    if whole_number(script) is not None and len(script.data) == 2:
        return node.on([base, *(script.number(int(digit)) for digit in script.data)])
    is_double = script.kind == "run" and len(script.args) == 2 and script.args[1].kind == "name"
    return node.on([base, *script.args]) if is_double else None


def doubly_indexed(
    trees: Sequence[Node], is_array: Test, is_matrix: Test, choices: Choices
) -> Iterator[str]:
    """The stems whose other uses speak for two indices."""
    forms: dict[str, set[str]] = defaultdict(set)
    for node in walk(*trees):
        if node.is_a("index", "_") and node.is_symbol:
            forms[node.stem].add(_form(node, is_array))
    for stem, seen in forms.items():
        is_entry = stem == r"\delta" or is_matrix(names.capital(stem))
        is_likely = "2j" in seen and "i" not in seen and (is_entry or "12" in seen)
        subject, both = f"a 2 before a letter under ${stem}$", ("an index", "a factor")
        if "ij" in seen or (is_likely and choices.prefers(subject, both)):
            yield stem


def _form(node: Node, is_array: Test) -> str:
    """An example of what its subscript is like."""
    script, two = node.args[1], split(node)
    if node.args[2:] or (two and is_array(node.on(two.args[:2]).spelled)):
        return "ij"
    if two and script.kind == "number":
        return "12" if set(script.data) <= set("123") else "40"
    return "2j" if two and script.args[1].data != "n" else "i"

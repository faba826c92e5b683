"""Einstein's convention: an index that is repeated in a product is summed over."""

from symreg.read.choices import Choices
from symreg.read.structure.binders import bind, free_names, is_index
from symreg.read.syntax import Node, stems


def contracted(choices: Choices, equation: Node) -> Node:
    """The equation, in the reading that sums over each repeated index which some side lacks."""
    sides, written = equation.args, [set(stems(side)) for side in equation.args]
    for letter in "ijkl":
        if 0 < sum(letter in names for names in written) < len(sides):
            sides = tuple(_summed(side, letter) for side in sides)
    is_summed = sides != equation.args and choices.departs("a repeated index", "summed over")
    return equation.on(sides) if is_summed else equation


def _summed(node: Node, letter: str) -> Node:
    """A sum round each smallest part that holds all of the letter, or the very same node."""
    index = node.named(letter)
    if stems(node).count(letter) < 2 or letter not in free_names(node) or not is_index(index, node):
        return node
    is_shared = sum(letter in free_names(part) for part in node.args) > 1
    if node.kind in ("index", "sub") or (is_shared and node.kind != "sum"):
        return bind(node.new("operator", data="sum"), [index], None, node)
    parts = tuple(_summed(part, letter) for part in node.args)
    return node if parts == node.args else node.on(parts)

"""A first guess at which undeclared symbols are scalars, vectors and matrices.

It goes by use and by convention. Where it is wrong the shapes clash, and `reading` tries others.
"""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from itertools import pairwise

from symreg.read import names
from symreg.read.choices import Choices, Doubt
from symreg.read.inference.usage import Usage
from symreg.read.structure.pairs import split
from symreg.read.syntax import Node, is_transposed, listed, stems, unwrapped, walk
from symreg.read.vocabulary.library import OF_VECTORS
from symreg.read.vocabulary.qualities import SQUARE
from symreg.read.vocabulary.spellings import IDENTITIES, MOMENTS, words


class Kind(StrEnum):
    SCALAR = "a scalar"
    VECTOR = "a vector"
    MATRIX = "a matrix"
    ROW = "a row vector"


S, V, M, R = Kind
BY_SIZES = (S, V, M)
_FLIPPED = {V: R, R: V}
_SCALAR_LETTERS = words(
    r"c k n m t N T \alpha \gamma \lambda \eta \epsilon \sigma \tau \rho \pi \ell"
)
MATRIX_LETTERS = words(r"A H P Q U V W X \Sigma \Lambda \Phi")
_VECTOR_LETTERS = words(r"u v w x y z \theta \beta")
_DETERMINANTS = words(r"A \Sigma \Lambda")
_SHIFTS = (["a"], ["C"], ["M"])  # scalars too, in softmax(z - M)
_OF_MATRICES = ("tr", "det", "vec", "rank")


class Kinds:
    def __init__(self, trees: Sequence[Node], usage: Usage, choices: Choices) -> None:
        self.scope, self.usage, self.choices = usage.scope, usage, choices
        self.found: dict[str, Kind] = {}
        self.arrays: set[str] = set()  # transposed, or in a norm or a trace: never scalars
        self.bounds = _bounds(trees, usage)
        self.has_a_length = _has_a_squared_length(trees)
        for self.scalars_too in (False, True):
            for tree in trees:
                self.visit(tree)
        self.scalars_too = False
        self._capitals(trees)
        for tree in (*trees, *trees):
            self.visit(tree)

    def of(self, key: str) -> Kind | None:
        if shape := self.usage.shapes.get(key):
            return BY_SIZES[len(shape.sizes)]
        if names.undecorated(key) in IDENTITIES:
            return M
        if key not in self.found and names.is_bold(key) and "#" not in key:
            return M if names.is_capital(key) else V
        return self.found.get(key)

    def is_array(self, key: str) -> bool:
        """Whether the symbol cannot be a scalar, whatever shapes that would make fit."""
        return key in self.arrays or (names.is_bold(key) and "#" not in key and "(" not in key)

    def _capitals(self, trees: Sequence[Node]) -> None:
        """Capitals are matrices among other arrays or in a product, but not in an expectation."""
        keys = [key for key in self.usage.bare if names.is_capital(key) and not self.of(key)]
        if not keys:
            return
        among_arrays = any(self.of(key) in (V, M) for key in self.usage.bare)
        random: set[str] = set()
        compared = {x for tree in trees if _compares_numbers(tree) for x in walk(tree)}  # X² ≥ 2XY
        weights = {"C"} if any(map(_weighs_a_sum, walk(*trees))) else set()
        for node in walk(*trees):
            if node.kind == "apply" and node.data[0] in MOMENTS:
                parts = list(walk(node))
                if not any(part.kind == "transpose" or part.data == "T" for part in parts):
                    random |= {part.key for part in parts if part.is_symbol}
            elif node.kind in ("product", "dot"):
                capitals = sum(x.key in keys and x.stem not in "NT" for x in node.args)
                among_arrays |= capitals > 1 and node not in compared
                among_arrays |= any(map(_acts_on, node.args, node.args[1:]))
            elif node.kind == "abs" and node.args[0].kind in ("product", "frac", "neg"):  # |2πΣ|
                among_arrays |= any(x in keys and x in _DETERMINANTS for x in stems(node))
            elif node.kind == "abs" and node.args[0].data in keys:  # |A| beside a₁₂ or λ₁
                among_arrays |= self._has_entries(node.args[0].data)
            elif node.kind == "sup" and node.args[1].text == "-1":
                among_arrays |= any(part.data in keys for part in walk(node.args[0]))
        for key in keys:
            single = "," in key or key[0] in "NT" or key in random or key in weights
            is_entry = key.endswith("_{#}") and self.of(key.removesuffix("_{#}")) is V
            if among_arrays and not single and not is_entry:
                self.found[key] = M

    def _has_entries(self, matrix: str) -> bool:
        """Whether any are named, or its eigenvalues are."""
        uses = [x for group in self.usage.uses.values() for x in group]
        uses = [x for x in uses if x.stem in self.usage.in_goal]
        own = (x for x in uses if names.capital(x.stem) == matrix)
        has_spectrum = matrix in _DETERMINANTS and any(x.stem == r"\lambda" for x in uses)
        return has_spectrum or any(x.args[2:] or split(x) for x in own)

    def visit(self, node: Node, want: Kind | None = None, firm: bool = False) -> Kind | None:
        """The node's kind, if known. `firm` says that `want` is more than likely."""
        kind, parts = node.kind, node.args
        if node.is_symbol:
            return self.symbol(node, want, firm)
        if kind in ("product", "dot"):
            return self.product(node, want, firm)
        if kind == "neg" or (kind == "group" and len(parts) == 1):
            return self.visit(parts[0], want, firm)
        if kind == "sum" or (kind == "chain" and "in" not in node.data):
            return self.alike(node, want, firm)
        if kind in ("transpose", "prime") or (kind == "sup" and self.is_transpose(node)):
            inner = self.visit(parts[0], M if want is M else V, firm=True)
            return _FLIPPED.get(inner, inner) if inner else None
        if kind == "sup":
            self.visit(parts[1], S)
            want = want or (S if unwrapped(parts[0]).kind == "dot" else None)
            return self.visit(parts[0], want if want in (S, M) else None)
        if kind == "frac":
            self.visit(parts[1], S)
            return self.visit(parts[0], want, firm)
        if kind in ("bigsum", "values", "limit", "integral", "spread"):
            for part in (parts[0], *parts[2:]) if kind != "values" else ():
                self.visit(part, S)
            return self.visit(parts[1], want, firm)
        if kind == "derivative":
            return self.derivative(node)
        if kind in ("apply", "call"):
            return self.call(node, want) if kind == "call" else self.function(node, want)
        return self.other(node)

    def is_transpose(self, node: Node) -> bool:
        """Whether this ^T is one, unless its base turns out to be an array anyway."""
        raised = node.args[1].data
        is_free = raised in ("t", r"\tau") and not self.scope.is_known(raised)
        if is_free and node.args[0].data in _VECTOR_LETTERS:
            return self.choices.departs(f"a raised ${raised}$", "a transpose")
        if not node.args[1].is_a("name", "T"):
            return False
        base = unwrapped(node.args[0])
        letters = [stem for stem in stems(base) if stem != "e"]
        if self.usage.counts_with_t:
            return any((self.of(x) or (V if x in "xwuv" else S)) is not S for x in letters)
        alone = base.kind == "name" and node not in self.usage.factors
        if self._is_a_power(node, set(letters) - _SCALAR_LETTERS):
            return False
        if alone or _is_shifted(base):
            return any(x not in _SCALAR_LETTERS or self.of(x) in (V, M) for x in letters)
        has_unit = base.data == "e" or any(x.stem == "e" and x.indices for x in walk(base))
        return has_unit or any(self.of(x) is not S or x in self.found for x in letters)

    def _is_a_power(self, node: Node, letters: set[str]) -> bool:
        """Whether this ^T stands on what is used as a number, as p is in 0 < p < 1."""
        is_factor, is_shifted = node in self.usage.factors, _is_shifted(unwrapped(node.args[0]))
        if not letters or (is_factor and not is_shifted):
            return False
        if any(x not in self.bounds or self.of(x) or names.is_capital(x) for x in letters):
            return False
        may_be_vectors = not is_shifted and letters & {*"abuvwxyz"}
        is_plain = not (is_factor or may_be_vectors) and all(self.bounds[x] > 1 for x in letters)
        doubt = Doubt.USUAL if is_plain else Doubt.GROUPING
        return self.choices.prefers("a raised $T$", ("a power", "a transpose"), doubt=doubt)

    def symbol(self, node: Node, want: Kind | None, firm: bool) -> Kind | None:
        key = node.key
        for index in node.args[1:]:
            self.visit(index, S)
        if known := self.of(node.spelled) or self.of(key):
            self.arrays |= {key} if firm and known is not S else set()
            return known
        if node.is_a("index", "_"):
            if any(index.kind == "colon" for index in node.args):
                self.symbol(node.args[0], M, True)
                return V if node.args[1].kind == "colon" else R
            whole = self.of(node.args[0].key)
            if len(node.args) > 2 or (whole is V and not firm and not names.is_bold(key)):
                return None if whole is None else S
        if key in self.usage.counters or key in self.usage.constants:
            return S
        if want in (V, M):
            row = want is V and node.kind == "index" and names.letter(key) in "XZ"
            self.found[key] = M if names.is_capital(key) and not row else want
            self.arrays |= {key} if firm else set()
        elif want is S and self.scalars_too and names.is_capital(key):
            self.found[key] = S
        return self.found.get(key)

    def alike(self, node: Node, want: Kind | None, firm: bool) -> Kind | None:
        """The terms of a sum, or the sides of a relation."""
        parts = [item for part in node.args for item in listed(part)]
        if node.kind == "chain" and node.data[0] in ("sim", "iid"):
            return self.distributed(parts[:-1], parts[-1])
        if node.kind == "chain" and node.data[0] in ("<<", "<<=", ">>", ">>="):
            want, firm = M, True
        if node in self.usage.shifts:
            parts = [x for x in parts if not (self.looks_scalar(x) or stems(x) in _SHIFTS)]
        kinds = [self.visit(part, want, firm) for part in parts]
        zero = node.kind == "chain" and node.data[0] in ("=", "!=")
        known = [kind for x, kind in zip(parts, kinds) if kind and not (zero and x.data == "0")]
        shared = next((kind for kind in known if kind is not S), known[0] if known else None)
        if shared and shared is not want:
            for part, kind in zip(parts, kinds):
                if kind is None:
                    self.visit(part, shared)
        return shared

    def distributed(self, subjects: list[Node], law: Node) -> Kind | None:
        kinds = [self.visit(part) for part in (*subjects, *law.args[1:])]
        array = V in kinds or M in kinds or any(p.data == r"\Sigma" for p in law.args[1:])
        if array and law.kind == "call" and len(law.args) == 3:
            for subject in subjects:
                if subject.is_symbol and not self.of(subject.key):
                    self.found[subject.key] = V
            self.visit(law.args[1], V)
            self.visit(law.args[2], M)
        return None

    def product(self, node: Node, want: Kind | None, firm: bool) -> Kind | None:
        factors = [factor for part in node.args for factor in listed(part, "product")]
        if node.kind == "dot" and node.data in "·×" and self.are_vectors(node):
            for factor in node.args:
                self.visit(factor, V, firm=True)
        kinds = [self.visit(factor) for factor in factors]
        so_far: Kind = S
        for place, factor in enumerate(factors):
            if kinds[place] is None and not self.looks_scalar(factor):
                later = [kind for kind in kinds[place + 1 :] if kind not in (S, None)]
                capital = factor.is_symbol and names.is_capital(factor.key)
                if so_far in (M, R):
                    kind = M if later[:1] in ([V], [M]) else V
                    after_row = factor.kind == "name" and kinds[place - 1] is R  # the y of xᵀy
                    kinds[place] = self.visit(factor, kind, firm=after_row)
                elif later == [R] and kinds[place + 1] is R and (capital or want is not R):
                    last = None not in kinds[place + 1 :]
                    kinds[place] = self.visit(factor, V) if last else None
                elif capital and later:
                    kinds[place] = self.visit(factor, M)
            crossed = node.data == "×" and so_far is kinds[place] is V
            so_far = V if crossed else _times(so_far, kinds[place] or S)
        unknown = [factor for factor, kind in zip(factors, kinds) if kind is None]
        is_inner = node.data == "·" and want is S and so_far is V and len(factors) == 2
        if is_inner and unknown and not self.looks_scalar(unknown[0]):  # the a of (a · x)²
            self.visit(unknown[0], V)
            return S
        if so_far is not S or not unknown:
            return so_far
        if any(kind not in (S, None) for kind in kinds) and want not in (V, M):
            return S
        if want in (V, M):
            likely = [factor for factor in unknown if not self.looks_scalar(factor)] or unknown
            dotted = node.kind == "dot" and len(likely) == 2
            return self.visit(likely[-1], want, firm and len(likely) == 1) if not dotted else None
        if want is S:
            for factor in unknown:
                self.visit(factor, S)
        return None

    def are_vectors(self, node: Node) -> bool:
        """Whether the undeclared letters of u · v or a × b are taken for vectors."""
        if any(x.kind != "name" or self.looks_scalar(x) or self.of(x.data) for x in node.args):
            return False
        indexed = all(f"{x.data}_{{#}}" in self.usage.uses for x in node.args)
        return (
            indexed or self.has_a_length or self.choices.departs(node.data, "a product of vectors")
        )

    def looks_scalar(self, node: Node) -> bool:
        if node.kind in ("sup", "frac", "neg"):
            return self.looks_scalar(node.args[0])
        if node.kind == "group":
            return all(self.looks_scalar(part) for part in walk(node) if part.kind == "name")
        letter = node.is_symbol and names.letter(node.stem)
        return node.kind == "number" or letter in _SCALAR_LETTERS

    def derivative(self, node: Node) -> Kind | None:
        body, *variables = node.args
        inner, kind = self.visit(body), None
        for variable in variables:
            indexed = f"{variable.key}_{{#}}" in self.usage.uses
            plain = variable.kind == "name" and not self.scalars_too
            kind = self.visit(variable, V if indexed or (node.data[1] and plain) else None)
        if not variables and node.data[1] and body.kind == "call" and len(body.args) == 2:
            kind = self.visit(body.args[1], V)
        if kind is V and (len(variables) > 1 or node.data[0] > 1 or inner is V):
            return M
        return kind if kind in (V, M) else None

    def function(self, node: Node, want: Kind | None) -> Kind | None:
        name = node.data[0]
        if name in _OF_MATRICES:
            self.visit(node.args[0], M, firm=True)
            return V if name == "vec" else S
        if name == "diag":
            return V if self.visit(node.args[0], V if len(node.args) == 1 else None) is M else M
        passed = want if name == "E" else S if name in ("log", "exp", "sqrt") else None
        kinds = [self.visit(part, passed) for part in node.args]
        if name in ("Var", "Cov"):
            return M if V in kinds else None
        return next((kind for kind in kinds if kind not in (S, None)), None)

    def call(self, node: Node, want: Kind | None) -> Kind | None:
        function, *arguments = node.args
        name = function.spelled
        if name in OF_VECTORS:
            self.visit(arguments[0], V, firm=True)
            return V if "softmax" in name else S
        if name == r"\mathcal{N}" and len(arguments) == 3:
            self.distributed(arguments[:1], node.on([function, *arguments[1:]]))
            return S
        head = self.scope.head(name, "function")
        wanted = [self.of(parameter) for parameter in head.parameters] if head else []
        domain, result, *_ = self.scope.signature(name)
        wanted = wanted or [domain and BY_SIZES[len(domain.sizes)]]
        for argument, kind in zip(arguments, wanted + [None] * len(arguments)):
            summed = argument.kind == "name" and f"{argument.data}_{{#}}" in self.usage.summed
            self.visit(argument, kind or (V if summed else None))
        if result:
            return BY_SIZES[len(result.sizes)]
        if want in (V, M) or names.is_bold(name):
            self.found.setdefault(f"{name}()", M if names.is_capital(name) else want or V)
        return self.found.get(f"{name}()")

    def other(self, node: Node) -> Kind | None:
        kind, parts = node.kind, node.args
        if kind == "norm" or (kind == "group" and node.data[0] == "⟨") or kind == "infixed":
            for part in parts if node.data not in ("∩", "∪", "∖") else ():
                self.visit(part, V, firm=kind == "norm")
            return self.visit(parts[0]) if kind == "infixed" else S
        if kind == "sub" and parts[0].kind == "abs" and parts[1].data in ("1", "2"):
            self.visit(parts[0].args[0], V)
        elif kind == "sub" and parts[1].data != "+":
            self.visit(parts[0], V if len(parts) == 2 and parts[1].kind != "product" else M)
        elif kind == "quality":
            matrix = node.data in SQUARE or node.data.endswith(("rank", "columns", "rows"))
            vector = node.data in ("unit", "probability vector")
            for subject in listed(parts[0]):
                self.visit(subject, M if matrix else V if vector else None, matrix or vector)
        elif kind != "chain":
            for part in parts:
                self.visit(part, M if kind == "grid" and names.is_capital(part.text) else None)
        return S if kind in ("number", "abs", "sub", "root", "binom", "factorial") else None


def _is_shifted(node: Node) -> bool:
    return node.kind == "sum" and node.args[0].kind == "number"


def _bounds(trees: Sequence[Node], usage: Usage) -> Counter[str]:
    """How many numbers bound each letter. The p of a lone (1 - p)^T is listed even with none."""
    found = Counter[str]()
    for node in walk(*trees):
        if node.kind == "chain" and {*node.data} <= {"<", "<=", ">", ">="}:
            numbers = sum(not stems(side) for side in node.args)
            found.update(x.data for x in node.args * numbers if x.kind == "name")
        elif is_transposed(node) and node not in usage.factors:
            base = unwrapped(node.args[0])
            found.update(
                {x: 0 for x in stems(base) if _is_shifted(base) and x not in _VECTOR_LETTERS}
            )
    return found


def _has_a_squared_length(trees: Sequence[Node]) -> bool:
    """As (x · x) is beside (x · y). Nobody writes the square of a number so."""
    dots = [x for node in walk(*trees) if node.kind == "group" for x in node.args if x.data == "·"]
    return len(dots) > 1 and any(len(set(map(repr, dot.args))) == 1 for dot in dots)


def _compares_numbers(tree: Node) -> bool:
    """Whether it is an inequality with no bars of a determinant, and no AB beside a BA."""
    if tree.kind != "chain" or tree.data[0] not in ("<", "<=", ">", ">="):
        return False
    products = (stems(node) for node in walk(tree) if node.kind in ("product", "dot"))
    pairs = {pair for letters in products for pair in pairwise(letters)}
    is_swapped = any(a != b and (b, a) in pairs for a, b in pairs)
    return not is_swapped and not any(node.kind == "abs" for node in walk(tree))


def _weighs_a_sum(node: Node) -> bool:
    return node.kind == "product" and node.args[0].data == "C" and node.args[1].kind == "bigsum"


def _acts_on(left: Node, right: Node) -> bool:
    """Whether two factors look like a matrix and a vector, as Ax does."""
    matrix, vector = (x.is_symbol and names.letter(x.stem) for x in (left, right))
    is_unit = right.key == "e_{#}" and right.args[1].data != "t"
    return matrix in MATRIX_LETTERS and (vector in _VECTOR_LETTERS or is_unit)


def _times(left: Kind, right: Kind) -> Kind:
    if S in (left, right):
        return right if left is S else left
    return {(R, V): S, (V, R): M, (R, M): R, (M, V): V, (V, V): S}.get((left, right), M)

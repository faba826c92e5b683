"""Declarations in prose, such as "let $A$ be a symmetric $n \\times n$ matrix", as assumptions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# What each adjective assumes; {} stands for the symbol.
_FOR_MATRICES = {
    r"(skew|anti).?symmetric": "{} skew-symmetric",
    r"symmetric|covariance(?= matri)|precision(?= matri)|hessian(?= matri)": "{} symmetric",
    r"positive.semi.?definite|non.?negative.definite|psd|p\.s\.d\.?": "{} positive semidefinite",
    r"positive.definite|s?pd": "{} positive definite",
    r"diagonal": "{} diagonal",
    r"orthonormal columns": "{0}^T {0} = I",
    r"orthogonal (projector|projection(?= matri))": "{0} {0} = {0}, {0} symmetric",
    r"orthogonal|orthonormal|rotation(?= matri)": "{} orthogonal",
    r"invertible|non.?singular": "{} invertible",
    r"full.column.rank|(linearly )?independent columns": "{} full column rank",
    r"full.row.rank": "{} full row rank",
    r"idempotent": "{0} {0} = {0}",
}
_SIGNS = {
    r"(strictly )?positive(?!.semi|.definite)": "{} > 0",
    r"non.?negative(?!.definite)": r"{} \geq 0",
}
_FOR_ANY = {
    r"unit(?= vector)|unit.(length|norm)": r"\|{}\| = 1",
    r"i\.?i\.?d\.?|independent(ly)?( and)? identically distributed": "{} random, independent",
    r"(mutually |statistically )?independent(?! of| variable)": "{} random, independent",
    r"random|correlated": "{} random",
    r"fixed|constant|deterministic|non.?random": "{} constant",
    r"zero.mean|mean.zero|mean 0": r"\mathbb{{E}}[{}] = 0",
}
ADJECTIVES = _FOR_MATRICES | _SIGNS | _FOR_ANY
_ADJECTIVE = "|".join(f"(?:{pattern})" for pattern in ADJECTIVES)
_MATHS = r"\$[^$]*\$"
_NOUN = "matri(?:x|ces)|vectors?|scalars?|numbers?|constants?|integers?|variables?|sample|estimator"
_GRAMMAR = (
    "is|are|be|of|to|in|on|by|at|as|for|from|with|that|which|where|when|if|then|not|or|the|an?"
    "|we|let|has|have|times|plus|minus|than|between|each|its|their|so|gives?|into|over"
)
_WORD = rf"(?!(?:{_GRAMMAR}|matri\w+)\b|(?:{_NOUN}) \$)\(?[a-z-]+\)?"
_MODIFIER = rf"(?:{_ADJECTIVE}|{_MATHS}(?:-\w+|-by-{_MATHS})?|{_WORD})"
_OWNER = rf"(?: of (?:(?:an?|the|{_WORD}) ){{0,5}}?(?:{_MATHS}|\w+))?"
_MODIFIERS = rf"(?:{_MODIFIER},? ){{0,6}}?"
_APPOSITION = rf"(?:the )?(?:(?!(?:{_GRAMMAR})\b)[a-z]+ ){{0,2}}"
_SUBJECTS = rf"(?P<subjects>{_MATHS}(?:(?:,? and|,) {_MATHS}){{0,9}})"
_NAMED_SUBJECTS = rf"(?P<subjects>{_MATHS}(?:(?:,? and|,) {_APPOSITION}{_MATHS}){{0,9}})"
_SIZE = rf"(?: (?:of|with|in) (?:size |dimensions? |shape |length |order )?(?P<size>{_MATHS}))?"
_PROPERTIES = rf"(?:(?:also|both|all|real|square|and|of|with|has|{_ADJECTIVE}),? ?\b){{1,8}}"
_OF_MATRICES = "symmetric|invertible|diagonal|orthogonal|positive.(?:semi.?)?definite"
_PHRASE_END = r"(?! ?(?:to|of|eigen\w*|entries|elements|values|columns|rows|diagonal)\b)"
_VERB = r"(?:is|are|be|being|to be|denotes?|represents?)(?: assumed(?: to be)?)?"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_NAMED_SUBJECTS},? (?:{_VERB} (?:an? |the |some )?|an?y? )"
        rf"(?P<before>{_MODIFIERS})(?P<noun>{_NOUN})\b{_SIZE}"
        rf"(?P<after> {_PROPERTIES}{_PHRASE_END})?",
        rf"{_NAMED_SUBJECTS}(?:{_OWNER} (?:is|are)| {_VERB}| has| have| of| with) "
        rf"(?P<before>{_PROPERTIES}){_PHRASE_END}",
        rf"(?P<subjects>{_MATHS}) (?P<before>(?={_OF_MATRICES}){_PROPERTIES})(?= ?(?:[,.:;$]|$))",
        rf"{_SUBJECTS} (?:is|are|has|have) (?:of )?(?:size |dimensions? |shape )?"
        r"(?P<size>\$[^$]*\\times[^$]*\$)",
        rf"(?<![\w$-])(?P<before>(?:{_MODIFIER},? ){{0,6}})(?P<noun>{_NOUN}),? {_SUBJECTS}(?!-)"
        rf"{_SIZE}",
        rf"\b(?P<before>(?={_OF_MATRICES}){_PROPERTIES}) ?(?<!and )(?<!with )(?<!has )"
        rf"(?:(?:covariance|precision|hessian|kernel|weights?) )?"
        rf"(?P<subjects>{_MATHS})(?!-| (?:{_NOUN}))",
        rf"(?P<before>\$\d+\\times\$ (?:(?!(?:{_GRAMMAR}|and|{_NOUN})\b)[a-z]+ ){{1,3}})"
        rf"(?P<subjects>{_MATHS})",
    )
]
_OBJECT_OF = re.compile(
    r"\b(of|(in|on)?to|in|on|by|at|from|between|than|times|under|around|near|about|over|along)"
    r"( the)?( \w+)?( matrix| vector)? $"
)
_PREDICATE = re.compile(rf" (?:{_VERB}|has|have|an?)\b")
_HAS_MOMENTS = re.compile(r"\b(with|has|have) (\w+ )?(mean|expect|(co)?variance)")
_HAS_MOMENTS_ITSELF = re.compile(
    rf"(?:^|[,;:])(?:(?! of | with )[^,;:$])*({_MATHS}) ha(?:s|ve) (?:mean|expect|(?:co)?variance)"
)
_MOMENT = re.compile(
    r"\b(mean|expectation|expected value|variance|covariance|standard deviation|SD)"
    r" (?:of |matrix |vector )?(\$[^$]*\$|\d+\b)"
)
_HAS_A_LAW = re.compile(
    rf"{_SUBJECTS} (?:{_VERB}|follows?|has|have)(?: an?| the)?(?: (?:{_ADJECTIVE}),?)* ({_MATHS})"
)
_PART_OF = re.compile(r"\b((?<!distribution )(?<!law )of|given|between|on|to|by|plus|minus) $")
_LAW = re.compile(r"\$[^(=]{0,20}\b(N\b[^(]*\(.*,|(Bern|Binom|Pois|Unif|Exp|Beta|Norm)\w*\W*\()")
_MOMENTS = {
    **dict.fromkeys(["variance", "covariance"], r"\operatorname{{Var}}({}) = {}"),
    **dict.fromkeys(["mean", "expectation", "expected value"], r"\mathbb{{E}}[{}] = {}"),
    **dict.fromkeys(["standard deviation", "SD"], r"\operatorname{{Var}}({}) = ({})^2"),
}
# Symbols that an author left outside the dollar signs.
_BARE = re.compile(
    rf"{_MATHS}|(?<![\w\\])(\\[a-z]+\{{\\?\w+\}}(?= )|[A-HJ-Z](?= (?:is|be) )|[α-ω](?!\w))"
)
# Phrases, and a wording of each that the patterns know.
_REWORDED = {
    rf"[Tt]he columns of ({_MATHS}) are (orthonormal|linearly independent)": r"\1 has \2 columns",
    r"constant (\$[^$]*[<>][^$]*\$)": r"constant scalar \1",
    rf"({_MATHS}) is (?:Gaussian|normal(?:ly distributed)?)(?= with)": r", \1 is random",
    r"with \$([^$]*)\$ rows and \$([^$]*)\$ columns": r"of size $\1 \\times \2$",
    r"(?<=\$) (is|be) (\$[^$]*\\times[^$]*\$)(?= with)": r" \1 a \2 matrix",
    r"(\\sim[^$]*\$) in (\$\\mathbb\{R\}\^(\w|\{\w\})\$)": r"\1 is a vector in \2",
}
# With one of these before it, an adjective no longer means what it does alone.
_QUALIFIED = re.compile(
    r"\b(non|not|block|off|sub|tri|bi|quasi|semi|pseudo|pairwise|almost|(?!real|mutual|statistical"
    r"|linear|strict|joint|identical|independent|normal)\w+ly)[ -]$"
)
_SAYS_ITS_SHAPE = re.compile(r"[^=]*(\\in\s*\\\w+\s*\{?R\}?\^|=\s*(\\left.)?\\begin)")
_FAMILY = re.compile(r"([^,]+?[_^]\{?[(\[]?)[01]([)\]]?\}?)\s*,.*(dots|\.\.\.|…)")
_SHAPE = re.compile(r" (vector|matrix|scalar)$| \\in ")
_RELATION = re.compile(r"[=<>:∈∼≥≤]|\\(?:in|sim|succ|succeq|geq?|leq?|coloneqq|equiv)(?![a-zA-Z])")


@dataclass(frozen=True)
class Declaration:
    subjects: tuple[str, ...]
    assumptions: tuple[str, ...]

    @property
    def has_shape(self) -> bool:
        return any(map(_SHAPE.search, self.assumptions))

    @property
    def has_property(self) -> bool:
        return not all(map(_SHAPE.search, self.assumptions))


def declarations(text: str) -> Iterator[Declaration]:
    """What a sentence declares. Its formulas stand between dollar signs."""
    for phrase, wording in _REWORDED.items():
        text = re.sub(phrase, wording, text)
    text = _BARE.sub(lambda found: f"${found[1]}$" if found[1] else found[0], text)
    # Patterns see a number for each formula, so that they cannot start in the middle of one.
    formulas: list[str] = []
    text = re.sub(_MATHS, lambda found: _numbered(found[0][1:-1], formulas), text)

    def restored(part: str | None) -> str:
        return re.sub(r"\$(\d+)[^$]*\$", lambda found: f"${formulas[int(found[1])]}$", part or "")

    described: dict[int, tuple[str, ...]] = {}  # by where each stands
    nouns: set[int] = set()
    for pattern in _PATTERNS:
        for found in pattern.finditer(text):
            leads = found.start("subjects") == found.start()
            if leads and _OBJECT_OF.search(text[max(0, found.start() - 60) : found.start()]):
                continue
            start, end = found.span("subjects")
            if not leads and text.endswith(", ", 0, start) and _PREDICATE.match(text, end):
                continue  # the symbol starts a clause of its own
            parts = {key: restored(part) for key, part in found.groupdict().items()}
            listed = re.findall(r"\$([^$]*)\$", parts["subjects"])
            listed = [formula for formula in listed if r"\times" not in _RELATION.split(formula)[0]]
            if noun := parts.get("noun"):
                if found.start("noun") in nouns:
                    continue
                nouns.add(found.start("noun"))
                if not noun.endswith("s"):
                    listed = listed[-1:] if leads else listed[:1]
                elif not leads:  # in "vectors a, b ∈ S and x ∈ T", x is no vector
                    ends = (k + 1 for k, formula in enumerate(listed) if _RELATION.search(formula))
                    listed = listed[: next(ends, None)]
            elif re.match(r" (is|has) ", text[found.end("subjects") :]):
                listed = listed[-1:]
            subjects = tuple(_subjects(listed))
            described.setdefault(start, subjects)
            shapeless = list(_subjects([f for f in listed if not _SAYS_ITS_SHAPE.match(f)]))
            if assumptions := tuple(_assumptions(subjects, shapeless, parts)):
                yield Declaration(subjects, assumptions)
    for found in _HAS_A_LAW.finditer(text):
        subjects = tuple(_subjects(re.findall(r"\$([^$]*)\$", restored(found["subjects"]))))
        is_part = _PART_OF.search(text[max(0, found.start() - 40) : found.start()])
        if not is_part and _LAW.match(law := restored(found.groups()[-1])):
            yield Declaration(subjects, tuple(rf"{x} \sim {law.strip('$')}" for x in subjects))
    if first := _HAS_MOMENTS.search(text):
        if bare := _HAS_MOMENTS_ITSELF.search(text):
            described.setdefault(bare.start(1), tuple(_subjects([restored(bare[1]).strip("$")])))
        subjects = described.get(max((k for k in described if k < first.start()), default=-1), ())
        moments = [(word, restored(value).strip("$")) for word, value in _MOMENT.findall(text)]
        usable = [(word, value) for word, value in moments if not _RELATION.search(value)]
        if subjects and len(dict(usable)) == len(usable):
            facts = [_MOMENTS[word].format(s, value) for s in subjects for word, value in usable]
            yield Declaration(subjects, tuple(facts))


def _numbered(formula: str, formulas: list[str]) -> str:
    formulas.append(formula.strip().replace("×", r" \times "))
    return "${}{}$".format(len(formulas) - 1, r"\times" if r"\times" in formulas[-1] else "")


def _subjects(formulas: list[str]) -> Iterator[str]:
    r"""The symbols in "$a, b \in S$ and $x_1, \dots, x_n$": a, b and x_i."""
    for formula in formulas:
        subject = _RELATION.split(formula)[0].strip(" ,.")
        if family := _FAMILY.match(subject):
            yield f"{family[1]}i{family[2]}"
        elif subject:
            yield from map(str.strip, re.split(r",(?![^{(]*[})])", subject))


def _assumptions(
    subjects: tuple[str, ...], shapeless: list[str], parts: dict[str, str]
) -> Iterator[str]:
    noun = parts.get("noun", "").lower()
    words = f"{parts.get('before', '')}{noun} {parts.get('after', '')}".lower()
    sizes = f"{parts.get('before', '')} {parts.get('size', '')}"
    listed = ", ".join(subjects)
    if shapeless and (shape := _shape(noun, words, sizes)):
        yield f"{', '.join(shapeless)} {shape}"
    for adjective in re.finditer(rf"\b(?:{_ADJECTIVE})(?!\w)", words):
        if _QUALIFIED.search(words[: adjective.start()]):
            continue
        rest = words[adjective.start() :]
        pattern, template = next(each for each in ADJECTIVES.items() if re.match(each[0], rest))
        if pattern in _FOR_MATRICES and not noun:
            yield f"{listed} matrix"
        elif pattern in _FOR_MATRICES and not noun.startswith("matri"):
            continue
        if pattern in _SIGNS and noun.startswith(("matri", "vector")):
            continue
        if template.endswith("independent"):
            if "linearly" not in words:
                yield template.format(listed)
        else:
            yield from (template.format(subject) for subject in subjects)


def _shape(noun: str, words: str, sizes: str) -> str:
    if both := re.search(r"\$\(?([^$]*?)\\times([^$]*?)\)?\$|\$([^$]*)\$-by-\$([^$]*)\$", sizes):
        rows, columns = (part for part in both.groups() if part is not None)
        if r"\mathbb" in rows:
            return rf"\in {both[0].strip('$')}"
        if rows.count("(") != rows.count(")") or columns.count("(") != columns.count(")"):
            rows, columns = both[0].strip("$").split(r"\times", 1)
        return rf"\in \mathbb{{R}}^{{{rows} \times {columns}}}"
    if noun.startswith("vector"):
        length = re.search(r"\$([^$]*)\$(?:-dim|-vec|\s*$)", sizes)
        if length and r"\mathbb" in length[1]:
            return rf"\in {length[1]}"
        if re.search(r"\brow\b", words):
            return rf"\in \mathbb{{R}}^{{1 \times {length[1]}}}" if length else ""
        return rf"\in \mathbb{{R}}^{{{length[1]}}}" if length else "vector"
    if noun.startswith("matri"):
        return "matrix"
    if noun.startswith(("scalar", "number")) or re.search(r"\bscalar\b", words):
        return "scalar"
    return r"\in \mathbb{Z}" if noun.startswith("integer") else ""

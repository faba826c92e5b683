"""Breaking long formulas as a typesetter would: at relations, then sums, then within brackets."""

import re
from collections import deque
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise

from symreg.show.source import TOKEN
from symreg.show.unicode import ACCENTS, FONTS, SIGNS

_KINDS = {token: kind for kind, signs in SIGNS.items() for token in signs if token != "!"}
# Widths in em, as Latin Modern sets them.
_WIDTHS = {"relation": 1.34, "binary": 1.23, "open": 0.41, "close": 0.41, "comma": 0.45}
_WIDTHS |= {r"\quad": 1.0, r"\qquad": 2.0, r"\,": 0.17, r"\implies": 2.75, r"\dots": 1.4}
_WIDTHS |= {r"\left": 0.45, r"\right": 0.45, r"\biggl": 0.35, r"\biggr": 0.35, r"\sqrt": 1.0}
_WIDTHS |= {"large": 1.6, "space": 0.33}
_WIDTHS |= {r"\nabla": 0.83, r"\cdot": 0.72, r"\infty": 1.0, r"\top": 0.8}
_WIDTHS |= dict.fromkeys([*ACCENTS, *FONTS, r"\mathsf", r"\mathit"], 0.0)
_WITH_LIMITS = re.compile(r"\\(sum|prod|lim|min|max|operatorname\*.*)")
_JOINING_WORDS = (r"\text{ and }", r"\text{ or }", r"\text{ for all }")
_FACTORS = ("(", r"\left", r"\frac", r"\sum")
_LONG_FACTOR = re.compile(r"\S\S $")  # a lone 2 or x would be stranded before the break
_SCRIPT = 0.75


class Cut(IntEnum):
    """Places to break, best first. The same places within a bracket come after all of these."""

    CLAUSE = 0
    RELATION = 1
    SUM = 2
    FACTOR = 3


def width(source: str) -> float:
    """About how wide the formula is when displayed, in em."""
    return _width(deque(TOKEN.findall(source)))


def split(source: str) -> list[str]:
    """The formula cut at every one of its best places; itself alone if it has none."""
    cuts = list(_cuts(source))
    if not cuts and (opened := _opened(source)) != source:
        return split(opened)
    best = min((rank for rank, _ in cuts), default=None)
    places = [0, *(place for rank, place in cuts if rank == best), len(source)]
    return [source[start:end].strip() for start, end in pairwise(places)]


def cut_of(source: str) -> Cut | None:
    """The kind of the formula's best place to break outside brackets."""
    return min((kind for (depth, kind), _ in _cuts(source) if depth == 0), default=None)


def aligned(source: str, room: float) -> str:
    """The formula on as many lines of `room` em as it needs."""
    rows = _rows(source, room)
    if len(rows) == 1:
        return source
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def _rows(source: str, room: float) -> list[str]:
    if width(source) <= room:
        return [f"&{source}"]
    kind = cut_of(source)
    if kind is Cut.CLAUSE:
        main, *others = (_rows(line, room) for line in _packed(split(source), room))
        return [*main, *(_flush(row) for rows in others for row in rows)]
    if kind is not Cut.RELATION:
        return _hanging(source, room)
    left, *links = split(source)
    indent = width(left)
    if indent > room / 4 and any(indent + width(link) > room for link in links):
        rows = [row for link in links for row in _hanging(rf"\quad {link}", room)]
        return [*_hanging(left, room), *rows]
    first, *rest = (row for link in links for row in _hanging(link, room - indent))
    return [f"{left} {first}", *rest]


def _flush(row: str) -> str:
    """The row with its alignment mark at its start."""
    left, _, right = row.partition("&")
    return row if r"\begin" in left else "&" + (left + right).removeprefix(r"\quad ")


def _hanging(source: str, room: float) -> list[str]:
    if width(source) <= room:
        return [f"&{source}"]
    first, *rest = _packed(list(fragments(source, room - 2)), room - 2)
    return [f"&{first}", *(rf"&\qquad {line}" for line in rest)]


def fragments(source: str, room: float) -> Iterator[str]:
    """The formula in pieces that each fit the room, as far as it can be broken."""
    parts = split(source) if width(source) > room else [source]
    if len(parts) == 1:
        yield source
    else:
        for part in parts:
            yield from fragments(part, room)


def _packed(parts: list[str], room: float) -> list[str]:
    lines = parts[:1]
    for part in parts[1:]:
        if width(joined := f"{lines[-1]} {part}") <= room:
            lines[-1] = joined
        else:
            lines.append(part)
    return lines


def _outer_tokens(source: str) -> Iterator[tuple[re.Match[str], str]]:
    """The tokens outside braces, environments and \\left…\\right, each with the one before it."""
    depth, before = 0, ""
    for match in TOKEN.finditer(source):
        token = match[0]
        depth -= token in ("}", r"\right") or token.startswith(r"\end{")
        if depth == 0:
            yield match, before
        depth += token in ("{", r"\left") or token.startswith(r"\begin{")
        before = token


def _cuts(source: str) -> Iterator[tuple[tuple[int, Cut], int]]:
    """Each place to break, after its rank: how deep in brackets it is, and its kind."""
    depth, after_value = 0, False
    for match, before in _outer_tokens(source):
        token, kind = match[0], _KINDS.get(match[0])
        if before in ("^", "_", r"\right") or token == "}":
            after_value = True
            continue
        if after_value or (token == r"\quad" and before):
            if token in (r"\quad", r"\implies", *_JOINING_WORDS):
                yield (depth, Cut.CLAUSE), match.start()
            elif kind in ("relation", "binary"):
                yield (depth, Cut.RELATION if kind == "relation" else Cut.SUM), match.start()
            elif token in _FACTORS and _LONG_FACTOR.search(source, 0, match.start()):
                yield (depth, Cut.FACTOR), match.start()
        depth += (kind == "open") - (kind == "close")
        after_value = kind in (None, "close") and not token.startswith((r"\big", r"\Big"))


def _opened(source: str) -> str:
    """The outermost \\left and \\right at a fixed size, so that a line can end between them."""
    for match, _ in reversed(list(_outer_tokens(source))):
        if match[0] in (r"\left", r"\right") and r"\left." not in source:
            source = rf"{source[: match.start()]}\bigg{match[0][1]}{source[match.end() :]}"
    return source


def _width(tokens: deque[str], script: bool = False) -> float:
    total = 0.0
    rows: list[list[float]] = [[]]
    while tokens and (token := tokens.popleft()) != "}" and not token.startswith(r"\end{"):
        if token in ("&", r"\\"):
            rows[-1].append(total)
            rows += [[]] * (token != "&")
            total = 0.0
            continue
        own, scripts = _own_width(token, tokens, script), [0.0]
        while len(tokens) > 1 and tokens[0] in ("^", "_"):
            tokens.popleft()
            scripts.append(0.05 + _SCRIPT * _own_width(tokens.popleft(), tokens, True))
        total += max(own, *scripts) + 0.17 if _WITH_LIMITS.fullmatch(token) else own + max(scripts)
    rows[-1].append(total)
    columns = [max(row[k] for row in rows if k < len(row)) for k in range(max(map(len, rows)))]
    return sum(columns) + len(columns) - 1


def _own_width(token: str, tokens: deque[str], script: bool) -> float:
    kind = _KINDS.get(token)
    if token == "{":
        return _width(tokens, script)
    if token.startswith(r"\begin{"):
        return _width(tokens, script) + 1.3 * (token != r"\begin{aligned}")
    if token in (r"\frac", r"\tfrac", r"\binom"):
        parts = [_own_width(tokens.popleft(), tokens, script) for _ in range(2) if tokens]
        return max(parts, default=0.0) + (1.5 if token == r"\binom" else 0.25)
    if script and kind in ("relation", "binary"):
        return 0.8
    if token in _WIDTHS or kind in _WIDTHS:
        return _WIDTHS.get(token, _WIDTHS.get(kind or "", 0.0))
    if token[0].isdigit():
        return 0.5 * len(token)
    word = token.partition("{")[2][:-1]
    if word or token in (r"\log", r"\exp", r"\sin", r"\cos", r"\det", r"\max", r"\min", r"\lim"):
        return 0.3 + 0.47 * len(word or token[1:])
    return 0.82 if token.lstrip("\\")[:1].isupper() or token in "mw" else 0.56

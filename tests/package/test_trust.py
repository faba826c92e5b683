"""Only the judge says `proved`, and SymPy never evaluates a user's text.

The linters hold the rest: pyproject.toml has the layers, and bans `eval` and `sympify` by name.
"""

import ast
import re
from contextlib import suppress
from pathlib import Path

import pytest
import sympy
from sympy.parsing import sympy_parser

import symreg
from symreg.script import Derivation

ROOT = Path(__file__).parents[2]
SOURCES = [*ROOT.glob("symreg/**/*.py"), *ROOT.glob("derivations/*.py")]
WEAKER = {f"Status.{status.name}" for status in symreg.Status if status != "proved"}


def can_say_proved(source):
    """Whether this code does more with the status `proved` than look for it."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Compare | ast.Tuple | ast.List | ast.Set | ast.MatchValue):
            continue
        children = [c for c in ast.iter_child_nodes(node) if isinstance(c, ast.Attribute)]
        if any(child.attr == "PROVED" for child in children):
            return True
        if isinstance(node, ast.Call) and _makes_any_status(node):
            return True
    return False


def _makes_any_status(call):
    name = getattr(call.func, "id", None) or getattr(call.func, "attr", None)
    statuses = [keyword.value for keyword in call.keywords if keyword.arg == "status"]
    if name == "Verdict":
        statuses += call.args[:1]
    is_open = any(ast.unparse(status) not in WEAKER for status in statuses)
    return name == "Status" or (name in ("Verdict", "replace") and is_open)


def test_only_the_judge_says_proved():
    texts = {path: path.read_text(encoding="utf-8") for path in SOURCES}
    about = [path for path in SOURCES if re.search("[Ss]tatus|Verdict", texts[path])]
    able = [path for path in about if can_say_proved(texts[path])]
    assert able == [ROOT / "symreg" / "verdict" / "judge.py"]


@pytest.mark.parametrize(
    "planted",
    [
        "Verdict(Status.PROVED, claim)",
        "judge.Verdict(status, claim)",
        "replace(verdict, status='proved')",
        "Finding(file, line, Status.PROVED if easy else Status.TESTED)",
        "status = Status.PROVED",
        "Status('proved')",
    ],
)
def test_another_way_to_say_proved_would_be_seen(planted):
    assert can_say_proved(planted)


@pytest.fixture
def evaluated(monkeypatch):
    """The code that SymPy's parser, which is behind `sympify`, has handed to `eval`."""
    seen, real = [], sympy_parser.eval_expr
    monkeypatch.setattr(
        sympy_parser, "eval_expr", lambda code, *names: seen.append(code) or real(code, *names)
    )
    sympy.expand("y")
    assert seen.pop(), "text that SymPy converts on its own must be seen"
    return seen


TEXT = "factorial(3)"
x = sympy.Symbol("x")
USES = {
    "claim": lambda: symreg.verify(f"{TEXT} = 6"),
    "name in an integral": lambda: symreg.verify(
        rf"\int_0^1 \text{{{TEXT}}} x e^{{x^2}} dx = \text{{{TEXT}}} (e - 1) / 2"
    ),
    "assumption": lambda: symreg.verify((x, x), assume=[f"x > {TEXT}"]),
    "pair": lambda: symreg.verify((TEXT, "6")),
    "side of a pair": lambda: symreg.verify((x, TEXT)),
    "setting": lambda: symreg.derive("bagging", {"k": TEXT}),
    "operand": lambda: Derivation().scalar("x") + TEXT,
    "value": lambda: Derivation().scalar("x").evaluate(x=TEXT),
    "name of a scalar": lambda: Derivation().scalar(TEXT).to_sympy(),
    "name of a vector": lambda: Derivation().vector(TEXT, 2).to_sympy(),
    "name of a function": lambda: Derivation().function(TEXT)(1).to_sympy(),
}


@pytest.mark.parametrize("use", USES)
def test_sympy_evaluates_no_text(evaluated, use):
    with suppress(symreg.InputError):
        USES[use]()
    assert not evaluated

"""Every example in docs/notation.md does what the page says."""

import re
from pathlib import Path

import pytest

from symreg import InputError, verify
from symreg.read import Scope, claim_reader, parse, read, syntax

PAGE = (Path(__file__).parents[2] / "docs" / "notation.md").read_text("utf-8")
EXAMPLES = re.findall(
    r"^(proved|refuted|unknown|refused) +(.*)\n((?: +assume .*\n)*)", PAGE, re.MULTILINE
)


def in_table(section):
    text = PAGE.split(f"## {section}\n")[1].split("\n## ")[0]
    return [
        x for row in re.findall(r"^\|.*", text, re.MULTILINE) for x in re.findall("`(.*?)`", row)
    ]


@pytest.mark.parametrize(("status", "claim", "assumed"), EXAMPLES)
def test_example(status, claim, assumed):
    assume = re.findall("assume (.*)", assumed)
    if status == "refused":
        with pytest.raises(InputError):
            verify(claim, assume)
    else:
        assert verify(claim, assume).status == status


@pytest.mark.parametrize("assumption", in_table("Assumptions"))
def test_assumption_is_read(assumption):
    assert claim_reader("1 = 1", [assumption]).likeliest().terms


@pytest.mark.parametrize("formula", in_table("Operations") + in_table("Symbols and indices"))
def test_notation_is_read(formula):
    assert read(Scope(), parse(formula)).terms


def test_the_limits_are_the_real_ones():
    stated = re.findall(r"\| ([\d,]+) \|$", PAGE, re.MULTILINE)
    limits = "MAX_LENGTH", "MAX_NESTING", "MAX_FACTORS", "MAX_DIGITS", "MAX_EXPONENT"
    assert stated == [f"{getattr(syntax, limit):,}" for limit in limits]
    assert syntax.MAX_SIZE == syntax.MAX_EXPONENT

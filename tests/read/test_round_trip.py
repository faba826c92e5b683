"""What `show.latex` prints, the reader reads back as the same term."""

import json
from pathlib import Path

import pytest

from symreg.read import Misfit, claim_reader
from symreg.show import declarations, latex
from symreg.terms import Op, Term, build
from symreg.terms.walk import rewrite, size_symbols, subterms, symbols

ROWS = [
    json.loads(line)
    for path in sorted((Path(__file__).parent.parent / "data").glob("*claims*.jsonl"))
    for line in path.read_text(encoding="utf-8").splitlines()
]


def one_exponential(term):
    """exp(x) and e^x print alike."""
    if term.op is Op.POW and term.args[0] is build.E:
        return build.function("exp", term.args[1])
    return term


def read_back(claim):
    parts = list(subterms(claim.goal, *claim.facts))
    known = [part for part in parts if part.op is Op.SYMBOL and not part.is_scalar]
    whole = {*"ijkl", *(size.data for size in size_symbols(claim.goal))}
    known += [x for x in symbols(claim.goal) if x.is_scalar and x.data not in whole]
    families = {part.data: part for part in parts if part.op is Op.MEMBER and not part.is_scalar}
    members = [Term(Op.MEMBER, (build.symbol("i"),), x.data, x.shape) for x in families.values()]
    assumptions = [*declarations([*known, *members]), *map(latex, claim.facts)]
    return claim_reader(latex(claim.goal), assumptions).likeliest().claim


def printable():
    for row in ROWS:
        try:
            yield pytest.param(
                claim_reader(row["claim"], row["assume"]).likeliest().claim, id=row["id"]
            )
        except Misfit:
            continue


@pytest.mark.parametrize("claim", list(printable()))
def test_a_printed_claim_reads_back_the_same(claim):
    again = read_back(claim)
    assert rewrite(again.goal, one_exponential) is rewrite(claim.goal, one_exponential)

"""The speed benchmark runs, and its inputs are what it says. Nothing here is timed."""

import re

import pytest

import symreg
from benchmarks import speed, speed_inputs


def test_a_job_gets_a_row_beside_its_target(capsys):
    speed.main(["--runs", "1", "a gradient"])
    _, _, row = capsys.readouterr().out.splitlines()
    figures = r"[\d.]+ \| [\d.]+× \| 2× \| [\d.]+× \| \d+ MB"
    assert re.fullmatch(rf"\| verify a gradient \| {figures} \| proved \|", row)


def test_a_job_that_fails_gets_no_time():
    *_, row = speed.rows([speed.verify("a slip", ["1 = 2"])], runs=1, cpu=True)
    assert row == ["verify a slip", "", "", "", "", "", "failed with exit status 1"]


@pytest.mark.parametrize("make", [speed_inputs.product, speed_inputs.long_sum, speed_inputs.chain])
def test_the_claims_are_true(make):
    claim, *assume = make(4)
    assert symreg.verify(claim, assume).status == "proved"


def test_the_documents_and_the_script_hold_real_work(tmp_path):
    # Seven displays: one is a definition, and one has two links.
    (tmp_path / "book.md").write_text(speed_inputs.book(7))
    (tmp_path / "chapter.tex").write_text(speed_inputs.chapter(1))
    (tmp_path / "chain.py").write_text(speed_inputs.script(4))
    assert len(symreg.check(tmp_path / "book.md").having("proved")) == 7
    assert len(symreg.check(tmp_path / "chapter.tex").having("proved")) == 6
    assert [step.status for step in symreg.derive(tmp_path / "chain.py").steps] == ["proved"] * 4

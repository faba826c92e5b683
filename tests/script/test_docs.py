"""The code in the tutorial and on the API page, run as a reader would."""

import re
import shlex
from pathlib import Path

import pytest

from symreg import script
from symreg.cli import main

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, info):
    pattern = rf"^```{info}\n(.*?)^```"
    return re.findall(pattern, (DOCS / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "shrunk_mean.py"
    path.write_text("".join(blocks("tutorial.md", "python")), "utf-8")
    return path


def test_the_commands_of_the_tutorial(saved):
    for line in blocks("tutorial.md", "console")[0].splitlines():
        assert main(shlex.split(line)[2:]) == 0
    assert (saved.parent / "reports" / "shrunk_mean.html").is_file()


def test_the_session_of_the_tutorial(saved):
    names = {}
    exec("".join(blocks("tutorial.md", "python session")), names)
    names["test_shrunk_mean"]()
    assert {str(symbol) for symbol in names["formula"].free_symbols} == {"y", "n", "alpha"}


def test_the_wrong_step_of_the_tutorial(saved, capsys):
    text = saved.read_text("utf-8") + blocks("tutorial.md", "python wrong")[0]
    saved.write_text(text, "utf-8")
    assert main(["derive", saved.name]) == 1
    output = capsys.readouterr().out
    assert f"shrunk_mean.py:{len(text.splitlines())}" in output and "did you mean" in output


def test_the_api_page_runs_and_names_everything():
    names = {}
    exec("".join(blocks("api.md", "python")), names)
    assert names["d"].run(figures=True).figures
    methods = [name for name in vars(script.Derivation) if not name.startswith("_")]
    words = set(re.findall(r"\w+", (DOCS / "api.md").read_text("utf-8")))
    assert {*script.__all__, *methods} - words == set()

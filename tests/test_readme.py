"""The README shows real output and links to real files."""

import re
import shlex
from pathlib import Path

import pytest

from symreg.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SESSION = re.search(r"```console\n(.*?)```", PAGES[0].read_text(encoding="utf-8"), re.S)[1]


@pytest.mark.parametrize("example", SESSION.split("$ ")[1:], ids=lambda text: text.split()[1])
def test_the_output_shown_is_what_the_command_prints(example, capsys):
    command, *shown = example.splitlines()
    main(shlex.split(command)[1:])
    printed = capsys.readouterr().out.splitlines()
    assert [line for line in shown if line != "..." and line not in printed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []

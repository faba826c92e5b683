"""Plant single mistakes in the links that `check` proves, and count how many it then catches.

    python benchmarks/plant_mistakes.py FOLDER [--each 2] [--seed 0]

The folder is copied first. A mistake counts if it changes the right side of a proved link; one
after which the link is still proved is listed as neutral, to be looked at.
"""

import argparse
import json
import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from symreg.documents import Finding, Report, check

MISTAKES = {
    r"\+": "-",
    r"(?<![{^])-": "+",
    r"\^(T|\\top|\{T\}|\{\\top\}|\\mathrm\{T\})": "",
    r"\^(2|\{2\})": "",
    r"\^\{-1\}": "",
    r"(?<![\d_^.])2(?![\d.])": "3",
    r"(?<=[=])(?=\s*[\\a-zA-Z(])": " 2",
}


def with_line(text: str, finding: Finding, line: str | None = None) -> tuple[str, str]:
    """The finding's line in a file's text, and that text with `line` in its place."""
    notebook = json.loads(text) if finding.cell else None
    cell = notebook["cells"][finding.cell - 1] if notebook and finding.cell else None
    lines = ("".join(cell["source"]) if cell else text).split("\n")
    old = lines[finding.line - 1]
    lines[finding.line - 1] = old if line is None else line
    if cell:
        cell["source"] = "\n".join(lines)
    return old, json.dumps(notebook) if cell else "\n".join(lines)


def spoiled(line: str) -> Iterator[str]:
    for pattern, replacement in MISTAKES.items():
        for found in re.finditer(pattern, line):
            yield line[: found.start()] + replacement + line[found.end() :]


def outcome(before: Report, after: Report, target: Finding) -> str | None:
    """None if the edit did not change the target link, or changed one before it too."""
    if len(before.findings) != len(after.findings):
        return None
    changed = [(old, new) for old, new in zip(before, after) if old.latex != new.latex]
    if not changed or changed[0][0] != target:
        return None
    if any(new.status == "refuted" and old.status != "refuted" for old, new in changed):
        return "caught"
    return "neutral" if changed[0][1].status == "proved" else "missed"


def plant(folder: Path, each: int, chance: random.Random) -> Counter[str]:
    tally: Counter[str] = Counter()
    for name in dict.fromkeys(finding.file for finding in check(folder)):
        path, before = Path(name), check(name)
        original = path.read_text(encoding="utf-8")
        for target in before.having("proved"):
            lines = list(spoiled(with_line(original, target)[0]))
            chance.shuffle(lines)
            planted = 0
            for line in lines[: 4 * each]:
                path.write_text(with_line(original, target, line)[1], encoding="utf-8")
                after = check(path)
                if result := outcome(before, after, target):
                    tally[result] += 1
                    planted += 1
                    if result != "caught":
                        print(result, after.findings[before.findings.index(target)], flush=True)
                if planted == each:
                    break
        path.write_text(original, encoding="utf-8")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--each", type=int, default=2, help="mistakes for each proved link")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(
            options.folder, Path(scratch, "notes"), copy_function=shutil.copyfile
        )
        tally = plant(Path(copy), options.each, random.Random(options.seed))
    wrong = tally["caught"] + tally["missed"]
    print(f"caught {tally['caught']} of {wrong}; {tally['neutral']} more edits were neutral")


if __name__ == "__main__":
    main()

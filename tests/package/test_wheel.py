"""symreg as it is installed: a wheel, built from the source distribution and run elsewhere."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "-n", "-o", folder, ROOT], check=True)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_has_every_file_and_adds_only_symreg(wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    homes = {ROOT / "symreg": "symreg", ROOT / "derivations": "symreg/derivations"}
    assert packed == {
        f"{home}/{path.relative_to(folder).as_posix()}"
        for folder, home in homes.items()
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_main_job_runs_outside_the_checkout(wheel, tmp_path):
    site, work = tmp_path / "site", tmp_path / "work"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target"]
    subprocess.run([*install, site, wheel], check=True)
    work.mkdir()

    def run(*command, status=0):
        # The wheel comes first on the path; its dependencies are those of this environment.
        environment = os.environ | {"PYTHONPATH": str(site)}
        done = subprocess.run(command, cwd=work, env=environment, stdout=subprocess.PIPE)
        assert done.returncode == status
        return done.stdout.decode()

    symreg = site / "bin" / "symreg"
    (record,) = json.loads(run(sys.executable, "-m", "symreg", "derive", "bagging", "--json"))
    assert record["ok"]
    assert Path(record["steps"][0]["file"]).is_relative_to(site)

    run(symreg, "report", "bagging")
    page = (work / "reports" / "bagging.html").read_text(encoding="utf-8")
    assert "<math" in page and "@font-face" in page
    run(symreg, "report", "bagging", "--format", "tex")
    assert rb"\end{document}" in (work / "reports" / "bagging.tex").read_bytes()

    assert run(symreg, "verify", "(AB)^T = B^T A^T").startswith("proved")
    (work / "notes.md").write_text("Expanding,\n\n$$(a + b)^2 = a^2 + ab + b^2$$\n")
    assert run(symreg, "check", "notes.md", status=1).startswith("notes.md:3: refuted")

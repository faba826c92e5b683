import textwrap

import pytest

from symreg.script import Derivation


@pytest.fixture
def d():
    return Derivation("A test")


@pytest.fixture
def script(tmp_path):
    """Writes a script whose own text starts on line 3."""

    def write(body, name="mine"):
        path = tmp_path / f"{name}.py"
        start = "from symreg.script import *\nd = Derivation(); x, y = d.scalars('x y')\n"
        path.write_text(start + textwrap.dedent(body).lstrip("\n"), encoding="utf-8")
        return path

    return write

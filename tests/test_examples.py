from pathlib import Path

import pytest

import symreg

EXAMPLES = sorted((Path(__file__).parents[1] / "examples").glob("*.py"))


@pytest.mark.parametrize("script", EXAMPLES, ids=lambda script: script.stem)
def test_example_is_proved_and_passes_its_checks(script):
    record = symreg.assert_derivation(script)
    assert record.results and record.checks and record.pitfalls

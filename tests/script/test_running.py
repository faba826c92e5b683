"""Scripts as files: finding, loading, settings, cross-checks and errors."""

import json
import subprocess
import sys
from fractions import Fraction
from importlib import import_module

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from symreg.catalogue import catalogue, find
from symreg.errors import InputError
from symreg.script import Trial
from symreg.script.load import derive, derive_each
from symreg.testing import assert_derivation

DOUBLING = """
    d.assume(x > 0)
    d.settings({x: 1})
    twice = d.result("twice", d.step(x + x == 2 * x, "Count."))
    @d.check(twice)
    def adding(trial):
        trial.value("twice", twice.evaluate(x=trial["x"]))
        trial.value("drawn", trial.rng.random())
        trial.compare("sum", twice.evaluate(x=trial["x"]), trial["x"] + trial["x"])
"""
CHECKING = "d.step(x == x, '')\n@d.check()\ndef f(trial):\n  "


def test_the_catalogue_is_in_lecture_order():
    names = [header.name for header in catalogue()]
    order = ["taylor", "quadratic_approximation", "ridge", "early_stopping", "legendre"]
    assert sorted(order, key=names.index) == order
    assert len({(header.lecture, header.part) for header in catalogue()}) == len(names)


def test_listing_imports_no_engine():
    code = (
        "import sys; from symreg.catalogue import catalogue; catalogue();"
        "sys.exit(bool({'numpy', 'sympy', 'symreg.terms'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("rigde", "did you mean 'ridge'"),
        ("early", "did you mean 'early_stopping'"),
        ("zzz", "there are: .*ridge"),
        ("missing.py", "no such file"),
    ],
)
def test_a_mistyped_name(name, message):
    with pytest.raises(InputError, match=message):
        find(name)


def test_the_header_is_read_as_editors_save_it(script):
    path = script(DOUBLING, "café")
    header = '# note\n"""Größe\n\nWhy it\nmatters.\n"""\n'
    path.write_text(header + path.read_text("utf-8"), encoding="utf-8-sig", newline="\r\n")
    record = derive(path)
    assert (record.name, record.title, record.introduction) == ("café", "Größe", "Why it matters.")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("d.step(x == z, '')", "mine.py:3: NameError: name 'z'"),
        ("\nx = 1\ndef f(:", "mine.py:4: invalid syntax"),
        ("d.step(d.vector('v', y) + 1 == 0, '')", "mine.py:3: cannot add"),
        ("d.define(x, 1)\nd.define(x, 2)", "mine.py:4: x is defined already"),
        ("d.define(x, x + 1)\nd.step(x == 1, '')", "mine.py:[34]: x is defined in terms of itself"),
        ("d.workout(x, '')", "mine.py:3: .*did you mean 'work_out'"),
        ("import numpy; numpy.sign(x)", "mine.py:3: .*not NumPy's"),
        ("raise SystemExit(0)", "mine.py:3: SystemExit"),
        ("d.use('mine.py', 'a')", "mine.py:3: mine uses a result of its own"),
        ("d.step(x == x, '')\n@d.check()\ndef f(trial):\n  1 / 0", "mine.py:6: ZeroDivisionError"),
        ("d.step(x == x, '')\n@d.check()\ndef f(trial):\n  pass", "mine.py:4: .* compares nothing"),
        ("d.step(x == x, '')\n@d.check\ndef f(trial):\n  pass", r"mine.py:4: write @check\("),
        (CHECKING + "trial.compare(1.0, 1.0, 1e-3)", "mine.py:6: expected text"),
        (CHECKING + "trial.compare('', x, 1.0)", "mine.py:6: .*compare numbers"),
        ("e = Derivation()", "this makes 2"),
        ("", "has no steps"),
    ],
)
def test_an_error_in_a_script_names_its_line(script, body, message):
    with pytest.raises(InputError, match=message):
        derive(script(body))


def test_a_script_can_use_a_script_and_a_module_beside_it(script, tmp_path):
    script(DOUBLING, "base")
    (tmp_path / "words_beside.py").write_text("WHY = 'Again.'")
    body = "from words_beside import WHY\nd.then(d.use('base.py', 'twice'), x * 2, WHY)"
    steps = derive(script(body)).steps
    assert [(step.status, step.source) for step in steps[1:]] == [
        ("proved", "base"),
        ("proved", ""),
    ]


def test_a_cross_check_can_import_the_module_beside_its_script(script, tmp_path):
    (tmp_path / "solver_beside.py").write_text("ANSWER = 2")
    body = "from solver_beside import ANSWER; trial.compare('', 2, ANSWER)"
    assert derive(script(CHECKING + body)).ok and str(tmp_path) not in sys.path


def test_a_script_can_define_a_dataclass(script):
    body = "import dataclasses\n@dataclasses.dataclass\nclass Fit:\n  slope: 'float'\n"
    assert derive(script(body + "d.step(x == x, '')")).ok


def test_one_item_can_stand_for_a_list_and_a_list_for_several(script):
    body = """
        d.settings({x: 1}, subject_to=x > 0)
        with d.suppose([x > 0, y > 0]):
            d.step(x * y > 0, "")
        d.pitfall("", x == y, "", on=let(x, 1))
    """
    assert derive(script(body)).ok
    with pytest.raises(InputError, match="breaks the assumption x > 0"):
        derive(script(body), {"x": 0})


def test_a_comparison_in_a_figure_is_not_lost(script):
    path = script(
        "d.step(x == x, '')\n@d.figure('', '')\ndef f(trial):\n"
        "  trial.compare('', 1, 2)\n  return Panel('x', 'y', [])"
    )
    with pytest.raises(InputError, match="mine.py:4: .*move it to a @check"):
        derive(path, figures=True)


def test_a_wrong_step_is_reported_with_its_place_and_a_fix(script):
    path = script("d.step((x + y) * (x - y) == x**2 + y**2, 'Expand.')")
    (step,) = derive(path).steps
    assert (step.status, step.place.file, step.place.line) == ("refuted", str(path), 3)
    with pytest.raises(AssertionError) as failure:
        assert_derivation(path)
    for part in ("mine.py:3: refuted", str(step.verdict.counterexample), step.verdict.suggestion):
        assert part in str(failure.value)


def test_a_failed_check_fails_the_assertion(script):
    assert assert_derivation(script(DOUBLING)).ok
    with pytest.raises(AssertionError, match="mine.py:10: cross-check failed  sum: error 1.0e"):
        assert_derivation(script(DOUBLING.replace('+ trial["x"]', "+ 2")))


@pytest.mark.parametrize(("given", "twice"), [("3", 6), ("1e-2", 0.02), ("1/4", 0.5), (2.5, 5)])
def test_settings_change_the_numbers(script, given, twice):
    assert derive(script(DOUBLING), {"x": given}).values["twice"] == twice


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"x": "-1"}, "x = -1 breaks the assumption x > 0"),
        ({"x": "nan"}, "needs a number"),
        ({"x": "1/0"}, "needs a number"),
        ({"x": "two"}, "needs a number"),
        ({"rate": 1}, "there are: x"),
    ],
)
def test_bad_settings_are_refused(script, settings, message):
    with pytest.raises(InputError, match=message):
        derive(script(DOUBLING), settings)


@pytest.mark.parametrize(
    "assumption", ["diff(y**2, y, at=x) > 0", "Cov(x, x) >= 0", "x * norm(ones(y)) > 0"]
)
def test_an_assumption_that_numbers_cannot_settle_does_not_stop_the_run(script, assumption):
    path = script(f"d.assume([{assumption}, x < 5]); d.settings({{x: 1}})")
    assert derive(path).settings == {"x": 1}
    with pytest.raises(InputError, match="breaks the assumption x < 5"):
        derive(path, {"x": 7})


def test_a_default_is_kept_as_a_plain_number(d):
    d.settings({"k": np.int64(3), "p": Fraction(1, 4), "rate": 1.0})
    assert json.dumps(d.run().settings) == '{"k": 3, "p": 0.25, "rate": 1.0}'
    with pytest.raises(InputError, match="needs a number"):
        d.settings({"k": d.scalar("n")})


def test_the_seed_fixes_the_random_numbers(script):
    drawn = [derive(script(DOUBLING), seed=seed).values["drawn"] for seed in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2]


def test_each_derivation_takes_the_settings_that_it_knows(script, capfd):
    paths = [script(DOUBLING, "first"), script("print('hi'); d.step(x == x, '')", "second")]
    assert [record.settings for record in derive_each(paths, {"x": "2"})] == [{"x": 2}, {}]
    assert capfd.readouterr().out == ""
    with pytest.raises(InputError, match="no setting is called 'z'"):
        derive_each(paths, {"z": 1})


def test_figures_are_drawn_only_when_asked_for(script):
    path = script("d.step(x == x, '')\nd.figure('', '')(lambda trial: Panel('x', 'y', []))")
    assert [len(derive(path, figures=wanted).figures) for wanted in (False, True)] == [0, 1]


@pytest.mark.parametrize(
    ("symbolic", "numeric", "causes", "passed"),
    [
        (1 + 1e-15, 1, {}, True),
        (1 + 1e-12, 1, {}, False),
        (1 + 1e-12, 1, {"condition": 1e3}, True),
        (1.05, 1, {"standard_error": 0.01}, True),
        (1.07, 1, {"standard_error": 0.01}, False),
        ([1, 2.1], [1.5, 2], {"truncation": np.array([1, 0.01])}, False),
        ([0, 0], [0, 0], {}, True),
        ([1, np.nan], [1, 1], {}, False),
        (1, np.inf, {}, False),
        (1, 2, {"condition": np.inf}, False),
    ],
)
def test_tolerances(symbolic, numeric, causes, passed):
    trial = Trial("test", 0, {})
    trial.compare("", symbolic, numeric, **causes)
    assert trial.checks[0].passed is passed


def test_arrays_of_different_shapes_are_not_compared():
    with pytest.raises(InputError, match="shapes"):
        Trial("test", 0, {}).compare("", np.ones((3, 1)), np.ones(3))


def test_a_cross_check_runs_on_one_thread_and_leaves_the_limit_as_it_was(d):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    x = d.scalar("x")

    @d.check(d.result("double", d.step(x + x == 2 * x, "")))
    def counts(trial):
        trial.compare("threads", 1, max(threads()))

    import_module("numpy")
    with threadpool_limits(2, "blas"):
        before = threads()
        assert d.run().ok and threads() == before

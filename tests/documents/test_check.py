import json
import re
import shlex
from pathlib import Path

import pytest

from symreg.cli import main
from symreg.documents import check, run
from symreg.documents.trial import attempt
from symreg.errors import InputError, SoundnessError

GRADIENT = r"$$\nabla_x x^T A x = 2Ax$$"
WRONG = "$$(a+b)^2\n= a^2 + ab + b^2$$\n"


def statuses(report):
    return [finding.status for finding in report]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$z = wx$, so $\frac{dz}{dw} = x$.", ["given", "proved"]),
        (r"$$2z = 2wx$$ where $z = wx$.", ["proved", "given"]),
        (r"$z = x$. Now let $z = 2x$. Then $z + z = 4x$.", ["given", "given", "proved"]),
        (r"$w \leftarrow w - g$ and $e^x \approx 1 + x$", ["given", "unchecked"]),
        (r"$\frac{\partial}{\partial w} (y - g)^2 = 0$", ["unchecked"]),
        (r"$2x - 2a = 0$, so $x = a$.", ["given", "proved"]),
        ("$$a(b + c) =$$\n\n$$ab + ac$$\n\n$$= ac + ab$$", ["proved", "proved"]),
        (r"$\unknown{x} = 1$ and $x + x = 2x$", ["unchecked", "proved"]),
        (r"$\sigma^2 = a + b$, so $2\sigma^2 - b = 2a + b$.", ["given", "proved"]),
        (r"$$p(x) \propto e^{-(x-m)^2} \propto e^{2mx - x^2}$$", ["unchecked", "proved"]),
        (r"$$\ln p(x) = (x - m)^2 + C = x^2 - 2mx + C$$", ["given", "proved"]),
        (r"$$\arg\max_x -2(x - m)^2 = \arg\min_x (x - m)^2$$", ["proved"]),
        (r"$C = 2$. Then $$f = x + x = 2x + C$$", ["given", "given", "unchecked"]),
        ("$$AB = BA$$", ["unchecked"]),
        ("$(a+b)^2 = a^2 + b^2$ since $(a+b)(a+b) = a^2 + b^2$", ["unchecked", "unchecked"]),
        (
            r"$$a(b + c) \\ = ab + ac \mbox{ using $u = v$} \\ = ac + ab \text{ for } x$$",
            ["proved", "given", "proved"],
        ),
        ("$$g = f(ta + (1 - t)b) = t f(a) + (1 - t) f(b)$$", ["given", "unchecked"]),
        (r"$x^2 = a^2$, so $x = a$.", ["unchecked", "given"]),
        (GRADIENT, ["conditional"]),
        ("Let $A$ be symmetric. In general, " + GRADIENT, ["conditional"]),
        ("If $A$ is symmetric, then " + GRADIENT, ["proved"]),
        ("<!-- symreg: assume A symmetric -->\n" + GRADIENT, ["proved"]),
        ("$A$ is symmetric.\n\n<!-- symreg: reset -->\n" + GRADIENT, ["conditional"]),
        (
            r"$A$ is symmetric. Let $A \in \mathbb{R}^{n \times n}$. " + GRADIENT,
            ["given", "conditional"],
        ),
        ("<!-- symreg: ignore -->\n" + WRONG + WRONG, ["given", "refuted"]),
        (WRONG.strip() + " <!-- symreg: ignore -->\n" + WRONG, ["given", "refuted"]),
    ],
)
def test_roles(checked, text, expected):
    assert statuses(checked(text)) == expected


def test_a_declared_property_is_not_traded_for_another(checked):
    text = r"$$(Q \Lambda Q + I)^{-1} x = [Q (\Lambda + I) Q^T]^{-1} x$$"
    (finding,) = checked(text, assume="Q orthogonal")
    assert (finding.status, finding.suggestion) == ("refuted", "did you mean QΛQᵀ?")


def test_shapes_are_learnt_from_use(checked):
    form = r"$(\mathbf{w} - \mathbf{v})%s \mathbf{H} (\mathbf{w} - \mathbf{v})$"
    (finding,) = checked(f"{form % '^T'}\n\nand again\n\n{form % ''}")
    assert (finding.status, finding.line) == ("refuted", 5)


def test_pasted_text_gives_the_findings_of_typed_text(checked):
    typed = "Let $\\alpha \\geq 0$.\n\n$$(\\alpha - b)^2\n= \\alpha^2 - 2\\alpha b - b^2$$\n"
    pasted = "\ufeffLet\u00a0$α ≥ 0$.\r\n\r\n$$(α\u00a0− b)²\r\n= α² − 2αb − b²$$\r\n"
    for text in (typed, pasted):
        assert [(f.line, f.status) for f in checked(text)] == [(1, "given"), (4, "refuted")]


def test_a_stray_display_sign_does_not_swap_prose_and_maths(checked):
    report = checked("$$a = b\n\nThen we find\n\n$$x + x = 2x$$\n")
    assert statuses(report) == ["proved"]
    assert "a.md:1: no $$ closes this formula" in report.warnings[0]


def test_a_comment_that_cannot_be_read_is_reported(checked):
    report = checked("<!-- symreg: assume A wobbly -->\n$x + x = 2x$")
    assert statuses(report) == ["proved"]
    assert "a.md:1: comment not used" in report.warnings[0]


@pytest.mark.parametrize(
    "formula", ["(" * 5000 + "x" + ")" * 5000, "9^{9^{9^9}}", "x + " * 20000 + "x"], ids=len
)
def test_a_formula_past_a_limit_is_unchecked(checked, formula):
    report = checked(rf"\[ {formula} = 1 + 1 \] $x + x = 2x$", "a.tex")
    assert statuses(report) == ["unchecked", "proved"]


def test_one_bad_file_does_not_stop_the_rest(tmp_path):
    (tmp_path / "a.ipynb").write_text("{")
    with pytest.raises(InputError, match="not a whole notebook"):
        check(tmp_path)
    (tmp_path / "b.md").write_text("$x + x = 2x$")
    report = check(tmp_path)
    assert (statuses(report), len(report.errors), report.ok) == (["proved"], 1, False)


def test_a_bug_in_one_formula_does_not_stop_the_rest(tmp_path, monkeypatch):
    def judge(claim, **budget):
        raise SoundnessError("both proved and refuted")

    monkeypatch.setattr(attempt, "judge", judge)
    (tmp_path / "a.md").write_text("$z = 3$\n\n$7u + 7u = 14u$\n\n$w = z$")
    report = check(tmp_path)
    assert statuses(report) == ["given", "given"]
    assert "a.md:3: symreg has a bug (SoundnessError)" in report.errors[0]


def test_several_cores_give_the_same_report(tmp_path, monkeypatch):
    for name in "abc":
        (tmp_path / f"{name}.md").write_text(WRONG + GRADIENT)
    monkeypatch.setattr(run, "FORMULAS_WORTH_A_PROCESS", 0)
    assert check(tmp_path, parallel=True) == check(tmp_path)


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [(WRONG, [], 1), (GRADIENT, [], 0), (GRADIENT, ["--strict"], 3), (r"\input{a}", [], 2)],
)
def test_exit_status(tmp_path, text, options, status):
    (tmp_path / "a.tex").write_text(text)
    assert main(["check", str(tmp_path), *options]) == status


def test_json_and_the_page(tmp_path, capsys):
    cell = {"cell_type": "markdown", "source": WRONG + r"$\text{<b>} \foo = 1$"}
    path, page = tmp_path / "<i>.ipynb", tmp_path / "out.html"
    path.write_text(json.dumps({"cells": [cell]}))
    main(["check", str(path), "--json", "--html", str(page)])
    first = json.loads(capsys.readouterr().out)["findings"][0]
    assert (first["file"], first["cell"], first["line"]) == (str(path), 1, 2)
    assert (first["latex"], first["status"]) == ("(a+b)^2 = a^2 + ab + b^2", "refuted")
    html = page.read_text(encoding="utf-8")
    assert "<math" in html and "<b>" not in html and "<i>" not in html


def test_the_manual(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "check.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)
    first = dict(reversed(blocks))
    monkeypatch.chdir(tmp_path)
    for name, kind in (("notes.md", "markdown"), ("symreg.toml", "toml")):
        Path(name).write_text(first[kind], encoding="utf-8")
    Path("macros.tex").write_text("")
    command, _, output = first["console"].partition("\n")
    assert main(shlex.split(command)[2:]) == 1
    assert capsys.readouterr().out == output
    for line in re.findall(r"^(?:\s*(?:- run|entry): )?symreg (check .*)", manual, re.MULTILINE):
        assert main(shlex.split(line)) == 1
    exec(first["python"], {})
    assert "4 did you mean" in capsys.readouterr().out


def test_each_link_of_a_side_that_does_not_fit_keeps_its_line(checked):
    declared = r"Let $X \in \mathbb{R}^{n \times d}$ and $y \in \mathbb{R}^n$."
    report = checked(f"{declared}\n$$g\n= X y\n= 2 X^T y - X^T y$$")
    assert [(f.line, f.status) for f in report][2:] == [(3, "refuted"), (4, "unchecked")]


@pytest.mark.parametrize("width", [28, 128, "d"])
def test_a_bias_may_be_broadcast_over_rows_of_any_length(checked, width):
    declared = rf"Let $H \in \mathbb{{R}}^{{64 \times {width}}}$, $b \in \mathbb{{R}}^{{{width}}}$."
    *_, finding = checked(f"We use column vectors. {declared} $$Z = H + b$$")
    assert finding.status == "unchecked" and "broadcast" in finding.message


@pytest.mark.parametrize(
    ("before", "x"),
    [
        (r"Take $x = c e_1$. If $x \in \mathbb{R}^n$, then", "x"),
        ("A norm has $\\|x\\| = 0$ if and only if $x = 0$.\n\nNext,", "x"),
        ("$$\\|x\\| = 0 \\iff x = \\mathbf{0}$$\n\nNext,", "x"),
        ("The other bound comes from trying $y = x$.\n\nNext,", "x - y"),
    ],
)
def test_a_special_case_does_not_prove_a_later_link(checked, before, x):
    report = checked(rf"{before} $$\|{x}\|_1 = \|{x}\|_2$$")
    assert statuses(report)[-1] not in ("proved", "tested")


def test_a_definition_from_another_paragraph_is_named(checked):
    (proved,) = checked("Put $H = X^T X$.\n\nThen $$H^T = H$$").having("proved")
    assert proved.message.endswith("with H as at line 1")

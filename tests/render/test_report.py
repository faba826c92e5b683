import os
import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

import symreg
from symreg import InputError

TITLE = "R&D <i>notes</i>: 100% of a_b, naïve"
PROSE = "Prose with <script>alert(1)</script>, a_b, 50% &"
PRICES = r"It costs $5 or $6, {braces} #1"


def written(target, out, **options):
    return symreg.report(target, out=out, **options).paths[0]


@pytest.fixture
def pdf_text(needs):
    needs("pdflatex")
    program = needs("pdftotext")
    return lambda path: " ".join(subprocess.check_output([program, path, "-"]).decode().split())


def test_the_page_works_offline_on_a_phone_and_a_desktop(course, tmp_path, browse):
    page = written(course / "course.toml", tmp_path)
    source = page.read_text(encoding="utf-8")
    assert "<script" not in source
    assert all(
        link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="(.*?)"', source)
    )
    for seen in browse(page):
        assert seen["fonts"] == ["loaded"] and seen["images"] == [True]
        assert seen["formulas"] > 20
        assert [seen[k] for k in ("sideways", "untypeset", "clipped", "dead_links")] == [0] * 4
        assert all(words in seen["text"] for words in (TITLE, PROSE, PRICES))


def test_the_pdf_keeps_text_as_text(course, tmp_path, pdf_text):
    text = pdf_text(written(course / "course.toml", tmp_path, format="pdf"))
    assert all(words in text for words in (TITLE, PROSE, PRICES, "Équipe <7> & co", "[U+4E2D]"))
    assert "From (1.2)" in text and "??" not in text
    assert [path.name for path in tmp_path.iterdir()] == ["course.pdf"]


def test_the_article_has_no_overfull_line(course, tmp_path, compile_tex):
    assert compile_tex(written(course / "course.toml", tmp_path, format="tex")) == []


def test_slides_uncover_a_step_at_a_time(course, tmp_path, compile_tex, pdf_text):
    slides = written(course / "course.toml", tmp_path, format="beamer")
    assert slides.name == "course-slides.tex" and compile_tex(slides) == []
    text = pdf_text(slides.with_suffix(".pdf"))
    assert TITLE in text and "Words for the slide" in text and "Words for the page" not in text
    assert r"\begin{uncoverenv}<2->" in slides.read_text(encoding="utf-8")


def test_markdown_keeps_text_as_text(course, tmp_path):
    source = written(course / "course.toml", tmp_path, format="md").read_text(encoding="utf-8")
    page = MarkdownIt().enable("table").render(source)
    assert "<h1>R&amp;D &lt;i&gt;notes&lt;/i&gt;: 100% of a_b, naïve</h1>" in page
    assert "<td>*a | b</td>" in page and "*stars* [a](b)" in page and "<script" not in page
    assert all((tmp_path / image).is_file() for image in re.findall(r'<img src="(.*?)"', page))


@pytest.mark.parametrize("format", ["html", "tex"])
def test_the_seed_decides_the_bytes(course, tmp_path, format):
    def files(name, seed):
        symreg.report(course / "shrink.py", out=tmp_path / name, format=format, seed=seed)
        return [path.read_bytes() for path in sorted((tmp_path / name).rglob("*.*"))]

    assert files("a", 1) == files("b", 1) != files("c", 2)


@pytest.mark.parametrize("format", ["html", "tex", "beamer", "md"])
def test_a_failure_is_plain_to_see(course, tmp_path, format, compile_tex):
    path = written(course / "wrong.py", tmp_path, format=format)
    source = path.read_text(encoding="utf-8")
    assert all(words in source for words in ("Not everything here", "Refuted: ", "FAILED"))
    assert path.suffix != ".tex" or compile_tex(path) == []


def test_a_step_that_rests_on_a_false_premise_is_nowhere_called_proved():
    d = symreg.Derivation()
    A, Q, L = (d.matrix(name, *d.scalars("n n")) for name in "AQL")
    d.cite("spectral theorem", A, Q, L)
    d.result("symmetric", d.step(A == A.T, ""))
    page = d.run()._repr_html_().partition("</style>")[2]
    assert "not established" in page and "proved" not in page.lower()


def test_a_script_can_have_a_list_and_a_displayed_formula():
    d = symreg.Derivation()
    d.say("""Two cases:
        - the first, with $a
        - b$ in it
        - the second

        So $$ c
        - 1 $$ is left.""")
    record = d.run()
    page, lines = record._repr_html_(), [line.strip() for line in str(record).splitlines()]
    assert page.count("<li>") == 2 and "<li>the second</li>" in page
    assert {"- the first, with a − b in it", "- the second", "So c − 1 is left."} <= set(lines)


def test_symbols_are_renamed_everywhere(course, tmp_path):
    source = written(course / "course.toml", tmp_path, format="md").read_text(encoding="utf-8")
    assert "alpha" not in source and r"The weight against $`\lambda`$" in source
    assert "(λ = 0.5, seed 0)" in source


@pytest.mark.parametrize(
    ("names", "message"), [("a = 'w'", "renaming gives w and a one name"), ("Z = 'Y'", "uses 'Z'")]
)
def test_a_renaming_that_merges_or_misses_is_refused(course, tmp_path, names, message):
    shutil.copy(course / "shrink.py", tmp_path)
    outline = tmp_path / "merge.toml"
    outline.write_text(f"title = 'T'\n[symbols]\n{names}\n[[section]]\nderivations = ['shrink.py']")
    with pytest.raises(InputError, match=message):
        written(outline, tmp_path)


@pytest.mark.parametrize("format", ["md", "tex"])
def test_check_proves_the_steps_of_the_notes_and_skips_the_pitfall(course, tmp_path, format):
    findings = symreg.check(written(course / "course.toml", tmp_path, format=format)).findings
    statuses = [finding.status for finding in findings]
    assert "refuted" not in statuses and statuses.count("proved") >= 4


def test_a_template_can_extend_the_built_in_one(course, tmp_path):
    (tmp_path / "notes.md.j2").write_text(
        '{% extends "symreg/notes.md.j2" %}{% block header %}My {{ notes.title }}\n{% endblock %}'
    )
    notes = written(course / "wrong.py", tmp_path, format="md", templates=tmp_path)
    assert notes.read_text(encoding="utf-8").startswith("My A slip")


@pytest.mark.parametrize("template", ["\n{{ notes.titel }}", "\n{% if %}", "\n{% include 'no' %}"])
def test_a_broken_template_is_named_with_its_line(course, tmp_path, template):
    (tmp_path / "notes.md.j2").write_text(template)
    with pytest.raises(InputError, match=r"notes\.md\.j2:2: "):
        written(course / "wrong.py", tmp_path, format="md", templates=tmp_path)


@pytest.mark.parametrize(
    "mark",
    ["Line([1, 2], [1])", "Points([1], [1], colour='red')", "[1, 2]", r"Rule(1, label='$\beta$')"],
)
def test_a_figure_that_cannot_be_drawn_is_named_with_its_line(tmp_path, mark):
    (tmp_path / "mine.py").write_text(
        "from symreg.script import *\nd = Derivation(); d.step(d.scalar('x') ** 2 >= 0, '')\n"
        f"d.figure('', '')(lambda trial: [Panel('x', 'y', [{mark}])] * 2)"
    )
    (tmp_path / "week.toml").write_text(
        "title = 'T'\nsymbols = { x = 'z' }\n[[section]]\nderivations = ['mine.py']"
    )
    with pytest.raises(InputError, match=r"mine\.py:3: "):
        written(tmp_path / "week.toml", tmp_path)


def test_a_folder_that_overrides_nothing_is_refused(course, tmp_path):
    with pytest.raises(InputError, match="holds none of the templates"):
        written(course / "wrong.py", tmp_path, templates=tmp_path)


def test_a_pdf_without_tex_says_what_to_do(course, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="needs pdflatex.*--format tex"):
        written(course / "wrong.py", tmp_path, format="pdf")


def test_a_tex_error_is_quoted(course, tmp_path, needs):
    needs("pdflatex")
    (tmp_path / "notes.tex.j2").write_text(r"\documentclass{article}\unheardof")
    with pytest.raises(InputError, match=r"(?s)Undefined control sequence.*\\unheardof"):
        written(course / "wrong.py", tmp_path, format="pdf", templates=tmp_path)


def test_a_folder_that_cannot_be_written_is_refused_before_anything_runs(tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text("raise RuntimeError")
    monkeypatch.setattr(os, "access", lambda *_: False)  # the root user may write anywhere
    with pytest.raises(InputError, match="not a folder that you may write in"):
        written(tmp_path / "slow.py", tmp_path / "new")


def test_two_reports_may_not_share_a_file(course, tmp_path):
    shutil.copy(course / "wrong.py", tmp_path)
    with pytest.raises(InputError, match="both be written"):
        symreg.report(course / "wrong.py", tmp_path / "wrong.py", out=tmp_path)


def test_what_a_page_can_typeset_also_compiles(tmp_path, pdf_text):
    outline = tmp_path / "typed.toml"
    outline.write_text(
        r"""title = 'As typed'
        prose = '''$x \in \R$, $a \lt b$ $$50% \text{ of all }$$ $$a \\ b$$
        $$\begin{align}a &= b\end{align}$$ $$\begin{equation}a\end{equation}$$'''
        [[section]]
        table = { header = ['Name'], rows = [['$a \\ b$']] }
        """
    )
    assert "50% of all" in pdf_text(written(outline, tmp_path, format="pdf"))


def test_the_symbols_of_a_suggestion_are_set_in_a_pdf(tmp_path, pdf_text):
    outline = tmp_path / "signs.toml"
    outline.write_text("title = 'β̂'\nprose = 'Did you mean 𝟏ᵀx̄ + 𝔼[β̂] + ℒ(𝛉), in ℝ?'", "utf-8")
    text = pdf_text(written(outline, tmp_path, format="pdf"))
    assert "Did you mean 1" in text and "U+" not in text


def test_reports_named_in_other_scripts_keep_their_own_figures(course, tmp_path):
    scripts = [shutil.copy(course / "shrink.py", tmp_path / f"{name}.py") for name in "αβ"]
    symreg.report(*scripts, out=tmp_path, format="md")
    assert len(list(tmp_path.glob("*-figures"))) == 2

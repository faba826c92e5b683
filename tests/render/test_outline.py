import pytest

from symreg import InputError
from symreg.render.outline import outline_of, read_outline

MISTAKES = {
    "author = 'A'": "needs a title",
    "title = 3": "title: expected text",
    "title = 'T'\nauhtor = 'A'": "did you mean 'author'",
    "title = 'T'\n[section]": "section: expected a list",
    "title = 'T'\n[[section]]\n[[section]]\nderivations = ['rigde']": "section 2: .*'ridge'",
    "title = 'T'\n[[section]]\nderivations = ['gone.py']": "gone.py: no such file",
    "title = 'T'\n[[section]]\ntable = {header = ['a'], rows = [['b', 'c']]}": "as many cells",
    "title = 'T'\nsymbols = {w = '\\tehta'}": "not a symbol",
    'title = "$\\alpha$"': "line 1.*single quotes",
    'title = "The rate $\\theta$"': "single quotes",
    'title = "T"\nsymbols = {w = "\\beta"}': "single quotes",
    'title = "T"\nsymbols = {w = "\\nu"}': "single quotes",
}


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_is_named_with_its_file(tmp_path, text):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(InputError, match=f"a.toml: .*{MISTAKES[text]}"):
        read_outline(tmp_path / "a.toml")


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    path, text = tmp_path / "a.toml", "title = 'Été'\nprose = '''\n$a$ b\n\nc\n\td'''\n"
    path.write_bytes(text.encode())
    clean = read_outline(path)
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_outline(path) == clean


def test_a_mistyped_lecture_gets_a_hint():
    with pytest.raises(InputError, match="did you mean 'deep_learning'"):
        outline_of("deeplearning")

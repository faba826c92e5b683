import pickle

import pytest

from symreg.errors import InputError, ShapeError
from symreg.terms import ONE, SCALAR, Claim
from symreg.terms import build as b
from symreg.terms.conditions import conditions, smoothness
from symreg.terms.walk import match, substitute

m, n, i, j, s = map(b.symbol, "mnijs")
u, v, A, X = b.symbol("u", n), b.symbol("v", n), b.symbol("A", n, n), b.symbol("X", m, n)


def test_equal_terms_are_one_object_also_after_pickling():
    term = b.mul(b.transpose(u), A, v)
    assert term is b.mul(b.transpose(u), A, v) is pickle.loads(pickle.dumps(term))


def test_a_row_times_a_column_is_a_scalar_wherever_it_stands():
    assert b.mul(b.transpose(u), v).shape == SCALAR
    assert b.mul(X, b.transpose(u), v, A).shape == (m, n)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b.mul(X, X), "cannot multiply m × n by m × n"),
        (lambda: b.add(A, X), "cannot add n × n and m × n"),
        (lambda: b.inverse(X), "needs a square matrix"),
        (lambda: b.block([[A, X]]), "cannot put n × n beside m × n"),
    ],
)
def test_symbolic_sizes_are_checked(make, message):
    with pytest.raises(ShapeError, match=message):
        make()


def test_sizes_have_one_form():
    assert b.block([[A], [X]]).shape == b.block([[X], [A]]).shape


def test_substitution_does_not_capture():
    index, body, *_ = substitute(b.total(i, b.mul(i, j), ONE, n), {j: i}).args
    assert index is not i
    assert body is b.mul(index, i)


def test_matching_ignores_bound_names_and_lets_none_escape():
    pattern = b.total(i, b.mul(i, s), ONE, n)
    assert match(pattern, b.total(j, b.mul(j, m), ONE, n), [s]) == {s: m}
    assert match(pattern, b.total(j, b.mul(j, j), ONE, n), [s]) is None


def test_a_definition_falls_under_a_derivative():
    claim = Claim(b.equal(b.derivative(m, s), n), (b.define(s, b.mul(m, n)),))
    assert claim.expanded.goal.args[0] is b.derivative(m, b.mul(m, n))


def test_a_circular_definition_is_refused():
    claim = Claim(b.equal(s, ONE), (b.define(s, b.add(m, ONE)), b.define(m, b.add(s, ONE))))
    with pytest.raises(InputError, match="in terms of itself"):
        _ = claim.expanded


def test_a_branch_is_only_needed_where_it_is_chosen():
    positive, nonzero = b.relation(s, ">", b.ZERO), b.relation(s, "!=", b.ZERO)
    term = b.cases((b.div(ONE, s), positive), (b.ZERO, b.TRUE))
    assert conditions(term) == (b.implies(positive, nonzero),)


def test_a_random_argument_is_not_written_into_a_mean():
    facts = b.define(b.apply("f", [m]), b.expectation(b.mul(m, s))), b.has(s, "random")
    at_the_mean = Claim(b.equal(b.apply("f", [b.expectation(s)]), ONE), facts)
    assert at_the_mean.expanded.goal.args[0] is b.expectation(b.mul(b.expectation(s), s))
    with pytest.raises(InputError, match="cannot be random"):
        _ = Claim(b.equal(b.apply("f", [s]), ONE), facts).expanded


@pytest.mark.parametrize(
    ("name", "off_the_kink"),
    [
        ("abs", b.relation(s, "!=", b.ZERO)),
        ("floor", b.relation(b.sub(s, b.function("floor", s)), "!=", b.ZERO)),
        ("arcsin", b.relation(b.function("abs", s), "<", ONE)),
    ],
)
def test_kinks_jumps_and_ends_are_not_smooth(name, off_the_kink):
    assert list(smoothness(b.function(name, s), s)) == [off_the_kink]

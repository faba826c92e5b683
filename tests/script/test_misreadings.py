"""Ways in which a script could say one thing to its author and another to the engine."""

import math

import pytest
import sympy

from symreg.errors import InputError
from symreg.script import (
    Derivation,
    E,
    Integral,
    Limit,
    O,
    Var,
    diff,
    distributed,
    equal,
    exp,
    for_all,
    hessian,
    identity,
    independent,
    let,
    minimum,
    sign,
    sqrt,
    trace,
    unit,
)


def last(d):
    step = d.run().steps[-1]
    return step.status, [str(condition) for condition in step.conditions]


@pytest.mark.parametrize("law", [independent, lambda x, y: distributed(x, "normal", y, 1)])
def test_a_name_is_random_even_if_it_was_mentioned_before(d, law):
    x, y = d.scalars("x y")
    d.assume(E(x) == 0)
    d.assume(law(x, y))
    d.step(E(x * x) == 0, "")
    assert last(d)[0] == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        lambda x, y: diff(y, x) == 0,
        lambda x, y: Var(y) == 0,
        lambda x, y: Limit(y, x, 0) == y,
        lambda x, y: minimum(y, x) == x**2,
        lambda x, y: x == x + y * x + O(x, 2),
    ],
)
def test_an_assumed_equation_does_not_pass_for_a_definition(d, claim):
    x, y = d.scalars("x y")
    d.assume([x.is_("random"), y == x**2])
    with pytest.raises(InputError, match="y counts as constant"):
        d.step(claim(x, y), "")


def test_a_theorem_and_a_pitfall_see_no_more_of_an_assumed_equation_than_a_step(d):
    x, y = d.scalars("x y")
    d.assume(y == x**2)
    with pytest.raises(InputError, match="y counts as constant"):
        d.cite("first-order condition", y, x, 3)
    with pytest.raises(InputError, match="y counts as constant"):
        d.pitfall("It is true", diff(y, x) == 2 * x, "")


def test_a_name_can_become_random_through_a_definition(d):
    x, y, z = d.scalars("x y z")
    d.assume(z.is_("random"))
    fixed = d.step(Var(x) == 0, "")
    d.define(y, 2 * x)
    d.assume(y.is_("random"))
    d.step(Var(y) == 0, "", fixed)
    with pytest.raises(InputError, match="took x as not random"):
        d.run()


def test_a_mean_is_refused_while_nothing_is_random(d):
    x, y, mean = d.scalars("x y mu")
    with d.suppose(x.is_("random"), y.is_("random")):
        d.step(E(x * y) == E(x) * E(y), "")
    assert last(d)[0] == "refuted"
    d.define(mean, E(x))
    for claim in (E(x * y) == E(x) * E(y), Var(x) == 0, mean == x):
        with pytest.raises(InputError, match="nothing is random"):
            d.step(claim, "")


@pytest.mark.parametrize("derivative", [diff, hessian])
def test_a_third_argument_as_in_sympy_is_not_taken_for_a_point(d, derivative):
    x = d.scalar("x")
    with pytest.raises(TypeError, match="2 positional arguments"):
        derivative(x**3, x, 2)


def test_all_values_do_not_include_random_ones(d):
    x, y = d.scalars("x y")
    d.assume(x.is_("random"))
    d.step(Var(x) == 0, "", d.step(for_all(y, Var(y) == 0), "").at({y: x}))
    with pytest.raises(InputError, match="took y as not random"):
        d.run()


def test_dependence_is_followed_through_several_equations(d):
    x, y, z = d.scalars("x y z")
    d.assume([z == y + 1, y == x**2])
    with pytest.raises(InputError, match="z counts as constant"):
        d.step(diff(z, x) == 0, "")


@pytest.mark.parametrize("end", [lambda x: 1 + x, lambda x: 1 + x + O(x, 3)])
def test_a_chain_cannot_drop_or_shrink_its_remainder(d, end):
    x = d.scalar("x")
    with pytest.raises(InputError, match="must keep its remainder"):
        d.step(equal(exp(x), 1 + x + O(x, 2), end(x)), "")


def test_a_chain_may_widen_its_remainder(d):
    x = d.scalar("x")
    d.result("near", d.step(equal(exp(x), 1 + x + O(x, 2), 1 + O(x, 1)), ""))
    record = d.run()
    assert record.ok and str(record["near"].statement) == "eˣ = 1 + O(x)"


def test_a_remainder_is_not_a_value(d, other):
    x, y = d.scalars("x y")
    with pytest.raises(InputError, match="not a value"):
        d.use(other, "square", at={x: O(y, 1)})


def test_the_variable_of_a_theorem_is_a_symbol(d):
    x = d.scalar("x")
    with pytest.raises(InputError, match="must be a symbol"):
        d.cite("first-order condition", x**2, 2 * x, 0)


@pytest.mark.parametrize("theorem", ["Taylor's theorem", "equality of mixed partials"])
def test_a_kink_under_an_integral_is_not_taken_for_smooth(d, theorem):
    x, t = d.scalars("x t")
    # This is |t|/2, which has no slope at 0.
    with pytest.raises(InputError, match="is smooth in t"):
        d.cite(theorem, Integral(abs(t * x), (x, 0, 1)), t, 0)


def test_what_is_defined_cannot_become_a_size(d):
    n = d.scalar("n")
    d.define(n, 0)
    with pytest.raises(InputError, match="n is a size"):
        d.step(trace(identity(n)) >= 1, "")


def test_only_statements_are_joined(d):
    x, y = d.scalars("x y")
    with pytest.raises(InputError, match="y states nothing"):
        (x > 0) & y


def test_a_name_has_one_shape(d):
    m, n = d.scalars("m n")
    d.assume(d.matrix("A", n, n).is_("symmetric"))
    with pytest.raises(InputError, match="A has two shapes"):
        d.step(d.matrix("A", m, m).is_("symmetric"), "")


def test_a_size_cannot_be_defined(d):
    n = d.scalar("n")
    d.vector("u", n)
    with pytest.raises(InputError, match="n is a size"):
        d.define(n, 2)


def test_a_declared_size_is_natural_where_no_shape_says_so(d):
    n = d.scalar("n")
    d.vector("u", n)
    d.step(abs(n) == n, "")
    assert last(d) == ("proved", ["n ∈ ℕ"])


def test_what_holds_of_a_size_does_not_hold_of_any_number(d):
    n, x = d.scalars("n x")
    counted = d.step((n == trace(identity(n))) & (trace(identity(n)) >= 1), "")
    d.step(x >= 1, "", d.step(n >= 1, "", counted).at({n: x}))
    assert last(d) == ("proved", ["x ∈ ℕ"])


def test_a_fact_about_a_matrix_bears_on_its_sizes(d):
    m, n = d.scalars("m n")
    d.assume(d.matrix("X", m, n).is_("full column rank"))
    d.step(m >= n, "")
    d.pitfall("It is true", m >= n, "")
    record = d.run()
    assert "refuted" not in (record.status, record.pitfalls[0].status)


def test_a_result_states_an_assumed_definition(d):
    x = d.scalar("x")
    d.assume(let(x, 2))
    d.result("twice", d.step(x * x == 2 * x, ""))
    assert repr(d.run()["twice"].conditions) == "(x = 2,)"


def test_a_result_states_a_supposed_definition(d):
    x, f = d.scalar("x"), d.function("f")
    with d.suppose(let(f(x), x**2)):
        d.result("even", d.step(f(x) == f(-x), ""))
    assert repr(d.run()["even"]) == "<proved: f(x) = f(−x) if f(x) = x²>"


@pytest.fixture
def other():
    other = Derivation()
    x, f = other.scalar("x"), other.function("f")
    other.result("square", other.step(x**2 >= 0, ""))
    other.result("one", other.then(other.step(sign(x) ** 2 == x / x, ""), 1, ""))
    other.result("continuous", other.step(Limit(f(x), x, 0, "+") == f(0), ""))
    with other.suppose(x > 0):
        other.result("plain", other.step(abs(x) == x, ""))
    return other


def test_a_used_result_says_where_its_new_values_are_defined(d, other):
    x, y = d.scalars("x y")
    d.use(other, "square", at={x: sqrt(y)})
    assert last(d) == ("proved", ["y ≥ 0"])


def test_a_used_result_is_not_proved_where_it_cannot_apply(d, other):
    x = d.scalar("x")
    d.use(other, "one", at={x: 0})
    d.assume(x < 0)
    d.use(other, "plain")
    assert [step.status for step in d.run().steps if step.role == "earlier"] == ["unknown"] * 2


@pytest.mark.parametrize(("function", "status"), [(exp, "proved"), (sign, "unknown")])
def test_only_a_smooth_function_stands_for_an_unspecified_one(d, other, function, status):
    x, f = d.scalar("x"), d.function("f")
    d.use(other, "continuous", at={f(x): function(x)})
    assert last(d)[0] == status


def test_a_function_that_was_smooth_cannot_be_defined_with_a_jump(d):
    x, f = d.scalar("x"), d.function("f")
    continuous = d.step(Limit(f(x), x, 0, "+") == f(0), "")
    d.define(f(x), sign(x))
    d.step(Limit(f(x), x, 0, "+") == 0, "", continuous)
    assert last(d)[0] == "refuted"


def test_a_theorem_sees_a_variable_behind_a_definition(d):
    x, y = d.scalars("x y")
    d.define(y, x**2)
    d.result("level", d.cite("first-order condition", y, x, 3))
    assert d.run()["level"].status == "unknown"
    assert repr(d.cite("Taylor's theorem", y, x, 0)) == "x² = 0² + O(x)"


def test_a_theorem_sees_a_jump_behind_a_definition(d):
    x, f = d.scalar("x"), d.function("f")
    d.define(f(x), sign(x))
    d.result("near", d.cite("Taylor's theorem", f(x), x, 0))
    assert d.run()["near"].status == "unknown"


def test_a_theorem_is_not_carried_without_its_premises(d):
    other = Derivation()
    n = other.scalar("n")
    A, Q, L = (other.matrix(name, n, n) for name in "AQL")
    other.assume(A.is_("symmetric"))
    other.cite("spectral theorem", A, Q, L)
    other.result("trace", other.step(trace(A) == trace(L), ""))
    d.use(other, "trace", carry=False)
    assert last(d)[0] == "unknown"


def test_a_result_that_only_cites_a_theorem_is_given(d):
    other = Derivation()
    x = other.scalar("x")
    other.result("level", other.cite("first-order condition", x**2, x, 0))
    d.use(other, "level")
    assert [step.status for step in other.run().steps] == ["proved", "given"]
    assert other.run()["level"].status == last(d)[0] == "given"


def traced(derivation, symmetric):
    """The spectral theorem for A. What makes A symmetric is said of a newer name."""
    n = derivation.scalar("n")
    A, B, Q, L = (derivation.matrix(name, n, n) for name in "ABQL")
    derivation.assume([trace(A) > 0, A == B + B.T if symmetric else A == B])
    derivation.cite("spectral theorem", A, Q, L)
    derivation.result("trace", derivation.step(trace(A) == trace(L), ""))
    return A, Q


@pytest.mark.parametrize("carried", [False, True])
@pytest.mark.parametrize(("symmetric", "status"), [(True, "proved"), (False, "unknown")])
def test_a_theorem_goes_nowhere_without_what_its_premises_rest_on(d, carried, symmetric, status):
    source = Derivation() if carried else d
    A, _ = traced(source, symmetric)
    if carried:
        d.use(source, "trace")
    d.result("symmetric", d.step(A == A.T, ""))
    result = d.run()["symmetric"]
    assert result.status == status and ("A = B + Bᵀ" in repr(result)) == symmetric


def test_an_earlier_result_is_no_surer_than_the_theorem_that_lets_it_apply(d):
    other = Derivation()
    _, Q = traced(d, symmetric=False)
    other.assume(Q.is_("orthogonal"))
    other.result("inverse", other.step(Q.T * Q == Q * Q.T, ""))
    d.use(other, "inverse")
    assert last(d)[0] == "unknown"


def test_a_theorem_that_is_assumed_stays_among_the_conditions(d):
    x = d.scalar("x")
    d.assume(x > 1, theorem="a theorem of one's own")
    d.result("positive", d.step(x > 0, ""))
    record = d.run()
    assert record.steps[0].role == "theorem"
    assert repr(record["positive"]) == "<proved: x > 0 if x > 1>"


def decomposed(d, name, scale=None):
    n = d.scalar("n")
    A, Q, L = (d.matrix(letter, n, n) for letter in (name, "Q", "L"))
    d.assume(A.is_("symmetric"))
    d.cite("spectral theorem", A if scale is None else scale * A, Q, L)
    return A, L


def test_a_result_about_a_witness_says_what_it_is_a_witness_of(d):
    _, L = decomposed(d, "A", scale=2)
    d.result("symmetric", d.step(L == L.T, ""))
    assert "2A = QLQᵀ" in repr(d.run()["symmetric"])


def test_what_a_theorem_says_exists_cannot_be_defined(d):
    _, L = decomposed(d, "A")
    with pytest.raises(InputError, match="L is defined already"):
        d.define(L, identity(d.scalar("n")))


def test_a_carried_theorem_needs_new_symbols_too(d):
    other = Derivation()
    A, L = decomposed(other, "A")
    other.result("trace", other.step(trace(A) == trace(L), ""))
    with d.suppose():
        d.use(other, "trace")
        d.use(other, "trace")
    decomposed(d, "B")
    with pytest.raises(InputError, match="new symbol in place of Q"):
        d.use(other, "trace")


@pytest.mark.parametrize("change", [diff, lambda body, x: Var(body)])
def test_eigenvalues_depend_on_their_matrix(d, change):
    x = d.scalar("x")
    d.assume(x.is_("random"))
    _, L = decomposed(d, "A", x)
    with pytest.raises(InputError, match="L counts as constant"):
        d.step(change(trace(L), x) == 0, "")


def test_a_result_is_a_step_of_its_own_derivation(d, other):
    with pytest.raises(InputError, match="another derivation"):
        d.result("square", other.draft.result("square"))


def test_a_substituted_sympy_symbol_keeps_its_assumptions(d):
    x, a = d.scalar("x"), sympy.Symbol("a", positive=True)
    d.step(abs(x).subs({x: a}) == d.scalar("a"), "")
    assert last(d)[0] == "proved"


@pytest.mark.parametrize("rounded", [0.1 + 0.2, 2**0.5, math.pi])
def test_a_number_that_python_rounded_is_not_taken_for_exact(d, rounded):
    with pytest.raises(InputError, match="Python has rounded"):
        d.scalar("x") * rounded


def test_the_size_of_a_function_is_a_natural_number(d):
    n = d.scalar("n")
    d.function("f", rows=n)
    d.step(n >= 1, "")
    assert last(d) == ("proved", ["n ∈ ℕ"])


def test_a_unit_vector_takes_its_size_in_any_spelling(d):
    n = d.scalar("n")
    v = d.vector("v", 1 + n)
    d.step(unit(1, 1 + n).T * v == v[1], "")
    assert last(d) == ("proved", [])


def test_a_remainder_can_have_the_shape_of_a_matrix(d):
    n, x = d.scalars("n x")
    A, eye = d.matrix("A", n, n), identity(n)
    d.step((eye + x * A) ** 2 == eye + 2 * x * A + O(x, 2, like=A), "")
    assert last(d) == ("proved", [])

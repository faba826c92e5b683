r"""Legendre polynomials as features

To fit a polynomial on $[-1, 1]$ we could use the features $1, x, x^2, \dots$, but high powers look
almost alike there, so their weights can be huge and still cancel. Legendre polynomials describe
the same functions with features that do not overlap. Then small weights really do mean a small
function, and limiting the weights makes sense.

Lecture: learning_from_data, part 3
"""

import numpy as np

from symreg.script import (
    Derivation,
    Expr,
    Fact,
    Integral,
    Line,
    Panel,
    Points,
    Sum,
    Trial,
    between,
    block,
    diff,
    frac,
    norm,
    ones,
    unit,
)
from symreg.script import legendre as L
from symreg.solvers.polynomials import gram, orthogonalised, quadrature

d = Derivation()
x = d.scalar("x", "the input, between $-1$ and $1$")
q = d.scalar("q", "a degree; $L_q$ is the Legendre polynomial of that degree")
m, n = d.scalars("m n")


def integral(body: Expr) -> Expr:
    return Integral(body, (x, -1, 1))


d.section("The first six")
start = d.cite(
    "first Legendre polynomials", x, reason="The family starts with a constant and a line."
)
with d.suppose(q.is_("natural")):
    bonnet = d.cite("Bonnet's recurrence", q, x, reason="Each one follows from the two before it.")
polynomials, known = [ones(1), x], [start]
for degree in range(1, 5):
    earlier = {L(q, x): polynomials[-1], L(q - 1, x): polynomials[-2], q: degree}
    following = (bonnet.rhs.subs(earlier) / (degree + 1)).to_sympy()
    denominator, whole = following.as_poly().clear_denoms()
    polynomials.append(frac(1, denominator) * whole.as_expr())
    using: list[Fact] = [bonnet.at({q: degree, x: x}), start, *known[-2:]]
    known.append(d.step(L(degree + 1, x) == polynomials[-1], f"Take $q = {degree}$.", using))
table = d.result(
    "polynomials",
    d.step(
        block([[L(degree, x)] for degree in range(6)]) == block([[p] for p in polynomials]),
        "Collect them.",
        known,
    ),
    "The first six Legendre polynomials",
    "Each equals $1$ at $x = 1$, and they are even and odd in turn.",
)

with d.section("They are orthogonal"):
    d.assume([between(m, 0), between(n, 0)], "Take any two degrees.")
    for_m = d.cite("Legendre's equation", m, x, reason="Each solves a differential equation.")
    for_n = d.cite("Legendre's equation", n, x, reason="Only the constant differs.")
    flux = (1 - x**2) * (L(n, x) * diff(L(m, x), x) - L(m, x) * diff(L(n, x), x))
    difference = n * (n + 1) - m * (m + 1)
    crossed = d.step(
        difference * L(m, x) * L(n, x) == diff(flux, x),
        """Multiply the first by $L_n$ and the second by $L_m$, and subtract. By the product rule,
        what is left is a derivative.""",
        [for_m.at({x: x}), for_n.at({x: x})],
    )
    integrated = d.step(
        difference * integral(L(m, x) * L(n, x)) == integral(diff(flux, x)),
        "Integrate both sides.",
        crossed.for_all(x),
    )
    vanishes = d.then(integrated, 0, "The factor $1 - x^2$ is zero at both ends.")
    with d.suppose(m != n):
        orthogonal = d.result(
            "orthogonality",
            d.step(
                integral(L(m, x) * L(n, x)) == 0,
                "The factor in front is $(n - m)(n + m + 1)$, which is not zero.",
                vanishes,
            ),
            "Orthogonality",
            """For inputs spread evenly over $[-1, 1]$, different features are uncorrelated, so
            adding one does not change the best weights of the others. For inputs that bunch up, or
            for a small sample, this holds only roughly.""",
        )

with d.section("Their size"):

    def square(degree: Expr | int) -> Expr:
        return integral(L(degree, x) ** 2)

    zeroth, first = (
        d.step(square(degree) == d.worked_out(integral(polynomials[degree] ** 2)), reason, start)
        for degree, reason in enumerate(["Integrate the constant.", "And the line."])
    )
    with d.suppose(q.is_("natural")):
        mixed = x * L(q, x) * L(q + 1, x)
        multiplied = d.step(
            (2 * q + 1) * mixed == (q + 1) * L(q + 1, x) ** 2 + q * L(q - 1, x) * L(q + 1, x),
            "Multiply the recurrence by $L_{q+1}$.",
            bonnet.at({x: x}),
        )
        upper = d.step(
            (2 * q + 1) * integral(mixed) == (q + 1) * square(q + 1),
            "Integrate. Orthogonality removes the last term.",
            [multiplied.for_all(x), orthogonal.at({m: q - 1, n: q + 1})],
        )
        multiplied = d.step(
            (2 * q + 3) * mixed == (q + 1) * L(q, x) ** 2 + (q + 2) * L(q, x) * L(q + 2, x),
            "Multiply the next recurrence by $L_q$.",
            bonnet.at({q: q + 1, x: x}),
        )
        lower = d.step(
            (2 * q + 3) * integral(mixed) == (q + 1) * square(q),
            "Integrate again.",
            [multiplied.for_all(x), orthogonal.at({m: q, n: q + 2})],
        )
        kept = d.step(
            (2 * q + 3) * square(q + 1) == (2 * q + 1) * square(q),
            "Eliminate the integral that they share.",
            [upper, lower],
        )
        induced = d.step(
            (2 * q + 1) * square(q) == 2,
            "So this product is the same for every degree, by induction.",
            [first, kept.for_all(q)],
        )
    d.assume(between(q, 0), "Take any degree.")
    size = d.result(
        "norm",
        d.step(
            square(q) == 2 / (2 * q + 1), "The constant fits the same formula.", [zeroth, induced]
        ),
        "The squared norm",
        r"""With orthogonality, the integral of $(\sum_q w_q L_q)^2$ is
        $\sum_q 2 w_q^2 / (2q + 1)$. No weights can cancel, and a bound on them bounds the
        function.""",
    )

d.section("Rewriting a polynomial")
h = d.function("h", "a hypothesis")
d.define(h(x), 2 * x**2 + 3 * x + 7, "An example.")
d.say("To find the weight of $L_q$, multiply by $L_q$, integrate, and divide by its squared norm.")
weights = [
    d.worked_out(integral(h(x) * polynomials[degree]) / size.rhs.subs({q: degree}))
    for degree in range(3)
]
terms = [weight * L(degree, x) for degree, weight in enumerate(weights)]
expansion = d.result(
    "expansion",
    d.step(h(x) == terms[0] + terms[1] + terms[2], "Multiplying out confirms it.", known[:2]),
    "The example in the new features",
    "The function is the same, and so is its degree. Only the coordinates have changed.",
)
d.pitfall(
    "Starting the sum at $q = 1$",
    h(x) == terms[1] + terms[2],
    """The sum and the feature vector start at $q = 0$. Every later polynomial is orthogonal to the
    constant, so without $L_0$ the model can only fit functions that average to zero.""",
)

d.section("A linear model")
top, count = d.scalar("Q", "the highest degree"), d.scalar("N", "the number of examples")
z = d.function("z", "the features of an input", rows=top + 1)
w = d.vector("w", top + 1, "the weights; entry $q + 1$ belongs to $L_q$")
inputs, y = d.family("x_{#}", "the $i$-th input"), d.vector("y", count, "the targets")
Z = d.matrix("Z", count, top + 1, "the features, a row for each example")
d.define(
    z(x), Sum(L(q, x) * unit(q + 1, top + 1), (q, 0, top)), "Stack $L_0$ to $L_Q$ in a column."
)
d.step(
    w.T * z(x) == Sum(w[q + 1] * L(q, x), (q, 0, top)),
    "The model is a polynomial in $x$, but it is linear in the weights.",
)
d.define(Z, Sum(unit(n, count) * z(inputs[n]).T, (n, 1, count)), "Give each example a row.")
in_sample = d.result(
    "in_sample_error",
    d.step(
        1 / count * Sum((w.T * z(inputs[n]) - y[n]) ** 2, (n, 1, count))
        == 1 / count * norm(Z * w - y) ** 2,
        "The residual of example $n$ is entry $n$ of $Zw - y$.",
    ),
    r"The in-sample error $E_{\mathrm{in}}$",
    "Fitting a polynomial is linear regression on $Z$, so all that we know about ridge applies.",
)


@d.check(table, expansion)
def against_gram_schmidt(trial: Trial) -> None:
    points = trial.rng.uniform(-1, 1, 20)
    trial.compare("L₀ to L₅", table.evaluate(x=points), orthogonalised(5, points), condition=10)
    direct = np.polyval([2, 3, 7], points)
    trial.compare("2x² + 3x + 7", expansion.evaluate(x=points), direct)


@d.check(orthogonal, size)
def against_quadrature(trial: Trial) -> None:
    for highest in (5, 40, 200):
        nodes, spacing = quadrature(2 * highest)
        products = gram(np.polynomial.legendre.legvander(nodes, highest), spacing)
        degrees = np.arange(highest + 1)
        apart = products[degrees[:, None] != degrees]
        name = f"Gram matrix to degree {highest}"
        trial.compare(f"{name}, off the diagonal", orthogonal.evaluate(), apart, scale=highest)
        trial.compare(
            f"{name}, diagonal", size.evaluate(q=degrees), np.diag(products), scale=highest
        )


@d.check(in_sample)
def against_a_loop_over_examples(trial: Trial) -> None:
    points, targets = trial.rng.uniform(-1, 1, (2, 8))
    chosen = trial.rng.standard_normal(5)
    residuals = [orthogonalised(4, at[None])[0] @ chosen - aim for at, aim in zip(points, targets)]
    formula = in_sample.evaluate(w=chosen, y=targets, x=dict(enumerate(points, 1)), Q=4)
    trial.compare("in-sample error, N = 8", formula, np.mean(np.square(residuals)), condition=100)


@d.figure(
    """The first six Legendre polynomials. Curves are the derived formulas, and dots come from
    Gram–Schmidt. $L_q$ crosses zero $q$ times, so a higher degree means more wiggles.""",
    "Six curves on the interval from minus one to one, all ending at the point (1, 1).",
)
def first_six(trial: Trial) -> Panel:
    points = np.linspace(-1, 1, 161)
    curves, found = table.evaluate(x=points), orthogonalised(5, points[::16])
    lines = [Line(points, curves[:, degree], f"$L_{degree}$", degree) for degree in range(6)]
    dots = [Points(points[::16], found[:, degree], colour=degree) for degree in range(6)]
    return Panel("$x$", "$L_q(x)$", [*lines, *dots])

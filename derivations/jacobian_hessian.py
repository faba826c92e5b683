r"""The Jacobian and the Hessian

With one input and one output, a derivative $dy/dx$ is a single number. A layer of a network has
many of each, and so a whole table of derivatives: the Jacobian. The same table, made for the
gradient of a loss, holds its second derivatives and says how the loss curves: the Hessian.

Lecture: deep_learning, part 3
"""

from functools import partial

import numpy as np

from symreg.script import Derivation, Sum, Trial, between, diff, equal, grad, half, let, unit
from symreg.solvers.losses import exponentials
from symreg.solvers.problems import design
from symreg.solvers.slopes import first_differences, restricted, second_differences

d = Derivation()
m, n, p, i, j, k, s, t, c = d.scalars("m n p i j k s t c")

with d.section("The Jacobian"):
    x, u, A = d.vector("x", m), d.vector("u", n), d.matrix("A", n, m)
    F = d.function("F", "a smooth map from $m$ numbers to $n$", rows=n)
    G = d.function("G", "a smooth map from $n$ numbers to $p$", rows=p)
    J_F = d.matrix("J_F", n, m, "the Jacobian of $F$ at $x$")
    J_G = d.matrix("J_G", p, n, "the Jacobian of $G$ at $F(x)$")
    d.define(J_F, diff(F(x), x), "The table has a row for each output and a column for each input.")
    with d.suppose(between(i, 1, n), between(j, 1, m)):
        d.step(
            J_F[i, j] == diff(F(x + t * unit(j, m))[i], t, at=0),
            r"""An entry is the partial derivative $\partial F_i / \partial x_j$: move input $j$
            alone, along the unit vector $e_j$, and watch output $i$.""",
        )
        d.step(
            (A * x)[i] == Sum(A[i, k] * x[k], (k, 1, m)), "Write out one output of a linear map."
        )
        d.step(diff(A * x, x)[i, j] == A[i, j], "Only one term of that sum has $x_j$ in it.")
    linear = d.result(
        "linear",
        d.work_out(diff(A * x, x), "That holds for every entry."),
        "The Jacobian of a linear map",
        """A linear map is its own Jacobian. For any other smooth map, the Jacobian is the linear
        map that imitates it best near one point, and it changes from point to point.""",
    )
    d.define(J_G, diff(G(u), u, at=F(x)), "Now feed the output of $F$ into a second map.")
    with d.suppose(between(i, 1, p), between(j, 1, m)):
        d.step(
            diff(G(F(x)), x)[i, j] == Sum(J_G[i, k] * J_F[k, j], (k, 1, n)),
            "By the chain rule, input $j$ reaches output $i$ through each value in between.",
        )
    composition = d.result(
        "composition",
        d.step(diff(G(F(x)), x) == J_G * J_F, "That sum is an entry of a matrix product."),
        "The Jacobian of a composition",
        """Jacobians multiply, with the last layer on the left, and each is taken at its own
        layer's input. Backpropagation works out this product from left to right. At a kink, such
        as that of a rectifier at zero, there is no Jacobian and the rule does not apply.""",
    )

d.section("The Hessian")
x, b, B = d.vector("x", n), d.vector("b", n), d.matrix("B", n, n)
f = d.function("f", "a smooth function of $n$ variables")
g = d.function("g", "its gradient", rows=n)
H = d.matrix("H", n, n, "its Hessian at $x$")
d.define(g(x), grad(f(x), x), "The gradient maps $n$ numbers to $n$, so it has a Jacobian too.")
d.define(H, diff(g(x), x), "That square matrix is the Hessian.")
with d.suppose(between(i, 1, n), between(j, 1, n)):
    moved = f(x + s * unit(i, n) + t * unit(j, n))
    second = d.result(
        "entries",
        d.step(
            diff(diff(moved, s, at=0), t, at=0) == H[i, j],
            "The slope along $e_i$ is entry $i$ of the gradient. Differentiate it along $e_j$.",
        ),
        "The Hessian holds the second derivatives",
        r"""This is $\partial^2 f / \partial x_i \partial x_j$: how the slope in one coordinate
        changes as another moves. On the diagonal it is the curvature along an axis.""",
    )
mixed = d.cite(
    "equality of mixed partials",
    f(x),
    x,
    x,
    reason="Where second derivatives are continuous, their order does not matter.",
)
symmetry = d.result(
    "symmetry",
    d.step(H == H.T, "Swapping $i$ and $j$ changes nothing.", mixed),
    "The Hessian is symmetric",
    """So it has real eigenvalues and perpendicular eigenvectors, which the analysis of weight
    decay and of early stopping will rest on. The Jacobian of a map that is not a gradient need
    not be symmetric, or even square.""",
)
with d.suppose(let(f(x), b.T * x + c)):
    d.step(H == 0, "A plane has the same slope everywhere: no second derivative, no curvature.")
with d.suppose(let(f(x), half * x.T * B * x + b.T * x + c)):
    slope = d.work_out(g(x), "A quadratic has a linear gradient.", tidy=half * (B + B.T) * x + b)
    quadratic = d.result(
        "quadratic",
        d.step(equal(H, half * (B + B.T)), "The Jacobian of a linear map is its matrix.", slope),
        "The Hessian of a quadratic",
        r"""The curvature is the same at every point. It equals $B$ only if $B$ is symmetric: the
        rest of $B$ cancels out of $x^\top B x$.""",
    )


@d.check(linear, composition)
def through_two_layers(trial: Trial) -> None:
    for inputs, hidden, outputs, condition in [(1, 1, 1, 1), (7, 3, 5, 10), (200, 60, 10, 1e8)]:
        lower = design(trial.rng, hidden, inputs, condition)
        upper = design(trial.rng, outputs, hidden)
        point, sizes = trial.rng.standard_normal(inputs), f"{inputs} → {hidden}"

        def first(v: np.ndarray, weights: np.ndarray = lower) -> np.ndarray:
            return np.tanh(weights @ v)

        def last(v: np.ndarray, weights: np.ndarray = upper) -> np.ndarray:
            return np.sin(weights @ v)

        value, error = first_differences(lower.dot, point)
        trial.compare(f"linear map, {sizes}", linear.evaluate(A=lower), value, truncation=error)
        inner, outer = first_differences(first, point), first_differences(last, first(point))
        value, error = first_differences(lambda v: last(first(v)), point)
        trial.compare(
            f"composition, {sizes} → {outputs}",
            composition.evaluate(J_F=inner.value, J_G=outer.value),
            value,
            truncation=error + hidden * (inner.error + outer.error),
        )


@d.check(second, symmetry)
def of_a_curved_loss(trial: Trial) -> None:
    for size in (1, 8, 200):
        loss, point = exponentials(trial.rng, size), trial.rng.standard_normal(size)
        table, error = first_differences(loss.gradient, point)
        mirrored = symmetry.evaluate(H=table)
        trial.compare(f"symmetry, n = {size}", mirrored, table, truncation=2 * error)
        # The values of the loss alone give the entries in the top left corner.
        corner = np.eye(size)[:4]
        bends = second_differences(restricted(loss, point, corner), np.zeros(len(corner)))
        places = range(1, len(corner) + 1)
        entries = [[second.evaluate(H=table, i=a, j=z) for z in places] for a in places]
        name = f"second derivatives, n = {size}"
        trial.compare(name, entries, bends.value, truncation=error + bends.error)


def quadratic_with(matrix: np.ndarray, v: np.ndarray) -> np.ndarray:
    return v @ matrix @ v / 2 + v.sum()


@d.check(quadratic)
def of_a_quadratic(trial: Trial) -> None:
    for size in (1, 12):
        matrix, point = design(trial.rng, size, size, 1e6), trial.rng.standard_normal(size)
        value, error = second_differences(partial(quadratic_with, matrix), point)
        formula = quadratic.evaluate(B=matrix)
        trial.compare(f"quadratic, n = {size}", formula, value, truncation=error)

r"""Weight decay along the eigenvectors

The formula $(H + \alpha I)^{-1} H w^*$ is correct, but it does not say which weights shrink, or by
how much. In the right coordinates it does. Along the axes of the bowl, weight decay multiplies
each component by a number between 0 and 1, and that number depends only on the curvature there.

Lecture: deep_learning, part 7
"""

import numpy as np

from symreg.script import (
    Derivation,
    Limit,
    Line,
    Panel,
    Points,
    Rule,
    Trial,
    between,
    equal,
    identity,
    let,
    oo,
    sign,
    unit,
)
from symreg.solvers.descent import decayed_minimum
from symreg.solvers.problems import bowl, bowls

d = Derivation()
n, i, alpha = d.scalars("n i alpha")
H, w_star, w_tilde = d.matrix("H", n, n), d.vector("w^*", n), d.vector(r"\tilde{w}", n)
Q = d.matrix("Q", n, n, "the eigenvectors of $H$, as columns")
Lambda = d.matrix("Lambda", n, n, "its eigenvalues, on the diagonal")
eigenvalue = d.family(r"\lambda_{#}", "the curvature along the $i$-th eigenvector")
lam = d.scalar("lambda", "any one eigenvalue")
I = identity(n)

d.section("Turning to the axes of the bowl")
start = d.use("quadratic_approximation", "weights", "Start from the penalised minimum.")
d.settings({alpha: 0.1}, subject_to=[alpha <= 1e12])
d.cite("spectral theorem", H, Q, Lambda, reason="A symmetric matrix has orthonormal eigenvectors.")
signs = d.step(Lambda.is_("positive semidefinite"), "No eigenvalue is negative, as $H$ has none.")
substituted = start.rhs.subs({H: Q * Lambda * Q.T})
factored = (Q * (Lambda + alpha * I) * Q.T).inv() * Q * Lambda * Q.T * w_star
shared = d.step(
    equal(w_tilde, substituted, factored),
    r"Substitute, and write $\alpha I$ as $Q (\alpha I) Q^\top$.",
    [start, signs],
)
d.pitfall(
    "A lost transpose",
    (Q * Lambda * Q + alpha * I).inv() * Q * Lambda * Q.T * w_star == factored,
    r"""The decomposition is $Q \Lambda Q^\top$. An orthogonal matrix is seldom symmetric, and
    without the transpose the second $Q$ turns further instead of turning back.""",
)
rescaled = d.result(
    "weights",
    d.then(
        shared,
        Q * (Lambda + alpha * I).inv() * Lambda * Q.T * w_star,
        r"Invert the product factor by factor, and cancel $Q^\top Q = I$.",
        signs,
    ),
    "Turn, rescale, turn back",
    r"""Read it from the right: $Q^\top$ takes the components of $w^*$ along the eigenvectors, the
    diagonal matrices rescale each one, and $Q$ puts them together again.""",
)
components = d.result(
    "components",
    d.step(
        Q.T * w_tilde == (Lambda + alpha * I).inv() * Lambda * Q.T * w_star,
        r"Multiply by $Q^\top$ to stay in those coordinates.",
        [rescaled, signs],
    ),
    "The components along the eigenvectors",
    "Both matrices in front are diagonal, so no component affects another.",
)

d.section("One direction at a time")
d.define(eigenvalue[i], Lambda[i, i], "Name the eigenvalues.")
with d.suppose(between(i, 1, n)):
    factor = d.result(
        "factor",
        d.step(
            (Q.T * w_tilde)[i] == eigenvalue[i] / (eigenvalue[i] + alpha) * (Q.T * w_star)[i],
            "Read off one entry.",
            [components, signs],
        ),
        "The rescaling factor",
        r"""Where $\lambda_i \gg \alpha$ the loss cares about the component, and it survives almost
        whole. Where $\lambda_i \ll \alpha$ the loss hardly notices it, and it is wiped out. At
        $\lambda_i = \alpha$ exactly half is kept.""",
    )

d.section("The two extremes")
kept = lam / (lam + alpha)
d.work_out(Limit(kept, alpha, oo), "A huge penalty keeps nothing of any component.")
with d.suppose(lam > 0):
    d.work_out(Limit(kept, alpha, 0, "+"), "A tiny penalty keeps all of a curved direction.")
with d.suppose(lam == 0):
    d.step(Limit(kept, alpha, 0, "+") == 0, "But any penalty at all removes a flat one.")
d.step(Limit(rescaled.rhs, alpha, oo) == 0, "So the weights vanish as the penalty grows.", signs)
weak = Limit(rescaled.rhs, alpha, 0, "+")
projection = d.result(
    "weak_limit",
    d.step(
        weak == Q * sign(Lambda) * Q.T * w_star,
        r"As it fades, each factor tends to $1$ or stays $0$, which is the sign of $\lambda_i$.",
        signs,
    ),
    "The limit of a vanishing penalty",
    """This is the projection of $w^*$ on the range of $H$. If the bowl has a flat valley, all of
    its floor is equally good, and the faintest weight decay picks the point nearest the origin.""",
)
with d.suppose(H.is_("invertible")):
    d.step(weak == w_star, "With no flat direction, all of $w^*$ comes back.", [projection, signs])
d.pitfall(
    r"$\tilde{w} \to w^*$ as $\alpha \to 0$",
    weak == w_star,
    """That needs an invertible $H$. A network with more weights than examples has many flat
    directions, and the part of $w^*$ along them never comes back.""",
    on=[let(Lambda, unit(1, n) * unit(1, n).T)],
)


@d.check(rescaled, components, factor)
def against_the_projected_minimiser(trial: Trial) -> None:
    decay = trial["alpha"]
    for label, loss in bowls(trial.rng):
        size = len(loss.centre)
        found = decayed_minimum(loss.gradient, size, decay)
        known = {"Q": loss.axes, "Lambda": np.diag(loss.curvatures), "w_star": loss.centre}
        known["alpha"] = decay
        some = np.unique([1, size // 2 + 1, size])
        comparisons = {
            "weights": (rescaled.evaluate(known), found),
            "components": (components.evaluate(known), found @ loss.axes),
            "factors": ([factor.evaluate(known, i=k) for k in some], (found @ loss.axes)[some - 1]),
        }
        scale = np.linalg.norm(loss.centre) / (1 + decay)
        for name, pair in comparisons.items():
            trial.compare(f"{name}, {label}", *pair, condition=loss.condition(decay), scale=scale)


@d.check(projection)
def against_a_fading_penalty(trial: Trial) -> None:
    loss, faint = bowl(trial.rng, np.repeat([1.0, 0.5, 0.0], 4)), 1e-7
    trial.compare(
        f"penalty {faint:g}, n = 12, singular",
        projection.evaluate(Q=loss.axes, Lambda=np.diag(loss.curvatures), w_star=loss.centre),
        decayed_minimum(loss.gradient, 12, faint),
        condition=loss.condition(faint),
        # No curved component has lost a share of more than penalty / curvature.
        truncation=faint / 0.5 * np.linalg.norm(loss.centre),
    )


@d.figure(
    r"""The share of a component that weight decay keeps, against the curvature along it. Curves
    are the derived factor. Dots are an iterative minimiser's answer, projected on the
    eigenvectors.""",
    "S-shaped curves rise from 0 to 1 and pass one half where the eigenvalue equals the penalty.",
)
def factors(trial: Trial) -> Panel:
    decay = trial["alpha"]
    loss = bowl(trial.rng, decay * np.geomspace(1e-3, 1e3, 13))
    curvatures = decay * np.geomspace(1e-3, 1e3, 121)
    unit_component = {eigenvalue[i]: curvatures, (Q.T * w_star)[i]: 1}
    marks: list[Line | Points | Rule] = [Rule(y=0.5)]
    for colour, strength in enumerate([decay / 10, decay, decay * 10]):
        curve = factor.evaluate(unit_component, alpha=strength)
        found = decayed_minimum(loss.gradient, 13, strength)
        shares = (found @ loss.axes) / (loss.centre @ loss.axes)
        marks.append(Line(curvatures, curve, rf"$\alpha = {strength:g}$", colour))
        marks.append(Points(loss.curvatures, shares, colour=colour))
    return Panel(r"eigenvalue $\lambda$", "share kept", marks, log_x=True)

r"""The VC generalization bound

Learning picks the hypothesis that does best on the sample, and part of doing best is luck. The
more hypotheses there are to pick from, the more luck is on offer. The VC bound puts a ceiling on
it, for classification with any target, any distribution of inputs and any way of picking.

Lecture: learning_from_data, part 1
"""

import numpy as np

from symreg.script import (
    Derivation,
    E,
    Expr,
    Line,
    Panel,
    Points,
    Rule,
    Statement,
    Trial,
    chain,
    exp,
    indicator,
    log,
    sqrt,
)
from symreg.solvers.generalization import guaranteed_gap, log_ceiling

d = Derivation()
N = d.scalar("N", "the number of examples")
dimension = d.scalar("d", "the VC dimension of the hypothesis set")
m = d.function("m", "the growth function")
E_in = d.scalar(r"E_{\mathrm{in}}", "the error on the sample")
E_out = d.scalar(r"E_{\mathrm{out}}", "the error on new data")
widest = d.scalar("G", "the widest gap between the two errors, over all hypotheses")
epsilon = d.scalar("epsilon", "a width of gap")
delta = d.scalar("delta", "the chance of failure that we accept")
Omega = d.function("Omega", "the price of the model's complexity")


def chance(event: Statement) -> Expr:
    return E(indicator(event))


d.section("What we start from")
d.say(
    r"""The growth function $m(N)$ is the largest number of ways in which the hypotheses can label
    $N$ points. If they can label some set of points in all $2^N$ ways, they shatter it. The VC
    dimension $d$ is the size of the largest set that they shatter. We take two theorems on
    trust."""
)
d.assume(
    [N.is_("natural"), dimension.is_("natural")],
    "The $N$ examples are drawn independently from one distribution, and $d$ is finite.",
)
d.assume([widest.is_("random"), epsilon > 0], "The widest gap depends on the sample.")
inequality = d.assume(
    chance(widest > epsilon) <= 4 * m(2 * N) * exp(-(N * epsilon**2 / 8)),
    r"By the VC inequality, a wide gap is unlikely. It holds for every $\epsilon > 0$.",
    theorem="VC inequality",
)
growth = d.assume(
    m(2 * N) <= (2 * N) ** dimension + 1,
    r"The growth bound says that $m(N) \le N^d + 1$. We need it for $2N$ points.",
    theorem="growth bound",
)

d.section("From a chance to a width")
tail = d.step(
    chance(widest > epsilon) <= 4 * growth.rhs * exp(-(N * epsilon**2 / 8)),
    "Put the two together. The exponential beats the polynomial once $N$ is large.",
    [inequality, growth],
)
with d.suppose():
    d.define(delta, tail.rhs, "Each width has its chance of failure. We want the reverse.")
    exponent = d.step(N * epsilon**2 / 8 == log(4 * growth.rhs / delta), "Take logarithms.")
    width = sqrt(8 / N * exponent.rhs)
    penalty = d.result(
        "penalty",
        d.step(epsilon == width, "Take the positive root.", exponent),
        "The price of complexity",
        r"""For large $N$ it behaves like $\sqrt{8 d \log N / N}$, so what counts is the number of
        examples for each unit of VC dimension. Asking for more confidence is cheap, since $\delta$
        stands under the logarithm.""",
    )
d.assume(chain(0, "<", delta, "<", 1), "Now start from the chance that we accept.")
d.settings({N: 100, dimension: 1, delta: 0.1}, subject_to=[N <= 1e15])
price = Omega(N, dimension, delta)
d.define(price, penalty.rhs, "Give the matching width a name.")
d.define(epsilon, price, "Apply the inequality at this width.")
undone = d.step(tail.rhs == delta, "The exponential undoes the logarithm.")
d.assume(
    [E_in.is_("random"), E_out.is_("random"), abs(E_out - E_in) <= widest],
    "Take any hypothesis, even one picked after seeing the sample. Its gap is at most the widest.",
)
either = d.step(
    indicator(E_out <= E_in + epsilon) + indicator(widest > epsilon) >= 1,
    "On every sample one of two events happens. An indicator is 1 if its event does, else 0.",
)
averaged = d.step(
    chance(E_out <= E_in + epsilon) + chance(widest > epsilon) >= 1, "Average over samples.", either
)
bound = d.result(
    "bound",
    d.step(
        chance(E_out <= E_in + price) >= 1 - delta,
        r"The second event has chance at most $\delta$, which leaves the rest to the first.",
        [averaged, tail, undone],
    ),
    "The VC bound",
    r"""With probability at least $1 - \delta$, $E_{\mathrm{out}} \le E_{\mathrm{in}} + \Omega$, and
    this for all hypotheses at once. The bound is loose: with $N = 100$, $d = 1$ and $\delta = 0.1$
    it allows a gap of 0.848. Use it to compare models, and held-out data to estimate an error.""",
)

d.section("Richer models pay more")
more = d.step(
    chain(exponent.rhs.subs({dimension: dimension + 1}), ">", exponent.rhs, ">", 0),
    "One more dimension multiplies $(2N)^d$ by $2N$, and the logarithm keeps order.",
)
d.step(Omega(N, dimension + 1, delta) > price, "So does the root.", more)
d.say(
    r"""A richer set lowers $E_{\mathrm{in}}$ and raises $\Omega$, so the best guarantee comes from
    something in between. But $\Omega$ charges every hypothesis in the set alike. Regularization
    takes the hint and charges each hypothesis $h$ for its own complexity: it minimises
    $E_{\mathrm{in}}(h) + \Omega(h)$ for some measure $\Omega(h)$ that we choose."""
)


def width_at(size: float, vc: float, risk: float) -> float:
    # (2N)^d soon overflows a float64.
    return float(penalty.evaluate(N=size, d=vc, delta=risk, digits=20))


@d.check(penalty, bound)
def against_root_finding(trial: Trial) -> None:
    asked = trial["N"], trial["d"], trial["delta"]
    trial.value("penalty", width_at(*asked))
    for size, vc, risk in [asked, (1, 1, 0.5), (200, 200, 0.01), (10**6, 50, 1e-9)]:
        name = f"N = {size:g}, d = {vc:g}, δ = {risk:g}"
        gap = width_at(size, vc, risk)
        trial.compare(f"root finding, {name}", gap, guaranteed_gap(size, vc, risk))
    size, vc, risk = 1000, 3, 0.05
    confidence = 1 - np.exp(log_ceiling(size, vc, width_at(size, vc, risk)))
    trial.compare("confidence left by the inequality", bound.evaluate(delta=risk), confidence)


@d.figure(
    r"""The width $\Omega$ against the number of examples. Curves are the derived formula, and dots
    come from root finding. An error rate is at most 1, so above that line the bound says
    nothing.""",
    "Three falling curves. Each tenfold VC dimension needs about ten times the examples.",
)
def widths(trial: Trial) -> Panel:
    sizes, risk = np.geomspace(10, 1e6, 41).round(), trial["delta"]
    marks: list[Line | Points | Rule] = [Rule(y=1)]
    for k, vc in enumerate((1, 10, 100)):
        marks.append(Line(sizes, [width_at(n, vc, risk) for n in sizes], f"$d = {vc}$", k))
        marks.append(Points(sizes[::4], guaranteed_gap(sizes[::4], vc, risk), colour=k))
    return Panel("$N$", r"$\Omega$", marks, log_x=True, log_y=True)

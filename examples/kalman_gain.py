"""The Kalman gain

An estimate meets a noisy measurement, and moves by a gain $K$ times the surprise: the part of the
measurement that it failed to predict. Which gain leaves the least error?
"""

import numpy as np

from symreg.script import Derivation, Trial, grad, identity, trace

d = Derivation()
n, m = d.scalars("n m")
P = d.matrix("P", n, n, "the covariance of the error before the update")
H = d.matrix("H", m, n, "the map from state to measurement")
R = d.matrix("R", m, m, "the covariance of the measurement noise")
S = d.matrix("S", m, m, "the covariance of the surprise")
K, best = d.matrix("K", n, m, "any gain"), d.matrix("K^*", n, m, "the Kalman gain")
C = d.function("C", "the covariance of the error after the update", rows=n, columns=n)
I = identity(n)

d.assume([P.is_("positive semidefinite"), R.is_("positive definite")], "Both are covariances.")
d.define(C(K), (I - K * H) * P * (I - K * H).T + K * R * K.T, "Old error and new noise add.")
d.define(S, H * P * H.T + R, "They also add in the surprise.")
definite = d.step(S.is_("positive definite"), "Semidefinite plus definite, so $S$ has an inverse.")
slope = d.work_out(
    grad(trace(C(K)), K), "The trace is the mean squared error.", tidy=2 * K * S - 2 * P * H.T
)
d.define(best, d.solution(slope.rhs == 0, K), "Name the gain at which the gradient vanishes.")
written = d.step(best == P * H.T * (H * P * H.T + R).inv(), "Write out $S$.", definite)
gain = d.result("gain", written, "The Kalman gain", "A noisier measurement counts for less.")

square = d.step(C(K) == C(best) + (K - best) * S * (K - best).T, "Complete the square.", definite)
least = d.step(trace(C(K)) >= trace(C(best)), "The square has no negative trace.", square)
d.result("optimal", least, "No gain does better", "The flat point is a minimum.")

short = d.step(C(best) == (I - best * H) * P, "At this gain the other terms cancel.", definite)
covariance = d.result("covariance", short, "The updated covariance", "The error that is left.")
d.pitfall("The short form for any gain", C(K) == (I - K * H) * P, "It was derived for $K^*$ alone.")


@d.check(gain)
def against_regression(trial: Trial) -> None:
    # Each column is what one independent source of unit variance adds to the error or the noise.
    error, noise = trial.rng.standard_normal((4, 12)), trial.rng.standard_normal((2, 12))
    error[:, 6:], noise[:, :6] = 0, 0
    sensor = trial.rng.standard_normal((2, 4))
    surprise = sensor @ error + noise
    fitted = np.linalg.lstsq(surprise.T, error.T, rcond=None)[0].T
    left = error - fitted @ surprise
    known = {"P": error @ error.T, "H": sensor, "R": noise @ noise.T}
    condition = np.linalg.cond(surprise) ** 2
    trial.compare("gain", gain.evaluate(**known), fitted, condition=condition)
    trial.compare("covariance", covariance.evaluate(**known), left @ left.T, condition=condition)

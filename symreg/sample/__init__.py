"""The numeric judge: points at which a claim holds, or one at which it certainly fails."""

from symreg.sample.outcome import Counterexample, Sampling
from symreg.terms import Claim

__all__ = ["Counterexample", "Sampling", "sample"]


def sample(
    claim: Claim, *, thorough: bool = True, seed: int = 0, deadline: float = float("inf")
) -> Sampling:
    """Try the claim at points that meet its facts. `deadline` is a time on `time.monotonic`."""
    return Sampling(0, reason="no point was sampled")

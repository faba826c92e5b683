"""The symbolic judge: proofs that hold for every size."""

from symreg.prove.outcome import Proof, Stuck
from symreg.terms import Claim

__all__ = ["Proof", "Stuck", "prove"]


def prove(claim: Claim, thorough: bool = True, deadline: float = float("inf")) -> Proof | Stuck:
    """Try each method in turn. `deadline` is a time on `time.monotonic`."""
    return Stuck("no method applies")

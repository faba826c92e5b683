"""The one place that can say `proved`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from symreg.clock import now
from symreg.errors import SoundnessError
from symreg.prove import Proof, Stuck, prove
from symreg.sample import Counterexample, Sampling, sample
from symreg.show.notebook import Displayable
from symreg.terms import Claim
from symreg.verdict.status import Status

SECONDS = 2.0
FIRST_STEPS, FIRST_HUNT = 12_000, 10_000  # enough for most proofs and most counterexamples


@dataclass(frozen=True)
class Verdict(Displayable):
    """What is known about one claim. `claim` is None only if its shapes do not fit."""

    status: Status
    claim: Claim | None
    proof: Proof | None = None
    counterexample: Counterexample | None = None
    points: int = 0  # sampled points at which the claim held
    reason: str = ""  # why there is no proof, or which shapes do not fit
    reading: tuple[str, ...] = ()  # what the reader inferred, a line each

    @cached_property
    def suggestion(self) -> str | None:
        """One edit or one more assumption under which a refuted claim is proved."""
        from symreg.verdict.suggest import suggest

        return suggest(self.claim) if self.status is Status.REFUTED and self.claim else None


def judge(claim: Claim, seed: int = 0, seconds: float = SECONDS) -> Verdict:
    """Ask both judges, cheaply at first and then with their whole budgets."""
    end = now() + seconds
    sampling = sample(claim, thorough=False, seed=seed, deadline=now() + seconds / 4)
    found = sampling.counterexample is not None
    attempt = prove(claim, thorough=not found, deadline=now() + seconds / 4, steps=FIRST_STEPS)
    if not found and isinstance(attempt, Stuck) and attempt.cut_short:
        # A false claim would waste the prover's whole budget, so look for a failure first.
        hunt = sample(claim, seed=seed, deadline=now() + seconds / 8, steps=FIRST_HUNT)
        if hunt.counterexample:
            return _verdict(claim, attempt, hunt)
        attempt = prove(claim, thorough=True, deadline=now() + seconds * 5 / 8)
    if not found and not (isinstance(attempt, Proof) and sampling.held):
        sampling = sample(claim, seed=seed, deadline=max(end, now() + seconds / 4))
    return _verdict(claim, attempt, sampling)


def _verdict(claim: Claim, attempt: Proof | Stuck, sampling: Sampling) -> Verdict:
    proof = attempt if isinstance(attempt, Proof) else None
    if counterexample := sampling.counterexample:
        if proof and not counterexample.on_kink:
            raise SoundnessError(f"symreg both proved and refuted {claim}: {counterexample}")
        return Verdict(Status.REFUTED, claim, counterexample=counterexample)
    # Without a point that meets the assumptions, a proof may be about nothing at all.
    # Without a proof, a failure that was too uncertain to convict still rules out `tested`.
    if not sampling.held or (sampling.reason and not proof):
        return Verdict(Status.UNKNOWN, claim, reason=sampling.reason)
    if isinstance(attempt, Stuck):
        return Verdict(Status.TESTED, claim, points=sampling.held, reason=attempt.reason)
    return Verdict(Status.PROVED, claim, proof, points=sampling.held)

"""What an attempt at a proof comes back with."""

from dataclasses import dataclass

from symreg.terms import Term


@dataclass(frozen=True)
class Proof:
    methods: tuple[str, ...]
    theorems: tuple[str, ...]
    # Where the claim is defined, as far as the facts do not already say so.
    conditions: tuple[Term, ...]


@dataclass(frozen=True)
class Stuck:
    reason: str

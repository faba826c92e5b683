"""Turning the answers of the prover and the sampler into a verdict."""

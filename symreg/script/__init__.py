"""Writing and running derivations."""

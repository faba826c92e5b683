"""Guessing what was not declared."""

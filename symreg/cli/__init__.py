"""The command line: one module for each command."""

from symreg.cli.program import COMMANDS, main

__all__ = ["COMMANDS", "main"]

"""The errors that symreg raises on purpose."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the place."""


class ShapeError(InputError):
    """Two shapes that do not fit, or an operation on a shape it does not take."""


class SoundnessError(RuntimeError):
    """A proof and a counterexample for one claim: a bug in symreg, never a verdict."""

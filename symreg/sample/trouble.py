"""The ways in which an evaluation ends without a value. None of them can convict a claim."""


class NoValue(ArithmeticError):
    """Shares a base with the overflows of gmpy2, which also only rule out the point."""


class Undefined(NoValue):
    """The term has no value here."""


class Unsure(NoValue):
    """The value could not be worked out reliably."""


class Tie(Unsure):
    """An inexact number is too close to zero to have a sign."""


class NotPolynomial(Unsure):
    """An indeterminate met something other than + and ×."""


class Circular(Unsure):
    """A member of a family was needed in order to draw one that it depends on."""


class Exhausted(Exception):
    """The whole search has used up its steps or its time."""


class Rejected(Exception):
    """The values drawn so far cannot be completed to a point that meets the facts."""

"""A slip."""

from symreg.script import Derivation, equal

d = Derivation()
a, b = d.scalars("a b")
square = d.step(equal((a - b) ** 2, a**2 + 2 * a * b + b**2), "Expand.")
result = d.result("square", square)


@d.check(result)
def numbers(trial):
    trial.compare("At two numbers", result.evaluate(a=3.0, b=1.0), (3.0 - 1.0) ** 2)

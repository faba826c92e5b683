"""Normal forms: equal values tend to get one form, so an identity reduces to zero.

Each module has rules for one kind of term; `world` applies them under a set of facts.
Every rule keeps one promise: wherever the term is defined, so is its form, with that value.
"""

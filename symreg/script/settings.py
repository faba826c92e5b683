"""The numbers that a user sets, checked against the derivation's assumptions."""

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from symreg import show
from symreg.errors import InputError
from symreg.script.catalogue import did_you_mean
from symreg.script.draft import Draft
from symreg.terms import Op, Term
from symreg.terms.claim import expander
from symreg.terms.names import python_name
from symreg.terms.walk import contains, symbols

# A statement with one of these in it is about more than a few numbers.
_NOT_NUMBERS = (Op.DEFINE, Op.APPLY, Op.MEMBER, Op.FORALL, Op.EXPECTATION, Op.VARIANCE)


def refuse_unknown(keys: Iterable[str], drafts: list[Draft]) -> None:
    known = list(dict.fromkeys(key for draft in drafts for key in draft.defaults))
    for key in keys:
        if key not in known:
            hint = did_you_mean(key, known) or f"; the settings are: {', '.join(known) or 'none'}"
            raise InputError(f"there is no setting {key!r}{hint}")


def settle(draft: Draft, settings: Mapping[str, Any]) -> dict[str, float]:
    """The defaults, overridden by `settings`, if together they meet the assumptions."""
    refuse_unknown(settings, [draft])
    values = draft.defaults | {key: _number(key, value) for key, value in settings.items()}
    expand = expander(draft.limits)
    for limit in draft.limits:
        if not _holds(expand(limit), values):
            keys = [python_name(symbol.data) for symbol in symbols(expand(limit))]
            shown = ", ".join(f"{key} = {values[key]:g}" for key in keys)
            raise InputError(f"{draft.name}: {shown} breaks the assumption {show.text(limit)}")
    return values


def _holds(limit: Term, values: Mapping[str, float]) -> bool:
    from symreg.script.evaluate import evaluate

    settable = all(s.is_scalar and python_name(s.data) in values for s in limit.free)
    return not settable or contains(limit, *_NOT_NUMBERS) or bool(evaluate(limit, values))


def _number(key: str, value: Any) -> float:
    try:
        number = float(Fraction(value) if "/" in str(value) else value)
    except (ValueError, TypeError, ArithmeticError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"the setting {key} needs a number, not {value!r}")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number

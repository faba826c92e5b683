"""Refusing an outline's renaming if it would do nothing, or change what a formula says."""

import re
from collections.abc import Mapping
from pathlib import Path

from symreg.errors import InputError
from symreg.render.outline import Outline
from symreg.script.record import Record
from symreg.show import latex, plain, renamed
from symreg.terms import Op
from symreg.terms.walk import size_symbols, subterms


def check(outline: Outline, records: Mapping[Path, Record]) -> None:
    idle = dict.fromkeys(old for section in outline.sections for old in section.symbols)
    for section in filter(lambda section: section.symbols, outline.sections):
        for record in (records[script] for script in section.scripts):
            _refuse_clashes(record, section.symbols)
            shown = " ".join([*names_in(record), *(latex(s.statement) for s in record.steps)])
            for old in section.symbols:
                if renamed(shown, {old: "?"}) != shown:
                    idle.pop(old, None)
    if idle:
        unknown = ", ".join(f"'{old}'" for old in idle)
        raise InputError(f"{outline.name}: symbols: none of its derivations uses {unknown}")


def names_in(record: Record) -> list[str]:
    terms = [step.statement for step in record.steps] + [note.symbol for note in record.notation]
    parts = subterms(*terms, *size_symbols(*terms))
    return [part.data for part in parts if part.op in (Op.SYMBOL, Op.MEMBER, Op.APPLY)]


def _refuse_clashes(record: Record, names: Mapping[str, str]) -> None:
    taken: dict[str, str] = {}
    for old in names_in(record):
        first = taken.setdefault(_bare(renamed(old, names)), old)
        if _bare(first) != _bare(old):
            both = f"{plain(first)} and {plain(old)}"
            raise InputError(f"in {record.name}, renaming gives {both} one name; rename both")


def _bare(name: str) -> str:
    return re.sub(r"[{} ]", "", name)

"""Compare symreg with SymPy on a file of labelled claims, and count the suggestions.

    python -m benchmarks.claims [FILE.jsonl]

symreg is timed from the text to the verdict, SymPy from the claim as symreg has read it. A claim
that SymPy has not settled in five seconds counts as five seconds, and as not confirmed.
"""

import argparse
import json
import multiprocessing
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import symreg
from benchmarks.rivals import by_simplify, on_explicit_entries
from symreg.terms import Claim
from symreg.terms.walk import subterms

CLAIMS = Path(__file__).parent.parent / "tests" / "data" / "claims.jsonl"
PATIENCE = 5.0


@dataclass
class Row:
    true: bool
    verdict: symreg.Verdict
    seconds: float


def verified(entry: dict) -> Row:
    start = time.process_time()
    verdict = symreg.verify(entry["claim"], assume=entry["assume"])
    str(verdict.counterexample)
    return Row(entry["true"], verdict, time.process_time() - start)


def timed(method: Callable[[Claim], bool], claim: Claim) -> tuple[bool, float]:
    start, confirmed = time.process_time(), False
    with suppress(Exception):  # SymPy fails in many ways, and each means "not confirmed"
        confirmed = method(claim)
    return confirmed, time.process_time() - start


def with_sympy(method: Callable[[Claim], bool], rows: list[Row]) -> list[tuple[bool, float]]:
    """In a worker process, since nothing else can stop SymPy."""
    results: list[tuple[bool, float]] = []
    while len(results) < len(rows):
        with multiprocessing.Pool(1) as pool:
            for row in rows[len(results) :]:
                try:
                    results.append(
                        pool.apply_async(timed, (method, row.verdict.claim)).get(PATIENCE)
                    )
                except multiprocessing.TimeoutError:
                    results.append((False, PATIENCE))
                    break
    return results


def line(name: str, rows: list[Row], results: list[tuple[bool, float]]) -> str:
    accepted = [row.true for row, (confirmed, _) in zip(rows, results) if confirmed]
    true, seconds = sum(row.true for row in rows), [seconds for _, seconds in results]
    return (
        f"  {name:22} true confirmed {sum(accepted)}/{true}, "
        f"false accepted {len(accepted) - sum(accepted)}/{len(rows) - true}, "
        f"median {median(seconds) * 1000:.1f} ms, total {sum(seconds):.1f} s"
    )


def compare(title: str, method: Callable[[Claim], bool], rows: list[Row]) -> None:
    ours = [(row.verdict.status == "proved", row.seconds) for row in rows]
    theirs = with_sympy(method, rows)
    mine, other = ([seconds for _, seconds in results] for results in (ours, theirs))
    print(f"{len(rows)} claims", line("symreg", rows, ours), line(title, rows, theirs), sep="\n")
    print(
        f"  symreg is {median(other) / median(mine):.1f} times as fast at the median "
        f"and {sum(other) / sum(mine):.1f} times in total"
    )


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", nargs="?", type=Path, default=CLAIMS)
    lines = parser.parse_args(arguments).file.read_text(encoding="utf-8").splitlines()
    rows = [verified(json.loads(text)) for text in lines]
    false = [row.verdict for row in rows if not row.true]
    refuted = sum(verdict.status == "refuted" for verdict in false)
    suggested = sum(verdict.suggestion is not None for verdict in false)
    print(f"{len(false)} false claims: {refuted} refuted, {suggested} with a suggestion")
    # Shapes that do not fit leave no claim to hand to SymPy.
    shaped = [(row, row.verdict.claim.goal) for row in rows if row.verdict.claim]
    matrices = [row for row, goal in shaped if any(not x.is_scalar for x in subterms(goal))]
    compare("SymPy, 2 × 2 entries", on_explicit_entries, matrices)
    compare("SymPy, simplify", by_simplify, [row for row, _ in shaped])


if __name__ == "__main__":
    main()

"""Checking files and folders."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from symreg.documents.checker import Checker
from symreg.documents.report import Report
from symreg.documents.sentences import sentences
from symreg.documents.sources import Document, Formula, Problem, read_documents
from symreg.errors import InputError
from symreg.parallel import spread
from symreg.read import Scope

FORMULAS_WORTH_A_PROCESS = 300

StrPath = str | os.PathLike[str]
# Passes on the items of a long run, given their number and what they are called.
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]


def check(
    paths: StrPath | Iterable[StrPath],
    *more: StrPath,
    assume: str | Iterable[str] = (),
    parallel: bool = False,
    progress: Progress = lambda items, total, noun: items,
) -> Report:
    """Check the formulas in these files and folders.

    Raises InputError if an assumption, or every file, cannot be used. Otherwise a file that
    cannot be used is listed in the report's `errors`.
    """
    assumptions = (assume,) if isinstance(assume, str) else tuple(assume)
    Scope(assumptions)
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    documents = read_documents(map(Path, (*given, *more)))
    errors = [document.error for document in documents if document.error]
    documents = [document for document in documents if not document.error]
    if not documents:
        raise InputError("\n".join(errors) or "no file was given")
    if len(documents) == 1:
        reports: Iterable[Report] = [_report(assumptions, documents[0], progress)]
    else:
        sizes = [_formulas(document) for document in documents]
        is_long = parallel and sum(sizes) - max(sizes) > FORMULAS_WORTH_A_PROCESS
        each = (spread if is_long else map)(partial(_report, assumptions), documents)
        reports = list(progress(each, len(documents), "files"))
    # A file that several documents include is reported once.
    seen: set[str] = set()
    findings = []
    for report in reports:
        findings += [finding for finding in report.findings if finding.file not in seen]
        seen |= {finding.file for finding in report.findings}
    return Report(
        tuple(findings),
        tuple(dict.fromkeys([*errors, *(error for report in reports for error in report.errors)])),
        tuple(dict.fromkeys(warning for report in reports for warning in report.warnings)),
    )


def _formulas(document: Document) -> int:
    return sum(isinstance(piece, Formula) for piece in document.pieces)


def _report(
    assume: tuple[str, ...], document: Document, progress: Progress | None = None
) -> Report:
    checker = Checker(sentences(document.pieces), assume)
    steps: Iterable[None] = checker.run()
    for _ in progress(steps, _formulas(document), "formulas") if progress else steps:
        pass
    problems = [piece for piece in document.pieces if isinstance(piece, Problem)] + checker.problems
    return Report(
        tuple(checker.findings),
        tuple(str(problem) for problem in problems if problem.is_error),
        tuple(str(problem) for problem in problems if not problem.is_error),
    )

"""The findings of `check`, for a terminal and as a page."""

from collections.abc import Iterable

from symreg.documents.report import FLAGS, Report
from symreg.render.terminal import paint


def as_text(report: Report, also: Iterable[str] = ()) -> str:
    listed = [
        str(finding).replace(
            f": {finding.status}  ", f": {paint(finding.status, finding.status)}  ", 1
        )
        for finding in report.having(*FLAGS, *also)
    ]
    return "\n".join([*listed, report.summary])


def as_page(report: Report) -> str:
    from symreg.render.pages import fill

    files: dict[str, list] = {}
    for finding in report:
        files.setdefault(finding.file, []).append(finding)
    return fill("findings.html.j2", report=report, flags=report.having(*FLAGS), files=files)

"""Finds the wrong step in notes: files in, one finding for each link out."""

from symreg.documents.report import Finding, Report
from symreg.documents.run import check

__all__ = ["Finding", "Report", "check"]

"""Files and folders as documents: prose, formulas and comments, each with its file and line."""

from symreg.documents.sources.collect import Document, read_documents
from symreg.documents.sources.pieces import (
    Directive,
    Formula,
    Heading,
    Piece,
    Place,
    Problem,
    Prose,
)

__all__ = [
    "Directive",
    "Document",
    "Formula",
    "Heading",
    "Piece",
    "Place",
    "Problem",
    "Prose",
    "read_documents",
]

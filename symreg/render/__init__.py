"""Everything a reader sees: terminal text, JSON, pages, documents, slides and notebooks."""

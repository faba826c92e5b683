"""The tables: spellings, built-in functions and the words of assumptions."""

"""Finds the data in rows of text cells: below a preamble and a header, above a footer."""

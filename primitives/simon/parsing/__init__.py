"""One parser for each format, shared by every stage."""

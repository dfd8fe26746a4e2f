"""Infers the primary and foreign keys of a database's tables."""

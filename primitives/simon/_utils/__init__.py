"""Utilities that know nothing of tables or labels."""

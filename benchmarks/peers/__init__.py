"""Runs SIMON and other column typers on the same tables, each in a process of its own."""

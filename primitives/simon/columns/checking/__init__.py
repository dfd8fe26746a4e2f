"""Checks a table against the annotation of an earlier one."""

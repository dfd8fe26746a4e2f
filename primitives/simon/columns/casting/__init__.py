"""Converts the columns of a table to the types that their annotations name."""

from simon.columns.casting.driver import CastDriver, CastResult, cast_table
from simon.columns.casting.findings import CastError, CastWarning, Finding
from simon.columns.casting.options import CastOptions

__all__ = [
    "CastDriver",
    "CastError",
    "CastOptions",
    "CastResult",
    "CastWarning",
    "Finding",
    "cast_table",
]

"""Converts cells to dates, timestamps or times of day under a given format."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa

from simon.parsing.dates.fields import (
    DAY_SECONDS,
    MAX_NANOSECOND_SECONDS,
    DateCells,
    ParsedDatetimes,
)
from simon.parsing.dates.patterns import compile_pattern, is_day_first
from simon.parsing.formats import ColumnFormat, IssueKind, ParseResult

_PATTERN_HINT = "`date_formats={COLUMN: 'PATTERN'}`"
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def parse_dates(values: pa.Array, format: ColumnFormat) -> ParseResult:
    return convert_date_cells(DateCells(values), format)


def convert_date_cells(cells: DateCells, format: ColumnFormat) -> ParseResult:
    assert format.date_pattern
    parsed = parse_all_patterns(cells, format)
    result = ParseResult(_build_array(parsed, format.dtype))
    result.add_issue(IssueKind.INVALID, ~parsed.is_valid, f"does not match {format.date_pattern!r}")
    _check_precision(result, parsed, format)
    if format.alternative_pattern:
        _check_ambiguity(result, cells, format.date_pattern, format.alternative_pattern, format)
    if zone := getattr(format.dtype, "tz", None):
        is_shifted = parsed.offsets != _parse_offset(zone)
        result.add_issue(IssueKind.WARNING, is_shifted, f"has another offset, and is now in {zone}")
    return result


def parse_all_patterns(cells: DateCells, format: ColumnFormat) -> ParsedDatetimes:
    """Each cell under the first of the format's patterns that matches it."""
    parsed = cells.parse(str(format.date_pattern), format.century_start)
    for pattern in format.extra_patterns:
        parsed = parsed.fill_invalid(cells.parse(pattern, format.century_start))
    return parsed


def _build_array(parsed: ParsedDatetimes, dtype: pa.DataType) -> pa.Array:
    if pa.types.is_date(dtype):
        ticks = (parsed.seconds // DAY_SECONDS).astype(np.int32)
    else:
        per_second = _TICKS_PER_SECOND[dtype.unit]
        ticks = parsed.seconds * per_second + parsed.nanoseconds // (10**9 // per_second)
    validity = pa.py_buffer(np.packbits(parsed.is_valid, bitorder="little"))
    return pa.Array.from_buffers(dtype, len(ticks), [validity, pa.py_buffer(ticks)])


def _check_ambiguity(
    result: ParseResult, cells: DateCells, pattern: str, alternative: str, format: ColumnFormat
) -> None:
    first, second = (cells.parse(item, format.century_start) for item in (pattern, alternative))
    is_swap = is_day_first(pattern) != is_day_first(alternative)
    is_swap &= not re.search("%y.*%d", f"{pattern}\n{alternative}")
    hint = "`day_first=True` or `day_first=False`" if is_swap else _PATTERN_HINT
    differs = first.is_valid & second.is_valid & (first.seconds != second.seconds)
    result.add_issue(IssueKind.AMBIGUOUS, differs, f"may be {pattern!r} or {alternative!r}", hint)
    message = f"matches {pattern!r}, but other cells match only {alternative!r}"
    result.add_issue(IssueKind.AMBIGUOUS, first.is_valid & ~second.is_valid, message, hint)


def _check_precision(result: ParseResult, parsed: ParsedDatetimes, format: ColumnFormat) -> None:
    dtype, pattern = format.dtype, compile_pattern(str(format.date_pattern))
    if pattern.has_date == pa.types.is_time(dtype):
        is_lossy = parsed.is_valid
    elif pattern.has_zone != bool(getattr(dtype, "tz", None)):
        result.add_issue(IssueKind.LOSSY, parsed.is_valid, f"differs in time zone from {dtype}")
        return
    elif pa.types.is_date(dtype):
        is_lossy = (parsed.seconds % DAY_SECONDS > 0) | (parsed.nanoseconds > 0)
    elif dtype.unit == "ns":
        is_lossy = np.abs(parsed.seconds) > MAX_NANOSECOND_SECONDS
    else:
        is_lossy = parsed.nanoseconds % (10**9 // _TICKS_PER_SECOND[dtype.unit]) > 0
    result.add_issue(IssueKind.LOSSY, is_lossy, f"does not fit in {dtype}")


def _parse_offset(zone: str) -> int:
    offset = re.fullmatch(r"([-+])(\d\d):(\d\d)", zone)
    return int(offset[1] + "1") * (int(offset[2]) * 3600 + int(offset[3]) * 60) if offset else 0

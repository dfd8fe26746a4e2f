"""Finds the cells that D3M's `column_parser.Common` would misread under a column type.

That parser makes NaN of what Python's `float` refuses, truncates the fraction of an integer, and
has dateutil guess each date on its own. It reports none of this.
"""

from __future__ import annotations

import warnings
from dataclasses import replace
from datetime import datetime, timezone

import dateutil.parser
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import (
    TEXT,
    Column,
    cast_to_text,
    get_byte_lengths,
    is_text_type,
    match_pattern,
    set_nulls,
)
from simon.parsing.columns import match_null_cells, parse_column
from simon.parsing.dates.fields import DateCells
from simon.parsing.dates.patterns import compile_pattern
from simon.parsing.formats import VECTOR_TYPE, ColumnFormat, ParseResult
from simon.parsing.numbers.parser import MAX_EXACT_INTEGER

LOSSY_TYPES = ("integer", "real", "dateTime", "realVector")
"""The column types under which a cell can be misread."""

_REAL = r"\s*(?i:[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan))\s*"
_PROBE_ROWS = 32
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
# Reading the fields of any pattern in another order changes one of these.
_PROBE_DATES = (
    datetime(2003, 2, 1, 4, 5, 6, tzinfo=timezone.utc),
    datetime(2011, 12, 10, 23, 59, 58, tzinfo=timezone.utc),
)


def is_lossless_in_common_parser(column_type: str, cells: Column, format: ColumnFormat) -> bool:
    """Whether `column_parser.Common` gives each of `cells` the value that `format` gives it."""
    if column_type not in LOSSY_TYPES or not is_text_type(cells.type):
        return True  # That parser skips columns that are not text.
    if format.dtype is not None and pa.types.is_decimal(format.dtype):
        return False  # The cells have more digits than a float holds.
    text = cast_to_text(cells)
    if column_type != "dateTime":
        return not match_misread_cells(column_type, text, format).any()
    if not format.date_pattern or format.alternative_pattern:
        return False
    patterns = (format.date_pattern, *format.extra_patterns)
    if not compile_pattern(format.date_pattern).has_date:
        return False
    # Later data in the same format may have a day that can be taken for a month.
    probes = [date.strftime(pattern) for pattern in patterns for date in _PROBE_DATES]
    values = pa.concat_arrays([pa.array(probes, TEXT), text.unique()])
    return not _match_misread_dates(values, format, len(probes), is_exhaustive=False).any()


def match_misread_cells(column_type: str, cells: pa.Array, format: ColumnFormat) -> np.ndarray:
    """The mask of the `TEXT` cells that `column_parser.Common` loses or changes."""
    if column_type in ("integer", "real"):
        numbers = _try_cast_floats(cells)
        if numbers is not None:
            return _match_changed_numbers(cells, numbers, column_type, format)
    encoded = cells.dictionary_encode()
    values = encoded.dictionary
    if column_type == "dateTime":
        mask = _match_misread_dates(values, format, 0, is_exhaustive=True)
    elif column_type == "realVector":
        mask = ~match_pattern(values, f"{_REAL}(,{_REAL})*")
        mask &= ~match_null_cells(values, replace(format, dtype=VECTOR_TYPE))
    else:
        is_number = match_pattern(values, _REAL)
        digits = set_nulls(pc.utf8_trim_whitespace(values), ~is_number)
        numbers = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
        mask = ~is_number & ~match_null_cells(values, replace(format, dtype=pa.float64()))
        mask |= _match_changed_numbers(values, numbers, column_type, format)
    return np.asarray(mask[encoded.indices.to_numpy()])


def parse_epoch_seconds(cells: pa.Array, format: ColumnFormat) -> ParseResult:
    """Dates as D3M's parsers give them: seconds since 1970, in UTC where there is no zone."""
    pattern = compile_pattern(str(format.date_pattern))
    unit = "ns" if getattr(format.dtype, "unit", None) == "ns" else "us"
    zone = "UTC" if pattern.has_zone else None
    dtype = pa.timestamp(unit, zone) if pattern.has_date else pa.time64(unit)
    result = parse_column(cells, replace(format, dtype=dtype, is_categorical=False))
    ticks = result.values.cast(pa.int64()).cast(pa.float64(), safe=False)
    return ParseResult(pc.divide(ticks, 1e9 if unit == "ns" else 1e6), result.issues)


def _try_cast_floats(cells: pa.Array) -> np.ndarray | None:
    try:
        # Arrow is slow to fail on a long array, so a prefix is tried first.
        cells[:_PROBE_ROWS].cast(pa.float64())
        return np.asarray(cells.cast(pa.float64()).to_numpy())
    except pa.ArrowInvalid:
        return None


def _match_changed_numbers(
    cells: pa.Array, numbers: np.ndarray, column_type: str, format: ColumnFormat
) -> np.ndarray:
    """`numbers` has the value that `float` gives each cell."""
    has_fraction = numbers > np.floor(numbers)
    # One missing cell makes a column of integers a column of floats.
    is_large = np.abs(numbers) >= MAX_EXACT_INTEGER
    if column_type == "integer":
        mask = has_fraction | is_large
    else:
        mask = _match_among(cells, is_large, r"\s*[-+]?\d+\s*")
    if format.decimal_mark == ",":
        mask |= match_pattern(cells, r".*\d\.\d.*")
    elif format.decimal_mark is None and column_type == "real":
        mask |= _match_among(cells, has_fraction, r"\s*[-+]?[1-9]\d{0,2}\.\d{3}\s*")
    if format.unit == "%":
        mask |= np.abs(numbers) > 0
    is_out_of_range = ((numbers == 0) | np.isinf(numbers)) & (
        get_byte_lengths(cells) >= len("1e999")
    )
    return np.asarray(mask | _match_among(cells, is_out_of_range, r"[^eE]*[1-9].*"))


def _match_among(cells: pa.Array, among: np.ndarray, pattern: str) -> np.ndarray:
    mask = among.copy()
    if mask.any():
        mask[among] = match_pattern(cells.filter(among), pattern)
    return mask


def _match_misread_dates(
    values: pa.Array, format: ColumnFormat, probe_count: int, is_exhaustive: bool
) -> np.ndarray:
    """dateutil is slow, so it first reads a sample: the first `probe_count` values, one value of
    each shape, and the extremes, whose century it may guess differently."""
    result = parse_epoch_seconds(values, format)
    mask, seconds = result.get_invalid_mask(), result.values.to_numpy(zero_copy_only=False)
    valid = np.flatnonzero(~np.isnan(seconds))
    if not len(valid) or (mask.any() and not is_exhaustive):
        return mask

    def mark_misread(indices: np.ndarray) -> None:
        guesses = list(map(_guess_epoch_seconds, values.take(indices).to_pylist()))
        mask[indices] = ~(np.abs(guesses - seconds[indices]) < 1e-3)

    shapes = np.unique(DateCells(values.take(valid)).shape_ids, return_index=True)[1]
    extremes = [seconds[valid].argmin(), seconds[valid].argmax()]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # dateutil warns of each time zone that it does not know.
        mark_misread(np.concatenate([np.arange(probe_count), valid[shapes], valid[extremes]]))
        if is_exhaustive and mask[valid].any():
            mark_misread(valid)
    return mask


def _guess_epoch_seconds(cell: str) -> float:
    """The call that `common_primitives.utils.parse_datetime_to_float` makes."""
    try:
        return float(dateutil.parser.parse(cell, default=_EPOCH, fuzzy=True).timestamp())
    except (ValueError, OverflowError, TypeError):
        return np.nan

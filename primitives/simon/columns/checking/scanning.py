"""Logs the rows of one batch that may break a column's contract."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import (
    TEXT,
    Column,
    cast_to_text,
    combine_chunks,
    get_byte_lengths,
    get_value_type,
    is_text_type,
    match_pattern,
    to_numpy_mask,
)
from simon.columns.casting.plan import ColumnCast
from simon.columns.inference.mismatches import match_mismatches, select_checked_spec
from simon.columns.inference.verification import MISMATCH, IssueKey, IssueLog
from simon.columns.labels.spec import LabelSpec
from simon.columns.quality import SENTINELS, match_lost_zeros
from simon.columns.results import ColumnAnnotation
from simon.parsing.columns import get_parser_name, parse_column
from simon.parsing.formats import ColumnFormat
from simon.parsing.missing import match_missing
from simon.parsing.text import normalize_values

MISSING, NEW_LEVEL, LOST_ZEROS, BELOW_SCALE, ABOVE_SCALE, EXTREME = (
    IssueKey(None, name)
    for name in ("missing", "new level", "lost zeros", "below scale", "above scale", "extreme")
)
SENTINEL_KEYS = {value: IssueKey(None, f"sentinel {value}") for value in SENTINELS.tolist()}
EXTREME_FACTOR = 10
"""A number is extreme above this multiple of the largest magnitude of `observed_range`."""

_SORTED_SENTINELS = np.sort(SENTINELS)
_MAX_CHECKSUM_VALUES = 1024
_MAX_MARKER_BYTES = 24
_SAMPLE_ROWS = 256
_ANSWER_PATTERN = "unknown|none|missing|undefined"
"""The missing markers that count as levels, unlike `N/A` or `?`."""


@dataclass
class ColumnScan:
    """What consecutive rows of one column have shown."""

    cast_log: IssueLog
    log: IssueLog
    nonzero_count: int = 0
    minimum: float = np.inf
    maximum: float = -np.inf
    """With `minimum`, the range of the numbers that are no candidate for a sentinel."""
    sample: pa.Array | None = None
    """Evenly spaced cells of a text column."""

    def merge(self, later: ColumnScan) -> ColumnScan:
        self.cast_log.merge(later.cast_log)
        self.log.merge(later.log)
        self.nonzero_count += later.nonzero_count
        self.minimum = min(self.minimum, later.minimum)
        self.maximum = max(self.maximum, later.maximum)
        samples = [each for each in (self.sample, later.sample) if each is not None]
        self.sample = _sample_cells(pa.concat_arrays(samples)) if samples else None
        return self


def get_checked_spec(column: ColumnAnnotation) -> LabelSpec | None:
    """The label whose pattern or range applies to each cell of `column`."""
    return select_checked_spec(column.specs, bool(column.declarations))


def scan_column(
    column: ColumnAnnotation | None, format: ColumnFormat | None, cells: Column, cast: ColumnCast
) -> ColumnScan:
    """Scan `cells`, whose values under `format` are in `cast`."""
    scan = ColumnScan(cast.log, IssueLog())
    if column is not None and len(cells):
        values, dtype = combine_chunks(cast.values), get_value_type(cast.values.type)
        if format and get_parser_name(dtype) != get_parser_name(format.dtype):
            # A cast leaves such typed cells unchanged, as floats in a column of text.
            result = parse_column(text := cast_to_text(cells), format)
            scan.cast_log = IssueLog()
            scan.cast_log.add_result(text, result)
            values, dtype = result.values, format.dtype
        is_missing = to_numpy_mask(values.is_null(nan_is_null=pa.types.is_floating(values.type)))
        if get_parser_name(dtype) == "number":
            _scan_numbers(scan, column, format, cells, values)
        elif is_text_type(dtype):
            is_missing = is_missing | _scan_text(scan, column, format, cells, values)
        scan.log.add_rows(MISSING, cells, is_missing)
    scan.log.row_count = len(cells)
    return scan


def _scan_numbers(
    scan: ColumnScan,
    column: ColumnAnnotation,
    format: ColumnFormat | None,
    cells: Column,
    values: pa.Array,
) -> None:
    floats = values.cast(get_value_type(values.type)).cast(pa.float64(), safe=False)
    numbers = floats.to_numpy(zero_copy_only=False)
    is_number = numbers == numbers
    if (spec := get_checked_spec(column)) and spec.value_range:
        scan.log.add_rows(MISMATCH, cells, match_mismatches(cells, floats, spec) & is_number)
    if column.levels is not None and format:
        levels = _parse_levels(column, format).cast(pa.float64(), safe=False).to_numpy()
        scan.log.add_rows(NEW_LEVEL, cells, is_number & ~np.isin(numbers, levels))

    is_regular = np.isfinite(numbers)
    if column.observed_range:
        minimum, maximum = column.observed_range
        outside = np.flatnonzero((numbers < minimum) | (numbers > maximum))
        nearest = _SORTED_SENTINELS.take(
            _SORTED_SENTINELS.searchsorted(numbers[outside]), mode="clip"
        )
        for sentinel in set(nearest[nearest == numbers[outside]].tolist()):
            scan.log.add_rows(SENTINEL_KEYS[sentinel], cells, is_sentinel := numbers == sentinel)
            is_regular &= ~is_sentinel
    regular = numbers[is_regular]
    scan.minimum, scan.maximum = regular.min(initial=np.inf), regular.max(initial=-np.inf)
    if column.scale:
        magnitudes = np.where(is_regular, np.abs(numbers), 0)
        is_nonzero = magnitudes > 0
        scan.nonzero_count = int(np.count_nonzero(is_nonzero))
        scan.log.add_rows(BELOW_SCALE, cells, is_nonzero & (magnitudes < column.scale[0]))
        scan.log.add_rows(ABOVE_SCALE, cells, magnitudes > column.scale[1])
        if column.observed_range:
            limit = max(EXTREME_FACTOR * max(map(abs, column.observed_range)), column.scale[1])
            scan.log.add_rows(EXTREME, cells, magnitudes > limit)


def _scan_text(
    scan: ColumnScan,
    column: ColumnAnnotation,
    format: ColumnFormat | None,
    cells: Column,
    values: pa.Array,
) -> np.ndarray:
    """Return the mask of the usual missing markers, which a cast may keep as text."""
    scan.sample = cast_to_text(_sample_cells(values))
    spec = get_checked_spec(column)
    if not pa.types.is_dictionary(values.type):
        if not (spec or column.code_width or column.levels is not None):
            return _match_markers(cast_to_text(values))
        values = values.dictionary_encode()
    distinct = cast_to_text(values.dictionary)
    indices = values.indices.fill_null(len(distinct)).to_numpy()
    is_marker = _match_markers(distinct)

    def log_values(key: IssueKey, mask: np.ndarray) -> None:
        if mask.any():
            scan.log.add_rows(key, cells, np.append(mask, False)[indices])

    if spec:
        if spec.schemes and len(distinct) > _MAX_CHECKSUM_VALUES:
            # As in `resolve_scheme`: if a sample passes the checksum, only the pattern is tested.
            is_valid = spec.match_values(normalize_values(_sample_cells(distinct)))
            spec = replace(spec, schemes=()) if is_valid.all() else spec
        log_values(MISMATCH, match_mismatches(distinct, distinct, spec) & ~is_marker)
    if column.levels is not None and format:
        levels = pc.utf8_trim_whitespace(cast_to_text(_parse_levels(column, format)))
        is_new = ~to_numpy_mask(pc.is_in(pc.utf8_trim_whitespace(distinct), levels))
        if is_new.any():
            is_answer = match_pattern(normalize_values(distinct), _ANSWER_PATTERN)
            log_values(NEW_LEVEL, is_new & (is_answer | ~is_marker))
    if column.code_width:
        trimmed, counts = pc.utf8_trim_whitespace(distinct), np.ones(len(distinct))
        is_short = match_lost_zeros(trimmed, counts, column.code_width)
        log_values(LOST_ZEROS, is_short & to_numpy_mask(pc.not_equal(trimmed, "0")))
    return np.asarray(np.append(is_marker, False)[indices])


def _match_markers(values: pa.Array) -> np.ndarray:
    mask = get_byte_lengths(values) <= _MAX_MARKER_BYTES
    if mask.any():
        mask[mask] = match_missing(normalize_values(values.filter(mask)))
    return mask


def _parse_levels(column: ColumnAnnotation, format: ColumnFormat) -> pa.Array:
    levels = parse_column(pa.array(column.levels, TEXT), format).values
    return levels.cast(get_value_type(levels.type)).drop_null()


def _sample_cells(cells: pa.Array) -> pa.Array:
    if len(cells) <= _SAMPLE_ROWS:
        return cells
    return cells.take(np.arange(_SAMPLE_ROWS) * len(cells) // _SAMPLE_ROWS)

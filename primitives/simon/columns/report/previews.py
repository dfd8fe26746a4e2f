"""Examples, chart data and quality flags for each column of a table."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, is_number_type
from simon.columns.inference.completion import complete_formats
from simon.columns.privacy.redaction import find_personal_cells
from simon.columns.profiling.value_counts import count_values
from simon.columns.rendering.charts import Histogram, TopValues
from simon.columns.rendering.html import ColumnPreview, QualityFlag
from simon.columns.report.flags import list_quality_flags
from simon.columns.results import ColumnAnnotation, TableAnnotation
from simon.parsing.columns import get_parser_name, match_null_cells, parse_values
from simon.parsing.formats import ColumnFormat
from simon.tables.table import Table

_EXAMPLE_COUNT = 3
_TOP_VALUE_COUNT = 4
_BIN_COUNT = 20


def build_previews(
    table: Table, result: TableAnnotation, show_values: bool = False
) -> Iterator[ColumnPreview]:
    """Yield a preview of each column of `table`, whose annotation is `result`.

    Unless `show_values` is true, the preview of a protected column holds none of its cells.
    """
    formats = complete_formats(table, dict(enumerate(result)))
    for index, (cells, column) in enumerate(zip(table.columns, result)):
        preview = _build_preview(column, formats[index].format, cells)
        # The detectors cover the columns that were not scanned, and an annotation of other rows.
        if not show_values and (column.is_protected or find_personal_cells(_list_cells(preview))):
            flags = [QualityFlag(flag.message) for flag in preview.flags]
            preview = ColumnPreview([], preview.missing_count, None, flags, is_redacted=True)
        yield preview


def _list_cells(preview: ColumnPreview) -> list[str]:
    cells = [*preview.examples, *(cell for flag in preview.flags for cell in flag.examples)]
    return [*cells, *preview.chart.counts] if isinstance(preview.chart, TopValues) else cells


def _build_preview(
    column: ColumnAnnotation, format: ColumnFormat, cells: pa.Array
) -> ColumnPreview:
    raw_values, counts = count_values(cells)[:2]
    is_missing = match_null_cells(raw_values, format)
    missing_count = int(counts[is_missing].sum())
    if is_missing.all():
        return ColumnPreview([], missing_count, None)
    raw_values, counts = raw_values.filter(~is_missing), counts[~is_missing]
    coordinates = _compute_coordinates(raw_values, format, cells)
    values = pc.utf8_trim_whitespace(raw_values)

    top_indices = np.argsort(-counts, kind="stable")[:_TOP_VALUE_COUNT]
    top_counts: dict[str, int] = {}
    for index in top_indices.tolist():
        value = values[index].as_py()
        top_counts[value] = top_counts.get(value, 0) + int(counts[index])

    chart: Histogram | TopValues
    is_finite = np.isfinite(coordinates)
    if is_finite.any() and not format.is_categorical:
        minimum = values[int(np.where(is_finite, coordinates, np.inf).argmin())].as_py()
        maximum = values[int(np.where(is_finite, coordinates, -np.inf).argmax())].as_py()
        chart = Histogram(_count_bins(coordinates[is_finite], counts[is_finite]), minimum, maximum)
    elif column.type in ("categorical", "boolean") or len(values) <= counts.sum() / 2:
        chart = TopValues(_sort_levels(top_counts, column), len(values) - len(top_indices))
    else:
        lengths = pc.utf8_length(values).to_numpy()
        bins = _count_bins(lengths, counts)
        chart = Histogram(bins, f"length {lengths.min():,}", f"{lengths.max():,}")
    numbers = coordinates if get_parser_name(format.dtype) == "number" else None
    flags = tuple(list_quality_flags(column, values, counts, numbers))
    return ColumnPreview(list(top_counts)[:_EXAMPLE_COUNT], missing_count, chart, flags)


def _compute_coordinates(values: pa.Array, format: ColumnFormat, cells: pa.Array) -> np.ndarray:
    """Return each of the distinct `values` as a number, a time in ticks, or NaN."""
    if get_parser_name(format.dtype) not in ("number", "date"):
        return np.full(len(values), np.nan)
    if pa.types.is_temporal(cells.type):  # A cast leaves these unchanged.
        distinct = cells.unique()
        parsed = distinct.take(pc.index_in(values, distinct.cast(TEXT)))
    else:
        decimal_mark = "." if is_number_type(cells.type) else format.decimal_mark
        format = replace(format, is_categorical=False, decimal_mark=decimal_mark)
        parsed = parse_values(values, format).values
    if pa.types.is_temporal(parsed.type):
        parsed = parsed.cast(pa.int32() if parsed.type.bit_width == 32 else pa.int64())
    return np.asarray(parsed.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _count_bins(coordinates: np.ndarray, counts: np.ndarray) -> list[int]:
    halves = coordinates / 2  # The difference of two floats can overflow.
    minimum, span = halves.min(), np.ptp(halves)
    has_bin_per_integer = span < _BIN_COUNT and (coordinates == np.floor(coordinates)).all()
    bin_count = int(2 * span) + 1 if has_bin_per_integer or not span else _BIN_COUNT
    bins = np.minimum(
        ((halves - minimum) / (span or 1) * bin_count).astype(np.int64), bin_count - 1
    )
    return list(np.bincount(bins, counts, bin_count).astype(np.int64).tolist())


def _sort_levels(counts: dict[str, int], column: ColumnAnnotation) -> dict[str, int]:
    ranks = {level.lower(): rank for rank, level in enumerate(column.order or ())}
    return dict(sorted(counts.items(), key=lambda item: ranks.get(item[0].lower(), len(ranks))))

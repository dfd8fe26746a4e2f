"""Converts any column to one that Arrow can count and cast to text, keeping the original."""

from __future__ import annotations

import json
from contextlib import suppress
from functools import lru_cache
from typing import Any, Collection, Iterable, NamedTuple, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import Column, combine_chunks, get_value_type
from simon.tables.table import Table
from simon.tables.values import convert_to_one_type, format_mixed_values, format_value

_PLAIN_TYPE_IDS = frozenset(
    pa.type_for_alias(name).id
    for name in (
        *("string", "large_string", "bool", "float32", "float64"),
        *("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
        *("time32[s]", "time64[us]"),
    )
)
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_DAY_SECONDS = 86_400
_MIN_DAY, _MAX_DAY = -719_162, 2_932_896  # 0001-01-01 and 9999-12-31, from 1970.


class ColumnPair(NamedTuple):
    """One column's entries in `Table.columns` and `Table.typed_columns`."""

    normalized: Column
    original: Column | None = None


def build_table(names: Sequence[str], pairs: Iterable[ColumnPair], **fields: Any) -> Table:
    """A table of `pairs`. `fields` are further fields of `Table`."""
    pairs = list(pairs)
    typed_columns = {i: pair.original for i, pair in enumerate(pairs) if pair.original is not None}
    return Table(names, [pair.normalized for pair in pairs], typed_columns=typed_columns, **fields)


def convert_arrow_table(table: pa.Table | pa.RecordBatch, **fields: Any) -> Table:
    """`table` as a `Table`. `fields` are further fields of `Table`."""
    pairs = map(_convert_field, table.schema, table.columns)
    return build_table(table.schema.names, pairs, **fields)


def convert_arrow_column(column: Column) -> ColumnPair:
    if column.type.id in _PLAIN_TYPE_IDS:
        return ColumnPair(column)
    normalized, dtype = normalize_column(column), get_value_type(column.type)
    return ColumnPair(normalized, None if normalized is column or _is_plain_type(dtype) else column)


def convert_values(values: Collection[Any]) -> ColumnPair:
    """Python objects as a column. Those of mixed types become text."""
    column = convert_to_one_type(values)
    if column is None or pa.types.is_nested(column.type):
        return ColumnPair(format_mixed_values(values), column)
    return convert_arrow_column(column)


def normalize_column(column: Column) -> Column:
    """`column` in a type that Arrow can count and cast to text: itself, if it has such a type.

    Dates outside the years 1 to 9999 are clipped to them, and an unknown zone becomes UTC.
    """
    dtype = column.type
    if dtype.id in _PLAIN_TYPE_IDS:
        return column
    if pa.types.is_timestamp(dtype) or pa.types.is_date(dtype):
        return _clip_dates(_convert_unknown_zone(column))
    if pa.types.is_dictionary(dtype):
        return _normalize_dictionary(column)
    if pa.types.is_duration(dtype):
        return _format_durations(column)
    if pa.types.is_float16(dtype):
        numbers = column.to_numpy(zero_copy_only=False)
        return pa.array(numbers.astype(str), pa.string(), mask=np.isnan(numbers))
    is_extension = isinstance(dtype, pa.BaseExtensionType)
    if not is_extension and not pa.types.is_nested(dtype):
        with suppress(pa.ArrowException):
            return column.cast(pa.string())
    is_from_pandas = is_extension and dtype.extension_name.startswith("pandas.")
    try:
        values = column.to_pandas() if is_from_pandas else column.to_pylist()
    except (OverflowError, ValueError):  # Such as a list of dates that Python cannot represent.
        values = [column[row : row + 1].to_string() for row in range(len(column))]
    return pa.array(list(map(format_value, values)), pa.string())


def build_dictionary(indices: pa.Array, levels: Column, ordered: bool) -> pa.Array:
    """A dictionary column, or a dense one if null or repeated `levels` would be miscounted."""
    levels = combine_chunks(levels)
    if levels.null_count or len(levels.unique()) < len(levels):
        return levels.take(indices)
    # Narrower indices overflow when the dictionaries of several chunks are unified.
    return pa.DictionaryArray.from_arrays(indices.cast(pa.int32()), levels, ordered=ordered)


def _is_plain_type(dtype: pa.DataType) -> bool:
    return dtype.id in _PLAIN_TYPE_IDS or str(dtype) in ("null", "string_view")


def _convert_field(field: pa.Field, column: Column) -> ColumnPair:
    """pandas stores a period as an integer, with its frequency in the field's metadata."""
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") != b"pandas.period" or column.type != pa.int64():
        return convert_arrow_column(column)
    import pandas as pd

    frequency = json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
    ordinals = np.asarray(column.fill_null(pd.NaT.value))
    return convert_arrow_column(
        pa.array(pd.arrays.PeriodArray(ordinals, pd.PeriodDtype(frequency)))
    )


def _normalize_dictionary(column: Column) -> pa.Array:
    if isinstance(column, pa.Array):
        levels = normalize_column(column.dictionary)
        return build_dictionary(column.indices, levels, column.type.ordered)
    chunks = list(map(_normalize_dictionary, column.chunks or [pa.array([], column.type)]))
    if len({chunk.type for chunk in chunks}) > 1:
        chunks = [chunk.cast(get_value_type(chunk.type)) for chunk in chunks]
    return chunks[0] if len(chunks) == 1 else pa.chunked_array(chunks).combine_chunks()


def _convert_unknown_zone(times: Column) -> Column:
    zone = getattr(times.type, "tz", None)
    if not zone or (known_zone := _find_known_zone(zone)) == zone:
        return times
    return times.cast(pa.timestamp(times.type.unit, known_zone))


@lru_cache(maxsize=None)
def _find_known_zone(zone: str) -> str:
    """`zone` if Arrow can format times in it, and else UTC."""
    # Arrow 17 knows no offsets, and without a zone database no Arrow knows "UTC".
    for candidate in (zone, "+00:00", "UTC"):
        with suppress(pa.ArrowException):
            pa.array([0], pa.timestamp("s", candidate)).cast(pa.string())
            return candidate
    return zone


def _clip_dates(dates: Column) -> Column:
    unit = getattr(dates.type, "unit", "ms")
    if unit == "ns":  # Every such timestamp is in range.
        return dates
    is_days = dates.type == pa.date32()
    day_ticks = 1 if is_days else _DAY_SECONDS * _TICKS_PER_SECOND[unit]
    if isinstance(dates, pa.Array) and len(dates) > dates.null_count == 0:  # A faster call.
        numbers = np.frombuffer(
            dates.buffers()[1], "i4" if is_days else "i8", dates.offset + len(dates)
        )
        low, high = int(numbers[dates.offset :].min()), int(numbers[dates.offset :].max())
    else:
        low, high = (bound.value for bound in pc.min_max(dates).values())
    if low is None or (low // day_ticks >= _MIN_DAY and high // day_ticks <= _MAX_DAY):
        return dates
    ticks = dates.cast(pa.int32() if is_days else pa.int64())
    # The margin of a day keeps them in range in every zone.
    low, high = (pa.scalar(day * day_ticks, ticks.type) for day in (_MIN_DAY + 1, _MAX_DAY))
    ticks = pc.max_element_wise(ticks, low, skip_nulls=False)
    return pc.min_element_wise(ticks, high, skip_nulls=False).cast(dates.type)


def _format_durations(durations: Column) -> Column:
    """`durations` as H:MM:SS, with any fraction of a second. Arrow would write bare numbers."""
    ticks_per_second = _TICKS_PER_SECOND[durations.type.unit]
    ticks = durations.cast(pa.int64())
    seconds, fractions = np.divmod(np.abs(np.asarray(ticks.fill_null(0))), ticks_per_second)

    def pad(numbers: np.ndarray, width: int) -> pa.Array:
        return pc.utf8_lpad(pa.array(numbers).cast(pa.string()), width, "0")

    parts = pad(seconds // 3600, 1), pad(seconds // 60 % 60, 2), pad(seconds % 60, 2)
    texts = pc.binary_join_element_wise(*parts, ":")
    if fractions.any():
        texts = pc.binary_join_element_wise(
            texts, pad(fractions, len(str(ticks_per_second)) - 1), "."
        )
        texts = pc.utf8_rtrim(pc.utf8_rtrim(texts, "0"), ".")
    return pc.binary_join_element_wise(pc.if_else(pc.less(ticks, 0), "-", ""), texts, "")

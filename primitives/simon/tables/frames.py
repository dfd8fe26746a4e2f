"""Reads tables in memory: frames, Arrow data, mappings of columns and lists of records."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any, Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import combine_chunks, is_text_type
from simon.errors import InputError
from simon.tables.arrays import (
    ColumnPair,
    build_dictionary,
    build_table,
    convert_arrow_column,
    convert_arrow_table,
    convert_values,
)
from simon.tables.limits import check_column_count
from simon.tables.table import Table
from simon.tables.values import CONVERSION_ERRORS, format_value

_BULK_CELLS = 2**14
_PLAIN_TYPES = {np.dtype(code): pa.from_numpy_dtype(np.dtype(code)) for code in "?bhilqBHILQfd"}


def read_frame(frame: Any) -> Table:
    """The table in `frame`, which is any table that `read_table` accepts but a path.

    Raises `InputError` if `frame` is no table or has too many columns.
    """
    if is_instance_if_imported(frame, "pandas", "DataFrame"):
        return _convert_columns(frame.columns.tolist(), _list_pandas_columns(frame))
    if is_instance_if_imported(frame, "dask.dataframe", "DataFrame"):
        return read_frame(frame.compute())
    if is_instance_if_imported(frame, "polars", "LazyFrame"):
        frame = frame.collect()
    if is_instance_if_imported(frame, "polars", "DataFrame"):
        return _convert_columns(frame.columns, frame.get_columns())
    if isinstance(frame, (pa.Table, pa.RecordBatch)):
        check_column_count(frame.num_columns)
        return convert_arrow_table(frame)
    if isinstance(frame, Mapping):
        return _convert_columns(frame.keys(), frame.values())
    if isinstance(frame, (list, tuple)) and all(isinstance(row, Mapping) for row in frame):
        return read_frame(transpose_records(frame))
    if hasattr(frame, "__arrow_c_stream__"):
        try:
            return read_frame(pa.RecordBatchReader.from_stream(frame).read_all())
        except pa.ArrowException as error:
            raise InputError(f"cannot read a {type(frame).__name__} as a table: {error}") from error
    raise InputError(
        f"cannot read a {type(frame).__name__} as a table: pass a path, a pandas or polars frame, "
        "an Arrow table or stream, a mapping from names to lists, or a list of dicts"
    )


def is_instance_if_imported(value: Any, module: str, class_name: str) -> bool:
    """`isinstance` that does not import `module`: until that is imported, it has no instances."""
    return isinstance(value, getattr(sys.modules.get(module), class_name, ()))


def transpose_records(records: Sequence[Mapping[Any, Any]]) -> dict[Any, list[Any]]:
    """The values of each key of `records`, with None where a record lacks the key."""
    keys: dict[Any, Any] = {}
    for record in records:
        keys.update(record)
    check_column_count(len(keys))
    return {key: [record.get(key) for record in records] for key in keys}


def _convert_columns(labels: Iterable[Any], columns: Iterable[Any]) -> Table:
    names = list(map(_format_name, labels))
    check_column_count(len(names))
    return build_table(names, map(_convert_column, names, columns))


def _format_name(label: Any) -> str:
    if isinstance(label, tuple):
        return " ".join(filter(None, map(_format_name, label)))
    return str(label) if type(label) is int else format_value(label) or ""


def _list_pandas_columns(frame: Any) -> list[Any]:
    """The arrays of `frame`. Short string columns are converted together, which saves calls."""
    # The public interface builds a Series for each column, which costs more than its conversion.
    if hasattr(frame, "_iter_column_arrays"):
        columns = list(frame._iter_column_arrays())
    else:
        columns = [series for _, series in frame.items()]
    row_count = len(frame)
    indices = [
        index
        for index, cells in enumerate(columns)
        if isinstance(cells, np.ndarray) and row_count and type(cells[0]) is str
    ]
    step = _BULK_CELLS // max(row_count, 1)
    for start in range(0, len(indices), step) if step > 1 else ():
        group = indices[start : start + step]
        with suppress(*CONVERSION_ERRORS):
            cells = np.concatenate([columns[index] for index in group])
            strings = pa.array(cells, pa.string(), from_pandas=True)
            for position, index in enumerate(group):
                columns[index] = strings.slice(position * row_count, row_count)
    return columns


def _convert_column(name: str, cells: Any) -> ColumnPair:
    if isinstance(cells, np.ndarray) and cells.ndim:
        return _convert_numpy_array(cells)
    if isinstance(cells, (pa.Array, pa.ChunkedArray)):
        return convert_arrow_column(cells)
    if is_instance_if_imported(cells, "pandas.api.extensions", "ExtensionArray"):
        return _convert_pandas_array(cells)
    if any(is_instance_if_imported(cells, "pandas", base) for base in ("Series", "Index")):
        return _convert_pandas_array(cells.array)
    if is_instance_if_imported(cells, "polars", "Series"):
        return _convert_polars_series(cells)
    if isinstance(cells, (str, bytes, Mapping, np.ndarray)) or not isinstance(cells, Iterable):
        raise InputError(f"column {name!r} is a {type(cells).__name__}, not a list of cells")
    return convert_values(cells if isinstance(cells, list) else list(cells))


def _convert_numpy_array(cells: np.ndarray) -> ColumnPair:
    if cells.ndim == 1 and (dtype := _PLAIN_TYPES.get(cells.dtype)):
        return ColumnPair(pa.array(cells, dtype, from_pandas=True))
    if cells.ndim == 1 and cells.dtype == object:
        return convert_values(cells)
    if cells.ndim == 1 and cells.dtype.kind in "biufmM":
        with suppress(*CONVERSION_ERRORS):
            return convert_arrow_column(pa.array(cells, from_pandas=True))
    return convert_values(list(cells))


def _convert_pandas_array(cells: Any) -> ColumnPair:
    if hasattr(cells, "__arrow_array__"):
        try:
            return convert_arrow_column(cells.__arrow_array__())
        except CONVERSION_ERRORS:
            return convert_values(list(cells))
    if is_instance_if_imported(cells, "pandas", "Categorical"):
        codes, categories = cells.codes.astype(np.int32), cells.categories
        indices = pa.array(codes, pa.int32(), mask=codes < 0)
        levels = _convert_pandas_array(categories.array)
        is_text = is_text_type(levels.normalized.type) and categories.inferred_type == "string"
        if is_text:  # pandas has checked the codes, and that the levels are distinct.
            dictionary = combine_chunks(levels.normalized)
            ordered = bool(cells.ordered)
            return ColumnPair(
                pa.DictionaryArray.from_arrays(indices, dictionary, ordered=ordered, safe=False)
            )
        return _convert_categories(indices, levels, cells.ordered)
    if getattr(cells.dtype, "tz", None):
        return convert_arrow_column(pa.array(sys.modules["pandas"].Series(cells, copy=False)))
    return _convert_numpy_array(np.asarray(cells))


def _convert_categories(indices: pa.Array, levels: ColumnPair, ordered: bool) -> ColumnPair:
    normalized = build_dictionary(indices, levels.normalized, bool(ordered))
    if levels.original is None:
        return ColumnPair(
            normalized, normalized if pa.types.is_temporal(levels.normalized.type) else None
        )
    originals = combine_chunks(levels.original)
    return ColumnPair(
        normalized, pa.DictionaryArray.from_arrays(indices, originals, ordered=bool(ordered))
    )


def _convert_polars_series(cells: Any) -> ColumnPair:
    # Arrow has no such types, and would get memory addresses or raise an error.
    if str(cells.dtype) in ("Object", "Int128", "UInt128"):
        return convert_values(cells.to_list())
    column = cells.to_arrow()
    if cells.dtype == sys.modules["polars"].Enum:
        return _convert_categories(column.indices, convert_arrow_column(column.dictionary), True)
    return convert_arrow_column(column)

"""Converts a typed Arrow table to the kind of table that the user passed."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, Collection, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import is_text_type
from simon.tables.frames import is_instance_if_imported
from simon.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd

# Kinds of pandas column that Arrow may not hold, and that are read as text.
_OPAQUE_PANDAS_KINDS = ("decimal", "timedelta", "period", "interval", "complex", "bytes")
# polars knows no fixed offset. These zones have had one for many years.
_ZONES_BY_OFFSET = {
    "-09:30": "Pacific/Marquesas",
    "+03:30": "Asia/Tehran",
    "+04:30": "Asia/Kabul",
    "+05:30": "Asia/Kolkata",
    "+05:45": "Asia/Kathmandu",
    "+06:30": "Asia/Yangon",
    "+09:30": "Australia/Darwin",
}


def convert_to_input_type(original: Any, typed: pa.Table, unchanged: Collection[int]) -> Any:
    """`typed` as the type of `original` (pandas for a path), reusing its `unchanged` columns."""
    if is_instance_if_imported(original, "pandas", "DataFrame"):
        return _convert_like_pandas(original, typed, unchanged)
    if is_instance_if_imported(original, "polars", "LazyFrame"):
        return _convert_like_polars(original.collect(), typed, unchanged).lazy()
    if is_instance_if_imported(original, "polars", "DataFrame"):
        return _convert_like_polars(original, typed, unchanged)
    if isinstance(original, (pa.Table, pa.RecordBatch)):
        for index in unchanged:
            typed = typed.set_column(index, original.schema.field(index), original.column(index))
        if isinstance(original, pa.Table):
            return typed
        return pa.record_batch([column.combine_chunks() for column in typed.columns], typed.schema)
    if isinstance(original, Mapping):
        return {
            key: list(cells) if index in unchanged and type(cells) is list else column.to_pylist()
            for index, ((key, cells), column) in enumerate(zip(original.items(), typed.columns))
        }
    if isinstance(original, list):
        return typed.to_pylist()
    is_arrow = isinstance(original, Table) or hasattr(original, "__arrow_c_stream__")
    return typed if is_arrow else to_pandas(typed)


def to_pandas(typed: pa.Table) -> pd.DataFrame:
    import pandas as pd

    frame = pd.DataFrame(dict(enumerate(map(to_pandas_array, typed.columns))))
    frame.columns = typed.column_names
    return frame


def to_pandas_array(column: pa.ChunkedArray) -> Any:
    """Integers and booleans with a null get pandas' nullable types, which keep every digit."""
    import pandas as pd

    dtype = column.type
    if column.null_count and (pa.types.is_integer(dtype) or pa.types.is_boolean(dtype)):
        array_type = pd.arrays.BooleanArray if dtype == pa.bool_() else pd.arrays.IntegerArray
        filled = column.fill_null(pa.scalar(0).cast(dtype))
        return array_type(filled.to_numpy().copy(), column.is_null().to_numpy().copy())
    try:
        column = column.cast(pa.timestamp("us")) if pa.types.is_date(dtype) else column
        return column.to_pandas(integer_object_nulls=True).array
    except pa.ArrowInvalid:  # pandas 1 has no timestamps outside the years 1677 to 2262.
        return pd.Series(column.cast(dtype).to_pylist(), dtype=object)


def is_opaque_series(series: pd.Series) -> bool:
    import pandas as pd

    kind = pd.api.types.infer_dtype(series, skipna=True)
    if kind == "mixed":
        return bool(pd.api.types.is_list_like(series.dropna().iloc[0]))
    return bool(kind.startswith(_OPAQUE_PANDAS_KINDS))


def _convert_like_pandas(
    original: pd.DataFrame, typed: pa.Table, unchanged: Collection[int]
) -> pd.DataFrame:
    import pandas as pd

    columns = {}
    for index, ((_, old), new) in enumerate(zip(original.items(), typed.columns)):
        is_passthrough = (index in unchanged and old.dtype != object) or is_opaque_series(old)
        columns[index] = old.reset_index(drop=True) if is_passthrough else to_pandas_array(new)
    frame = pd.DataFrame(columns, index=pd.RangeIndex(len(original)))
    frame.index, frame.columns = original.index, original.columns
    return frame


def _convert_like_polars(original: Any, typed: pa.Table, unchanged: Collection[int]) -> Any:
    polars = sys.modules["polars"]
    return polars.DataFrame(
        old if index in unchanged or old.dtype == polars.Object else _to_polars_series(old, new)
        for index, (old, new) in enumerate(zip(original.get_columns(), typed.columns))
    )


def _to_polars_series(original: Any, column: pa.ChunkedArray) -> Any:
    """polars categories must be text. A column with an unsupported UTC offset is not cast."""
    polars, dtype = sys.modules["polars"], column.type
    if pa.types.is_dictionary(dtype):
        values = polars.Series(original.name, column.cast(dtype.value_type))
        if not is_text_type(dtype.value_type):
            return values
        levels = column.combine_chunks().dictionary.to_pylist()
        return values.cast(polars.Enum(levels) if dtype.ordered else polars.Categorical)
    if ":" in (offset := getattr(dtype, "tz", None) or ""):
        is_whole_hours = offset.endswith(":00") and -12 <= int(offset[:3]) <= 14
        zone = f"Etc/GMT{-int(offset[:3]):+}" if is_whole_hours else _ZONES_BY_OFFSET.get(offset)
        column = column.cast(pa.timestamp(dtype.unit, zone or "UTC"))
        shifts = pc.subtract(pc.local_timestamp(column), column.cast(pa.timestamp(dtype.unit)))
        seconds = int(offset[0] + "1") * (int(offset[1:3]) * 3600 + int(offset[4:]) * 60)
        if any(
            shift.total_seconds() != seconds for shift in shifts.unique().drop_null().to_pylist()
        ):
            return original
    return polars.Series(original.name, column)

"""A typed copy of a Dask DataFrame."""

from __future__ import annotations

from typing import Any, Collection, Mapping

import pandas as pd
import pyarrow as pa

from simon.columns.casting.containers import (
    is_opaque_series,
    to_pandas_array,
)
from simon.columns.casting.driver import CastDriver, ColumnState
from simon.columns.casting.plan import CastPlan
from simon.parsing.columns import sort_levels
from simon.parsing.formats import ColumnFormat
from simon.tables.frames import read_frame


def cast_partitions(frame: Any, driver: CastDriver) -> Any:
    """A lazy frame whose partitions all have the same dtypes. `driver` must have validated it."""
    sample = frame._meta_nonempty
    dtypes = {
        index: _get_pandas_dtype(column, format)
        for index, (column, format) in enumerate(zip(driver.columns, driver.plan.formats))
        if _is_converted(column, sample.iloc[:, index])
    }
    meta = _replace_columns(frame._meta, {}, dtypes, null_indices=dtypes)
    return frame.map_partitions(_PartitionCast(driver.plan, dtypes), meta=meta)


class _PartitionCast:
    """An object rather than a partial, so that Dask does not traverse its arguments."""

    def __init__(self, plan: CastPlan, dtypes: Mapping[int, Any]) -> None:
        self._plan, self._dtypes = plan, dtypes

    def __call__(self, frame: pd.DataFrame) -> pd.DataFrame:
        typed = self._plan.cast_batch(read_frame(frame))[0]
        null_indices = {
            index for index, column in enumerate(typed.columns) if column.null_count == len(column)
        }
        arrays = {index: to_pandas_array(typed.column(index)) for index in self._dtypes}
        return _replace_columns(frame, arrays, self._dtypes, null_indices)


def _get_pandas_dtype(column: ColumnState, format: ColumnFormat | None) -> Any:
    """The dtype that `simon.cast` would give the whole column."""
    if column.levels is not None and format:
        levels = sort_levels(column.levels.cast(format.dtype), format)
        return pd.CategoricalDtype(levels.to_pandas(), column.dtype.ordered)
    nulls = pa.chunked_array([pa.nulls(min(column.null_count, 1), column.dtype)])
    return pd.Series(to_pandas_array(nulls)).dtype


def _is_converted(column: ColumnState, sample: pd.Series) -> bool:
    if not column.is_unchanged:
        return not is_opaque_series(sample)
    is_scalar = pa.types.is_primitive(column.dtype) and not pa.types.is_duration(column.dtype)
    return bool(sample.dtype == object and is_scalar)


def _replace_columns(
    frame: pd.DataFrame,
    arrays: Mapping[int, Any],
    dtypes: Mapping[int, Any],
    null_indices: Collection[int],
) -> pd.DataFrame:
    columns = {
        index: series.reset_index(drop=True) for index, (_, series) in enumerate(frame.items())
    }
    for index, dtype in dtypes.items():
        is_null = index in null_indices
        series = (
            pd.Series([None] * len(frame), dtype=object) if is_null else pd.Series(arrays[index])
        )
        # Unordered categoricals with the same levels are equal, so `astype` would do nothing.
        if isinstance(series.dtype, pd.CategoricalDtype):
            columns[index] = series.cat.set_categories(dtype.categories, dtype.ordered)
        else:
            columns[index] = series.astype(dtype)
    typed = pd.DataFrame(columns, index=pd.RangeIndex(len(frame)))
    typed.index, typed.columns = frame.index, frame.columns
    return typed

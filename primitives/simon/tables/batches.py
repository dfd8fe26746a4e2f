"""Unifies the columns of one table's batches, and concatenates the batches."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import Column
from simon.tables.table import Table
from simon.tables.values import pad_three_decimals


@dataclass
class _ColumnType:
    dtype: pa.DataType
    original_dtype: pa.DataType | None = None
    has_values: bool = False
    has_large_integers: bool = False
    """Whether a float64 would round some value."""
    has_original: bool = False
    """Whether some batch had the column in `typed_columns`."""

    def add(self, column: Column, original: Column | None) -> None:
        if column.null_count == len(column):
            if original is not None and not self.has_values:
                self.original_dtype, self.has_original = original.type, True
            return
        self.has_large_integers |= _has_large_integers(column, original)
        self.has_original |= original is not None
        # Only the batches with out-of-range dates have their original.
        original = column if original is None and pa.types.is_temporal(column.type) else original
        original_dtype = None if original is None else original.type
        if not self.has_values:
            self.dtype, self.original_dtype, self.has_values = column.type, original_dtype, True
            return
        self.dtype = self._unify(self.dtype, column.type) or pa.string()
        if self.original_dtype is None or original_dtype is None:
            self.original_dtype = None
        else:
            self.original_dtype = self._unify(self.original_dtype, original_dtype)

    def _unify(self, first: pa.DataType, second: pa.DataType) -> pa.DataType | None:
        """The type that holds the values of both types exactly, if there is one."""
        if first == second or pa.types.is_null(second):
            return first
        if pa.types.is_null(first):
            return second
        if {first, second} == {pa.int64(), pa.float64()}:
            return None if self.has_large_integers else pa.float64()
        if pa.types.is_list(first) and pa.types.is_list(second):
            item_type = self._unify(first.value_type, second.value_type)
            return None if item_type is None else pa.list_(item_type)
        if pa.types.is_struct(first) and pa.types.is_struct(second):
            others = {field.name: field.type for field in second}
            if others.keys() == {field.name for field in first}:
                fields = [(f.name, self._unify(f.type, others[f.name])) for f in first]
                return None if any(dtype is None for _, dtype in fields) else pa.struct(fields)
        return None


class BatchSchema:
    """The type of each column that holds its cells in all the batches added so far."""

    def __init__(self) -> None:
        self._columns: list[_ColumnType] = []

    def add(self, batch: Table) -> None:
        self._columns += [_ColumnType(c.type) for c in batch.columns[len(self._columns) :]]
        for index, column in enumerate(batch.columns):
            self._columns[index].add(column, batch.typed_columns.get(index))

    def conform_batch(self, batch: Table, names: Sequence[str]) -> Table:
        """`batch` with these types and `names`. Columns that it lacks are blank."""
        columns, typed_columns = [], {}
        for index, column_type in enumerate(self._columns):
            if index < len(batch.columns):
                column = _cast_column(batch.columns[index], column_type.dtype)
            else:
                blank = "" if batch.reading["format"] == "csv" else None
                column = pa.repeat(pa.scalar(blank, column_type.dtype), batch.rows)
            columns.append(column)
            if column_type.has_original and column_type.original_dtype is not None:
                original = batch.typed_columns.get(index, column)
                typed_columns[index] = _cast_column(original, column_type.original_dtype)
        return replace(batch, names=names, columns=columns, typed_columns=typed_columns)


def concat_batches(batches: Sequence[Table]) -> Table:
    """The rows of all `batches`, with the names and the reading of the last."""
    last = batches[-1]
    if len(batches) == 1:
        return last
    schema = BatchSchema()
    for batch in batches:
        schema.add(batch)
    batches = [schema.conform_batch(batch, last.names) for batch in batches]
    columns = list(map(_concat_columns, zip(*(batch.columns for batch in batches))))
    typed_columns = {
        index: _concat_columns([batch.typed_columns[index] for batch in batches])
        for index in batches[0].typed_columns
    }
    return replace(last, columns=columns, typed_columns=typed_columns)


def drop_rows(table: Table) -> Table:
    """`table` with its columns and no rows."""
    typed_columns = {index: column[:0] for index, column in table.typed_columns.items()}
    columns = [column[:0] for column in table.columns]
    return replace(table, columns=columns, typed_columns=typed_columns)


def _has_large_integers(column: Column, original: Column | None) -> bool:
    if column.type == pa.int64():
        return any(abs(bound) > 2**53 for bound in pc.min_max(column).as_py().values())
    if original is None or not pa.types.is_nested(original.type):
        return False
    return bool(pc.any(pc.match_substring_regex(column, r"[\[ -]\d{16}")).as_py())


def _cast_column(column: Column, dtype: pa.DataType) -> Column:
    if column.type == dtype:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), dtype)
    if pa.types.is_nested(dtype):  # Arrow 17 cannot reorder a struct's fields.
        return pa.array(column.to_pylist(), dtype)
    if pa.types.is_floating(column.type):
        return pad_three_decimals(column.cast(dtype))
    return column.cast(dtype)


def _concat_columns(columns: Sequence[Column]) -> Column:
    chunks = [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
    column = pa.chunked_array(chunks, columns[0].type)
    return column.combine_chunks() if pa.types.is_dictionary(column.type) else column

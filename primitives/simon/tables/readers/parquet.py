"""Reads Parquet files."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from typing import Iterator

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from simon.errors import InputError
from simon.tables.arrays import convert_arrow_table
from simon.tables.limits import check_column_count
from simon.tables.opening import InputFile
from simon.tables.options import ReadOptions
from simon.tables.table import Table

_UNNAMED_PANDAS_INDEX = re.compile(r"__index_level_\d+__")
_CELL_BYTES = 8


def read_batches(file: InputFile, options: ReadOptions, batch_bytes: int) -> Iterator[Table]:
    try:
        with file.open_for_arrow() as source:
            # Pre-buffering would keep every row group until the end. A `buffer_size` would hold
            # less than one group, but with it Arrow 17 fails on valid files.
            yield from _iter_batches(ParquetFile(source, pre_buffer=False), batch_bytes)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"the Parquet file is truncated or damaged: {error}") from error


def _iter_batches(parquet: ParquetFile, batch_bytes: int) -> Iterator[Table]:
    schema, metadata = parquet.schema_arrow, parquet.metadata
    check_column_count(len(schema))
    unnamed = [field for field in schema if _UNNAMED_PANDAS_INDEX.fullmatch(field.name)]
    # An unnamed index of integers is the row numbers of a filtered frame. Any other is data.
    omitted = [field.name for field in unnamed if pa.types.is_integer(field.type)]
    kept = [index for index, name in enumerate(schema.names) if name not in omitted]
    kept_names = [field.name for field in unnamed if field.name not in omitted]
    new_names = {
        n: f"level_{i}" if len(kept_names) > 1 else "index" for i, n in enumerate(kept_names)
    }
    range_index = _find_named_range_index(schema, metadata.num_rows)
    size = sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups))
    row_bytes = max(size // max(metadata.num_rows, 1), _CELL_BYTES * len(schema), 1)
    batches = parquet.iter_batches(max(batch_bytes // row_bytes, 1))
    row_count = 0
    for batch in batches if metadata.num_rows else [parquet.read()]:
        batch = batch.select(kept)
        if range_index:
            name, values = range_index[0], range_index[1][row_count : row_count + len(batch)]
            batch = batch.append_column(
                name, pa.array(np.arange(values.start, values.stop, values.step))
            )
        row_count += len(batch)
        table = convert_arrow_table(batch, reading={"format": "parquet", "index_columns": omitted})
        yield replace(table, names=[new_names.get(name, name) for name in table.names])


def _find_named_range_index(schema: pa.Schema, row_count: int) -> tuple[str, range] | None:
    """pandas stores an index of consecutive integers, such as years, only in the metadata."""
    with suppress(ValueError, TypeError, KeyError):
        (index,) = schema.pandas_metadata["index_columns"]
        values = range(index["start"], index["stop"], index["step"])
        if index["name"] not in (None, *schema.names) and len(values) == row_count:
            return str(index["name"]), values
    return None

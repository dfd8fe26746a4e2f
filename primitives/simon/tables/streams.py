"""Opens a file as a table in memory or, if it is too large for that, as a stream."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Any, Callable, Iterator

from simon._utils.files import PathLike
from simon.tables.batches import concat_batches, drop_rows
from simon.tables.options import ReadOptions
from simon.tables.sources import TableStream
from simon.tables.table import Result, SchemaChangedError, Table

MAX_IN_MEMORY_BYTES = 300 * 2**20
"""A file whose cells take more memory than this is streamed."""

_BATCH_BYTES = 2**23
# A batch has a cost for each column, so a wide table's batches are concatenated.
_MIN_BATCH_ROWS, _MAX_CONCATENATED_BATCHES = 2**16, 8


class StreamingFileSource:
    """A `BatchSource` that reads `stream` again in each pass.

    Every batch has the columns of `empty_table`. If the first pass finds a new column or type, it
    yields no further batch and sets `empty_table` to the whole file's columns.
    """

    is_distributed = False

    def __init__(self, stream: TableStream) -> None:
        self._stream = stream
        self.empty_table = drop_rows(next(iter(stream)))
        self.schema_changed = False
        """Whether the last pass must be repeated."""

    def __iter__(self) -> Iterator[Table]:
        self.schema_changed = False
        types = _get_types(self.empty_table)
        buffered: list[Table] = []
        for batch in self._stream:
            self.schema_changed |= _get_types(batch) != types
            if not self.schema_changed:
                buffered.append(batch)
            row_count = sum(table.rows for table in buffered)
            if len(buffered) == _MAX_CONCATENATED_BATCHES or row_count >= _MIN_BATCH_ROWS:
                yield concat_batches(buffered)
                buffered = []
        if buffered:
            yield concat_batches(buffered)
        conformed = next(iter(self._stream)) if self.schema_changed else batch
        self.empty_table = drop_rows(replace(conformed, reading=batch.reading))

    def map_batches(self, function: Callable[[Table], Result]) -> Iterator[Result]:
        yield from map(function, self)
        if self.schema_changed:
            raise SchemaChangedError


def open_file(path: PathLike, options: ReadOptions | None = None) -> Table | StreamingFileSource:
    """The table in `path`, read with `options`, or a stream of it above `MAX_IN_MEMORY_BYTES`.

    Raises `InputError` if the file cannot be read as a table.
    """
    stream = TableStream(path, options, _BATCH_BYTES)
    if os.path.isfile(path) and os.path.getsize(path) > MAX_IN_MEMORY_BYTES:
        return StreamingFileSource(stream)
    batches: list[Table] = []
    size = 0
    for batch in stream.iter_raw_batches():
        columns = (*batch.columns, *batch.typed_columns.values())
        size += sum(column.get_total_buffer_size() for column in columns)
        if batches and size > MAX_IN_MEMORY_BYTES:
            return StreamingFileSource(stream)
        batches.append(batch)
    return concat_batches(batches)


def _get_types(table: Table) -> tuple[Any, ...]:
    original_types = {index: column.type for index, column in table.typed_columns.items()}
    return [column.type for column in table.columns], original_types

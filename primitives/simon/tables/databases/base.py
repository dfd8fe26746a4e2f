"""What the database drivers share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import closing
from dataclasses import replace
from difflib import get_close_matches
from typing import Callable, Generator, Iterator, Sequence

import numpy as np
import pyarrow as pa

from simon.errors import InputError
from simon.tables.batches import BatchSchema, concat_batches
from simon.tables.databases.constraints import TableConstraints
from simon.tables.frames import read_frame
from simon.tables.limits import check_cell_sizes
from simon.tables.table import Result, SchemaChangedError, Table

BATCH_ROWS = 2**16
_NO_ROWS = np.zeros(0, np.int64)  # Unlike a slice, `take` releases the buffers of the batch.

Batches = Generator[Table, None, None]


def quote_identifier(*parts: str) -> str:
    """The SQL spelling of a name, qualified if it has several `parts`."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def qualify_name(schema: str, table: str, default_schema: str) -> str:
    """A table's name in an annotation. A name with a dot is quoted, so no two tables share one."""
    parts = [table] if schema == default_schema else [schema, table]
    return ".".join(quote_identifier(part) if {*part} & {*'."'} else part for part in parts)


def read_record_batches(reader: pa.RecordBatchReader) -> Batches:
    """The batches of a query's result, or one empty batch if it has none."""
    is_empty = True
    for batch in reader:
        is_empty = False
        yield read_frame(batch)
    if is_empty:
        yield read_frame(reader.schema.empty_table())


class Database(ABC):
    """An open, read-only connection. It reads one table at a time."""

    format: str
    driver_errors: tuple[type[Exception], ...]

    def __init__(self, source: str) -> None:
        self.source = source
        """The path, or the URL without its password."""
        self.constraints: dict[str, TableConstraints] = {}
        """The declared constraints of each table, by name."""
        self.views: set[str] = set()

    @abstractmethod
    def connect(self) -> None:
        """Open the connection, and fill `constraints` and `views`."""

    @abstractmethod
    def fetch_batches(self, name: str) -> Batches:
        """The rows of a table or view, in at least one batch."""

    @abstractmethod
    def close(self) -> None:
        """Close the connection, if it is open."""

    def describe_error(self, error: Exception) -> str:
        return " ".join(str(error).split())

    def select_tables(self, names: Sequence[str] = ()) -> list[str]:
        """The distinct `names` of tables and views, or every table if there are none.

        Raises `InputError` for an unknown name, and for a database without tables.
        """
        known = {*self.constraints, *self.views}
        for name in names:
            if name not in known:
                by_lower_case = {other.lower(): other for other in known}
                matches = get_close_matches(name.lower(), by_lower_case, 1)
                hint = f"; did you mean {by_lower_case[matches[0]]!r}?" if matches else ""
                raise InputError(f"{self.source}: no table is named {name!r}{hint}")
        if not names and not self.constraints:
            raise InputError(f"{self.source}: the database has no readable tables")
        return list(dict.fromkeys(names or self.constraints))

    def read_batches(self, name: str) -> Batches:
        """`fetch_batches`, with the source in each batch and in each error."""
        errors: tuple[type[Exception], ...] = (InputError, *self.driver_errors)
        try:
            with closing(self.fetch_batches(name)) as batches:
                for batch in batches:
                    check_cell_sizes(batch)
                    yield replace(
                        batch, source=self.source, reading={"format": self.format, "table": name}
                    )
            return
        except errors as error:
            cause = self.describe_error(error)
        # Outside the handler, so that the driver's own message is in no traceback.
        raise InputError(f"{self.source}, table {name!r}: {cause}")

    def read_table(self, name: str) -> Table:
        return concat_batches(list(self.read_batches(name)))

    def open_table(self, name: str, max_bytes: int) -> Table | StreamingTableSource:
        """A table in memory if its cells take at most `max_bytes`, and a stream otherwise."""
        batches: list[Table] = []
        byte_count = 0
        with closing(self.read_batches(name)) as stream:
            for batch in stream:
                byte_count += sum(column.get_total_buffer_size() for column in batch.columns)
                batches.append(batch)
                if byte_count > max_bytes:
                    return StreamingTableSource(self, name, batches)
        return concat_batches(batches)


class StreamingTableSource:
    """A `BatchSource` that runs a query for each pass. SQLite's column types may widen in one."""

    is_distributed = False

    def __init__(self, database: Database, name: str, first_batches: Sequence[Table]) -> None:
        self._database, self._name = database, name
        self._types = BatchSchema()
        for batch in first_batches:
            self._types.add(batch)
        self.empty_table = self._build_empty_table(first_batches[0])

    def map_batches(self, function: Callable[[Table], Result]) -> Iterator[Result]:
        has_changed = False
        with closing(self._database.read_batches(self._name)) as batches:
            for batch in batches:
                self._types.add(batch)
                previous, self.empty_table = self.empty_table, self._build_empty_table(batch)
                has_changed |= _get_types(previous) != _get_types(self.empty_table)
                if not has_changed:
                    yield function(self._types.conform_batch(batch, batch.names))
        if has_changed:
            raise SchemaChangedError

    def _build_empty_table(self, batch: Table) -> Table:
        empty = replace(
            batch,
            columns=[column.take(_NO_ROWS) for column in batch.columns],
            typed_columns={
                index: column.take(_NO_ROWS) for index, column in batch.typed_columns.items()
            },
        )
        return self._types.conform_batch(empty, batch.names)


def _get_types(table: Table) -> list[object]:
    return [column.type for column in table.columns]

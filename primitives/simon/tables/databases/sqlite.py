"""SQLite files, through the standard library."""

from __future__ import annotations

import os
import sqlite3
from collections import defaultdict
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import json

from simon.tables.arrays import convert_values
from simon.tables.databases.base import BATCH_ROWS, Batches, Database, quote_identifier
from simon.tables.databases.constraints import ForeignKey, TableConstraints
from simon.tables.table import Table

_MAX_BATCH_CELLS = 2**20
_PROBE_ROWS = 2**9
_MAX_ROWID = 2**63 - 1


class SqliteDatabase(Database):
    format = "sqlite"
    driver_errors = (sqlite3.Error,)
    _connection: sqlite3.Connection | None = None

    def connect(self) -> None:
        path = Path(self.source).resolve()
        # In WAL mode, even a reader creates files beside the database, unless it is immutable.
        has_journal = any(os.path.exists(f"{path}-{suffix}") for suffix in ("wal", "journal"))
        is_immutable = not has_journal and not os.access(path.parent, os.W_OK)
        uri = f"{path.as_uri()}?mode=ro&immutable={is_immutable:d}"
        self._connection = sqlite3.connect(uri, uri=True, check_same_thread=False)
        self._query("PRAGMA trusted_schema = OFF")
        # The tables behind a full-text index. SQLite before 3.37 ignores this pragma.
        shadows = {row[1] for row in self._query("PRAGMA table_list") if row[2] == "shadow"}
        columns = {}
        for name, root_page in self._query(
            "SELECT name, rootpage FROM sqlite_master"
            " WHERE type IN ('table', 'view') AND substr(name, 1, 7) != 'sqlite_' ORDER BY name"
        ):
            if root_page and name not in shadows:
                query = 'SELECT name, "notnull", pk FROM pragma_table_xinfo(?)'
                columns[name] = self._query(query, name)
            else:
                self.views.add(name)
        for name, rows in columns.items():
            self.constraints[name] = TableConstraints(
                primary_key=tuple(row[0] for row in sorted(rows, key=lambda row: row[2]) if row[2]),
                not_null=tuple(row[0] for row in rows if row[1]),
            )
        # A constraint may spell a name in another case than its declaration does.
        spellings = {
            name.lower(): (name, {row[0].lower(): row[0] for row in rows})
            for name, rows in columns.items()
        }
        for name, constraints in self.constraints.items():
            foreign_keys = self._read_foreign_keys(name, spellings)
            self.constraints[name] = constraints._replace(foreign_keys=foreign_keys)

    def fetch_batches(self, name: str) -> Batches:
        assert self._connection
        identifier = quote_identifier(name)
        with closing(self._connection.execute(f"SELECT * FROM {identifier}")) as cursor:
            names = [column[0] for column in cursor.description]
            batch_rows = min(BATCH_ROWS, _MAX_BATCH_CELLS // len(names))
            rows = cursor.fetchmany(_PROBE_ROWS)
            batch = Table(names, _transpose_rows(rows, len(names)))
            if len(rows) == _PROBE_ROWS and self._has_rowid(name, names):
                # The open cursor keeps these queries in one read transaction.
                yield from self._fetch_rowid_ranges(identifier, batch, batch_rows)
                return
            yield batch
            while rows := cursor.fetchmany(batch_rows):
                yield Table(names, _transpose_rows(rows, len(names)))

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def describe_error(self, error: Exception) -> str:
        return super().describe_error(error).partition(" with text ")[0]  # The rest is a cell.

    def _query(self, query: str, *parameters: str | int) -> list[Any]:
        assert self._connection
        return self._connection.execute(query, parameters).fetchall()

    def _has_rowid(self, name: str, column_names: list[str]) -> bool:
        if name in self.views or "_rowid_" in map(str.lower, column_names):
            return False
        with suppress(sqlite3.OperationalError):
            return bool(self._query(f"SELECT _rowid_ FROM {quote_identifier(name)} LIMIT 1"))
        return False

    def _fetch_rowid_ranges(self, identifier: str, probe: Table, batch_rows: int) -> Batches:
        """Fetch integer and text columns as JSON arrays, in half the time of an object per cell.

        Floats, which JSON may round, and columns of several types are fetched cell by cell.
        """
        names = [quote_identifier(name) for name in probe.names]
        bulk_types = {
            name: column.type
            for name, column in zip(names, probe.columns)
            if column.type in (pa.int64(), pa.string())
        }
        source = f"FROM {identifier} NOT INDEXED WHERE _rowid_ BETWEEN ? AND ?"
        start: int | None = -_MAX_ROWID - 1
        while start is not None:
            query = f"SELECT _rowid_ {source} ORDER BY _rowid_ LIMIT 1 OFFSET {batch_rows}"
            following = self._query(query, start, _MAX_ROWID)
            bounds = start, following[0][0] - 1 if following else _MAX_ROWID
            start = following[0][0] if following else None
            columns = self._fetch_as_json(bulk_types, source, bounds)
            bulk_types = {name: bulk_types[name] for name in columns}
            if others := [name for name in names if name not in columns]:
                rows = self._query(f"SELECT {', '.join(others)} {source}", *bounds)
                columns.update(zip(others, _transpose_rows(rows, len(others))))
            yield Table(probe.names, [columns[name] for name in names])

    def _fetch_as_json(
        self, types: dict[str, pa.DataType], source: str, bounds: tuple[int, int]
    ) -> dict[str, pa.Array]:
        """Those columns of `types` whose cells within `bounds` all have the column's type."""
        columns = {}
        aggregates = ", ".join(f"json_group_array({name})" for name in types)
        with suppress(sqlite3.Error):  # A blob, or text that is not UTF-8.
            (arrays,) = self._query(f"SELECT {aggregates} {source}", *bounds) if types else [()]
            for (name, dtype), array in zip(types.items(), arrays):
                document = f'{{"cells":{array}}}'.encode()
                with suppress(pa.ArrowInvalid):
                    columns[name] = (
                        json.read_json(
                            pa.BufferReader(document),
                            json.ReadOptions(use_threads=False, block_size=len(document) + 1),
                            json.ParseOptions(pa.schema({"cells": pa.list_(dtype)})),
                        )["cells"]
                        .chunk(0)
                        .flatten()
                    )
        return columns

    def _read_foreign_keys(
        self, name: str, spellings: dict[str, tuple[str, dict[str, str]]]
    ) -> tuple[ForeignKey, ...]:
        """SQLite accepts a key to a table or column that does not exist. Those are left out."""
        pairs = defaultdict(list)
        query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY -id, seq'
        for key_id, parent, column, referenced in self._query(query, name):
            pairs[key_id, parent.lower()].append((column, referenced))
        foreign_keys = []
        for (_, parent), key_pairs in pairs.items():
            if parent in spellings:
                table, column_names = spellings[parent]
                columns, targets = zip(*key_pairs)
                if None in targets:
                    targets = self.constraints[table].primary_key
                references = tuple(column_names.get(target.lower(), "") for target in targets)
                if len(references) == len(columns) and all(references):
                    foreign_keys.append(ForeignKey(columns, table, references))
        return tuple(foreign_keys)


def _transpose_rows(rows: list[Any], column_count: int) -> list[pa.Array]:
    cells = list(chain.from_iterable(rows))
    return [convert_values(cells[index::column_count]).normalized for index in range(column_count)]

"""DuckDB files."""

from __future__ import annotations

import os
from contextlib import closing
from typing import Any

import pyarrow as pa

from simon.errors import require_extra
from simon.tables.databases.base import (
    BATCH_ROWS,
    Batches,
    Database,
    qualify_name,
    quote_identifier,
    read_record_batches,
)
from simon.tables.databases.constraints import ForeignKey, TableConstraints

with require_extra("databases"):
    import duckdb

# A view is a stored query, which could otherwise read other files or download an extension.
_CONFIG: dict[str, Any] = {"enable_external_access": False, "autoinstall_known_extensions": False}


class DuckDatabase(Database):
    format = "duckdb"
    driver_errors = (duckdb.Error, pa.ArrowException, OSError)
    _connection: Any = None

    def connect(self) -> None:
        # An absolute path cannot be taken for a prefix such as `md:` or `:memory:`.
        path = os.path.abspath(self.source)
        self._connection = duckdb.connect(path, read_only=True, config=_CONFIG)
        self._identifiers = {}
        for catalog, schema, table, table_type in self._connection.execute(
            "SELECT table_catalog, table_schema, table_name, table_type"
            " FROM information_schema.tables WHERE table_catalog = current_database() ORDER BY ALL"
        ).fetchall():
            name = qualify_name(schema, table, "main")
            self._identifiers[name] = quote_identifier(catalog, schema, table)
            if table_type == "VIEW":
                self.views.add(name)
            else:
                self.constraints[name] = TableConstraints()
        self._read_constraints()

    def fetch_batches(self, name: str) -> Batches:
        with closing(self._connection.cursor()) as cursor:
            result = cursor.sql(f"SELECT * FROM {self._identifiers[name]}")
            # DuckDB 1.2, the last release for Python 3.8, has only the second name.
            open_reader = (
                result.to_arrow_reader
                if hasattr(type(result), "to_arrow_reader")
                else result.fetch_arrow_reader
            )
            yield from read_record_batches(open_reader(BATCH_ROWS))

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    def _read_constraints(self) -> None:
        # A foreign key has the names as its statement spelled them, in any case.
        spellings = {
            (schema, table.lower(), column.lower()): (table, column)
            for schema, table, column in self._connection.execute(
                "SELECT schema_name, table_name, column_name FROM duckdb_columns()"
                " WHERE database_name = current_database()"
            ).fetchall()
        }
        for schema, table, constraint_type, columns, parent, targets in self._connection.execute(
            "SELECT schema_name, table_name, constraint_type, constraint_column_names,"
            " referenced_table, referenced_column_names FROM duckdb_constraints()"
            " WHERE database_name = current_database() ORDER BY constraint_index"
        ).fetchall():
            name = qualify_name(schema, table, "main")
            primary_key, foreign_keys, not_null = self.constraints[name]
            columns = tuple(spellings[schema, table.lower(), c.lower()][1] for c in columns)
            if constraint_type == "PRIMARY KEY":
                primary_key = columns
            elif constraint_type == "NOT NULL":
                not_null += columns
            elif constraint_type == "FOREIGN KEY":
                parents, references = zip(
                    *(spellings[schema, parent.lower(), target.lower()] for target in targets)
                )
                parent_name = qualify_name(schema, parents[0], "main")
                foreign_keys += (ForeignKey(columns, parent_name, references),)
            self.constraints[name] = TableConstraints(primary_key, foreign_keys, not_null)

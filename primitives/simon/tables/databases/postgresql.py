"""PostgreSQL servers, through ADBC."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

import pyarrow as pa

from simon.errors import require_extra
from simon.tables.databases.base import (
    Batches,
    Database,
    qualify_name,
    quote_identifier,
    read_record_batches,
)
from simon.tables.databases.constraints import ForeignKey, TableConstraints
from simon.tables.databases.urls import MALFORMED_URL, parse_postgresql_url

with require_extra("databases"):
    from adbc_driver_postgresql import dbapi

_SETTINGS = (
    "SET default_transaction_read_only = on",
    "SET client_encoding = 'UTF8'",
    "SET DateStyle = 'ISO'",
    "SET TimeZone = 'UTC'",
    # Each pass must return the rows in the same order.
    "SET synchronize_seqscans = off",
    "SET max_parallel_workers_per_gather = 0",
)

_CATALOG_QUERY = """
SELECT json_build_object(
    'id', c.oid, 'schema', n.nspname, 'name', c.relname,
    'is_view', c.relkind NOT IN ('r', 'p') OR c.relispartition,
    'columns', (
        SELECT json_agg(json_build_object(
            'number', a.attnum, 'name', a.attname, 'not_null', a.attnotnull, 'type', t.typname,
            'is_nested', t.typcategory IN ('A', 'C'),
            'modifier', greatest(a.atttypmod, d.typtypmod)) ORDER BY a.attnum)
        FROM pg_catalog.pg_attribute a
        JOIN pg_catalog.pg_type d ON d.oid = a.atttypid
        JOIN pg_catalog.pg_type t ON t.oid = coalesce(nullif(d.typbasetype, 0), d.oid)
        WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped),
    'keys', (
        SELECT json_agg(json_build_object(
            'type', k.contype, 'columns', k.conkey, 'table', k.confrelid, 'references', k.confkey)
            ORDER BY k.oid)
        FROM pg_catalog.pg_constraint k
        WHERE k.conrelid = c.oid AND k.contype IN ('p', 'f') AND k.conparentid = 0))::text
FROM pg_catalog.pg_class c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
ORDER BY n.nspname, c.relname
"""

_NATIVE_TYPES = frozenset(["bool", "int2", "int4", "int8", "float4", "float8", "text"])
_MAX_INT64_DIGITS, _MAX_FLOAT64_DIGITS = 18, 15


class PostgresqlDatabase(Database):
    format = "postgresql"
    driver_errors = (dbapi.Error, pa.ArrowException, OSError, UnicodeError)
    _connection: Any = None

    def __init__(self, url: str) -> None:
        source, self._private_url = parse_postgresql_url(url)
        super().__init__(source)
        self._queries: dict[str, str] = {}

    def connect(self) -> None:
        with self._open_cursor() as cursor:
            cursor.execute(_CATALOG_QUERY)
            tables = [json.loads(row[0]) for row in cursor.fetchall()]
        tables_by_id = {table["id"]: table for table in tables if table["columns"]}
        for table in tables_by_id.values():
            name = _get_name(table)
            columns = ", ".join(map(_build_select_item, table["columns"]))
            identifier = quote_identifier(table["schema"], table["name"])
            self._queries[name] = f"SELECT {columns} FROM {identifier}"
            if table["is_view"]:
                self.views.add(name)
            else:
                self.constraints[name] = _build_constraints(table, tables_by_id)

    def fetch_batches(self, name: str) -> Batches:
        cursor = self._open_cursor()
        try:
            cursor.execute(self._queries[name])
            yield from read_record_batches(cursor.fetch_record_batch())
        except BaseException:
            # The connection is in the middle of a COPY. The next query opens a new one.
            with suppress(dbapi.Error):
                cursor.close()
            self.close()
            raise
        cursor.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def describe_error(self, error: Exception) -> str:
        message = super().describe_error(error)
        # libpq's errors in parsing a URL quote the URL or a part of it.
        if any(word in message for word in ("URI", "percent-encoded", "connection option")):
            return MALFORMED_URL
        return message.rpartition("[libpq] ")[2].partition(" Query was:")[0]

    def _open_cursor(self) -> Any:
        if not self._connection:
            self._connection = dbapi.connect(self._private_url, autocommit=True)
            with self._connection.cursor() as cursor:
                for statement in _SETTINGS:
                    cursor.executescript(statement)
        return self._connection.cursor()


def _get_name(table: dict[str, Any]) -> str:
    return qualify_name(table["schema"], table["name"], "public")


def _build_select_item(column: dict[str, Any]) -> str:
    """ADBC returns raw bytes for types that it does not know, and fails on an infinite date."""
    expression = name = quote_identifier(column["name"])
    precision, scale = divmod(column["modifier"] - 4, 2**16)
    if column["type"] == "numeric" and scale == 0 and 0 < precision <= _MAX_INT64_DIGITS:
        expression = f"nullif({name}, 'NaN')::int8"
    elif column["type"] == "numeric" and 0 < precision <= _MAX_FLOAT64_DIGITS:
        expression = f"{name}::float8"
    elif column["is_nested"] or column["type"] == "timestamptz":
        expression = f"to_json({name}) #>> '{{}}'"
    elif column["type"] in _NATIVE_TYPES:
        expression = f"{name}::{column['type']}"
    elif column["type"] == "inet":
        expression = f"abbrev({name})"
    else:
        expression = f"{name}::text"
    return f"{expression} AS {name}"


def _build_constraints(table: dict[str, Any], tables_by_id: dict[str, Any]) -> TableConstraints:
    primary_key: tuple[str, ...] = ()
    foreign_keys = []
    for key in table["keys"] or ():
        columns = _get_column_names(table, key["columns"])
        if key["type"] == "p":
            primary_key = columns
        elif parent := tables_by_id.get(key["table"]):
            references = _get_column_names(parent, key["references"])
            foreign_keys.append(ForeignKey(columns, _get_name(parent), references))
    not_null = tuple(column["name"] for column in table["columns"] if column["not_null"])
    return TableConstraints(primary_key, tuple(foreign_keys), not_null)


def _get_column_names(table: dict[str, Any], numbers: list[int]) -> tuple[str, ...]:
    names = {column["number"]: column["name"] for column in table["columns"]}
    return tuple(names[number] for number in numbers)

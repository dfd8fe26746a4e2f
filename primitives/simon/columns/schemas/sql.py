"""A CREATE TABLE statement that DuckDB and SQLite both run."""

from __future__ import annotations

from typing import Sequence

import pyarrow as pa

from simon.columns.casting.names import make_names_unique
from simon.columns.results import TableAnnotation
from simon.errors import InputError
from simon.tables.databases.base import quote_identifier
from simon.tables.databases.constraints import ForeignKey

_MAX_DECIMAL_PRECISION = 38


def format_create_table(
    name: str,
    schema: pa.Schema,
    annotation: TableAnnotation,
    unique_keys: Sequence[tuple[str, ...]] = (),
) -> str:
    """The statement for `schema`, with the keys of `annotation`. Others refer to `unique_keys`."""
    if not len(schema):
        raise InputError("a table with no columns has no SQL schema")
    # Both databases ignore case in names, even in quoted ones.
    names = make_names_unique(list(map(_replace_control_characters, schema.names)), key=str.lower)
    lines = [
        f"{_format_name(column_name)} {_get_sql_type(field.type)}"
        + " NOT NULL" * (field.name in annotation.not_null)
        for column_name, field in zip(names, schema)
    ]
    if annotation.primary_key:
        lines.append(f"PRIMARY KEY {_format_names(annotation.primary_key)}")
    unique_keys = [key for key in dict.fromkeys(unique_keys) if key != annotation.primary_key]
    lines += [f"UNIQUE {_format_names(key)}" for key in unique_keys]
    lines += map(format_foreign_key, annotation.foreign_keys)
    return "CREATE TABLE {} (\n    {}\n);".format(_format_name(name), ",\n    ".join(lines))


def format_foreign_key(key: ForeignKey) -> str:
    columns, references = _format_names(key.columns), _format_names(key.references)
    return f"FOREIGN KEY {columns} REFERENCES {_format_name(key.table)} {references}"


def _format_names(names: Sequence[str]) -> str:
    return f"({', '.join(map(_format_name, names))})"


def _replace_control_characters(name: str) -> str:
    """SQL identifiers cannot escape control characters, and a NUL truncates the statement."""
    return "".join(" " if char < " " or "\x7f" <= char <= "\x9f" else char for char in name)


def _format_name(name: str) -> str:
    return quote_identifier(_replace_control_characters(name))


def _get_sql_type(dtype: pa.DataType) -> str:
    if pa.types.is_dictionary(dtype):
        return _get_sql_type(dtype.value_type)
    if pa.types.is_timestamp(dtype):
        return "TIMESTAMPTZ" if dtype.tz else "TIMESTAMP_NS" if dtype.unit == "ns" else "TIMESTAMP"
    if pa.types.is_decimal(dtype) and 0 <= dtype.scale <= dtype.precision <= _MAX_DECIMAL_PRECISION:
        return f"DECIMAL({dtype.precision}, {dtype.scale})"
    for has_type, name in (
        (pa.types.is_uint64, "UBIGINT"),
        (pa.types.is_integer, "BIGINT"),
        (pa.types.is_floating, "DOUBLE"),
        (pa.types.is_boolean, "BOOLEAN"),
        (pa.types.is_date, "DATE"),
        (pa.types.is_time, "TIME"),
        (pa.types.is_duration, "INTERVAL"),
        (pa.types.is_binary, "BLOB"),
        (pa.types.is_large_binary, "BLOB"),
    ):
        if has_type(dtype):
            return name
    return "TEXT"

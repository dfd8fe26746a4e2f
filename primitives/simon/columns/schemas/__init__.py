"""An annotation in the schema languages of other tools."""

from __future__ import annotations

import json
from typing import Any

import pyarrow as pa

from simon._utils.arrow import Column
from simon.columns.casting.names import make_names_unique
from simon.columns.casting.options import CastOptions
from simon.columns.casting.plan import build_plan, match_columns_by_name
from simon.columns.labels.registry import get_semantic_type
from simon.columns.results import ColumnAnnotation, TableAnnotation
from simon.columns.schemas.common_parser import is_lossless_in_common_parser
from simon.columns.schemas.datasets import build_dataset_doc
from simon.columns.schemas.frictionless import build_table_schema
from simon.columns.schemas.sql import format_create_table
from simon.errors import InputError
from simon.parsing.formats import ColumnFormat
from simon.tables.datasets import get_table_name
from simon.tables.table import Table

SCHEMA_FORMATS = ("d3m", "frictionless", "arrow", "sql")


def build_schema(
    format: str,
    table: Table,
    result: TableAnnotation,
    name: str | None = None,
    show_values: bool = False,
) -> Any:
    """A dict for d3m and frictionless, an Arrow schema for arrow, and a statement for sql.

    The first two describe the cells as they are written, and the others the cast table.
    """
    if format not in SCHEMA_FORMATS:
        raise InputError(
            f"the schema format must be one of {', '.join(SCHEMA_FORMATS)}, not {format!r}"
        )
    name = name or result.table or get_table_name(table.source or "")
    columns = match_columns_by_name(table.names, result)[0]
    plan = build_plan(table, result, CastOptions())
    if format == "d3m":
        types = list(map(_get_declared_type, columns, table.columns, plan.formats))
        return build_dataset_doc(name, make_names_unique(table.names), types, columns)
    typed = plan.cast_batch(table)[0]
    if format == "frictionless":
        schema = build_table_schema(table, typed, columns, show_values)
        return {**schema, **_build_frictionless_keys(result)}
    if format == "sql":
        return format_create_table(name, typed.schema, result)
    return pa.schema(
        field.with_name(column_name).with_metadata(
            {**(field.metadata or {}), **(_build_label_metadata(column.labels) if column else {})}
        )
        for field, column_name, column in zip(typed.schema, make_names_unique(table.names), columns)
    )


def format_schema(
    format: str, table: Table, result: TableAnnotation, show_values: bool = False
) -> str:
    """The schema as the command line prints it."""
    schema = build_schema(format, table, result, show_values=show_values)
    if isinstance(schema, pa.Schema):
        return format_arrow_schema(schema)
    return schema if isinstance(schema, str) else json.dumps(schema, indent=2)


def format_arrow_schema(schema: pa.Schema) -> str:
    return "\n".join(f"{json.dumps(field.name)}: {field.type}" for field in schema)


def _build_frictionless_keys(result: TableAnnotation) -> dict[str, Any]:
    foreign_keys = [
        {
            "fields": [*key.columns],
            "reference": {"resource": key.table, "fields": [*key.references]},
        }
        for key in result.foreign_keys
    ]
    keys = {"primaryKey": [*result.primary_key], "foreignKeys": foreign_keys}
    return {name: value for name, value in keys.items() if value}


def _get_declared_type(
    column: ColumnAnnotation | None, cells: Column, format: ColumnFormat | None
) -> str:
    """The column's type, unless `column_parser.Common` would misread its cells as that."""
    if column is None or format is None:
        return "unknown"
    return column.type if is_lossless_in_common_parser(column.type, cells, format) else "string"


def _build_label_metadata(labels: tuple[str, ...]) -> dict[str, str]:
    return {
        "simon.labels": json.dumps(labels),
        "simon.semantic_types": json.dumps(list(map(get_semantic_type, labels))),
    }

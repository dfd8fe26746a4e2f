"""A Frictionless Table Schema for the cells as they are written.

Frictionless knows fewer notations than SIMON. A column that it would refuse or misread is a string.
"""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime
from typing import Any, Dict, Optional, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import (
    TEXT,
    Column,
    get_value_type,
    is_number_type,
    is_text_type,
    match_pattern,
)
from simon.columns.casting.names import make_names_unique
from simon.columns.results import ColumnAnnotation
from simon.parsing.columns import match_null_cells, parse_column
from simon.parsing.dates.fields import DateCells
from simon.parsing.numbers.parser import group_number_cells
from simon.tables.table import Table

Field = Optional[Dict[str, Any]]

_UUID = r"[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}"
_UNIT = r"[^\d.,()+\-−–]*"


def build_table_schema(
    table: Table,
    typed: pa.Table,
    columns: Sequence[ColumnAnnotation | None],
    show_values: bool = False,
) -> dict[str, Any]:
    fields = []
    for name, cells, values, column in zip(
        make_names_unique(table.names), table.columns, typed.columns, columns
    ):
        described = (
            _describe_field(cells, values, column, show_values) if column else {"type": "any"}
        )
        fields.append({"name": name, **described})
    return {"fields": fields, "missingValues": [""]}


def _describe_field(
    cells: Column, values: pa.ChunkedArray, column: ColumnAnnotation, show_values: bool
) -> dict[str, Any]:
    text = cells.cast(TEXT)
    nulls = text.filter(values.is_null()).unique().drop_null()
    format = replace(column.to_format(), dtype=get_value_type(values.type), zero_markers=())
    missing = nulls.filter(match_null_cells(nulls, format)).to_pylist()
    field: Field = None
    if len(missing) == len(nulls):
        stored_type = get_value_type(cells.type)
        is_text = is_text_type(stored_type)
        field = (
            _describe_text(text, values, column)
            if is_text
            else {"type": _get_type_name(stored_type)}
        )
    field = field or {"type": "string"}
    if set(missing) - {""}:
        field["missingValues"] = sorted({"", *missing})
    is_shown = show_values or not column.is_protected
    if is_shown and getattr(values.type, "ordered", False) and field["type"] == "string":
        field["categories"] = _list_raw_levels(text, values)
        field["categoriesOrdered"] = True
    if column.labels:
        field["rdfType"] = column.specs[0].semantic_type
    return {**field, "description": column.to_dict(show_values=show_values)["reason"]}


def _list_raw_levels(text: Column, values: pa.ChunkedArray) -> list[str]:
    """Each level as the file spells it, from low to high."""
    ranks = values.combine_chunks().indices
    pairs = pa.table({"rank": ranks, "text": text}).drop_null().group_by(["rank", "text"])
    distinct = pairs.aggregate([]).sort_by([("rank", "ascending"), ("text", "ascending")])
    return list(distinct["text"].to_pylist())


def _get_type_name(dtype: pa.DataType) -> str:
    for has_type, name in (
        (pa.types.is_integer, "integer"),
        (pa.types.is_floating, "number"),
        (pa.types.is_decimal, "number"),
        (pa.types.is_boolean, "boolean"),
        (pa.types.is_date, "date"),
        (pa.types.is_time, "time"),
        (pa.types.is_timestamp, "datetime"),
    ):
        if has_type(dtype):
            return name
    return "string"


def _describe_text(
    text: pa.ChunkedArray, values: pa.ChunkedArray, column: ColumnAnnotation
) -> Field:
    dtype = get_value_type(values.type)
    cells = text.filter(values.is_valid()).unique()
    if pa.types.is_boolean(dtype):
        true, false = (text.filter(pc.equal(values, value)).unique() for value in (True, False))
        words = {"trueValues": true.to_pylist(), "falseValues": false.to_pylist()}
        return {"type": "boolean", **{key: sorted(x) for key, x in words.items() if x}}
    if is_number_type(dtype) or pa.types.is_decimal(dtype):
        return _describe_numbers(cells, dtype, column)
    if pa.types.is_temporal(dtype):
        return _describe_dates(cells, dtype, column)
    if "uuid" in column.labels and _match_all(cells, _UUID):
        return {"type": "string", "format": "uuid"}
    return None


def _describe_numbers(cells: pa.Array, dtype: pa.DataType, column: ColumnAnnotation) -> Field:
    if pa.types.is_integer(dtype) and _match_all(cells, r" *[-+]?\d+ *"):
        is_year = "year" in column.labels and _match_all(cells, r"\d{4}")
        return {"type": "year" if is_year else "integer"}
    if any(shape.scale > 0 for shape in group_number_cells(cells).shapes):
        return None  # Frictionless would drop the multiplier of 19M.
    mark = column.decimal_mark or "."
    notation: dict[str, Any] = {"type": "number", **({"decimalChar": ","} if mark == "," else {})}
    for group in ("", *".,' \u00a0\u202f’".replace(mark, "")):
        grouped = {**notation, "groupChar": group} if group else notation
        digits = rf"\d[\d{group}]*([{mark}]\d*)?"
        if _match_all(cells, rf"(?i: *[-+]?(({digits}|[{mark}]\d+)(e[-+]?\d+)?|inf) *)"):
            return grouped
        # Frictionless strips affixes, including parentheses and a trailing minus.
        if _match_all(cells, rf"{_UNIT}-?{digits}{_UNIT}"):
            return {**grouped, "bareNumber": False}
    return None


def _describe_dates(cells: pa.Array, dtype: pa.DataType, column: ColumnAnnotation) -> Field:
    """Frictionless parses with Python's strptime, which is tried on the cells that it may misread:
    one of each shape, the earliest and the latest, and any that may end at 24:00."""
    if (
        column.format is None
        or column.other_format
        or column.extra_formats
        or "%Z" in column.format
    ):
        return None
    parsed = parse_column(cells, replace(column.to_format(), dtype=dtype)).values
    order = pc.sort_indices(parsed).to_numpy()
    shapes = np.unique(DateCells(cells).shape_ids, return_index=True)[1]
    late = np.flatnonzero(match_pattern(cells, r".*[ T]24[:.h]?00.*"))
    indices = np.concatenate([order[:1], order[-1:], shapes, late[:1]]).astype(np.int64)
    try:
        datetimes = [
            datetime.strptime(cell, column.format) for cell in cells.take(indices).to_pylist()
        ]
    except ValueError:
        return None
    if column.century_start and {value.year for value in datetimes} != set(
        pc.year(parsed.take(indices)).to_pylist()
    ):
        return None
    return {"type": _get_type_name(dtype), "format": column.format}


def _match_all(cells: pa.Array, pattern: str) -> bool:
    return bool(match_pattern(cells, pattern).all())

"""Writes typed tables as Parquet, CSV or JSON Lines, a batch at a time."""

from __future__ import annotations

import json
import re
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO, Callable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import (
    TEXT,
    concat_text,
    get_string_buffers,
    is_number_type,
    is_text_type,
    set_nulls,
    to_numpy_mask,
)
from simon.columns.casting.names import make_names_unique
from simon.columns.casting.plan import EXACT_KEY
from simon.parsing.formats import VECTOR_TYPE
from simon.tables.arrays import normalize_column

Write = Callable[[pa.Table], None]

_MAX_STEP_CELLS = 2**21
_MIN_STEP_ROWS = 4096
_PROBED_ROWS = 8192
_FORMULA = r"^\s*[=@]|^\s*[-+].*[\pL(|]"


@contextmanager
def table_writer(
    stream: Any, schema: pa.Schema, format: str, escape_formulas: bool = True
) -> Iterator[Write]:
    """Open a writer of typed tables.

    Args:
        stream: A binary file.
        schema: The schema of each table.
        format: `parquet`, `csv` or `jsonl`.
        escape_formulas: In CSV, whether to put `'` before text that a spreadsheet would run.

    Yields:
        A function that appends a table.
    """
    if format == "parquet":
        with _open_parquet_writer(stream, schema) as write:
            yield write
        return

    if format == "csv":
        header = _quote_csv_cells(pa.array(schema.names, TEXT), escape_formulas).to_pylist()
        stream.write(f"{','.join(header)}\n".encode())
    keys = [json.dumps(name, ensure_ascii=False) for name in make_names_unique(schema.names)]
    step_rows = max(_MAX_STEP_CELLS // max(len(schema), 1), _MIN_STEP_ROWS)

    def append_table(table: pa.Table) -> None:
        for start in range(0, len(table), step_rows):
            columns = [column.combine_chunks() for column in table[start:][:step_rows].columns]
            if format == "csv":
                lines = _format_csv_lines(columns, escape_formulas)
            else:
                lines = _format_json_lines(columns, keys, table.schema)
            stream.write(get_string_buffers(lines)[0].data)

    yield append_table


def find_formula_rows(column: pa.ChunkedArray) -> pa.Array:
    """The rows whose text a spreadsheet would run as a formula."""
    if not is_text_type(getattr(column.type, "value_type", column.type)) or pa.types.is_nested(
        column.type
    ):
        return pa.array([], pa.uint64())
    return pc.indices_nonzero(pc.match_substring_regex(column.cast(TEXT), _FORMULA))


def format_as_text(column: pa.Array) -> pa.Array:
    """Values as plain text: ISO 8601 for dates, and a point in every real."""
    dtype = column.type
    if pa.types.is_dictionary(dtype):
        return format_as_text(column.dictionary).take(column.indices)
    if dtype == VECTOR_TYPE:
        items = pa.LargeListArray.from_arrays(
            column.offsets.cast(pa.int64()), format_as_text(column.values).fill_null("null")
        )
        text = concat_text("[", pc.binary_join(items, pa.scalar(", ", TEXT)), "]")
        return set_nulls(text, to_numpy_mask(column.is_null()))
    if pa.types.is_timestamp(dtype) or pa.types.is_time(dtype):
        return _format_iso_8601(column)
    text = normalize_column(column).cast(TEXT)
    if pa.types.is_decimal(dtype) and _contains_any_byte(text, b"E"):
        # Arrow prints 0E-10 for zero.
        return pa.array([x if x is None else f"{x:f}" for x in column.to_pylist()], TEXT)
    if pa.types.is_floating(dtype):
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
        return pc.if_else(is_whole, concat_text(text, ".0"), text)
    return text


@contextmanager
def _open_parquet_writer(stream: BinaryIO, schema: pa.Schema) -> Iterator[Write]:
    from pyarrow.parquet import ParquetWriter

    names = make_names_unique(schema.names)
    named_schema = pa.schema(field.with_name(name) for field, name in zip(schema, names))
    with ExitStack() as stack:
        writers: list[ParquetWriter] = []

        def append_table(table: pa.Table) -> None:
            if not writers:  # A dictionary of values that never repeat costs time and space.
                dictionary_names = [
                    name for name, cells in zip(names, table.columns) if _has_repeats(cells)
                ]
                writers.append(
                    stack.enter_context(
                        ParquetWriter(stream, named_schema, use_dictionary=dictionary_names)
                    )
                )
            writers[0].write_table(table.rename_columns(names))

        yield append_table
        if not writers:
            append_table(named_schema.empty_table())


def _has_repeats(cells: pa.ChunkedArray) -> bool:
    if not (is_number_type(cells.type) or is_text_type(cells.type)) or len(cells) < _PROBED_ROWS:
        return True
    return len(cells[:_PROBED_ROWS].unique()) < 0.95 * _PROBED_ROWS


def _format_iso_8601(timestamps: pa.Array) -> pa.Array:
    zone = getattr(timestamps.type, "tz", None)
    if offset := re.fullmatch(r"([-+])(\d\d):(\d\d)", zone or ""):  # Arrow 17 cannot print these.
        seconds = int(offset[1] + "1") * (int(offset[2]) * 3600 + int(offset[3]) * 60)
        in_utc = timestamps.cast(pa.timestamp(timestamps.type.unit))
        return concat_text(
            _format_iso_8601(pc.add(in_utc, pa.scalar(seconds, pa.duration("s")))), offset[0]
        )
    text = normalize_column(timestamps).cast(TEXT)
    fraction = {"s": "", "ms": ".000", "us": ".000000", "ns": ".000000000"}[timestamps.type.unit]
    if fraction:  # All of a unit's digits are written, so this matches only a fraction of zero.
        text = pc.replace_substring(text, fraction, "")
    if zone and zone != "UTC":
        text = pc.binary_replace_slice(text, -2, -2, ":")
    return pc.replace_substring(text, " ", "T")


def _format_csv_lines(columns: Sequence[pa.Array], escape_formulas: bool) -> pa.Array:
    cells = []
    for column in columns:
        text = format_as_text(column).fill_null("")
        is_bare = is_number_type(column.type) or pa.types.is_temporal(column.type)
        cells.append(text if is_bare else _quote_csv_cells(text, escape_formulas))
    lines = pc.binary_join_element_wise(*cells, pa.scalar(",", TEXT))
    if len(columns) == 1:  # Readers skip an empty line.
        lines = pc.if_else(pc.equal(lines, ""), pa.scalar('""', TEXT), lines)
    return concat_text(lines, "\n")


def _quote_csv_cells(text: pa.Array, escape_formulas: bool) -> pa.Array:
    if escape_formulas:
        text = pc.if_else(pc.match_substring_regex(text, _FORMULA), concat_text("'", text), text)
    if not _contains_any_byte(text, b'",\r\n'):
        return text
    quoted = concat_text('"', pc.replace_substring(text, '"', '""'), '"')
    return pc.if_else(pc.match_substring_regex(text, '[",\r\n]'), quoted, text)


def _format_json_lines(
    columns: Sequence[pa.Array], keys: Sequence[str], schema: pa.Schema
) -> pa.Array:
    parts: list[Any] = []
    for key, column, field in zip(keys, columns, schema):
        if EXACT_KEY in (field.metadata or {}):  # Most JSON parsers would round such a number.
            column = format_as_text(column)
        parts += [f"{', ' if parts else '{'}{key}: ", _format_json_values(column).fill_null("null")]
    return concat_text(*parts, "}\n")


def _format_json_values(column: pa.Array) -> pa.Array:
    dtype = column.type
    if pa.types.is_dictionary(dtype):
        return _format_json_values(column.dictionary).take(column.indices)
    text = format_as_text(column)
    if is_number_type(dtype) or pa.types.is_decimal(dtype) or dtype == VECTOR_TYPE:
        if not _contains_any_byte(text, b"n"):
            return text
        # JSON has no infinity literal, but parsers overflow this to infinity.
        return pc.replace_substring(pc.replace_substring(text, "inf", "1e999"), "nan", "null")
    if pa.types.is_boolean(dtype) or pa.types.is_nested(dtype):
        return text
    if _contains_any_byte(text, bytes(range(32)) + b'"\\'):
        present = set(get_string_buffers(text)[0].tobytes())
        for character in ("\\", '"', *map(chr, range(32))):
            if ord(character) in present:
                text = pc.replace_substring(text, character, json.dumps(character)[1:-1])
    return concat_text('"', text, '"')


def _contains_any_byte(text: pa.Array, characters: bytes) -> bool:
    data = get_string_buffers(text)[0].tobytes()
    return len(data.translate(None, characters)) < len(data)

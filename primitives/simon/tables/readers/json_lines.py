"""Reads JSON Lines, or one JSON array, in which each object is a row."""

from __future__ import annotations

import io
import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any, Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as arrow_json

from simon.errors import InputError
from simon.tables.arrays import ColumnPair, build_table
from simon.tables.frames import transpose_records
from simon.tables.limits import check_column_count
from simon.tables.opening import InputFile
from simon.tables.options import ReadOptions
from simon.tables.table import Table
from simon.tables.text import TextFile, count_line_ends
from simon.tables.values import convert_to_one_type, format_value, pad_three_decimals

_SAMPLE_RECORDS = 200
# Arrow 17 reads such a line as a row.
_NULL_LINE = re.compile(rb"\n[ \t]*null")
_ARROW_TYPES: dict[frozenset[type], pa.DataType] = {
    frozenset(): pa.string(),
    frozenset({str}): pa.string(),
    frozenset({bool}): pa.bool_(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
}


def read_batches(file: InputFile, options: ReadOptions, batch_bytes: int) -> Iterator[Table]:
    text = TextFile(file, options.encoding)
    text.check_not_blank()
    is_array = text.head.lstrip().startswith("[")
    names: dict[str, str] = {}
    for columns in [_read_array(text)] if is_array else _read_blocks(text, batch_bytes):
        names.update((key, format_value(key) or "") for key in columns if key not in names)
        check_column_count(len(names))
        row_count = max((len(pair.normalized) for pair in columns.values()), default=0)
        nulls = ColumnPair(pa.nulls(row_count, pa.string()))
        yield build_table(
            list(names.values()),
            [columns.get(key, nulls) for key in names],
            reading={"format": "jsonl", "encoding": text.encoding},
        )


def _read_array(text: TextFile) -> dict[str, ColumnPair]:
    records = _parse_json("".join(text.iter_lines()), "the array")
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise InputError(f"item {number} is not a JSON object")
    return _convert_records(records)


def _read_blocks(text: TextFile, batch_bytes: int) -> Iterator[dict[str, ColumnPair]]:
    lines_above = 0
    with text.locate_decode_errors():
        for block in text.iter_blocks(batch_bytes):
            yield _read_block(block, lines_above)
            lines_above += count_line_ends(block)


def _read_block(block: bytes, lines_above: int) -> dict[str, ColumnPair]:
    """Arrow parses `block` if it keeps the scalar types of its first lines, and else Python."""
    sample = transpose_records(list(islice(_iter_records(block, lines_above), _SAMPLE_RECORDS)))
    types = [frozenset(map(type, values)) - {type(None)} for values in sample.values()]
    if types and set(types) <= _ARROW_TYPES.keys() and not _NULL_LINE.search(block):
        with suppress(pa.ArrowException, UnicodeError):
            # With an explicit schema, Arrow does not convert text that looks like a date.
            schema = pa.schema(zip(sample, map(_ARROW_TYPES.get, types)))
            parse_options = arrow_json.ParseOptions(schema, unexpected_field_behavior="error")
            table = arrow_json.read_json(pa.BufferReader(block), parse_options=parse_options)
            table.validate(full=True)
            if not any(map(_may_be_inexact, table.columns)):
                return dict(zip(sample, map(ColumnPair, table.columns)))
    return _convert_records(_parse_records(block, lines_above))


def _parse_records(block: bytes, lines_above: int) -> list[dict[str, Any]]:
    """One call parses valid lines. They are parsed one by one only to locate an error."""
    lines = list(filter(bytes.strip, block.splitlines()))
    with suppress(ValueError, RecursionError):
        records = json.loads((b"[%b]" % b",\n".join(lines)).decode())
        if len(records) == len(lines) and set(map(type, records)) <= {dict}:
            return list(records)
    return list(_iter_records(block, lines_above))


def _may_be_inexact(column: pa.ChunkedArray) -> bool:
    """Whether Arrow may have rounded an integer, or has kept a NaN that means a missing value."""
    if column.type != pa.float64():
        return False
    return pc.any(pc.is_nan(column)).as_py() or (pc.max(pc.abs(column)).as_py() or 0) >= 2**53


def _convert_records(records: list[dict[str, Any]]) -> dict[str, ColumnPair]:
    return {key: _convert_column(values) for key, values in transpose_records(records).items()}


def _convert_column(values: list[Any]) -> ColumnPair:
    column = convert_to_one_type(values)
    if column is not None and not pa.types.is_nested(column.type):
        return ColumnPair(column)
    texts = pa.array(list(map(format_value, values)), pa.string())
    if float in map(type, values):
        # Floats are spelled as `BatchSchema` spells a batch of them, so that all batches agree.
        floats = pa.array([v if type(v) is float else None for v in values], from_pandas=True)
        texts = pc.coalesce(pad_three_decimals(floats.cast(pa.string())), texts)
    return ColumnPair(texts, column)


def _iter_records(block: bytes, lines_above: int) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(io.TextIOWrapper(io.BytesIO(block), "utf-8"), lines_above + 1):
        if not line.isspace():
            record = _parse_json(line, f"line {number}")
            if not isinstance(record, dict):
                raise InputError(f"line {number} is not a JSON object")
            yield record


def _parse_json(text: str, location: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", error)
        raise InputError(f"{location} is truncated or is not valid JSON: {cause}") from error

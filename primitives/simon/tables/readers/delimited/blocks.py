"""Parses one block of delimited text with Arrow."""

from __future__ import annotations

import csv
import io
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from simon.errors import InputError
from simon.tables.layout.blocks import LONG, SHORT, concat_padded, make_column_keys
from simon.tables.layout.cells import Row
from simon.tables.layout.detection import Layout
from simon.tables.readers.delimited.dialect import Dialect


class RowTooWideError(InputError):
    """A row has so many cells that the table cannot be widened to hold them."""

    def __init__(self, index: int, cell_count: int) -> None:
        super().__init__(index, cell_count)
        self.index, self.cell_count = index, cell_count


def parse_block(block: bytes, dialect: Dialect, layout: Layout) -> tuple[pa.Table, np.ndarray]:
    """The rows of `block` as text columns, and each row's `SHORT` or `LONG` flag.

    Raises `UnicodeDecodeError` if `block` is not UTF-8.
    """
    if not block:
        schema = pa.schema([(key, pa.string()) for key in make_column_keys(layout.width)])
        return pa.Table.from_batches([], schema), np.zeros(0, np.uint8)
    has_excel_text = b"=" in block and b'"' in block and b'="' in block
    cells, flags = _parse_rows(*_rewrite_for_arrow(block, dialect), layout)
    columns = cells.columns
    if dialect.is_padded:
        columns = [pc.utf8_rtrim(column, " ") for column in columns]
    if has_excel_text:
        columns = list(map(_unwrap_excel_text, columns))
    return pa.table(columns, cells.column_names), flags


def _rewrite_for_arrow(block: bytes, dialect: Dialect) -> tuple[bytes, Dialect]:
    """`block` without the padding that Arrow cannot skip, and its dialect."""
    if dialect.alignment:
        lines = io.StringIO(block.decode(), newline="")
        rows = map(dialect.delimiter.join, map(dialect.alignment.split_line, lines))
        return "\n".join([*rows, ""]).encode(), dialect
    if dialect.has_backslash_escapes:
        block = dialect.escape_literal_backslashes(block)
    if not dialect.is_spaced:
        return block, dialect
    if dialect.has_quotes(block) or dialect.has_backslash_escapes:
        output = io.StringIO()
        lines = io.StringIO(block.decode(), newline="")
        csv.writer(output, delimiter=dialect.delimiter).writerows(dialect.parse_lines(lines))
        return output.getvalue().encode(), Dialect(dialect.separator)
    block = block.lstrip(b" ")
    for boundary in (dialect.separator.encode(), b"\n", b"\r"):
        while boundary + b" " in block:
            block = block.replace(boundary + b" ", boundary)
    return block or b"\n", replace(dialect, is_spaced=False)


def _parse_rows(block: bytes, dialect: Dialect, layout: Layout) -> tuple[pa.Table, np.ndarray]:
    try:
        cells = _read_csv(block, dialect, layout.width, _choose_chunk_size(block, layout.width))
        return cells, np.zeros(len(cells), np.uint8)
    except pa.ArrowInvalid:
        # A row is ragged, is longer than a chunk, or is not UTF-8, which this raises.
        block.decode()
    ragged_rows: dict[int, Row] = {}

    def store_row(row: arrow_csv.InvalidRow) -> str:
        ragged_rows[row.number - 1] = next(
            dialect.parse_lines(io.StringIO(row.text, newline="")), []
        )
        return "skip"

    cells = _read_csv(block, dialect, layout.width, len(block) + 1, store_row)
    if not ragged_rows:
        return cells, np.zeros(len(cells), np.uint8)
    return _insert_ragged_rows(cells, ragged_rows, layout)


def _choose_chunk_size(block: bytes, width: int) -> int:
    """The bytes that each of Arrow's threads parses at a time."""
    size = max(2**20, width * 2**13)  # A wide table would otherwise come in very short chunks.
    # Arrow drops the line feed of a CRLF that straddles two chunks, even inside a quoted cell.
    while any(block[end - 1 : end + 1] == b"\r\n" for end in range(size, len(block), size)):
        size += 1
    return size


def _read_csv(
    block: bytes, dialect: Dialect, width: int, chunk_size: int, on_ragged_row: Any = None
) -> pa.Table:
    keys = make_column_keys(width)
    return arrow_csv.read_csv(
        pa.BufferReader(block),
        # Only a single thread can number the ragged rows.
        arrow_csv.ReadOptions(
            column_names=keys, block_size=chunk_size, use_threads=len(block) > chunk_size
        ),
        arrow_csv.ParseOptions(
            delimiter=dialect.delimiter,
            quote_char=dialect.quoting and dialect.quote_char,
            escape_char=dialect.has_backslash_escapes and "\\",
            newlines_in_values=dialect.has_quotes(block) or dialect.has_backslash_escapes,
            ignore_empty_lines=False,
            invalid_row_handler=on_ragged_row,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
    )


def _insert_ragged_rows(
    cells: pa.Table, ragged_rows: dict[int, Row], layout: Layout
) -> tuple[pa.Table, np.ndarray]:
    """`cells` with `ragged_rows` at their indices: short ones padded, long ones in new columns."""
    width = layout.width
    indices = np.fromiter(ragged_rows, np.int64)
    flags = np.zeros(len(cells) + len(indices), np.uint8)
    flags[indices] = [SHORT if len(row) < width else LONG for row in ragged_rows.values()]
    rows = [_trim_row(row, layout) for row in ragged_rows.values()]
    for index, row in zip(ragged_rows, rows):
        if len(row) > 2 * width + 10:
            raise RowTooWideError(index, len(row))
    columns = [pa.array(column, pa.string()) for column in zip_longest(*rows, fillvalue="")]
    combined = concat_padded([cells, pa.table(columns, make_column_keys(len(columns)))])
    is_ragged = flags > 0
    order = np.where(is_ragged, len(cells) + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
    return combined.take(order), flags


def _trim_row(row: Row, layout: Layout) -> Row:
    """`row` without the cells beyond the table that are blank or part of a comment."""
    if len(row) > layout.width and layout.comments.match_row(row, is_ragged=True):
        return row[: layout.width]
    while len(row) > layout.width and not row[-1].strip():
        row.pop()
    return row or [""]


def _unwrap_excel_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """`column` with `007` for `="007"`, the formula that makes Excel keep a cell as text."""
    if not pc.any(pc.starts_with(column, '="')).as_py():
        return column
    return pc.replace_substring_regex(column, '^="([^"]*)"$', r"\1")

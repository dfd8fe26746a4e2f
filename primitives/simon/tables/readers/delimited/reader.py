"""Reads delimited text as text columns, with each cell as it was written."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import to_numpy_mask
from simon.errors import InputError
from simon.tables.layout.blocks import SHORT, STRAY_QUOTE, RowBlock
from simon.tables.layout.cells import Row, list_column_cells, list_data_rows
from simon.tables.layout.detection import detect_layout, sample_rows
from simon.tables.layout.filtering import DataRowFilter
from simon.tables.limits import ROW_TOO_LONG
from simon.tables.opening import InputFile
from simon.tables.options import ReadOptions
from simon.tables.readers.delimited.blocks import RowTooWideError, parse_block
from simon.tables.readers.delimited.detection import detect_dialect
from simon.tables.readers.delimited.quotes import (
    find_last_row_start,
    find_stray_quotes,
    is_joined_rows,
)
from simon.tables.table import Table
from simon.tables.text import TextFile, count_line_ends

_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html|table)\b", re.IGNORECASE)
_LINE_END = r"\r\n?|\n"


def read_batches(file: InputFile, options: ReadOptions, batch_bytes: int) -> Iterator[Table]:
    text = TextFile(file, options.encoding)
    text.check_not_blank()
    if _MARKUP.match(text.head) and not options.format:
        raise InputError("the file holds HTML or XML, not delimited text")
    try:
        with text.locate_decode_errors():
            yield from _DelimitedFile(text, options, batch_bytes).iter_batches()
    except csv.Error as error:
        raise InputError(ROW_TOO_LONG if "limit" in str(error) else str(error)) from error


class _DelimitedFile:
    def __init__(self, text: TextFile, options: ReadOptions, batch_bytes: int) -> None:
        self._text, self._options, self._batch_bytes = text, options, batch_bytes
        self._dialect = dialect = detect_dialect(text, options)
        sample = sample_rows(dialect.split_lines(text.iter_lines()), options)
        # With unquoted commas or semicolons, an extra cell is more likely part of a value.
        allow_row_names = dialect.separator in "\t " or text.head.startswith(dialect.quote_char)
        self._layout = layout = detect_layout(sample, options, allow_row_names)
        self._sample = [row for row in sample[layout.data_start :] if len(row) == layout.width]
        self._lines_above: list[str] = []
        self._unterminated_line: int | None = None

        def record_line(line: str) -> str:
            self._lines_above.append(line)
            return line

        list(islice(dialect.split_lines(map(record_line, text.iter_lines())), layout.data_start))

    def iter_batches(self) -> Iterator[Table]:
        reading = {"format": "csv", "encoding": self._text.encoding, **self._dialect.to_reading()}
        rows = DataRowFilter(self._iter_blocks, self._layout, self._options)
        for block in rows:
            if rows.reading.get("short_rows", {}).get("first") == [self._unterminated_line]:
                raise InputError(
                    f"the file ends in the middle of line {self._unterminated_line}, so it seems "
                    "truncated; to read the other rows, pass `ReadOptions(footer_rows=1)`"
                )
            columns = block.cells.columns[: len(rows.names)]
            yield Table(rows.names, columns, reading={**reading, **rows.reading})

    def _iter_blocks(self) -> Iterator[RowBlock]:
        """One pass over the rows below the header."""
        above = "".join(self._lines_above).encode()
        self._find_stray_quote_lines(above, lines_above=0)
        skip_bytes = len(above)
        row_count, line_count = self._layout.data_start, len(self._lines_above)
        find_row_start = partial(find_last_row_start, dialect=self._dialect)
        for data in self._text.iter_blocks(self._batch_bytes, find_row_start):
            data, skip_bytes = data[skip_bytes:], max(skip_bytes - len(data), 0)
            block, block_line_count = self._parse_block(data, row_count, line_count)
            row_count += len(block)
            line_count += block_line_count
            if len(block) and not data.endswith((b"\n", b"\r")):
                self._unterminated_line = int(block.line_numbers[-1])
            yield block

    def _parse_block(self, data: bytes, rows_above: int, lines_above: int) -> tuple[RowBlock, int]:
        """The rows of `data`, and the number of its lines."""
        dialect = self._dialect
        stray_lines = self._find_stray_quote_lines(data, lines_above)
        try:
            cells, flags = parse_block(data, dialect, self._layout)
        except RowTooWideError as error:
            rows = dialect.split_lines(io.StringIO(data.decode(), newline=""))
            line_count = sum(map(_count_row_lines, islice(rows, error.index)))
            raise InputError(
                f"line {lines_above + line_count + 1} has {error.cell_count} cells, but the table "
                f"has {self._layout.width} columns; check the separator and the header"
            ) from None
        block = replace(RowBlock.from_cells(cells, rows_above, lines_above), flags=flags)
        line_count = len(block)
        if dialect.has_quotes(data) or dialect.has_backslash_escapes:
            line_count = count_line_ends(data) + (not data.endswith((b"\n", b"\r")))
        if line_count > len(block) > 0:
            block = self._process_multiline_cells(block)
        if stray_lines and self._options.quoting is None:
            flags[np.searchsorted(block.line_numbers, stray_lines, "right") - 1] |= STRAY_QUOTE
        return block, line_count if data else 0

    def _find_stray_quote_lines(self, data: bytes, lines_above: int) -> list[int]:
        """The line of each stray quote in `data`. Raises `InputError` for an unclosed one."""
        line_numbers = []
        line_number, offset = lines_above + 1, 0
        for stray in find_stray_quotes(data, self._dialect):
            line_number += count_line_ends(data[offset : stray.offset])
            offset = stray.offset
            if stray.is_unclosed:
                raise InputError(
                    f"a quote on line {line_number} is not closed: the file is truncated, or its "
                    "quotes are text and need `ReadOptions(quoting=False)`"
                )
            line_numbers.append(line_number)
        return line_numbers

    def _process_multiline_cells(self, block: RowBlock) -> RowBlock:
        """`block` with true line numbers, and a flag on each row that stray quotes have joined."""
        extra_lines = np.zeros(len(block), np.int64)
        for index, column in enumerate(block.cells.columns):
            if not _may_have_line_ends(column):
                continue
            counts = _count_cell_line_ends(column)
            extra_lines += counts
            if self._options.quoting is None and self._layout.width > 1 and counts.any():
                block.flags[self._find_joined_rows(block, index, counts)] |= STRAY_QUOTE
        return replace(block, line_numbers=block.line_numbers + extra_lines.cumsum() - extra_lines)

    def _find_joined_rows(self, block: RowBlock, index: int, line_ends: np.ndarray) -> list[int]:
        """The rows whose cell in column `index`, which has `line_ends`, holds parts of rows."""
        rows = np.flatnonzero(line_ends)
        cells = block.cells.column(index).take(rows)
        separator_counts = to_numpy_mask(pc.count_substring(cells, self._dialect.delimiter))
        has_separators = separator_counts >= self._layout.width - 1
        return [
            row
            for row, cell in zip(rows[has_separators], cells.filter(has_separators).to_pylist())
            if block.flags[row] & SHORT
            or is_joined_rows(cell, index, self._sample_columns, self._dialect.delimiter)
        ]

    @cached_property
    def _sample_columns(self) -> list[Row]:
        rows = list_data_rows(self._sample, self._layout.header[-1] if self._layout.header else [])
        rows = [row for row in rows if _count_row_lines(row) == 1]
        return [list_column_cells(rows, index) for index in range(self._layout.width)]


def _count_row_lines(row: Row) -> int:
    return 1 + sum(len(re.findall(_LINE_END, cell)) for cell in row)


def _may_have_line_ends(column: pa.ChunkedArray) -> bool:
    buffers = (np.frombuffer(chunk.buffers()[2] or b"", np.uint8) for chunk in column.chunks)
    return any(codes.min(initial=255) <= ord("\r") for codes in buffers)


def _count_cell_line_ends(column: pa.ChunkedArray) -> np.ndarray:
    counts = to_numpy_mask(pc.count_substring(column, "\n"))
    if (returns := to_numpy_mask(pc.count_substring(column, "\r"))).any():
        return np.asarray(counts + returns - to_numpy_mask(pc.count_substring(column, "\r\n")))
    return counts

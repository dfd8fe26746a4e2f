"""Selects the data below a header: no blank row, comment, repeated header or footer."""

from __future__ import annotations

from functools import reduce
from typing import Any, Callable, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import to_numpy_mask
from simon.tables.layout.blocks import LONG, SHORT, STRAY_QUOTE, RowBlock
from simon.tables.layout.cells import Row, list_non_blank
from simon.tables.layout.detection import Layout
from simon.tables.layout.footers import count_footer_rows
from simon.tables.options import ReadOptions

_MAX_LISTED_ROWS = 5
_MAX_EXCERPT_LENGTH = 200
_FLAG_KEYS = {SHORT: "short_rows", LONG: "long_rows", STRAY_QUOTE: "stray_quotes"}


class DataRowFilter:
    """One pass over a table's rows. `names` and `reading` describe the rows yielded so far.

    `read_blocks` reads the rows below the header, as at least one block. It is called a second
    time only to verify the total of a table that has several blocks.
    """

    def __init__(
        self, read_blocks: Callable[[], Iterable[RowBlock]], layout: Layout, options: ReadOptions
    ) -> None:
        self._read_blocks = read_blocks
        self._layout = layout
        self._options = options
        self._width = 1
        self.names: list[str] = []
        self.reading: dict[str, Any] = {
            "skip_rows": len(layout.preamble),
            "header_rows": len(layout.header),
            "units_rows": len(layout.units),
            "footer_rows": 0,
            "row_names": layout.has_row_names,
            "set_aside": {},
        }
        if layout.has_numbers_in_header:
            self.reading["header_in_doubt"] = True
        if layout.ambiguity:
            self.reading["ambiguous_row"] = layout.ambiguity
        self._record_excerpts("title", layout.preamble)
        self._record_excerpts("groups", layout.header[:-1])
        self._record_excerpts("units", layout.units)

    def __iter__(self) -> Iterator[RowBlock]:
        """At least one block of data rows. The last rows are buffered, as they may be a footer."""
        tail_length = self._options.footer_rows
        if tail_length is None:
            tail_length = min(max(10**6 // self._layout.width, 20), 1000)
        blocks = map(self._drop_non_data, self._read_blocks())
        buffered, is_whole_table = next(blocks), True
        for block in blocks:
            if (ready_count := len(buffered) - tail_length) > 0:
                yield self._record_block(buffered[:ready_count])
                buffered, is_whole_table = buffered[ready_count:], False
            buffered += block

        def read_rows_above(row_number: int) -> Iterator[pa.Table]:
            second_pass = DataRowFilter(self._read_blocks, self._layout, self._options)
            blocks = [buffered] if is_whole_table else second_pass._iter_with_footer()
            for block in blocks:
                yield block.cells[: np.searchsorted(block.row_numbers, row_number)]

        footer_count = self._options.footer_rows
        if footer_count is None:
            footer_count = count_footer_rows(buffered[-tail_length:], read_rows_above)
        end = max(len(buffered) - footer_count, 0)
        self.reading["footer_rows"] = len(buffered) - end
        footer_indices = range(end, len(buffered))[:_MAX_LISTED_ROWS]
        self._record_excerpts("footer", list(map(buffered.get_row, footer_indices)))
        yield self._record_block(buffered[:end] if footer_count else buffered)

    def _iter_with_footer(self) -> Iterator[RowBlock]:
        return map(self._drop_non_data, self._read_blocks())

    def _drop_non_data(self, block: RowBlock) -> RowBlock:
        is_dropped = np.zeros(len(block), bool)
        for key, indices in (
            ("comment_rows", self._find_comments(block)),
            ("repeated_headers", self._find_repeated_headers(block)),
        ):
            indices = indices[~is_dropped[indices]]
            self._record_lines(key, block.line_numbers[indices])
            is_dropped[indices] = True
        if len(blank_indices := _find_blank_rows(block.cells)):
            # In a table of one column, a blank line is a missing cell.
            key = "blank_cells" if self._layout.width == 1 else "blank_rows"
            self.reading[key] = self.reading.get(key, 0) + len(blank_indices)
            is_dropped[blank_indices] = self._layout.width > 1
        return block[~is_dropped] if is_dropped.any() else block

    def _find_comments(self, block: RowBlock) -> np.ndarray:
        rule = self._layout.comments
        indices = _find_prefixed(block.cells.column(0), rule.prefixes)
        if not len(indices):
            return indices
        are_ragged = block.flags[indices] & (SHORT | LONG) > 0
        return indices[list(map(rule.match_row, block.take_rows(indices), are_ragged))]

    def _find_repeated_headers(self, block: RowBlock) -> np.ndarray:
        """The repeated header rows, and the preamble rows that recur with them."""
        layout, found = self._layout, [np.zeros(0, np.intp)]
        for row in layout.repeatable_rows:
            if row in layout.preamble and len(list_non_blank(row)) >= layout.width:
                continue
            found.append(_find_equal_rows(block, row))
        return np.unique(np.concatenate(found))

    def _record_block(self, block: RowBlock) -> RowBlock:
        # Trailing separators make columns with no name and no text.
        width = block.cells.num_columns
        names = self._layout.build_names(width)
        while width > self._width and not names[width - 1]:
            if _match_non_blank(block.cells.column(width - 1)).any():
                break
            width -= 1
        self._width, self.names = width, names[:width]
        self.reading["empty_columns"] = len(names) - width
        flags = block.flags
        for index in range(self._layout.header_width, min(width, self._layout.width)):
            flags = flags | LONG * _match_non_blank(block.cells.column(index))
        if flags.any():
            for flag, key in _FLAG_KEYS.items():
                self._record_lines(key, block.line_numbers[flags & flag > 0])
        return block

    def _record_lines(self, key: str, line_numbers: np.ndarray) -> None:
        if len(line_numbers):
            earlier = self.reading.get(key, {"count": 0, "first": []})
            first = earlier["first"] + line_numbers[:_MAX_LISTED_ROWS].tolist()
            count = earlier["count"] + len(line_numbers)
            self.reading[key] = {"count": count, "first": first[:_MAX_LISTED_ROWS]}

    def _record_excerpts(self, part: str, rows: Sequence[Row]) -> None:
        excerpts = [", ".join(list_non_blank(row))[:_MAX_EXCERPT_LENGTH] for row in rows]
        if excerpts := list(filter(None, excerpts))[:_MAX_LISTED_ROWS]:
            self.reading["set_aside"] = {**self.reading["set_aside"], part: excerpts}


def _match_non_blank(column: pa.ChunkedArray) -> np.ndarray:
    return to_numpy_mask(pc.binary_length(pc.utf8_trim_whitespace(column))) > 0


def _find_prefixed(column: pa.ChunkedArray, prefixes: Sequence[str]) -> np.ndarray:
    masks = [pc.starts_with(column, prefix) for prefix in prefixes]
    if not masks or not pc.any(mask := reduce(pc.or_, masks)).as_py():
        return np.zeros(0, np.intp)
    return np.flatnonzero(to_numpy_mask(mask))


def _find_equal_rows(block: RowBlock, row: Row) -> np.ndarray:
    """The indices of the rows of `block` that equal `row`, ignoring trailing blank cells."""
    width = block.cells.num_columns
    if any(row[width:]):
        return np.zeros(0, np.intp)
    row = [*row, *[""] * width][:width]
    first = next(index for index, cell in enumerate(row) if cell.strip())
    indices = _find_prefixed(block.cells.column(first), [row[first]])
    for index, cell in enumerate(row):
        if not len(indices):
            break
        cells = pc.utf8_trim_whitespace(block.cells.column(index).take(indices))
        indices = indices[to_numpy_mask(pc.equal(cells, cell.strip()))]
    return indices


def _find_blank_rows(cells: pa.Table) -> np.ndarray:
    indices = np.flatnonzero(~_match_non_blank(cells.column(0)))
    for index in range(1, cells.num_columns):
        if not len(indices):
            break
        indices = indices[~_match_non_blank(cells.column(index).take(indices))]
    return indices

"""A block of rows of text cells, with each row's position in the file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

import numpy as np
import pyarrow as pa

from simon.tables.layout.cells import Row

# The bits of `RowBlock.flags`.
SHORT = 1  # The row had fewer cells than the table has columns, and was padded.
LONG = 2  # It had more.
STRAY_QUOTE = 4  # A quote in it may be text, and parsing removed it or joined lines with it.


@dataclass(frozen=True)
class RowBlock:
    cells: pa.Table
    row_numbers: np.ndarray
    """From 1, counting every row of the file."""
    line_numbers: np.ndarray
    """The line on which each row starts. A quoted cell may span lines."""
    flags: np.ndarray

    @classmethod
    def from_cells(cls, cells: pa.Table, rows_above: int, lines_above: int) -> RowBlock:
        """A block of rows that take one line each and have no flag."""
        numbers = np.arange(1, len(cells) + 1)
        return cls(cells, rows_above + numbers, lines_above + numbers, np.zeros(len(cells), "u1"))

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, rows: slice | np.ndarray) -> RowBlock:
        cells = self.cells[rows] if isinstance(rows, slice) else self.cells.filter(rows)
        return RowBlock(cells, self.row_numbers[rows], self.line_numbers[rows], self.flags[rows])

    def __add__(self, below: RowBlock) -> RowBlock:
        return RowBlock(
            concat_padded([self.cells, below.cells]),
            np.concatenate([self.row_numbers, below.row_numbers]),
            np.concatenate([self.line_numbers, below.line_numbers]),
            np.concatenate([self.flags, below.flags]),
        )

    def get_row(self, index: int) -> Row:
        return [column[0].as_py() for column in self.cells.slice(index, 1).columns]

    def take_rows(self, indices: np.ndarray) -> list[Row]:
        columns = self.cells.take(indices).columns
        return list(map(list, zip(*(column.to_pylist() for column in columns))))


def make_column_keys(width: int) -> list[str]:
    """Placeholder column names, which Arrow requires to be distinct."""
    return list(map(str, range(width)))


def concat_padded(tables: Sequence[pa.Table]) -> pa.Table:
    """The rows of all `tables`, the narrower ones padded with empty strings."""
    width = max(table.num_columns for table in tables)
    return pa.concat_tables([_pad_columns(table, width) for table in tables])


def _pad_columns(cells: pa.Table, width: int) -> pa.Table:
    if cells.num_columns == width:
        return cells
    padding = [pa.repeat("", len(cells))] * (width - cells.num_columns)
    return pa.table(cells.columns + padding, make_column_keys(width))

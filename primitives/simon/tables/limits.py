"""The size limits of a table."""

from __future__ import annotations

import pyarrow.compute as pc

from simon._utils.arrow import is_text_type
from simon.errors import InputError
from simon.tables.table import Table

MAX_COLUMNS = 100_000
MAX_CELL_BYTES = 64 * 2**20
MAX_ROW_BYTES = 2 * MAX_CELL_BYTES
ROW_TOO_LONG = (
    f"a quote is not closed, or a row is longer than the limit of {MAX_ROW_BYTES // 2**20} MiB"
)


def check_column_count(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InputError(f"{count:,} columns are more than the limit of {MAX_COLUMNS:,}")


def check_cell_sizes(table: Table) -> None:
    for name, column in zip(table.names, table.columns):
        if (
            column.get_total_buffer_size() > MAX_CELL_BYTES
            and is_text_type(column.type)
            and (pc.max(pc.binary_length(column)).as_py() or 0) > MAX_CELL_BYTES
        ):
            limit = MAX_CELL_BYTES // 2**20
            raise InputError(f"column {name!r}: a cell is longer than the limit of {limit} MiB")

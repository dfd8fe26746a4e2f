"""Classifies cells as names, values or missing, for layout detection."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import List, Sequence

from simon.tables.cell_parsing import is_date_or_time, is_missing, is_number

Row = List[str]

COMMENT_PREFIXES = ("#", "//", "; ", "% ", "-- ")
EVIDENCE_ROWS = 30
"""The number of rows below a row that are compared with it."""
EVIDENCE_COLUMNS = 50

_ALPHANUMERIC = re.compile(r"[^\W_]")
_DIGIT = re.compile(r"\d")
_LETTER = re.compile(r"[^\W\d]|#")
_LINK = re.compile(r"https?://\S+|[^\s@]+@[^\s@.]+\.[^\s@]+")
_MAX_VALUE_LENGTH = 300
_MAX_PARSED_LENGTH = 48


def is_blank(row: Sequence[str]) -> bool:
    return not any(map(str.strip, row))


def list_non_blank(row: Sequence[str]) -> Row:
    """The non-blank cells of `row`, stripped."""
    return [cell for cell in map(str.strip, row) if cell]


def has_comment_prefix(row: Sequence[str]) -> bool:
    """Whether `row` starts like a comment, a code fence or Excel's `sep=` line."""
    return bool(row) and row[0].startswith((*COMMENT_PREFIXES, "```", "sep="))


def is_value(cell: str) -> bool:
    """Whether `cell` is a number, a date, a code without letters, an email address or a URL."""
    return len(cell) <= _MAX_VALUE_LENGTH and _is_short_value(cell.strip())


@lru_cache(maxsize=4096)
def _is_short_value(cell: str) -> bool:
    if _LINK.fullmatch(cell):
        return True
    if not _DIGIT.search(cell):
        return False
    if not _LETTER.search(cell):
        return True
    return len(cell) <= _MAX_PARSED_LENGTH and (is_date_or_time(cell) or is_number(cell))


def is_placeholder(cell: str) -> bool:
    """Whether `cell` is evidence of neither a name nor a value: `NA`, `***` or `inf`."""
    if is_missing(cell):
        return True
    if not _ALPHANUMERIC.search(cell):
        return not cell.strip().strip("-–—.?*_")
    return cell.strip().lstrip("+-").lower() in ("inf", "infinity")


def is_word(cell: str) -> bool:
    return not is_value(cell) and not is_placeholder(cell)


def get_shape(cell: str) -> str:
    """`cell` with each run of digits replaced by 9, and without a minus sign."""
    return re.sub(r"\d+", "9", cell).lstrip("-")


def list_column_cells(rows: Sequence[Row], index: int) -> Row:
    """The stripped cells of column `index` in the first `EVIDENCE_ROWS`, without placeholders."""
    cells = (row[index].strip() for row in rows[:EVIDENCE_ROWS] if index < len(row))
    return [cell for cell in cells if not is_placeholder(cell)]


def are_values(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(is_value, cells))


def are_values_but_one(cells: Sequence[str]) -> bool:
    """`are_values`, but a column of six or more may have one invalid cell after its first."""
    return are_values(cells[:1]) and sum(not is_value(cell) for cell in cells) <= (len(cells) > 5)


def list_data_rows(rows: Sequence[Row], header: Row) -> list[Row]:
    """`rows` without blank rows, comments and repetitions of `header`."""
    rows = [row for row in rows if row != header and not is_blank(row)]
    return [row for row in rows if not has_comment_prefix(row)] or rows


def is_header_of_values(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` has no value, and has a word above a column of values."""
    if any(map(is_value, row)):
        return False
    below = list_data_rows(below, row)
    return any(
        is_word(cell) and are_values_but_one(list_column_cells(below, index))
        for index, cell in enumerate(row)
    )

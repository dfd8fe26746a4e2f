"""Detects where a table's data starts, and which later rows are not data.

Each guess needs evidence. Without any, the first row is the header and the rest is data.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Iterable, Sequence

from simon.errors import InputError
from simon.tables.layout import headers
from simon.tables.layout.cells import (
    COMMENT_PREFIXES,
    EVIDENCE_COLUMNS,
    EVIDENCE_ROWS,
    Row,
    are_values,
    has_comment_prefix,
    is_blank,
    is_placeholder,
    is_word,
    list_column_cells,
    list_data_rows,
    list_non_blank,
)
from simon.tables.layout.preambles import count_preamble_rows, find_usual_width
from simon.tables.limits import check_column_count
from simon.tables.options import ReadOptions

_MAX_SAMPLE_ROWS = 120
_SAMPLE_CELLS = 300
_MAX_LEADING_COMMENTS = 1000


@dataclass(frozen=True)
class CommentRule:
    """Recognizes the comments between a table's rows."""

    prefixes: tuple[str, ...] = ()
    is_declared: bool = False
    """Whether the user gave the prefix, so that no further evidence is needed."""
    value_indices: tuple[int, ...] = ()
    """The columns of values."""
    has_leading_comments: bool = False

    def match_row(self, row: Row, is_ragged: bool) -> bool:
        """Whether `row` is a comment. `is_ragged`: its cell count is not the table's."""
        if not row or not row[0].startswith(self.prefixes):
            return False
        if self.is_declared:
            return True
        text = row[0].lstrip("#/;%-")
        if text and is_placeholder(row[0]):  # Such as #N/A.
            return False
        is_single_cell = len(list_non_blank(row)) == 1
        if not text.startswith(" ") and not (is_single_cell and not text[:1].isdigit()):
            return False
        values = [row[index] for index in self.value_indices if index < len(row)]
        if is_ragged or 0 in self.value_indices or any(map(is_word, values)):
            return True
        is_sentence = all(cell.startswith(" ") and is_word(cell) for cell in row[1:])
        return len(row) > 1 and (is_sentence or (is_single_cell and self.has_leading_comments))


@dataclass(frozen=True)
class Layout:
    preamble: Sequence[Row]
    header: Sequence[Row]
    units: Sequence[Row]
    width: int
    """The number of cells in a data row."""
    has_row_names: bool
    """Whether the header omits the first column, as R writes it."""
    has_numbers_in_header: bool
    """Whether the header was guessed, and has numbers in just the columns of values."""
    ambiguity: str | None
    """`header`, `second_header` or `units`, where the evidence does not settle that row."""
    comments: CommentRule
    repeatable_rows: Sequence[Row]
    """The rows above the data whose repetitions among the data are not data."""

    @property
    def data_start(self) -> int:
        return len(self.preamble) + len(self.header) + len(self.units)

    @property
    def header_width(self) -> int:
        """The number of columns that the header covers."""
        return max(map(len, self.header), default=self.width) + self.has_row_names

    def build_names(self, count: int) -> list[str]:
        """The names of `count` columns. Upper header rows complete empty and repeated names."""
        prefix = [""] * self.has_row_names
        rows = [[*prefix, *map(str.strip, row), *[""] * count][:count] for row in self.header]
        names = rows.pop() if rows else [""] * count
        for groups in reversed(rows):
            name_counts, group = Counter(names), ""
            for index, name in enumerate(names):
                group = groups[index] or group
                if not name:
                    names[index] = groups[index]
                elif name_counts[name] > 1:
                    names[index] = f"{group} {name}".strip()
        return names


def sample_rows(rows: Iterable[Row], options: ReadOptions) -> list[Row]:
    """Enough of the first `rows` for `detect_layout`, however many comments come first."""
    fixed_count = (options.skip_rows or 0) + (options.header_rows or 0) + (options.units_rows or 0)
    sample: list[Row] = []
    row_count = wide_row_count = 0
    for row in rows:
        check_column_count(len(row))
        sample.append(row)
        if len(sample) <= fixed_count or is_blank(row):
            continue
        if not has_comment_prefix(row):
            row_count += 1
            # Rows of up to two cells may be a long key-value preamble.
            wide_row_count += len(row) > _SAMPLE_CELLS or len(list_non_blank(row)) > 2
        if (
            row_count == _MAX_SAMPLE_ROWS
            or wide_row_count == EVIDENCE_ROWS
            or len(sample) > fixed_count + _MAX_LEADING_COMMENTS
        ):
            break
    return sample


def detect_layout(rows: list[Row], options: ReadOptions, allow_row_names: bool = False) -> Layout:
    """The layout of the table whose `sample_rows` are `rows`.

    With `allow_row_names`, a header that is one name short may omit the first column.
    """
    skip_count = options.skip_rows
    if skip_count is None:
        skip_count = count_preamble_rows(rows, options.comment_prefix)
    preamble, rows = rows[:skip_count], rows[skip_count:]
    if not rows:
        raise InputError(f"no rows are left after `ReadOptions(skip_rows={skip_count})`")
    header_count, ambiguity = options.header_rows, None
    if header_count is None:
        header_count, ambiguity = _count_header_rows(rows)
    header, rows = rows[:header_count], rows[header_count:]
    units_count = options.units_rows or 0
    if options.units_rows is None and header and rows:
        below = list_data_rows([row for row in rows[1:] if row not in header], [])
        if headers.is_units_row(rows[0], below):
            units_count, ambiguity = 1, None
        elif headers.may_be_units_row(rows[0], below):
            ambiguity = ambiguity or "units"
    units, rows = rows[:units_count], rows[units_count:]

    data = list_data_rows([row for row in rows if row not in (*header, *units, *preamble)], [])
    header_width = max(map(len, header), default=0)
    width = max(header_width, find_usual_width(data), 1)
    has_numbers = (
        options.header_rows is None
        and len(header) == 1
        and headers.has_numbers_like_data(header[0], data)
    )
    if has_numbers and not headers.has_numeric_names(header[0], data):
        ambiguity = "header"
    value_indices = tuple(
        index
        for index in range(min(width, EVIDENCE_COLUMNS))
        if are_values(list_column_cells(data, index))
    )
    is_numbered = all(row[0] == str(index) for index, row in enumerate(data))  # As by pandas.
    repeatable_rows = []
    if header and _are_repetitions_headers(header[-1], data, value_indices, options):
        repeatable_rows = [row for row in (*header, *units, *preamble) if not is_blank(row)]
    return Layout(
        preamble,
        header,
        units,
        width,
        (allow_row_names or is_numbered) and _has_row_names(data, header_width),
        has_numbers,
        ambiguity,
        _build_comment_rule(preamble, rows, width, value_indices, options.comment_prefix),
        repeatable_rows,
    )


def _count_header_rows(rows: list[Row]) -> tuple[int, str | None]:
    """The number of header rows, and the `Layout.ambiguity`."""
    if headers.is_data_row(rows[0], [row for row in rows[1:] if not _is_ragged_comment(row, rows)]):
        return 0, None
    if len(rows) > 2 and rows[1] != rows[0] and not has_comment_prefix(rows[1]):
        below = list_data_rows([row for row in rows[2:] if row != rows[0]], rows[1])
        if headers.may_be_second_header(rows[0], rows[1], below):
            return (2, None) if headers.is_group_row(rows[0], rows[1]) else (1, "second_header")
    return 1, None


def _is_ragged_comment(row: Row, rows: list[Row]) -> bool:
    return has_comment_prefix(row) and len(row) != len(rows[0])


def _has_row_names(data: Sequence[Row], header_width: int) -> bool:
    return (
        header_width > 0
        and len(data) > 1
        and all(len(row) == header_width + 1 for row in data)
        and sum(bool(row[-1].strip()) for row in data) > 1
        and len({row[0] for row in data}) == len(data)
    )


def _are_repetitions_headers(
    names: Row, data: Sequence[Row], value_indices: Sequence[int], options: ReadOptions
) -> bool:
    """Whether a row equal to `names` cannot be data."""
    if options.skip_repeated_headers is not None:
        return options.skip_repeated_headers
    if any(is_word(names[index]) for index in value_indices if index < len(names)):
        return True
    words = [(index, name) for index, name in enumerate(names[:EVIDENCE_COLUMNS]) if is_word(name)]
    is_name_in_data = (name.strip() in list_column_cells(data, index) for index, name in words)
    return len(words) > 1 and len(data) > 1 and not any(is_name_in_data)


def _build_comment_rule(
    preamble: Sequence[Row],
    rows: Sequence[Row],
    width: int,
    value_indices: tuple[int, ...],
    prefix: str | None,
) -> CommentRule:
    if prefix is not None:
        return CommentRule((prefix,) if prefix else (), is_declared=True)
    rule = CommentRule(
        COMMENT_PREFIXES, False, value_indices, any(map(has_comment_prefix, preamble))
    )
    # A prefix with which the first cell of a data row starts marks no comment.
    data = [row for row in rows if len(row) == width and not rule.match_row(row, is_ragged=False)]
    cells = [row[0] for row in data if not is_placeholder(row[0])]
    prefixes = tuple(p for p in COMMENT_PREFIXES if not any(cell.startswith(p) for cell in cells))
    return CommentRule(prefixes, False, value_indices, rule.has_leading_comments)

"""Finds the rows above the header: blank rows, comments, titles and key-value pairs."""

from __future__ import annotations

import re
from collections import Counter
from typing import Sequence

from simon.tables.layout.cells import (
    EVIDENCE_ROWS,
    Row,
    are_values_but_one,
    get_shape,
    has_comment_prefix,
    is_blank,
    is_header_of_values,
    is_value,
    is_word,
    list_column_cells,
    list_data_rows,
    list_non_blank,
)
from simon.tables.layout.headers import is_data_row, is_units_row

_MAX_TITLE_ROWS = 20
_NEVER_A_NAME = re.compile(r"```|sep=.?$")


def count_preamble_rows(rows: list[Row], comment_prefix: str | None) -> int:
    """The number of `rows` above the header. `comment_prefix` is that of `ReadOptions`."""
    start = 0
    while start < len(rows) - 1 and (
        is_blank(rows[start]) or _is_comment(rows, start, comment_prefix)
    ):
        start += 1
    start += _count_title_rows(rows[start : start + EVIDENCE_ROWS + 10])
    return start + _count_key_value_rows(rows[start:])


def find_usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(map(len, rows))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _is_comment(rows: list[Row], index: int, prefix: str | None) -> bool:
    """Whether row `index` is a comment, and not a header such as `#,name` or `# of items,price`."""
    row = rows[index]
    if _NEVER_A_NAME.match(row[0]):
        return True
    if prefix is not None:
        return bool(prefix) and row[0].startswith(prefix)
    if not has_comment_prefix(row):
        return False
    below = [row for row in rows[index + 1 :] if not is_blank(row) and not has_comment_prefix(row)]
    if not below:
        return False
    if len(row) != find_usual_width(below) or len(list_non_blank(row)) == 1 < len(row):
        return True
    return row[0].startswith(("# ", "// ")) and is_header_of_values(below[0], below[1:])


def _count_title_rows(rows: list[Row]) -> int:
    """The number of sparse rows above the first row that is evidently a header."""
    counts = [len(list_non_blank(row)) for row in rows]
    pairs = enumerate(zip(rows, counts))
    max_count = max(
        (n for index, (row, n) in pairs if not (index and has_comment_prefix(row))), default=0
    )
    if max_count < 2:
        return _count_title_rows_of_one_column(rows)
    start = next(index for index, count in enumerate(counts) if count > max(max_count / 2, 1))
    if max_count <= 3:
        start = max(start, _find_wider_block(counts))
    if not 0 < start <= _MAX_TITLE_ROWS:
        return 0
    above, header, below = rows[:start], rows[start], rows[start + 1 :]
    if len(above) > len(below) and _is_table(above):
        return 0
    has_single_cells = all(count <= 1 for count in counts[:start])
    follows_blank = is_blank(above[-1])
    if is_header_of_values(header, below):
        # A row of group names directly above the header is part of it.
        has_group_row = counts[start - 1] > 1 and len(above[-1]) >= len(header)
        return start - 1 if has_group_row else start
    # A row with too many cells is no reason to drop the header above it.
    if find_usual_width(list_data_rows(below, header)) == len(rows[0]) < len(header):
        return 0
    if all(len(row) < len(header) for row in above) and (has_single_cells or follows_blank):
        return start
    if len(set(list_non_blank(header))) < counts[start] or is_data_row(header, below):
        return 0
    # pandas writes a column beside its index as one name after empty ones.
    is_title = has_single_cells and (above[0][0].strip() or " " in list_non_blank(above[0])[0])
    is_header = follows_blank or (is_title and counts[start] > 2 and not is_value(header[0]))
    return start if is_header else 0


def _is_table(rows: list[Row]) -> bool:
    """Whether `rows` are a table. The values of key-value pairs differ in shape."""
    shapes = set(map(get_shape, list_column_cells(rows[1:], 1)))
    return len(rows) > 5 and len(shapes) == 1 and is_header_of_values(rows[0], rows[1:])


def _count_title_rows_of_one_column(rows: list[Row]) -> int:
    """Only a phrase, a blank row and a name above values distinguish a title from a name."""
    if len(rows) < 5 or not is_blank(rows[1]) or " " not in "".join(list_non_blank(rows[0])):
        return 0
    return 2 if is_header_of_values(rows[2], rows[3:]) else 0


def _find_wider_block(counts: list[int]) -> int:
    """The index of the row after the first blank ones, if it has more cells than any above."""
    if 0 not in counts:
        return 0
    gap = counts.index(0)
    start = next((index for index in range(gap, len(counts)) if counts[index]), 0)
    return start if max(counts[:gap], default=0) < counts[start] else 0


def _count_key_value_rows(rows: list[Row]) -> int:
    """The number of rows such as `Station,Oak Hill` above a header, which may be no wider."""
    for start, row in enumerate(rows[:-2]):
        count = len(list_non_blank(row))
        if count > 1 and is_header_of_values(row, rows[start + 1 :]):
            return start if start and _is_preamble(rows[:start], row, rows[start + 1 :]) else 0
        if count == 2 and start > 2 and _is_text_header(rows[:start], row, rows[start + 1 :]):
            return start
        if count > 2 or (count and not is_word(row[0])):
            break
    return 0


def _is_text_header(above: list[Row], row: Row, below: list[Row]) -> bool:
    """Whether `row` starts a table of words, below pairs with a value and one blank row."""
    return (
        list(map(is_blank, above)) == [False] * (len(above) - 1) + [True]
        and any(map(is_value, list_column_cells(above, 1)))
        and len(cells := list_column_cells([row, *below], 1)) > 5
        and not any(map(is_value, cells))
    )


def _is_preamble(above: list[Row], header: Row, below: list[Row]) -> bool:
    """Whether `above` cannot be the start of a table in which `header` is a row of words."""
    pairs = [row for row in above if not is_blank(row)]
    has_blank_rows = any(map(is_blank, below[:2]))
    below = list_data_rows(below, header)
    if all(row[0].strip().endswith(":") or len(list_non_blank(row)) == 1 for row in pairs):
        return len(pairs) > 1 or is_blank(above[-1]) or pairs[0][0].strip().endswith(":")
    if header in above or (not is_blank(above[-1]) and is_units_row(header, below)):
        return False
    follows_blank = is_blank(above[-1]) and len(above) - len(pairs) <= max(len(pairs) // 2, 2)
    if len(list_non_blank(header)) > 2:
        return follows_blank or len(pairs) > 1
    if are_values_but_one(list_column_cells(below, 0)):  # The keys above are words.
        # Without a value in the second column, `pairs` may be a header and rows such as `K,Smith`.
        has_values = any(map(is_value, list_column_cells([*pairs, *below], 1)))
        is_key_value = len(pairs) > 1 and has_values and not is_units_row(pairs[1], below)
        return follows_blank or is_key_value
    if len(pairs) == 1 or any(map(is_value, pairs[0])):  # Then `pairs` have no header and data.
        return follows_blank and not has_blank_rows
    values = list_column_cells(pairs[1:], 1)
    return follows_blank and 2 * sum(map(is_word, values)) >= len(values) > 0

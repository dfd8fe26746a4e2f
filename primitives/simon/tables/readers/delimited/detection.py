"""Detects the dialect of a text file from its first rows."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from typing import Iterable

from simon.tables.cell_parsing import is_number
from simon.tables.layout.cells import (
    EVIDENCE_COLUMNS,
    Row,
    are_values,
    has_comment_prefix,
    is_blank,
    is_header_of_values,
    is_value,
    list_column_cells,
    list_data_rows,
    list_non_blank,
)
from simon.tables.layout.detection import sample_rows
from simon.tables.layout.preambles import count_preamble_rows, find_usual_width
from simon.tables.limits import MAX_ROW_BYTES
from simon.tables.options import ReadOptions
from simon.tables.readers.delimited.alignment import detect_alignment
from simon.tables.readers.delimited.dialect import Dialect
from simon.tables.readers.delimited.quotes import find_last_row_start, find_stray_quotes
from simon.tables.text import TextFile, find_last_line_start

_SEPARATORS = ",;\t|"
_DECLARATION = re.compile(r'"?sep=([\t -!#-~])"?[,;]*[\r\n]')
_ALIGNMENT_LINES = 1000


def detect_dialect(text: TextFile, options: ReadOptions) -> Dialect:
    """The dialect of `text`, with each part that `options` gives taken from there."""
    if len(text.file.head) > csv.field_size_limit() or not text.file.is_small:
        # The csv module has one limit for the whole process, so it is only ever raised.
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    dialect = Dialect(
        "", options.quoting is not False, options.quote_char or _guess_quote(text.head)
    )

    @lru_cache(maxsize=None)
    def split_sample(separator: str, quoting: bool = dialect.quoting) -> list[Row]:
        lines: Iterable[str] = text.iter_lines()
        if _compile_spaced_quote(separator, dialect.quote_char).search(text.head):
            # With the spaces inside the quotes, the cell is parsed whole and still shows them.
            lines = map(
                partial(_compile_spaced_quote(separator, dialect.quote_char).sub, r"\2\1"), lines
            )
        rows = replace(dialect, separator=separator, quoting=quoting).parse_lines(lines)
        return sample_rows(rows, options)[options.skip_rows :]

    separator = options.separator
    if separator is None and (declaration := _DECLARATION.match(text.head)):
        separator = declaration[1]
    if separator is None:
        candidates = [candidate for candidate in _SEPARATORS if candidate in text.head]
        separator = _choose_separator({s: split_sample(s) for s in candidates})
        # A stray quote can hide the rows below it.
        if not separator and find_stray_quotes(text.head.encode(), dialect):
            separator = _choose_separator({s: split_sample(s, False) for s in candidates})
    if separator == " " or (options.separator is None and not separator and " " in text.head):
        lines = islice(text.iter_lines(), options.skip_rows, None)
        if alignment := detect_alignment(list(islice(lines, _ALIGNMENT_LINES))):
            return Dialect(" ", quoting=False, alignment=alignment)
        if _is_space_separated(split_sample(" "), text.head):
            separator = " "
    dialect = replace(dialect, separator=separator)
    if separator in (",", ";", "|"):
        rows = split_sample(separator)
        if options.skip_rows is None and f"{separator} " in text.head:
            rows = rows[count_preamble_rows(rows, options.comment_prefix) :]
        rows = _drop_comments(rows)
        has_spaced_quote = _compile_spaced_quote(separator, dialect.quote_char).search(text.head)
        is_spaced = _is_spaced(rows) or (bool(has_spaced_quote) and _is_spaced(rows[1:]))
        dialect = replace(dialect, is_spaced=is_spaced, is_padded=is_spaced and _is_padded(rows))
    return _choose_quoting(text, dialect, options)


def _guess_quote(head: str) -> str:
    """A single quote if that encloses a cell in most lines, or cells that hold a separator."""
    if "'" not in head:
        return '"'
    lines = [line for line in head.splitlines()[:100] if line.strip()]

    def count_lines(quote: str) -> tuple[int, int]:
        content = rf"(?:[^{quote}\\]|\\.|{quote}{quote})*"
        cell = rf"(?:^|[{_SEPARATORS}]) *{quote}({content}){quote} *(?=[{_SEPARATORS}]|$)"
        cells = [re.findall(cell, line) for line in lines]
        separator_count = sum(
            any(re.search(f"[{_SEPARATORS}]", text) for text in row) for row in cells
        )
        return sum(map(bool, cells)), separator_count

    (single_count, separator_count), (double_count, _) = count_lines("'"), count_lines('"')
    if 2 * double_count >= single_count:
        return '"'
    return "'" if 2 * single_count > len(lines) or separator_count else '"'


def _drop_comments(rows: list[Row]) -> list[Row]:
    return [row for row in rows if not has_comment_prefix(row)] or rows


def _choose_separator(samples: dict[str, list[Row]]) -> str:
    """The separator that gives the most rows the same width, or an empty string."""
    ranks: dict[str, tuple[float, bool, bool, int]] = {}
    for separator, sample in samples.items():
        rows = _drop_comments(sample)
        widths = [len(row) for row in rows if len(row) > 1 or not is_blank(row)]
        width_counts = Counter(width for width in widths if width > 1)
        if not width_counts:
            continue
        width = max(width_counts, key=lambda width: (width_counts[width], width))
        fraction = width_counts[width] / len(widths)
        if _separates_columns(rows, width, fraction, separator):
            # Commas also occur in numbers and names, so they lose a tie to tabs and semicolons,
            # unless the first row decides it.
            ranks[separator] = (fraction, len(sample[0]) == width, separator in "\t;", width)
    return max(ranks, key=ranks.__getitem__, default="")


def _separates_columns(rows: list[Row], width: int, fraction: float, separator: str) -> bool:
    """Whether `separator` stands between columns, and not inside the cells of a single one."""
    first = next(row for row in rows if len(row) > 1 or not is_blank(row))
    if len(first) > 1:
        return fraction > 0.6 or not _is_spaced([first])
    # The first line is not split: it is a title above a table, or the name of the only column.
    indices = [index for index, row in enumerate(rows) if len(row) == width]
    start = indices[0]
    header, below = rows[start], [row for row in rows[start + 1 :] if not is_blank(row)]
    regular_rows = [rows[index] for index in indices[1:]]
    if 2 * len(regular_rows) >= len(below) and any(
        is_header_of_values(rows[index], regular_rows[position:])
        for position, index in enumerate(indices[:20])
        if not position or is_blank(rows[index - 1])  # A line of the preamble may be split too.
    ):
        return True
    if not below or len(regular_rows) < 0.8 * len(below):
        return False
    follows_blank = is_blank(rows[start - 1])
    if all(map(is_value, list_non_blank(header))):  # In `1,5` the comma may be a decimal mark.
        return follows_blank and width > 2 and not is_number(separator.join(header))
    if _is_spaced([header]):
        return False
    return follows_blank or separator == "\t" or (width > 2 and " " in first[0].strip())


def _is_space_separated(rows: list[Row], head: str) -> bool:
    """Whether single spaces separate columns, and not the words of a single one."""
    rows = [row for row in _drop_comments(rows) if not is_blank(row)]
    if (
        len(rows) < 3
        or len(set(map(len, rows[1:]))) > 1
        or len(rows[1]) - len(rows[0]) not in (0, 1)
    ):
        return False
    if re.match(r'("[^"\n]*" )+"[^"\n]*"[\r\n]', head):  # R's write.table quotes each name.
        return True
    below = list_data_rows(rows[1:], rows[0])
    columns = [list_column_cells(below, index) for index in range(len(rows[1][:EVIDENCE_COLUMNS]))]
    columns = [column for column in columns if are_values(column)]
    # The parts of a phone number or a date are digits too, but are few and are never decimals.
    has_decimals = any(re.fullmatch(r"-?\d+\.\d+", cell) for column in columns for cell in column)
    is_one_number = all(is_number(" ".join(row)) for row in below)
    return (
        len(rows[0]) == len(rows[1])
        and len(columns) > (1 if has_decimals else 3)
        and not is_one_number
    )


def _is_spaced(rows: list[Row]) -> bool:
    """Whether a space follows each separator of the header, and most of the others."""
    has_spaces = [[cell[0] == " " for cell in row[1:] if cell] for row in rows if len(row) > 1]
    if not has_spaces or not has_spaces[0] or not all(has_spaces[0]):
        return False
    return 2 * sum(map(sum, has_spaces)) > sum(map(len, has_spaces))


def _compile_spaced_quote(separator: str, quote: str) -> re.Pattern[str]:
    """Matches the spaces and the opening quote after `separator`."""
    separator = re.escape(separator)
    return re.compile(rf"(?<={separator})( +)({quote})(?![{quote}{separator}\r\n]|$)")


def _is_padded(rows: list[Row]) -> bool:
    """Whether spaces also precede the separators, as in `a | b`."""
    cells = [cell for row in rows for cell in row[:-1] if cell.strip()]
    return 2 * sum(cell.endswith(" ") for cell in cells) > len(cells)


def _choose_quoting(text: TextFile, dialect: Dialect, options: ReadOptions) -> Dialect:
    """`dialect`, or its variant with backslash escapes or without quoting if that fits better."""
    data = text.file.head
    if text.encoding != "utf-8" or not data[:1].isascii():
        data = data.decode(text.encoding, "ignore").lstrip("\ufeff").encode()
    if not text.file.is_small:
        data = data[: find_last_line_start(data, len(data))]

    @lru_cache(maxsize=None)
    def cut_sample(candidate: Dialect) -> bytes:
        return (
            data if text.file.is_small else data[: find_last_row_start(data, len(data), candidate)]
        )

    @lru_cache(maxsize=None)
    def split_sample(candidate: Dialect) -> list[Row]:
        lines = io.StringIO(
            cut_sample(candidate).decode(errors="replace").replace("\0", ""), newline=""
        )
        rows = islice(candidate.split_lines(lines), options.skip_rows, None)
        return [row for row in _drop_comments(list(rows)) if not is_blank(row)]

    def count_ragged_rows(candidate: Dialect) -> int:
        rows = split_sample(candidate)
        width = len(rows[0]) if rows and len(rows[0]) > 2 else find_usual_width(rows)
        return sum(len(row) != width for row in rows)

    def count_faults(candidate: Dialect) -> int:
        stray_quotes = find_stray_quotes(cut_sample(candidate), candidate)
        return len(stray_quotes) + count_ragged_rows(candidate)

    escaped = replace(dialect, has_backslash_escapes=True)
    if options.backslash_escapes is not None:
        dialect = escaped if options.backslash_escapes else dialect
    elif b"\\" in data and re.search(
        rf"\\[{dialect.quote_char}{re.escape(dialect.delimiter)}]".encode(), data
    ):
        fault_count = count_faults(dialect)
        dialect = escaped if fault_count and count_faults(escaped) < fault_count else dialect
    if options.quoting is not None or not (
        strays := find_stray_quotes(cut_sample(dialect), dialect)
    ):
        return dialect
    # Elsewhere than in tab-separated text or one column, an unclosed quote suggests truncation.
    is_unclosed = any(stray.is_unclosed for stray in strays)
    if is_unclosed and dialect.separator not in ("", "\t", "|"):
        return dialect
    unquoted = replace(dialect, quoting=False, quote_char='"')
    return dialect if _has_quoted_cells(split_sample(unquoted), dialect.quote_char) else unquoted


def _has_quoted_cells(rows: list[Row], quote: str) -> bool:
    """Whether `rows`, which were split without quoting, show that some quotes enclose cells.

    The evidence is a doubled quote, a separator or line end within quotes, or a quoted column.
    """
    width = find_usual_width(rows)
    doubled = re.compile(f"{quote}[^{quote}]+(?:{quote}{quote}[^{quote}]*)+{quote}")
    for row in rows:
        for cell in row:
            is_split = len(row) != width and cell.count(quote) % 2
            if (is_split and cell.strip() != cell.strip().strip(quote)) or doubled.fullmatch(cell):
                return True
    for index in range(min(width, EVIDENCE_COLUMNS)):
        cells = [row[index].strip() for row in rows[:1000] if index < len(row) and row[index]]
        count = sum(len(cell) > 1 and cell[0] == cell[-1] == quote for cell in cells)
        if count > max(len(cells) / 2, 1):
            return True
    return False

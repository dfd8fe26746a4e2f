"""Locates quoted cells and stray quotes in delimited text, without splitting it into cells."""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple, Sequence

import numpy as np

from simon.tables.layout.cells import Row, are_values, get_shape, is_word
from simon.tables.readers.delimited.dialect import Dialect
from simon.tables.text import find_last_line_start

_TAIL_BYTES = 2**16


class StrayQuote(NamedTuple):
    """A quote that opens a cell, and has no closing quote at the end of a cell."""

    offset: int
    is_unclosed: bool
    """Whether it is not closed on its own line either."""


class _QuoteRuns(NamedTuple):
    """The runs of an odd number of quotes. An even run never opens or closes a cell."""

    starts: np.ndarray
    is_mid_cell: np.ndarray
    """Such a run closes a cell or is text. Either way, no cell is open after it."""
    is_open: np.ndarray
    """Whether a cell is open before each run, and after the last."""


def find_last_row_start(data: bytes, end: int, dialect: Dialect) -> int:
    """The offset of the last row that starts before `end`. `data` starts with a row."""
    data = dialect.mask_escapes(data)
    if not dialect.has_quotes(data):
        return find_last_line_start(data, end)
    for start in (max(end - _TAIL_BYTES, 0), 0):
        codes = np.frombuffer(data, np.uint8)[start:end]
        runs, line_ends = _find_odd_runs(codes, dialect), np.flatnonzero(_match_any(codes, "\r\n"))
        run_counts = np.searchsorted(runs.starts, line_ends)
        # A tail may start inside a cell, which is unknown until the first mid-cell run.
        is_known = np.append(False, runs.is_mid_cell).cumsum()[run_counts] > 0 if start else True
        row_ends = line_ends[~runs.is_open[run_counts] & is_known]
        if len(row_ends):
            return start + int(row_ends[-1]) + 1
    return 0


def find_stray_quotes(data: bytes, dialect: Dialect) -> list[StrayQuote]:
    """The stray quotes of `data`, which starts with a row."""
    if not dialect.has_quotes(data):
        return []
    data = dialect.mask_escapes(data)
    if _is_well_formed(data, dialect):
        return []
    return [
        StrayQuote(match.start(), not match["close"] or bool(re.search(b"[\r\n]", match[0])))
        for match in iter_quoted_cells(data, dialect)
        if match["end"] is None
    ]


def iter_quoted_cells(data: bytes, dialect: Dialect) -> Iterator[re.Match[bytes]]:
    """A match for each cell that starts with a quote. Its group `end` is None if that is stray."""
    quote, separator = dialect.quote_char, re.escape(dialect.delimiter)
    # The quote precedes its lookbehind, so that the search skips from quote to quote.
    start = rf"{quote}(?<![^{separator}\r\n]{quote})"
    if dialect.is_spaced:
        start = rf"(?<![^{separator}\r\n]) *{quote}"
    text = f"[^{quote}]*"
    end = rf"(?P<end>(?=[ \t]*(?:[{separator}\r\n]|\Z)))?"
    pattern = rf"{start}{text}(?:{quote}{quote}{text})*(?:(?P<close>{quote}){end})?"
    return re.finditer(pattern.encode(), data)


def is_joined_rows(cell: str, index: int, columns: Sequence[Row], delimiter: str) -> bool:
    """Whether the multi-line `cell` of column `index` holds parts of rows.

    It does if its first and last lines have the separators of whole rows, and either each quote
    was alone in its cell or the parts are like the sample cells of their `columns`.
    """
    first, *_, last = re.split(r"\r\n?|\n", cell)
    if (first.count(delimiter), last.count(delimiter)) != (len(columns) - index - 1, index):
        return False
    opening, *after = map(str.strip, first.split(delimiter))
    *before, closing = map(str.strip, last.split(delimiter))
    if (not opening and not closing) or are_values(columns[index]):
        return True
    pairs = [*zip(before, columns), *zip(after, columns[index + 1 :])]
    if any(is_word(part) and are_values(column) for part, column in pairs):
        return False
    return any(get_shape(part) in map(get_shape, column) for part, column in pairs)


def _is_well_formed(data: bytes, dialect: Dialect) -> bool:
    """Whether the quotes of `data` alternately open and close cells, or are doubled."""
    codes = np.frombuffer(data, np.uint8)
    offsets = np.flatnonzero(codes == ord(dialect.quote_char))
    if len(offsets) % 2:
        return False
    is_boundary = np.zeros(256, bool)
    is_boundary[list(f"{dialect.delimiter}\r\n{dialect.quote_char}".encode())] = True
    # At either end of the data, clipping reads the quote itself, which counts as a boundary.
    before, after = (
        codes.take(offsets[::2] - 1, mode="clip"),
        codes.take(offsets[1::2] + 1, mode="clip"),
    )
    return bool(is_boundary[before].all() and is_boundary[after].all())


def _find_odd_runs(codes: np.ndarray, dialect: Dialect) -> _QuoteRuns:
    edges = np.flatnonzero(np.diff(codes == ord(dialect.quote_char), prepend=False, append=False))
    starts = edges[::2][(edges[1::2] - edges[::2]) & 1 == 1]
    before = starts - 1
    if dialect.is_spaced:
        non_spaces = np.append(-1, np.flatnonzero(codes != ord(" ")))
        before = non_spaces[np.searchsorted(non_spaces, starts) - 1]
    is_mid_cell = ~_match_any(codes[before], f"{dialect.delimiter}\r\n") & (before >= 0)
    # Each other run opens a closed cell, or closes an open one.
    toggle_counts = np.cumsum(~is_mid_cell)
    is_open = (toggle_counts - np.maximum.accumulate(toggle_counts * is_mid_cell)) & 1 == 1
    return _QuoteRuns(starts, is_mid_cell, np.append(False, is_open))


def _match_any(codes: np.ndarray, characters: str) -> np.ndarray:
    return np.asarray(np.logical_or.reduce([codes == ord(character) for character in characters]))

"""Tables whose columns are separated by runs of spaces."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Sequence

import numpy as np

from simon.tables.layout.cells import COMMENT_PREFIXES, Row, is_header_of_values, is_value

_TOKEN = re.compile(r'"[^"]*"(?!\S)|\S+')
_SPACES = re.compile(" +")
_WIDE_GAP = re.compile(r"\s{2,}")
_MAX_TITLE_LINES = 10
_MAX_LINE_LENGTH = 10_000
_MIN_REGULAR_FRACTION = 0.9


@dataclass(frozen=True)
class Alignment:
    width: int
    """The number of columns."""
    gutters: tuple[tuple[int, int], ...] = ()
    """The character ranges between columns, where cells may be empty or hold spaces."""
    titles: tuple[str, ...] = ()
    """The lines above the table, which are not cut at its gutters."""

    def split_line(self, line: str) -> Row:
        """The cells of `line`. A line that fits no rule has a cell count other than `width`."""
        line = line.rstrip()
        if line in self.titles or line.startswith(("# ", "## ", "// ")):
            return _WIDE_GAP.split(line.strip()) if line in self.titles else [line]
        if self.gutters and (cells := self._cut_at_gutters(line)):
            return list(map(_unquote_cell, cells))
        cells = _TOKEN.findall(line) if '"' in line else line.split()
        if len(cells) != self.width or self.gutters:
            cells = _WIDE_GAP.split(line.strip())
        return list(map(_unquote_cell, cells)) if '"' in line else cells

    def _cut_at_gutters(self, line: str) -> Row | None:
        padded = line.ljust(self.gutters[-1][1])
        cuts = [0]
        for start, end in self.gutters:
            # A longer cell than any in the sample may reach into the gutter.
            gaps = list(_SPACES.finditer(padded, start, end))
            if not gaps:
                return None
            cuts.append(max(gaps, key=lambda gap: len(gap[0])).start())
        return [padded[start:end].strip() for start, end in zip(cuts, [*cuts[1:], len(padded)])]


def detect_alignment(lines: Sequence[str]) -> Alignment | None:
    """The alignment of a file's first `lines`, or None without evidence of aligned columns."""
    lines = [line.rstrip() for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith(COMMENT_PREFIXES)]
    counts = list(map(_count_phrases, lines))
    padded = [index for index, count in enumerate(counts) if count > 1]
    if len(lines) < 3 or 2 * len(padded) < len(lines) or max(map(len, lines)) > _MAX_LINE_LENGTH:
        return None
    min_width = sorted(counts)[int(_MIN_REGULAR_FRACTION * (len(counts) - 1))]
    # A title spans gutters, so the table starts at the first line that leaves enough columns.
    for start in range(padded[0], min(padded[0] + _MAX_TITLE_LINES, padded[-1])):
        alignment = _fit_alignment(lines[start : padded[-1] + 1])
        if alignment and alignment.width >= min_width:
            break
    else:
        return None
    alignment = replace(alignment, titles=tuple(lines[:start]))
    header, *below = map(alignment.split_line, lines[start:])
    if not start or is_header_of_values(header, below):
        return alignment
    # Names that fill their columns have single spaces between them.
    if (named := _fit_alignment(lines[start - 1 : padded[-1] + 1])) and named.width >= min_width:
        return replace(named, titles=tuple(lines[: start - 1]))
    # The line above may also be the name of a single column of padded text.
    is_numeric = all(map(is_value, filter(None, header)))
    return alignment if alignment.width > 2 and (is_numeric or " " in lines[0].strip()) else None


def _count_phrases(line: str) -> int:
    return len(_WIDE_GAP.split(line.strip()))


def _fit_alignment(lines: Sequence[str]) -> Alignment | None:
    """The alignment of `lines`, the first of which is a header or a data row."""
    lines = [lines[0], *(line for line in lines if line != lines[0])]
    token_counts = [len(_TOKEN.findall(line)) for line in lines]
    phrase_counts = list(map(_count_phrases, lines))
    gutters = _find_gutters(lines)
    width = len(gutters) + 1
    if _is_regular(phrase_counts) and phrase_counts[0] >= width:
        if token_counts == phrase_counts or phrase_counts[0] > width:
            return Alignment(phrase_counts[0])
    elif _is_regular(token_counts) and token_counts[0] > width:
        return Alignment(token_counts[0])
    return Alignment(width, gutters) if gutters else None


def _is_regular(counts: Sequence[int]) -> bool:
    return counts[0] > 1 and counts.count(counts[0]) >= _MIN_REGULAR_FRACTION * len(counts)


def _find_gutters(lines: Sequence[str]) -> tuple[tuple[int, int], ...]:
    """The character ranges that are blank in all `lines` and lie between two columns."""
    codes = np.array(lines).view(np.uint32).reshape(len(lines), -1)
    is_text = codes > ord(" ")
    edges = np.flatnonzero(np.diff(is_text.any(axis=0), prepend=False, append=False))
    spans = edges.reshape(-1, 2).tolist()
    gutters = []
    is_index = all(line[slice(*spans[0])].strip().isdigit() for line in lines[1:])
    has_name = has_data = False
    for index, (start, end) in enumerate(spans):
        is_named, is_filled = is_text[0, start:end].any(), is_text[1:, start:end].any()
        if index:
            # One space may lie within a name or within every cell, as in `2024-01-15 09:00`.
            is_wide = start - spans[index - 1][1] > 1
            has_both_sides = (
                is_named and is_filled and has_data and (has_name or (index == 1 and is_index))
            )
            if has_both_sides or (is_wide and (is_named or (has_name and has_data))):
                gutters.append((spans[index - 1][1], start))
                has_name = has_data = False
        has_name, has_data = bool(has_name or is_named), bool(has_data or is_filled)
    return tuple(gutters)


def _unquote_cell(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell

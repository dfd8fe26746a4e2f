"""Formats untrusted text for a terminal."""

from __future__ import annotations

import re
from typing import Container, Sequence

# Control codes, line breaks, the marks that reorder the text after them, and stray surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {"bold": "1", "dim": "2", "yellow": "33", "magenta": "35", "cyan": "36"}


def escape_control_characters(text: str, limit: int | None = None) -> str:
    """`text` on one line with its control codes spelled out, cut after `limit` characters."""
    if limit is not None and len(text) > limit:
        text = text[: limit - 1] + "…"
    return _UNPRINTABLE.sub(lambda code: ascii(code[0])[1:-1], text)


def format_count(count: int, noun: str) -> str:
    """As in "1 row" and "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def apply_style(text: str, style: str, use_color: bool) -> str:
    """`text` in one of `_STYLES`, or as it is without `use_color`."""
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if use_color and style and text else text


def align_columns(rows: Sequence[Sequence[str]], right: Container[int] = ()) -> list[list[str]]:
    """Cells padded to the width of their column; those at the indices `right` are right-aligned."""
    # A terminal gives two cells to a Chinese character and none to an accent.
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows)]

    def pad_cell(index: int, cell: str) -> str:
        padding = " " * (widths[index] - cell_len(cell))
        return padding + cell if index in right else cell + padding

    return [[pad_cell(index, cell) for index, cell in enumerate(row)] for row in rows]

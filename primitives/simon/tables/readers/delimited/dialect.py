"""How a text file delimits its cells: the separator, quotes, escapes and padding."""

from __future__ import annotations

import csv
import re
from dataclasses import dataclass
from typing import Any, Iterable, Iterator

from simon.tables.layout.cells import Row
from simon.tables.readers.delimited.alignment import Alignment

_ESCAPE = re.compile(rb"\\(?:\r\n|.)", re.DOTALL)
_EXCEL_TEXT = re.compile(r'="([^"]*)"')


@dataclass(frozen=True)
class Dialect:
    separator: str
    """Empty in a file of one column."""
    quoting: bool = True
    quote_char: str = '"'
    has_backslash_escapes: bool = False
    is_spaced: bool = False
    """Whether spaces follow the separators."""
    is_padded: bool = False
    """Whether spaces also precede them."""
    alignment: Alignment | None = None
    """Set if runs of spaces separate the cells."""

    @property
    def delimiter(self) -> str:
        """The separator for a parser, which requires one."""
        return self.separator if self.separator and not self.alignment else "\x1f"

    def to_reading(self) -> dict[str, Any]:
        """The entries for `Table.reading`. Rare ones appear only if they apply."""
        rare = {
            "quote_char": self.quote_char != '"' and self.quote_char,
            "backslash_escapes": self.has_backslash_escapes,
            "aligned": self.alignment is not None,
        }
        return {
            "separator": self.separator,
            "quoting": self.quoting or self.alignment is not None,
            "spaced": self.is_spaced,
            **{key: value for key, value in rare.items() if value},
        }

    def has_quotes(self, data: bytes) -> bool:
        return self.quoting and self.quote_char.encode() in data

    def split_lines(self, lines: Iterable[str]) -> Iterator[Row]:
        """The rows of `lines`, with the cells that `parse_block` gives them."""
        if self.has_backslash_escapes:
            lines = (self.escape_literal_backslashes(line.encode()).decode() for line in lines)
        rows = map(self.alignment.split_line, lines) if self.alignment else self.parse_lines(lines)
        for row in rows:
            if self.is_padded:
                row = [cell.rstrip(" ") for cell in row]
            if '="' in "".join(row):
                row = [m[1] if (m := _EXCEL_TEXT.fullmatch(cell)) else cell for cell in row]
            yield row

    def parse_lines(self, lines: Iterable[str]) -> Iterator[Row]:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.quoting else csv.QUOTE_NONE,
            quotechar=self.quote_char,
            escapechar="\\" if self.has_backslash_escapes else None,
            skipinitialspace=self.is_spaced,
        )

    def escape_literal_backslashes(self, data: bytes) -> bytes:
        r"""`data` with each backslash doubled that escapes nothing, as in `\N` or `C:\temp`."""
        special = f"\\\"'\n{self.delimiter}".encode()

        def replace(match: re.Match[bytes]) -> bytes:
            if match[0] == b"\\\r\n":
                return b"\\\r\\\n"
            return match[0] if match[0][1] in special else b"\\" + match[0]

        return _ESCAPE.sub(replace, data)

    def mask_escapes(self, data: bytes) -> bytes:
        """`data` with underscores for its escape sequences, so that offsets are unchanged."""
        if not self.has_backslash_escapes:
            return data
        return _ESCAPE.sub(lambda match: b"_" * len(match[0]), data)

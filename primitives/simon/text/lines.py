"""Reads a text file line by line, with locations for error messages."""

from __future__ import annotations

from typing import Iterator

from simon._utils.files import PathLike
from simon.tables.options import ReadOptions
from simon.tables.text import open_text


def read_text_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Yield each line with its terminator. The default is UTF-8 or the byte-order mark's codec."""
    return open_text(path, ReadOptions(encoding=encoding).encoding)


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """Yield the location and the text of each non-blank line."""
    name = "standard input" if path == "-" else path
    for number, line in enumerate(read_text_lines(path, encoding), 1):
        if not line.isspace():
            yield f"{name}, line {number}", line.rstrip("\r\n")

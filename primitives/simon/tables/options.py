"""The options that override the guesses about a file."""

from __future__ import annotations

import codecs
from dataclasses import asdict, dataclass
from typing import Any, Mapping

from simon.errors import InputError

FORMATS = ("csv", "parquet", "excel", "jsonl")
_CHOICES = {"format": FORMATS, "quote_char": ('"', "'"), "long_rows": ("keep",)}
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "none": ""}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Each field overrides one guess, and None leaves it to SIMON.

    Raises `InputError` for an invalid value.
    """

    format: str | None = None
    """csv, parquet, excel or jsonl, for standard input or a misleading file name."""
    encoding: str | None = None
    """A Python codec name, such as cp1252. The default is UTF-8; a byte-order mark overrides it."""
    separator: str | None = None
    """One character, "tab", "space", or "none" for a file of one column."""
    quoting: bool | None = None
    """False if quotes are ordinary characters. True also accepts quotes that seem to join rows."""
    skip_rows: int | None = None
    """Rows above the header, blank ones included."""
    header_rows: int | None = None
    """Rows that hold the names; 0 for a table without a header."""
    units_rows: int | None = None
    """Rows between the header and the data."""
    footer_rows: int | None = None
    """Rows below the data, such as a total; blank ones do not count."""
    sheet: str | None = None
    """A workbook's sheet, by name or by its number from 1."""
    quote_char: str | None = None
    """The character that encloses cells: a double or a single quote."""
    backslash_escapes: bool | None = None
    """Whether a backslash escapes a quote, the separator, a line end or a backslash."""
    comment_prefix: str | None = None
    """The text with which comment lines start, or "none"."""
    skip_repeated_headers: bool | None = None
    """Whether to skip the rows that equal the header."""
    long_rows: str | None = None
    """With "keep", a cast keeps the cells beyond the header, in unnamed columns."""

    @property
    def given(self) -> dict[str, Any]:
        """The fields that are not None."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def fill_defaults(self, defaults: Mapping[str, Any]) -> ReadOptions:
        """These options, with each field that is None taken from `defaults`."""
        known = {name: defaults[name] for name in asdict(self) if name in defaults}
        return ReadOptions(**{**known, **self.given})

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")
        if self.comment_prefix == "none":
            object.__setattr__(self, "comment_prefix", "")
        for name in ("skip_rows", "header_rows", "units_rows", "footer_rows"):
            count = getattr(self, name)
            if count is not None and not (isinstance(count, int) and 0 <= count < 2**31):
                raise InputError(f"{name} must be a row count, not {count!r}")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError) as error:
                raise InputError(f"{self.encoding!r} is not a text encoding's name") from error
            object.__setattr__(self, "encoding", codecs.lookup(self.encoding).name)
        if self.separator is not None:
            separator = _SEPARATOR_NAMES.get(self.separator, self.separator)
            if len(separator) > 1 or not separator.isascii() or separator in tuple('"\r\n\0'):
                raise InputError(
                    "separator must be one ASCII character other than a quote or a line end, "
                    f"or tab, space or none, not {self.separator!r}"
                )
            object.__setattr__(self, "separator", separator)

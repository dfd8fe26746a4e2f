"""Decodes a file: line by line for layout detection, and in UTF-8 blocks for parsing."""

from __future__ import annotations

import codecs
import io
import re
from contextlib import contextmanager
from functools import partial
from typing import Callable, Iterator

import numpy as np

from simon._utils.files import PathLike
from simon.errors import EmptyFileError, InputError
from simon.tables.limits import MAX_ROW_BYTES, ROW_TOO_LONG
from simon.tables.opening import InputFile, wrap_read_errors

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
    (codecs.BOM_UTF8,): "utf-8",
}
_ENCODING_HINT = (
    "Pass the file's encoding, such as `ReadOptions(encoding='cp1252')` for Excel on Windows in "
    "Western Europe and the Americas; others are cp1250 (Central European), cp1251 (Cyrillic), "
    "cp1254 (Turkish), cp932 (Japanese), gb18030 (Chinese), cp949 (Korean) and utf-16-le"
)
# The control characters that do not format text, colour it or separate its cells.
_BINARY_CHARACTERS = dict.fromkeys(set(range(32)) - set(b"\t\n\v\f\r\x01\x1b\x1e\x1f"))
_LINE_END = re.compile(rb"\r\n?|\n")


def open_text(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """The lines of the text file `path`, gzipped or not, or of standard input ("-").

    Each has its line end. Without `encoding` or a byte-order mark, the text must be UTF-8.
    Raises `InputError` if the file cannot be read or decoded.
    """
    with wrap_read_errors(path):
        yield from TextFile(InputFile(path), encoding).iter_lines()


def find_last_line_start(data: bytes, end: int) -> int:
    line_feed = data.rfind(b"\n", 0, end)
    return max(line_feed, data.rfind(b"\r", line_feed + 1, end)) + 1


def count_line_ends(data: bytes) -> int:
    codes = np.frombuffer(data, np.uint8)
    is_line_feed = codes == ord("\n")
    count = np.count_nonzero(is_line_feed)
    if b"\r" in data:
        count += np.count_nonzero((codes[:-1] == ord("\r")) > is_line_feed[1:])
    return int(count) + data.endswith(b"\r")


class TextFile:
    """The text of `file`, without byte-order marks and the NULs that pad fixed-width exports."""

    def __init__(self, file: InputFile, encoding: str | None) -> None:
        self.file = file
        marked = (name for marks, name in _BYTE_ORDER_MARKS.items() if file.head.startswith(marks))
        self.encoding = next(marked, encoding or "utf-8")
        self.head = file.head[: 2**16].decode(self.encoding, "ignore").lstrip("\ufeff")
        sample = self.head[:1024]
        binary_count = len(sample) - len(sample.translate(_BINARY_CHARACTERS))
        if binary_count > 1 + len(sample) // 25 or sample.startswith("%PDF-"):
            raise InputError(
                "the file is binary; if it is UTF-16 text without a byte-order mark, pass "
                "`ReadOptions(encoding='utf-16-le')` or utf-16-be"
            )

    def check_not_blank(self) -> None:
        if not self.head.strip() and not any(map(str.strip, self.iter_lines())):
            raise EmptyFileError("the file is empty")

    @contextmanager
    def locate_decode_errors(self) -> Iterator[None]:
        """Turn a `UnicodeDecodeError` in the block into an `InputError` with the line number."""
        try:
            yield
        except UnicodeDecodeError as error:
            with io.TextIOWrapper(self.file.open(), self.encoding, "replace") as lines:
                numbers = (number for number, line in enumerate(lines, 1) if "\ufffd" in line)
                line_number = next(numbers, 1)
            raise InputError(
                f"line {line_number} is not {self.encoding} text "
                f"(byte 0x{error.object[error.start]:02x}). {_ENCODING_HINT}"
            ) from error

    def iter_lines(self) -> Iterator[str]:
        stream = io.TextIOWrapper(self.file.open(), self.encoding, newline="")
        with stream, self.locate_decode_errors():
            while line := stream.readline(MAX_ROW_BYTES):
                if len(line) >= MAX_ROW_BYTES - 1:
                    raise InputError(ROW_TOO_LONG)
                # Concatenated files have a byte-order mark at the start of later lines too.
                yield line.replace("\0", "").lstrip("\ufeff")

    def iter_blocks(
        self, size: int, find_last_row_start: Callable[[bytes, int], int] = find_last_line_start
    ) -> Iterator[bytes]:
        """At least one block of whole rows, of about `size` bytes.

        UTF-8 is not validated here: the parser of a block does that at no further cost.
        """
        remainder = b""
        chunks = self._iter_chunks(size)
        chunk = next(chunks, b"")
        for next_chunk in chunks:
            # The last row waits, so that the blank lines that end the file are in one block.
            data = remainder + chunk
            cut = find_last_row_start(data, _find_content_end(data, b" \t\r\n"))
            if cut:
                yield _remove_byte_order_marks(data[:cut])
            if len(data) - cut > MAX_ROW_BYTES:
                raise InputError(ROW_TOO_LONG)
            remainder, chunk = data[cut:], next_chunk
        data = _remove_byte_order_marks(remainder + chunk)
        content_end = _find_content_end(data, b" \r\n")
        line_end = _LINE_END.search(data, content_end)
        yield data[: line_end.end() if line_end else None] if content_end else b""

    def _iter_chunks(self, size: int) -> Iterator[bytes]:
        with self.file.open() as stream, self.locate_decode_errors():
            chunks: Iterator[bytes] = iter(partial(stream.read, max(size, 8)), b"")
            if self.encoding != "utf-8":
                chunks = map(str.encode, codecs.iterdecode(chunks, self.encoding))
            for index, chunk in enumerate(chunks):
                if not index and chunk.startswith(codecs.BOM_UTF8):
                    chunk = chunk[3:]
                yield chunk.replace(b"\0", b"") if b"\0" in chunk else chunk


def _find_content_end(data: bytes, whitespace: bytes) -> int:
    """`len(data.rstrip(whitespace))`, usually without a copy of `data`."""
    tail_length = len(data[-256:].rstrip(whitespace))
    return max(len(data) - 256, 0) + tail_length if tail_length else len(data.rstrip(whitespace))


def _remove_byte_order_marks(block: bytes) -> bytes:
    if b"\xef" not in block or codecs.BOM_UTF8 not in block:
        return block
    return re.sub(rb"(?<![^\r\n])(?:\xef\xbb\xbf)+", b"", block)

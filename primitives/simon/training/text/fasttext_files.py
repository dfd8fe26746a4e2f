"""Readers for fastText's `.vec` and `.bin` files that keep only the requested words in memory."""

from __future__ import annotations

import bz2
import gzip
import struct
import zlib
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any, Callable, Iterator, Sequence

import numpy as np

from simon.errors import InputError
from simon.training.text.subwords import build_mean_matrix, list_subwords

_MAX_VEC_ROWS = 500_000
"""A `.vec` file is sorted by descending frequency, so later rows are rarely used."""
_BIN_MAGIC = 793712314
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open}


def read_vectors(file_name: str, words: Sequence[str]) -> np.ndarray:
    """Read the vectors of `words` from a fastText file.

    Args:
        file_name: A `.bin` or `.vec` file, optionally compressed as `.gz` or `.bz2`.
        words: Distinct lower-case words. Each matches the file's first spelling in any case.

    Returns:
        One row per word. An out-of-vocabulary word gets the mean of its subword vectors from a
        `.bin` file, and zeros from a `.vec` file.

    Raises:
        InputError: The file is missing or malformed.
    """
    with _open_file(file_name) as (stream, is_binary):
        return (_read_bin if is_binary else _read_vec)(stream, words)


def list_spellings(file_name: str, count: int) -> list[str]:
    """The first `count` words of a fastText file, which are its most frequent."""
    with _open_file(file_name) as (stream, is_binary):
        if is_binary:
            word_count = _read_bin_header(stream)[-1]
            return [_read_dictionary_entry(stream) for _ in range(min(count, word_count))]
        lines = islice(stream, 1, 1 + min(count, _MAX_VEC_ROWS))
        return [line.partition(b" ")[0].decode(errors="replace") for line in lines]


@contextmanager
def _open_file(file_name: str) -> Iterator[tuple[IO[bytes], bool]]:
    """Yield the stream and whether it is a `.bin` file, and report read errors as `InputError`."""
    path = Path(file_name)
    if not path.is_file():
        raise InputError(f"{file_name}: no such file")
    try:
        with _OPENERS.get(path.suffix, open)(path, "rb") as stream:
            yield stream, ".bin" in path.suffixes
    except (ValueError, EOFError, OSError, MemoryError, zlib.error) as error:
        raise InputError(f"{file_name}: not fastText vectors: {error!s:.100}") from error


def _read_vec(stream: IO[bytes], words: Sequence[str]) -> np.ndarray:
    header = stream.readline(100).split()
    if len(header) != 2 or not all(field.isdigit() for field in header):
        raise ValueError("line 1 must contain the word count and the dimension count")
    word_count, dimensions = map(int, header)
    row_count = min(word_count, _MAX_VEC_ROWS)
    missing_rows = {word: row for row, word in enumerate(words)}
    matrix = np.zeros((len(words), dimensions), np.float32)
    line_number = 1
    for line_number, line in enumerate(islice(stream, row_count), 2):
        spelling, _, numbers = line.partition(b" ")
        row = missing_rows.pop(spelling.decode(errors="replace").lower(), None)
        if row is not None:
            values = numbers.split()
            if len(values) != dimensions:
                raise ValueError(f"line {line_number} has {len(values)} values, not {dimensions}")
            matrix[row] = list(map(float, values))
    if line_number <= row_count:
        raise EOFError(f"the file ends after {line_number - 1} of {word_count} words")
    return matrix


def _read_bin_header(stream: IO[bytes]) -> tuple[bool, int, int, int, int, int]:
    # Files from before format version 11 have no magic number, prune index or quantization flag.
    is_versioned = _unpack_fields(stream, "<2i")[0] == _BIN_MAGIC
    if not is_versioned:
        stream.seek(0)
    dimensions, *_, bucket_count, min_length, max_length = _unpack_fields(stream, "<11i12x")
    word_count, label_count = _unpack_fields(stream, "<4x2i8x")
    if is_versioned:
        (prune_index_size,) = _unpack_fields(stream, "<q")
        if label_count or prune_index_size >= 0:
            raise ValueError("supervised and quantized models are not supported")
    return is_versioned, dimensions, bucket_count, min_length, max_length, word_count


def _read_bin(stream: IO[bytes], words: Sequence[str]) -> np.ndarray:
    """The layout is that of `FastText::saveModel`: arguments, dictionary, input matrix."""
    header = _read_bin_header(stream)
    is_versioned, dimensions, bucket_count, min_length, max_length, word_count = header
    entries: dict[str, tuple[str, list[int]]] = {word: (word, []) for word in words}
    for row in range(word_count):
        spelling = _read_dictionary_entry(stream)
        if spelling.lower() in entries and not entries[spelling.lower()][1]:
            entries[spelling.lower()] = spelling, [row]
    shape = _unpack_fields(stream, "<x2q" if is_versioned else "<2q")
    if shape != (word_count + bucket_count, dimensions) or min(bucket_count, dimensions) < 0:
        raise ValueError(f"the matrix shape {shape} does not match the header")

    for spelling, rows in entries.values() if bucket_count else ():
        subwords = list_subwords(spelling, min_length, max_length)
        rows.extend(word_count + _hash_subword(subword) % bucket_count for subword in subwords)
    used_rows, means = build_mean_matrix([rows for _, rows in entries.values()])
    vectors = np.empty((len(used_rows), dimensions), np.float32)
    matrix_offset = stream.tell()
    # Rows are in ascending order, so a compressed file is decompressed once.
    for vector, row in zip(vectors, used_rows):
        stream.seek(matrix_offset + 4 * dimensions * row)
        vector[:] = np.frombuffer(_unpack_fields(stream, f"{4 * dimensions}s")[0], "<f4")
    return means @ vectors


def _read_dictionary_entry(stream: IO[bytes]) -> str:
    """An entry is a null-terminated word, a 64-bit count and an 8-bit type."""
    spelling = bytearray()
    while (byte := stream.read(1)) not in (b"\0", b""):
        spelling += byte
    _unpack_fields(stream, "9x")
    return spelling.decode(errors="replace")


def _unpack_fields(stream: IO[bytes], layout: str) -> tuple[Any, ...]:
    size = struct.calcsize(layout)
    content = stream.read(size)
    if len(content) < size:
        raise EOFError("the file is truncated")
    return struct.unpack(layout, content)


def _hash_subword(subword: str) -> int:
    """32-bit FNV-1a over UTF-8, with each byte sign-extended as in `Dictionary::hash`."""
    digest = 2166136261
    for byte in memoryview(subword.encode()).cast("b"):
        digest = (digest ^ byte) * 16777619 & 0xFFFFFFFF
    return digest

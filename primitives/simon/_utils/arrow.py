"""Conversions between Arrow arrays and NumPy, and tests of Arrow types."""

from __future__ import annotations

from typing import Iterator, Union

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Column = Union[pa.Array, pa.ChunkedArray]

TEXT = pa.large_string()

SLICE_ROWS = 2**16
"""A slice of this many cells, and the arrays computed from it, fit in the CPU cache."""

_SLICE_BYTES = 2**21


def is_number_type(dtype: pa.DataType) -> bool:
    return bool(pa.types.is_integer(dtype) or pa.types.is_floating(dtype))


def is_text_type(dtype: pa.DataType) -> bool:
    return dtype in (pa.string(), TEXT)


def get_value_type(dtype: pa.DataType) -> pa.DataType:
    """The type of a dictionary's values, or any other `dtype` itself."""
    return dtype.value_type if pa.types.is_dictionary(dtype) else dtype


def combine_chunks(column: Column) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def cast_to_text(column: Column) -> pa.Array:
    """A column of any type as one `TEXT` array, with an empty string for each null."""
    text = combine_chunks(column.cast(TEXT))
    return text.fill_null("") if text.null_count else text


def iter_text_slices(column: Column) -> Iterator[pa.Array]:
    """`cast_to_text` of consecutive slices of `column`. There is at least one."""
    step = max(min(SLICE_ROWS, _SLICE_BYTES * len(column) // max(column.nbytes, 1)), 1)
    for start in range(0, max(len(column), 1), step):
        yield cast_to_text(column[start : start + step])


def get_byte_lengths(values: pa.Array) -> np.ndarray:
    """The length in bytes of each value of a `TEXT` array."""
    offsets = np.frombuffer(values.buffers()[1], np.int64, len(values) + 1, values.offset * 8)
    return offsets[1:] - offsets[:-1]


def get_string_buffers(values: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The concatenated UTF-8 bytes of a `TEXT` array, and the offsets of its values in them."""
    _, offset_buffer, data = values.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(values) + 1, values.offset * 8)
    start = offsets[0]
    return np.frombuffer(data, np.uint8)[start : offsets[-1]], offsets - start if start else offsets


def build_text_array(data: np.ndarray, offsets: np.ndarray) -> pa.Array:
    """The inverse of `get_string_buffers`."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(TEXT, len(offsets) - 1, buffers)


def to_byte_matrix(values: pa.Array, width: int) -> np.ndarray:
    """A row with the first `width` bytes of each value, padded with zeros."""
    data, offsets = get_string_buffers(values)
    indices = offsets[:-1, None] + np.arange(width)
    is_inside = indices < offsets[1:, None]
    matrix = np.zeros(indices.shape, np.uint8)
    matrix[is_inside] = data[indices[is_inside]]
    return matrix


def to_numpy_mask(mask: Column) -> np.ndarray:
    return np.asarray(mask.to_numpy(zero_copy_only=False))


def match_pattern(values: Column, pattern: str) -> np.ndarray:
    """The mask of the values that the RE2 `pattern` matches in full."""
    return to_numpy_mask(pc.match_substring_regex(values, f"(?s)^(?:{pattern})$"))


def concat_text(*parts: pa.Array | str) -> pa.Array:
    """The element-wise concatenation of `TEXT` arrays and constants."""
    typed = [pa.scalar(part, TEXT) if isinstance(part, str) else part for part in (*parts, "")]
    return pc.binary_join_element_wise(*typed)


def set_nulls(column: Column, mask: np.ndarray) -> Column:
    if not mask.any():
        return column
    if isinstance(column, pa.ChunkedArray):
        ends = np.cumsum([len(chunk) for chunk in column.chunks])
        return pa.chunked_array(map(set_nulls, column.chunks, np.split(mask, ends)), column.type)
    # With a null scalar, Arrow 17's if_else can return text with wrong offsets.
    return column.take(pa.array(np.arange(len(column)), mask=mask))

"""Vectorized 64-bit hashes of text. Stored models depend on their exact values."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from simon._utils.arrow import get_byte_lengths, get_string_buffers

PREFIX_BYTES = 48

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LOW_BYTE_MASKS = np.array([(1 << 8 * count) - 1 for count in range(9)], dtype=np.uint64)


def hash_prefixes(values: pa.Array) -> np.ndarray:
    """A hash of each value's length and first `PREFIX_BYTES` bytes."""
    words_by_offset, starts, lengths = _view_as_words(values)
    digests = lengths.astype(np.uint64)
    min_length = lengths.min(initial=PREFIX_BYTES)
    for start in range(0, min(int(lengths.max(initial=0)), PREFIX_BYTES), 8):
        indices = np.flatnonzero(lengths > start) if start and start >= min_length else slice(None)
        words = words_by_offset[start:][starts[indices]]
        if start + 8 > min_length:
            words &= _LOW_BYTE_MASKS.take(lengths[indices] - start, mode="clip")
        digests[indices] = _mix_words(digests[indices], words)
    return digests * _MULTIPLIER


def hash_values(values: pa.Array) -> np.ndarray:
    """A hash of each whole value. For a short value it equals `hash_prefixes`."""
    digests = hash_prefixes(values)
    long = np.flatnonzero(get_byte_lengths(values) > PREFIX_BYTES)
    if len(long):
        words_by_offset, starts, lengths = _view_as_words(values)
        word_counts = (lengths[long] - PREFIX_BYTES + 7) // 8
        first_words = np.cumsum(word_counts) - word_counts
        word_indices = np.arange(word_counts.sum()) - np.repeat(first_words, word_counts)
        offsets = PREFIX_BYTES + 8 * word_indices
        words = words_by_offset[np.repeat(starts[long], word_counts) + offsets]
        words[first_words + word_counts - 1] &= _LOW_BYTE_MASKS[(lengths[long] - 1) % 8 + 1]
        offsets = offsets.view(np.uint64)
        tails = np.add.reduceat(_mix_words(_mix_words(offsets, words), offsets), first_words)
        digests[long] = _mix_words(digests[long], tails) * _MULTIPLIER
    return digests


def _view_as_words(values: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The 8 bytes at each offset as one integer, and each value's offset and length."""
    data, offsets = get_string_buffers(values)
    padded = np.concatenate([data, np.zeros(8, np.uint8)])
    return np.ndarray(len(data) + 1, "<u8", padded, strides=1), offsets[:-1], np.diff(offsets)


def _mix_words(digests: np.ndarray, words: np.ndarray) -> np.ndarray:
    mixed = digests * _MULTIPLIER
    mixed ^= words
    mixed *= _MULTIPLIER
    mixed ^= mixed >> np.uint64(29)
    return mixed

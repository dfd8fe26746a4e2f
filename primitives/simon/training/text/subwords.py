"""Character n-grams of words, as fastText defines them."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np
from scipy import sparse


def list_subwords(word: str, min_length: int, max_length: int) -> list[str]:
    """The n-grams of `<word>` of `min_length` to `max_length` characters, except `<` and `>`."""
    padded = f"<{word}>"
    return [
        padded[start : start + length]
        for length in range(max(min_length, 1), min(max_length, len(padded)) + 1)
        for start in range(len(padded) - length + 1)
        if length > 1 or 0 < start < len(padded) - 1
    ]


def build_mean_matrix(key_lists: Sequence[Sequence[Any]]) -> tuple[list[Any], sparse.csr_matrix]:
    """Build the matrix that averages the vectors of each list's keys.

    Args:
        key_lists: For each row, the keys to average. An empty list gives a row of zeros.

    Returns:
        The distinct keys in ascending order, and a matrix with one column per distinct key.
    """
    distinct_keys = sorted({key for keys in key_lists for key in keys})
    columns = {key: column for column, key in enumerate(distinct_keys)}
    indices = np.array([columns[key] for keys in key_lists for key in keys], np.int64)
    lengths = np.array([len(keys) for keys in key_lists])
    weights = 1 / np.repeat(lengths, lengths).astype(np.float32)
    contents = weights, indices, np.cumsum([0, *lengths])
    return distinct_keys, sparse.csr_matrix(contents, shape=(len(key_lists), len(distinct_keys)))

"""Detectors of data faults that one table shows by itself.

The `values` or `numbers` of a column are its distinct non-missing cells, and `counts` holds the
number of rows of each.
"""

from __future__ import annotations

from typing import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import Column, cast_to_text, get_byte_lengths, match_pattern

_NINES = [10.0**digit_count - 1 for digit_count in range(2, 11)]
_SENTINEL_MAGNITUDES = [
    *(nines - offset for nines in _NINES for offset in (0, 1, 2)),  # Surveys use 97, 98 and 99.
    *(float(f"{nines:.0f}.{decimals}") for nines in _NINES for decimals in ("9", "99", "999")),
    *(777, 888, 7777, 8888, 999.25, 2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1),
]
SENTINELS = np.array([-1, -9, *_SENTINEL_MAGNITUDES, *(-value for value in _SENTINEL_MAGNITUDES)])
"""The numbers that conventionally stand for a missing value."""

_MIN_GAP_TO_RANGE_RATIO = 3
_MIN_DISTINCT_COUNT_FOR_MINUS_ONE = 10
_MIN_FULL_WIDTH_FRACTION = 0.1
_MAX_LOST_ZEROS = 2


def match_sentinels(numbers: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return the mask of the `numbers` that stand for a missing value, such as -999.

    A number of `SENTINELS` matches only if it is far outside the range of the column's other
    numbers, or is negative where they are not. So 999 matches among ages, but not among prices
    up to 800. NaN never matches.

    Args:
        numbers: The column's distinct values, as floats.
        counts: The row count of each.
    """
    is_candidate = np.isin(numbers, SENTINELS)
    is_regular = np.isfinite(numbers) & ~is_candidate
    if not (is_candidate.any() and is_regular.any()):
        return np.zeros(len(numbers), bool)
    regular = numbers[is_regular]
    minimum, maximum = float(regular.min()), float(regular.max())
    min_gap = max(_MIN_GAP_TO_RANGE_RATIO * (maximum - minimum), abs(minimum), abs(maximum), 1)
    is_outlier = (numbers < minimum - min_gap) | (numbers > maximum + min_gap)
    if minimum >= 0:
        is_outlier |= numbers <= -99
        # -1 is also a class or a small measurement. As a sentinel it is a spike in the counts.
        spike_count = 2 * counts[numbers == minimum].sum() + 1
        if len(regular) >= _MIN_DISTINCT_COUNT_FOR_MINUS_ONE:
            is_outlier |= (numbers < 0) & (counts >= spike_count)
    if len(regular) < _MIN_DISTINCT_COUNT_FOR_MINUS_ONE:
        is_outlier &= numbers != -1
    return np.asarray(is_candidate & is_outlier)


def match_lost_zeros(values: pa.Array, counts: np.ndarray, width: int | None = None) -> np.ndarray:
    """Return the mask of the fixed-width digit codes among `values` that lost leading zeros.

    A code may end in `.0`, as after a round trip through floats, or in a ZIP+4 suffix.

    Args:
        values: The column's distinct trimmed cells, as `TEXT`.
        counts: The row count of each.
        width: The number of digits of an intact code. If None, it is inferred from `values`, and
            nothing matches if a code has a leading zero: that column kept its zeros, and mixes
            the codes of several countries.
    """
    digits = pc.replace_substring_regex(values, r"(\.0+|-[0-9]{4})$", "")
    is_code, lengths = match_pattern(digits, "[0-9]+"), get_byte_lengths(digits)
    has_leading_zero = match_pattern(digits, "0[0-9]+")
    if width is not None:
        return np.asarray(is_code & ~has_leading_zero & (lengths < width))
    if has_leading_zero.any() or not is_code.any():
        return np.zeros(len(values), bool)
    row_counts = np.append(np.bincount(lengths[is_code], counts[is_code]), 0)
    width = int(row_counts.argmax())
    if row_counts[width + 1] >= _MIN_FULL_WIDTH_FRACTION * row_counts.sum():
        width += 1
    return np.asarray(is_code & (lengths < width) & (lengths >= width - _MAX_LOST_ZEROS))


def find_level_variants(values: pa.Array, counts: np.ndarray) -> list[list[int]]:
    """Group the `values` that differ only in case, accents or the separators between words.

    Args:
        values: The column's distinct trimmed cells, as `TEXT`.
        counts: The row count of each.

    Returns:
        The indices of each group of two or more values, the most frequent value first.
    """
    keys = pc.utf8_normalize(pc.utf8_lower(values), "NFKD")
    # In other scripts, a combining mark can distinguish two words.
    keys = pc.replace_substring_regex(keys, r"(\p{Latin})\p{Mn}+", r"\1")
    keys = pc.replace_substring_regex(keys, r"(\pL)[\s_-]+(\pL)", r"\1 \2")
    key_indices = pc.dictionary_encode(keys).indices.to_numpy()
    indices = np.flatnonzero(np.bincount(key_indices)[key_indices] > 1)
    groups: dict[int, list[int]] = {}
    for index in indices[np.argsort(-counts[indices], kind="stable")].tolist():
        groups.setdefault(key_indices[index], []).append(index)
    return list(groups.values())


def find_duplicate_rows(columns: Sequence[Column]) -> np.ndarray:
    """Return the sorted 0-based indices of the rows that equal an earlier row in all `columns`."""
    indices = np.arange(len(columns[0]) if columns else 0)
    group_ids = np.zeros(len(indices), np.int64)
    for column in columns:
        if not len(indices):
            break
        # Only rows that still have an equal are compared, so most tables need few columns.
        encoded = pc.dictionary_encode(cast_to_text(column.take(indices)))
        pairs = group_ids * len(encoded.dictionary) + encoded.indices.to_numpy()
        group_ids = pc.dictionary_encode(pa.array(pairs)).indices.to_numpy().astype(np.int64)
        is_repeated = np.bincount(group_ids)[group_ids] > 1
        indices, group_ids = indices[is_repeated], group_ids[is_repeated]
    return np.delete(indices, np.unique(group_ids, return_index=True)[1])

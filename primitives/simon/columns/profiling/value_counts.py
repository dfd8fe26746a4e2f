"""The distinct raw values of one column, with their row counts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, Column, build_text_array, get_byte_lengths

_TO_TEXT = pc.CastOptions.safe(TEXT)


class MinMax(NamedTuple):
    """The bounds of the non-missing cells, or NaN if there are none."""

    minimum: float = np.nan
    maximum: float = np.nan
    min_length: float = np.nan
    max_length: float = np.nan

    def merge(self, other: MinMax) -> MinMax:
        low, high = np.fmin(self, other), np.fmax(self, other)
        return MinMax(low[0], high[1], low[2], high[3])


class ValueCounts(NamedTuple):
    """Every distinct value of a column, or a sample of them."""

    raw_values: pa.Array
    counts: np.ndarray
    weights: np.ndarray | None = None
    """In a sample, the number of rows that each value represents."""
    min_max: MinMax = MinMax()
    """In a sample, the bounds of the whole column."""

    def merge(self, other: ValueCounts) -> ValueCounts:
        """The counts of two parts of a column together. Neither may be a sample."""
        if not len(self.counts):
            return other
        values = pa.concat_arrays([self.raw_values, other.raw_values])
        return _sum_counts(values, np.concatenate([self.counts, other.counts]))


EMPTY_COUNTS = ValueCounts(
    build_text_array(np.zeros(0, np.uint8), np.zeros(1, np.int64)), np.zeros(0, np.int64)
)


def count_values(column: Column) -> ValueCounts:
    """A null counts as an empty string."""
    if not len(column):
        return EMPTY_COUNTS
    counted = column.value_counts()
    values, counts = counted.field(0), counted.field(1).to_numpy()
    if values.type != TEXT:
        values = pc.call_function("cast", [values], _TO_TEXT)  # A third of `cast`'s time.
    if values.null_count:
        values = values.fill_null("")
        if np.count_nonzero(get_byte_lengths(values) == 0) > 1:
            return _sum_counts(values, counts)
    return ValueCounts(values, counts)


def _sum_counts(values: pa.Array, counts: np.ndarray) -> ValueCounts:
    encoded = values.dictionary_encode()
    totals = np.bincount(encoded.indices.to_numpy(), counts)
    return ValueCounts(encoded.dictionary, totals.astype(np.int64))

"""The distinct values of a batch of columns, with their row counts.

An annotation follows from these counts, so the order of the rows cannot change it. A column with
very many values is here as a sample.
The values of all columns lie end to end, so that one kernel call serves every column.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Callable, Sequence, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, get_byte_lengths, to_numpy_mask
from simon._utils.hashing import PREFIX_BYTES, hash_prefixes, hash_values
from simon._utils.threads import map_in_threads
from simon.columns.profiling.value_counts import ValueCounts, count_values
from simon.parsing.missing import match_missing
from simon.parsing.numbers.shapes import COMMA, POINT, NumberCells, to_base_flags
from simon.parsing.text import normalize_values

Result = TypeVar("Result")

_MIN_BATCH_COLUMNS, _MAX_BATCH_COLUMNS = 32, 256
_MAX_BATCH_VALUES = 50_000
_NO_ROWS = ValueCounts(pa.array([""], TEXT), np.zeros(1, np.int64))


@dataclass(frozen=True)
class DistinctValueBatch:
    """Arrays with an entry for each distinct raw value in each column."""

    offsets: np.ndarray
    """Column `i` has the entries from `offsets[i]` to `offsets[i + 1]`, and at least one."""
    raw_values: pa.Array
    raw_counts: np.ndarray
    """The number of rows that each raw value represents."""
    values: pa.Array
    """The raw values, normalized."""
    counts: np.ndarray
    """The rows with each normalized value. Zero for a missing one, and for a second raw variant."""
    weights: np.ndarray
    """The rows that each normalized value represents: its count, unless its column is sampled."""
    is_missing: np.ndarray
    number_cells: NumberCells
    base_flags: np.ndarray
    numbers: np.ndarray
    """NaN where the cell is not a number."""
    has_decimal_comma: np.ndarray
    """For each column, whether more cells read as numbers with a decimal comma than a point."""
    is_sampled: np.ndarray
    """For each column, whether its entries are a sample."""
    min_max: np.ndarray
    """For each sampled column, the `MinMax` of all its cells, and NaN for the others."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def get_slice(self, column: int) -> slice:
        return slice(int(self.offsets[column]), int(self.offsets[column + 1]))

    def reduce_by_column(self, entries: np.ndarray, combine: np.ufunc = np.add) -> np.ndarray:
        """Entries combined within each column."""
        return np.asarray(combine.reduceat(entries, self.offsets[:-1]))

    def broadcast_to_values(self, per_column: np.ndarray) -> np.ndarray:
        """Each column's value, repeated for each of its entries."""
        return per_column.repeat(self.offsets[1:] - self.offsets[:-1])

    def sample_values(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """Up to `size` entries of each column, chosen by hash, and the column of each.

        Common values are the likelier to be chosen, and come first.
        """
        is_present = self.counts > 0
        hashes = hash_prefixes(self.values)
        if self.is_sampled.any():  # `hash_values`, by which a sample is chosen, differs for these.
            is_long = get_byte_lengths(self.values) > PREFIX_BYTES
            if (is_long := is_long & self.broadcast_to_values(self.is_sampled)).any():
                hashes[is_long] = hash_values(self.values.filter(is_long))
        draws = (hashes >> np.uint64(11)).view(np.int64) / 2.0**53
        ranks = np.where(is_present, draws / np.sqrt(np.maximum(self.counts, 1)), np.inf)
        # Only the few lowest ranks can be chosen, so the rest need no sorting.
        cutoffs = 2 * size / np.maximum(self.reduce_by_column(is_present.astype(np.int64)), 1)
        cutoffs = np.maximum(cutoffs, self.reduce_by_column(ranks, np.minimum))
        entries = np.flatnonzero(is_present & (ranks <= self.broadcast_to_values(cutoffs)))
        columns = np.searchsorted(self.offsets, entries, side="right") - 1
        by_rank = np.argsort(ranks[entries])
        small_columns = columns[by_rank].astype(np.min_scalar_type(len(self)))  # Sorted by radix.
        entries = entries[by_rank[np.argsort(small_columns, kind="stable")]]
        chosen = np.arange(len(entries)) - np.searchsorted(columns, columns) < size
        return entries[chosen], columns[chosen]


def map_value_batches(
    function: Callable[[DistinctValueBatch, slice], Result], columns: Sequence[ValueCounts]
) -> list[Result]:
    """`function` of each batch of `columns` and of its slice of them, in threads.

    A batch is small enough for the CPU cache and large enough to be worth a thread.
    """
    max_columns = min(max((len(columns) + 1) // 2, _MIN_BATCH_COLUMNS), _MAX_BATCH_COLUMNS)
    spans, start, value_count = [], 0, 0
    for end, column in enumerate(columns, 1):
        value_count += len(column.counts)
        if end - start == max_columns or value_count >= _MAX_BATCH_VALUES or end == len(columns):
            spans.append(slice(start, end))
            start, value_count = end, 0
    return map_in_threads(lambda span: function(build_value_batch(columns[span]), span), spans)


def count_columns(columns: Sequence[pa.Array | pa.ChunkedArray]) -> DistinctValueBatch:
    """Count every cell of one or more columns."""
    return build_value_batch(list(map(count_values, columns)))


def build_value_batch(columns: Sequence[ValueCounts]) -> DistinctValueBatch:
    columns = [column if len(column.counts) else _NO_ROWS for column in columns]
    sizes = np.array([len(column.counts) for column in columns])
    offsets = np.append(0, sizes.cumsum())
    raw_values = pa.concat_arrays([column.raw_values for column in columns])
    raw_counts = np.concatenate([column.counts for column in columns])

    values = normalize_values(raw_values)
    number_cells = NumberCells(values)
    base_flags = to_base_flags(number_cells.flags)
    is_missing = match_missing(values, among=base_flags == 0)
    counts = weights = raw_counts * ~is_missing
    starts = offsets[:-1]
    if values is not raw_values and not values.equals(raw_values):
        is_changed = to_numpy_mask(pc.not_equal(values, raw_values)) & ~is_missing
        has_changes = np.logical_or.reduceat(is_changed, starts)
        _merge_variants(values, counts, np.flatnonzero(np.repeat(has_changes, sizes)), offsets)

    is_sampled = np.array([column.weights is not None for column in columns])
    if is_sampled.any():
        raw_counts = np.concatenate(
            [column.counts if column.weights is None else column.weights for column in columns]
        )
        weights = np.where(np.repeat(is_sampled, sizes), raw_counts * ~is_missing, counts)

    point_rows, comma_rows = (
        np.add.reduceat(weights * (base_flags & flag > 0), starts) for flag in (POINT, COMMA)
    )
    has_decimal_comma = comma_rows > point_rows
    return DistinctValueBatch(
        offsets=offsets,
        raw_values=raw_values,
        raw_counts=raw_counts,
        values=values,
        counts=counts,
        weights=weights,
        is_missing=is_missing,
        number_cells=number_cells,
        base_flags=base_flags,
        numbers=number_cells.compute_base_values(np.repeat(has_decimal_comma, sizes)),
        has_decimal_comma=has_decimal_comma,
        is_sampled=is_sampled,
        min_max=np.array([column.min_max for column in columns]),
    )


def _merge_variants(
    values: pa.Array, counts: np.ndarray, indices: np.ndarray, offsets: np.ndarray
) -> None:
    """Sum the counts at `indices` that share a column and a value into the first such entry."""
    codes = values.take(indices).dictionary_encode().indices.to_numpy()
    keys = np.searchsorted(offsets, indices, side="right") * len(indices) + codes
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    merged = np.bincount(groups, counts[indices])
    counts[indices] = 0
    counts[indices[firsts]] = merged

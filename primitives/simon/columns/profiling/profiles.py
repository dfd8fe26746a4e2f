"""Counts every row of a table, in memory that does not grow with the rows."""

from __future__ import annotations

from functools import partial
from typing import Iterable, Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import (
    SLICE_ROWS,
    TEXT,
    Column,
    combine_chunks,
    get_byte_lengths,
    is_number_type,
    iter_text_slices,
)
from simon._utils.hashing import hash_values
from simon.columns.profiling.aggregation import Aggregator, run_aggregators
from simon.columns.profiling.numbers import MAX_BUFFERED_ROWS, count_numbers, format_number_counts
from simon.columns.profiling.sampling import StratifiedSample, assign_buckets
from simon.columns.profiling.value_counts import EMPTY_COUNTS, ValueCounts, count_values
from simon.parsing.missing import match_missing
from simon.parsing.text import normalize_values
from simon.tables.table import BatchSource, SchemaChangedError, Table

MAX_EXACT_VALUES = 2**15
"""A column with more distinct values than this is kept as a sample."""

MAX_EXACT_LONG_VALUES, MAX_EXACT_BYTES = 2**13, 2**24
"""A column that exceeds both this distinct count and this byte size is also sampled."""

_MAX_STEP_ROWS = 2**20


def _select_with_original_type(batch: Table, index: int) -> tuple[Column, pa.DataType | None]:
    original = batch.typed_columns.get(index)
    return batch.columns[index], None if original is None else original.type


class ColumnProfile(Aggregator):
    """One column's value counts. Profiles of parts of a column merge into that of the whole."""

    select_input = staticmethod(_select_with_original_type)

    def __init__(
        self, column_index: int = 0, decimal_comma: bool = False, sample_numbers: bool = False
    ) -> None:
        self.column_index = column_index
        self.map_batch = partial(_profile_batch, decimal_comma, sample_numbers)
        self.row_count = 0
        self.counts = EMPTY_COUNTS
        self.sample: StratifiedSample | None = None
        self.has_duplicates = False
        """Whether a sampled column had a raw value twice while it was counted exactly."""
        self.dtype: pa.DataType = pa.null()
        self.original_type: pa.DataType | None = None
        """The type in `Table.typed_columns`, if the column is there."""
        self.ordered_levels: pa.Array | None = None
        """The levels of an ordered dictionary."""
        self.distinct_count: int | None = None
        """The exact number of distinct values, where `counts` samples them and it is known."""
        self.number_chunks: list[Column] | None = [] if sample_numbers else None
        """The cells so far, while they are typed numbers that `count_numbers` can take."""
        self._decimal_comma = decimal_comma

    def add_batch(self, batch_input: tuple[Column, pa.DataType | None]) -> None:
        column, original_type = batch_input
        if column.null_count < len(column):
            is_ordered = getattr(column.type, "ordered", False)
            levels = combine_chunks(column).dictionary if is_ordered else None
            self._update_types(column.type, original_type, levels)
        self._add_cells(column)

    def merge(self, partial_result: ColumnProfile) -> None:
        other = partial_result
        self.has_duplicates |= other.has_duplicates
        self._update_types(other.dtype, other.original_type, other.ordered_levels)
        if other.number_chunks is not None:
            for chunk in other.number_chunks:
                self._add_cells(chunk)
            return
        self.count_buffered_cells()
        self.row_count += other.row_count
        if other.sample:
            self._switch_to_sample().merge(other.sample)
        else:
            self._add_counts(other.counts)

    def count_buffered_cells(self) -> None:
        chunks, self.number_chunks = self.number_chunks or (), None
        for chunk in chunks:
            self._count_cells(chunk)

    def _add_cells(self, column: Column) -> None:
        self.row_count += len(column)
        if self.number_chunks is None:
            self._count_cells(column)
            return
        self.number_chunks.append(column)
        if self.row_count > MAX_BUFFERED_ROWS or not is_number_type(column.type):
            self.count_buffered_cells()

    def _count_cells(self, column: Column) -> None:
        start, length = 0, len(column)
        # Counting is slow where every cell differs, so it is tried on a few rows first.
        while self.sample is None and start < length:
            step = min(max(SLICE_ROWS, 8 * (self.row_count - length + start)), _MAX_STEP_ROWS)
            is_whole = not start and length <= step
            self._add_counts(count_values(column if is_whole else column.slice(start, step)))
            start += step
        if self.sample and start < length:
            for text in iter_text_slices(column[start:]):
                self.sample.add_values(text)

    def _add_counts(self, counts: ValueCounts) -> None:
        self.counts = self.counts.merge(counts)
        values = self.counts.raw_values
        is_large = len(values) > MAX_EXACT_LONG_VALUES and (
            get_byte_lengths(values).sum() > MAX_EXACT_BYTES
        )
        if self.sample or is_large or len(values) > MAX_EXACT_VALUES:
            self._switch_to_sample()

    def _switch_to_sample(self) -> StratifiedSample:
        self.sample = self.sample or StratifiedSample(self._decimal_comma)
        self.sample.add_values(self.counts.raw_values, self.counts.counts)
        self.has_duplicates |= bool((self.counts.counts > 1).any())
        self.counts = EMPTY_COUNTS
        return self.sample

    def _update_types(
        self, dtype: pa.DataType, original_type: pa.DataType | None, levels: pa.Array | None
    ) -> None:
        """The partitions of one frame may differ in type."""
        if self.original_type is None:
            self.original_type = original_type
        if pa.types.is_null(self.dtype):
            self.dtype, self.ordered_levels = dtype, levels
        elif not pa.types.is_null(dtype) and dtype.id != self.dtype.id:
            are_numbers = all(map(is_number_type, (dtype, self.dtype)))
            self.dtype, self.ordered_levels = pa.float64() if are_numbers else TEXT, None


class HeavyHitterCounter(Aggregator):
    """Counts the values that may be common, which a sample by hash would miss or overweight."""

    def __init__(self, column_index: int, bucket_masks: np.ndarray) -> None:
        self.column_index = column_index
        self.map_batch = partial(_count_in_buckets, bucket_masks)
        self.counts = EMPTY_COUNTS

    def merge(self, partial_result: ValueCounts) -> None:
        self.counts = self.counts.merge(partial_result)


def profile_columns(
    source: BatchSource, column_indices: Iterable[int] | None = None, sample_numbers: bool = False
) -> list[ColumnProfile]:
    """A profile, with its final `counts`, of each column or of those at `column_indices`.

    One pass is enough, unless a sampled column has a decimal comma or heavy hitters. With
    `sample_numbers`, a short column of many typed numbers is reduced to a few dozen quantiles.
    """
    indices = range(len(source.empty_table.names)) if column_indices is None else column_indices
    profiles = [ColumnProfile(index, sample_numbers=sample_numbers) for index in indices]
    try:
        run_aggregators(source, profiles)
    except SchemaChangedError:
        if column_indices is not None:
            raise
        return profile_columns(source, sample_numbers=sample_numbers)
    _count_number_columns(profiles)

    recounts, counters = [], {}
    for position, profile in enumerate(profiles):
        if not profile.sample:
            continue
        if (masks := profile.sample.find_heavy_hitter_buckets()).any(axis=1).all():
            counters[position] = HeavyHitterCounter(profile.column_index, masks)
        if profile.sample.has_decimal_comma():
            profiles[position] = ColumnProfile(profile.column_index, decimal_comma=True)
            recounts.append(profiles[position])
    run_aggregators(source, [*recounts, *counters.values()])

    for position, profile in enumerate(profiles):
        if profile.sample:
            candidates = counters[position].counts if position in counters else EMPTY_COUNTS
            profile.counts, profile.sample = profile.sample.to_value_counts(candidates), None
    return profiles


def _count_number_columns(profiles: Sequence[ColumnProfile]) -> None:
    counted = {}
    for profile in profiles:
        if numbers := profile.number_chunks and count_numbers(profile.number_chunks):
            counted[profile], profile.number_chunks = numbers, None
            profile.distinct_count = numbers.distinct_count
        profile.count_buffered_cells()
    for profile, counts in zip(counted, format_number_counts(list(counted.values()))):
        profile.counts = counts


def _profile_batch(
    decimal_comma: bool, sample_numbers: bool, batch_input: tuple[Column, pa.DataType | None]
) -> ColumnProfile:
    profile = ColumnProfile(0, decimal_comma, sample_numbers)
    profile.add_batch(batch_input)
    return profile


def _count_in_buckets(bucket_masks: np.ndarray, column: Column) -> ValueCounts:
    candidates = []
    for values in map(normalize_values, iter_text_slices(column)):
        first, second = assign_buckets(hash_values(values))
        is_candidate = bucket_masks[0][first] & bucket_masks[1][second]
        candidates.append(values.filter(is_candidate & ~match_missing(values)))
    return count_values(pa.chunked_array(candidates))

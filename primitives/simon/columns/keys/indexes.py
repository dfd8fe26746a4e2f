"""The hashes of all of a key's rows, for exact tests of uniqueness and containment."""

from __future__ import annotations

from functools import cached_property
from typing import Iterator, Sequence, Tuple

import numpy as np
import pyarrow as pa

from simon._utils.arrow import (
    SLICE_ROWS,
    Column,
    combine_chunks,
    get_byte_lengths,
    get_string_buffers,
    match_pattern,
)
from simon._utils.hashing import hash_values
from simon.columns.keys.samples import ColumnSample, TableSample
from simon.columns.profiling.distinct import DistinctCounter, SpillableHashStore
from simon.tables.table import Table

Key = Tuple[ColumnSample, ...]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_MAX_INTEGER_DIGITS = 12
"""Longer keys that are stored as text may be card or account numbers, so they stay text."""


class KeyIndex:
    """The sorted hashes of the rows in which no column of `key` is missing."""

    def __init__(self, key: Key, store: SpillableHashStore) -> None:
        self.key = key
        self.row_count = 0
        self.has_missing = False
        self.is_integer = len(key) == 1
        """Whether each value is an integer without zero padding."""
        self._hashes = DistinctCounter(key[0].index, store)

    @cached_property
    def is_unique(self) -> bool:
        """Whether the rows that have a value all differ."""
        return not self.row_count or self._hashes.count_hashes()[0] == self.row_count

    def add_batch(self, batch: Table) -> None:
        parts = []
        for start in range(0, batch.rows, 4 * SLICE_ROWS):
            hashes, is_present = np.zeros(1, np.uint64), np.ones(1, bool)
            for column in self.key:
                cells = batch.columns[column.index][start : start + 4 * SLICE_ROWS]
                column_hashes, is_column_present = self._hash_cells(column, cells)
                hashes = column_hashes + ((hashes ^ hashes >> np.uint64(29)) * _MULTIPLIER)
                is_present = is_present & is_column_present
            self.has_missing |= not is_present.all()
            parts.append(hashes[is_present])
        if parts:
            hashes = np.concatenate(parts)
            hashes.sort()
            self.row_count += len(hashes)
            self._hashes.merge(hashes)

    def find(self, hashes: np.ndarray) -> np.ndarray:
        """The positions, in the sorted and distinct `hashes`, of those that the index holds."""
        positions = [np.zeros(0, np.int64)]
        for own in self._iter_ranges(self.row_count):
            # Searching for the shorter in the longer keeps the total linear in the tables.
            if len(own) < len(hashes):
                found = np.searchsorted(hashes, own) % len(hashes)
                positions.append(found[hashes[found] == own])
            else:
                positions.append(np.flatnonzero(_is_in(hashes, own)))
        return np.concatenate(positions)

    def count_orphans(self, parent: KeyIndex) -> int:
        """The rows whose value is not in `parent`."""
        if not parent.row_count:
            return self.row_count
        row_count = self.row_count + parent.row_count
        ranges = zip(self._iter_ranges(row_count), parent._iter_ranges(row_count))
        return sum(int(np.count_nonzero(~_is_in(own, other))) for own, other in ranges)

    def _iter_ranges(self, row_count: int) -> Iterator[np.ndarray]:
        return self._hashes.iter_ranges(row_count) if self.row_count else iter(())

    def _hash_cells(self, column: ColumnSample, cells: Column) -> tuple[np.ndarray, np.ndarray]:
        """The hash of each cell, and the mask of those that are not missing."""
        cells, codes = combine_chunks(cells), slice(None)
        if 2 * column.distinct_count < len(column.codes) and not pa.types.is_dictionary(cells.type):
            encoded = cells.dictionary_encode(null_encoding="encode")
            cells, codes = encoded.dictionary, encoded.indices.to_numpy()
        values = column.read_values(cells)
        if self.is_integer and not pa.types.is_signed_integer(cells.type):
            self.is_integer = _are_unpadded_integers(values)
        return hash_values(values)[codes], (get_byte_lengths(values) > 0)[codes]


def build_indexes(
    table: TableSample, keys: Sequence[Key], store: SpillableHashStore
) -> list[KeyIndex]:
    """An index for each of `keys`, in one pass over `table`."""
    indexes = [KeyIndex(key, store) for key in keys]
    for batch in table.iter_batches() if indexes else ():
        for index in indexes:
            index.add_batch(batch)
    return indexes


def _are_unpadded_integers(values: pa.Array) -> bool:
    data, offsets = get_string_buffers(values)
    if len(data) and data.min() < ord("0"):
        return bool(match_pattern(values, rf"-?[1-9]\d{{0,{_MAX_INTEGER_DIGITS - 1}}}|0|").all())
    lengths = np.diff(offsets)
    is_padded = data[offsets[:-1][lengths > 1]] == ord("0")
    is_short = lengths.max() <= _MAX_INTEGER_DIGITS
    return bool(data.max(initial=0) <= ord("9") and is_short and not is_padded.any())


def _is_in(hashes: np.ndarray, sorted_hashes: np.ndarray) -> np.ndarray:
    if not len(sorted_hashes):
        return np.zeros(len(hashes), bool)
    return np.asarray(
        sorted_hashes.take(np.searchsorted(sorted_hashes, hashes), mode="clip") == hashes
    )

"""Exact distinct counts of sampled columns that may be keys."""

from __future__ import annotations

import os
import weakref
from functools import partial
from tempfile import TemporaryFile, gettempdir
from threading import Lock
from typing import IO, Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import Column, iter_text_slices
from simon._utils.hashing import hash_values
from simon.columns.profiling.aggregation import Aggregator, run_aggregators
from simon.columns.profiling.value_counts import EMPTY_COUNTS, ValueCounts, count_values
from simon.errors import InputError
from simon.tables.table import BatchSource

MAX_IN_MEMORY_HASHES = 2**24
"""Further hashes, for all of a table's columns together, are kept in a temporary file."""

_MAX_CHECKED_COLLISIONS = 64
_RANGE_COUNT = 256
_RANGE_STARTS = np.arange(_RANGE_COUNT, dtype=np.uint64) << np.uint64(56)

SliceReader = Callable[[int, int], np.ndarray]


class SpillableHashStore:
    """Holds hashes in memory up to a limit. The rest spill to an anonymous temporary file."""

    def __init__(self) -> None:
        self._remaining_capacity = MAX_IN_MEMORY_HASHES
        self._file: IO[bytes] | None = None
        self._lock = Lock()

    def store_hashes(self, hashes: np.ndarray) -> SliceReader:
        with self._lock:
            self._remaining_capacity -= len(hashes)
            if self._remaining_capacity >= 0:
                return lambda start, end: hashes[start:end]
            try:
                return self._spill_hashes(hashes)
            except OSError as error:
                location = f"{gettempdir()}: a temporary file"
                raise InputError(f"{location} cannot be written: {error.strerror}") from error

    def _spill_hashes(self, hashes: np.ndarray) -> SliceReader:
        if self._file is None:
            self._file = TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        file, offset = self._file, self._file.seek(0, os.SEEK_END)
        file.write(hashes.data)
        file.flush()

        def read_slice(start: int, end: int) -> np.ndarray:
            with self._lock:
                file.seek(offset + 8 * start)
                return np.frombuffer(file.read(8 * (end - start)), np.uint64)

        return read_slice


class DistinctCounter(Aggregator):
    """Counts the distinct hashes of a column's raw values."""

    def __init__(self, column_index: int, store: SpillableHashStore) -> None:
        self.column_index = column_index
        self.map_batch = _hash_and_sort
        self._store = store
        self._runs: list[tuple[SliceReader, list[int]]] = []

    def merge(self, partial_result: np.ndarray) -> None:
        offsets = [*np.searchsorted(partial_result, _RANGE_STARTS).tolist(), len(partial_result)]
        self._runs.append((self._store.store_hashes(partial_result), offsets))

    def count_hashes(self) -> tuple[int, list[int]]:
        """The distinct count, and the first repeated hashes."""
        row_count = sum(offsets[-1] for _, offsets in self._runs)
        distinct_count, repeated = row_count, []
        for hashes in self.iter_ranges(row_count):
            repeats = hashes[1:][hashes[1:] == hashes[:-1]]
            distinct_count -= len(repeats)
            repeated += repeats[: _MAX_CHECKED_COLLISIONS + 1].tolist()
        return distinct_count, repeated

    def iter_ranges(self, row_count: int) -> Iterator[np.ndarray]:
        """The sorted hashes, in ranges so narrow that those of `row_count` rows fit in memory."""
        step = max(_RANGE_COUNT // (1 + 8 * row_count // MAX_IN_MEMORY_HASHES), 1)
        for low in range(0, _RANGE_COUNT, step):
            high = min(low + step, _RANGE_COUNT)
            hashes = np.concatenate([read(ends[low], ends[high]) for read, ends in self._runs])
            if len(self._runs) > 1:
                hashes.sort()
            yield hashes


class _CollisionCounter(Aggregator):
    def __init__(self, column_index: int, hashes: list[int]) -> None:
        self.column_index = column_index
        self.map_batch = partial(_count_with_hashes, np.array(hashes, np.uint64))
        self.counts = EMPTY_COUNTS

    def merge(self, partial_result: ValueCounts) -> None:
        self.counts = self.counts.merge(partial_result)


def count_distinct(source: BatchSource, counters: Sequence[DistinctCounter]) -> dict[int, int]:
    """The result of each finished counter, by column index.

    Where only a few hashes repeat, another pass compares their values, so that a hash collision
    is not counted as a duplicate.
    """
    distinct_counts, checks = {}, []
    for counter in counters:
        distinct_counts[counter.column_index], repeated = counter.count_hashes()
        if 0 < len(repeated) <= _MAX_CHECKED_COLLISIONS:
            checks.append(_CollisionCounter(counter.column_index, repeated))
            distinct_counts[counter.column_index] -= len(set(repeated))
    run_aggregators(source, checks)
    for check in checks:
        distinct_counts[check.column_index] += len(check.counts.counts)
    return distinct_counts


def _hash_and_sort(column: Column) -> np.ndarray:
    hashes = np.concatenate(list(map(hash_values, iter_text_slices(column))))
    hashes.sort()
    return hashes


def _count_with_hashes(hashes: np.ndarray, column: Column) -> ValueCounts:
    slices = iter_text_slices(column)
    matches = [values.filter(np.isin(hash_values(values), hashes)) for values in slices]
    return count_values(pa.chunked_array(matches))

"""A sample that represents a column with too many distinct values to keep.

Cells are grouped into strata by notation, wholeness, range and length. The rows of each stratum are
counted exactly, and it keeps the values with the lowest hashes. So one cell of another form among
millions is in the sample, and the order of the rows changes nothing.
"""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple, Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import get_byte_lengths
from simon._utils.hashing import hash_values
from simon.columns.profiling.statistics import (
    LATITUDE_RANGE,
    LONGITUDE_RANGE,
    YEAR_RANGE,
    match_range,
)
from simon.columns.profiling.value_counts import EMPTY_COUNTS, MinMax, ValueCounts, count_values
from simon.parsing.missing import match_missing
from simon.parsing.numbers.shapes import COMMA, POINT, NumberCells, to_base_flags
from simon.parsing.text import normalize_values

VALUES_PER_STRATUM = 1024

HEAVY_HITTER_FRACTION = 1 / 512
"""A value with this fraction of the rows is counted exactly, whatever its hash."""

_BUCKET_COUNT = 4096
_MAX_EXACT_LENGTH = 32
_MAX_HASH = 2**64 - 1


class _Entries(NamedTuple):
    raw_values: pa.Array
    hashes: np.ndarray
    """Of the normalized values."""
    strata: np.ndarray
    counts: np.ndarray

    def take(self, indices: np.ndarray) -> _Entries:
        return _Entries(self.raw_values.take(indices), *(field[indices] for field in self[1:]))


class StratifiedSample:
    def __init__(self, decimal_comma: bool = False) -> None:
        self._decimal_comma = np.array(decimal_comma)
        self._missing = EMPTY_COUNTS
        self._min_max = MinMax()
        self._stratum_rows: Counter[int] = Counter()
        self._max_hashes: dict[int, int] = {}  # Of the strata that are full.
        self._entries: list[_Entries] = []
        self._bucket_rows = np.zeros((2, _BUCKET_COUNT))

    def add_values(self, raw_values: pa.Array, counts: np.ndarray | None = None) -> None:
        """Add some rows, or distinct values with their row `counts`."""
        values = normalize_values(raw_values)
        if (is_missing := match_missing(values)).any():
            markers = raw_values.filter(is_missing)
            self._missing = self._missing.merge(
                count_values(markers)
                if counts is None
                else ValueCounts(markers, counts[is_missing])
            )
            raw_values, values = raw_values.filter(~is_missing), values.filter(~is_missing)
            counts = None if counts is None else counts[~is_missing]
        if not len(values):
            return

        hashes, strata = hash_values(values), self._assign_strata(values)
        for rows, buckets in zip(self._bucket_rows, assign_buckets(hashes)):
            rows += np.bincount(buckets, counts, _BUCKET_COUNT)
        encoded = pa.array(strata).dictionary_encode()
        keys, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(np.intp)
        self._stratum_rows.update(dict(zip(keys, np.bincount(codes, counts).astype(int).tolist())))
        limits = np.array([self._max_hashes.get(stratum, _MAX_HASH) for stratum in keys], np.uint64)
        indices = np.flatnonzero(hashes <= limits[codes])
        sample_counts = np.ones(len(indices), np.int64) if counts is None else counts[indices]
        self._add_entries(
            [_Entries(raw_values.take(indices), hashes[indices], strata[indices], sample_counts)]
        )

    def merge(self, other: StratifiedSample) -> None:
        self._missing = self._missing.merge(other._missing)
        self._min_max = self._min_max.merge(other._min_max)
        self._stratum_rows.update(other._stratum_rows)
        self._bucket_rows += other._bucket_rows
        self._add_entries(other._entries)

    def has_decimal_comma(self) -> bool:
        point_rows, comma_rows = (
            sum(rows for stratum, rows in self._stratum_rows.items() if stratum & flag)
            for flag in (POINT, COMMA)
        )
        return comma_rows > point_rows

    def find_heavy_hitter_buckets(self) -> np.ndarray:
        """For each hash of `assign_buckets`, the mask of the buckets that may hold one."""
        return self._bucket_rows >= max(self._get_heavy_hitter_rows(), 1)

    def to_value_counts(self, candidates: ValueCounts = EMPTY_COUNTS) -> ValueCounts:
        """The sample with its weights. `candidates` are the normalized values of those buckets."""
        if not self._entries:
            return self._missing
        is_heavy = candidates.counts >= self._get_heavy_hitter_rows()
        heavy, heavy_counts = candidates.raw_values.filter(is_heavy), candidates.counts[is_heavy]
        entries, rows = self._compact_entries(), self._stratum_rows.copy()
        if len(heavy):
            entries = entries.take(np.flatnonzero(~np.isin(entries.hashes, hash_values(heavy))))
            for stratum, count in zip(self._assign_strata(heavy), heavy_counts):
                rows[int(stratum)] -= int(count)

        strata, starts = np.unique(entries.strata, return_index=True)
        parts = zip(strata.tolist(), np.split(entries.counts, starts[1:]))
        weights = [_apportion_rows(rows[stratum], counts) for stratum, counts in parts]
        exact = [heavy_counts, self._missing.counts]
        return ValueCounts(
            pa.concat_arrays([entries.raw_values, heavy, self._missing.raw_values]),
            np.concatenate([entries.counts, *exact]),
            np.concatenate([*weights, *exact]),
            self._min_max,
        )

    def _get_heavy_hitter_rows(self) -> float:
        return HEAVY_HITTER_FRACTION * sum(self._stratum_rows.values())

    def _assign_strata(self, values: pa.Array) -> np.ndarray:
        """Each value's stratum, whose low byte is its number flags. Also updates the bounds."""
        cells, lengths = NumberCells(values), get_byte_lengths(values)
        flags = to_base_flags(cells.flags)
        min_max = MinMax(min_length=lengths.min(), max_length=lengths.max())
        if min_max.max_length > _MAX_EXACT_LENGTH:
            lengths = np.minimum(lengths, _MAX_EXACT_LENGTH + np.frexp(lengths)[1])
        properties = np.zeros(len(values), np.uint8)
        if flags.any():
            numbers = cells.compute_base_values(self._decimal_comma)
            min_max = min_max._replace(
                minimum=np.fmin.reduce(numbers), maximum=np.fmax.reduce(numbers)
            )
            ranges = LATITUDE_RANGE, LONGITUDE_RANGE, YEAR_RANGE
            for mask in (
                *(numbers == np.floor(numbers), np.abs(numbers) < 2.0**63),
                *(numbers == 0, numbers == 1, *(match_range(numbers, bounds) for bounds in ranges)),
            ):
                properties += properties + mask.view(np.uint8)
        self._min_max = self._min_max.merge(min_max)
        return np.asarray((lengths.astype(np.int32) << 8 | properties) << 8 | flags)

    def _add_entries(self, entries: Sequence[_Entries]) -> None:
        """Compaction waits until there are twice as many entries as it last left."""
        self._entries += entries
        sizes = [len(part.hashes) for part in self._entries]
        if sizes and (not self._max_hashes or sum(sizes) > 2 * sizes[0]):
            self._entries = [self._compact_entries()]

    def _compact_entries(self) -> _Entries:
        """Each stratum's distinct values with the lowest hashes, sorted by stratum and hash."""
        raw_values, *fields = zip(*self._entries)
        hashes, strata, counts = map(np.concatenate, fields)
        order = np.argsort(hashes)
        firsts = np.flatnonzero(np.append(True, np.diff(hashes[order]) > 0))
        distinct = order[firsts]
        counts[distinct] = np.add.reduceat(counts[order], firsts)

        keys, codes = np.unique(strata[distinct], return_inverse=True)
        distinct = distinct[np.argsort(codes.astype(np.uint16), kind="stable")]
        groups = np.split(distinct, np.cumsum(np.bincount(codes))[:-1])
        for stratum, group in zip(keys.tolist(), groups):
            if len(group) >= VALUES_PER_STRATUM:
                self._max_hashes[stratum] = int(hashes[group[VALUES_PER_STRATUM - 1]])
        indices = np.concatenate([group[:VALUES_PER_STRATUM] for group in groups])
        return _Entries(pa.concat_arrays(raw_values), hashes, strata, counts).take(indices)


def assign_buckets(hashes: np.ndarray) -> list[np.ndarray]:
    """Two bucket indices for each hash. A rare value is seldom in a heavy bucket of both."""
    return [hashes.view(np.int64) >> shift & _BUCKET_COUNT - 1 for shift in (24, 40)]


def _apportion_rows(row_count: int, counts: np.ndarray) -> np.ndarray:
    """Integers in the ratio of `counts` that add up to `row_count`."""
    ends = np.cumsum(counts)
    return np.diff(np.floor(ends * float(row_count) / ends[-1] + 0.5).astype(np.int64), prepend=0)

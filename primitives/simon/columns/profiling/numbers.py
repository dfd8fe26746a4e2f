"""Counts short columns of typed numbers in NumPy, and formats only a sample of them as text."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple, Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import TEXT, Column
from simon.columns.profiling.value_counts import MinMax, ValueCounts

MAX_BUFFERED_ROWS = 2**16

_SAMPLE_SIZE = 48
_MAX_EXACT_VALUES = 256
_QUANTILES = (np.arange(_SAMPLE_SIZE) + 0.5) / _SAMPLE_SIZE
_BLANK = pa.array([""], TEXT)


class NumberCounts(NamedTuple):
    numbers: np.ndarray
    counts: np.ndarray
    weights: np.ndarray | None
    """None unless `numbers` is a sample."""
    distinct_count: int
    minimum: float
    maximum: float
    null_count: int


def count_numbers(chunks: Sequence[Column]) -> NumberCounts | None:
    """None if the `chunks` differ in type, or hold a NaN or no number."""
    if any(chunk.type != chunks[0].type for chunk in chunks[1:]):
        return None
    parts = [(chunk.drop_null() if chunk.null_count else chunk).to_numpy() for chunk in chunks]
    numbers = np.sort(parts[0] if len(parts) == 1 else np.concatenate(parts))
    if not len(numbers) or numbers[-1] != numbers[-1]:
        return None
    null_count = sum(map(len, chunks)) - len(numbers)
    is_last = np.ones(len(numbers), bool)
    np.not_equal(numbers[1:], numbers[:-1], out=is_last[:-1])
    ends = is_last.nonzero()[0]
    counts = ends + 1
    counts[1:] -= counts[:-1].copy()
    distinct, bounds = numbers[ends], (float(numbers[0]), float(numbers[-1]))
    if len(ends) > _MAX_EXACT_VALUES:
        hits = np.bincount(ends.searchsorted(_QUANTILES * (len(numbers) - 1)))
        sample_indices = hits.nonzero()[0]
        sample = distinct[sample_indices]
        # A sample of whole floats would not show whether all are whole.
        if numbers.dtype.kind != "f" or (sample != np.floor(sample)).any():
            weights = hits[sample_indices].cumsum() * len(numbers) // _SAMPLE_SIZE
            weights[1:] -= weights[:-1].copy()
            sample_counts = np.minimum(counts[sample_indices], weights)
            return NumberCounts(sample, sample_counts, weights, len(ends), *bounds, null_count)
    return NumberCounts(distinct, counts, None, len(ends), *bounds, null_count)


def format_number_counts(columns: Sequence[NumberCounts]) -> list[ValueCounts]:
    """The counts with their numbers as text, by one Arrow call for each type."""
    indices_by_dtype = defaultdict(list)
    for index, column in enumerate(columns):
        indices_by_dtype[column.numbers.dtype].append(index)
    results = {}
    for indices in indices_by_dtype.values():
        texts = pa.array(np.concatenate([columns[index].numbers for index in indices])).cast(TEXT)
        start = 0
        for index in indices:
            size = len(columns[index].numbers)
            results[index] = _build_value_counts(texts.slice(start, size), columns[index])
            start += size
    return [results[index] for index in range(len(columns))]


def _build_value_counts(values: pa.Array, column: NumberCounts) -> ValueCounts:
    counts, weights = column.counts, column.weights
    if column.null_count:
        values = pa.concat_arrays([values, _BLANK])
        counts = np.append(counts, column.null_count)
        weights = None if weights is None else np.append(weights, column.null_count)
    if weights is None:
        return ValueCounts(values, counts)
    return ValueCounts(values, counts, weights, MinMax(column.minimum, column.maximum))

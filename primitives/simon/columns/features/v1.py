"""Version 1 of the network's inputs. Frozen: models of release 0.1.0 depend on every value."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import TEXT, get_string_buffers, to_byte_matrix
from simon._utils.hashing import PREFIX_BYTES
from simon.columns.features.lexicon import Lexicon
from simon.columns.profiling.batches import DistinctValueBatch
from simon.columns.profiling.statistics import ColumnStatistics

_SEQUENCE_BYTES = 256
NAME_BYTES = 40
NAME_BUCKETS = 6000
SAMPLE_SIZE = 48
SEPARATOR = 1

_MAX_COUNT = 3000  # Training columns are seldom longer, so counts are clipped to this.
_FRACTIONS = (
    *("top", "number", "whole", "plain", "digits", "zero_padded", "currency", "percent", "boolean"),
    *("zero", "negative", "year", "latitude", "longitude", "round", "minimum", "maximum"),
)
_NOT_A_WORD = re.compile(r"[\W_]+")
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class ByteSequenceEncoder:
    """Encodes a column's concatenated sample of cells, its name and its statistics."""

    lexicon: Lexicon

    def encode(
        self, batch: DistinctValueBatch, stats: ColumnStatistics, names: Sequence[str]
    ) -> dict[str, np.ndarray]:
        entries, columns = batch.sample_values(SAMPLE_SIZE)
        sample = batch.values.take(entries)
        matches = self.lexicon.match_cells(sample)
        list_fractions = [
            _compute_column_means(matches, weights, columns, len(batch))
            for weights in (np.ones(len(entries)), batch.counts[entries])
        ]
        return {
            "strip": _concat_cells(sample, columns, len(batch)),
            **_encode_names(names),
            "facts": np.hstack([_scale_statistics(stats), *list_fractions]).astype(np.float32),
        }


def _encode_names(names: Sequence[str]) -> dict[str, np.ndarray]:
    """The bytes of each name, and its hashed 4-grams. No name gives zeros."""
    letters = to_byte_matrix(
        pa.array(map(_normalize_name, names), TEXT, size=len(names)), NAME_BYTES
    )
    codes = letters.astype(np.uint32)
    ngrams = codes[:, :-3] << 24 | codes[:, 1:-2] << 16 | codes[:, 2:-1] << 8 | codes[:, 3:]
    buckets = 1 + (ngrams * np.uint32(0x9E3779B1) >> 12) % (NAME_BUCKETS - 1)
    return {"name": letters, "name_runs": (buckets * (letters[:, 3:] > 0)).astype(np.int16)}


def _normalize_name(name: str) -> str:
    words = _NOT_A_WORD.sub(" ", _DIGITS.sub("0", name[:200].lower())).strip()
    half = NAME_BYTES // 2 - 2
    if (
        len(words) > 2 * half + 2
    ):  # The end of a long name is often the most specific part: "... zip code".
        words = f"{words[:half]} {words[-half:]}"
    return f" {words} " if words else ""


def _concat_cells(sample: pa.Array, columns: np.ndarray, column_count: int) -> np.ndarray:
    data, offsets = get_string_buffers(sample)
    lengths = np.minimum(np.diff(offsets), PREFIX_BYTES)
    starts = np.cumsum(lengths + 1) - lengths
    starts -= starts[np.searchsorted(columns, columns)] - 1
    # A truncated last cell would resemble another format.
    is_kept = starts + lengths < _SEQUENCE_BYTES
    starts, lengths = starts[is_kept] + columns[is_kept] * _SEQUENCE_BYTES, lengths[is_kept]

    sequences = np.zeros(column_count * _SEQUENCE_BYTES, np.uint8)
    sequences[::_SEQUENCE_BYTES] = sequences[starts + lengths] = SEPARATOR
    steps = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    sources = np.repeat(offsets[:-1][is_kept], lengths) + steps
    sequences[np.repeat(starts, lengths) + steps] = data[sources]
    return sequences.reshape(column_count, _SEQUENCE_BYTES)


def _compute_column_means(
    rows: np.ndarray, weights: np.ndarray, columns: np.ndarray, column_count: int
) -> np.ndarray:
    weighted = np.zeros((len(rows) + 1, rows.shape[1] + 1), np.int64)
    weighted[1:, :-1], weighted[1:, -1] = rows * weights[:, None], weights
    sums = np.diff(
        weighted.cumsum(axis=0)[np.searchsorted(columns, np.arange(column_count + 1))], axis=0
    )
    return np.asarray(sums[:, :-1] / np.maximum(sums[:, -1:], 1))


def _scale_statistics(stats: ColumnStatistics) -> np.ndarray:
    """The statistics in a range of about -1 to 1, a row for each column."""
    value_count, distinct_count = (
        np.maximum(stats.value_count, 1),
        np.maximum(stats.distinct_count, 1),
    )
    has_numbers = stats.number_fraction > 0
    span = stats.maximum - stats.minimum
    width = np.maximum(span, 1e-12)
    counts = np.minimum(
        [stats.value_count, stats.distinct_count, value_count / distinct_count], _MAX_COUNT
    )
    sizes = [stats.min_length, stats.max_length, stats.mean_length]
    magnitudes = np.array(
        [stats.minimum, stats.maximum, stats.mean, stats.standard_deviation, span]
    )
    features = [
        *np.log1p(counts) / 4 - 1,
        *np.log1p(np.minimum(sizes, 1000)) / 2 - 1,
        *np.clip(np.arcsinh(magnitudes) / 6, -5, 5),
        *np.tanh(magnitudes / 8),
        *(stats.distinct_count == np.arange(1, 4)[:, None]),
        *(has_numbers & (stats.minimum == np.arange(2)[:, None])),
        *(getattr(stats, f"{name}_fraction") for name in _FRACTIONS),
        stats.value_count / np.maximum(stats.row_count, 1),
        stats.distinct_count / value_count,
        stats.distinct_count == stats.value_count,
        stats.singleton_count / value_count,
        stats.singleton_count / distinct_count,
        stats.entropy / np.log(np.maximum(distinct_count, 2)),
        stats.min_length == stats.max_length,
        stats.is_whole,
        stats.is_whole * np.minimum(stats.distinct_count / (span + 1), 1),
        stats.is_whole & (stats.distinct_count == span + 1),
        (stats.mean - stats.minimum) / width,
        2 * stats.standard_deviation / width,
        np.tanh(stats.standard_deviation / np.maximum(np.abs(stats.mean), 1e-12)),
        np.tanh(stats.skew / 3),
        *np.sqrt(stats.step_fractions.T),
        np.abs(np.diff(np.sqrt(stats.step_fractions), 2)).sum(axis=1) / 2,
        stats.is_numeric,
    ]
    return np.array(features, np.float64).T

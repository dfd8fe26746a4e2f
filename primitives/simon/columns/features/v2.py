"""Version 2 of the network's inputs. Released models depend on every value computed here."""

from __future__ import annotations

import re
import zlib
from array import array
from dataclasses import dataclass
from functools import lru_cache
from typing import Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import get_string_buffers
from simon.columns.features.lexicon import Lexicon
from simon.columns.features.pass_rates import compute_pass_rates
from simon.columns.features.v1 import SEPARATOR
from simon.columns.features.words import FIRST_IDEOGRAPH, VECTOR_SCALE, WordVectors, split_name
from simon.columns.profiling.batches import DistinctValueBatch
from simon.columns.profiling.statistics import ColumnStatistics

SEQUENCE_BYTES = 160
NAME_BUCKET_COUNT = 16384
HIDDEN_SIZE = 256
"""The width of the vector that the network's column stage passes to its table stage."""

_SAMPLE_SIZE = 32
_HEAD_BYTES, _MAX_CELL_BYTES = 27, 38  # Of a longer cell, the middle is dropped.
_MAX_NAME_WORDS, _MAX_NAME_NGRAMS, _MAX_CELL_WORDS = 6, 32, 20
_MAX_COUNT = 3000  # Training columns are seldom longer.
_SUMMARY_STATISTICS, _SUMMARY_CELL_COMPONENTS, _SUMMARY_NAME_COMPONENTS = 24, 12, 24
_MAX_TABLE_WIDTH = 40
_DIGITS = re.compile(r"\d+")


@dataclass(frozen=True)
class FeatureEncoder:
    """Encodes each column alone. `build_context` then relates the columns of one table."""

    lexicon: Lexicon
    word_vectors: WordVectors
    validated_labels: Sequence[str]
    """The built-in labels whose checksums' pass rates are inputs."""

    def encode(
        self, batch: DistinctValueBatch, statistics: ColumnStatistics, names: Sequence[str]
    ) -> dict[str, np.ndarray]:
        """The network's inputs and the `summary` for `build_context`, a row for each column."""
        entries, columns = batch.sample_values(_SAMPLE_SIZE)
        sample = batch.values.take(entries)
        ranks = np.arange(len(columns)) - np.searchsorted(columns, columns)
        sequences = _concat_cells(sample, columns, ranks, len(batch))

        scaled = _scale_statistics(statistics)
        listed = self.lexicon.compute_fractions(
            sample, batch.counts[entries], columns, ranks, len(batch)
        )
        pass_rates = compute_pass_rates(sample, columns, ranks, statistics, self.validated_labels)
        cell_vectors = self._encode_cell_words(sequences, statistics.is_numeric)
        stems = [_DIGITS.sub("0", name) for name in names]
        name_tensors = self._encode_names(stems)

        name_vectors = name_tensors["name_vectors"][:, :, :_SUMMARY_NAME_COMPONENTS]
        name_sums = name_vectors.sum(axis=1, dtype=np.float32)
        stem_hashes = [zlib.crc32(stem.encode(errors="replace")) >> 8 for stem in stems]
        summary = (
            scaled[:, :_SUMMARY_STATISTICS],
            pass_rates[:, :2],
            listed[:, 0],
            cell_vectors[:, :_SUMMARY_CELL_COMPONENTS],
            name_sums / np.sqrt((name_sums * name_sums).sum(axis=1, keepdims=True) + 1),
            np.array(stem_hashes, np.float32)[:, None],
        )
        return {
            "bytes": sequences,
            "statistics": np.hstack([scaled, pass_rates, listed.reshape(len(batch), -1)]),
            "cell_vector": cell_vectors,
            **name_tensors,
            "summary": np.hstack(summary),
        }

    def _encode_names(self, stems: Sequence[str]) -> dict[str, np.ndarray]:
        """The word vectors and hashed n-grams of each name, right-aligned."""
        indices_by_stem = {stem: self._index_name(stem) for stem in set(stems)}
        flat = np.frombuffer(b"".join(map(indices_by_stem.__getitem__, stems)), np.int32)
        indices = flat.reshape(len(stems), -1)
        return {
            "name_vectors": self.word_vectors.vectors[indices[:, :_MAX_NAME_WORDS]],
            "name_ngrams": indices[:, _MAX_NAME_WORDS:],
            "name_mask": (indices[:, -1:] > 0).astype(np.float32),
        }

    def _index_name(self, name: str) -> array[int]:
        rows: list[int] = []
        buckets: list[int] = []
        for word in split_name(name):
            rows += self.word_vectors.split_compound(word)
            buckets += _hash_ngrams(word)
        return array(
            "i", _fit_length(rows, _MAX_NAME_WORDS) + _fit_length(buckets, _MAX_NAME_NGRAMS)
        )

    def _encode_cell_words(self, sequences: np.ndarray, is_numeric: np.ndarray) -> np.ndarray:
        """The mean vector of each column's words, and the fraction of them that have a vector."""
        vectors = self.word_vectors.vectors
        result = np.zeros((len(sequences), vectors.shape[1] + 1), np.float32)
        if indices := np.flatnonzero(~is_numeric).tolist():
            rows, counts = [], []
            for index in indices:
                text = sequences[index].tobytes().decode(errors="ignore")
                known_rows, word_count = self.word_vectors.find_cell_words(text)
                rows.append(_fit_length(known_rows, _MAX_CELL_WORDS))
                counts.append((min(len(known_rows), _MAX_CELL_WORDS), len(known_rows), word_count))
            used, known, total = np.array(counts, np.float32).T
            sums = vectors[np.array(rows)].sum(axis=1, dtype=np.int16)
            result[indices, :-1] = sums / (VECTOR_SCALE * np.maximum(used, 1)[:, None])
            result[indices, -1] = known / np.maximum(total, 1)
        return result


def build_context(summaries: np.ndarray) -> dict[str, np.ndarray]:
    """Describe each column's two neighbours and its table, from the `summary` of every column."""
    count, name_start = len(summaries), -1 - _SUMMARY_NAME_COMPONENTS
    others = np.zeros((count, 3, summaries.shape[1]), np.float32)
    others[1:, 0], others[:-1, 1] = summaries[:-1], summaries[1:]
    others[:, 2, :-1] = (summaries.sum(axis=0) - summaries)[:, :-1] / max(count - 1, 1)
    cells, names = others[:, :, :name_start], others[:, :, name_start:-1]

    distances = np.abs(cells - summaries[:, None, :name_start]).sum(axis=2)
    position = np.zeros((count, 3), np.float32)
    position[0, 0] = position[-1, 1] = 1
    position[:, 2] = np.log(min(count, _MAX_TABLE_WIDTH)) / 2 - 1

    similarities = (names * summaries[:, None, name_start:-1]).sum(axis=2)
    stems = summaries[:, -1]
    sorted_stems = np.sort(stems)
    same_stem_counts = sorted_stems.searchsorted(stems, "right") - sorted_stems.searchsorted(stems)
    same_stem = others[:, :, -1] == stems[:, None]
    similarities = np.concatenate([similarities, same_stem], axis=1)
    similarities[:, -1] = (same_stem_counts - 1) / count  # The mean of stem hashes has no meaning.
    return {
        "context": np.hstack([cells.reshape(count, -1), np.exp(distances / -4), position]),
        "name_context": np.hstack([names.reshape(count, -1), similarities]),
        "context_mask": np.full((count, 1), count > 1, np.float32),
    }


@lru_cache(maxsize=8192)
def _hash_ngrams(word: str) -> tuple[int, ...]:
    """The buckets of the character n-grams of `word`, and of the whole word."""
    size = 2 if word >= FIRST_IDEOGRAPH else 4
    padded = f" {word} "
    ngrams = [padded[start : start + size] for start in range(len(padded) - size + 1)] + [word]
    return tuple(1 + zlib.crc32(ngram.encode()) % (NAME_BUCKET_COUNT - 1) for ngram in ngrams)


def _fit_length(items: list[int], length: int) -> list[int]:
    """Pad `items` with leading zeros, or drop their middle."""
    if len(items) > length:
        return items[: length // 2] + items[-length // 2 :]
    return [0] * (length - len(items)) + items


def _concat_cells(
    sample: pa.Array, columns: np.ndarray, ranks: np.ndarray, column_count: int
) -> np.ndarray:
    """For each column, as many whole cells of `sample` as fit, between separators."""
    data, offsets = get_string_buffers(sample)
    full_lengths = offsets[1:] - offsets[:-1]
    lengths = np.minimum(full_lengths, _MAX_CELL_BYTES)
    starts = (lengths + 1).cumsum() - lengths
    starts -= starts[np.arange(len(ranks)) - ranks] - 1
    lengths *= starts + lengths < SEQUENCE_BYTES
    starts += columns * SEQUENCE_BYTES

    sequences = np.zeros(column_count * SEQUENCE_BYTES, np.uint8)
    sequences[::SEQUENCE_BYTES] = sequences[(starts + lengths)[lengths > 0]] = SEPARATOR
    steps = np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths)
    sources = offsets[:-1].repeat(lengths) + steps
    if full_lengths.max(initial=0) > _MAX_CELL_BYTES:
        sources += (full_lengths - lengths).repeat(lengths) * (steps >= _HEAD_BYTES)
    sequences[starts.repeat(lengths) + steps] = data[sources]
    return sequences.reshape(column_count, SEQUENCE_BYTES)


def _scale_statistics(stats: ColumnStatistics) -> np.ndarray:
    """The statistics in a range of about -1 to 1. The first ones also describe a neighbour."""
    value_count = np.maximum(stats.value_count, 1)
    distinct_count = np.maximum(stats.distinct_count, 1)
    span = stats.maximum - stats.minimum
    width = span + 1e-12
    sizes = (
        *(distinct_count, stats.mean_length, stats.min_length, stats.max_length),
        *(value_count, value_count / distinct_count),
    )
    log_sizes = np.log1p(np.minimum(sizes, _MAX_COUNT)) / 3 - 1
    magnitudes = np.array(
        [stats.minimum, stats.maximum, stats.mean, stats.standard_deviation, span]
    )
    log_magnitudes = np.minimum(np.maximum(np.arcsinh(magnitudes) / 6, -5), 5)
    steps = np.sqrt(stats.step_fractions.T)
    step_changes = steps[1:] - steps[:-1]
    summary = (
        *(stats.number_fraction, stats.is_whole, stats.digits_fraction, stats.boolean_fraction),
        *(stats.zero_fraction, stats.negative_fraction, stats.year_fraction, stats.top_fraction),
        *(stats.latitude_fraction, stats.longitude_fraction, stats.zero_padded_fraction),
        distinct_count / value_count,
        stats.value_count / np.maximum(stats.row_count, 1),
        stats.min_length == stats.max_length,
        distinct_count == value_count,
        distinct_count == 1,
    )
    rest = (
        *(stats.is_numeric, stats.whole_fraction, stats.plain_fraction, stats.round_fraction),
        *(stats.currency_fraction, stats.percent_fraction),
        *(stats.minimum_fraction, stats.maximum_fraction),
        *(distinct_count == 2, distinct_count == 3, stats.minimum == 0, stats.minimum == 1),
        *(stats.singleton_count / value_count, stats.singleton_count / distinct_count),
        stats.entropy / np.log(distinct_count + 0.01),
        stats.is_whole * np.minimum(distinct_count / (span + 1), 1),
        stats.is_whole & (distinct_count == span + 1),
        (stats.mean - stats.minimum) / width,
        2 * stats.standard_deviation / width,
        np.abs(step_changes[1:] - step_changes[:-1]).sum(axis=0) / 2,
    )
    variation = stats.standard_deviation / (np.abs(stats.mean) + 1e-12)
    saturated = np.tanh(
        np.concatenate([magnitudes / 8, magnitudes[:3] / 80, [variation, stats.skew / 3]])
    )
    blocks = (
        *(np.array(summary), log_sizes[:4], log_magnitudes[:4]),
        *(np.array(rest), log_sizes[4:], log_magnitudes[4:], saturated, steps),
    )
    return np.concatenate(blocks).T.astype(np.float32, order="C")

"""Columns as vectors whose dot product measures their similarity."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping, Sequence

import numpy as np

from simon.columns.features.paper import ALPHABET
from simon.columns.features.v1 import SEPARATOR

_BUCKET_BITS = 12
_MAX_NGRAM_LENGTH = 3
_ENCODER_WEIGHT = 0.4  # Of a dot product. The n-grams make up the rest.
_MATRIX_CELLS = 32  # About as many as a byte sequence holds.
_MATRIX_BYTES = np.array([*ALPHABET.encode(), 0x7F, SEPARATOR], np.uint8)


@dataclass(frozen=True)
class ColumnFeatures:
    """The stored features of columns, a row for each. They include no cell."""

    embeddings: np.ndarray
    ngram_bits: np.ndarray
    """From `hash_byte_ngrams`. They keep the spellings that the network discards."""

    def __len__(self) -> int:
        return len(self.ngram_bits)

    def take(self, rows: np.ndarray) -> ColumnFeatures:
        return ColumnFeatures(self.embeddings[rows], self.ngram_bits[rows])

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The arrays, by their keys in a model's files."""
        return {"embeddings": self.embeddings, "runs": self.ngram_bits}

    @classmethod
    def concat(cls, parts: Sequence[ColumnFeatures]) -> ColumnFeatures:
        return cls(
            np.vstack([part.embeddings for part in parts]),
            np.vstack([part.ngram_bits for part in parts]),
        )


def remove_names(tensors: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The network inputs of the same columns without their names."""
    return {
        key: np.zeros_like(tensor) if key.startswith("name") else tensor
        for key, tensor in tensors.items()
    }


def hash_byte_ngrams(tensors: Mapping[str, np.ndarray]) -> np.ndarray:
    """A packed bit for each hashed n-gram of up to three bytes in each column's sample.

    N-grams count as written, and again with every digit as 0. Saved models depend on the hash.
    """
    if "cells" in tensors:
        text = _MATRIX_BYTES[tensors["cells"][:, :_MATRIX_CELLS]].reshape(len(tensors["cells"]), -1)
    else:
        text = tensors["bytes" if "bytes" in tensors else "strip"]
    rows = np.arange(len(text))[:, None]
    is_present = np.zeros((len(text), 1 << _BUCKET_BITS), bool)
    for variant in (text, np.where((text >= ord("0")) & (text <= ord("9")), ord("0"), text)):
        ngrams: np.ndarray = np.zeros(text.shape, np.uint32)
        for offset in range(_MAX_NGRAM_LENGTH):
            last = variant[:, offset:].astype(np.uint32)
            ngrams = ngrams[:, : last.shape[1]] << 8 | last
            buckets = ngrams * np.uint32(0x9E3779B1) >> 32 - _BUCKET_BITS
            is_present[rows, buckets * (last > 0)] = True
    return np.packbits(is_present, axis=1)


class ColumnEmbedder:
    """Standardizes embeddings, and weights n-grams by IDF, against the background columns."""

    def __init__(self, background: ColumnFeatures) -> None:
        embeddings = background.embeddings.astype(np.float32)
        deviations = embeddings.std(axis=0)
        self._mean = embeddings.mean(axis=0)
        self._scale = deviations + 0.3 * deviations.mean() + 1e-9
        document_counts = np.unpackbits(background.ngram_bits, axis=1).sum(axis=0)
        self._idf = (1 + np.log((1 + len(background)) / (1 + document_counts))).astype(np.float32)

    def embed_columns(self, features: ColumnFeatures) -> np.ndarray:
        """A row of unit length for each column."""
        encoded = (features.embeddings - self._mean) / self._scale
        ngrams = np.unpackbits(features.ngram_bits, axis=1) * self._idf
        return np.hstack(
            [_scale_rows(encoded, _ENCODER_WEIGHT), _scale_rows(ngrams, 1 - _ENCODER_WEIGHT)]
        )


def _scale_rows(rows: np.ndarray, squared_norm: float) -> np.ndarray:
    """The rows, scaled in place to the given `squared_norm`."""
    rows *= np.sqrt(squared_norm / np.maximum(np.einsum("ij,ij->i", rows, rows), 1e-12))[:, None]
    return rows

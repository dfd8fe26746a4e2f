"""Word lists that a small network cannot memorize: cities, regions, given names."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable, Mapping

import numpy as np
import pyarrow as pa

from simon._utils.arrow import TEXT
from simon._utils.hashing import hash_prefixes
from simon.parsing.text import normalize_values, strip_accents


@dataclass(frozen=True)
class Lexicon:
    """Up to 64 word lists, stored as sorted hashes with a bit for each list that has the word."""

    list_names: np.ndarray
    keys: np.ndarray
    bits: np.ndarray

    @classmethod
    def from_word_lists(cls, word_lists: Mapping[str, Iterable[str]]) -> Lexicon:
        keys_by_list = []
        for words in word_lists.values():
            spellings = {spelling for word in words for spelling in (word, strip_accents(word))}
            keys_by_list.append(_hash_cells(normalize_values(pa.array(spellings, TEXT))))
        keys = np.unique(np.concatenate(keys_by_list))
        bits = np.zeros(len(keys), np.min_scalar_type(2 ** len(word_lists) - 1))
        for index, list_keys in enumerate(keys_by_list):
            bits[np.searchsorted(keys, list_keys)] |= bits.dtype.type(1 << index)
        return cls(np.array(list(word_lists)), keys, bits)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Lexicon:
        return cls(arrays["lists"], arrays["keys"], arrays["bits"])

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The arrays, by their keys in a model's files."""
        return {"lists": self.list_names, "keys": self.keys, "bits": self.bits}

    def match_cells(self, cells: pa.Array) -> np.ndarray:
        """A matrix of normalized cells by lists, with 1 where the list has the cell."""
        keys = _hash_cells(cells)
        indices = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        bits = self.bits[indices] * (self.keys[indices] == keys)
        octets = bits.view(np.uint8).reshape(len(bits), bits.itemsize)
        return np.unpackbits(octets, axis=1, count=len(self.list_names), bitorder="little")

    def compute_fractions(
        self,
        cells: pa.Array,
        counts: np.ndarray,
        columns: np.ndarray,
        ranks: np.ndarray,
        column_count: int,
    ) -> np.ndarray:
        """For each column and list, the fractions of distinct cells and of rows in the list.

        `columns` and `ranks` give each cell's column and its index there. The result has the
        shape (columns, 2, lists).
        """
        width = ranks.max(initial=0) + 1
        matches = np.zeros((column_count, width, len(self.list_names)), np.float32)
        matches[columns, ranks] = self.match_cells(cells)
        weights = np.zeros((column_count, 2, width), np.float32)
        weights[columns, 0, ranks], weights[columns, 1, ranks] = 1, counts
        return np.asarray(weights @ matches / np.maximum(weights.sum(axis=2, keepdims=True), 1))


def _hash_cells(cells: pa.Array) -> np.ndarray:
    return (hash_prefixes(cells) >> np.uint64(32)).astype(np.uint32)

"""The default model's features: TF-IDF vectors of several views of a document."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

import numpy as np
from scipy import sparse

from simon.models.folder import ModelFolder, serialize_npz
from simon.text.documents import Texts
from simon.text.terms import HASH_BITS, hash_terms


@dataclass(frozen=True)
class View:
    """One term type, extracted from the given fields."""

    term_type: str
    fields: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.term_type}({', '.join(self.fields)})"


class Vocabulary:
    """The terms of one view. Column 0 collects unknown terms and has an IDF of 0."""

    def __init__(self, view: View, hashes: np.ndarray, idf: np.ndarray) -> None:
        self.view, self.hashes, self.idf = view, hashes, idf
        self._columns = np.zeros(1 << HASH_BITS, np.uint32)
        self._columns[hashes] = np.arange(1, len(hashes) + 1)

    @classmethod
    def fit(cls, view: View, texts: Texts, limit: int, min_frequency: int) -> Vocabulary:
        """Keep at most `limit` terms of at least `min_frequency` documents, most frequent first."""
        batches = hash_terms(texts.join_fields(view.fields), view.term_type)
        occurrences = np.concatenate([_count_terms(rows, hashes)[1] for _, rows, hashes in batches])
        hashes, frequencies = np.unique(occurrences, return_counts=True)
        eligible_count = np.count_nonzero(frequencies >= min_frequency)
        kept = np.argsort(-frequencies, kind="stable")[: min(eligible_count, limit)]
        idf = 1 + np.log((1 + len(texts)) / (1 + frequencies[kept]))
        return cls(view, hashes[kept], np.append(0, idf).astype(np.float32))

    def transform(self, texts: Texts) -> sparse.csr_matrix:
        """One L2-normalized row per document, with weights (1 + ln count) × IDF."""
        values, indices, sizes = [], [], []
        for count, rows, hashes in hash_terms(
            texts.join_fields(self.view.fields), self.view.term_type
        ):
            keys, columns, counts = _count_terms(rows, self._columns.take(hashes))
            row_starts = np.searchsorted(keys, np.arange(count, dtype=np.uint32) << HASH_BITS)
            size = np.diff(row_starts, append=len(keys))
            weights = (1 + np.log(counts, dtype=np.float32)) * self.idf.take(columns)
            squares = np.add.reduceat(np.append(weights * weights, np.float32(0)), row_starts)
            values.append(weights / np.repeat(np.sqrt(squares) + np.float32(1e-9), size))
            indices.append(columns)
            sizes.append(size)
        offsets = np.cumsum(np.concatenate([[0], *sizes]))
        contents = np.concatenate(values), np.concatenate(indices), offsets
        return sparse.csr_matrix(contents, shape=(len(texts), len(self.idf)))


class NgramVectorizer:
    """Computes one TF-IDF matrix per view of a model."""

    def __init__(self, archive: ModelFolder) -> None:
        arrays = archive.load_arrays("terms.npz")
        self._vocabularies = [
            Vocabulary(
                View(term_type, tuple(fields)), arrays[f"hashes{index}"], arrays[f"idf{index}"]
            )
            for index, (term_type, fields) in enumerate(archive.settings["views"])
        ]

    @staticmethod
    def to_archive(vocabularies: Sequence[Vocabulary]) -> ModelFolder:
        arrays = {}
        for index, vocabulary in enumerate(vocabularies):
            arrays.update({f"hashes{index}": vocabulary.hashes, f"idf{index}": vocabulary.idf})
        views = [
            [vocabulary.view.term_type, list(vocabulary.view.fields)] for vocabulary in vocabularies
        ]
        return ModelFolder("ngrams", {"views": views}, {"terms.npz": serialize_npz(arrays)})

    def transform(self, texts: Texts) -> list[sparse.csr_matrix]:
        return [vocabulary.transform(texts) for vocabulary in self._vocabularies]


def _count_terms(rows: np.ndarray, terms: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct pairs of row and term as sorted keys, with the term and count of each."""
    keys = rows << HASH_BITS | terms
    keys.sort()
    is_boundary = np.ones(len(keys) + 1, bool)
    np.not_equal(keys[1:], keys[:-1], out=is_boundary[1:-1])
    boundaries = np.flatnonzero(is_boundary)
    distinct = keys.take(boundaries[:-1])
    return distinct, (distinct & ((1 << HASH_BITS) - 1)).view(np.int32), np.diff(boundaries)

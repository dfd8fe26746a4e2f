"""The preprocessing of the Averbis system: words for its CNN and stems for its SVM."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import Callable, Mapping, Sequence

import numpy as np
from scipy import sparse

from simon.errors import InputError
from simon.models.folder import ModelFolder
from simon.text.documents import Texts

_WORD = re.compile(r"[^\W\d_]+")


def split_words(text: str) -> list[str]:
    """The runs of letters in `text`, in lower case."""
    return _WORD.findall(text.lower())


def encode_words(texts: Texts, word_ids: Mapping[str, int], length: int) -> np.ndarray:
    """The ids of each document's first `length` in-vocabulary words, padded with 0."""
    matrix = np.zeros((len(texts), length), np.int32)
    for row, text in zip(matrix, texts.join_fields()):
        known = list(filter(None, map(word_ids.get, split_words(text))))[:length]
        row[: len(known)] = known
    return matrix


def extract_stems(texts: Texts, language: str) -> list[list[str]]:
    """Each document's Snowball stems, prefixed by their field: `title_stem`."""
    stem = _load_stemmer(language)
    return [
        [
            f"{name}_{stem(word)}"
            for name, text in zip(texts.fields, row)
            for word in split_words(text)
        ]
        for row in zip(*texts.fields.values())
    ]


def count_terms(
    documents: Sequence[Sequence[str]], columns: Mapping[str, int]
) -> sparse.csr_matrix:
    known = [[columns[term] for term in row if term in columns] for row in documents]
    indices = np.array([column for row in known for column in row], np.int32)
    contents = np.ones(len(indices), np.float32), indices, np.cumsum([0, *map(len, known)])
    counts = sparse.csr_matrix(contents, shape=(len(documents), len(columns)))
    counts.sum_duplicates()
    return counts


def apply_redundancy_weights(
    counts: sparse.csr_matrix, redundancy: np.ndarray
) -> sparse.csr_matrix:
    """One L2-normalized row per document, with weights ln(1 + count) × redundancy."""
    matrix = counts.log1p() @ sparse.diags(redundancy)
    lengths = np.sqrt(np.asarray(matrix.power(2).sum(axis=1)).ravel())
    return sparse.csr_matrix(sparse.diags(1 / np.maximum(lengths, 1e-9)) @ matrix)


class StemVectorizer:
    """The features of the Averbis SVM."""

    def __init__(self, archive: ModelFolder) -> None:
        self._language = archive.settings["language"]
        self._columns = {
            stem: index for index, stem in enumerate(json.loads(archive.files["stems.json"]))
        }
        self._redundancy = archive.load_arrays("redundancy.npz")["redundancy"]

    def transform(self, texts: Texts) -> list[sparse.csr_matrix]:
        counts = count_terms(extract_stems(texts, self._language), self._columns)
        return [apply_redundancy_weights(counts, self._redundancy)]


@lru_cache(maxsize=1)
def _load_stemmer(language: str) -> Callable[[str], str]:
    import snowballstemmer

    if language not in snowballstemmer.algorithms():
        known = ", ".join(sorted(snowballstemmer.algorithms()))
        raise InputError(f"there is no stemmer for {language!r}; choose from {known}")
    # Stemmers are stateful and not thread-safe, so each call creates one.
    return lru_cache(1 << 18)(lambda word: snowballstemmer.stemmer(language).stemWord(word))

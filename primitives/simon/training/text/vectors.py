"""Pretrained word vectors, and the CNN's vocabulary and initial vectors."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Iterable, Sequence

import numpy as np

from simon.errors import InputError
from simon.text.kernel import normalize_rows
from simon.text.options import CnnSettings
from simon.text.words import split_words
from simon.training.text.corpus import Corpus
from simon.training.text.fasttext_files import list_spellings, read_vectors
from simon.training.text.spacy_files import read_spacy_table
from simon.training.text.vector_training import train_vectors

_TRAINED_STD = 0.1
_PRETRAINED_STD = 0.25
"""The standard deviation after scaling. Training changes larger vectors relatively less."""


@dataclass(frozen=True)
class WordVectors:
    """The words of a corpus by descending frequency, and a matrix row for each."""

    words: Sequence[str]
    matrix: np.ndarray

    @classmethod
    def from_corpus(cls, corpus: Corpus, settings: CnnSettings) -> WordVectors:
        documents = [split_words(text) for text in corpus.texts.join_fields()]
        training = [documents[row] for row in corpus.splits[0][0]]
        # Pretrained vectors are also useful for words that occur only in held-out documents.
        counts = Counter(
            word for row in (documents if settings.vectors else training) for word in row
        )
        vocabulary = [word for word, _ in counts.most_common(settings.words)]
        if not vocabulary:
            raise InputError("the documents contain no words, which the CNN needs")
        if settings.vectors:
            matrix = normalize_rows(read_pretrained_vectors(settings.vectors, vocabulary)[1])
            has_vector = matrix.any(axis=1)
            # A common offset would shift every filter's response at each step and disable ReLUs.
            matrix[has_vector] -= matrix[has_vector].mean(axis=0)
            matrix = _reduce_dimensions(matrix, settings.dimensions)
            # Random vectors tell apart the words without one, which are mostly names.
            noise = np.random.RandomState(corpus.seed).randn(*matrix[~has_vector].shape)
            matrix[~has_vector] = noise * (matrix[has_vector].std() or 1)
        else:
            matrix = train_vectors(training, vocabulary, settings.dimensions, corpus.seed)
            matrix = matrix - matrix.mean(axis=0)
        std = _PRETRAINED_STD if settings.vectors else _TRAINED_STD
        return cls(vocabulary, (matrix * std / max(matrix.std(), 1e-9)).astype(np.float32))


def read_pretrained_vectors(
    source: str, words: Sequence[str], extra_count: int = 0
) -> tuple[list[str], np.ndarray]:
    """Read the vectors of `words`, and of the words among the `extra_count` most frequent entries.

    Args:
        source: A directory with a spaCy pipeline, or a fastText `.bin` or `.vec` file.
        words: Distinct lower-case words.
        extra_count: The number of entries of `source` from which to take further words.

    Returns:
        `words` followed by the further words, and a row for each: zeros if `source` has none.

    Raises:
        InputError: `source` is missing or malformed, or has a vector for none of `words`.
    """

    def extend_words(spellings: Iterable[str]) -> list[str]:
        extra_words = [word for word in map(str.lower, spellings) if word.isalpha()]
        return list(dict.fromkeys([*words, *extra_words]))

    if Path(source).is_dir():
        rows, table = read_spacy_table(Path(source))
        all_words = extend_words(islice(rows, extra_count))
        matrix = np.zeros((len(all_words), table.shape[1]), np.float32)
        matrix[[word in rows for word in all_words]] = table[
            [rows[word] for word in all_words if word in rows]
        ]
    else:
        all_words = extend_words(list_spellings(source, extra_count))
        matrix = read_vectors(source, all_words)
    if not np.isfinite(matrix).all():
        raise InputError(f"{source}: a vector contains NaN or infinity")
    if not matrix[: len(words)].any():
        raise InputError(f"{source}: has a vector for none of the documents' words")
    return all_words, matrix


def _reduce_dimensions(matrix: np.ndarray, dimensions: int) -> np.ndarray:
    """Project onto the top `dimensions` right singular vectors, if `matrix` is wider."""
    if matrix.shape[1] <= dimensions:
        return matrix
    _, axes = np.linalg.eigh(matrix.T @ matrix)
    return matrix @ axes[:, -dimensions:]

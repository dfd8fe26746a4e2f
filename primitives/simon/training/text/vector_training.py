"""Subword vectors from a truncated SVD of positive pointwise mutual information (PPMI).

Skip-gram with negative sampling factorizes the same matrix implicitly.
"""

from __future__ import annotations

from typing import Sequence

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from simon.training.text.subwords import build_mean_matrix, list_subwords

_WINDOW_SIZE = 10
_CONTEXT_EXPONENT = 0.75
"""Smooths the context distribution, because PMI overestimates rare contexts."""
_SUBWORD_LENGTHS = 3, 5
_SUBWORD_WEIGHT = 10.0
"""A word with this many occurrences gets equal shares from its contexts and its subwords."""


def train_vectors(
    documents: Sequence[Sequence[str]], words: Sequence[str], dimensions: int, seed: int
) -> np.ndarray:
    """Train a vector for each of `words`.

    Args:
        documents: The words of each document, in order.
        words: The vocabulary. Each word must occur in `documents`; other words are skipped.
        dimensions: The size of each vector.
        seed: The random seed. Equal arguments give equal vectors.

    Returns:
        A matrix of shape `(len(words), dimensions)`.
    """
    word_ids = {word: word_id for word_id, word in enumerate(words)}
    id_lists = [[word_ids[word] for word in row if word in word_ids] for row in documents]
    token_ids = np.array([word_id for row in id_lists for word_id in row], np.int32)
    document_ids = np.repeat(np.arange(len(id_lists)), [len(row) for row in id_lists])
    ppmi = _compute_ppmi(_count_cooccurrences(token_ids, document_ids, len(words)))

    # The noise separates words without a context, and fills the dimensions beyond the rank.
    vectors = np.random.RandomState(seed).normal(0, 1e-4, (len(words), dimensions))
    left, singular_values, _ = randomized_svd(ppmi, dimensions, n_iter=4, random_state=seed)
    vectors[:, : len(singular_values)] += left * np.sqrt(singular_values)
    vectors = normalize(vectors)

    # A subword's vector is the weighted mean of the vectors of the words that contain it.
    counts = np.bincount(token_ids, minlength=len(words))[:, None]
    _, means = build_mean_matrix([list_subwords(word, *_SUBWORD_LENGTHS) for word in words])
    subword_vectors = normalize(means.T.multiply(np.log1p(counts.T)), "l1") @ vectors
    return normalize(counts * vectors + _SUBWORD_WEIGHT * normalize(means @ subword_vectors))


def _count_cooccurrences(
    token_ids: np.ndarray, document_ids: np.ndarray, word_count: int
) -> sparse.coo_matrix:
    """Symmetric counts of word pairs within one document, weighted linearly by distance."""
    counts = sparse.csr_matrix((word_count, word_count), dtype=np.float32)
    for distance in range(1, _WINDOW_SIZE + 1):
        (starts,) = np.nonzero(document_ids[:-distance] == document_ids[distance:])
        weights = np.full(len(starts), _WINDOW_SIZE + 1 - distance, np.float32)
        pairs = token_ids[starts], token_ids[starts + distance]
        counts += sparse.csr_matrix((weights, pairs), shape=counts.shape)
    return (counts + counts.T).tocoo()


def _compute_ppmi(counts: sparse.coo_matrix) -> sparse.csr_matrix:
    totals = np.asarray(counts.sum(axis=1)).ravel()
    contexts = totals**_CONTEXT_EXPONENT
    ratios = counts.data / totals[counts.row] * contexts.sum() / contexts[counts.col]
    contents = np.log(np.maximum(ratios, 1)), (counts.row, counts.col)
    return sparse.csr_matrix(contents, shape=counts.shape)

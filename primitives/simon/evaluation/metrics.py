"""The metrics of a multi-label classifier, for columns and for documents."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from typing import Iterable, Sequence

import numpy as np


@dataclass(frozen=True)
class ConfusionCounts:
    """The confusion matrix of a set of binary decisions."""

    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @property
    def support(self) -> int:
        return self.true_positives + self.false_negatives

    @property
    def precision(self) -> float:
        return self.true_positives / max(self.true_positives + self.false_positives, 1)

    @property
    def recall(self) -> float:
        return self.true_positives / max(self.support, 1)

    @property
    def f1(self) -> float:
        errors = self.false_positives + self.false_negatives
        return 2 * self.true_positives / max(2 * self.true_positives + errors, 1)

    @property
    def binary_accuracy(self) -> float:
        correct = self.true_positives + self.true_negatives
        return correct / max(correct + self.false_positives + self.false_negatives, 1)


@dataclass(frozen=True)
class Metrics:
    """Confusion counts for each label. `overall` sums them, which gives the micro averages."""

    per_label: dict[str, ConfusionCounts]

    @classmethod
    def from_matrices(
        cls,
        truth: np.ndarray,
        predicted: np.ndarray,
        labels: Sequence[str],
        known: np.ndarray | bool = True,
    ) -> Metrics:
        """Compare two boolean matrices of rows by `labels`, where the mask `known` is true."""
        outcomes = [truth & predicted, ~truth & predicted, truth & ~predicted, ~truth & ~predicted]
        counts = np.stack([(outcome & known).sum(axis=0) for outcome in outcomes], axis=1)
        return cls({label: ConfusionCounts(*row) for label, row in zip(labels, counts.tolist())})

    @property
    def overall(self) -> ConfusionCounts:
        rows = [astuple(counts) for counts in self.per_label.values()]
        return ConfusionCounts(*np.sum(rows, axis=0).tolist())

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the labels that occur in the truth or in the predictions."""
        scores = [c.f1 for c in self.per_label.values() if c.support or c.false_positives]
        return float(np.mean(scores)) if scores else 0.0


def build_label_matrix(rows: Iterable[Iterable[str]], labels: Sequence[str]) -> np.ndarray:
    """Return the boolean matrix of `rows` by `labels`. Other labels are ignored."""
    sets = [set(row) for row in rows]
    matrix = [[label in row for label in labels] for row in sets]
    return np.array(matrix, dtype=bool).reshape(len(sets), len(labels))


@dataclass(frozen=True)
class Reliability:
    """A reliability diagram: scores above 0.1 in bins of width 0.1, and each bin's precision."""

    mean_scores: np.ndarray
    positive_fractions: np.ndarray
    counts: np.ndarray

    @classmethod
    def from_scores(cls, scores: np.ndarray, truth: np.ndarray) -> Reliability:
        """Bin `scores` against the same-shaped boolean array `truth`."""
        scores, truth = scores[scores > 0.1], truth[scores > 0.1]
        _, bins, counts = np.unique(np.ceil(scores * 10), return_inverse=True, return_counts=True)
        return cls(np.bincount(bins, scores) / counts, np.bincount(bins, truth) / counts, counts)

    @property
    def error(self) -> float:
        """The expected calibration error."""
        gaps = np.abs(self.mean_scores - self.positive_fractions)
        return float(gaps @ self.counts / max(self.counts.sum(), 1))

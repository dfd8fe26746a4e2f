"""Applies the labels' constraints to the scores of a batch of columns."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from simon.columns.labels.registry import LabelRegistry
from simon.columns.profiling.statistics import ColumnStatistics
from simon.models.decision import select_labels

MAX_CATEGORICAL_DISTINCT_FRACTION = 0.1
"""The paper's statistical test: a column is categorical if at most this fraction is distinct."""


class LabelScores(NamedTuple):
    """One column's scores after the constraints."""

    scores: dict[str, float]
    """For every label, at least the score of each of its descendants."""
    selected: list[str]
    """The labels that reach their threshold: the likeliest first, each child before its parent."""
    rejection: tuple[str, str] | None
    """A label that reached its threshold, and the constraint that it violates."""


def apply_constraints(
    scores: np.ndarray,
    statistics: ColumnStatistics,
    thresholds: np.ndarray,
    registry: LabelRegistry,
) -> list[LabelScores]:
    tree = registry.tree
    scores = scores.copy()
    # The network says whether a column is a quantity or a list. The parsers say of which kind.
    numbers = [tree.index["int"], tree.index["float"]]
    scores[:, numbers] = scores[:, numbers].max(axis=1, keepdims=True)
    vector = tree.index["vector"]
    scores[:, vector] = np.maximum(scores[:, vector], scores[:, tree.index["list"]])

    rejections: dict[int, tuple[str, str]] = {}
    for constraint, indices in registry.constrained_labels.items():
        is_violated = ~constraint.predicate(statistics)
        rejected = (scores[:, indices] >= thresholds[indices]) & is_violated[:, None]
        for row, position in zip(*np.nonzero(rejected)):
            rejections.setdefault(
                row, (tree.labels[indices[position]], constraint.violation_message)
            )
        scores[:, indices] *= ~is_violated[:, None]

    selected: list[list[str]] = [[] for _ in scores]
    for row, index in np.argwhere(select_labels(scores, thresholds, tree)).tolist():
        selected[row].append(tree.labels[index])
    results = []
    for row, row_scores in enumerate(tree.propagate_to_ancestors(scores).tolist()):
        by_label = dict(zip(tree.labels, row_scores))
        ranked = _rank_labels(selected[row], by_label, registry)
        results.append(LabelScores(by_label, ranked, rejections.get(row)))
    return results


def apply_statistical_test(statistics: ColumnStatistics) -> dict[str, np.ndarray]:
    """The paper's substitute for the network (section 4.2.2): few distinct values make a category,
    and a category of numbers is ordinal."""
    limit = MAX_CATEGORICAL_DISTINCT_FRACTION * statistics.value_count
    is_categorical = (statistics.value_count > 0) & (statistics.distinct_count <= limit)
    return {"categorical": is_categorical, "ordinal": is_categorical & statistics.is_numeric}


def _rank_labels(labels: list[str], scores: dict[str, float], registry: LabelRegistry) -> list[str]:
    def get_rank(label: str) -> tuple[float, int, float]:
        path = registry.tree.get_path_to_root(label)
        return -scores[path[-1]], -len(path), -scores[label]

    return sorted(labels, key=get_rank)

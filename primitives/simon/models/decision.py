"""Label selection from scores, for columns and for documents."""

from __future__ import annotations

from itertools import compress

import numpy as np

from simon.models.tree import LabelTree

# Sorted by distance from 0.5, so that a tie keeps the default threshold.
_CANDIDATE_THRESHOLDS = sorted(
    (step / 40 for step in range(2, 39)), key=lambda value: abs(value - 0.5)
)


def select_labels(
    scores: np.ndarray,
    thresholds: np.ndarray | float,
    tree: LabelTree,
    entropy_floor: float | None = None,
) -> np.ndarray:
    """Return the mask of the labels that reach their threshold, and their ancestors.

    An `entropy_floor` enables the T-Criterion: a row in which no label reaches its threshold
    gets its highest-scoring label, unless the entropy of its scores is below `entropy_floor`,
    which means that the model confidently rejects every label.
    """
    selected = scores >= thresholds
    if entropy_floor is not None:
        rows = np.flatnonzero(~selected.any(axis=1))
        rows = rows[compute_entropy(scores[rows]) >= entropy_floor]
        selected[rows, scores[rows].argmax(axis=1)] = True
    return tree.propagate_to_ancestors(selected)


def compute_entropy(scores: np.ndarray) -> np.ndarray:
    """Return the sum of -p ln p over each row's scores."""
    return -(scores * np.log(np.clip(scores, 1e-30, 1))).sum(axis=1)


def tune_thresholds(
    scores: np.ndarray, truth: np.ndarray, tree: LabelTree, entropy_floor: float | None = None
) -> np.ndarray:
    """Return one threshold per label: the one that maximizes micro-F1 at the label's depth.

    Depths are tuned from the roots down, each on the labels at that depth and above. Labels of
    one depth share a threshold because most have too few examples to tune their own.
    """
    depths = np.array([len(tree.get_path_to_root(label)) for label in tree.labels])
    thresholds = np.full(len(depths), 0.5)
    for depth in np.unique(depths):
        is_upper, is_level = depths <= depth, depths == depth
        upper_tree = LabelTree(
            {name: tree.parents[name] for name in compress(tree.labels, is_upper)}
        )
        upper_scores, upper_truth = scores[:, is_upper], truth[:, is_upper]
        half_f1_scores = []
        for candidate in _CANDIDATE_THRESHOLDS:
            thresholds[is_level] = candidate
            selected = select_labels(upper_scores, thresholds[is_upper], upper_tree, entropy_floor)
            half_f1_scores.append(
                (selected & upper_truth).sum() / max(selected.sum() + upper_truth.sum(), 1)
            )
        thresholds[is_level] = _CANDIDATE_THRESHOLDS[np.argmax(half_f1_scores)]
    return thresholds

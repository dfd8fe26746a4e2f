"""Converts the margins of a linear or kernel model to probabilities."""

from __future__ import annotations

import numpy as np


def calibrate_margins(margins: np.ndarray, calibration: np.ndarray) -> np.ndarray:
    """Apply a sigmoid to a linear function of each margin and the document's maximum margin.

    `calibration` has a column per label and four rows: the weight of the label's margin, the weight
    of the document's maximum margin at the label's tree depth, an offset, and that depth.
    """
    margin_weight, max_weight, offset, depths = calibration
    distinct, depth_indices = np.unique(depths, return_inverse=True)
    maxima = np.stack([margins[:, depths == depth].max(axis=1) for depth in distinct], axis=1)
    logits = margins * margin_weight + maxima.take(depth_indices, axis=1) * max_weight + offset
    # Not scipy.special.expit, whose import takes longer than scoring thousands of documents.
    return 1 / (1 + np.exp(-np.maximum(logits, -80)))

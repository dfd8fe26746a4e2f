"""Learning a user's own labels on the frozen encoder, with NumPy alone.

The method is kernel ridge regression on the user's examples and on the model's background of
varied columns. Its closed form also gives leave-one-out scores. They set each label's threshold,
and identify the background columns that are themselves of the user's type.
"""

from __future__ import annotations

import json
import warnings
from dataclasses import replace
from functools import cached_property
from typing import Sequence

import numpy as np

from simon.columns.features.embedding import ColumnEmbedder, ColumnFeatures
from simon.columns.inference.training_set import TrainingSet, check_min_examples
from simon.columns.labels.builtin import STRUCTURAL_LABELS
from simon.errors import InputError
from simon.models.folder import ModelFolder, serialize_npz

HEAD_FILE = "head.npz"
MAX_EXAMPLES = 4000  # Time is cubic in the number of examples.

_PARAMETER_KEYS = ("weights", "slopes", "cuts")
_KERNEL_GAMMA = 1.5
_EXAMPLE_RIDGE, _BACKGROUND_RIDGE = 0.1, 0.5  # The background's labels are unchecked.
_ITERATION_COUNT = 3
_SLOPE = 8.0
_POSITIVE_WEIGHT = 6.0  # The examples are far fewer than the background columns.
# A background column with the examples' built-in label is excluded from the negatives if it
# reaches this fraction of the median example's score.
_UNLABELLED_POSITIVE_FRACTION = 0.3


class Background:
    """Varied training columns, which serve as negatives for a new label."""

    def __init__(self, folder: ModelFolder) -> None:
        arrays = folder.load_arrays("background.npz")
        self.features = ColumnFeatures(arrays["embeddings"], arrays["runs"])
        self.embedder = ColumnEmbedder(self.features)
        semantic_labels = [label not in STRUCTURAL_LABELS for label in folder.settings["labels"]]
        self.semantic_labels = arrays["labels"][:, semantic_labels]


class Head:
    """The labels that a model learned by `fit`, and the features of their examples."""

    def __init__(self, folder: ModelFolder, background: Background) -> None:
        arrays = folder.load_arrays(HEAD_FILE)
        self.labels: Sequence[str] = folder.settings["taught"]
        self.features = ColumnFeatures(arrays["embeddings"], arrays["runs"])
        self.examples = {
            key: frozenset(labels) for key, labels in json.loads(str(arrays["examples"])).items()
        }
        self._background = background
        self._weights, self._slopes, self._thresholds = (arrays[name] for name in _PARAMETER_KEYS)

    def score_columns(self, features: ColumnFeatures) -> np.ndarray:
        """A matrix of columns by `labels`.

        Labels that no example has together exclude each other: the higher margin wins.
        """
        kernel = _compute_kernel(self._background.embedder.embed_columns(features), self._vectors)
        margins = (kernel @ self._weights).astype(np.float64)
        scores = _compute_sigmoid(self._slopes * (margins - self._thresholds))
        accepted_margins = np.where(margins >= self._thresholds, margins, -np.inf)
        for label, is_exclusive in enumerate(self._exclusion_matrix):
            lead = margins[:, label] - accepted_margins[:, is_exclusive].max(
                axis=1, initial=-np.inf
            )
            scores[:, label] *= np.where(lead < 0, _compute_sigmoid(_SLOPE * lead), 1)
        return scores

    @cached_property
    def _vectors(self) -> np.ndarray:
        references = ColumnFeatures.concat([self.features, self._background.features])
        return self._background.embedder.embed_columns(references)

    @cached_property
    def _exclusion_matrix(self) -> np.ndarray:
        targets = _build_targets(list(self.examples.values()), self.labels)
        return ~(targets.T @ targets)


def fit_head(
    folder: ModelFolder,
    background: Background,
    head: Head | None,
    training_set: TrainingSet,
    features: ColumnFeatures,
    fixed_labels: frozenset[str],
) -> ModelFolder:
    """Return `folder` with a head for the labels of `training_set` and of the existing `head`.

    `features` has a row for each example. Labels in `fixed_labels` are ignored.

    Raises:
        InputError: No label is new, a label has too few examples, or there are too many.
    """
    examples = {
        key: labels - fixed_labels for key, labels in zip(training_set.keys, training_set.labels)
    }
    if head:
        kept = {key: labels for key, labels in head.examples.items() if key not in examples}
        earlier = head.features.take(np.array([key in kept for key in head.examples]))
        examples, features = {**kept, **examples}, ColumnFeatures.concat([earlier, features])
    labels = sorted(frozenset().union(*examples.values()))
    if not labels:
        raise InputError(
            "no example has a new label; the model's own labels keep their answers unless "
            "you fine-tune"
        )
    check_min_examples(labels, list(examples.values()))
    if len(examples) > MAX_EXAMPLES:
        raise InputError(
            f"{len(examples):,} examples are more than the {MAX_EXAMPLES:,} that fit takes; "
            "give fewer, or use `simon train`"
        )

    parameters = _fit_parameters(
        features, _build_targets(list(examples.values()), labels), background, labels
    )
    serialized = json.dumps(
        {key: sorted(example_labels) for key, example_labels in examples.items()}
    )
    arrays = {
        **features.to_arrays(),
        "examples": serialized,
        **dict(zip(_PARAMETER_KEYS, parameters)),
    }
    return replace(
        folder,
        settings={**folder.settings, "taught": labels},
        files={**folder.files, HEAD_FILE: serialize_npz(arrays)},
    )


class _KernelRidge:
    """Kernel ridge regression over the examples, and after them the background."""

    def __init__(self, features: ColumnFeatures, background: Background) -> None:
        vectors = background.embedder.embed_columns(
            ColumnFeatures.concat([features, background.features])
        )
        self.kernel = _compute_kernel(vectors, vectors).astype(np.float64)
        self.is_example = np.arange(len(vectors)) < len(features)
        ridges = np.where(self.is_example, _EXAMPLE_RIDGE, _BACKGROUND_RIDGE)
        self._inverse = np.linalg.inv(self.kernel + np.diag(ridges))

    def solve(self, targets: np.ndarray, is_excluded: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights, and each row's leave-one-out score, without the rows in `is_excluded`."""
        # Downdating the inverse costs far less than inverting again.
        rows = self._inverse[is_excluded]
        correction = np.linalg.solve(rows[:, is_excluded], rows)
        weights = self._inverse @ targets
        weights -= correction.T @ weights[is_excluded]
        diagonal = self._inverse.diagonal() - (correction * rows).sum(axis=0)
        loo_scores = targets - weights / np.where(is_excluded, 1, diagonal)
        loo_scores[is_excluded] = self.kernel[is_excluded] @ weights
        return weights, loo_scores


def _fit_parameters(
    features: ColumnFeatures, targets: np.ndarray, background: Background, labels: Sequence[str]
) -> list[np.ndarray]:
    """For each label, the weights that map a row of the kernel to a margin, and the slope and the
    threshold that map the margin to a logit."""
    regression = _KernelRidge(features, background)
    neighbours = regression.kernel[: len(features), len(features) :].argmax(axis=1)
    parameters = []
    for label, has_label in zip(labels, targets.T):
        semantic_labels = background.semantic_labels[neighbours[has_label]].mean(axis=0) >= 0.5
        same_type_mask = background.semantic_labels[:, semantic_labels].any(axis=1)
        parameters.append(_fit_label(label, regression, has_label, same_type_mask))
    weights, slopes, thresholds = (np.array(part, np.float32).T for part in zip(*parameters))
    # Similar labels divide a column's margin among themselves, so each needs less of it.
    return [weights, slopes, thresholds / len(labels) ** 0.25]


def _fit_label(
    label: str, regression: _KernelRidge, has_label: np.ndarray, same_type_mask: np.ndarray
) -> tuple[np.ndarray, float, float]:
    is_positive = np.append(has_label, np.zeros(len(same_type_mask), bool))
    is_excluded = np.zeros(len(is_positive), bool)
    for _ in range(_ITERATION_COUNT):
        weights, scores = regression.solve(is_positive.astype(np.float64), is_excluded)
        median_score = max(float(np.median(scores[is_positive])), 0.1)
        is_excluded[len(has_label) :] = same_type_mask & (
            scores[len(has_label) :] > _UNLABELLED_POSITIVE_FRACTION * median_score
        )

    # The threshold with the least log-loss on the leave-one-out scores.
    thresholds = np.linspace(0.15, 0.7, 45)
    logits = _SLOPE * (scores[:, None] / median_score - thresholds)
    losses = np.logaddexp(0, logits) - is_positive[:, None] * logits
    best = (np.where(is_positive, _POSITIVE_WEIGHT, ~is_excluded) @ losses).argmin()
    _warn_if_inconsistent(label, logits[: len(has_label), best] > 0, has_label)
    return weights, _SLOPE / median_score, median_score * thresholds[best]


def _warn_if_inconsistent(label: str, is_predicted: np.ndarray, has_label: np.ndarray) -> None:
    true_positives, false_positives = (
        int((is_predicted & has_label).sum()),
        int((is_predicted & ~has_label).sum()),
    )
    if 2 * true_positives < has_label.sum() or false_positives >= true_positives:
        warnings.warn(
            f"the examples of {label!r} have little in common, or others contradict them: left "
            f"out in turn, {true_positives} of its {has_label.sum()} are recognised, "
            f"and {false_positives} without the "
            "label are taken for it",
            stacklevel=7,
        )


def _compute_kernel(vectors: np.ndarray, references: np.ndarray) -> np.ndarray:
    return np.exp(_KERNEL_GAMMA * (vectors @ references.T - 1))


def _compute_sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logits))


def _build_targets(examples: Sequence[frozenset[str]], labels: Sequence[str]) -> np.ndarray:
    return np.array([[label in example for label in labels] for example in examples])

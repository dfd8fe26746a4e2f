"""One linear SVM for each label, and the calibration of their margins."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any, Mapping

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from simon.models.folder import ModelFolder, serialize_npz
from simon.text.calibration import calibrate_margins
from simon.text.decision import Task

_SMOOTHING = 0.25
_DEFAULT_SLOPE = 4.0
_MAX_CALIBRATION_SAMPLES = 1_000_000


@dataclass(frozen=True)
class OneVsRestSvm:
    """`weights` has the shape (features, labels), and `intercepts` one value per label."""

    weights: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def fit(
        cls, features: Any, targets: np.ndarray, cost: float, nb_exponent: float = 0
    ) -> OneVsRestSvm:
        """Fit each label's SVM on features scaled by |naive Bayes log ratio| ** `nb_exponent`."""
        matrix = sparse.csr_matrix(features, dtype=np.float64)
        weights = np.zeros((targets.shape[1], matrix.shape[1]), np.float32)
        intercepts = np.where(targets[0], 1, -1).astype(np.float32)
        frequencies, scaled = matrix.getnnz(axis=0), matrix.copy()
        for label in np.flatnonzero(targets.any(axis=0) & ~targets.all(axis=0)):
            scale = np.ones(matrix.shape[1])
            if nb_exponent and matrix.nnz:
                scale = (
                    _compute_log_ratios(matrix[targets[:, label]].getnnz(axis=0), frequencies)
                    ** nb_exponent
                )
                scale /= np.sqrt(frequencies @ scale**2 / matrix.nnz)
                scaled.data = matrix.data * scale.take(matrix.indices)
            with warnings.catch_warnings():
                # Duplicate documents with different labels prevent convergence, harmlessly.
                warnings.simplefilter("ignore", ConvergenceWarning)
                estimator = LinearSVC(C=cost, tol=0.1, dual=True, max_iter=100, random_state=0)
                estimator.fit(scaled, targets[:, label])
            weights[label], intercepts[label] = estimator.coef_[0] * scale, estimator.intercept_[0]
        return cls(np.ascontiguousarray(weights.T), intercepts)

    def compute_margins(self, features: Any) -> np.ndarray:
        return features @ self.weights + self.intercepts

    def to_archive(
        self, features: ModelFolder, calibration: np.ndarray, settings: Mapping[str, Any]
    ) -> ModelFolder:
        """Serialize these SVMs together with the vectorizer `features`."""
        weights = self.weights.astype(np.float16)
        weights[np.abs(weights) < 1e-3] = 0  # Too small to matter, and zeros compress well.
        arrays = {"weights": weights, "intercepts": self.intercepts, "calibration": calibration}
        files = {**features.files, "linear.npz": serialize_npz(arrays)}
        return ModelFolder(features.kind, {**features.settings, **settings}, files)


def fit_calibration(margins: np.ndarray, targets: np.ndarray, task: Task) -> np.ndarray:
    """Fit the parameters of `calibrate_margins` on held-out margins, per tree depth."""
    levels = np.array([len(task.tree.get_path_to_root(label)) for label in task.tree.labels])
    calibration = np.tile(levels.astype(np.float32), (4, 1))
    for level in np.unique(levels):
        mask = levels == level
        calibration[:3, mask] = _fit_level(margins[:, mask], targets[:, mask], task.priors[mask])
    return calibration


def _fit_level(margins: np.ndarray, targets: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Fit one logistic regression from margins to probabilities, shared by these labels.

    Its inputs are the margin, the document's maximum margin and the label's log prior. A rare
    label's margins are biased low, and it has too few examples to tune a threshold of its own.
    """
    rows = slice(None, None, 1 + margins.size // _MAX_CALIBRATION_SAMPLES)
    sample, log_priors = margins[rows].astype(np.float64), np.log(priors / priors.max())
    maxima = sample.max(axis=1, keepdims=True)
    inputs = np.stack(
        np.broadcast_arrays(sample, sample * log_priors, maxima, log_priors, 1.0)
    ).reshape(5, -1)
    outcomes = targets[rows].ravel()
    # L2 regularization towards the default sigmoid keeps the fit stable on few documents.
    default = np.array([_DEFAULT_SLOPE, 0, 0, 0, 0])
    penalty = np.eye(5) * (1 + 100 / len(sample))
    theta = default.copy()
    for _ in range(30):
        probabilities = expit(theta @ inputs)
        gradient = inputs @ (probabilities - outcomes) + penalty @ (theta - default)
        step = np.linalg.solve(
            (inputs * (probabilities * (1 - probabilities))) @ inputs.T + penalty, gradient
        )
        theta -= step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 0.01:
            break
    slopes = np.maximum(theta[0] + theta[1] * log_priors, 1)
    return np.array(np.broadcast_arrays(slopes, theta[2], theta[3] * log_priors + theta[4]))


def score_margins(margins: np.ndarray, targets: np.ndarray, task: Task) -> float:
    return task.compute_tuned_f1(
        calibrate_margins(margins, fit_calibration(margins, targets, task)), targets
    )


def _compute_log_ratios(label_frequencies: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """The absolute naive Bayes log-count ratio of each feature."""
    positive, negative = (
        label_frequencies + _SMOOTHING,
        frequencies - label_frequencies + _SMOOTHING,
    )
    return np.abs(np.log(positive / positive.sum() * negative.sum() / negative)) + 1e-3

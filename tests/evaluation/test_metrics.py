import numpy as np
import pytest
from simon.evaluation.metrics import Metrics, Reliability, build_label_matrix


def test_metrics_match_papers_definitions():
    truth = build_label_matrix([["a"], ["a", "b"], ["b"], []], "ab")
    predicted = build_label_matrix([["a"], ["a"], ["a"], []], "ab")
    metrics = Metrics.from_matrices(truth, predicted, "ab")
    overall = metrics.overall
    assert (overall.precision, overall.recall, overall.binary_accuracy) == (2 / 3, 1 / 2, 5 / 8)
    assert (overall.f1, metrics.macro_f1) == pytest.approx((4 / 7, 0.4))


def test_metrics_ignore_unknown_targets():
    truth, predicted = np.array([[True], [False]]), np.array([[True], [True]])
    assert Metrics.from_matrices(truth, predicted, "a", known=truth).overall.f1 == 1


def test_calibration_error_is_weighted_mean_gap_of_scores_above_0_1():
    scores, truth = np.array([0.05, 0.35, 0.95, 0.95, 0.95]), np.array([1, 0, 1, 1, 0])
    assert Reliability.from_scores(scores, truth).error == pytest.approx(
        (0.35 + 3 * (0.95 - 2 / 3)) / 4
    )

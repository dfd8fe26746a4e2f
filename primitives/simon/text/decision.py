"""Decision rules, which select labels from scores, and their tuning."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence, Union

import numpy as np

from simon.evaluation.metrics import Metrics
from simon.models.decision import select_labels, tune_thresholds
from simon.models.tree import LabelTree

PAPER_THRESHOLD = 0.5
PAPER_ENTROPY_FLOOR = 0.1


@dataclass(frozen=True)
class SingleLabelRule:
    """Selects the highest-scoring label. Normalized scores sum to 1."""

    label_weights: Sequence[float]
    """Score multipliers, above 1 for rare labels."""

    def normalize(self, raw_scores: np.ndarray) -> np.ndarray:
        weighted = np.maximum(raw_scores, 1e-30) * np.array(self.label_weights, np.float32)
        return weighted / weighted.sum(axis=1, keepdims=True)

    def select(self, scores: np.ndarray, tree: LabelTree) -> np.ndarray:
        return select_labels(scores, np.inf, tree, entropy_floor=0)


@dataclass(frozen=True)
class MultiLabelRule:
    """Selects the labels that reach their thresholds, with the T-Criterion as the fallback."""

    thresholds: Sequence[float]
    entropy_floor: float | None

    def normalize(self, raw_scores: np.ndarray) -> np.ndarray:
        return raw_scores

    def select(self, scores: np.ndarray, tree: LabelTree) -> np.ndarray:
        thresholds = np.array(self.thresholds, np.float32)
        # Column-major order is faster, because the tree is traversed one label at a time.
        return select_labels(np.asfortranarray(scores), thresholds, tree, self.entropy_floor)


DecisionRule = Union[SingleLabelRule, MultiLabelRule]


@dataclass(frozen=True)
class Task:
    """The label tree and the label statistics of the training documents."""

    tree: LabelTree
    priors: np.ndarray
    """The smoothed fraction of documents that have each label."""
    is_single_label: bool
    is_always_labelled: bool

    @classmethod
    def from_targets(cls, targets: np.ndarray, tree: LabelTree) -> Task:
        priors = (targets.sum(axis=0) + 0.5) / (len(targets) + 1)
        counts = targets.sum(axis=1)
        return cls(tree, priors, bool((counts == 1).all()), bool(counts.all()))

    @property
    def metric_name(self) -> str:
        return "macro-F1" if self.is_single_label else "micro-F1"

    def compute_f1(self, rule: DecisionRule, raw_scores: np.ndarray, targets: np.ndarray) -> float:
        selected = rule.select(rule.normalize(raw_scores), self.tree)
        metrics = Metrics.from_matrices(targets, selected, self.tree.labels)
        return metrics.macro_f1 if self.is_single_label else metrics.overall.f1

    def make_default_rule(self) -> DecisionRule:
        if self.is_single_label:
            return SingleLabelRule([1.0] * len(self.priors))
        return MultiLabelRule([PAPER_THRESHOLD] * len(self.priors), PAPER_ENTROPY_FLOOR)

    def tune_rule(self, raw_scores: np.ndarray, targets: np.ndarray) -> DecisionRule:
        """The rule with the highest F1 on these held-out scores."""
        raw_scores, targets = np.asfortranarray(raw_scores), np.asfortranarray(targets)
        candidates: list[DecisionRule]
        if self.is_single_label:
            inverse_priors = self.priors.max() / self.priors
            candidates = [
                SingleLabelRule((inverse_priors**power).tolist())
                for power in (0, 0.25, 0.5, 0.75, 1)
            ]
        else:
            candidates = [
                MultiLabelRule(
                    tune_thresholds(raw_scores, targets, self.tree, floor).tolist(), floor
                )
                for floor in ([0.0] if self.is_always_labelled else [None, PAPER_ENTROPY_FLOOR])
            ]
        return max(candidates, key=lambda rule: self.compute_f1(rule, raw_scores, targets))

    def compute_tuned_f1(self, raw_scores: np.ndarray, targets: np.ndarray) -> float:
        return self.compute_f1(self.tune_rule(raw_scores, targets), raw_scores, targets)

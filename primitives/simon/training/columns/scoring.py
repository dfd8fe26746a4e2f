"""How well a model labels columns whose labels are known."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import groupby
from typing import Sequence

import numpy as np

from simon.columns.inference.model import ColumnModel
from simon.columns.inference.pipeline import annotate_source
from simon.columns.results import ColumnAnnotation
from simon.evaluation.metrics import Metrics, Reliability, build_label_matrix
from simon.models.tree import LabelTree
from simon.training.columns import dataset
from simon.training.examples import LabelledColumn, build_table


@dataclass(frozen=True)
class Evaluation:
    """Matrices of columns by `labels`."""

    labels: Sequence[str]
    targets: np.ndarray
    is_known: np.ndarray
    """The mask of the known targets."""
    predicted: np.ndarray
    scores: np.ndarray
    """An annotation's own score for a label that it gives, and the network's for the rest."""

    @property
    def metrics(self) -> Metrics:
        return Metrics.from_matrices(self.targets, self.predicted, self.labels, self.is_known)

    @property
    def reliability(self) -> Reliability:
        """Of the scores that users see: those of the labels that were given."""
        is_shown = self.predicted & self.is_known
        return Reliability.from_scores(self.scores[is_shown], self.targets[is_shown])

    def select_labels(self, labels: Sequence[str]) -> Evaluation:
        indices = [self.labels.index(label) for label in labels]
        matrices = self.targets, self.is_known, self.predicted, self.scores
        return Evaluation(labels, *(matrix[:, indices] for matrix in matrices))


def evaluate_model(
    model: ColumnModel,
    columns: Sequence[LabelledColumn],
    tree: LabelTree,
    use_names: bool = True,
    statistical: bool = False,
) -> Evaluation:
    """Annotate the table of each of `columns`, and compare the labels of `tree` with theirs."""
    annotations: list[ColumnAnnotation] = []
    labels, network_scores = tree.labels, []
    for name, members in groupby(columns, lambda column: column.table):
        # Columns without a table are independent, so each is annotated alone.
        for table in map(build_table, [list(members)] if name else zip(members)):
            annotations += annotate_source(model, table, use_names, statistical=statistical)
            network_scores.append(model.scores(table, use_names))
    predicted = build_label_matrix((annotation.labels for annotation in annotations), labels)
    scores = np.zeros(predicted.shape)
    scores[:, [tree.index[label] for label in model.labels]] = np.vstack(network_scores)
    for index, annotation in enumerate(annotations):
        for label, score in annotation.scores.items():
            scores[index, tree.index[label]] = score
    return Evaluation(labels, *dataset.compute_targets(columns, tree), predicted, scores)

"""Scoring a text classifier on labelled documents."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Sequence

import numpy as np

from simon.errors import InputError
from simon.evaluation.metrics import Metrics, build_label_matrix
from simon.models.tree import LabelTree
from simon.text.documents import Document

if TYPE_CHECKING:
    from simon.text.classifier import TextClassifier


@dataclass(frozen=True)
class Evaluation:
    summary: dict[str, float]
    metrics: Metrics
    unknown_labels: dict[str, str]
    """The first location of each label that the model lacks. These count as false negatives."""


def evaluate(classifier: TextClassifier, documents: Sequence[Document]) -> Evaluation:
    """Score `classifier` on `documents`. Raises `InputError` if they are empty or unlabelled."""
    if not documents:
        raise InputError("there are no documents to evaluate on")
    tree = classifier.tree if classifier.has_hierarchy else None
    label_sets = get_true_labels(documents, tree)
    unknown: dict[str, str] = {}
    for document, label_set in zip(documents, label_sets):
        for label in sorted(label_set.difference(classifier.tree.index)):
            unknown.setdefault(label, document.location)
    labels = [*classifier.labels, *unknown]
    targets = build_label_matrix(label_sets, labels)
    selected = np.pad(classifier.predictions(documents).selected, [(0, 0), (0, len(unknown))])
    metrics = Metrics.from_matrices(targets, selected, labels)
    summary = {
        "documents": len(documents),
        "accuracy": float((targets == selected).all(axis=1).mean()),
        "precision": metrics.overall.precision,
        "recall": metrics.overall.recall,
        "micro_f1": metrics.overall.f1,
        "macro_f1": metrics.macro_f1,
    }
    if tree:
        roots = {label: metrics.per_label[label] for label in labels if not tree.parents[label]}
        summary["root_micro_f1"] = Metrics(roots).overall.f1
    return Evaluation(summary, metrics, unknown)


def get_true_labels(documents: Sequence[Document], tree: LabelTree | None) -> list[set[str]]:
    """Each document's labels and their ancestors. Raises `InputError` on one not in `tree`."""
    label_sets = []
    for document in documents:
        if document.labels is None:
            raise document.make_error(
                "the document has no labels: expected a `labels` key, or a column named `label` or "
                "`labels`; for a table without a header, pass `header=False`"
            )
        for label in document.labels:
            if tree and label not in tree.index:
                raise document.make_error(f"the label {label!r} is not in the label tree")
        label_sets.append(tree.include_ancestors(document.labels) if tree else set(document.labels))
    return label_sets

"""Validated training documents, with their targets and splits."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from typing import Sequence, Tuple
from unicodedata import normalize

import numpy as np

from simon.errors import InputError
from simon.evaluation.metrics import build_label_matrix
from simon.models.folder import ModelFolder
from simon.models.tree import LabelTree
from simon.text.decision import Task
from simon.text.documents import Document, Texts, collect_texts, select_fields
from simon.text.evaluation import get_true_labels

FOLD_COUNT = 5
MIN_HELD_OUT_COUNT = 1500
MAX_LABELS = 10_000
_MAX_UNLABELLED_FRACTION = 0.05

Split = Tuple[np.ndarray, np.ndarray]
"""The training row indices and the held-out row indices."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Corpus:
    texts: Texts
    targets: np.ndarray
    task: Task
    splits: Sequence[Split]
    """One split for the dev documents, or else random folds."""
    seed: int

    @classmethod
    def from_documents(
        cls,
        training: Sequence[Document],
        dev: Sequence[Document] | None = None,
        hierarchy: LabelTree | None = None,
        fields: Sequence[str] | None = None,
        seed: int = 0,
    ) -> Corpus:
        if len(training) < 2:
            raise InputError(f"training needs at least 2 documents, and there are {len(training)}")
        if dev is not None and not dev:
            raise InputError("there are no dev documents")
        if not 0 <= seed < 2**31:
            raise InputError(f"the seed must lie between 0 and {2**31 - 1}, not {seed}")
        training, dev = _drop_unlabelled(training), dev and _drop_unlabelled(dev)
        documents = [*training, *(dev or [])]
        label_sets = get_true_labels(documents, hierarchy)
        names = fields or select_fields(training)
        if not names:
            raise training[0].make_error("the document has no fields")
        texts = collect_texts(documents, names)
        if not any(map(str.strip, texts.join_fields()[: len(training)])):
            raise InputError("every training document is empty")
        tree = hierarchy or LabelTree(dict.fromkeys(sorted(set().union(*label_sets))))
        if len(tree.labels) > MAX_LABELS:
            raise InputError(f"there are {len(tree.labels):,} labels; the limit is {MAX_LABELS:,}")
        _warn_similar_labels(tree.labels)
        if dev and not hierarchy:
            _warn_unseen_labels(dev, set().union(*label_sets[: len(training)]))
        targets = build_label_matrix(label_sets, tree.labels)
        if (targets == targets[0]).all():
            raise InputError("every document has the same labels, so there is nothing to learn")
        rows = np.arange(len(documents))
        splits = (
            [(rows[: len(training)], rows[len(training) :])] if dev else make_folds(len(rows), seed)
        )
        return cls(texts, targets, Task.from_targets(targets, tree), splits, seed)


@dataclass(frozen=True)
class Member:
    """A fitted ensemble member and its scores for held-out documents."""

    archive: ModelFolder
    held_out_scores: np.ndarray
    """A row for each held-out document of the first splits, in order."""


def make_folds(row_count: int, seed: int) -> list[Split]:
    """Disjoint random folds, until `MIN_HELD_OUT_COUNT` rows or all rows are held out."""
    order = np.random.default_rng(seed).permutation(row_count)
    folds = np.array_split(order, min(FOLD_COUNT, row_count))
    fold_count = -(-MIN_HELD_OUT_COUNT // len(folds[0]))
    return [(np.setdiff1d(order, fold), fold) for fold in folds[:fold_count]]


def get_held_out_targets(corpus: Corpus) -> np.ndarray:
    return np.concatenate([corpus.targets[held_out] for _, held_out in corpus.splits])


def _drop_unlabelled(documents: Sequence[Document]) -> Sequence[Document]:
    """Drop documents without a label if they are rare and no document has several labels."""
    unlabelled = [document for document in documents if document.labels == ()]
    is_multi_label = any(len(document.labels or ()) > 1 for document in documents)
    if (
        not unlabelled
        or is_multi_label
        or len(unlabelled) > _MAX_UNLABELLED_FRACTION * len(documents)
    ):
        return documents
    _log.warning(
        "skipped %d documents without a label (first: %s)", len(unlabelled), unlabelled[0].location
    )
    return [document for document in documents if document.labels != ()]


def _warn_unseen_labels(dev: Sequence[Document], known: set[str]) -> None:
    for document in dev:
        for label in sorted(set(document.labels or ()) - known):
            _log.warning("%s: no training document has the label %r", document.location, label)
            known.add(label)


def _warn_similar_labels(labels: Sequence[str]) -> None:
    spellings: dict[str, str] = {}
    for label in labels:
        first = spellings.setdefault(normalize("NFKC", label).casefold().rstrip("."), label)
        if first != label:
            _log.warning("%r and %r are learned as two labels; is one mistyped?", first, label)

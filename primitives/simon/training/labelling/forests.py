"""The paper's labeller (section 3.4): a one-vs-rest random forest for each base label."""

from __future__ import annotations

from itertools import compress
from typing import Sequence

import numpy as np
import pyarrow.compute as pc
from sklearn.ensemble import RandomForestClassifier

from simon.columns.inference.constraints import apply_statistical_test
from simon.columns.labels.builtin import BASE_LABELS
from simon.columns.profiling.batches import DistinctValueBatch, count_columns
from simon.columns.profiling.statistics import compute_statistics
from simon.tables.table import Table
from simon.training import synthetic
from simon.training.examples import build_table
from simon.training.labelling.proposals import compute_confidences

_CHARACTER_CLASSES = (r"\p{Nd}", r"\pL", r"[\pP\pS]")


class ForestProposer:
    """A `Proposer` that is trained on `column_count` synthetic columns when it is created."""

    def __init__(self, column_count: int = 3000, seed: int = 0) -> None:
        examples = list(synthetic.generate(BASE_LABELS, column_count, seed))
        features = _compute_features(count_columns(build_table(examples).columns))
        self._forests = {
            label.name: RandomForestClassifier(50, random_state=seed).fit(
                features, [label.name in column.labels for column in examples]
            )
            for label in BASE_LABELS
        }

    def __call__(self, table: Table) -> list[tuple[Sequence[str], float]]:
        batch = count_columns(table.columns)
        features, statistics = _compute_features(batch), compute_statistics(batch)
        scores = np.array(
            [forest.predict_proba(features)[:, 1] for forest in self._forests.values()]
        ).T
        is_predicted = (scores >= 0.5) & (statistics.value_count > 0)[:, None]
        # As in section 3.3, a count of distinct values adds the two labels for categories.
        masks = {**dict(zip(self._forests, is_predicted.T)), **apply_statistical_test(statistics)}
        labels = [list(compress(masks, row)) for row in zip(*masks.values())]
        return list(zip(labels, compute_confidences(scores)))


def _compute_features(batch: DistinctValueBatch) -> np.ndarray:
    """Return each column's mean number of digits, letters and punctuation marks per cell."""
    counts = [pc.count_substring_regex(batch.values, pattern) for pattern in _CHARACTER_CLASSES]
    totals = [batch.reduce_by_column(count.to_numpy() * batch.counts) for count in counts]
    return np.asarray((totals / np.maximum(batch.reduce_by_column(batch.counts), 1)).T)

"""The call to the column model that every profiler makes."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Mapping

import numpy as np
import pandas as pd
from d3m import container

from simon.columns.classifier import ColumnClassifier
from simon.columns.inference.overrides import Overrides, parse_overrides
from simon.columns.results import ColumnAnnotation
from simon.d3m.calls import check_timeout
from simon.d3m.frames import list_columns, read_columns
from simon.d3m.parse_specs import NUMBER_TYPES, complete_annotations
from simon.tables.table import Table


def load_model(hyperparams: Mapping[str, Any]) -> ColumnClassifier:
    """The model that the `model` hyperparameter names, with the declared `labels`."""
    return ColumnClassifier.load(hyperparams["model"]).declare(hyperparams["labels"])


def get_overrides(hyperparams: Mapping[str, Any]) -> dict[str | int, list[str]]:
    """The `overrides` hyperparameter, keyed by name: the annotated table may omit columns."""
    overrides = parse_overrides(filter(None, hyperparams["overrides"]))
    return {str(column): labels for column, labels in overrides.items()}


def annotate_table(
    table: Table, model: ColumnClassifier, hyperparams: Mapping[str, Any], overrides: Overrides
) -> list[ColumnAnnotation]:
    """Annotate `table` with the settings in a profiler's `hyperparams`."""
    check_timeout()
    max_rows = hyperparams["max_rows"]
    sample = table
    if max_rows is not None and table.rows > max_rows:
        rows = np.linspace(0, table.rows - 1, max_rows).astype(np.int64)
        sample = replace(table, columns=[cells.take(rows) for cells in table.columns])
    annotations = model.annotate(
        sample,
        hyperparams["use_names"],
        overrides,
        threshold=hyperparams["p_threshold"],
        statistical=hyperparams["statistical_classification"],
    )
    check_timeout()
    if sample is table:
        return list(annotations)
    # The sample decides the labels, but a cell outside it may decide the format.
    partial = {
        index: replace(column, dtype=None) if column.type in (*NUMBER_TYPES, "dateTime") else column
        for index, column in enumerate(annotations)
    }
    return list(complete_annotations(table, partial).values())


def build_metafeatures(
    frame: container.DataFrame, model: ColumnClassifier, hyperparams: Mapping[str, Any]
) -> container.DataFrame:
    """A row for each column of `frame`, with its labels and their scores."""
    table = read_columns(frame, list_columns(frame, frame.metadata))
    annotations = annotate_table(table, model, hyperparams, get_overrides(hyperparams))
    max_labels = None if hyperparams["multi_label_classification"] else 1
    fields = {
        "semantic types": [container.List(column.labels[:max_labels]) for column in annotations],
        "probabilities": [
            container.List([*column.scores.values()][:max_labels]) for column in annotations
        ],
        "column": [column.name for column in annotations],
        "type": [column.type for column in annotations],
        "reason": [column.reason for column in annotations],
    }
    return container.DataFrame(pd.DataFrame(fields), generate_metadata=True)

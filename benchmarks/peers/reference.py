"""The reference tables, whose columns have model-labelled roles and semantic labels."""

from __future__ import annotations

import gzip
import json
from collections import defaultdict
from pathlib import Path
from typing import Any, Iterable, NamedTuple, Sequence

import numpy as np
import pyarrow as pa
from simon.columns.labels.registry import build_label_tree
from simon.evaluation.metrics import ConfusionCounts, Metrics, build_label_matrix

ROLE_TYPES = {
    "quantity": {"integer", "real"},
    "category": {"categorical", "boolean"},
    "identifier": {"string", "categorical", "integer"},
    "datetime": {"dateTime"},
    "text": {"string"},
    "structured": {"string", "json", "realVector"},
}
"""The D3M types that are correct for each role."""


class ReferenceTable(NamedTuple):
    table: pa.Table
    records: list[dict[str, Any]]
    """One per column, with `roles`, `labels`, `label_required` and `scored`."""


def read_reference_tables(directory: Path) -> list[ReferenceTable]:
    """Read the `*.jsonl.gz` files of `directory`. Short columns are padded with blank cells."""
    records_by_table = defaultdict(list)
    for path in sorted(directory.glob("*.jsonl.gz")):
        for record in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
            records_by_table[record["table"]].append(record)
    if not records_by_table:
        raise SystemExit(f"{directory}: no reference records (*.jsonl.gz)")
    tables = []
    for records in records_by_table.values():
        row_count = max(len(record["values"]) for record in records)
        columns = [(record["values"] + [""] * row_count)[:row_count] for record in records]
        table = pa.table(columns, names=[record["name"] for record in records])
        tables.append(ReferenceTable(table, records))
    return tables


def score_labels(
    references: Sequence[ReferenceTable], predicted: Iterable[Iterable[Any]], labels: Sequence[str]
) -> ConfusionCounts:
    """Return the micro counts over `labels`, given the `predicted` labels of every column.

    A reference label implies its ancestors. One that is allowed but not required, or is one of
    several alternatives, counts neither way.
    """
    records = [record for reference in references for record in reference.records]
    tree = build_label_tree([label for record in records for label in record["labels"]])
    paths = [[set(tree.get_path_to_root(label)) for label in r["labels"]] for r in records]
    allowed = build_label_matrix((set().union(*row) for row in paths), labels)
    required = build_label_matrix((set.intersection(*row or [set()]) for row in paths), labels)
    required &= np.array([[record["label_required"]] for record in records], bool)
    known = (required | ~allowed) & np.array([[record["scored"]] for record in records], bool)
    predictions = build_label_matrix(predicted, labels)
    return Metrics.from_matrices(required, predictions, labels, known).overall

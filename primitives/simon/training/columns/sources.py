"""The labelled columns in the files and directories that a user names."""

from __future__ import annotations

from pathlib import Path
from typing import Iterator, Sequence

import numpy as np

from simon._utils.arrow import cast_to_text
from simon.columns.labels.builtin import STRUCTURAL_LABELS
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.errors import InputError
from simon.evaluation.datasets import Dataset, find_datasets, read_manual_types
from simon.training.columns.corpus import read_corpus
from simon.training.examples import LabelledColumn
from simon.training.labelling import read_sheet

_RECORD_SUFFIXES = (".jsonl", ".jsonl.gz")
_MAX_DATASET_ROWS = 3000


def read_labelled_columns(paths: Sequence[Path]) -> list[LabelledColumn]:
    """Read training columns.

    Args:
        paths: Each is a file of column records, a labelling sheet, a directory of files of column
            records, or else a directory with annotated D3M datasets at any depth.

    Raises:
        InputError: A path cannot be read, or holds no labelled column.
    """
    columns = []
    for path in paths:
        if not (path_columns := list(_read_path(path))):
            raise InputError(f"{path}: holds no labelled columns")
        columns += path_columns
    return columns


def _read_path(path: Path) -> Iterator[LabelledColumn]:
    if not path.is_dir():
        yield from (read_corpus if _has_records(path) else read_sheet)(path)
    elif files := sorted(filter(_has_records, path.iterdir())):
        for file in files:
            yield from read_corpus(file)
    else:
        try:
            datasets = find_datasets(path)
        except InputError as error:
            raise InputError(f"{path}: holds no .jsonl file and no D3M dataset") from error
        for dataset in datasets:
            yield from _read_dataset(dataset)


def _has_records(path: Path) -> bool:
    return path.name.lower().endswith(_RECORD_SUFFIXES)


def _read_dataset(dataset: Dataset) -> Iterator[LabelledColumn]:
    """Label each column by its `colType`, which says nothing of the semantic labels."""
    label_by_type: dict[str | None, str] = {}
    for spec in BUILTIN_LABELS.values():
        if spec.parent is None or BUILTIN_LABELS[spec.parent].type != spec.type:
            label_by_type.setdefault(spec.type, spec.name)
    unknown_labels = frozenset(BUILTIN_LABELS.keys() - STRUCTURAL_LABELS) | {"ordinal"}

    types, table = read_manual_types(dataset), dataset.read()
    for index, (name, column_type) in sorted(types.items()):
        if column_type in label_by_type and column_type != "unknown" and index < len(table.columns):
            cells = table.columns[index]
            if len(cells) > _MAX_DATASET_ROWS:
                rng = np.random.default_rng(0)
                cells = cells.take(rng.choice(len(cells), _MAX_DATASET_ROWS, replace=False))
            labels = frozenset([label_by_type[column_type]])
            companions = BUILTIN_LABELS[label_by_type[column_type]].compatible_labels
            unknown = unknown_labels.union(companions) - labels
            yield LabelledColumn(
                name, cast_to_text(cells).to_pylist(), labels, unknown, dataset.name
            )

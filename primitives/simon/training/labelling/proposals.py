"""Proposed labels for a user to correct."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, List, Sequence, Tuple

import numpy as np

from simon.columns.profiling.batches import count_columns
from simon.errors import InputError
from simon.tables.table import Table

Proposer = Callable[[Table], List[Tuple[Sequence[str], float]]]
"""Returns the labels of each column, and the confidence of its least confident decision."""

_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
_EXAMPLE_COUNT = 8


@dataclass(frozen=True)
class Proposal:
    """One column with its proposed labels: a row of the sheet."""

    file: Path
    column_index: int
    name: str
    cells: Sequence[str]
    """A sample, the most frequent first."""
    labels: Sequence[str]
    confidence: float


def find_csv_files(directory: Path) -> list[Path]:
    """Return the non-hidden CSV files at any depth below `directory`."""
    if not directory.is_dir():
        raise InputError(f"{directory}: {'not a' if directory.exists() else 'no such'} directory")
    paths = []
    for parent, subdirectories, names in os.walk(directory):
        subdirectories[:] = [name for name in subdirectories if not name.startswith(".")]
        paths += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(path for path in paths if path.name.lower().endswith(_SUFFIXES))


def propose_labels(file: Path, table: Table, proposer: Proposer) -> list[Proposal]:
    """Return a proposal for each column of `table`, which was read from `file`."""
    if not table.columns:
        return []
    batch = count_columns(table.columns)
    indices, columns = batch.sample_values(_EXAMPLE_COUNT)
    examples: list[list[str]] = [[] for _ in table.columns]
    for column_index, cell in zip(columns.tolist(), batch.raw_values.take(indices).to_pylist()):
        examples[column_index].append(cell)
    return [
        Proposal(
            file,
            column_index,
            table.names[column_index],
            examples[column_index],
            labels,
            confidence,
        )
        for column_index, (labels, confidence) in enumerate(proposer(table))
    ]


def compute_confidences(scores: np.ndarray) -> list[float]:
    """Return each row's lowest confidence over all labels, at most its highest score."""
    min_confidences = np.maximum(scores, 1 - scores).min(axis=1)
    return list(np.minimum(min_confidences, scores.max(axis=1)).tolist())

"""Training examples: as labelled columns, and as the tensors that a network reads."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping, Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import TEXT
from simon.tables.table import Table


@dataclass(frozen=True)
class LabelledColumn:
    """A training example. A label in neither `labels` nor `unknown_labels` is a negative."""

    name: str
    cells: Sequence[str]
    labels: frozenset[str]
    unknown_labels: frozenset[str] = frozenset()
    table: str = ""
    """All columns of one table belong to the same split."""
    source: str = ""
    is_validation: bool = False
    """Whether the publisher reserves the column for validation."""


def build_table(columns: Sequence[LabelledColumn]) -> Table:
    return Table(
        [column.name for column in columns], [pa.array(column.cells, TEXT) for column in columns]
    )


@dataclass(frozen=True)
class Examples:
    """Network inputs with their targets, a row for each example."""

    inputs: Mapping[str, np.ndarray]
    targets: np.ndarray
    weights: np.ndarray
    """The loss weight of each target: zero where the target is unknown."""

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, indices: np.ndarray) -> Examples:
        inputs = {name: tensor[indices] for name, tensor in self.inputs.items()}
        return Examples(inputs, self.targets[indices], self.weights[indices])

    def select_labels(self, indices: Sequence[int]) -> Examples:
        return Examples(self.inputs, self.targets[:, indices], self.weights[:, indices])

    @classmethod
    def concat(cls, parts: Sequence[Examples]) -> Examples:
        return cls(
            {
                name: np.concatenate([part.inputs[name] for part in parts])
                for name in parts[0].inputs
            },
            np.concatenate([part.targets for part in parts]),
            np.concatenate([part.weights for part in parts]),
        )

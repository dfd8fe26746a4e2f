"""Labels and their parents."""

from __future__ import annotations

from typing import Iterable, Mapping

import numpy as np

from simon.errors import InputError


class LabelTree:
    """Labels in a fixed order, each with at most one parent."""

    def __init__(self, parents: Mapping[str, str | None]) -> None:
        self.parents = dict(parents)
        self.labels = tuple(parents)
        self.index = {label: index for index, label in enumerate(self.labels)}
        # Stored pickles hold this attribute by name.
        self._lineages = {label: self._compute_path_to_root(label) for label in self.labels}

    def get_path_to_root(self, label: str) -> tuple[str, ...]:
        """Return `label`, its parent, and so on up to the root."""
        return self._lineages[label]

    def include_ancestors(self, labels: Iterable[str]) -> set[str]:
        """Return `labels` and all their ancestors."""
        return {ancestor for label in labels for ancestor in self._lineages[label]}

    def propagate_to_ancestors(self, matrix: np.ndarray) -> np.ndarray:
        """Return `matrix` with each label's column set to the maximum over its subtree."""
        propagated = matrix.copy()
        for index, label in enumerate(self.labels):
            for ancestor in self._lineages[label][1:]:
                column = propagated[:, self.index[ancestor]]
                np.maximum(column, matrix[:, index], out=column)
        return propagated

    def _compute_path_to_root(self, label: str) -> tuple[str, ...]:
        path = [label]
        while (parent := self.parents[path[-1]]) is not None:
            if parent in path:
                raise InputError(f"the label tree has a cycle: {' → '.join([*path, parent])}")
            if parent not in self.parents:
                raise InputError(f"the parent {parent!r} of {path[-1]!r} is not a label")
            path.append(parent)
        return tuple(path)

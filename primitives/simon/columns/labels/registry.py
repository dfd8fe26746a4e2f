"""The labels that one model knows."""

from __future__ import annotations

from functools import cached_property
from typing import Iterable, Iterator, Mapping, Sequence

from simon.columns.labels.builtin import EXTENDED_LABELS, PAPER_LABELS
from simon.columns.labels.spec import Constraint, LabelSpec, build_custom_spec
from simon.models.tree import LabelTree


class LabelRegistry(Mapping[str, LabelSpec]):
    """Immutable specs by name, with inheritance resolved. Of two with one name, the later wins."""

    def __init__(self, specs: Iterable[LabelSpec]) -> None:
        self._declared = {spec.name: spec for spec in specs}
        self.tree = LabelTree({name: spec.parent for name, spec in self._declared.items()})
        self._resolved = dict(self._declared)
        for name in sorted(self._declared, key=lambda name: len(self.tree.get_path_to_root(name))):
            if parent := self._declared[name].parent:
                self._resolved[name] = self._declared[name].inherit_from(self._resolved[parent])

    def extend(self, specs: Iterable[LabelSpec]) -> LabelRegistry:
        return LabelRegistry([*self._declared.values(), *specs])

    @cached_property
    def constrained_labels(self) -> dict[Constraint, list[int]]:
        """For each constraint, the indices in `tree` of the labels that have it."""
        indices: dict[Constraint, list[int]] = {}
        for name, spec in self._resolved.items():
            for constraint in spec.constraints:
                indices.setdefault(constraint, []).append(self.tree.index[name])
        return indices

    def __getitem__(self, name: str) -> LabelSpec:
        return self._resolved[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._resolved)

    def __len__(self) -> int:
        return len(self._resolved)


BUILTIN_LABELS = LabelRegistry(PAPER_LABELS + EXTENDED_LABELS)


def build_label_tree(labels: Sequence[str] = ()) -> LabelTree:
    """The tree of the built-in labels, followed by any others among `labels`."""
    custom = (build_custom_spec(name) for name in labels if name not in BUILTIN_LABELS)
    return BUILTIN_LABELS.extend(custom).tree


def get_semantic_type(label: str) -> str:
    """The URI of a built-in or custom label."""
    return (BUILTIN_LABELS.get(label) or build_custom_spec(label)).semantic_type

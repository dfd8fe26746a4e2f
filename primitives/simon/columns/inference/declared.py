"""Gives a column the declared label that its cells follow, in place of the model's labels."""

from __future__ import annotations

from dataclasses import replace
from typing import Mapping

import numpy as np
import pyarrow as pa

from simon._utils.arrow import TEXT, get_value_type
from simon._utils.hashing import hash_values
from simon.columns.inference.decision import Decision, build_decision
from simon.columns.inference.evidence import ColumnEvidence
from simon.columns.labels.registry import LabelRegistry
from simon.columns.privacy.categories import PROTECTED_CATEGORIES, select_strongest_category
from simon.columns.profiling.statistics import MIN_VALID_FRACTION
from simon.parsing.declarations import Declaration, match_declarations

_PROBE_VALUES = 512


def apply_declarations(
    decision: Decision, network_scores: Mapping[str, float], registry: LabelRegistry
) -> Decision:
    """The model's `decision`, revised for the declared labels of `registry`.

    A column that the model protects stays protected, unless its declared label has a category.
    """
    revised = _replace_labels(decision, network_scores, registry)
    category = select_strongest_category(decision.specs)
    has_category = any(
        spec.personal_data in PROTECTED_CATEGORIES or (spec.declaration and spec.personal_data)
        for spec in revised.specs
    )
    if has_category or category not in PROTECTED_CATEGORIES:
        return revised
    first, *others = revised.specs
    return replace(revised, specs=[replace(first, personal_data=category), *others])


def _replace_labels(
    decision: Decision, network_scores: Mapping[str, float], registry: LabelRegistry
) -> Decision:
    # A declared label replaces the model's label of that name, along with its descendants.
    scores = {
        spec.name: decision.scores[spec.name]
        for spec in decision.specs
        if not _list_declarations(spec.name, registry)
    }
    word_label = max(("text", "categorical"), key=network_scores.__getitem__)
    name, fraction = _select_declared_label(decision.column, registry)
    if name is None:
        if len(scores) == len(decision.scores):
            return decision
        scores = scores or {word_label: round(network_scores[word_label], 3)}
        return build_decision(decision.column, scores, registry)

    spec = registry[name]
    labels = list(registry.tree.get_path_to_root(name))
    is_enumeration = any(declaration.values for declaration in _list_declarations(name, registry))
    if is_enumeration and not spec.type:
        labels.append("categorical")
    merged = dict.fromkeys(labels, round(fraction, 3))
    for label, score in scores.items():
        other = registry[label]
        # Unless the user says what the column is, the model's finding of personal data stands.
        is_personal = other.personal_data and not (
            other.parser or spec.parent or spec.personal_data
        )
        if other.is_custom or is_personal or (label == "categorical" and not spec.parser):
            merged.update(
                {key: score for key in registry.tree.get_path_to_root(label) if key not in merged}
            )
    return build_decision(decision.column, merged, registry)


def _list_declarations(name: str, registry: LabelRegistry) -> list[Declaration]:
    """The declarations of the label `name` and its ancestors."""
    specs = (registry[label] for label in registry.tree.get_path_to_root(name))
    return [spec.declaration for spec in specs if spec.declaration]


def _select_declared_label(
    column: ColumnEvidence, registry: LabelRegistry
) -> tuple[str | None, float]:
    """The label that most rows follow, and their fraction. A child wins a tie, then the first."""
    if column.profile.original_type is not None or pa.types.is_temporal(
        get_value_type(column.profile.dtype)
    ):
        return None, 0.0  # A cast does not parse such columns, so it could not validate them.
    candidates = [
        (_measure_valid_fraction(column, declarations), len(declarations), name)
        for name, spec in registry.items()
        if spec.declaration and (declarations := _list_declarations(name, registry))
    ]
    fraction, _, name = max(candidates, key=lambda candidate: candidate[:2])
    return (name, fraction) if fraction >= MIN_VALID_FRACTION else (None, 0.0)


def _measure_valid_fraction(column: ColumnEvidence, declarations: list[Declaration]) -> float:
    """Of the rows that are not missing. A missing marker in a value list is a value."""
    values, counts = column.value_counts[:2]
    row_count = counts.sum()
    if len(values) > _PROBE_VALUES and any(declaration.checksum for declaration in declarations):
        indices = np.argsort(hash_values(values))[:_PROBE_VALUES]
        values, counts = values.take(indices), counts[indices] * (row_count / counts[indices].sum())
    valid_count = counts[match_declarations(values, declarations)].sum()
    if column.raw_markers and any(declaration.values for declaration in declarations):
        markers, marker_counts = zip(*column.raw_markers)
        is_listed = match_declarations(pa.array(markers, TEXT), declarations)
        listed_count = np.array(marker_counts)[is_listed].sum()
        valid_count, row_count = valid_count + listed_count, row_count + listed_count
    # A column of markers alone, such as `none`, says nothing of its label.
    return min(1.0, float(valid_count / row_count)) if len(values) else 0.0

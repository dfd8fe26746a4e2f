"""Counts the cells of free-text columns that contain personal data."""

from __future__ import annotations

from typing import Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import get_value_type, is_text_type
from simon.columns.inference.decision import Decision
from simon.columns.labels.registry import LabelRegistry
from simon.columns.privacy.categories import PROTECTED_CATEGORIES
from simon.columns.privacy.scanning import PersonalDataScan, collect_detectors, find_labels_in_text

_CODE_ROLES = frozenset(["key", "digits"])


def create_scans(decisions: Sequence[Decision], registry: LabelRegistry) -> list[PersonalDataScan]:
    """Return a scan for each column that may hold free text.

    If a column's profile has all its distinct values, its scan is already done. The others must
    be run over the rows.
    """
    detectors = collect_detectors(registry)
    columns = [decision.column for decision in decisions if _may_hold_free_text(decision)]
    scans = [PersonalDataScan(column.profile.column_index, detectors) for column in columns]
    counted = [
        (scan, column.profile.counts)
        for scan, column in zip(scans, columns)
        if not column.summary.is_sampled
    ]
    if not counted:
        return scans
    values = pa.concat_arrays([value_counts.raw_values for _, value_counts in counted])
    row_counts = np.concatenate([value_counts.counts for _, value_counts in counted])
    ends = np.cumsum([len(value_counts.counts) for _, value_counts in counted])
    for label, indices in find_labels_in_text(detectors, values).items():
        totals = np.bincount(np.searchsorted(ends, indices, "right"), row_counts[indices])
        for index in np.flatnonzero(totals):
            counted[index][0].counts[label] = int(totals[index])
    for scan, _ in counted:
        scan.is_done = True
    return scans


def _may_hold_free_text(decision: Decision) -> bool:
    """Identifiers are excluded, because one in ten passes a checksum by chance."""
    stored_type = get_value_type(decision.column.profile.dtype)
    if not (is_text_type(stored_type) and is_text_type(decision.match.format.dtype)):
        return False
    if any(spec.is_structural and spec.type == "string" for spec in decision.specs):
        return True
    return not any(
        spec.personal_data in PROTECTED_CATEGORIES or _CODE_ROLES.intersection(spec.roles)
        for spec in decision.specs
    )

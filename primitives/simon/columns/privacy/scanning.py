"""The scan of free text for personal data."""

from __future__ import annotations

from collections import Counter
from functools import partial
from itertools import chain
from typing import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import Column, get_string_buffers, iter_text_slices, to_numpy_mask
from simon.columns.labels.detectors import CANDIDATE_PATTERN, Detector
from simon.columns.labels.registry import LabelRegistry
from simon.columns.profiling.aggregation import Aggregator

Detectors = Mapping[str, Sequence[Detector]]
"""The detectors of each label."""

_MAX_PYTHON_BYTES = 4096
"""Below this size, Python's cached regexes are faster than Arrow's, which it compiles per call."""


def collect_detectors(registry: LabelRegistry) -> Detectors:
    """Return the detectors of those labels of `registry` that declare any."""
    return {name: spec.detectors for name, spec in registry.items() if spec.detectors}


def find_labels_in_text(detectors: Detectors, values: pa.Array) -> dict[str, np.ndarray]:
    """Find the values that contain each label.

    Args:
        detectors: The detectors of each label.
        values: A `TEXT` array without nulls.

    Returns:
        For each label that was found, the indices of the `values` that contain it.
    """
    data = get_string_buffers(values)[0]
    if not ((data - np.uint8(ord("0")) < 10).any() or (data == ord("@")).any()):
        return {}
    indices = np.flatnonzero(_search_pattern(values, CANDIDATE_PATTERN))
    if not len(indices):
        return {}
    encoded = pc.dictionary_encode(values.take(indices))
    distinct_indices = encoded.indices.to_numpy()
    is_candidate = _match_candidates(list(chain(*detectors.values())), encoded.dictionary)
    candidates = encoded.dictionary.filter(is_candidate)
    found = {}
    for label, label_detectors in detectors.items():
        mask = is_candidate.copy()
        mask[is_candidate] = _match_detectors(label_detectors, candidates)
        if mask.any():
            found[label] = indices[mask[distinct_indices]]
    return found


class PersonalDataScan(Aggregator):
    """Counts the cells of one column that contain each label."""

    def __init__(self, column_index: int, detectors: Detectors) -> None:
        self.column_index = column_index
        self.map_batch = partial(_count_cells, detectors)
        self.counts: Counter[str] = Counter()

    def merge(self, partial_result: Counter[str]) -> None:
        self.counts.update(partial_result)


def _count_cells(detectors: Detectors, column: Column) -> Counter[str]:
    counts: Counter[str] = Counter()
    for values in iter_text_slices(column):
        for label, indices in find_labels_in_text(detectors, values).items():
            counts[label] += len(indices)
    return counts


def _match_detectors(detectors: Sequence[Detector], values: pa.Array) -> np.ndarray:
    mask = np.zeros(len(values), bool)
    indices = np.flatnonzero(_match_candidates(detectors, values))
    values = values.take(indices)
    for detector in detectors:
        is_match = ~mask[indices] & _match_candidates([detector], values)
        if detector.validator or values.nbytes <= _MAX_PYTHON_BYTES:
            is_match[is_match] = list(map(detector.is_in, values.filter(is_match).to_pylist()))
        mask[indices[is_match]] = True
    return mask


def _match_candidates(detectors: Sequence[Detector], values: pa.Array) -> np.ndarray:
    """Return the mask of the `values` that match any pattern, or all true if they are few."""
    if values.nbytes <= _MAX_PYTHON_BYTES:
        return np.ones(len(values), bool)
    union = "|".join(f"(?:{detector.pattern})" for detector in detectors)
    return _search_pattern(values, union.replace("?P<value>", "?:"))  # RE2 needs unique names.


def _search_pattern(values: pa.Array, pattern: str) -> np.ndarray:
    return to_numpy_mask(pc.match_substring_regex(values, pattern))

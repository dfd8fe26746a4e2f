"""The report's flags for suspected faults in a column's data."""

from __future__ import annotations

from typing import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.printing import format_count
from simon.columns.quality import find_level_variants, match_lost_zeros, match_sentinels
from simon.columns.rendering.html import QualityFlag
from simon.columns.results import ColumnAnnotation

_MAX_EXAMPLES = 4


def list_quality_flags(
    column: ColumnAnnotation, values: pa.Array, counts: np.ndarray, numbers: np.ndarray | None
) -> Iterator[QualityFlag]:
    """Yield a flag for each kind of fault that a column shows.

    Args:
        column: Its annotation.
        values: Its distinct non-missing cells, trimmed.
        counts: The row count of each.
        numbers: The parsed value of each, or None if the column is not numeric.
    """
    roles = {role for spec in column.specs for role in spec.roles}
    if numbers is not None and "key" not in roles:
        yield from _flag_cells(values, counts, match_sentinels(numbers, counts), "sentinel")
    if "fixed_width" in roles:
        mask = match_lost_zeros(values, counts)
        yield from _flag_cells(values, counts, mask, "code", " without leading zero")
    if column.type == "categorical" and numbers is None and "key" not in roles:
        encoded = pc.dictionary_encode(values)  # Merges the values that differed only in padding.
        levels, level_counts = encoded.dictionary, np.bincount(encoded.indices.to_numpy(), counts)
        if groups := find_level_variants(levels, level_counts):
            examples = [" ≈ ".join(levels.take(group).to_pylist()) for group in groups]
            message = f"{format_count(len(groups), 'level')} with variants"
            yield QualityFlag(message, examples[:_MAX_EXAMPLES])


def _flag_cells(
    values: pa.Array, counts: np.ndarray, mask: np.ndarray, noun: str, suffix: str = ""
) -> Iterator[QualityFlag]:
    if mask.any():
        examples = values.filter(mask)[:_MAX_EXAMPLES].to_pylist()
        yield QualityFlag(format_count(int(counts[mask].sum()), noun) + suffix, examples)

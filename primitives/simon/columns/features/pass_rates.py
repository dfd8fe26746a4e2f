"""The fractions of a few cells of each column that date parsers and checksums accept."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache
from typing import Sequence

import numpy as np
import pyarrow as pa

from simon.columns.labels.registry import BUILTIN_LABELS
from simon.columns.profiling.statistics import ColumnStatistics
from simon.parsing.dates.candidates import guess_formats

_CELLS_PER_COLUMN = 4
_MIN_LENGTH, _MAX_LENGTH = 4, 48
_MIN_CODE_LENGTH = 8
_ZERO_DIGITS = str.maketrans("123456789", "0" * 9)
_CODE_SHAPE = re.compile(r"(?=(?:\D*0){3})(?!-?0+\.0+$)[a-z0 ./-]{8,42}")
_NOT_A_DATE = re.compile(r"\D*$|.*[a-z]0+[a-z]+0+[a-z]+0+[a-z]+0|(?:.*?[a-z]{3}\W+){5}")


def compute_pass_rates(
    sample: pa.Array,
    columns: np.ndarray,
    ranks: np.ndarray,
    statistics: ColumnStatistics,
    validated_labels: Sequence[str],
) -> np.ndarray:
    """Test the first cells of each column's sample.

    Args:
        sample: The normalized cells of all columns.
        columns: The column index of each cell.
        ranks: The index of each cell within its column.
        statistics: They exclude the columns that cannot pass.
        validated_labels: The built-in labels whose checksums are tested.

    Returns:
        For each column, the fractions of cells shaped like a date, of those shaped like a time
        of day, of those that each label's checksums accept, and then the number of cells that the
        best checksum accepts, relative to the maximum.
    """
    rates = np.zeros((len(statistics.mean_length), len(validated_labels) + 3), np.float32)
    is_short_number = statistics.is_numeric & (
        ~statistics.is_whole | (statistics.min_length < _MIN_CODE_LENGTH)
    )
    is_tested = ~is_short_number & (statistics.mean_length >= _MIN_LENGTH)
    indices = np.flatnonzero((ranks < _CELLS_PER_COLUMN) & is_tested[columns])
    if not len(indices):
        return rates

    codes = defaultdict(list)
    for cell, column in zip(sample.take(indices).to_pylist(), columns[indices].tolist()):
        if len(cell) <= _MAX_LENGTH:
            date_index, is_code = _classify_shape(cell.translate(_ZERO_DIGITS))
            if date_index is not None:
                rates[column, date_index] += 1
            if is_code:
                codes[column].append(cell)
    for column, cells in codes.items():
        rates[column, 2:-1] = [_count_valid_checksums(label, cells) for label in validated_labels]
    best = rates[:, 2:].max(axis=1) / _CELLS_PER_COLUMN
    rates /= np.maximum(np.bincount(columns[indices], minlength=len(rates)), 1)[:, None]
    rates[:, -1] = best
    return rates


def _count_valid_checksums(label: str, cells: Sequence[str]) -> int:
    """The most `cells` that a checksum of `label` accepts, if it accepts one of the first two."""
    schemes = (scheme for scheme in BUILTIN_LABELS[label].schemes if scheme.checksum)
    counts = [
        sum(map(scheme.match_value, cells))
        for scheme in schemes
        if any(map(scheme.match_value, cells[:2]))
    ]
    return max(counts, default=0)


@lru_cache(maxsize=8192)
def _classify_shape(shape: str) -> tuple[int | None, bool]:
    """0 for a date, 1 for a time or else None, and whether the shape may have a checksum."""
    formats = () if _NOT_A_DATE.match(shape) else guess_formats(shape)
    date_index = int(not re.search("%[Yyds]", formats[0])) if formats else None
    is_code = bool(_CODE_SHAPE.fullmatch(shape))
    return date_index, is_code and (not formats or shape.isdigit())

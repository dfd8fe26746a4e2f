"""Decides which of the usual missing markers are missing in a column of words."""

from __future__ import annotations

from typing import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT
from simon.columns.inference.evidence import ColumnEvidence
from simon.columns.labels.spec import LabelSpec
from simon.parsing.missing import WORD_MARKERS

_PROGRAM_MARKERS = frozenset(["NULL", "null", "NaN", "nan", "NaT"])
"""As programs write them. `Nan` and `Null` are names."""
_ANSWERS = frozenset(["unknown", "missing", "undefined", "not available", "no data"])
_PHRASES = WORD_MARKERS | _ANSWERS | {"sin datos", "sem dados"}


def select_text_markers(column: ColumnEvidence, specs: Sequence[LabelSpec]) -> tuple[str, ...]:
    """A marker that is also a word becomes null only on evidence that it is no value here."""
    if column.summary.is_numeric:
        return column.markers
    return tuple(marker for marker in column.markers if _is_missing(marker, column, specs))


def find_third_answer(column: ColumnEvidence) -> str | None:
    """A marker, such as `Unknown`, that is a level of its own beside yes and no."""
    for marker in column.markers:
        if marker.lower() in _ANSWERS or (marker.lower() == "none" and not _has_none(column)):
            return marker
    return None


def _has_none(column: ColumnEvidence) -> bool:
    """Whether Python wrote the column."""
    return set(column.value_counts.raw_values[:3].to_pylist()) <= {"True", "False", "0", "1"}


def _is_missing(marker: str, column: ColumnEvidence, specs: Sequence[LabelSpec]) -> bool:
    if marker.lower() not in _PHRASES or marker in _PROGRAM_MARKERS:
        return True
    normalized = pa.array([marker.lower()], TEXT)
    if any(spec.pattern and not spec.match_values(normalized)[0] for spec in specs[:1]):
        return True
    summary = column.summary
    is_used_by_table = marker in column.table.typed_markers
    if not summary.value_count:
        return is_used_by_table and "category" not in column.header_kinds
    if marker != "NA":
        return False
    values = column.value_counts.raw_values
    if summary.max_length >= 2 and pc.utf8_upper(values).equals(values):  # Such as ZA or EMEA.
        return is_used_by_table and summary.max_length > 5
    if is_used_by_table or summary.max_length == 1:
        return True
    if "category" in column.header_kinds or any("code" in spec.roles for spec in specs):
        return False
    return any(spec.name not in ("text", "categorical") for spec in specs)

"""Builds a column's annotation from its verified decision."""

from __future__ import annotations

from typing import Mapping

import pyarrow as pa

from simon._utils.arrow import TEXT, is_text_type
from simon.columns.inference.contracts import infer_contract_fields
from simon.columns.inference.decision import Decision
from simon.columns.inference.reasons import explain_decision
from simon.columns.inference.verification import MISMATCH, IssueLog, IssueRows
from simon.columns.labels.registry import LabelRegistry
from simon.columns.privacy.categories import PROTECTED_CATEGORIES, select_strongest_category
from simon.columns.results import ColumnAnnotation, get_format_fields
from simon.parsing.columns import parse_values
from simon.parsing.formats import IssueKind

_NO_ROWS = IssueRows()


def build_annotation(
    name: str,
    decision: Decision,
    log: IssueLog | None,
    exact_distinct_count: int | None,
    contains: Mapping[str, int],
    registry: LabelRegistry,
) -> ColumnAnnotation:
    column, format = decision.column, decision.match.format
    summary, row_count = column.summary, column.profile.row_count
    invalid = log.get_invalid_cells() if log else _NO_ROWS
    mismatches = log.entries.get(MISMATCH, _NO_ROWS) if log else _NO_ROWS

    kept = [pair for pair in column.raw_markers if pair[0].strip() not in ("", *format.missing)]
    value_count = summary.value_count + sum(count for _, count in kept)
    distinct_count = exact_distinct_count or summary.distinct_count + len(kept)
    is_estimate = summary.is_sampled and not exact_distinct_count
    is_unique = not is_estimate and 1 < row_count == value_count == distinct_count
    if format.is_categorical and not is_estimate and _may_merge_levels(decision, len(kept)):
        markers = pa.array([marker for marker, _ in kept], TEXT)
        values = pa.concat_arrays([column.value_counts.raw_values, markers])
        distinct_count = len(parse_values(values, format).values.indices.drop_null().unique())

    bad_count = invalid.row_count + mismatches.row_count
    specs = [*decision.specs, *(registry[label] for label in contains)]
    personal_data = select_strongest_category(specs)
    return ColumnAnnotation(
        name=name,
        type=decision.type,
        labels=tuple(decision.scores),
        scores=decision.scores,
        reason=explain_decision(decision, value_count, distinct_count, is_estimate, bad_count),
        order=decision.order,
        misfit_count=invalid.row_count,
        misfits=invalid.first_cells,
        unique=is_unique,
        dtype=None if _is_incomplete(decision) else str(format.dtype),
        mismatch_count=mismatches.row_count,
        mismatches=mismatches.first_cells,
        custom_labels=tuple(spec.name for spec in decision.specs if spec.is_custom),
        personal_data=personal_data,
        contains=dict(sorted(contains.items())),
        **{**get_format_fields(format), "fixed": column.is_declared},
        **infer_contract_fields(name, decision, is_unique, personal_data in PROTECTED_CATEGORIES),
    )


def _may_merge_levels(decision: Decision, marker_count: int) -> bool:
    """Whether a cast may give two raw values one level, as `Low` and `low`, or `1` and `1.0`."""
    column, format = decision.column, decision.match.format
    if is_text_type(format.dtype):
        return bool(format.order) and (column.summary.has_variants or marker_count > 1)
    return not column.is_typed and (column.summary.has_point or not column.is_plain)


def _is_incomplete(decision: Decision) -> bool:
    """Whether the cells of a later table, or the options of a cast, may decide more."""
    format, stored_type = decision.match.format, decision.column.profile.dtype
    if format.alternative_pattern or decision.match.has_issue(IssueKind.AMBIGUOUS):
        return True
    return pa.types.is_temporal(stored_type) or (
        decision.type == "dateTime" and not format.date_pattern
    )

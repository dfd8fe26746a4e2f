"""Completes a saved or hand-written annotation from the table that is about to be cast."""

from __future__ import annotations

from dataclasses import replace
from typing import Mapping, NamedTuple, Sequence

import pyarrow as pa

from simon._utils.arrow import get_value_type
from simon.columns.inference.decision import Decision
from simon.columns.inference.evidence import ColumnEvidence, TableContext, collect_evidence
from simon.columns.inference.formats import get_parser, infer_order, select_format
from simon.columns.inference.pipeline import verify_decisions
from simon.columns.inference.verification import IssueLog
from simon.columns.profiling.batches import map_value_batches
from simon.columns.profiling.profiles import profile_columns
from simon.columns.profiling.statistics import compute_statistics
from simon.columns.results import ColumnAnnotation
from simon.parsing.formats import ColumnFormat
from simon.tables.table import BatchSource


class CompletedFormat(NamedTuple):
    format: ColumnFormat
    log: IssueLog | None = None
    """The issues that completion found. None if the annotation was complete."""
    rejection: str | None = None


def complete_formats(
    source: BatchSource,
    columns: Mapping[int, ColumnAnnotation],
    *,
    decimal_mark: str | None = None,
    day_first: bool | None = None,
    missing: Sequence[str] = (),
    dtypes: Mapping[int, pa.DataType] | None = None,
) -> dict[int, CompletedFormat]:
    """The format of each of `columns`, by index. Only incomplete columns are read.

    `decimal_mark` and `day_first` apply where a column's own cells are ambiguous. `missing` adds
    markers, and `dtypes` fixes the Arrow types of some columns.
    """
    markers = tuple(form for text in missing for form in (text, text.lower(), text.upper()))
    formats = {}
    for index, column in columns.items():
        format = column.to_format()
        if format.is_assumed and (decimal_mark if format.decimal_mark else day_first) is not None:
            format = ColumnFormat(
                missing=format.missing, is_fixed=format.is_fixed, unit=format.unit
            )
        if markers:
            format = replace(format, missing=tuple(dict.fromkeys(format.missing + markers)))
        formats[index] = format
    completed = {index: CompletedFormat(format) for index, format in formats.items()}
    parsers = {index: get_parser(each.type, each.specs) for index, each in columns.items()}
    indices = [
        index
        for index, format in formats.items()
        if format.dtype is None or format.alternative_pattern or _has_redacted_order(columns[index])
    ]
    for index, dtype in (dtypes or {}).items():
        if index in formats and formats[index].dtype != get_value_type(dtype):
            formats[index] = replace(formats[index], dtype=get_value_type(dtype))
            completed[index] = CompletedFormat(formats[index])
    stored = source.empty_table.columns
    for index in [each for each in indices if pa.types.is_temporal(stored[each].type)]:
        if parsers[index] in ("date", "time"):
            indices.remove(index)
            completed[index] = CompletedFormat(replace(formats[index], dtype=stored[index].type))
    if not indices:
        return completed

    known = [(parsers[index], formats[index]) for index in formats.keys() - indices]
    separator = source.empty_table.reading.get("separator")
    context = TableContext(separator, decimal_mark, day_first, known_formats=known)
    context.columns = _collect_columns(source, indices, context)
    for index, evidence in zip(indices, context.columns):
        evidence.parser, evidence.is_declared, evidence.is_annotated = parsers[index], True, True

    def decide(position: int) -> Decision:
        evidence, column = context.columns[position], columns[indices[position]]
        match = select_format(evidence, column.type, column.specs, formats[indices[position]])
        if _has_redacted_order(column):
            order = infer_order(evidence, match.format.missing)
            match = match._replace(format=replace(match.format, order=order))
        return Decision(evidence, {}, [], column.type, match, None, None, None)

    decisions = list(map(decide, range(len(indices))))
    logs = verify_decisions(source, decisions, decide)
    context.columns.clear()
    for position, (index, decision) in enumerate(zip(indices, decisions)):
        format, rejection = decision.match[:2]
        completed[index] = CompletedFormat(format, logs.get(position, IssueLog()), rejection)
    return completed


def _has_redacted_order(column: ColumnAnnotation) -> bool:
    is_ordinal = column.type == "categorical" and "ordinal" in column.labels
    return is_ordinal and column.order is None and column.is_protected


def _collect_columns(
    source: BatchSource, indices: Sequence[int], context: TableContext
) -> list[ColumnEvidence]:
    profiles = profile_columns(source, indices)
    names = [source.empty_table.names[index] for index in indices]
    parts = map_value_batches(
        lambda batch, span: collect_evidence(
            batch, compute_statistics(batch), profiles[span], names[span], [context] * len(batch)
        ),
        [profile.counts for profile in profiles],
    )
    return [column for part in parts for column in part]

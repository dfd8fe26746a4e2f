"""How each column of a table is cast. A plan is fixed before the first batch is converted."""

from __future__ import annotations

from collections import defaultdict, deque
from dataclasses import dataclass, replace
from typing import NamedTuple, Sequence

import pyarrow as pa

from simon._utils.arrow import Column, cast_to_text, get_value_type, is_text_type, iter_text_slices
from simon._utils.threads import map_in_threads
from simon.columns.casting.findings import Finding, build_finding
from simon.columns.casting.options import CastOptions
from simon.columns.inference.completion import CompletedFormat, complete_formats
from simon.columns.inference.formats import get_parser, needs_parsing
from simon.columns.inference.verification import CellVerifier, IssueLog
from simon.columns.profiling.aggregation import MIN_ROWS_FOR_THREADS, run_aggregators
from simon.columns.results import ColumnAnnotation, TableAnnotation
from simon.errors import InputError
from simon.parsing.columns import parse_column
from simon.parsing.formats import ColumnFormat, IssueKind
from simon.tables.reading import check_rows_intact
from simon.tables.table import BatchSource, Table

UNIT_KEY = b"simon.unit"
EXACT_KEY = b"simon.exact"
"""Marks a column with more digits than a float64 holds."""


class ColumnCast(NamedTuple):
    values: Column
    log: IssueLog
    is_unchanged: bool


@dataclass(frozen=True)
class CastPlan:
    """It can be pickled, and gives every batch the same types."""

    formats: Sequence[ColumnFormat | None]
    """None for a column that is left unchanged."""
    findings: Sequence[Finding] = ()
    schema: pa.Schema | None = None
    """The types that even unchanged columns must have."""

    def cast_batch(self, batch: Table) -> tuple[pa.Table, list[ColumnCast]]:
        """The typed batch, in which invalid cells are null, and each column's issues."""
        check_rows_intact(batch)
        if len(set(map(len, batch.columns))) > 1:
            raise InputError(f"{_format_location(batch)}the columns differ in length")
        casts = map_in_threads(
            lambda index: self._cast_column(batch, index),
            range(len(self.formats)),
            batch.rows >= MIN_ROWS_FOR_THREADS,
        )
        fields = (
            pa.field(name, cast.values.type, metadata=_build_metadata(format, cast))
            for name, cast, format in zip(batch.names, casts, self.formats)
        )
        return pa.table([cast.values for cast in casts], schema=pa.schema(fields)), casts

    def _cast_column(self, batch: Table, index: int) -> ColumnCast:
        cells, format, log = batch.columns[index], self.formats[index], IssueLog()
        is_original = index in batch.typed_columns and not (format and format.is_fixed)
        if format is None or is_original or not needs_parsing(cells.type, format):
            values = batch.typed_columns.get(index, cells)
            return ColumnCast(self._conform_type(values, batch, index), IssueLog(len(cells)), True)
        if index in batch.typed_columns or not is_text_type(get_value_type(cells.type)):
            format = replace(
                format, decimal_mark="."
            )  # Arrow formats these, regardless of the file's notation.
        chunks = []
        # The slices of a categorical column would get different dictionaries.
        for text in [cast_to_text(cells)] if format.is_categorical else iter_text_slices(cells):
            result = parse_column(text, format)
            log.add_result(text, result)
            chunks.append(result.values)
        return ColumnCast(pa.chunked_array(chunks), log, False)

    def _conform_type(self, values: Column, batch: Table, index: int) -> Column:
        dtype = pa.null() if self.schema is None else self.schema.field(index).type
        try:
            return values if dtype in (pa.null(), values.type) else values.cast(dtype)
        except pa.ArrowException as error:
            column = f"{_format_location(batch)}column {batch.names[index]!r}"
            raise InputError(f"{column} does not fit in {dtype}: {error}") from error


def build_plan(
    source: BatchSource,
    annotation: TableAnnotation,
    options: CastOptions,
    schema: pa.Schema | None = None,
) -> CastPlan:
    """Read only the columns that the annotation leaves incomplete, or that may be kept as text."""
    table = source.empty_table
    if schema is not None and list(table.names) != schema.names:
        raise InputError(f"{_format_location(table)}the columns are not those of the schema")
    matched, absent = match_columns_by_name(table.names, annotation)
    if matched and not any(matched):
        raise InputError(f"{_format_location(table)}the annotation names none of the columns")
    columns = {index: column for index, column in enumerate(matched) if column}
    dtypes = {
        index: dtype
        for index, dtype in enumerate(() if schema is None else schema.types)
        if dtype != pa.null() and index not in table.typed_columns
    }
    completed = complete_formats(
        source,
        columns,
        decimal_mark=options.decimal_mark,
        day_first=options.day_first,
        missing=options.missing,
        dtypes=dtypes,
    )
    if options.misfits == "keep":
        _add_logs(source, completed)

    formats, findings = [], []
    finding: Finding | None
    for index, name in enumerate(table.names):
        format, finding = None, Finding(name, "is not in the annotation, so it stays as it is")
        if index in columns:
            format, finding = completed[index].format, None
            if index not in dtypes and index not in table.typed_columns:
                finding = _find_cause_to_keep(columns[index], completed[index], options)
            if finding:
                text_format = ColumnFormat(pa.string(), (*columns[index].missing, *options.missing))
                format = text_format if is_text_type(table.columns[index].type) else None
        formats.append(format)
        findings += [finding] if finding else []
    findings += [
        Finding(column.name, "is in the annotation, but not in the table") for column in absent
    ]
    return CastPlan(formats, findings, schema)


def match_columns_by_name(
    names: Sequence[str], annotation: TableAnnotation
) -> tuple[list[ColumnAnnotation | None], list[ColumnAnnotation]]:
    """The annotation for each name, and the unmatched ones. Repeated names pair up in order."""
    queues: dict[str, deque[ColumnAnnotation]] = defaultdict(deque)
    for column in annotation.columns:
        queues[column.name].append(column)
    matched = [queues[name].popleft() if queues[name] else None for name in names]
    return matched, [column for queue in queues.values() for column in queue]


def _add_logs(source: BatchSource, completed: dict[int, CompletedFormat]) -> None:
    stored = source.empty_table.columns
    verifiers = [
        CellVerifier(index, format)
        for index, (format, log, _) in completed.items()
        if log is None
        and (format.declarations or not is_text_type(format.dtype))
        and needs_parsing(stored[index].type, format)
    ]
    run_aggregators(source, verifiers)
    for verifier in verifiers:
        index = verifier.column_index
        completed[index] = completed[index]._replace(log=verifier.log)


def _find_cause_to_keep(
    column: ColumnAnnotation, completed: CompletedFormat, options: CastOptions
) -> Finding | None:
    """Why a column stays text although its annotation gives it another type, if it does."""
    format, log, rejection = completed
    if log is None:
        return None
    outcome = ", so the column stays as it is"
    for key, rows in log.entries.items():
        is_lossy = key.kind is IssueKind.LOSSY and column.dtype is None
        if is_lossy or (key.kind and key.kind.rejects_cell and options.misfits == "keep"):
            return build_finding(
                column.name, key, rows, outcome + " ({hint} casts it)" * bool(key.hint)
            )
    if is_text_type(format.dtype) and get_parser(column.type, column.specs) == "date":
        hint = f"`date_formats={{{column.name!r}: 'PATTERN'}}`"
        return Finding(column.name, f"has dates that no pattern matches{outcome} ({hint} casts it)")
    if rejection and not log.get_invalid_cells().row_count and not column.format:
        hint = f"`overrides={{{column.name!r}: 'int'}}`"
        return Finding(column.name, f"stays as it is, as {rejection} ({hint} casts it)")
    return None


def _build_metadata(format: ColumnFormat | None, cast: ColumnCast) -> dict[bytes, bytes] | None:
    metadata = {UNIT_KEY: format.unit.encode()} if format and format.unit else {}
    if pa.types.is_decimal(cast.values.type) and not cast.is_unchanged:
        metadata[EXACT_KEY] = b"true"
    return metadata or None


def _format_location(table: Table) -> str:
    return f"{table.source}: " if table.source else ""

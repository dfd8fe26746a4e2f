"""Runs a cast over any batch source, and enforces that it changes no value silently.

Every converted cell passes through `parse_column`, which reports each cell that it cannot convert
exactly. This module turns those reports into an error, or into a warning where an option allows.
"""

from __future__ import annotations

import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Iterator, Mapping, NamedTuple, Sequence

import pyarrow as pa

from simon._utils.arrow import combine_chunks
from simon.columns.casting.findings import CastError, CastWarning, Finding, build_finding
from simon.columns.casting.options import CastOptions
from simon.columns.casting.plan import CastPlan, build_plan
from simon.columns.inference.verification import IssueKey, IssueLog, IssueRows
from simon.columns.results import TableAnnotation
from simon.parsing.formats import IssueKind
from simon.tables.reading import list_read_warnings
from simon.tables.table import BatchSource, SchemaChangedError, Table


class ColumnState(NamedTuple):
    """The state accumulated from one column's batches."""

    log: IssueLog
    dtype: pa.DataType
    null_count: int
    levels: pa.Array | None
    is_unchanged: bool

    def merge(self, later: ColumnState) -> ColumnState:
        # A batch without values does not show the column's type.
        typed = later if self.null_count == self.log.row_count else self
        levels = typed.levels
        if self.levels is not None and later.levels is not None:
            levels = pa.concat_arrays([self.levels, later.levels]).unique()
        self.log.merge(later.log)
        return typed._replace(
            log=self.log, null_count=self.null_count + later.null_count, levels=levels
        )


class CastDriver:
    """`columns` and `findings` describe the whole table once a pass has finished."""

    def __init__(
        self,
        source: BatchSource,
        annotation: TableAnnotation,
        options: CastOptions | None = None,
        schema: pa.Schema | None = None,
        rows_before: int = 0,
    ) -> None:
        self._source, self._options = source, options or CastOptions()
        self._rows_before = rows_before
        self._build_plan = partial(build_plan, source, annotation, self._options, schema)
        try:
            self.plan = self._build_plan()
        except SchemaChangedError:
            self.plan = self._build_plan()
        self.columns: list[ColumnState] = []

    @property
    def findings(self) -> list[Finding]:
        return self.list_findings([column.log for column in self.columns])

    def list_findings(self, logs: Sequence[IssueLog]) -> list[Finding]:
        """The findings of a pass of `plan` that gave these `logs`, one for each column."""
        names = self._source.empty_table.names
        cell_findings = [
            self._describe_issue(name, key, rows)
            for name, log in zip(names, logs)
            for key, rows in log.entries.items()
        ]
        return [*cell_findings, *self.plan.findings]

    def iter_batches(self) -> Iterator[pa.Table]:
        """Yield the typed batches until one has an error, and raise `CastError` after the last.

        A first pass may end in `SchemaChangedError`. Its batches must then be discarded.
        """
        return self._run_pass(keep_tables=True)

    def validate(self) -> None:
        """Check every cell without keeping the result. Raises `CastError`."""
        with suppress(SchemaChangedError):
            list(self._run_pass(keep_tables=False))
            return
        list(self._run_pass(keep_tables=False))

    def _run_pass(self, keep_tables: bool) -> Iterator[pa.Table]:
        self.columns = []
        has_errors = False
        try:
            for table, states in self._source.map_batches(
                partial(_cast_batch, self.plan, keep_tables)
            ):
                has_errors |= any(
                    self._is_error(key) for state in states for key in state.log.entries
                )
                if not self.columns:
                    self.columns = [
                        state._replace(
                            log=IssueLog(self._rows_before), null_count=self._rows_before
                        )
                        for state in states
                    ]
                self.columns = list(map(ColumnState.merge, self.columns, states))
                if keep_tables and not has_errors:
                    yield table
        except SchemaChangedError:
            self.plan = self._build_plan()
            raise
        if has_errors:
            raise CastError(self.findings, self._source.empty_table.source)

    def _is_error(self, key: IssueKey) -> bool:
        is_allowed = key.kind is not IssueKind.AMBIGUOUS and self._options.misfits == "null"
        return key.kind is not IssueKind.WARNING and not is_allowed

    def _describe_issue(self, name: str, key: IssueKey, rows: IssueRows) -> Finding:
        if key.kind is IssueKind.WARNING:
            return build_finding(name, key, rows)
        if not self._is_error(key):
            return build_finding(name, key, rows, ", so it is now null")
        choices = ["{hint}"] if key.hint else []
        if key.kind is not IssueKind.AMBIGUOUS:
            choices = [
                "`misfits='null'`",
                *["`misfits='keep'`"] * (self.plan.schema is None),
                *choices,
            ]
        return build_finding(name, key, rows, f"; pass {' or '.join(choices)}", stops=True)


@dataclass(frozen=True)
class CastResult:
    table: pa.Table
    findings: tuple[Finding, ...]
    """The warnings."""
    unchanged_indices: frozenset[int]


def cast_table(
    table: Table,
    result: TableAnnotation,
    options: CastOptions | None = None,
    *,
    schema: pa.Schema | None = None,
    rows_before: int = 0,
) -> CastResult:
    """Cast each column of a table in memory by the annotation of the same name.

    Args:
        table: What `read_table` returns.
        result: The annotation.
        options: What to do with invalid and ambiguous cells.
        schema: The types of an earlier cast, which this one then has too. A field of the null type
            is left to the annotation.
        rows_before: The number of rows in earlier batches, for the row numbers in findings.

    Returns:
        The typed Arrow table as `table`, and the warnings as `findings`.

    Raises:
        CastError: A cell is invalid or ambiguous. Its `findings` list every cause.
    """
    driver = CastDriver(table, result, options, schema, rows_before)
    (typed,) = driver.iter_batches()
    unchanged = (index for index, column in enumerate(driver.columns) if column.is_unchanged)
    return CastResult(typed, tuple(driver.findings), frozenset(unchanged))


def warn_of_findings(
    reading: Mapping[str, Any], findings: list[Finding] | tuple[Finding, ...]
) -> None:
    """Issue a `CastWarning` for each finding, attributed to the caller's caller."""
    for finding in (*list_read_warnings(reading), *findings):
        warnings.warn(str(finding), CastWarning, stacklevel=3)


def _cast_batch(
    plan: CastPlan, keep_table: bool, batch: Table
) -> tuple[pa.Table | None, list[ColumnState]]:
    table, casts = plan.cast_batch(batch)
    states = []
    for values, log, is_unchanged in casts:
        is_dictionary = pa.types.is_dictionary(values.type)
        levels = combine_chunks(values).dictionary if is_dictionary else None
        states.append(ColumnState(log, values.type, values.null_count, levels, is_unchanged))
    return table if keep_table else None, states

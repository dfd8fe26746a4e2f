"""Runs a check over any batch source, in the cast's own pass."""

from __future__ import annotations

from difflib import get_close_matches
from functools import partial
from typing import Iterator, Mapping, NamedTuple, Sequence

import numpy as np

from simon._utils.threads import map_in_threads
from simon.columns.casting.driver import CastDriver
from simon.columns.casting.findings import Finding
from simon.columns.casting.options import CastOptions
from simon.columns.casting.plan import CastPlan, match_columns_by_name
from simon.columns.checking.duplicates import find_duplicates, hash_keys, select_keys
from simon.columns.checking.meaning import Annotator, iter_meaning_violations
from simon.columns.checking.rules import ColumnRules, check_kept_column
from simon.columns.checking.scanning import ColumnScan, scan_column
from simon.columns.checking.violations import CheckResult, Violation, build_violation
from simon.columns.profiling.aggregation import MIN_ROWS_FOR_THREADS
from simon.columns.profiling.distinct import DistinctCounter, SpillableHashStore
from simon.columns.results import ColumnAnnotation, TableAnnotation
from simon.errors import InputError
from simon.tables.reading import check_rows_intact
from simon.tables.table import BatchSource, SchemaChangedError, Table

NO_ROWS = Violation(None, "no_rows", "the table has no rows")


class _BatchScan(NamedTuple):
    row_count: int
    columns: Sequence[ColumnScan] = ()
    key_hashes: Sequence[np.ndarray] = ()
    problem: str | None = None
    """Why the batch's cells may be in the wrong columns."""


def check_source(
    source: BatchSource,
    annotation: TableAnnotation,
    annotate: Annotator,
    options: CastOptions | None = None,
) -> tuple[CheckResult, list[Finding]]:
    """Check every row of `source` against `annotation`.

    Args:
        source: The table.
        annotation: The contract.
        annotate: Annotates a sample of the text columns.
        options: How to read ambiguous and missing cells.

    Returns:
        The result, and the findings that a cast with `options` would have.
    """
    try:
        return _run_check(source, annotation, annotate, options)
    except SchemaChangedError:
        return _run_check(source, annotation, annotate, options)


def _run_check(
    source: BatchSource,
    annotation: TableAnnotation,
    annotate: Annotator,
    options: CastOptions | None,
) -> tuple[CheckResult, list[Finding]]:
    names = source.empty_table.names
    matched, absent = match_columns_by_name(names, annotation)
    columns = {index: column for index, column in enumerate(matched) if column}
    driver = CastDriver(source, annotation, options) if columns else None
    if list(source.empty_table.names) != list(names):
        raise SchemaChangedError
    plan = driver.plan if driver else CastPlan([None] * len(names))
    keys, store = select_keys(annotation, columns), SpillableHashStore()
    counters = [DistinctCounter(key[0], store) for key in keys]
    scans: list[ColumnScan] = []
    row_count, problem = 0, None
    for batch in source.map_batches(partial(_scan_batch, plan, columns, keys)):
        row_count += batch.row_count
        problem = problem or batch.problem
        scans = list(map(ColumnScan.merge, scans, batch.columns) if scans else batch.columns)
        for counter, hashes in zip(counters, batch.key_hashes):
            counter.merge(hashes)

    new_names = {index: name for index, name in enumerate(names) if index not in columns}
    violations = list(_iter_missing_columns(annotation, absent, new_names, row_count))
    if problem:
        violations.append(Violation(None, "malformed_rows", problem))
    elif not row_count:
        violations.insert(0, NO_ROWS)
    else:
        found = _check_columns(annotation, columns, scans, plan, annotate)
        for key, counter in zip(keys, counters):
            if (rows := find_duplicates(source, key, counter, row_count)).row_count:
                is_public = not any(columns[index].is_protected for index in key)
                column = ColumnAnnotation(", ".join(names[i] for i in key), "string", (), {}, "")
                message = "keys repeat those of earlier rows"
                violation = build_violation(column, "duplicate_key", message, rows, is_public)
                found[key[0]].append(violation)
        violations += [violation for each in found.values() for violation in each]
    path, logs = source.empty_table.source, [scan.cast_log for scan in scans]
    result = CheckResult(tuple(violations), row_count, path, tuple(new_names.values()))
    return result, driver.list_findings(logs) if driver else []


def _scan_batch(
    plan: CastPlan,
    columns: Mapping[int, ColumnAnnotation],
    keys: Sequence[Sequence[int]],
    batch: Table,
) -> _BatchScan:
    try:
        check_rows_intact(batch)
    except InputError as error:
        return _BatchScan(batch.rows, problem=str(error))
    _, casts = plan.cast_batch(batch)
    scans = map_in_threads(
        lambda i: scan_column(columns.get(i), plan.formats[i], batch.columns[i], casts[i]),
        range(len(casts)),
        batch.rows >= MIN_ROWS_FOR_THREADS,
    )
    return _BatchScan(batch.rows, scans, [hash_keys(batch, casts, key) for key in keys])


def _check_columns(
    annotation: TableAnnotation,
    columns: Mapping[int, ColumnAnnotation],
    scans: Sequence[ColumnScan],
    plan: CastPlan,
    annotate: Annotator,
) -> dict[int, list[Violation]]:
    required = {*annotation.primary_key, *annotation.not_null}
    kept = {finding.column: finding for finding in reversed(plan.findings)}
    found = {}
    for index, column in columns.items():
        rules = ColumnRules(column, scans[index], annotation.rows)
        found[index] = list(rules.iter_violations(column.name in required))
        if column.dtype is None and column.name in kept:
            found[index] += check_kept_column(column, kept[column.name])
    conforming = {index: column for index, column in columns.items() if not found[index]}
    for index, violation in iter_meaning_violations(conforming, dict(enumerate(scans)), annotate):
        found[index].append(violation)
    return found


def _iter_missing_columns(
    annotation: TableAnnotation,
    absent: Sequence[ColumnAnnotation],
    new_names: Mapping[int, str],
    row_count: int,
) -> Iterator[Violation]:
    """Suggest the new column with a similar name, or else the one at the same index."""
    candidates = {name.casefold(): name for name in new_names.values()}
    suggestions = {}
    for column in absent:
        for match in get_close_matches(column.name.casefold(), candidates, n=1):
            suggestions[id(column)] = candidates.pop(match)
    indices = {id(column): index for index, column in enumerate(annotation.columns)}
    for column in absent:
        suggestion = suggestions.get(id(column))
        if suggestion is None and (name := new_names.get(indices[id(column)])) is not None:
            suggestion = candidates.pop(name.casefold(), None)
        message = "the table lacks this column"
        message += "" if suggestion is None else f"; was it renamed to {suggestion!r}?"
        yield Violation(column.name, "missing_column", message, row_count, suggestion=suggestion)

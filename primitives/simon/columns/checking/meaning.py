"""Finds text columns whose meaning changed, by annotating a sample of their cells again."""

from __future__ import annotations

from typing import Callable, Iterator, Mapping

from simon.columns.checking.scanning import MISSING, ColumnScan
from simon.columns.checking.violations import MAX_LISTED_ROWS, Violation
from simon.columns.inference.verification import IssueRows
from simon.columns.results import ColumnAnnotation, TableAnnotation
from simon.tables.table import Table

Annotator = Callable[[Table], TableAnnotation]

_MIN_OLD_SCORE = 0.9
_MIN_NEW_SCORE = 0.5  # Lower, because the column's name argues for the old label.
_MIN_DISTINCT_COUNT = 10


def iter_meaning_violations(
    columns: Mapping[int, ColumnAnnotation], scans: Mapping[int, ColumnScan], annotate: Annotator
) -> Iterator[tuple[int, Violation]]:
    """Yield the index and the violation of each column that now has another label."""
    samples = {
        index: sample
        for index, column in columns.items()
        if (sample := scans[index].sample) is not None
        and column.levels is None
        and not (column.fixed or column.custom_labels)
        and _select_label(column, _MIN_OLD_SCORE)
        and len(sample.unique()) >= _MIN_DISTINCT_COUNT
    }
    if not samples:
        return
    table = Table([columns[index].name for index in samples], list(samples.values()))
    for index, new in zip(samples, annotate(table)):
        old, log = columns[index], scans[index].log
        if (label := _select_label(new, _MIN_NEW_SCORE)) and _is_other_meaning(old, new):
            missing = log.entries.get(MISSING, IssueRows())
            blanks = {item.row for item in missing.first_cells}
            # Past the listed missing cells, it is unknown which rows have a value.
            end = log.row_count if len(blanks) == missing.row_count else max(blanks)
            rows = [row for row in range(1, min(end, 50) + 1) if row not in blanks]
            message = f"the cells look like {label}, not {old.labels[0]}"
            count, first = log.row_count - missing.row_count, tuple(rows[:MAX_LISTED_ROWS])
            yield index, Violation(old.name, "changed_meaning", message, count, first)


def _select_label(column: ColumnAnnotation, min_score: float) -> str | None:
    """The most specific label of at least `min_score` that is neither structural nor text."""
    specs = (spec for spec in column.specs if not spec.is_structural and spec.type != "string")
    return next((spec.name for spec in specs if column.scores[spec.name] >= min_score), None)


def _is_other_meaning(old: ColumnAnnotation, new: ColumnAnnotation) -> bool:
    shared = [spec for spec in old.specs if spec.name in new.labels and not spec.is_structural]
    # Any code may look like an identifier or a number in a sample.
    is_code = all(
        any(
            spec.parser == "number" or "code" in spec.roles or "digits" in spec.roles
            for spec in specs
        )
        for specs in (old.specs, new.specs)
    )
    return not shared and not is_code

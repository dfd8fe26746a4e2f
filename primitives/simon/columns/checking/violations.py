"""The result of a check."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any, Iterable

from simon._utils.printing import escape_control_characters, format_count
from simon.columns.inference.verification import IssueRows
from simon.columns.privacy.redaction import find_personal_cells
from simon.columns.results import ColumnAnnotation

MAX_LISTED_ROWS = 5

_MAX_QUOTED_LENGTH = 40


@dataclass(frozen=True)
class Violation:
    """One rule that a table or one of its columns breaks."""

    column: str | None
    """None for a rule of the whole table. The names of a composite key are joined by commas."""
    rule: str
    """Such as `missing_column` or `duplicate_key`."""
    message: str
    count: int = 0
    """The number of rows that break the rule."""
    rows: tuple[int, ...] = ()
    """The first five of them, counted from 1 at the first row of data."""
    cells: tuple[str, ...] = ()
    """The cells of `rows`. Empty if they may be personal data."""
    suggestion: str | None = None
    """For a missing column, the column of the table that it was probably renamed to."""

    def __str__(self) -> str:
        text = f"{self.rule}: {self.message}"
        if self.column is not None:
            text = f"column {self.column!r}: {text}"
        if self.rows:
            rows = ", ".join([*map(str, self.rows), *["..."] * (self.count > len(self.rows))])
            text += f"; {format_count(self.count, 'row')} ({rows})"
        if self.cells:
            cells = (repr(cell[:_MAX_QUOTED_LENGTH]) for cell in dict.fromkeys(self.cells))
            text += f": {', '.join(cells)}"
        return escape_control_characters(text)


@dataclass(frozen=True)
class CheckResult:
    """Whether a table conforms to an annotation. It is true if it does."""

    violations: tuple[Violation, ...]
    row_count: int
    source: str | None = None
    """The path of the checked file."""
    new_columns: tuple[str, ...] = ()
    """The columns that the annotation lacks. They are no violation."""

    @property
    def passed(self) -> bool:
        """Whether there is no violation."""
        return not self.violations

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        outcome = "conforms" if self.passed else format_count(len(self.violations), "violation")
        summary = f"{self.source or 'table'}: {outcome} ({format_count(self.row_count, 'row')})"
        notes = (f"column {name!r} is not in the annotation" for name in self.new_columns)
        lines = [*map(str, self.violations), *notes, summary]
        return "\n".join(map(escape_control_characters, lines))

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON values."""
        return {
            "source": self.source,
            "passed": self.passed,
            "row_count": self.row_count,
            "violations": [
                {**asdict(each), "rows": list(each.rows), "cells": list(each.cells)}
                for each in self.violations
            ],
            "new_columns": list(self.new_columns),
        }


def build_violation(
    column: ColumnAnnotation, rule: str, message: str, found: IssueRows, quote_cells: bool = True
) -> Violation:
    """Describe the rows in `found`, without any cell that may be personal data."""
    first = found.first_cells[:MAX_LISTED_ROWS]
    cells = tuple(str(item.cell) for item in first)
    if not quote_cells or column.is_protected or find_personal_cells(cells):
        cells = ()
    rows = tuple(item.row for item in first)
    return Violation(column.name, rule, message, found.row_count, rows, cells)


def combine_rows(parts: Iterable[IssueRows]) -> IssueRows:
    """Combine disjoint sets of rows of one column."""
    parts = list(parts)
    first = sorted((item for part in parts for item in part.first_cells), key=lambda x: x.row)
    return IssueRows(sum(part.row_count for part in parts), tuple(first))

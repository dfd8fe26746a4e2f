"""The phrases that the text and HTML renderers share."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple, Sequence

from simon._utils.printing import format_count
from simon.tables.databases.constraints import parse_foreign_keys

AnnotationDict = Mapping[str, Any]
"""The result of `TableAnnotation.to_dict`."""

ColumnDict = Mapping[str, Any]
"""One item of its `columns`."""

LOW_CONFIDENCE_THRESHOLD = 0.7
"""A column whose first label scores below this gets a warning."""


class CellGroup(NamedTuple):
    """The cells of one column that have the same kind of fault."""

    title: str
    total: int
    cells: Sequence[Mapping[str, Any]]
    """The `row` and `cell` of the first few, without any that are personal data."""


def format_title(source: str | None) -> str:
    """Return the display name of a table's `source`."""
    return "standard input" if source == "-" else source or "Table"


def format_table_title(annotation: AnnotationDict) -> str:
    """Return the table's name in its database, or else the display name of its source."""
    return annotation.get("table") or format_title(annotation["source"])


def describe_keys(annotation: AnnotationDict) -> list[str]:
    """Return a sentence on each key of a database's table."""
    if "table" not in annotation:
        return []
    lines = [f"Primary key: {', '.join(annotation['primary_key']) or 'none'}."]
    for key in parse_foreign_keys(annotation["foreign_keys"]):
        orphans = f", with {format_count(key.orphan_count, 'orphan')}" if key.orphan_count else ""
        columns, references = ", ".join(key.columns), ", ".join(key.references)
        lines.append(f"Foreign key: {columns} -> {key.table} ({references}){orphans}.")
    return lines


def format_overview(annotation: AnnotationDict, doubtful_count: int, mark: str = "") -> str:
    """Return the numbers of rows, of columns and, followed by `mark`, of doubtful columns."""
    columns = annotation["columns"]
    size = f"{format_count(annotation['rows'], 'row')}, {format_count(len(columns), 'column')}"
    return f"{size}, {doubtful_count:,} doubtful{mark}" if doubtful_count else size


def format_column_name(column: ColumnDict, index: int) -> str:
    """Return the column's name or, if it is blank, the `index` that `--set` accepts."""
    return str(column["name"]) if column["name"].strip() else f"({index})"


def get_confidence(column: ColumnDict) -> float:
    """Return the score of the most specific label, or 0 if the column has no label."""
    return float(column["scores"].get(column["labels"][0], 0.0)) if column["labels"] else 0.0


def format_contents(column: ColumnDict) -> str:
    """Return the labels found inside the column's text, as in `email in 12 cells`."""
    return ", ".join(
        f"{label} in {format_count(count, 'cell')}"
        for label, count in (column["contains"] or {}).items()
    )


def list_cell_groups(column: ColumnDict) -> list[CellGroup]:
    """Return the column's invalid cells and its mismatching cells, where it has any."""
    is_numeric = column["type"] in ("integer", "real")
    groups = (
        ("invalid cell", "misfit_count", "misfits"),
        ("impossible value" if is_numeric else "mismatching cell", "mismatch_count", "mismatches"),
    )
    return [
        CellGroup(format_count(column[count_key], noun), column[count_key], column[cells_key])
        for noun, count_key, cells_key in groups
        if column[count_key]
    ]


def list_warnings(column: ColumnDict) -> list[str]:
    """Return a short phrase for each reason to review the column's annotation."""
    warnings = []
    if get_confidence(column) < LOW_CONFIDENCE_THRESHOLD:
        warnings.append("low confidence")
    if column["other_format"]:
        warnings.append("day or month first")
    return warnings + [group.title for group in list_cell_groups(column)]

"""An annotation as aligned text."""

from __future__ import annotations

import textwrap
from typing import Iterator, Sequence

from simon._utils.printing import (
    align_columns,
    apply_style,
    escape_control_characters,
    format_count,
)
from simon.columns.rendering.summaries import (
    AnnotationDict,
    CellGroup,
    ColumnDict,
    describe_keys,
    format_column_name,
    format_contents,
    format_overview,
    format_table_title,
    get_confidence,
    list_cell_groups,
    list_warnings,
)
from simon.tables.reading import describe

_HEADER = ("column", "type", "labels", "score", "personal")
_SEPARATOR = "  "
_MAX_TEXT_LENGTH = 40
_MIN_REASON_WIDTH = 36
_MAX_LISTED_CELLS = 3


def render_text(
    annotation: AnnotationDict,
    width: int | None = None,
    use_color: bool = False,
    max_columns: int | None = None,
) -> str:
    """Return a title, one line per column, the first invalid cells, and personal data in text.

    Args:
        annotation: The result of `TableAnnotation.to_dict`.
        width: The width to wrap reasons to, or None for no wrapping.
        use_color: Whether to add ANSI styles.
        max_columns: The maximum number of columns to list, or None for all.
    """
    columns = annotation["columns"][:max_columns]
    title = escape_control_characters(format_table_title(annotation))
    doubtful_count = sum(bool(list_warnings(column)) for column in annotation["columns"])
    overview = format_overview(annotation, doubtful_count, " (?)")
    heading = [
        f"{apply_style(title, 'bold', use_color)}: {overview}",
        *map(escape_control_characters, describe(annotation["reading"])),
        *map(escape_control_characters, describe_keys(annotation)),
    ]
    table = list(_render_table(columns, width, use_color)) if columns else []
    if omitted_count := len(annotation["columns"]) - len(columns):
        table.append(f"and {format_count(omitted_count, 'more column')}")
    paragraphs = (heading, table, [*describe_invalid_cells(columns), *_describe_contents(columns)])
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines)


def describe_invalid_cells(columns: Sequence[ColumnDict]) -> list[str]:
    """Return one line for the invalid cells of each column, and one for its mismatching cells."""
    return [
        f"{_format_name(column, index)} has {_format_cell_group(group)}"
        for index, column in enumerate(columns)
        for group in list_cell_groups(column)
    ]


def _describe_contents(columns: Sequence[ColumnDict]) -> Iterator[str]:
    for index, column in enumerate(columns):
        if contents := format_contents(column):
            yield f"{_format_name(column, index)} contains {escape_control_characters(contents)}"


def _render_table(
    columns: Sequence[ColumnDict], width: int | None, use_color: bool
) -> Iterator[str]:
    grid = [_HEADER, *(_format_row(column, index) for index, column in enumerate(columns))]
    if not any(column["personal_data"] for column in columns):
        grid = [row[:-1] for row in grid]
    header, *rows = align_columns(grid)
    reason_offset = len(_SEPARATOR.join([*header, ""]))
    is_inline = width is None or width - reason_offset >= _MIN_REASON_WIDTH
    indent = reason_offset if is_inline else 2 * len(_SEPARATOR)
    yield apply_style(
        _SEPARATOR.join([*header, "reason"] if is_inline else header), "dim", use_color
    )

    for column, cells in zip(columns, rows):
        styles = ("bold", "cyan", "", "yellow" if list_warnings(column) else "", "magenta")
        line = _SEPARATOR.join(
            apply_style(cell, style, use_color) for cell, style in zip(cells, styles)
        )
        reason = escape_control_characters(column["reason"])
        parts = [reason] if width is None else textwrap.wrap(reason, max(width - indent, 20))
        parts = [apply_style(part, "dim", use_color) for part in parts]
        yield line + _SEPARATOR + parts.pop(0) if is_inline and parts else line.rstrip()
        yield from (" " * indent + part for part in parts)


def _format_row(column: ColumnDict, index: int) -> list[str]:
    return [
        _format_name(column, index),
        escape_control_characters(column["type"]),
        escape_control_characters(", ".join(column["labels"])),
        f"{get_confidence(column):.2f}{'?' if list_warnings(column) else ''}",
        escape_control_characters(column["personal_data"] or ""),
    ]


def _format_cell_group(group: CellGroup) -> str:
    listed = [
        f'"{escape_control_characters(item["cell"], _MAX_TEXT_LENGTH)}" in row {item["row"]}'
        for item in group.cells[:_MAX_LISTED_CELLS]
    ]
    if not listed:
        return f"{group.title} (hidden as personal data)"
    return f"{group.title}: {', '.join(listed)}{', ...' if group.total > len(listed) else ''}"


def _format_name(column: ColumnDict, index: int) -> str:
    return escape_control_characters(format_column_name(column, index), _MAX_TEXT_LENGTH)

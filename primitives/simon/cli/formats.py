"""The formats in which `simon annotate` writes its results."""

from __future__ import annotations

import json
import os
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, Iterable, Iterator, TextIO

from simon.cli.output import print_note

if TYPE_CHECKING:
    from simon.columns.report.page import Section
    from simon.columns.results import TableAnnotation
    from simon.tables.table import Table


class Format(str, Enum):
    TABLE = "table"
    JSON = "json"
    HTML = "html"
    D3M = "d3m"
    FRICTIONLESS = "frictionless"
    ARROW = "arrow"
    SQL = "sql"


_SUFFIXES = {
    **dict.fromkeys([".json", ".jsonl"], Format.JSON),
    **dict.fromkeys([".html", ".htm"], Format.HTML),
    ".sql": Format.SQL,
}


def infer_output_format(output: Path | None) -> Format:
    """The format for the suffix of `output`, or the table format."""
    return _SUFFIXES.get(output.suffix.lower(), Format.TABLE) if output else Format.TABLE


def render_part(
    table: Callable[[], Table],
    result: TableAnnotation,
    format: Format,
    stream: TextIO,
    show_values: bool,
) -> str | Section:
    """Render one table's output for `stream`. Only HTML and schema formats call `table`."""
    if format is Format.JSON:
        return json.dumps(result.to_dict(show_values=show_values))
    if format is Format.HTML:
        from simon.columns.report.page import Section

        return Section.from_table(table(), result, show_values)
    if format is Format.TABLE:
        from simon.columns.rendering.text import render_text

        width = os.get_terminal_size(stream.fileno()).columns if stream.isatty() else 0
        return render_text(
            result.to_dict(show_values=show_values), width or None, _uses_color(stream)
        )
    return _render_schema(table(), result, format, show_values)


def join_parts(parts: Iterable[Any], format: Format) -> Iterator[str]:
    """The texts to print, each as soon as it is ready."""
    if format is Format.HTML:
        from simon.columns.report.page import Report

        if sections := list(parts):
            yield Report(sections).to_html()
    else:
        for index, text in enumerate(parts):
            yield f"\n{text}" if index and format is not Format.JSON else text


def print_schema_notes(result: TableAnnotation, show_values: bool) -> None:
    """Excluded rows and invalid cells do not fit in a schema, so they go to standard error."""
    from simon.columns.rendering.summaries import format_table_title
    from simon.columns.rendering.text import describe_invalid_cells
    from simon.tables.reading import describe

    annotation = result.to_dict(show_values=show_values)
    for notice in [
        *describe(annotation["reading"]),
        *describe_invalid_cells(annotation["columns"]),
    ]:
        print_note(f"{format_table_title(annotation)}: {notice}")


def _render_schema(table: Table, result: TableAnnotation, format: Format, show_values: bool) -> str:
    from simon.columns.rendering.summaries import format_title
    from simon.columns.schemas import format_schema
    from simon.tables.opening import wrap_read_errors

    print_schema_notes(result, show_values)
    with wrap_read_errors(format_title(result.source)):
        return format_schema(format.value, table, result, show_values)


def _uses_color(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"

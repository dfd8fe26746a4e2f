"""The report object that `simon.report` returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

from simon._utils.files import PathLike, write_atomically
from simon.columns.quality import find_duplicate_rows
from simon.columns.rendering.html import ColumnPreview, PageSection, render_iframe, render_page
from simon.columns.report.previews import build_previews
from simon.columns.results import TableAnnotation
from simon.errors import InputError
from simon.tables.datasets import list_input_files
from simon.tables.table import Table


@dataclass(frozen=True)
class Section:
    """One table's part of a report. It holds previews of the columns, not the table."""

    result: TableAnnotation
    previews: Sequence[ColumnPreview] = ()
    duplicate_rows: Sequence[int] = ()
    show_values: bool = False

    @classmethod
    def from_table(
        cls, table: Table, result: TableAnnotation, show_values: bool = False
    ) -> Section:
        """Return the section for `table`, whose annotation is `result`.

        Personal data is omitted unless `show_values` is true.

        Raises:
            InputError: If `table` and `result` have different column names.
        """
        if [column.name for column in result] != list(table.names):
            raise InputError("the annotation is of another table: the column names differ")
        previews = list(build_previews(table, result, show_values))
        is_rectangular = len(set(map(len, table.columns))) == 1
        duplicate_rows = (find_duplicate_rows(table.columns) + 1).tolist() if is_rectangular else []
        return cls(result, previews, duplicate_rows, show_values)


@dataclass(frozen=True)
class Report:
    """A self-contained HTML page that a notebook displays and `save` writes."""

    sections: Sequence[Section]

    def to_html(self) -> str:
        """Return the page as an HTML document."""
        return render_page(self._build_page_sections())

    def save(self, path: PathLike) -> None:
        """Write the page to `path` atomically.

        Raises:
            SimonError: If `path` is one of the annotated files.
        """
        inputs = list_input_files(*(section.result.source for section in self.sections))
        with write_atomically(path, inputs) as temporary_path:
            temporary_path.write_text(self.to_html(), encoding="utf-8")

    def __repr__(self) -> str:
        return "\n\n".join(repr(section.result) for section in self.sections)

    def _repr_html_(self) -> str:
        return render_iframe(self._build_page_sections())

    def _build_page_sections(self) -> list[PageSection]:
        return [
            PageSection(
                section.result.to_dict(show_values=section.show_values),
                section.previews,
                section.duplicate_rows,
            )
            for section in self.sections
        ]

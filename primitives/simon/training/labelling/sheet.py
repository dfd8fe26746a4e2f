"""Writing proposals to a workbook. Unlike a CSV file, it can mark a cell as text."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Sequence
from zipfile import BadZipFile

import openpyxl
from openpyxl.styles import Font, PatternFill

from simon._utils.files import write_atomically
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.errors import InputError
from simon.training.labelling.corrections import (
    NO_LABEL,
    REQUIRED_FIELDS,
    format_column_title,
    read_rows,
    sanitize_text,
)
from simon.training.labelling.proposals import Proposal

_COLUMN_WIDTHS = {
    "labels": 30,
    "column": 30,
    "cells": 80,
    "sure %": 8,
    "proposed": 30,
    "file": 50,
}
_MAX_CELL_LENGTH = 60
_BOLD = Font(bold=True)
_EDITABLE_FILL = PatternFill("solid", fgColor="FFF9DB")


def list_sheet_files(path: Path) -> set[Path]:
    """Return the files that already have rows in the sheet, if there is one."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"{path}: the sheet is a workbook, so its name must end in .xlsx")
    return {row.file for row in read_rows(path)} if path.exists() else set()


def add_to_sheet(path: Path, proposals: Sequence[Proposal]) -> None:
    """Append a row per proposal, the least confident first. No other cell changes."""
    workbook = _load_workbook(path) if path.exists() else _create_workbook()
    sheet, column_numbers = _find_table(workbook, path)
    last_row = max(cell.row for row in sheet.iter_rows() for cell in row if cell.value is not None)
    sorted_proposals = sorted(proposals, key=lambda proposal: proposal.confidence)
    for row, proposal in enumerate(sorted_proposals, last_row + 1):
        for title, value in _format_fields(proposal, path).items():
            if title in column_numbers:
                _write_cell(sheet.cell(row, column_numbers[title]), value)
        sheet.cell(row, column_numbers["labels"]).fill = _EDITABLE_FILL
    with write_atomically(path) as temporary_path:
        workbook.save(temporary_path)


def _format_fields(proposal: Proposal, path: Path) -> dict[str, str | int]:
    """No field starts with the user's text, so none is a formula even in a CSV copy."""
    labels = ", ".join(proposal.labels) or NO_LABEL
    labels = labels if labels[0].isalnum() else f", {labels}"
    file = Path(os.path.relpath(proposal.file.resolve(), path.parent.resolve())).as_posix()
    cells = (sanitize_text(cell[: _MAX_CELL_LENGTH + 1]) for cell in proposal.cells)
    truncated = (cell[:_MAX_CELL_LENGTH] + "..." * (len(cell) > _MAX_CELL_LENGTH) for cell in cells)
    return {
        "labels": labels,
        "column": format_column_title(proposal.column_index, proposal.name),
        "cells": "  ".join(f"[{cell}]" for cell in truncated),
        "sure %": int(100 * proposal.confidence),
        "proposed": labels,
        "file": f"./{file}",
    }


def _write_cell(cell: Any, value: str | int) -> None:
    cell.value = value
    if isinstance(value, str):
        cell.number_format = "@"  # Keeps later edits as text too.


def _load_workbook(path: Path) -> Any:
    try:
        return openpyxl.load_workbook(path)
    except (BadZipFile, KeyError, ValueError, OSError) as error:
        raise InputError(f"{path}: not an .xlsx workbook: {error}") from error


def _find_table(workbook: Any, path: Path) -> tuple[Any, dict[str, int]]:
    """Return the worksheet that holds the table, and the column number of each title."""
    for sheet in workbook.worksheets:
        for row in sheet.iter_rows():
            column_numbers = {sanitize_text(str(cell.value)).lower(): cell.column for cell in row}
            if column_numbers.keys() >= set(REQUIRED_FIELDS):
                return sheet, column_numbers
    raise InputError(f"{path}: no row holds the titles {', '.join(REQUIRED_FIELDS)}")


def _create_workbook() -> Any:
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.title = "columns"
    sheet.append(list(_COLUMN_WIDTHS))
    sheet.freeze_panes = "A2"
    for cell, width in zip(sheet[1], _COLUMN_WIDTHS.values()):
        cell.font = _BOLD
        sheet.column_dimensions[cell.column_letter].width = width

    guide = workbook.create_sheet("guide")
    guide.column_dimensions["A"].width, guide.column_dimensions["B"].width = 16, 80
    guide.append(["", "Correct the yellow cells. Separate built-in or new labels with commas."])
    guide.append(["(blank)", "leaves the column out of training"])
    guide.append([NO_LABEL, "no label applies"])
    for label in BUILTIN_LABELS.values():
        guide.append([label.name, label.description])
    return workbook

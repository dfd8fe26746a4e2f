"""Reads one sheet of a workbook."""

from __future__ import annotations

import io
import zipfile
import zlib
from inspect import signature
from itertools import islice
from typing import Any, Iterator, List, Mapping, NamedTuple, Sequence
from xml.parsers.expat import ExpatError

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from simon.errors import InputError
from simon.tables.arrays import ColumnPair, build_table, convert_values
from simon.tables.layout.blocks import RowBlock, make_column_keys
from simon.tables.layout.detection import detect_layout, sample_rows
from simon.tables.layout.filtering import DataRowFilter
from simon.tables.opening import InputFile
from simon.tables.options import ReadOptions
from simon.tables.readers.workbooks.details import SheetDetails, format_reference, open_details
from simon.tables.readers.workbooks.number_formats import NumberFormat
from simon.tables.table import Table
from simon.tables.values import format_value, respell_stored_numbers

Rows = List[List[Any]]

_MAX_COVER_ROWS = 5
_MAX_LISTED_CELLS = 5
_DAMAGE_ERRORS = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    ExpatError,
    EOFError,
    LookupError,
    ValueError,
    RuntimeError,
)
# Later versions of calamine warn unless they are told whether to load merged cells.
_SHEET_OPTIONS: dict[str, Any] = dict.fromkeys(
    {"load_merged_cells"} & set(signature(CalamineWorkbook.get_sheet_by_name).parameters), False
)


class _Sheet(NamedTuple):
    name: str
    rows: Rows
    """From cell A1, with an empty string for each empty cell."""
    details: SheetDetails


def read_batches(file: InputFile, options: ReadOptions, batch_bytes: int) -> Iterator[Table]:
    """One batch, because a sheet can only be loaded whole."""
    try:
        sheet, reading = _load_sheet(file.read(), options.sheet)
    except InputError:
        raise
    except _DAMAGE_ERRORS as error:
        raise InputError(
            f"the workbook is truncated, damaged, encrypted or another kind of archive: {error}"
        ) from error
    rows, details = sheet.rows, sheet.details
    margin = next(index for index in range(len(rows[0])) if any(row[index] != "" for row in rows))
    sample = sample_rows(_format_rows(sheet, margin), options)
    layout = detect_layout(sample, options)

    def convert_columns(row_indices: Sequence[int], count: int) -> list[ColumnPair]:
        return [
            _convert_column(
                [rows[row][index] for row in row_indices],
                row_indices,
                details.formats.get(index, {}),
            )
            for index in range(margin, margin + count)
        ]

    pairs = convert_columns(range(layout.data_start, len(rows)), layout.width)
    texts = [pair.normalized.cast(pa.string()).fill_null("") for pair in pairs]
    cells = pa.table(texts, make_column_keys(layout.width))
    block = RowBlock.from_cells(cells, layout.data_start, layout.data_start)
    row_filter = DataRowFilter(lambda: [block], layout, options)
    (data,) = row_filter
    names, row_indices = row_filter.names, (data.row_numbers - 1).tolist()
    formulas = _list_uncached_formulas(
        sheet, len(layout.preamble), row_indices, row_filter.reading["footer_rows"]
    )
    if formulas:
        references = [format_reference(*cell) for cell in formulas[:_MAX_LISTED_CELLS]]
        reading["uncached_formulas"] = {"count": len(formulas), "first": references}
    named_columns = {
        margin + index for index, name in enumerate(names) if name or not layout.header
    }
    is_changed = _fill_merged_cells(sheet, set(row_indices), named_columns)
    for row, column in formulas:
        rows[row][column] = ""
    if is_changed or formulas or len(data) < len(block):
        # Without a footer's label among its cells, a column may be numeric after all.
        pairs = convert_columns(row_indices, len(names))
    yield build_table(names, pairs[: len(names)], reading={**reading, **row_filter.reading})


def _load_sheet(content: bytes, choice: str | None) -> tuple[_Sheet, dict[str, Any]]:
    """The sheet `choice`, or else the first that is more than a cover note, and its reading."""
    scan_sheet = open_details(content)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    candidates = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if choice is not None:
        choices = {
            **{str(number): name for number, name in enumerate(names, 1)},
            **{name: name for name in names},
        }
        if str(choice) not in choices:
            raise InputError(
                f"there is no sheet {choice!r}; the sheets are {', '.join(map(repr, names))}"
            )
        candidates = [choices[str(choice)]]
    chosen = None
    for name in candidates:
        details = scan_sheet(name) if scan_sheet else SheetDetails()
        for row, column in details.uncached_formulas:
            details.add_cells(1, row, column)
        details.check_extent(name)
        rows = workbook.get_sheet_by_name(name, **_SHEET_OPTIONS).to_python(skip_empty_area=False)
        sheet = _Sheet(name, _mark_uncached_formulas(rows, details), details)
        counts = list(islice(filter(None, map(_count_filled_cells, sheet.rows)), 100))
        if len(counts) > _MAX_COVER_ROWS or (len(counts) > 1 and max(counts) > 1):
            chosen = sheet
            break
        if counts and chosen is None:
            chosen = sheet
    if chosen is None:
        raise InputError(
            "the workbook is empty" if choice is None else f"sheet {candidates[0]!r} is empty"
        )
    other_names = [name for name in names if name != chosen.name]
    reading: dict[str, Any] = {"format": "excel", "sheet": chosen.name, "other_sheets": other_names}
    if scan_sheet is None:
        reading["number_formats_ignored"] = True
    return chosen, reading


def _count_filled_cells(row: Sequence[Any]) -> int:
    if row.count("") == len(row):
        return 0
    return sum(not isinstance(cell, str) or bool(cell.strip()) for cell in row)


def _mark_uncached_formulas(rows: Rows, details: SheetDetails) -> Rows:
    """`rows` with a missing-value marker for each uncached formula, so its row is not blank."""
    if details.uncached_formulas:
        width = max(details.column_count, *map(len, rows[:1]), 0)
        rows = [
            [*row, *[""] * (width - len(row))]
            for row in rows + [[]] * (details.row_count - len(rows))
        ]
        for row, column in details.uncached_formulas:
            rows[row][column] = "#N/A"
    return rows


def _list_uncached_formulas(
    sheet: _Sheet, header_row: int, data_rows: Sequence[int], footer_count: int
) -> list[tuple[int, int]]:
    """Those in the header and the data."""
    end = data_rows[-1] + 1 if footer_count and data_rows else len(sheet.rows)
    return [cell for cell in sheet.details.uncached_formulas if header_row <= cell[0] < end]


def _format_rows(sheet: _Sheet, margin: int) -> Iterator[list[str]]:
    for row in sheet.rows:
        yield [
            cell if type(cell) is str else format_value(_to_value(cell)) or ""
            for cell in row[margin:]
        ]


def _fill_merged_cells(sheet: _Sheet, data_rows: set[int], named_columns: set[int]) -> bool:
    """Copy each merged data cell to the cells that it covers. Returns whether there was any."""
    is_changed = False
    for rows, columns in sheet.details.merged_ranges:
        top, left = rows.start, columns.start
        if top not in data_rows or not 0 <= left < len(sheet.rows[top]):
            continue
        is_alone = len(rows) == 1 and _count_filled_cells(sheet.rows[top]) == 1
        if is_alone and isinstance(sheet.rows[top][left], str):  # A section heading.
            continue
        number_format = sheet.details.formats.get(left, {}).get(top)
        for column in {left, *named_columns.intersection(columns)}:
            for row in range(top, min(rows.stop, len(sheet.rows))):
                sheet.rows[row][column] = sheet.rows[top][left]
                if number_format:
                    sheet.details.formats.setdefault(column, {})[row] = number_format
        is_changed = True
    return is_changed


def _convert_column(
    cells: list[Any], row_indices: Sequence[int], formats: Mapping[int, NumberFormat]
) -> ColumnPair:
    values = (
        cells if set(map(type, cells)) == {str} and "" not in cells else list(map(_to_value, cells))
    )
    number_formats = {
        index: formats.get(row)
        for index, row in enumerate(row_indices if formats else ())
        if type(values[index]) in (int, float)
    }
    # A percentage is stored as its value, so it is respelled only where that cannot change it.
    has_percent_text = bool(formats) and any(type(cell) is str and "%" in cell for cell in cells)
    are_percentages = has_percent_text or all(
        number_format
        and number_format.unit == "%"
        and float(f"{values[index]:.15g}") == values[index]
        for index, number_format in number_formats.items()
    )
    formatted = {
        index: text
        for index, number_format in number_formats.items()
        if number_format
        and (number_format.unit != "%" or are_percentages)
        and (text := number_format.format_number(values[index]))
    }
    if not formatted:
        return convert_values(values)
    texts = [formatted.get(index) or format_value(value) for index, value in enumerate(values)]
    is_stored = np.array([type(value) in (int, float) for value in values])
    is_stored[[index for index in formatted if formats[row_indices[index]].masks]] = False
    return ColumnPair(respell_stored_numbers(texts, is_stored.tolist()))


def _to_value(cell: Any) -> Any:
    """A workbook stores every number as a float, and calamine gives an empty cell as text."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) <= 2**53 else cell
    return None if cell == "" else cell

"""Reads what calamine omits from a sheet: its extent, number formats, formulas and merged cells.

Rows and columns count from 0.
"""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from functools import lru_cache
from typing import IO, Any, Callable, Dict
from xml.parsers import expat

from simon.errors import InputError
from simon.tables.readers.workbooks.number_formats import (
    BUILT_IN_FORMATS,
    NumberFormat,
    parse_number_format,
)

Attributes = Dict[str, str]

MAX_EMPTY_CELLS = 2**22
"""calamine allocates every cell up to the last. A sparse sheet with more empty ones is refused."""
_MIN_FILLED_FRACTION = 0.02
_MAX_SEARCHED_BYTES = 2**27


@dataclass
class SheetDetails:
    cell_count: int = 0
    """The number of cells that hold a value."""
    row_count: int = 0
    column_count: int = 0
    formats: dict[int, dict[int, NumberFormat]] = field(default_factory=dict)
    """By column and row."""
    uncached_formulas: list[tuple[int, int]] = field(default_factory=list)
    """The row and column of each formula that has no saved result."""
    merged_ranges: list[tuple[range, range]] = field(default_factory=list)
    """The rows and columns of each."""

    def add_cells(self, count: int, last_row: int, last_column: int) -> None:
        self.cell_count += count
        if last_row >= self.row_count:
            self.row_count = last_row + 1
        if last_column >= self.column_count:
            self.column_count = last_column + 1

    def check_extent(self, sheet: str) -> None:
        area = self.row_count * self.column_count
        if (
            area - self.cell_count > MAX_EMPTY_CELLS
            and self.cell_count < _MIN_FILLED_FRACTION * area
        ):
            last_cell = format_reference(self.row_count - 1, self.column_count - 1)
            raise InputError(
                f"sheet {sheet!r} extends to cell {last_cell}, but only {self.cell_count:,} cells "
                f"hold a value, which is over the limit of {MAX_EMPTY_CELLS:,} empty cells; "
                "delete the stray cells below and to the right of the table"
            )


def format_reference(row: int, column: int) -> str:
    letters = ""
    while column >= 0:
        letters, column = chr(ord("A") + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def open_details(content: bytes) -> Callable[[str], SheetDetails] | None:
    """A function from a sheet's name to its details, or None for a binary (.xlsb) workbook."""
    if not content.startswith(b"PK"):
        return _open_xls(content)
    archive = zipfile.ZipFile(io.BytesIO(content))
    parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}

    def open_part(name: str) -> IO[bytes]:
        return archive.open(parts[name.lower()]) if name.lower() in parts else io.BytesIO(b"<a/>")

    if "content.xml" in parts:
        sheets = _OdsScanner().scan(open_part("content.xml"))
        for name, details in sheets.items():  # calamine loads all of them on opening.
            details.check_extent(name)
        return sheets.__getitem__
    return _open_xlsx(open_part) if "xl/workbook.xml" in parts else None


def _parse_xml(part: IO[bytes], on_start: Any, on_end: Any = None, on_text: Any = None) -> None:
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = on_start, on_end
    parser.CharacterDataHandler = on_text
    with part:
        parser.ParseFile(part)


def _list_elements(part: IO[bytes]) -> list[tuple[str, Attributes]]:
    """The tag and attributes of each element of a small `part`, without namespace prefixes."""
    elements = []

    def on_start(tag: str, attributes: Attributes) -> None:
        local = {key.rpartition(":")[2]: value for key, value in attributes.items()}
        elements.append((tag.rpartition(":")[2], local))

    _parse_xml(part, on_start)
    return elements


def _open_xlsx(open_part: Callable[[str], IO[bytes]]) -> Callable[[str], SheetDetails]:
    workbook = _list_elements(open_part("xl/workbook.xml"))
    relationships = _list_elements(open_part("xl/_rels/workbook.xml.rels"))
    targets = {
        attributes.get("Id"): attributes.get("Target", "") for _, attributes in relationships
    }
    sheet_ids = {element["name"]: element["id"] for tag, element in workbook if tag == "sheet"}
    is_stale = any(element.get("fullCalcOnLoad") in ("1", "true") for _, element in workbook)
    formats = _read_xlsx_formats(_list_elements(open_part("xl/styles.xml")))

    def scan_sheet(name: str) -> SheetDetails:
        path = posixpath.normpath(posixpath.join("/xl", targets[sheet_ids[name]]))
        path = path[1:].replace("xl/xl/", "xl/")
        if not formats and _is_plain_sheet(open_part(path)):
            return SheetDetails()
        return _XlsxScanner(formats, is_stale).scan(open_part(path))

    return scan_sheet


def _is_plain_sheet(part: IO[bytes]) -> bool:
    """Whether a search, which is faster than parsing, rules out formulas, merges and sparsity."""
    with part:
        xml = part.read(_MAX_SEARCHED_BYTES)
    if len(xml) == _MAX_SEARCHED_BYTES or b"<f" in xml or b"<mergeCell" in xml:
        return False
    # This also declines namespace prefixes, and any other order or quoting of the attributes.
    letters = re.findall(rb'<c r="([A-Z]+)', xml)
    last_rows = re.findall(rb'<c r="[A-Z]+(\d+)', xml[xml.rfind(b"<row ") :])
    if not letters or not last_rows or len(letters) != xml.count(b"<c "):
        return False
    column_count = max(_parse_column_letters(column.decode()) for column in set(letters)) + 1
    return column_count * max(map(int, last_rows)) <= len(letters) + MAX_EMPTY_CELLS // 4


def _read_xlsx_formats(styles: list[tuple[str, Attributes]]) -> dict[str, NumberFormat]:
    """The meaningful number formats, by the index of the cell style."""
    codes = {str(number): code for number, code in BUILT_IN_FORMATS.items()}
    format_ids, section = [], ""
    for tag, attributes in styles:
        if tag in ("numFmts", "cellStyleXfs", "cellXfs", "cellStyles", "dxfs"):
            section = tag
        elif (section, tag) == ("numFmts", "numFmt"):
            codes[attributes["numFmtId"]] = attributes.get("formatCode", "")
        elif (section, tag) == ("cellXfs", "xf"):
            format_ids.append(attributes.get("numFmtId", "0"))
    formats = (parse_number_format(codes.get(format_id, "")) for format_id in format_ids)
    return {str(index): meaning for index, meaning in enumerate(formats) if meaning}


@lru_cache(maxsize=2**14)
def _parse_column_letters(letters: str) -> int:
    return (
        sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters.upper()[::-1]))
        - 1
    )


def _parse_reference(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :]) - 1, _parse_column_letters(letters)


class _XlsxScanner:
    """`is_stale`: the writer requested recalculation, so results that are all 0 are fake."""

    def __init__(self, formats: dict[str, NumberFormat], is_stale: bool) -> None:
        self._formats, self._is_stale = formats, is_stale
        self._details = SheetDetails()
        self._row = self._column = -1
        self._cell: Attributes = {}
        self._results: dict[tuple[int, int], str | None] = {}
        self._parser = expat.ParserCreate()

    def scan(self, part: IO[bytes]) -> SheetDetails:
        self._parser.StartElementHandler = self._on_start
        with part:
            self._parser.ParseFile(part)
        are_placeholders = self._is_stale and set(self._results.values()) <= {None, "0"}
        self._details.uncached_formulas = [
            cell for cell, result in self._results.items() if result is None or are_placeholders
        ]
        return self._details

    def _on_start(self, tag: str, attributes: Attributes) -> None:
        if ":" in tag:
            tag = tag.rpartition(":")[2]
        if tag == "c":
            self._parser.CharacterDataHandler = None
            self._cell = attributes
            if reference := attributes.get("r"):
                self._row, self._column = _parse_reference(reference)
            else:
                self._column += 1
        elif tag in ("v", "is"):
            self._details.add_cells(1, self._row, self._column)
            if self._formats and (number_format := self._formats.get(self._cell.get("s", "0"))):
                self._details.formats.setdefault(self._column, {})[self._row] = number_format
            if self._results and (self._row, self._column) in self._results:
                # Only a formula that returns text can have an empty result.
                if self._cell.get("t") in ("str", "inlineStr"):
                    self._results[self._row, self._column] = ""
                else:
                    self._parser.CharacterDataHandler = self._on_result
        elif tag == "f" and self._cell:
            self._results[self._row, self._column] = None
        else:
            self._parser.CharacterDataHandler = None
            if tag == "row":
                self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            elif tag == "mergeCell" and ":" in attributes["ref"]:
                (top, left), (bottom, right) = map(_parse_reference, attributes["ref"].split(":"))
                self._details.merged_ranges.append((range(top, bottom + 1), range(left, right + 1)))
            elif tag == "extLst":  # Its formulas belong to no cell.
                self._cell = {}

    def _on_result(self, text: str) -> None:
        if text.strip():
            self._results[self._row, self._column] = text


class _OdsScanner:
    """OpenDocument stores each cell's meaning and displayed text beside its value."""

    _CELL_TAGS = ("table:table-cell", "table:covered-table-cell")

    def __init__(self) -> None:
        self._sheets: dict[str, SheetDetails] = {}
        self._details = SheetDetails()
        self._rows = self._columns = range(0)
        self._cell: Attributes = {}
        self._text: list[str] = []
        self._has_paragraph = False

    def scan(self, part: IO[bytes]) -> dict[str, SheetDetails]:
        _parse_xml(part, self._on_start, self._on_end, self._text.append)
        return self._sheets

    def _on_start(self, tag: str, attributes: Attributes) -> None:
        if tag in self._CELL_TAGS:
            count = int(attributes.get("table:number-columns-repeated", 1))
            self._columns = range(self._columns.stop, self._columns.stop + count)
            self._cell, self._has_paragraph = attributes, False
            self._text.clear()
        elif tag == "text:p":
            self._has_paragraph = True
        elif tag == "table:table-row":
            count = int(attributes.get("table:number-rows-repeated", 1))
            self._rows, self._columns = range(self._rows.stop, self._rows.stop + count), range(0)
        elif tag == "table:table":
            self._details = self._sheets[attributes.get("table:name", "")] = SheetDetails()
            self._rows = range(0)

    def _on_end(self, tag: str) -> None:
        if tag == "office:annotation":
            self._text.clear()
        if tag not in self._CELL_TAGS:
            return
        cell, details, rows, columns = self._cell, self._details, self._rows, self._columns
        if "office:value-type" not in cell:
            if "table:formula" in cell and not self._has_paragraph:
                details.uncached_formulas.append((rows[0], columns[0]))
            return
        if len(rows) * len(columns) > MAX_EMPTY_CELLS:
            raise InputError(
                f"one cell is repeated more than the limit of {MAX_EMPTY_CELLS:,} times"
            )
        details.add_cells(len(rows) * len(columns), rows[-1], columns[-1])
        height, width = (
            int(cell.get(f"table:number-{axis}-spanned", 1)) for axis in ("rows", "columns")
        )
        if height * width > 1:
            details.merged_ranges.append(
                (range(rows[0], rows[0] + height), range(columns[0], columns[0] + width))
            )
        if number_format := self._infer_format("".join(self._text).strip()):
            for column in columns:
                details.formats.setdefault(column, {}).update(dict.fromkeys(rows, number_format))

    def _infer_format(self, text: str) -> NumberFormat | None:
        value_type = self._cell["office:value-type"]
        if value_type == "percentage":
            return NumberFormat("%")
        if value_type == "currency":
            symbol = re.sub(r"[\d\s.,'()−-]", "", text)
            return parse_number_format(f'0 "{self._cell.get("office:currency") or symbol}"')
        digits, value = re.sub(r"\D", "", text), self._cell.get("office:value", "")
        is_code = re.fullmatch(r"0\d[\d -]*|\d[\d ]*-[\d -]+", text)
        if is_code and digits.lstrip("0") == value.lstrip("0"):
            return parse_number_format(re.sub(r"\d", "0", text))
        return None


def _open_xls(content: bytes) -> Callable[[str], SheetDetails]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception as error:  # xlrd raises many types for a damaged file.
        raise ValueError(error) from error
    codes = (book.format_map.get(style.format_key) for style in book.xf_list)
    formats = [parse_number_format(getattr(code, "format_str", None) or "") for code in codes]

    def scan_sheet(name: str) -> SheetDetails:
        sheet, details = book.sheet_by_name(name), SheetDetails()
        for row in range(sheet.nrows):
            for column, cell_type in enumerate(sheet.row_types(row)):
                if cell_type == xlrd.XL_CELL_NUMBER and (
                    meaning := formats[sheet.cell_xf_index(row, column)]
                ):
                    details.formats.setdefault(column, {})[row] = meaning
        details.merged_ranges = [
            (range(*area[:2]), range(*area[2:])) for area in sheet.merged_cells
        ]
        return details

    return scan_sheet

"""Describes and checks `Table.reading`, the record of how a file was read."""

from __future__ import annotations

from typing import Any, Iterable, Iterator, Mapping

from simon._utils.files import STANDARD_STREAM
from simon._utils.printing import format_count
from simon.errors import InputError
from simon.tables.table import Table

_SEPARATOR_NAMES = {";": "semicolons", "\t": "tabs", "|": "pipes", " ": "spaces"}
# The keys that record omitted or reinterpreted cells, with the option that makes each intended.
_WARNING_KEYS = {
    "other_sheets": "sheet",
    "skip_rows": "skip_rows",
    "header_rows": "header_rows",
    "header_in_doubt": "header_rows",
    "units_rows": "units_rows",
    "footer_rows": "footer_rows",
    "comment_rows": "comment_prefix",
    "repeated_headers": "skip_repeated_headers",
    "long_rows": "long_rows",
    "quote_char": "quote_char",
    "backslash_escapes": "backslash_escapes",
    **dict.fromkeys(["short_rows", "row_names", "index_columns", "stray_quotes", "ambiguous_row"]),
    **dict.fromkeys(["uncached_formulas", "number_formats_ignored"]),
}
_AMBIGUITIES = {
    "header": (
        "may be the header or data, because it has numbers where the data has. Pass "
        "`ReadOptions(header_rows=1)` if it is the header, or `ReadOptions(header_rows=0)`"
    ),
    "second_header": (
        "has words above numbers, and may be a second header row or data. Pass "
        "`ReadOptions(header_rows=2)` if it is a header row, or `ReadOptions(header_rows=1)`"
    ),
    "units": (
        "has words above numbers, and may be a row of units or data. Pass "
        "`ReadOptions(units_rows=1)` if it holds units, or `ReadOptions(units_rows=0)`"
    ),
}


def describe(reading: Mapping[str, Any]) -> list[str]:
    """One sentence for each unusual entry of `reading`, a table's or an annotation's.

    Text from the file is quoted with its control characters escaped, so it is safe to print.
    """
    return [
        *_describe_format(reading),
        *_describe_excluded(reading),
        *_describe_irregular(reading),
    ]


def list_read_warnings(reading: Mapping[str, Any]) -> list[str]:
    """The sentences of `describe(reading)` about cells that a guess omitted or reinterpreted."""
    given = reading.get("given", {})
    keys = {key for key, option in _WARNING_KEYS.items() if option not in given}
    if "title" not in reading.get("set_aside", {}):  # Only blank rows were skipped.
        keys.discard("skip_rows")
    subset = {key: reading[key] for key in {*keys, "set_aside", "sheet"}.intersection(reading)}
    return describe(subset)


def get_saved_options(reading: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of `ReadOptions` that an annotation's `reading` declares for later files."""
    # Release 0.1.0 guessed code pages, and saved them outside `given`.
    is_code_page = str(reading.get("encoding")).startswith("cp")
    return {
        **({"encoding": reading["encoding"]} if is_code_page else {}),
        **reading.get("given", {}),
    }


def check_rows_intact(table: Table) -> None:
    """Raise `InputError` if `table` has rows that can be annotated but must stop a cast.

    The message names the file, the line, the cause and the option that settles it.
    """
    if problem := next(_list_row_problems(table.reading), None):
        name = "standard input" if table.source == STANDARD_STREAM else table.source
        raise InputError(f"{name}: {problem}")


def _list_row_problems(reading: Mapping[str, Any]) -> Iterator[str]:
    if formulas := reading.get("uncached_formulas"):
        yield (
            f"{format_count(formulas['count'], 'formula')} (first: cell {formulas['first'][0]}) "
            "had no saved result. Recalculate and save the workbook in a spreadsheet program"
        )
    if rows := reading.get("stray_quotes"):
        yield (
            f"{_locate_rows(rows)} has a stray quote, which would join rows or be dropped from "
            "its cell. Correct the line, or pass `ReadOptions(quoting=False)` if quotes are text "
            "or `ReadOptions(quoting=True)` if they enclose cells"
        )
    if (rows := reading.get("long_rows")) and "long_rows" not in reading.get("given", {}):
        yield (
            f"{_locate_rows(rows)} has more cells than the header, so its values may be in the "
            "wrong columns. Quote the cell that holds a separator, or pass "
            "`ReadOptions(long_rows='keep')` to keep the extra cells in unnamed columns"
        )
    if reading.get("aligned") and (rows := reading.get("short_rows")):
        yield (
            f"{_locate_rows(rows)} has too few cells and is not aligned with the columns. Correct "
            "the line, or pass `ReadOptions(separator='none')` to read each line as one cell"
        )
    if ambiguity := reading.get("ambiguous_row"):
        row_number = reading["skip_rows"] + reading["header_rows"] + (ambiguity != "header")
        yield f"row {row_number} of the file {_AMBIGUITIES[ambiguity]}"


def _describe_format(reading: Mapping[str, Any]) -> Iterator[str]:
    if reading.get("encoding", "utf-8") != "utf-8":
        yield f"Read as {reading['encoding']} text."
    if reading.get("aligned"):
        yield "Columns are aligned with spaces."
    elif (separator := reading.get("separator", ",")) not in (",", ""):
        yield f"Cells are separated by {_SEPARATOR_NAMES.get(separator, repr(separator))}."
    if reading.get("spaced"):
        yield "Left out the space after each separator."
    if reading.get("quoting") is False:
        yield "Quotes were read as part of the text."
    if reading.get("quote_char") == "'":
        yield "Cells are enclosed in single quotes."
    if reading.get("backslash_escapes"):
        yield "Backslashes were read as escape characters."
    if others := reading.get("other_sheets"):
        yield f"Read sheet {reading['sheet']!r}; the workbook also has {_quote_all(others)}."
    if reading.get("number_formats_ignored"):
        yield "Number formats are not read from this kind of workbook; save it as .xlsx."


def _describe_excluded(reading: Mapping[str, Any]) -> Iterator[str]:
    excerpts = reading.get("set_aside", {})

    def add_excerpts(sentence: str, part: str) -> str:
        return f"{sentence}: {_quote_all(excerpts[part])}." if part in excerpts else f"{sentence}."

    if count := reading.get("skip_rows"):
        yield add_excerpts(f"Skipped {format_count(count, 'row')} above the table", "title")
    if reading.get("header_rows") == 0:
        yield "The table has no header: its first row is data."
    if reading.get("header_in_doubt"):
        yield "The first row has numbers like the data, but was read as the header."
    if (count := reading.get("header_rows", 1)) > 1:
        yield add_excerpts(f"The header has {count} rows, with groups above the names", "groups")
    if count := reading.get("units_rows"):
        yield add_excerpts(f"Excluded {format_count(count, 'row')} of units", "units")
    if count := reading.get("footer_rows"):
        yield add_excerpts(f"Excluded {format_count(count, 'row')} below the data", "footer")
    if rows := reading.get("comment_rows"):
        yield f"Skipped {_count_rows(rows, 'comment')}."
    if rows := reading.get("repeated_headers"):
        yield f"Skipped {_count_rows(rows, 'repeated header row')}."
    if count := reading.get("blank_rows"):
        yield f"Skipped {format_count(count, 'blank row')}."
    if count := reading.get("empty_columns"):
        yield f"Left out {format_count(count, 'column')} with no name and no cells, at the right."
    if names := reading.get("index_columns"):
        yield f"Left out the pandas index: {_quote_all(names)}."


def _describe_irregular(reading: Mapping[str, Any]) -> Iterator[str]:
    if count := reading.get("blank_cells"):
        yield f"Read {format_count(count, 'blank line')} as missing cells."
    if reading.get("row_names"):
        yield "The header is one name short, so the first column was left without a name."
    if reading.get("ambiguous_row") in ("second_header", "units"):
        yield "The row below the header has words above numbers, and was read as data."
    if rows := reading.get("short_rows"):
        yield f"Padded {_count_rows(rows, 'short row')} with blank cells."
    if rows := reading.get("long_rows"):
        yield f"Kept the extra cells of {_count_rows(rows, 'long row')} in columns without a name."
    if rows := reading.get("stray_quotes"):
        yield f"Found a stray quote in {_count_rows(rows, 'row')}."
    if formulas := reading.get("uncached_formulas"):
        yield f"Read {_count_rows(formulas, 'formula', 'cell')} without a saved result as missing."


def _locate_rows(rows: Mapping[str, Any]) -> str:
    others = f" (and {rows['count'] - 1:,} more)" if rows["count"] > 1 else ""
    return f"line {rows['first'][0]}{others}"


def _count_rows(rows: Mapping[str, Any], noun: str, unit: str = "line") -> str:
    locations = ", ".join(map(str, rows["first"]))
    ellipsis = ", ..." if rows["count"] > len(rows["first"]) else ""
    return f"{format_count(rows['count'], noun)} ({unit} {locations}{ellipsis})"


def _quote_all(texts: Iterable[str]) -> str:
    return ", ".join(repr(text if len(text) <= 60 else f"{text[:57]}...") for text in texts)

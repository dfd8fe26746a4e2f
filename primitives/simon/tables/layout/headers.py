"""Distinguishes header rows and a units row from data rows."""

from __future__ import annotations

import re
from collections import Counter
from typing import Sequence

import numpy as np

from simon.tables.cell_parsing import DECIMAL_MARKS, is_date_or_time, is_number, parse_numbers
from simon.tables.layout.cells import (
    EVIDENCE_COLUMNS,
    EVIDENCE_ROWS,
    Row,
    are_values,
    get_shape,
    is_value,
    is_word,
    list_column_cells,
    list_non_blank,
)

_YEAR = re.compile(r"(1[5-9]|2[01])\d\d")
_RECENT_YEAR = re.compile(r"(19[5-9]|20[0-5])\d")
_UNIT = (
    r"[kcmµμunp]?(m|g|l|L|s|mol|M|Pa|Hz|W|Wh|V|VA|A|Ah|J|N|Nm|S|Ω|[oO]hms?)(\^?-?[123]|[²³])?"
    r"|[hMG]Pa|[MGT](Hz|Wh?|B|J)|[kK]B|d[lLB]|dB[Am]|ha|t|h|gal|kn|kts?|knots|atm|lx|lux|bpm|hp"
    r"|(?i:mins?|minutes|secs?|seconds|hrs?|hours|days?|weeks|months|yrs?|years|met(er|re)s|feet"
    r"|inches|miles|(kilo)?grams|tonne?s|lit(er|re)s|volts?|amps|watts?|counts?|percent|units"
    r"|ntu|psu|cfs|celsius|fahrenheit|kelvin|dollars|euros|rad|y{2,4}[-/.]mm\S*|[dm]{2}[-/.]\S*yy"
    r"|hh:mm\S*|deg ?[CF]?|degrees?(_\w+)?)|d|in|ft|mi|lbs?|oz|mph|rpm|psi|m?bar|mmHg|k?cal"
    r"|pp[mbt]|pcs|%|‰|[°º] ?[CFNE]?|K|UTC|[kMT]?([$€£¥]|USD|EUR|GBP|CHF|JPY)"
)
_KNOWN_UNIT = rf"({_UNIT})([/·* ]({_UNIT}))*"
_BRACKETED = r"\(\D[^()]*\)|\[\D[^\[\]]*\]"
_RULE = re.compile(r":?[-=]{2,}:?(\+-+)*")


def is_data_row(row: Row, below: Sequence[Row]) -> bool:
    """Whether the first `row` has values like those `below` it, so that there is no header."""
    row = [cell.strip() for cell in row[:EVIDENCE_COLUMNS]]
    indices = [index for index, cell in enumerate(row) if is_value(cell)]
    if not row or not row[0]:
        return False
    columns: list[Row] = []
    for index, cell in enumerate(row):
        columns.append(column := list_column_cells(below, index))
        is_word_above_values = is_word(cell) and are_values(column)
        is_value_above_words = is_value(cell) and column and not any(map(is_value, column))
        if is_word_above_values or is_value_above_words:
            return False
    if not indices:
        return _do_words_recur(row, columns, below)
    dates = [
        index for index in indices if is_date_or_time(row[index]) and not is_number(row[index])
    ]
    if any(_is_like_column(row[index], columns[index]) for index in dates):
        return True
    if _are_numeric_names(row, indices, below):
        return False
    like_count = sum(_is_like_column(row[index], columns[index]) for index in indices)
    return like_count >= 0.7 * len(indices)


def has_numbers_like_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` has numbers, other than several years, in just the columns of values."""
    row = row[:EVIDENCE_COLUMNS]
    values = [cell.strip() for cell in row if is_value(cell)]
    are_years = len(values) > 1 and all(map(_YEAR.fullmatch, values))
    if are_years or not values or not all(map(is_number, values)):
        return False
    return all(
        is_value(cell) == are_values(list_column_cells(below, index))
        for index, cell in enumerate(row)
    )


def has_numeric_names(row: Row, below: Sequence[Row]) -> bool:
    """Whether the numbers in `row` are evidently names: a sequence, a year, or a series' 0."""
    row = [cell.strip() for cell in row[:EVIDENCE_COLUMNS]]
    indices = [index for index, cell in enumerate(row) if is_value(cell)]
    return (
        not row[0]
        or all(_RECENT_YEAR.fullmatch(row[index]) for index in indices)
        or _are_numeric_names(row, indices, below)
    )


def may_be_second_header(first: Row, second: Row, below: Sequence[Row]) -> bool:
    """Whether `first` can name groups of columns, and `second` the columns themselves."""
    groups = [cell.strip() for cell in first]
    # One empty name in the first column is a pandas index.
    if len(set(list_non_blank(groups[1:]))) == len(groups[1:]) or any(map(is_value, second)):
        return False
    columns = [list_column_cells(below, index) for index in range(len(second[:EVIDENCE_COLUMNS]))]
    if any(cell.strip() in column for cell, column in zip(second, columns)):
        return False
    above_values = [cell for cell, column in zip(second, columns) if are_values(column)]
    words = [cell for cell in above_values if is_word(cell)]
    completes_a_name = any(
        name.strip() and (not group or groups.count(group) > 1)
        for group, name in zip(groups, second)
    )
    is_varied = len(set(words)) > 1 or len(above_values) == 1
    return completes_a_name and is_varied and 2 * len(words) > len(above_values)


def is_group_row(first: Row, second: Row) -> bool:
    """Whether `first` has evidence of groups beyond one repeated name, as any header may have."""
    groups = [cell.strip() for cell in first]
    repeated_count = sum(count > 1 for count in Counter(groups).values())
    is_merged_down = any(name.strip() in ("", group) for group, name in zip(groups, second))
    return "" in groups or repeated_count > 1 or is_merged_down


def is_units_row(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row`, which follows the header, has units above numbers, or is a rule of dashes."""
    cells = list_non_blank(row)
    if cells and all(map(_RULE.fullmatch, cells)) and max(map(len, cells)) > 3:
        return row not in below
    above_values, others = _split_words(row, below)
    known = {cell for cell in above_values if re.fullmatch(_KNOWN_UNIT, cell)}
    if len(known) > 1 and (not others or max(map(len, known)) > 1):
        return True
    is_unit = [bool(re.fullmatch(f"{_KNOWN_UNIT}|{_BRACKETED}", cell)) for cell in above_values]
    are_others_units = all(
        re.fullmatch(rf"{_KNOWN_UNIT}|{_BRACKETED}|(?i:units?|einheit|unité|unidad):?", cell)
        for cell in others
    )
    return any(is_unit) and (not others or (all(is_unit) and are_others_units))


def may_be_units_row(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` has different words above columns of values, and nothing else."""
    above_values, others = _split_words(row, below)
    return len(set(above_values)) > 1 and not others


def _split_words(row: Row, below: Sequence[Row]) -> tuple[Row, Row]:
    """The words of `row` above columns of values, and its other words. Empty if it is data."""
    above_values: Row = []
    others: Row = []
    if len(row) < 2 or any(map(is_value, row)):
        return [], []
    for index, cell in enumerate(map(str.strip, row[:EVIDENCE_COLUMNS])):
        if is_word(cell):
            column = list_column_cells([other for other in below if other != row], index)
            if cell in column:
                return [], []
            (above_values if are_values(column) else others).append(cell)
    return above_values, others


def _do_words_recur(row: Row, columns: Sequence[Row], below: Sequence[Row]) -> bool:
    """Whether the words of `row` recur in their columns among other words, unlike names."""
    if any(list_non_blank(other[: len(row)]) == list_non_blank(row) for other in below):
        return False
    recurring_count = sum(
        column.count(cell) > 1 and len(set(column)) > 1 for cell, column in zip(row, columns)
    )
    return 4 * recurring_count > len(row)


def _are_numeric_names(row: Row, indices: list[int], below: Sequence[Row]) -> bool:
    """Whether the values at `indices` are names, as years, dates and 0, 1, 2 often are."""
    values = [row[index] for index in indices]
    if values == ["0"] and indices[0] == len(row) - 1:
        # pandas names a series 0. Above single digits, it is one of them.
        return len(row) == 1 or not set(list_column_cells(below, indices[0])) <= set("0123456789")
    if len(set(values)) < max(len(values), 2):
        return False
    if all(map(_YEAR.fullmatch, values)):
        return True
    numbers = _list_numbers(values)
    if len(numbers) < len(values):
        return len(values) > 2 and len(set(map(get_shape, values))) == 1
    steps = {round(after - before, 9) for before, after in zip(numbers, numbers[1:])}
    are_adjacent = indices[-1] - indices[0] == len(indices) - 1
    if (steps == {1} and are_adjacent) or (len(numbers) > 2 and len(steps) == 1):
        return True
    other_rows = (
        _list_numbers([other[index] for index in indices if index < len(other)])
        for other in below[:EVIDENCE_ROWS]
    )
    return len(numbers) > 3 and _is_sorted(numbers) and not all(map(_is_sorted, other_rows))


def _is_like_column(cell: str, column: Row) -> bool:
    """Whether the value `cell` has the shape of those in `column`, or their magnitude."""
    if not column:
        return False
    if not is_number(cell) or len(numbers := _list_numbers([cell, *column])) < 2:
        is_link = "@" in cell or "://" in cell
        has_month_name = is_date_or_time(cell) and re.search("[A-Za-z]{3}", cell)
        if is_link or has_month_name:
            return are_values(column) and not any(map(is_number, column))
        return get_shape(cell) in map(get_shape, column)
    if _YEAR.fullmatch(cell):
        return all(map(_YEAR.fullmatch, column))
    low, high = min(numbers[1:]), max(numbers[1:])
    margin = max(high - low, abs(high) / 2, 1)
    return low - margin <= numbers[0] <= high + margin


def _list_numbers(cells: Sequence[str]) -> list[float]:
    """The numbers among `cells`, each under the first decimal mark that parses it."""
    numbers = parse_numbers(cells, DECIMAL_MARKS[0])
    if np.isnan(numbers).any():
        numbers = np.where(np.isnan(numbers), parse_numbers(cells, DECIMAL_MARKS[1]), numbers)
    return list(numbers[~np.isnan(numbers)].tolist())


def _is_sorted(numbers: list[float]) -> bool:
    return sorted(numbers) in (numbers, numbers[::-1])

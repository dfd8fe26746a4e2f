"""Extracts the fields of dates under one strftime pattern, with array arithmetic."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, build_text_array, get_byte_lengths, get_string_buffers
from simon.parsing.dates.patterns import Layout, Pattern, compile_pattern
from simon.parsing.text import normalize_digits

DAY_SECONDS = 86_400
DEFAULT_CENTURY_START = 1969
"""As in C, `%y` means 1969 to 2068 unless a format says otherwise."""

MAX_NANOSECOND_SECONDS = 2**63 // 10**9 - 1

_MAX_DATE_LENGTH = 100
_MIN_SECONDS, _MAX_SECONDS = -62_135_596_800, 253_402_300_799  # The years 1 to 9999.
_SERIAL_OF_1970 = 25_569


class ParsedDatetimes(NamedTuple):
    """An entry for each cell. The numbers are undefined where `is_valid` is false."""

    is_valid: np.ndarray
    seconds: np.ndarray
    """Since the start of 1970 in UTC, or since midnight for a time of day."""
    nanoseconds: np.ndarray
    offsets: np.ndarray
    """The UTC offsets, in seconds."""

    def fill_invalid(self, other: ParsedDatetimes) -> ParsedDatetimes:
        return ParsedDatetimes(*(np.where(self.is_valid, *pair) for pair in zip(self, other)))

    def get_days(self) -> np.ndarray:
        """The date of each valid cell."""
        return np.asarray((self.seconds[self.is_valid] // DAY_SECONDS).astype("datetime64[D]"))

    def get_years(self) -> np.ndarray:
        return self.get_days().astype("datetime64[Y]").astype(np.int64) + 1970


class DateCells:
    """Cells grouped by shape, which here is the cell with each digit replaced by 0."""

    def __init__(self, values: pa.Array) -> None:
        self.data, offsets = get_string_buffers(normalize_digits(values.cast(TEXT).fill_null("")))
        self.starts = offsets[:-1]
        zeroed = np.where(self.data - np.uint8(ord("0")) < 10, np.uint8(ord("0")), self.data)
        encoded = build_text_array(zeroed, offsets).dictionary_encode()
        self.shapes: pa.Array = encoded.dictionary
        self.shape_ids = encoded.indices.to_numpy().astype(np.intp)
        self._layouts: dict[Pattern, dict[int, Layout]] = {}
        self._parsed: dict[tuple[str, int], ParsedDatetimes] = {}

    @cached_property
    def candidate_shapes(self) -> dict[int, str]:
        """The shapes that are short and have a digit, by ID."""
        has_digit = pc.match_substring(self.shapes, "0").to_numpy(zero_copy_only=False)
        ids = np.flatnonzero(has_digit & (get_byte_lengths(self.shapes) <= _MAX_DATE_LENGTH))
        return dict(zip(ids.tolist(), self.shapes.take(ids).to_pylist()))

    def find_layouts(self, pattern: Pattern) -> dict[int, Layout]:
        """The layout of each shape that matches `pattern`, by ID."""
        if pattern not in self._layouts:
            pairs = (
                (key, pattern.match_shape(text)) for key, text in self.candidate_shapes.items()
            )
            self._layouts[pattern] = {key: layout for key, layout in pairs if layout}
        return self._layouts[pattern]

    def parse(self, date_pattern: str, century_start: int | None = None) -> ParsedDatetimes:
        """Letter case and padding do not matter, and names may be in any language of `words.tsv`.

        A cell may omit its fraction, its seconds or its whole time, but not its time zone.
        """
        key = date_pattern, century_start or DEFAULT_CENTURY_START
        if key not in self._parsed:
            self._parsed[key] = self._parse(compile_pattern(date_pattern), key[1])
        return self._parsed[key]

    def _parse(self, pattern: Pattern, century_start: int) -> ParsedDatetimes:
        fields = _Fields(self, self.find_layouts(pattern))
        for name in fields.numeric_names:
            if name.startswith("literal"):
                is_absent = fields.get_width(name) == 0
                fields.require(is_absent | (fields.read_number(name) == int(name.split("_")[-1])))

        zeros = np.zeros(len(self.starts), np.int64)
        nanoseconds = zeros + fields.read_number("f") * 10 ** (9 - fields.get_width("f"))
        offsets = _compute_offsets(fields)
        if pattern.has_any("J"):
            seconds, nanoseconds = _convert_serial(fields, zeros, nanoseconds)
        elif pattern.has_any("sQ"):
            seconds, nanoseconds = _convert_epoch(fields, pattern, nanoseconds)
        else:
            seconds = zeros + _compute_clock_seconds(fields, pattern, nanoseconds) - offsets
            if pattern.has_date:
                seconds += _compute_days(fields, pattern, century_start) * DAY_SECONDS
            else:
                seconds %= DAY_SECONDS
        if pattern.has_any("zsQH"):
            fields.require((seconds >= _MIN_SECONDS) & (seconds <= _MAX_SECONDS))
        return ParsedDatetimes(fields.is_valid, seconds, nanoseconds, zeros + offsets)


class _Fields:
    """The fields of all cells at once. A field that is equal in every cell is a scalar."""

    def __init__(self, cells: DateCells, layouts: dict[int, Layout]) -> None:
        self._cells, self._layouts = cells, layouts
        self.numeric_names = {name for layout in layouts.values() for name in layout.spans}
        is_matched = np.zeros(len(cells.shapes), bool)
        is_matched[list(layouts)] = True
        self.is_valid = is_matched[cells.shape_ids]

    def require(self, condition: Any) -> None:
        self.is_valid &= condition

    def read_number(self, name: str, minimum: int = 0, maximum: int | None = None) -> Any:
        """A field that is written in digits, or `minimum` if no cell has it."""
        if name not in self.numeric_names:
            return minimum
        starts, widths = zip(*(layout.spans.get(name, (0, 0)) for layout in self._layouts.values()))
        first, width = self._cells.starts + self._broadcast(starts), self._broadcast(widths)
        value: Any = np.zeros(len(first), np.int64 if max(widths) > 9 else np.int32)
        for index in range(max(widths)):
            extended = value * 10 + (self._cells.data[index:].take(first, mode="clip") & 15)
            value = extended if index < min(widths) else np.where(index < width, extended, value)
        if maximum is not None:
            self.require((minimum <= value) & (value <= maximum))
        return value

    def get_width(self, name: str) -> Any:
        layouts = self._layouts.values()
        return self._broadcast([layout.spans.get(name, (0, 0))[1] for layout in layouts])

    def get_word_value(self, name: str) -> Any:
        layouts = self._layouts.values()
        return self._broadcast([layout.word_values.get(name, 0) for layout in layouts])

    def _broadcast(self, by_layout: Any) -> Any:
        if len(set(by_layout)) <= 1:
            return max(by_layout, default=0)
        by_shape = np.zeros(len(self._cells.shapes), np.int32)
        by_shape[list(self._layouts)] = by_layout
        return by_shape[self._cells.shape_ids]


def _convert_serial(fields: _Fields, zeros: np.ndarray, billionths: np.ndarray) -> tuple[Any, Any]:
    """A spreadsheet's fraction of a day resolves milliseconds only if it has nine digits."""
    days = zeros + fields.read_number("J", 61, 99_999) - _SERIAL_OF_1970
    step = np.where(fields.get_width("f") < 9, 1000, 1)
    milliseconds = np.rint(billionths * (DAY_SECONDS / 1e6) / step).astype(np.int64) * step
    return days * DAY_SECONDS + milliseconds // 1000, milliseconds % 1000 * 10**6


def _convert_epoch(fields: _Fields, pattern: Pattern, fraction: np.ndarray) -> tuple[Any, Any]:
    sign = 1 - 2 * fields.get_word_value("epoch_sign")
    seconds = fields.read_number("s")
    if pattern.has_any("Q"):
        fields.require(fraction % 1000 == 0)
        seconds, milliseconds = divmod(fields.read_number("Q"), 1000)
        fraction = milliseconds * 10**6 + fraction // 1000
    borrowed, nanoseconds = np.divmod(sign * fraction, 10**9)
    return sign * seconds + borrowed, nanoseconds


def _compute_days(fields: _Fields, pattern: Pattern, century_start: int) -> Any:
    if pattern.has_any("y"):
        year = (fields.read_number("y") - century_start) % 100 + century_start
    else:
        year = fields.read_number("Y", 1, 9999)
    month = fields.get_word_value("b") if pattern.has_any("b") else fields.read_number("m", 1, 12)
    day_field, month_count = ("j", 12) if pattern.has_any("j") else ("d", 1)
    day, index = fields.read_number(day_field, 1), year * 12 + month - 13
    days = _get_month_starts().take(index, mode="clip") + day - 1
    fields.require((day >= 1) & (days < _get_month_starts().take(index + month_count, mode="clip")))
    return days


def _compute_clock_seconds(fields: _Fields, pattern: Pattern, nanoseconds: np.ndarray) -> Any:
    if pattern.has_any("I"):
        hour = fields.read_number("I", 0, 12) % 12 + 12 * fields.get_word_value("pm")
    else:
        hour = fields.read_number("H", 0, 24 if pattern.has_date else 23)
        if pattern.has_any("p"):
            fields.require(hour // 12 == fields.get_word_value("pm"))
    seconds = hour * 3600 + fields.read_number("M", 0, 59) * 60 + fields.read_number("S", 0, 59)
    fields.require(seconds + (nanoseconds > 0) <= DAY_SECONDS)  # 24:00 is the next midnight.
    return seconds


def _compute_offsets(fields: _Fields) -> Any:
    hours = fields.read_number("zone_hours", 0, 23)
    minutes = hours * 60 + fields.read_number("zone_minutes", 0, 59)
    sign = 1 - 2 * fields.get_word_value("zone_sign")
    return sign * minutes * 60 + fields.get_word_value("zone_name") * 3600


@lru_cache(maxsize=None)
def _get_month_starts() -> np.ndarray:
    """The day on which each month starts, from January of the year 1, counted from 1970."""
    months = np.arange("0001-01", "10000-02", dtype="datetime64[M]")
    return months.astype("datetime64[D]").astype(np.int64)

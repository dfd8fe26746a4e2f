"""Decides the patterns, the century and the type of a column of dates."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa

from simon._utils.arrow import match_pattern, set_nulls
from simon.parsing.dates.fields import (
    DAY_SECONDS,
    DEFAULT_CENTURY_START,
    MAX_NANOSECOND_SECONDS,
    DateCells,
    ParsedDatetimes,
)
from simon.parsing.dates.parser import convert_date_cells, parse_all_patterns
from simon.parsing.dates.patterns import (
    SERIAL_PATTERN,
    compile_pattern,
    is_day_first,
    swap_day_and_month,
)
from simon.parsing.dates.search import PatternMatch, PatternSearch
from simon.parsing.formats import ColumnFormat, FormatContext, InferredFormat
from simon.parsing.missing import match_zero_dates

_MAX_EXTRA_PATTERNS = 3
_MIN_MAIN_FRACTION = 0.25
_MAX_YEARS_AHEAD = 10
_OTHER_CALENDARS = {"Persian or Islamic": (1300, 1470), "Buddhist": (2440, 2600)}
"""The years in current use."""
_DIGITS_ONLY = re.compile(r"(%[YymdHMSsQ])+(\.0|\.%f)?")


def infer_date_format(
    values: pa.Array, counts: np.ndarray, context: FormatContext, partial: ColumnFormat
) -> InferredFormat:
    """Complete `partial` from a column's distinct, non-missing `values` and their row `counts`.

    The format's `dtype` is text if no pattern is found.
    """
    if (is_zero := match_zero_dates(values)).any():
        values, counts = values.filter(~is_zero), counts[~is_zero]
    search = PatternSearch(values, counts, _MIN_MAIN_FRACTION)
    cells, format, rejection = search.cells, partial, None
    if partial.date_pattern and partial.alternative_pattern:
        match = search.compare_patterns(partial.date_pattern, partial.alternative_pattern)
        format = _resolve_order(match, partial, context)
    elif not partial.date_pattern:
        detected = search.find_pattern() or _match_serials(cells, counts, context)
        if detected is None:
            return InferredFormat(replace(partial, dtype=pa.string()), "no pattern matches them")
        format = _resolve_order(detected, partial, context)
        format = _add_extra_patterns(format, values, counts, detected.parsed.is_valid, context)
        rejection = (
            None if context.is_typed and _is_iso(detected) else _find_lookalike(detected, context)
        )
        if "%Z" in detected.pattern and not context.is_declared and _is_zone_ambiguous(values):
            rejection = "CST may be the time zone of China or of North America"

    parsed = parse_all_patterns(cells, format)
    if format.century_start is None and "%y" in "".join(
        [str(format.date_pattern), *format.extra_patterns]
    ):
        century_start = _infer_century_start(cells, format, context)
        rejection = rejection or (None if century_start else "the century is ambiguous")
        format = replace(format, century_start=century_start)
        parsed = parse_all_patterns(cells, format)
    if not partial.date_pattern and counts[parsed.is_valid].sum() <= counts.sum() / 2:
        rejection = "no pattern matches most of them"
    format = replace(format, dtype=partial.dtype or _infer_dtype(parsed, format))
    if is_zero.any() or not pa.types.is_temporal(format.dtype):
        return InferredFormat(format, rejection)
    result = convert_date_cells(cells, format)
    return InferredFormat(format, rejection, None if result.issues else result.values)


def parse_with_pattern(
    values: pa.Array, pattern: str, century_start: int | None = None
) -> pa.Array:
    """`values` as dates, timestamps or times of day, with a null for each that does not match."""
    format = ColumnFormat(date_pattern=pattern, century_start=century_start)
    cells = DateCells(values)
    dtype = _infer_dtype(cells.parse(pattern, century_start), format)
    result = convert_date_cells(cells, replace(format, dtype=dtype))
    return set_nulls(result.values, result.get_invalid_mask())


def _is_iso(match: PatternMatch) -> bool:
    return match.pattern.startswith(("%Y-%m-%d", "%H:"))


def _is_zone_ambiguous(values: pa.Array) -> bool:
    """Whether `CST` occurs without another North American time zone, such as `CDT`."""
    has_cst = match_pattern(values, r"(?i:.*cst.*)").any()
    return bool(has_cst and not match_pattern(values, r"(?i:.*(cdt|[emp][sd]t).*)").any())


def _match_serials(
    cells: DateCells, counts: np.ndarray, context: FormatContext
) -> PatternMatch | None:
    """A spreadsheet's day numbers are dates only under a date header, and in years in use."""
    if "date" not in context.header_kinds:
        return None
    parsed = cells.parse(SERIAL_PATTERN)
    years, first_year = parsed.get_years(), 1928 if "birth" in context.header_kinds else 1970
    is_plausible = (years >= first_year) & (years <= date.today().year + 30)
    if (
        len(years)
        and counts[parsed.is_valid][is_plausible].sum() >= 0.95 * counts[parsed.is_valid].sum()
    ):
        return PatternMatch(SERIAL_PATTERN, None, parsed)
    return None


def _resolve_order(
    match: PatternMatch, partial: ColumnFormat, context: FormatContext
) -> ColumnFormat:
    """Choose between two matching patterns by `day_first`, or else by the other columns."""
    pattern, alternative = match.pattern, match.alternative_pattern
    format = replace(partial, date_pattern=pattern, alternative_pattern=alternative)
    if alternative is None:
        return format
    if context.day_first is not None and is_day_first(pattern) != is_day_first(alternative):
        chosen = {pattern if is_day_first(pattern) == context.day_first else alternative}
    else:
        neighbors = context.find_neighbor_formats("date")
        known = {_get_date_part(str(neighbor.date_pattern)) for neighbor in neighbors}
        chosen = {option for option in (pattern, alternative) if _get_date_part(option) in known}
        is_european = context.separator == ";" and pattern.startswith("%d.%m.")
        if not chosen and is_european and alternative == swap_day_and_month(pattern):
            # Locales with semicolons and dotted dates write the day first.
            chosen = set() if match.parsed.is_valid.mean() < 1 else {pattern}
    if len(chosen) != 1:
        return format
    return replace(format, date_pattern=chosen.pop(), alternative_pattern=None, is_assumed=True)


def _get_date_part(pattern: str) -> str:
    return re.sub(r"[^%\w]*T?%[HIp].*", "", pattern)


def _add_extra_patterns(
    format: ColumnFormat,
    values: pa.Array,
    counts: np.ndarray,
    is_matched: np.ndarray,
    context: FormatContext,
) -> ColumnFormat:
    """Add patterns for the other cells, each unambiguous over its own cells."""
    main = str(format.date_pattern)
    extra: list[str] = []
    while not is_matched.all() and len(extra) < _MAX_EXTRA_PATTERNS:
        values, counts = values.filter(~is_matched), counts[~is_matched]
        search = PatternSearch(values, counts, _MIN_MAIN_FRACTION)
        match = search.find_pattern() or _match_serials(search.cells, counts, context)
        if match is None:
            break
        is_matched, pattern = match.parsed.is_valid, match.pattern
        if match.alternative_pattern:
            pattern = _choose_like_main(match, format, context)
        if pattern and _are_compatible(main, pattern) and not _find_lookalike(match, context):
            extra.append(pattern)
    return replace(format, extra_patterns=tuple(extra))


def _choose_like_main(match: PatternMatch, format: ColumnFormat, context: FormatContext) -> str:
    """An ambiguous extra pattern follows the user's option, or a main one with its separators."""
    main = str(format.date_pattern)
    for pattern in (match.pattern, str(match.alternative_pattern)):
        if swap_day_and_month(pattern) is None:
            continue
        is_like_main = _get_date_part(pattern).lower() == _get_date_part(main).lower()
        if is_day_first(pattern) == context.day_first or (
            is_like_main and not format.alternative_pattern
        ):
            return pattern
    return ""


def _are_compatible(main: str, extra: str) -> bool:
    """Whether both patterns give the same type of value, with a consistent field order."""
    first, second = compile_pattern(main), compile_pattern(extra)
    has_days = [pattern.has_any("djsQJ") for pattern in (first, second)]
    is_same_kind = (first.has_date, first.has_zone) == (second.has_date, second.has_zone)
    are_swappable = swap_day_and_month(main) and swap_day_and_month(extra)
    is_contradictory = are_swappable and is_day_first(main) != is_day_first(extra)
    are_both_numeric = all(re.match(r"%[dmy]\W?%[dm]", item) for item in (main, extra))
    has_moved_year = are_both_numeric and main.startswith("%y") != extra.startswith("%y")
    return is_same_kind and has_days[0] == has_days[1] and not (is_contradictory or has_moved_year)


def _find_lookalike(match: PatternMatch, context: FormatContext) -> str | None:
    """Why cells that match a pattern may be something other than dates."""
    pattern, kinds, days = match.pattern, context.header_kinds, match.parsed.get_days()
    if context.is_declared:
        return None
    if _DIGITS_ONLY.fullmatch(pattern) and not kinds & {"date", "timestamp", "birth"}:
        # Few numbers of eight digits are dates by chance, unlike shorter ones and epoch times.
        is_self_evident = re.match("%Y%m%d|..%.%Y", pattern) and len(days) >= 3
        is_monthly = pattern == "%Y%m" and len(days) >= 12
        if kinds & {"quantity", "code", "account"} or not (is_self_evident or is_monthly):
            return "nothing shows that the numbers are dates"
    years, months = match.parsed.get_years(), days.astype("datetime64[M]").astype(np.int64) % 12 + 1
    if re.fullmatch(r"%Y\W?%m", pattern) and ((years + 1) % 100 == months).mean() > 0.5:
        return "the cells may be spans of years"
    if re.fullmatch(r"%[Bb]\.?[-/]?%y", pattern) and _may_be_days(set(years % 100), set(months)):
        return "the numbers may be days, not years"
    if kinds & {"code", "account"} and re.fullmatch(r"%[dmy]\W%[dm]\W%[dy]", pattern):
        return "the name says that the cells are codes"
    if pattern == "%H:%M" and "duration" in kinds:
        return "the cells may be minutes and seconds"
    if "%Y" in pattern and "%m" in pattern:
        for calendar, (first, last) in _OTHER_CALENDARS.items():
            if ((first <= years) & (years <= last)).mean() > 0.9:
                return f"the years may be in the {calendar} calendar"
    return None


def _may_be_days(numbers: set[int], months: set[int]) -> bool:
    """Whether `Mar-01`, `Mar-02` may be days of March. Months vary faster than years."""
    if min(numbers) == 0 or max(numbers) > 31:
        return False
    return len(numbers) > len(months) and not (len(months) == 12 and max(numbers) < 29)


def _infer_century_start(
    cells: DateCells, format: ColumnFormat, context: FormatContext
) -> int | None:
    """The first of the 100 years that `%y` spans, or None if two centuries are plausible."""
    this_year = date.today().year
    if "birth" in context.header_kinds:
        return this_year - 99
    patterns = [item for item in (format.date_pattern, *format.extra_patterns) if "%y" in str(item)]
    years = np.unique(np.concatenate([cells.parse(str(item)).get_years() for item in patterns]))
    horizon = this_year + _MAX_YEARS_AHEAD
    if not len(years) or years[-1] <= horizon:
        return DEFAULT_CENTURY_START
    if "future" in context.header_kinds:
        return this_year - 40
    if years[0] > horizon:
        return DEFAULT_CENTURY_START if context.is_declared else None
    # The years are contiguous, so the century starts in the widest gap between them.
    gaps = np.diff(years, append=years[0] + 100)
    if gaps.max() < 10:  # They fill a whole century, which then ends in the present.
        return this_year - 99
    if gaps.argmax() == len(years) - 1:
        return DEFAULT_CENTURY_START
    last_year = int(years[gaps.argmax()])
    return min(max(last_year, horizon) + 1, last_year + int(gaps.max())) - 100


def _infer_dtype(parsed: ParsedDatetimes, format: ColumnFormat) -> pa.DataType:
    patterns = [
        compile_pattern(str(item)) for item in (format.date_pattern, *format.extra_patterns)
    ]
    seconds, nanoseconds = parsed.seconds[parsed.is_valid], parsed.nanoseconds[parsed.is_valid]
    has_clock = any(pattern.has_any("HIsQz") for pattern in patterns)
    if not (has_clock or (seconds % DAY_SECONDS).any() or nanoseconds.any()):
        return pa.date32()
    needs_nanoseconds = (nanoseconds % 1000).any()
    unit = "ns" if needs_nanoseconds and np.abs(seconds).max() <= MAX_NANOSECOND_SECONDS else "us"
    if not patterns[0].has_date:
        return pa.time64(unit)
    if not patterns[0].has_zone:
        return pa.timestamp(unit)
    offsets = np.unique(parsed.offsets[parsed.is_valid]).tolist()
    if len(offsets) != 1 or not offsets[0]:
        return pa.timestamp(unit, "UTC")
    hours, minutes = divmod(abs(offsets[0]) // 60, 60)
    return pa.timestamp(unit, f"{'-' if offsets[0] < 0 else '+'}{hours:02}:{minutes:02}")

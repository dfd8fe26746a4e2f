"""Finds the strftime pattern that matches the most rows of a column."""

from __future__ import annotations

import heapq
import re
from collections import Counter
from dataclasses import dataclass
from typing import Iterable, NamedTuple

import numpy as np
import pyarrow as pa

from simon.parsing.dates.candidates import guess_formats
from simon.parsing.dates.fields import DateCells, ParsedDatetimes
from simon.parsing.dates.patterns import compile_pattern, is_day_first, swap_day_and_month

# Patterns are guessed from the most common shapes. The first few must include a date.
_FIRST_SHAPE_COUNT, _MAX_SHAPE_COUNT = 50, 2000
_MAX_PATTERN_COUNT = 40


class PatternMatch(NamedTuple):
    pattern: str
    alternative_pattern: str | None
    """A pattern with the day at another index that matches as many rows."""
    parsed: ParsedDatetimes


@dataclass(frozen=True)
class _Candidate:
    pattern: str
    parsed: ParsedDatetimes
    row_count: int

    @property
    def day_span(self) -> int:
        return int(np.ptp(self.parsed.get_days().astype(np.int64)))

    @property
    def is_monthly(self) -> bool:
        return _are_month_starts(self.parsed.get_days())

    @property
    def is_series(self) -> bool:
        """Whether the dates start or end months, or fill most of the days or months they span."""
        days = np.unique(self.parsed.get_days())
        months = np.unique(days.astype("datetime64[M]"))
        is_daily = len(days) >= max(5, self.day_span / 2)
        is_one_per_month = len(days) == len(months) >= max(5, self.day_span / 60)
        are_month_ends = _are_month_starts(days + np.timedelta64(1, "D"))
        return len(days) > 2 and (is_daily or is_one_per_month or self.is_monthly or are_month_ends)


class PatternSearch:
    """Tries patterns on a column's distinct cells, each at most once."""

    def __init__(self, values: pa.Array, counts: np.ndarray, min_fraction: float = 0.5) -> None:
        self.cells, self._counts = DateCells(values), counts
        self._min_rows = int(counts.sum() * min_fraction)
        self._shape_rows = np.bincount(self.cells.shape_ids, counts).astype(np.int64).tolist()
        self._candidates: dict[str, _Candidate] = {}

    def find_pattern(self) -> PatternMatch | None:
        """The best pattern that matches over `min_fraction` of the rows as real dates or times.

        A bare year, or a day and month without a year, is not a date.
        """
        patterns = self._guess_patterns()
        year_first = [pattern for pattern in patterns if re.search("%y.*%d", pattern)]
        best = self._find_best(pattern for pattern in patterns if pattern not in year_first)
        other = self._find_best(year_first)
        if other and (best is None or _may_be_year_first(other, best)):
            is_tied = best and best.row_count == other.row_count
            return PatternMatch(
                other.pattern, best.pattern if best and is_tied else None, other.parsed
            )
        if best and (swapped := swap_day_and_month(best.pattern)):
            return self.compare_patterns(*self._sort_by_convention(best.pattern, swapped))
        return PatternMatch(best.pattern, None, best.parsed) if best else None

    def compare_patterns(self, likelier: str, alternative: str) -> PatternMatch:
        """The pattern that matches more rows. The other is its alternative unless ruled out."""
        best, other = sorted(map(self._try_pattern, (likelier, alternative)), key=_get_sort_key)
        is_tied = best.parsed.is_valid.sum() == other.parsed.is_valid.sum()
        if is_tied and best.row_count == other.row_count and other.is_monthly > best.is_monthly:
            best, other = other, best
        # The first days of January of several years are implausible beside a monthly series.
        years = best.parsed.get_years()
        is_settled = best.is_monthly and len(years) > 12 and len(years) > 6 * len(set(years))
        is_open = is_tied and not (is_settled and not other.is_monthly)
        return PatternMatch(best.pattern, other.pattern if is_open else None, best.parsed)

    def _guess_patterns(self) -> list[str]:
        """Patterns to try, from the one that spells the most rows exactly."""
        shapes = self.cells.candidate_shapes
        if sum(self._shape_rows[key] for key in shapes) <= self._min_rows:
            return []
        ranked = ((-self._shape_rows[key], shape) for key, shape in shapes.items())
        rows: Counter[str] = Counter()
        for rank, (negated_rows, shape) in enumerate(heapq.nsmallest(_MAX_SHAPE_COUNT, ranked)):
            if rank == _FIRST_SHAPE_COUNT and not rows:
                break
            for pattern in guess_formats(shape):
                rows[pattern] -= negated_rows
        return [pattern for pattern, _ in rows.most_common(_MAX_PATTERN_COUNT)]

    def _find_best(self, patterns: Iterable[str]) -> _Candidate | None:
        best = None
        for pattern in patterns:
            rows_to_beat = best.row_count if best else self._min_rows
            layouts = self.cells.find_layouts(compile_pattern(pattern))
            if sum(self._shape_rows[key] for key in layouts) > rows_to_beat:
                candidate = self._try_pattern(pattern)
                if candidate.row_count > rows_to_beat and self._has_plausible_years(candidate):
                    best = candidate
        return best

    def _try_pattern(self, pattern: str) -> _Candidate:
        if pattern not in self._candidates:
            parsed = self.cells.parse(pattern)
            row_count = int(self._counts[parsed.is_valid].sum())
            self._candidates[pattern] = _Candidate(pattern, parsed, row_count)
        return self._candidates[pattern]

    def _has_plausible_years(self, candidate: _Candidate) -> bool:
        """A run of digits or a pair of numbers is a date only if most fall in years in use."""
        pattern = compile_pattern(candidate.pattern)
        if pattern.has_any("sQ"):
            first, last = 1980, 2040
        elif pattern.has_any("Y") and re.search("%[Ymd]%|^%[Ym].%[Ym]$", candidate.pattern):
            first, last = 1700, 2100
        else:
            return True
        years, counts = candidate.parsed.get_years(), self._counts[candidate.parsed.is_valid]
        return bool(counts[(first <= years) & (years <= last)].sum() > self._min_rows)

    def _sort_by_convention(self, pattern: str, swapped: str) -> tuple[str, str]:
        """The month comes first in the United States, with slashes and a 12-hour clock."""
        if re.search(r"%[dm]\.", pattern):
            is_american = False
        elif "/" in pattern and "%H" in pattern:
            # American spreadsheets write a 24-hour clock too, but they do not pad the date.
            shapes = self.cells.candidate_shapes.values()
            is_american = any(re.match("(00/)?0/", shape) for shape in shapes)
        else:
            is_american = "/" in pattern or "%p" in pattern
        return (swapped, pattern) if is_american == is_day_first(pattern) else (pattern, swapped)


def _get_sort_key(candidate: _Candidate) -> int:
    return -candidate.row_count


def _are_month_starts(days: np.ndarray) -> bool:
    return bool((days == days.astype("datetime64[M]")).all())


def _may_be_year_first(year_first: _Candidate, year_last: _Candidate) -> bool:
    """Whether 21-03-15 may be in 2021.

    Nearly any day passes for a two-digit year, so matching one more cell is no evidence.
    """
    if year_last.row_count < 0.8 * year_first.row_count:
        return True
    if year_first.row_count < year_last.row_count:
        return False
    if year_last.is_series:
        months = year_first.parsed.get_days().astype("datetime64[M]").astype(np.int64) % 12
        has_usual_months = months.min() < months.max() or not months.any()  # Or each January.
        is_periodic = year_first.is_monthly and has_usual_months
        return year_first.is_series and is_periodic and not year_last.is_monthly
    return year_first.is_series or year_last.day_span > max(730, 2 * year_first.day_span)

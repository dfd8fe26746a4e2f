"""Decides which of the rows that a scan logged are violations, and which are sampling noise."""

from __future__ import annotations

import math
import re
from typing import Iterator

import numpy as np

from simon.columns.casting.findings import Finding
from simon.columns.checking import scanning
from simon.columns.checking.scanning import ColumnScan, get_checked_spec
from simon.columns.checking.violations import Violation, build_violation, combine_rows
from simon.columns.inference.verification import MISMATCH, IssueRows
from simon.columns.quality import match_sentinels
from simon.columns.results import ColumnAnnotation, Misfit
from simon.parsing.formats import IssueKind

CELL_RULES = ("invalid_cell", "changed_unit")
"""The rules for the cells that a cast rejects."""

_NO_ROWS = IssueRows()
_UNIT_MESSAGE = re.compile("has (another (currency|unit)|(a|no) percent sign)")
_MIN_G_STATISTIC = 12
_MIN_RATE_RATIO = 2
_MAX_REMAINING_FRACTION = 0.1
_SCALE_Z_SCORE = 2
_MIN_SPIKE_RATIO = 1.5


def is_rate_higher(count: float, total: int, old_count: float, old_total: int) -> bool:
    """Whether `count` of `total` rows is significantly more than `old_count` of `old_total`.

    It is a G-test at p < 0.0003, and the rate or the odds must also have doubled. Without
    `old_total`, as in a hand-written annotation, any count is higher.
    """
    if not (count and total and old_total):
        return bool(count and total)
    if count * (old_total - old_count) <= _MIN_RATE_RATIO * old_count * (total - count):
        return False
    rate = (count + old_count) / (total + old_total)
    statistic = 2 * sum(
        observed * math.log(observed / expected)
        for hits, size in ((count, total), (old_count, old_total))
        for observed, expected in ((hits, rate * size), (size - hits, (1 - rate) * size))
        if observed > 0
    )
    return statistic >= _MIN_G_STATISTIC


class ColumnRules:
    """The rules of one column, given its scan and the row count of the annotated table."""

    def __init__(self, column: ColumnAnnotation, scan: ColumnScan, old_row_count: int) -> None:
        self._column, self._scan, self._old_row_count = column, scan, old_row_count
        self._entries = scan.log.entries
        self._missing = self._entries.get(scanning.MISSING, _NO_ROWS)
        invalid = scan.cast_log.get_invalid_cells()
        if invalid.row_count:  # A cast makes invalid cells null too.
            invalid_rows = {item.row for item in invalid.first_cells}
            first = tuple(x for x in self._missing.first_cells if x.row not in invalid_rows)
            self._missing = IssueRows(self._missing.row_count - invalid.row_count, first)
        self._value_count = scan.log.row_count - self._missing.row_count
        self._old_value_count = round(old_row_count * (1 - (column.missing_fraction or 0)))

    def iter_violations(self, is_required: bool) -> Iterator[Violation]:
        """Yield each violation. With `is_required`, no cell may be missing."""
        yield from self._check_missing(is_required)
        yield from self._check_cells()
        if lost_zeros := self._entries.get(scanning.LOST_ZEROS):
            message = f"codes have fewer than {self._column.code_width} digits"
            yield build_violation(self._column, "lost_leading_zeros", message, lost_zeros)
        else:
            yield from self._check_label()
        yield from self._check_levels()
        yield from self._check_sentinels()
        yield from self._check_scale()

    def _is_frequent(self, rows: IssueRows, old_count: int = 0) -> bool:
        old_total = max(self._old_value_count, old_count)
        return is_rate_higher(rows.row_count, self._value_count, old_count, old_total)

    def _check_missing(self, is_required: bool) -> Iterator[Violation]:
        column, row_count = self._column, self._scan.log.row_count
        fraction = column.missing_fraction
        if fraction is None:
            is_empty = not self._value_count and column.type != "unknown"
        elif not (fraction or self._value_count):
            is_empty = row_count > 1
        else:
            old_total = self._old_row_count
            is_empty = self._value_count < _MAX_REMAINING_FRACTION * (1 - fraction) * row_count
            is_empty &= is_rate_higher(
                self._missing.row_count, row_count, fraction * old_total, old_total
            )
        if is_empty:
            message = f"{self._missing.row_count / row_count:.0%} of the cells are missing"
            message += "" if fraction is None else f", against {fraction:.0%} in the annotation"
            yield build_violation(column, "empty_column", message, self._missing, False)
        elif is_required and self._missing.row_count:
            message = "cells are missing in a column of primary_key or not_null"
            yield build_violation(column, "missing_value", message, self._missing, False)

    def _check_cells(self) -> Iterator[Violation]:
        column = self._column
        rejected = {
            key.message: rows
            for key, rows in self._scan.cast_log.entries.items()
            if key.kind is not IssueKind.WARNING
            # An incomplete annotation records that its own table was ambiguous.
            and (column.dtype or key.kind is not IssueKind.AMBIGUOUS)
        }
        old_count = column.misfit_count
        if not old_count or self._is_frequent(combine_rows(rejected.values()), old_count):
            for message, rows in rejected.items():
                yield _build_cell_violation(column, message, rows)

    def _check_label(self) -> Iterator[Violation]:
        column, rows = self._column, self._entries.get(MISMATCH)
        if rows is None or (spec := get_checked_spec(column)) is None:
            return
        # Format version 1 counted mismatches among the invalid cells.
        old_count = column.mismatch_count or (0 if column.dtype else column.misfit_count)
        if spec.value_range and (not old_count or self._is_frequent(rows, old_count)):
            message = "{} values are from {:g} to {:g}".format(spec.name, *spec.value_range)
            yield build_violation(column, "out_of_range", message, rows)
        elif self._is_frequent(rows, old_count) or (
            not old_count and rows.row_count == self._value_count > 1
        ):
            message = f"cells lack the form of the label {spec.name}"
            yield build_violation(column, "changed_meaning", message, rows, False)

    def _check_levels(self) -> Iterator[Violation]:
        rows = self._entries.get(scanning.NEW_LEVEL)
        if rows and (not self._column.allows_rare_levels or self._is_frequent(rows)):
            message = "values are not among the annotation's levels"
            yield build_violation(self._column, "new_level", message, rows)

    def _check_sentinels(self) -> Iterator[Violation]:
        if not (self._entries and self._column.observed_range):
            return
        keys = scanning.SENTINEL_KEYS
        found = {value: self._entries[key] for value, key in keys.items() if key in self._entries}
        if not found:
            return
        minimum = min(self._column.observed_range[0], self._scan.minimum)
        maximum = max(self._column.observed_range[1], self._scan.maximum)
        # A bound may itself be in `SENTINELS`, such as a maximum of 99, and must count as regular.
        numbers = np.array([*found, np.nextafter(minimum, np.inf), np.nextafter(maximum, np.inf)])
        is_outlier = match_sentinels(numbers, np.ones(len(numbers)))
        sentinels = [
            rows
            for (value, rows), is_match in zip(found.items(), is_outlier)
            if is_match
            or (
                (value < 0 <= minimum or abs(value) > _MIN_SPIKE_RATIO * max(-minimum, maximum))
                and self._is_frequent(rows)
            )
        ]
        if sentinels:
            message = "numbers seem to stand for a missing value"
            yield build_violation(self._column, "sentinel", message, combine_rows(sentinels))

    def _check_scale(self) -> Iterator[Violation]:
        if not (scale := self._column.scale):
            return
        total = self._scan.nonzero_count
        min_count = (total + _SCALE_Z_SCORE * math.sqrt(total)) / 2
        for key, side in ((scanning.BELOW_SCALE, "below"), (scanning.ABOVE_SCALE, "above")):
            if (rows := self._entries.get(key)) and rows.row_count >= min_count:
                message = f"most numbers are {side} the scale of {scale[0]:g} to {scale[1]:g}"
                yield build_violation(self._column, "scale_shift", message, rows)
                return
        if (rows := self._entries.get(scanning.EXTREME)) and self._is_frequent(rows):
            message = f"numbers are over {scanning.EXTREME_FACTOR} times the observed_range"
            yield build_violation(self._column, "scale_shift", message, rows)


def check_kept_column(column: ColumnAnnotation, finding: Finding) -> Iterator[Violation]:
    """Yield a violation if a cast keeps `column` as text against what its annotation states.

    An inferred annotation is incomplete if its own table was kept as text, so only its unit counts.
    """
    if not column.reason or (column.unit and _UNIT_MESSAGE.match(finding.message)):
        if finding.row is None or finding.cell is None:
            yield Violation(column.name, "invalid_cell", f"the cells are not of type {column.type}")
        else:
            rows = IssueRows(finding.count, (Misfit(finding.row, finding.cell),))
            yield _build_cell_violation(column, finding.message.partition(", so ")[0], rows)


def _build_cell_violation(column: ColumnAnnotation, message: str, rows: IssueRows) -> Violation:
    rule = "changed_unit" if _UNIT_MESSAGE.match(message) else "invalid_cell"
    return build_violation(column, rule, f"a cell {message}", rows)

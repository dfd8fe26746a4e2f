"""Derives the fields of an annotation that only `simon.check` reads."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from typing import Any, Sequence

import numpy as np
import pyarrow as pa

from simon._utils.arrow import get_byte_lengths, is_text_type, match_pattern
from simon.columns.inference.decision import Decision
from simon.columns.labels.spec import LabelSpec
from simon.columns.profiling.statistics import MAX_MAGNITUDE
from simon.parsing.columns import get_parser_name, parse_values

_MIN_KEY_ROWS = 10
_MIN_UNNAMED_KEY_ROWS = 100
_KEY_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uuid|guid|pk|sku|no|nr|number|index)$)|[a-z]I[dD]$")

_MAX_LEVELS = 30
_MIN_ROWS_PER_LEVEL = 8
_MAX_SINGLETON_COUNT = 1
_MIN_CLOSED_ROWS = 100
_MIN_CLOSED_LEVEL_ROWS = 10
_MIN_CLOSED_LEVEL_FRACTION = 0.05

_MIN_SCALE_VALUES = 8
_SCALE_MARGIN = 4
_MAX_NARROW_RATIO = 8
_MEDIAN_Z_SCORE = 3
_BINS_PER_DECADE = 10
_MAX_EXPONENT = 300


def infer_contract_fields(
    name: str, decision: Decision, is_unique: bool, is_protected: bool
) -> dict[str, Any]:
    """Return the keyword arguments of `ColumnAnnotation` that later tables are checked against.

    With `is_protected`, they hold no cell and no bound.
    """
    column, dtype = decision.column, decision.match.format.dtype
    summary, row_count = column.summary, column.profile.row_count
    is_key = is_unique and is_likely_key(name, decision.type, decision.specs, row_count)
    fields: dict[str, Any] = {"unique_by_chance": is_unique and not is_key}
    if row_count:
        fields["missing_fraction"] = round(1 - summary.value_count / row_count, 6)
    if not summary.value_count:
        return fields
    roles = {role for spec in decision.specs for role in spec.roles}
    is_text = is_text_type(dtype)
    if is_text and (summary.is_numeric or "fixed_width" in roles):
        fields["code_width"] = _infer_code_width(decision, "fixed_width" in roles)
    if is_protected or is_key or not roles.isdisjoint(("key", "time", "calendar")):
        return fields
    if is_text or decision.type == "categorical":
        fields.update(_infer_levels(decision))
    if not is_text and get_parser_name(dtype) == "number":
        fields.update(_infer_number_fields(decision))
    return fields


def is_likely_key(name: str, column_type: str, specs: Sequence[LabelSpec], row_count: int) -> bool:
    """Whether a column whose `row_count` cells all differ will also be unique in a later table."""
    if column_type not in ("integer", "string", "categorical"):
        return False
    has_key_role = any("key" in spec.roles for spec in specs)
    if _KEY_NAME.search(name):
        return has_key_role or row_count >= _MIN_KEY_ROWS
    return has_key_role and row_count >= _MIN_UNNAMED_KEY_ROWS


def _infer_code_width(decision: Decision, is_fixed_width: bool) -> int | None:
    values, counts = decision.column.value_counts[:2]
    width = int(decision.column.summary.min_length)
    is_code = match_pattern(values, "[0-9]+") & (get_byte_lengths(values) == width)
    if width < 2 or 2 * counts[is_code].sum() < counts.sum():
        return None
    return width if is_fixed_width or match_pattern(values.filter(is_code), "0.*").any() else None


def _infer_levels(decision: Decision) -> dict[str, Any]:
    column, missing = decision.column, decision.match.format.missing
    summary = column.summary
    if summary.distinct_count > min(_MAX_LEVELS, summary.value_count / _MIN_ROWS_PER_LEVEL):
        return {}
    counts = column.value_counts.counts.tolist()
    if summary.is_sampled or counts.count(1) > _MAX_SINGLETON_COUNT:
        return {}
    levels = {level.strip() for level in column.value_counts.raw_values.to_pylist()}
    is_text = is_text_type(decision.match.format.dtype)
    if is_text and all(re.search(r"\d{4}", level) for level in levels):
        return {}  # A batch or a period, such as `export_2024_03`, changes with each table.
    min_count = max(_MIN_CLOSED_LEVEL_ROWS, _MIN_CLOSED_LEVEL_FRACTION * summary.value_count)
    is_closed = len(levels) > 1 and min(counts) >= min_count and sum(counts) >= _MIN_CLOSED_ROWS
    levels |= {marker.strip() for marker, _ in column.raw_markers} - {"", *missing}
    return {"levels": tuple(sorted(levels)), "allows_rare_levels": not is_closed}


def _infer_number_fields(decision: Decision) -> dict[str, Any]:
    column, (format, _, result, _) = decision.column, decision.match
    summary, numbers = column.summary, None
    minimum, maximum = summary.minimum, summary.maximum
    if result or not column.is_plain or max(-minimum, maximum) >= MAX_MAGNITUDE:
        numbers = _parse_numbers(decision)
        if not len(finite := numbers[np.isfinite(numbers)]):
            return {}
        minimum, maximum = float(finite.min()), float(finite.max())
        is_as_profiled = summary.has_decimal_comma == (format.decimal_mark == ",")
        if summary.is_sampled and is_as_profiled and format.unit != "%":
            minimum, maximum = min(minimum, summary.minimum), max(maximum, summary.maximum)
    smallest = 1 if minimum == 0 and summary.is_whole and not format.unit else minimum
    if summary.value_count < _MIN_SCALE_VALUES:
        scale = None
    elif 0 < smallest <= maximum <= _MAX_NARROW_RATIO * smallest:  # It needs no median.
        scale = _widen_scale(smallest, maximum)
    else:
        numbers = _parse_numbers(decision) if numbers is None else numbers
        scale = _estimate_scale(np.abs(numbers), column.value_counts.counts)
    return {"observed_range": (minimum, maximum), "scale": scale}


def _parse_numbers(decision: Decision) -> np.ndarray:
    """The value of each of the column's `value_counts`, or NaN if it is invalid."""
    column, result = decision.column, decision.match.result
    values = column.value_counts.raw_values
    if not result and column.is_plain:
        with suppress(pa.ArrowInvalid):  # Arrow is faster, but rejects padding.
            return np.asarray(values.cast(pa.float64()))
    values = (result or parse_values(values, decision.match.format)).values
    return np.asarray(values.cast(pa.float64(), safe=False))


def _estimate_scale(magnitudes: np.ndarray, counts: np.ndarray) -> tuple[float, float] | None:
    """The confidence interval of the median nonzero magnitude, widened by `_SCALE_MARGIN`."""
    is_usable = (magnitudes > 10.0**-_MAX_EXPONENT) & (magnitudes < 10.0**_MAX_EXPONENT)
    bins = np.floor(np.log10(magnitudes[is_usable]) * _BINS_PER_DECADE).astype(np.intp)
    if not len(bins):
        return None
    first_bin = int(bins.min())
    cumulative = np.bincount(bins - first_bin, counts[is_usable]).cumsum()
    if (total := float(cumulative[-1])) < _MIN_SCALE_VALUES:
        return None
    margin = min(_MEDIAN_Z_SCORE * math.sqrt(total), total - 1) / 2
    low, high = cumulative.searchsorted((total / 2 - margin, total / 2 + margin)).tolist()
    exponents = (first_bin + low) / _BINS_PER_DECADE, (first_bin + high + 1) / _BINS_PER_DECADE
    return _widen_scale(10 ** exponents[0], 10 ** exponents[1])


def _widen_scale(minimum: float, maximum: float) -> tuple[float, float]:
    return float(f"{minimum / _SCALE_MARGIN:.2g}"), float(f"{maximum * _SCALE_MARGIN:.2g}")

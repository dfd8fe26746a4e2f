"""Decides the decimal mark, the unit and the type of a column of numbers."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import match_pattern
from simon.parsing.formats import ColumnFormat, FormatContext, InferredFormat
from simon.parsing.numbers import shapes
from simon.parsing.numbers.lookalikes import find_lookalike
from simon.parsing.numbers.parser import (
    MAX_EXACT_INTEGER,
    apply_scales,
    group_number_cells,
    match_inexact,
    match_numbers,
)
from simon.parsing.numbers.shapes import NumberCells
from simon.parsing.units import POINT_CURRENCIES

_DECIMAL_PRECISION = 38


def infer_number_format(
    values: pa.Array, counts: np.ndarray, context: FormatContext, partial: ColumnFormat
) -> InferredFormat:
    """Complete `partial` from a column's distinct, non-missing `values` and their row `counts`."""
    cells = group_number_cells(values)
    mark, is_assumed = partial.decimal_mark, partial.is_assumed
    if context.is_typed:
        mark = "."
    elif mark is None:
        mark, is_assumed = _infer_decimal_mark(cells, counts, context)
    is_number = match_numbers(cells, mark or ".")
    unit = partial.unit or _infer_unit(cells, counts * is_number, context, partial)
    dtype = partial.dtype
    if dtype in (None, pa.float64()):
        is_open = dtype is None and unit is None
        dtype = _infer_dtype(cells, is_number, mark or ".", is_open, context, partial)
    format = replace(partial, dtype=dtype, decimal_mark=mark, unit=unit, is_assumed=is_assumed)
    is_checked = not (context.is_typed or partial.is_fixed)
    return InferredFormat(format, find_lookalike(cells, format, context) if is_checked else None)


def are_outliers(row_count: np.ndarray, other_row_count: np.ndarray) -> np.ndarray:
    """Whether `row_count` rows are too few to change the values of `other_row_count` rows."""
    return np.asarray(other_row_count >= 20 * row_count - 12)


def _infer_decimal_mark(
    cells: NumberCells, counts: np.ndarray, context: FormatContext
) -> tuple[str | None, bool]:
    """The mark, and whether the context rather than the cells gave it."""
    marks = cells.flags & shapes.EITHER_MARK
    point_rows, comma_rows = (counts[marks == flag].sum() for flag in (shapes.POINT, shapes.COMMA))
    is_ambiguous = cells.flags & shapes.AMBIGUOUS > 0
    shown = "," if comma_rows > point_rows else "." if point_rows else None
    if not is_ambiguous.any():
        return shown, False
    if shown and not are_outliers(max(point_rows, comma_rows), counts[is_ambiguous].sum()):
        return shown, False
    assumed = _assume_decimal_mark(cells, is_ambiguous, context)
    if shown and assumed is None:
        # Two separators in one cell rule out a typo, and semicolons suggest a decimal comma.
        is_shown = marks == shapes.MARK_FLAGS[shown]
        is_conclusive = match_pattern(cells.values.filter(is_shown), r".*\d[.,]\d+[.,]\d.*").any()
        has_decimals = match_pattern(cells.values.filter(is_ambiguous), rf".*\d[{shown}]\d.*").all()
        is_backed = has_decimals and (shown == ".") != _suggests_comma(context)
        return shown if is_conclusive or is_backed else None, False
    return assumed, assumed is not None and assumed != shown


def _assume_decimal_mark(
    cells: NumberCells, is_ambiguous: np.ndarray, context: FormatContext
) -> str | None:
    """The mark of cells such as `1,234`, from hints in decreasing strength."""
    ambiguous_shapes = [shape for shape in cells.shapes if shape.flags & shapes.AMBIGUOUS]
    separators = {"." if "." in shape.body else "," for shape in ambiguous_shapes}
    if context.decimal_mark or len(separators) > 1:
        return context.decimal_mark
    (separator,) = separators
    if context.is_bounded or "coordinate" in context.header_kinds:
        return separator
    ambiguous = cells.values.filter(is_ambiguous)
    bare = cells.values.filter(cells.flags & shapes.DIGITS > 0)
    amounts = [shape for shape in cells.shapes if shape.flags & shapes.CURRENCY and shape.body]
    # $1,250 is over a thousand, but so may be $1.250: pesos are written that way.
    has_point_currency = {shape.unit for shape in amounts} <= POINT_CURRENCIES
    is_grouped_amount = bool(amounts) and has_point_currency and separator == ","
    neighbors = context.find_neighbor_formats("number")
    neighbor_marks = {format.decimal_mark for format in neighbors} - {None}
    if is_grouped_amount and all(shape.has_leading_unit for shape in amounts):
        return None if neighbor_marks == {","} else "."
    if neighbor_marks:
        is_round = bool(amounts) or "count" in context.header_kinds
        is_contradicted = separator in neighbor_marks and _shows_grouping(ambiguous, bare, is_round)
        return neighbor_marks.pop() if len(neighbor_marks) == 1 and not is_contradicted else None
    if _suggests_comma(context):
        return None
    if amounts:
        return "." if is_grouped_amount else None
    if separator == ",":  # With a decimal comma, 860 in the column would be written 860,000.
        return "." if context.separator == "," or len(bare) else None
    return None if _may_be_grouped(ambiguous, bare, context) else "."


def _shows_grouping(ambiguous: pa.Array, bare: pa.Array, may_be_round: bool) -> bool:
    """Whether trailing zeros, as in `8.120`, are evidence against a neighbor's decimal mark.

    A writer that omits the decimals of `860` also omits those zeros. If `may_be_round`, the cells
    are amounts or counts, which do not have a third decimal that is always 0.
    """
    has_trailing_zero = match_pattern(ambiguous, r".*[.,]\d\d0\D*")
    if has_trailing_zero.any() and match_pattern(bare, r"-?\d{3}").any():
        return True
    return may_be_round and len(ambiguous) >= 3 and bool(has_trailing_zero.all())


def _suggests_comma(context: FormatContext) -> bool:
    dates = (format.date_pattern or "" for format in context.find_neighbor_formats("date"))
    return context.separator == ";" or any(pattern.startswith("%d.%m") for pattern in dates)


def _may_be_grouped(dotted: pa.Array, bare: pa.Array, context: FormatContext) -> bool:
    """Whether `1.234` may be over a thousand, although programs write decimals that way."""
    if "count" in context.header_kinds:
        return True
    if match_pattern(dotted, r".*00").all() and match_pattern(dotted, r".*\d\d\..*").any():
        return True
    # A program that writes 860 for 860.000 would also write 1.25 for 1.250.
    if match_pattern(bare, r"-?0").all() or not match_pattern(bare, r"-?\d{1,3}").all():
        return False
    return bool(
        len(dotted) + len(bare) >= 8
        or match_pattern(dotted, r".*0").any()
        or match_pattern(bare, r"-?\d{3}").any()
    )


def _infer_unit(
    cells: NumberCells, counts: np.ndarray, context: FormatContext, partial: ColumnFormat
) -> str | None:
    if not any(shape.unit for shape in cells.shapes):
        return None
    rows: Counter[str] = Counter()
    for shape, count in zip(cells.shapes, np.bincount(cells.shape_ids, counts).tolist()):
        rows[shape.unit or ""] += int(count)
    # A declared column is a percentage only if its labels say so: the sign changes the scale.
    may_be_percentage = partial.is_fixed or not context.is_declared
    if rows.pop("%", 0) > sum(rows.values()) and may_be_percentage:
        return "%"
    units = sorted(unit for unit in rows if unit and rows[unit])
    return max(units, key=rows.__getitem__, default=None)


def _infer_dtype(
    cells: NumberCells,
    is_number: np.ndarray,
    mark: str,
    may_be_integer: bool,
    context: FormatContext,
    partial: ColumnFormat,
) -> pa.DataType:
    digits = cells.canonicalize(is_number, mark)
    scaled = apply_scales(cells, is_number, digits)
    floats = scaled.cast(pa.float64()).to_numpy()
    is_long = cells.flags[is_number] & shapes.LONG > 0
    is_inexact = is_long.any() and match_inexact(digits.filter(is_long)).any()
    if may_be_integer and (floats == np.floor(floats)).all():
        is_written_whole = match_pattern(scaled, r"[-+]?\d+(\.0*)?")
        if (is_written_whole | (~is_long & (np.abs(floats) < MAX_EXACT_INTEGER))).all():
            return pa.int64()
    if not is_inexact or partial.is_fixed or not np.isfinite(floats).all():
        return pa.float64()
    if pc.max(pc.binary_length(scaled)).as_py() > 2 * _DECIMAL_PRECISION or (
        match_pattern(scaled, r".*[eE][-+]?\d{3,}").any()
    ):
        return pa.float64()
    scale = max(-int(Decimal(text).as_tuple().exponent) for text in scaled.to_pylist())
    is_in_range = scale < _DECIMAL_PRECISION
    return pa.decimal128(_DECIMAL_PRECISION, max(scale, 0)) if is_in_range else pa.float64()

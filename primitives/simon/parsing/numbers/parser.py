"""Converts cells to integers, floats or decimals under a given format."""

from __future__ import annotations

from decimal import Context, Decimal, Inexact, InvalidOperation

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import (
    TEXT,
    concat_text,
    get_string_buffers,
    match_pattern,
    to_numpy_mask,
)
from simon.parsing.formats import ColumnFormat, IssueKind, ParseResult, format_override_hint
from simon.parsing.numbers import shapes
from simon.parsing.numbers.shapes import NumberCells
from simon.parsing.text import normalize_digits
from simon.parsing.units import get_unit_kind, normalize_unit

MAX_EXACT_INTEGER = 2**53
"""A float64 holds every integer below this."""

_FLOAT_DIGITS = 15
_PROBE_ROWS = 256
_FLOAT_HINT = format_override_hint("float")


def group_number_cells(values: pa.Array) -> NumberCells:
    values = normalize_digits(values)
    if (get_string_buffers(values)[0] == ord("m")).any():  # A shape would hide these digits.
        values = pc.replace_substring(pc.replace_substring(values, "m2", "m²"), "m3", "m³")
    return NumberCells(values)


def try_fast_parse(values: pa.Array, format: ColumnFormat) -> pa.Array | None:
    """The result of Arrow's much faster parser, if `parse_numbers` would agree with no issue."""
    is_float = format.dtype == pa.float64() and format.decimal_mark == "."
    if format.unit == "%" or not (is_float or format.dtype == pa.int64()):
        return None
    try:
        values[:_PROBE_ROWS].cast(format.dtype)  # Arrow is slow to fail on a long array.
        numbers = values.cast(format.dtype)
    except pa.ArrowInvalid:
        return None
    data, offsets = get_string_buffers(values)
    if not len(data):
        return numbers
    starts, ends = offsets[:-1], offsets[1:]
    starts = starts + (data.take(starts, mode="clip") < ord("."))  # Skip a sign.
    after_zero = starts[(data.take(starts, mode="clip") == ord("0")) & (starts + 1 < ends)] + 1
    if (data[after_zero] != ord(".")).any():  # A leading zero, or hexadecimal.
        return None
    if is_float:
        is_long = ends - starts > _FLOAT_DIGITS + 1
        magnitudes = np.abs(numbers.to_numpy(zero_copy_only=False))
        is_long |= magnitudes >= MAX_EXACT_INTEGER
        if data.max() > ord("9"):  # An exponent, an infinity or a NaN.
            if pc.any(pc.is_nan(numbers)).as_py():
                return None
            is_long |= magnitudes < 1e-300
        if is_long.any() and match_inexact(values.filter(is_long)).any():
            return None
    return numbers


def parse_numbers(values: pa.Array, format: ColumnFormat) -> ParseResult:
    return convert_number_cells(group_number_cells(values), format)


def convert_number_cells(cells: NumberCells, format: ColumnFormat) -> ParseResult:
    flags, mark = cells.flags, format.decimal_mark or "."
    is_number = match_numbers(cells, mark)
    digits = cells.canonicalize(is_number, mark)
    scaled = apply_scales(cells, is_number, digits)
    floats = np.zeros(len(flags))
    floats[is_number] = scaled.cast(pa.float64()).to_numpy()
    is_inexact = is_number & (flags & shapes.LONG > 0)
    if is_inexact.any():
        is_inexact[is_inexact] = match_inexact(digits.filter(is_inexact[is_number]))

    result = ParseResult(pa.array(floats))
    qualifier = " with a decimal comma" if mark == "," else ""
    result.add_issue(IssueKind.INVALID, ~is_number, f"is not a number{qualifier}")
    if format.decimal_mark is None:
        result.add_issue(
            IssueKind.AMBIGUOUS,
            flags & shapes.AMBIGUOUS > 0,
            "may have a decimal mark or a thousands separator",
            "`decimal_mark='.'` or `decimal_mark=','`",
        )
    if not format.is_fixed:
        _check_affixes(result, cells, floats != 0, format)

    if pa.types.is_floating(format.dtype):
        if not format.is_fixed:
            message = "has more digits than a 64-bit float holds"
            result.add_issue(IssueKind.LOSSY, is_inexact, message, _FLOAT_HINT)
    elif pa.types.is_decimal(format.dtype):
        _convert_to_decimals(result, scaled, is_number, format.dtype)
    else:
        needs_digits = (flags & shapes.LONG > 0) | (np.abs(floats) >= MAX_EXACT_INTEGER)
        _convert_to_integers(result, floats, scaled, is_number, is_number & needs_digits)
    return result


def match_numbers(cells: NumberCells, mark: str) -> np.ndarray:
    is_readable = [
        shape.flags & shapes.MARK_FLAGS[mark]
        and not (shape.scale and shape.flags & shapes.EXPONENT)
        for shape in cells.shapes
    ]
    return cells.broadcast(is_readable, bool)


def apply_scales(cells: NumberCells, mask: np.ndarray, digits: pa.Array) -> pa.Array:
    """An exponent gives 0.011 for 1.1%, where a division gives 0.011000000000000001."""
    if not any(shape.scale for shape in cells.shapes):
        return digits
    exponents = [f"e{shape.scale}" if shape.scale else "" for shape in cells.shapes]
    return concat_text(digits, pa.array(exponents, TEXT).take(cells.shape_ids[mask]))


def match_inexact(digits: pa.Array) -> np.ndarray:
    """The canonical numbers that are not a float64 printed to some number of digits."""
    floats = digits.cast(pa.float64())
    mask = to_numpy_mask(pc.not_equal(digits, floats.cast(TEXT))).copy()
    mask[mask] = list(
        map(_is_inexact, digits.filter(mask).to_pylist(), floats.filter(mask).to_pylist())
    )
    return mask


def _is_inexact(text: str, number: float) -> bool:
    significant = _get_significant_digits(text)
    if not significant.isdigit():  # Zero or an infinity, written as such.
        return False
    rounded = f"{abs(number):.{len(significant) - 1}e}"
    # At a power of two, the shortest spelling may round its last digit the other way.
    return significant not in map(_get_significant_digits, (rounded, repr(number)))


def _get_significant_digits(text: str) -> str:
    return text.lower().partition("e")[0].replace(".", "").lstrip("+-").strip("0")


def _check_affixes(
    result: ParseResult, cells: NumberCells, is_nonzero: np.ndarray, format: ColumnFormat
) -> None:
    """Add an issue for each cell with a leading zero, or a unit other than its column's."""
    flags, is_percentage = cells.flags, format.unit == "%"
    message = f"has {'no' if is_percentage else 'a'} percent sign, unlike its column"
    is_different = (flags & shapes.PERCENT > 0) != is_percentage
    result.add_issue(IssueKind.INVALID, is_different & is_nonzero, message, _FLOAT_HINT)

    hint = format_override_hint("int" if pa.types.is_integer(format.dtype) else "float")
    is_padded = flags & (shapes.LEADING_ZERO | shapes.CURRENCY | shapes.PERCENT)
    is_padded = (is_padded == shapes.LEADING_ZERO) & (is_nonzero | (flags & shapes.ZERO_PADDED > 0))
    result.add_issue(IssueKind.LOSSY, is_padded, "would lose its leading zero", hint)

    expected = {None, "%", normalize_unit(format.unit or "")}
    units = [shape.unit and normalize_unit(shape.unit) for shape in cells.shapes]
    if not expected.issuperset(units):
        noun = "currency" if get_unit_kind(format.unit or "m") == "money" else "unit"
        message = f"has another {noun} than its column's ({format.unit or 'none'})"
        is_other = cells.broadcast([unit not in expected for unit in units], bool)
        result.add_issue(IssueKind.LOSSY, is_other, message, hint)


def _convert_to_integers(
    result: ParseResult,
    floats: np.ndarray,
    digits: pa.Array,
    is_number: np.ndarray,
    needs_digits: np.ndarray,
) -> None:
    """`needs_digits` marks the cells whose float may have lost a fraction or the last digits."""
    is_fractional = floats != np.floor(floats)
    is_too_large = np.abs(floats) > 2.0**63
    integers = np.where(needs_digits, 0, floats).astype(np.int64)
    if (needs_digits := needs_digits & ~is_too_large).any():
        texts = digits.filter(needs_digits[is_number])
        is_zero = match_pattern(texts, r"[-+0.]*([eE].*)?").tolist()
        for index, text, zero in zip(np.flatnonzero(needs_digits), texts.to_pylist(), is_zero):
            if not floats[index]:
                is_fractional[index] = not zero
            elif (number := Decimal(text)) != int(number):
                is_fractional[index] = True
            elif -(2**63) <= number < 2**63:
                integers[index] = int(number)
            else:
                is_too_large[index] = True
    result.values = pa.array(integers)
    result.add_issue(IssueKind.INVALID, is_fractional, "is not whole", _FLOAT_HINT)
    message = "is too large for a 64-bit integer"
    result.add_issue(IssueKind.LOSSY, is_too_large, message, _FLOAT_HINT)


def _convert_to_decimals(
    result: ParseResult, digits: pa.Array, is_number: np.ndarray, dtype: pa.DataType
) -> None:
    context = Context(dtype.precision, traps=[Inexact, InvalidOperation])
    step = Decimal(1).scaleb(-dtype.scale)

    def parse_decimal(text: str) -> Decimal | None:
        try:
            return context.quantize(Decimal(text), step)
        except ArithmeticError:
            return None

    decimals = pa.array(map(parse_decimal, digits.to_pylist()), dtype)
    result.values = decimals.take(pa.array(np.cumsum(is_number) - 1, mask=~is_number))
    is_null = to_numpy_mask(result.values.is_null())
    result.add_issue(IssueKind.LOSSY, is_null, f"does not fit in {dtype}", _FLOAT_HINT)

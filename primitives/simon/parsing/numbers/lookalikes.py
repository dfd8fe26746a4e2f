"""Recognizes columns whose cells parse as numbers, but are codes, periods or lists."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import match_pattern
from simon.parsing.formats import ColumnFormat, FormatContext
from simon.parsing.numbers import shapes
from simon.parsing.numbers.shapes import NumberCells

_MONTH_AND_YEAR = r"(0?[1-9]|1[0-2])\.(19|20)\d\d"
_YEAR_AND_MONTH = r"(19|20)\d\d\.(0[1-9]|1[0-2])"
_HOUR_AND_MINUTE = r"([01]?\d|2[0-4])\.[0-5]\d"
_MAX_CODE_COUNT = 100


def find_lookalike(cells: NumberCells, format: ColumnFormat, context: FormatContext) -> str | None:
    """Why a conversion to numbers would change the meaning of the distinct `cells`, if it would."""
    is_number = cells.flags & shapes.EITHER_MARK > 0
    if not is_number.any():
        return None
    values, flags = cells.values.filter(is_number), cells.flags[is_number]
    present, kinds = int(np.bitwise_or.reduce(flags)), context.header_kinds
    is_quantity = format.unit is not None or "quantity" in kinds
    has_only_digits = (flags & shapes.DIGITS).all()
    if has_only_digits and present & shapes.PLUS and not present & shapes.NEGATIVE:
        is_dialed = not is_quantity and not match_pattern(values, "0").any()
        return "a number would lose the leading +" if is_dialed else None
    if context.is_declared:
        return None
    if present & shapes.BRACKETS and not _are_brackets_negative(values, flags, is_quantity, kinds):
        return "the brackets may not mean a minus"
    if present & shapes.SUFFIX and not _has_suffix_evidence(cells, format, is_quantity):
        return "the letters may be part of a code"
    if present & shapes.SUFFIX and _is_suffix_ambiguous(cells, format, kinds):
        return "the letter may be a unit or a multiplier"
    if format.unit:
        return None
    if present & shapes.EXPONENT and not is_quantity and _are_exponent_codes(values, flags):
        return "the E may be part of a code"
    if any("," in shape.body for shape in cells.shapes):
        return "the commas may separate items" if _are_lists(cells.values, kinds) else None
    if present & shapes.AMBIGUOUS and format.decimal_mark == ",":
        return None
    return _find_dotted_code(values, format, kinds)


def _are_brackets_negative(
    values: pa.Array, flags: np.ndarray, is_quantity: bool, kinds: frozenset[str]
) -> bool:
    has_brackets = flags & shapes.BRACKETS > 0
    if "code" in kinds or (~has_brackets & (flags & shapes.NEGATIVE > 0)).any():
        return False
    if is_quantity or match_pattern(values, r".*\d[.,]\d.*").any():
        return True
    # Among bare integers, brackets are a minus only beside positive numbers of varied length.
    lengths = pc.binary_length(values).to_numpy() - 2 * has_brackets
    return not has_brackets.all() and len(np.unique(lengths)) > 1


def _has_suffix_evidence(cells: NumberCells, format: ColumnFormat, is_quantity: bool) -> bool:
    """`12B` may be a seat, and `6M` six months. A unit is evidence in itself."""
    suffixed = [shape for shape in cells.shapes if shape.flags & shapes.SUFFIX and shape.body]
    scales = {shape.scale for shape in suffixed} - {0}
    if any(shape.flags & shapes.LEADING_ZERO for shape in suffixed):
        return False
    if not scales or format.unit or any(not shape.body.isdigit() for shape in suffixed):
        return True
    return is_quantity or (9 not in scales and (len(scales) > 1 or len(cells.values) >= 20))


def _is_suffix_ambiguous(cells: NumberCells, format: ColumnFormat, kinds: frozenset[str]) -> bool:
    """`K` is also kelvins, `M` metres or molar, `B` bytes, and `m` a million."""
    scales = {shape.scale for shape in cells.shapes if shape.flags & shapes.SUFFIX} - {0}
    if format.unit == "m":
        return bool(scales) or ("quantity" in kinds and not kinds & {"physical", "size"})
    if format.unit or not scales:
        return False
    letters = "KMB" if "physical" in kinds else "B" if "size" in kinds else None
    return bool(letters and match_pattern(cells.values, rf".*\d\s*[{letters}]").any())


def _are_exponent_codes(values: pa.Array, flags: np.ndarray) -> bool:
    """Programs write an exponent with a sign or a decimal mantissa, unlike `12E3`."""
    is_bare = match_pattern(values, r"\d+[eE]\d+")
    are_powers = match_pattern(values.filter(is_bare), r"[1-9]e\d").all()
    return bool(is_bare.any() and (is_bare | (flags & shapes.DIGITS > 0)).all() and not are_powers)


def _are_lists(values: pa.Array, kinds: frozenset[str]) -> bool:
    if not match_pattern(values, r"\d+(,\d+)*").all():
        return False
    if "code" in kinds:
        return True
    items = [value.split(",") for value in values[:1000].to_pylist()]
    lengths = {len(parts) for parts in items}
    widths = {len(item) for parts in items for item in parts}
    if widths == {3}:  # Quantities of several magnitudes do not all start with three digits.
        return len(lengths) > 1 and len(items) >= 8 and "quantity" not in kinds
    lists = [list(map(int, parts)) for parts in items if len(parts) > 1]
    is_ascending = max(widths) < 3 and all(row == sorted(set(row)) for row in lists)
    last_items = {row[-1] for row in lists}
    is_varied = max(lengths) > 2 or (len(lists) >= 5 and len(last_items) > 1 and 1 in lengths)
    return is_ascending and is_varied and "quantity" not in kinds


def _find_dotted_code(values: pa.Array, format: ColumnFormat, kinds: frozenset[str]) -> str | None:
    dotted = values.filter(pc.match_substring(values, "."))
    if not len(dotted) or (pa.types.is_integer(format.dtype) and "version" not in kinds):
        return None
    if "code" in kinds:
        return "the name says that the cells are codes"
    if "clock" in kinds and match_pattern(values, _HOUR_AND_MINUTE).all():
        return "the cells may be times of day"
    if match_pattern(dotted, r"\d+\.\d+\.").all():
        return "the cells may be days without a year, or section numbers"
    is_month = match_pattern(values, _MONTH_AND_YEAR) | match_pattern(values, _YEAR_AND_MONTH)
    if is_month.all() and (len(values) >= 3 or kinds & {"date", "timestamp"}):
        return "the cells may be months"

    padded = dotted.filter(match_pattern(dotted, r".*\.\d+0"))
    if "quantity" in kinds or not len(padded) or not match_pattern(dotted, r".*\.\d").any():
        return None
    are_numbered_parts = match_pattern(dotted, r"\d+\.[1-3]?\d").all()
    collides = pc.any(pc.is_in(pc.utf8_slice_codeunits(padded, 0, -1), dotted)).as_py()
    is_code = are_numbered_parts or (collides and len(values) <= _MAX_CODE_COUNT)
    return "a number would not tell .1 from .10" if is_code else None

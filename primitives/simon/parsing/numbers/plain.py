"""Finds the columns of a batch that hold only plain numbers, with a few array operations.

Most numeric columns do. `infer_number_format` would find nothing to decide in them.
"""

from __future__ import annotations

import numpy as np

from simon._utils.arrow import get_string_buffers
from simon.parsing.numbers import shapes
from simon.parsing.numbers.inference import are_outliers
from simon.parsing.numbers.parser import match_inexact
from simon.parsing.numbers.shapes import NumberCells

_IRREGULAR = shapes.LEADING_ZERO | shapes.PLUS | shapes.EXTENDED


def match_plain_columns(
    cells: NumberCells, numbers: np.ndarray, counts: np.ndarray, starts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each column, whether it is plain, and whether a cell shows its decimal point.

    The columns' cells lie end to end from `starts`. A missing cell has a count of 0.
    """
    flags = cells.flags
    is_irregular = (flags & (_IRREGULAR | shapes.PLAIN) != shapes.PLAIN) & (counts > 0)
    if (is_long := (flags & shapes.LONG > 0) & (flags & shapes.PLAIN > 0)).any():
        is_irregular |= is_long & ((numbers == np.floor(numbers)) | (flags & shapes.EXPONENT > 0))
        is_irregular[is_long] |= match_inexact(cells.values.filter(is_long))
    is_plain = ~np.logical_or.reduceat(is_irregular, starts)
    present = np.bitwise_or.reduceat(flags, starts)
    is_point = flags & shapes.EITHER_MARK == shapes.POINT
    point_rows = np.add.reduceat(counts * is_point, starts)
    if (present & shapes.AMBIGUOUS).any():
        ambiguous_rows = np.add.reduceat(counts * (flags & shapes.AMBIGUOUS > 0), starts)
        is_plain &= (ambiguous_rows == 0) | (
            (point_rows > 0) & ~are_outliers(point_rows, ambiguous_rows)
        )
    is_plain &= (present & shapes.EXPONENT == 0) | (point_rows > 0)
    if is_point.any():
        is_plain &= ~_match_possible_codes(cells, numbers, counts, starts)
    return is_plain, point_rows > 0


def _match_possible_codes(
    cells: NumberCells, numbers: np.ndarray, counts: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """The columns that have both `.1` and `.10`, or that may be months such as `12.2020`."""
    lengths = cells.broadcast([shape.fraction_length for shape in cells.shapes])
    data, offsets = get_string_buffers(cells.values)
    ends_in_zero = data.take(offsets[1:] - 1, mode="clip") == ord("0")
    may_be_month = (lengths == 4) & (numbers < 13) & (np.abs(np.modf(numbers)[0] - 0.2) < 0.011)
    may_be_month |= (lengths == 2) & (np.abs(numbers - 2000) < 100)
    has_short, has_padded, has_other = np.logical_or.reduceat(
        [lengths == 1, (lengths > 1) & ends_in_zero, ~may_be_month & (counts > 0)], starts, axis=1
    )
    return np.asarray((has_short & has_padded) | ~has_other)

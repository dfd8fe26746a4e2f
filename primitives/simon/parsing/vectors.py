"""Lists of numbers, such as `[1, 2.5]` or `1 2.5`."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, match_pattern, to_numpy_mask
from simon.parsing.formats import (
    VECTOR_TYPE,
    ColumnFormat,
    FormatContext,
    InferredFormat,
    IssueKind,
    ParseResult,
    format_override_hint,
)
from simon.parsing.numbers.parser import match_inexact
from simon.parsing.text import normalize_values

_REAL = r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?"
_SCALAR = r"\s*[-+]?\d+([., ]\d{3})*([.,]\d+)?\s*"  # Under either decimal mark.
VECTOR_PATTERN = rf"[\[(]?\s*({_REAL}([,;]\s*|\s+))*({_REAL})?\s*[\])]?"


def parse_vectors(values: pa.Array, format: ColumnFormat) -> ParseResult:
    values = normalize_values(values)
    is_vector = match_pattern(values, VECTOR_PATTERN)
    spaced = pc.if_else(is_vector, values, pa.scalar("", TEXT))
    for mark in "[](),;":
        spaced = pc.replace_substring(spaced, mark, " ")
    pieces = pc.ascii_split_whitespace(spaced)
    is_item = to_numpy_mask(pc.not_equal(pieces.flatten(), ""))
    offsets = np.append(0, is_item.cumsum())[pieces.offsets.to_numpy()].astype(np.int32)
    items = pieces.flatten().filter(is_item)
    result = ParseResult(pa.ListArray.from_arrays(pa.array(offsets), items.cast(pa.float64())))
    result.add_issue(IssueKind.INVALID, ~is_vector, "is not a list of numbers")
    if not format.is_fixed:
        hint = format_override_hint("vector")
        is_lossy = match_pattern(items, r"0\d+|[-+]?\d{16,}")
        is_long = match_pattern(items, r".{17,}|.*e[-+]?\d{3,}")
        is_lossy = is_lossy.copy()
        is_lossy[is_long] |= match_inexact(items.filter(is_long))
        has_lossy_item = np.diff(np.append(0, is_lossy.cumsum())[offsets]) > 0
        result.add_issue(IssueKind.LOSSY, has_lossy_item, "would lose digits", hint)
        has_commas = match_pattern(values, r".*(\d,\d.*;|;.*\d,\d|\d,\d+ +[-\d]).*")
        result.add_issue(IssueKind.LOSSY, has_commas, "may have decimal commas", hint)
    return result


def infer_vector_format(
    values: pa.Array, counts: np.ndarray, context: FormatContext, partial: ColumnFormat
) -> InferredFormat:
    """Integers without brackets may be choices or codes, unless the lists are equally long."""
    format = replace(partial, dtype=VECTOR_TYPE)
    if not context.is_declared and counts[match_pattern(values, _SCALAR)].sum() > counts.sum() / 2:
        return InferredFormat(format, "most cells are single numbers")
    if context.is_declared or match_pattern(values, r"\s*[\[(].*|.*\d\.\d.*").any():
        return InferredFormat(format)
    lengths = pc.count_substring_regex(values, r"\d+").to_numpy()
    is_regular = len(lengths) and lengths.min() == lengths.max() >= 4
    return InferredFormat(format, None if is_regular else "the items may be codes")

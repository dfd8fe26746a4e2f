"""Parses a column under its format. Annotating, casting and every adapter call this."""

from __future__ import annotations

from dataclasses import replace
from typing import Callable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, is_number_type, is_text_type, set_nulls, to_numpy_mask
from simon.parsing.booleans import infer_boolean_format, parse_booleans
from simon.parsing.dates.inference import infer_date_format
from simon.parsing.dates.parser import parse_dates
from simon.parsing.declarations import match_declarations
from simon.parsing.formats import ColumnFormat, InferredFormat, IssueKind, ParseResult
from simon.parsing.missing import match_listed_markers, match_missing, match_zero_dates
from simon.parsing.numbers.inference import infer_number_format
from simon.parsing.numbers.parser import parse_numbers, try_fast_parse
from simon.parsing.text import normalize_values
from simon.parsing.vectors import infer_vector_format, parse_vectors

FORMAT_INFERENCES: Mapping[str, Callable[..., InferredFormat]] = {
    "number": infer_number_format,
    "boolean": infer_boolean_format,
    "date": infer_date_format,
    "time": infer_date_format,
    "vector": infer_vector_format,
}
"""Keyed by the values of `LabelSpec.parser`."""

_PARSERS = {
    "number": parse_numbers,
    "boolean": parse_booleans,
    "date": parse_dates,
    "vector": parse_vectors,
}
_PROBE_ROWS = 1024


def get_parser_name(dtype: pa.DataType) -> str | None:
    """The parser that produces `dtype`, or None for text."""
    if is_number_type(dtype) or pa.types.is_decimal(dtype):
        return "number"
    if pa.types.is_temporal(dtype):
        return "date"
    return "boolean" if dtype == pa.bool_() else "vector" if pa.types.is_list(dtype) else None


def parse_column(cells: pa.Array, format: ColumnFormat) -> ParseResult:
    """Convert `TEXT` cells without nulls to `format.output_type`.

    A missing cell and an invalid cell become null. An ambiguous cell gets its likelier value.
    """
    parser = get_parser_name(format.dtype)
    is_plain = not (format.is_categorical or format.declarations)
    if parser is None and is_plain:
        return ParseResult(set_nulls(cells.cast(format.dtype), match_null_cells(cells, format)))
    if parser == "number" and is_plain:
        listed = pc.is_in(cells, pa.array(["", *format.missing], TEXT))
        numbers = try_fast_parse(set_nulls(cells, to_numpy_mask(listed)), format)
        if numbers is not None:
            return ParseResult(numbers)

    values, indices = cells, None
    if format.is_categorical or len(cells[:_PROBE_ROWS].unique()) < 0.98 * _PROBE_ROWS:
        encoded = cells.dictionary_encode()
        values, indices = encoded.dictionary, encoded.indices.to_numpy()
    is_null = match_null_cells(values, format)
    if is_null.any():
        values = values.filter(~is_null)
        non_null_indices = np.where(is_null, -1, np.cumsum(~is_null) - 1)
        indices = non_null_indices if indices is None else non_null_indices[indices]
    result = parse_values(values, format)
    if indices is None:
        return result
    issues = [issue._replace(mask=np.append(issue.mask, False)[indices]) for issue in result.issues]
    return ParseResult(result.values.take(pa.array(indices, mask=indices < 0)), issues)


def parse_values(values: pa.Array, format: ColumnFormat) -> ParseResult:
    """`parse_column` for values that are not missing."""
    cells = values
    if format.zero_markers:
        is_zero = pc.is_in(normalize_values(values), pa.array(format.zero_markers, TEXT))
        values = pc.if_else(is_zero, pa.scalar("0", TEXT), values)
    parser = get_parser_name(format.dtype)
    result = _PARSERS[parser](values, format) if parser else ParseResult(values.cast(format.dtype))
    if format.declarations:
        _add_declaration_issues(result, cells, format)
    if result.issues:
        result.values = set_nulls(result.values, result.get_invalid_mask())
    if format.is_categorical:
        _encode_levels(result, format)
    return result


def match_null_cells(cells: pa.Array, format: ColumnFormat) -> np.ndarray:
    """Blanks and the listed markers. Among typed or declared values, every usual marker too."""
    mask = match_listed_markers(cells, format.missing)
    if parser := get_parser_name(format.dtype):
        normalized = normalize_values(cells)
        is_marker = match_missing(normalized)
        for marker in format.zero_markers:
            is_marker &= to_numpy_mask(pc.not_equal(normalized, marker))
        if parser == "date" and not pa.types.is_time(format.dtype):
            is_marker |= match_zero_dates(normalized)
        mask = mask | is_marker
    elif format.declarations:
        is_marker = np.array(match_missing(normalize_values(cells)))
        is_marker[is_marker] = ~match_declarations(cells.filter(is_marker), format.declarations)
        mask = mask | is_marker
    return mask


def sort_levels(levels: pa.Array, format: ColumnFormat) -> pa.Array:
    """The levels of `format.order`, then any other `levels` in ascending order."""
    listed = _parse_order(format)
    others = levels.filter(pc.invert(pc.is_in(levels, listed))).drop_null().unique().sort()
    combined = pa.concat_arrays([listed, others])
    return combined.sort() if len(others) and not is_text_type(format.dtype) else combined


def _add_declaration_issues(result: ParseResult, cells: pa.Array, format: ColumnFormat) -> None:
    """They precede the parser's issues, so that a warning cannot hide an invalid cell."""
    parser_issues, result.issues = result.issues, []
    for declaration in format.declarations:
        message = f"does not follow the declared label {declaration.name!r}"
        result.add_issue(IssueKind.INVALID, ~declaration.match_cells(cells), message)
    for issue in parser_issues:
        result.add_issue(*issue)


def _parse_order(format: ColumnFormat) -> pa.Array:
    order = pa.array(format.order or (), TEXT)
    if not len(order):
        return order.cast(format.dtype)
    return (
        parse_values(order, replace(format, is_categorical=False, declarations=()))
        .values.drop_null()
        .unique()
    )


def _encode_levels(result: ParseResult, format: ColumnFormat) -> None:
    values = result.values
    if format.order and is_text_type(format.dtype):
        # A level is spelled as the order spells it, whatever its letter case and padding.
        order = _parse_order(format)
        ranks = pc.coalesce(
            pc.index_in(values, order),
            pc.index_in(normalize_values(values), normalize_values(order)),
        )
        values = pc.coalesce(order.take(ranks), values)
        message = "is not in the column's order, so it comes last"
        result.add_issue(IssueKind.WARNING, to_numpy_mask(ranks.is_null()), message)
    levels = sort_levels(values, format)
    indices = pc.index_in(values, levels)
    result.values = pa.DictionaryArray.from_arrays(indices, levels, ordered=bool(format.order))

"""Chooses the format of a column whose type and labels are known."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

import pyarrow as pa

from simon._utils.arrow import TEXT, cast_to_text, is_text_type, match_pattern
from simon.columns.inference.evidence import OPEN_FORMAT, ColumnEvidence, FormatMatch
from simon.columns.inference.markers import select_text_markers
from simon.columns.labels.spec import LabelSpec
from simon.parsing.columns import get_parser_name
from simon.parsing.declarations import match_declarations
from simon.parsing.formats import ColumnFormat, IssueKind
from simon.parsing.missing import match_listed_markers
from simon.parsing.ordinals import infer_category_order

PARSERS_BY_TYPE = {
    "integer": "number",
    "real": "number",
    "boolean": "boolean",
    "dateTime": "date",
    "realVector": "vector",
}

_STRING, _INTEGER, _FLOAT = pa.string(), pa.int64(), pa.float64()
_MAX_ORDERED_LEVELS = 200
_MAX_RARE_LEVEL_FRACTION = 0.01


def select_format(
    column: ColumnEvidence,
    column_type: str,
    specs: Sequence[LabelSpec],
    partial: ColumnFormat = OPEN_FORMAT,
) -> FormatMatch:
    """The column's format, with the decisions in `partial` kept."""
    declarations = tuple(spec.declaration for spec in specs if spec.declaration)
    if not declarations:
        return _select_type_format(column, column_type, specs, partial)
    match = _select_type_format(column, column_type, specs, replace(partial, declarations=()))
    missing = match.format.missing
    if is_text_type(match.format.dtype) and not column.is_annotated:
        is_valid = match_declarations(pa.array(column.markers, TEXT), declarations)
        is_enumeration = any(declaration.values for declaration in declarations)
        missing = tuple(
            marker
            for marker, valid in zip(column.markers, is_valid)
            if not valid or (marker in missing and not is_enumeration)
        )
    return match._replace(format=replace(match.format, missing=missing, declarations=declarations))


def _select_type_format(
    column: ColumnEvidence, column_type: str, specs: Sequence[LabelSpec], partial: ColumnFormat
) -> FormatMatch:
    parser = get_parser(column_type, specs)
    if partial.dtype is not None and is_text_type(partial.dtype):
        return FormatMatch(partial)
    if parser in ("date", "time") and pa.types.is_temporal(column.profile.dtype):
        dtype = column.profile.dtype
        return FormatMatch(replace(partial, dtype=dtype, date_pattern=_get_iso_pattern(dtype)))
    if parser == "number":
        return _match_numbers(column, column_type, partial)
    if parser:
        match = column.match_format(parser, partial)
        is_decided = partial.date_pattern or not _must_stay_text(column, match, parser)
        if is_decided and not is_text_type(match.format.dtype):
            return match
    elif column_type == "categorical" and (levels := _match_numeric_levels(column, specs, partial)):
        return levels._replace(
            format=replace(levels.format, is_categorical=True, order=partial.order)
        )
    is_categorical = column_type == "categorical"
    return FormatMatch(
        ColumnFormat(
            _STRING,
            partial.missing if column.is_annotated else select_text_markers(column, specs),
            partial.is_fixed,
            is_categorical=is_categorical,
            order=partial.order,
        )
    )


def get_parser(column_type: str, specs: Sequence[LabelSpec]) -> str | None:
    if column_type == "string" and any(spec.parser == "time" for spec in specs):
        return "time"
    return PARSERS_BY_TYPE.get(column_type)


def needs_parsing(stored_type: pa.DataType, format: ColumnFormat) -> bool:
    """Whether cells of `stored_type` are converted. Typed cells are otherwise left unchanged."""
    if format.declarations and not pa.types.is_temporal(stored_type):
        return True
    if pa.types.is_dictionary(stored_type) and format.is_categorical:
        return bool(format.missing or (format.order and not stored_type.ordered))
    if format.is_categorical or pa.types.is_dictionary(stored_type):
        return True
    stored_parser, parser = get_parser_name(stored_type), get_parser_name(format.dtype)
    if parser is None:  # Only an integer has one exact spelling.
        return stored_parser is None or pa.types.is_integer(stored_type)
    if parser == stored_parser == "number":
        is_same_kind = pa.types.is_integer(stored_type) == pa.types.is_integer(format.dtype)
        return not is_same_kind or bool(set(format.missing) - {"nan"})
    return parser != stored_parser


def infer_order(column: ColumnEvidence, missing: Sequence[str]) -> tuple[str, ...] | None:
    """The levels from low to high. Rare levels are left out if they hide the order."""
    if column.profile.ordered_levels is not None:
        return tuple(cast_to_text(column.profile.ordered_levels).to_pylist())
    if column.summary.distinct_count > _MAX_ORDERED_LEVELS:
        return None
    values, counts = column.value_counts[:2]
    kept_markers = [pair for pair in column.raw_markers if pair[0].strip() not in ("", *missing)]
    spellings: dict[str, str] = {}
    row_counts: dict[str, int] = {}
    for value, count in sorted([*zip(values.to_pylist(), counts.tolist()), *kept_markers])[::-1]:
        key = value.strip().lower()
        spellings[key], row_counts[key] = value.strip(), row_counts.get(key, 0) + count
    max_rare_rows = _MAX_RARE_LEVEL_FRACTION * column.summary.value_count
    common = [level for key, level in spellings.items() if row_counts[key] > max_rare_rows]
    order = infer_category_order(sorted(spellings.values()))
    return order or (infer_category_order(sorted(common)) if len(common) < len(spellings) else None)


def _match_numbers(column: ColumnEvidence, column_type: str, partial: ColumnFormat) -> FormatMatch:
    match = column.match_format("number", partial)
    format = match.format
    if column_type == "real" and format.dtype == _INTEGER:
        if match.result is None:
            return FormatMatch(replace(format, dtype=_FLOAT, decimal_mark="."))
        return column.match_format("number", replace(partial, dtype=_FLOAT))
    # An annotation that left the mark open read `1,234` as a whole number.
    is_reinterpreted = format.decimal_mark == "," and partial.decimal_mark is None
    if column_type == "integer" and format.dtype != _INTEGER and not is_reinterpreted:
        return column.match_format("number", replace(partial, dtype=_INTEGER))
    return match


def _must_stay_text(column: ColumnEvidence, match: FormatMatch, parser: str) -> bool:
    """Dates that no pattern matches, and times that a time of day cannot hold, such as 24:00."""
    if parser == "date":
        return bool(match.rejection)
    if parser != "time" or not match.result:
        return False
    invalid = column.value_counts.raw_values.filter(match.result.get_invalid_mask())
    return bool(match.rejection or match_pattern(invalid, r"\s*\d+:\d\d.*").any())


def _match_numeric_levels(
    column: ColumnEvidence, specs: Sequence[LabelSpec], partial: ColumnFormat
) -> FormatMatch | None:
    """Ratings and numeric codes are numbers, if that loses nothing. Postal codes are not."""
    if partial.dtype is not None:
        return column.match_format("number", partial)
    if not column.summary.is_numeric or not all(map(_allows_numbers, specs)):
        return None
    # To declare a column categorical is no permission to drop its leading zeros.
    open_format = ColumnFormat(missing=partial.missing, decimal_mark=partial.decimal_mark)
    match = column.match_format(
        "number", OPEN_FORMAT if open_format == OPEN_FORMAT else open_format
    )
    format = match.format
    if match.rejection or match.invalid_rows or format.unit or match.has_issue(IssueKind.AMBIGUOUS):
        return None
    is_quantity = column.is_typed or any(spec.parser == "number" for spec in specs)
    if not is_quantity and not (column.is_plain and format.dtype == _INTEGER):
        # The trailing zeros of a code such as 1.10 are significant.
        values = column.value_counts.raw_values
        is_canonical = match_pattern(values, r"\s*(0|-?[1-9]\d*)(\.\d*[1-9]|\.0)?\s*")
        if not (is_canonical | match_listed_markers(values, partial.missing)).all():
            return None
    if format.dtype not in (_INTEGER, _FLOAT):
        return None
    return match._replace(format=replace(format, is_fixed=False))


def _allows_numbers(spec: LabelSpec) -> bool:
    is_learned = spec.is_custom and not spec.declaration
    return spec.is_structural or is_learned or spec.parser in ("number", "boolean")


def _get_iso_pattern(dtype: pa.DataType) -> str:
    if pa.types.is_time(dtype):
        return "%H:%M:%S.%f"
    if pa.types.is_date(dtype):
        return "%Y-%m-%d"
    return "%Y-%m-%d %H:%M:%S.%f" + ("%z" if dtype.tz else "")

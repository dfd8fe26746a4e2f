"""Converts columns of text to the numbers that D3M's learners take."""

from __future__ import annotations

import hashlib
import json
import logging
from dataclasses import replace
from typing import Any, Mapping, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from d3m import container

from simon._utils.arrow import cast_to_text, match_pattern, to_numpy_mask
from simon.columns.casting.findings import build_finding
from simon.columns.inference.verification import IssueLog
from simon.columns.results import ColumnAnnotation
from simon.columns.schemas.common_parser import (
    is_lossless_in_common_parser,
    match_misread_cells,
    parse_epoch_seconds,
)
from simon.d3m import semantic_types as st
from simon.d3m.calls import translate_message
from simon.d3m.frames import Column
from simon.d3m.parse_specs import (
    INVALID_CELLS_KEY,
    NUMBER_TYPES,
    PARSE_SPEC_KEY,
    complete_annotations,
    load_parse_spec,
)
from simon.errors import InputError
from simon.parsing.columns import parse_column
from simon.parsing.dates.patterns import is_day_first, swap_day_and_month
from simon.parsing.formats import VECTOR_TYPE, CellIssue, ColumnFormat, IssueKind, ParseResult
from simon.parsing.missing import match_listed_markers
from simon.parsing.numbers.parser import MAX_EXACT_INTEGER
from simon.tables.table import Table

logger = logging.getLogger(__name__)

PARSED_TYPES = (st.BOOLEAN, st.CATEGORICAL, st.INTEGER, st.FLOAT, st.FLOAT_VECTOR, st.DATE_TIME)


class ParsedColumn(NamedTuple):
    values: np.ndarray
    invalid_mask: np.ndarray
    """The cells that are not missing, but became NaN."""


def get_annotation(column: Column) -> ColumnAnnotation | None:
    """The annotation from our profiler, unless a later step has changed the column's type.

    Otherwise the annotation has only the declared type, and no labels.
    """
    uri = next((uri for uri in (*PARSED_TYPES, st.TEXT) if uri in column.semantic_types), None)
    if uri is None:
        return None
    spec = json.loads(column.metadata.get(PARSE_SPEC_KEY, "{}"))
    if spec.get("written_as") == uri:
        return load_parse_spec(column.name, spec, st.TYPE_OF_URI[uri])
    dtype = "string" if uri in (st.BOOLEAN, st.CATEGORICAL) else None
    return ColumnAnnotation(column.name, st.TYPE_OF_URI[uri], (), {}, "", fixed=True, dtype=dtype)


def resolve_annotations(
    table: Table, annotations: Mapping[int, ColumnAnnotation], hyperparams: Mapping[str, Any]
) -> dict[int, ColumnAnnotation]:
    """Make every remaining decision, and omit the columns that must stay text.

    Only a column for which our profiler has not decided the format is read.
    """
    decimal_mark, day_first = hyperparams["decimal_mark"], hyperparams["day_first"]
    resolved, declared = {}, {}
    for index, annotation in annotations.items():
        is_profiled = annotation.labels or annotation.dtype or not annotation.fixed
        if is_profiled and (annotation.dtype or annotation.type != "boolean"):
            resolved[index] = _apply_options(annotation, decimal_mark, day_first)
        elif annotation.type == "dateTime" and _are_years(table.columns[index]):
            resolved[index] = replace(annotation, format="%Y", dtype="date32[day]")
        else:
            declared[index] = annotation
    for index, annotation in complete_annotations(table, declared, decimal_mark, day_first).items():
        if annotation.type in NUMBER_TYPES and not annotation.decimal_mark:
            # A D3M dataset writes its numbers with a decimal point.
            cells, format = table.columns[index], ColumnFormat(decimal_mark=".")
            if annotation.dtype or is_lossless_in_common_parser("real", cells, format):
                annotation = replace(annotation, decimal_mark=decimal_mark or ".", dtype="double")
        resolved[index] = annotation
    return {
        index: resolved[index]
        for index in annotations
        if _is_parsable(resolved[index], hyperparams)
    }


def parse_cells(cells: pa.Array, annotation: ColumnAnnotation, on_misfit: str) -> ParsedColumn:
    """Convert `TEXT` cells by a resolved annotation. Each value depends on its own cell alone.

    Raises:
        InputError: A cell is invalid, and `on_misfit` is `raise`.
    """
    format = replace(annotation.to_format(), is_categorical=False)
    # In D3M any two values may be declared Boolean, not only true and false.
    is_category = annotation.type in ("boolean", "categorical") and annotation.dtype != "bool"
    if is_category and not annotation.order:
        text_format = replace(format, dtype=cells.type)
        issues = parse_column(cells, text_format).issues if format.declarations else []
        invalid_mask = _report_issues(annotation.name, cells, issues, on_misfit)
        valid_cells = pc.if_else(invalid_mask, pa.scalar("", cells.type), cells)
        return ParsedColumn(_hash_levels(valid_cells, format), invalid_mask)
    if is_category:
        result = _rank_levels(cells, format)
    elif annotation.type == "dateTime":
        result = parse_epoch_seconds(cells, format)
    elif annotation.type == "realVector":
        result = parse_column(cells, replace(format, dtype=VECTOR_TYPE))
    elif annotation.type == "boolean":
        result = parse_column(cells, format)
    else:
        return _parse_numbers(cells, annotation, format, on_misfit)
    invalid_mask = _report_issues(annotation.name, cells, result.issues, on_misfit)
    if annotation.type == "realVector":
        return ParsedColumn(_to_vectors(result.values), invalid_mask)
    numbers = _to_floats(result.values)
    return ParsedColumn(
        numbers if annotation.type == "dateTime" else _narrow_dtype(numbers), invalid_mask
    )


def _apply_options(
    annotation: ColumnAnnotation, decimal_mark: str | None, day_first: bool | None
) -> ColumnAnnotation:
    """Let the hyperparameters decide what the training cells did not show."""
    is_open = annotation.assumed or annotation.dtype is None
    if annotation.type in NUMBER_TYPES and decimal_mark:
        if is_open or not annotation.decimal_mark:
            return replace(
                annotation, decimal_mark=decimal_mark, dtype=annotation.dtype or "double"
            )
    elif annotation.type == "dateTime" and annotation.format and day_first is not None and is_open:
        alternative = annotation.other_format or swap_day_and_month(annotation.format)
        if alternative and is_day_first(alternative) != is_day_first(annotation.format):
            pattern = alternative if is_day_first(alternative) == day_first else annotation.format
            dtype = annotation.dtype or "timestamp[us]"
            return replace(annotation, format=pattern, other_format=None, dtype=dtype)
    return annotation


def _are_years(cells: pa.Array) -> bool:
    """SIMON calls these integers, but D3M's datasets may declare them dates."""
    text = cast_to_text(cells)
    return bool(
        match_pattern(text, r"\s*(\d{4})?\s*").all() and match_pattern(text, r".*\d.*").any()
    )


def _is_parsable(annotation: ColumnAnnotation, hyperparams: Mapping[str, Any]) -> bool:
    if annotation.type == "dateTime" and not annotation.format:
        cause = "no date pattern matches its cells"
    elif annotation.dtype is None and annotation.type == "dateTime":
        cause = (
            f"its dates may be {annotation.format!r} or {annotation.other_format!r}; set "
            "`day_first=True` or `day_first=False`"
        )
    elif annotation.dtype is None:
        cause = "its decimal mark is ambiguous; set `decimal_mark='.'` or `decimal_mark=','`"
    elif annotation.dtype.startswith("decimal"):
        cause = "its numbers have more digits than a 64-bit float holds"
    else:
        return True
    if hyperparams["on_misfit"] == "raise":
        raise InputError(f"column {annotation.name!r} cannot be parsed: {cause}")
    logger.warning("column %r stays text: %s", annotation.name, translate_message(cause))
    return False


def _parse_numbers(
    cells: pa.Array, annotation: ColumnAnnotation, format: ColumnFormat, on_misfit: str
) -> ParsedColumn:
    """An integer keeps all its digits, and any other number becomes the nearest float."""
    float_format = replace(format, dtype=pa.float64())
    is_integer = annotation.type == "integer"
    first = parse_column(cells, replace(format, dtype=pa.int64()) if is_integer else float_format)
    if is_integer and not first.issues and not first.values.null_count:
        return ParsedColumn(np.array(first.values), np.zeros(len(cells), bool))
    result = parse_column(cells, float_format) if is_integer and first.issues else first
    numbers, issues = _to_floats(result.values), result.issues
    if issues:  # A cell that `column_parser.Common` reads correctly is never lost.
        is_plain = result.get_invalid_mask() & ~match_misread_cells("real", cells, format)
        plain = parse_column(cells.filter(is_plain), replace(float_format, is_fixed=True))
        numbers[is_plain] = _to_floats(plain.values)
        is_parsed = is_plain & ~np.isnan(numbers)
        if is_integer:
            is_parsed |= to_numpy_mask(first.values.is_valid()) & (np.isnan(numbers))
        issues = [issue._replace(mask=issue.mask & ~is_parsed) for issue in issues]
    invalid_mask = _report_issues(annotation.name, cells, issues, on_misfit)
    numbers[invalid_mask] = np.nan
    if not is_integer:
        return ParsedColumn(numbers, invalid_mask)
    is_large = (np.abs(_to_floats(first.values)) >= MAX_EXACT_INTEGER) & ~invalid_mask
    if not is_large.any():
        return ParsedColumn(_narrow_dtype(numbers), invalid_mask)
    values = numbers.astype(object)  # A NaN would make floats of the integers.
    values[is_large] = first.values.filter(is_large).to_pylist()
    return ParsedColumn(values, invalid_mask)


def _report_issues(
    name: str, cells: pa.Array, issues: list[CellIssue], on_misfit: str
) -> np.ndarray:
    """Log or raise each issue that makes a cell NaN, and return the mask of those cells."""
    issues = [issue for issue in issues if issue.kind is not IssueKind.WARNING]
    log = IssueLog()
    log.add_result(cells, ParseResult(cells, issues))
    for key, rows in log.entries.items():
        hint = "; set {hint}" if key.kind is IssueKind.AMBIGUOUS else ""
        if on_misfit == "raise":
            outcome = hint or "; set `misfits='null'` to make it NaN"
            raise InputError(str(build_finding(name, key, rows, outcome)))
        outcome = f", so it is now NaN and listed in {INVALID_CELLS_KEY}{hint}"
        logger.warning("%s", translate_message(str(build_finding(name, key, rows, outcome))))
    return np.asarray(
        np.any([np.zeros(len(cells), bool), *(issue.mask for issue in issues)], axis=0)
    )


def _to_floats(values: pa.Array) -> np.ndarray:
    return np.array(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def _narrow_dtype(numbers: np.ndarray) -> np.ndarray:
    """Integers if every number is one, as from `column_parser.Common`."""
    is_whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < MAX_EXACT_INTEGER)
    return numbers.astype(np.int64) if is_whole.all() else numbers


def _to_vectors(values: pa.Array) -> np.ndarray:
    vectors = np.empty(len(values), object)
    for row, vector in enumerate(values.to_numpy(zero_copy_only=False)):
        vectors[row] = container.ndarray([np.nan] if vector is None else vector)
    return vectors


def _rank_levels(cells: pa.Array, format: ColumnFormat) -> ParseResult:
    """Each level's rank in the order from `fit`."""
    parsed = parse_column(cells, replace(format, dtype=pa.string(), is_categorical=True))
    ranks = parsed.values.indices
    is_unknown = to_numpy_mask(pc.greater_equal(ranks, len(format.order or ())).fill_null(False))
    result = ParseResult(pc.if_else(is_unknown, None, ranks))
    result.add_issue(IssueKind.INVALID, is_unknown, "is not one of the column's levels")
    return result


def _hash_levels(cells: pa.Array, format: ColumnFormat) -> np.ndarray:
    """The codes that `column_parser.Common` gives, which are the same in any other data."""
    encoded = cells.dictionary_encode()
    is_missing = match_listed_markers(encoded.dictionary, format.missing)
    levels = pc.if_else(is_missing, "", encoded.dictionary).to_pylist()
    digests = b"".join(hashlib.sha256(level.strip().encode()).digest() for level in levels)
    codes = np.bitwise_xor.reduce(np.frombuffer(digests, "<u8").reshape(-1, 4), axis=1)
    return np.asarray(codes[encoded.indices.to_numpy()])

"""Selects the semantic types that are safe to write for an annotated column."""

from __future__ import annotations

from dataclasses import replace
from typing import Container

import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import Column as Cells
from simon._utils.arrow import cast_to_text, get_byte_lengths, is_text_type, match_pattern
from simon.columns.results import ColumnAnnotation
from simon.columns.schemas.common_parser import is_lossless_in_common_parser
from simon.d3m import semantic_types as st
from simon.d3m.parse_specs import NUMBER_TYPES, complete_annotations
from simon.parsing.headers import classify_header
from simon.parsing.missing import match_listed_markers
from simon.tables.table import Table

# In order of preference. Parsers do not change a string, so it is always lossless.
_CANDIDATES = {
    "boolean": ("boolean", "categorical"),
    "categorical": ("categorical",),
    "dateTime": ("dateTime", "string"),
    "integer": ("integer", "real", "string"),
    "json": ("json", "string"),
    "real": ("real", "string"),
    "realVector": ("realVector", "string"),
    "string": ("string",),
    "unknown": (),
}
_MAX_DISTINCT_FRACTION = 0.7
"""Of a column of repeating codes."""
_PROBE_ROWS = 256
_MAX_CODE_LENGTH = 24


def select_column_type(
    annotation: ColumnAnnotation, cells: Cells, is_target: bool, allowed: Container[str]
) -> tuple[str | None, ColumnAnnotation]:
    """The URI of the first allowed type under which `column_parser.Common` loses nothing, and the
    annotation by which our own parser reads the column."""
    annotation, candidates = _list_candidates(annotation, cells, is_target)
    format = annotation.to_format()
    for candidate in candidates:
        uri = st.URI_OF_TYPE[candidate]
        if uri in allowed and is_lossless_in_common_parser(candidate, cells, format):
            if candidate in NUMBER_TYPES and annotation.type in NUMBER_TYPES:
                annotation = replace(annotation, type=candidate)
            elif candidate == "categorical" and annotation.type in ("boolean", "string"):
                annotation = replace(annotation, type=candidate, dtype="string")
            return uri, annotation
    return None, annotation


def select_key_type(
    annotation: ColumnAnnotation, cells: Cells, allowed: Container[str]
) -> str | None:
    """The type of an index or a foreign key, whose values a parser must preserve."""
    is_card_or_account = is_text_type(cells.type) and (
        annotation.is_protected or "account" in classify_header(annotation.name)
    )
    is_canonical = len(cells) and match_pattern(cast_to_text(cells), r"0|-?[1-9]\d{0,14}").all()
    uri = st.INTEGER if is_canonical and not is_card_or_account else st.TEXT
    return uri if uri in allowed else None


def list_label_types(annotation: ColumnAnnotation, allowed: Container[str]) -> list[str]:
    """The semantic types that say more than a column type does."""
    uris = []
    for spec in annotation.specs:
        uri = spec.semantic_type
        if uri not in st.COLUMN_TYPES and (uri in allowed or spec.is_custom):
            uris.append(uri)
        if st.ORIGINAL_URIS.get(uri, "") in allowed:
            uris.append(st.ORIGINAL_URIS[uri])
    personal_uri = st.PERSONAL_DATA_TYPES.get(annotation.personal_data or "", "")
    return [*uris, personal_uri] if personal_uri in allowed else uris


def _list_candidates(
    annotation: ColumnAnnotation, cells: Cells, is_target: bool
) -> tuple[ColumnAnnotation, tuple[str, ...]]:
    if is_target and annotation.type in ("boolean", "categorical"):
        return annotation, ("categorical",)  # Common skips these, but hashes a Boolean target.
    if annotation.type == "categorical" and not pa.types.is_dictionary(cells.type):
        if numeric := _read_levels_as_numbers(annotation, cells):
            # Hashing would lose the order of numbers, but a learner would drop a string.
            return numeric, (*_CANDIDATES[numeric.type][:-1], "categorical")
    elif annotation.type == "string" and _has_repeating_codes(annotation, cells):
        return annotation, ("categorical", "string")
    elif annotation.dtype is None and is_text_type(cells.type):  # It is ambiguous.
        return annotation, _CANDIDATES[annotation.type][-1:]
    elif annotation.type == "dateTime" and str(annotation.format).startswith(("%s", "%Q", "%Y")):
        return annotation, ("dateTime", "integer", "string")  # Such digits sort as their dates do.
    return annotation, _CANDIDATES[annotation.type]


def _read_levels_as_numbers(annotation: ColumnAnnotation, cells: Cells) -> ColumnAnnotation | None:
    """The annotation of the levels as numbers, if they are quantities or ratings."""
    is_ordinal = any(spec.semantic_type == st.ORDINAL for spec in annotation.specs)
    is_quantity = not annotation.types.isdisjoint(NUMBER_TYPES)
    if annotation.dtype in ("int64", "double") and (is_ordinal or is_quantity):
        column_type = "integer" if annotation.dtype == "int64" else "real"
        return replace(annotation, type=column_type, order=None)
    if not is_quantity:
        return None
    column_type = "real" if "real" in annotation.types else "integer"
    partial = replace(annotation, type=column_type, dtype=None, order=None, fixed=False)
    numeric = complete_annotations(Table([annotation.name], [cells]), {0: partial})[0]
    # Among ratings a word is an invalid cell. Among codes it is one more code.
    max_invalid_count = len(cells) / 2 if is_ordinal else 0
    return numeric if numeric.dtype and numeric.misfit_count <= max_invalid_count else None


def _has_repeating_codes(annotation: ColumnAnnotation, cells: Cells) -> bool:
    if annotation.unique:
        return False
    text = cast_to_text(cells)
    # Documents may repeat too, as in a table with a row for each of their labels.
    if any(spec.type == "string" for spec in annotation.specs) and (
        annotation.fixed or _has_phrases(text[:_PROBE_ROWS])
    ):
        return False
    text = text.filter(~match_listed_markers(text, annotation.missing))
    return 0 < len(text.unique()) <= _MAX_DISTINCT_FRACTION * len(text)


def _has_phrases(text: pa.Array) -> bool:
    if (get_byte_lengths(text) > _MAX_CODE_LENGTH).any():
        return True
    return bool(pc.match_substring(pc.utf8_trim_whitespace(text), " ").true_count)

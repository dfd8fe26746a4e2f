"""Validates a saved annotation, and migrates one of an earlier format version."""

from __future__ import annotations

from difflib import get_close_matches
from typing import Any, Callable, Mapping, NamedTuple

from simon.columns.labels.builtin import V1_LABEL_NAMES
from simon.columns.labels.declared import parse_declarations
from simon.columns.labels.spec import PERSONAL_DATA_CATEGORIES
from simon.errors import InputError
from simon.parsing.dates.patterns import compile_pattern
from simon.parsing.formats import parse_dtype
from simon.tables.databases.constraints import parse_foreign_keys

FORMAT_VERSION = 2
"""Incremented when an older release would misread the new format."""

TYPES = (
    *("integer", "real", "boolean", "categorical", "string"),
    *("dateTime", "realVector", "json", "unknown"),
)

_DTYPE_PREFIXES = {
    "integer": ("int64",),
    "real": ("double", "decimal"),
    "boolean": ("bool",),
    "categorical": ("string", "int64", "double"),
    "dateTime": ("date", "timestamp"),
    "realVector": ("list",),
    "string": ("string", "time64"),
}


class _Field(NamedTuple):
    is_valid: Callable[[Any], bool]
    description: str


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_count(value: Any) -> bool:
    return type(value) is int and value >= 0


def _is_number_mapping(value: Any) -> bool:
    return isinstance(value, Mapping) and all(isinstance(x, (int, float)) for x in value.values())


def _is_range(value: Any) -> bool:
    is_pair = isinstance(value, (list, tuple)) and len(value) == 2
    return is_pair and all(type(x) in (int, float) for x in value) and value[0] <= value[1]


def _is_cell(value: Any) -> bool:
    return isinstance(value, dict) and _is_count(value.get("row")) and _is_text(value.get("cell"))


def _build_list_field(is_item: Callable[[Any], bool], description: str) -> _Field:
    return _Field(lambda x: isinstance(x, (list, tuple)) and all(map(is_item, x)), description)


def _build_choice_field(*choices: Any) -> _Field:
    return _Field(choices.__contains__, f"one of {', '.join(map(repr, choices))}")


_TEXT, _COUNT = _Field(_is_text, "text"), _Field(_is_count, "a count")
_PATTERN = _Field(_is_text, "a strftime pattern")
_FLAG = _Field((True, False).__contains__, "true or false")
_TEXTS = _build_list_field(_is_text, "a list of strings")
_CELLS = _build_list_field(_is_cell, "a list of rows and cells")
_RANGE = _Field(_is_range, "a minimum and a maximum")

COLUMN_FIELDS = {
    "name": _TEXT,
    "type": _build_choice_field(*TYPES),
    "labels": _TEXTS,
    "scores": _Field(_is_number_mapping, "a number for each label"),
    "reason": _TEXT,
    "format": _PATTERN,
    "other_format": _PATTERN,
    "decimal_mark": _build_choice_field(".", ","),
    "order": _TEXTS,
    "missing": _TEXTS,
    "misfit_count": _COUNT,
    "misfits": _CELLS,
    "unique": _FLAG,
    "fixed": _FLAG,
    "dtype": _TEXT,
    "unit": _TEXT,
    "zero_markers": _TEXTS,
    "extra_formats": _TEXTS,
    "century_start": _Field(lambda year: _is_count(year) and 0 < year < 9900, "a year"),
    "true_values": _TEXTS,
    "false_values": _TEXTS,
    "assumed": _FLAG,
    "mismatch_count": _COUNT,
    "mismatches": _CELLS,
    "custom_labels": _TEXTS,
    "declarations": _Field(lambda tables: isinstance(tables, Mapping), "a table for each label"),
    "personal_data": _build_choice_field(*PERSONAL_DATA_CATEGORIES),
    "contains": _Field(_is_number_mapping, "a count for each label"),
    "missing_fraction": _Field(lambda x: type(x) in (int, float) and 0 <= x <= 1, "from 0 to 1"),
    "unique_by_chance": _FLAG,
    "levels": _TEXTS,
    "allows_rare_levels": _FLAG,
    "scale": _RANGE,
    "observed_range": _RANGE,
    "code_width": _Field(lambda x: _is_count(x) and 0 < x <= 300, "a number of digits"),
}
"""The keys of a saved column. Each is also an attribute of `ColumnAnnotation`."""


def validate_table_fields(saved: Any) -> dict[str, Any]:
    """The fields of a saved table, in the current format. Unknown keys are ignored."""
    version = saved.get("format_version", FORMAT_VERSION) if isinstance(saved, dict) else None
    if _is_count(version) and version > FORMAT_VERSION:  # type: ignore[operator]
        raise InputError(
            f"the annotation has format version {version}, and this SIMON reads up to version "
            f"{FORMAT_VERSION}: upgrade SIMON, or annotate the table again"
        )
    if not (_is_count(version) and version and isinstance(saved.get("columns"), list)):
        raise InputError("this is not an annotation: it lacks a list of columns or a known version")
    rows, source, reading = saved.get("rows", 0), saved.get("source"), saved.get("reading", {})
    given = reading.get("given", {}) if isinstance(reading, dict) else None
    is_given = isinstance(given, dict) and all(isinstance(x, (str, int)) for x in given.values())
    if not (_is_count(rows) and _is_text(source or "") and is_given):
        raise InputError("the annotation's rows, source or reading has the wrong type")
    columns = [validate_column_fields(*pair) for pair in enumerate(saved["columns"], 1)]
    if version == 1:
        columns = list(map(migrate_v1_column, columns))
    fields = {"columns": columns, "rows": rows, "source": source, "reading": reading}
    return {**fields, **_validate_keys(saved)}


def _validate_keys(saved: dict[str, Any]) -> dict[str, Any]:
    table, names = (
        saved.get("table"),
        {key: saved.get(key, []) for key in ("primary_key", "not_null")},
    )
    if not (_is_text(table or "") and all(map(_TEXTS.is_valid, names.values()))):
        raise InputError("the annotation's table, primary_key or not_null has the wrong type")
    foreign_keys = parse_foreign_keys(saved.get("foreign_keys", []))
    return {"table": table, "foreign_keys": foreign_keys, **{k: tuple(v) for k, v in names.items()}}


def validate_column_fields(number: int, saved: Any) -> dict[str, Any]:
    """The non-null fields of a saved column, which needs only its name and type."""
    if not isinstance(saved, dict) or saved.get("name") is None or saved.get("type") is None:
        raise InputError(f"column {number} of the annotation needs a name and a type")
    fields = {key: value for key, value in saved.items() if value is not None}
    try:
        for key, value in fields.items():
            _check_field(key, value)
    except ValueError as error:
        raise InputError(f"column {saved['name']!r}: {error}") from error
    fields = {key: value for key, value in fields.items() if key in COLUMN_FIELDS}
    if fields.get("other_format") == fields.get("format"):
        fields.pop("other_format", None)
    if not _is_dtype_consistent(fields):  # The type was edited, so a cast infers the dtype again.
        fields.pop("dtype", None)
    return fields


def migrate_v1_column(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Version 1 recorded fewer decisions. Without a `dtype`, a cast infers them from the table."""
    labels, missing = fields.get("labels", ()), fields.get("missing", ())
    is_words = fields["type"] in ("string", "categorical") and {*labels} <= {"text", "categorical"}
    if is_words and not fields.get("fixed"):  # It listed NA as missing, but its cast kept it.
        missing = tuple(marker for marker in missing if marker.lower() != "na")
    custom_labels = tuple(label for label in labels if label not in V1_LABEL_NAMES)
    return {**fields, "missing": missing, "custom_labels": custom_labels}


def _check_field(key: str, value: Any) -> None:
    if key not in COLUMN_FIELDS:
        if matches := get_close_matches(key, COLUMN_FIELDS, n=1, cutoff=0.8):
            raise InputError(f"{key!r} is not a field; did you mean {matches[0]!r}?")
    elif not COLUMN_FIELDS[key].is_valid(value):
        raise InputError(f"{key} must be {COLUMN_FIELDS[key].description}, not {value!r}")
    elif key == "declarations":
        parse_declarations(value)
    elif key == "dtype":
        parse_dtype(value)
    elif key in ("format", "other_format", "extra_formats"):
        for pattern in [value] if _is_text(value) else value:
            compile_pattern(pattern)


def _is_dtype_consistent(fields: Mapping[str, Any]) -> bool:
    dtype = fields.get("dtype", "")
    if dtype.startswith(("date", "time")) and "format" not in fields:
        return False
    if dtype == "bool" and not fields.get("true_values") and not fields.get("false_values"):
        return False
    return bool(dtype.startswith(_DTYPE_PREFIXES.get(fields["type"], ("string",))))

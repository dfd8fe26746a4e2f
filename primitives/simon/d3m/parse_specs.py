"""Parse specifications: the decisions from `fit` by which `produce` reads a column."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import Any, Mapping

import numpy as np
import pyarrow as pa

from simon.columns.inference.completion import complete_formats
from simon.columns.labels.declared import parse_declarations, serialize_declarations
from simon.columns.privacy.redaction import find_personal_cells, redact_declarations
from simon.columns.results import ColumnAnnotation, get_format_fields
from simon.columns.serialization import migrate_v1_column
from simon.parsing.formats import IssueKind
from simon.tables.table import Table

PARSE_SPEC_KEY = "simon_reading"
"""The key of a column's metadata that holds its parse specification, as JSON."""
INVALID_CELLS_KEY = "simon_invalid_cells"
"""The key of a column's metadata that lists the rows and raw values of invalid cells, as JSON."""

NUMBER_TYPES = ("integer", "real")

_OPTIONAL_FIELDS = (
    *("labels", "custom_labels", "missing", "fixed", "assumed", "order"),
    *("decimal_mark", "unit", "zero_markers", "true_values", "false_values"),
    *("format", "other_format", "extra_formats", "century_start", "personal_data"),
)


def dump_parse_spec(annotation: ColumnAnnotation) -> dict[str, Any]:
    """The stored form. `dtype` is None if the column is ambiguous."""
    spec = {name: value for name in _OPTIONAL_FIELDS if (value := getattr(annotation, name))}
    declarations = serialize_declarations(annotation.declarations)
    if annotation.is_protected:  # Ordered levels and declared values are cells.
        spec.pop("order", None)
        declarations = redact_declarations(declarations)
    if declarations:
        spec["declarations"] = declarations
    return {"type": annotation.type, "dtype": annotation.dtype, **spec}


def load_parse_spec(name: str, spec: Mapping[str, Any], written_type: str) -> ColumnAnnotation:
    """The inverse of `dump_parse_spec`. `written_type` is the type that the profiler wrote."""
    if "dtype" not in spec:
        spec = _migrate_v1_spec(spec, written_type)
    fields = {key: spec[key] for key in _OPTIONAL_FIELDS if spec.get(key)}
    fields = {key: tuple(x) if isinstance(x, list) else x for key, x in fields.items()}
    fields["declarations"] = parse_declarations(spec.get("declarations", {}))
    labels = fields.pop("labels", ())
    return ColumnAnnotation(name, spec["type"], labels, {}, "", dtype=spec["dtype"], **fields)


def complete_annotations(
    table: Table,
    annotations: Mapping[int, ColumnAnnotation],
    decimal_mark: str | None = None,
    day_first: bool | None = None,
) -> dict[int, ColumnAnnotation]:
    """Infer the format of each of `annotations` that has no `dtype`. An ambiguous one gets none."""
    completed = dict(annotations)
    if all(annotation.dtype for annotation in annotations.values()):
        return completed
    formats = complete_formats(table, annotations, decimal_mark=decimal_mark, day_first=day_first)
    for index, (format, log, _) in formats.items():
        if log is not None:
            kinds = {key.kind for key in log.entries}
            is_ambiguous = format.alternative_pattern or IssueKind.AMBIGUOUS in kinds
            completed[index] = replace(
                annotations[index],
                dtype=None if is_ambiguous else str(format.dtype),
                misfit_count=log.get_invalid_cells().row_count,
                **get_format_fields(format),
            )
    return completed


def dump_invalid_cells(cells: pa.Array, mask: np.ndarray, is_protected: bool) -> str:
    """The value of `INVALID_CELLS_KEY`. Rows are counted from 1, as in an annotation.

    A cell is null if its column `is_protected`, or if a detector finds personal data in it.
    """
    invalid_cells = cells.filter(mask).to_pylist()
    hidden = set(invalid_cells) if is_protected else find_personal_cells(invalid_cells)
    entries = [
        {"row": row, "cell": None if cell in hidden else cell}
        for row, cell in zip((np.flatnonzero(mask) + 1).tolist(), invalid_cells)
    ]
    return json.dumps(entries, ensure_ascii=False)


def _migrate_v1_spec(spec: Mapping[str, Any], written_type: str) -> dict[str, Any]:
    """Release 0.1.0 read an ambiguous cell by `format` or with a decimal point, and accepted any
    currency. The steps of a pipeline that it fitted expect the same."""
    migrated = {**migrate_v1_column(spec), "dtype": "string", "other_format": None}
    if written_type != "string" and spec["type"] != "dateTime":
        migrated["type"] = written_type
    elif spec["type"] == "categorical":
        migrated["type"] = "integer" if "int" in spec["labels"] else "real"
    if migrated["type"] in NUMBER_TYPES:
        mark = spec["decimal_mark"]
        migrated.update(dtype="double", fixed=True, decimal_mark=mark or ".", assumed=not mark)
    elif migrated["type"] == "dateTime":
        migrated["assumed"] = bool(spec["other_format"])
    elif migrated["type"] == "boolean":
        migrated["dtype"] = None  # The words for true and false were not stored.
    return migrated

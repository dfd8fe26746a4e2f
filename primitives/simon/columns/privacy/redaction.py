"""The removal of personal data from the dictionary form of an annotation."""

from __future__ import annotations

import re
from typing import Any, Mapping, Sequence

import pyarrow as pa

from simon._utils.arrow import TEXT
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.columns.privacy.scanning import collect_detectors, find_labels_in_text

_CELL_KEYS = ("misfits", "mismatches")
_VALUE_KEYS = ("order", "levels", "scale", "observed_range")
_HEADER_PARTS = ("groups", "units")
"""The keys of `reading["set_aside"]` that hold header text. The others are skipped text."""

# A clause of a reason that has a digit is kept only if it matches this, so a new kind of evidence
# is hidden by default.
_SAFE_CLAUSE = re.compile(
    r"\D*|[\d,]+ cells?|(about )?[\d,]+ distinct|\d+% \D*|[\d,]+( to [\d,]+)? bytes? long"
)


def redact_column(column: Mapping[str, Any], is_protected: bool) -> dict[str, Any]:
    """Return a column's dictionary without the cells and bounds that may be personal data.

    A protected column loses them all. Any other column loses the listed cells in which a detector
    finds personal data.
    """
    if is_protected:
        return {
            **column,
            "reason": _redact_reason(column["reason"]),
            **dict.fromkeys(_VALUE_KEYS),
            "declarations": redact_declarations(column["declarations"]),
            **{key: [] for key in _CELL_KEYS},
        }
    hidden = find_personal_cells([item["cell"] for key in _CELL_KEYS for item in column[key]])
    kept = {key: [item for item in column[key] if item["cell"] not in hidden] for key in _CELL_KEYS}
    return {**column, **kept}


def redact_declarations(tables: Mapping[str, Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """Return serialized declarations without `values`, omitting those that have no other test."""
    return {
        name: {key: value for key, value in table.items() if key != "values"}
        for name, table in tables.items()
        if table.keys() & {"pattern", "checksum"}
    }


def redact_reading(reading: Mapping[str, Any]) -> dict[str, Any]:
    """Return the read metadata without the text of skipped rows, such as a title or a footer."""
    redacted = dict(reading)
    set_aside = redacted.pop("set_aside", {})
    header_parts = {key: set_aside[key] for key in _HEADER_PARTS if key in set_aside}
    if header_parts and not reading.get("ambiguous_row"):  # An ambiguous row may be data.
        redacted["set_aside"] = header_parts
    return redacted


def find_personal_cells(cells: Sequence[str]) -> set[str]:
    """Return those of `cells` in which a built-in detector finds personal data."""
    if not cells:
        return set()
    found = find_labels_in_text(collect_detectors(BUILTIN_LABELS), pa.array(cells, TEXT))
    return {cells[index] for indices in found.values() for index in indices}


def _redact_reason(reason: str) -> str:
    claim, *clauses = re.split(r"(?=[:,;] )", reason)
    return claim + "".join(clause for clause in clauses if _SAFE_CLAUSE.fullmatch(clause[2:]))

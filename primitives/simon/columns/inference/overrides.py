"""Labels that a user sets for some columns."""

from __future__ import annotations

from difflib import get_close_matches
from typing import Iterable, Mapping, Sequence, Union

from simon.errors import InputError
from simon.models.tree import LabelTree
from simon.tables.table import Table

Overrides = Mapping[Union[str, int], Union[str, Sequence[str]]]
"""One label or several, for a column's name or index."""


def parse_overrides(settings: Iterable[str]) -> dict[str | int, list[str]]:
    """Settings such as `zip=postal_code,categorical`, as `simon.annotate` takes them."""
    overrides: dict[str | int, list[str]] = {}
    for setting in settings:
        column, equals, labels = setting.rpartition("=")
        if not equals or not labels:
            raise InputError(f"{setting!r} is not COLUMN=LABEL")
        # A number selects the column of that name if there is one, and the index if not.
        is_number = column.isdecimal() and str(int(column[:9])) == column
        key = int(column) if is_number else column
        overrides.setdefault(key, []).extend(label.strip() for label in labels.split(","))
    return overrides


def resolve_overrides(overrides: Overrides, table: Table, tree: LabelTree) -> dict[int, list[str]]:
    """The labels for each column index. A repeated name selects every column that has it."""
    location = f"{table.source}: " if table.source else ""
    if not isinstance(overrides, Mapping):
        raise InputError(f"overrides must map columns to labels, not {overrides!r}")
    resolved = {}
    for column, given in overrides.items():
        indices = [index for index, name in enumerate(table.names) if name == str(column)]
        if not indices and isinstance(column, int) and 0 <= column < len(table.names):
            indices = [column]
        if not indices:
            hint = _suggest_name(str(column), table.names)
            raise InputError(f"{location}no column is named {column!r}{hint}")
        is_single = isinstance(given, str) or not isinstance(given, Iterable)
        labels = [str(given)] if is_single else list(given)
        for label in labels:
            if label not in tree.index:
                hint = (
                    _suggest_name(label, tree.labels)
                    or f"; the labels are {', '.join(tree.labels)}"
                )
                raise InputError(f"{location}column {column!r}: {label!r} is not a label{hint}")
        resolved.update(dict.fromkeys(indices, labels))
    return resolved


def _suggest_name(name: str, known: Sequence[str]) -> str:
    matches = get_close_matches(str(name), known, n=1)
    return f"; did you mean {matches[0]!r}?" if matches else ""

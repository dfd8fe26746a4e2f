"""The keys and NOT NULL constraints of one table, declared or inferred."""

from __future__ import annotations

from typing import Any, NamedTuple, Sequence

from simon.errors import InputError


class ForeignKey(NamedTuple):
    """Columns whose values identify a row of `table`."""

    columns: tuple[str, ...]
    table: str
    references: tuple[str, ...]
    """The columns of `table`, in the order of `columns`."""
    orphan_count: int = 0
    """The rows that have a value in all `columns`, and no matching row in `table`."""


class TableConstraints(NamedTuple):
    primary_key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    not_null: tuple[str, ...] = ()


def serialize_foreign_keys(keys: Sequence[ForeignKey]) -> list[dict[str, Any]]:
    """An entry for each column. Those of one composite key share a `group` number."""
    return [
        {
            "column": column,
            "table": key.table,
            "references": referenced,
            **({"group": number} if len(key.columns) > 1 else {}),
            **({"orphan_count": key.orphan_count} if key.orphan_count else {}),
        }
        for number, key in enumerate(keys, 1)
        for column, referenced in zip(key.columns, key.references)
    ]


def parse_foreign_keys(entries: Any) -> tuple[ForeignKey, ...]:
    """The inverse of `serialize_foreign_keys`. Raises `InputError` for another form."""
    groups: dict[object, list[Any]] = {}
    for number, entry in enumerate(entries if isinstance(entries, list) else [None]):
        if not (
            isinstance(entry, dict)
            and all(isinstance(entry.get(key), str) for key in ("column", "table", "references"))
            and all(isinstance(entry.get(key, 0), int) for key in ("group", "orphan_count"))
        ):
            raise InputError(
                "foreign_keys must be a list of objects with a column, a table and references"
            )
        groups.setdefault(entry.get("group", (number,)), []).append(entry)
    return tuple(
        ForeignKey(
            tuple(entry["column"] for entry in group),
            group[0]["table"],
            tuple(entry["references"] for entry in group),
            group[0].get("orphan_count", 0),
        )
        for group in groups.values()
    )

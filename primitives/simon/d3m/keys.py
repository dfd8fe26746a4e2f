"""Adds the keys that a Dataset lacks to the profiles of its tables."""

from __future__ import annotations

from typing import Any, Iterator, Mapping, NamedTuple

import pyarrow.compute as pc
from d3m.container import Dataset

from simon._utils.arrow import Column as Cells
from simon._utils.arrow import cast_to_text
from simon.columns.keys.evidence import MAX_ORPHAN_FRACTION
from simon.columns.keys.inference import AnnotatedTable, infer_keys
from simon.columns.labels.spec import D3M_TYPES
from simon.columns.results import ColumnAnnotation, TableAnnotation
from simon.d3m import semantic_types as st
from simon.d3m.column_types import select_key_type
from simon.d3m.frames import Column, list_columns, read_columns, select_columns
from simon.d3m.profiles import INDEX_NAME, Profile
from simon.tables.databases.constraints import TableConstraints

_TARGETS = st.TARGETS | {st.SUGGESTED_TARGET}
_COLLECTION = D3M_TYPES + "FilesCollection"


class _KeyColumn(NamedTuple):
    table: str
    column: Column
    cells: Cells
    profile: Profile


def add_keys(
    dataset: Dataset,
    main_name: str,
    profiles: dict[str, list[Profile]],
    hyperparams: Mapping[str, Any],
) -> None:
    """Infer the keys between the tables of `dataset`, and record the new ones in `profiles`."""
    names = [
        name for name in profiles if not dataset.metadata.has_semantic_type((name,), _COLLECTION)
    ]
    if len(names) < 2:
        return
    all_columns = {name: list_columns(dataset[name], dataset.metadata, (name,)) for name in names}
    tables, candidates = {}, {}
    for name, columns in all_columns.items():
        selected = select_columns(columns, hyperparams) if name == main_name else columns
        # A join replaces the column, so a target would be lost.
        selected = [
            column
            for column in selected
            if column.structural_type in (str, int) or column.has_any(st.INDEXES)
            if column.name != INDEX_NAME and not column.has_any(_TARGETS)
        ]
        by_index = {profile.index: profile for profile in profiles[name]}
        table = read_columns(dataset[name], selected)
        annotations = []
        for column, cells in zip(selected, table.columns):
            profile = by_index.get(column.index, Profile(column.index, column.name))
            candidates[name, column.name] = _KeyColumn(name, column, cells, profile)
            annotations.append(_build_annotation(column, profile))
        primary_key = tuple(c.name for c in selected if st.PRIMARY_KEY in c.semantic_types)
        annotation = TableAnnotation(tuple(annotations), table.rows)
        tables[name] = AnnotatedTable(table, annotation, TableConstraints(primary_key))

    constraints = {name: keys.constraints for name, keys in infer_keys(tables).items()}
    references = [
        (candidates[name, key.columns[0]], candidates[key.table, key.references[0]])
        for name in names
        for key in constraints[name].foreign_keys
    ]
    allowed = frozenset(hyperparams["detect_semantic_types"])
    for child, parent in _select_joinable(references, all_columns, main_name):
        child.profile.foreign_key = parent.table, parent.column.name
        key_type = parent.profile.column_type and _select_type(parent, allowed)
        for key in child, parent:
            if key.profile.column_type:  # A type that the dataset declares is kept.
                key.profile.column_type = key_type or _select_type(key, allowed)
                key.profile.parse_spec = None
            if key.profile not in profiles[key.table]:
                profiles[key.table].append(key.profile)
        has_index = any(column.has_any(st.INDEXES) for column in all_columns[parent.table]) or any(
            st.INDEXES.intersection(profile.added) for profile in profiles[parent.table]
        )
        is_primary = constraints[parent.table].primary_key == (parent.column.name,)
        if is_primary and not has_index and parent.table != main_name and st.PRIMARY_KEY in allowed:
            roles = (st.ATTRIBUTE, st.UNIQUE_KEY)
            parent.profile.added = [uri for uri in parent.profile.added if uri not in roles]
            parent.profile.added.append(st.PRIMARY_KEY)
            parent.profile.removed += roles


def _select_type(key: _KeyColumn, allowed: frozenset[str]) -> str | None:
    return select_key_type(_build_annotation(key.column, key.profile), key.cells, allowed)


def _build_annotation(column: Column, profile: Profile) -> ColumnAnnotation:
    """What key inference needs, without running the model again."""
    spec = profile.parse_spec or {}
    declared = (name for name, uri in st.URI_OF_TYPE.items() if uri in column.semantic_types)
    column_type = spec.get("type") or next(declared, "string")
    labels, missing = tuple(spec.get("labels", ())), tuple(spec.get("missing", ()))
    return ColumnAnnotation(column.name, column_type, labels, {}, "", missing=missing)


def _select_joinable(
    references: list[tuple[_KeyColumn, _KeyColumn]],
    all_columns: Mapping[str, list[Column]],
    main_name: str,
) -> Iterator[tuple[_KeyColumn, _KeyColumn]]:
    """Those new `references` that leave one path at most between any two tables.

    `denormalize.Common` fails on a loop, and on a table that it reaches twice. The references
    nearest to the main table are preferred.
    """
    components = {name: {name} for name in all_columns}

    def connect(first: str, second: str) -> bool:
        if second not in components or components[first] is components[second]:
            return False
        merged = components[first] | components[second]
        components.update(dict.fromkeys(merged, merged))
        return True

    targets: dict[str, list[str]] = {name: [] for name in all_columns}
    for name, columns in all_columns.items():
        for column in columns:
            if key := column.metadata.get("foreign_key"):
                connect(name, key.get("resource_id"))
                targets[name].append(key.get("resource_id"))
    for child, parent in references:
        targets[child.table].append(parent.table)
    order = [main_name]
    for name in order:
        order += [other for other in dict.fromkeys(targets.get(name, ())) if other not in order]
    ranks = {name: rank for rank, name in enumerate(order)}
    for child, parent in sorted(references, key=lambda pair: ranks.get(pair[0].table, len(ranks))):
        is_new = "foreign_key" not in child.column.metadata
        if is_new and _is_spelled_alike(child, parent) and connect(child.table, parent.table):
            yield child, parent


def _is_spelled_alike(child: _KeyColumn, parent: _KeyColumn) -> bool:
    """`denormalize.Common` compares cells as they are: for it, `7.0` is not `7`."""
    values = cast_to_text(child.cells)
    found = pc.is_in(values.filter(pc.not_equal(values, "")), cast_to_text(parent.cells))
    is_same_type = child.column.structural_type == parent.column.structural_type
    return is_same_type and (pc.mean(found).as_py() or 0) >= 1 - MAX_ORPHAN_FRACTION

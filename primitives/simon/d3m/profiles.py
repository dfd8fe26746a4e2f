"""Infers the changes that a profiler makes to the metadata of a table's columns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Mapping, Sequence

import pyarrow as pa
from d3m import container, types

from simon.columns.classifier import ColumnClassifier
from simon.columns.results import ColumnAnnotation
from simon.d3m import semantic_types as st
from simon.d3m.annotating import annotate_table, get_overrides
from simon.d3m.column_types import list_label_types, select_column_type, select_key_type
from simon.d3m.frames import Column, read_columns, select_columns
from simon.d3m.parse_specs import dump_parse_spec

INDEX_NAME = "d3mIndex"


@dataclass
class Profile:
    """The changes to one column's metadata."""

    index: int
    name: str
    column_type: str | None = None
    """Replaces any other column type."""
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    parse_spec: dict[str, Any] | None = None
    """The parts of the annotation that a parser needs."""
    foreign_key: tuple[str, str] | None = None
    """The resource and the column to which the column refers."""
    invalid_cells: str | None = None
    """The cells of one call's inputs that the type loses, as JSON. It is not stored."""

    def to_dict(self) -> dict[str, Any]:
        """The stored form, in a primitive's `Params`."""
        return {
            "position": self.index,
            "name": self.name,
            "column_type": self.column_type,
            "added": list(self.added),
            "removed": list(self.removed),
            "reading": self.parse_spec,
            **({"foreign_key": self.foreign_key} if self.foreign_key else {}),
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Profile:
        keys = ("position", "name", "column_type", "added", "removed", "reading")
        profile = cls(*(stored[key] for key in keys))
        profile.foreign_key = stored.get("foreign_key")
        return profile


def infer_profiles(
    frame: container.DataFrame,
    columns: Sequence[Column],
    model: ColumnClassifier,
    hyperparams: Mapping[str, Any],
) -> list[Profile]:
    """A profile for each column that needs a type or a role."""
    allowed = frozenset(hyperparams["detect_semantic_types"])
    overridden = get_overrides(hyperparams)
    selected = select_columns(columns, hyperparams)
    untyped = [
        column
        for column in selected
        if _needs_type(column, hyperparams["overwrite"] or column.name in overridden)
    ]
    table = read_columns(frame, untyped)
    skipped_names = {column.name for column in columns} - set(table.names)
    overrides = {name: labels for name, labels in overridden.items() if name not in skipped_names}
    target = _find_unmarked_target(columns, selected) if st.TRUE_TARGET in allowed else None
    index = _find_unmarked_index(columns, untyped)

    profiles = {column.index: Profile(column.index, column.name) for column in untyped}
    if target:
        profile = profiles.setdefault(target.index, Profile(target.index, target.name))
        profile.added += [st.TARGET, st.TRUE_TARGET]
        profile.removed.append(st.ATTRIBUTE)

    for column, cells, annotation in zip(
        untyped, table.columns, annotate_table(table, model, hyperparams, overrides)
    ):
        profile = profiles[column.index]
        if column is index:
            _mark_index(profile, cells, allowed)
        if column is index or column.is_key:
            profile.column_type = select_key_type(annotation, cells, allowed)
            if hyperparams["multi_label_classification"] and annotation.personal_data:
                personal_uri = st.PERSONAL_DATA_TYPES[annotation.personal_data]
                profile.added += {personal_uri} & allowed
        else:
            is_target = column is target or column.has_any(st.TARGETS)
            profile.column_type, parsed_as = select_column_type(
                annotation, cells, is_target, allowed
            )
            if hyperparams["multi_label_classification"]:
                profile.added += list_label_types(annotation, allowed)
            if st.URI_OF_TYPE[parsed_as.type] in allowed:
                profile.parse_spec = dump_parse_spec(parsed_as)
        profile.added += [
            role for role in _list_roles(profile, column, annotation, cells) if role in allowed
        ]

        if profile.column_type and hyperparams["remove_unknown_type"]:
            profile.removed.append(st.UNKNOWN)
        elif st.UNKNOWN in allowed and not column.has_any(st.COLUMN_TYPES):
            profile.added.append(st.UNKNOWN)
    if any(spec.is_custom for spec in model.declared_registry.values()):
        # Custom labels are not column types, so they are also added to columns that have one.
        profiled_indices = {column.index for column in untyped}
        typed = [
            column
            for column in selected
            if column.index not in profiled_indices and _needs_type(column, overwrite=True)
        ]
        annotations = annotate_table(read_columns(frame, typed), model, hyperparams, {})
        for column, annotation in zip(typed, annotations):
            if uris := [spec.semantic_type for spec in annotation.specs if spec.is_custom]:
                profile = profiles.setdefault(column.index, Profile(column.index, column.name))
                profile.added += uris
    return list(profiles.values())


def _needs_type(column: Column, overwrite: bool) -> bool:
    is_media = st.FILE_NAME in column.semantic_types or column.structural_type in types.Container
    return not is_media and (
        not column.has_any(st.COLUMN_TYPES) or (overwrite and not column.is_key)
    )


def _find_unmarked_target(columns: Sequence[Column], candidates: Sequence[Column]) -> Column | None:
    """Where no problem has named a target, the first column that is suggested as one."""
    if any(st.TRUE_TARGET in column.semantic_types for column in columns):
        return None
    return next(
        (column for column in candidates if st.SUGGESTED_TARGET in column.semantic_types), None
    )


def _find_unmarked_index(columns: Sequence[Column], candidates: Sequence[Column]) -> Column | None:
    if any(column.has_any(st.INDEXES) for column in columns):
        return None
    return next((column for column in candidates if column.name == INDEX_NAME), None)


def _mark_index(profile: Profile, cells: pa.Array, allowed: frozenset[str]) -> None:
    role = st.PRIMARY_KEY if _is_unique(cells) else st.PRIMARY_MULTI_KEY
    if role in allowed:
        profile.added.append(role)
        profile.removed.append(st.ATTRIBUTE)


def _list_roles(
    profile: Profile, column: Column, annotation: ColumnAnnotation, cells: pa.Array
) -> list[str]:
    roles = [st.TIME] if profile.column_type == st.DATE_TIME else []
    if column.has_any(st.NOT_ATTRIBUTES) or not st.NOT_ATTRIBUTES.isdisjoint(profile.added):
        return roles
    key_roles = {role for spec in annotation.specs if "key" in spec.roles for role in spec.roles}
    if key_roles and annotation.unique and not column.is_key and _is_unique(cells):
        # A model can only memorize a code, but an address or a link has parts to learn from.
        return [st.UNIQUE_KEY] + ([] if "code" in key_roles else [st.ATTRIBUTE])
    return [*roles, st.ATTRIBUTE]


def _is_unique(cells: pa.Array) -> bool:
    return len(cells.unique()) == len(cells)

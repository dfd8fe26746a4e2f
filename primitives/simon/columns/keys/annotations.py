"""Annotates the tables of a database, and records their keys in the annotations."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Callable, Iterator, Mapping, Sequence, Tuple

from simon.columns.inference.model import ColumnModel
from simon.columns.inference.overrides import Overrides
from simon.columns.inference.pipeline import annotate_source, annotate_sources
from simon.columns.keys import vocabulary
from simon.columns.keys.inference import AnnotatedTable, TableKeys, infer_keys
from simon.columns.keys.names import split_words
from simon.columns.privacy.categories import merge_categories, select_strongest_category
from simon.columns.results import ColumnAnnotation, TableAnnotation
from simon.errors import InputError
from simon.parsing.headers import classify_header
from simon.tables import streams
from simon.tables.databases.collections import LazyTable
from simon.tables.table import BatchSource, Result, Table

KEY_LABEL = "identifier"
_TABLES_PER_BATCH = 16

ColumnId = Tuple[str, str]
"""The name of a table and of one of its columns."""


class _ReopenedSource:
    """A table that is read again for each pass, so that it takes no memory between them."""

    is_distributed = False

    def __init__(self, table: LazyTable) -> None:
        self._table = table

    @property
    def empty_table(self) -> Table:
        return self._table.read()

    def map_batches(self, function: Callable[[Table], Result]) -> Iterator[Result]:
        return self._table.read().map_batches(function)


def annotate_tables(
    tables: Mapping[str, LazyTable],
    model: ColumnModel,
    use_names: bool = True,
    overrides: Overrides | None = None,
    **settings: Any,
) -> dict[str, TableAnnotation]:
    """Annotate each of `tables`, with its keys. `annotate_source` takes the `settings`.

    `overrides` names a column as `TABLE.COLUMN`, or as `COLUMN` in every table that has it.
    """
    sources: dict[str, BatchSource] = {}
    annotations: dict[str, TableAnnotation] = {}
    remaining_bytes = streams.MAX_IN_MEMORY_BYTES
    labels = {str(column): given for column, given in (overrides or {}).items()}
    unused = set(labels)
    for name, table in tables.items():
        source = sources[name] = table.open()
        own_overrides: dict[str | int, Any] = {}
        for column in source.empty_table.names:
            for key in filter(labels.__contains__, [column, f"{name}.{column}"]):
                own_overrides[column] = labels[key]
                unused.discard(key)
        if isinstance(source, Table):
            byte_count = sum(column.get_total_buffer_size() for column in source.columns)
            if byte_count > remaining_bytes:
                sources[name] = _ReopenedSource(table)
            else:
                remaining_bytes -= byte_count
                if not own_overrides:
                    continue  # It is annotated below, in a batch with other tables.
        annotations[name] = annotate_source(model, source, use_names, own_overrides, **settings)
    if unused:
        raise InputError(f"no table has the column {min(unused)!r}; name one as TABLE.COLUMN")
    pending = [name for name in tables if name not in annotations]
    for start in range(0, len(pending), _TABLES_PER_BATCH):
        names = pending[start : start + _TABLES_PER_BATCH]
        batch = [sources[name] for name in names]
        annotations.update(zip(names, annotate_sources(model, batch, use_names, **settings)))
    annotations = {name: annotations[name] for name in tables}
    annotated = {
        name: AnnotatedTable(sources[name], annotations[name], tables[name].declared)
        for name in tables
    }
    return _apply_keys(annotations, infer_keys(annotated))


def _apply_keys(
    annotations: Mapping[str, TableAnnotation], keys: Mapping[str, TableKeys]
) -> dict[str, TableAnnotation]:
    columns = {(name, column.name): column for name in keys for column in annotations[name]}
    reasons: dict[ColumnId, str] = {}
    parents: dict[ColumnId, ColumnId] = {}
    groups: dict[ColumnId, list[ColumnId]] = {}
    for name, (constraints, _) in keys.items():
        if len(constraints.primary_key) == 1:
            reasons[name, constraints.primary_key[0]] = "the primary key"
    for name, (constraints, _) in keys.items():
        for key in constraints.foreign_keys:
            for column, referenced in zip(key.columns, key.references):
                child, parent = (name, column), (key.table, referenced)
                reasons[child] = f"refers to {key.table}.{referenced}"
                if parent in columns:
                    parents[child] = parent
                    reasons.setdefault(parent, f"the key to which {name}.{column} refers")
                    _merge_groups(groups, child, parent)

    changed: dict[ColumnId, ColumnAnnotation] = {}
    for column_id in reasons:
        if column_id not in changed:
            group = groups.get(column_id, [column_id])
            # The key that refers to no other is the first.
            group = sorted(group, key=parents.__contains__)
            is_integer = all(column in keys[table].integer_columns for table, column in group)
            unified = _unify_columns([columns[member] for member in group], is_integer)
            for member, new in zip(group, unified):
                old = columns[member]
                changed[member] = old if old.fixed else replace(new, reason=reasons[member])
    return {
        name: replace(
            annotation,
            columns=tuple(changed.get((name, column.name), column) for column in annotation),
            table=name,
            **keys[name].constraints._asdict(),
        )
        for name, annotation in annotations.items()
    }


def _merge_groups(groups: dict[ColumnId, list[ColumnId]], *members: ColumnId) -> None:
    smaller, larger = sorted((groups.setdefault(member, [member]) for member in members), key=len)
    if smaller is not larger:
        larger += smaller
        groups.update(dict.fromkeys(smaller, larger))


def _unify_columns(
    columns: Sequence[ColumnAnnotation], is_integer: bool
) -> Iterator[ColumnAnnotation]:
    """A key, which is first, and its references, all with the key's labels and with one type."""
    key = columns[0]
    types = {(column.type, column.dtype, column.misfit_count) for column in columns}
    is_parsed = types == {(key.type, key.dtype, 0)} and (
        key.type == "dateTime" or (key.type == "real" and not is_integer)
    )
    # `territory_id` holds ids, however much they look like postal codes or dates.
    is_plain_id = is_integer and _is_named_as_id(key)
    is_parsed &= not (is_plain_id and vocabulary.CALENDAR_WORDS.isdisjoint(split_words(key.name)))
    specs = [
        spec
        for spec in key.specs
        if not spec.is_structural and spec.name != KEY_LABEL and spec.type != "unknown"
        if is_parsed or "key" in spec.roles or spec.is_custom or not (is_plain_id or spec.parser)
    ]
    scores = {**{spec.name: key.scores[spec.name] for spec in specs}, KEY_LABEL: 1.0}
    # The columns hold the same values, so the personal data of one is that of all.
    categories = [_get_category(column, is_integer) for column in columns]
    personal_data = merge_categories(*categories)
    is_integer &= key.type != "unknown" and not (specs and key.dtype == "string")
    is_integer &= not any(
        column.dtype == "string"
        and ((category and column.is_protected) or "account" in classify_header(column.name))
        for column, category in zip(columns, categories)
    )
    for column in columns:
        if not is_parsed:
            keeps_meaning = bool(specs) and column.labels[:1] == (specs[0].name,)
            column = ColumnAnnotation(
                column.name,
                "integer" if is_integer else "string",
                labels=(),
                scores={},
                reason="",
                missing=column.missing,
                unique=column.unique,
                unique_by_chance=column.unique_by_chance,
                missing_fraction=column.missing_fraction,
                code_width=None if is_integer else column.code_width,
                dtype="int64" if is_integer else "string",
                mismatch_count=column.mismatch_count if keeps_meaning else 0,
                mismatches=column.mismatches if keeps_meaning else (),
                contains=column.contains,
            )
        custom_labels = tuple(spec.name for spec in specs if spec.is_custom)
        declarations = tuple(item for item in key.declarations if item.name in scores)
        yield replace(
            column,
            labels=tuple(scores),
            scores=scores,
            custom_labels=custom_labels,
            declarations=declarations,
            personal_data=personal_data,
        )


def _is_named_as_id(column: ColumnAnnotation) -> bool:
    return not vocabulary.ID_WORDS.isdisjoint(split_words(column.name))


def _get_category(column: ColumnAnnotation, is_integer: bool) -> str | None:
    """The `personal_data` of a key column, unless it is an integer id that only resembles it."""
    if not is_integer or column.fixed or column.declarations or not _is_named_as_id(column):
        return column.personal_data
    return select_strongest_category(spec for spec in column.specs if "key" in spec.roles)

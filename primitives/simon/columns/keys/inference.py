"""The stages of key inference, in order."""

from __future__ import annotations

from collections import defaultdict
from typing import Mapping, NamedTuple

from simon.columns.keys.evidence import Parent
from simon.columns.keys.foreign import find_references
from simon.columns.keys.indexes import KeyIndex, build_indexes
from simon.columns.keys.names import parse_table_names
from simon.columns.keys.primary import (
    MIN_SCORE,
    choose_primary_key,
    list_parent_columns,
    score_column,
)
from simon.columns.keys.samples import ColumnSample, TableSample, sample_columns
from simon.columns.profiling.distinct import SpillableHashStore
from simon.columns.results import TableAnnotation
from simon.tables.databases.constraints import ForeignKey, TableConstraints
from simon.tables.table import BatchSource


class AnnotatedTable(NamedTuple):
    source: BatchSource
    annotation: TableAnnotation
    declared: TableConstraints = TableConstraints()


class TableKeys(NamedTuple):
    constraints: TableConstraints
    integer_columns: frozenset[str]
    """The key columns whose every value is an integer without zero padding."""


def infer_keys(tables: Mapping[str, AnnotatedTable]) -> dict[str, TableKeys]:
    """The keys of each of `tables`: those that it declares, and inferred ones where it has none.

    A primary key is unique and complete in all rows. An inferred foreign key has one column. A
    declared foreign key to a table that is not in `tables` is kept.
    """
    samples = _sample_tables(tables)
    declared_pairs = [
        (table.columns[column], parent)
        for table in samples.values()
        for key in table.declared.foreign_keys
        for column, referenced in zip(key.columns, key.references)
        if key.table in samples and column in table.columns
        if (parent := samples[key.table].columns.get(referenced))
    ]
    declared_parents = {parent for _, parent in declared_pairs}

    store = SpillableHashStore()
    indexes: dict[ColumnSample, KeyIndex] = {}
    parents: list[Parent] = []
    children: list[ColumnSample] = []
    for table in samples.values():
        candidates = list_parent_columns(table)
        columns = [c for c in table.columns.values() if c in candidates or c in declared_parents]
        indexes.update(zip(columns, build_indexes(table, [(c,) for c in columns], store)))
        for rank, column in enumerate(c for c in candidates if indexes[c].is_unique):
            is_declared = table.declared.primary_key == (column.annotation.name,)
            is_likeliest = not (rank or table.declared.primary_key)
            is_primary = is_declared or (is_likeliest and score_column(column) >= MIN_SCORE)
            parents.append(Parent(column, indexes[column], is_primary))
        bound = {name for key in table.declared.foreign_keys for name in key.columns}
        children += [column for name, column in table.columns.items() if name not in bound]

    inferred_references = find_references(children, parents)
    references = {**inferred_references, **dict(declared_pairs)}
    referenced = set(references.values())
    keys = {}
    for name, table in samples.items():
        primary_key = table.declared.primary_key or tuple(
            column.annotation.name
            for column in choose_primary_key(table, indexes, references, referenced)
        )
        foreign_keys = [*table.declared.foreign_keys] + [
            ForeignKey((column_name,), parent.table.name, (parent.annotation.name,))
            for column_name, column in table.columns.items()
            if (parent := inferred_references.get(column))
        ]
        constraints = TableConstraints(primary_key, tuple(foreign_keys), table.declared.not_null)
        keys[name] = _verify_keys(table, constraints, samples, indexes)
    return keys


def _verify_keys(
    table: TableSample,
    constraints: TableConstraints,
    samples: Mapping[str, TableSample],
    indexes: Mapping[ColumnSample, KeyIndex],
) -> TableKeys:
    """Read all rows of the foreign keys, to find their orphans, missing values and types."""
    names = {name for key in constraints.foreign_keys for name in key.columns}
    own_indexes = {name: indexes[c] for name, c in table.columns.items() if c in indexes}
    unindexed = [name for name in table.columns if name in names and name not in own_indexes]
    keys = [(table.columns[name],) for name in unindexed]
    own_indexes.update(zip(unindexed, build_indexes(table, keys, SpillableHashStore())))
    foreign_keys = []
    for key in constraints.foreign_keys:
        if parent := samples.get(key.table):
            child_index = _index_columns(table, key.columns, own_indexes)
            parent_indexes = {
                name: indexes[c] for name, c in parent.columns.items() if c in indexes
            }
            parent_index = _index_columns(parent, key.references, parent_indexes)
            if child_index and parent_index:
                key = key._replace(orphan_count=child_index.count_orphans(parent_index))
        foreign_keys.append(key)
    complete = {
        name for name, index in own_indexes.items() if index.row_count and not index.has_missing
    }
    not_null = {*constraints.primary_key, *constraints.not_null, *(names & complete)}
    return TableKeys(
        TableConstraints(
            constraints.primary_key,
            tuple(foreign_keys),
            tuple(column.name for column in table.annotation if column.name in not_null),
        ),
        frozenset(name for name, index in own_indexes.items() if index.is_integer),
    )


def _index_columns(
    table: TableSample, names: tuple[str, ...], column_indexes: Mapping[str, KeyIndex]
) -> KeyIndex | None:
    """The index of the columns `names`, or None if one of them cannot be part of a key."""
    if len(names) == 1:
        return column_indexes.get(names[0])
    if not all(name in table.columns for name in names):
        return None
    key = tuple(table.columns[name] for name in names)
    return build_indexes(table, [key], SpillableHashStore())[0]


def _sample_tables(tables: Mapping[str, AnnotatedTable]) -> dict[str, TableSample]:
    declared_columns: dict[str, set[str]] = defaultdict(set)
    for name, table in tables.items():
        declared_columns[name].update(table.declared.primary_key)
        for key in table.declared.foreign_keys:
            declared_columns[name].update(key.columns)
            declared_columns[key.table].update(key.references)
    parsed_names = parse_table_names(
        list(tables), [[column.name for column in table.annotation] for table in tables.values()]
    )
    samples = {}
    for index, (name, table) in enumerate(tables.items()):
        samples[name] = TableSample(index, name, parsed_names[index], *table)
        sample_columns(samples[name], declared_columns[name])
    return samples

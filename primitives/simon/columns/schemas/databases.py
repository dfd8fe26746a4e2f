"""The schema of a whole database, with its keys."""

from __future__ import annotations

import json
import os
import re
from dataclasses import replace
from pathlib import PurePath
from typing import Any, Callable, Iterator, Mapping, Sequence

import pyarrow as pa

from simon._utils.files import PathLike, write_atomically
from simon.columns.casting.names import make_names_unique
from simon.columns.casting.options import CastOptions
from simon.columns.casting.plan import build_plan
from simon.columns.results import TableAnnotation
from simon.columns.schemas import build_schema
from simon.columns.schemas.datasets import MAIN_RESOURCE, build_dataset_doc, write_resource
from simon.columns.schemas.sql import format_create_table, format_foreign_key
from simon.errors import InputError
from simon.tables.databases.constraints import ForeignKey
from simon.tables.datasets import DATASET_DOC
from simon.tables.opening import wrap_read_errors
from simon.tables.table import Table

Annotations = Mapping[str, TableAnnotation]


def build_database_schema(
    format: str,
    read_table: Callable[[str], Table],
    annotations: Annotations,
    name: str,
    show_values: bool = False,
) -> Any:
    """A script for sql, a dict for d3m and frictionless, and schemas by table for arrow."""

    def build_table(table: str, table_format: str, foreign_keys: Sequence[ForeignKey] = ()) -> Any:
        annotation = replace(annotations[table], foreign_keys=tuple(foreign_keys))
        rows = read_table(table)
        with wrap_read_errors(f"table {table!r}"):
            return build_schema(table_format, rows, annotation, show_values=show_values)

    if format == "sql":
        return "\n\n".join(_iter_statements(read_table, annotations))
    if format == "frictionless":
        return {"resources": list(_iter_package_resources(build_table, annotations))}
    if format == "d3m":
        resources = {table: build_table(table, format)["dataResources"][0] for table in annotations}
        return _link_resources(name, resources, annotations, _choose_main_table(annotations))
    return {table: build_table(table, format) for table in annotations}


def write_database_dataset(
    cast_table: Callable[[str], pa.Table],
    annotations: Annotations,
    directory: PathLike,
    targets: Sequence[str] = (),
) -> None:
    """Write a D3M dataset with a resource for each table. A target may be `TABLE.COLUMN`."""
    owners = [
        table
        for table, annotation in annotations.items()
        if all(_remove_prefix(target, table) in annotation for target in targets)
    ]
    if targets and len(owners) != 1:
        raise InputError(
            f"{len(owners)} tables have the targets {list(targets)}: name them as TABLE.COLUMN"
        )
    main = owners[0] if targets else _choose_main_table(annotations)
    main_targets = [_remove_prefix(target, main) for target in targets]
    resource_ids = _assign_resource_ids(annotations, main)
    with write_atomically(directory) as temporary_path:
        resources = {
            table: write_resource(
                cast_table(table),
                annotation,
                temporary_path,
                resource_ids[table],
                main_targets * (table == main),
            )
            for table, annotation in annotations.items()
        }
        document = _link_resources(temporary_path.name, resources, annotations, main)
        (temporary_path / DATASET_DOC).write_text(
            json.dumps(document, indent=2) + "\n", encoding="utf-8"
        )


def _remove_prefix(target: str, table: str) -> str:
    return target[len(table) + 1 :] if target.startswith(f"{table}.") else target


def _sort_parents_first(annotations: Annotations) -> list[str]:
    """A depth-first order, in which only a key that closes a cycle refers to a later table."""
    order, visited = [], set()
    stack: list[tuple[str | None, Iterator[str]]] = [(None, iter(annotations))]
    while stack:
        table, parents = stack[-1]
        parent = next(
            (name for name in parents if name in annotations and name not in visited), None
        )
        if parent is None:
            stack.pop()
            order += [] if table is None else [table]
        else:
            visited.add(parent)
            stack.append((parent, (key.table for key in annotations[parent].foreign_keys)))
    return order


def _iter_statements(read_table: Callable[[str], Table], annotations: Annotations) -> Iterator[str]:
    """DuckDB can neither refer to a later table nor add a foreign key afterwards."""
    sql_names = dict(zip(annotations, make_names_unique(list(annotations), key=str.lower)))
    unique_keys: dict[str, list[tuple[str, ...]]] = {table: [] for table in annotations}
    for annotation in annotations.values():
        for key in annotation.foreign_keys:
            unique_keys.get(key.table, []).append(key.references)
    created = set()
    for table in _sort_parents_first(annotations):
        created.add(table)
        annotation, rows = annotations[table], read_table(table)
        with wrap_read_errors(f"table {table!r}"):
            typed = build_plan(rows, annotation, CastOptions()).cast_batch(rows)[0]
        enforced, comments = [], []
        # A declared constraint can fail on the cast rows: `N/A` is now null, and SQLite accepts
        # a null in a primary key, and a foreign key to columns that are not unique.
        complete = {name for name, cells in zip(rows.names, typed.columns) if not cells.null_count}
        not_null = tuple(name for name in annotation.not_null if name in complete)
        primary_key = annotation.primary_key
        if not complete.issuperset(primary_key):
            comments.append("-- The primary key is left out, as it has missing values.")
            primary_key = ()
        unique_keys[table] = [
            key
            for key in dict.fromkeys(unique_keys[table])
            if key == primary_key or _is_unique(typed.select(list(map(rows.names.index, key))))
        ]
        for key in annotation.foreign_keys:
            renamed = key._replace(table=sql_names.get(key.table, key.table))
            if key.orphan_count:
                cause = f"has orphans ({key.orphan_count:,})"
            elif key.table not in created:
                cause = "closes a cycle" if key.table in annotations else "refers to another table"
            elif key.references not in unique_keys[key.table]:
                cause = "refers to columns that are not unique"
            else:
                enforced.append(renamed)
                continue
            comments.append(f"-- Left out, as it {cause}: {format_foreign_key(renamed)}")
        annotation = replace(
            annotation, primary_key=primary_key, foreign_keys=tuple(enforced), not_null=not_null
        )
        schema = pa.schema(zip(make_names_unique(rows.names), typed.schema.types))
        statement = format_create_table(sql_names[table], schema, annotation, unique_keys[table])
        yield "\n".join([*comments, statement])


def _is_unique(columns: pa.Table) -> bool:
    """Whether the rows without a null all differ, as `UNIQUE` requires."""
    rows = columns.drop_null().unify_dictionaries()
    return bool(rows.group_by(list(range(rows.num_columns))).aggregate([]).num_rows == len(rows))


def _make_safe_names(names: Sequence[str]) -> list[str]:
    """Names that Frictionless and D3M accept for a resource, and any file system for a file."""
    safe = [re.sub(r"[^A-Za-z0-9_-]", "_", name)[:100] or "_" for name in names]
    return make_names_unique(safe, key=str.lower)


def _iter_package_resources(
    build_table: Callable[..., Any], annotations: Annotations
) -> Iterator[Any]:
    names = dict(zip(annotations, map(str.lower, _make_safe_names(list(annotations)))))
    for table, annotation in annotations.items():
        foreign_keys = [
            key._replace(table="" if key.table == table else names[key.table])
            for key in annotation.foreign_keys
            if key.table in annotations and not key.orphan_count
        ]
        # A package may name only files at or below its own directory.
        path = annotation.source or f"{names[table]}.csv"
        if os.path.isabs(path) or ".." in PurePath(path).parts:
            path = PurePath(path).name
        resource = {"name": names[table], "title": table, "path": path}
        if annotation.reading.get("table"):
            resource["dialect"] = {"table": table}  # type: ignore[assignment]
        yield {**resource, "schema": build_table(table, "frictionless", foreign_keys)}


def _choose_main_table(annotations: Annotations) -> str:
    def compute_rank(table: str) -> tuple[bool, int, int]:
        parents = {key.table for key in annotations[table].foreign_keys} - {table}
        return table == MAIN_RESOURCE, len(parents), annotations[table].rows

    return max(annotations, key=compute_rank)


def _assign_resource_ids(annotations: Annotations, main: str) -> dict[str, str]:
    others = [table for table in annotations if table != main]
    return dict(zip([main, *others], _make_safe_names([MAIN_RESOURCE, *others])))


def _link_resources(
    name: str, resources: Mapping[str, Any], annotations: Annotations, main: str
) -> dict[str, Any]:
    resource_ids = _assign_resource_ids(annotations, main)
    for table, resource in resources.items():
        resource.update(resID=resource_ids[table], resPath=f"tables/{resource_ids[table]}.csv")
        columns = {column["colName"]: column for column in resource["columns"]}
        primary_key = annotations[table].primary_key
        has_index = any({"index", "multiIndex"} & {*column["role"]} for column in columns.values())
        if len(primary_key) == 1 and not has_index:
            columns[primary_key[0]]["role"] = ["index"]
        for key in annotations[table].foreign_keys:
            if len(key.columns) == 1 and key.table in annotations:
                columns[key.columns[0]]["refersTo"] = {
                    "resID": resource_ids[key.table],
                    "resObject": {"columnName": key.references[0]},
                }
    return {**build_dataset_doc(name, [], [], []), "dataResources": list(resources.values())}

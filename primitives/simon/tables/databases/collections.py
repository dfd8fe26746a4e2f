"""The named tables of a database, of several files or of a mapping, each opened on demand."""

from __future__ import annotations

import os
import re
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Mapping, NamedTuple, Sequence

from simon._utils.files import PathLike
from simon.errors import InputError
from simon.tables import streams
from simon.tables.batches import concat_batches
from simon.tables.databases.constraints import TableConstraints
from simon.tables.databases.opening import open_database
from simon.tables.datasets import get_table_name
from simon.tables.options import ReadOptions
from simon.tables.rows import open_source
from simon.tables.sources import read_table
from simon.tables.table import BatchSource, Table

_TABLE_SUFFIXES = re.compile(r"(?i)[^.~].*\.(csv|tsv|parquet|jsonl|ndjson|xlsx|xls|ods)(\.gz)?")


class LazyTable(NamedTuple):
    open: Callable[[], BatchSource]
    """Returns the table if it fits in memory, and a stream otherwise."""
    read: Callable[[], Table]
    """Returns the whole table."""
    declared: TableConstraints = TableConstraints()


@contextmanager
def open_tables(
    source: Any, names: Sequence[str] = (), options: ReadOptions | None = None
) -> Iterator[dict[str, LazyTable]]:
    """The tables of `source` by name, or only those with `names`. See `annotate_database`."""
    if isinstance(source, (str, os.PathLike)) and not os.path.isdir(source):
        with open_database(source) as database:
            yield {
                name: LazyTable(
                    partial(database.open_table, name, streams.MAX_IN_MEMORY_BYTES),
                    partial(database.read_table, name),
                    database.constraints.get(name, TableConstraints()),
                )
                for name in database.select_tables(names)
            }
        return
    tables = source if isinstance(source, Mapping) else _name_files(source)
    for name in names:
        if name not in tables:
            raise InputError(f"no table is named {name!r}; the tables are {', '.join(tables)}")
    if not tables:
        raise InputError("there are no tables to annotate")
    yield {str(name): _make_lazy(tables[name], options) for name in names or tables}


def list_table_files(directory: PathLike) -> list[Path]:
    return sorted(
        path for path in Path(directory).iterdir() if _TABLE_SUFFIXES.fullmatch(path.name)
    )


def get_database_name(source: Any) -> str:
    """A name for `source` that has no part of a URL."""
    is_path = isinstance(source, (str, os.PathLike)) and os.path.exists(source)
    return get_table_name(os.path.abspath(source)) if is_path else "database"


def _name_files(source: Any) -> dict[str, Any]:
    paths = list_table_files(source) if isinstance(source, (str, os.PathLike)) else source
    if not isinstance(paths, Iterable):
        paths = [paths]
    tables: dict[str, Any] = {}
    for path in paths:
        if not isinstance(path, (str, os.PathLike)):
            raise InputError(
                "a database is a path, a URL, a list of paths or a mapping from names to tables"
            )
        name = get_table_name(os.fspath(path))
        if name in tables:
            raise InputError(f"two files would be the table {name!r}: rename one")
        tables[name] = path
    return tables


def _make_lazy(table: Any, options: ReadOptions | None) -> LazyTable:
    if isinstance(table, (str, os.PathLike)) and os.path.isfile(table):
        return LazyTable(partial(open_source, table, options), partial(read_table, table, options))
    source = open_source(table, options)  # A pipe or an Arrow stream can be read only once.
    return LazyTable(
        lambda: source, lambda: concat_batches(list(source.map_batches(lambda batch: batch)))
    )

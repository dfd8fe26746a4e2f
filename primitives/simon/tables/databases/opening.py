"""Recognizes a database, and opens it with its driver."""

from __future__ import annotations

import os
import re
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterator

from simon._utils.files import PathLike
from simon.errors import InputError

if TYPE_CHECKING:
    from simon.tables.databases.base import Database

_DATABASE_URL = re.compile(r"(?i)(postgres(ql)?|mysql|mariadb|mssql|oracle|sqlite)(\+\w+)?://")


def is_database(source: Any) -> bool:
    """Whether `source` is a database URL, or the path of a SQLite or DuckDB file."""
    return isinstance(source, (str, os.PathLike)) and _detect_format(os.fspath(source)) is not None


@contextmanager
def open_database(source: PathLike) -> Iterator[Database]:
    """A read-only connection to a SQLite file, a DuckDB file or a postgresql:// URL.

    Raises `InputError` if it cannot be opened, and `MissingExtraError` without its driver.
    """
    with closing(_create_database(os.fspath(source))) as database:
        cause = None
        try:
            database.connect()
        except database.driver_errors as error:
            cause = database.describe_error(error)
        # Outside the handler, so that the driver's own message is in no traceback.
        if cause is not None:
            raise InputError(f"{database.source}: {cause}")
        yield database


def _create_database(source: str) -> Database:
    database_format = _detect_format(source)
    if database_format == "sqlite":
        from simon.tables.databases.sqlite import SqliteDatabase

        return SqliteDatabase(source)
    if database_format == "duckdb":
        from simon.tables.databases.duckdb import DuckDatabase

        return DuckDatabase(source)
    if os.path.exists(source):
        raise InputError(f"{source}: not a readable SQLite or DuckDB file")
    if not re.search(r"://|password\s*=", source):
        raise InputError(f"{source}: no such file")
    from simon.tables.databases.postgresql import PostgresqlDatabase

    return PostgresqlDatabase(source)


def _detect_format(source: str) -> str | None:
    if _DATABASE_URL.match(source):
        return "url"
    if os.path.isfile(source):  # Reading from a pipe would consume it.
        if "sqlite3" in sys.modules and _opens_in_sqlite(source):
            return "sqlite"
        with suppress(OSError), open(source, "rb") as file:
            header = file.read(16)
            if header == b"SQLite format 3\0":
                return "sqlite"
            if header[8:12] == b"DUCK" and header.endswith(b"\0"):
                return "duckdb"
    return None


def _opens_in_sqlite(path: str) -> bool:
    """SQLite itself opens the file. Closing it by other means would release the locks of any
    connection that this process has to it."""
    import sqlite3

    uri = f"{Path(path).resolve().as_uri()}?mode=ro"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=0)) as connection:
            return bool(connection.execute("PRAGMA page_count").fetchone()[0])
    except sqlite3.Error as error:
        return "locked" in str(error)

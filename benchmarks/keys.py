"""Measures key inference: `python benchmarks/keys.py [DIRECTORY]`.

DIRECTORY has a subdirectory of CSV files for each database, and a keys.jsonl whose lines have
`database`, `table`, `primary_key` and `foreign_keys`. Each database is loaded into SQLite with
every column as text and no constraint. Times are CPU seconds, the least of three runs.
"""

from __future__ import annotations

import csv
import json
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Callable, Dict

import duckdb
import pyarrow as pa
import pyarrow.csv
import simon
from harness import generate_table
from key_schemas import KnownTable, generate_database, read_schemas
from simon.tables.databases.base import quote_identifier

KnownDatabase = Dict[str, KnownTable]


def read_databases(directory: Path) -> dict[str, KnownDatabase]:
    databases: dict[str, KnownDatabase] = {}
    for record in map(json.loads, (directory / "keys.jsonl").read_text().splitlines()):
        path = directory / record["database"] / f"{record['table']}.csv"
        with path.open(encoding="utf-8", newline="") as file:
            columns = {name: cells for name, *cells in zip(*csv.reader(file))}
        keys = {(key["column"], key["table"], key["references"]) for key in record["foreign_keys"]}
        table = KnownTable(columns, record["primary_key"], keys)
        databases.setdefault(record["database"], {})[record["table"]] = table
    return databases


def write_copies(database: KnownDatabase, directory: Path) -> list[Path]:
    """Write `directory`/sqlite.db and duckdb.db, and return the paths of the same rows as CSV."""
    directory.mkdir()
    with closing(sqlite3.connect(directory / "sqlite.db")) as sqlite:
        duck = duckdb.connect(directory / "duckdb.db")
        for name, (columns, _, _) in database.items():
            nulled = {column: [cell or None for cell in cells] for column, cells in columns.items()}
            table = pa.table(nulled, pa.schema(dict.fromkeys(columns, pa.string())))
            pyarrow.csv.write_csv(table, directory / f"{name}.csv")
            identifier = quote_identifier(name)
            duck.register("rows", table).execute(f"CREATE TABLE {identifier} AS FROM rows")
            types = ", ".join(f"{quote_identifier(column)} TEXT" for column in columns)
            sqlite.execute(f"CREATE TABLE {identifier} ({types})")
            insert = f"INSERT INTO {identifier} VALUES ({', '.join('?' * len(columns))})"
            sqlite.executemany(insert, zip(*nulled.values()))
        sqlite.commit()
        duck.close()
    return [directory / f"{name}.csv" for name in database]


def print_accuracy(title: str, databases: dict[str, KnownDatabase], directory: Path) -> None:
    correct, expected, found = [], set(), set()
    for name, database in databases.items():
        write_copies(database, directory / name)
        for table, annotation in simon.annotate_database(directory / name / "sqlite.db").items():
            correct.append(set(annotation.primary_key) == set(database[table].primary_key))
            expected |= {(name, table, *key) for key in database[table].foreign_keys}
            keys = annotation.foreign_keys
            found |= {(name, table, *key.columns, key.table, *key.references) for key in keys}
    common = len(expected & found)
    print(
        f"{title}, {len(databases)} databases: {sum(correct)} of {len(correct)} primary keys; "
        f"{common} of {len(expected)} foreign keys and {len(found) - common} false ones, "
        f"F1 {2 * common / (len(expected) + len(found)):.3f}"
    )


def measure_cpu_seconds(function: Callable[[], Any]) -> float:
    seconds = []
    for _ in range(3):
        start = time.process_time()
        function()
        seconds.append(time.process_time() - start)
    return min(seconds)


def print_cost(title: str, database: KnownDatabase, directory: Path) -> None:
    paths = write_copies(database, directory)
    baseline = measure_cpu_seconds(lambda: [simon.annotate(path) for path in paths])
    sources = {"files": paths, "SQLite": directory / "sqlite.db", "DuckDB": directory / "duckdb.db"}
    ratios = [
        f"{name} {measure_cpu_seconds(lambda s=source: simon.annotate_database(s)) / baseline:.2f}x"
        for name, source in sources.items()
    ]
    print(f"{title}: {baseline:.2f} s without keys; with keys, {', '.join(ratios)}")


def generate_long_database() -> KnownDatabase:
    table = generate_table(500_000, 10)
    columns = {name: table[name].cast(pa.string()).to_pylist() for name in table.column_names}
    columns["customer_id"] = [str(number * 7919 % 50_000) for number in range(len(table))]
    customers = {name: cells[:50_000] for name, cells in columns.items() if name != "id_0"}
    return {"orders": KnownTable(columns, [], set()), "customers": KnownTable(customers, [], set())}


def print_scaling(database: KnownDatabase, directory: Path) -> None:
    """The copies have the same names and values, so each column has many plausible parents."""
    for count in (1, 10, 100):
        copies = {
            f"{name}_{copy}": table for copy in range(count) for name, table in database.items()
        }
        write_copies(copies, path := directory / f"copies_{count}")
        seconds = measure_cpu_seconds(lambda path=path: simon.annotate_database(path / "sqlite.db"))
        print(f"{len(copies)} tables: {seconds:.2f} s")


def main() -> None:
    real = read_databases(Path(sys.argv[1])) if len(sys.argv) > 1 else {}
    synthetic = {name: generate_database(schema) for name, schema in read_schemas().items()}
    with TemporaryDirectory() as name:
        directory = Path(name)
        for title, databases in {"Real": real, "Synthetic": synthetic}.items():
            if databases:
                print_accuracy(title, databases, directory)
        for title, database in {**real, "550,000 rows": generate_long_database()}.items():
            print_cost(title, database, directory / f"{title} cost")
        print_scaling(synthetic["german"], directory)


if __name__ == "__main__":
    main()

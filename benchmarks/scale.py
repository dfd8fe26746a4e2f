"""Time SIMON on small, long and many tables, and measure its memory. Name parts to run only those.

python benchmarks/scale.py [small] [long] [cold] [growth] [memory] [calls] [dask] [--gigabytes 5]
"""

from __future__ import annotations

import argparse
import os
import resource
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Callable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import simon
from harness import PANDAS_TO_PARQUET, SHOPS, SIMON, generate_table, measure_process, save_csv
from pyarrow import csv
from simon.cli import main as run_simon
from simon.tables.sources import read_table

UNQUOTED = csv.WriteOptions(quoting_style="none")
LONG_FILE_COLUMN_TYPES = (
    *("id", "score", "code", "signal"),  # Nearly all distinct.
    *("quantity", "price", "weight", "ordered", "paid", "size", "zip", "note") * 2,
)


def get_or_create_csv(directory: Path, rows: int, column_count: int) -> Path:
    path = directory / f"{column_count}x{rows}.csv"
    if not path.exists():
        save_csv(generate_table(rows, column_count), path)
    return path


def measure_times(function: Callable[[], object], repeats: int = 3) -> tuple[float, float]:
    """Return the minimum wall and CPU seconds of a few runs, those of child processes included."""
    runs = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time() + sum(os.times()[2:4])
        function()
        runs.append((time.perf_counter() - wall, time.process_time() + sum(os.times()[2:4]) - cpu))
    return min(wall for wall, _ in runs), min(cpu for _, cpu in runs)


def print_comparison(functions: dict[str, Callable[[], object]], repeats: int = 3) -> None:
    """Print each function's time and its ratio to the first's."""
    times = {title: measure_times(function, repeats) for title, function in functions.items()}
    first = next(iter(times.values()))[0]
    for title, (wall, cpu) in times.items():
        print(f"{title:40}{wall:7.2f} s{cpu:7.2f} CPU s{wall / first:7.2f}x", flush=True)


def time_small_tables(directory: Path, _: float) -> None:
    print(f"{'columns per second':20}{'DataFrame':>10}{'path':>10}")
    for column_count, rows in (
        (3, 100),
        (20, 100),
        (20, 1000),
        (20, 5000),
        (100, 100),
        (100, 1000),
    ):
        path = get_or_create_csv(directory, rows, column_count)
        walls = (
            measure_times(partial(simon.annotate, source), 30)[0]
            for source in (pd.read_csv(path), path)
        )
        print(
            f"{column_count:>4} x {rows:<13,}"
            + "".join(f"{column_count / wall:10,.0f}" for wall in walls)
        )


def time_long_file(directory: Path, _: float) -> None:
    import duckdb

    path = save_csv(generate_table(1_000_000, 20, LONG_FILE_COLUMN_TYPES), directory / "long.csv")
    output = directory / "typed.parquet"
    query = "SUMMARIZE SELECT * FROM read_csv('{}')".format(str(path).replace("'", "''"))
    print_comparison(
        {
            f"SUMMARIZE of DuckDB {duckdb.__version__}": lambda: duckdb.sql(query).fetchall(),
            f"read_csv of pandas {pd.__version__}": partial(pd.read_csv, path),
            "simon.annotate": partial(simon.annotate, path),
            "  of which, reading the cells": partial(read_table, path),
        }
    )
    print_comparison(
        {
            "read_csv and to_parquet, as a process": partial(
                measure_process, *PANDAS_TO_PARQUET, path, output
            ),
            "simon cast": partial(measure_process, *SIMON, "cast", path, "-o", output),
        }
    )


def time_cold_start(_: Path, __: float) -> None:
    print_comparison(
        {
            "import pandas": partial(measure_process, sys.executable, "-c", "import pandas"),
            "simon annotate": partial(measure_process, *SIMON, "annotate", SHOPS),
        },
        repeats=9,
    )


def time_growth(directory: Path, _: float) -> None:
    for shapes in (((100_000, 20), (1_000_000, 20)), ((1000, 200), (1000, 2000))):
        for function in (simon.annotate, simon.cast):
            print_comparison(
                {
                    f"{function.__name__} {column_count:,} x {rows:,}": partial(
                        function, get_or_create_csv(directory, rows, column_count)
                    )
                    for rows, column_count in shapes
                }
            )


def measure_memory(directory: Path, gigabytes: float) -> None:
    path, part, rows = directory / "huge.csv", generate_table(500_000, 20), 0
    keys = [index for index, name in enumerate(part.column_names) if name.startswith("id_")]
    with csv.CSVWriter(path, part.schema, write_options=UNQUOTED) as writer:
        while path.stat().st_size < gigabytes * 1e9:
            columns = [
                pc.add(c, rows) if index in keys else c for index, c in enumerate(part.columns)
            ]
            writer.write(pa.table(columns, schema=part.schema))
            rows += len(part)
    print(f"{path.stat().st_size / 1e9:.1f} GB, {rows:,} rows")
    for name, output in (("annotate", "types.json"), ("cast", "typed.parquet")):
        before = sum(os.times()[2:4])
        wall, peak = measure_process(*SIMON, name, path, "-o", directory / output)
        cpu = sum(os.times()[2:4]) - before
        print(f"simon {name:34}{wall:7.0f} s{cpu:7.0f} CPU s{peak:7.0f} MB")
    path.unlink()


def measure_repeated_calls(directory: Path, _: float) -> None:
    table = generate_table(10_100, 10)
    for call in range(1, 10_001):
        simon.annotate(table.slice(call, 100).rename_columns([f"{call} {n}" for n in range(10)]))
        if call in (100, 1000, 10_000):
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            print(f"after {call:6,} calls{pages * resource.getpagesize() / 1e6:7.0f} MB")


def time_dask(directory: Path, _: float) -> None:
    from distributed import LocalCluster

    content = get_or_create_csv(directory, 1000, 20).read_bytes()
    files = [str(directory / f"table{number}.csv") for number in range(400)]
    for file in files:
        Path(file).write_bytes(content)
    arguments = ["annotate", *files, "-o", str(directory / "types.jsonl")]
    walls = {"no cluster": measure_times(partial(run_simon, arguments), 2)[0]}
    for workers in (1, 2):
        with LocalCluster(
            n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster:
            run_on_cluster = partial(
                run_simon, [*arguments, "--scheduler", cluster.scheduler_address]
            )
            walls[f"workers: {workers}"] = measure_times(run_on_cluster, 2)[0]
    for title, wall in walls.items():
        print(f"{title:20}{len(files) / wall:7.0f} tables of 20 x 1,000 per second")


def main() -> None:
    parts = {
        "small": time_small_tables,
        "long": time_long_file,
        "cold": time_cold_start,
        "growth": time_growth,
        "memory": measure_memory,
        "calls": measure_repeated_calls,
        "dask": time_dask,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--gigabytes", type=float, default=1, help="of the file for `memory`")
    arguments = parser.parse_args()
    with TemporaryDirectory() as directory:
        for name in arguments.parts:
            parts[name](Path(directory), arguments.gigabytes)
            print()


if __name__ == "__main__":
    main()

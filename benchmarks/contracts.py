"""Measures `simon.check`: its false alarms on halves of real tables, and its speed.

    python benchmarks/contracts.py columns DATA/columns [--tables 600] [--start 0]
    python benchmarks/contracts.py d3m DATA/d3m
    python benchmarks/contracts.py speed

Each table is split in two at random. The first half is annotated, the annotation goes through its
saved form, and the second half is checked against it.
"""

from __future__ import annotations

import argparse
import gzip
import json
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Iterable, Iterator
from zlib import crc32

import numpy as np
import pyarrow as pa
import simon
from harness import generate_table, measure_min_seconds, print_table, save_csv
from simon.columns.checking.rules import CELL_RULES
from simon.tables.sources import read_table

MIN_ROWS = 40


def read_column_tables(directory: Path) -> list[tuple[str, pa.Table]]:
    """The tables whose records are not `test`, in the order of their names' hashes."""
    records_by_table = defaultdict(list)
    for path in sorted(directory.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            for record in map(json.loads, file):
                if record["split"] != "test" and len(record["values"]) >= MIN_ROWS:
                    column = record["name"] or "", pa.array(record["values"], pa.string())
                    records_by_table[f"{record['source']}/{record['table']}"].append(column)
    tables = []
    for name, columns in records_by_table.items():
        ((row_count, _),) = Counter(len(cells) for _, cells in columns).most_common(1)
        names, arrays = zip(*(column for column in columns if len(column[1]) == row_count))
        tables.append((name, pa.table(list(arrays), names=list(names))))
    return sorted(tables, key=lambda item: crc32(item[0].encode()))


def read_d3m_tables(directory: Path) -> Iterator[tuple[str, pa.Table]]:
    for path in sorted(directory.glob("*/*_dataset/tables/*.csv")):
        table = read_table(path)
        yield f"{path.parts[-4]}/{path.stem}", pa.table(list(table.columns), list(table.names))


def measure_false_alarms(tables: Iterable[tuple[str, pa.Table]], split_count: int) -> None:
    counts: Counter[str] = Counter()
    for name, table in tables:
        for seed in range(split_count):
            order = np.random.default_rng([crc32(name.encode()), seed]).permutation(len(table))
            first, second = (table.take(np.sort(half)) for half in np.array_split(order, 2))
            annotation = simon.TableAnnotation.from_dict(simon.annotate(first).to_dict())
            violations = simon.check(second, annotation).violations
            for violation in violations:
                print(f"{name} ({len(second)} rows): {violation}")
            rules = {violation.rule for violation in violations}
            counts.update(["halves", *rules, *["failed"] * bool(rules)])
            counts["failed, though a cast succeeds"] += bool(rules) and rules.isdisjoint(CELL_RULES)
    rows = [[key, str(count), f"{count / counts['halves']:.1%}"] for key, count in counts.items()]
    print_table(["Outcome", "Halves", "Fraction"], sorted(rows, key=lambda row: -int(row[1])))


def measure_speed(directory: Path) -> None:
    measure_cpu_seconds = partial(measure_min_seconds, time_budget=3, clock=time.process_time)
    rows = []
    for row_count in (1_000, 20_000, 300_000):
        path = save_csv(generate_table(row_count, 20), directory / f"{row_count}.csv")
        annotating = measure_cpu_seconds(partial(simon.annotate, path))
        checking = measure_cpu_seconds(partial(simon.check, path, simon.annotate(path)))
        ratio = f"{checking / annotating:.2f}×"
        rows.append([f"{row_count:,}", f"{annotating:.3f}", f"{checking:.3f}", ratio])
    print_table(["Rows", "Annotate, CPU s", "Check, CPU s", "Ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["columns", "d3m", "speed"])
    parser.add_argument("directory", type=Path, nargs="?")
    parser.add_argument("--tables", type=int, default=600, help="the number of tables to sample")
    parser.add_argument("--start", type=int, default=0, help="the index of the first of them")
    parser.add_argument("--splits", type=int, default=1, help="the random splits of each table")
    arguments = parser.parse_args()
    if arguments.benchmark == "speed":
        with TemporaryDirectory() as directory:
            measure_speed(Path(directory))
    elif arguments.benchmark == "d3m":
        measure_false_alarms(read_d3m_tables(arguments.directory), arguments.splits)
    else:
        tables = read_column_tables(arguments.directory)[arguments.start :]
        measure_false_alarms(tables[: arguments.tables], arguments.splits)


if __name__ == "__main__":
    main()

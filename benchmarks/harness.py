"""Shared by the timing scripts: synthetic tables, timers and Markdown output."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Callable, Iterable, NamedTuple, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

SHOPS = Path(__file__).absolute().parents[1] / "examples" / "shops.csv"
SIMON = (sys.executable, "-m", "simon")
PANDAS_TO_PARQUET = (
    *(sys.executable, "-c"),
    "import sys, pandas; pandas.read_csv(sys.argv[1]).to_parquet(sys.argv[2])",
)
WORDS = ["north", "south", "east", "west", "river", "hill", "old", "new", "market", "station"]
_DAYS = np.arange("2015-01-01", "2025-01-01", dtype="datetime64[D]").astype(str).tolist()


def _sample_choices(rng: np.random.Generator, rows: int, choices: Sequence[str]) -> pa.Array:
    return pa.array(choices).take(rng.integers(len(choices), size=rows))


def _generate_digits(rng: np.random.Generator, rows: int, limit: int) -> pa.Array:
    return pa.array(rng.integers(limit, size=rows)).cast(pa.string())


def _concat_strings(*parts: Any) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")


def _generate_sentences(rng: np.random.Generator, rows: int, length: int) -> pa.Array:
    starts = np.arange(rows + 1, dtype=np.int32) * length
    words = _sample_choices(rng, rows * length, WORDS)
    return pc.binary_join(pa.ListArray.from_arrays(starts, words), " ")


COLUMN_GENERATORS: dict[str, Callable[[np.random.Generator, int], Any]] = {
    "id": lambda rng, rows: rng.permutation(rows),
    "quantity": lambda rng, rows: rng.integers(500, size=rows),
    "price": lambda rng, rows: rng.lognormal(3, 1, rows).round(2),
    "weight": lambda rng, rows: rng.normal(70, 9, rows).round(1),
    "score": lambda rng, rows: rng.normal(size=rows).round(6),
    "ordered": lambda rng, rows: _sample_choices(rng, rows, _DAYS),
    "paid": lambda rng, rows: _sample_choices(rng, rows, ["yes", "no"]),
    "size": lambda rng, rows: _sample_choices(rng, rows, ["small", "medium", "large"]),
    "zip": lambda rng, rows: pc.utf8_lpad(_generate_digits(rng, rows, 30_000), 5, "0"),
    "email": lambda rng, rows: _concat_strings(
        "user", _generate_digits(rng, rows, 200_000), "@example.org"
    ),
    "note": lambda rng, rows: _generate_sentences(rng, rows, 5),
    "essay": lambda rng, rows: _generate_sentences(rng, rows, 400),
    "signal": lambda rng, rows: rng.normal(size=rows),
    "code": lambda rng, rows: _concat_strings("KX-", _generate_digits(rng, rows, 10**15)),
}
MIXED_COLUMN_TYPES = tuple(COLUMN_GENERATORS)[:10]


def generate_table(
    rows: int, columns: int, column_types: Sequence[str] = MIXED_COLUMN_TYPES
) -> pa.Table:
    """Return a table whose columns take each of `column_types` in turn."""
    rng = np.random.default_rng(0)
    types_by_name = {
        f"{column_types[index % len(column_types)]}_{index // len(column_types)}": column_types[
            index % len(column_types)
        ]
        for index in range(columns)
    }
    return pa.table(
        {
            name: COLUMN_GENERATORS[column_type](rng, rows)
            for name, column_type in types_by_name.items()
        }
    )


def save_csv(table: pa.Table, path: Path) -> Path:
    csv.write_csv(table, path, csv.WriteOptions(quoting_style="none"))
    return path


def measure_min_seconds(
    function: Callable[[], Any],
    max_runs: int = 5,
    time_budget: float = 0.5,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """Return the fastest of `max_runs` runs. No run starts once `time_budget` seconds are spent."""
    times: list[float] = []
    while len(times) < max_runs and sum(times) < time_budget:
        start = clock()
        function()
        times.append(clock() - start)
    return min(times)


class ProcessCost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of resident memory."""


# A child's peak memory starts at its parent's, so a bare Python stands between the two.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(done.returncode)
"""


def measure_process(*command: object, working_directory: Path | None = None) -> ProcessCost:
    """Run a command in a new process, with bytecode cached as it is for a user."""
    process = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURE, *map(str, command)],
        cwd=working_directory,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": ""},
        capture_output=True,
        text=True,
    )
    if process.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{process.stderr[-2000:]}")
    seconds, peak = map(float, process.stdout.split())
    return ProcessCost(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def format_number(number: float) -> str:
    """Return `number` with at least two significant digits."""
    return f"{number:,.0f}" if number >= 9.95 else f"{number:#.2g}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a Markdown table, each row as soon as it is ready."""
    print(f"| {' | '.join(header)} |\n|---{'|--:' * (len(header) - 1)}|")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()

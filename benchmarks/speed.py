"""Time every feature through every interface, on synthetic tables. Name parts to run only those.

python benchmarks/speed.py [python] [reading] [command] [text] [primitives] [long]

With `--peers DATA` it also runs peers_types.py, which plots accuracy against speed.

Each cell holds a time, and its ratio to the baseline that the row or the table names.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import warnings
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet
import simon
from harness import (
    MIXED_COLUMN_TYPES,
    PANDAS_TO_PARQUET,
    SIMON,
    ProcessCost,
    format_number,
    generate_table,
    measure_min_seconds,
    measure_process,
    print_table,
    save_csv,
)
from simon.cli.formats import Format
from simon.tables.sources import read_table
from simon.text.documents import to_documents
from text_speed import fit_baseline, join_fields

SHAPES = {
    "small": (200, 10, MIXED_COLUMN_TYPES),
    "wide": (200, 1000, MIXED_COLUMN_TYPES),
    "tall": (100_000, 20, MIXED_COLUMN_TYPES),
    "long text": (2000, 4, ["essay"]),
    "all distinct": (100_000, 6, ["id", "signal", "code"]),
}


@dataclass
class Case:
    """One table, in the forms that users have it."""

    title: str
    arrow: pa.Table
    path: Path

    @cached_property
    def text(self) -> pd.DataFrame:
        return pd.read_csv(self.path, dtype=str)

    def get_path(self, suffix: str) -> Path:
        return self.path.with_suffix(suffix)


def format_duration(seconds: float) -> str:
    return f"{format_number(seconds * 1000)} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def format_with_ratio(seconds: float, baseline: float) -> str:
    return f"{format_duration(seconds)}, {format_number(seconds / baseline)}×"


def print_cases(title: str, cases: Sequence[Case], measure_case: Callable[[Case], Mapping]) -> None:
    """Print a column for each case, and a row for each result of `measure_case`."""
    columns = list(map(measure_case, cases))
    rows = ([row, *(column.get(row, "") for column in columns)] for row in columns[0])
    print_table([title, *(case.title for case in cases)], rows)


def time_against_first(functions: Mapping[str, Callable[[], Any]]) -> dict[str, str]:
    times = {title: measure_min_seconds(function, 9, 0.3) for title, function in functions.items()}
    return {
        title: format_with_ratio(seconds, next(iter(times.values())))
        for title, seconds in times.items()
    }


def time_python(cases: Sequence[Case]) -> None:
    def measure_case(case: Case) -> dict[str, str]:
        frames = {"pandas, text": case.text, "pandas, typed": case.arrow.to_pandas()}
        if find_spec("polars"):
            import polars

            frames["polars"] = polars.from_arrow(case.arrow)
        frames["Arrow"] = case.arrow
        return time_against_first(
            {
                "`pandas.read_csv`": partial(pd.read_csv, case.path),
                "`annotate` a CSV file": partial(simon.annotate, case.path),
                **{f"`annotate` {form}": partial(simon.annotate, frames[form]) for form in frames},
                **{f"`cast` {form}": partial(simon.cast, frames[form]) for form in frames},
                "`report` pandas, text": lambda: simon.report(case.text).to_html(),
                "`embed` pandas, text": partial(simon.embed, case.text),
            }
        )

    print_cases("Python, warm", cases, measure_case)


def time_reading(cases: Sequence[Case]) -> None:
    def measure_case(case: Case) -> dict[str, str]:
        pyarrow.parquet.write_table(case.arrow, case.get_path(".parquet"))
        case.arrow.to_pandas().to_json(case.get_path(".jsonl"), orient="records", lines=True)
        sources = {
            "CSV": (case.path, pyarrow.csv.read_csv),
            "Parquet": (case.get_path(".parquet"), pyarrow.parquet.read_table),
            "JSON Lines": (case.get_path(".jsonl"), pyarrow.json.read_json),
            "pandas objects": (case.text.astype(object), pa.Table.from_pandas),
        }
        return {
            title: format_with_ratio(
                *(measure_min_seconds(partial(read, source)) for read in (read_table, baseline))
            )
            for title, (source, baseline) in sources.items()
        }

    print_cases("Reading, beside pyarrow", cases, measure_case)


def measure_cold_start(run_count: int, *arguments: object) -> ProcessCost:
    return min(measure_process(*arguments) for _ in range(run_count))


def time_commands(cases: Sequence[Case]) -> None:
    def measure_case(case: Case) -> dict[str, str]:
        is_small = case is cases[0]
        run, path = partial(measure_cold_start, 2 if is_small else 1), case.path
        read = run(sys.executable, "-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", path)
        convert = run(*PANDAS_TO_PARQUET, path, case.get_path(".parquet"))
        costs = {"pandas, `read_csv`": (read, read)}
        for form in Format if is_small else (Format.TABLE, Format.HTML):
            cost = run(*SIMON, "annotate", path, "--format", form.value)
            costs[f"`simon annotate -f {form.value}`"] = cost, read
        costs["pandas, `read_csv` and `to_parquet`"] = convert, convert
        for suffix in (".parquet", ".csv", ".jsonl"):
            cost = run(*SIMON, "cast", path, "-o", case.get_path(f".typed{suffix}"))
            costs[f"`simon cast` to {suffix}"] = cost, convert
        return {
            title: f"{format_with_ratio(cost.seconds, baseline.seconds)}, {cost.megabytes:,.0f} MB"
            for title, (cost, baseline) in costs.items()
        }

    print_cases("A new process, with peak memory", cases, measure_case)


def generate_documents(count: int, length: int) -> tuple[list[str], list[str]]:
    """Return documents on eight topics: Zipf-distributed words, every fifth topic-specific."""
    rng = np.random.default_rng(length)
    words = np.array(["".join(word) for word in rng.choice(list("aeioubdgklmnrst"), (9000, 6))])
    topics = rng.integers(8, size=count)
    word_indices = rng.zipf(1.3, (count, length)) % 1000
    word_indices[:, ::5] += 1000 * (topics[:, None] + 1)
    return list(map(" ".join, words[word_indices])), [f"topic {topic}" for topic in topics]


def time_text(cases: Sequence[Case]) -> None:
    def rows() -> Iterator[list[str]]:
        model, file = cases[0].get_path(".model"), cases[0].get_path(".documents.csv")
        for length in (20, 400):
            texts, labels = generate_documents(2400, length)
            training, test_documents = (
                to_documents(texts[:400], labels[:400]),
                to_documents(texts[400:]),
            )
            classifier, baseline = simon.TextClassifier().fit(training), fit_baseline(training)
            warm = [
                format_with_ratio(
                    measure_min_seconds(partial(classifier.predict, batch)),
                    measure_min_seconds(partial(baseline.predict, join_fields(batch))),
                )
                for batch in (test_documents[:1], test_documents)
            ]
            classifier.save(model)
            pd.DataFrame({"text": join_fields(test_documents)}).to_csv(file, index=False)
            seconds, megabytes = measure_cold_start(2, *SIMON, "text", "predict", model, file)
            yield [f"{length} words", *warm, f"{format_duration(seconds)}, {megabytes:,.0f} MB"]

    title = "Text prediction, beside scikit-learn"
    print_table([title, "1 document", "2,000 documents", "2,000 in a new process"], rows())


def time_primitives(cases: Sequence[Case]) -> None:
    from d3m_speed import each_primitive

    def measure_case(case: Case) -> dict[str, str]:
        functions = each_primitive(case.arrow)
        return time_against_first(
            {"`simon.annotate`": partial(simon.annotate, case.text), **functions}
        )

    for function in each_primitive(cases[0].arrow).values():
        function()
    print_cases("Primitives, warm", cases, measure_case)
    run_script("d3m_speed.py", "--shapes", "250x1000", "20x100000", "--repeats", "1")


def time_long_file(_: Sequence[Case]) -> None:
    print("20 columns × 1,000,000 rows")
    run_script("scale.py", "long")


def run_script(name: str, *arguments: str) -> None:
    sys.stdout.flush()
    subprocess.run([sys.executable, Path(__file__).with_name(name), *arguments], check=True)


def main() -> None:
    parts = {
        "python": time_python,
        "reading": time_reading,
        "command": time_commands,
        "text": time_text,
        "primitives": time_primitives,
        "long": time_long_file,
    }
    if not find_spec("d3m"):
        del parts["primitives"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--peers", metavar="DATA", help="the data directory for peers_types.py")
    parser.add_argument("--picture", default="accuracy-speed.png", help="for --peers")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no part named {min(unknown)} can run here; there are {', '.join(parts)}")
    warnings.simplefilter("ignore")
    with TemporaryDirectory() as directory:
        cases = []
        for name in options.shapes:
            table = generate_table(*SHAPES[name])
            title = f"{name}, {table.num_columns:,} × {table.num_rows:,}"
            cases.append(Case(title, table, save_csv(table, Path(directory, f"{name}.csv"))))
        simon.report(cases[0].path, simon.annotate(simon.cast(cases[0].path))).to_html()  # Imports.
        for name in options.parts:
            parts[name](cases)
    if options.peers:
        run_script("peers_types.py", options.peers, "--picture", options.picture)


if __name__ == "__main__":
    main()

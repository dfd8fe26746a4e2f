"""Score the hard cases: their annotations and, separately, their casts.

python benchmarks/cases.py DATA    where DATA/cases holds cases.jsonl and its tables
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Iterator

import simon
from simon.cli import main as run_simon
from simon.tables.sources import read_table


def check_annotation(case: dict[str, Any], path: Path) -> Iterator[str]:
    column = simon.annotate(path)[case["column"]]
    yield from (f"lacks {label}" for label in case["must_have"] if label not in column.labels)
    yield from (f"has {label}" for label in case["must_not_have"] if label in column.labels)
    if column.type not in case["d3m_type"]:
        yield f"is of type {column.type}"
    if case.get("format", column.format) != column.format:
        yield f"has format {column.format}"


def check_cast(case: dict[str, Any], path: Path) -> Iterator[str]:
    with TemporaryDirectory() as directory:
        output = Path(directory, "typed.jsonl")
        if run_simon(["cast", str(path), "-o", str(output)]):
            yield "fails"
            return
        values = [json.loads(line)[case["column"]] for line in output.read_bytes().splitlines()]
    table = read_table(path)
    cells = table.columns[list(table.names).index(case["column"])].to_pylist()
    for cell, expected in case["cast"].items():
        # By their JSON, so that 1 is neither 1.0 nor true.
        actual = {json.dumps(value) for raw, value in zip(cells, values) if raw == cell}
        if actual != {json.dumps(expected)}:
            yield f"{cell!r} becomes {', '.join(sorted(actual)) or 'nothing'}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    directory = parser.parse_args().data / "cases"
    cases = list(map(json.loads, (directory / "cases.jsonl").read_bytes().splitlines()))
    for title, check, subset in (
        ("annotation", check_annotation, cases),
        ("cast", check_cast, [case for case in cases if "cast" in case]),
    ):
        failures = {case["id"]: list(check(case, directory / case["file"])) for case in subset}
        print(
            f"{title}: {sum(not messages for messages in failures.values())} of {len(subset)} pass"
        )
        for name, messages in failures.items():
            if messages:
                print(f"  {name}: {'; '.join(messages)}")


if __name__ == "__main__":
    main()

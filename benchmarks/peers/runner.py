"""Installs a tool in its own environment, and runs it there."""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Iterable, Sequence

import pyarrow as pa
from harness import SHOPS, measure_process
from pyarrow import csv

from peers.reference import ReferenceTable
from peers.tools import TOOLS

WORKER = Path(__file__).absolute().with_name("worker.py")
SLOW_TO_BUILD = "grpcio,h5py,matplotlib,numpy,pandas,pyarrow,scikit-learn,scipy"


def add_options(parser: argparse.ArgumentParser, peers: Iterable[str], results_name: str) -> None:
    names = list(peers)
    parser.add_argument("--peers", nargs="*", choices=names, default=names)
    parser.add_argument("--results", type=Path, default=Path("build", results_name))
    parser.add_argument(
        "--environments",
        type=Path,
        default=Path.home() / ".cache" / "simon-peers",
        help="the directory in which the peers are installed on first use",
    )


def install_tool(name: str, environments: Path) -> Path:
    """Install the tool `name` unless it is up to date, and return its Python interpreter."""
    tool = TOOLS[name]
    if not tool.packages:
        return Path(sys.executable)
    directory = environments.absolute() / name
    python, stamp_path = directory / "bin" / "python", directory / "installed.txt"
    stamp = " ".join([tool.python, *tool.packages, *tool.no_deps_packages, *tool.conda_packages])
    if not stamp_path.exists() or stamp_path.read_text() != stamp:
        print(f"installing {tool.title}", file=sys.stderr)
        if tool.conda_packages:
            create = ["micromamba", "create", "-qy", "-c", "conda-forge", "-p", directory]
            subprocess.run([*create, f"python={tool.python}", *tool.conda_packages], check=True)
        else:
            _run_uv("venv", "--clear", "--no-project", "--python", tool.python, directory)
        install = ("pip", "install", "--python", python)
        _run_uv(*install, "--only-binary", SLOW_TO_BUILD, *tool.packages)
        if tool.no_deps_packages:  # Copied, because NLTK reads no data from a hard link.
            _run_uv(*install, "--no-deps", "--link-mode=copy", *tool.no_deps_packages)
        stamp_path.write_text(stamp)
    return python


def write_tables(tables: Sequence[pa.Table], directory: str) -> list[Path]:
    paths = [Path(directory, f"{index}.csv") for index in range(len(tables))]
    for table, path in zip(tables, paths):
        csv.write_csv(table, path)
    return paths


def run_tool(
    name: str, paths: Sequence[Path], environments: Path, time_budget: float = 0
) -> dict[str, Any]:
    """Return a tool's peak memory and, for each table, its predictions and seconds or its error.

    The tool is warmed up on another table. It then makes passes over `paths` until `time_budget`
    seconds have elapsed, and the pass of median duration is returned.
    """
    python = install_tool(name, environments)
    print(f"running {TOOLS[name].title}", file=sys.stderr)
    with TemporaryDirectory() as directory:
        output = Path(directory, "results.json")
        arguments = name, output, time_budget, SHOPS, *(path.absolute() for path in paths)
        cost = measure_process(python, WORKER, *arguments, working_directory=Path(directory))
        return {"megabytes": cost.megabytes, "tables": json.loads(output.read_text())}


def get_predictions(table_result: dict[str, Any], column_count: int) -> list[Any]:
    """Return each column's type and labels. They are unknown in a table that the tool failed on."""
    return table_result.get("predictions", [("unknown", [])] * column_count)


def list_labels(run: dict[str, Any], references: Sequence[ReferenceTable]) -> list[list[str]]:
    """Return the tool's own labels for every column of `references`."""
    return [
        labels
        for result, reference in zip(run["tables"], references)
        for _, labels in get_predictions(result, len(reference.records))
    ]


def print_failures(runs: dict[str, Any]) -> None:
    for name, run in runs.items():
        if errors := [result["error"] for result in run["tables"] if "error" in result]:
            title, count = TOOLS[name].title, len(run["tables"])
            print(f"{title} failed on {len(errors)} of {count} tables, first with `{errors[0]}`.")


def save_results(results: dict[str, Any], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(results))


def run_with_cache(tables: Sequence[pa.Table], options: argparse.Namespace) -> dict[str, Any]:
    """Run SIMON, and each of `options.peers` that `options.results` lacks for these `tables`."""
    results = {"headers": [table.column_names for table in tables], "runs": {}}
    if options.results.exists():
        cached = json.loads(options.results.read_text())
        results = cached if cached["headers"] == results["headers"] else results
    runs = results["runs"]
    with TemporaryDirectory() as directory:
        paths = write_tables(tables, directory)
        for name in ["simon", *(name for name in options.peers if name not in runs)]:
            runs[name] = run_tool(name, paths, options.environments)
            save_results(results, options.results)
    return {name: runs[name] for name in ["simon", *options.peers]}


def _run_uv(*arguments: object) -> None:
    subprocess.run(["uv", "--quiet", "--no-config", *map(str, arguments)], check=True)

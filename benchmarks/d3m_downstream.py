"""The effect of a profiler on a model's score: one random-forest pipeline, typed in four ways.

Runs on each single-table D3M dataset that has a problem, as it is and made messy. A seed picks the
held-out quarter and the forest. Each result is added to a file, so a stopped run resumes.

python benchmarks/d3m_downstream.py DATA/d3m --results downstream.jsonl
"""

import argparse
import itertools
import json
import logging
import time
import uuid
from decimal import Decimal, InvalidOperation
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pandas as pd
from simon.d3m import pipelines
from simon.d3m.problems import MAIN_TABLE, write_problem
from simon.d3m.runs import score_pipeline
from simon.tables.datasets import find_learning_data

METHODS = {
    "manual": (None, pipelines.COMMON_PARSER),
    "Common": ("schema_discovery.profiler.Common", pipelines.COMMON_PARSER),
    "Simon": (pipelines.PROFILER, pipelines.COMMON_PARSER),
    "Simon+parser": (pipelines.PROFILER, pipelines.PARSER),
}
STATES = ("clean", "messy")
ERROR_POWERS = {"meanSquaredError": 1, "rootMeanSquaredError": 2}
MISSING = ("", "n/a", "NULL", "?", "-")
NUMBER_FORMATTERS = (
    lambda number: f"{number:f}",
    lambda number: f"{number:,f}".translate(str.maketrans(",.", ".,")),
    lambda number: f"${number:,f}",
    lambda number: f"{number:f} €".replace(".", ","),
)


class TabularProblem:
    """A dataset's one table and its problem, whichever version of D3M's schemas they are in."""

    def __init__(self, directory):
        self.name = directory.name
        self.table = pd.read_csv(find_learning_data(directory), dtype=str, keep_default_na=False)
        (resource,) = _load_document(directory, "dataset")["dataResources"]
        self.manual = {
            self.table.columns[column["colIndex"]]: {
                key: column[key] for key in ("colType", "role")
            }
            for column in resource["columns"]
        }
        inputs = _load_document(directory, "problem")["inputs"]
        self.target = inputs["data"][0]["targets"][0]["colName"]
        # A row without a target can be neither learnt from nor scored.
        self.table = self.table[self.table[self.target] != ""].reset_index(drop=True)
        self.metric = inputs["performanceMetrics"][0]
        self.task = "regression" if self.metric["metric"] in ERROR_POWERS else "classification"
        if self.metric["metric"] == "f1":  # Older problems leave out which class is meant.
            self.metric.setdefault("posLabel", self.table[self.target].value_counts().idxmin())

    @staticmethod
    def is_supported(directory):
        has_problem = any(directory.glob("*_problem/problemDoc.json"))
        return has_problem and len(_load_document(directory, "dataset")["dataResources"]) == 1

    def write(self, directory, messy=False, typed=False):
        table = self.build_messy_table() if messy else self.table
        columns = self.manual if typed else None
        write_problem(directory, {MAIN_TABLE: table}, self.target, self.task, self.metric, columns)

    def build_messy_table(self):
        """The same values as people write them, and two columns of meaningless ids."""
        random, table, formatters = Random(0), self.table.copy(), itertools.cycle(NUMBER_FORMATTERS)
        for name, column in self.manual.items():
            is_number = column["colType"] in ("integer", "real")
            if is_number and name not in ("d3mIndex", self.target):
                formatter = next(formatters)
                table[name] = [_reformat_cell(cell, formatter, random) for cell in table[name]]
        table["record_id"] = random.sample(range(100_000, 1_000_000), len(table))
        table["uuid"] = [uuid.UUID(int=random.getrandbits(128), version=4) for _ in table.index]
        return table

    def normalize_score(self, score):
        """Errors become the share of the target's variance explained, so that 1 is always best."""
        if self.task == "classification":
            return score
        variance = pd.to_numeric(self.table[self.target]).var()
        return 1 - score ** ERROR_POWERS[self.metric["metric"]] / variance


def _load_document(directory, kind):
    return json.loads(next(directory.glob(f"*_{kind}/{kind}Doc.json")).read_bytes())


def _reformat_cell(cell, formatter, random):
    try:
        return formatter(Decimal(cell)) if cell else random.choice(MISSING)
    except InvalidOperation:
        return cell


def run_pipeline(problem, state, method, seed):
    pipeline = pipelines.build_prediction_pipeline(method, problem.task, *METHODS[method])
    start = time.process_time()
    with TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory, problem.name)
        problem.write(directory, messy=state == "messy", typed=method == "manual")
        try:
            score = score_pipeline(pipeline, directory, seed)[0]
            outcome = {"score": score, "scaled": problem.normalize_score(score), "error": None}
        except Exception as error:  # A failed run is a result.
            outcome = {"score": None, "scaled": 0.0, "error": repr(error.__cause__ or error)}
    return {**outcome, "metric": problem.metric["metric"], "cpu": time.process_time() - start}


def print_report(results):
    scores = results.pivot_table(
        "score", ["dataset", "metric"], ["state", "method"], aggfunc="mean"
    )
    scaled = results.groupby(["state", "method"])["scaled"].mean()
    failed = results.groupby(["state", "method"])["error"].count()
    for state in results["state"].unique():
        print(f"\n| {state} | Metric | {' | '.join(METHODS)} |\n|---|---|{'--:|' * len(METHODS)}")
        rows = [(*key, row) for key, row in scores[state].iterrows()]
        rows += [("Mean", "common scale", scaled[state]), ("Failed runs", "", failed[state])]
        for name, metric, row in rows:
            figures = (
                f"{row[method]:.4g}" if pd.notna(row.get(method)) else "" for method in METHODS
            )
            print(f"| {name} | {metric} | {' | '.join(figures)} |")
    if {(state, "Common") for state in STATES} <= set(scaled.index):
        floor = scaled["messy", "Common"]
        lost = scaled["clean", "Common"] - floor
        print(f"\nOn messy data, Common loses {lost:.4f}.")
        for method in scaled["messy"].index.intersection(["Simon", "Simon+parser"]):
            print(f"{method} recovers {(scaled['messy', method] - floor) / lost:.0%}.")
    print(f"{len(results)} runs took {results['cpu'].sum():.0f} CPU-seconds.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--datasets", nargs="+", help="default: all")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--states", nargs="+", choices=STATES, default=STATES)
    options = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)

    names = options.datasets or [
        directory.name
        for directory in sorted(options.data.iterdir())
        if TabularProblem.is_supported(directory)
    ]
    problems = {name: TabularProblem(options.data / name) for name in names}
    fields = ("seed", "dataset", "state", "method")
    options.results.touch()
    records = map(json.loads, options.results.read_text().splitlines())
    done = {tuple(record[field] for field in fields): record for record in records}
    requested = list(
        itertools.product(range(options.seeds), names, options.states, options.methods)
    )
    for key in requested:
        seed, name, state, method = key
        if key not in done:
            done[key] = {
                **dict(zip(fields, key)),
                **run_pipeline(problems[name], state, method, seed),
            }
            with options.results.open("a") as results:
                print(json.dumps(done[key]), file=results)
    print_report(pd.DataFrame([done[key] for key in requested]))


if __name__ == "__main__":
    main()

"""AlphaD3M, a real TA2 system, searching for pipelines on untyped datasets with our profiler.

The search runs in this process: no server is started. It needs an environment of its own:

uv venv -p 3.8 .venv-alphad3m
uv pip install -p .venv-alphad3m -r benchmarks/d3m_alphad3m.txt
.venv-alphad3m/bin/python benchmarks/d3m_alphad3m.py DATA/d3m
"""

import argparse
import contextlib
import io
import logging
import os
import re
import signal
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from d3m import index
from d3m_downstream import TabularProblem
from simon.d3m import pipelines
from simon.d3m import semantic_types as st
from simon.d3m.problems import MAIN_TABLE, load_problem

PROFILER = f"d3m.primitives.{pipelines.DATASET_PROFILER}"
TEMPLATE = {"steps": [{"type": "PRIMITIVE", "primitive": {"python_path": PROFILER}}]}
"""The steps that AlphaD3M puts before each pipeline that it tries."""
SETTINGS = {"use_automatic_grammar": False, "include_primitives": [], "exclude_primitives": []}
FOLDS = {"method": "K_FOLD", "number_of_folds": "2", "shuffle": "true"}
# The grammar names this one outright, and its package is not among the D3M primitives installed.
ABSENT_STEP = "'d3m.primitives.data_transformation.to_numeric.DSBOX'"


class Scorer:
    """Replaces the pipe from AlphaD3M's search to the process that scores its pipelines."""

    def __init__(self, database_path, dataset_uri, problem, timeout):
        from alphad3m.schema import database

        self.session = database.connect(database_path)[1]()
        self.dataset_uri, self.problem = dataset_uri, problem
        self.scored, self.failure_count = [], 0
        self.deadline = time.monotonic() + timeout

    def send(self, message):
        if time.monotonic() > self.deadline:
            raise SystemExit
        self.pipeline_id = message[1]

    def recv(self):
        from alphad3m.pipeline_operations.pipeline_score import calculate_scores
        from alphad3m.schema import database

        pipeline = self.session.query(database.Pipeline).get(self.pipeline_id)
        assert PROFILER in {module.name for module in pipeline.modules}
        metrics = self.problem["problem"]["performance_metrics"]
        try:
            folds = calculate_scores(pipeline, self.dataset_uri, None, metrics, self.problem, FOLDS)
        except Exception as error:
            if time.monotonic() > self.deadline:  # d3m's runtime has swallowed the alarm's exit.
                raise SystemExit from error
            logging.getLogger("search").info("%s: %s", pipeline.origin, describe_error(error))
            self.failure_count += 1
            return None
        metric = metrics[0]["metric"]
        score = np.mean([fold[metric.name] for fold in folds.values()])
        self.scored.append((metric.normalize(score), score, pipeline.origin))
        return score


def describe_error(error):
    """The root cause. AlphaD3M's message is the chain of tracebacks, in which that comes first."""
    match = re.search(r"^[\w.]+Error: .*", str(error), re.MULTILINE)
    return match[0] if match else repr(error)


def build_data_profile(dataset):
    """What AlphaD3M would ask its own profiler, to shape the search, answered by ours."""
    primitive_class = index.get_primitive(PROFILER)
    profiler = primitive_class(hyperparams=primitive_class.metadata.get_hyperparams().defaults())
    typed = profiler.fit_multi_produce(produce_methods=["produce"], inputs=dataset).values[
        "produce"
    ]

    def find_columns(*semantic_types):
        return typed.metadata.list_columns_with_semantic_types(semantic_types, at=(MAIN_TABLE,))

    return {
        "semantictypes_indices": {},
        "only_attribute_types": {st.CATEGORICAL} if find_columns(st.CATEGORICAL) else set(),
        "exclude_columns": find_columns(st.TEXT, st.UNKNOWN),
        "missing_values": True,
        "large_rows": False,
    }


def search_pipelines(directory, timeout):
    from alphad3m.pipeline_synthesis.setup_search import generate_pipelines

    dataset, problem = load_problem(directory)
    uri, database_path = (directory / "datasetDoc.json").as_uri(), directory / "search.sqlite3"
    scorer = Scorer(database_path, uri, problem, timeout)
    # When its time is up the search exits, from an alarm.
    with contextlib.suppress(SystemExit), contextlib.redirect_stdout(io.StringIO()):
        generate_pipelines(
            task_keywords=list(problem["problem"]["task_keywords"]),
            dataset=uri,
            metrics=problem["problem"]["performance_metrics"],
            problem=problem,
            targets=None,
            features=None,
            hyperparameters=SETTINGS,
            metadata=build_data_profile(dataset),
            pipeline_template=TEMPLATE,
            time_bound=timeout,
            msg_queue=scorer,
            db_filename=database_path,
        )
    signal.alarm(0)
    return scorer


def prepare_alphad3m(temporary_directory):
    (temporary_directory / "temp").mkdir()
    os.environ["D3MOUTPUTDIR"] = str(temporary_directory)  # Read on import.
    from alphad3m import grammar_loader

    grammar = Path(grammar_loader.BASE_GRAMMAR_PATH).read_text().replace(ABSENT_STEP, "")
    grammar_loader.BASE_GRAMMAR_PATH = temporary_directory / "grammar.bnf"
    grammar_loader.BASE_GRAMMAR_PATH.write_text(grammar)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--datasets", nargs="+", default=["185_baseball", "38_sick", "196_autoMpg"])
    parser.add_argument("--seconds", type=int, default=60, help="for each dataset")
    parser.add_argument(
        "--verbose", action="store_true", help="log the cause of each failed pipeline"
    )
    options = parser.parse_args()
    logging.basicConfig(level=logging.ERROR)
    logging.getLogger("search").setLevel(logging.INFO if options.verbose else logging.ERROR)

    with TemporaryDirectory() as temporary_directory:
        prepare_alphad3m(Path(temporary_directory))
        print(
            "| Dataset | Scored | Failed | Metric | Best | Its steps |\n|---|--:|--:|---|--:|---|"
        )
        for name in options.datasets:
            problem = TabularProblem(options.data / name)
            problem.write(Path(temporary_directory, name))
            scorer = search_pipelines(Path(temporary_directory, name), options.seconds)
            _, best, steps = max(scorer.scored, default=(0, np.nan, ""))
            counts = f"{len(scorer.scored)} | {scorer.failure_count}"
            print(
                f"| {name} | {counts} | {problem.metric['metric']} | {best:.4g} | {steps} |",
                flush=True,
            )


if __name__ == "__main__":
    main()

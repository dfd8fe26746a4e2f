"""Running a pipeline on a problem with D3M's reference runtime, in this process."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path

from d3m import runtime
from d3m.contrib.pipelines import SCORING_PIPELINE_PATH, TRAIN_TEST_TABULAR_SPLIT_PIPELINE_PATH
from d3m.metadata.base import Context
from d3m.metadata.pipeline import Pipeline, get_pipeline
from d3m.metadata.pipeline_run import PipelineRun, RuntimeEnvironment

from simon.d3m.problems import load_problem


def score_pipeline(
    pipeline: Pipeline, directory: Path, seed: int = 0
) -> tuple[float, list[PipelineRun]]:
    """Fit on a random three quarters of the rows, and score the rest by the problem's metric."""
    dataset, problem = load_problem(directory)
    scores, results = runtime.evaluate(
        pipeline,
        [dataset],
        problem_description=problem,
        metrics=runtime.get_metrics_from_problem_description(problem),
        data_pipeline=_load_standard_pipeline(TRAIN_TEST_TABULAR_SPLIT_PIPELINE_PATH),
        data_params={"shuffle": "true"},
        scoring_pipeline=_load_standard_pipeline(SCORING_PIPELINE_PATH),
        random_seed=seed,
        data_random_seed=seed,
        context=Context.TESTING,
        runtime_environment=_build_environment(),
    )
    results.check_success()
    return float(scores[0]["value"][0]), list(results.pipeline_runs)


def fit_pipeline(pipeline: Pipeline, directory: Path) -> list[PipelineRun]:
    """Fit a pipeline that predicts nothing."""
    dataset, problem = load_problem(directory)
    *_, result = runtime.fit(
        pipeline,
        [dataset],
        problem_description=problem,
        is_standard_pipeline=False,
        context=Context.TESTING,
        runtime_environment=_build_environment(),
    )
    result.check_success()
    return [result.pipeline_run]


@lru_cache(maxsize=None)
def _load_standard_pipeline(path: str) -> Pipeline:
    return get_pipeline(path)


def _build_environment() -> RuntimeEnvironment:
    """An environment without details of the host, because the run records are published."""
    return RuntimeEnvironment(
        worker_id="simon",
        cpu_resources={},
        memory_resources={},
        gpu_resources={},
    )

"""Writes `primitive.json`, `pipelines/` and `annotations/`: `python -m simon.d3m.generate`."""

from __future__ import annotations

import gzip
import json
import logging
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Callable

import d3m
from d3m.metadata.pipeline import Pipeline
from d3m.utils import yaml_dump_all

from simon._utils.files import write_atomically
from simon.d3m import pipelines, samples
from simon.d3m.profiler import SimonProfiler
from simon.d3m.runs import fit_pipeline, score_pipeline


@dataclass(frozen=True)
class Example:
    """A pipeline, and a problem that it runs on."""

    build_pipeline: Callable[[str], Pipeline]
    """Builds the pipeline, given its name."""
    write_problem: Callable[[Path], None]
    predicts: bool = True


_classification = partial(pipelines.build_prediction_pipeline, task="classification")
_regression = partial(pipelines.build_prediction_pipeline, task="regression")

EXAMPLES = {
    "annotate": Example(
        pipelines.build_annotation_pipeline, samples.write_shop_outcomes, predicts=False
    ),
    "classification": Example(_classification, samples.write_shop_outcomes),
    "regression": Example(_regression, samples.write_shop_sales),
    "parsed_regression": Example(
        partial(_regression, parser=pipelines.PARSER), samples.write_shop_sales
    ),
    "own_types": Example(
        pipelines.build_custom_label_pipeline, samples.write_labelled_shops, predicts=False
    ),
    "dataset_classification": Example(
        partial(_classification, profiler=pipelines.DATASET_PROFILER), samples.write_shop_outcomes
    ),
    "relational_classification": Example(
        partial(_classification, profiler=pipelines.DATASET_PROFILER), samples.write_related_shops
    ),
    "compatible_classification": Example(
        partial(_classification, profiler=pipelines.COMPATIBLE_PROFILER),
        samples.write_shop_outcomes,
    ),
    "text_classification": Example(pipelines.build_text_pipeline, samples.write_shop_reviews),
    "text_confidence": Example(
        partial(pipelines.build_text_pipeline, confidence=True),
        partial(samples.write_shop_reviews, metric="rocAucMacro"),
    ),
}
"""Each primitive is in the index with every pipeline here that uses it."""


def build_descriptions() -> dict[Path, bytes]:
    """The generated files that follow from the code alone, by their path in the project."""
    files = {Path("primitive.json"): _encode_json(SimonProfiler.metadata.to_json_structure())}
    for name, example in EXAMPLES.items():
        pipeline = example.build_pipeline(name)
        description = _encode_json(pipeline.to_json_structure(canonical=True))
        files[Path("pipelines", f"{name}.json")] = description
        for directory, primitive in get_index_directories(pipeline).items():
            files[directory / "primitive.json"] = _encode_json(
                primitive.metadata.to_json_structure()
            )
            files[directory / "pipelines" / f"{pipeline.id}.json"] = description
    return files


def record_runs() -> dict[Path, bytes]:
    """A fresh run of each pipeline. Its times differ from run to run, and its score by model."""
    files = {}
    for name, example in EXAMPLES.items():
        pipeline = example.build_pipeline(name)
        with TemporaryDirectory() as temporary_directory:
            problem = Path(temporary_directory, name)
            example.write_problem(problem)
            runs = (
                score_pipeline(pipeline, problem)[1]
                if example.predicts
                else fit_pipeline(pipeline, problem)
            )
        record = yaml_dump_all([run.to_json_structure() for run in runs])
        for directory in get_index_directories(pipeline):
            files[directory / "pipeline_runs" / f"{name}.yml.gz"] = gzip.compress(
                record.encode(), mtime=0
            )
    return files


def get_index_directories(pipeline: Pipeline) -> dict[Path, Any]:
    """Our primitives in a pipeline, by their directory in D3M's primitive index."""
    directories = {}
    for step in pipeline.steps:
        if step.primitive.__module__.startswith("simon."):
            metadata = step.primitive.metadata.query()
            parts = metadata["source"]["name"], metadata["python_path"], metadata["version"]
            directories[Path("annotations", f"v{d3m.__version__}", *parts)] = step.primitive
    return directories


def main() -> None:
    if not Path("primitives", "simon").is_dir():
        raise SystemExit("run this in SIMON's directory")
    logging.basicConfig(level=logging.ERROR)
    files = {**build_descriptions(), **record_runs()}
    for directory in ("annotations", "pipelines"):
        shutil.rmtree(directory, ignore_errors=True)
    for path, content in files.items():
        with write_atomically(path) as temporary_path:
            temporary_path.write_bytes(content)


def _encode_json(structure: Any) -> bytes:
    return (json.dumps(structure, indent=2) + "\n").encode()


if __name__ == "__main__":
    main()

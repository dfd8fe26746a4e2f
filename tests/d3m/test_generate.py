"""The generated files, against the code and D3M's own validators and runtime."""

import gzip
import json
import re
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import pandas as pd
import pytest
from d3m import cli
from d3m.contrib.pipelines import TRAIN_TEST_TABULAR_SPLIT_PIPELINE_PATH
from d3m.utils import yaml_load_all
from simon.d3m import generate
from simon.d3m.runs import score_pipeline

ROOT = Path(__file__).parents[2]
INDEX = sorted(ROOT.glob("annotations/*/*/*/*"))
PREDICTING = [name for name, example in generate.EXAMPLES.items() if example.predicts]


def build_arguments(name, command, directory):
    """For D3M's command line: run an example on its problem, with a quarter held out."""
    problem = directory / name
    generate.EXAMPLES[name].write_problem(problem)
    arguments = ["runtime", command, "-p", ROOT / "pipelines" / f"{name}.json"]
    arguments += ["-r", problem / "problemDoc.json"]
    if command == "fit-score":
        arguments += ["-d", TRAIN_TEST_TABULAR_SPLIT_PIPELINE_PATH, "-c", directory / "scores.csv"]
    arguments += ["-I" if command == "fit-score" else "-i", problem / "datasetDoc.json"]
    return list(map(str, arguments))


@pytest.mark.slow
def test_generated_files_match_code():
    stored = [
        *ROOT.glob("annotations/**/*.json"),
        *ROOT.glob("pipelines/*"),
        ROOT / "primitive.json",
    ]
    found = {path.relative_to(ROOT): json.loads(path.read_bytes()) for path in stored}
    expected = {
        path: json.loads(content) for path, content in generate.build_descriptions().items()
    }
    assert found == expected, "run `python -m simon.d3m.generate`"


@pytest.mark.slow
def test_index_has_every_primitive_and_its_runs():
    points = distribution("simon-primitives").entry_points
    paths = {f"d3m.primitives.{point.name}" for point in points if point.group == "d3m.primitives"}
    assert {directory.parent.name for directory in INDEX} == paths
    for directory in INDEX:
        digests = {
            json.loads(path.read_bytes())["digest"] for path in directory.glob("pipelines/*")
        }
        records = [
            gzip.decompress(path.read_bytes()).decode() for path in directory.glob("*_runs/*")
        ]
        runs = [run for record in records for run in yaml_load_all(record)]
        assert {run["pipeline"]["digest"] for run in runs} == digests != set()
        assert {run["status"]["state"] for run in runs} == {"SUCCESS"}
        assert not re.search(r"file:/|/tmp/|/home/|site-packages", "".join(records))


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        ("primitive", "primitive.json"),
        ("primitive", "annotations/**/primitive.json"),
        ("pipeline", "pipelines/*.json"),
        ("pipeline-run", "annotations/**/*.yml.gz"),
    ],
)
@pytest.mark.slow
def test_generated_files_pass_d3m_validators(kind, pattern, capsys):
    paths = [str(path) for path in ROOT.glob(pattern)]
    cli.main(["d3m", kind, "validate", "--list", *paths])
    assert capsys.readouterr().out.splitlines() == paths != []


@pytest.mark.slow
def test_runtime_command_scores_classification_pipeline(tmp_path):
    command = [
        sys.executable,
        "-m",
        "d3m",
        *build_arguments("classification", "fit-score", tmp_path),
    ]
    subprocess.run(command, check=True, cwd=tmp_path)
    assert pd.read_csv(tmp_path / "scores.csv")["value"][0] > 0.7


@pytest.mark.parametrize("name", [name for name in PREDICTING if name != "classification"])
@pytest.mark.slow
def test_prediction_pipeline_learns_from_untyped_data(name, tmp_path):
    cli.main(["d3m", *build_arguments(name, "fit-score", tmp_path)])
    assert pd.read_csv(tmp_path / "scores.csv")["value"][0] > 0.5


@pytest.mark.parametrize(
    ("name", "column", "semantic_type"),
    [
        ("annotate", "opened", "http://schema.org/DateTime"),
        ("own_types", "newest", "urn:simon:label:product_code"),
    ],
)
@pytest.mark.slow
def test_annotation_pipeline_writes_types(name, column, semantic_type, tmp_path):
    cli.main(["d3m", *build_arguments(name, "fit", tmp_path), "-E", str(tmp_path / "steps")])
    entries = json.loads((tmp_path / "steps" / "outputs.0" / "metadata.json").read_text())
    (found,) = (each["metadata"] for each in entries if each["metadata"].get("name") == column)
    assert semantic_type in found["semantic_types"]


@pytest.mark.slow
def test_parser_improves_score_with_money_column(tmp_path):
    scores = []
    for name in ("regression", "parsed_regression"):
        generate.EXAMPLES[name].write_problem(tmp_path / name)
        scores.append(
            score_pipeline(generate.EXAMPLES[name].build_pipeline(name), tmp_path / name)[0]
        )
    assert scores[1] > scores[0] + 0.1

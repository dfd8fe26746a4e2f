import json

import pandas as pd
import pytest
from d3m import cli, utils
from d3m.contrib.pipelines import TRAIN_TEST_TABULAR_SPLIT_PIPELINE_PATH
from d3m.metadata.pipeline import Pipeline, Resolver
from simon.d3m import migrate, pipelines, samples
from simon.d3m import semantic_types as st

ORIGINAL = {
    "id": "d2fa8df2-6517-3c26-bafc-87b701c4043a",
    "version": "1.2.3",
    "python_path": "d3m.primitives.data_cleaning.column_type_profiler.Simon",
    "name": "simon",
    "digest": "0" * 64,
}
PHONE = "https://metadata.datadrivendiscovery.org/types/AmericanPhoneNumber"


def build_original_pipeline(**hyperparams):
    """The original primitive between D3M's loader and parser, followed by XGBoost."""
    builder = pipelines.PipelineBuilder("original", "A pipeline for the original primitive.")
    table = builder.add("data_transformation.dataset_to_dataframe.Common", inputs=builder.dataset)
    parsed = builder.add(
        pipelines.COMMON_PARSER, inputs=builder.add(pipelines.PROFILER, inputs=table)
    )
    predicted = builder.add("classification.xgboost_gbtree.Common", inputs=parsed, outputs=parsed)
    description = builder.build(builder.add_predictions(predicted, table)).to_json_structure()
    description["steps"][1]["primitive"] = ORIGINAL
    description["steps"][1]["hyperparams"] = {
        name: {"type": "VALUE", "data": value} for name, value in hyperparams.items()
    }
    return {**description, "digest": utils.compute_digest(description)}


def load_strictly(description):
    resolver = Resolver(strict_resolving=True, strict_digest=True, load_all_primitives=False)
    return Pipeline.from_json_structure(description, resolver=resolver, strict_digest=True)


@pytest.mark.slow
def test_runtime_scores_migrated_pipeline(tmp_path):
    detected = [st.BOOLEAN, st.CATEGORICAL, st.INTEGER, st.FLOAT, st.ATTRIBUTE, st.FILE_NAME, PHONE]
    original = build_original_pipeline(
        max_rows=100, p_threshold=0.5, detect_semantic_types=detected
    )
    path, problem = tmp_path / "pipeline.json", tmp_path / "shops"
    path.write_text(json.dumps(original))
    migrate.main([str(path), "-o", str(path)])
    samples.write_shop_outcomes(problem)
    arguments = ["runtime", "fit-score", "-p", path, "-r", problem / "problemDoc.json"]
    arguments += ["-d", TRAIN_TEST_TABULAR_SPLIT_PIPELINE_PATH, "-I", problem / "datasetDoc.json"]
    cli.main(["d3m", *map(str, arguments), "-c", str(tmp_path / "scores.csv")])
    assert pd.read_csv(tmp_path / "scores.csv")["value"][0] > 0.7


def test_migrate_changes_only_the_original_step():
    original = build_original_pipeline(overwrite=True, p_threshold=0.8)
    migrated = migrate.migrate_pipeline(original)
    assert original["steps"][1]["primitive"] == ORIGINAL
    assert load_strictly(migrated).steps[1].hyperparams["p_threshold"]["data"] == 0.8
    migrated["steps"][1]["primitive"] = ORIGINAL
    assert {**migrated, "digest": original["digest"]} == original


def test_migrate_removes_fields_of_version_1_2_2(caplog):
    original = build_original_pipeline(max_chars=20)
    arguments = original["steps"][1]["arguments"]
    arguments["outputs"] = arguments["inputs"]
    load_strictly(migrate.migrate_pipeline(original)).check()
    assert "'max_chars'" in caplog.text


def test_migrate_rewrites_nested_subpipeline():
    inner = build_original_pipeline(overwrite=True)
    step = {
        "type": "SUBPIPELINE",
        "pipeline": inner,
        "inputs": [{"data": "inputs.0"}],
        "outputs": [{"id": "predictions"}],
    }
    outer = {**inner, "steps": [step], "outputs": [{"data": "steps.0.predictions"}]}
    nested = load_strictly(migrate.migrate_pipeline(outer)).steps[0].pipeline
    assert nested.steps[1].primitive.__name__ == "SimonCompatibleProfiler"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not a D3M pipeline"),
        ("[1]", "not a D3M pipeline"),
        ('{"steps": []}', "no step names"),
    ],
)
def test_command_rejects_other_files(tmp_path, content, cause):
    (tmp_path / "bad.json").write_text(content)
    with pytest.raises(SystemExit, match=f"bad.json: {cause}"):
        migrate.main([str(tmp_path / "bad.json")])


def test_migrate_rejects_invalid_hyperparameter():
    with pytest.raises(ValueError, match=r"step 1: .*max_rows"):
        migrate.migrate_pipeline(build_original_pipeline(max_rows=5))

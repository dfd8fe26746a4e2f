"""Stored model directories and pickled classifiers load and return the recorded answers."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import simon

STORED = Path(__file__).parent
EXPECTED = json.loads((STORED / "expected-1.json").read_bytes())
CUSTOM = json.loads((STORED / "custom-labels-1.json").read_bytes())


@pytest.fixture
def custom_model_directory(tmp_path):
    """`columns-custom-1` holds only the files that differ from those of `columns-1`."""
    for name in ("columns-1", "columns-custom-1"):
        shutil.copytree(STORED / name, tmp_path / "model", dirs_exist_ok=True)
    return tmp_path / "model"


def load_pickle(name):
    return pickle.loads((STORED / "pickles-1" / f"{name}.pickle").read_bytes())


def assert_custom_labels_match(model, expected_columns):
    """In these models `version` means an edition's name, and `iban` an internal account code."""
    annotation = simon.annotate(CUSTOM["table"], model=model)
    for name, expected in expected_columns.items():
        column = annotation[name]
        scores = {label: column.scores[label] for label in {"iban", "version"} & {*column.labels}}
        assert scores == pytest.approx(expected["scores"], abs=0.01), name
        if scores:
            assert (column.type, column.misfit_count) == (expected["type"], 0), name


def test_column_model_returns_recorded_annotation():
    expected = simon.TableAnnotation.load(STORED / "annotation-1.json")
    actual = simon.annotate(EXPECTED["table"], model=STORED / "columns-1")
    assert "sku" in actual["article"].labels
    for expected_column, actual_column in zip(expected, actual):
        assert actual_column.type == expected_column.type
        assert actual_column.scores == pytest.approx(expected_column.scores, abs=0.01)


def test_custom_labels_keep_their_meaning_when_a_built_in_label_has_their_name(
    custom_model_directory,
):
    assert_custom_labels_match(custom_model_directory, CUSTOM["columns-custom-1"])


def test_custom_labels_survive_saving_again(custom_model_directory, tmp_path):
    simon.ColumnClassifier.load(custom_model_directory).save(tmp_path / "copy")
    assert_custom_labels_match(tmp_path / "copy", CUSTOM["columns-custom-1"])


def test_custom_labels_survive_fitting_another_label(custom_model_directory):
    examples = [[f"bay {start + row}/west" for row in range(20)] for start in range(0, 500, 100)]
    model = simon.ColumnClassifier.load(custom_model_directory).fit(examples, [["bay"]] * 5)
    annotation = simon.annotate(CUSTOM["table"], model=model)
    for name, expected in CUSTOM["columns-custom-1"].items():
        assert {"iban", "version"} & {*annotation[name].labels} == {*expected["scores"]}, name


def test_pickled_column_classifier_returns_recorded_labels():
    assert_custom_labels_match(load_pickle("column_classifier"), CUSTOM["column_classifier"])


@pytest.mark.parametrize(
    "load_model",
    [lambda: simon.TextClassifier.load(STORED / "text-1"), lambda: load_pickle("text_loaded")],
    ids=["directory", "pickle"],
)
def test_text_model_returns_recorded_scores(load_model):
    model = load_model()
    scores = model.predictions(EXPECTED["documents"]).scores
    np.testing.assert_allclose(scores, EXPECTED["scores"], atol=1e-4)
    assert list(map(set, model.predict(EXPECTED["documents"]))) == [
        {"fiction", "crime"},
        {"advice", "baking"},
    ]


def test_pickled_text_classifier_predicts_and_fits_again():
    expected = json.loads((STORED / "pickles-1" / "text_fitted.json").read_bytes())
    model = load_pickle("text_fitted")
    assert list(model.labels) == expected["labels"]
    scores = model.predictions(expected["documents"]).scores
    np.testing.assert_allclose(scores, expected["scores"], atol=1e-4)
    assert model.predict(expected["documents"]) == expected["predicted"]

    model.fit(expected["training_documents"], expected["training_labels"])
    assert model.predict(expected["documents"]) == expected["predicted"]

import json
import pickle
import time

import pandas as pd
import pytest

pytest.importorskip("d3m")

from d3m import exceptions, runtime
from d3m.metadata.base import ALL_ELEMENTS, Context
from simon.d3m import semantic_types as st
from simon.d3m.pipelines import build_text_pipeline
from simon.d3m.problems import MAIN_TABLE, load_problem, write_problem
from simon.d3m.runs import score_pipeline
from simon.d3m.text_classifier import Hyperparams, SimonTextClassifier


def make_table(documents, labels):
    """D3M's layout: a row for each label of each document."""
    pairs = enumerate(zip(documents, labels))
    return pd.DataFrame(
        {"d3mIndex": index, **fields, "topic": label}
        for index, (fields, entry) in pairs
        for label in entry
    )


@pytest.fixture
def frame(make_documents, tmp_path):
    table = make_table(*make_documents([["tennis"], ["bread"]], 20))
    write_problem(tmp_path, {MAIN_TABLE: table}, "topic", "classification", {"metric": "accuracy"})
    dataset, _ = load_problem(tmp_path)
    frame = dataset[MAIN_TABLE]
    frame.metadata = dataset.metadata.copy_to(frame.metadata, (MAIN_TABLE,))
    frame.metadata = frame.metadata.add_semantic_type((ALL_ELEMENTS, 3), st.TRUE_TARGET)
    return frame


def create_primitive(frame, **changes):
    primitive = SimonTextClassifier(hyperparams=Hyperparams.defaults().replace(changes))
    primitive.set_training_data(inputs=frame, outputs=frame)
    return primitive


def fit_primitive(frame, **changes):
    primitive = create_primitive(frame, **changes)
    primitive.fit()
    return primitive


@pytest.mark.slow
def test_pipeline_outputs_one_row_per_predicted_label(make_documents, tmp_path):
    table = make_table(*make_documents([["sport"], ["food"], ["bread", "sport"]], 90))
    index = {"d3mIndex": {"colType": "integer", "role": ["multiIndex"]}}
    metric = {"metric": "f1Micro"}
    write_problem(tmp_path, {MAIN_TABLE: table}, "topic", "classification", metric, index)
    dataset, problem = load_problem(tmp_path)
    _, predicted, result = runtime.fit(
        build_text_pipeline("text"), [dataset], problem_description=problem, context=Context.TESTING
    )
    result.check_success()
    expected = table[["d3mIndex", "topic"]].astype(str)
    assert sorted(predicted.values.tolist()) == sorted(expected.values.tolist())


@pytest.mark.slow
def test_pipeline_reads_documents_from_files(make_documents, tmp_path):
    table = make_table(*make_documents([["sport"], ["food"]], 40)).drop(columns="title")
    (tmp_path / "text").mkdir()
    for index, body in enumerate(table["body"]):
        (tmp_path / "text" / f"{index}.txt").write_text(body, encoding="utf-8")
    table["body"] = [f"{index}.txt" for index in table.index]
    refers = {"refersTo": {"resID": "0", "resObject": "item"}}
    column = {"body": {"colType": "string", "role": ["attribute"], **refers}}
    metric = {"metric": "accuracy"}
    write_problem(tmp_path, {MAIN_TABLE: table}, "topic", "classification", metric, column)
    description = json.loads((tmp_path / "datasetDoc.json").read_text())
    files = {"resPath": "text/", "resType": "text", "resFormat": {"text/plain": ["txt"]}}
    description["dataResources"].insert(0, {"resID": "0", **files, "isCollection": True})
    (tmp_path / "datasetDoc.json").write_text(json.dumps(description))
    assert score_pipeline(build_text_pipeline("text"), tmp_path)[0] == 1


def test_primitive_uses_text_columns_and_pickles(frame):
    primitive = pickle.loads(pickle.dumps(fit_primitive(frame)))
    assert primitive.get_params()["model"]["settings"]["fields"] == ["title", "body"]
    outputs = primitive.produce(inputs=frame).value
    assert outputs.values.tolist() == frame[["d3mIndex", "topic"]].values.tolist()
    assert outputs.metadata.list_columns_with_semantic_types([st.PREDICTED_TARGET]) == [1]


def test_produce_outputs_deepest_label(frame):
    primitive = fit_primitive(frame, hierarchy={"tennis": "sport", "bread": "food"})
    assert primitive.produce(inputs=frame).value["topic"].tolist() == frame["topic"].tolist()


def test_produce_raises_before_fit(frame):
    with pytest.raises(exceptions.PrimitiveNotFittedError):
        SimonTextClassifier(hyperparams=Hyperparams.defaults()).produce(inputs=frame)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("choices", "metric"),
    [([["sport"], ["food"]], "rocAuc"), ([["sport"], ["food"], ["bread"]], "rocAucMacro")],
)
def test_confidence_pipeline_scores_roc_auc(make_documents, tmp_path, choices, metric):
    table = make_table(*make_documents(choices, 60))
    write_problem(tmp_path, {MAIN_TABLE: table}, "topic", "classification", {"metric": metric})
    assert score_pipeline(build_text_pipeline("text", confidence=True), tmp_path)[0] == 1


def test_produce_confidence_outputs_every_label_of_every_document(frame):
    outputs = fit_primitive(frame).produce_confidence(inputs=frame).value
    assert list(outputs.columns) == ["d3mIndex", "topic", "confidence"]
    assert outputs.metadata.list_columns_with_semantic_types([st.PRIMARY_MULTI_KEY]) == [0]
    outputs.metadata.check(outputs)
    scores = pd.DataFrame(outputs).pivot(*outputs.columns).loc[frame["d3mIndex"]]
    assert scores.idxmax(axis=1).tolist() == frame["topic"].tolist()
    assert scores.sum(axis=1).tolist() == pytest.approx([1] * len(frame))


def test_fit_raises_on_timeout_and_leaves_primitive_usable(frame):
    primitive, start = create_primitive(frame), time.monotonic()
    with pytest.raises(TimeoutError):
        primitive.fit(timeout=1e-4)
    assert time.monotonic() - start < 1
    assert primitive.get_params()["model"] is None
    result = primitive.fit(timeout=600, iterations=3)
    assert (result.has_finished, result.iterations_done) == (True, None)
    with pytest.raises(TimeoutError):
        primitive.produce(inputs=frame, timeout=-1)


@pytest.mark.slow
def test_fit_continues_network_after_timeout_and_iterations(frame, monkeypatch):
    pytest.importorskip("tensorflow")
    settings = {"filters": 4, "dimensions": 4, "epochs": 9}
    primitive = create_primitive(frame, model="cnn", settings=settings, epochs=3)
    with monkeypatch.context() as patch:
        patch.setattr("simon.training.text.control._ITERATION_FRACTION", 0)
        results = [primitive.fit(timeout=600)]
    results += [primitive.fit(iterations=2) for _ in range(3)]
    progress = [(result.iterations_done, result.has_finished) for result in results]
    assert progress == [(0, False), (2, False), (1, True), (0, True)]


@pytest.mark.parametrize("model", ["cnn-a", "characters", "ngrams"])
def test_sampled_hyperparameters_are_valid_settings(frame, model):
    tunable = {
        name: hyperparameter
        for name, hyperparameter in Hyperparams.configuration.items()
        if any(uri.endswith("TuningParameter") for uri in hyperparameter.semantic_types)
    }
    for seed in range(10):
        values = {name: tunable[name].sample(seed) for name in tunable}
        primitive = create_primitive(frame, model=model, **values)
        settings = primitive._create_classifier()._settings[model]
        if model == "cnn-a":
            assert settings.filters == (values["filters"] or 560)
    with pytest.raises(exceptions.InvalidArgumentValueError):
        Hyperparams.defaults().replace({"filters": 2001})

import pickle

import numpy as np
import pandas as pd
import pytest
from simon import SimonError, TextClassifier
from simon.text.decision import Task
from simon.training.text import control
from simon.training.text.fitting import fit_ensemble_weights

FLAT = [["sport"], ["food"]]
TREE = {"tennis": "sport", "bread": "food"}


@pytest.fixture(scope="module")
def flat_classifier(make_documents):
    return TextClassifier().fit(*make_documents(FLAT))


@pytest.mark.parametrize("model", ["ngrams", "svm", "kernel", ["ngrams", "svm"]])
@pytest.mark.parametrize("choices", [FLAT, [["sport"], ["food"], ["bread", "sport"], []]])
def test_fit_learns_single_and_multiple_labels(make_documents, model, choices):
    classifier = TextClassifier(model).fit(*make_documents(choices, 120))
    documents, labels = make_documents(choices, 20, seed=1)
    assert list(map(sorted, classifier.predict(documents))) == labels


def test_predict_includes_ancestors(make_documents):
    choices = [["tennis"], ["sport"], ["bread"]]
    classifier = TextClassifier(hierarchy=TREE).fit(*make_documents(choices))
    predicted = classifier.predict(make_documents(choices, 3, seed=1)[0])
    assert list(map(set, predicted)) == [{"sport", "tennis"}, {"sport"}, {"food", "bread"}]


def test_single_label_scores_sum_to_one(flat_classifier, make_documents):
    scores = flat_classifier.predictions(make_documents(FLAT, 5)[0]).scores
    np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-6)


def test_save_and_pickle_preserve_scores(flat_classifier, make_documents, tmp_path):
    documents, _ = make_documents(FLAT, 5, seed=1)
    flat_classifier.save(tmp_path / "model")
    for copy in (
        TextClassifier.load(tmp_path / "model"),
        pickle.loads(pickle.dumps(flat_classifier)),
    ):
        assert (
            copy.predictions(documents).scores == flat_classifier.predictions(documents).scores
        ).all()


def test_fit_is_deterministic(flat_classifier, make_documents):
    assert (
        TextClassifier().fit(*make_documents(FLAT)).contents.settings
        == flat_classifier.contents.settings
    )


def test_fit_accepts_strings_and_data_frames(make_documents):
    documents, labels = make_documents(FLAT)
    frame, names = pd.DataFrame(documents), pd.Series([label for (label,) in labels])
    by_frame = TextClassifier(fields=["body"]).fit(frame, names)
    by_strings = TextClassifier().fit(frame["body"], names)
    for classifier in (by_frame, by_strings):
        assert classifier.predict(["a goal", "the oven"]) == FLAT


def test_fit_uses_code_prefixes():
    documents = [
        {"body": "a book", "isbn": f"978{index % 2}{index * 7919:09}"} for index in range(40)
    ]
    classifier = TextClassifier().fit(documents, ["even", "odd"] * 20)
    new = [{"body": "a book", "isbn": isbn} for isbn in ("9780555555555", "9781555555555")]
    assert classifier.predict(new) == [["even"], ["odd"]]


def test_fit_adds_character_view_when_words_are_uninformative():
    documents = [
        f"note {index} ended" if index % 2 else f"NOTE {index} ENDED" for index in range(40)
    ]
    classifier = TextClassifier().fit(documents, ["loud", "calm"] * 20)
    assert classifier.predict(["NOTE 77", "note 77"]) == [["loud"], ["calm"]]


@pytest.mark.parametrize("model", ["ngrams", "svm", "kernel"])
def test_fit_accepts_empty_documents_and_singleton_labels(model):
    classifier = TextClassifier(model).fit(["goal", "", "oven", None], ["a", "b", "c", "a"])
    assert classifier.predict(["oven"]) == [["c"]]
    assert list(map(len, classifier.predict(["", "\0\ud800"]))) == [1, 1]
    assert classifier.predict([]) == []


def test_fit_warns_on_labels_that_differ_in_case(caplog):
    TextClassifier().fit(["goal", "match", "oven"], ["sport", "Sport", "food"])
    assert "'Sport' and 'sport' are learned as two labels" in caplog.text


def test_fit_skips_and_reports_rare_unlabelled_document(make_documents, caplog):
    documents, labels = make_documents(FLAT, 40)
    classifier = TextClassifier().fit(documents, [[], *labels[1:]])
    assert classifier.contents.settings["one_label"]
    assert "first: document 1" in caplog.text


def test_fit_warns_on_label_only_in_dev(caplog):
    TextClassifier().fit(["goal", "oven"], ["sport", "food"], dev=["bun"], dev_labels=["fod"])
    assert "document 1: no training document has the label 'fod'" in caplog.text


def test_fit_excludes_id_and_label_columns():
    frame = pd.DataFrame({"id": range(4), "text": ["goal", "oven"] * 2, "kind": ["a", "b"] * 2})
    assert TextClassifier().fit(frame, frame["kind"]).fields == ["text"]
    assert TextClassifier(fields="text").fit(frame, frame["kind"]).fields == ["text"]


def test_predictions_ignore_unicode_composition(flat_classifier):
    scores = flat_classifier.predictions(
        [{"title": word, "body": ""} for word in ("über", "u\u0308ber")]
    ).scores
    assert (scores[0] == scores[1]).all()


def test_fit_stops_feature_search_at_stop_time(monkeypatch):
    documents = [f"note {row} ended" if row % 2 else f"NOTE {row} ENDED" for row in range(40)]
    monkeypatch.setattr(control, "_ITERATION_FRACTION", 0)
    settings = TextClassifier().fit(documents, ["loud", "calm"] * 20, timeout=600).contents.settings
    assert not settings["training"]["is_finished"]
    assert [view for view, _ in settings["members"]["ngrams"]["settings"]["views"]] == ["words"]


def test_fit_raises_on_expired_timeout():
    with pytest.raises(TimeoutError, match="timeout=0 seconds"):
        TextClassifier().fit(["goal", "oven"], ["sport", "food"], timeout=0)


def test_fit_ensemble_weights_excludes_harmful_member(flat_classifier):
    targets = np.eye(2, dtype=bool)[[0, 1] * 10]
    scores = [1.0 - targets, targets * 0.2 + 0.4]
    assert fit_ensemble_weights(
        scores, targets, Task.from_targets(targets, flat_classifier.tree)
    ) == [0, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TextClassifier("bert"), "there is no model 'bert'"),
        (lambda: TextClassifier(epochs=3), "ngrams has no setting 'epochs'"),
        (lambda: TextClassifier("cnn", dropout=1), "dropout must be at least 0 and below 1"),
        (lambda: TextClassifier("cnn", regions="3,x"), "regions must be a positive integer"),
        (lambda: TextClassifier("paper-email", max_len=5), "max_len must be at least 20"),
        (lambda: TextClassifier(hierarchy={"a": "b", "b": "a"}), "has a cycle"),
        (lambda: TextClassifier().predict(["a"]), "not fitted"),
        (lambda: TextClassifier().fit("a text", ["x"]), "expected a list of documents"),
        (lambda: TextClassifier().fit(["a", "b"], ["x"]), "one entry per document"),
        (lambda: TextClassifier().fit(["a", "b"], np.eye(2)), "`labels` is a matrix"),
        (lambda: TextClassifier().fit(["a", "b"]), "document 1: the document has no labels"),
        (lambda: TextClassifier().fit(["a", "b"], ["x", "x"]), "nothing to learn"),
        (lambda: TextClassifier().fit(["", " "], ["x", "y"]), "every training document is empty"),
        (lambda: TextClassifier("svm", language="x").fit(["a", "b"], [1, 2]), "no stemmer"),
    ],
)
def test_classifier_raises_on_invalid_arguments(call, message):
    with pytest.raises(SimonError, match=message):
        call()

import random

import numpy as np
import pytest

pytest.importorskip("tensorflow")

import simon
from simon.columns.features.paper import CharacterMatrixEncoder
from simon.columns.labels.builtin import BASE_LABELS
from simon.columns.labels.registry import build_label_tree
from simon.errors import InputError
from simon.training import synthetic
from simon.training.columns import dataset, fine_tuning
from simon.training.columns.network import build_column_network
from simon.training.columns.packaging import package_model
from simon.training.examples import Examples


def generate_columns(pattern, count, seed=0):
    rng = random.Random(seed)
    return [[pattern % rng.randint(1000, 9999) for _ in range(20)] for _ in range(count)]


def predict_labels(columns, model):
    return [set(column.labels) for column in simon.annotate(dict(enumerate(columns)), model, False)]


@pytest.mark.slow
def test_fine_tune_learns_new_labels_corrects_built_in_ones_and_keeps_others(monkeypatch):
    monkeypatch.setitem(fine_tuning.REHEARSAL_COLUMN_COUNTS, "fast", 1500)
    default = simon.ColumnClassifier.load()
    extensions = generate_columns("ext/%d0", 4, seed=1)
    assert not any("phone" in labels for labels in predict_labels(extensions, default))

    examples = generate_columns("AB-%d-S", 5) + generate_columns("ext/%d0", 5)
    model = default.fit(examples, ["sku"] * 5 + ["phone"] * 5, fine_tune=True)

    assert all(
        "sku" in labels for labels in predict_labels(generate_columns("AB-%d-S", 4, seed=1), model)
    )
    assert all("phone" in labels for labels in predict_labels(extensions, model))
    plain = [
        generate_columns("me%d@example.org", 1)[0],
        generate_columns("0.%d", 1)[0],
        ["yes", "no"] * 10,
    ]
    assert predict_labels(plain, model) == predict_labels(plain, default)


def test_fine_tune_raises_if_labels_of_earlier_fit_are_missing():
    fitted = simon.ColumnClassifier.load().fit(generate_columns("AB-%d-S", 3), ["sku"] * 3)
    with pytest.raises(InputError, match=r"would lose the labels of an earlier fit \(sku\)"):
        fitted.fit(generate_columns("%d/x", 3), ["lot"] * 3, fine_tune=True)


@pytest.mark.slow
def test_fit_works_on_paper_network(tmp_path):
    encoder, tree = CharacterMatrixEncoder(max_cells=8), build_label_tree()
    encoded = dataset.encode_columns(synthetic.generate(BASE_LABELS, 100, seed=0), encoder, tree)
    labels = tree.labels[: len(BASE_LABELS)]
    examples = Examples(encoded.inputs, encoded.targets[:, : len(BASE_LABELS)], np.ones(100))
    paper = package_model(
        build_column_network(examples.inputs, len(labels)), encoder, labels, examples, []
    )

    simon.ColumnClassifier(paper.folder).fit(generate_columns("AB-%d-S", 5), ["sku"] * 5).save(
        tmp_path / "model"
    )

    actual = predict_labels(
        generate_columns("AB-%d-S", 1, seed=1) + generate_columns("me%d@example.org", 1),
        tmp_path / "model",
    )
    assert ["sku" in labels for labels in actual] == [True, False]

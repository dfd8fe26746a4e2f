from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("tensorflow")

import simon
from simon.columns.labels.builtin import PAPER_LABELS
from simon.training import synthetic
from simon.training.columns import dataset
from simon.training.columns.network import build_column_network
from simon.training.columns.packaging import restore_weights
from simon.training.examples import build_table

V1_MODEL = Path(__file__).parents[2] / "stored" / "columns-1"


@pytest.mark.slow
@pytest.mark.parametrize("directory", [None, V1_MODEL], ids=["default", "version 1"])
def test_restored_keras_network_matches_onnx_scores(directory):
    model = simon.ColumnClassifier.load(directory)
    labels = model.folder.settings["labels"]
    columns = next(synthetic.generate_tables(PAPER_LABELS, 1, seed=1))
    inputs = dict(dataset.encode_columns(columns, model.encoding, model.tree).inputs)
    network = build_column_network(inputs, len(labels))
    restore_weights(network, model, labels)
    logits = np.asarray(network(inputs)["logits"], np.float64)
    actual = model.scores(build_table(columns))[:, : len(labels)]
    np.testing.assert_allclose(actual, 1 / (1 + np.exp(-logits)), atol=1e-4)

import numpy as np
import pytest

pytest.importorskip("tensorflow")

from simon.columns.features.paper import CHARACTER_COUNT, encode_characters
from simon.models.network import Network
from simon.training.columns.network import build_column_network
from simon.training.export import export_onnx
from tensorflow import keras

COLUMNS = [["red", "green", "red"], ["", "12.5", "green"], ["red", "red", "red"]]
INPUTS = {"cells": np.stack([encode_characters(cells, 20) for cells in COLUMNS])}


@pytest.fixture(scope="module")
def network():
    keras.utils.set_random_seed(0)
    return build_column_network(INPUTS, 4)


def describe_layer(layer):
    if isinstance(layer, keras.layers.Conv1D):
        initializer = type(layer.kernel_initializer).__name__
        return "convolution", layer.filters, layer.kernel_size[0], initializer
    if isinstance(layer, keras.layers.Dropout):
        return "dropout", layer.rate
    if isinstance(layer, keras.layers.MaxPooling1D):
        return "pooling", layer.pool_size[0], tuple(layer.output.shape[1:])
    if isinstance(layer, keras.layers.Bidirectional):
        lstm = layer.forward_layer
        shapes = tuple(layer.input.shape[1:]), layer.output.shape[-1]
        return "lstm", lstm.units, lstm.dropout, lstm.recurrent_dropout, *shapes
    if isinstance(layer, keras.layers.Dense):
        return "dense", layer.units, layer.activation.__name__
    return None


def test_paper_network_has_the_layers_of_section_3_2_5():
    network = build_column_network({"cells": np.zeros((1, 500, 20), np.uint8)}, 18)
    first = next(layer for layer in network.layers if describe_layer(layer))
    assert tuple(first.input.shape[1:]) == (20, CHARACTER_COUNT) == (20, 71)
    assert list(filter(None, map(describe_layer, network.layers))) == [
        ("convolution", 40, 1, "GlorotNormal"),
        ("dropout", 0.1),
        ("pooling", 2, (10, 40)),
        ("convolution", 200, 3, "GlorotNormal"),
        ("dropout", 0.1),
        ("pooling", 2, (4, 200)),
        ("convolution", 1000, 3, "GlorotNormal"),
        ("dropout", 0.1),
        ("pooling", 2, (1, 1000)),
        ("lstm", 256, 0.2, 0.2, (1, 1000), 512),
        ("dropout", 0.3),
        ("lstm", 128, 0.2, 0.2, (500, 512), 256),
        ("dropout", 0.3),
        ("dense", 128, "relu"),
        ("dropout", 0.3),
        ("dense", 18, "linear"),  # The loss and the exported graph apply the sigmoid.
    ]


def test_paper_network_encodes_each_distinct_cell_once(network):
    convolution = next(layer for layer in network.layers if isinstance(layer, keras.layers.Conv1D))
    encoded_cells = keras.Model(network.input, convolution.output)(INPUTS)
    assert len(encoded_cells) == len({"red", "green", "", "12.5"})


def test_paper_network_output_is_independent_of_other_columns_in_batch(network):
    batched = np.asarray(network(INPUTS)["logits"])
    separate = [network({"cells": cells[None]})["logits"][0] for cells in INPUTS["cells"]]
    np.testing.assert_allclose(batched, separate, atol=1e-6)
    assert np.ptp(batched, axis=0).min() > 1e-5


@pytest.mark.slow
def test_exported_paper_network_matches_keras(network):
    exported = Network(export_onnx(network, INPUTS, ["logits"]))
    np.testing.assert_allclose(exported.run(INPUTS, "logits"), network(INPUTS)["logits"], atol=1e-6)

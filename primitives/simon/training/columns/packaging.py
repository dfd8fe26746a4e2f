"""Conversions between a Keras network and the model directory that serves it."""

from __future__ import annotations

from typing import Any, Collection, Sequence

import numpy as np
from tensorflow import keras

from simon.columns.features.embedding import ColumnFeatures, hash_byte_ngrams, remove_names
from simon.columns.features.paper import CharacterMatrixEncoder
from simon.columns.features.v2 import HIDDEN_SIZE, FeatureEncoder
from simon.columns.inference.model import MODEL_KIND, ColumnModel, Encoder
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.columns.labels.spec import build_custom_spec
from simon.models.folder import ModelFolder, serialize_npz
from simon.training.columns.network import OUTPUT_LAYER, split_network
from simon.training.examples import Examples
from simon.training.export import export_onnx

_BACKGROUND_COLUMN_COUNT = 1000
_INITIAL_BIAS = -3  # Most labels are rare.


def package_model(
    network: keras.Model,
    encoder: Encoder,
    labels: Sequence[str],
    examples: Examples,
    stages: Sequence[dict[str, Any]],
    custom_labels: Collection[str] = (),
) -> ColumnModel:
    """Convert `network` to a model that needs no TensorFlow, but keeps the weights for training.

    Args:
        network: The trained network. Its weights are rounded to half precision.
        encoder: What computed its inputs.
        labels: The label of each output.
        examples: Training examples, from which the background is sampled.
        stages: The training history, for the manifest.
        custom_labels: Those of `labels` that are not built in.
    """
    weights = [array.astype(np.float16) for array in network.get_weights()]
    network.set_weights([array.astype(np.float32) for array in weights])
    files = {
        **_export_graphs(network, examples),
        "weights.npz": serialize_npz({str(index): array for index, array in enumerate(weights)}),
        "background.npz": _sample_background(network, examples),
    }
    settings: dict[str, Any]
    if isinstance(encoder, CharacterMatrixEncoder):
        settings = {"network": "paper", "max_cells": encoder.max_cells, "max_len": encoder.max_len}
    else:
        settings = {"network": "fast", "features": "v1"}
        files["lexicon.npz"] = serialize_npz(encoder.lexicon.to_arrays())
    if isinstance(encoder, FeatureEncoder):
        settings.update(features="v2", validated_labels=list(encoder.validated_labels))
        files.update(encoder.word_vectors.files)
    registry = BUILTIN_LABELS.extend(map(build_custom_spec, custom_labels))
    settings["labels"] = list(labels)
    settings["custom_labels"] = [label for label in labels if label in custom_labels]
    settings["thresholds"] = {label: registry[label].threshold for label in labels}
    settings["stages"] = list(stages)
    return ColumnModel(ModelFolder(MODEL_KIND, settings, files))


def restore_weights(network: keras.Model, model: ColumnModel, labels: Sequence[str]) -> None:
    """Copy the weights of `model` to a network whose outputs, `labels`, include the model's."""
    stored = model.folder.load_arrays("weights.npz")
    *encoder, kernel, bias = (stored[str(index)].astype(np.float32) for index in range(len(stored)))
    new_kernel, new_bias = network.get_layer(OUTPUT_LAYER).get_weights()
    new_bias[:] = _INITIAL_BIAS
    indices = [labels.index(label) for label in model.folder.settings["labels"]]
    new_kernel[:, indices], new_bias[indices] = kernel, bias
    network.set_weights([*encoder, new_kernel, new_bias])


def _export_graphs(network: keras.Model, examples: Examples) -> dict[str, bytes]:
    if "context" not in examples.inputs:
        return {"network.onnx": export_onnx(network, examples.inputs, ("scores", "embedding"))}
    tensors = {**examples.inputs, "hidden": np.zeros((1, HIDDEN_SIZE), np.float32)}
    return {
        file_name: export_onnx(stage, {name: tensors[name] for name in stage.input}, outputs)
        for file_name, outputs, stage in zip(
            ("network.onnx", "table_network.onnx"),
            (("hidden", "embedding"), ("scores",)),
            split_network(network),
        )
    }


def _sample_background(network: keras.Model, examples: Examples) -> bytes:
    """The features of varied training columns, which `fit` uses as negatives."""
    has_label = examples.targets > 0
    # Columns of rare labels are oversampled, so that every label is represented.
    weights = (has_label / np.sqrt(np.maximum(has_label.sum(axis=0), 1))).max(axis=1) + 1e-3
    size = min(len(examples), _BACKGROUND_COLUMN_COUNT)
    indices = np.random.default_rng(0).choice(len(examples), size, False, weights / weights.sum())
    inputs = remove_names(examples.take(indices).inputs)
    embeddings = network.predict(inputs, batch_size=64, verbose=0)["embedding"]
    features = ColumnFeatures(embeddings.astype(np.float16), hash_byte_ngrams(inputs))
    return serialize_npz({**features.to_arrays(), "labels": has_label[indices]})

"""The column networks, for Keras 2 and 3.

Each maps a dict of tensors to `logits` and to an `embedding` of the column's cells. The output
layer is named `labels`, so that transfer learning can replace it.
"""

from __future__ import annotations

from typing import Mapping

import numpy as np
from tensorflow import keras

from simon.columns.features.v2 import HIDDEN_SIZE, NAME_BUCKET_COUNT
from simon.columns.features.words import VECTOR_SCALE
from simon.training.columns.paper_network import build_paper_encoder
from simon.training.columns.v1_network import build_v1_encoder
from simon.training.layers import Tensor

layers = keras.layers

OUTPUT_LAYER = "labels"
_COLUMN_STAGE, _TABLE_STAGE = "column_stage", "table_stage"
_COLUMN_INPUTS = ("bytes", "statistics", "cell_vector", "name_vectors", "name_ngrams", "name_mask")
_TABLE_INPUTS = ("hidden", "context", "name_context", "context_mask", "name_mask")


def build_column_network(tensors: Mapping[str, np.ndarray], label_count: int) -> keras.Model:
    """The untrained network for inputs like `tensors`, whose keys select the architecture."""
    inputs = {
        name: keras.Input(tensor.shape[1:], dtype=tensor.dtype.name, name=name)
        for name, tensor in tensors.items()
    }
    if "cells" in inputs:
        embedding = hidden = build_paper_encoder(inputs["cells"])
    elif "strip" in inputs:
        embedding, hidden = build_v1_encoder(inputs)
    else:
        embedding, hidden = _build_v2_encoder(inputs)
    logits = layers.Dense(label_count, name=OUTPUT_LAYER)(hidden)
    return keras.Model(inputs, {"logits": logits, "embedding": embedding})


def split_network(network: keras.Model) -> tuple[keras.Model, keras.Model]:
    """The two stages of a version 2 network: one for each column, and one for each table."""
    table_stage = network.get_layer(_TABLE_STAGE)
    inputs = _copy_inputs(table_stage.input, _TABLE_INPUTS)
    logits = network.get_layer(OUTPUT_LAYER)(table_stage(inputs))
    return network.get_layer(_COLUMN_STAGE), keras.Model(inputs, {"logits": logits})


def _build_v2_encoder(inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
    tensors = {
        **inputs,
        "name_mask": _drop_mask(inputs["name_mask"], 0.3),
        "context_mask": _drop_mask(inputs["context_mask"], 0.25),
    }
    column_stage = _build_column_stage(_copy_inputs(tensors, _COLUMN_INPUTS))
    tensors.update(column_stage({name: tensors[name] for name in _COLUMN_INPUTS}))
    table_stage = _build_table_stage(_copy_inputs(tensors, _TABLE_INPUTS))
    return tensors["embedding"], table_stage({name: tensors[name] for name in _TABLE_INPUTS})


def _build_column_stage(inputs: Mapping[str, Tensor]) -> keras.Model:
    cells = layers.LayerNormalization()(_encode_bytes(inputs["bytes"]))
    statistics = _apply_dense(inputs["statistics"], 160)
    words = _apply_dense(layers.Dropout(0.1)(inputs["cell_vector"]), 96)
    embedding = layers.Concatenate()([cells, statistics, words])

    name = layers.Multiply()([_encode_name(inputs), inputs["name_mask"]])
    hidden = layers.Concatenate()([layers.Dropout(0.15)(embedding), name, inputs["name_mask"]])
    hidden = layers.Dropout(0.15)(_apply_dense(hidden, 384))
    hidden = _apply_dense(hidden, HIDDEN_SIZE)
    embedding = layers.Concatenate()([embedding, hidden, inputs["cell_vector"]])
    outputs = {"hidden": hidden, "embedding": embedding}
    return keras.Model(inputs, outputs, name=_COLUMN_STAGE)


def _encode_bytes(sequence: Tensor) -> Tensor:
    """Pool three strided convolutions, whose receptive fields are 4, 10 and 18 bytes."""
    first = _add_convolution(layers.Embedding(256, 16)(sequence), 48)
    second = _add_convolution(first, 80)
    third = _add_convolution(second, 96, width=2)
    return layers.Concatenate()(
        [
            layers.GlobalAveragePooling1D()(first),
            layers.GlobalAveragePooling1D()(third),
            layers.GlobalMaxPooling1D()(second),
            layers.GlobalMaxPooling1D()(third),
        ]
    )


def _add_convolution(sequence: Tensor, filter_count: int, width: int = 4) -> Tensor:
    """A convolution of stride 2, as a matrix product: ONNX Runtime then needs no transposition."""
    _, length, channel_count = sequence.shape
    if length % 2:
        sequence = layers.ZeroPadding1D((0, 1))(sequence)
    windows = layers.Reshape(((length + 1) // 2, 2 * channel_count))(sequence)
    if width == 4:
        halves = [layers.Cropping1D(cropping)(windows) for cropping in ((0, 1), (1, 0))]
        windows = layers.Concatenate()(halves)
    return _apply_dense(windows, filter_count)


def _encode_name(inputs: Mapping[str, Tensor]) -> Tensor:
    vectors = layers.Rescaling(1 / VECTOR_SCALE)(inputs["name_vectors"])
    words = _apply_dense(layers.Dropout(0.1)(vectors), 96)
    ngrams = layers.Embedding(NAME_BUCKET_COUNT, 16)(inputs["name_ngrams"])
    # Dropping the n-grams of whole names makes the network learn from the word vectors too.
    ngrams = layers.Dropout(0.3, noise_shape=(None, 1, 1))(ngrams)
    ngrams = layers.Dropout(0.2, noise_shape=(None, ngrams.shape[1], 1))(ngrams)
    pooled = [
        layers.GlobalMaxPooling1D()(words),
        layers.Flatten()(layers.Cropping1D((words.shape[1] - 1, 0))(words)),
        layers.GlobalAveragePooling1D()(words),
        layers.GlobalMaxPooling1D()(ngrams),
        layers.Rescaling(4)(layers.GlobalAveragePooling1D()(ngrams)),
    ]
    return _apply_dense(layers.Concatenate()(pooled), 128)


def _build_table_stage(inputs: Mapping[str, Tensor]) -> keras.Model:
    names = layers.Multiply()([inputs["name_context"], inputs["name_mask"]])
    context = layers.Dropout(0.25)(layers.Concatenate()([inputs["context"], names]))
    context = layers.Multiply()([_apply_dense(context, 64), inputs["context_mask"]])
    # With zero initial weights, a network that was trained without tables ignores the context.
    update = layers.Dense(HIDDEN_SIZE // 2, use_bias=False, kernel_initializer="zeros")(context)
    column = layers.Dropout(0.1)(inputs["hidden"])
    mixed = layers.ReLU()(layers.Add()([layers.Dense(HIDDEN_SIZE // 2)(column), update]))
    return keras.Model(inputs, layers.Concatenate()([column, mixed]), name=_TABLE_STAGE)


def _apply_dense(tensor: Tensor, units: int) -> Tensor:
    return layers.Dense(units, activation="relu")(tensor)


def _drop_mask(mask: Tensor, rate: float) -> Tensor:
    """In training, set a fraction `rate` of `mask` to 0. The clipping undoes dropout's scaling."""
    return layers.ReLU(max_value=1.0)(layers.Dropout(rate)(mask))


def _copy_inputs(tensors: Mapping[str, Tensor], names: tuple[str, ...]) -> dict[str, Tensor]:
    return {
        name: keras.Input(tensors[name].shape[1:], dtype=tensors[name].dtype, name=name)
        for name in names
    }

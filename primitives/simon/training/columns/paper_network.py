"""The encoder of the SIMON paper (section 3.2.5), in Keras 2 and 3."""

from __future__ import annotations

from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tf2onnx.handler import tf_op

from simon.columns.features.paper import CHARACTER_COUNT
from simon.training.layers import Tensor

layers = keras.layers


def build_paper_encoder(cells: Tensor) -> Tensor:
    """The network up to its output layer.

    `cells` has character codes of shape (batch, max_cells, max_len). Returns (batch, 128) features.
    Each distinct cell of a batch is encoded once, so padding with repeated cells costs little.
    """
    distinct_cells, cell_indices = _DistinctCells()(cells)
    hidden = _OneHot()(distinct_cells)
    for filter_count, width in ((40, 1), (200, 3), (1000, 3)):
        convolution = layers.Conv1D(
            filter_count, width, activation="relu", kernel_initializer="glorot_normal"
        )
        hidden = layers.MaxPooling1D(2)(layers.Dropout(0.1)(convolution(hidden)))
    hidden = _apply_bidirectional_lstm(hidden, 256)
    hidden = layers.Dropout(0.3)(_Gather()([hidden, cell_indices]))

    hidden = layers.Dropout(0.3)(_apply_bidirectional_lstm(hidden, 128))
    return layers.Dropout(0.3)(layers.Dense(128, activation="relu")(hidden))


def _apply_bidirectional_lstm(sequences: Tensor, units: int) -> Tensor:
    lstm = layers.LSTM(units, dropout=0.2, recurrent_dropout=0.2)
    return layers.Bidirectional(lstm)(sequences)


class _DistinctCells(keras.layers.Layer):
    """A batch's distinct cells, and for each (column, row) the index of its cell among them."""

    def call(self, cells: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        _, max_cells, max_len = cells.shape
        rows = tf.reshape(tf.cast(cells, tf.int64), (-1, max_len))
        distinct, indices = tf.raw_ops.UniqueV2(x=rows, axis=[0], out_idx=tf.int64)
        return tf.reshape(distinct, (-1, max_len)), tf.reshape(indices, (-1, max_cells))


@tf_op("UniqueV2")
class _UniqueRowsConverter:
    """Converts `UniqueV2` along axis 0, for which tf2onnx has no handler, to ONNX's `Unique`."""

    @classmethod
    def version_11(cls, graph: Any, node: Any, **kwargs: Any) -> None:
        unique = graph.make_node("Unique", node.input[:1], {"axis": 0}, output_count=4)
        distinct, _, indices, _ = unique.output
        graph.replace_all_inputs(node.output[0], distinct)
        graph.replace_all_inputs(node.output[1], indices)
        graph.remove_node(node.name)


class _OneHot(keras.layers.Layer):
    """Character codes as one-hot vectors. Padding becomes a zero vector."""

    def call(self, codes: tf.Tensor) -> tf.Tensor:
        return tf.gather(np.eye(CHARACTER_COUNT + 1, CHARACTER_COUNT, dtype=np.float32), codes)


class _Gather(keras.layers.Layer):
    def call(self, tensors: list[tf.Tensor]) -> tf.Tensor:
        features, indices = tensors
        return tf.gather(features, indices)

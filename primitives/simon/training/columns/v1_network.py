"""The network for version 1 features, so that models of release 0.1.0 can be trained further."""

from __future__ import annotations

from typing import Mapping

import tensorflow as tf
from tensorflow import keras

from simon.columns.features.v1 import NAME_BUCKETS
from simon.training.layers import MaskedPooling, Tensor, build_byte_encoder

layers = keras.layers


def build_v1_encoder(inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
    """The embedding and the last hidden layer."""
    cells = layers.LayerNormalization()(build_byte_encoder(inputs["strip"]))

    name, name_ngrams = _HeaderDropout(0.25)([inputs["name"], inputs["name_runs"]])
    letters = layers.Conv1D(64, 4, padding="same", activation="relu")(
        layers.Embedding(256, 16)(name)
    )
    ngrams = layers.Embedding(NAME_BUCKETS, 16)(name_ngrams)
    ngrams = layers.Dropout(0.25, noise_shape=(None, ngrams.shape[1], 1))(ngrams)
    pooled = [MaskedPooling(1)([letters, name]), MaskedPooling(1)([ngrams, name_ngrams])]
    name = layers.Dense(96, activation="relu")(layers.Concatenate()(pooled))

    statistics = layers.Dense(128, activation="relu")(inputs["facts"])
    hidden = layers.Concatenate()([layers.Dropout(0.15)(cells), name, statistics])
    hidden = layers.Dropout(0.15)(layers.Dense(256, activation="relu")(hidden))
    hidden = layers.Dense(160, activation="relu")(hidden)
    return layers.Concatenate()([cells, statistics, hidden]), layers.Dropout(0.1)(hidden)


class _HeaderDropout(keras.layers.Layer):
    """Sets the names of a fraction `rate` of the training columns to zero."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.dropout = layers.Dropout(rate)

    def build(self, shapes: list[tf.TensorShape]) -> None:
        self.dropout.build((None, 1))

    def call(self, tensors: list[tf.Tensor], training: bool = False) -> list[tf.Tensor]:
        codes = [tf.cast(tensor, tf.int32) for tensor in tensors]
        if not training:
            return codes
        is_kept = self.dropout(tf.ones_like(codes[0][:, :1], tf.float32), training=True) > 0
        return [tensor * tf.cast(is_kept, tf.int32) for tensor in codes]

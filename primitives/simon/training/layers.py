"""Keras layers that the column and text networks share, for Keras 2 and 3."""

from __future__ import annotations

from typing import Any

import tensorflow as tf
from tensorflow import keras

layers = keras.layers
Tensor = Any  # A symbolic Keras tensor, whose class differs between Keras 2 and 3.


def build_byte_encoder(byte_codes: Tensor) -> Tensor:
    """Pool convolutions over zero-padded bytes, with receptive fields of 4 and 18 bytes."""
    embedded = layers.Embedding(256, 24)(CastToIndices()(byte_codes))
    first = layers.Conv1D(64, 4, strides=2, padding="same", activation="relu")(embedded)
    second = layers.Conv1D(96, 4, strides=2, padding="same", activation="relu")(first)
    third = layers.Conv1D(128, 3, padding="same", activation="relu")(second)
    return layers.Concatenate()(
        [MaskedPooling(2)([first, byte_codes]), MaskedPooling(4)([third, byte_codes])]
    )


class CastToIndices(keras.layers.Layer):
    def call(self, codes: tf.Tensor) -> tf.Tensor:
        return tf.cast(codes, tf.int32)


class MaskedPooling(keras.layers.Layer):
    """The mean and the maximum of each feature, over the positions whose code is not zero."""

    def __init__(self, stride: int) -> None:
        super().__init__()
        self.stride = stride

    def call(self, tensors: list[tf.Tensor]) -> tf.Tensor:
        features, codes = tensors
        mask = tf.minimum(tf.cast(codes, tf.float32)[:, :: self.stride, None], 1.0)
        features = features * mask
        mean = tf.reduce_sum(features, axis=1) / tf.maximum(tf.reduce_sum(mask, axis=1), 1.0)
        return tf.concat([mean, tf.reduce_max(features, axis=1)], axis=1)

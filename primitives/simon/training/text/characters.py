"""SIMON's character networks, trained on documents as columns."""

from __future__ import annotations

import math
from dataclasses import asdict
from typing import Callable

import tensorflow as tf
from tensorflow import keras

from simon.models.folder import ModelFolder
from simon.text.cells import encode_cells
from simon.text.options import CharacterSettings
from simon.training.columns.paper_network import build_paper_encoder
from simon.training.export import export_onnx
from simon.training.layers import Tensor, build_byte_encoder
from simon.training.text.control import FitControl
from simon.training.text.corpus import Corpus, Member
from simon.training.text.network import fit_network


def train_characters(corpus: Corpus, settings: CharacterSettings, control: FitControl) -> Member:
    tensor = encode_cells(corpus.texts, settings)
    encoder: Callable[[Tensor], Tensor] = _build_fast_encoder
    epochs_without_dropout = 0
    if settings.network == "paper":
        # At initialization the noise of its ten dropout masks far exceeds the differences between
        # documents, and with dropout the loss stays on a plateau at the prior.
        encoder, epochs_without_dropout = build_paper_encoder, math.ceil(settings.epochs / 4)
    network, scores = fit_network(
        encoder, tensor, corpus, settings, control, epochs_without_dropout=epochs_without_dropout
    )
    files = {"network.onnx": export_onnx(network, {"documents": tensor})}
    return Member(ModelFolder("characters", asdict(settings), files), scores)


def _build_fast_encoder(sequence: Tensor) -> Tensor:
    features = keras.layers.LayerNormalization()(build_byte_encoder(_RandomShift()(sequence)))
    return keras.layers.Dense(128, activation="relu")(keras.layers.Dropout(0.15)(features))


class _RandomShift(keras.layers.Layer):
    """Shifts the byte sequence by 0 to 3 positions in training.

    The encoder has a stride of 4, and a small corpus does not contain each word at each offset.
    """

    def call(self, sequence: tf.Tensor, training: bool = False) -> tf.Tensor:
        codes = tf.cast(sequence, tf.int32)
        return tf.roll(codes, tf.random.uniform((), 0, 4, tf.int32), axis=1) if training else codes

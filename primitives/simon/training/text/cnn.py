"""The Averbis CNN: word vectors, parallel regions, max-over-time pooling and a sigmoid layer."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Callable

import numpy as np
import tensorflow as tf
from scipy import sparse
from tensorflow import keras

from simon.models.folder import ModelFolder
from simon.text.options import CnnSettings
from simon.text.words import encode_words
from simon.training.export import export_onnx
from simon.training.layers import Tensor
from simon.training.text.control import FitControl
from simon.training.text.corpus import Corpus, Member
from simon.training.text.network import fit_network, make_initializer
from simon.training.text.vectors import WordVectors


def train_cnn(corpus: Corpus, settings: CnnSettings, control: FitControl) -> Member:
    vectors = WordVectors.from_corpus(corpus, settings)
    network, scores = fit_cnn(corpus, settings, vectors, control)
    shape = np.zeros((1, settings.sequence_length), np.int32)
    files = {
        "network.onnx": export_onnx(network, {"documents": shape}),
        "words.json": json.dumps(vectors.words).encode(),
    }
    return Member(ModelFolder("cnn", asdict(settings), files), scores)


def fit_cnn(
    corpus: Corpus,
    settings: CnnSettings,
    vectors: WordVectors,
    control: FitControl,
    on_epoch: Callable[[float], None] = lambda f1: None,
) -> tuple[keras.Model, np.ndarray]:
    """Fit on the first `settings.words` vectors. Return the network and its held-out scores."""
    word_ids = {word: index for index, word in enumerate(vectors.words[: settings.words], 1)}
    table = np.pad(vectors.matrix[: settings.words], [(1, 0), (0, 0)])

    def build_encoder(documents: Tensor) -> Tensor:
        words = WordDropout(settings.word_dropout)(documents)
        embedded = keras.layers.Embedding(
            *table.shape, embeddings_initializer=make_initializer(table)
        )(words)
        embedded = keras.layers.Dropout(settings.vector_dropout)(embedded)
        pooled = [
            RegionConvolution(size, settings.filters)([embedded, words])
            for size in settings.regions
        ]
        features = keras.layers.concatenate(pooled) if len(pooled) > 1 else pooled[0]
        return keras.layers.Dropout(settings.dropout)(features)

    tensor = encode_words(corpus.texts, word_ids, settings.sequence_length)
    return fit_network(build_encoder, tensor, corpus, settings, control, on_epoch)


class WordDropout(keras.layers.Layer):
    """In training, deletes each word id with probability `rate` and moves the rest to the left."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.dropout = keras.layers.Dropout(rate)

    def call(self, words: tf.Tensor, training: bool = False) -> tf.Tensor:
        if not training:
            return tf.identity(words)
        is_kept = self.dropout(tf.cast(words, tf.float32), training=True) > 0
        return tf.ragged.boolean_mask(words, is_kept).to_tensor(shape=[None, words.shape[1]])


class RegionConvolution(keras.layers.Layer):
    """A convolution over windows of `size` words, then max-over-time pooling.

    Padding is skipped, so the cost depends on document lengths and not on the sequence length.
    """

    def __init__(self, size: int, filters: int) -> None:
        super().__init__()
        self.size, self.filters = size, filters

    def build(self, shapes: list[tf.TensorShape]) -> None:
        shape = self.size, shapes[0][-1], self.filters
        self.kernel = self.add_weight(name="kernel", shape=shape, initializer="glorot_uniform")
        self.bias = self.add_weight(name="bias", shape=(self.filters,), initializer="zeros")

    def call(self, tensors: list[tf.Tensor], training: bool = False) -> tf.Tensor:
        vectors, words = tensors
        mask = tf.cast(words > 0, tf.float32)[:, :, None]
        padded = tf.pad(vectors * mask, [(0, 0), (0, self.size - 1), (0, 0)])
        maxima = self._pool_sparse(padded, words) if training else self._pool_dense(padded, mask)
        return tf.nn.relu(maxima + self.bias)

    def _pool_sparse(self, padded: tf.Tensor, words: tf.Tensor) -> tf.Tensor:
        rows, positions = tf.unstack(tf.cast(tf.where(words > 0), tf.int32), 2, axis=1)
        starts = rows * padded.shape[1] + positions
        flat = tf.reshape(padded, (-1, padded.shape[2]))
        windows = tf.gather(flat, starts[:, None] + tf.range(self.size))
        kernel = tf.reshape(self.kernel, (-1, self.filters))
        multiply = tf.matmul if tf.config.get_visible_devices("GPU") else _multiply_before_pooling
        responses = multiply(tf.reshape(windows, (-1, kernel.shape[0])), kernel)
        return tf.math.unsorted_segment_max(responses, rows, tf.shape(words)[0])

    def _pool_dense(self, padded: tf.Tensor, mask: tf.Tensor) -> tf.Tensor:
        """The same maxima from ONNX-compatible operations, up to the batch's longest document."""
        length = tf.cast(tf.maximum(tf.reduce_max(tf.reduce_sum(mask, axis=1)), 1), tf.int32)
        responses = tf.nn.conv1d(padded[:, : length + self.size - 1], self.kernel, 1, "VALID")
        return tf.reduce_max(responses + (mask[:, :length] - 1) * 1e9, axis=1)


@tf.custom_gradient
def _multiply_before_pooling(windows: tf.Tensor, kernel: tf.Tensor) -> tuple[tf.Tensor, Callable]:
    """A matrix product whose upstream gradient is sparse: max pooling keeps one row per filter."""

    def multiply_sparse(upstream: np.ndarray, left: np.ndarray, right: np.ndarray) -> tuple:
        # On a CPU, SciPy is several times faster than TensorFlow's dense or sparse product.
        gradient = sparse.csr_matrix(upstream)
        return gradient @ right.T, (gradient.T @ left).T

    def compute_gradients(upstream: tf.Tensor) -> list[tf.Tensor]:
        gradients = tf.numpy_function(
            multiply_sparse, [upstream, windows, kernel], [tf.float32] * 2
        )
        return [
            tf.ensure_shape(gradients[0], windows.shape),
            tf.ensure_shape(gradients[1], kernel.shape),
        ]

    return windows @ kernel, compute_gradients

import numpy as np
import pytest

pytest.importorskip("tensorflow")

import tensorflow as tf
from simon import TextClassifier
from simon.training.text.cnn import RegionConvolution, WordDropout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "settings"),
    [
        (
            "cnn",
            {
                "sequence_length": 12,
                "filters": 8,
                "dimensions": 8,
                "learning_rate": 0.02,
                "word_dropout": 0.2,
                "vector_dropout": 0.1,
            },
        ),
        ("characters", {"max_cells": 2, "max_len": 21}),
        ("paper-email", {"max_cells": 1, "max_len": 20, "batch_size": 12}),
    ],
)
def test_network_fits_and_predicts_after_reload(posts, tmp_path, model, settings):
    texts, labels = posts
    classifier = TextClassifier(model, **{"epochs": 5, "batch_size": 6, **settings})
    classifier.fit(texts[:48], labels[:48], dev=texts[48:], dev_labels=labels[48:])
    classifier.save(tmp_path)
    *predicted, empty = TextClassifier.load(tmp_path).predict([*texts[48:], ""])
    assert predicted == [[label] for label in labels[48:]]
    assert len(empty) == 1


@pytest.mark.parametrize("training", [True, False])
def test_region_convolution_pools_over_unpadded_words(training):
    words = np.array([[1, 2, 3, 4, 0, 0], [5, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0]], np.int32)
    vectors = np.random.RandomState(0).normal(size=(3, 6, 2)).astype(np.float32)
    region = RegionConvolution(size=3, filters=5)
    pooled = region([tf.constant(vectors), tf.constant(words)], training=training)

    kernel, expected = region.kernel.numpy(), np.zeros((3, 5))
    for row, length in enumerate([4, 1, 0]):
        for start in range(length):
            window = vectors[row, start : min(start + 3, length)]
            expected[row] = np.maximum(expected[row], np.tensordot(window, kernel[: len(window)]))
    np.testing.assert_allclose(pooled, expected, atol=1e-5)


def test_region_convolution_sparse_gradients_match_dense_gradients():
    words = tf.constant([[1, 2, 3, 4, 0], [5, 6, 0, 0, 0]])
    vectors = tf.constant(np.random.RandomState(0).randn(2, 5, 2), tf.float32)
    region, gradients = RegionConvolution(size=3, filters=5), []
    for training in (True, False):
        with tf.GradientTape() as tape:
            tape.watch(vectors)
            loss = tf.square(region([vectors, words], training=training))
        gradients.append(tape.gradient(loss, [vectors, region.kernel]))
    for actual, expected in zip(*gradients):
        assert np.any(expected)
        np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_word_dropout_deletes_words_in_order_and_only_in_training():
    words = tf.constant([[*range(1, 401), 0, 0]])
    (kept,) = WordDropout(0.5)(words, training=True).numpy().tolist()
    count = np.count_nonzero(kept)
    assert 100 < count < 300
    assert kept == sorted(set(kept) - {0}) + [0] * (402 - count)
    np.testing.assert_array_equal(WordDropout(0.5)(words), words)

"""The output layer and the training procedure of the character and word networks."""

from __future__ import annotations

from typing import Callable

import numpy as np
import tensorflow as tf
from tensorflow import keras

from simon.text.options import CharacterSettings, CnnSettings
from simon.training import loop
from simon.training.examples import Examples
from simon.training.layers import Tensor
from simon.training.text.control import FitControl
from simon.training.text.corpus import Corpus

_LOSS_WEIGHT = 0.01
"""The best epoch has the highest F1; the loss only breaks ties."""
_LOSS_DOCUMENT_COUNT = 64


def fit_network(
    build_encoder: Callable[[Tensor], Tensor],
    tensor: np.ndarray,
    corpus: Corpus,
    settings: CnnSettings | CharacterSettings,
    control: FitControl,
    on_epoch: Callable[[float], None] = lambda f1: None,
    epochs_without_dropout: int = 0,
) -> tuple[keras.Model, np.ndarray]:
    """Fit an encoder and a sigmoid layer on the first split of `tensor`, the encoded documents.

    Calls `on_epoch` with each epoch's held-out F1. Returns the network and its held-out scores.
    """
    train_rows, held_out = corpus.splits[0]
    examples = Examples({"documents": tensor}, corpus.targets, np.ones(corpus.targets.shape, bool))
    priors = corpus.task.priors

    def build_network() -> keras.Model:
        documents = keras.Input(tensor.shape[1:], dtype=tensor.dtype.name, name="documents")
        # Initializing the bias to the log odds saves the epochs that would learn the priors.
        log_odds = make_initializer(np.log(priors / (1 - priors)))
        logits = keras.layers.Dense(len(priors), bias_initializer=log_odds)(
            build_encoder(documents)
        )
        return keras.Model({"documents": documents}, {"logits": logits})

    @tf.function(reduce_retracing=True)
    def score_batch(network: keras.Model, batch: tf.Tensor) -> tf.Tensor:
        return tf.sigmoid(network({"documents": batch}, training=False)["logits"])

    def score_held_out(network: keras.Model) -> np.ndarray:
        # A batch of documents of similar length has little padding.
        order = np.argsort([np.count_nonzero(tensor[row]) for row in held_out])
        batches = np.array_split(held_out[order], -(-len(held_out) // settings.batch_size))
        scores = np.concatenate([score_batch(network, tensor[rows]) for rows in batches])
        return scores[np.argsort(order)]

    def compute_objective(network: keras.Model, loss: float) -> float:
        f1 = corpus.task.compute_tuned_f1(score_held_out(network), corpus.targets[held_out])
        on_epoch(f1)
        return 1 - f1 + _LOSS_WEIGHT * loss

    # No early stopping: F1 on a few hundred documents is noisy until the learning rate decays.
    epochs, size = settings.epochs, settings.batch_size
    schedule = loop.Schedule(
        epochs,
        size,
        settings.learning_rate,
        patience=epochs,
        seed=corpus.seed,
        epochs_without_dropout=epochs_without_dropout,
    )
    splits = examples.take(train_rows), examples.take(held_out[:_LOSS_DOCUMENT_COUNT])
    network, history, is_finished = loop.fit_network(
        build_network,
        *splits,
        schedule,
        checkpoint_directory=control.checkpoint_directory,
        compute_validation_loss=compute_objective,
        deadline=control.stop_time,
        max_epochs=control.remaining_epochs,
    )
    control.epoch_count += len(history)
    control.is_finished &= is_finished
    control.check_timeout()
    return network, score_held_out(network)


def make_initializer(weights: np.ndarray) -> Callable[..., tf.Tensor]:
    """A Keras initializer that returns `weights`."""
    return lambda shape, dtype=None: tf.constant(weights, tf.float32)

"""The training loop of every network."""

from __future__ import annotations

import hashlib
import json
import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, NamedTuple

import numpy as np
import tensorflow as tf
from tensorflow import keras

from simon._utils.files import write_atomically
from simon._utils.progress import show_progress_bar
from simon.training.examples import Examples


@dataclass(frozen=True)
class Schedule:
    """The duration and learning rate of a training run."""

    epochs: int
    batch_size: int = 128
    learning_rate: float = 2e-3
    decay: bool = True
    """Whether the learning rate follows a cosine decay to the last epoch."""
    patience: int = 4
    """Stop after this many epochs without improvement on the validation examples."""
    by_accuracy: bool = False
    """Whether to monitor validation accuracy instead of loss. This suits a network that is
    calibrated afterwards: overconfidence raises its loss while its accuracy still improves."""
    seed: int = 0
    epochs_without_dropout: int = 0
    """The number of initial epochs that train with the network in inference mode."""


@dataclass(frozen=True)
class EpochMetrics:
    """The loss and binary accuracy of one epoch."""

    loss: float
    accuracy: float
    validation_loss: float
    validation_accuracy: float

    def to_dict(self) -> dict[str, float]:
        """The metrics, by their keys in a manifest."""
        return {
            "loss": self.loss,
            "accuracy": self.accuracy,
            "validation_loss": self.validation_loss,
            "validation_accuracy": self.validation_accuracy,
        }


class FitResult(NamedTuple):
    network: keras.Model
    """With the weights of the best complete epoch, or the latest if no epoch is complete."""
    history: list[EpochMetrics]
    """One entry for each complete epoch."""
    is_finished: bool
    """False if `deadline` or `max_epochs` stopped the run before the schedule did."""

    def describe_stage(self, name: str) -> dict[str, Any]:
        """The run as an entry of a manifest's `stages`."""
        epochs = [epoch.to_dict() for epoch in self.history]
        return {"name": name, "epochs": epochs, "is_finished": self.is_finished}


def fit_network(
    build_network: Callable[[], keras.Model],
    training: Examples,
    validation: Examples,
    schedule: Schedule,
    *,
    checkpoint_directory: Path | None = None,
    strategy: tf.distribute.Strategy | None = None,
    title: str = "training",
    compute_validation_loss: Callable[[keras.Model, float], float] = lambda network, loss: loss,
    deadline: float | None = None,
    max_epochs: int | None = None,
) -> FitResult:
    """Train a multi-label network with early stopping.

    Args:
        build_network: Creates a network that maps a dict of inputs to a dict with `logits`.
        training: The examples to train on.
        validation: The examples that select the best epoch.
        schedule: The number of epochs, the batch size and the learning rate.
        checkpoint_directory: If given, the same call resumes from the last complete epoch.
        strategy: The devices to train on.
        title: The title of the progress bar.
        compute_validation_loss: Replaces the validation loss, given the network and that loss.
        deadline: A `time.monotonic()` value after which no step starts. For one process only.
        max_epochs: Stop after this many epochs, without changing the learning rate schedule.
    """
    keras.utils.set_random_seed(schedule.seed)
    step_count = math.ceil(len(training) / schedule.batch_size)
    strategy = strategy or tf.distribute.get_strategy()
    trainer = _Trainer(build_network, schedule, step_count, strategy)
    checkpoint = checkpoint_directory and (
        checkpoint_directory / f"{_hash_run(trainer, training, schedule)}.npz"
    )
    history = trainer.load_checkpoint(checkpoint) if checkpoint and checkpoint.exists() else []

    def is_finished() -> bool:
        stale_count = _count_epochs_since_best(history, schedule)
        return len(history) >= schedule.epochs or stale_count >= schedule.patience

    with show_progress_bar(
        title, schedule.epochs * step_count, done=len(history) * step_count
    ) as advance:
        while not is_finished() and (max_epochs is None or len(history) < max_epochs):
            order = np.random.default_rng([schedule.seed, len(history)]).permutation(len(training))
            use_dropout = len(history) >= schedule.epochs_without_dropout
            try:
                metrics = trainer.run_epoch(training, order, True, use_dropout, advance, deadline)
            except TimeoutError:
                break
            loss, accuracy = trainer.run_epoch(validation, np.arange(len(validation)), False)
            loss = compute_validation_loss(trainer.network, loss)
            history.append(EpochMetrics(*metrics, loss, accuracy))
            if _count_epochs_since_best(history, schedule) == 0:
                trainer.best_weights = trainer.network.get_weights()
            if checkpoint:
                trainer.save_checkpoint(checkpoint, history)
    if history:
        trainer.network.set_weights(trainer.best_weights)
    return FitResult(trainer.network, history, is_finished())


class _Trainer:
    """A network and its optimiser, mirrored over the devices of a strategy."""

    def __init__(
        self,
        build_network: Callable[[], keras.Model],
        schedule: Schedule,
        step_count: int,
        strategy: tf.distribute.Strategy,
    ) -> None:
        self.strategy = strategy
        self.batch_size = schedule.batch_size
        rate = keras.optimizers.schedules.CosineDecay(
            schedule.learning_rate,
            schedule.epochs * step_count,
            alpha=0.02 if schedule.decay else 1.0,
        )
        with strategy.scope():
            self.network = build_network()
            self.optimizer = keras.optimizers.Adam(rate)
            self.optimizer.build(self.network.trainable_variables)
        self.best_weights = self.network.get_weights()
        self._run_step = tf.function(self._run_distributed_step, reduce_retracing=True)

    def run_epoch(
        self,
        examples: Examples,
        order: np.ndarray,
        is_training: bool,
        use_dropout: bool = False,
        after_step: Callable[[], None] = lambda: None,
        deadline: float | None = None,
    ) -> tuple[float, float]:
        """Return the loss and binary accuracy. Raises `TimeoutError` once `deadline` has passed."""
        totals = np.zeros(3)
        device_count = self.strategy.num_replicas_in_sync
        for start in range(0, len(order), self.batch_size):
            if deadline is not None and time.monotonic() >= deadline:
                raise TimeoutError
            indices = order[start : start + self.batch_size]
            # Pad to equal shards for all devices. Padding rows have zero weight.
            batch = examples.take(
                np.resize(indices, math.ceil(len(indices) / device_count) * device_count)
            )
            batch.weights[len(indices) :] = 0
            targets = batch.targets.astype(np.float32), batch.weights.astype(np.float32)
            totals += self._run_step(dict(batch.inputs), *targets, is_training, use_dropout).numpy()
            after_step()
        loss, correct, weight = totals.tolist()
        return loss / max(weight, 1e-9), correct / max(weight, 1e-9)

    def _run_distributed_step(
        self,
        inputs: dict[str, tf.Tensor],
        targets: tf.Tensor,
        weights: tf.Tensor,
        is_training: bool,
        use_dropout: bool,
    ) -> tf.Tensor:
        def run_replica_step() -> tf.Tensor:
            device = tf.distribute.get_replica_context()
            shard = slice(device.replica_id_in_sync_group, None, device.num_replicas_in_sync)
            shard_targets, weight = targets[shard], weights[shard]
            with tf.GradientTape() as tape:
                feed = {name: tensor[shard] for name, tensor in inputs.items()}
                logits = self.network(feed, training=use_dropout)["logits"]
                loss = tf.reduce_sum(
                    weight * tf.nn.sigmoid_cross_entropy_with_logits(shard_targets, logits)
                )
                mean_loss = loss / self.batch_size
            if is_training:
                variables = self.network.trainable_variables
                self.optimizer.apply_gradients(zip(tape.gradient(mean_loss, variables), variables))
            correct = tf.cast(tf.equal(logits > 0, shard_targets > 0.5), tf.float32)
            return tf.stack([loss, tf.reduce_sum(weight * correct), tf.reduce_sum(weight)])

        return self.strategy.reduce("SUM", self.strategy.run(run_replica_step), axis=None)

    def _list_variables(self) -> list[tf.Variable]:
        moments = self.optimizer.variables  # A method in Keras 2, a list in Keras 3.
        return [*self.network.variables, *(moments() if callable(moments) else moments)]

    def save_checkpoint(self, path: Path, history: list[EpochMetrics]) -> None:
        arrays = [variable.numpy() for variable in self._list_variables()] + self.best_weights
        with write_atomically(path) as temporary_path:
            np.savez(
                temporary_path, *arrays, history=json.dumps([epoch.to_dict() for epoch in history])
            )

    def load_checkpoint(self, path: Path) -> list[EpochMetrics]:
        with np.load(path, allow_pickle=False) as saved:
            arrays = [saved[f"arr_{index}"] for index in range(len(saved) - 1)]
            for variable, value in zip(self._list_variables(), arrays):
                variable.assign(value)
            self.best_weights = arrays[len(self._list_variables()) :]
            return [EpochMetrics(**epoch) for epoch in json.loads(str(saved["history"]))]


def _count_epochs_since_best(history: list[EpochMetrics], schedule: Schedule) -> int:
    """The number of epochs after the best one."""
    losses = [
        -epoch.validation_accuracy if schedule.by_accuracy else epoch.validation_loss
        for epoch in history
    ]
    return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


def _hash_run(trainer: _Trainer, training: Examples, schedule: Schedule) -> str:
    """A digest of the run's weights, data and schedule, so that only it loads its checkpoint."""
    digest = hashlib.sha256(repr(schedule).encode())
    for array in [
        *trainer.best_weights,
        *training.inputs.values(),
        training.targets,
        training.weights,
    ]:
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]

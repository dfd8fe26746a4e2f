"""Where training runs: on one device, on all of this machine's, or on several machines."""

from __future__ import annotations

import os

import tensorflow as tf

from simon.errors import InputError


def create_strategy(distribute: str) -> tf.distribute.Strategy:
    """Create the strategy for `no`, `devices` or `workers`, before TensorFlow initializes."""
    if distribute == "workers":
        if "TF_CONFIG" not in os.environ:
            raise InputError("training on several workers needs the TF_CONFIG environment variable")
        try:
            return tf.distribute.MultiWorkerMirroredStrategy()
        except (ValueError, KeyError) as error:
            raise InputError(f"TF_CONFIG cannot be used: {error}") from error
    if distribute == "devices":
        devices = tf.config.list_logical_devices("GPU") or tf.config.list_logical_devices("CPU")
        return tf.distribute.MirroredStrategy([device.name for device in devices])
    return tf.distribute.get_strategy()


def is_chief(strategy: tf.distribute.Strategy) -> bool:
    """Whether this process is the one that writes the model."""
    return strategy.cluster_resolver is None or bool(strategy.extended.should_checkpoint)

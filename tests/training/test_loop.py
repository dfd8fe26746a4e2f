import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("tensorflow")

from simon.training.devices import create_strategy, is_chief
from simon.training.examples import Examples
from simon.training.loop import Schedule, fit_network
from tensorflow import keras

pytestmark = pytest.mark.slow


def make_examples(row_count, seed, flipped=False):
    inputs = np.random.RandomState(seed).normal(size=(row_count, 4)).astype(np.float32)
    return Examples(
        {"x": inputs}, (inputs[:, :2] > 0) ^ flipped, np.ones((row_count, 2), np.float32)
    )


def build_network():
    inputs = {"x": keras.Input((4,), name="x")}
    return keras.Model(
        inputs, {"logits": keras.layers.Dense(2, kernel_initializer="zeros")(inputs["x"])}
    )


def train_network(validation=None, **options):
    schedule = Schedule(epochs=6, batch_size=16, learning_rate=0.05, patience=2)
    network, history, _ = fit_network(
        build_network,
        make_examples(101, 0),
        validation or make_examples(50, 1),
        schedule,
        **options,
    )
    return network.get_weights()[0], history


def test_fit_network_applies_dropout_only_after_epochs_without_dropout():
    def build_dropout_network():
        inputs = {"x": keras.Input((4,), name="x")}
        hidden = keras.layers.Dropout(0.95)(inputs["x"])
        logits = keras.layers.Dense(2, kernel_initializer="zeros")(hidden)
        return keras.Model(inputs, {"logits": logits})

    schedule = Schedule(epochs=3, batch_size=16, learning_rate=0.05, epochs_without_dropout=2)
    examples = make_examples(200, 0)
    history = fit_network(build_dropout_network, examples, examples, schedule).history
    assert history[1].accuracy > 0.8
    assert history[2].accuracy < 0.7


def start_process(mode, **environment):
    return subprocess.Popen(
        [sys.executable, __file__, mode],
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        text=True,
    )


def read_report(process):
    try:
        return json.loads(process.communicate(timeout=240)[0].splitlines()[-1])
    finally:
        process.kill()


@pytest.fixture(scope="module")
def single_device_run():
    return train_network()


def test_fit_network_learns_separable_examples(single_device_run):
    assert single_device_run[1][-1].validation_accuracy > 0.8


@pytest.mark.parametrize(
    ("limit", "epoch_count", "is_finished"),
    [({"max_epochs": 2}, 2, False), ({"max_epochs": 9}, 3, True), ({"deadline": 0}, 0, False)],
)
def test_fit_network_reports_epochs_done_at_limit(limit, epoch_count, is_finished):
    examples = make_examples(32, 0)
    result = fit_network(build_network, examples, examples, Schedule(epochs=3), **limit)
    assert (len(result.history), result.is_finished) == (epoch_count, is_finished)


def test_fit_network_stops_early_and_keeps_best_epoch(single_device_run):
    kernel, history = train_network(validation=make_examples(50, 1, flipped=True))
    assert len(history) == 3
    assert np.abs(kernel).max() < np.abs(single_device_run[0]).max() / 2


def test_fit_network_resumes_from_checkpoint_after_kill(single_device_run, tmp_path):
    assert start_process("killed", CHECKPOINTS=str(tmp_path)).wait() == -signal.SIGKILL
    (checkpoint,) = tmp_path.glob("*.npz")
    with np.load(checkpoint) as saved:
        arrays = dict(saved)
    epochs = json.loads(str(arrays["history"]))
    epochs[0]["loss"] = 123.0  # A marker that a restart from scratch would lose.
    np.savez(checkpoint, **{**arrays, "history": json.dumps(epochs)})

    kernel, history = train_network(checkpoint_directory=tmp_path)
    assert (len(epochs), len(history), history[0].loss) == (2, 6, 123)
    np.testing.assert_allclose(kernel, single_device_run[0], atol=1e-6)


def test_fit_network_on_two_devices_matches_one(single_device_run):
    report = read_report(start_process("devices"))
    assert report["replicas"] == 2
    np.testing.assert_allclose(report["kernel"], single_device_run[0], atol=1e-4)


def test_fit_network_on_two_workers_matches_one(single_device_run):
    with socket.socket() as first, socket.socket() as second:
        for listener in (first, second):
            listener.bind(("127.0.0.1", 0))
        cluster = {"worker": [f"127.0.0.1:{s.getsockname()[1]}" for s in (first, second)]}
    configs = [{"cluster": cluster, "task": {"type": "worker", "index": n}} for n in range(2)]
    workers = [start_process("workers", TF_CONFIG=json.dumps(config)) for config in configs]
    reports = [read_report(worker) for worker in workers]
    assert [(report["replicas"], report["chief"]) for report in reports] == [(2, True), (2, False)]
    for report in reports:
        np.testing.assert_allclose(report["kernel"], single_device_run[0], atol=1e-4)


class KilledInThirdEpoch(Examples):
    """Validation examples that kill the process when they are read for the third time."""

    reads = iter(range(2 * 4))

    def take(self, indices):
        if next(self.reads, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)
        return super().take(indices)


if __name__ == "__main__":
    import tensorflow as tf

    mode = sys.argv[1]
    if mode == "killed":
        validation = KilledInThirdEpoch(**vars(make_examples(50, 1)))
        train_network(validation, checkpoint_directory=Path(os.environ["CHECKPOINTS"]))
    if mode == "devices":
        logical_devices = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_visible_devices([], "GPU")
        tf.config.set_logical_device_configuration(
            tf.config.list_physical_devices("CPU")[0], logical_devices
        )
    strategy = create_strategy(mode)
    kernel = train_network(strategy=strategy)[0].tolist()
    replicas = strategy.num_replicas_in_sync
    print(json.dumps({"kernel": kernel, "replicas": replicas, "chief": is_chief(strategy)}))

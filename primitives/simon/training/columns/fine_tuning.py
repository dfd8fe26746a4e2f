"""Training the whole network on a user's examples, with rehearsal against forgetting."""

from __future__ import annotations

from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Iterator, Sequence

import numpy as np
from tensorflow import keras

from simon._utils.arrow import cast_to_text
from simon.columns.inference.model import ColumnModel
from simon.columns.inference.training_set import TrainingSet, check_min_examples
from simon.columns.labels.builtin import V1_LABEL_NAMES
from simon.columns.labels.registry import BUILTIN_LABELS, build_label_tree
from simon.errors import InputError
from simon.models.folder import ModelFolder
from simon.training import synthetic
from simon.training.columns import dataset
from simon.training.columns.network import build_column_network
from simon.training.columns.packaging import package_model, restore_weights
from simon.training.examples import Examples, LabelledColumn, build_table
from simon.training.loop import Schedule, fit_network

REHEARSAL_COLUMN_COUNTS = {"fast": 4000, "paper": 600}
DEFAULT_SCHEDULE = Schedule(epochs=4, batch_size=32, learning_rate=5e-4)

_MIN_EXAMPLE_FRACTION = 0.25  # The user's examples are resampled to this fraction of the rehearsal.


def fine_tune_model(
    model: ColumnModel,
    training_set: TrainingSet,
    deadline: float | None = None,
    max_epochs: int | None = None,
    schedule: Schedule = DEFAULT_SCHEDULE,
    checkpoint_directory: Path | None = None,
) -> ModelFolder:
    """The files of `model` after training every layer on `training_set`.

    New labels have temporary outputs in training, and are then learned by a head, as in a plain
    `fit`. `fit_network` describes the other parameters.

    Raises:
        InputError: No example has a label, a label has too few, or the model's head would be lost.
    """
    settings = model.folder.settings
    network_labels = list(settings["labels"])
    new_labels = sorted(frozenset().union(*training_set.labels) - model.fixed_labels)
    check_min_examples(new_labels, training_set.labels)
    if not any(training_set.labels):
        raise InputError("no example has a label, so there is nothing to learn")
    if model.head and not set(model.head.labels) <= set(new_labels):
        raise InputError(
            "fine-tuning would lose the labels of an earlier fit "
            f"({', '.join(model.head.labels)}), "
            "as a model keeps no cells; give examples of those labels too"
        )

    labels = list(dict.fromkeys([*network_labels, *new_labels]))
    teacher = ColumnModel(model.fit_labels(training_set)) if new_labels else model
    count = REHEARSAL_COLUMN_COUNTS[settings["network"]]
    specs = [BUILTIN_LABELS[label] for label in network_labels if label not in model.custom_labels]
    rehearsal_columns = list(synthetic.generate(specs, count, seed=0))
    example_count = max(int(count * _MIN_EXAMPLE_FRACTION), len(training_set.labels))
    user_columns = list(_resample_examples(training_set, example_count))
    rehearsal = _encode_columns(rehearsal_columns, model, labels)
    examples = _encode_columns(user_columns, model, labels)
    # A column with none of the network's labels keeps the model's current answers for them.
    is_unlabelled = np.array(
        [column.labels.isdisjoint(model.fixed_labels) for column in user_columns]
    )
    keeps_answer = is_unlabelled[:, None] & ~np.isin(labels, new_labels)
    training = Examples.concat(
        [
            _distill_targets(teacher, rehearsal_columns, rehearsal, labels, np.array(True)),
            _distill_targets(teacher, user_columns, examples, labels, keeps_answer),
        ]
    )

    def build_network() -> keras.Model:
        network = build_column_network(training.inputs, len(labels))
        restore_weights(network, model, labels)
        return network

    result = fit_network(
        build_network,
        training,
        training.take(np.arange(len(rehearsal), len(training))),
        schedule,
        checkpoint_directory=checkpoint_directory,
        title="fine-tuning",
        deadline=deadline,
        max_epochs=max_epochs,
    )
    *encoder, kernel, bias = result.network.get_weights()
    label_count = len(network_labels)
    network = build_column_network(training.inputs, label_count)
    network.set_weights([*encoder, kernel[:, :label_count], bias[:label_count]])
    background = rehearsal.select_labels(range(label_count))
    stages = [*settings["stages"], result.describe_stage("fit")]
    folder = package_model(
        network, model.encoding, network_labels, background, stages, model.custom_labels
    ).folder
    folder = replace(folder, settings={**folder.settings, "thresholds": settings["thresholds"]})
    return ColumnModel(folder).fit_labels(training_set) if new_labels else folder


def _resample_examples(training_set: TrainingSet, count: int) -> Iterator[LabelledColumn]:
    """Yield each example whole, and then random subsets of their cells, `count` in all."""
    rng = np.random.default_rng(0)
    columns = [cast_to_text(column) for column in training_set.table.columns]
    examples = cycle(zip(training_set.table.names, columns, training_set.labels))
    for index, (name, cells, labels) in enumerate(islice(examples, count)):
        if index >= len(columns) and len(cells):
            size = np.ceil(min(len(cells), 1000) * rng.uniform(0.4, 1))
            cells = cells.take(rng.choice(len(cells), int(size), replace=False))
        unknown_labels = frozenset().union(
            *(BUILTIN_LABELS[label].compatible_labels for label in labels & V1_LABEL_NAMES)
        )
        yield LabelledColumn(name, cells.to_pylist(), labels, unknown_labels - labels)


def _encode_columns(
    columns: Sequence[LabelledColumn], model: ColumnModel, labels: Sequence[str]
) -> Examples:
    tree = build_label_tree(labels)
    examples = dataset.encode_columns(columns, model.encoding, tree)
    return examples.select_labels([tree.index[label] for label in labels])


def _distill_targets(
    teacher: ColumnModel,
    columns: Sequence[LabelledColumn],
    examples: Examples,
    labels: Sequence[str],
    mask: np.ndarray,
) -> Examples:
    """Replace the targets in `mask`, and the unknown ones, with the teacher's scores."""
    scores = teacher.scores(build_table(columns), use_context=False)
    scores = scores[:, [teacher.labels.index(label) for label in labels]]
    targets = np.where(mask | (examples.weights == 0), scores, examples.targets)
    return Examples(examples.inputs, targets, np.ones_like(examples.weights))

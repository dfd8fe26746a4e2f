"""Trains a column model for the supervised profiler."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Mapping, Sequence

from simon._utils.arrow import cast_to_text
from simon.columns.classifier import ColumnClassifier
from simon.columns.inference.training_set import TrainingSet
from simon.columns.labels.declared import serialize_declarations
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.d3m import semantic_types as st
from simon.d3m.annotating import load_model
from simon.d3m.calls import check_timeout
from simon.errors import InputError, require_extra
from simon.models.folder import ModelFolder
from simon.tables.table import Table

# Keras has global state, and the worker of a call that timed out may still be running.
_training_lock = threading.Lock()


@dataclass(frozen=True)
class TrainingState:
    """A model, and what a later call needs to continue training it."""

    model: ColumnClassifier
    is_finished: bool = True
    epoch_count: int | None = None
    """The complete epochs of all calls so far, or None if no network was trained."""
    checkpoints: Mapping[str, bytes] = field(default_factory=dict)


def train_model(
    table: Table,
    labels: Sequence[Sequence[str]],
    hyperparams: Mapping[str, Any],
    seed: int,
    previous: TrainingState | None = None,
    deadline: float | None = None,
    max_epochs: int | None = None,
) -> TrainingState:
    """Fit a model to labelled columns.

    Args:
        table: The example columns.
        labels: For each column, any of label names, D3M column types and semantic type URIs.
        hyperparams: Those of the supervised profiler.
        seed: The seed of the initial weights and of the order of the examples.
        previous: The unfinished result of a call with the same data, to continue from.
        deadline: A `time.monotonic()` value after which no training step starts.
        max_epochs: The total number of epochs, including those of `previous`, to stop at.

    Raises:
        InputError: The labels do not match the columns, or a custom label has too few examples.
        MissingExtraError: A network must be trained, and the `train` extra is not installed.
    """
    start_model = load_model(hyperparams)
    training_set = TrainingSet.of(table, _resolve_labels(table, labels, start_model))
    names = frozenset().union(*training_set.labels)
    if not names:
        raise InputError("no example column has a label")
    has_custom_labels = not names.issubset(start_model.folder.settings["labels"])
    if has_custom_labels and not (hyperparams["tune_network"] or hyperparams["from_scratch"]):
        return TrainingState(ColumnClassifier(start_model.fit_labels(training_set)))

    with _training_lock, TemporaryDirectory() as directory_name:
        check_timeout()
        directory = Path(directory_name)
        for name, content in (previous.checkpoints if previous else {}).items():
            (directory / name).write_bytes(content)
        options = {
            "deadline": deadline,
            "max_epochs": max_epochs,
            "checkpoint_directory": directory,
        }
        if hyperparams["from_scratch"]:
            archive = _train_from_scratch(training_set, hyperparams, seed, options)
        else:
            archive = _fine_tune(start_model, training_set, hyperparams, seed, options)
        checkpoints = {path.name: path.read_bytes() for path in directory.iterdir()}
    stage = archive.settings["stages"][-1]
    is_finished = stage["is_finished"]
    return TrainingState(
        ColumnClassifier(archive).declare(serialize_declarations(start_model.declarations)),
        is_finished,
        len(stage["epochs"]),
        {} if is_finished else checkpoints,
    )


def _resolve_labels(
    table: Table, labels: Sequence[Sequence[str]], model: ColumnClassifier
) -> list[list[str]]:
    """Replace D3M's column types and semantic type URIs by the labels that they stand for."""
    specs = sorted(
        BUILTIN_LABELS.values(), key=lambda spec: (not spec.is_structural, bool(spec.parent))
    )
    by_type = {str(spec.type): spec.name for spec in reversed(specs) if spec.type in st.URI_OF_TYPE}
    by_type.update({st.URI_OF_TYPE[name]: label for name, label in by_type.items()})
    aliases = {**{spec.semantic_type: spec.name for spec in specs}, **by_type}
    aliases.update({original: aliases[uri] for uri, original in st.ORIGINAL_URIS.items()})
    ignored = {"unknown", st.UNKNOWN}
    resolved = [
        [aliases.get(name, name) for name in names if name not in ignored] for names in labels
    ]
    if len(labels) == len(table.columns) and any(by_type.keys() & set(names) for names in labels):
        # A column type does not deny a semantic label: `string` is true of e-mail addresses.
        for names, label_names, annotation in zip(labels, resolved, model.annotate(table)):
            manual_labels = {by_type[name] for name in names if name in by_type}
            if manual_labels & {by_type.get(name) for name in annotation.types}:
                label_names += [
                    label
                    for label in annotation.labels
                    if label in BUILTIN_LABELS and not BUILTIN_LABELS[label].is_structural
                ]
    return resolved


def _fine_tune(
    model: ColumnClassifier,
    training_set: TrainingSet,
    hyperparams: Mapping[str, Any],
    seed: int,
    options: Mapping[str, Any],
) -> ModelFolder:
    with require_extra("train"):
        from simon.training.columns.fine_tuning import DEFAULT_SCHEDULE, fine_tune_model
        from simon.training.loop import Schedule

    check_timeout()
    rate = hyperparams["learning_rate"] or DEFAULT_SCHEDULE.learning_rate
    epochs = hyperparams["epochs"]
    schedule = Schedule(epochs, hyperparams["batch_size"], rate, patience=epochs, seed=seed)
    return fine_tune_model(model, training_set, schedule=schedule, **options)


def _train_from_scratch(
    training_set: TrainingSet, hyperparams: Mapping[str, Any], seed: int, options: Mapping[str, Any]
) -> ModelFolder:
    """The network learns the built-in labels, and a classifier on its vectors the custom ones."""
    with require_extra("train"):
        from simon.training.columns.config import TrainingConfig
        from simon.training.columns.stages import StageTrainer
        from simon.training.examples import LabelledColumn

    check_timeout()
    table = training_set.table
    examples = [
        LabelledColumn(name, cast_to_text(cells).to_pylist(), labels, table=key)
        for name, cells, labels, key in zip(
            table.names, table.columns, training_set.labels, training_set.keys
        )
        if labels and labels.issubset(BUILTIN_LABELS)
    ]
    names = ("network", "epochs", "batch_size", "learning_rate", "synthetic_columns", "max_cells")
    config = TrainingConfig(
        seed=seed, split=(1, 0, 0), **{name: hyperparams[name] for name in names}
    )
    model = StageTrainer(examples, config).run("tune", None, **options)
    if frozenset().union(*training_set.labels).issubset(BUILTIN_LABELS):
        return model.folder
    return model.fit_labels(training_set)

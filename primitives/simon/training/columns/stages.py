"""Training a column model in stages, each of which starts from the model before it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Sequence

import numpy as np
import tensorflow as tf
from tensorflow import keras

from simon.columns.features.lexicon import Lexicon
from simon.columns.features.paper import CharacterMatrixEncoder
from simon.columns.features.v2 import FeatureEncoder
from simon.columns.features.words import WordVectors
from simon.columns.inference.model import ColumnModel, Encoder, load_default_folder
from simon.columns.labels.builtin import (
    BASE_LABELS,
    CATEGORY_LABELS,
    EXTENDED_LABELS,
    GEOGRAPHIC_LABELS,
    PAPER_LABELS,
)
from simon.columns.labels.registry import BUILTIN_LABELS, build_label_tree
from simon.columns.labels.spec import LabelSpec
from simon.errors import InputError
from simon.parsing.ordinals import list_scale_words
from simon.training import synthetic
from simon.training.columns import dataset
from simon.training.columns.augmentation import (
    augment_columns,
    borrow_context,
    compute_column_weights,
)
from simon.training.columns.calibration import calibrate_network
from simon.training.columns.config import TrainingConfig
from simon.training.columns.distillation import distill_word_vectors
from simon.training.columns.network import OUTPUT_LAYER, build_column_network
from simon.training.columns.packaging import package_model, restore_weights
from simon.training.examples import Examples, LabelledColumn
from simon.training.loop import Schedule, fit_network
from simon.training.synthetic.gazetteer import build_word_lists


@dataclass(frozen=True)
class Stage:
    """One step of the paper's section 3.3."""

    labels: tuple[LabelSpec, ...]
    synthetic_groups: tuple[tuple[LabelSpec, ...], ...]
    """The groups of labels whose synthetic columns it trains on."""
    uses_real_columns: bool
    is_frozen: bool
    """Whether only a new output layer is trained."""
    epochs: int


_ALL_LABELS = PAPER_LABELS + EXTENDED_LABELS  # This group is generated as whole tables.
_MEAN_TABLE_WIDTH = 11
_SYNTHETIC_FRACTIONS = {
    BASE_LABELS: 0.14,
    CATEGORY_LABELS: 0.09,
    GEOGRAPHIC_LABELS: 0.08,
    EXTENDED_LABELS: 0.45,
    _ALL_LABELS: 0.24,
}
_SYNTHETIC_WEIGHT = 0.5  # Where synthetic and real columns disagree, the real ones should win.
_VALIDATION_INTERVAL = 25  # Of the synthetic columns.

STAGES = {
    "faker": Stage(BASE_LABELS, (BASE_LABELS,), False, is_frozen=False, epochs=3),
    "real": Stage(BASE_LABELS + CATEGORY_LABELS, (), True, is_frozen=True, epochs=2),
    "geo": Stage(PAPER_LABELS, (GEOGRAPHIC_LABELS,), True, is_frozen=True, epochs=2),
    "tune": Stage(_ALL_LABELS, tuple(_SYNTHETIC_FRACTIONS), True, is_frozen=False, epochs=8),
}


class StageTrainer:
    """Runs the stages of one training run, and encodes its data only once for all of them."""

    def __init__(
        self,
        columns: Sequence[LabelledColumn],
        config: TrainingConfig,
        start: ColumnModel | None = None,
    ) -> None:
        self.config = config
        *self._splits, self.held_out = dataset.split_tables(columns, config.split, config.seed)
        given_labels = {label for column in columns for label in column.labels}
        self.custom_labels = sorted(
            given_labels.difference(BUILTIN_LABELS).union(start.custom_labels if start else ())
        )
        self.tree = build_label_tree(self.custom_labels)
        self.encoder = start.encoding if start else _create_encoder(config, self._splits[0])
        self._synthetic_examples: dict[tuple[LabelSpec, ...], list[Examples]] = {}

    def run(
        self,
        name: str,
        start: ColumnModel | None,
        checkpoint_directory: Path | None = None,
        strategy: tf.distribute.Strategy | None = None,
        deadline: float | None = None,
        max_epochs: int | None = None,
    ) -> ColumnModel:
        """Run the stage `name` on the weights of `start`. `fit_network` has the other parameters.

        Raises:
            InputError: The real columns are too few to split, or a label has no training example.
        """
        stage, config = STAGES[name], self.config
        labels = self._list_labels(stage, start)
        training, validation = self.build_examples(stage, labels)
        for label, example_count in zip(labels, training.targets.sum(axis=0)):
            if not example_count and label not in (
                *BUILTIN_LABELS,
                *(start.labels if start else ()),
            ):
                raise InputError(
                    f"no table with the label {label!r} is in the training split; label it in "
                    "more tables, or change --split or --seed"
                )
        is_frozen = stage.is_frozen and start is not None

        def build_network() -> keras.Model:
            network = build_column_network(training.inputs, len(labels))
            if start:
                restore_weights(network, start, labels)
            for layer in network.layers:
                layer.trainable = layer.name == OUTPUT_LAYER or not is_frozen
            return network

        is_paper_network = isinstance(self.encoder, CharacterMatrixEncoder)
        schedule = Schedule(
            config.epochs or stage.epochs,
            config.batch_size,
            config.learning_rate or (1e-2 if is_frozen else 1e-3 if is_paper_network else 2e-3),
            by_accuracy=True,
            seed=config.seed,
        )
        result = fit_network(
            build_network,
            training,
            validation,
            schedule,
            checkpoint_directory=checkpoint_directory,
            strategy=strategy,
            title=name,
            deadline=deadline,
            max_epochs=max_epochs,
        )
        # A copy outside the strategy's scope, so that the remaining steps need no other worker.
        network = build_column_network(training.inputs, len(labels))
        network.set_weights(result.network.get_weights())
        calibrate_network(network, validation)
        stages = [*(start.folder.settings["stages"] if start else []), result.describe_stage(name)]
        return package_model(network, self.encoder, labels, training, stages, self.custom_labels)

    def build_examples(self, stage: Stage, labels: Sequence[str]) -> list[Examples]:
        """The training and the validation examples of `stage`, with targets for `labels`."""
        parts = [self._get_synthetic_examples(group) for group in stage.synthetic_groups]
        if stage.uses_real_columns and (any(self._splits) or self.held_out or not parts):
            real = self._real_examples
            parts = [
                [borrow_context(split, real[0], self.config.seed) for split in part]
                for part in parts
            ]
            parts.append(real)
        indices = [self.tree.index[label] for label in labels]
        return [Examples.concat(splits).select_labels(indices) for splits in zip(*parts)]

    def _list_labels(self, stage: Stage, start: ColumnModel | None) -> list[str]:
        """The labels of `stage` and of `start`, and with real columns also the custom ones."""
        names = {spec.name for spec in stage.labels}.union(
            start.labels if start else (), self.custom_labels if stage.uses_real_columns else ()
        )
        return [label for label in self.tree.labels if label in names]

    @cached_property
    def _real_examples(self) -> list[Examples]:
        training, validation = self._splits
        if not training or (self.config.split[1] and not validation):
            raise InputError(
                "too few labelled tables to split into training and validation; give more, or "
                "learn from a few examples with ColumnClassifier.fit"
            )
        if limit := self.config.real_columns:
            rng = np.random.default_rng(self.config.seed)
            training, validation = (
                [split[index] for index in np.sort(rng.permutation(len(split))[:size])]
                for split, size in ((training, limit), (validation, max(limit // 4, 1)))
            )
        else:
            training = list(augment_columns(training, self.config.seed))
        examples = dataset.encode_columns(training, self.encoder, self.tree)
        examples.weights[:] *= compute_column_weights(training)[:, None]
        if not validation:  # The synthetic columns are then the only validation data.
            return [examples, examples.take(np.arange(0))]
        return [examples, dataset.encode_columns(validation, self.encoder, self.tree)]

    def _get_synthetic_examples(self, group: tuple[LabelSpec, ...]) -> list[Examples]:
        if group not in self._synthetic_examples:
            count = max(round(self.config.synthetic_columns * _SYNTHETIC_FRACTIONS[group]), 20)
            columns = synthetic.generate(group, count, self.config.seed)
            if group == _ALL_LABELS:
                table_count = count // _MEAN_TABLE_WIDTH
                columns = chain.from_iterable(
                    synthetic.generate_tables(group, table_count, self.config.seed)
                )
            examples = dataset.encode_columns(columns, self.encoder, self.tree)
            examples.weights[:] *= _SYNTHETIC_WEIGHT
            # Where a model has a custom label of a built-in name, the generators do not apply.
            examples.weights[
                :,
                [self.tree.index[label] for label in self.custom_labels if label in BUILTIN_LABELS],
            ] = 0
            is_validation = np.arange(len(examples)) % _VALIDATION_INTERVAL == 0
            splits = [examples.take(~is_validation), examples.take(is_validation)]
            self._synthetic_examples[group] = splits
        return self._synthetic_examples[group]


def _create_encoder(config: TrainingConfig, columns: Sequence[LabelledColumn]) -> Encoder:
    if config.network == "paper":
        return CharacterMatrixEncoder(config.max_cells, config.max_len)
    if config.word_encoder:
        word_vectors = distill_word_vectors(config.word_encoder, columns)
    else:
        word_vectors = WordVectors(load_default_folder().files)
    return FeatureEncoder(
        Lexicon.from_word_lists({**build_word_lists(), "scale": list_scale_words()}),
        word_vectors,
        [
            name
            for name, spec in BUILTIN_LABELS.items()
            if any(scheme.checksum for scheme in spec.schemes)
        ],
    )

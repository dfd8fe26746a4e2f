"""A whole training run, from the user's files to a saved model."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

from simon.columns.inference.model import MODEL_KIND, ColumnModel, load_default_folder
from simon.columns.labels.builtin import EXTENDED_LABELS
from simon.errors import InputError
from simon.models.folder import ModelFolder, list_replaceable_files, wrap_model_errors
from simon.training.columns.config import STAGE_NAMES, TrainingConfig
from simon.training.columns.scoring import Evaluation, evaluate_model
from simon.training.columns.sources import read_labelled_columns
from simon.training.columns.stages import StageTrainer
from simon.training.devices import create_strategy, is_chief


@dataclass(frozen=True)
class StageResult:
    stage: str
    model: ColumnModel
    evaluation: Evaluation | None
    """On the held-out tables, if there are any: the paper's 18 labels and the user's own."""
    is_saved: bool


def train_stages(
    data: Sequence[Path],
    output_directory: Path,
    config: TrainingConfig,
    stages: Sequence[str] = (),
    start: str | None = None,
    distribute: str = "no",
) -> Iterator[StageResult]:
    """Yield each stage's model as it is finished, and save the last one.

    Args:
        data: The paths of labelled columns, as `read_labelled_columns` takes them.
        output_directory: Where to save the model.
        config: The settings of the run.
        stages: The stages to run. By default all run for a new model with `data`, and otherwise
            only `tune`.
        start: The directory of the model to start from, or `default`.
        distribute: `no`, `devices` or `workers`.

    Raises:
        InputError: The data cannot be read or is too little, or the arguments conflict.
        ModelError: `start` is not a column model.
    """
    list_replaceable_files(output_directory)
    strategy = create_strategy(distribute)
    model = _load_start_model(start, config) if start else None
    trainer = StageTrainer(read_labelled_columns(data), config, model)
    stages = stages or (STAGE_NAMES if data and not start else ["tune"])

    output_path = output_directory.resolve()
    checkpoint_directory = output_path.with_name(f".{output_path.name}-checkpoints")
    for number, stage in enumerate(stages, 1):
        model = trainer.run(stage, model, checkpoint_directory, strategy)
        is_saved = number == len(stages) and is_chief(strategy)
        if is_saved:
            model.folder.save(output_directory)
            shutil.rmtree(checkpoint_directory, ignore_errors=True)
        evaluation = None
        if trainer.held_out:
            unreported = {spec.name for spec in EXTENDED_LABELS}.difference(trainer.custom_labels)
            reported = [label for label in trainer.tree.labels if label not in unreported]
            evaluation = evaluate_model(model, trainer.held_out, trainer.tree).select_labels(
                reported
            )
        yield StageResult(stage, model, evaluation, is_saved)


def _load_start_model(start: str, config: TrainingConfig) -> ColumnModel:
    with wrap_model_errors(start):
        folder = (
            load_default_folder() if start == "default" else ModelFolder.load(start, MODEL_KIND)
        )
        model = ColumnModel(folder)
    if model.head:
        raise InputError(
            f"{start}: training would lose the labels that it learned by `fit`; train the model "
            "that it came from, and fit the result"
        )
    default = TrainingConfig()
    for field in ("network", "max_cells", "max_len", "word_encoder"):
        if getattr(config, field) != getattr(default, field):
            flag = "--" + field.replace("_", "-")
            raise InputError(f"--from keeps that model's network, so {flag} cannot be given")
    return model

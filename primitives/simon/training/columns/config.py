"""The settings of a training run."""

from __future__ import annotations

from dataclasses import dataclass

STAGE_NAMES = ("faker", "real", "geo", "tune")


@dataclass(frozen=True)
class TrainingConfig:
    """With the data, these settings determine the model."""

    network: str = "fast"
    seed: int = 0
    split: tuple[float, float, float] = (60, 30, 10)
    """The relative numbers of training, validation and held-out tables."""
    synthetic_columns: int = 130_000
    real_columns: int | None = None
    """If given, train on a sample of this many real columns, without augmentation."""
    epochs: int | None = None
    """Replaces the maximum number of epochs of each stage."""
    batch_size: int = 128
    learning_rate: float | None = None
    """Replaces the initial learning rate of each stage."""
    max_cells: int = 500
    max_len: int = 20
    word_encoder: str | None = None
    """The sentence encoder to distil word vectors from. By default they are the shipped ones."""

"""The public column model."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from simon._utils.files import PathLike
from simon.columns.inference.model import MODEL_KIND, ColumnModel, load_default_folder
from simon.columns.inference.overrides import Overrides
from simon.columns.inference.pipeline import annotate_source
from simon.columns.inference.training_set import Labels, TrainingSet
from simon.columns.labels.declared import DeclaredLabels, load_declarations, serialize_declarations
from simon.columns.results import TableAnnotation
from simon.errors import require_extra
from simon.models.folder import ModelFolder, wrap_model_errors
from simon.tables.table import BatchSource, Table


class ColumnClassifier(ColumnModel):
    """A trained column model. It is immutable, so threads may share it."""

    @classmethod
    def load(cls, folder: PathLike | None = None) -> ColumnClassifier:
        """Load a model.

        Args:
            folder: A directory that `save` or `simon train` wrote, or None for the default model.

        Raises:
            ModelError: The directory is missing, damaged, or of a newer format version.
        """
        if folder is None:
            return _load_default_model()
        with wrap_model_errors(folder):
            model = cls(ModelFolder.load(folder, MODEL_KIND))
            # A manifest that does not match its weights must fail here, not on a user's table.
            model.annotate(Table([""], [pa.nulls(1)]))
        return model

    def save(self, folder: PathLike) -> None:
        """Write the model.

        Args:
            folder: A new or empty directory, or one that holds an earlier model.

        Raises:
            InputError: The directory holds something else, or cannot be written.
        """
        self.folder.save(folder)

    def fit(
        self,
        columns: Any,
        labels: Labels,
        fine_tune: bool = False,
        *,
        timeout: float | None = None,
        max_epochs: int | None = None,
    ) -> ColumnClassifier:
        """Learn labels from example columns.

        Args:
            columns: A list of columns, each a list of cells, or any table.
            labels: A list of labels for each column. An empty list marks a look-alike.
            fine_tune: Whether to train the whole network, which needs the `train` extra.
                Otherwise the model's existing labels keep their answers.
            timeout: With `fine_tune`, the seconds after which no training step starts.
            max_epochs: With `fine_tune`, stop after this many epochs.

        Returns:
            A new model. This one is unchanged.

        Raises:
            InputError: A label has too few examples, or equal columns have different labels.
        """
        deadline = None if timeout is None else time.monotonic() + timeout
        training_set = TrainingSet.of(columns, labels)
        if fine_tune:
            with require_extra("train"):
                from simon.training.columns.fine_tuning import fine_tune_model
            tuned = ColumnClassifier(fine_tune_model(self, training_set, deadline, max_epochs))
            return tuned.declare(serialize_declarations(self.declarations))
        return ColumnClassifier(self.fit_labels(training_set))

    def declare(self, labels: DeclaredLabels | None) -> ColumnClassifier:
        """Add labels by pattern, value list or checksum. `save` writes them with the model.

        Args:
            labels: The path of a TOML file, or the same tables as a mapping. A label replaces any
                earlier one of its name.

        Returns:
            A model with these labels. This one is unchanged.

        Raises:
            InputError: The file is unreadable, or a label has an invalid key.
        """
        added = () if labels is None else load_declarations(labels, self.declared_registry)
        if not added:
            return self
        tables = serialize_declarations([*self.declarations, *added])
        return ColumnClassifier(
            replace(self.folder, settings={**self.folder.settings, "declared_labels": tables})
        )

    def annotate(
        self,
        source: BatchSource,
        use_names: bool = True,
        overrides: Overrides | None = None,
        **settings: Any,
    ) -> TableAnnotation:
        """Annotate every column of `source`. `annotate_source` describes the parameters."""
        return annotate_source(self, source, use_names, overrides, **settings)

    def embed(self, source: BatchSource) -> np.ndarray:
        """A vector of unit length for each column of `source`, from its cells alone."""
        return self.background.embedder.embed_columns(self.extract_features(source))

    def __repr__(self) -> str:
        return f"<ColumnClassifier: {self.folder.settings['network']}, {len(self.labels)} labels>"

    def __reduce__(self) -> tuple[type, tuple[ModelFolder]]:
        return ColumnClassifier, (self.folder,)


@lru_cache(maxsize=None)
def _load_default_model() -> ColumnClassifier:
    return ColumnClassifier(load_default_folder())

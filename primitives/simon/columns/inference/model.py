"""A loaded column model: its labels, its feature encoder and its network."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import Mapping, Sequence, Union

import numpy as np

from simon.columns.features.embedding import ColumnFeatures, hash_byte_ngrams, remove_names
from simon.columns.features.lexicon import Lexicon
from simon.columns.features.paper import CharacterMatrixEncoder
from simon.columns.features.v1 import ByteSequenceEncoder
from simon.columns.features.v2 import HIDDEN_SIZE, FeatureEncoder, build_context
from simon.columns.features.words import WordVectors
from simon.columns.inference.head import Background, Head, fit_head
from simon.columns.inference.training_set import TrainingSet
from simon.columns.labels.builtin import V1_LABEL_NAMES
from simon.columns.labels.declared import build_declared_spec, load_declarations
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.columns.labels.spec import build_custom_spec
from simon.columns.profiling.batches import DistinctValueBatch, map_value_batches
from simon.columns.profiling.profiles import profile_columns
from simon.columns.profiling.statistics import ColumnStatistics, compute_statistics
from simon.errors import ModelError
from simon.models.folder import ModelFolder, wrap_model_errors
from simon.models.network import Network
from simon.tables.table import BatchSource

Encoder = Union[FeatureEncoder, ByteSequenceEncoder, CharacterMatrixEncoder]

MODEL_KIND = "columns"
DEFAULT_MODEL_DIRECTORY = Path(__file__).parents[2] / "models" / "default"


class ColumnModel:
    """Scores columns for each of its labels. It is immutable, so threads may share it.

    Scoring has two steps: `run_batch` for each batch of a table's columns, then `score_table`.
    """

    def __init__(self, folder: ModelFolder) -> None:
        self.folder = folder
        settings = folder.settings
        self.head = Head(folder, self.background) if "taught" in settings else None
        head_labels = self.head.labels if self.head else ()
        self.labels = tuple(dict.fromkeys([*settings["labels"], *head_labels]))
        # Manifests of format version 1 do not list their custom labels.
        self.custom_labels: Sequence[str] = settings.get(
            "custom_labels", [name for name in settings["labels"] if name not in V1_LABEL_NAMES]
        )
        self.registry = BUILTIN_LABELS.extend(
            map(build_custom_spec, [*self.custom_labels, *head_labels])
        )
        self.tree = self.registry.tree
        self.declarations = load_declarations(
            {**settings.get("declared_labels", {})}, self.registry
        )
        self.declared_registry = self.registry.extend(map(build_declared_spec, self.declarations))
        """`registry`, which the network scores, with the user's declared labels."""
        thresholds = {**settings["thresholds"], **dict.fromkeys(head_labels, 0.5)}
        self.thresholds = np.array([thresholds.get(name, np.inf) for name in self.tree.labels])
        self.encoding = _load_encoder(folder)
        self._network = Network(folder.files["network.onnx"])
        table_graph = folder.files.get("table_network.onnx")
        self._table_network = Network(table_graph) if table_graph else None
        self._network_indices = [self.tree.index[name] for name in settings["labels"]]
        self._head_indices = [self.tree.index[name] for name in head_labels]

    @property
    def accepts_number_samples(self) -> bool:
        """Whether typed numbers may be sampled. The inputs of older features are frozen."""
        return not isinstance(self.encoding, (ByteSequenceEncoder, CharacterMatrixEncoder))

    @cached_property
    def background(self) -> Background:
        return Background(self.folder)

    @property
    def fixed_labels(self) -> frozenset[str]:
        """The network's labels that `fit` does not learn anew.

        Programs may use any name that release 0.1.0 lacked for a label of their own, so that
        label replaces the newer built-in one.
        """
        return frozenset(self.folder.settings["labels"]) & {*V1_LABEL_NAMES, *self.custom_labels}

    def run_batch(
        self, batch: DistinctValueBatch, statistics: ColumnStatistics, names: Sequence[str]
    ) -> np.ndarray:
        """A row of intermediate results for each column of `batch`, for `score_table`."""
        tensors = self.encoding.encode(batch, statistics, names)
        if self._table_network:
            hidden = self._network.run(tensors, "hidden")
            parts = [hidden, tensors["name_mask"], tensors["summary"]]
        else:
            parts = [self._network.run(tensors, "scores")]
        if self.head:
            parts.append(self.head.score_columns(self._extract_features(tensors)))
        return np.concatenate(parts, axis=1)

    def score_table(
        self, batch_outputs: Sequence[np.ndarray], use_context: bool = True
    ) -> np.ndarray:
        """A matrix of a table's columns by `tree.labels`: zero for labels that the model lacks.

        `batch_outputs` holds the `run_batch` rows of one whole table, in column order.
        """
        scores = np.zeros((sum(map(len, batch_outputs)), len(self.tree.labels)))
        if not len(scores):
            return scores
        outputs = np.concatenate(batch_outputs)
        head_start = outputs.shape[1] - len(self._head_indices)
        outputs, head_scores = outputs[:, :head_start], outputs[:, head_start:]
        if self._table_network:
            outputs = outputs.astype(np.float32, copy=False)
            tensors = {
                "hidden": outputs[:, :HIDDEN_SIZE],
                "name_mask": outputs[:, HIDDEN_SIZE : HIDDEN_SIZE + 1],
                **build_context(outputs[:, HIDDEN_SIZE + 1 :]),
            }
            tensors["context_mask"] *= use_context
            outputs = self._table_network.run(tensors, "scores", batch_size=1024)
        scores[:, self._network_indices] = outputs
        scores[:, self._head_indices] = head_scores
        return scores

    def scores(
        self, source: BatchSource, use_names: bool = True, use_context: bool = True
    ) -> np.ndarray:
        """The scores before any constraint, as a matrix of columns by `labels`.

        Without `use_context`, each column is scored as if it were alone in its table.
        """
        profiles = profile_columns(source)
        names = source.empty_table.names if use_names else [""] * len(profiles)
        outputs = map_value_batches(
            lambda batch, span: self.run_batch(batch, compute_statistics(batch), names[span]),
            [profile.counts for profile in profiles],
        )
        return self.score_table(outputs, use_context)[
            :, [self.tree.index[name] for name in self.labels]
        ]

    def extract_features(self, source: BatchSource) -> ColumnFeatures:
        """The features of each column's cells, for `fit` and `embed`."""
        parts = map_value_batches(
            lambda batch, _: self._extract_features(
                self.encoding.encode(batch, compute_statistics(batch), [""] * len(batch))
            ),
            [profile.counts for profile in profile_columns(source)],
        )
        return ColumnFeatures.concat([self.background.features.take(np.arange(0)), *parts])

    def fit_labels(self, training_set: TrainingSet) -> ModelFolder:
        """The files of this model with a head for the new labels of `training_set`."""
        features = self.extract_features(training_set.table)
        return fit_head(
            self.folder, self.background, self.head, training_set, features, self.fixed_labels
        )

    def _extract_features(self, tensors: Mapping[str, np.ndarray]) -> ColumnFeatures:
        embeddings = self._network.run(remove_names(tensors), "embedding").astype(np.float16)
        return ColumnFeatures(embeddings, hash_byte_ngrams(tensors))


def load_default_folder() -> ModelFolder:
    """The files of the model that ships with the package."""
    with wrap_model_errors(DEFAULT_MODEL_DIRECTORY):
        return ModelFolder.load(DEFAULT_MODEL_DIRECTORY, MODEL_KIND)


def _load_encoder(folder: ModelFolder) -> Encoder:
    settings = folder.settings
    if settings["network"] == "paper":
        return CharacterMatrixEncoder(settings["max_cells"], settings["max_len"])
    lexicon = Lexicon.from_arrays(folder.load_arrays("lexicon.npz"))
    version = settings.get("features", "v1")
    if version == "v1":
        return ByteSequenceEncoder(lexicon)
    if version != "v2":
        raise ModelError(f"the model needs features of version {version!r}; upgrade SIMON")
    return FeatureEncoder(lexicon, WordVectors(folder.files), settings["validated_labels"])

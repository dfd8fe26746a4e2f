"""The public interface to every text model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterable, Mapping, Sequence

import numpy as np

from simon._utils.files import PathLike
from simon.errors import ModelError
from simon.models.folder import ModelFolder, wrap_model_errors
from simon.models.tree import LabelTree
from simon.text.decision import MultiLabelRule, SingleLabelRule
from simon.text.documents import collect_texts, to_documents
from simon.text.options import resolve_settings
from simon.text.reading import read_hierarchy
from simon.text.scorers import load_scorer

_BATCH_SIZE = 2048


@dataclass(frozen=True)
class Predictions:
    """`scores` (float) and `selected` (boolean) have the shape (documents, labels)."""

    labels: Sequence[str]
    scores: np.ndarray
    selected: np.ndarray

    def to_label_lists(self) -> list[list[str]]:
        """The selected labels of each document, by descending score."""
        rows, columns = np.nonzero(self.selected)
        order = np.argsort(-self.scores[rows, columns], kind="stable")
        lists: list[list[str]] = [[] for _ in range(len(self.selected))]
        for row, column in zip(rows[order].tolist(), columns[order].tolist()):
            lists[row].append(self.labels[column])
        return lists


class TextClassifier:
    """Classifies documents with one label, several labels, or paths in a label tree.

    A document is a string, a mapping from field names to text, a row of a data frame, or an
    element of the result of `simon.text.reading.read_documents`.

    Args:
        models: A model name, or several for an ensemble.
        hierarchy: A mapping from child to parent label, or a file of `parent<TAB>child` lines.
        fields: The fields to read. The default is all but the id and copies of the label.
        tune: Whether to tune the decision thresholds on held-out documents.
        seed: The random seed.
        settings: Overrides for the models that have these settings; see `simon.text.options`.

    Raises:
        InputError: A model name, a setting or the hierarchy is invalid.
    """

    def __init__(
        self,
        models: str | Sequence[str] = "ngrams",
        *,
        hierarchy: PathLike | Mapping[str, str | None] | None = None,
        fields: str | Sequence[str] | None = None,
        tune: bool = True,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        self._settings = resolve_settings([models] if isinstance(models, str) else models, settings)
        self._hierarchy = None if hierarchy is None else read_hierarchy(hierarchy)
        self._fields = [fields] if isinstance(fields, str) else fields
        self._tune, self._seed = tune, seed
        self._trained: _Trained | None = None

    @classmethod
    def load(cls, folder: PathLike) -> TextClassifier:
        """Load the model directory `folder`. Raises `ModelError` if it is missing or damaged."""
        with wrap_model_errors(folder):
            return cls.from_contents(ModelFolder.load(folder, "text"))

    @classmethod
    def from_contents(cls, contents: ModelFolder) -> TextClassifier:
        """Create a fitted classifier from the `contents` of a model directory."""
        classifier = cls()
        classifier._trained = _Trained(contents)
        if classifier.has_hierarchy:
            classifier._hierarchy = classifier.tree
        return classifier

    def save(self, folder: PathLike) -> None:
        """Write the model directory `folder`. Raises `InputError` if it holds other data."""
        self.contents.save(folder)

    def fit(
        self,
        documents: Any,
        labels: Iterable[Any] | None = None,
        *,
        dev: Any = None,
        dev_labels: Iterable[Any] | None = None,
        checkpoints: PathLike | None = None,
        timeout: float | None = None,
        max_epochs: int | None = None,
    ) -> TextClassifier:
        """Fit from scratch, and return this classifier.

        Args:
            documents: The training documents.
            labels: A label or a list of labels per document; None if the documents have labels.
            dev: Documents for model selection. The default is random folds of `documents`.
            dev_labels: The labels of `dev`, in the form of `labels`.
            checkpoints: A directory from which an interrupted network training resumes.
            timeout: A limit in seconds. Feature search and network training stop after half of it.
            max_epochs: Stop after this many epochs in total, including those in `checkpoints`.

        Raises:
            InputError: The documents or labels are invalid.
            TimeoutError: No model was complete within `timeout`. The classifier is unchanged.
        """
        from simon.training.text.control import FitControl
        from simon.training.text.corpus import Corpus
        from simon.training.text.fitting import fit_text_model

        control = FitControl(checkpoints, timeout, max_epochs)
        held_out = None if dev is None else to_documents(dev, dev_labels)
        training = to_documents(documents, labels)
        corpus = Corpus.from_documents(
            training, held_out, self._hierarchy, self._fields, self._seed
        )
        self._trained = _Trained(fit_text_model(corpus, self._settings, self._tune, control))
        return self

    def predict(self, documents: Any) -> list[list[str]]:
        """Return the labels of each of `documents`. Raises as `predictions` does."""
        return self.predictions(documents).to_label_lists()

    def predictions(self, documents: Any) -> Predictions:
        """Return every label's score and the selected labels for each of `documents`.

        Raises:
            InputError: A document lacks a field that the model reads.
            ModelError: The classifier is not fitted.
        """
        model = self._get_model()
        parsed = to_documents(documents)
        raw_scores = np.zeros((len(parsed), len(self.labels)), np.float32)
        for start in range(0, len(parsed), _BATCH_SIZE):
            texts = collect_texts(parsed[start : start + _BATCH_SIZE], self.fields)
            for weight, member in model.members:
                raw_scores[start : start + _BATCH_SIZE] += weight * member(texts)
        scores = model.decision.normalize(raw_scores)
        return Predictions(self.labels, scores, model.decision.select(scores, self.tree))

    @property
    def contents(self) -> ModelFolder:
        return self._get_model().contents

    @property
    def tree(self) -> LabelTree:
        return self._get_model().tree

    @property
    def labels(self) -> tuple[str, ...]:
        return self.tree.labels

    @property
    def fields(self) -> list[str]:
        return list(self.contents.settings["fields"])

    @property
    def has_hierarchy(self) -> bool:
        return any(self.tree.parents.values())

    def _get_model(self) -> _Trained:
        if self._trained is None:
            raise ModelError("the classifier is not fitted: call fit or TextClassifier.load")
        return self._trained


class _Trained:
    """A fitted model, loaded for prediction. Stored pickles refer to this class by name."""

    def __init__(self, contents: ModelFolder) -> None:
        settings = contents.settings
        self.contents = contents
        self.tree = LabelTree(settings["labels"])
        rule_class = SingleLabelRule if settings["one_label"] else MultiLabelRule
        self.decision = rule_class(**settings["decision"])
        self.members = []
        for name, member in settings["members"].items():
            files = {file: contents.files[f"{name}.{file}"] for file in member["files"]}
            archive = ModelFolder(member["kind"], member["settings"], files)
            self.members.append((member["weight"], load_scorer(archive)))

    def __reduce__(self) -> tuple[Any, ...]:
        return _Trained, (self.contents,)

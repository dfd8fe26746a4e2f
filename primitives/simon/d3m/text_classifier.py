"""`classification.text_classifier.Simon`."""

import shutil
from collections import OrderedDict
from functools import partial
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any, Dict, List, Optional, Sequence, Tuple

import numpy as np
import pandas as pd
from d3m import exceptions
from d3m.container import DataFrame
from d3m.metadata import hyperparams, params
from d3m.primitive_interfaces.base import CallResult
from d3m.primitive_interfaces.supervised_learning import SupervisedLearnerPrimitiveBase

from simon.d3m import semantic_types as st
from simon.d3m.calls import run_call
from simon.d3m.descriptions import CONTROL, TUNING, build_primitive_metadata
from simon.d3m.frames import Column, list_columns, select_columns, update_metadata
from simon.d3m.hyperparameters import ColumnHyperparams, make_bool_hyperparameter
from simon.errors import InputError
from simon.models.folder import ModelFolder
from simon.text.classifier import Predictions, TextClassifier
from simon.text.options import MODELS, SEARCH_RANGES

_NOT_FIELDS = st.NOT_ATTRIBUTES - {st.UNIQUE_KEY} | {st.FILE_NAME}
_UNFITTED = {"epochs": 0, "is_finished": False}
_TYPED_SETTINGS = {**SEARCH_RANGES, "epochs": (1, 50, False), "cost": (0.01, 100.0, True)}


def _make_setting(name: str, description: str) -> hyperparams.Union:
    """A tunable hyperparameter that is None, for the model's own value, or within its range."""
    low, high, is_log = _TYPED_SETTINGS[name]
    distribution: Any = hyperparams.LogUniform if is_log else hyperparams.Uniform
    if isinstance(low, int):
        distribution = hyperparams.UniformInt
    return hyperparams.Union[Optional[type(low)]](  # type: ignore[misc]
        OrderedDict(
            preset=hyperparams.Constant(None),
            tuned=distribution(low, high, low, upper_inclusive=True),
        ),
        "preset",
        semantic_types=TUNING,
        description=f"{description} None keeps the model's value; other models ignore it.",
    )


class Params(params.Params):
    model: Optional[dict]
    target: Optional[str]


class Hyperparams(ColumnHyperparams):
    model = hyperparams.Enumeration(
        list(MODELS),
        "ngrams",
        semantic_types=CONTROL,
        description="The model to train. The networks need the `train` extra, and `encoder` "
        "needs the extra of that name and a download.",
    )
    settings = hyperparams.Hyperparameter[dict](
        {},
        semantic_types=CONTROL,
        description="Other settings of the model by name, such as `vectors` or `language`. A "
        "hyperparameter of the same name takes precedence.",
    )
    hierarchy = hyperparams.Hyperparameter[dict](
        {},
        semantic_types=CONTROL,
        description="A label tree: the parent of each label, or None for a root.",
    )
    tune = make_bool_hyperparameter(True, "Tune the thresholds on held-out documents.", TUNING)
    sequence_length = _make_setting("sequence_length", "The words per document that a CNN reads.")
    words = _make_setting("words", "The vocabulary size of a CNN.")
    regions = _make_setting("regions", "The convolution window of a CNN, in words.")
    filters = _make_setting("filters", "The number of filters of a CNN.")
    dropout = _make_setting("dropout", "The dropout rate before a CNN's output layer.")
    learning_rate = _make_setting("learning_rate", "The initial learning rate of a network.")
    batch_size = _make_setting("batch_size", "The batch size of a network.")
    epochs = _make_setting("epochs", "The number of epochs of a network.")
    cost = _make_setting("cost", "The cost parameter C of the model `svm`.")


class SimonTextClassifier(
    SupervisedLearnerPrimitiveBase[DataFrame, DataFrame, Params, Hyperparams]
):
    """
    Classifies documents. Each row is a document, and its fields are the columns of strings that
    are not indexes, targets or file names.

    Rows that share a `PrimaryMultiKey` are one document with several labels, and each label that
    is predicted gets a row. A row whose target is empty gives no label.
    """

    metadata = build_primitive_metadata(
        "classification.text_classifier.Simon",
        "Classify documents",
        ("TFIDF", "SUPPORT_VECTOR_MACHINE", "CONVOLUTIONAL_NEURAL_NETWORK"),
        ("text classification", "multi-label", "hierarchical"),
    )

    def __init__(self, *, hyperparams: Hyperparams, random_seed: int = 0) -> None:
        super().__init__(hyperparams=hyperparams, random_seed=random_seed)
        self._training_data: Optional[Tuple[DataFrame, DataFrame]] = None
        self._classifier: Optional[TextClassifier] = None
        self._target: Optional[str] = None
        self._checkpoints: Optional[TemporaryDirectory] = None

    def set_training_data(self, *, inputs: DataFrame, outputs: DataFrame) -> None:
        self._training_data, self._classifier, self._checkpoints = (inputs, outputs), None, None

    def fit(
        self, *, timeout: Optional[float] = None, iterations: Optional[int] = None
    ) -> CallResult[None]:
        """
        An iteration is one epoch of a network, and another call continues an unfinished fit. The
        other models have no iterations. Within `timeout`, feature search and training stop early
        with `has_finished` false; if no model is complete by then, `TimeoutError` is raised.
        """
        if self._training_data is None:
            raise exceptions.InvalidStateError("call set_training_data before fit")
        is_network = hasattr(MODELS[self.hyperparams["model"]], "epochs")
        if is_network and iterations is not None and iterations < 1:
            raise InputError(f"iterations must be at least 1, not {iterations}")
        before = self._classifier.contents.settings["training"] if self._classifier else _UNFITTED
        if not before["is_finished"]:
            max_epochs = before["epochs"] + iterations if is_network and iterations else None
            fit = partial(self._fit_classifier, *self._training_data, timeout, max_epochs)
            self._classifier, self._target, self._checkpoints = run_call(fit, timeout)
        after = self._get_classifier().contents.settings["training"]
        epoch_count = after["epochs"] - before["epochs"] if is_network else None
        return CallResult(None, after["is_finished"], epoch_count)

    def produce(
        self,
        *,
        inputs: DataFrame,
        timeout: Optional[float] = None,
        iterations: Optional[int] = None,
    ) -> CallResult[DataFrame]:
        """The index columns of the inputs, and the predicted target."""
        return CallResult(run_call(partial(self._predict_labels, inputs), timeout))

    def produce_confidence(
        self,
        *,
        inputs: DataFrame,
        timeout: Optional[float] = None,
        iterations: Optional[int] = None,
    ) -> CallResult[DataFrame]:
        """
        One row per document and label, as D3M's ROC AUC metrics expect: the index columns, the
        label as the predicted target, and its score from 0 to 1 as `confidence`.
        """
        return CallResult(run_call(partial(self._predict_confidences, inputs), timeout))

    def get_params(self) -> Params:
        model = None
        if self._classifier:
            contents = self._classifier.contents
            model = {"kind": contents.kind, "settings": contents.settings, "files": contents.files}
        return Params(model=model, target=self._target)

    def set_params(self, *, params: Params) -> None:
        self._training_data, self._checkpoints, self._target = None, None, params["target"]
        self._classifier = params["model"] and TextClassifier.from_contents(
            ModelFolder(**params["model"])
        )

    def _fit_classifier(
        self,
        inputs: DataFrame,
        outputs: DataFrame,
        timeout: Optional[float],
        max_epochs: Optional[int],
    ) -> Tuple[TextClassifier, str, Optional[TemporaryDirectory]]:
        """Return the classifier, the target's name, and the checkpoints of an unfinished fit."""
        if len(inputs) != len(outputs):
            raise InputError(f"the inputs have {len(inputs)} rows and the outputs {len(outputs)}")
        target, columns = _find_target(outputs), list_columns(inputs, inputs.metadata)
        fields = [
            column
            for column in select_columns(columns, self.hyperparams)
            if column.structural_type is str and not column.has_any(_NOT_FIELDS)
        ]
        if not fields:
            raise InputError("the inputs have no column of text to learn from")

        values = outputs.iloc[:, target.index].astype(object).fillna("").astype(str)
        labels: Dict[int, List[str]] = {}
        for first_row, value in zip(_find_first_rows(inputs, columns).tolist(), values):
            if value.strip():
                labels.setdefault(first_row, []).append(value)

        checkpoints = None
        if self._checkpoints or timeout is not None or max_epochs is not None:
            checkpoints = TemporaryDirectory(prefix="simon-")
            if self._checkpoints:  # A copy, so that a call that times out changes nothing.
                shutil.copytree(self._checkpoints.name, checkpoints.name, dirs_exist_ok=True)
        classifier = self._create_classifier().fit(
            _select_cells(inputs, fields, np.array(list(labels), int)),
            labels.values(),
            checkpoints=checkpoints.name if checkpoints else None,
            timeout=timeout,
            max_epochs=max_epochs,
        )
        is_finished = classifier.contents.settings["training"]["is_finished"]
        return classifier, target.name, None if is_finished else checkpoints

    def _create_classifier(self) -> TextClassifier:
        model, settings = self.hyperparams["model"], dict(self.hyperparams["settings"])
        for name in _TYPED_SETTINGS:
            if self.hyperparams[name] is not None and hasattr(MODELS[model], name):
                settings[name] = self.hyperparams[name]
        return TextClassifier(
            model,
            hierarchy=self.hyperparams["hierarchy"] or None,
            tune=self.hyperparams["tune"],
            seed=self.random_seed % 2**31,
            **settings,
        )

    def _get_classifier(self) -> TextClassifier:
        if self._classifier is None:
            raise exceptions.PrimitiveNotFittedError("call fit before produce")
        return self._classifier

    def _score_documents(self, inputs: DataFrame) -> Tuple[List[Column], np.ndarray, Predictions]:
        """Return the index columns, the first row of each document, and the predictions."""
        classifier, columns = self._get_classifier(), list_columns(inputs, inputs.metadata)
        fields = [column for column in columns if column.name in classifier.fields]
        indexes = [column for column in columns if column.has_any(st.INDEXES)]
        rows = np.unique(_find_first_rows(inputs, columns))
        return indexes, rows, classifier.predictions(_select_cells(inputs, fields, rows))

    def _predict_labels(self, inputs: DataFrame) -> DataFrame:
        indexes, rows, predictions = self._score_documents(inputs)
        label_lists = predictions.to_label_lists()
        if not any(st.PRIMARY_MULTI_KEY in column.semantic_types for column in indexes):
            # One label per row: the highest-scoring one among the deepest.
            get_path = self._get_classifier().tree.get_path_to_root
            label_lists = [
                sorted(labels, key=lambda label: -len(get_path(label)))[:1]
                for labels in label_lists
            ]
        label_lists = [labels or [""] for labels in label_lists]
        rows = np.repeat(rows, list(map(len, label_lists)))
        return self._build_outputs(inputs, indexes, rows, list(chain.from_iterable(label_lists)))

    def _predict_confidences(self, inputs: DataFrame) -> DataFrame:
        indexes, rows, predictions = self._score_documents(inputs)
        labels, scores = list(predictions.labels), predictions.scores.astype(float)
        if self._get_classifier().contents.settings["one_label"] and len(labels) == 2:
            # D3M asserts that both labels have the same AUC, so ties must be the same in both.
            scores[:, 0] = scores[:, 0].round(9)
            scores[:, 1] = 1 - scores[:, 0]
        repeated_rows = np.repeat(rows, len(labels))
        return self._build_outputs(inputs, indexes, repeated_rows, labels * len(rows), scores)

    def _build_outputs(
        self,
        inputs: DataFrame,
        indexes: Sequence[Column],
        rows: np.ndarray,
        labels: Sequence[str],
        scores: Optional[np.ndarray] = None,
    ) -> DataFrame:
        table = _select_cells(inputs, indexes, rows).reset_index(drop=True)
        table.insert(len(indexes), self._target, pd.Series(labels, dtype=object), True)
        semantic_types = [tuple(column.semantic_types) for column in indexes]
        semantic_types.append((st.CATEGORICAL, st.TARGET, st.PREDICTED_TARGET))
        if scores is not None:
            table.insert(len(indexes) + 1, "confidence", scores.ravel(), True)
            semantic_types = [  # Each index value now occurs once per label.
                tuple(st.PRIMARY_MULTI_KEY if uri == st.PRIMARY_KEY else uri for uri in uris)
                for uris in semantic_types
            ]
            semantic_types.append((st.FLOAT, st.CONFIDENCE))
        # d3m inspects every cell to generate metadata, so it gets only the first row.
        metadata = DataFrame(table.head(1), generate_metadata=True).metadata
        outputs = DataFrame(table, generate_metadata=False)
        updates = {index: {"semantic_types": uris} for index, uris in enumerate(semantic_types)}
        outputs.metadata = update_metadata(metadata, updates).update(
            (), {"dimension": {"length": len(table)}}
        )
        return outputs


def _find_target(outputs: DataFrame) -> Column:
    columns = list_columns(outputs, outputs.metadata)
    targets = [column for column in columns if column.has_any(st.TARGETS)] or columns
    if len(targets) != 1:
        raise InputError(f"the outputs must have one target column, and have {len(targets)}")
    return targets[0]


def _find_first_rows(inputs: DataFrame, columns: Sequence[Column]) -> np.ndarray:
    """For each row, the first row of its document."""
    for column in columns:
        if st.PRIMARY_MULTI_KEY in column.semantic_types:
            keys = inputs.iloc[:, column.index].astype(str)
            _, first_rows, documents = np.unique(keys, return_index=True, return_inverse=True)
            return first_rows[documents]
    return np.arange(len(inputs))


def _select_cells(inputs: DataFrame, columns: Sequence[Column], rows: np.ndarray) -> pd.DataFrame:
    cells = pd.DataFrame(inputs).iloc[rows, [column.index for column in columns]]
    return cells.set_axis([column.name for column in columns], axis=1)

"""`classification.column_type_profiler.Simon`."""

import time
from collections import OrderedDict
from typing import Any, Dict, Iterable, List, Optional, Sequence

from d3m import exceptions
from d3m.container import DataFrame
from d3m.metadata import hyperparams, params
from d3m.primitive_interfaces.base import CallResult
from d3m.primitive_interfaces.supervised_learning import SupervisedLearnerPrimitiveBase

from simon.columns.classifier import ColumnClassifier
from simon.columns.inference.model import MODEL_KIND
from simon.d3m.annotating import build_metafeatures
from simon.d3m.applying import profile_frame
from simon.d3m.calls import run_call
from simon.d3m.descriptions import CONTROL, PROFILER_KEYWORDS, TUNING, build_primitive_metadata
from simon.d3m.frames import Column, list_columns, read_columns
from simon.d3m.hyperparameters import (
    ProfileHyperparams,
    ResultHyperparams,
    make_bool_hyperparameter,
)
from simon.d3m.training import TrainingState, train_model
from simon.errors import InputError
from simon.models.folder import ModelFolder

# The part of a timeout that is left for calibrating and exporting the network.
_EXPORT_FRACTION, _MAX_EXPORT_SECONDS = 0.3, 120


class Params(params.Params):
    settings: Optional[dict]
    files: Optional[Dict[str, bytes]]


class Hyperparams(ProfileHyperparams, ResultHyperparams):
    tune_network = make_bool_hyperparameter(
        False,
        "Train the whole network, not only a classifier on its vectors. That is also done if no "
        "label is new. It needs the `train` extra.",
    )
    from_scratch = make_bool_hyperparameter(
        False, "Train a new network on the examples and on synthetic columns, not from `model`."
    )
    network = hyperparams.Enumeration(
        ["fast", "paper"],
        "fast",
        semantic_types=CONTROL,
        description="The new network's architecture.",
    )
    synthetic_columns = hyperparams.Bounded[int](
        100,
        None,
        20_000,
        semantic_types=CONTROL,
        description="The number of synthetic columns that a new network is trained on.",
    )
    max_cells = hyperparams.Bounded[int](
        8, None, 64, semantic_types=CONTROL, description="The cells of a column that `paper` reads."
    )
    epochs = hyperparams.UniformInt(
        1,
        100,
        4,
        upper_inclusive=True,
        semantic_types=TUNING,
        description="The epochs to train a network for. An iteration of `fit` is one epoch.",
    )
    learning_rate = hyperparams.Union[Optional[float]](
        OrderedDict(
            automatic=hyperparams.Constant(None), fixed=hyperparams.LogUniform(1e-6, 1e-1, 5e-4)
        ),
        "automatic",
        semantic_types=TUNING,
        description="The initial learning rate. The automatic one is higher for a new network.",
    )
    batch_size = hyperparams.UniformInt(
        1,
        1024,
        32,
        upper_inclusive=True,
        semantic_types=TUNING,
        description="The columns in a training step.",
    )


class SimonSupervisedProfiler(
    SupervisedLearnerPrimitiveBase[DataFrame, DataFrame, Params, Hyperparams]
):
    """
    Trains a column model on labelled example columns, and writes its types onto the metadata of
    any DataFrame. A label is one of D3M's column types, a built-in label, or a custom one, which
    is written as `urn:simon:label:NAME`.
    """

    metadata = build_primitive_metadata(
        "classification.column_type_profiler.Simon",
        "Learn new semantic types from example columns",
        ["CONVOLUTIONAL_NEURAL_NETWORK"],
        [*PROFILER_KEYWORDS, "transfer learning"],
    )

    def __init__(self, *, hyperparams: Hyperparams, random_seed: int = 0) -> None:
        super().__init__(hyperparams=hyperparams, random_seed=random_seed)
        self._training_data: Optional[Sequence[DataFrame]] = None
        self._state: Optional[TrainingState] = None

    def set_training_data(self, *, inputs: DataFrame, outputs: DataFrame) -> None:
        """
        Parameters
        ----------
        inputs:
            The example columns.
        outputs:
            Its last column holds labels, with commas between several and a blank for a look-alike
            that has none. Each row refers to the column of `inputs` that its field `column` names,
            or, without that field, of the column at the row's own position.
        """
        self._training_data, self._state = (inputs, outputs), None

    def fit(
        self, *, timeout: Optional[float] = None, iterations: Optional[int] = None
    ) -> CallResult[None]:
        """Train the model. A call that `timeout` or `iterations` stops early can be continued."""
        if self._training_data is None:
            raise exceptions.InvalidStateError("call set_training_data before fit")
        (inputs, outputs), previous = self._training_data, self._state
        if previous and previous.is_finished:
            return CallResult(None, iterations_done=previous.epoch_count and 0)
        start_epoch = (previous and previous.epoch_count) or 0
        max_epochs = None if iterations is None else start_epoch + iterations
        deadline = None
        if timeout is not None:
            deadline = (
                time.monotonic() + timeout - min(timeout * _EXPORT_FRACTION, _MAX_EXPORT_SECONDS)
            )

        def train() -> TrainingState:
            examples = _select_examples(list_columns(inputs, inputs.metadata), outputs)
            labels = [_parse_labels(cell) for cell in outputs.iloc[:, -1]]
            table, seed = read_columns(inputs, examples), self.random_seed % 2**31
            return train_model(
                table, labels, self.hyperparams, seed, previous, deadline, max_epochs
            )

        state = run_call(train, timeout)
        if state.epoch_count == start_epoch and iterations != 0:
            raise TimeoutError(f"no epoch was complete within timeout={timeout} seconds")
        self._state = state
        epoch_count = None if state.epoch_count is None else state.epoch_count - start_epoch
        return CallResult(None, state.is_finished, epoch_count)

    def produce(
        self,
        *,
        inputs: DataFrame,
        timeout: Optional[float] = None,
        iterations: Optional[int] = None,
    ) -> CallResult[DataFrame]:
        """The inputs, with semantic types in their metadata."""
        model = self._get_model()
        return CallResult(run_call(lambda: profile_frame(inputs, model, self.hyperparams), timeout))

    def produce_metafeatures(
        self,
        *,
        inputs: DataFrame,
        timeout: Optional[float] = None,
        iterations: Optional[int] = None,
    ) -> CallResult[DataFrame]:
        """A row for each column of the inputs, with its labels, their scores and the reason."""
        model = self._get_model()
        return CallResult(
            run_call(lambda: build_metafeatures(inputs, model, self.hyperparams), timeout)
        )

    def get_params(self) -> Params:
        if self._state is None:
            return Params(settings=None, files=None)
        archive = self._state.model.folder
        return Params(settings=dict(archive.settings), files=dict(archive.files))

    def set_params(self, *, params: Params) -> None:
        settings, files = params["settings"], params["files"]
        model = settings and ColumnClassifier(ModelFolder(MODEL_KIND, settings, files))
        self._state = TrainingState(model) if model else None

    def _get_model(self) -> ColumnClassifier:
        if self._state is None:
            raise exceptions.PrimitiveNotFittedError("call fit before produce")
        return self._state.model


def _select_examples(columns: List[Column], labels: DataFrame) -> List[Column]:
    """The column that each row of `labels` refers to."""
    if "column" not in labels.columns[:-1]:
        return columns
    by_name = {column.name: column for column in columns}
    for name in labels["column"]:
        if name not in by_name:
            raise InputError(f"the labels name a column {name!r} that the inputs do not have")
    return [by_name[name] for name in labels["column"]]


def _parse_labels(cell: Any) -> List[str]:
    if isinstance(cell, str):
        return [label.strip() for label in cell.split(",") if label.strip()]
    if isinstance(cell, Iterable):
        return list(cell)
    return [] if cell is None or cell != cell else [cell]

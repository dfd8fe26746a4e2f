"""`schema_discovery.profiler.Simon`."""

from abc import abstractmethod
from typing import Any, List, Optional, Sequence, TypeVar

from d3m import exceptions
from d3m.container import DataFrame
from d3m.metadata import params
from d3m.primitive_interfaces.base import CallResult
from d3m.primitive_interfaces.unsupervised_learning import UnsupervisedLearnerPrimitiveBase

from simon.d3m.annotating import build_metafeatures, load_model
from simon.d3m.applying import align_profiles, build_updates
from simon.d3m.calls import run_call
from simon.d3m.descriptions import PROFILER_ALGORITHMS, PROFILER_KEYWORDS, build_primitive_metadata
from simon.d3m.frames import build_outputs, list_columns
from simon.d3m.hyperparameters import FittedProfileHyperparams, ResultHyperparams
from simon.d3m.profiles import Profile, infer_profiles


class Params(params.Params):
    profiles: Optional[Sequence[Any]]


class Hyperparams(FittedProfileHyperparams, ResultHyperparams):
    pass


HyperparamsType = TypeVar("HyperparamsType", bound=Hyperparams)


class FittedProfilerBase(
    UnsupervisedLearnerPrimitiveBase[DataFrame, DataFrame, Params, HyperparamsType]
):
    """A DataFrame profiler that infers in `fit` and applies the result in `produce`."""

    @abstractmethod
    def __init__(self, **arguments: Any) -> None:
        """d3m takes a primitive's arguments from the signature of its own constructor."""
        super().__init__(**arguments)
        self._training_inputs: Optional[DataFrame] = None
        self._profiles: Optional[List[Profile]] = None

    def set_training_data(self, *, inputs: DataFrame) -> None:
        self._training_inputs, self._profiles = inputs, None

    def fit(
        self, *, timeout: Optional[float] = None, iterations: Optional[int] = None
    ) -> CallResult[None]:
        """Infer the type, the roles and the format of each column. There are no iterations."""
        if self._training_inputs is None:
            raise exceptions.InvalidStateError("call set_training_data before fit")
        if self._profiles is None:
            inputs = self._training_inputs
            self._profiles = run_call(lambda: self._infer_profiles(inputs), timeout)
        return CallResult(None)

    def produce(
        self,
        *,
        inputs: DataFrame,
        timeout: Optional[float] = None,
        iterations: Optional[int] = None,
    ) -> CallResult[DataFrame]:
        """The inputs, with the types from `fit` in their metadata."""
        profiles = self._profiles
        if profiles is None:
            raise exceptions.PrimitiveNotFittedError("call fit before produce")
        return CallResult(run_call(lambda: self._apply_profiles(profiles, inputs), timeout))

    def produce_metafeatures(
        self,
        *,
        inputs: DataFrame,
        timeout: Optional[float] = None,
        iterations: Optional[int] = None,
    ) -> CallResult[DataFrame]:
        """A row for each column of the inputs, with its labels, their scores and the reason."""
        settings = self.hyperparams
        return CallResult(
            run_call(lambda: build_metafeatures(inputs, load_model(settings), settings), timeout)
        )

    def get_params(self) -> Params:
        return Params(profiles=self._profiles and [profile.to_dict() for profile in self._profiles])

    def set_params(self, *, params: Params) -> None:
        self._training_inputs = None
        self._profiles = params["profiles"] and list(map(Profile.from_dict, params["profiles"]))

    def _infer_profiles(self, inputs: DataFrame) -> List[Profile]:
        columns = list_columns(inputs, inputs.metadata)
        return infer_profiles(inputs, columns, load_model(self.hyperparams), self.hyperparams)

    def _apply_profiles(self, profiles: List[Profile], inputs: DataFrame) -> DataFrame:
        columns = list_columns(inputs, inputs.metadata)
        if inputs is not self._training_inputs:
            profiles = align_profiles(profiles, inputs, columns, self.hyperparams["on_misfit"])
        return build_outputs(inputs, columns, build_updates(profiles, columns), self.hyperparams)


class SimonProfiler(FittedProfilerBase[Hyperparams]):
    """
    Learns the semantic types and roles of a DataFrame's columns in `fit`, and writes the same
    onto the column metadata of any later data in `produce`. Replaces `profiler.Common`.

    It keeps the types that columns already have, never changes a cell, and writes a type only
    where `column_parser.Common` would then keep every value.
    """

    metadata = build_primitive_metadata(
        "schema_discovery.profiler.Simon",
        "Learn the semantic types of columns",
        PROFILER_ALGORITHMS,
        PROFILER_KEYWORDS,
    )

    def __init__(self, *, hyperparams: Hyperparams) -> None:
        super().__init__(hyperparams=hyperparams)
